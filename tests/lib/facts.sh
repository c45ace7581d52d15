# shellcheck shell=bash
# For tests of the facts themselves. Source it after e2e.sh.

# examine [OPTION...]: lists the machine, with paths left as they are.
examine() {
    doctor list --json --no-redact "$@"
    expect_status 0
    expect_fact collect.failures "${failures:-. == null}"
}

# expect_fact NAME FILTER: the fact is known, and its value makes the jq filter true.
expect_fact() {
    expect_in_facts .facts "$@"
}

# expect_device_fact ID NAME FILTER
expect_device_fact() {
    expect_in_facts "(.devices + .other_devices)[] | select(.id == \"$1\") | .facts" "device.$2" "$3"
}

expect_in_facts() {
    [ "$(jq "$1 | .[\"$2\"] | has(\"value\") and (.value | $3)" out)" = true ] ||
        fail "$2 is $(jq -c "$1 | .[\"$2\"]" out), but should be: $3"
}

# expect_unknown NAME REASON: on the machine or its first device.
expect_unknown() {
    expect_json "(.facts + (.devices + .other_devices)[0].facts)[\"$1\"].missing | contains(\"$2\")"
}

# shared_library PATH SOURCE [FLAG...]: its soname is the file's name up to the first number.
shared_library() {
    local name=${1##*/}
    mkdir -p "${1%/*}"
    [[ ! $name =~ ^(.*\.so\.[0-9]+)\. ]] || { ln -sf "$name" "${1%/*}/${BASH_REMATCH[1]}" &&
        name=${BASH_REMATCH[1]}; }
    ${CC:-cc} -shared -fPIC -w -o "$1" -Wl,-soname,"$name",--no-as-needed -x c - -x none "${@:3}" <<<"$2"
}

# versioned_library PATH VERSION SYMBOL...
versioned_library() {
    echo "$2 { global: *; };" >version.map
    shared_library "$1" "$(printf 'void %s(void) {}\n' "${@:3}")" -Wl,--version-script=version.map
}

# opener PATH [FLAG...]: builds a program that gives the real dynamic linker's answer. With the
# arguments lazy|now LIBRARY... it prints "ok" or the first error, and ./maps gets the files loaded.
opener() {
    mkdir -p "${1%/*}"
    ${CC:-cc} -o "$1" -x c - -x none "${@:2}" -ldl <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **words)
{
    const char *answer = "ok";
    for (int index = 2; index < count; index++)
        if (!dlopen(words[index], *words[1] == 'n' ? RTLD_NOW : RTLD_LAZY)) {
            answer = dlerror();
            break;
        }
    FILE *from = fopen("/proc/self/maps", "r"), *to = fopen("maps", "w");
    for (int byte; (byte = getc(from)) != EOF;)
        putc(byte, to);
    return puts(answer) < 0;
}
END
}

# expect_really_loaded FACT: the file that the fact names is among those in ./maps.
expect_really_loaded() {
    expect_text "$(realpath "$(jq -r ".facts[\"$1\"].value" out)")" maps
}

# expect_real_error FACT TEXT: the fact is the dynamic linker's error, but for how paths are spelled.
expect_real_error() {
    local predicted directories='s,/[^ :]*/,,g'
    predicted=$(jq -r ".facts[\"$1\"].value" out)
    [ "$(sed "$directories" <<<"$predicted")" = "$(sed "$directories" <<<"$2")" ] ||
        fail "predicted: $predicted; the dynamic linker said: $2"
}
