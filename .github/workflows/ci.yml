name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test-and-gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      OUT: results/local/ci
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the tests run the examples of earlier releases
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: The tests, the main job and the gate
        run: .ci/run
      - name: Post the comparison and the tables
        if: ${{ !cancelled() && hashFiles('results/local/ci/comparison.md') != '' }}
        run: |
          cat "$OUT/comparison.md" >> "$GITHUB_STEP_SUMMARY"
          .venv/bin/noughts report "$OUT" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: run
          path: ${{ env.OUT }}
          if-no-files-found: ignore

  test-elsewhere:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, python: "3.15" }
          - { os: macos-15, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - if: runner.os == 'macOS' # on Linux x86-64, noughts installs its own
        run: brew install swi-prolog
      - run: make test
