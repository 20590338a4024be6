#!/usr/bin/env bats
# A download that is not the pinned one is refused by name. Maven answers from its cache, and apt from a folder.

bats_require_minimum_version 1.5.0

setup() {
    scripts=$BATS_TEST_DIRNAME/..
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$scripts/../../harness/nexmark/java/kafka" pom
    export XDG_CACHE_HOME=$PWD/cache MAVEN_OPTS="-XX:TieredStopAtLevel=1"
}

@test "a jar with another checksum" {
    real=$(awk '/ kafka-clients-/ { print $1 }' pom/jars.sha256)
    other=$(sha256sum </dev/null | cut -d ' ' -f 1)
    sed -i "s/$real/$other/" pom/jars.sha256
    run -2 "$scripts/jars" pom jars
    [[ $output == *kafka-clients-*".jar has the SHA-256 $real, but is pinned to $other."* ]]
    [[ ! -e jars ]]
}

@test "a jar that is not pinned, and a pin without its jar" {
    sed -i '/ scala-library-/d' pom/jars.sha256
    run -2 "$scripts/jars" pom jars
    [[ $output == *"fetched scala-library-"*"does not pin"*"make pin-jars"* ]]

    sed -i 's/ kafka-clients-/ kafka-patrons-/' pom/jars.sha256
    run -2 "$scripts/jars" pom jars
    [[ $output == *"pins kafka-patrons-"*"did not fetch"* ]]
    [[ ! -e jars ]]
}

@test "TimescaleDB's source with another checksum, from a mirror or from the cache" {
    [[ ! -e /usr/share/postgresql/15/extension/timescaledb.control ]] || skip "the system has TimescaleDB"
    tarball=$(sed -n 's/^tarball=//p' "$scripts/timescaledb")
    mkdir -p mirror/pool/main/t/timescaledb empty
    echo forged >"mirror/pool/main/t/timescaledb/$tarball"
    echo "deb copy:$PWD/mirror bookworm main" >sources.list
    printf 'Dir::%s "%s";\n' Etc::SourceList "$PWD/sources.list" Etc::SourceParts "$PWD/empty" \
        State::Lists "$PWD/empty" Cache "$PWD/empty" >apt.conf
    export APT_CONFIG=$PWD/apt.conf

    run -2 "$scripts/timescaledb"
    [[ $output == *"$tarball has the SHA-256 "*"another Debian mirror"* ]]
    [[ ! -e cache/assay/$tarball ]]

    echo damaged >"cache/assay/$tarball"
    run -2 "$scripts/timescaledb"
    [[ $output == *"$tarball has the SHA-256 "*"Delete it from $PWD/cache/assay"* ]]
    [[ ! -e cache/assay/timescaledb ]]
}

@test "librdkafka's source with another checksum" {
    tarball=$(sed -n 's/^tarball=//p' "$scripts/librdkafka")
    mkdir -p cache/assay
    echo damaged >"cache/assay/$tarball"
    run -2 "$scripts/librdkafka"
    [[ $output == *"$tarball has the SHA-256 "*"Delete it from $PWD/cache/assay"* ]]
    [[ -z $(find cache -name librdkafka.a) ]]
}
