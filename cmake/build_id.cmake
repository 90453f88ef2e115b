# The target ircost_build_id writes generated/build_id.h, with a hash of the sources that lay out
# and fill a target's handle, which every library looks into. The build runs this file as a script.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS src/support/* src/target/* src/model/* src/api/*)
  set(output ${PROJECT_BINARY_DIR}/generated/build_id.h)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DFILES=${files}" -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Hashing the sources"
    VERBATIM)
  add_custom_target(ircost_build_id DEPENDS ${output})
  return()
endif()

foreach(path IN LISTS FILES)
  file(SHA256 ${path} hash)
  string(SHA256 id "${id}${hash}")
endforeach()
string(SUBSTRING ${id} 0 16 id)
file(WRITE ${OUTPUT} "#define BUILD_ID \"${id}\"\n")
