#!/usr/bin/env bash
# Builds static libraries for Windows from Debian 13's sources, into build/windows/libraries. Skips libraries that are already built.
# The arguments are installed header-only packages, whose files are copied to the same prefix.
set -euo pipefail
script_directory=$(dirname "$(readlink -f "$0")")
work_directory=$(readlink -m "$script_directory/../../../build/windows")
prefix=$work_directory/libraries

# Runs apt-get with a private sources.list, so that the system configuration needs no deb-src entry.
run_apt_get() {
    apt-get -qq -o Dir::Etc::SourceList="$work_directory/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$work_directory/apt/lists" -o Dir::Cache="$work_directory/apt" -o APT::Sandbox::User=root "$@"
}

# build_library SOURCE-PACKAGE COMMAND...: runs COMMAND in the package's source directory, and copies its licence file.
build_library() {
    local licence=$prefix/licences/$1.txt
    [[ ! -f $licence ]] || return 0
    echo "Building $1 for Windows"
    rm -rf "$work_directory/source"
    mkdir -p "$work_directory/source" "$work_directory/apt/lists/partial" "$prefix/licences"
    echo "deb-src http://deb.debian.org/debian trixie main" >"$work_directory/apt/sources.list"
    run_apt_get update
    cd "$work_directory/source"
    run_apt_get source "$1" >/dev/null
    cd ./*/
    "${@:2}"
    cp debian/copyright "$licence"
    cd "$work_directory"
    rm -rf source
}

build_with_cmake() {
    cmake -S . -B ../build -G Ninja --toolchain "$script_directory/toolchain.cmake" --log-level WARNING -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DBUILD_SHARED_LIBS=OFF "$@"
    cmake --build ../build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
    cmake --install ../build >/dev/null
}

build_zlib() {
    CHOST=x86_64-w64-mingw32 CC=x86_64-w64-mingw32-gcc-posix ./configure --static --prefix="$prefix"
    make -s install
}

qt_options=(-DQT_UNITY_BUILD=ON -DQT_GENERATE_SBOM=OFF)
# Debian strips the headers required for tablet support. The other disabled features are unused.
build_library qt6-base build_with_cmake "${qt_options[@]}" -DINPUT_opengl=no -DFEATURE_{tabletevent,network,sql,dbus,xml,concurrent}=OFF
build_library qt6-svg build_with_cmake "${qt_options[@]}"
build_library zlib build_zlib
build_library libzip build_with_cmake -DENABLE_{COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO,BZIP2,LZMA,ZSTD}=OFF \
    -DBUILD_{TOOLS,REGRESS,OSSFUZZ,EXAMPLES,DOC}=OFF
build_library lapack build_with_cmake -DBUILD_{SINGLE,COMPLEX,COMPLEX16,INDEX64_EXT_API}=OFF

dpkg-query -L "$@" | sed -n '/\/doc\//d; s|^/usr/||p' | tar -C /usr --no-recursion -c -T - | tar -C "$prefix" -x
