# Sources are found by folder, so a new file, command or test needs no line here.
cmake_minimum_required(VERSION 3.21)
file(STRINGS include/ircost/base.h version REGEX "^#define IRCOST_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/ircost/base.h)
project(ircost VERSION ${version} LANGUAGES C
        DESCRIPTION "What LLVM IR costs on a processor, in cycles and bytes")

option(IRCOST_WERROR "Treat warnings as errors" OFF)
option(IRCOST_WITH_LLVM "Build the other libraries and the program, beside libircost" ON)
option(IRCOST_WITH_Z3 "Use Z3, where it is installed, to explore paths" ON)
option(IRCOST_WITH_PLUGIN "Build the compiler plugin, where LLVM 22 has its C++ headers" ON)
option(IRCOST_STATIC_LLVM "Link LLVM into the program where that works, for a quick start" OFF)
option(IRCOST_FUZZ "Build the fuzz targets; needs clang" OFF)
option(IRCOST_TESTS "Define the `check` target" ${PROJECT_IS_TOP_LEVEL})
set(IRCOST_LLVM_VERSION "" CACHE STRING "LLVM's major version, 13 to 22; empty for the newest")
set(IRCOST_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/embed.cmake)
include(cmake/libraries.cmake)
if(IRCOST_WITH_LLVM)
  include(cmake/explore.cmake)
  include(cmake/program.cmake)
endif()

# Each part adds one feature's generated sources or extra programs.
file(GLOB parts CONFIGURE_DEPENDS cmake/*.part.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()

include(cmake/install.cmake)
if(IRCOST_TESTS AND IRCOST_WITH_LLVM)
  include(cmake/tests.cmake)
endif()
