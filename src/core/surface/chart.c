/* A mesh as the triangles on which its tangents rest, each with its orientation in UV. */
#include "src/core/surface/chart.h"

#include "kernels/vector.h"
#include "src/core/surface/polygon.h"

/* Corners that make a thread worth starting. */
#define GRAIN ((size_t)3072)

/* Tips are numbered in 31 bits. */
#define TIP_LIMIT ((size_t)INT32_MAX)

/* MikkTSpace decides in f32, so with f32 input a tie is whatever f32 cannot tell apart. */
static double rounded(double value, nrm_format format) {
    bool fits = fabs(value) > 0x1p-120 && fabs(value) < 0x1p120;
    return format == NRM_FORMAT_F32 && fits ? (float)value : value;
}

static double rounded_product(double a, double b, nrm_format format) {
    return rounded(rounded(a, format) * rounded(b, format), format);
}

static double rounded_square(nrm_vector a, nrm_format format) {
    double sum = rounded_product(a.x, a.x, format) + rounded_product(a.y, a.y, format);
    return rounded(rounded(sum, format) + rounded_product(a.z, a.z, format), format);
}

/* Negative if `a` is the shorter. */
static double compare_lengths(nrm_vector a, nrm_vector b, nrm_format format) {
    if (!nrm_is_finite(a) || !nrm_is_finite(b)) {
        return 0;
    }
    double factor = nrm_rescaling(nrm_larger(nrm_largest_component(a), nrm_largest_component(b)));
    return rounded_square(nrm_scale(a, factor), format) -
           rounded_square(nrm_scale(b, factor), format);
}

static void cut_quad(const nrm_chart *chart, size_t first, uint32_t *tips) {
    static const uint32_t cuts[2][6] = {{0, 1, 2, 0, 2, 3}, {0, 1, 3, 1, 2, 3}};
    double order =
        compare_lengths(nrm_sub(nrm_chart_uv(chart, first + 3), nrm_chart_uv(chart, first + 1)),
                        nrm_sub(nrm_chart_uv(chart, first + 2), nrm_chart_uv(chart, first)),
                        chart->source.uvs.format);
    if (order == 0) {
        order = compare_lengths(
            nrm_sub(nrm_chart_position(chart, first + 3), nrm_chart_position(chart, first + 1)),
            nrm_sub(nrm_chart_position(chart, first + 2), nrm_chart_position(chart, first)),
            chart->source.positions.format);
    }
    memcpy(tips, cuts[order < 0], sizeof *cuts);
}

/* The determinant of two steps in UV, where rounding or range might decide its sign. */
static double careful_determinant(nrm_vector a, nrm_vector b, nrm_format format) {
    if (!nrm_is_finite(a) || !nrm_is_finite(b)) {
        return 0;
    }
    double factor = nrm_rescaling(nrm_larger(nrm_largest_component(a), nrm_largest_component(b)));
    a = nrm_scale(a, factor);
    b = nrm_scale(b, factor);
    return rounded_product(a.x, b.y, format) - rounded_product(a.y, b.x, format);
}

/* Zero only between equal points. It has no branch, which neighbours on a grid would take at
 * random. */
static inline double gap(nrm_vector a, nrm_vector b) {
    return fabs(a.x - b.x) + fabs(a.y - b.y) + fabs(a.z - b.z);
}

/* Sets a triangle's kind, and returns twice its signed area in UV. */
static inline double classify(const nrm_chart *chart, size_t triangle) {
    nrm_vector positions[3];
    nrm_vector uvs[3];
    _Pragma("GCC unroll 3") for (size_t i = 0; i < 3; i++) {
        uint32_t corner = nrm_tip_corner(chart, 3 * triangle + i);
        positions[i] = nrm_chart_position(chart, corner);
        uvs[i] = nrm_chart_uv(chart, corner);
    }
    if (gap(positions[0], positions[1]) == 0 || gap(positions[1], positions[2]) == 0 ||
        gap(positions[2], positions[0]) == 0) {
        chart->kinds[triangle] = NRM_COLLAPSED;
        return 0;
    }
    nrm_vector a = nrm_sub(uvs[1], uvs[0]);
    nrm_vector b = nrm_sub(uvs[2], uvs[0]);
    double area = a.x * b.y - a.y * b.x;
    if (!(fabs(area) > 0x1p-20 * fabs(a.x * b.y) + DBL_MIN && isfinite(area))) {
        area = careful_determinant(a, b, chart->source.uvs.format);
    }
    chart->kinds[triangle] =
        area == 0 ? NRM_UNMAPPED : (signbit(area) != 0) * (NRM_MIRRORED | NRM_FACE_MIRRORED);
    return area;
}

/* A face's triangles all take the orientation of its whole area in UV; on a tie, of the first. */
static void cut_face(const nrm_chart *chart, size_t face, void *scratch) {
    nrm_range corners = nrm_chart_face(chart, face);
    size_t size = nrm_range_size(corners);
    size_t first = corners.begin - 2 * face;
    uint32_t *tips = chart->corners + 3 * first;
    if (size == 3) {
        memcpy(tips, (const uint32_t[]){0, 1, 2}, 3 * sizeof *tips);
    } else if (size == 4) {
        cut_quad(chart, corners.begin, tips);
    } else {
        for (size_t i = 0; i < size; i++) {
            ((nrm_vector *)scratch)[i] = nrm_chart_position(chart, corners.begin + i);
        }
        nrm_cut_polygon(scratch, size, tips);
    }
    for (size_t i = 0; i < 3 * (size - 2); i++) {
        tips[i] += (uint32_t)corners.begin;
    }
    double area = 0;
    for (size_t triangle = first; triangle < first + size - 2; triangle++) {
        area += classify(chart, triangle);
    }
    bool mirrored = area != 0 ? area < 0 : chart->kinds[first] & NRM_MIRRORED;
    for (uint8_t *kind = chart->kinds + first; kind < chart->kinds + first + size - 2; kind++) {
        *kind = (uint8_t)((*kind & ~NRM_FACE_MIRRORED) | mirrored * NRM_FACE_MIRRORED);
    }
}

typedef struct cutting {
    const nrm_chart *chart;
    char *scratch;
    size_t scratch_starts[NRM_THREAD_LIMIT + 1];
} cutting;

static nrm_range faces_of(const nrm_chart *chart, size_t part) {
    return nrm_share(chart->welded->plain.face_count, NRM_FACE_UNIT, chart->parts, part);
}

/* Returns how many of the first faces the kernel has been through. */
static size_t classify_in_lanes(const nrm_chart *chart, nrm_range faces) {
    const nrm_ring_kernels *kernels = nrm_ring_kernels_of(&chart->welded->call);
    const nrm_input *positions = &chart->source.positions;
    const nrm_input *uvs = &chart->source.uvs;
    if (!kernels || !nrm_is_common(chart) ||
        !nrm_is_adjacent(positions->x, positions->y, positions->z, sizeof(float)) ||
        (uintptr_t)uvs->y != (uintptr_t)uvs->x + sizeof(float)) {
        return 0;
    }
    size_t count = nrm_range_size(faces) / NRM_GROUP * NRM_GROUP;
    uint8_t *kind = chart->kinds + faces.begin;
    const uint8_t *end = kind + count;
    kernels->classify(positions, uvs, chart->vertices + 3 * faces.begin, count, kind);
    for (; (kind = memchr(kind, NRM_UNCLASSIFIED, (size_t)(end - kind))); kind++) {
        (void)classify(chart, (size_t)(kind - chart->kinds));
    }
    return count;
}

static size_t cut_share(const void *context, size_t part) {
    const cutting *work = context;
    const nrm_chart *chart = work->chart;
    nrm_range faces = faces_of(chart, part);
    faces.begin += faces.begin < faces.end ? classify_in_lanes(chart, faces) : 0;
    for (size_t face = faces.begin; face < faces.end; face++) {
        if (chart->corners) {
            cut_face(chart, face, work->scratch + work->scratch_starts[part]);
        } else {
            (void)classify(chart, face);
        }
    }
    return 0;
}

static bool cut_faces(nrm_chart *chart) {
    cutting work = {.chart = chart};
    for (size_t part = 0; part < chart->parts; part++) {
        nrm_range faces = faces_of(chart, part);
        size_t largest = 0;
        for (size_t face = faces.begin; chart->corners && face < faces.end; face++) {
            size_t size = nrm_range_size(nrm_chart_face(chart, face));
            largest = size > largest ? size : largest;
        }
        work.scratch_starts[part + 1] = work.scratch_starts[part] + nrm_polygon_scratch(largest);
    }
    work.scratch = nrm_take(&chart->welded->arena, work.scratch_starts[chart->parts], 1);
    if (!work.scratch) {
        return false;
    }
    (void)nrm_chart_parallel(chart, cut_share, &work);
    uint8_t all = 0;
    for (size_t triangle = 0; triangle < chart->tip_count / 3; triangle++) {
        all |= chart->kinds[triangle];
    }
    chart->has_unmapped = all & NRM_UNMAPPED;
    chart->has_collapsed = all & NRM_COLLAPSED;
    return true;
}

static size_t uv_count(const nrm_welded *welded, const nrm_tangent_source *source) {
    return source->uvs_per_corner ? welded->corner_count : welded->plain.vertex_count;
}

/* Puts a copy in f32 in place of halves or snorms. */
static bool unpack_uvs(nrm_chart *chart) {
    nrm_input packed = chart->source.uvs;
    size_t count = uv_count(chart->welded, &chart->source);
    float(*uvs)[2] = nrm_take(&chart->welded->arena, count, sizeof *uvs);
    packed.z = packed.y;
    for (size_t i = 0; uvs && i < count; i++) {
        nrm_vector uv = nrm_unpack_vector(&packed, i);
        uvs[i][0] = (float)uv.x;
        uvs[i][1] = (float)uv.y;
    }
    chart->source.uvs = nrm_input_uv_f32(uvs, 0);
    return uvs != NULL;
}

static const char *source_fault(const nrm_welded *welded, const nrm_tangent_source *source) {
    if (!source) {
        return "the source is null";
    }
    size_t count = uv_count(welded, source);
    nrm_input uvs = source->uvs;
    uvs.z = uvs.y;
    const char *fault = nrm_view_fault(source->positions, nrm_position_count(welded->source));
    if (!fault && nrm_is_one_piece(uvs.format)) {
        fault = "UVs need a format with a number for each component";
    }
    if (fault || (fault = nrm_direction_fault(uvs, count))) {
        return fault;
    }
    size_t size = nrm_component_size(uvs.format);
    return count > 1 && (uintptr_t)uvs.y == (uintptr_t)uvs.x + size && uvs.stride < 2 * size
               ? "the UVs' stride is shorter than a u and a v"
               : NULL;
}

nrm_status nrm_chart_create(nrm_chart *chart, nrm_welded *welded,
                            const nrm_tangent_source *source) {
    const nrm_call *call = &welded->call;
    const char *fault = source_fault(welded, source);
    if (fault) {
        nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
        return NRM_ERROR_ARGUMENT;
    }
    size_t tips = 3 * (welded->corner_count - 2 * welded->plain.face_count);
    *chart = (nrm_chart){.welded = welded,
                         .source = *source,
                         .parts = nrm_thread_count(&call->options, tips, GRAIN),
                         .tip_count = tips,
                         .vertices = welded->corner_vertices,
                         .positions = welded->source->position_indices};
    if (tips > TIP_LIMIT) {
        return nrm_fail(call, NRM_ERROR_LIMIT, "tangents take at most 715,827,882 triangles");
    }
    call->report->threads = (int)chart->parts;
    if (nrm_is_packed(source->uvs.format) && !unpack_uvs(chart)) {
        return NRM_ERROR_MEMORY;
    }
    if (tips != welded->corner_count &&
        !(chart->corners = nrm_take(&welded->arena, tips, sizeof(uint32_t)))) {
        return NRM_ERROR_MEMORY;
    }
    chart->kinds = nrm_take(&welded->arena, tips / 3, 1);
    return chart->kinds && cut_faces(chart) ? NRM_OK : NRM_ERROR_MEMORY;
}
