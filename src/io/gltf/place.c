/* Adding a copy of a mesh to a model's arrays. */
#include "../srgb.h"
#include "mesh.h"
#include "src/support/geometry.h"

static const size_t widths[GLTF_SEMANTICS] = {
    [GLTF_POSITION] = 3, [GLTF_NORMAL] = 3,      [GLTF_TANGENT] = 4,
    [GLTF_UV] = 2,       [GLTF_LIGHTMAP_UV] = 2, [GLTF_COLOR] = 4};

/* NULL for those that a model has only for each vertex. */
static attribute_arrays *attribute_of(nrm_source *source, gltf_semantic semantic) {
    attribute_arrays *const attributes[GLTF_SEMANTICS] = {[GLTF_NORMAL] = &source->normals,
                                                          [GLTF_TANGENT] = &source->tangents,
                                                          [GLTF_UV] = &source->uvs,
                                                          [GLTF_LIGHTMAP_UV] =
                                                              &source->lightmap_uvs};
    return attributes[semantic];
}

static array *values_of(nrm_source *source, gltf_semantic semantic) {
    return semantic == GLTF_POSITION ? &source->positions
           : semantic == GLTF_COLOR  ? &source->colors
                                     : &attribute_of(source, semantic)->values;
}

void nrm_gltf_count(const gltf_mesh *mesh, double times, gltf_totals *totals) {
    for (const gltf_block *block = mesh->blocks; block < mesh->blocks + mesh->block_count;
         block++) {
        const expansion size = {(double)block->vertices.count, 3 * (double)block->triangle_count,
                                (double)block->primitive_count};
        add_expansion(&totals->size, size, times);
        for (gltf_semantic semantic = 0; semantic < GLTF_SEMANTICS; semantic++) {
            (block->attributes[semantic] ? totals->some_have : totals->some_lack)[semantic] = true;
        }
    }
}

/* What gets room here is what nrm_gltf_place fills. */
bool nrm_gltf_make_room(reader *to, const gltf_totals *totals) {
    if (totals->size.vertices > NRM_MAX_COUNT || totals->size.corners > NRM_MAX_COUNT) {
        return nrm_fail(to->call, NRM_IO_ERROR_CONTENT, "meshes: more than %u vertices or corners",
                        NRM_MAX_COUNT);
    }
    const size_t corners = (size_t)totals->size.corners;
    const size_t vertices = (size_t)totals->size.vertices;
    bool made = nrm_reserve(to, &to->source->indices, corners, sizeof(uint32_t));
    for (gltf_semantic semantic = 0; semantic < GLTF_SEMANTICS && made; semantic++) {
        attribute_arrays *attribute = attribute_of(to->source, semantic);
        made = !totals->some_have[semantic] ||
               (nrm_reserve(to, values_of(to->source, semantic), vertices,
                            widths[semantic] * sizeof(double)) &&
                (!attribute || !totals->some_lack[semantic] ||
                 nrm_reserve(to, &attribute->indices, corners, sizeof(uint32_t))));
    }
    return made;
}

/* A model's v points up the image, and glTF's down. */
static void map_uvs(const gltf_mapping *mapping, double (*uvs)[2], size_t count) {
    const double cosine = mapping ? cos(mapping->rotation) : 1;
    const double sine = mapping ? sin(mapping->rotation) : 0;
    for (size_t i = 0; i < count; i++) {
        if (mapping) {
            const double u = uvs[i][0] * mapping->scale[0];
            const double v = uvs[i][1] * mapping->scale[1];
            uvs[i][0] = mapping->offset[0] + cosine * u + sine * v;
            uvs[i][1] = mapping->offset[1] - sine * u + cosine * v;
        }
        uvs[i][1] = 1 - uvs[i][1];
    }
}

static void move_vectors(const affine *map, gltf_semantic semantic, double *values, size_t count) {
    const affine still = IDENTITY_AFFINE;
    const bool turns =
        !(nrm_equal(map->x, still.x) && nrm_equal(map->y, still.y) && nrm_equal(map->z, still.z));
    const bool moves = turns || !nrm_equal(map->origin, still.origin);
    for (size_t i = 0; semantic == GLTF_POSITION && moves && i < count; i++) {
        nrm_set_xyz(values, i, move_point(map, nrm_get_xyz(values, i)));
    }
    /* These fail only on a matrix that is not finite, and then no position is either. */
    if (semantic == GLTF_NORMAL && turns) {
        (void)nrm_transform_normals(matrix_of(map), nrm_input_f64(values), nrm_output_f64(values),
                                    count, NULL, NULL);
    } else if (semantic == GLTF_TANGENT && turns) {
        (void)nrm_transform_tangents(
            matrix_of(map), nrm_tangent_input_strided(values, 0, NRM_FORMAT_F64),
            nrm_tangent_output_strided(values, 0, NRM_FORMAT_F64), count, NULL, NULL);
    }
}

void nrm_gltf_move_vertex(nrm_source *source, size_t vertex, const affine *map) {
    for (gltf_semantic semantic = GLTF_POSITION; semantic <= GLTF_TANGENT; semantic++) {
        const array *list = values_of(source, semantic);
        if (list->count) {
            move_vectors(map, semantic, (double *)list->items + vertex * widths[semantic], 1);
        }
    }
}

static void check_positions(const gltf_contents *contents, const gltf_mesh *mesh,
                            const double *positions, size_t count) {
    reader *in = contents->document->in;
    for (size_t i = 0; i < count && !in->warned_of_position; i++) {
        if (!nrm_is_finite(nrm_get_xyz(positions, i))) {
            in->warned_of_position = true;
            nrm_warn(in->call,
                     "meshes[%zu]: a position is not finite, so the faces round it have no normal",
                     mesh->blocks->mesh);
        }
    }
}

/* Returns where they start. */
static const double *place_values(const gltf_block *block, gltf_semantic semantic,
                                  const affine *map, array *list) {
    const gltf_accessor *accessor = block->attributes[semantic];
    const size_t count = block->vertices.count;
    const size_t width = widths[semantic];
    double *values = (double *)list->items + list->count * width;
    list->count += count;
    const double filling = semantic != GLTF_COLOR ? 0 : accessor ? 1 : NAN;
    for (size_t i = 0; (!accessor || accessor->dense.rows < width) && i < count * width; i++) {
        values[i] = filling;
    }
    nrm_gltf_decode(accessor, block->vertices, values, width);
    if (semantic == GLTF_UV || semantic == GLTF_LIGHTMAP_UV) {
        map_uvs(map && semantic == GLTF_UV ? &block->surface->mapping : NULL, (double(*)[2])values,
                count);
    } else if (semantic == GLTF_COLOR) {
        nrm_colors_to_srgb(values, values, count);
    } else if (map) {
        move_vectors(map, semantic, values, count);
    }
    return values;
}

static void finish_corners(const gltf_block *block, bool mirrors, size_t count,
                           nrm_source *source) {
    const size_t first = source->indices.count;
    const uint32_t first_vertex = (uint32_t)(source->positions.count - block->vertices.count);
    uint32_t *corners = (uint32_t *)source->indices.items + first;
    for (size_t i = 0; (mirrors || first_vertex) && i < count; i += 3) {
        const uint32_t moved[3] = {corners[i] + first_vertex,
                                   corners[i + 1 + mirrors] + first_vertex,
                                   corners[i + 2 - mirrors] + first_vertex};
        memcpy(corners + i, moved, sizeof moved);
    }
    source->indices.count += count;
    for (gltf_semantic semantic = GLTF_NORMAL; semantic <= GLTF_LIGHTMAP_UV; semantic++) {
        array *indices = &attribute_of(source, semantic)->indices;
        for (size_t i = 0; indices->capacity && i < count; i++) {
            ((uint32_t *)indices->items)[indices->count++] =
                block->attributes[semantic] ? corners[i] : NRM_NO_INDEX;
        }
    }
}

/* The faces of a run that says nothing, at the start, need none. */
static bool start_run(reader *to, nrm_run run) {
    static const nrm_run plain;
    array *runs = &to->source->runs;
    const nrm_run *last = runs->count ? (const nrm_run *)runs->items + runs->count - 1 : &plain;
    if (last->object == run.object && last->group == run.group && last->material == run.material) {
        return true;
    }
    run.first_face = to->source->indices.count / 3;
    return (runs->count || !run.first_face || append(to, runs, &plain, sizeof plain)) &&
           append(to, runs, &run, sizeof run);
}

static nrm_run run_of(const gltf_contents *contents, const gltf_mesh *mesh, const char *name,
                      size_t material) {
    nrm_run run = {.object = name ? name : mesh->name};
    run.group = name && mesh->name && strcmp(name, mesh->name) != 0 ? mesh->name : NULL;
    if (material != GLTF_NONE) {
        run.material = contents->surfaces[material].name;
        run.material_number = contents->document->in->source->materials.count ? material + 1 : 0;
    }
    return run;
}

bool nrm_gltf_place(const gltf_contents *contents, const gltf_mesh *mesh, const affine *map,
                    const char *name, reader *to) {
    nrm_source *source = to->source;
    const bool mirrors = map && nrm_matrix_mirrors(matrix_of(map));
    for (const gltf_block *block = mesh->blocks; block < mesh->blocks + mesh->block_count;
         block++) {
        check_positions(contents, mesh, place_values(block, GLTF_POSITION, map, &source->positions),
                        block->vertices.count);
        for (gltf_semantic semantic = GLTF_NORMAL; semantic < GLTF_SEMANTICS; semantic++) {
            if (values_of(source, semantic)->capacity) {
                (void)place_values(block, semantic, map, values_of(source, semantic));
            }
        }
        for (size_t i = 0; i < block->primitive_count; i++) {
            const gltf_primitive *primitive = &block->primitives[i];
            if (!start_run(to, run_of(contents, mesh, name, primitive->material)) ||
                !nrm_gltf_triangles(contents->document, block, primitive,
                                    (uint32_t *)source->indices.items + source->indices.count)) {
                return false;
            }
            finish_corners(block, mirrors, 3 * primitive->triangle_count, source);
        }
    }
    return true;
}
