# Compiles *.c once, for the baseline CPU, and simd/*.c once for each instruction set and
# precision. Gives the caller normalis_kernel_objects and normalis_kernel_definitions.

# The -mno- flags hold each set to its name under a parent project's -march.
set(neon_width 128)
set(sse2_width 128)
set(sse2_flags -mno-sse3)
set(avx2_width 256)
set(avx2_flags -mavx2 -mf16c -mno-avx512f)
set(avx512_width 512)
set(avx512_flags -mavx512f -mavx512vl -mavx512dq -mavx512bw)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  set(NORMALIS_WIDER_SETS avx2 avx512 CACHE STRING "The instruction sets to build besides SSE2")
  set(instruction_sets sse2 ${NORMALIS_WIDER_SETS})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(instruction_sets neon)
else()
  message(FATAL_ERROR "Normalis runs on x86-64 and AArch64, not on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

set(definitions)
if(NORMALIS_EMULATE_AVX512)
  set(avx512_flags -mno-avx512f -O1) # gcc is many times slower to compile the emulation at -O3
  list(APPEND definitions NRM_EMULATE_AVX512)
endif()

file(GLOB baseline_sources CONFIGURE_DEPENDS *.c)
normalis_add_objects(normalis_kernels ${baseline_sources})
list(GET instruction_sets 0 baseline)
target_compile_options(normalis_kernels PRIVATE ${${baseline}_flags} -Wno-psabi)
target_include_directories(normalis_kernels SYSTEM PRIVATE ${NORMALIS_SIMDE_DIR})
set(objects $<TARGET_OBJECTS:normalis_kernels>)

file(GLOB simd_sources CONFIGURE_DEPENDS simd/*.c)
foreach(isa IN LISTS instruction_sets)
  if(NOT DEFINED ${isa}_width)
    message(FATAL_ERROR "NORMALIS_WIDER_SETS may list avx2 and avx512, not ${isa}.")
  endif()
  string(TOUPPER NRM_HAVE_${isa} definition)
  list(APPEND definitions ${definition})
  foreach(precision 32 64)
    set(target normalis_kernels_${isa}_f${precision})
    normalis_add_objects(${target} ${simd_sources})
    # Vectors pass only between objects with equal flags, so notes on their ABI do not apply.
    target_compile_options(${target} PRIVATE ${${isa}_flags} -Wno-psabi)
    # On x86 gcc leaves instructions in source order unless asked; these loops gain up to a tenth.
    target_compile_options(${target} PRIVATE
      $<$<C_COMPILER_ID:GNU>:-fschedule-insns -fsched-pressure>)
    target_compile_definitions(${target} PRIVATE
      NRM_KERNEL_ISA=${isa} NRM_KERNEL_WIDTH=${${isa}_width} NRM_KERNEL_PRECISION=${precision})
    if(NORMALIS_COMPACT_KERNELS OR CMAKE_BUILD_TYPE STREQUAL "Debug")
      target_compile_definitions(${target} PRIVATE NRM_KERNEL_COMPACT)
      target_precompile_headers(${target} PRIVATE wide/wide.h) # else half of the time
    endif()
    target_include_directories(${target} SYSTEM PRIVATE ${NORMALIS_SIMDE_DIR})
    list(APPEND objects $<TARGET_OBJECTS:${target}>)
  endforeach()
endforeach()

set(normalis_kernel_objects ${objects} PARENT_SCOPE)
set(normalis_kernel_definitions ${definitions} PARENT_SCOPE)
