#!/bin/bash
# db update, against a server on loopback.
. "$(dirname "$0")/../lib/e2e.sh"

BUILT_IN=$(cat "$SOURCE_DIR/known-issues/VERSION")
STORED=.cache/xpu-doctor/known-issues.json

# bundle NAME VERSION [FILTER]: the published bundle, cut down to one issue.
bundle() {
    jq --arg version "$2" '.version = $version | .issues |= map(select(.id == "no-cpu-device"))
        | '"${3:-.}" "$BUILD_DIR/known-issues.json" >"$1"
}

serve() {
    "$PYTHON" "$SOURCE_DIR/tests/lib/server.py" "$@" 2>requests &
    server=$!
    trap 'kill "$server"' EXIT
    wait_until test -f ports
    read -r http_port https_port <ports
    url=http://127.0.0.1:$http_port
}

expect_in_use() {
    doctor db list --json
    expect_json ".database.version == \"$1\""
}

# expect_refused REASON URL [OPTION...]
expect_refused() {
    doctor db update --url "${@:2}"
    expect_status 2
    expect_text "$1" err
}

test_the_bundle_that_make_builds_is_accepted_and_used() {
    jq '.version = "2999.01.01"' "$BUILD_DIR/known-issues.json" >new.json
    serve
    doctor db update --url "$url/redirect//new.json"
    expect_status 0
    expect_text "from $BUILT_IN to 2999.01.01"
    cmp new.json "$STORED"
    echo text >log
    doctor explain log --json
    expect_json '.database | .version == "2999.01.01" and .origin == "downloaded" and .age_days == 0'
}

test_versions_only_go_forward() {
    bundle a.json 2999.01.02
    bundle b.json 2999.01.02.1
    bundle old.json 2001.01.01
    expect_refused "older than the $BUILT_IN" "file://$PWD/old.json"
    doctor db update --url "file://$PWD/a.json"
    doctor db update --url "file://$PWD/a.json" --json
    expect_json '.updated == false'
    doctor db update --url "file://$PWD/b.json"
    expect_refused "older than" "file://$PWD/a.json"
    expect_in_use 2999.01.02.1
}

test_a_bad_bundle_changes_nothing() {
    bundle good.json 2999.01.01
    doctor db update --url "file://$PWD/good.json"
    bundle field.json 2999.02.01 '.issues[0].severity = "dire"'
    bundle example.json 2999.02.01 '.issues[0].examples.match = {}'
    bundle empty.json 2999.02.01 '.issues = []'
    bundle future.json 2999.02.01 '.format = 2'
    head -c 5000 good.json >cut.json
    echo '<html>Please log in</html>' >portal.json
    serve
    expect_refused '"severity" is "dire"' "$url/field.json"
    expect_refused "gives no finding" "$url/example.json"
    expect_refused "has no issue" "$url/empty.json"
    expect_refused "newer xpu-doctor" "$url/future.json"
    expect_refused "cut short" "$url/cut.json"
    expect_refused "not valid JSON" "$url/portal.json"
    expect_refused 404 "$url/absent.json"
    expect_refused "limit of 32 MiB" "$url/endless"
    expect_refused "timed out" "$url/stall" --timeout 0.5
    cmp good.json "$STORED"
}

test_a_kill_or_a_full_disk_leaves_the_old_one_whole() {
    bundle old.json 2999.01.01
    bundle new.json 2999.02.01
    doctor db update --url "file://$PWD/old.json"
    serve
    "$DOCTOR" db update --url "$url/stall" &
    wait_until grep -q stall requests
    kill -KILL $!
    wrapper=(prlimit --fsize=4096)
    expect_refused "cannot write" "file://$PWD/new.json"
    cmp old.json "$STORED"
    [ "$(ls .cache/xpu-doctor)" = known-issues.json ]
}

# The proxy is this test's own, so a request that slipped through would show in its log.
test_plain_http_goes_only_to_loopback() {
    bundle new.json 2999.01.01
    serve
    export http_proxy=$url all_proxy=$url
    expect_refused "must be https" http://mirror.invalid/new.json
    expect_refused "must be https" http://127.0.0.1.mirror.invalid/new.json
    expect_refused "must be https" http://127.0.0.1@mirror.invalid/new.json
    expect_refused "must be https" "ftp://127.0.0.1:$http_port/new.json"
    [ ! -s requests ]
    expect_refused "not https" "$url/redirect/http://mirror.invalid/new.json"
    expect_refused "not https" "$url/redirect/file://$PWD/new.json"
    expect_refused "more than 5 times" "$url/redirect/"
    expect_in_use "$BUILT_IN"
}

test_https_through_a_proxy_checks_the_certificate() {
    bundle new.json 2999.01.01
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=mirror.invalid \
        -addext subjectAltName=DNS:mirror.invalid,IP:127.0.0.1 -keyout key.pem -out authority.pem
    cat key.pem authority.pem >server.pem
    serve server.pem
    unset CURL_CA_BUNDLE SSL_CERT_FILE
    expect_refused certificate "https://127.0.0.1:$https_port/new.json"
    export CURL_CA_BUNDLE=$PWD/authority.pem
    expect_refused "not https" "https://127.0.0.1:$https_port/redirect/$url/new.json"
    https_proxy=$url doctor db update --url https://mirror.invalid/new.json
    expect_status 0
    expect_text "CONNECT mirror.invalid:443" requests
    expect_in_use 2999.01.01
}

test_a_damaged_download_is_ignored_with_a_note() {
    mkdir -p "$(dirname "$STORED")"
    echo '{"format":' >"$STORED"
    expect_in_use "$BUILT_IN"
    expect_json '.database.notes[0] | contains("was ignored")'
}

test_there_is_no_default_address() {
    ! grep -q 'define DATABASE_URL' "$BUILD_DIR/config.h" || skip "this build was given one"
    doctor db update
    expect_status 2
    expect_text --url err
}

run_tests
