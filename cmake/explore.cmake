# libircost-explore: the interpreter, and the only code that needs Z3.

find_package(PkgConfig REQUIRED)
find_path(IBERTY_INCLUDE_DIR libiberty/demangle.h REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)
if(IRCOST_WITH_Z3)
  pkg_check_modules(Z3 IMPORTED_TARGET z3)
  if(NOT Z3_FOUND)
    message(WARNING "Z3 was not found, so `ircost paths` is left out. Install libz3-dev, or set "
                    "IRCOST_WITH_Z3=OFF.")
  endif()
endif()
if(IRCOST_WITH_Z3 AND Z3_FOUND)
  set(IRCOST_HAVE_Z3 1)
else()
  set(IRCOST_HAVE_Z3 0)
endif()

ircost_glob(explore_sources interpret paths explore)
ircost_library(ircost_explore ircost-explore explore explore-static API explore
               USES ircost_llvm_static ircost_core_static
               SOURCES ${explore_sources} src/format/demangle.c)
target_compile_definitions(ircost_explore PRIVATE IRCOST_HAVE_Z3=${IRCOST_HAVE_Z3})
target_include_directories(ircost_explore SYSTEM PRIVATE ${IBERTY_INCLUDE_DIR})
target_link_libraries(ircost_explore PRIVATE ircost_host_llvm_headers)
set(IRCOST_EXPLORE_LIBRARIES ${IBERTY_LIBRARY} -lm)
if(IRCOST_HAVE_Z3)
  target_include_directories(ircost_explore SYSTEM PRIVATE ${Z3_INCLUDE_DIRS})
  list(APPEND IRCOST_EXPLORE_LIBRARIES ${Z3_LINK_LIBRARIES})
endif()

# As libircost-llvm does, it carries a private copy of the internals that it needs.
target_link_libraries(ircost_explore_static PUBLIC ircost_llvm_static ${IRCOST_EXPLORE_LIBRARIES})
target_link_libraries(ircost_explore_shared PUBLIC ircost_llvm_shared ircost_core_shared
                      PRIVATE ircost_llvm_static ${IRCOST_EXPLORE_LIBRARIES})
target_link_options(ircost_explore_shared PRIVATE LINKER:--exclude-libs,ALL)
target_link_libraries(ircost_explore_archive INTERFACE ircost_llvm_archive
                                                       ${IRCOST_EXPLORE_LIBRARIES})
