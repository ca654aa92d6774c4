/* From the command's options and a file's normals and smoothing groups to the core's rules. */
#include "shading.h"
#include "runs.h"
#include "src/io/model.h"
#include "src/support/threads.h"
#include "stored.h"

#include <stdlib.h>
#include <string.h>

nrm_stored_normals stored_normals_of(const nrm_model *model) {
    const nrm_attribute *normals = &model->normals;
    if (!normals->values) {
        return (nrm_stored_normals){0};
    }
    /* Most OBJ files with smooth normals number them as their vertices. */
    const size_t size = nrm_first_corner(&model->mesh, model->mesh.face_count) * sizeof(uint32_t);
    const bool per_vertex =
        !normals->indices || (normals->count == model->mesh.vertex_count &&
                              memcmp(normals->indices, model->mesh.indices, size) == 0);
    return (nrm_stored_normals){nrm_input_f64(normals->values),
                                per_vertex ? NULL : normals->indices, normals->count};
}

static nrm_status shade_faces(const settings *chosen, const nrm_model *model, shading *result,
                              nrm_report *report) {
    const nrm_mesh *mesh = &model->mesh;
    double *values = result->shared.values = calloc(mesh->face_count, 3 * sizeof *values);
    result->indices = calloc(nrm_first_corner(mesh, mesh->face_count), sizeof *result->indices);
    if (!values || !result->indices) {
        return NRM_ERROR_MEMORY;
    }
    for (size_t face = 0, corner = 0; face < mesh->face_count; face++) {
        while (corner < nrm_first_corner(mesh, face + 1)) {
            result->indices[corner++] = (uint32_t)face;
        }
    }
    result->normals = (nrm_attribute){values, mesh->face_count, result->indices};
    const nrm_face_output faces = {.normals = nrm_output_f64(values)};
    const nrm_status status =
        nrm_face_normals(mesh, nrm_input_f64(model->positions), faces, &chosen->normals, report);
    result->shared.undefined = report->undefined;
    return status;
}

/* Splits as the stored normals imply, unless they can imply nothing. That they agree across a seam
 * is evidence enough that it is smooth, even between two parts. */
static nrm_status follow_stored(const settings *chosen, const nrm_model *model,
                                const uint32_t *groups, nrm_split **split, bool *hard_seams,
                                nrm_report *report) {
    nrm_mesh mesh = mesh_at_rest(model);
    nrm_mesh vertices = nrm_triangles(NULL, 0, mesh.vertex_count);
    vertices.rest = mesh.rest;
    nrm_sharing sharing = {.weld = true, .welding.tolerance = chosen->sharing.welding.tolerance};
    nrm_split *points;
    nrm_status status = nrm_split_create(&vertices, &sharing, &chosen->normals, &points, report);
    const size_t coincident = nrm_count_joined(points);

    uint32_t *parts = NULL;
    if (coincident && !chosen->sharing.weld) {
        status = isolate_directionless(model, &parts);
    }
    if (parts) {
        sharing.welding.parts = parts;
    } else {
        sharing = (nrm_sharing){0};
        mesh.normal_groups = coincident ? points->mesh.normal_groups : NULL;
    }
    sharing.stored_normals = stored_normals_of(model);
    sharing.smoothing_groups = groups;
    if (status == NRM_OK && (coincident || sharing.stored_normals.indices)) {
        status = nrm_split_create(&mesh, &sharing, &chosen->normals, split, report);
    }
    *hard_seams = nrm_count_joined(*split) < coincident;
    nrm_split_destroy(points);
    free(parts);
    return status;
}

/* Stored normals overrule smoothing groups, which then speak only for faces without any. */
static uint32_t *groups_to_follow(const nrm_model *model) {
    uint32_t *groups = face_smoothing_groups(model);
    for (size_t face = 0; groups && face < model->mesh.face_count; face++) {
        if (nrm_vector_at(&model->mesh, &model->normals, nrm_first_corner(&model->mesh, face)) !=
            NRM_NO_INDEX) {
            groups[face] = UINT32_MAX;
        }
    }
    return groups;
}

/* Seams that the stored normals join stay joined, even if their hard edges are not kept. */
static nrm_status share_corners(const settings *chosen, const nrm_model *model, shading *result,
                                nrm_report *report) {
    const bool stored_edges = chosen->keep_edges && model->normals.values;
    uint32_t *groups = NULL;
    if (stored_edges && has_smoothing_groups(model)) {
        groups = groups_to_follow(model);
        if (!groups) {
            return NRM_ERROR_MEMORY;
        }
    }
    nrm_split *split = NULL;
    nrm_status status = model->normals.values ? follow_stored(chosen, model, groups, &split,
                                                              &result->hard_seams, report)
                                              : NRM_OK;
    free(groups);
    if (status == NRM_OK && stored_edges) {
        return nrm_normals_of_split(model, split, &chosen->normals, &result->shared, report);
    }
    if (status == NRM_OK) {
        const sharing_request asked = {chosen->sharing, chosen->keep_edges,
                                       split ? split->mesh.normal_groups : NULL};
        status = nrm_share_normals(model, asked, &chosen->normals, &result->shared, report);
    }
    nrm_split_destroy(split);
    return status;
}

static nrm_status attempt(const settings *chosen, const nrm_model *model, shading *result,
                          nrm_report *report) {
    *result = (shading){0};
    if (chosen->sharing.shading == NRM_SHADING_FLAT) {
        return shade_faces(chosen, model, result, report);
    }
    const nrm_status status = share_corners(chosen, model, result, report);
    const nrm_mesh *mesh = shared_mesh(model, &result->shared);
    const bool has_copies = mesh->vertex_count > model->mesh.vertex_count;
    result->normals = (nrm_attribute){result->shared.values, mesh->vertex_count,
                                      has_copies ? mesh->indices : NULL};
    if (chosen->keep_edges && model->normals.values && (has_copies || result->hard_seams)) {
        result->edge_source = "stored normals";
    } else if (result->shared.rule == EDGES_OF_GROUPS && has_copies) {
        result->edge_source = "smoothing groups";
    }
    return status;
}

/* The fallback, which faces without area get, is no evidence against a stored normal. */
static nrm_status judge_without_fallback(const settings *chosen, const nrm_model *model,
                                         verdict *stored, nrm_report *report) {
    settings plain = *chosen;
    memset(plain.normals.fallback, 0, sizeof plain.normals.fallback);
    shading again;
    nrm_status status = attempt(&plain, model, &again, report);
    if (status == NRM_OK) {
        status = judge_stored(&model->mesh, &model->normals, &again.normals, NULL, stored, NULL);
        *stored = *stored == STORED_WORTHLESS ? STORED_WORTHLESS : STORED_PLAUSIBLE;
    }
    release_shading(&again);
    return status;
}

nrm_status shade(const settings *chosen, const nrm_model *model, shading *result,
                 nrm_report *report) {
    settings own = *chosen;
    own.normals.threads = nrm_threads_for(own.normals.threads, model->mesh.face_count);
    chosen = &own;
    nrm_status status = attempt(chosen, model, result, report);
    verdict stored = STORED_PLAUSIBLE;
    if (status == NRM_OK && model->normals.values) {
        const uint32_t *groups =
            result->shared.split ? result->shared.split->mesh.normal_groups : NULL;
        status =
            judge_stored(&model->mesh, &model->normals, &result->normals, groups, &stored, NULL);
    }
    if (status == NRM_OK && stored == STORED_WORTHLESS && result->shared.undefined) {
        status = judge_without_fallback(chosen, model, &stored, report);
    }
    result->current = stored == STORED_CURRENT;
    result->plausible = model->normals.values && stored == STORED_PLAUSIBLE;
    const bool mattered = chosen->keep_edges
                              ? result->shared.was_split || has_smoothing_groups(model)
                              : result->shared.joined && !chosen->sharing.weld;
    if (stored != STORED_WORTHLESS || !mattered) {
        return status;
    }
    warn("%s: the stored normals are zero or do not fit the surface, so they are ignored",
         chosen->input);
    bool *unfit = calloc(model->mesh.vertex_count, sizeof *unfit);
    if (!unfit || judge_stored(&model->mesh, &model->normals, &result->normals, NULL, &stored,
                               unfit) != NRM_OK) {
        free(unfit);
        return NRM_ERROR_MEMORY;
    }
    nrm_model bare = *model;
    bare.normals = (nrm_attribute){0};
    release_shading(result);
    status = attempt(chosen, &bare, result, report);
    result->unfit = unfit;
    return status;
}

void release_shading(shading *result) {
    nrm_release_shared(&result->shared);
    free(result->indices);
    free(result->unfit);
}
