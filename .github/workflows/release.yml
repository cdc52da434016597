name: release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  # The libraries of gridci have other names on each system, so each gets its own packages.
  packages:
    strategy:
      matrix:
        image: ['debian:12', 'ubuntu:22.04', 'ubuntu:24.04']
    runs-on: ubuntu-24.04
    container: ${{ matrix.image }}
    steps:
      - run: apt-get update -qq && apt-get install -qq -y ca-certificates git make
      - uses: actions/checkout@v4
      - run: make dist ORIGIN="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY@$GITHUB_SHA"
      - run: test "$(build/gridci --version)" = "gridci ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ strategy.job-index }}
          path: build/dist/gridci*

  # One file for every container, so it is built against an old glibc.
  runner:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: packaging/ci-build built gridci-runner
        env:
          GRIDCI_BUILDER: ubuntu:20.04
      - uses: actions/upload-artifact@v4
        with:
          name: runner
          path: built/gridci-runner

  publish:
    needs: [packages, runner]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum gridci* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes gridci* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
