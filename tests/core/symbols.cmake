# Fails if LIBRARY has a mutable global, or calls anything that prints, exits, locks, or allocates
# by another way than the malloc that core_memory watches.

execute_process(COMMAND ${OBJDUMP} -t ${LIBRARY} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
if(NOT table MATCHES "nrm_normals")
  message(FATAL_ERROR "${OBJDUMP} listed no symbols of ${LIBRARY}")
endif()

# Names that begin with an underscore or a dot belong to the compiler and its sanitizers.
string(REGEX MATCHALL "[ \t]\\.t?(data|bss)(\\.rel|\\.rel\\.local)?\t[0-9a-f]+ +(\\.hidden )?[a-zA-Z][^\n]*"
       globals "${table}")
set(forbidden "[a-z_]*printf[a-z_]*|f?puts|f?putc|putchar|f?write|perror|_?exit|abort|__assert_fail")
string(APPEND forbidden "|calloc|realloc|aligned_alloc|posix_memalign|mmap|qsort")
string(APPEND forbidden "|pthread_mutex_lock|omp_set_lock|GOMP_critical_start|GOMP_atomic_start")
string(REGEX MATCHALL "\\*UND\\*\t[0-9a-f]+ +(${forbidden})\n" calls "${table}")
if(globals OR calls)
  message(FATAL_ERROR "The library must not have these symbols:\n${globals}\n${calls}")
endif()
