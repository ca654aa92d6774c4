/* How many texels each chart gets, and where on the pages. */
#include "charts.h"

enum { MOST_VAST = 8 }; /* charts */

double nrm_total_area(const level_job *job) {
    double area = 0;
    for (size_t i = 0; i < job->pieces.count; i++) {
        area += area_of_piece(job, piece_at(job, i));
    }
    return area;
}

static bool allows(const level_job *job, double texels, double density) {
    return texels <= NRM_LEVEL_MAX_TEXELS ||
           nrm_fail(job->call, NRM_IO_ERROR_CONTENT,
                    "at a density of %.4g the charts need %.3g texels or more, and a level has at "
                    "most %d; lower the density or the least size of a chart",
                    density, texels, NRM_LEVEL_MAX_TEXELS);
}

bool nrm_check_density(const level_job *job) {
    const double density = job->settings.density;
    return allows(job, nrm_total_area(job) * density * density, density);
}

/* Once they have been cut to size, which is not tried first since there may be no end to it. */
static double texels_needed(const level_job *job) {
    double texels = 0;
    for (size_t i = 0; i < job->charts.count; i++) {
        const chart *flat = chart_at(job, i);
        double area = 1;
        for (size_t axis = 0; axis < 2; axis++) {
            const double steps = texels_along(job, flat, axis) - 1;
            area *= steps + (1 + 2 * GUTTER) * ceil(steps / (job->settings.greatest_chart - 1));
        }
        texels += area;
    }
    return texels;
}

double nrm_rounded(double value) {
    const double scale = pow(10, fabs(floor(log10(value)) - 1));
    return value < 10 ? round(value * scale) / scale : round(value / scale) * scale;
}

/* Keeps the charts that `ranks` lists, and makes the others again. */
static bool remake_others(level_job *job, const ranked *ranks, size_t count) {
    chart kept[MOST_VAST];
    for (size_t i = 0; i < job->pieces.count; i++) {
        piece_at(job, i)->chart = NRM_NO_INDEX;
    }
    for (uint32_t i = 0; i < count; i++) {
        kept[i] = *chart_at(job, ranks[i].number);
        for (size_t own = kept[i].first; own != NRM_NO_INDEX; own = piece_at(job, own)->next) {
            piece_at(job, own)->chart = i;
        }
    }
    for (size_t i = 0; i < job->pieces.count; i++) {
        piece *part = piece_at(job, i);
        part->next = part->chart == NRM_NO_INDEX ? NRM_NO_INDEX : part->next;
    }
    memcpy(job->charts.items, kept, count * sizeof *kept);
    job->charts.count = count;
    return nrm_make_charts(job);
}

/* A ground plane or a sky box that dwarfs all else would leave the rooms a few texels. */
static bool refine_the_dwarfed(level_job *job, double aim) {
    const size_t count = job->charts.count;
    ranked *ranks = allocate(job, count, sizeof *ranks);
    if (!ranks) {
        return false;
    }
    for (size_t i = 0; i < job->pieces.count; i++) {
        const piece *part = piece_at(job, i);
        ranks[part->chart].number = part->chart;
        ranks[part->chart].keys[0] -= area_of_piece(job, part);
    }
    nrm_sort_ranked(ranks, count);
    double rest = nrm_total_area(job);
    double fine = 0;
    size_t vast = 0;
    while (fine == 0 && vast + 1 < count && vast < MOST_VAST) {
        const double area = -ranks[vast++].keys[0];
        rest -= area;
        if (rest > 0 && area > 4 * rest) {
            fine = sqrt(fmin(aim, 2000.0 * (double)(count - vast)) / rest);
        }
    }
    const bool worthwhile = fine > 2 * job->report.density;
    if (worthwhile) {
        job->report.fine_density = nrm_rounded(fmin(fine, 32 * job->report.density));
    }
    const bool done = !worthwhile || remake_others(job, ranks, vast);
    free(ranks);
    return done;
}

static void thin_out(level_job *job) {
    job->report.density = nrm_rounded(0.8 * job->report.density);
    job->report.fine_density = nrm_rounded(0.8 * job->report.fine_density);
    for (size_t i = 0; i < job->charts.count; i++) {
        chart_at(job, i)->density = nrm_rounded(0.8 * chart_at(job, i)->density);
    }
}

bool nrm_lay_out_charts(level_job *job, double lamp_count) {
    const bool automatic = job->settings.density == 0;
    /* More triangles promise more to see, and each lamp costs a texel some rays. */
    const double aim =
        fmin(fmin(6e4 + 100.0 * (double)job->pieces.count, 6e5), 1e8 / (lamp_count + 1));
    job->report.density = job->report.fine_density =
        automatic ? nrm_rounded(sqrt(aim / nrm_total_area(job))) : job->settings.density;
    if (!nrm_make_charts(job) || (automatic && !refine_the_dwarfed(job, aim))) {
        return false;
    }
    /* Slivers and rings take more texels than their area tells. */
    const double least_side = job->settings.least_chart + 2 * GUTTER;
    const double most = 4 * aim + least_side * least_side * (double)job->charts.count;
    while (automatic && texels_needed(job) > most) {
        thin_out(job);
    }
    return allows(job, texels_needed(job), job->report.density);
}

/* The page that is being filled, a shelf at a time. */
typedef struct shelves {
    size_t width, x, top, bottom;
} shelves;

static size_t rounded_to_blocks(size_t side, size_t most) {
    const size_t rounded = (side + 3) / 4 * 4; /* as compressed textures like */
    return rounded < most ? rounded : most;
}

static bool close_page(level_job *job, shelves *open) {
    const page done = {open->width, rounded_to_blocks(open->bottom, job->settings.page_size),
                       job->texel_count};
    job->texel_count += done.width * done.height;
    *open = (shelves){.width = open->width};
    return push(job, &job->pages, &done, sizeof done);
}

/* `ranks` are by falling height. */
static bool fill_pages(level_job *job, const ranked *ranks, size_t count) {
    double area = 0;
    double widest = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *size = chart_at(job, ranks[i].number)->size;
        area += (double)(size[0] + 2 * GUTTER) * (size[1] + 2 * GUTTER);
        widest = fmax(widest, size[0] + 2 * GUTTER);
    }
    const size_t most = job->settings.page_size;
    shelves open = {.width = rounded_to_blocks((size_t)fmax(widest, sqrt(1.2 * area)), most)};
    for (size_t i = 0; i < count; i++) {
        chart *flat = chart_at(job, ranks[i].number);
        const size_t width = flat->size[0] + 2 * GUTTER;
        const size_t height = flat->size[1] + 2 * GUTTER;
        if (open.x + width > open.width) {
            open = (shelves){open.width, 0, open.bottom, open.bottom};
        }
        if (open.top + height > most && !close_page(job, &open)) {
            return false;
        }
        flat->page = (uint32_t)job->pages.count;
        flat->corner[0] = (uint32_t)open.x + GUTTER;
        flat->corner[1] = (uint32_t)open.top + GUTTER;
        open.bottom = open.x ? open.bottom : open.top + height;
        open.x += width;
    }
    return close_page(job, &open);
}

bool nrm_pack_charts(level_job *job) {
    const size_t count = job->charts.count;
    ranked *ranks = allocate(job, count, sizeof *ranks);
    if (!ranks) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        chart *flat = chart_at(job, i);
        flat->size[0] = (uint32_t)texels_along(job, flat, 0);
        flat->size[1] = (uint32_t)texels_along(job, flat, 1);
        const double height_then_width = flat->size[1] * 65536.0 + flat->size[0];
        ranks[i] = (ranked){{piece_at(job, flat->first)->group, -height_then_width}, i};
    }
    nrm_sort_ranked(ranks, count);
    job->pages.count = job->texel_count = 0;
    bool packed = true;
    for (size_t first = 0, end; packed && first < count; first = end) {
        end = end_of_rank(ranks, count, first);
        packed = fill_pages(job, ranks + first, end - first);
    }
    free(ranks);
    return packed;
}

void nrm_place_on_page(const chart *flat, nrm_vector point, double place[2]) {
    for (size_t axis = 0; axis < 2; axis++) {
        const double along = nrm_dot(nrm_sub(point, flat->origin), flat->axes[axis]);
        const double share = fmin(fmax(along / flat->extent[axis], 0), 1);
        place[axis] = flat->corner[axis] + 0.5 + share * (flat->size[axis] - 1);
    }
}
