# normalis_bench, its yardsticks, and the meshes of the bench set.
find_package(OpenMP REQUIRED COMPONENTS C CXX)

set(NORMALIS_CGAL_DATA /usr/share/doc/libcgal-dev/data.tar.gz
    CACHE FILEPATH "The archive of meshes from libcgal-demo")
if(NOT EXISTS ${NORMALIS_CGAL_DATA})
  normalis_require(FALSE ${NORMALIS_CGAL_DATA} libcgal-demo ", or pass -DNORMALIS_BENCHMARKS=OFF")
endif()
set(meshes elephant bunny00 armadillo refined_elephant fandisk_large)
list(TRANSFORM meshes REPLACE ".+" "data/meshes/\\0.off")
add_custom_command(
  OUTPUT ${meshes}
  COMMAND ${CMAKE_COMMAND} -E tar xf ${NORMALIS_CGAL_DATA} ${meshes}
  COMMAND ${CMAKE_COMMAND} -E touch ${meshes}
  DEPENDS ${NORMALIS_CGAL_DATA}
  COMMENT "Unpacking the bench set")

# The yardsticks get every advantage of this machine, whatever the build type.
set(yardstick_flags -O3 -march=native -fno-math-errno -ffp-contract=fast)
add_library(yardsticks_f32 OBJECT yardsticks/textbook.c yardsticks/hand_sse.c yardsticks/transform.c
  yardsticks/stencil.c)
add_library(yardsticks_f64 OBJECT yardsticks/textbook.c)
target_compile_definitions(yardsticks_f64 PRIVATE TEXTBOOK_F64)
foreach(target yardsticks_f32 yardsticks_f64)
  normalis_target_defaults(${target})
  target_compile_options(${target} PRIVATE ${yardstick_flags})
  target_include_directories(${target} SYSTEM PRIVATE ${NORMALIS_SIMDE_DIR})
  target_link_libraries(${target} PRIVATE normalis::normalis OpenMP::OpenMP_C)
endforeach()

add_library(bench_parts STATIC
  charts.cpp creases.cpp derivatives.cpp formats.cpp tangents.cpp frames.cpp solver.cpp
  awkward.cpp cases.cpp catalogue.cpp contest.cpp entrants.cpp folder.cpp library.cpp mesh.cpp rows.cpp
  stage.cpp terrain.cpp ${meshes})
target_compile_features(bench_parts PUBLIC cxx_std_20)
target_include_directories(bench_parts PUBLIC .)
target_compile_definitions(bench_parts PRIVATE
  NORMALIS_BENCH_MESHES="${CMAKE_CURRENT_BINARY_DIR}/data/meshes")
target_link_libraries(bench_parts
  PUBLIC normalis::normalis
  PRIVATE normalis::io yardsticks_f32 yardsticks_f64 OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

option(NORMALIS_BENCH_PEERS "Add benchmark rows for Open3D, OpenMesh and VTK" OFF)
if(NORMALIS_BENCH_PEERS)
  add_subdirectory(peers)
  target_link_libraries(bench_parts PRIVATE bench_peers)
endif()

add_executable(normalis_bench main.cpp settings.cpp)
target_compile_definitions(normalis_bench PRIVATE
  NORMALIS_BENCH_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
target_link_libraries(normalis_bench PRIVATE bench_parts benchmark::benchmark)

normalis_target_defaults(bench_parts)
normalis_target_defaults(normalis_bench)

add_executable(normalis_bench_view view.cpp)
normalis_target_defaults(normalis_bench_view)
target_compile_definitions(normalis_bench_view PRIVATE
  NORMALIS_BENCH_MESHES="${CMAKE_CURRENT_BINARY_DIR}/data/meshes")
target_link_libraries(normalis_bench_view PRIVATE bench_parts normalis::view)

if(NORMALIS_MPI)
  add_executable(normalis_bench_ranks ranks.c)
  normalis_target_defaults(normalis_bench_ranks)
  target_link_libraries(normalis_bench_ranks PRIVATE normalis::mpi m)
endif()

add_subdirectory(interfaces)
