/* Normals and tangents are found on the source's own faces, and then follow it into triangles. */
#include "mapped.h"
#include "src/io/model.h"
#include "src/io/runs.h"
#include "src/io/sharing.h"
#include "src/io/source.h"

typedef struct mapper {
    const nrm_model *source;
    size_t corner_count;
    nrm_options options;
    mapped_model *mapped;
    nrm_attribute normals; /* on the source's mesh */
    size_t stored_count;   /* the normals below this number are the source's */
} mapper;

static bool has_direction(nrm_vector unit) {
    return nrm_dot(unit, unit) > 0;
}

/* The number of a corner's stored normal, if it has one with a direction; else NRM_NO_INDEX. */
static uint32_t stored_normal_at(const mapper *work, size_t corner) {
    const uint32_t index = nrm_vector_at(&work->source->mesh, &work->source->normals, corner);
    return index != NRM_NO_INDEX && has_direction(nrm_get_xyz(work->mapped->normals, index))
               ? index
               : NRM_NO_INDEX;
}

static nrm_status share_normals(const mapper *work, shared_normals *shared) {
    const nrm_model *source = work->source;
    uint32_t *parts = NULL;
    size_t part_count;
    nrm_status status = source->seamed ? find_parts(source, &parts, &part_count) : NRM_OK;
    const sharing_request asked = {{.weld = source->seamed, .welding.parts = parts},
                                   .own_edges = true};
    if (status == NRM_OK) {
        status = nrm_share_normals(source, asked, &work->options, shared, &(nrm_report){0});
    }
    free(parts);
    return status;
}

/* Appends the computed normals, for the corners that have no stored one. */
static nrm_status append_normals(mapper *work, shared_normals *shared) {
    const nrm_mesh *mesh = shared_mesh(work->source, shared);
    mapped_model *mapped = work->mapped;
    const size_t count = work->stored_count + mesh->vertex_count;
    if (count > NRM_MAX_COUNT) {
        return NRM_ERROR_LIMIT;
    }
    const size_t size = sizeof(double[3]);
    double *values = reallocarray(shared->values, count, size);
    if (!values) {
        return NRM_ERROR_MEMORY;
    }
    shared->values = NULL;
    if (work->stored_count) {
        memmove(values + 3 * work->stored_count, values, mesh->vertex_count * size);
        memcpy(values, mapped->normals, work->stored_count * size);
    }
    free(mapped->normals);
    mapped->normals = values;
    if (count > work->source->mesh.vertex_count) {
        mapped->normal_indices = calloc(work->corner_count, sizeof *mapped->normal_indices);
        if (!mapped->normal_indices) {
            return NRM_ERROR_MEMORY;
        }
        for (size_t corner = 0; corner < work->corner_count; corner++) {
            const uint32_t stored = stored_normal_at(work, corner);
            mapped->normal_indices[corner] =
                stored != NRM_NO_INDEX ? stored
                                       : (uint32_t)work->stored_count + vertex_at(mesh, corner);
        }
    }
    work->normals = (nrm_attribute){values, count, mapped->normal_indices};
    return NRM_OK;
}

static nrm_status find_normals(mapper *work) {
    const nrm_attribute *stored = &work->source->normals;
    work->stored_count = stored->values ? stored->count : 0;
    double *values = work->mapped->normals = calloc(work->stored_count + 1, 3 * sizeof *values);
    if (!values) {
        return NRM_ERROR_MEMORY;
    }
    for (size_t i = 0; i < work->stored_count; i++) {
        nrm_set_xyz(values, i, nrm_direction(nrm_get_xyz(stored->values, i)));
    }
    size_t corner = 0;
    while (corner < work->corner_count && stored_normal_at(work, corner) != NRM_NO_INDEX) {
        corner++;
    }
    if (corner == work->corner_count) {
        work->normals = (nrm_attribute){values, stored->count, stored->indices};
        return NRM_OK;
    }
    work->mapped->computed_normals = !stored->values;
    shared_normals shared = {0};
    nrm_status status = share_normals(work, &shared);
    if (status == NRM_OK) {
        status = append_normals(work, &shared);
    }
    nrm_release_shared(&shared);
    return status;
}

/* Writes the stored tangent of a corner, if it has one that belongs to the corner's normal. */
static bool take_stored_tangent(const mapper *work, size_t corner, double tangent[4]) {
    const nrm_model *source = work->source;
    const size_t index = nrm_vector_at(&source->mesh, &source->tangents, corner);
    const uint32_t normal = stored_normal_at(work, corner);
    if (index == NRM_NO_INDEX || normal == NRM_NO_INDEX) {
        return false;
    }
    const double *stored = source->tangents.values + 4 * index;
    const nrm_vector direction = nrm_direction(nrm_get_xyz(stored, 0));
    if (!has_direction(nrm_cross(direction, nrm_get_xyz(work->normals.values, normal)))) {
        return false;
    }
    nrm_set_xyz(tangent, 0, direction);
    tangent[3] = stored[3] < 0 ? -1 : 1;
    return true;
}

static nrm_status find_tangents(const mapper *work) {
    mapped_model *mapped = work->mapped;
    const size_t count = 3 * mapped->triangles.mesh.face_count;
    const size_t size = 4 * sizeof(double);
    double *computed = nrm_large_array(work->corner_count, size);
    mapped->tangents = nrm_large_array(count, size);
    nrm_model shaded = *work->source;
    shaded.normals = work->normals;
    const nrm_status status =
        computed && mapped->tangents
            ? nrm_corner_tangents(&shaded, nrm_tangent_output_strided(computed, 0, NRM_FORMAT_F64),
                                  &work->options)
            : NRM_ERROR_MEMORY;
    for (size_t i = 0; status == NRM_OK && i < count; i++) {
        const size_t corner = nrm_triangle_corner(&mapped->triangles, i / 3, i % 3);
        if (!take_stored_tangent(work, corner, mapped->tangents + 4 * i)) {
            memcpy(mapped->tangents + 4 * i, computed + 4 * corner, size);
        }
    }
    free(computed);
    return status;
}

/* Makes an attribute's indices those of the triangles' corners, in an array that *owned keeps. */
static bool follow_triangles(const nrm_triangulation *triangles, nrm_attribute *attribute,
                             uint32_t **owned) {
    if (!attribute->indices || !triangles->corners) {
        return true;
    }
    uint32_t *indices = calloc(triangles->mesh.face_count, 3 * sizeof *indices);
    for (size_t i = 0; indices && i < 3 * triangles->mesh.face_count; i++) {
        indices[i] = attribute->indices[triangles->corners[i]];
    }
    free(*owned);
    attribute->indices = *owned = indices;
    return indices;
}

/* Tangents are for each corner, so their indices only count up. */
static bool attach_tangents(mapped_model *mapped) {
    const size_t count = 3 * mapped->model.mesh.face_count;
    mapped->tangent_indices = calloc(count, sizeof *mapped->tangent_indices);
    for (size_t i = 0; mapped->tangent_indices && i < count; i++) {
        mapped->tangent_indices[i] = (uint32_t)i;
    }
    mapped->model.tangents = (nrm_attribute){mapped->tangents, count, mapped->tangent_indices};
    return mapped->tangent_indices;
}

static bool assemble(const mapper *work) {
    const nrm_model *source = work->source;
    mapped_model *mapped = work->mapped;
    nrm_model *model = &mapped->model;
    *model = *source;
    model->mesh = mapped->triangles.mesh;
    model->normals = work->normals;
    model->tangents = model->lightmap_uvs = (nrm_attribute){0};
    model->face_colors = mapped->triangles.faces ? NULL : source->face_colors;
    model->reversed = NULL;
    model->source = NULL;
    mapped->extras = source->source ? source->source->extras : (phrase_list){0};
    model->runs = mapped->runs = calloc(source->run_count + 1, sizeof *mapped->runs);
    for (size_t i = 0; mapped->runs && i < source->run_count; i++) {
        const size_t face = source->runs[i].first_face;
        mapped->runs[i] = source->runs[i];
        mapped->runs[i].first_face = nrm_first_corner(&source->mesh, face) - 2 * face;
    }
    return mapped->runs && (!mapped->tangents || attach_tangents(mapped)) &&
           follow_triangles(&mapped->triangles, &model->normals, &mapped->normal_indices) &&
           follow_triangles(&mapped->triangles, &model->uvs, &mapped->uv_indices);
}

static mapper mapper_for(const io_call *call, const nrm_model *source, mapped_model *mapped) {
    return (mapper){.source = source,
                    .corner_count = nrm_first_corner(&source->mesh, source->mesh.face_count),
                    .options = angle_options(call),
                    .mapped = mapped};
}

nrm_status nrm_normals_for_maps(const io_call *call, const nrm_model *source,
                                nrm_attribute *normals) {
    nrm_model bare = *source;
    bare.normals = (nrm_attribute){0};
    mapped_model owner = {0};
    mapper work = mapper_for(call, &bare, &owner);
    const nrm_status status = find_normals(&work);
    *normals = (nrm_attribute){owner.normals, work.normals.count, owner.normal_indices};
    return status;
}

bool nrm_map_model(io_call *call, const nrm_model *source, bool with_tangents,
                   mapped_model *mapped) {
    *mapped = (mapped_model){0};
    if (!nrm_check_model(call, source)) {
        return false;
    }
    if (source->mesh.face_count == 0) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT, "the mesh has no faces");
    }
    if (with_tangents && !source->uvs.values) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "the mesh has no UVs (texture coordinates), which a map needs; unwrap it "
                        "in a modelling program, and export it with them");
    }
    mapper work = mapper_for(call, source, mapped);
    work.options.fallback[2] = 1;
    if (!nrm_triangulate(call, source, &mapped->triangles)) {
        return false;
    }
    nrm_status status = find_normals(&work);
    if (status == NRM_OK && with_tangents) {
        status = find_tangents(&work);
    }
    return nrm_core_succeeded(call,
                              status == NRM_OK && !assemble(&work) ? NRM_ERROR_MEMORY : status);
}

void nrm_release_mapped(mapped_model *mapped) {
    nrm_triangulation_release(&mapped->triangles);
    free(mapped->normals);
    free(mapped->tangents);
    free(mapped->normal_indices);
    free(mapped->uv_indices);
    free(mapped->tangent_indices);
    free(mapped->runs);
    *mapped = (mapped_model){0};
}

void nrm_mapped_corners(const mapped_model *mapped, size_t triangle, nrm_frame_corner corners[3]) {
    for (size_t i = 0; i < 3; i++) {
        const double *tangent = mapped->tangents + 4 * (3 * triangle + i);
        nrm_set_xyz(corners[i].normal, 0, mapped_normal(mapped, 3 * triangle + i));
        nrm_set_xyz(corners[i].tangent, 0, nrm_get_xyz(tangent, 0));
        corners[i].sign = tangent[3];
    }
}
