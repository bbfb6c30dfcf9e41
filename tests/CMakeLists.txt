find_package(Qt6 REQUIRED COMPONENTS Test)
set(CMAKE_AUTOMOC ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options($<$<CONFIG:Release>:-O1>) # the code under test is built elsewhere

add_library(test_support STATIC support/helpers.cpp support/suite.cpp)
target_link_libraries(test_support PUBLIC gac_export Qt6::Test PRIVATE libzip ZLIB::ZLIB)
target_compile_definitions(test_support PUBLIC GAC_SOURCE_DIR="${PROJECT_SOURCE_DIR}" GAC_PROGRAM="${PROJECT_BINARY_DIR}/bin/gac-explorer${CMAKE_EXECUTABLE_SUFFIX}")

if(LINUX AND CMAKE_CXX_FLAGS MATCHES "-stdlib=libc")
    add_library(qt_for_libcxx OBJECT support/qt_for_libcxx.cpp)
    target_link_libraries(qt_for_libcxx PRIVATE Qt6::Core)
    target_link_libraries(gac_io INTERFACE $<TARGET_OBJECTS:qt_for_libcxx>)
endif()

add_library(test_driver STATIC support/driver.cpp)
target_link_libraries(test_driver PUBLIC test_support gac_ui)

# Builds the suites under the given directories into one program, and adds a CTest test for each file.
function(add_suites program main library)
    add_executable(${program} ${main})
    target_link_libraries(${program} PRIVATE ${library})
    foreach(directory ${ARGN})
        file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${directory}/*_test.cpp)
        list(FILTER files INCLUDE REGEX "^(${GAC_SUITES})")
        if(WIN32)
            list(FILTER files EXCLUDE REGEX shell_test)
        endif()
        target_sources(${program} PRIVATE ${files})
        foreach(file ${files})
            string(REPLACE _test.cpp "" name ${file})
            cmake_path(GET name FILENAME suite)
            add_test(NAME ${name} COMMAND ${program} ${suite})
            set_tests_properties(${name} PROPERTIES LABELS ${directory} TIMEOUT 900)
        endforeach()
    endforeach()
endfunction()

add_suites(core-tests support/core_main.cpp test_support core contract paper cli)
add_suites(window-tests support/window_main.cpp test_driver ui)
add_dependencies(window-tests gac-explorer)
if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(core-tests PRIVATE <QTest> <Eigen/Core> <filesystem> <thread>)
    target_precompile_headers(window-tests PRIVATE <QtWidgets> <QTest> <filesystem> <thread>)
endif()

if(LINUX) # they read their peak memory from /proc
    file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/*.cpp)
    add_executable(gac-bench ${benchmarks})
    target_link_libraries(gac-bench PRIVATE test_driver)
    add_dependencies(gac-bench gac-explorer)
endif()

add_executable(render-thumbnails tools/render_thumbnails.cpp)
target_link_libraries(render-thumbnails PRIVATE gac_ui)

# Linked only in a build for fuzzing, but always compiled, so that it stays up to date.
add_library(fuzz_entry OBJECT fuzz/fuzz_readers.cpp)
target_link_libraries(fuzz_entry PUBLIC gac_export Qt6::Core)
if(GAC_SANITIZE MATCHES fuzzer)
    add_executable(fuzz-readers)
    target_link_libraries(fuzz-readers PRIVATE fuzz_entry -fsanitize=fuzzer)
endif()

# Generic code must use a typed key or a trait, never a key literal.
add_test(NAME package/no_key_literals COMMAND sh -c [[grep -rnE '"(data|model)\.' ui core/export core/panels core/plot core/analysis core/sweep core/measures; test $? = 1]]
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(LINUX AND NOT GAC_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME package/example COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/build_example.sh ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/docs/example)
    set_tests_properties(package/example PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endif()
