/* Test meshes with their rest pose, as splitting and the surface checks take them. */
#ifndef NORMALIS_TESTS_CORE_POSED_H
#define NORMALIS_TESTS_CORE_POSED_H

#include "checks.h"

#include <normalis/surface.h>

#define DEGREES(angle) ((angle) * (3.14159265358979323846 / 180))

/* Borrows the mesh's arrays. */
nrm_mesh posed(const test_mesh *mesh);

/* The same faces, each with vertices of its own. Destroys the mesh. */
test_mesh unwelded(test_mesh mesh);

/* `count` triangles round one edge, like the pages of a book, wound one way and the other in turn.
 */
test_mesh shape_book(size_t count);

/* The call must succeed. */
nrm_split *split_of(const test_mesh *mesh, nrm_sharing sharing);

/* Fails each allocation of `attempt` in turn, which must destroy whatever it makes. */
void expect_survives_failures(nrm_status (*attempt)(const void *context, const nrm_options *options,
                                                    nrm_report *report),
                              const void *context);

#endif
