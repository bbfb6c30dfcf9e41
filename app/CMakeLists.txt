file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(gac_cli STATIC ${sources})
target_link_libraries(gac_cli PUBLIC gac_export PRIVATE CLI11::CLI11)
target_compile_options(gac_cli PRIVATE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Sanitize>:-O0>) # it only parses, and CLI11 is slow to optimise

add_executable(gac-explorer main.cpp)
target_link_libraries(gac-explorer PRIVATE gac_cli)

add_executable(gac-explorer-gui WIN32 gui_main.cpp)
target_link_libraries(gac-explorer-gui PRIVATE gac_cli gac_ui)
target_compile_options(gac-explorer-gui PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(gac-explorer-gui PROPERTIES qt_no_entrypoint ON) # Qt's own would not expand wildcards
add_dependencies(gac-explorer gac-explorer-gui)

if(NOT GAC_PACKAGE_LEVELS)
    install(TARGETS gac-explorer gac-explorer-gui COMPONENT programs)
    return()
endif()

set(builds ${CMAKE_INSTALL_LIBEXECDIR}/gac-explorer)
install(TARGETS gac-explorer gac-explorer-gui DESTINATION ${builds}/${GAC_ARCH} COMPONENT programs)
if(NOT GAC_ARCH STREQUAL "x86-64")
    return()
endif()

# Adds the executable `name`, which starts the build of `launched` that suits the processor.
function(add_launcher target name launched component)
    add_executable(${target} launcher.cpp)
    target_link_libraries(${target} PRIVATE gac_base)
    file(RELATIVE_PATH from_bin /prefix/${CMAKE_INSTALL_BINDIR} /prefix/${builds})
    target_compile_definitions(${target} PRIVATE GAC_BUILDS_FROM_BIN="${from_bin}" GAC_LAUNCHED="${launched}")
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${target}-bin)
    install(TARGETS ${target} COMPONENT ${component})
endfunction()

add_launcher(launcher gac-explorer gac-explorer launcher)
if(WIN32) # A Windows executable is either a console or a GUI application.
    add_launcher(window-launcher "GAC Explorer" gac-explorer-gui launcher)
    set_target_properties(window-launcher PROPERTIES WIN32_EXECUTABLE ON)
else() # The bundle cannot rely on the system's C library.
    add_launcher(static-launcher gac-explorer gac-explorer static-launcher)
    target_link_options(static-launcher PRIVATE -static)
endif()
