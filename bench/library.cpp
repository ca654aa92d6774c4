// Loads another build of the library beside the linked one.
#include "library.h"

#include <dlfcn.h>
#include <stdexcept>

namespace bench {

Library load_library(const std::string &path) {
    void *handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) {
        throw std::runtime_error(dlerror());
    }
    Library library;
#define LOAD(call)                                                                                 \
    library.call.function =                                                                        \
        reinterpret_cast<decltype(&nrm_##call)>(dlsym(handle, library.call.name));
    NORMALIS_TIMED_CALLS(LOAD)
#undef LOAD
    return library;
}

} // namespace bench
