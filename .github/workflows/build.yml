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
    timeout-minutes: 60
    env:
      FAIL_SKIPPED_TESTS: "true"
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - run: sudo apt-get update && sudo apt-get install -y mariadb-server redis-server rabbitmq-server
      - run: ./mvnw -B -ntp verify -Pwithout-opens
      - run: scripts/check-compatibility
      - run: scripts/check-install
