# Links the icon and the manifest into every executable. The manifest sets the code page for arguments and paths to UTF-8.
configure_file(program.rc program.rc @ONLY)
add_library(windows_resources OBJECT ${CMAKE_CURRENT_BINARY_DIR}/program.rc)
set_target_properties(windows_resources PROPERTIES COMPILE_OPTIONS "" INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gac_base INTERFACE $<BUILD_INTERFACE:$<TARGET_OBJECTS:windows_resources>>)
add_dependencies(gac_base windows_resources)
