# Finds the dependencies. CMAKE_PREFIX_PATH adds search directories.
include(FetchContent)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets PrintSupport Svg)
find_package(Eigen3 REQUIRED NO_MODULE) # Version 3.4 or 5. Neither accepts a version range that includes the other.
find_package(LAPACK REQUIRED)
find_package(Boost REQUIRED NO_MODULE)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)

# libzip's CMake package is not used, because on Debian it also requires libzip's command-line tools.
find_path(libzip_INCLUDE_DIR zip.h REQUIRED)
find_library(libzip_LIBRARY zip REQUIRED)
add_library(libzip INTERFACE IMPORTED)
target_include_directories(libzip INTERFACE ${libzip_INCLUDE_DIR})
target_link_libraries(libzip INTERFACE ${libzip_LIBRARY} ZLIB::ZLIB)

# Header-only, so that the installed library and the cross builds need no binary of it.
find_path(fmt_INCLUDE_DIR fmt/format.h REQUIRED)
add_library(fmt INTERFACE IMPORTED)
target_include_directories(fmt INTERFACE ${fmt_INCLUDE_DIR})
target_compile_definitions(fmt INTERFACE FMT_HEADER_ONLY)

foreach(font DejaVuSans DejaVuSans-Bold)
    find_file(${font}_FILE ${font}.ttf PATHS /usr/share/fonts /Library/Fonts $ENV{HOME}/Library/Fonts
              PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu TTF fonts NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    list(APPEND fonts ${${font}_FILE})
endforeach()
# Without Inter, the window uses the system's font.
foreach(font Inter-Regular Inter-SemiBold)
    find_file(${font}_FILE NAMES ${font}.otf ${font}.ttf PATHS /usr/share/fonts /Library/Fonts $ENV{HOME}/Library/Fonts
              PATH_SUFFIXES opentype/inter rsms-inter-fonts inter NO_CMAKE_FIND_ROOT_PATH)
    if(${font}_FILE)
        list(APPEND fonts ${${font}_FILE})
    endif()
endforeach()

# Many systems lack these three libraries, so their sources can be downloaded. Debian's pool drops superseded versions,
# so the second address is the permanent copy in its snapshot archive, which is keyed by SHA-1.
# For an offline build, set FETCHCONTENT_SOURCE_DIR_QCUSTOMPLOT and so on to extracted copies.
function(declare_debian_source name pool_path sha1 sha256)
    cmake_path(GET pool_path FILENAME file_name)
    FetchContent_Declare(${name} URL http://deb.debian.org/debian/pool/main/${pool_path} https://snapshot.debian.org/file/${sha1}
                         URL_HASH SHA256=${sha256} DOWNLOAD_NAME ${file_name})
endfunction()
declare_debian_source(qcustomplot q/qcustomplot/qcustomplot_2.1.1+dfsg1.orig.tar.xz 5d396fcd519ac578fdc1cf5a6c90972788e3cb78
                      7d8ec48b42900cb4a1ceb33cf77d7ff714b65e1342f89338c1a5aa7ac91759aa)
declare_debian_source(pcg p/pcg-cpp/pcg-cpp_0.98.1.orig.tar.gz f94b974fe35aa3dc19dd55ad366d0c20ab31f124
                      25bb22f076e8c346fa28c2267ae3564b12122f1f4ab2d2a08ad8909dcd6319fd)
declare_debian_source(qd q/qd/qd_2.3.23+dfsg.1.orig.tar.xz bcab2d6e0b766e4cc6a830c6294de2ec2393a83f
                      973a6b5cfdb629d6815daedc5087779a33e53af3c347fcd3b3d225759e285c06)

find_path(pcg_INCLUDE_DIR pcg_random.hpp)
if(NOT pcg_INCLUDE_DIR)
    FetchContent_MakeAvailable(pcg)
    set(pcg_INCLUDE_DIR ${pcg_SOURCE_DIR}/include)
    install(FILES ${pcg_SOURCE_DIR}/LICENSE.txt DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME pcg.txt COMPONENT licence)
endif()
add_library(pcg INTERFACE IMPORTED)
target_include_directories(pcg INTERFACE ${pcg_INCLUDE_DIR})

# A QD that was compiled with fused operations, as Debian's for Arm was, has an exp() with 20 digits instead of 31.
block()
    include(CheckCXXSourceRuns)
    find_path(qd_INCLUDE_DIR qd/dd_real.h)
    find_library(qd_LIBRARY qd)
    if(qd_INCLUDE_DIR AND qd_LIBRARY AND (CMAKE_CROSSCOMPILING_EMULATOR OR NOT CMAKE_CROSSCOMPILING))
        set(CMAKE_REQUIRED_FLAGS -ffp-contract=off)
        set(CMAKE_REQUIRED_INCLUDES ${qd_INCLUDE_DIR})
        set(CMAKE_REQUIRED_LIBRARIES ${qd_LIBRARY})
        check_cxx_source_runs("#include <qd/dd_real.h>
            int main() { for (dd_real x = 0.1; x < 9; x *= 1.3) if (abs(exp(x) * exp(-x) - 1) > 1e-29) return 1; }" QD_HAS_FULL_PRECISION)
    endif()
endblock()
if(QD_HAS_FULL_PRECISION)
    add_library(qd INTERFACE IMPORTED)
    target_include_directories(qd INTERFACE ${qd_INCLUDE_DIR})
    target_link_libraries(qd INTERFACE ${qd_LIBRARY})
else()
    FetchContent_MakeAvailable(qd)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/qd_config.h.in ${qd_BINARY_DIR}/qd/qd_config.h COPYONLY)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/qd_config.h.in ${qd_BINARY_DIR}/private/config.h COPYONLY)
    file(GLOB sources ${qd_SOURCE_DIR}/src/?d_*.cpp ${qd_SOURCE_DIR}/src/bits.cpp ${qd_SOURCE_DIR}/src/util.cpp)
    add_library(qd STATIC ${sources})
    target_include_directories(qd SYSTEM PUBLIC ${qd_SOURCE_DIR}/include ${qd_BINARY_DIR} PRIVATE ${qd_BINARY_DIR}/private)
    target_compile_options(qd PRIVATE -w -ffp-contract=off)
    set_target_properties(qd PROPERTIES UNITY_BUILD OFF)
    install(FILES ${qd_SOURCE_DIR}/COPYING DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME qd.txt COMPONENT licence)
endif()

find_package(QCustomPlotQt6 QUIET)
if(NOT QCustomPlotQt6_FOUND)
    FetchContent_MakeAvailable(qcustomplot)
    add_library(QCustomPlotQt6 STATIC ${qcustomplot_SOURCE_DIR}/qcustomplot.cpp ${qcustomplot_SOURCE_DIR}/qcustomplot.h)
    target_include_directories(QCustomPlotQt6 SYSTEM PUBLIC ${qcustomplot_SOURCE_DIR})
    target_link_libraries(QCustomPlotQt6 PUBLIC Qt6::Widgets Qt6::PrintSupport)
    target_compile_options(QCustomPlotQt6 PRIVATE -w $<$<CONFIG:Release>:-O2>)
    set_target_properties(QCustomPlotQt6 PROPERTIES AUTOMOC ON)
    install(FILES ${qcustomplot_SOURCE_DIR}/GPL.txt DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME qcustomplot.txt COMPONENT licence)
endif()
