file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
file(GLOB plot_sources CONFIGURE_DEPENDS plot/*.cpp plot/*.h)
list(REMOVE_ITEM sources ${plot_sources})

# Only plot/ may use QCustomPlot, so it is a separate target, whose objects are added to gac_ui.
add_library(gac_renderer OBJECT ${plot_sources})
target_link_libraries(gac_renderer PRIVATE gac_export Qt6::Widgets Qt6::Svg QCustomPlotQt6)

# Each asset is embedded under the name of its group, as in :/icons/play.svg.
set(assets "")
file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
file(GLOB thumbnails CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/thumbnails/*.png)
foreach(group fonts icons thumbnails)
    list(TRANSFORM ${group} REPLACE "(.*)/([^/]*)" "<file alias=\"${group}/\\2\">\\1/\\2</file>")
    list(APPEND assets ${${group}})
endforeach()
list(JOIN assets "\n" assets)
file(CONFIGURE OUTPUT assets.qrc CONTENT "<RCC><qresource>\n${assets}\n</qresource></RCC>")
qt_add_resources(resource_sources ${PROJECT_SOURCE_DIR}/resources/window.qrc ${CMAKE_CURRENT_BINARY_DIR}/assets.qrc)
add_library(gac_ui STATIC ${sources} ${resource_sources} $<TARGET_OBJECTS:gac_renderer>)
target_link_libraries(gac_ui PUBLIC gac_export Qt6::Widgets PRIVATE Qt6::Svg Qt6::PrintSupport $<LINK_ONLY:QCustomPlotQt6>)
set_source_files_properties(${resource_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
set_target_properties(gac_ui gac_renderer PROPERTIES AUTOMOC ON)

# A unity build has one translation unit per target, so a precompiled header would only add time.
if(CMAKE_UNITY_BUILD)
    set_target_properties(gac_ui PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
else()
    target_precompile_headers(gac_renderer PRIVATE <qcustomplot.h> <filesystem> <thread> <variant>)
    target_precompile_headers(gac_ui PRIVATE <QtWidgets> <filesystem> <thread> <variant>)
endif()

# The window's code is not a bottleneck, and less optimization halves its build time.
foreach(target gac_ui gac_renderer)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Sanitize>:-O0>)
endforeach()
