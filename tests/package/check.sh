#!/usr/bin/env bash
# check.sh CHECK SOURCE_DIRECTORY BUILD_DIRECTORY VERSION
# Uses Normalis as another project would, from a temporary folder outside the checkout.
set -euo pipefail
check=$1 source=$2 build=$3 version=$4
soname=libnormalis.so.${version%.*}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source/tests/package/consumer" .

fail() {
    echo "$*" >&2
    exit 1
}

# Installs, then moves the tree, so that a file which recorded its prefix stops working.
install_and_move() {
    cmake --install "$build" --prefix "$work/first"
    mv first prefix
    libdir=$(dirname "$(find "$work/prefix" -name libnormalis.a)")
}

# run_consumers DIRECTORY
run_consumers() {
    local language
    for language in c cxx; do
        "$1/${language}_static" "$version"
        "$1/${language}_shared" "$version"
        [[ $(readelf -d "$1/${language}_static") != *"[libnormalis"* ]] || fail "Not linked statically"
        [[ $(readelf -d "$1/${language}_shared") == *"[$soname]"* ]] || fail "Does not need $soname"
    done
}

# build_consumers CMAKE_OPTION...
build_consumers() {
    cmake -S consumer -B out "$@"
    cmake --build out --parallel "$(nproc)"
    run_consumers out
}

check_installed_files() {
    install_and_move
    [[ $(basename "$(readlink -f "$libdir/libnormalis.so")") == "libnormalis.so.$version" ]] ||
        fail "The shared library is not versioned"
    prefix/bin/normalis --help >/dev/null

    # The shared library exports what the headers declare, and nothing else.
    nm -g --defined-only --format=just-symbols "$libdir"/libnormalis_{io,image,view,bake,level}.a >above
    diff <(grep -rh '^NRM_API' --exclude=mpi.h prefix/include/normalis |
        sed 's/^[^(]*\b\(nrm_[a-z0-9_]*\)(.*/\1/' | grep -vxFf above | sort) \
        <(nm -D --defined-only --format=just-symbols "$libdir/libnormalis.so" | sort)
    diff <(ls -I mpi.h "$source/include/normalis") <(ls -I mpi.h -I fortran prefix/include/normalis)
    # Hidden symbols of a static library still clash with a user's. No C name starts with a dot.
    nm -g --defined-only --format=just-symbols "$libdir/libnormalis.a" >symbols
    grep -q '^nrm_normals$' symbols
    if grep -v -e '^nrm_' -e '^\.gomp_' -e '\.o:$' -e '^$' symbols above; then
        fail "The static libraries define these symbols without the prefix nrm_"
    fi
}

check_find_package() {
    install_and_move
    build_consumers -DCMAKE_PREFIX_PATH="$work/prefix" -DVERSION="$version" \
        -DCMAKE_DISABLE_FIND_PACKAGE_{JPEG,PNG}=ON
    cmake -S consumer/files -B files -DCMAKE_PREFIX_PATH="$work/prefix"
    cmake --build files
    files/files
}

check_pkg_config() {
    install_and_move
    export PKG_CONFIG_PATH=$libdir/pkgconfig LD_LIBRARY_PATH=$libdir
    pkg-config --exact-version="$version" normalis
    local shared static
    read -ra shared <<<"$(pkg-config --cflags --libs normalis)"
    read -ra static <<<"$(pkg-config --cflags --libs --static normalis)"
    static=("${static[@]/#-lnormalis/-l:libnormalis.a}")
    "$CC" -std=c99 consumer/consumer.c -o c_shared "${shared[@]}"
    "$CC" -std=c99 consumer/consumer.c -o c_static "${static[@]}"
    "${CXX:-c++}" -std=c++11 -x c++ consumer/consumer.c -o cxx_shared "${shared[@]}"
    "${CXX:-c++}" -std=c++11 -x c++ consumer/consumer.c -o cxx_static "${static[@]}"
    run_consumers .
    read -ra shared <<<"$(pkg-config --cflags --libs normalis-level normalis-view)"
    "$CC" -std=c99 consumer/files/files.c -o files "${shared[@]}"
    ./files
}

# make_repository PATH...: of these and the kernels, as they are, committed or not.
make_repository() {
    mkdir repository
    (cd "$source" && cp -r --parents CMakeLists.txt cmake include kernels "$@" "$work/repository")
    export GIT_CONFIG_GLOBAL=/dev/null
    git -C repository init -q -b main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost commit -qm Snapshot
}

# The other parts and their dependencies are hidden, since the core alone must be what a parent gets.
check_fetch_content() {
    make_repository src/core src/support
    build_consumers -DGIT_URL="file://$work/repository" --no-warn-unused-cli -DNORMALIS_WIDER_SETS= \
        -DNORMALIS_COMPACT_KERNELS=ON -DCMAKE_DISABLE_FIND_PACKAGE_{PkgConfig,benchmark}=ON
    nm out/_deps/normalis-build/src/core/libnormalis.so >symbols
    if grep set_fast_math symbols; then
        fail "The shared library would turn on flush-to-zero in whatever loads it"
    fi
}

# A parent that asks for everything can link the libraries above the core, and install the command.
check_fetch_everything() {
    make_repository src examples LICENSE
    cmake -S consumer/files -B out -DGIT_URL="file://$work/repository" -DNORMALIS_WIDER_SETS= \
        -DNORMALIS_{CORE_ONLY,TESTS,BENCHMARKS}=OFF -DNORMALIS_INSTALL=ON
    cmake --build out --parallel "$(nproc)"
    out/files
    cmake --install out --prefix "$work/prefix"
    rm -rf out repository
    PATH=$work/prefix/bin:$PATH "$source/tests/package/main_job.sh"
}

# Unpacks the packages, since installing one takes root: scripts/fresh-machine does that.
check_archives() {
    cpack --config "$build/CPackConfig.cmake" -B . -G TGZ
    tar xf "normalis-$version-Linux.tar.gz"
    PATH=$work/normalis-$version-Linux/bin:$PATH "$source/tests/package/main_job.sh"
    [[ -f /etc/debian_version ]] || return 0

    cpack --config "$build/CPackConfig.cmake" -B . -G DEB
    dpkg-deb --extract normalis_"$version"_*.deb root
    PATH=$work/root/usr/bin:$PATH "$source/tests/package/main_job.sh"
    local depends library
    depends=$(dpkg-deb --field normalis_"$version"_*.deb Depends)
    for library in assimp embree jansson; do
        [[ $depends =~ lib${library}[0-9] ]] || fail "No lib$library in: $depends"
    done
    [[ $depends != *-dev* ]] || fail "Needs more than libraries: $depends"
}

# expect_missing PACKAGE CMAKE_OPTION...
expect_missing() {
    if cmake -S "$source" -B out -U 'CMAKE_DISABLE_*' -U 'CMAKE_FIND_ROOT*' "${@:2}" >log 2>&1; then
        fail "Configured without $1"
    fi
    [[ $(tr -s ' \n' ' ' <log) == *"Install $1"* ]] || fail "$(cat log)"
}

check_missing_dependencies() {
    expect_missing libsimde-dev -DCMAKE_FIND_ROOT_PATH="$work" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
    expect_missing libomp-dev -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON
    PKG_CONFIG_LIBDIR=$work PKG_CONFIG_PATH='' expect_missing libcriterion-dev -DNORMALIS_OPENMP=OFF
    expect_missing libbenchmark-dev -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON
    FC=absent expect_missing gfortran
    grep -qx CMAKE_BUILD_TYPE:STRING=Release out/CMakeCache.txt || fail "Not optimised by default"
}

"check_$check"
