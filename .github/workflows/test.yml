name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        godot: ["4.5.2", "4.6.3", "4.7.2", "4.8"]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: "1.100"
      GODOT_VERSION: ${{ matrix.godot }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install --no-self-update "$RUSTUP_TOOLCHAIN"
      - run: sudo apt-get update && sudo apt-get install --yes xvfb mesa-vulkan-drivers vulkan-validationlayers
      - run: cargo xtask test
