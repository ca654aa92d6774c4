/* Writing any model as glTF: a node for each part, and a primitive for each of its materials. */
#include "gltf.h"
#include "primitive.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct conversion {
    gltf_builder builder;
    const nrm_model *model;
    nrm_attribute colors; /* RGBA */
    nrm_triangulation triangles;
    const nrm_run *runs; /* the model's, or one that says nothing */
    size_t run_count;
    json_t *materials; /* the index of each that has been added, by its key */
    nrm_vector origin;
    bool whole;       /* one primitive has every triangle and every vertex */
    uint32_t *picked; /* otherwise, room for the numbers of all triangles */
    uint32_t *marks;  /* a zero for each vertex */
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
static size_t pick_triangles(conversion *job, const json_t *runs, extent *bounds) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const size_t run = (size_t)json_integer_value(json_array_get(runs, i));
        const size_t end = first_triangle_of(job, run + 1);
        for (size_t triangle = first_triangle_of(job, run); triangle < end; triangle++) {
            bounds->finite = true;
            for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
                extend(bounds,
                       nrm_get_xyz(job->model->positions, vertex_at(&job->triangles.mesh, corner)));
            }
            if (bounds->finite) {
                job->picked[count++] = (uint32_t)triangle;
            } else {
                nrm_list_phrase(&job->builder.losses, "faces with a position that is not finite");
            }
        }
    }
    return count;
}

/* What runs of one material have in common. `room` may hold it. */
static const char *material_key(const nrm_model *model, const nrm_run *run, char room[16]) {
    (void)snprintf(room, 16, "\n%u", run->material_number);
    return nrm_material_of(model, run) ? room : run->material ? run->material : "";
}

/* Sets the primitive's material, and returns whether that has a texture. */
static bool use_material(conversion *job, json_t *primitive, const char *key, const nrm_run *run) {
    const nrm_material *known = nrm_material_of(job->model, run);
    nrm_material material = known ? *known : nrm_plain_material();
    material.name = material.name ? material.name : run->material;
    if (key[0] && !json_object_get(job->materials, key)) {
        nrm_gltf_set_index(&job->builder, job->materials, key,
                           nrm_gltf_add_material(&job->builder, &material));
    }
    if (key[0]) {
        nrm_gltf_set(&job->builder, primitive, "material",
                     json_copy(json_object_get(job->materials, key)));
    }
    return material.base_color_texture.bytes || material.emissive_texture.bytes ||
           material.normal_texture.bytes;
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

static void add_primitive(conversion *job, json_t *mesh, const char *key, const json_t *runs,
                          nrm_vector origin) {
    gltf_vertices vertices = {job->builder.call, job->model, &job->triangles,
                              .picked = job->picked};
    vertices.triangle_count =
        job->whole ? job->triangles.mesh.face_count : pick_triangles(job, runs, &(extent){0});
    if (vertices.triangle_count &&
        (job->whole ? nrm_gltf_take_range(&vertices, 0, job->model->mesh.vertex_count)
                    : nrm_gltf_take_used(&vertices, job->marks))) {
        json_t *primitive = nrm_gltf_add(&job->builder, mesh, "primitives", NULL);
        const nrm_run *run = &job->runs[json_integer_value(json_array_get(runs, 0))];
        const bool textured = use_material(job, primitive, key, run);
        nrm_gltf_fill_primitive(&job->builder, primitive, &vertices, &job->colors, origin,
                                textured);
        note_rounding(&job->builder, &vertices, origin);
    }
    nrm_gltf_free_vertices(&vertices);
}

static void add_to_scene(gltf_builder *builder, size_t node) {
    json_t *scene = json_array_get(json_object_get(builder->root, "scenes"), 0);
    (void)nrm_gltf_append(builder, scene, "nodes", json_integer((json_int_t)node));
}

/* `part` has the runs of each material. */
static void add_part(conversion *job, const char *object, const char *group, json_t *part) {
    gltf_builder *builder = &job->builder;
    const char *key;
    json_t *runs;
    extent bounds = {nrm_empty_box(), true, true};
    size_t count = job->whole;
    json_object_foreach(part, key, runs) {
        count += job->whole ? 0 : pick_triangles(job, runs, &bounds);
    }
    if (!count || !building(builder)) {
        return;
    }
    /* Parts share an origin where they can, so that no cracks open between them. */
    const nrm_vector origin = job->whole ? job->origin : origin_for(&bounds, job->origin, 1024);
    size_t index;
    json_t *mesh = nrm_gltf_add(builder, builder->root, "meshes", &index);
    nrm_gltf_set_name(builder, mesh, group[0] ? group : object[0] ? object : NULL);
    json_object_foreach(part, key, runs) {
        add_primitive(job, mesh, key, runs, origin);
    }
    size_t node_index;
    json_t *node = nrm_gltf_add(builder, builder->root, "nodes", &node_index);
    nrm_gltf_set_name(builder, node, object[0] ? object : group[0] ? group : NULL);
    nrm_gltf_set_index(builder, node, "mesh", index);
    if (nrm_largest_component(origin) > 0) {
        nrm_gltf_set(builder, node, "translation",
                     json_pack("[fff]", origin.x, origin.y, origin.z));
    }
    add_to_scene(builder, node_index);
}

/* Sorts the runs' numbers by object, group and material, in the order of their first use. Returns
 * how many lists that makes. */
static size_t sort_runs(conversion *job, json_t *objects) {
    size_t count = 0;
    for (size_t i = 0; i < job->run_count && building(&job->builder); i++) {
        const nrm_run *run = &job->runs[i];
        char room[16];
        json_t *object = nrm_gltf_inner(&job->builder, objects, run->object ? run->object : "");
        json_t *part = nrm_gltf_inner(&job->builder, object, run->group ? run->group : "");
        count += nrm_gltf_append(&job->builder, part, material_key(job->model, run, room),
                                 json_integer((json_int_t)i)) == 0;
        if (run->smoothing_group && !job->model->normals.values) {
            nrm_list_phrase(&job->builder.losses, "smoothing groups");
        }
    }
    return count;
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
    json_t *objects = json_object();
    job->whole = sort_runs(job, objects) == 1 && bounds.finite && job->model->mesh.face_count;
    if (!job->whole) {
        job->picked =
            nrm_gltf_allocate(&job->builder, job->triangles.mesh.face_count, sizeof *job->picked);
        nrm_list_phrase_if(&job->builder.losses, !all_used, "vertices that no face uses");
    }
    const char *object;
    json_t *groups;
    json_object_foreach(fits_floats(job, &bounds) && building(&job->builder) ? objects : NULL,
                        object, groups) {
        const char *group;
        json_t *part;
        json_object_foreach(groups, group, part) {
            add_part(job, object, group, part);
        }
    }
    json_decref(objects);
}

/* glTF colours only vertices, so those between faces of different colours get copies. */
static nrm_attribute colors_of(gltf_builder *builder, const nrm_model *model) {
    const nrm_mesh *mesh = &model->mesh;
    if (model->colors || !model->face_colors) {
        if (model->face_colors) {
            nrm_list_phrase(&builder->losses, FACE_COLORS);
        }
        return (nrm_attribute){model->colors, mesh->vertex_count, NULL};
    }
    uint32_t *faces =
        nrm_gltf_allocate(builder, nrm_first_corner(mesh, mesh->face_count), sizeof *faces);
    for (size_t face = 0, corner = 0; faces && face < mesh->face_count; face++) {
        while (corner < nrm_first_corner(mesh, face + 1)) {
            faces[corner++] = (uint32_t)face;
        }
    }
    return (nrm_attribute){model->face_colors, mesh->face_count, faces};
}

void nrm_gltf_write(writer *out, const nrm_model *model) {
    static const nrm_run plain;
    conversion job = {.builder = nrm_gltf_begin(out->call),
                      .model = model,
                      .runs = model->run_count ? model->runs : &plain,
                      .run_count = model->run_count ? model->run_count : 1,
                      .materials = json_object()};
    nrm_gltf_set_index(&job.builder, job.builder.root, "scene", 0);
    (void)nrm_gltf_add(&job.builder, job.builder.root, "scenes", NULL);
    job.colors = colors_of(&job.builder, model);
    if (nrm_triangulate(out->call, model, &job.triangles)) {
        add_parts(&job);
    }
    for (size_t i = 0; i < model->light_count; i++) {
        add_to_scene(&job.builder, nrm_gltf_add_light(&job.builder, &model->lights[i]));
    }
    nrm_triangulation_release(&job.triangles);
    nrm_gltf_finish(&job.builder, out);
    json_decref(job.materials);
    nrm_gltf_release(&job.builder);
}
