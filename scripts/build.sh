# shellcheck shell=bash
# Sourced by the other scripts: builds and tests the checkout, whatever the working directory.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
release=$root/build/release
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

# build_in DIRECTORY TARGET [CMAKE_OPTION...]: says one line on standard error, and shows the
# tools' output only if they fail.
build_in() {
    local directory=$1 target=$2 output
    shift 2
    [[ -d $directory ]] || echo "Building in $directory"
    output=$(cmake -S "$root" -B "$directory" -G Ninja "$@" 2>&1 &&
        cmake --build "$directory" --target "$target" --parallel "$(nproc)" 2>&1) || {
        echo "$output"
        return 1
    }
} >&2

# run_tests DIRECTORY [CTEST_OPTION...]
run_tests() {
    ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}
