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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: make test, make bench, and the gate
        run: .ci/run
      - name: Post the tables
        if: ${{ !cancelled() && hashFiles('results/local/ci/run.sqlite') != '' }}
        run: .venv/bin/noughts report "$OUT" --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: run
          path: ${{ env.OUT }}
          if-no-files-found: ignore
