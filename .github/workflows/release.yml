# Builds the wheels and archives for a tag, and attaches them to a draft release. Nothing goes to a registry.
# This workflow is checked with actionlint, and has not been run.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - run: rustup default 1.95
      - run: scripts/install libxml2-utils
      - run: scripts/release
      - run: scripts/try-release
      - name: Check that the tag names this version
        run: ls target/dist/xmlmin-"${GITHUB_REF_NAME#v}"-*.whl
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: target/dist/*

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
