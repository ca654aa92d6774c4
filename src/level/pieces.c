/* From a model to the triangles of a level, each either structural or detail. */
#include "job.h"
#include "src/io/model.h"
#include "src/io/runs.h"

#include <normalis/split.h>

#include <regex.h>

static int compare_ranked(const void *first, const void *second) {
    const ranked *a = first;
    const ranked *b = second;
    for (size_t i = 0; i < COUNT_OF(a->keys); i++) {
        if (a->keys[i] != b->keys[i]) {
            return a->keys[i] < b->keys[i] ? -1 : 1;
        }
    }
    return (a->number > b->number) - (a->number < b->number);
}

void nrm_sort_ranked(ranked *items, size_t count) {
    if (count) {
        qsort(items, count, sizeof *items, compare_ranked);
    }
}

static bool compile_pattern(io_call *call, const char *pattern, regex_t *compiled) {
    const int fault = regcomp(compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    if (fault) {
        char cause[128];
        (void)regerror(fault, compiled, cause, sizeof cause);
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                 "the pattern '%.200s' is not a regular expression, such as 'detail|prop': %s",
                 pattern, cause);
    }
    return !fault;
}

bool nrm_check_pattern(io_call *call, const char *pattern) {
    regex_t compiled;
    const bool valid = compile_pattern(call, pattern, &compiled);
    if (valid) {
        regfree(&compiled);
    }
    return valid;
}

static bool list_looks(level_job *job, const nrm_model *model) {
    const size_t count = model->material_count + 1;
    job->looks = allocate(job, 2 * count, sizeof *job->looks);
    if (!job->looks) {
        return false;
    }
    job->look_count = 2 * count;
    nrm_material *plain = &job->looks[0].material;
    *plain = nrm_plain_material();
    for (size_t channel = 0; channel < 3 && !model->colors && !model->face_colors; channel++) {
        plain->base_color[channel] = BLANK_ALBEDO;
    }
    for (size_t i = 1; i < count; i++) {
        job->looks[i].material = job->looks[count + i].material = model->materials[i - 1];
        job->looks[count + i].material.double_sided = false;
    }
    return nrm_decode_looks(job);
}

/* What holds for all of the model's triangles. */
typedef struct intake {
    regex_t detail;
    const uint32_t *firsts; /* for each vertex, the first at its position; or NULL */
    double *normals, *areas;
} intake;

static bool marks_detail(const intake *from, const char *name) {
    return regexec(&from->detail, name ? name : "", 0, NULL, 0) == 0;
}

static bool is_detail(const intake *from, const nrm_run *run, const look *surface) {
    const char *const names[] = {run->object, run->group, run->material, surface->material.name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (marks_detail(from, names[i])) {
            return true;
        }
    }
    for (const nrm_parent *outer = run->parent; outer; outer = outer->parent) {
        if (marks_detail(from, outer->name)) {
            return true;
        }
    }
    return is_see_through(surface);
}

static bool take_run(level_job *job, const intake *from, const nrm_run *run, size_t end) {
    const nrm_model *model = &job->mapped.model;
    piece part = {.weights = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  .look = nrm_material_of(model, run) ? run->material_number : 0,
                  .chart = NRM_NO_INDEX,
                  .next = NRM_NO_INDEX};
    part.structural = !is_detail(from, run, &job->looks[part.look]);
    for (size_t triangle = run->first_face; triangle < end; triangle++) {
        if (!(from->areas[triangle] > 0)) {
            continue;
        }
        for (size_t i = 0; i < 3; i++) {
            const uint32_t vertex = vertex_at(&model->mesh, 3 * triangle + i);
            part.points[i] = from->firsts ? from->firsts[vertex] : vertex;
        }
        part.triangle = (uint32_t)triangle;
        part.normal = nrm_get_xyz(from->normals, triangle);
        if (!push(job, &job->pieces, &part, sizeof part)) {
            return false;
        }
    }
    return true;
}

static bool take_runs(level_job *job, const intake *from) {
    const nrm_model *model = &job->mapped.model;
    bool taken = take_run(job, from, &(nrm_run){0},
                          model->run_count ? model->runs[0].first_face : model->mesh.face_count);
    for (size_t i = 0; taken && i < model->run_count; i++) {
        taken = take_run(job, from, &model->runs[i], end_of_run(model, i));
    }
    for (size_t i = 0; taken && i < model->mesh.vertex_count; i++) {
        const nrm_vector point = nrm_get_xyz(model->positions, i);
        taken = push(job, &job->points, &point, sizeof point);
    }
    return taken;
}

static bool take_triangles(level_job *job, intake *from) {
    const nrm_model *model = &job->mapped.model;
    const nrm_input positions = nrm_input_f64(model->positions);
    nrm_mesh points = nrm_triangles(NULL, 0, model->mesh.vertex_count);
    points.rest = positions;
    from->normals = allocate(job, 4 * model->mesh.face_count, sizeof(double));
    if (!from->normals) {
        return false;
    }
    from->areas = from->normals + 3 * model->mesh.face_count;
    const nrm_face_output planes = {nrm_output_f64(from->normals), from->areas, NULL};
    nrm_split *welded = NULL;
    bool taken =
        nrm_core_succeeded(job->call, nrm_face_normals(&model->mesh, positions, planes,
                                                       &job->call->options.computing, NULL)) &&
        nrm_core_succeeded(job->call,
                           nrm_split_create(&points, &(nrm_sharing){.weld = true},
                                            &job->call->options.computing, &welded, NULL));
    if (taken) {
        from->firsts = welded->mesh.normal_groups;
        taken = take_runs(job, from);
    }
    nrm_split_destroy(welded);
    free(from->normals);
    return taken;
}

/* Pieces of one look, with the same corners in the same order, get the same keys. Others rarely do.
 */
static ranked rank_by_corners(const piece *part, uint32_t number) {
    const uint32_t *points = part->points;
    const size_t lower = points[1] < points[0];
    const size_t first = points[2] < points[lower] ? 2 : lower;
    return (ranked){{points[first] * 0x1p32 + part->look,
                     points[(first + 1) % 3] * 0x1p26 + points[(first + 2) % 3]},
                    number};
}

static bool is_copy(const piece *part, const piece *of) {
    size_t shared = 0;
    for (size_t i = 0; i < 9; i++) {
        shared += part->points[i / 3] == of->points[i % 3];
    }
    return shared == 3 && part->look == of->look;
}

/* A triangle that the file holds twice would flicker, and shine twice. */
static bool drop_copies(level_job *job) {
    const size_t count = job->pieces.count;
    ranked *ranks = allocate(job, count, sizeof *ranks);
    if (!ranks) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        ranks[i] = rank_by_corners(piece_at(job, i), i);
    }
    nrm_sort_ranked(ranks, count);
    for (size_t i = count - 1; i > 0; i--) {
        piece *part = piece_at(job, ranks[i].number);
        piece *earlier = piece_at(job, ranks[i - 1].number);
        if (same_rank(&ranks[i], &ranks[i - 1]) && is_copy(part, earlier)) {
            earlier->structural |= part->structural;
            part->triangle = NRM_NO_INDEX;
        }
    }
    free(ranks);
    job->pieces.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (piece_at(job, i)->triangle != NRM_NO_INDEX) {
            job->report.structural_triangles += piece_at(job, i)->structural;
            *piece_at(job, job->pieces.count++) = *piece_at(job, i);
        }
    }
    job->report.detail_triangles = job->pieces.count - job->report.structural_triangles;
    job->report.dropped_triangles = job->mapped.model.mesh.face_count - job->pieces.count;
    return true;
}

/* Areas, and light that falls with the square of distance, must fit a float. */
static bool has_usable_size(const level_job *job) {
    nrm_box box = nrm_empty_box();
    for (size_t corner = 0; corner < 3 * job->pieces.count; corner++) {
        box = nrm_box_with(box, corner_of(job, piece_at(job, corner / 3), corner % 3));
    }
    const double size = nrm_largest_component(nrm_sub(box.high, box.low));
    return (size >= 1e-9 && size <= 1e9) ||
           nrm_fail(job->call, NRM_IO_ERROR_CONTENT,
                    "the scene is %g long, and a level must be from 1e-9 to 1e9; scale it to "
                    "metres, or remove the faces that lie far away",
                    size);
}

/* A level is a glTF, with y up and in metres. Only positions need to move: the formats with other
 * conventions hold no lights, and their normals follow from their faces. */
static bool stand_upright(level_job *job, nrm_model *model) {
    const affine map = nrm_upright(model->source, &(nrm_io_options){0});
    if (map.y.y == 1) {
        return true;
    }
    job->upright = allocate(job, model->mesh.vertex_count, sizeof(double[3]));
    for (size_t i = 0; job->upright && i < model->mesh.vertex_count; i++) {
        nrm_set_xyz(job->upright, i, move_point(&map, nrm_get_xyz(model->positions, i)));
    }
    model->positions = job->upright;
    model->normals = (nrm_attribute){0};
    return job->upright;
}

bool nrm_take_model(level_job *job, const nrm_model *model) {
    if (!nrm_check_model(job->call, model)) {
        return false;
    }
    const size_t faces = model->mesh.face_count;
    const size_t triangles = nrm_first_corner(&model->mesh, faces) - 2 * faces;
    if (triangles > NRM_LEVEL_MAX_TRIANGLES) {
        return nrm_fail(job->call, NRM_IO_ERROR_CONTENT,
                        "the scene has %zu triangles, and a level at most %d; simplify it, or "
                        "divide it into several levels",
                        triangles, NRM_LEVEL_MAX_TRIANGLES);
    }
    /* Where the file does not say, the corners of a room are hard, as those of a machined part. */
    nrm_model creased = *model;
    creased.cad = true;
    intake from = {0};
    if (!stand_upright(job, &creased) || !nrm_map_model(job->call, &creased, false, &job->mapped) ||
        !list_looks(job, model) ||
        !compile_pattern(job->call, job->settings.detail, &from.detail)) {
        return false;
    }
    job->mapped.model.face_colors = model->face_colors; /* by the source's faces */
    const bool taken = take_triangles(job, &from);
    regfree(&from.detail);
    if (taken && !job->pieces.count) {
        return nrm_fail(job->call, NRM_IO_ERROR_CONTENT, "no face has an area");
    }
    return taken && drop_copies(job) && has_usable_size(job);
}
