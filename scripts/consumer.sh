# shellcheck shell=bash
# Builds applications outside the checkout, against a Coppice that is installed in a scratch repository.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

BOOT=$(sed -nE 's/.*<spring-boot.version>(.*)<.*/\1/p' "$ROOT/pom.xml")
VERSION=$(sed -nE 's/^  <version>(.*)<.*/\1/p' "$ROOT/pom.xml")
RESILIENCE4J=$(sed -nE 's/.*<resilience4j.version>(.*)<.*/\1/p' "$ROOT/pom.xml")
REPOSITORY=$SCRATCH/repository

# maven FOLDER ARGUMENT...: reads the user's own repository, but writes only to the scratch one.
maven() {
  (cd "$1" && ./mvnw -B -q "-Dmaven.repo.local=$REPOSITORY" "-Dmaven.repo.local.tail=$HOME/.m2/repository" "${@:2}")
}

# install_from CHECKOUT
install_from() {
  rm -rf "$REPOSITORY/dev/coppice"
  maven "$1" -Prelease -pl starter,testkit,bom -am -DskipTests -Dcheckstyle.skip install
}

# application NAME BOOT_VERSION PROFILES SOURCE...: packages a new application, and sets JAR.
application() {
  local folder=$SCRATCH/$1
  mkdir -p "$folder/src/main/java"
  cp -r "$ROOT/mvnw" "$ROOT/.mvn" "$folder"
  cp "${@:4}" "$folder/src/main/java"
  sed "s/@boot@/$2/; s/@coppice@/$VERSION/; s/@resilience4j@/$RESILIENCE4J/" \
    "$ROOT/scripts/consumer-pom.xml" >"$folder/pom.xml"
  maven "$folder" "-P$3" package
  JAR=$folder/target/app.jar
}
