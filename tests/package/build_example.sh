#!/bin/sh
# Installs the build into a temporary directory, and builds and runs the manual's example against it.
set -eu
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
export GAC_HOME="$temporary_directory"
cmake --install "$1" --prefix "$temporary_directory/prefix" >/dev/null
"$temporary_directory/prefix/bin/gac-explorer" sweep --preset figure2 --plot "$temporary_directory/figure.svg"
cmake -S "$2" -B "$temporary_directory/build" -G Ninja -DCMAKE_PREFIX_PATH="$temporary_directory/prefix" --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON >/dev/null
cmake --build "$temporary_directory/build"
test "$("$temporary_directory/build/example")" = "GAC 0.666667"
