#!/usr/bin/env bash
# check.sh CHECK PLAN_HASHES: holds another instruction set, CPU or build to the bits that this
# build's PLAN_HASHES gives, or looks for data races. Builds go in the working directory.
set -euo pipefail
check=$1 native=$2
here=$(dirname "$0")
unset NORMALIS_ISA

# The sets that this CPU has, by the kernel's account rather than the library's, and that were built.
native_sets() {
    if [[ $(uname -m) == aarch64 ]]; then
        echo neon
    else
        grep -m1 '^flags' /proc/cpuinfo | grep -owE 'sse2|avx2|avx512vl' | sed 's/vl$//' |
            grep -xE "sse2|${WIDER_SETS-avx2|avx512}"
    fi
}
mapfile -t sets < <(native_sets)

# same_bits COMMAND...
same_bits() {
    if [[ ! -v expected ]]; then
        expected=$(NORMALIS_ISA=${sets[0]} "$native" "${sets[0]}" 1)
        [[ -n $expected ]]
    fi
    local actual
    actual=$("$@")
    diff <(echo "$expected") <(echo "$actual") | head -20
    echo "$(wc -l <<<"$actual") cases have the same bits: $*"
}

# same_bits_on_every_set PROGRAM THREADS
same_bits_on_every_set() {
    local isa
    for isa in "${sets[@]}"; do
        same_bits env NORMALIS_ISA="$isa" "$1" "$isa" "$2"
    done
}

# build PROGRAM CMAKE_OPTION...
build() {
    cmake -S "$here/programs" -B "$check" -DCMAKE_BUILD_TYPE=Release -DNORMALIS_WERROR=ON "${@:2}"
    cmake --build "$check" --target "$1" --parallel "$(nproc)"
}

check_native() {
    same_bits_on_every_set "$native" 1
    same_bits_on_every_set "$native" 3
}

# The library must choose for itself a set that the CPU has.
check_older_cpus() {
    same_bits qemu-x86_64 -cpu qemu64,-sse3 "$native" sse2 2
    same_bits qemu-x86_64 -cpu max,-avx2 "$native" sse2 2
    same_bits qemu-x86_64 -cpu max,-avx512f "$native" avx2 2
}

check_neon() {
    build plan_hashes --toolchain "$here/../../cmake/aarch64.cmake"
    same_bits qemu-aarch64 -L /usr/aarch64-linux-gnu "$check/plan_hashes" neon 2
}

check_emulated_avx512() {
    build plan_hashes -DNORMALIS_{EMULATE_AVX512,COMPACT_KERNELS}=ON -DNORMALIS_WIDER_SETS=avx512
    [[ $(objdump -d "$check/plan_hashes" | grep -c %zmm) == 0 ]]
    same_bits env NORMALIS_ISA=avx512 "$check/plan_hashes" avx512 2
}

check_without_openmp() {
    build plan_hashes -DNORMALIS_OPENMP=OFF -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON \
        -DNORMALIS_WIDER_SETS= -DNORMALIS_COMPACT_KERNELS=ON
    [[ $(readelf -d "$check/plan_hashes") != *omp.so* ]]
    same_bits "$check/plan_hashes" sse2 2
}

# A parent project's flags may allow reassociation and fused multiply-adds.
fast_math() {
    CC=$1 build plan_hashes -DNORMALIS_COMPACT_KERNELS=ON \
        -DCMAKE_C_FLAGS_RELEASE='-Ofast -ffast-math -march=native'
    same_bits_on_every_set "$check/plan_hashes" 2
}

check_fast_math_gcc() {
    fast_math gcc
}

check_fast_math_clang() {
    fast_math clang
}

# LLVM's OpenMP runtime loads Archer, which tells ThreadSanitizer how the runtime synchronises.
# The sanitizer does not watch accesses wider than 16 bytes, hence SSE2.
check_races() {
    CC=clang build races -DNORMALIS_WIDER_SETS= -DNORMALIS_COMPACT_KERNELS=ON \
        -DCMAKE_C_FLAGS='-fsanitize=thread -g1'
    export NORMALIS_ISA=sse2 TSAN_OPTIONS='halt_on_error=1 ignore_noninstrumented_modules=1'
    # This sanitizer cannot start under the wide address randomisation of newer kernels.
    setarch -R "$check/races"
    local report
    report=$(setarch -R "$check/races" plant 2>&1) || true
    grep 'SUMMARY: ThreadSanitizer: data race.*kernels/' <<<"$report" || {
        echo "The planted race went unnoticed: $report"
        return 1
    }
}

"check_$check"
