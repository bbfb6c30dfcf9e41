# Builds the packages in build/. Sourced by ./run.

version=$(sed -n 's/^project(.* VERSION \([0-9.]*\) .*/\1/p' "$root/CMakeLists.txt")

# build_levels BUILD_DIRECTORY PRESET 'LEVEL;...' [OPTION]...: builds the program and the launchers for each x86-64 level.
build_levels() {
    local level
    for level in ${3//;/ }; do
        configure "$1/$level" "$2" -DGAC_ARCH="$level" -DGAC_PACKAGE_LEVELS="$3" -DGAC_LICENCES="$root/build/$1/licences" \
            -DGAC_TESTS=OFF "${@:4}"
        build "$1/$level"
    done
}

# install_components BUILD_DIRECTORY PREFIX COMPONENT...
install_components() {
    local component
    for component in "${@:3}"; do
        "${build_wrapper[@]}" cmake --install "$root/build/$1" --prefix "$2" --component "$component" --strip >/dev/null
    done
}

# copy_licences OUTPUT_DIRECTORY PACKAGE...
copy_licences() {
    local package
    mkdir -p "$1"
    for package in "${@:2}"; do
        "${build_wrapper[@]}" cp "/usr/share/doc/$package/copyright" "$1/$package.txt"
    done
    echo "Each file is named after the Debian package that it covers. The package sources are at https://sources.debian.org." >"$1/README.txt"
}

get_boost_header_package() {
    "${build_wrapper[@]}" dpkg-query -S /usr/include/boost/version.hpp | cut -d : -f 1
}

# bundle_libraries BUNDLE_DIRECTORY: copies Qt's plugins and all shared library dependencies, including libc, into the bundle.
bundle_libraries() {
    local libexec_directory=$1/libexec/gac-explorer licence_directory=$1/share/doc/gac-explorer/licences qt_plugin_directory plugins libraries file level
    qt_plugin_directory=$(/usr/lib/qt6/bin/qtpaths --plugin-dir)
    plugins=("$qt_plugin_directory"/{platforms/libq{xcb,offscreen,wayland-generic}.so,imageformats/libq{svg,jpeg}.so,iconengines/libqsvgicon.so}
        "$qt_plugin_directory"/{platforminputcontexts/lib{compose,ibus}*,wayland-shell-integration/libxdg-shell.so})
    mapfile -t libraries < <(ldd "$libexec_directory"/*/gac-explorer* "${plugins[@]}" | awk '$2 == "=>" { print $3 }' | sort -u)
    for level in "$libexec_directory"/*/; do
        cp /lib64/ld-linux-x86-64.so.2 "$level/gac-loader"
        printf '[Paths]\nPlugins = ../plugins\n' >"$level/qt.conf"
    done
    install -D -m 644 -t "$libexec_directory/lib" "${libraries[@]}"
    for file in "${plugins[@]}"; do
        install -D -m 644 "$file" "$libexec_directory/plugins/${file#"$qt_plugin_directory"/}"
    done
    # shellcheck disable=SC2046
    copy_licences "$licence_directory" $(realpath "${libraries[@]}" "${plugins[@]}" | sed 's|^/usr|*|' | xargs dpkg-query -S | cut -d : -f 1 | sort -u)
    cp -rL /usr/share/common-licenses "$licence_directory"
}

package_for_linux() {
    local levels='x86-64;x86-64-v3;x86-64-v4' level package_name=gac-explorer-$version-linux-x86_64
    local bundle=$root/build/package/$package_name
    local maintainer="${DEBFULLNAME:-$(git -C "$root" config user.name || id -un)} <${DEBEMAIL:-$(git -C "$root" config user.email || echo "$(id -un)@$(uname -n)")}>"
    if [[ $(uname -m) != x86_64 ]] || ! has_command apt-get; then
        echo "Building Linux packages requires Debian on x86-64. On other systems, use cmake --install." >&2
        return 1
    fi
    install_packages dpkg-dev file qt6-wayland
    build_levels package release "$levels" -DCMAKE_INSTALL_PREFIX=/usr -DCPACK_PACKAGE_CONTACT="$maintainer"
    copy_licences "$root/build/package/licences" "${debian_headers[@]}" "$(get_boost_header_package)"
    cpack --config "$root/build/package/x86-64/CPackConfig.cmake" -B "$root/build"

    rm -rf "$bundle"
    install_components package/x86-64 "$bundle" desktop licence static-launcher
    for level in ${levels//;/ }; do
        install_components "package/$level" "$bundle" programs
    done
    bundle_libraries "$bundle"
    tar -C "$root/build/package" --owner 0 --group 0 -czf "$root/build/$package_name.tar.gz" "$package_name"
    echo "Created $root/build/$package_name.tar.gz"
}

prepare_for_windows() {
    use_debian_13
    debian_libraries=(qt6-base-dev qt6-svg-dev) # for moc and rcc
    install_packages cmake ninja-build make dpkg-dev {g++,gfortran}-mingw-w64-x86-64-posix \
        "${debian_headers[@]}" "${debian_libraries[@]}"
    "${build_wrapper[@]}" "$root/resources/packaging/windows/libraries.sh" "${debian_headers[@]}" "$(get_boost_header_package)" >&2
}

package_for_windows() {
    local levels='x86-64;x86-64-v3' level package_name=gac-explorer-$version-windows work_directory=$root/build/windows
    prepare_for_windows
    install_packages nsis
    build_levels windows windows "$levels"
    copy_licences "$work_directory/licences" "${debian_headers[@]}" "$(get_boost_header_package)" mingw-w64-common gcc-mingw-w64-base
    cp "$work_directory"/libraries/licences/* "$work_directory/licences"
    "${build_wrapper[@]}" cp -rL /usr/share/common-licenses "$work_directory/licences"

    rm -rf "${work_directory:?}/$package_name"
    install_components windows/x86-64 "$work_directory/$package_name" desktop licence launcher
    for level in ${levels//;/ }; do
        install_components "windows/$level" "$work_directory/$package_name" programs
    done
    "${build_wrapper[@]}" cmake -E chdir "$work_directory" cmake -E tar cf "$root/build/$package_name.zip" --format=zip "$package_name"
    find "$work_directory/$package_name" -mindepth 1 -depth \( -type d -printf RMDir -o -printf Delete \) -printf ' "$INSTDIR/%P"\n' | tr / '\\' >"$work_directory/uninstall_commands.nsh"
    "${build_wrapper[@]}" makensis -V2 -WX -DVERSION="$version" -DSOURCE_DIRECTORY="$work_directory/$package_name" -DUNINSTALL_COMMANDS="$work_directory/uninstall_commands.nsh" \
        -DOUTPUT="$root/build/$package_name-setup.exe" "$root/resources/packaging/windows/installer.nsi"
    echo "Created $root/build/$package_name.zip and $package_name-setup.exe"
}

package_for_macos() {
    local work_directory=$root/build/package formula image_path
    image_path=$root/build/gac-explorer-$version-macos-$(uname -m).dmg
    configure package release -DGAC_TESTS=OFF -DGAC_LICENCES="$work_directory/licences"
    build package
    # shellcheck disable=SC2046
    for formula in "${homebrew_libraries[@]}" $(brew deps --union "${homebrew_libraries[@]}"); do
        mkdir -p "$work_directory/licences/$formula"
        find -H "$(brew --prefix "$formula")" -maxdepth 1 \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -name sbom.spdx.json \) \
            -exec cp -Rf {} "$work_directory/licences/$formula" \;
    done
    find "$(brew --caskroom)/font-dejavu" -name LICENSE -exec cp {} "$work_directory/licences/dejavu.txt" \;
    if [[ -d $(brew --caskroom)/font-inter ]]; then # Inter is an optional dependency.
        find "$(brew --caskroom)/font-inter" -name LICENSE.txt -exec cp {} "$work_directory/licences/inter.txt" \;
    fi
    rm -rf "$work_directory/image"
    install_components package "$work_directory/image" programs licence desktop # desktop is last because it signs the app bundle
    ln -s /Applications "$work_directory/image"
    hdiutil create -ov -volname "GAC Explorer" -srcfolder "$work_directory/image" "$image_path"
}
