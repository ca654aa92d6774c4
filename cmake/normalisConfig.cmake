# What find_package(normalis) reads. A project needs only the dependencies of the components that it
# asks for.

include(CMakeFindDependencyMacro)
include(${CMAKE_CURRENT_LIST_DIR}/normalisTargets.cmake)

if(mpi IN_LIST normalis_FIND_COMPONENTS AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/normalisMpi.cmake)
  find_dependency(MPI)
  include(${CMAKE_CURRENT_LIST_DIR}/normalisMpi.cmake)
  # The project may have enabled either language, or both.
  target_link_libraries(normalis::mpi INTERFACE
    $<TARGET_NAME_IF_EXISTS:MPI::MPI_C> $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
elseif(normalis_FIND_REQUIRED_mpi)
  set(normalis_FOUND FALSE)
  set(normalis_NOT_FOUND_MESSAGE "This Normalis was built without -DNORMALIS_MPI=ON.")
endif()

# A component, the pattern of those that stand on it, and the packages that it needs.
macro(normalis_load_component name users)
  if(";${normalis_FIND_COMPONENTS};" MATCHES ";(${users});")
    if(NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/normalis_${name}.cmake)
      set(normalis_FOUND FALSE)
      set(normalis_NOT_FOUND_MESSAGE "This Normalis was built with -DNORMALIS_CORE_ONLY=ON.")
      return()
    endif()
    foreach(normalis_package ${ARGN})
      find_dependency(${normalis_package})
    endforeach()
    include(${CMAKE_CURRENT_LIST_DIR}/normalis_${name}.cmake)
  endif()
endmacro()

normalis_load_component(io "io|image|view|bake|level" PNG)
normalis_load_component(image "image|view|bake|level" JPEG ZLIB)
normalis_load_component(bake "bake|level|view")
normalis_load_component(level "level|view")
normalis_load_component(view view)
