/* The calls of <normalis/tangents.h>. */
#include "kernels/vector.h"
#include "src/core/dispatch.h"
#include "src/core/split/leaders.h"
#include "src/core/split/weld.h"
#include "src/core/surface/fans.h"

static nrm_input uv_view(const void *first, size_t stride, nrm_format format) {
    nrm_input view =
        nrm_input_strided(first, stride ? stride : 2 * nrm_component_size(format), format);
    view.z = view.y;
    return view;
}

nrm_input nrm_input_uv_f32(const void *first, size_t stride) {
    return uv_view(first, stride, NRM_FORMAT_F32);
}

nrm_input nrm_input_uv_f64(const void *first, size_t stride) {
    return uv_view(first, stride, NRM_FORMAT_F64);
}

nrm_input nrm_input_uv_f16(const void *first, size_t stride) {
    return uv_view(first, stride, NRM_FORMAT_F16);
}

typedef struct spreading {
    const nrm_fans *fans;
    nrm_tangent_output output;
} spreading;

static size_t spread_share(const void *context, size_t part) {
    const spreading *work = context;
    const nrm_fans *fans = work->fans;
    const nrm_welded *welded = fans->chart.welded;
    nrm_range corners = nrm_share(welded->corner_count, NRM_FACE_UNIT, fans->chart.parts, part);
    nrm_isa isa = welded->call.options.isa;
    if (isa != NRM_ISA_REFERENCE) {
        nrm_kernels_for(isa, fans->precision)
            ->spread_tangents(fans->table, fans->entries, &work->output, corners);
    }
    for (size_t corner = corners.begin; isa == NRM_ISA_REFERENCE && corner < corners.end;
         corner++) {
        double sign;
        nrm_vector tangent = nrm_entry_tangent(fans, fans->entries[corner], &sign);
        nrm_write_tangent(&work->output, corner, tangent, sign);
    }
    return 0;
}

/* Of corners. Without polygons, those of an entry are the tips of its fan. */
static size_t count_undefined(const nrm_fans *fans) {
    const uint8_t *undefined = (const uint8_t *)fans->undefined;
    uint32_t count = 0;
    if (!memchr(undefined, true, fans->count)) {
        return 0;
    }
    for (size_t fan = 0; !fans->donors && fan < fans->count; fan++) {
        count += (fans->starts[fan + 1] - fans->starts[fan]) & -(uint32_t)undefined[fan];
    }
    for (size_t corner = 0; fans->donors && corner < fans->chart.welded->corner_count; corner++) {
        count += undefined[fans->entries[corner]];
    }
    return count;
}

static nrm_status write_tangents(nrm_welded *welded, const nrm_tangent_source *source,
                                 nrm_tangent_output output) {
    const char *fault =
        nrm_tangent_fault(nrm_as_input(output.directions), output.signs, welded->corner_count);
    if (fault) {
        return nrm_fail(&welded->call, NRM_ERROR_ARGUMENT, fault);
    }
    nrm_fans fans;
    nrm_status status = nrm_solve_tangents(&fans, welded, source, NULL, output.directions.format);
    if (status == NRM_OK) {
        (void)nrm_chart_parallel(&fans.chart, spread_share, &(spreading){&fans, output});
        welded->call.report->undefined = count_undefined(&fans);
    }
    return status;
}

nrm_status nrm_tangents(const nrm_mesh *mesh, const nrm_tangent_source *source,
                        nrm_tangent_output tangents, const nrm_options *options,
                        nrm_report *report) {
    nrm_welded welded;
    nrm_status status = nrm_welded_begin(&welded, mesh, (nrm_welded_needs){0}, options, report);
    return nrm_welded_end(&welded,
                          status == NRM_OK ? write_tangents(&welded, source, tangents) : status);
}

/* For each entry of the table, the first with the same tangent and sign. NULL for want of memory.
 */
static uint32_t *weld_entries(const nrm_fans *fans, nrm_arena *arena) {
    double(*keys)[4] = nrm_take(arena, fans->entry_count, sizeof *keys);
    uint32_t *firsts = nrm_take(arena, fans->entry_count, sizeof *firsts);
    for (size_t entry = 0; keys && entry < fans->entry_count; entry++) {
        double sign; /* adding zero turns -0 into 0 */
        nrm_vector tangent = nrm_add(nrm_entry_tangent(fans, entry, &sign), (nrm_vector){0});
        memcpy(keys[entry], (double[]){tangent.x, tangent.y, tangent.z, sign}, sizeof *keys);
    }
    return keys && firsts &&
                   nrm_weld_keys(arena, (const uint32_t *)keys, sizeof *keys / (sizeof(uint32_t)),
                                 fans->entry_count, firsts)
               ? firsts
               : NULL;
}

static nrm_status split_by_tangents(nrm_welded *welded, const nrm_tangent_source *source,
                                    nrm_split **split) {
    nrm_fans fans;
    nrm_status status = nrm_solve_tangents(&fans, welded, source, NULL, NRM_FORMAT_F32);
    if (status != NRM_OK) {
        return status;
    }
    nrm_arena *arena = &welded->arena;
    const uint32_t *values = weld_entries(&fans, arena);
    uint32_t(*keys)[3] = nrm_take(arena, welded->corner_count, sizeof *keys);
    uint32_t *leaders = nrm_take(arena, welded->corner_count, sizeof *leaders);
    if (!values || !keys || !leaders) {
        return NRM_ERROR_MEMORY;
    }
    for (size_t corner = 0; corner < welded->corner_count; corner++) {
        keys[corner][0] = welded->corner_vertices[corner];
        keys[corner][1] = fans.corner_sites[corner];
        keys[corner][2] = values[fans.entries[corner]];
    }
    return nrm_weld_keys(arena, *keys, 3, welded->corner_count, leaders) &&
                   nrm_find_points(welded, NULL)
               ? nrm_assemble_split(welded, leaders, NRM_ASSEMBLE_POINTS, split)
               : NRM_ERROR_MEMORY;
}

nrm_status nrm_split_tangents(const nrm_mesh *mesh, const nrm_tangent_source *source,
                              const nrm_options *options, nrm_split **split, nrm_report *report) {
    nrm_welded welded;
    nrm_status status = nrm_welded_begin(&welded, mesh, (nrm_welded_needs){0}, options, report);
    if (!split) {
        status = nrm_fail(&welded.call, NRM_ERROR_ARGUMENT, "the place for the split is null");
        return nrm_welded_end(&welded, status);
    }
    *split = NULL;
    return nrm_welded_end(&welded,
                          status == NRM_OK ? split_by_tangents(&welded, source, split) : status);
}

static nrm_status write_triangles(nrm_welded *welded, const nrm_tangent_source *source,
                                  uint32_t *corners) {
    if (!corners && welded->corner_count > 0) {
        return nrm_fail(&welded->call, NRM_ERROR_ARGUMENT, "the place for the triangles is null");
    }
    nrm_chart chart;
    nrm_status status = nrm_chart_create(&chart, welded, source);
    for (size_t tip = 0; corners && status == NRM_OK && tip < chart.tip_count; tip++) {
        nrm_write_piece(corners, tip * sizeof *corners, sizeof *corners,
                        nrm_tip_corner(&chart, tip));
    }
    return status;
}

nrm_status nrm_tangent_triangles(const nrm_mesh *mesh, const nrm_tangent_source *source,
                                 uint32_t *corners, const nrm_options *options,
                                 nrm_report *report) {
    nrm_welded welded;
    nrm_status status = nrm_welded_begin(&welded, mesh, (nrm_welded_needs){0}, options, report);
    return nrm_welded_end(&welded,
                          status == NRM_OK ? write_triangles(&welded, source, corners) : status);
}
