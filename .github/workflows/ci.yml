name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The oldest Rust that the workspace supports.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  # The tests use Debian 12's packages, and here none may be skipped.
  test-linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: rust:1.95-bookworm
      # The tests wait for orphaned processes to go, and only an init process reaps them.
      options: --init
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: apt-get update && apt-get install --yes --no-install-recommends python3-pip
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      # Debian's Node.js is too old for the scripts.
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: cargo xtask test

  # The end of the log names each tool whose tests were skipped.
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal --component clippy,rustfmt
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'macOS'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: cargo xtask test

  dist:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v4
        with:
          name: wavestep-${{ runner.os }}-${{ runner.arch }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
          if-no-files-found: error
      # The extension is the same on every system.
      - if: runner.os == 'Linux'
        uses: actions/upload-artifact@v4
        with:
          name: wavestep-vscode
          path: target/dist/*.vsix
          if-no-files-found: error
