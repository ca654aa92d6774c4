/* Shape derivatives one face at a time, in double: the cold path, and the reference. */
#include "kernels/derivation.h"

#include "kernels/vector.h"

/* Spoils the sums that it is added to, which are then counted as undefined. */
static const nrm_vector out_of_range = {NAN, NAN, NAN};

typedef struct derived_face {
    const nrm_derivation *work;
    nrm_face face;
    nrm_weight weight;
    nrm_corners targets;
    const nrm_output *sums;
} derived_face;

static void add_to(const nrm_output *view, size_t index, nrm_vector term) {
    nrm_input input = nrm_as_input(*view);
    nrm_write_numbers(view, index, nrm_add(nrm_read_vector(&input, index), term));
}

static void add_to_corner(const derived_face *derived, size_t corner, nrm_vector term) {
    add_to(derived->sums, nrm_corner_vertex(&derived->targets, corner), term);
}

static nrm_vector difference(const nrm_input *view, const nrm_face *face, size_t to, size_t from) {
    return nrm_sub(nrm_read_vector(view, nrm_corner_vertex(&face->corners, to)),
                   nrm_read_vector(view, nrm_corner_vertex(&face->corners, from)));
}

/* From the corner before to the one after. */
static nrm_vector chord(const nrm_face *face, size_t corner) {
    size_t count = face->corners.count;
    return difference(face->positions, face, (corner + 1) % count, (corner + count - 1) % count);
}

static nrm_vector across(nrm_vector unit, nrm_vector vector) {
    return nrm_sub(vector, nrm_scale(unit, nrm_dot(unit, vector)));
}

/* From a change of the cross product to one of what the corners' angles multiply, or of the whole
 * term where there are none. The map is symmetric, so it also takes a gradient back. */
static nrm_vector through_term(const derived_face *derived, nrm_vector vector) {
    const nrm_face *face = &derived->face;
    switch (derived->weight) {
    case NRM_WEIGHT_AREA:
        return nrm_scale(vector, nrm_derived_area_factor(derived->work, face->corners.count));
    case NRM_WEIGHT_AREA_ANGLE:
        return nrm_scale(vector, 0.5);
    default:
        return face->area > DBL_MIN && face->area < DBL_MAX / 2
                   ? nrm_divide(across(face->normal, vector), 2 * face->area)
                   : out_of_range;
    }
}

static bool has_angles(const derived_face *derived) {
    return derived->weight == NRM_WEIGHT_ANGLE || derived->weight == NRM_WEIGHT_AREA_ANGLE;
}

/* What the corners' angles multiply. */
static nrm_vector angled_term(const derived_face *derived) {
    return nrm_scale(derived->face.normal,
                     derived->weight == NRM_WEIGHT_ANGLE ? 1 : derived->face.area);
}

/* A corner's angle, and its gradient with respect to the far end of each of its edges. */
typedef struct hinge {
    double angle;
    size_t ends[2];
    nrm_vector slopes[2];
} hinge;

static nrm_vector axis_of(const derived_face *derived, nrm_vector next, nrm_vector previous) {
    const nrm_face *face = &derived->face;
    double straight =
        derived->work->job.precision == NRM_FORMAT_F32 ? NRM_SLIVER_F32 : NRM_SLIVER_F64;
    nrm_vector turn = nrm_cross(next, previous);
    double sine = nrm_length(turn);
    if (face->corners.count == 3 || sine <= straight * nrm_length(next) * nrm_length(previous)) {
        return face->normal;
    }
    bool reflex = face->row_measure * (double)face->row_length > NRM_PI;
    return nrm_divide(turn, reflex ? -sine : sine);
}

static hinge hinge_at(derived_face *derived, size_t corner) {
    nrm_face *face = &derived->face;
    size_t count = face->corners.count;
    hinge result = {.angle = nrm_careful_measure(&derived->work->job, face, corner)};
    result.ends[0] = (face->row_start + face->row_length) % count;
    result.ends[1] = (face->row_start + count - 1) % count;
    nrm_vector edges[2];
    double factors[2];
    for (size_t i = 0; i < 2; i++) {
        nrm_vector edge = difference(face->positions, face, result.ends[i], corner);
        factors[i] = nrm_rescaling(nrm_largest_component(edge));
        edges[i] = nrm_scale(edge, factors[i]);
    }
    nrm_vector axis = axis_of(derived, edges[0], edges[1]);
    for (size_t i = 0; i < 2; i++) {
        double square = nrm_dot(edges[i], edges[i]) * (double)face->row_length;
        result.slopes[i] =
            nrm_scale(nrm_cross(axis, edges[i]), (i ? factors[i] : -factors[i]) / square);
    }
    return result;
}

static nrm_vector term_change(const derived_face *derived) {
    const nrm_face *face = &derived->face;
    nrm_vector change = {0};
    for (size_t corner = 1; corner < face->corners.count; corner++) {
        nrm_vector motion = difference(&derived->work->vectors, face, corner, 0);
        change = nrm_add(change, nrm_cross(motion, chord(face, corner)));
    }
    return through_term(derived, change);
}

static void push_to_vertices(derived_face *derived) {
    nrm_vector shared = term_change(derived);
    for (size_t corner = 0; corner < derived->targets.count; corner++) {
        nrm_vector change = shared;
        if (has_angles(derived)) {
            hinge at = hinge_at(derived, corner);
            double opening = 0;
            for (size_t i = 0; i < 2; i++) {
                opening += nrm_dot(at.slopes[i], difference(&derived->work->vectors, &derived->face,
                                                            at.ends[i], corner));
            }
            change = nrm_add(nrm_scale(shared, at.angle), nrm_scale(angled_term(derived), opening));
        }
        add_to_corner(derived, corner, change);
    }
}

static void pull_term(const derived_face *derived, nrm_vector gradient) {
    gradient = through_term(derived, gradient);
    for (size_t corner = 0; corner < derived->targets.count; corner++) {
        add_to_corner(derived, corner, nrm_cross(chord(&derived->face, corner), gradient));
    }
}

static void pull_from_vertices(derived_face *derived) {
    nrm_vector total = {0};
    for (size_t corner = 0; corner < derived->targets.count; corner++) {
        nrm_vector gradient =
            nrm_read_vector(&derived->work->vectors, nrm_corner_vertex(&derived->targets, corner));
        if (has_angles(derived)) {
            hinge at = hinge_at(derived, corner);
            double opening = nrm_dot(angled_term(derived), gradient);
            for (size_t i = 0; i < 2; i++) {
                add_to_corner(derived, at.ends[i], nrm_scale(at.slopes[i], opening));
                add_to_corner(derived, corner, nrm_scale(at.slopes[i], -opening));
            }
            gradient = nrm_scale(gradient, at.angle);
        }
        total = nrm_add(total, gradient);
    }
    pull_term(derived, total);
}

static size_t derive_own_normal(const derived_face *derived, size_t index) {
    const nrm_derivation *work = derived->work;
    const nrm_face *face = &derived->face;
    nrm_sum area_vector = {nrm_scale(face->normal, face->area), face->area};
    bool defined = isgreater(face->bulk, 0) && (derived->weight != NRM_WEIGHT_AREA ||
                                                nrm_careful_is_defined(&work->job, &area_vector));
    if (work->kind == NRM_FACE_JVP) {
        return nrm_finish_derivative_carefully(
            &work->job, NULL, defined ? term_change(derived) : out_of_range, index);
    }
    nrm_vector gradient = nrm_read_vector(&work->vectors, index);
    if (!defined || !nrm_is_finite(gradient)) {
        return 1;
    }
    pull_term(derived, gradient);
    return 0;
}

size_t nrm_derive_carefully(const nrm_derivation *work, nrm_corners corners, nrm_corners targets,
                            size_t index, const nrm_output *sums) {
    derived_face derived = {work, nrm_careful_face(&work->job, &work->job.positions, corners),
                            nrm_derived_weight(work), targets, sums};
    if (nrm_is_of_faces(work->kind)) {
        return derive_own_normal(&derived, index);
    }
    /* An area vector is smooth where it vanishes, but a direction is not. */
    if (!isnan(derived.face.bulk) && (derived.face.bulk > 0 || derived.weight == NRM_WEIGHT_AREA)) {
        (work->kind == NRM_VERTEX_JVP ? push_to_vertices : pull_from_vertices)(&derived);
    }
    return 0;
}

static nrm_vector through_normalizing(const nrm_job *job, const nrm_sum *sum, nrm_vector vector) {
    if (!nrm_careful_is_defined(job, sum)) {
        return out_of_range;
    }
    if (job->options->unnormalized) {
        return vector;
    }
    double factor = nrm_rescaling(nrm_largest_component(sum->vector));
    nrm_vector scaled = nrm_scale(sum->vector, factor);
    double length = nrm_length(scaled);
    return nrm_scale(across(nrm_divide(scaled, length), vector), factor / length);
}

size_t nrm_finish_derivative_carefully(const nrm_job *job, const nrm_sum *sum, nrm_vector vector,
                                       size_t index) {
    vector = sum ? through_normalizing(job, sum, vector) : vector;
    double limit = job->normals.format == NRM_FORMAT_F32 ? FLT_MAX : DBL_MAX;
    bool fits = nrm_is_finite(vector) && nrm_largest_component(vector) <= limit;
    nrm_write_numbers(&job->normals, index,
                      fits ? nrm_scale(vector, job->options->clockwise ? -1 : 1) : (nrm_vector){0});
    return !fits;
}

void nrm_fold(nrm_input from, size_t begin, size_t end, const uint32_t *map, nrm_output to) {
    for (size_t i = begin; i < end; i++) {
        add_to(&to, map ? map[i] : i, nrm_read_vector(&from, i));
    }
}
