# Open3D, OpenMesh and VTK. Their own CMake files look for every dependency of their viewers, so
# only the headers and libraries in use are found.
find_package(Eigen3 REQUIRED NO_MODULE)
find_path(NORMALIS_VTK_DIR vtkPolyData.h PATH_SUFFIXES vtk-9.1 vtk-9.3 vtk REQUIRED)
string(REGEX MATCH "-[0-9.]+$" vtk_version ${NORMALIS_VTK_DIR})

add_library(bench_peers OBJECT open3d.cpp openmesh.cpp vtk.cpp)
normalis_target_defaults(bench_peers)
target_compile_features(bench_peers PRIVATE cxx_std_20)
target_include_directories(bench_peers PRIVATE ..)
target_include_directories(bench_peers SYSTEM PRIVATE ${NORMALIS_VTK_DIR})
target_compile_definitions(bench_peers INTERFACE NORMALIS_BENCH_PEERS)
# OpenMesh's loops are templates, compiled here: they get the yardsticks' flags.
set_source_files_properties(openmesh.cpp PROPERTIES COMPILE_OPTIONS "${yardstick_flags}")

set(vtk CommonCore CommonDataModel CommonExecutionModel FiltersCore sys)
list(TRANSFORM vtk REPLACE ".+" "vtk\\0${vtk_version}")
target_link_libraries(bench_peers PUBLIC normalis::normalis Eigen3::Eigen Open3D OpenMeshCore ${vtk})
