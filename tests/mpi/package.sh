#!/usr/bin/env bash
# package.sh BUILD_DIRECTORY: uses an installed normalis::mpi as another project would, and checks
# that nothing else needs MPI.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$1" --prefix "$work/first"
mv first prefix
for language in C CXX; do
    cmake -S "$here/consumer" -B $language -DLANGUAGE=$language -DCMAKE_PREFIX_PATH="$work/prefix"
    cmake --build $language
    "$here/launch.sh" 2 $language/consumer
done

# The rest of an installation is found, and loads, where there is no MPI.
cmake -S "$here/../package/consumer" -B core -DCMAKE_PREFIX_PATH="$work/prefix" \
    -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON --no-warn-unused-cli
readelf -d prefix/bin/normalis "$(find prefix -name libnormalis.so)" >needed
grep -q libc.so needed
if grep libmpi needed; then
    exit 1
fi

if cmake -S "$here/../.." -B missing -DNORMALIS_{CORE_ONLY,MPI}=ON -DNORMALIS_OPENMP=OFF \
    -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON >log 2>&1; then
    echo "Configured without MPI" >&2
    exit 1
fi
grep libopenmpi-dev log
