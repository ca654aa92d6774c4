#!/usr/bin/env bash
# launch.sh RANKS PROGRAM [ARGUMENT...]: runs it under Open MPI on this machine alone, over shared
# memory, also as root and with more ranks than cores.
set -euo pipefail
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
# Containers often forbid one process to read another's memory.
export OMPI_MCA_btl_vader_single_copy_mechanism=none
# Open MPI leaks. The tests count the library's own blocks.
export ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0
export OMP_NUM_THREADS=${THREADS_A_RANK-1}
exec mpirun -n "$@"
