/* Each kind of line lists its sites, which are thinned, and then describes those that stay. */
#include "lines.h"
#include "faults.h"
#include "frames.h"
#include "src/io/copies.h"
#include "thinning.h"

enum { BATCH = 1024 };

static const scene_color green = {0, 255, 0};
static const scene_color red = {255, 0, 0};
static const scene_color blue = {50, 110, 255};
static const scene_color yellow = {255, 225, 0};

typedef struct site_list {
    site *sites;
    size_t count;
} site_list;

static void add_site(const subject *shown, site_list *list, nrm_vector root, size_t number) {
    const nrm_vector at = scene_point(&shown->scene, root);
    /* What is not drawn may lie anywhere. Comparing this way round also refuses NaN. */
    if (fabs(at.x) < 2 && fabs(at.y) < 2 && fabs(at.z) < 2) {
        list->sites[list->count++] =
            (site){{(float)at.x, (float)at.y, (float)at.z}, (uint32_t)number};
    }
}

static void thin_sites(io_call *call, const subject *shown, site_list *list, size_t lines_each) {
    const size_t most = shown->view->most_lines / lines_each;
    list->count =
        list->sites ? nrm_thin(call, list->sites, list->count, most ? most : 1, shown->area) : 0;
}

/* Thins the list, and makes room for the lines of what is left: nothing, after a failure. */
static void thin(io_call *call, const subject *shown, site_list *list, size_t lines_each,
                 line_set *set) {
    set->unthinned_count = lines_each * list->count;
    thin_sites(call, shown, list, lines_each);
    set->lines = nrm_new_array(call, list->count, lines_each * sizeof *set->lines);
    list->count = set->lines ? list->count : 0;
}

static void add_normal(line_set *set, nrm_vector root, nrm_vector normal, size_t corner) {
    const nrm_vector direction = nrm_direction(normal);
    set->lines[set->count++] =
        (scene_line){root, direction, direction, green, red, (uint32_t)corner};
}

/* Each normal of each vertex, numbered by one of its corners that `having` gives a vector. The
 * scene's vertices would not do: they are also split by UVs, but only for some outputs. */
static site_list vertex_sites(io_call *call, const subject *shown, const vertex_copies *copies,
                              const nrm_attribute *having) {
    const nrm_model *model = &shown->complete.model;
    site_list list = {nrm_new_array(call, copies->count, sizeof(site)), 0};
    uint32_t *used = nrm_new_array(call, copies->count, sizeof *used); /* a corner, from 1 */
    if (call->status == NRM_IO_OK && list.sites && used) {
        for (size_t corner = 0; corner < corner_count(model); corner++) {
            if (nrm_vector_at(&model->mesh, having, corner) != NRM_NO_INDEX) {
                used[copies->indices[corner]] = (uint32_t)corner + 1;
            }
        }
        for (size_t vertex = 0; vertex < copies->count; vertex++) {
            if (used[vertex]) {
                add_site(shown, &list, nrm_get_xyz(model->positions, original_of(copies, vertex)),
                         used[vertex] - 1);
            }
        }
    }
    free(used);
    return list;
}

void nrm_vertex_lines(io_call *call, const subject *shown, line_set *set) {
    const nrm_model *model = &shown->complete.model;
    vertex_copies copies = nrm_copy_vertices(call, model);
    site_list list = vertex_sites(call, shown, &copies, &model->normals);
    thin(call, shown, &list, 1, set);
    for (size_t i = 0; i < list.count; i++) {
        const size_t corner = list.sites[i].number;
        add_normal(set, position_at(model, corner),
                   nrm_get_xyz(values_at(model, &model->normals, 3, corner), 0), corner);
    }
    free(list.sites);
    nrm_free_copies(&copies);
}

static nrm_vector centroid_of(const nrm_model *model, size_t face) {
    const size_t first = nrm_first_corner(&model->mesh, face);
    const size_t size = size_of_face(&model->mesh, face);
    const nrm_vector origin = position_at(model, first);
    nrm_vector sum = {0, 0, 0};
    for (size_t i = 1; i < size; i++) {
        sum = nrm_add(sum, nrm_sub(position_at(model, first + i), origin));
    }
    return nrm_add_scaled(origin, sum, 1 / (double)size);
}

static nrm_vector mean_normal(io_call *call, const subject *shown, size_t face) {
    const nrm_model *model = &shown->complete.model;
    (void)call;
    nrm_vector sum = {0, 0, 0};
    for (size_t i = 0; i < size_of_face(&model->mesh, face); i++) {
        sum = nrm_add(sum, unit_normal_at(model, nrm_first_corner(&model->mesh, face) + i));
    }
    return sum;
}

static nrm_vector face_normal(io_call *call, const subject *shown, size_t face) {
    const nrm_model *model = &shown->complete.model;
    nrm_mesh alone =
        nrm_triangles((const uint32_t *)model->mesh.indices + nrm_first_corner(&model->mesh, face),
                      1, model->mesh.vertex_count);
    alone.face_size = size_of_face(&model->mesh, face);
    double normal[3] = {0, 0, 0};
    nrm_core_succeeded(call, nrm_face_normals(&alone, nrm_input_f64(model->positions),
                                              (nrm_face_output){.normals = nrm_output_f64(normal)},
                                              &call->options.computing, NULL));
    return nrm_get_xyz(normal, 0);
}

static void centroid_lines(io_call *call, const subject *shown, line_set *set,
                           nrm_vector (*normal_of)(io_call *, const subject *, size_t face)) {
    const nrm_model *model = &shown->complete.model;
    site_list list = {nrm_new_array(call, model->mesh.face_count, sizeof(site)), 0};
    for (size_t face = 0; list.sites && face < model->mesh.face_count; face++) {
        add_site(shown, &list, centroid_of(model, face), face);
    }
    thin(call, shown, &list, 1, set);
    for (size_t i = 0; i < list.count; i++) {
        const size_t face = list.sites[i].number;
        add_normal(set, centroid_of(model, face), normal_of(call, shown, face),
                   nrm_first_corner(&model->mesh, face));
    }
    free(list.sites);
}

void nrm_mean_lines(io_call *call, const subject *shown, line_set *set) {
    centroid_lines(call, shown, set, mean_normal);
}

void nrm_face_lines(io_call *call, const subject *shown, line_set *set) {
    centroid_lines(call, shown, set, face_normal);
}

/* The frames of the vertices that thinning leaves, and how many others there are. */
static corner_frame *thinned_frames(io_call *call, const subject *shown, size_t *count,
                                    size_t *others) {
    const nrm_model *model = &shown->complete.model;
    vertex_copies copies = nrm_copy_vertices(call, model);
    site_list list = vertex_sites(call, shown, &copies, &model->uvs);
    const size_t all = list.count;
    thin_sites(call, shown, &list, 3);
    *others = all - list.count;
    uint32_t *corners = nrm_new_array(call, list.count, sizeof *corners);
    for (*count = 0; corners && *count < list.count; ++*count) {
        corners[*count] = list.sites[*count].number;
    }
    corner_frame *frames =
        nrm_find_frames(call, shown, copies.indices, copies.count, corners, count);
    free(corners);
    free(list.sites);
    nrm_free_copies(&copies);
    return frames;
}

/* A vertex on a seam has several frames, so they may need thinning again. */
void nrm_tangent_lines(io_call *call, const subject *shown, line_set *set) {
    const nrm_model *model = &shown->complete.model;
    size_t count;
    size_t others;
    corner_frame *frames = thinned_frames(call, shown, &count, &others);
    site_list list = {nrm_new_array(call, count, sizeof(site)), 0};
    for (size_t i = 0; list.sites && i < count; i++) {
        add_site(shown, &list, position_at(model, frames[i].corner), i);
    }
    thin(call, shown, &list, 3, set);
    set->unthinned_count += 3 * others;
    for (size_t i = 0; i < list.count; i++) {
        const uint32_t corner = frames[list.sites[i].number].corner;
        const float *stored = frames[list.sites[i].number].tangent;
        const nrm_vector root = position_at(model, corner);
        const nrm_vector normal = unit_normal_at(model, corner);
        const nrm_vector tangent = get_floats(stored);
        const nrm_vector bitangent = nrm_scale(nrm_cross(normal, tangent), stored[3] < 0 ? -1 : 1);
        set->lines[set->count++] = (scene_line){root, tangent, normal, red, red, corner};
        set->lines[set->count++] = (scene_line){root, bitangent, normal, green, green, corner};
        set->lines[set->count++] = (scene_line){root, normal, normal, blue, blue, corner};
    }
    free(frames);
    free(list.sites);
}

/* A bad normal has no direction, or hides under the surface. So its pin stands on the surface's
 * own. */
void nrm_fault_lines(io_call *call, const subject *shown, line_set *set) {
    const nrm_model *model = &shown->complete.model;
    bool *faults = nrm_find_faults(call, shown);
    site_list list = {nrm_new_array(call, model->mesh.vertex_count, sizeof(site)), 0};
    for (size_t i = 0; faults && list.sites && i < shown->scene.vertex_count; i++) {
        const size_t corner = shown->corners[i];
        bool *unlisted = &faults[vertex_at(&model->mesh, corner)];
        if (*unlisted) {
            add_site(shown, &list, position_at(model, corner), corner);
            *unlisted = false;
        }
    }
    thin(call, shown, &list, 1, set);
    double *outward = list.count ? nrm_smooth_normals(call, model) : NULL;
    for (size_t i = 0; outward && i < list.count; i++) {
        const size_t vertex = vertex_at(&model->mesh, list.sites[i].number);
        set->lines[set->count++] = (scene_line){.root = nrm_get_xyz(model->positions, vertex),
                                                .direction = nrm_get_xyz(outward, vertex),
                                                .root_color = yellow,
                                                .tip_color = yellow,
                                                .corner = list.sites[i].number};
    }
    free(outward);
    free(list.sites);
    free(faults);
}

/* Adds up the triangles' areas, and marks each vertex whose normal one of them bears out. */
static bool survey_batch(io_call *call, subject *shown, size_t first) {
    bool *borne_out = shown->borne_out;
    const scene *world = &shown->scene;
    const size_t left = world->triangle_count - first;
    const uint32_t *indices = world->indices + 3 * first;
    const nrm_mesh batch = nrm_triangles(indices, left < BATCH ? left : BATCH, world->vertex_count);
    float normals[3 * BATCH];
    float areas[BATCH];
    const nrm_face_output faces = {.normals = nrm_output_f32(normals), .areas = areas};
    if (!nrm_core_succeeded(call, nrm_face_normals(&batch, nrm_input_f32(world->positions), faces,
                                                   &call->options.computing, NULL))) {
        return false;
    }
    for (size_t corner = 0; corner < 3 * batch.face_count; corner++) {
        const size_t vertex = indices[corner];
        borne_out[vertex] = borne_out[vertex] || nrm_dot(get_floats(world->normals + 3 * vertex),
                                                         get_floats(normals + corner / 3 * 3)) > 0;
    }
    for (size_t i = 0; i < batch.face_count; i++) {
        shown->area += areas[i];
    }
    return true;
}

bool nrm_survey_subject(io_call *call, subject *shown) {
    if (shown->borne_out) {
        return true;
    }
    shown->borne_out = nrm_new_array(call, shown->scene.vertex_count, sizeof *shown->borne_out);
    bool surveyed = shown->borne_out;
    for (size_t first = 0; surveyed && first < shown->scene.triangle_count; first += BATCH) {
        surveyed = survey_batch(call, shown, first);
    }
    return surveyed;
}

double nrm_line_length(const subject *shown) {
    if (shown->view->line_length > 0) {
        return shown->view->line_length;
    }
    const double count =
        fmin((double)shown->view->most_lines, (double)shown->complete.model.mesh.vertex_count);
    const double spacing = sqrt(shown->area / fmax(count, 1));
    return shown->scene.scale * fmin(fmax(1.25 * spacing, 0.02), 0.4);
}
