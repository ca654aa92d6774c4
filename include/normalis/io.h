/* Normalis: reading and writing mesh files. docs/formats.md says what each format keeps.
 *
 * Calls print nothing, ignore the host's locale, and are safe from many threads at once. */
#ifndef NORMALIS_IO_H
#define NORMALIS_IO_H

#include <normalis/normalis.h>

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Models ---- */

#define NRM_NO_INDEX UINT32_MAX

/* Packed vectors on a mesh. `values` is NULL when the model has none. */
typedef struct nrm_attribute {
    const double *values;
    size_t count;            /* of vectors */
    const uint32_t *indices; /* a vector, or NRM_NO_INDEX, for each corner; NULL: one per vertex */
} nrm_attribute;

typedef enum nrm_wrap { NRM_WRAP_REPEAT = 0, NRM_WRAP_CLAMP, NRM_WRAP_MIRROR } nrm_wrap;

/* An image as a file holds it, mapped by the model's `uvs`. `bytes` is NULL when there is none.
 * Textures that were read from one image have the same `bytes`. */
typedef struct nrm_texture {
    const void *bytes;
    size_t size;
    const char *media_type; /* such as "image/png" or "image/jpeg" */
    nrm_wrap wrap[2];       /* along u and v */
    /* It is looked up at uv * scale + offset. A scale of 0 counts as 1. */
    double scale[2], offset[2];
} nrm_texture;

/* How opaque a point is. */
typedef enum nrm_alpha_mode {
    NRM_ALPHA_PLAIN = 0, /* the base colour's alpha, whatever its texture's */
    NRM_ALPHA_BLEND,     /* that times its texture's */
    NRM_ALPHA_MASK       /* wholly if that product reaches the cutoff, and else not at all */
} nrm_alpha_mode;

/* As in glTF: colours are linear, and multiply their textures, which are sRGB. */
typedef struct nrm_material {
    const char *name;         /* or NULL */
    double base_color[4];     /* RGBA from 0 to 1 */
    double emissive[3];       /* RGB from 0 to 1 */
    double emissive_strength; /* multiplies `emissive` */
    bool double_sided;
    bool unlit; /* the base colour is shown as it is */
    nrm_texture base_color_texture, emissive_texture;
    double metallic, roughness;             /* from 0 to 1 */
    nrm_texture metallic_roughness_texture; /* its blue and its green multiply those */
    nrm_texture normal_texture;             /* in tangent space, with green up */
    double normal_scale;                    /* multiplies its x and y, so 0 flattens it */
    nrm_texture occlusion_texture;          /* its red darkens indirect light */
    double occlusion_strength;              /* by this much, from 0 to 1 */
    /* MOZ_lightmap, on the model's `lightmap_uvs`: this sRGB texture times the intensity multiplies
     * the base colour. It is read, but not written. */
    nrm_texture lightmap;
    double lightmap_intensity;
    nrm_alpha_mode alpha_mode;
    double alpha_cutoff;
} nrm_material;

/* White, matt and opaque, without a name: what a new material starts from. */
static inline nrm_material nrm_plain_material(void) {
    nrm_material material;
    memset(&material, 0, sizeof material);
    for (int channel = 0; channel < 4; channel++) {
        material.base_color[channel] = 1;
    }
    material.emissive_strength = 1;
    material.roughness = 1;
    material.normal_scale = 1;
    material.occlusion_strength = 1;
    return material;
}

typedef enum nrm_light_type { NRM_LIGHT_POINT = 0, NRM_LIGHT_SPOT, NRM_LIGHT_SUN } nrm_light_type;

/* A light of KHR_lights_punctual, in the space of the model's positions. */
typedef struct nrm_light {
    const char *name; /* or NULL */
    nrm_light_type type;
    double position[3];
    double direction[3];           /* a unit vector, in which a spot or the sun shines */
    double color[3];               /* linear RGB from 0 to 1 */
    double intensity;              /* in candela; the sun's is in lux */
    double range;                  /* 0: no limit */
    double inner_cone, outer_cone; /* of a spot, in radians from its direction */
} nrm_light;

/* A named node of a glTF scene that has others within it. */
typedef struct nrm_parent {
    const char *name;
    const struct nrm_parent *parent; /* or NULL */
} nrm_parent;

/* What the faces from `first_face` to the next run's have in common. Names may be NULL. */
typedef struct nrm_run {
    size_t first_face;
    const char *object;
    const char *group;
    const char *material;
    uint32_t smoothing_group; /* 0: none */
    bool faceted;             /* there is none because the file says so, as OBJ's "s off" does */
    uint32_t material_number; /* which of the model's materials, from 1; 0: none */
    const nrm_parent *parent; /* of the object, or NULL. It is read, but not written */
} nrm_run;

/* The file that a model came from. It owns the arrays that nrm_model_read hands out. */
typedef struct nrm_source nrm_source;

/* A mesh in terms that every format shares. To change a field, point it at an array of your own.
 * A model may also be built from nothing, with a NULL source. */
typedef struct nrm_model {
    nrm_mesh mesh;              /* 32-bit indices and offsets, from 0 */
    const double *positions;    /* xyz */
    const double *colors;       /* sRGB and alpha from 0 to 1 for each vertex, or NULL; NaN: none */
    const double *face_colors;  /* likewise for each face */
    nrm_attribute uvs;          /* uv, with v pointing up the image */
    nrm_attribute normals;      /* xyz */
    nrm_attribute tangents;     /* xyz and a sign: bitangent = sign * cross(normal, tangent) */
    nrm_attribute lightmap_uvs; /* like `uvs`; read with the materials that have a lightmap */
    const nrm_run *runs;        /* in the order of their faces; those read start at face 0 */
    size_t run_count;
    const nrm_material *materials; /* read only if the options say `with_materials` */
    size_t material_count;
    const nrm_light *lights;
    size_t light_count;
    /* For each face, or NULL. Such a face is written with its first corner first and the others in
     * reverse, each with all that belongs to it. The other fields keep the order of `mesh`. */
    const bool *reversed;
    unsigned first_number; /* what the file calls its first vertex: 0 or 1 */
    /* Its format has no vertex normals and mostly holds machined parts, so a crease suits it better
     * than smooth shading. */
    bool cad;
    /* Its format copies a vertex wherever an attribute differs or an entity ends, so a seam is no
     * sign of a hard edge. */
    bool seamed;
    /* Set for an nrm_editor: the output has a normal texture for some of these faces. */
    bool normal_mapped;
    nrm_source *source;
} nrm_model;

/* The sRGB transfer function and its inverse, for colours. Normals and heights are linear. */
NRM_API double nrm_srgb_to_linear(double value);
NRM_API double nrm_linear_to_srgb(double value);

/* A model's face f has the corners from nrm_first_corner(f) up to nrm_first_corner(f + 1). */
static inline size_t nrm_first_corner(const nrm_mesh *mesh, size_t face) {
    return mesh->face_offsets ? ((const uint32_t *)mesh->face_offsets)[face]
                              : face * mesh->face_size;
}

/* Which of the attribute's vectors a corner of a model's mesh has, or NRM_NO_INDEX. */
static inline uint32_t nrm_vector_at(const nrm_mesh *mesh, const nrm_attribute *attribute,
                                     size_t corner) {
    if (!attribute->values) {
        return NRM_NO_INDEX;
    }
    return (attribute->indices ? attribute->indices : (const uint32_t *)mesh->indices)[corner];
}

/* What the run's faces look like, or NULL if that is not known. */
static inline const nrm_material *nrm_material_of(const nrm_model *model, const nrm_run *run) {
    return run->material_number && run->material_number <= model->material_count
               ? &model->materials[run->material_number - 1]
               : NULL;
}

/* ---- Triangles ---- */

/* A model's faces as triangles: n - 2 for each face of n corners, in order, and wound as they would
 * be written, so `reversed` has been applied. It may borrow the model's indices. */
typedef struct nrm_triangulation {
    nrm_mesh mesh; /* on the model's vertices */
    /* Ask the two functions below: these are NULL where they would only count up. */
    const uint32_t *corners, *faces;
} nrm_triangulation;

/* The model's corner that is corner `i`, from 0 to 2, of a triangle. */
static inline size_t nrm_triangle_corner(const nrm_triangulation *triangles, size_t triangle,
                                         size_t i) {
    return triangles->corners ? triangles->corners[3 * triangle + i] : 3 * triangle + i;
}

/* The model's face that a triangle is part of. */
static inline size_t nrm_triangle_face(const nrm_triangulation *triangles, size_t triangle) {
    return triangles->faces ? triangles->faces[triangle] : triangle;
}

/* The triangles of nrm_tangent_triangles, except that a concave quad is cut along the diagonal that
 * lies inside it. After an error *triangles is zeroed. */
NRM_API nrm_status nrm_model_triangulate(const nrm_model *model, nrm_triangulation *triangles);

/* Frees and zeroes it. Accepts NULL. */
NRM_API void nrm_triangulation_release(nrm_triangulation *triangles);

/* ---- Options and errors ---- */

typedef enum nrm_encoding {
    NRM_ENCODING_AUTO = 0, /* the source's if its format is the same, else the format's usual one */
    NRM_ENCODING_ASCII,
    NRM_ENCODING_LITTLE_ENDIAN,
    NRM_ENCODING_BIG_ENDIAN
} nrm_encoding;

typedef enum nrm_up_axis { NRM_UP_AUTO = 0, NRM_UP_X, NRM_UP_Y, NRM_UP_Z } nrm_up_axis;

/* Zeroed options, or NULL, give the defaults. */
typedef struct nrm_io_options {
    const char *format;    /* an extension such as "obj", in any case; NULL goes by the file */
    nrm_encoding encoding; /* for writing */
    void (*warn)(void *context, const char *message); /* one line, without its newline */
    bool (*cancelled)(void *context); /* asked now and then while writing; true abandons the file */
    /* Told now and then how much of a stage is done, from 0 to 1; never from two threads at once.
     */
    void (*progress)(void *context, const char *stage, double done);
    void *context;
    /* Read materials too, with the files and images that they name. One that cannot be read gets a
     * warning. */
    bool with_materials;
    bool outside_paths; /* follow a path in a file even if it leads out of the file's folder */
    /* For writing glTF: give MikkTSpace's tangents to whatever has normals and texture coordinates.
     */
    bool add_tangents;
    /* Its threads or its scheduler do all parallel work. Its weight is that of the normals of morph
     * targets, and of those that the viewer computes. */
    nrm_options computing;
    /* For converting to glTF, which has y up and is in metres: the model's upward axis, and the
     * metres in its unit. Zero takes those of a DXF, a 3MF or an AMF, and else changes nothing. */
    nrm_up_axis up;
    double unit;
} nrm_io_options;

typedef enum nrm_io_status {
    NRM_IO_OK = 0,
    NRM_IO_ERROR_ARGUMENT, /* a null pointer, an inconsistent model, an unknown format */
    NRM_IO_ERROR_SYSTEM,   /* the file cannot be opened, read or written; or the write was cancelled
                            */
    NRM_IO_ERROR_CONTENT,  /* the file is malformed, or past a limit */
    NRM_IO_ERROR_MEMORY
} nrm_io_status;

typedef struct nrm_io_error {
    char message[1024]; /* one line: the file, the line or the offset, and the cause */
} nrm_io_error;

/* ---- Calls. `options` and `error` may be NULL. ---- */

/* After an error *model is zeroed. */
NRM_API nrm_io_status nrm_model_read(const char *path, const nrm_io_options *options,
                                     nrm_model *model, nrm_io_error *error);

/* A model that differs from its source only in its normals, its smoothing groups and `reversed`,
 * written in the source's format, keeps everything that the file held; for glTF, that takes
 * nrm_model_edit. Otherwise one warning names what is left out. Where a format has one normal for
 * each vertex, a vertex whose corners differ gets copies, which follow the last vertex.
 *
 * A regular file is replaced in one step, and after an error is as it was. A path without an
 * extension, such as /dev/stdout, takes the source's format. */
NRM_API nrm_io_status nrm_model_write(const char *path, const nrm_model *model,
                                      const nrm_io_options *options, nrm_io_error *error);

typedef struct nrm_editor {
    /* Changes *model, and returns false to cancel. The arrays that it points the model at must last
     * until it is called again or the edit ends. If the model `morphs`, its normals in each morph
     * target are summed over the corners that name one normal. */
    bool (*edit)(void *context, nrm_model *model, bool morphs);
    void *context;
} nrm_editor;

/* Reads a model, has it edited, and writes it. The options' format and encoding are the output's,
 * and materials are read if the output can hold them.
 *
 * From glTF to glTF the editor gets each mesh in its own space, and may change its normals, its
 * tangents and `reversed`. All else in the file stays, and tangents that the edit has made stale
 * are made anew. */
NRM_API nrm_io_status nrm_model_edit(const char *input, const char *output,
                                     const nrm_editor *editor, const nrm_io_options *options,
                                     nrm_io_error *error);

/* Whether `path` and `options` ask for a format and an encoding that can be written. It touches no
 * file, so a mistake can be found before long work. */
NRM_API nrm_io_status nrm_check_target(const char *path, const nrm_io_options *options,
                                       nrm_io_error *error);

/* Frees the source, and zeroes the model. Accepts NULL. */
NRM_API void nrm_model_release(nrm_model *model);

#ifdef __cplusplus
}
#endif

#endif
