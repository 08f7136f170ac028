name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    name: Linux (${{ matrix.script }})
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script: [test, "check:install", "check:package"]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          # The oldest that Belay supports.
          node-version: 20
      - name: Install system packages
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends \
            libgtk-3-0t64 libnss3 libasound2t64 libgbm1 xvfb xauth bubblewrap socat iproute2 procps \
            fontconfig fonts-wqy-microhei fonts-noto-color-emoji openssh-server openssh-client git-lfs git-crypt
      - name: Allow user namespaces, for the tests' private network and the agents' sandboxes
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm install -g npm@11
      - run: npm run ${{ matrix.script }}
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: test-results-${{ strategy.job-index }}
          path: test-results

  desktop:
    name: Linux (check:desktop)
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Allow user namespaces, for Chromium's sandbox and the agents'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Check as root, which installs the desktop and the deb, and then becomes an ordinary user
        run: sudo env "PATH=$PATH" CI=true npm run check:desktop
      - if: failure()
        run: sudo chown -R "$USER" test-results
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: test-results-desktop
          path: test-results

  host:
    name: Host (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      - name: Lint, types, build and the host's tests
        run: npm test -- host
        shell: bash
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results

  package:
    name: Package (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      - run: npm run package
      - uses: actions/upload-artifact@v6
        with:
          name: belay-${{ matrix.os }}
          path: dist/belay-*
          if-no-files-found: error
