# The target python-package lays the Python package out in the build folder, as python/ircost.
# It can be imported from there, and python/packaging/backend.py makes a wheel of it.
if(NOT IRCOST_WITH_LLVM OR NOT (PROJECT_IS_TOP_LEVEL OR IRCOST_TESTS))
  return()
endif()
set(package ${PROJECT_BINARY_DIR}/python/ircost)

# The program again, stripped, and looking first for the libraries that a wheel puts beside it.
# Unlike LD_LIBRARY_PATH, an RPATH does not reach clang or a program under `run`; unlike a RUNPATH,
# it holds for the libraries' own libraries.
add_executable(ircost_for_python EXCLUDE_FROM_ALL src/cli/main.c)
target_link_libraries(ircost_for_python PRIVATE $<TARGET_PROPERTY:ircost,LINK_LIBRARIES>)
target_link_options(ircost_for_python PRIVATE $<TARGET_PROPERTY:ircost,LINK_OPTIONS>
                    LINKER:--strip-all,--disable-new-dtags)
set_target_properties(ircost_for_python PROPERTIES
                      OUTPUT_NAME ircost RUNTIME_OUTPUT_DIRECTORY ${package}/_native
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/libraries
                      INSTALL_RPATH_USE_LINK_PATH ON)

file(GLOB members CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/ircost
     python/ircost/*.py python/ircost/py.typed python/ircost/results)
file(MAKE_DIRECTORY ${package}/_native)
foreach(member IN LISTS members)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/ircost/${member} ${package}/${member} SYMBOLIC)
endforeach()
# Without the debug information that the tests add, which names the folders of the build.
add_custom_command(OUTPUT ${package}/_native/libircost.so
                   COMMAND ${CMAKE_OBJCOPY} --strip-debug $<TARGET_FILE:ircost_core_shared>
                           ${package}/_native/libircost.so
                   DEPENDS ircost_core_shared VERBATIM)
file(CONFIGURE OUTPUT ${package}/_version.py CONTENT "__version__ = \"${PROJECT_VERSION}\"\n")

add_custom_target(python-package DEPENDS ${package}/_native/libircost.so)
add_dependencies(python-package ircost_for_python)
