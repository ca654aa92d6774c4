/* When work that is done once on a mesh is worth threads. */
#ifndef NORMALIS_SUPPORT_THREADS_H
#define NORMALIS_SUPPORT_THREADS_H

#include <stddef.h>

/* For one small mesh, starting threads takes longer than they save, and on a busy machine so does
 * waiting for them. A number that was asked for stays. */
static inline int nrm_threads_for(int asked, size_t face_count) {
    return asked || face_count >= 250000 ? asked : 1;
}

#endif
