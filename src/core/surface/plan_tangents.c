/* Fixes how each vertex of a plan gets its tangent.
 *
 * Nearly every one follows its fan. But a vertex may read only the faces of its own normal group,
 * and a fan can reach past those where normals happen to be equal at rest; nor is a blend a fan.
 * Such a vertex is anchored: its tangent at rest becomes a direction in one triangle of its group,
 * and moves with that. */
#include "kernels/plane.h"
#include "src/core/surface/plan.h"

/* Tangents that differ by less are one, as when an exporter has rounded and merged them. */
#define AGREEMENT 1e-4

static bool is_authored(const nrm_rest *rest, size_t vertex) {
    return rest->authored && nrm_largest_component(rest->authored[vertex]) > 0;
}

/* Whether a split, which saw an authored normal without a direction, saw no tangent there. */
static bool was_void(const nrm_rest *rest, uint32_t vertex, uint32_t entry) {
    const nrm_fans *fans = &rest->fans;
    return rest->authored &&
           !is_authored(rest, entry < fans->count
                                  ? fans->chart.vertices[nrm_fan_corner(fans, entry)]
                                  : vertex);
}

static bool entries_agree(const nrm_rest *rest, uint32_t vertex, uint32_t a, uint32_t b) {
    const nrm_fans *fans = &rest->fans;
    double signs[2];
    nrm_vector difference =
        nrm_sub(nrm_entry_tangent(fans, a, &signs[0]), nrm_entry_tangent(fans, b, &signs[1]));
    return signs[0] == signs[1] && (nrm_length(difference) < AGREEMENT ||
                                    was_void(rest, vertex, a) || was_void(rest, vertex, b));
}

static nrm_status find_entries(nrm_rest *rest) {
    const nrm_fans *fans = &rest->fans;
    for (size_t face = 0; face < rest->mesh->face_count; face++) {
        nrm_range corners = nrm_chart_face(&fans->chart, face);
        for (size_t corner = corners.begin; corner < corners.end; corner++) {
            uint32_t vertex = fans->chart.vertices[corner];
            uint32_t *entry = &rest->entries[vertex];
            if (*entry == NRM_NONE) {
                *entry = fans->entries[corner];
            } else if (*entry != fans->entries[corner] &&
                       !entries_agree(rest, vertex, *entry, fans->entries[corner])) {
                rest->welded.call.report->face = face;
                rest->welded.call.report->value = (uint64_t)vertex + rest->mesh->index_base;
                return nrm_fail(&rest->welded.call, NRM_ERROR_ARGUMENT,
                                "a vertex's corners differ in tangent: split the mesh with "
                                "nrm_split_tangents, using the normals that the plan will give "
                                "(computed ones, unless authored_normals is set)");
            }
        }
    }
    return NRM_OK;
}

/* The normal group that has every tip of the fan that adds to its tangent, or NRM_NONE. */
static uint32_t group_of_fan(const nrm_rest *rest, size_t fan) {
    const nrm_fans *fans = &rest->fans;
    const nrm_chart *chart = &fans->chart;
    uint32_t group = nrm_group_of(rest, chart->vertices[nrm_fan_corner(fans, fan)]);
    for (size_t place = fans->starts[fan]; place < fans->starts[fan + 1]; place++) {
        uint32_t tip = fans->tips[place];
        if (!(chart->kinds[tip / 3] & (NRM_UNMAPPED | NRM_COLLAPSED)) &&
            nrm_group_of(rest, chart->vertices[nrm_tip_corner(chart, tip)]) != group) {
            return NRM_NONE;
        }
    }
    return group;
}

static nrm_vector normal_of(const nrm_rest *rest, size_t vertex) {
    return nrm_read_vector(&rest->fans.chart.source.normals, vertex);
}

/* Returns whether any vertex is anchored. */
static bool find_followers(const nrm_rest *rest, uint32_t fan_groups[]) {
    const nrm_fans *fans = &rest->fans;
    for (size_t fan = 0; fan < fans->count; fan++) {
        fan_groups[fan] = group_of_fan(rest, fan);
    }
    bool any_anchored = false;
    for (size_t vertex = 0; vertex < rest->mesh->vertex_count; vertex++) {
        uint32_t entry = rest->entries[vertex];
        rest->follows_fan[vertex] =
            entry < fans->count && fan_groups[entry] == nrm_group_of(rest, vertex) &&
            nrm_equal(normal_of(rest, vertex),
                      normal_of(rest, fans->chart.vertices[nrm_fan_corner(fans, entry)]));
        any_anchored |= entry != NRM_NONE && !rest->follows_fan[vertex];
    }
    return any_anchored;
}

/* A tip's two edges, scaled so that the longer is near 1. False if they are not finite. */
static bool edges_of(const nrm_chart *chart, uint32_t tip, nrm_vector edges[2]) {
    nrm_vector hub = nrm_chart_position(chart, nrm_tip_corner(chart, tip));
    uint32_t ends[2] = {nrm_next_tip(tip), nrm_previous_tip(tip)};
    for (size_t i = 0; i < 2; i++) {
        edges[i] = nrm_sub(nrm_chart_position(chart, nrm_tip_corner(chart, ends[i])), hub);
    }
    if (!nrm_is_finite(edges[0]) || !nrm_is_finite(edges[1])) {
        return false;
    }
    double longest = nrm_larger(nrm_largest_component(edges[0]), nrm_largest_component(edges[1]));
    for (size_t i = 0; i < 2 && longest > 0; i++) {
        edges[i] = nrm_divide(edges[i], longest);
    }
    return true;
}

/* The best tip is the best shaped, as seen along the normal. */
static void find_anchors(const nrm_rest *rest, double merits[]) {
    const nrm_chart *chart = &rest->fans.chart;
    for (uint32_t corner = 0; corner < rest->welded.corner_count; corner++) {
        uint32_t tip = rest->fans.donors ? rest->fans.donors[corner] : corner;
        uint32_t group = nrm_group_of(rest, chart->vertices[corner]);
        nrm_vector normal = normal_of(rest, chart->vertices[corner]);
        nrm_vector edges[2];
        if (edges_of(chart, tip, edges) && nrm_make_unit(&normal)) {
            double merit = fabs(nrm_dot(nrm_cross(edges[0], edges[1]), normal));
            rest->anchors[group] = merit > merits[group] ? tip : rest->anchors[group];
            merits[group] = nrm_larger(merit, merits[group]);
        }
    }
}

/* The normals at rest. Authored ones keep their precision, so that tangents agree as they did for
 * nrm_split_tangents. Their x is NULL for want of memory. */
static nrm_input given_normals(nrm_rest *rest) {
    size_t count = rest->mesh->vertex_count;
    const nrm_input *authored = &rest->mesh->authored_normals;
    bool is_wide = rest->authored && authored->format == NRM_FORMAT_F64;
    nrm_format format = is_wide ? NRM_FORMAT_F64 : rest->computed.format;
    void *memory = nrm_take(&rest->welded.arena, count, nrm_element_size(format));
    nrm_output normals = nrm_output_strided(memory, 0, format);
    const double *fallback = rest->plan->options.fallback;
    for (size_t vertex = 0; memory && vertex < count; vertex++) {
        nrm_vector normal =
            nrm_read_vector(is_authored(rest, vertex) ? authored : &rest->computed, vertex);
        if (nrm_largest_component(normal) == 0) {
            normal = (nrm_vector){fallback[0], fallback[1], fallback[2]};
        }
        nrm_write_vector(&normals, vertex, normal);
    }
    return nrm_as_input(normals);
}

nrm_status nrm_prepare_tangents(nrm_rest *rest) {
    nrm_arena *arena = &rest->welded.arena;
    size_t count = rest->mesh->vertex_count;
    nrm_input normals = given_normals(rest);
    nrm_tangent_source source = {.positions = rest->mesh->rest,
                                 .normals = rest->authored ? rest->mesh->authored_normals : normals,
                                 .uvs = rest->mesh->uvs};
    rest->entries = nrm_take_filled(arena, count, sizeof *rest->entries, 0xFF);
    rest->anchors = nrm_take_filled(arena, count, sizeof *rest->anchors, 0xFF);
    rest->follows_fan = nrm_take(arena, count, sizeof *rest->follows_fan);
    if (!normals.x || !rest->entries || !rest->anchors || !rest->follows_fan) {
        return NRM_ERROR_MEMORY;
    }
    nrm_status status =
        nrm_solve_tangents(&rest->fans, &rest->welded, &source, &normals, NRM_FORMAT_F32);
    if (status != NRM_OK || (status = find_entries(rest)) != NRM_OK) {
        return status;
    }
    uint32_t *fan_groups = nrm_take(arena, rest->fans.count, sizeof *fan_groups);
    double *merits = nrm_take_filled(arena, count, sizeof *merits, 0);
    if (!fan_groups || !merits) {
        return NRM_ERROR_MEMORY;
    }
    if (find_followers(rest, fan_groups)) {
        find_anchors(rest, merits);
    }
    return NRM_OK;
}

/* A v that grows along the bitangent gives the triangle the tangent wanted. */
static void draft_anchor(const nrm_rest *rest, uint32_t tip, nrm_vector normal, nrm_vector tangent,
                         nrm_draft *wheel) {
    const nrm_chart *chart = &rest->fans.chart;
    nrm_vector edges[2];
    (void)edges_of(chart, tip, edges);
    double side = nrm_dot(nrm_cross(edges[0], edges[1]), normal) < 0 ? -1 : 1;
    nrm_vector bitangent = nrm_scale(nrm_cross(normal, tangent), side);
    uint32_t ends[2] = {nrm_next_tip(tip), nrm_previous_tip(tip)};
    for (size_t i = 0; i < 2; i++) {
        nrm_draft_point(wheel, nrm_position_index(chart, nrm_tip_corner(chart, ends[i])),
                        nrm_dot(edges[i], bitangent));
    }
}

void nrm_draft_tangent(const nrm_rest *rest, size_t vertex, nrm_draft *wheel) {
    const nrm_fans *fans = &rest->fans;
    uint32_t entry = rest->entries[vertex];
    if (rest->follows_fan[vertex]) {
        nrm_draft_fan(fans, entry, wheel);
        return;
    }
    double sign = 1;
    nrm_vector tangent =
        entry != NRM_NONE ? nrm_entry_tangent(fans, entry, &sign) : (nrm_vector){0};
    nrm_vector normal = normal_of(rest, vertex);
    uint32_t tip = rest->anchors[nrm_group_of(rest, vertex)];
    if (entry == NRM_NONE || fans->undefined[entry] || tip == NRM_NONE || !nrm_make_unit(&normal)) {
        nrm_draft_point(wheel, nrm_position_at(rest, vertex), sign);
        return;
    }
    nrm_draft_point(wheel, nrm_position_index(&fans->chart, nrm_tip_corner(&fans->chart, tip)),
                    sign);
    draft_anchor(rest, tip, normal, tangent, wheel);
}
