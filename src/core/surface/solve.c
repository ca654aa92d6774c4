/* The tangent of each fan, and which of them each corner takes. */
#include "kernels/plane.h"
#include "src/core/dispatch.h"
#include "src/core/surface/fans.h"

/* malloc hands a larger block back to the system, to be faulted in again by the next call. */
#define KEPT_BLOCK ((size_t)31 << 20)

typedef struct solving {
    nrm_fans *fans;
    nrm_job job;
    nrm_drafting drafting;
    nrm_draft spares[NRM_THREAD_LIMIT]; /* for each part's long wheels */
} solving;

static nrm_range fans_of(const nrm_fans *fans, size_t part) {
    return nrm_share(fans->count, NRM_GROUP, fans->chart.parts, part);
}

/* Solves a group of fans from `first` on, which ends early at a long one. Returns their count. */
static size_t solve_group(const solving *task, nrm_surface_job *work, nrm_range left,
                          nrm_draft spare) {
    const nrm_fans *fans = task->fans;
    nrm_rack rack;
    nrm_surface_group group;
    nrm_wheel long_wheel;
    const nrm_wheel *long_wheels[NRM_GROUP];
    group.count = nrm_draft_fans(fans, &task->drafting, left, &rack, &group.tangents);
    group.long_wheels = NULL;
    group.turns.length = 0;
    size_t last = group.count - 1;
    for (size_t lane = 0; lane < NRM_GROUP; lane++) {
        group.vertices[lane] = (uint32_t)left.begin + (uint32_t)lane;
    }
    /* Where a vertex has its own position and normal, the hubs name both. */
    memcpy(group.places, rack.points, sizeof group.places);
    bool differ = fans->chart.positions || fans->chart.source.normals_per_corner;
    for (size_t lane = 0; differ && lane <= last; lane++) {
        group.places[lane] =
            nrm_normal_index(&fans->chart, nrm_fan_corner(fans, left.begin + lane));
    }
    if (rack.lengths[last] > NRM_WHEEL_LIMIT) {
        nrm_draft_fan(fans, left.begin + last, &spare);
        long_wheel = (nrm_wheel){spare.points, spare.factors, spare.length, 1};
        for (size_t lane = 0; lane < NRM_GROUP; lane++) {
            long_wheels[lane] = lane < last ? NULL : &long_wheel;
        }
        group.long_wheels = long_wheels;
    }
    nrm_close_group(&group);
    nrm_isa isa = work->job->options->isa;
    unsigned undefined = nrm_surface_kernel(isa, fans->precision)(work, &group).tangents;
    work->last_long = NULL;
    for (; undefined; undefined &= undefined - 1) {
        fans->undefined[left.begin + (size_t)__builtin_ctz(undefined)] = true;
    }
    return group.count;
}

static size_t solve_share(const void *context, size_t part) {
    const solving *task = context;
    const nrm_fans *fans = task->fans;
    nrm_surface_job work = {.job = &task->job,
                            .normals = fans->chart.source.normals,
                            .tangents =
                                nrm_tangent_output_strided(fans->table, 0, fans->precision)};
    nrm_range left = fans_of(fans, part);
    memset(fans->undefined + left.begin, false, nrm_range_size(left));
    while (left.begin < left.end) {
        left.begin += solve_group(task, &work, left, task->spares[part]);
    }
    return 0;
}

static bool take_spares(solving *task, nrm_arena *arena) {
    for (size_t part = 0; part < task->fans->chart.parts; part++) {
        nrm_range share = fans_of(task->fans, part);
        size_t most = 0;
        for (size_t fan = share.begin; fan < share.end; fan++) {
            size_t bound = nrm_wheel_bound(task->fans, fan);
            most = bound > most ? bound : most;
        }
        nrm_draft *spare = &task->spares[part];
        *spare = (nrm_draft){nrm_take(arena, most, sizeof(uint32_t)),
                             nrm_take(arena, most, sizeof(double)), most, 1, 0};
        if (!spare->points || !spare->factors) {
            return false;
        }
    }
    return true;
}

/* ---- The corners of polygons ---- */

/* A corner that only collapsed triangles have takes after a neighbour at its position. */
static void borrow_donors(const nrm_fans *fans, nrm_range face) {
    const nrm_chart *chart = &fans->chart;
    size_t size = nrm_range_size(face);
    for (size_t step = 0; size > 3 && step < 4 * size; step++) {
        /* Twice round each way, to get to the end of any row of them. */
        size_t from = step < 2 * size ? step % size : size - 1 - step % size;
        size_t to = nrm_corner_after(face, face.begin + from, step < 2 * size ? 1 : size - 1);
        uint32_t donor = fans->donors[face.begin + from];
        if (chart->kinds[fans->donors[to] / 3] & ~chart->kinds[donor / 3] & NRM_COLLAPSED &&
            nrm_equal(nrm_chart_position(chart, to),
                      nrm_chart_position(chart, face.begin + from))) {
            fans->donors[to] = donor;
        }
    }
}

/* Mapped tips are the best donors, and collapsed ones the worst. */
static unsigned demerit(const nrm_chart *chart, size_t tip) {
    return chart->kinds[tip / 3] & (NRM_UNMAPPED | NRM_COLLAPSED);
}

/* Whether a tip is in another fan than the one that its corner takes after. */
static bool disagrees(const nrm_fans *fans, size_t tip) {
    return fans->tip_fans[tip] != fans->tip_fans[fans->donors[fans->chart.corners[tip]]] &&
           !(fans->chart.kinds[tip / 3] & NRM_COLLAPSED);
}

/* Returns how many tips disagree. */
static size_t choose_donors(const void *context, size_t part) {
    const nrm_fans *fans = context;
    const nrm_chart *chart = &fans->chart;
    nrm_range faces = nrm_share(chart->welded->plain.face_count, NRM_FACE_UNIT, chart->parts, part);
    size_t count = 0;
    for (size_t face = faces.begin; face < faces.end; face++) {
        nrm_range corners = nrm_chart_face(chart, face);
        nrm_range tips = {3 * (corners.begin - 2 * face), 3 * (corners.end - 2 * face - 2)};
        unsigned demerits = 0;
        for (size_t tip = tips.begin; tip < tips.end; tip++) {
            fans->donors[chart->corners[tip]] = (uint32_t)tip;
            demerits |= demerit(chart, tip);
        }
        for (size_t tip = tips.begin; demerits && tip < tips.end; tip++) {
            uint32_t *donor = &fans->donors[chart->corners[tip]];
            *donor = demerit(chart, tip) < demerit(chart, *donor) ? (uint32_t)tip : *donor;
        }
        if (demerits & NRM_COLLAPSED) {
            borrow_donors(fans, corners);
        }
        for (size_t corner = corners.begin; corner < corners.end; corner++) {
            fans->entries[corner] = fans->tip_fans[fans->donors[corner]];
        }
        for (size_t tip = tips.begin; tip < tips.end; tip++) {
            count += disagrees(fans, tip);
        }
    }
    return count;
}

/* Adds a fan's tangent to its corner's, which keeps its sign. */
static void blend(nrm_fans *fans, uint32_t fan, uint32_t *entry) {
    double sign;
    nrm_vector other = nrm_entry_tangent(fans, fan, &sign);
    nrm_vector own = nrm_entry_tangent(fans, *entry, &sign);
    nrm_vector sum = fans->undefined[*entry] ? other : nrm_add(own, other);
    if (fans->undefined[fan] || nrm_length(sum) < NRM_SLIVER_F32) {
        return;
    }
    *entry = (uint32_t)fans->entry_count++;
    nrm_tangent_output table = nrm_tangent_output_strided(fans->table, 0, fans->precision);
    nrm_write_tangent(&table, *entry, nrm_divide(sum, nrm_length(sum)), sign);
    fans->undefined[*entry] = false;
}

static bool solve_fans(nrm_fans *fans) {
    const nrm_chart *chart = &fans->chart;
    nrm_welded *welded = chart->welded;
    nrm_arena *arena = &welded->arena;
    size_t blends = 0;
    fans->entries = fans->tip_fans;
    if (chart->corners) {
        fans->entries = nrm_take(arena, welded->corner_count, sizeof *fans->entries);
        fans->donors = nrm_take(arena, welded->corner_count, sizeof *fans->donors);
        if (!fans->entries || !fans->donors) {
            return false;
        }
        blends = nrm_chart_parallel(chart, choose_donors, fans);
    }
    size_t entry_size = NRM_POINT_REALS * nrm_format_size(fans->precision);
    fans->table = nrm_take(arena, fans->count + blends, entry_size);
    fans->undefined = nrm_take(arena, fans->count + blends, sizeof *fans->undefined);
    solving task = {.fans = fans,
                    .job = {.positions = chart->source.positions,
                            .position_count = nrm_position_count(welded->source),
                            .options = &welded->call.options,
                            .precision = fans->precision}};
    if (!fans->table || !fans->undefined || !take_spares(&task, arena) ||
        !nrm_begin_drafting(fans, &task.drafting)) {
        return false;
    }
    (void)nrm_chart_parallel(chart, solve_share, &task);
    fans->entry_count = fans->count;
    for (size_t tip = 0; blends > 0 && tip < chart->tip_count; tip++) {
        if (disagrees(fans, tip)) {
            blend(fans, fans->tip_fans[tip], &fans->entries[chart->corners[tip]]);
        }
    }
    return true;
}

nrm_status nrm_solve_tangents(nrm_fans *fans, nrm_welded *welded, const nrm_tangent_source *source,
                              const nrm_input *shading, nrm_format precision) {
    *fans = (nrm_fans){0};
    size_t wanted = 36 * welded->corner_count + 4096; /* so that all the rest fits in one block */
    welded->arena.block_size = wanted < KEPT_BLOCK ? wanted : KEPT_BLOCK;
    nrm_status status = nrm_chart_create(&fans->chart, welded, source);
    if (status != NRM_OK) {
        return status;
    }
    size_t count = source->normals_per_corner ? welded->corner_count : welded->plain.vertex_count;
    const char *fault = nrm_direction_fault(source->normals, count);
    if (fault) {
        return nrm_fail(&welded->call, NRM_ERROR_ARGUMENT, fault);
    }
    bool is_wide = precision == NRM_FORMAT_F64 || source->positions.format == NRM_FORMAT_F64 ||
                   source->normals.format == NRM_FORMAT_F64;
    fans->precision = is_wide ? NRM_FORMAT_F64 : NRM_FORMAT_F32;
    if (!nrm_find_sites(fans)) {
        return NRM_ERROR_MEMORY;
    }
    fans->chart.source.normals = shading ? *shading : source->normals;
    return nrm_find_fans(fans) && solve_fans(fans) ? NRM_OK : NRM_ERROR_MEMORY;
}
