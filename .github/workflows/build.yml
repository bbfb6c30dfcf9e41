# Builds, tests and packages on each platform. It has passed actionlint, but has never been run.
name: Build
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:${{ matrix.debian }}
    strategy:
      fail-fast: false
      matrix:
        debian: [12, 13]
    steps:
      - uses: actions/checkout@v4
      - run: ./run test
      - run: ./run package
        env:
          DEBFULLNAME: ${{ github.actor }}
          DEBEMAIL: ${{ github.actor }}@users.noreply.github.com
      - uses: actions/upload-artifact@v4
        with:
          name: debian-${{ matrix.debian }}
          path: |
            build/*.deb
            build/*.tar.gz

  windows-build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: build/windows/libraries
          key: windows-${{ hashFiles('resources/packaging/windows/libraries.sh', 'resources/packaging/windows/toolchain.cmake') }}
      # On Ubuntu, only root can create the namespace that bubblewrap needs for the Debian 13 root file system.
      - run: sudo ./run windows
      - run: sudo ./run port windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: |
            build/*.zip
            build/*-setup.exe

  windows:
    needs: windows-build
    runs-on: windows-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - name: Install, export a figure, and uninstall
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $installDirectory = "$env:LOCALAPPDATA\Programs\GAC Explorer"
          Start-Process (Resolve-Path *-setup.exe) /S -Wait
          New-Item -ItemType Directory 'Größe 1'
          & "$installDirectory\gac-explorer.exe" sweep --preset figure3 --plot 'Größe 1\figure3.pdf' --csv 'Größe 1\figure3.csv'
          Get-Item 'Größe 1\figure3.pdf'
          Start-Process "$installDirectory\Uninstall.exe" /S -Wait
          if (Test-Path $installDirectory) { throw "$installDirectory still exists after uninstalling" }

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: brew install cmake ninja qtbase qtsvg eigen boost cli11 fast_float fmt nlohmann-json libzip font-dejavu font-inter
      - run: ./run test
      - run: ./run package
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: build/*.dmg
