# Installation, and the Debian package. The package files find the prefix from where they lie, so
# an installed tree can be moved.
include(CMakePackageConfigHelpers)

set(libraries ircost_core_shared ircost_core_archive)
set(pkg_config_files ircost)
if(IRCOST_WITH_LLVM)
  list(APPEND libraries ircost_llvm_shared ircost_llvm_archive ircost_explore_shared
       ircost_explore_archive)
  list(APPEND pkg_config_files ircost-llvm ircost-explore)
  set_target_properties(ircost_llvm_shared ircost_explore_shared PROPERTIES INSTALL_RPATH $ORIGIN)
  list(JOIN IRCOST_EXPLORE_LIBRARIES " " explore_libraries)
  set_target_properties(ircost PROPERTIES EXPORT_NAME program)
  install(TARGETS ircost EXPORT ircost)
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ircost.1 COMMAND ircost help --man > ircost.1 DEPENDS ircost)
    add_custom_target(ircost_manual ALL DEPENDS ircost.1)
    install(FILES ${PROJECT_BINARY_DIR}/ircost.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
endif()

if(TARGET ircost_plugin)
  list(APPEND pkg_config_files ircost-plugin)
  install(TARGETS ircost_plugin EXPORT ircost LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

install(TARGETS ${libraries} EXPORT ircost INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ircost TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ircost)
install(EXPORT ircost NAMESPACE ircost:: FILE ircost-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(ircost-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ircost-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name IN LISTS pkg_config_files)
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The ircost project")
  set(CPACK_PACKAGE_DESCRIPTION
      "A program and C libraries that predict the size and speed of LLVM IR outside the compiler.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${IRCOST_LLVM_MAJOR}, llvm-22")
  include(CPack)
endif()
