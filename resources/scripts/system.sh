# Installs the tools and libraries that ./run requires. ./run sets $root and then sources this file.

processors=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}
as_root=(env)
((EUID == 0)) || as_root=(sudo)
build_wrapper=(env) # the prefix of every build command; use_debian_13 replaces it

debian_headers=(libeigen3-dev libboost-dev libcli11-dev libfast-float-dev libfmt-dev libpcg-cpp-dev nlohmann-json3-dev
    fonts-dejavu-core fonts-inter)
debian_libraries=(qt6-base-dev qt6-svg-dev qt6-qpa-plugins libgl-dev libqcustomplot-dev liblapack-dev libqd-dev
    libzip-dev zlib1g-dev)

homebrew_libraries=(qtbase qtsvg eigen boost cli11 fast_float fmt nlohmann-json libzip)

has_command() {
    "${build_wrapper[@]}" sh -c "command -v $1" >/dev/null
}

# install_packages PACKAGE...: installs the missing packages, if apt is available.
install_packages() {
    has_command apt-get || return 0
    local package missing=()
    for package in "$@"; do
        "${build_wrapper[@]}" dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]}"
    "${as_root[@]}" "${build_wrapper[@]}" apt-get update -qq
    "${as_root[@]}" "${build_wrapper[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2

print_dependencies() {
    echo "The build needs a C++20 compiler, CMake 3.25, Ninja, Qt 6.4 (Base and SVG), Eigen, LAPACK, Boost's headers,"
    echo "CLI11, fast_float, fmt, nlohmann/json, zlib, libzip and the DejaVu Sans font. The Inter font is optional."
    if has_command dnf; then
        echo "    sudo dnf install gcc-c++ cmake ninja-build qt6-qtbase-devel qt6-qtsvg-devel eigen3-devel lapack-devel qd-devel" \
            "boost-devel cli11-devel fast_float-devel fmt-devel json-devel libzip-devel zlib-devel dejavu-sans-fonts rsms-inter-fonts"
    elif has_command pacman; then
        echo "    sudo pacman -S gcc cmake ninja qt6-base qt6-svg eigen lapack boost cli11 fast_float fmt nlohmann-json libzip" \
            ttf-dejavu
    elif has_command brew; then
        echo "    brew install cmake ninja ${homebrew_libraries[*]} font-dejavu font-inter"
    fi
} >&2

# Makes later package installations and builds use a private Debian 13 system in build/debian-13.
use_debian_13() {
    local system=$root/build/debian-13
    install_packages debootstrap debian-archive-keyring bubblewrap
    if [[ ! -f $system/ready ]]; then
        echo "Making a Debian 13 in $system" >&2
        mkdir -p "$root/build"
        "${as_root[@]}" debootstrap --variant=minbase trixie "$system" http://deb.debian.org/debian >/dev/null
        "${as_root[@]}" touch "$system/ready"
    fi
    [[ -d $system/$root ]] || "${as_root[@]}" mkdir -p "$system/$root"
    build_wrapper=(bwrap --bind "$system" / --dev /dev --proc /proc --ro-bind /sys /sys --bind /tmp /tmp
        --ro-bind /etc/resolv.conf /etc/resolv.conf --bind "$root" "$root" --setenv LC_ALL C.UTF-8 --setenv HOME "$root/build")
}
