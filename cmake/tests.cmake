# `check` builds the test programs and runs every test with lit. tests/lit.cfg.py says what a test
# is. The tools come from LLVM 22, whichever LLVM the program is built against.

find_package(Threads REQUIRED)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_program(IRCOST_LIT NAMES lit-22 lit llvm-lit)
find_path(IRCOST_TEST_TOOLS FileCheck HINTS /usr/lib/llvm-22/bin ${IRCOST_LLVM_BIN_DIR})
if(NOT CMOCKA_FOUND OR NOT IRCOST_LIT OR NOT IRCOST_TEST_TOOLS)
  message(STATUS "No `check` target: it needs cmocka, lit and FileCheck")
  return()
endif()

add_custom_target(test-programs)
add_dependencies(test-programs python-package)

file(GLOB helper_sources CONFIGURE_DEPENDS tests/helpers/*.c)
add_library(ircost_test_helpers STATIC EXCLUDE_FROM_ALL ${helper_sources})
target_include_directories(ircost_test_helpers PUBLIC tests)
target_compile_definitions(ircost_test_helpers PUBLIC SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(ircost_test_helpers PUBLIC ircost_program ircost_host_llvm PkgConfig::CMOCKA
                                                 Threads::Threads)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*_test.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name} PRIVATE ircost_test_helpers)
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  add_dependencies(test-programs ${name})
endforeach()

set(allocators malloc calloc free arena_array arena_grow arena_copy_text arena_copy_string)
list(TRANSFORM allocators PREPEND LINKER:--wrap=)
target_link_options(allocation_test PRIVATE ${allocators})

file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*_fuzz.c)
foreach(source IN LISTS fuzz_sources)
  get_filename_component(name ${source} NAME_WE)
  if(IRCOST_FUZZ)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer LINKER:--as-needed)
  else()
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source}) # so that it is compiled and linted
  endif()
  target_link_libraries(${name} PRIVATE ircost_test_helpers)
  add_dependencies(test-programs ${name})
endforeach()

configure_file(tests/lit.site.cfg.py.in tests/lit.site.cfg.py @ONLY)
add_custom_target(check COMMAND ${IRCOST_LIT} -sv ${PROJECT_BINARY_DIR}/tests USES_TERMINAL)
get_directory_property(targets BUILDSYSTEM_TARGETS)
foreach(target IN LISTS targets)
  get_target_property(optional ${target} EXCLUDE_FROM_ALL)
  if(NOT optional)
    add_dependencies(check ${target})
  endif()
endforeach()
add_dependencies(check test-programs)

enable_testing()
add_test(NAME check COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target check)
