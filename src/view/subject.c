/* From a model's faces and corners to a scene's triangles and vertices. */
#include "subject.h"
#include "src/io/model.h"

/* A corner looks through this many of its vertex's copies, or a fan would take quadratic time. */
enum { MOST_COMPARED = 16 };

/* The copies of each of the model's vertices, newest first. Links count from 1. */
typedef struct builder {
    subject *result;
    const nrm_model *model;
    nrm_triangulation triangles;
    nrm_attribute colors;
    uint32_t *newest, *older;
    bool with_uvs, with_lightmap_uvs;
    bool per_vertex; /* no attribute differs between the corners of a vertex */
} builder;

static const size_t triangles_ahead = 8;

/* In `newest`, for a vertex that cannot be drawn. */
static const uint32_t not_finite = UINT32_MAX;

/* For two corners of one vertex. The first is far away in memory, so it is read only if need be. */
static inline bool same_values(const nrm_model *model, const nrm_attribute *attribute, size_t width,
                               const uint32_t *a, size_t b) {
    if (!attribute->indices) {
        return true;
    }
    const double *first = values_at(model, attribute, width, *a);
    const double *second = values_at(model, attribute, width, b);
    return first == second || memcmp(first, second, width * sizeof *first) == 0;
}

static inline bool suits(const builder *work, size_t vertex, size_t corner) {
    const nrm_model *model = work->model;
    const subject *result = work->result;
    const uint32_t *first = &result->corners[vertex];
    return (!result->scene.tangents || same_tangent(result->scene.tangents + 4 * vertex,
                                                    result->complete.tangents + 4 * corner)) &&
           same_values(model, &model->normals, 3, first, corner) &&
           same_values(model, &work->colors, 4, first, corner) &&
           (!work->with_uvs || same_values(model, &model->uvs, 2, first, corner)) &&
           (!work->with_lightmap_uvs || same_values(model, &model->lightmap_uvs, 2, first, corner));
}

static inline uint32_t vertex_for(const builder *work, uint32_t original, size_t corner) {
    subject *result = work->result;
    uint32_t link = work->newest[original];
    for (size_t tried = 0; link && tried < MOST_COMPARED; tried++, link = work->older[link - 1]) {
        if (work->per_vertex || suits(work, link - 1, corner)) {
            return link - 1;
        }
    }
    const uint32_t vertex = (uint32_t)result->scene.vertex_count++;
    result->corners[vertex] = (uint32_t)corner;
    if (result->scene.tangents) {
        memcpy(result->scene.tangents + 4 * (size_t)vertex, result->complete.tangents + 4 * corner,
               4 * sizeof(float));
    }
    work->older[vertex] = work->newest[original];
    work->newest[original] = vertex + 1;
    return vertex;
}

/* Unless this is inlined, gcc takes it to do nothing. */
__attribute__((always_inline)) static inline void prefetch(const builder *work,
                                                           const uint32_t *originals) {
    for (size_t i = 0; i < 3; i++) {
        const size_t link = work->newest[originals[3 * triangles_ahead + i]];
        __builtin_prefetch(&work->newest[originals[6 * triangles_ahead + i]]);
        __builtin_prefetch(work->result->scene.tangents +
                           4 * (link && link != not_finite ? link - 1 : 0));
    }
}

/* Adds the triangles from `triangle` on that belong to faces before `end_face`, and returns the
 * next one. */
static size_t add_triangles(const builder *work, size_t triangle, size_t end_face) {
    scene *world = &work->result->scene;
    const nrm_triangulation *all = &work->triangles;
    for (; triangle < all->mesh.face_count && nrm_triangle_face(all, triangle) < end_face;
         triangle++) {
        const uint32_t *originals = (const uint32_t *)all->mesh.indices + 3 * triangle;
        if (work->result->scene.tangents && triangle + 2 * triangles_ahead < all->mesh.face_count) {
            prefetch(work, originals);
        }
        if (work->newest[originals[0]] == not_finite || work->newest[originals[1]] == not_finite ||
            work->newest[originals[2]] == not_finite) {
            continue;
        }
        uint32_t *indices = world->indices + 3 * world->triangle_count++;
        for (size_t i = 0; i < 3; i++) {
            indices[i] = vertex_for(work, originals[i], nrm_triangle_corner(all, triangle, i));
        }
    }
    return triangle;
}

/* A run becomes a range for each of a level's groups that it reaches into. A level's nodes are its
 * groups, so its parts are its materials. */
static size_t add_run(const builder *work, size_t triangle, const nrm_run *run, size_t end_face,
                      size_t *group) {
    const nrm_level *level = work->result->view->level;
    scene *world = &work->result->scene;
    const char *part = run->object ? run->object : run->group;
    for (size_t face = run->first_face; face < end_face;) {
        size_t end = end_face;
        if (level) {
            while (face >= (end = (size_t)level->groups[*group].faces.first +
                                  level->groups[*group].faces.count)) {
                ++*group;
            }
            end = end < end_face ? end : end_face;
        }
        const size_t first = world->triangle_count;
        triangle = add_triangles(work, triangle, end);
        if (world->triangle_count > first) {
            world->ranges[world->range_count++] = (scene_range){
                first,
                world->triangle_count - first,
                nrm_first_corner(&work->model->mesh, face),
                part && !level ? part : run->material,
                world->materials + (nrm_material_of(work->model, run) ? run->material_number : 0),
                *group};
        }
        face = end;
    }
    return triangle;
}

static void add_ranges(io_call *call, const builder *work) {
    const nrm_model *model = work->model;
    const scene *world = &work->result->scene;
    size_t triangle = 0;
    size_t group = 0;
    for (size_t i = 0; i <= model->run_count; i++) {
        triangle = add_run(
            work, triangle, i ? &model->runs[i - 1] : &(const nrm_run){0},
            i < model->run_count ? model->runs[i].first_face : model->mesh.face_count, &group);
    }
    if (world->triangle_count < triangle) {
        nrm_warn(call, "%zu triangles are not drawn, since a position of each is not finite",
                 triangle - world->triangle_count);
    }
}

static bool uses_uvs(const nrm_model *model, needs wanted) {
    return model->uvs.values && (wanted.maps || wanted.colors);
}

static bool build_triangles(io_call *call, subject *result, needs wanted, nrm_attribute colors) {
    const nrm_model *model = &result->complete.model;
    const nrm_level *level = result->view->level;
    builder work = {.result = result,
                    .model = model,
                    .colors = colors,
                    .with_uvs = uses_uvs(model, wanted),
                    .with_lightmap_uvs = wanted.colors};
    work.per_vertex = !model->normals.indices && !result->complete.tangents && !colors.indices &&
                      !(work.with_uvs && model->uvs.indices) &&
                      !(work.with_lightmap_uvs && model->lightmap_uvs.indices);
    if (!nrm_triangulate(call, model, &work.triangles)) {
        return false;
    }
    const size_t most_vertices =
        work.per_vertex ? model->mesh.vertex_count : 3 * work.triangles.mesh.face_count;
    if (most_vertices >= NRM_MAX_COUNT) {
        nrm_fail(call, NRM_IO_ERROR_CONTENT, "there are too many vertices to draw");
    } else {
        work.newest = nrm_new_array(call, model->mesh.vertex_count, sizeof *work.newest);
        work.older = nrm_new_array(call, most_vertices, sizeof *work.older);
        result->corners = nrm_new_array(call, most_vertices, sizeof *result->corners);
        result->scene.tangents = result->complete.tangents
                                     ? nrm_new_array(call, most_vertices, 4 * sizeof(float))
                                     : NULL;
        result->scene.indices =
            nrm_new_array(call, work.triangles.mesh.face_count, 3 * sizeof(uint32_t));
        result->scene.ranges = nrm_new_array(
            call, model->run_count + 1 + (level ? level->group_count : 0), sizeof(scene_range));
    }
    if (call->status == NRM_IO_OK) {
        for (size_t vertex = 0; vertex < model->mesh.vertex_count; vertex++) {
            work.newest[vertex] =
                nrm_is_finite(nrm_get_xyz(model->positions, vertex)) ? 0 : not_finite;
        }
        add_ranges(call, &work);
    }
    free(work.newest);
    free(work.older);
    nrm_triangulation_release(&work.triangles);
    free(result->complete.tangents); /* the scene has them now */
    result->complete.tangents = NULL;
    return call->status == NRM_IO_OK;
}

/* Only vertices that are drawn count, so a stray one cannot push the rest out of sight. */
static void fit_cube(subject *result) {
    scene *world = &result->scene;
    nrm_box box = nrm_empty_box();
    for (size_t vertex = 0; vertex < world->vertex_count; vertex++) {
        box = nrm_box_with(box, position_at(&result->complete.model, result->corners[vertex]));
    }
    if (world->vertex_count) {
        world->origin = nrm_box_centre(box);
        world->scale = nrm_larger(nrm_largest_component(nrm_sub(box.high, world->origin)),
                                  nrm_largest_component(nrm_sub(box.low, world->origin)));
    }
    world->scale = world->scale > 0 ? world->scale : 1;
}

/* For each of the scene's vertices. */
static float *uvs_of(io_call *call, const subject *shown, const nrm_attribute *attribute) {
    float *uvs = nrm_new_array(call, shown->scene.vertex_count, 2 * sizeof *uvs);
    for (size_t i = 0; uvs && i < 2 * shown->scene.vertex_count; i++) {
        const double coordinate =
            values_at(&shown->complete.model, attribute, 2, shown->corners[i / 2])[i % 2];
        uvs[i] = fabs(coordinate) < 1e30 ? (float)coordinate : 0;
    }
    return uvs;
}

static float *colors_of(io_call *call, const subject *shown, const nrm_attribute *attribute) {
    const nrm_model *model = &shown->complete.model;
    float *colors = nrm_new_array(call, shown->scene.vertex_count, 3 * sizeof *colors);
    for (size_t i = 0; colors && i < 3 * shown->scene.vertex_count; i++) {
        const double *color = values_at(model, attribute, 4, shown->corners[i / 3]);
        colors[i] = (float)nrm_srgb_to_linear(bounded(color[i % 3], 1));
    }
    return colors;
}

static bool build_vertices(io_call *call, subject *result, needs wanted, nrm_attribute colors) {
    const nrm_model *model = &result->complete.model;
    scene *world = &result->scene;
    world->positions = nrm_new_array(call, world->vertex_count, 3 * sizeof(float));
    world->normals = nrm_new_array(call, world->vertex_count, 3 * sizeof(float));
    world->uvs = uses_uvs(model, wanted) ? uvs_of(call, result, &model->uvs) : NULL;
    world->lightmap_uvs = wanted.colors && model->lightmap_uvs.values
                              ? uvs_of(call, result, &model->lightmap_uvs)
                              : NULL;
    world->colors = colors.values ? colors_of(call, result, &colors) : NULL;
    if (call->status != NRM_IO_OK) {
        return false;
    }
    fit_cube(result);
    for (size_t vertex = 0; vertex < world->vertex_count; vertex++) {
        const size_t corner = result->corners[vertex];
        set_floats(world->positions + 3 * vertex, scene_point(world, position_at(model, corner)));
        set_floats(world->normals + 3 * vertex, unit_normal_at(model, corner));
    }
    return true;
}

bool nrm_prepare_subject(io_call *call, const nrm_model *model, const nrm_view_options *view,
                         needs wanted, subject *result) {
    *result = (subject){.view = view};
    const bool with_tangents = wanted.maps && nrm_view_has_normal_map(model, view);
    const nrm_attribute colors = wanted.colors ? nrm_colors_of(call, model) : (nrm_attribute){0};
    const bool ready = nrm_complete_model(call, model, view, with_tangents, &result->complete) &&
                       nrm_prepare_materials(call, result, wanted) &&
                       build_triangles(call, result, wanted, colors) &&
                       build_vertices(call, result, wanted, colors);
    free((void *)colors.indices);
    return ready;
}

void nrm_release_subject(subject *shown) {
    scene *world = &shown->scene;
    nrm_release_materials(shown);
    free(world->positions);
    free(world->normals);
    free(world->tangents);
    free(world->colors);
    free(world->uvs);
    free(world->lightmap_uvs);
    free(world->indices);
    free(world->ranges);
    free(shown->corners);
    free(shown->borne_out);
    nrm_release_complete_model(&shown->complete);
}
