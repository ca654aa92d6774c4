/* The scalar reference path: the definitions of docs/contract.md, one face at a time, in double. */
#include "reference.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/reference_vector.h"
#include "kernels/view.h" /* only to pack a finished result */

/* ---- The caller's buffers, which may have any alignment ---- */

static inline size_t load_index(const void *array, nrm_index_type type, size_t element) {
    const char *bytes = array;
    if (type == NRM_INDEX_U16) {
        uint16_t value;
        memcpy(&value, bytes + element * sizeof value, sizeof value);
        return value;
    }
    if (type == NRM_INDEX_U64) {
        uint64_t value;
        memcpy(&value, bytes + element * sizeof value, sizeof value);
        return (size_t)value;
    }
    uint32_t value;
    memcpy(&value, bytes + element * sizeof value, sizeof value);
    return value;
}

static inline double load_number(const void *array, size_t offset, nrm_format format) {
    if (format == NRM_FORMAT_F64) {
        double value;
        memcpy(&value, (const char *)array + offset, sizeof value);
        return value;
    }
    float value;
    memcpy(&value, (const char *)array + offset, sizeof value);
    return value;
}

static inline void store_number(void *array, size_t offset, nrm_format format, double value) {
    if (format == NRM_FORMAT_F64) {
        memcpy((char *)array + offset, &value, sizeof value);
    } else {
        float narrow = (float)value;
        memcpy((char *)array + offset, &narrow, sizeof narrow);
    }
}

static void store_vector(nrm_output output, size_t element, vector value) {
    if (nrm_is_packed(output.format)) {
        nrm_pack_vector(&output, element, (nrm_vector){value.x, value.y, value.z}, 0);
        return;
    }
    size_t offset = element * output.stride;
    store_number(output.x, offset, output.format, value.x);
    store_number(output.y, offset, output.format, value.y);
    store_number(output.z, offset, output.format, value.z);
}

static void store_fallback(nrm_output output, size_t element, const nrm_options *options) {
    const double *fallback = options->fallback;
    store_vector(output, element, (vector){fallback[0], fallback[1], fallback[2]});
}

static bool format_holds(nrm_format format, vector value) {
    if (!is_usable(value)) {
        return false;
    }
    double magnitude = largest_component(value);
    return format == NRM_FORMAT_F64 ? magnitude >= DBL_MIN
                                    : magnitude >= FLT_MIN && magnitude <= FLT_MAX;
}

/* ---- Faces ---- */

/* What stays the same throughout a call. */
typedef struct call {
    const nrm_mesh *mesh;
    nrm_input positions;
    const nrm_options *options;
    double epsilon;     /* of the precision that the caller asked for */
    double sliver_sine; /* below this, a face is tested against its coordinates' rounding */
    bool keeps_slivers;
} call;

static call describe_call(const nrm_mesh *mesh, nrm_input positions, nrm_output normals,
                          const nrm_options *options) {
    bool wide = positions.format == NRM_FORMAT_F64 || normals.format == NRM_FORMAT_F64;
    return (call){
        mesh, positions, options, wide ? DBL_EPSILON : FLT_EPSILON, wide ? 0x1p-20 : 0x1p-10,
        false};
}

typedef struct face {
    const call *call;
    size_t first_corner;
    size_t corner_count;
} face;

static inline face find_face(const call *call, size_t number) {
    const nrm_mesh *mesh = call->mesh;
    if (!mesh->face_offsets) {
        return (face){call, number * mesh->face_size, mesh->face_size};
    }
    size_t begin = load_index(mesh->face_offsets, mesh->offset_type, number);
    size_t end = load_index(mesh->face_offsets, mesh->offset_type, number + 1);
    return (face){call, begin - mesh->index_base, end - begin};
}

/* Corners may be counted on into a second lap. */
static inline size_t corner_vertex(face face, size_t corner) {
    const nrm_mesh *mesh = face.call->mesh;
    size_t wrapped = corner < face.corner_count ? corner : corner - face.corner_count;
    return load_index(mesh->indices, mesh->index_type, face.first_corner + wrapped) -
           mesh->index_base;
}

static inline vector corner_position(face face, size_t corner) {
    const nrm_input *positions = &face.call->positions;
    const uint32_t *map = face.call->mesh->position_indices;
    size_t vertex = corner_vertex(face, corner);
    size_t offset = (map ? map[vertex] : vertex) * positions->stride;
    return (vector){load_number(positions->x, offset, positions->format),
                    load_number(positions->y, offset, positions->format),
                    load_number(positions->z, offset, positions->format)};
}

typedef struct bounds {
    bool usable;
    double coordinate; /* the largest in magnitude */
    double scale;      /* a power of two that gives the face's edges a moderate length */
} bounds;

static inline bounds measure_bounds(face face) {
    vector origin = corner_position(face, 0);
    double coordinate = 0;
    double extent = 0;
    for (size_t corner = 0; corner < face.corner_count; corner++) {
        vector position = corner_position(face, corner);
        if (!is_usable(position)) {
            return (bounds){.usable = false};
        }
        coordinate = larger(coordinate, largest_component(position));
        extent = larger(extent, largest_component(subtract(position, origin)));
    }
    double scale = is_moderate(extent) ? 1 : ldexp(1, -ilogb(larger(extent, DBL_MIN)));
    return (bounds){true, coordinate, scale};
}

/* The triangles about a face's first corner, in scaled units. */
typedef struct fan {
    vector cross;
    double size; /* what the rounding error of `cross` is proportional to */
    double longest_edge;
} fan;

static inline fan measure_fan(face face, double scale) {
    vector origin = corner_position(face, 0);
    vector previous = corner_position(face, 1);
    vector spoke = multiply(subtract(previous, origin), scale);
    double spoke_length = length(spoke);
    fan fan = {.longest_edge = spoke_length};
    for (size_t corner = 2; corner < face.corner_count; corner++) {
        vector position = corner_position(face, corner);
        vector next_spoke = multiply(subtract(position, origin), scale);
        vector rim = multiply(subtract(position, previous), scale);
        double next_length = length(next_spoke);
        double rim_length = length(rim);
        /* Any two edges have the same cross product; the two shortest round it least. */
        double short_length = smaller(spoke_length, next_length);
        double long_length = larger(spoke_length, next_length);
        vector product = rim_length >= long_length
                             ? cross(spoke, next_spoke)
                             : cross(spoke_length < next_length ? spoke : next_spoke, rim);
        fan.cross = add(fan.cross, product);
        fan.size += short_length * smaller(long_length, rim_length);
        fan.longest_edge = larger(fan.longest_edge, rim_length);
        previous = position;
        spoke = next_spoke;
        spoke_length = next_length;
    }
    fan.longest_edge = larger(fan.longest_edge, spoke_length);
    return fan;
}

typedef enum face_kind { FACE_NOT_FINITE, FACE_WITHOUT_AREA, FACE_WITH_AREA } face_kind;

typedef struct shape {
    face_kind kind;
    vector normal; /* of unit length, on the side from which the face winds counter-clockwise */
    double area;
    double noise; /* the share of this face's contribution that may be rounding */
} shape;

static inline shape measure_shape(face face) {
    bounds bounds = measure_bounds(face);
    if (!bounds.usable) {
        return (shape){.kind = FACE_NOT_FINITE};
    }
    fan fan = measure_fan(face, bounds.scale);
    double twice_area = length(fan.cross);
    double epsilon = face.call->epsilon;
    if (twice_area < DBL_MIN) {
        return (shape){.kind = FACE_WITHOUT_AREA};
    }
    bool flat = twice_area <= 8 * epsilon * fan.size ||
                (twice_area <= face.call->sliver_sine * fan.size &&
                 twice_area / fan.longest_edge / bounds.scale <= 2 * epsilon * bounds.coordinate);
    if (flat && !face.call->keeps_slivers) {
        return (shape){.kind = FACE_WITHOUT_AREA};
    }
    double inverse = 1 / twice_area;
    double area = twice_area / 2;
    return (shape){FACE_WITH_AREA, multiply(fan.cross, inverse),
                   bounds.scale == 1 ? area : area / bounds.scale / bounds.scale,
                   flat ? 2 : larger(8 * epsilon, 4 * DBL_EPSILON * fan.size * inverse)};
}

static double front_sign(const nrm_options *options) {
    return options->clockwise ? -1 : 1;
}

/* ---- Vertex normals ---- */

/* The weight, for one of the three kinds that depend on a corner's edges. */
static double corner_weight(const call *call, const shape *shape, vector previous, vector position,
                            vector next) {
    vector forward = subtract(next, position);
    vector backward = subtract(previous, position);
    double forward_length = length(forward);
    double backward_length = length(backward);
    forward = divide(forward, forward_length);
    backward = divide(backward, backward_length);
    /* This is cross(forward, backward), in a form that stays accurate at a needle's tip. */
    vector chord = divide(subtract(previous, next), larger(forward_length, backward_length));
    vector turn = cross(forward_length < backward_length ? forward : backward, chord);
    double sine = length(turn);
    if (sine <= 2 * DBL_EPSILON * length(chord)) {
        sine = 0;
    }
    if (call->options->weight == NRM_WEIGHT_MAX) {
        return sine / forward_length / backward_length;
    }
    double angle = atan2(sine, dot(forward, backward));
    if (dot(turn, shape->normal) < -8 * call->epsilon) {
        angle = FULL_TURN - angle;
    }
    return call->options->weight == NRM_WEIGHT_ANGLE ? angle : angle * shape->area;
}

/* NULL for a vertex outside the block. */
static inline nrm_reference_sum *find_sum(const nrm_reference_block *block, size_t vertex) {
    size_t slot = vertex - block->first_vertex;
    return slot < block->vertex_count ? &block->sums[slot] : NULL;
}

static inline void add_to_corners(const nrm_reference_block *block, face face, const shape *shape,
                                  size_t begin, size_t end, double weight) {
    vector term = multiply(shape->normal, weight);
    for (size_t corner = begin; corner < end; corner++) {
        const uint32_t *groups = face.call->mesh->normal_groups;
        size_t vertex = corner_vertex(face, corner);
        nrm_reference_sum *sum = find_sum(block, groups ? groups[vertex] : vertex);
        if (!sum) {
            continue;
        }
        sum->used = true;
        if (shape->kind == FACE_WITHOUT_AREA) {
            continue;
        }
        sum->vector[0] += term.x;
        sum->vector[1] += term.y;
        sum->vector[2] += term.z;
        /* The addition's own rounding matters at a vertex of thousands of faces. */
        double total = fabs(sum->vector[0]) + fabs(sum->vector[1]) + fabs(sum->vector[2]);
        sum->noise += weight * shape->noise + total * (DBL_EPSILON / 2);
    }
}

/* Walks the runs of consecutive corners at one position; a face with area has at least three. */
static void add_by_corner(const nrm_reference_block *block, face face, const shape *shape,
                          size_t begin, size_t stop) {
    while (begin < stop) {
        vector position = corner_position(face, begin);
        size_t before = begin + face.corner_count - 1;
        while (equal(corner_position(face, before), position)) {
            before--;
        }
        size_t end = begin + 1;
        while (equal(corner_position(face, end), position)) {
            end++;
        }
        double weight = corner_weight(face.call, shape, corner_position(face, before), position,
                                      corner_position(face, end));
        double share = weight / (double)(end + face.corner_count - 1 - before);
        add_to_corners(block, face, shape, begin, end < stop ? end : stop, share);
        begin = end;
    }
}

/* Adds the corners from `begin` to `end`. */
static void add_face(const nrm_reference_block *block, face face, shape shape, size_t begin,
                     size_t end) {
    const nrm_options *options = face.call->options;
    if (block->product == NRM_PRODUCT_AREAS) {
        shape.normal = (vector){1, 1, 1};
        shape.noise = 0;
    }
    if (shape.kind != FACE_WITH_AREA) {
        shape.noise = NAN;
        add_to_corners(block, face, &shape, begin, end, 1);
    } else if (options->weight == NRM_WEIGHT_AREA) {
        double share = options->unnormalized ? shape.area / (double)face.corner_count : shape.area;
        add_to_corners(block, face, &shape, begin, end, share);
    } else if (options->weight == NRM_WEIGHT_UNIFORM) {
        add_to_corners(block, face, &shape, begin, end, 1);
    } else {
        add_by_corner(block, face, &shape, begin, end);
    }
}

static shape recall_shape(nrm_reference_memory *memory, face face) {
    _Static_assert(sizeof(shape) <= sizeof memory->shapes[0], "a shape must fit its place");
    shape found;
    for (size_t place = 0; place < memory->count && place < NRM_REMEMBERED_FACES; place++) {
        if (memory->first_corners[place] == face.first_corner) {
            memcpy(&found, memory->shapes[place], sizeof found);
            return found;
        }
    }
    size_t place = memory->count++ % NRM_REMEMBERED_FACES;
    found = measure_shape(face);
    memory->first_corners[place] = face.first_corner;
    memcpy(memory->shapes[place], &found, sizeof found);
    return found;
}

/* Returns false, and writes nothing, if the sum gives no normal. */
static bool store_sum(const nrm_reference_sum *sum, nrm_output normals, size_t vertex,
                      const nrm_options *options) {
    vector total = {sum->vector[0], sum->vector[1], sum->vector[2]};
    if (!format_holds(options->unnormalized ? normals.format : NRM_FORMAT_F64, total)) {
        return false;
    }
    double magnitude = length(total);
    if (!isgreater(magnitude, sum->noise)) {
        return false;
    }
    double sign = front_sign(options);
    store_vector(normals, vertex, divide(total, options->unnormalized ? sign : sign * magnitude));
    return true;
}

/* Writes a sum and its bulk, and returns whether they are finite. */
static bool store_unfinished(const call *call, const nrm_reference_sum *sum, nrm_output sums,
                             size_t vertex) {
    vector total = {sum->vector[0], sum->vector[1], sum->vector[2]};
    double bulk = sum->noise / (NRM_NOISE_EPSILONS * call->epsilon);
    bool wide = sums.format == NRM_FORMAT_F64;
    /* No component is greater than the bulk. */
    bool finite = islessequal(bulk, wide ? DBL_MAX : FLT_MAX);
    store_vector(sums, vertex, finite ? multiply(total, front_sign(call->options)) : (vector){0});
    store_number(sums.z, vertex * sums.stride + (wide ? sizeof(double) : sizeof(float)),
                 sums.format, finite ? bulk : INFINITY);
    return finite;
}

/* Returns 1 for the fallback. */
static size_t store_normal(const nrm_reference_sum *sum, nrm_output normals, size_t vertex,
                           const nrm_options *options) {
    if (store_sum(sum, normals, vertex, options)) {
        return 0;
    }
    store_fallback(normals, vertex, options);
    return 1;
}

size_t nrm_reference_finish(const void *sums, nrm_format format, size_t count, nrm_output normals,
                            const nrm_options *options) {
    bool wide = format == NRM_FORMAT_F64;
    size_t size = wide ? sizeof(double) : sizeof(float);
    size_t undefined = 0;
    for (size_t vertex = 0; vertex < count; vertex++) {
        nrm_reference_sum sum;
        for (size_t axis = 0; axis < 3; axis++) {
            sum.vector[axis] = load_number(sums, (4 * vertex + axis) * size, format);
        }
        sum.noise = load_number(sums, (4 * vertex + 3) * size, format) * NRM_NOISE_EPSILONS *
                    (wide ? DBL_EPSILON : FLT_EPSILON);
        undefined += store_normal(&sum, normals, vertex, options);
    }
    return undefined;
}

size_t nrm_reference_vertex_normals(const nrm_mesh *mesh, const nrm_reference_block *block,
                                    nrm_input positions, nrm_output normals,
                                    const nrm_options *options) {
    call call = describe_call(mesh, positions, normals, options);
    call.keeps_slivers = nrm_keeps_slivers(options, block->product);
    for (size_t slot = 0; slot < block->vertex_count; slot++) {
        block->sums[slot] = (nrm_reference_sum){0};
    }
    size_t face_count = block->faces ? block->face_count : mesh->face_count;
    for (size_t i = 0; i < face_count; i++) {
        face face = find_face(&call, block->faces ? block->faces[i] : i);
        if (block->faces && face.corner_count > NRM_WHOLE_FACE_LIMIT) {
            add_face(block, face, recall_shape(block->memory, face), block->faces[i + 1],
                     block->faces[i + 2]);
            i += 2;
        } else {
            add_face(block, face, measure_shape(face), 0, face.corner_count);
        }
    }
    size_t undefined = 0;
    for (size_t slot = 0; slot < block->vertex_count; slot++) {
        size_t vertex = block->first_vertex + slot;
        const nrm_reference_sum *sum = &block->sums[slot];
        if ((mesh->normal_groups && mesh->normal_groups[vertex] != vertex) ||
            (options->skip_unused && !sum->used)) {
            continue;
        }
        bool alone = block->writes_from_zero || !block->next_sharers;
        for (vertex = block->writes_from_zero ? slot : vertex; vertex != UINT32_MAX;
             vertex = alone ? UINT32_MAX : block->next_sharers[vertex]) {
            undefined += block->product == NRM_PRODUCT_SUMS
                             ? !store_unfinished(&call, sum, normals, vertex)
                             : store_normal(sum, normals, vertex, options);
        }
    }
    return undefined;
}

/* ---- Face normals ---- */

static vector mean_corner(face face) {
    vector origin = corner_position(face, 0);
    vector mean = {0, 0, 0};
    double share = 1 / (double)face.corner_count;
    for (size_t corner = 1; corner < face.corner_count; corner++) {
        mean = add(mean, multiply(subtract(corner_position(face, corner), origin), share));
    }
    return add(origin, mean);
}

size_t nrm_reference_face_normals(const nrm_mesh *mesh, nrm_input positions, nrm_face_output faces,
                                  const nrm_options *options) {
    call call = describe_call(mesh, positions, faces.normals, options);
    nrm_format format = faces.normals.format;
    size_t number_size = format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
    size_t undefined = 0;
    for (size_t number = 0; number < mesh->face_count; number++) {
        face face = find_face(&call, number);
        shape shape = measure_shape(face);
        vector front = multiply(shape.normal, front_sign(options));
        vector result = options->unnormalized ? multiply(front, shape.area) : front;
        bool defined = shape.kind == FACE_WITH_AREA && format_holds(format, result);
        if (defined) {
            store_vector(faces.normals, number, result);
        } else {
            store_fallback(faces.normals, number, options);
            undefined++;
        }
        if (faces.areas) {
            store_number(faces.areas, number * number_size, format, defined ? shape.area : 0);
        }
        if (faces.plane_offsets) {
            store_number(faces.plane_offsets, number * number_size, format,
                         defined ? -dot(front, mean_corner(face)) : 0);
        }
    }
    return undefined;
}
