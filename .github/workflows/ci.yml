name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian's, for its Chromium.
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: bash .ci/run
