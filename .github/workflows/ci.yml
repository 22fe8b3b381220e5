# This workflow is checked with actionlint, and has not been run.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # The tests use Debian's programs, and make namespaces.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init --shm-size 2g --tmpfs /tmp:exec,size=4g
    steps:
      - uses: actions/checkout@v6
      - run: git config --global --add safe.directory "$PWD"
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: rustup default 1.95
      - run: cargo test --locked --lib --test search
      - run: scripts/release
      - run: scripts/try-release
