# What find_package(normalis) reads. Only a project that asks for the component mpi needs MPI.

include(${CMAKE_CURRENT_LIST_DIR}/normalisTargets.cmake)

if(mpi IN_LIST normalis_FIND_COMPONENTS AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/normalisMpi.cmake)
  include(CMakeFindDependencyMacro)
  find_dependency(MPI)
  include(${CMAKE_CURRENT_LIST_DIR}/normalisMpi.cmake)
  # The project may have enabled either language, or both.
  target_link_libraries(normalis::mpi INTERFACE
    $<TARGET_NAME_IF_EXISTS:MPI::MPI_C> $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
elseif(normalis_FIND_REQUIRED_mpi)
  set(normalis_FOUND FALSE)
  set(normalis_NOT_FOUND_MESSAGE "This Normalis was built without -DNORMALIS_MPI=ON.")
endif()
