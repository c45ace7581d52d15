#!/bin/bash
# Runs tests/e2e/real_driver.sh on the compute runtime of Debian unstable, which knows Lunar Lake and
# Battlemage and has in-order lists. The packages are only unpacked, in a temporary directory.
# Needs a Debian x86-64 system, the network, and a build without sanitizers.
#   tests/optional/new_driver.sh BUILD_DIR [test_name...]
set -euo pipefail

SOURCE_DIR=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "${1:?usage: $0 BUILD_DIR [test_name...]}" && pwd)
shift
make -s -C "$build" all tests/driver/hide.so >/dev/null
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
cd "$root"
mkdir -p lists/partial cache/archives/partial bin vendors build/tests
libraries=$root/usr/lib/x86_64-linux-gnu
linker=$libraries/ld-linux-x86-64.so.2

# shellcheck disable=SC2016 # a field of apt's
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$root/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$root/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$root/cache"
    -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends \
    libze1 libze-intel-gpu1 intel-opencl-icd intel-ocloc
for package in cache/archives/*.deb; do
    dpkg-deb --extract "$package" .
done
echo "$libraries/intel-opencl/libigdrcl.so" >vendors/intel.icd

# The driver needs its own C library, so the program is linked again to start with that.
# shellcheck disable=SC2046 # one word for each library
cc -o relinked "-Wl,--dynamic-linker=$linker" "$build/src/cli/main.o" "$build/libdoctor.a" \
    $(sed -n 's/^\(DEPS_\)\?LIBS = //p' "$build/Makefile")
printf '#!/bin/sh\nLD_LIBRARY_PATH=%s exec %s "$@"\n' "$libraries" "$root/relinked" >build/xpu-doctor
printf '#!%s /bin/sh\nexec %s %s "$@"\n' "$linker" "$linker" "$root"/usr/bin/ocloc* >bin/ocloc
chmod +x build/xpu-doctor bin/ocloc
ln -s "$build/tests/driver" build/tests/driver

echo "# $(basename cache/archives/libze-intel-gpu1_*)"
PATH=$root/bin:$PATH BUILD_DIR=$root/build ICD_DIR=$root/vendors \
    INTEL_DRIVER=$libraries/libze_intel_gpu.so.1 bash "$SOURCE_DIR/tests/e2e/real_driver.sh" "$@"
