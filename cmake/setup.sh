#!/bin/sh
# Sets satl up on Debian or Ubuntu: installs the libraries, builds into build/, then runs the demo
# or the tests. It needs GCC 16 and CMake 4.4. Further arguments go to CMake.
set -eu
cd "$(dirname "$0")/.."

packages="binutils make pkg-config libeigen3-dev libspectra-dev libhdf5-dev libisal-dev liblzf-dev
          libpcre2-dev libutf8proc-dev libfast-float-dev libcli11-dev nlohmann-json3-dev"
goal=${1:-}
case $goal in
    demo) ;;
    test) packages="$packages doctest-dev python3" ;;
    *) echo "usage: $0 demo|test [CMake options]" >&2; exit 2 ;;
esac
shift

# shellcheck disable=SC2086
if [ "$(dpkg-query -W -f '${db:Status-Status}\n' $packages 2>&1 | sort -u)" != installed ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $packages
fi

if [ "$goal" = demo ]; then
    cmake -S . -B build "$@"
    cmake --build build --target satl_cli --parallel "$(nproc)"
    build/bin/satl demo
else
    cmake -S . -B build -DSATL_BUILD_TESTS=ON "$@"
    cmake --build build --parallel "$(nproc)"
    cd build && ctest --output-on-failure --parallel "$(nproc)"
fi
