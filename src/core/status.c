/* Texts for statuses, and the version. */
#include <normalis/normalis.h>

const char *nrm_status_text(nrm_status status) {
    switch (status) {
    case NRM_OK:
        return "success";
    case NRM_ERROR_ARGUMENT:
        return "an argument is not valid";
    case NRM_ERROR_INDEX:
        return "a face names a vertex that the mesh does not have";
    case NRM_ERROR_FACE:
        return "a face has fewer than three corners";
    case NRM_ERROR_LIMIT:
        return "the mesh has more than 4,294,967,294 vertices, faces or corners";
    case NRM_ERROR_ISA:
        return "the instruction set is unknown, or this CPU lacks it";
    case NRM_ERROR_MEMORY:
        return "out of memory";
    }
    return "unknown status";
}

#define QUOTE(number) #number
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *nrm_version(void) {
    return DOTTED(NRM_VERSION_MAJOR, NRM_VERSION_MINOR, NRM_VERSION_PATCH);
}
