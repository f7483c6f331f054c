name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.100"
  CARGO_BUILD_WARNINGS: deny

defaults:
  run:
    shell: bash

jobs:
  library:
    strategy:
      matrix:
        include:
          # The library needs the glibc that it was built with. This one has 2.28, from 2018.
          - { os: ubuntu-latest, container: "almalinux:8", file: libcelestial.so, targets: x86_64-unknown-linux-gnu }
          - { os: windows-latest, file: celestial.dll, targets: x86_64-pc-windows-msvc }
          - { os: macos-latest, file: libcelestial.dylib, targets: aarch64-apple-darwin x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      FILE: ${{ matrix.file }}
      TARGETS: ${{ matrix.targets }}
    steps:
      - uses: actions/checkout@v7
      - if: matrix.container
        run: |
          dnf install --assumeyes gcc
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: rustup toolchain install --no-self-update --profile minimal "$RUSTUP_TOOLCHAIN"
      - name: Build
        run: |
          for target in $TARGETS; do
            rustup target add "$target"
            cargo build --locked --release --package celestial --target "$target"
          done
      - if: runner.os != 'macOS'
        run: cp "rust/target/$TARGETS/release/$FILE" .
      - if: runner.os == 'macOS'
        run: |
          lipo -create -output "$FILE" rust/target/*-apple-darwin/release/"$FILE"
          codesign --force --sign - "$FILE"
      - uses: actions/upload-artifact@v7
        with:
          name: library-${{ runner.os }}
          path: ${{ matrix.file }}
          if-no-files-found: error

  package:
    needs: library
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install --no-self-update --profile minimal "$RUSTUP_TOOLCHAIN"
      - uses: actions/download-artifact@v8
        with:
          pattern: library-*
          path: libraries
          merge-multiple: true
      - run: >-
          cargo xtask package
          --library libraries/libcelestial.so
          --library libraries/celestial.dll
          --library libraries/libcelestial.dylib
      - uses: actions/upload-artifact@v7
        with:
          name: package
          path: rust/target/celestial-*.zip
      - if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" rust/target/celestial-*.zip --draft --notes-file CHANGELOG.md
