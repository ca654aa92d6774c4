/* The cold path: faces, corners and sums that need more range or more digits. */
#include "kernels/careful.h"

#include "kernels/vector.h"

static double epsilon_of(const nrm_job *job) {
    return job->precision == NRM_FORMAT_F32 ? FLT_EPSILON : DBL_EPSILON;
}

static inline nrm_vector position_of(const nrm_face *face, size_t corner) {
    return nrm_read_vector(face->positions, nrm_corner_vertex(&face->corners, corner));
}

typedef struct outline {
    nrm_vector cross;
    double size; /* the products of the edges that went into `cross` */
    double longest_edge;
} outline;

/* Multiplies the two shortest edges, which loses the fewest digits. */
static inline void add_triangle(outline *shape, nrm_vector a, nrm_vector b, nrm_vector c,
                                double factor) {
    nrm_vector edges[3] = {nrm_scale(nrm_sub(b, a), factor), nrm_scale(nrm_sub(c, b), factor),
                           nrm_scale(nrm_sub(a, c), factor)};
    double squares[3];
    size_t longest = 0;
    for (size_t i = 0; i < 3; i++) {
        squares[i] = nrm_dot(edges[i], edges[i]);
        longest = squares[i] > squares[longest] ? i : longest;
    }
    size_t first = (longest + 1) % 3;
    size_t second = (longest + 2) % 3;
    shape->cross = nrm_add(shape->cross, nrm_cross(edges[first], edges[second]));
    shape->size += sqrt(squares[first] * squares[second]);
    shape->longest_edge = nrm_larger(shape->longest_edge, sqrt(squares[longest]));
}

/* A sliver thinner than the rounding of its own coordinates, as along a T-junction, points
 * wherever that rounding fell. */
static bool has_area(const nrm_job *job, const outline *shape, double length, double coordinate) {
    double epsilon = epsilon_of(job);
    double sliver = job->precision == NRM_FORMAT_F32 ? NRM_SLIVER_F32 : NRM_SLIVER_F64;
    if (length > sliver * shape->size) {
        return true;
    }
    return length > NRM_FLAT_EPSILONS * epsilon * shape->size &&
           length > 2 * epsilon * coordinate * shape->longest_edge;
}

static inline nrm_vector corner_at(const nrm_face *face, const nrm_vector *known, size_t corner) {
    return known ? known[corner] : position_of(face, corner);
}

/* `known` holds the corners' positions, if they have been read. */
static inline __attribute__((always_inline)) void
measure_face(const nrm_job *job, nrm_face *face, size_t count, const nrm_vector *known) {
    nrm_vector origin = corner_at(face, known, 0);
    double coordinate = 0;
    double extent = 0;
    for (size_t i = 0; i < count; i++) {
        nrm_vector position = corner_at(face, known, i);
        nrm_vector spoke = nrm_sub(position, origin);
        if (!nrm_is_finite(spoke)) {
            face->bulk = NAN;
            return;
        }
        coordinate = nrm_larger(coordinate, nrm_largest_component(position));
        extent = nrm_larger(extent, nrm_largest_component(spoke));
    }
    double factor = nrm_rescaling(extent);
    outline shape = {0};
    for (size_t i = 2; i < count; i++) {
        add_triangle(&shape, origin, corner_at(face, known, i - 1), corner_at(face, known, i),
                     factor);
    }
    double length = nrm_length(shape.cross);
    if (length <= 0x1p-500) {
        return;
    }
    bool sound = has_area(job, &shape, length, coordinate * factor);
    if (sound || nrm_keeps_slivers(job->options, job->product)) {
        face->normal = nrm_divide(shape.cross, length);
        face->area = 0.5 * length / factor / factor;
        /* All that a kept sliver adds counts as noise, so it gives no vertex a direction. */
        face->bulk = sound ? 2 + 0.5 * (DBL_EPSILON / epsilon_of(job)) * (shape.size / length)
                           : 2 / (NRM_NOISE_EPSILONS * epsilon_of(job));
    }
}

nrm_face nrm_careful_face(const nrm_job *job, const nrm_input *positions, nrm_corners corners) {
    nrm_face face = {.positions = positions, .corners = corners};
    if (corners.count != 3) {
        measure_face(job, &face, corners.count, NULL);
        return face;
    }
    nrm_vector known[3] = {position_of(&face, 0), position_of(&face, 1), position_of(&face, 2)};
    if (nrm_equal(known[0], known[1]) || nrm_equal(known[1], known[2]) ||
        nrm_equal(known[2], known[0])) {
        face.bulk =
            nrm_is_finite(known[0]) && nrm_is_finite(known[1]) && nrm_is_finite(known[2]) ? 0 : NAN;
    } else {
        measure_face(job, &face, 3, known);
    }
    return face;
}

/* The edge to the nearest corner elsewhere, `step` corners at a time. Counts those it passes. */
static nrm_vector distinct_edge(const nrm_face *face, size_t corner, size_t step, size_t *passed) {
    nrm_vector here = position_of(face, corner);
    for (*passed = 0;; ++*passed) {
        corner += step;
        corner -= corner >= face->corners.count ? face->corners.count : 0;
        nrm_vector there = position_of(face, corner);
        if (!nrm_equal(here, there)) {
            return nrm_sub(there, here);
        }
    }
}

/* The interior angle between two edges, or Max's weight. */
static double measure_edges(const nrm_job *job, const nrm_face *face, nrm_vector next,
                            nrm_vector previous) {
    double next_factor = nrm_rescaling(nrm_largest_component(next));
    double previous_factor = nrm_rescaling(nrm_largest_component(previous));
    next = nrm_scale(next, next_factor);
    previous = nrm_scale(previous, previous_factor);
    nrm_vector turn = nrm_cross(next, previous);
    double squares = nrm_dot(next, next) * nrm_dot(previous, previous);
    if (job->options->weight == NRM_WEIGHT_MAX) {
        return nrm_length(turn) / squares * next_factor * previous_factor;
    }
    double angle = nrm_angle_between(next, previous);
    bool reflex =
        face->corners.count > 3 &&
        nrm_dot(turn, face->normal) < -NRM_FLAT_EPSILONS * epsilon_of(job) * sqrt(squares);
    return reflex ? 2 * NRM_PI - angle : angle;
}

double nrm_careful_measure(const nrm_job *job, nrm_face *face, size_t corner) {
    size_t count = face->corners.count;
    size_t into_row = corner - face->row_start + (corner < face->row_start ? count : 0);
    if (into_row >= face->row_length) {
        size_t after;
        size_t before;
        nrm_vector next = distinct_edge(face, corner, 1, &after);
        nrm_vector previous = distinct_edge(face, corner, count - 1, &before);
        face->row_start = corner - before + (corner < before ? count : 0);
        face->row_length = before + 1 + after;
        face->row_measure = measure_edges(job, face, next, previous) / (double)face->row_length;
    }
    return face->row_measure;
}

static double corner_weight(const nrm_job *job, nrm_face *face, size_t corner) {
    switch (job->options->weight) {
    case NRM_WEIGHT_AREA:
        return face->area * (2 * nrm_area_factor(job->options, face->corners.count));
    case NRM_WEIGHT_UNIFORM:
        return 1;
    case NRM_WEIGHT_AREA_ANGLE:
        return face->area * nrm_careful_measure(job, face, corner);
    default:
        return nrm_careful_measure(job, face, corner);
    }
}

void nrm_careful_add(const nrm_job *job, nrm_face *face, size_t corner, nrm_sum *sum) {
    if (isnan(face->bulk)) {
        sum->bulk = NAN;
    } else if (face->bulk > 0) {
        double weight = corner_weight(job, face, corner);
        if (job->product == NRM_PRODUCT_AREAS) {
            sum->vector = nrm_add(sum->vector, (nrm_vector){weight, weight, weight});
            sum->bulk += weight;
            return;
        }
        /* The addition rounds too, which tells in a sum of thousands. */
        double rounding = nrm_largest_component(sum->vector) * (DBL_EPSILON / epsilon_of(job));
        sum->vector = nrm_add(sum->vector, nrm_scale(face->normal, weight));
        sum->bulk += face->bulk * weight + rounding / NRM_NOISE_EPSILONS;
    }
}

bool nrm_careful_is_defined(const nrm_job *job, const nrm_sum *sum) {
    if (!nrm_is_finite(sum->vector) || !isfinite(sum->bulk)) {
        return false;
    }
    bool raw_f32 = job->options->unnormalized && job->normals.format == NRM_FORMAT_F32;
    bool narrow = raw_f32 || job->precision == NRM_FORMAT_F32;
    double largest = nrm_largest_component(sum->vector);
    double factor = nrm_rescaling(largest);
    return largest > (narrow ? 0x1p-112 : 0x1p-1000) && !(raw_f32 && largest > FLT_MAX) &&
           nrm_length(nrm_scale(sum->vector, factor)) >
               NRM_NOISE_EPSILONS * epsilon_of(job) * (sum->bulk * factor);
}

static size_t write_fallback(const nrm_job *job, size_t index) {
    const double *fallback = job->options->fallback;
    nrm_write_vector(&job->normals, index, (nrm_vector){fallback[0], fallback[1], fallback[2]});
    return 1;
}

static nrm_vector facing_front(const nrm_job *job, nrm_vector vector) {
    return job->options->clockwise ? nrm_scale(vector, -1) : vector;
}

static size_t write_sum(const nrm_job *job, const nrm_sum *sum, size_t index) {
    const nrm_output *view = &job->normals;
    double limit = view->format == NRM_FORMAT_F32 ? FLT_MAX : DBL_MAX;
    bool fits = nrm_is_finite(sum->vector) && nrm_largest_component(sum->vector) <= limit &&
                islessequal(sum->bulk, limit);
    nrm_write_numbers(view, index, fits ? facing_front(job, sum->vector) : (nrm_vector){0});
    nrm_write_number(view->z, index * view->stride + nrm_format_size(view->format), view->format,
                     fits ? sum->bulk : INFINITY);
    return !fits;
}

size_t nrm_careful_finish(const nrm_job *job, const nrm_sum *sum, size_t index) {
    if (job->product == NRM_PRODUCT_SUMS) {
        return write_sum(job, sum, index);
    }
    if (sum->bulk == 0 || !nrm_careful_is_defined(job, sum)) {
        return write_fallback(job, index);
    }
    nrm_vector normal = sum->vector;
    if (!job->options->unnormalized) {
        normal = nrm_rescaled(normal);
        normal = nrm_divide(normal, nrm_length(normal));
    }
    nrm_write_vector(&job->normals, index, facing_front(job, normal));
    return 0;
}

static nrm_vector mean_position(const nrm_face *face) {
    nrm_vector origin = position_of(face, 0);
    nrm_vector spokes = {0};
    for (size_t i = 1; i < face->corners.count; i++) {
        nrm_vector spoke = nrm_sub(position_of(face, i), origin);
        spokes = nrm_add(spokes, nrm_divide(spoke, (double)face->corners.count));
    }
    return nrm_add(origin, spokes);
}

size_t nrm_careful_face_normal(const nrm_job *job, nrm_corners corners,
                               const nrm_face_output *output, size_t index) {
    nrm_face face = nrm_careful_face(job, &job->positions, corners);
    size_t undefined = 0;
    if (job->options->unnormalized) {
        nrm_sum area_vector = {nrm_scale(face.normal, face.area), face.area};
        undefined = nrm_careful_finish(job, &area_vector, index);
    } else if (isgreater(face.bulk, 0)) {
        nrm_write_vector(&job->normals, index, facing_front(job, face.normal));
    } else {
        undefined = write_fallback(job, index);
    }
    nrm_format format = job->normals.format;
    size_t offset = index * nrm_format_size(format);
    if (output->areas) {
        nrm_write_number(output->areas, offset, format, undefined ? 0 : face.area);
    }
    if (output->plane_offsets) {
        nrm_vector normal = facing_front(job, face.normal);
        nrm_write_number(output->plane_offsets, offset, format,
                         undefined ? 0 : -nrm_dot(normal, mean_position(&face)));
    }
    return undefined;
}
