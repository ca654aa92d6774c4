/* Turns fans into the wheels of kernels/wheel.h. */
#include "kernels/vector.h"
#include "src/core/surface/fans.h"

/* What the spokes of a wheel are measured from. */
typedef struct hub {
    double v, orientation;
    uint8_t kind;
} hub;

static inline double sign_if(bool negative) {
    static const double signs[2] = {1, -1};
    return signs[negative];
}

static inline hub start_wheel(const nrm_chart *chart, uint32_t tip, nrm_draft *wheel) {
    const nrm_options *options = &chart->welded->call.options;
    uint32_t corner = nrm_tip_corner(chart, tip);
    uint8_t kind = chart->kinds[tip / 3];
    bool mirrored = kind & NRM_FACE_MIRRORED;
    nrm_draft_point(wheel, nrm_position_index(chart, corner),
                    sign_if(mirrored != (options->clockwise != options->v_down)));
    return (hub){nrm_chart_uv(chart, corner).y, sign_if(kind & NRM_MIRRORED), kind};
}

/* Returns the size of its step. */
static inline double add_spoke(const nrm_chart *chart, const hub *centre, uint32_t end,
                               nrm_draft *wheel) {
    uint32_t corner = nrm_tip_corner(chart, end);
    double step = (nrm_chart_uv(chart, corner).y - centre->v) * centre->orientation;
    nrm_draft_point(wheel, nrm_position_index(chart, corner), step);
    return fabs(step);
}

void nrm_draft_fan(const nrm_fans *fans, size_t fan, nrm_draft *wheel) {
    const nrm_chart *chart = &fans->chart;
    const uint32_t *tips = fans->tips + fans->starts[fan];
    hub centre = start_wheel(chart, tips[0], wheel);
    uint8_t last_kind = NRM_COLLAPSED;
    double largest = 0;
    uint8_t kind;
    for (const uint32_t *end = fans->tips + fans->starts[fan + 1]; tips < end;
         tips++, last_kind = kind) {
        kind = chart->kinds[*tips / 3];
        if (kind & (NRM_UNMAPPED | NRM_COLLAPSED)) {
            continue;
        }
        if (kind != last_kind) { /* neighbours of one kind share a spoke */
            if (wheel->length > 1) {
                nrm_draft_point(wheel, wheel->points[0], 0);
            }
            centre.orientation = sign_if(kind & NRM_MIRRORED);
            largest = nrm_larger(largest, add_spoke(chart, &centre, nrm_next_tip(*tips), wheel));
        }
        largest = nrm_larger(largest, add_spoke(chart, &centre, nrm_previous_tip(*tips), wheel));
    }
    if (largest > NRM_STEP_LIMIT || (largest < NRM_LEAST_STEP && largest > 0)) {
        nrm_level_steps(*wheel, largest);
    }
}

/* The element of a view that each tip has. NULL for want of memory. */
static const uint32_t *index_tips(const nrm_chart *chart, bool of_uvs) {
    if (!chart->corners && !(of_uvs ? chart->source.uvs_per_corner : chart->positions != NULL)) {
        return chart->vertices;
    }
    uint32_t *indices = nrm_take(&chart->welded->arena, chart->tip_count, sizeof *indices);
    for (size_t tip = 0; indices && tip < chart->tip_count; tip++) {
        uint32_t corner = nrm_tip_corner(chart, tip);
        indices[tip] = of_uvs ? nrm_uv_index(chart, corner) : nrm_position_index(chart, corner);
    }
    return indices;
}

bool nrm_begin_drafting(const nrm_fans *fans, nrm_drafting *drafting) {
    const nrm_chart *chart = &fans->chart;
    const nrm_call *call = &chart->welded->call;
    *drafting =
        (nrm_drafting){.last_position = (uint32_t)nrm_position_count(chart->welded->source) - 1};
    if (!nrm_ring_kernels_of(call) || chart->source.uvs.format != NRM_FORMAT_F32 ||
        fans->count < NRM_GROUP) {
        return true;
    }
    const uint32_t *positions = index_tips(chart, false);
    bool are_alike = !chart->source.uvs_per_corner && !chart->positions;
    *drafting =
        (nrm_drafting){.tips = fans->tips,
                       .kinds = fans->kinds,
                       .tip_positions = positions,
                       .tip_uvs = are_alike ? positions : index_tips(chart, true),
                       .vs = chart->source.uvs.y,
                       .uv_stride = chart->source.uvs.stride,
                       .last_position = drafting->last_position,
                       .sign = (float)sign_if(call->options.clockwise != call->options.v_down)};
    return drafting->tip_positions && drafting->tip_uvs;
}

size_t nrm_draft_fans(const nrm_fans *fans, const nrm_drafting *drafting, nrm_range range,
                      nrm_rack *rack, nrm_wheels *wheels) {
    size_t count = nrm_range_size(range) < NRM_GROUP ? nrm_range_size(range) : NRM_GROUP;
    unsigned left = (1U << count) - 1;
    wheels->length = 0;
    if (drafting->vs && count == NRM_GROUP) {
        left = nrm_ring_kernels_of(&fans->chart.welded->call)
                   ->draft(drafting, fans->starts + range.begin, rack, wheels);
    }
    if (!left) {
        return count;
    }
    size_t padded = wheels->length;
    for (; left; left &= left - 1) {
        size_t lane = (size_t)__builtin_ctz(left);
        nrm_draft wheel = nrm_rack_lane(rack, lane);
        nrm_draft_fan(fans, range.begin + lane, &wheel);
        rack->lengths[lane] = (uint32_t)wheel.length;
        if (wheel.length > NRM_WHEEL_LIMIT) {
            rack->lengths[lane] = 1;
            *wheels = nrm_close_rack(rack, lane + 1, 1, 0, (size_t)drafting->last_position + 1);
            rack->lengths[lane] = (uint32_t)wheel.length;
            return lane + 1;
        }
    }
    *wheels = nrm_close_rack(rack, count, 1, padded, (size_t)drafting->last_position + 1);
    return count;
}
