/* Turns fans into the wheels of kernels/wheel.h. */
#include "kernels/vector.h"
#include "src/core/surface/fans.h"

/* Steps in v that are all less than this are scaled up, to keep their products off the cold path.
 */
#define LEAST_STEP 0x1p-16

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

static inline __attribute__((always_inline)) void
draft_fan(const nrm_fans *fans, const nrm_chart *chart, size_t fan, nrm_draft *wheel) {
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
    if (largest > NRM_STEP_LIMIT || (largest < LEAST_STEP && largest > 0)) {
        nrm_level_steps(*wheel, largest);
    }
}

void nrm_draft_fan(const nrm_fans *fans, size_t fan, nrm_draft *wheel) {
    draft_fan(fans, &fans->chart, fan, wheel);
}

size_t nrm_draft_fans(const nrm_fans *fans, size_t first, size_t count, nrm_rack *restrict rack) {
    bool is_common = nrm_is_common(&fans->chart);
    nrm_chart common = nrm_as_common(fans->chart);
    for (size_t lane = 0; lane < count; lane++) {
        nrm_draft wheel = nrm_rack_lane(rack, lane);
        if (is_common) {
            draft_fan(fans, &common, first + lane, &wheel);
        } else {
            draft_fan(fans, &fans->chart, first + lane, &wheel);
        }
        rack->lengths[lane] = (uint32_t)wheel.length;
        if (wheel.length > NRM_WHEEL_LIMIT) {
            return lane + 1;
        }
    }
    return count;
}
