# Normals of a mesh that is divided between ranks: normalis::mpi. It sees only the public headers.

add_library(normalis_mpi STATIC border.c exchange.c frame.c plan.c rendezvous.c route.c team.c)
add_library(normalis::mpi ALIAS normalis_mpi)
normalis_target_defaults(normalis_mpi)
target_link_libraries(normalis_mpi PUBLIC normalis::normalis $<BUILD_INTERFACE:MPI::MPI_C>)
set_target_properties(normalis_mpi PROPERTIES
  EXPORT_NAME mpi
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
