name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  core:
    name: Core lessons (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python start.py test
      - name: Grade in macOS's sandbox
        if: runner.os == 'macOS'
        run: .venv/bin/python -m pytest --all tests/cli/test_grade.py

  everything:
    name: Every lesson, the apps and the book
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements*.txt
      - name: Keep the models and the public data
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/helloagents-lite
          key: downloads-${{ hashFiles('helloagents_lite/course/data.py', 'requirements-all.txt') }}
      - name: Take PyTorch's CPU build, which is several GB smaller
        run: |
          python -m venv .venv
          .venv/bin/pip install --no-deps "$(grep '^torch==' requirements-all.txt)" \
            --index-url https://download.pytorch.org/whl/cpu
      - name: Install bubblewrap, and let it make namespaces
        run: |
          sudo apt-get update -q && sudo apt-get install -y -q bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The runner comes with Chromium, git and Node.js, so this installs little but Python packages.
      - run: .ci/run
