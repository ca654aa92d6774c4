/* From the command's options and a file's normals and smoothing groups to the core's rules. */
#include "shading.h"
#include "runs.h"
#include "src/io/model.h"
#include "src/support/threads.h"
#include "stored.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

nrm_mesh mesh_at_rest(const nrm_model *model) {
    nrm_mesh mesh = model->mesh;
    mesh.rest = nrm_input_f64(model->positions);
    return mesh;
}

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

static size_t count_joined(const nrm_split *split) {
    const uint32_t *groups = split ? split->mesh.normal_groups : NULL;
    size_t joined = 0;
    for (size_t vertex = 0; groups && vertex < split->mesh.vertex_count; vertex++) {
        joined += groups[vertex] != vertex;
    }
    return joined;
}

static nrm_status shade_faces(const settings *chosen, const nrm_model *model, shading *result,
                              nrm_report *report) {
    const nrm_mesh *mesh = &model->mesh;
    result->values = calloc(mesh->face_count, 3 * sizeof *result->values);
    result->indices = calloc(nrm_first_corner(mesh, mesh->face_count), sizeof *result->indices);
    if (!result->values || !result->indices) {
        return NRM_ERROR_MEMORY;
    }
    for (size_t face = 0, corner = 0; face < mesh->face_count; face++) {
        while (corner < nrm_first_corner(mesh, face + 1)) {
            result->indices[corner++] = (uint32_t)face;
        }
    }
    result->normals = (nrm_attribute){result->values, mesh->face_count, result->indices};
    const nrm_face_output faces = {.normals = nrm_output_f64(result->values)};
    const nrm_status status =
        nrm_face_normals(mesh, nrm_input_f64(model->positions), faces, &chosen->normals, report);
    result->undefined = report->undefined;
    return status;
}

static nrm_status shade_vertices(const settings *chosen, const nrm_model *model, shading *result,
                                 nrm_report *report) {
    const nrm_mesh *mesh = result->split ? &result->split->mesh : &model->mesh;
    const bool has_copies = mesh->vertex_count > model->mesh.vertex_count;
    result->values = nrm_large_array(mesh->vertex_count, 3 * sizeof *result->values);
    if (!result->values) {
        return NRM_ERROR_MEMORY;
    }
    result->normals =
        (nrm_attribute){result->values, mesh->vertex_count, has_copies ? mesh->indices : NULL};
    const nrm_status status = nrm_normals(mesh, nrm_input_f64(model->positions),
                                          nrm_output_f64(result->values), &chosen->normals, report);
    result->undefined = report->undefined;
    result->joined = count_joined(result->split);
    return status;
}

/* Splits as the stored normals imply, unless they can imply nothing. That they agree across a seam
 * is evidence enough that it is smooth, even between two parts. */
static nrm_status follow_stored(const settings *chosen, const nrm_model *model,
                                const uint32_t *groups, shading *result, nrm_report *report) {
    nrm_mesh mesh = mesh_at_rest(model);
    nrm_mesh vertices = nrm_triangles(NULL, 0, mesh.vertex_count);
    vertices.rest = mesh.rest;
    nrm_sharing sharing = {.weld = true, .welding.tolerance = chosen->sharing.welding.tolerance};
    nrm_split *points;
    nrm_status status = nrm_split_create(&vertices, &sharing, &chosen->normals, &points, report);
    const size_t coincident = count_joined(points);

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
        status = nrm_split_create(&mesh, &sharing, &chosen->normals, &result->split, report);
    }
    result->hard_seams = count_joined(result->split) < coincident;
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

/* Splits as the options say. Seams that an earlier split has joined stay joined. */
static nrm_status follow_options(const settings *chosen, const nrm_model *model,
                                 const uint32_t *groups, shading *result, nrm_report *report) {
    nrm_split *seams = result->split;
    nrm_mesh mesh = mesh_at_rest(model);
    mesh.normal_groups = seams ? seams->mesh.normal_groups : NULL;
    nrm_sharing sharing = chosen->sharing;
    sharing.smoothing_groups = groups;
    nrm_status status = NRM_OK;
    result->split = NULL;
    if (mesh.normal_groups || groups || sharing.weld || sharing.shading != NRM_SHADING_SMOOTH) {
        status = nrm_split_create(&mesh, &sharing, &chosen->normals, &result->split, report);
    }
    nrm_split_destroy(seams);
    return status;
}

static nrm_status share_corners(const settings *chosen, const nrm_model *model, shading *result,
                                nrm_report *report) {
    const bool stored = model->normals.values;
    uint32_t *groups = NULL;
    if (chosen->keep_edges && has_smoothing_groups(model)) {
        groups = groups_to_follow(model);
        if (!groups) {
            return NRM_ERROR_MEMORY;
        }
    }
    nrm_status status = stored ? follow_stored(chosen, model, groups, result, report) : NRM_OK;
    if (status == NRM_OK && !(stored && chosen->keep_edges)) {
        status = follow_options(chosen, model, groups, result, report);
    }
    const bool has_copies =
        result->split && result->split->mesh.vertex_count > model->mesh.vertex_count;
    if (chosen->keep_edges && (has_copies || result->hard_seams)) {
        result->edge_source = stored ? "stored normals" : "smoothing groups";
    }
    result->was_split = result->split;
    if (result->split && !has_copies && !result->split->mesh.normal_groups) {
        nrm_split_destroy(result->split); /* it is only a second copy of the indices */
        result->split = NULL;
    }
    free(groups);
    return status;
}

static nrm_status shade_once(const settings *chosen, const nrm_model *model, shading *result,
                             nrm_report *report) {
    if (chosen->sharing.shading == NRM_SHADING_FLAT) {
        return shade_faces(chosen, model, result, report);
    }
    const nrm_status status = share_corners(chosen, model, result, report);
    return status == NRM_OK ? shade_vertices(chosen, model, result, report) : status;
}

/* A format that is always welded has the two sides of a sheet joined too, and they cancel. */
static nrm_status attempt(const settings *chosen, const nrm_model *model, shading *result,
                          nrm_report *report) {
    shading joined = {0};
    nrm_status status = shade_once(chosen, model, &joined, report);
    *result = joined;
    if (status != NRM_OK || !model->seamed || !joined.undefined || !joined.joined ||
        chosen->sharing.shading != NRM_SHADING_SMOOTH ||
        (chosen->keep_edges && model->normals.values)) {
        return status;
    }
    settings apart = *chosen;
    apart.sharing.shading = NRM_SHADING_CREASED;
    apart.sharing.crease_angle = 179 / 180.0 * M_PI;
    apart.keep_edges = false;
    shading sides = {0};
    status = shade_once(&apart, model, &sides, report);
    const bool better = status == NRM_OK && sides.undefined < joined.undefined;
    *result = better ? sides : joined;
    release_shading(better ? &joined : &sides);
    return status;
}

static nrm_status shade_machined(const settings *chosen, const nrm_model *model, shading *result,
                                 nrm_report *report) {
    settings creased = *chosen;
    creased.keep_edges = false;
    creased.sharing.shading = NRM_SHADING_CREASED;
    creased.sharing.crease_angle = CAD_CREASE_DEGREES / 180.0 * M_PI;
    const nrm_status status = attempt(&creased, model, result, report);
    result->cad_crease = true;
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
    if (model->cad && chosen->keep_edges && !model->normals.values) {
        return shade_machined(chosen, model, result, report);
    }
    nrm_status status = attempt(chosen, model, result, report);
    verdict stored = STORED_PLAUSIBLE;
    if (status == NRM_OK && model->normals.values) {
        const uint32_t *groups = result->split ? result->split->mesh.normal_groups : NULL;
        status =
            judge_stored(&model->mesh, &model->normals, &result->normals, groups, &stored, NULL);
    }
    if (status == NRM_OK && stored == STORED_WORTHLESS && result->undefined) {
        status = judge_without_fallback(chosen, model, &stored, report);
    }
    result->current = stored == STORED_CURRENT;
    const bool mattered = chosen->keep_edges ? result->was_split || has_smoothing_groups(model)
                                             : result->joined && !chosen->sharing.weld;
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
    free(result->values);
    free(result->indices);
    free(result->unfit);
    nrm_split_destroy(result->split);
}
