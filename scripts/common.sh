# shellcheck shell=bash
# What the scripts share: the JDK, a scratch folder, and processes on loopback that end with the script.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
SCRATCH=$(mktemp -d)

fail() {
  echo "$*" >&2
  exit 1
}

clean_up() {
  local status=$?
  # shellcheck disable=SC2046
  kill $(jobs -p) 2>/dev/null || true
  wait
  if ((status == 0)); then rm -rf "$SCRATCH"; else echo "The logs are in $SCRATCH." >&2; fi
}
trap clean_up EXIT

for home in "${JAVA_HOME:-}" /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home \
    ~/.sdkman/candidates/java/* ~/.jdks/*; do
  if grep -qs '^JAVA_VERSION="25' "$home/release"; then
    export JAVA_HOME=$home
    JAVA=$home/bin/java
    break
  fi
done
[[ -n ${JAVA:-} ]] || fail "Coppice needs a JDK 25: install one, and point JAVA_HOME at it."

need() {
  for program; do command -v "$program" >/dev/null || fail "This script needs $program."; done
}

# build MODULE: packages a module and those that it needs.
build() {
  (cd "$ROOT" && ./mvnw -B -q -pl "$1" -am package -DskipTests)
}

# await PID LOG PATTERN: waits for a process to log something.
await() {
  for _ in {1..1200}; do
    grep -qsE "$3" "$2" && return
    kill -0 "$1" 2>/dev/null || break
    sleep 0.1
  done
  grep -qsE "$3" "$2" || fail "$(tail -n 40 "$2")"$'\n'"$2 never said: $3"
}

# serve NAME JAVA_ARGUMENT...: starts a Boot application, and sets PID and URL.
serve() {
  local log=$SCRATCH/$1.log
  shift
  : >"$log"
  SERVER_ADDRESS=127.0.0.1 SERVER_PORT=0 "$JAVA" "$@" >"$log" 2>&1 &
  PID=$!
  await $PID "$log" 'Started \w+ in'
  URL=http://127.0.0.1:$(sed -nE 's/.*started on port ([0-9]+).*/\1/p' "$log" | head -n 1)
}

# stop PID: sends SIGTERM, and waits for the exit.
stop() {
  kill "$1"
  wait "$1" || true
}

# A port that nothing listens on, below those that the system hands out by itself.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)) && (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# Starts a PostgreSQL with 10,000 products, and sets POSTGRES to its JDBC URL.
start_postgres() {
  local PATH=$PATH data=$SCRATCH/postgres port as=() folder
  for folder in /usr/lib/postgresql/*/bin; do PATH+=:$folder; done
  need initdb postgres psql
  port=$(free_port)
  mkdir "$data"
  if ((EUID == 0)); then # It refuses to run as root.
    chmod o+x "$SCRATCH"
    chown nobody "$data"
    as=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
  fi
  (cd "$data" && "${as[@]}" initdb -D . -U bench -A trust --no-sync >/dev/null)
  (cd "$data" && exec "${as[@]}" postgres -D . -F -h 127.0.0.1 -p "$port" -k .) >"$SCRATCH/postgres.log" 2>&1 &
  await $! "$SCRATCH/postgres.log" 'ready to accept'
  psql -q -h 127.0.0.1 -p "$port" -U bench postgres -c "
    create table product (id int primary key, name text, stock bigint);
    insert into product select id, 'Product ' || id, id * 7 from generate_series(0, 9999) id;" -c 'vacuum analyze'
  POSTGRES="jdbc:postgresql://127.0.0.1:$port/postgres?user=bench"
}

# Starts a Redis, and sets REDIS to its port.
start_redis() {
  need redis-server
  REDIS=$(free_port)
  redis-server --bind 127.0.0.1 --port "$REDIS" --save "" --dir "$SCRATCH" >"$SCRATCH/redis.log" 2>&1 &
  await $! "$SCRATCH/redis.log" 'Ready to accept'
}

median() {
  sort -g | awk '{ value[NR] = $1 } END { print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2 }'
}

# put_load LOAD: puts one of the overload benchmark's loads on URL, and prints what came of it. Build benchmarks first.
put_load() {
  "$JAVA" --enable-preview -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$ROOT/benchmarks/target/classes" \
    dev.coppice.benchmarks.overload.Loads "${URL##*:}" "$1"
}
