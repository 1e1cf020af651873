name: build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    # The runner has Docker, so PostgreSQL comes from Testcontainers. It also has Chrome and its driver.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      FAIL_SKIPPED_TESTS: "true"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - run: ./mvnw -B -ntp verify
      - run: scripts/check-install
