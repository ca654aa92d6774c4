/* Shared vertices for formats that give every corner a position of its own. */
#include "model.h"
#include "source.h"

#include <normalis/split.h>

#include <stdlib.h>

/* Moves each vertex that is the first at its point down over those that are not. */
static void compact(nrm_source *source, size_t first_vertex, const uint32_t *firsts,
                    uint32_t *numbers) {
    double(*positions)[3] = source->positions.items;
    double(*colors)[4] = source->colors.items;
    size_t kept = first_vertex;
    size_t colored = source->colors.count < kept ? source->colors.count : kept;
    for (size_t i = 0, vertex = first_vertex; vertex < source->positions.count; i++, vertex++) {
        if (firsts[i] != i) {
            numbers[i] = numbers[firsts[i]];
            continue;
        }
        memmove(positions[kept], positions[vertex], sizeof *positions);
        if (vertex < source->colors.count) {
            memmove(colors[colored++], colors[vertex], sizeof *colors);
        }
        numbers[i] = (uint32_t)kept++;
    }
    source->positions.count = kept;
    source->colors.count = colored;
}

static bool renumber(reader *in, size_t first_vertex, size_t first_corner, const uint32_t *firsts) {
    nrm_source *source = in->source;
    uint32_t *numbers = nrm_large_array(source->positions.count - first_vertex, sizeof *numbers);
    if (!numbers) {
        return nrm_fail_memory(in->call);
    }
    compact(source, first_vertex, firsts, numbers);
    uint32_t *indices = source->indices.items;
    for (size_t corner = first_corner; corner < source->indices.count; corner++) {
        if (indices[corner] >= first_vertex) {
            indices[corner] = numbers[indices[corner] - first_vertex];
        }
    }
    free(numbers);
    return true;
}

bool nrm_weld_source(reader *in, size_t first_vertex, size_t first_corner, const uint32_t *parts) {
    const array *positions = &in->source->positions;
    if (positions->count <= first_vertex) {
        return true;
    }
    /* Without faces, a split's normal groups are just the points. */
    nrm_mesh points = nrm_triangles(NULL, 0, positions->count - first_vertex);
    points.rest = nrm_input_f64((const double *)positions->items + 3 * first_vertex);
    const nrm_sharing sharing = {.weld = true, .welding.parts = parts};
    nrm_split *split;
    if (!nrm_core_succeeded(in->call, nrm_split_create(&points, &sharing, NULL, &split, NULL))) {
        return false;
    }
    const uint32_t *firsts = split->mesh.normal_groups;
    const bool done = !firsts || renumber(in, first_vertex, first_corner, firsts);
    nrm_split_destroy(split);
    return done;
}
