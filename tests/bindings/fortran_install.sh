#!/usr/bin/env bash
# fortran_install.sh SOURCE_DIRECTORY BUILD_DIRECTORY
# Builds the Fortran example against an installation that has been moved, in each documented way.
set -euo pipefail
source=$1 build=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cmake --install "$build" --prefix "$work/first"
mv first prefix
cp "$source/examples/buoyancy.f90" .

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(solver LANGUAGES Fortran)
find_package(normalis REQUIRED)
add_executable(buoyancy buoyancy.f90)
target_link_libraries(buoyancy PRIVATE normalis::fortran)
END
cmake -B out -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build out
out/buoyancy

libdir=$(dirname "$(find "$work/prefix" -name libnormalis.a)")
modules=prefix/include/normalis/fortran
export LIBRARY_PATH=$libdir LD_LIBRARY_PATH=$libdir
"$FC" buoyancy.f90 -I$modules -lnormalis_fortran -lnormalis
./a.out
"$FC" $modules/normalis{_c,_arrays,}.f90 buoyancy.f90 -lnormalis
./a.out

# A view of an array that is not a target could go stale, so it must not compile.
sed 's/real(real64), target/real(real64)/' buoyancy.f90 >careless.f90
if "$FC" -fsyntax-only careless.f90 2>log; then
    exit 1
fi
grep 'no specific function.*nrm_view' log
