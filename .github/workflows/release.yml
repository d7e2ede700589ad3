# Builds the addons, packs them into one tarball, runs that on every platform, and publishes it for a version tag.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # In containers, so that the addons ask for no newer C library than Node 20 does.
  linux:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        libc: [glibc, musl]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: .ci/in-container ${{ matrix.libc }} .ci/prebuild-linux ${{ matrix.libc }}
      - if: matrix.libc == 'glibc'
        run: find . -path '*prebuilds/*.node' -not -path './node_modules/*' -exec .ci/check-glibc 2.28 {} +
      - uses: actions/upload-artifact@v4
        with:
          name: addons-${{ matrix.runner }}-${{ matrix.libc }}
          path: |
            prebuilds/*/*.node
            cuda/prebuilds/*/*.node
          if-no-files-found: error

  desktop:
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci --ignore-scripts && npm run prepack
      # The second path keeps the artifact's root at the repository's, as in the Linux jobs.
      - uses: actions/upload-artifact@v4
        with:
          name: addons-${{ matrix.runner }}
          path: |
            prebuilds/*/*.node
            cuda/prebuilds/*/*.node
          if-no-files-found: error

  pack:
    needs: [linux, desktop]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: test -f cuda/prebuilds/linux-x64/dynctx.glibc.node
      - run: npm ci --ignore-scripts && npm run build
      # npm refuses a provenance statement whose repository is not the manifest's.
      - run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: npm pack --ignore-scripts
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: dynctx-*.tgz

  try:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, libc: glibc }
          - { runner: ubuntu-24.04, libc: musl }
          - { runner: ubuntu-24.04-arm, libc: glibc }
          - { runner: ubuntu-24.04-arm, libc: musl }
          - { runner: macos-15 }
          - { runner: macos-15-intel }
          - { runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    env:
      TRY: npm ci --ignore-scripts && npm run test:package -- dynctx-*.tgz
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - if: matrix.libc
        run: .ci/in-container ${{ matrix.libc }} bash -c "$TRY"
      - if: ${{ !matrix.libc }}
        run: bash -c "$TRY"

  publish:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      id-token: write # npm's trusted publishing, which needs no stored token
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - run: npm publish "./dynctx-${GITHUB_REF_NAME#v}.tgz" --access public
