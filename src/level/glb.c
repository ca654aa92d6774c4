/* A compiled level as a GLB file: the stored level, the atlases, and a node for each group. */
#include "format.h"
#include "job.h"
#include "src/io/gltf/primitive.h"

#include <stdio.h>

enum { LINEAR_FILTER = 9729 };

typedef struct document {
    gltf_builder builder;
    const level_job *job;
    bool baked;        /* the atlases take the place of the materials */
    size_t *textures;  /* for each page */
    json_t *materials; /* the index of each that has been added, by its page and its look */
    nrm_vector origin;

    /* The faces as a model in which corner i has vector i of each attribute. */
    nrm_model model;
    nrm_triangulation triangles;
    nrm_attribute colors;
    uint32_t *numbers; /* 0, 1, 2... */
    uint32_t *marks;   /* a zero for each vertex */
} document;

/* Corners of one chart at one point share the vertex of the first of them. */
static uint32_t *share_vertices(document *file, size_t count) {
    const level_job *job = file->job;
    uint32_t *vertices = nrm_gltf_allocate(&file->builder, count, sizeof *vertices);
    ranked *ranks = nrm_gltf_allocate(&file->builder, count, sizeof *ranks);
    if (!ranks) {
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        const piece *part = piece_at(job, job->order[i / 3]);
        ranks[i] = (ranked){{part->points[i % 3], part->chart}, i};
    }
    nrm_sort_ranked(ranks, count);
    for (size_t i = 0, first = 0; i < count; i++) {
        first = same_rank(&ranks[i], &ranks[first]) ? first : i;
        vertices[ranks[i].number] = ranks[first].number;
    }
    return vertices;
}

/* An atlas is too coarse for the outlines of leaves and bars, so such a look keeps its texture, and
 * has its light in the colours of its vertices. */
static bool is_lit_by_vertices(const document *file, const look *surface) {
    return file->baked && surface->cut_out && !surface->material.unlit;
}

static void light_corner(const level_job *job, size_t corner, const nrm_material *own,
                         double rgb[3]) {
    const nrm_level_face *face = &job->faces[corner / 3];
    const page *atlas = page_at(job, face->lightmap);
    const double *place = face->places[corner % 3];
    const color light =
        job->illuminance[atlas->first + (size_t)place[1] * atlas->width + (size_t)place[0]];
    const double illuminance[3] = {light.r, light.g, light.b};
    for (size_t i = 0; i < 3; i++) {
        const double luminance = rgb[i] * own->base_color[i] * illuminance[i] / NRM_PI +
                                 own->emissive[i] * own->emissive_strength;
        rgb[i] = fmin(luminance * job->report.exposure, 1);
    }
}

static void make_model(document *file) {
    const level_job *job = file->job;
    const nrm_model *source = &job->mapped.model;
    const size_t count = 3 * job->pieces.count;
    const uint32_t *vertices = share_vertices(file, count);
    file->numbers = nrm_gltf_allocate(&file->builder, count, sizeof *file->numbers);
    file->marks = nrm_gltf_allocate(&file->builder, count, sizeof *file->marks);
    double *positions = nrm_gltf_allocate(&file->builder, count, (3 + 3 + 2 + 4) * sizeof(double));
    if (!positions) {
        return;
    }
    double *normals = positions + 3 * count;
    double *uvs = normals + 3 * count;
    double *colors = uvs + 2 * count;
    nrm_box box = nrm_empty_box();
    for (size_t i = 0; i < count; i++) {
        const piece *part = piece_at(job, job->order[i / 3]);
        const double weights[3] = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        file->numbers[i] = (uint32_t)i;
        box = nrm_box_with(box, corner_of(job, part, i % 3));
        nrm_set_xyz(positions, i, corner_of(job, part, i % 3));
        nrm_set_xyz(normals, i, nrm_normal_on(job, part, weights));
        nrm_uv_on(job, part, weights, uvs + 2 * i);
        nrm_tint_on(job, part, weights, colors + 4 * i);
        if (is_lit_by_vertices(file, &job->looks[part->look])) {
            light_corner(job, i, &job->looks[part->look].material, colors + 4 * i);
        }
    }
    file->model = (nrm_model){.mesh = nrm_triangles(vertices, count / 3, count),
                              .positions = positions,
                              .normals = {normals, count, file->numbers},
                              .uvs = {source->uvs.values ? uvs : NULL, count, file->numbers}};
    file->triangles.mesh = file->model.mesh;
    file->colors = (nrm_attribute){colors, count, file->numbers};
    /* Floats would lose the shape of a level that lies far from the origin. */
    const double size = nrm_largest_component(nrm_sub(box.high, box.low));
    if (nrm_largest_component(nrm_box_centre(box)) > 16 * size) {
        file->origin = nrm_box_centre(box);
    }
}

/* Mipmaps would blend each chart with its neighbours. */
static void add_atlases(document *file, const span *atlases) {
    gltf_builder *builder = &file->builder;
    const size_t count = file->job->pages.count;
    file->textures = nrm_gltf_allocate(builder, count, sizeof *file->textures);
    if (!file->textures || !count) {
        return;
    }
    const size_t sampler =
        nrm_gltf_append(builder, builder->shelf.root, "samplers",
                        json_pack("{si si si si}", "magFilter", LINEAR_FILTER, "minFilter",
                                  LINEAR_FILTER, "wrapS", GLTF_CLAMP, "wrapT", GLTF_CLAMP));
    for (size_t i = 0; i < count; i++) {
        file->textures[i] = nrm_gltf_add_texture(
            builder, &(nrm_texture){.bytes = atlases[i].begin, .size = span_size(atlases[i])});
        json_t *texture =
            json_array_get(json_object_get(builder->shelf.root, "textures"), file->textures[i]);
        nrm_gltf_set_index(builder, texture, "sampler", sampler);
    }
}

static size_t add_material(document *file, const look *surface, uint32_t page_number) {
    gltf_builder *builder = &file->builder;
    const nrm_material *own = &surface->material;
    if (own->unlit || page_number == NRM_NO_INDEX) {
        return nrm_gltf_add_material(builder, own);
    }
    nrm_material shown = nrm_plain_material();
    shown.name = own->name;
    shown.base_color[3] = own->base_color[3];
    shown.double_sided = own->double_sided;
    shown.unlit = true;
    shown.alpha_mode = own->alpha_mode;
    shown.alpha_cutoff = own->alpha_cutoff;
    if (is_lit_by_vertices(file, surface)) {
        shown.base_color_texture = own->base_color_texture;
        return nrm_gltf_add_material(builder, &shown);
    }
    const size_t index = nrm_gltf_add_material(builder, file->baked ? &shown : own);
    json_t *json = json_array_get(json_object_get(builder->shelf.root, "materials"), index);
    json_t *use =
        file->baked ? nrm_gltf_inner(builder, nrm_gltf_inner(builder, json, "pbrMetallicRoughness"),
                                     "baseColorTexture")
                    : nrm_gltf_extend(builder, json, "MOZ_lightmap");
    nrm_gltf_set_index(builder, use, "index", file->textures[page_number]);
    nrm_gltf_set_index(builder, use, "texCoord", 1);
    if (!file->baked) {
        const nrm_level_report *report = &file->job->report;
        nrm_gltf_set(builder, use, "intensity",
                     json_real(report->scale * report->exposure / NRM_PI));
    }
    return index;
}

static void use_material(document *file, json_t *primitive, uint32_t look_number,
                         uint32_t page_number) {
    char key[32];
    (void)snprintf(key, sizeof key, "%u %u", look_number, page_number);
    if (!json_object_get(file->materials, key)) {
        nrm_gltf_set_index(&file->builder, file->materials, key,
                           add_material(file, &file->job->looks[look_number], page_number));
    }
    nrm_gltf_set(&file->builder, primitive, "material",
                 json_copy(json_object_get(file->materials, key)));
}

static void add_places(document *file, json_t *primitive, const gltf_vertices *vertices) {
    gltf_builder *builder = &file->builder;
    float *uvs = nrm_gltf_allocate(builder, vertices->count, 2 * sizeof *uvs);
    for (size_t i = 0; uvs && i < vertices->count; i++) {
        const nrm_level_face *face = &file->job->faces[vertices->sources[i] / 3];
        const page *own = page_at(file->job, face->lightmap);
        const double *place = face->places[vertices->sources[i] % 3];
        uvs[2 * i] = (float)(place[0] / (double)own->width);
        uvs[2 * i + 1] = (float)(place[1] / (double)own->height);
    }
    nrm_gltf_set_index(builder, nrm_gltf_inner(builder, primitive, "attributes"), "TEXCOORD_1",
                       nrm_gltf_add_accessor(builder, float_vectors(uvs, vertices->count, 2),
                                             GLTF_VERTEX_DATA, false));
}

static uint32_t look_of_face(const level_job *job, size_t face) {
    return piece_at(job, job->order[face])->look;
}

static void add_primitive(document *file, json_t *mesh, size_t first, size_t count) {
    gltf_builder *builder = &file->builder;
    const uint32_t look_number = look_of_face(file->job, first);
    const uint32_t page_number = file->job->faces[first].lightmap;
    const look *surface = &file->job->looks[look_number];
    const nrm_material *own = &surface->material;
    const nrm_model *source = &file->job->mapped.model;
    const bool kept = !file->baked || own->unlit;
    const bool colored =
        is_lit_by_vertices(file, surface) || (kept && (source->colors || source->face_colors));
    const bool lit = page_number != NRM_NO_INDEX;
    builder->call->options.add_tangents = kept && own->normal_texture.bytes;
    gltf_vertices vertices = {builder->call, &file->model, &file->triangles,
                              .picked = file->numbers + first, .triangle_count = count};
    if (nrm_gltf_take_used(&vertices, file->marks)) {
        json_t *primitive = nrm_gltf_add(builder, mesh, "primitives", NULL);
        use_material(file, primitive, look_number, page_number);
        /* A second set of coordinates needs a first. */
        nrm_gltf_fill_primitive(builder, primitive, &vertices,
                                colored ? &file->colors : &(nrm_attribute){0}, file->origin,
                                lit || nrm_gltf_is_textured(own));
        if (lit) {
            add_places(file, primitive, &vertices);
        }
    }
    nrm_gltf_free_vertices(&vertices);
}

static void add_group(document *file, json_t *scene, size_t number) {
    gltf_builder *builder = &file->builder;
    const level_job *job = file->job;
    const nrm_level *level = nrm_level_of(job->space);
    size_t index;
    json_t *node = nrm_gltf_add(builder, builder->shelf.root, "nodes", &index);
    (void)nrm_gltf_append(builder, scene, "nodes", json_integer((json_int_t)index));
    nrm_gltf_set(builder, node, "name",
                 number < level->cluster_count ? json_sprintf("cluster_%zu", number)
                                               : json_string("outside"));
    const nrm_level_span faces = level->groups[number].faces;
    if (!faces.count) {
        return;
    }
    if (nrm_largest_component(file->origin) > 0) {
        nrm_gltf_set(builder, node, "translation",
                     json_pack("[fff]", file->origin.x, file->origin.y, file->origin.z));
    }
    json_t *mesh = nrm_gltf_add(builder, builder->shelf.root, "meshes", &index);
    nrm_gltf_set_index(builder, node, "mesh", index);
    const size_t end = (size_t)faces.first + faces.count;
    for (size_t first = faces.first, next = first + 1; first < end && building(builder); next++) {
        if (next == end || look_of_face(job, next) != look_of_face(job, first) ||
            job->faces[next].lightmap != job->faces[first].lightmap) {
            add_primitive(file, mesh, first, next - first);
            first = next;
        }
    }
}

/* It must be the first view. */
static void add_level(document *file) {
    gltf_builder *builder = &file->builder;
    const level_job *job = file->job;
    const size_t size = nrm_store_level(nrm_level_of(job->space), NULL);
    char *bytes = nrm_gltf_allocate(builder, size, 1);
    (void)nrm_store_level(nrm_level_of(job->space), bytes);
    const size_t view = nrm_gltf_add_view(builder, bytes, size, 0, GLTF_OTHER_DATA);
    json_t *extras = nrm_gltf_inner(builder, builder->shelf.root, "extras");
    nrm_gltf_set(
        builder, extras, "normalisLevel",
        json_pack("{si sI}", "version", NRM_LEVEL_VERSION, "bufferView", (json_int_t)view));
    if (job->pages.count) {
        nrm_gltf_set(builder, extras, "normalisLightmaps",
                     json_pack("{sf sf ss}", "exposure", job->report.exposure, "scale",
                               job->report.scale, "unit", file->baked ? "cd/m2" : "lx"));
    }
}

typedef struct request {
    const level_job *job;
    const span *atlases;
} request;

static void put_level(writer *out, const void *argument) {
    const request *asked = argument;
    const level_job *job = asked->job;
    document file = {.builder = nrm_gltf_begin(out->call),
                     .job = job,
                     .baked = job->pages.count && job->settings.form == NRM_LEVEL_UNLIT,
                     .materials = json_object()};
    gltf_builder *builder = &file.builder;
    add_level(&file);
    add_atlases(&file, asked->atlases);
    make_model(&file);
    nrm_gltf_set_index(builder, builder->shelf.root, "scene", 0);
    json_t *scene = nrm_gltf_add(builder, builder->shelf.root, "scenes", NULL);
    for (size_t i = 0; i < nrm_level_of(job->space)->group_count && building(builder); i++) {
        add_group(&file, scene, i);
    }
    /* Lights that have been baked would shine twice. */
    const nrm_model *source = &job->mapped.model;
    for (size_t i = 0; !job->pages.count && i < source->light_count; i++) {
        const size_t node = nrm_gltf_add_light(builder, &source->lights[i]);
        (void)nrm_gltf_append(builder, scene, "nodes", json_integer((json_int_t)node));
    }
    out->encoding = NRM_ENCODING_LITTLE_ENDIAN;
    out->losses = job->mapped.extras;
    nrm_drop_phrase(&out->losses, DRAWING_UNIT);
    nrm_gltf_finish(builder, out);
    json_decref(file.materials);
    nrm_gltf_release(builder);
}

void nrm_write_level(io_call *call, const level_job *job, const span *atlases) {
    nrm_save(call, put_level, &(request){job, atlases});
}
