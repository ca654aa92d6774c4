/* Writing any model as glTF: a node for each part, and a primitive for each of its materials. */
#include "../formats.h"
#include "../srgb.h"
#include "gltf.h"
#include "primitive.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { OBJECT, GROUP, MATERIAL, LEVELS };

/* A run, and the first that has its object, that has its group too, and its material too. */
typedef struct ranked_run {
    uint32_t firsts[LEVELS];
    uint32_t number;
} ranked_run;

typedef struct run_range {
    const ranked_run *begin, *end;
} run_range;

typedef struct conversion {
    gltf_builder builder;
    const nrm_model *model;
    nrm_attribute colors; /* linear RGBA */
    nrm_triangulation triangles;
    const nrm_run *runs; /* the model's, or one that says nothing */
    size_t run_count;
    json_t *materials; /* the index of each that has been added, by its key */
    nrm_vector origin;
    bool whole;      /* one primitive has every triangle and every vertex */
    array picked;    /* otherwise, uint32_t: the triangles of the part or the primitive in hand */
    uint32_t *marks; /* a zero for each vertex */
} conversion;

typedef struct extent {
    nrm_box box;
    bool finite, exact; /* every coordinate is finite; is a float */
} extent;

static void extend(extent *bounds, nrm_vector point) {
    bounds->box = nrm_box_with(bounds->box, point);
    bounds->finite &= nrm_is_finite(point);
    bounds->exact &=
        (float)point.x == point.x && (float)point.y == point.y && (float)point.z == point.z;
}

/* A new origin for points that lie more than `ratio` times their size from `origin`, and so would
 * lose that much precision as floats. It is a round number, which a float too can often hold. */
static nrm_vector origin_for(const extent *bounds, nrm_vector origin, double ratio) {
    const nrm_vector centre = nrm_box_centre(bounds->box);
    const double size = nrm_largest_component(nrm_sub(bounds->box.high, bounds->box.low));
    if (bounds->exact) {
        return (nrm_vector){0, 0, 0};
    }
    if (!(size > 0 && nrm_largest_component(nrm_sub(centre, origin)) > ratio * size)) {
        return origin;
    }
    const double step = ldexp(1, ilogb(size) - 1);
    return (nrm_vector){centre.x - remainder(centre.x, step), centre.y - remainder(centre.y, step),
                        centre.z - remainder(centre.z, step)};
}

static bool fits_floats(conversion *job, const extent *bounds) {
    const double largest =
        fmax(nrm_largest_component(bounds->box.low), nrm_largest_component(bounds->box.high));
    const bool empty = bounds->box.low.x > bounds->box.high.x;
    return empty || bounds->exact || (largest <= FLT_MAX && largest >= FLT_MIN / FLT_EPSILON) ||
           largest == 0 ||
           nrm_fail(
               job->builder.call, NRM_IO_ERROR_ARGUMENT,
               "glTF's floats cannot hold coordinates of %g; scale the model, or write OBJ or PLY",
               largest);
}

static size_t first_triangle_of(const conversion *job, size_t run) {
    const nrm_mesh *mesh = &job->model->mesh;
    const size_t face = !run                   ? 0
                        : run < job->run_count ? job->runs[run].first_face
                                               : mesh->face_count;
    return nrm_first_corner(mesh, face) - 2 * face;
}

/* Lists the triangles of some runs, and widens the bounds by them. Returns how many there are. */
static size_t pick_triangles(conversion *job, run_range runs, extent *bounds) {
    job->picked.count = 0;
    for (; runs.begin < runs.end; runs.begin++) {
        const size_t run = runs.begin->number;
        const size_t end = first_triangle_of(job, run + 1);
        size_t triangle = first_triangle_of(job, run);
        if (!nrm_reserve(&(reader){.call = job->builder.call}, &job->picked, end - triangle,
                         sizeof(uint32_t))) {
            return 0;
        }
        for (; triangle < end; triangle++) {
            bounds->finite = true;
            for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
                extend(bounds,
                       nrm_get_xyz(job->model->positions, vertex_at(&job->triangles.mesh, corner)));
            }
            if (bounds->finite) {
                ((uint32_t *)job->picked.items)[job->picked.count++] = (uint32_t)triangle;
            } else {
                nrm_list_phrase(&job->builder.losses, "faces with a position that is not finite");
            }
        }
    }
    return job->picked.count;
}

/* What runs of one object, group or material have in common. `room` may hold it. */
static const char *key_of(const conversion *job, size_t number, size_t level,
                          char room[DECIMAL_SIZE + 1]) {
    const nrm_run *run = &job->runs[number];
    if (level == MATERIAL && nrm_material_of(job->model, run)) {
        *room = '\n';
        *nrm_print_integer(room + 1, run->material_number) = '\0';
        return room;
    }
    const char *name = level == OBJECT ? run->object : level == GROUP ? run->group : run->material;
    return name ? name : "";
}

static bool is_drawing(const nrm_model *model) {
    return model->source && model->source->format && model->source->format->two_sided;
}

/* Sets the primitive's material, and returns whether that has a texture. */
static bool use_material(conversion *job, json_t *primitive, size_t number) {
    char room[DECIMAL_SIZE + 1];
    const char *key = key_of(job, number, MATERIAL, room);
    const nrm_run *run = &job->runs[number];
    const nrm_material *known = nrm_material_of(job->model, run);
    nrm_material material = known ? *known : nrm_plain_material();
    material.name = material.name ? material.name : run->material;
    material.double_sided |= is_drawing(job->model);
    if (!known && material.double_sided && !job->colors.values) {
        nrm_set_xyz(material.base_color, 0, (nrm_vector){BLANK_ALBEDO, BLANK_ALBEDO, BLANK_ALBEDO});
    }
    const bool is_needed = key[0] || material.double_sided;
    if (is_needed && !json_object_get(job->materials, key)) {
        const size_t index = nrm_gltf_add_material(&job->builder, &material);
        nrm_gltf_shelve(&job->builder.shelf, GLTF_MATERIALS, index);
        nrm_gltf_set_index(&job->builder, job->materials, key, index);
    }
    if (is_needed) {
        nrm_gltf_set(&job->builder, primitive, "material",
                     json_copy(json_object_get(job->materials, key)));
    }
    return nrm_gltf_is_textured(&material);
}

/* No origin suits small faces that lie far apart. A sample of the triangles tells whether rounding
 * bends more than a stray few. */
static void note_rounding(gltf_builder *builder, const gltf_vertices *vertices, nrm_vector origin) {
    const size_t step = vertices->triangle_count / 4096 + 1;
    size_t bent = 0;
    for (size_t triangle = 0; triangle < vertices->triangle_count; triangle += step) {
        nrm_box box = nrm_empty_box();
        double shift = 0;
        for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            const nrm_vector exact =
                nrm_sub(position_at(vertices->model, model_corner(vertices, corner)), origin);
            float rounded[3];
            set_floats(rounded, exact);
            shift = fmax(shift, nrm_largest_component(nrm_sub(exact, get_floats(rounded))));
            box = nrm_box_with(box, exact);
        }
        const double size = nrm_largest_component(nrm_sub(box.high, box.low));
        bent += size > 0 && shift > size / 100;
    }
    nrm_list_phrase_if(&builder->losses, 100 * bent * step > vertices->triangle_count,
                       "the precision of small faces far apart");
}

static void add_primitive(conversion *job, json_t *mesh, run_range runs, nrm_vector origin) {
    const size_t count =
        job->whole ? job->triangles.mesh.face_count : pick_triangles(job, runs, &(extent){0});
    gltf_vertices vertices = {job->builder.call, job->model, &job->triangles, job->picked.items,
                              .triangle_count = count};
    if (count && (job->whole ? nrm_gltf_take_range(&vertices, 0, job->model->mesh.vertex_count)
                             : nrm_gltf_take_used(&vertices, job->marks))) {
        size_t index;
        json_t *primitive = nrm_gltf_add(&job->builder, mesh, "primitives", &index);
        const bool textured = use_material(job, primitive, runs.begin->number);
        nrm_gltf_fill_primitive(&job->builder, primitive, &vertices, &job->colors, origin,
                                textured);
        note_rounding(&job->builder, &vertices, origin);
        nrm_gltf_fold(&job->builder.shelf, json_object_get(mesh, "primitives"), index);
    }
    nrm_gltf_free_vertices(&vertices);
}

static void add_to_scene(gltf_builder *builder, size_t node) {
    json_t *scene = json_array_get(json_object_get(builder->shelf.root, "scenes"), 0);
    (void)nrm_gltf_append(builder, scene, "nodes", json_integer((json_int_t)node));
}

/* Takes from the start of `runs` those that agree at a level. */
static run_range take_alike(run_range *runs, size_t level) {
    const ranked_run *first = runs->begin;
    while (runs->begin < runs->end && runs->begin->firsts[level] == first->firsts[level]) {
        runs->begin++;
    }
    return (run_range){first, runs->begin};
}

static void add_part(conversion *job, run_range part) {
    gltf_builder *builder = &job->builder;
    const char *object = key_of(job, part.begin->number, OBJECT, NULL);
    const char *group = key_of(job, part.begin->number, GROUP, NULL);
    extent bounds = {nrm_empty_box(), true, true};
    const size_t count = job->whole ? 1 : pick_triangles(job, part, &bounds);
    if (!count || !building(builder)) {
        return;
    }
    /* Parts share an origin where they can, so that no cracks open between them. */
    const nrm_vector origin = job->whole ? job->origin : origin_for(&bounds, job->origin, 1024);
    size_t index;
    json_t *mesh = nrm_gltf_add(builder, builder->shelf.root, "meshes", &index);
    nrm_gltf_set_name(builder, mesh, group[0] ? group : object[0] ? object : NULL);
    while (part.begin < part.end) {
        add_primitive(job, mesh, take_alike(&part, MATERIAL), origin);
    }
    nrm_gltf_shelve(&builder->shelf, GLTF_MESHES, index);
    size_t node_index;
    json_t *node = nrm_gltf_add(builder, builder->shelf.root, "nodes", &node_index);
    nrm_gltf_set_name(builder, node, object[0] ? object : group[0] ? group : NULL);
    nrm_gltf_set_index(builder, node, "mesh", index);
    if (nrm_largest_component(origin) > 0) {
        nrm_gltf_set(builder, node, "translation",
                     json_pack("[fff]", origin.x, origin.y, origin.z));
    }
    nrm_gltf_shelve(&builder->shelf, GLTF_NODES, node_index);
    add_to_scene(builder, node_index);
}

typedef struct ranking {
    const conversion *job;
    size_t level; /* the firsts above it are known */
} ranking;

static int compare_keys(const ranked_run *a, const ranked_run *b, const ranking *by) {
    for (size_t level = 0; level < by->level; level++) {
        if (a->firsts[level] != b->firsts[level]) {
            return a->firsts[level] < b->firsts[level] ? -1 : 1;
        }
    }
    char rooms[2][DECIMAL_SIZE + 1];
    return by->level == LEVELS ? 0
                               : strcmp(key_of(by->job, a->number, by->level, rooms[0]),
                                        key_of(by->job, b->number, by->level, rooms[1]));
}

static int compare_runs(const void *first, const void *second, void *by) {
    const ranked_run *a = first;
    const ranked_run *b = second;
    const int order = compare_keys(a, b, by);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* Sorts the runs by object, group and material, each in the order of its first use. */
static run_range sort_runs(conversion *job) {
    ranked_run *runs = nrm_gltf_allocate(&job->builder, job->run_count, sizeof *runs);
    if (!runs) {
        return (run_range){0};
    }
    for (uint32_t i = 0; i < job->run_count; i++) {
        runs[i].number = i;
        nrm_list_phrase_if(&job->builder.losses,
                           job->runs[i].smoothing_group && !job->model->normals.values,
                           "smoothing groups");
    }
    for (ranking by = {job, OBJECT}; by.level <= LEVELS; by.level++) {
        qsort_r(runs, job->run_count, sizeof *runs, compare_runs, &by);
        for (size_t i = 0; by.level < LEVELS && i < job->run_count; i++) {
            const bool follows = i && compare_keys(&runs[i - 1], &runs[i], &by) == 0;
            runs[i].firsts[by.level] = follows ? runs[i - 1].firsts[by.level] : runs[i].number;
        }
    }
    return (run_range){runs, runs + job->run_count};
}

/* Only the vertices that faces use count: one left at the origin is common in a survey. Returns
 * whether that is all of them. */
static bool choose_origin(conversion *job, extent *all) {
    const nrm_mesh *mesh = &job->triangles.mesh;
    job->marks = nrm_gltf_allocate(&job->builder, mesh->vertex_count, sizeof *job->marks);
    for (size_t corner = 0; job->marks && corner < 3 * mesh->face_count; corner++) {
        job->marks[vertex_at(mesh, corner)] = 1;
    }
    extent parts[2] = {*all, *all}; /* unused and used */
    bool all_used = true;
    for (size_t vertex = 0; job->marks && vertex < mesh->vertex_count; vertex++) {
        extend(&parts[job->marks[vertex]], nrm_get_xyz(job->model->positions, vertex));
        all_used &= job->marks[vertex];
        job->marks[vertex] = 0;
    }
    job->origin = origin_for(&parts[1], (nrm_vector){0, 0, 0}, 16);
    *all = (extent){nrm_box_with(nrm_box_with(parts[1].box, parts[0].box.low), parts[0].box.high),
                    parts[0].finite && parts[1].finite, parts[0].exact && parts[1].exact};
    return all_used;
}

static void add_parts(conversion *job) {
    extent bounds = {nrm_empty_box(), true, true};
    const bool all_used = choose_origin(job, &bounds);
    run_range runs = sort_runs(job);
    job->whole =
        runs.end && !runs.end[-1].firsts[MATERIAL] && bounds.finite && job->model->mesh.face_count;
    nrm_list_phrase_if(&job->builder.losses, !job->whole && !all_used,
                       "vertices that no face uses");
    (void)fits_floats(job, &bounds);
    while (runs.begin != runs.end && building(&job->builder)) {
        add_part(job, take_alike(&runs, GROUP));
    }
}

/* A drawing's faces have a material, so the grey of those without a colour must be stated. */
static nrm_attribute linear_colors(gltf_builder *builder, const nrm_model *model) {
    nrm_attribute colors = nrm_colors_of(builder->call, model);
    double *linear =
        colors.values ? nrm_gltf_allocate(builder, colors.count, 4 * sizeof *linear) : NULL;
    nrm_colors_to_linear(colors.values, linear, linear ? colors.count : 0);
    for (size_t i = 0; linear && is_drawing(model) && i < 4 * colors.count; i++) {
        linear[i] = i % 4 < 3 && isnan(colors.values[i]) ? BLANK_ALBEDO : linear[i];
    }
    colors.values = linear;
    return colors;
}

/* One node above all others takes the model to y up and metres, so its own numbers stay exact. */
static void stand_upright(gltf_builder *builder, const nrm_source *source) {
    const affine map = nrm_upright(source, &builder->call->options);
    json_t *scene = json_array_get(json_object_get(builder->shelf.root, "scenes"), 0);
    json_t *children = json_object_get(scene, "nodes");
    if (!children || map.y.y == 1) {
        return;
    }
    size_t index;
    json_t *node = nrm_gltf_add(builder, builder->shelf.root, "nodes", &index);
    nrm_gltf_set(builder, node, "matrix",
                 json_pack("[ffff ffff ffff ffff]", map.x.x, map.x.y, map.x.z, 0.0, map.y.x,
                           map.y.y, map.y.z, 0.0, map.z.x, map.z.y, map.z.z, 0.0, 0.0, 0.0, 0.0,
                           1.0));
    nrm_gltf_set(builder, node, "children", json_incref(children));
    nrm_gltf_set(builder, scene, "nodes", json_pack("[I]", (json_int_t)index));
}

void nrm_gltf_write(writer *out, const nrm_model *model) {
    static const nrm_run plain;
    conversion job = {.builder = nrm_gltf_begin(out->call),
                      .model = model,
                      .runs = model->run_count ? model->runs : &plain,
                      .run_count = model->run_count ? model->run_count : 1,
                      .materials = json_object()};
    nrm_gltf_set_index(&job.builder, job.builder.shelf.root, "scene", 0);
    (void)nrm_gltf_add(&job.builder, job.builder.shelf.root, "scenes", NULL);
    job.colors = linear_colors(&job.builder, model);
    nrm_list_phrase_if(&job.builder.losses, model->colors && model->face_colors, FACE_COLORS);
    if (nrm_triangulate(out->call, model, &job.triangles)) {
        add_parts(&job);
    }
    for (size_t i = 0; i < model->light_count; i++) {
        add_to_scene(&job.builder, nrm_gltf_add_light(&job.builder, &model->lights[i]));
    }
    stand_upright(&job.builder, model->source);
    nrm_drop_phrase(&out->losses, DRAWING_UNIT);
    nrm_triangulation_release(&job.triangles);
    nrm_gltf_finish(&job.builder, out);
    free((void *)job.colors.indices);
    free(job.picked.items);
    json_decref(job.materials);
    nrm_gltf_release(&job.builder);
}
