# Finds what the selected parts need, or stops with the name of the package to install.

function(normalis_require found what package remedy)
  if(NOT found)
    message(FATAL_ERROR "${what} is missing. Install ${package}${remedy}.")
  endif()
endfunction()

find_path(NORMALIS_SIMDE_DIR simde/simde-common.h DOC "The folder that holds simde/")
normalis_require("${NORMALIS_SIMDE_DIR}" SIMDe libsimde-dev ", or set NORMALIS_SIMDE_DIR")

if(NORMALIS_OPENMP)
  find_package(OpenMP COMPONENTS C)
  normalis_require("${OpenMP_C_FOUND}" OpenMP "libomp-dev (for clang)"
                   ", or pass -DNORMALIS_OPENMP=OFF")
endif()

if(NORMALIS_MPI)
  find_package(MPI COMPONENTS C)
  normalis_require("${MPI_C_FOUND}" MPI libopenmpi-dev ", or pass -DNORMALIS_MPI=OFF")
endif()

if(NOT NORMALIS_CORE_ONLY)
  find_path(NORMALIS_JANSSON_DIR jansson.h DOC "The folder that holds jansson.h")
  find_library(NORMALIS_JANSSON_LIBRARY jansson)
  foreach(found NORMALIS_JANSSON_DIR NORMALIS_JANSSON_LIBRARY)
    normalis_require("${${found}}" Jansson libjansson-dev ", or pass -DNORMALIS_CORE_ONLY=ON")
  endforeach()
  find_package(PNG)
  normalis_require("${PNG_FOUND}" libpng libpng-dev ", or pass -DNORMALIS_CORE_ONLY=ON")
  find_path(NORMALIS_ISAL_DIR isa-l.h DOC "The folder that holds isa-l.h")
  find_library(NORMALIS_ISAL_LIBRARY isal)
  foreach(found NORMALIS_ISAL_DIR NORMALIS_ISAL_LIBRARY)
    normalis_require("${${found}}" ISA-L libisal-dev ", or pass -DNORMALIS_CORE_ONLY=ON")
  endforeach()
  find_package(JPEG)
  normalis_require("${JPEG_FOUND}" libjpeg libjpeg-dev ", or pass -DNORMALIS_CORE_ONLY=ON")
  find_package(assimp QUIET)
  normalis_require("${assimp_FOUND}" assimp libassimp-dev ", or pass -DNORMALIS_CORE_ONLY=ON")
  find_package(embree QUIET)
  normalis_require("${embree_FOUND}" "Embree 3 or 4" libembree-dev
                   ", or pass -DNORMALIS_CORE_ONLY=ON")
endif()

if(NORMALIS_TESTS)
  find_package(PkgConfig)
  normalis_require("${PKG_CONFIG_FOUND}" pkg-config pkg-config ", or pass -DNORMALIS_TESTS=OFF")
  pkg_check_modules(criterion IMPORTED_TARGET criterion)
  normalis_require("${criterion_FOUND}" Criterion libcriterion-dev
                   ", or pass -DNORMALIS_TESTS=OFF")
endif()

if(NORMALIS_BENCHMARKS)
  enable_language(CXX)
  find_package(benchmark QUIET)
  normalis_require("${benchmark_FOUND}" "Google Benchmark" libbenchmark-dev
                   ", or pass -DNORMALIS_BENCHMARKS=OFF")
endif()

if(NORMALIS_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
  set(fortran_compiler "${CMAKE_Fortran_COMPILER}")
  if(NOT fortran_compiler)
    unset(CMAKE_Fortran_COMPILER CACHE) # so that the next run looks again
  endif()
  normalis_require("${fortran_compiler}" "A Fortran compiler" gfortran
                   ", or pass -DNORMALIS_FORTRAN=OFF")
  enable_language(Fortran)
endif()
