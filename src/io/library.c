/* Loading a shared library once, whichever thread asks first. */
#include "library.h"

#include <dlfcn.h>
#include <pthread.h>

static bool load(io_call *call, const lazy_library *library) {
    void *handle = dlopen(library->file, RTLD_LAZY);
    void *function = handle;
    char *place = library->functions;
    for (const char *name = library->names; function && *name; name += strlen(name) + 1) {
        function = dlsym(handle, name);
        place = mempcpy(place, &function, sizeof function);
    }
    return function || nrm_fail(call, NRM_IO_ERROR_SYSTEM, "this needs %s", dlerror());
}

bool nrm_need_library(io_call *call, lazy_library *library) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const bool loaded = library->loaded = library->loaded || load(call, library);
    pthread_mutex_unlock(&lock);
    return loaded;
}
