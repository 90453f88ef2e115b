# The compiler plugin. It carries what it needs of the libraries, exports one function, and links no
# LLVM, since it must use that of the program that loads it.
# A compiler has no sanitizer's runtime to offer it.
if(NOT IRCOST_WITH_LLVM OR NOT IRCOST_WITH_PLUGIN OR IRCOST_SANITIZE)
  return()
endif()
include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER OR NOT EXISTS ${IRCOST_LLVM_INCLUDE_DIR}/llvm/Plugins/PassPlugin.h)
  message(STATUS "No compiler plugin: it needs LLVM 22's C++ headers and a C++ compiler")
  return()
endif()
enable_language(CXX)

ircost_glob(plugin_sources plugin)
file(GLOB shell_sources CONFIGURE_DEPENDS src/plugin/shell/*.cpp)
add_library(ircost_plugin MODULE ${plugin_sources} ${shell_sources})
add_library(ircost::plugin ALIAS ircost_plugin)
set_target_properties(ircost_plugin PROPERTIES PREFIX "" OUTPUT_NAME ircost-plugin EXPORT_NAME plugin
                      CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_definitions(ircost_plugin PRIVATE IRCOST_VERSION_STRING="${PROJECT_VERSION}")
# The shell only passes calls on, and optimizing LLVM's headers would double its time to build.
target_compile_options(ircost_plugin PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-fno-rtti;-fno-exceptions;-O1>")
target_link_libraries(ircost_plugin PRIVATE ircost_llvm_static ircost_host_llvm_headers)
set(symbols ${PROJECT_SOURCE_DIR}/src/plugin/shell/symbols.map)
target_link_options(ircost_plugin PRIVATE LINKER:--version-script=${symbols},--gc-sections)
set_property(TARGET ircost_plugin PROPERTY LINK_DEPENDS ${symbols})
