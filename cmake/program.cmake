# The program. All of it but main() is the static library ircost_program, which tests link too.

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

ircost_glob(program_sources native format forecast bound image summary compare report
            tools calibrate cli)
list(FILTER program_sources EXCLUDE REGEX "/src/(cli/main|format/demangle)\\.c$")

# src/cli/command/NAME.c defines command_NAME, and commands.def lists them.
set(commands ${program_sources})
list(FILTER commands INCLUDE REGEX "/src/cli/command/[a-z]+\\.c$")
list(TRANSFORM commands REPLACE ".*/([a-z]+)\\.c$" "COMMAND(\\1)\n")
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/commands.def CONTENT "${commands}")

add_library(ircost_program STATIC ${program_sources})
file(GLOB page_files CONFIGURE_DEPENDS src/format/page/* src/report/*/*page/*)
ircost_embed(ircost_program page_files ${PROJECT_SOURCE_DIR}/src ${page_files})
target_compile_definitions(ircost_program PUBLIC IRCOST_VERSION_STRING="${PROJECT_VERSION}"
                                                 IRCOST_HAVE_Z3=${IRCOST_HAVE_Z3})
target_link_libraries(ircost_program PUBLIC ${CMAKE_DL_LIBS} ircost_explore_static
                                            ircost_host_llvm_headers PkgConfig::JANSSON)

add_executable(ircost src/cli/main.c)
add_executable(ircost::program ALIAS ircost)
if(IRCOST_STATIC_LLVM)
  ircost_static_llvm(static_llvm)
endif()
if(static_llvm)
  # They come last, after the static libraries of ours that need them.
  target_link_libraries(ircost PRIVATE ircost_program ircost_explore_static ircost_llvm_static ${static_llvm})
  target_link_options(ircost PRIVATE LINKER:--gc-sections,--as-needed)
else()
  target_link_libraries(ircost PRIVATE ircost_program ircost_host_llvm)
endif()
