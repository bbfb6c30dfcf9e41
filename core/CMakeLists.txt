# A layer is a directory and a library. It may include only the layers that were added before it.
set(layers "")
macro(add_layer name)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.h)
    add_library(gac_${name} STATIC ${files})
    target_link_libraries(gac_${name} PRIVATE ${ARGN})
    if(layers)
        list(GET layers -1 below)
        target_link_libraries(gac_${name} PUBLIC gac_${below})
    endif()
    list(APPEND layers ${name})
    add_custom_command(OUTPUT ${name}.checked DEPENDS ${files} VERBATIM
                       COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DLAYERS=${layers}" -P ${CMAKE_CURRENT_SOURCE_DIR}/check_layer.cmake
                       COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked)
    # The check is a separate target. As part of the layer, it would make the layer wait until all lower layers are built.
    add_custom_target(check_${name} DEPENDS ${name}.checked)
    add_dependencies(gac_${name} check_${name})
endmacro()

add_layer(base $<BUILD_INTERFACE:FastFloat::fast_float>)
add_layer(platform)
add_layer(math LAPACK::LAPACK)
add_layer(params)
add_layer(kernels)
set(installed_layers ${layers})
add_layer(ridge)
add_layer(io Qt6::Core nlohmann_json::nlohmann_json libzip ZLIB::ZLIB)
add_layer(data)
add_layer(models)
add_layer(measures)
add_layer(study Qt6::Core nlohmann_json::nlohmann_json)
add_layer(sweep nlohmann_json::nlohmann_json)
add_layer(analysis)
add_layer(plot)
add_layer(panels)
add_layer(export)

target_include_directories(gac_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/gac-explorer>)
target_compile_features(gac_base PUBLIC cxx_std_20)
target_compile_options(gac_base PUBLIC ${GAC_ARCH_FLAGS})
# For std::jthread before libc++ 20 and Xcode 26.
target_compile_definitions(gac_base PUBLIC $<$<NOT:$<CXX_COMPILER_ID:GNU>>:_LIBCPP_ENABLE_EXPERIMENTAL>)
target_link_libraries(gac_base PUBLIC Threads::Threads $<BUILD_INTERFACE:fmt>)
target_link_libraries(gac_math PUBLIC Eigen3::Eigen "$<BUILD_INTERFACE:Boost::headers;pcg;qd>")

target_precompile_headers(gac_math PRIVATE base/types.h <fmt/format.h> <Eigen/Core> <thread> <variant>)
set_source_files_properties(math/gemm.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # avoids a false -Wsubobject-linkage warning
foreach(layer kernels ridge io data models measures study sweep analysis plot panels export)
    target_precompile_headers(gac_${layer} REUSE_FROM gac_math)
endforeach()

# Less optimization shortens the build. The first group has no numerical loops, and the second few.
foreach(layer study analysis plot panels export)
    target_compile_options(gac_${layer} PRIVATE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Sanitize>:-O0>)
    if(CMAKE_BUILD_TYPE STREQUAL "Sanitize" AND CMAKE_UNITY_BUILD) # Clang rejects an optimized precompiled header at -O0.
        set_target_properties(gac_${layer} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
    endif()
endforeach()
foreach(layer io data sweep)
    target_compile_options(gac_${layer} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/presets/*.json)
list(TRANSFORM presets REPLACE "(.*)/([^/]*)" "<file alias=\"\\2\">\\1/\\2</file>")
list(JOIN presets "\n" presets)
file(CONFIGURE OUTPUT presets.qrc CONTENT "<RCC><qresource prefix=\"/presets\">\n${presets}\n</qresource><qresource>
<file alias=\"gac_recorder.py\">${PROJECT_SOURCE_DIR}/resources/python/gac_recorder.py</file></qresource></RCC>")
qt_add_resources(preset_sources ${CMAKE_CURRENT_BINARY_DIR}/presets.qrc)
add_library(built_in_files OBJECT ${preset_sources})
target_sources(gac_study PRIVATE $<TARGET_OBJECTS:built_in_files>)

# Saved results are used only by a build with the same sources, compiler, options and numerical libraries.
file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.h CMakeLists.txt)
get_directory_property(options COMPILE_OPTIONS)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
file(CONFIGURE OUTPUT toolchain.txt CONTENT "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_SYSTEM_PROCESSOR}
${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${options} ${GAC_ARCH_FLAGS} ${Eigen3_VERSION} ${Boost_VERSION}")
list(APPEND files ${CMAKE_CURRENT_BINARY_DIR}/toolchain.txt)
add_custom_command(OUTPUT build_identity.cpp DEPENDS ${files} build_identity.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DINSTRUCTION_SET=${GAC_INSTRUCTION_SET}
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/build_identity.cmake)
add_library(build_identity OBJECT build_identity.cpp)
set_target_properties(build_identity PROPERTIES UNITY_BUILD OFF) # clang-tidy would fail on the ungenerated file
target_sources(gac_sweep PRIVATE $<TARGET_OBJECTS:build_identity>)

# The layers that compute a GAC are installed as gac::core, which needs only Eigen and LAPACK.
set_target_properties(gac_kernels PROPERTIES EXPORT_NAME core)
foreach(layer ${installed_layers})
    install(TARGETS gac_${layer} EXPORT gac-targets COMPONENT development)
    install(DIRECTORY ${layer} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gac-explorer/core COMPONENT development FILES_MATCHING PATTERN *.h)
endforeach()
install(EXPORT gac-targets NAMESPACE gac:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gac COMPONENT development)
configure_file(gac-config.cmake.in gac-config.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gac-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gac COMPONENT development)
