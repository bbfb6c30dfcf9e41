# The install step creates the bundle "GAC Explorer.app", which includes Qt and the other libraries.
set(app "GAC Explorer.app")
configure_file(Info.plist Info.plist @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/Info.plist DESTINATION ${app}/Contents)
install(FILES gac-explorer.icns DESTINATION ${app}/Contents/Resources)
install(FILES $<TARGET_FILE:Qt6::QOffscreenIntegrationPlugin> DESTINATION ${app}/Contents/PlugIns/platforms) # for --plot
install(CODE "
    set(app \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${app}\")
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"$<TARGET_FILE:Qt6::macdeployqt>\" \"\${app}\" -codesign=-
                    \"-executable=\${app}/Contents/MacOS/gac-explorer\"
                    \"-executable=\${app}/Contents/PlugIns/platforms/libqoffscreen.dylib\")")
