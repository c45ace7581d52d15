#!/bin/bash
# Runs the Level Zero tests again with a loader from conda-forge. Needs micromamba and the network.
#   tests/optional/new_loader.sh BUILD_DIR [VERSION]
set -euo pipefail

SOURCE_DIR=$(cd "$(dirname "$0")/../.." && pwd)
BUILD_DIR=$(cd "${1:?usage: $0 BUILD_DIR [VERSION]}" && pwd)
export SOURCE_DIR BUILD_DIR
version=${2:-1.33}
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT

micromamba create --yes --quiet --prefix "$prefix/conda" --override-channels --channel conda-forge \
    "level-zero=$version"
make -s -C "$BUILD_DIR" all tests/driver/{driver,hide}.so tests/unit/level_zero.check >/dev/null
export LD_LIBRARY_PATH=$prefix/conda/lib

loaded=$("$BUILD_DIR/xpu-doctor" list --json | jq -r '.facts["loader.version"] | "\(.value) from \(.source)"')
echo "# loader $loaded"
[[ $loaded == "$version"* ]]

"$BUILD_DIR/tests/unit/level_zero.check"
for suite in level_zero real_driver; do
    bash "$SOURCE_DIR/tests/e2e/$suite.sh"
done
