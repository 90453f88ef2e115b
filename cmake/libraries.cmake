# The libraries. Each is compiled once, as an object library, from which three things are made:
#
#   TARGET_static    every symbol in reach, for the program and the tests; not installed
#   TARGET_shared    ircost::ircost, ircost::llvm, ircost::explore
#   TARGET_archive   ircost::static, ircost::llvm-static, ircost::explore-static: one object, in which
#                    all but the public symbols are local, so that none can clash with a host's

function(ircost_library target file_name shared_name archive_name)
  cmake_parse_arguments(PARSE_ARGV 4 library "" "API" "USES;SOURCES")
  add_library(${target} OBJECT ${library_SOURCES})
  add_library(${target}_static STATIC $<TARGET_OBJECTS:${target}>)
  add_library(${target}_shared SHARED $<TARGET_OBJECTS:${target}>)

  set(object ${PROJECT_BINARY_DIR}/generated/${file_name}.o)
  list(TRANSFORM library_USES REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE used)
  set(weaken)
  if(used) # A private copy of another's internals may bring public functions along; the real ones win.
    set(weaken --wildcard --weaken-symbol=ircost_*)
  endif()
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_LINKER} -r -o ${object} $<TARGET_OBJECTS:${target}> ${used}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${weaken} ${object}
    DEPENDS ${target}_static ${library_USES}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${target}_archive STATIC ${object})

  foreach(kind shared archive)
    add_library(ircost::${${kind}_name} ALIAS ${target}_${kind})
    set_target_properties(${target}_${kind} PROPERTIES OUTPUT_NAME ${file_name} LINKER_LANGUAGE C
                                                       EXPORT_NAME ${${kind}_name})
    target_include_directories(${target}_${kind} INTERFACE
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  endforeach()
  set_target_properties(${target}_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                    SOVERSION ${PROJECT_VERSION_MAJOR})
  set(symbols ${PROJECT_SOURCE_DIR}/src/${library_API}/symbols.map)
  target_link_options(${target}_shared PRIVATE LINKER:--version-script=${symbols})
  set_property(TARGET ${target}_shared PROPERTY LINK_DEPENDS ${symbols})
  add_dependencies(${target} ircost_build_id)
  if(IRCOST_TESTS) # abidiff reads the public types from debug information
    ircost_glob(api_sources ${library_API})
    set_source_files_properties(${api_sources} src/llvm/mark/annotate.c PROPERTIES COMPILE_OPTIONS -g)
  endif()
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
ircost_glob(core_sources support ir target model libcall run timing api)
include(${CMAKE_CURRENT_LIST_DIR}/build_id.cmake)
ircost_library(ircost_core ircost ircost static API api SOURCES ${core_sources})
target_compile_definitions(ircost_core PRIVATE IRCOST_VERSION_STRING="${PROJECT_VERSION}")

if(NOT IRCOST_WITH_LLVM)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/llvm.cmake)

ircost_glob(llvm_sources llvm decide trace)
ircost_library(ircost_llvm ircost-llvm llvm llvm-static API llvm/api USES ircost_core_static
               SOURCES ${llvm_sources})
target_link_libraries(ircost_llvm PRIVATE ircost_host_llvm_headers)
target_link_libraries(ircost_llvm_static PUBLIC ircost_core_static)

# libircost hides its internals, so libircost-llvm carries a private copy of those that it needs.
# That is sound because neither has any state outside its handles. The shared library comes
# first, so that ircost_build_id() is the one that the host has loaded.
target_link_libraries(ircost_llvm_shared PUBLIC ircost_core_shared ${IRCOST_LLVM_LIBRARY}
                                         PRIVATE ircost_core_static)
target_link_options(ircost_llvm_shared PRIVATE LINKER:--exclude-libs,ALL)
target_link_libraries(ircost_llvm_archive INTERFACE ircost_core_archive ${IRCOST_LLVM_LIBRARY})
foreach(kind shared archive)
  target_include_directories(ircost_llvm_${kind} SYSTEM INTERFACE ${IRCOST_LLVM_INCLUDE_DIR})
endforeach()
