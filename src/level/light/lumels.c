/* From texels to the points of the level that they stand for. */
#include "src/image/padding.h"
#include "src/image/texels.h"
#include "stage.h"

/* A walk over one page. Its triangles are that page's pieces. */
typedef struct page_walk {
    const stage *set;
    const page *sheet;
    const ranked *pieces;
    void *context;
} page_walk;

static size_t texel_of(const page_walk *on, const texel_sample *sample) {
    return on->sheet->first + sample->y * on->sheet->width + sample->x;
}

static bool walk_page(page_walk on, size_t count, texel_walk walk) {
    const level_job *job = on.set->job;
    uint32_t *corners = allocate(job, 3 * count, sizeof *corners);
    double *uvs = allocate(job, 3 * count, 2 * sizeof *uvs);
    for (size_t i = 0; corners && uvs && i < 3 * count; i++) {
        const piece *part = piece_at(job, on.pieces[i / 3].number);
        double place[2];
        nrm_place_on_page(chart_at(job, part->chart), corner_of(job, part, i % 3), place);
        corners[i] = (uint32_t)i;
        uvs[2 * i] = place[0] / (double)on.sheet->width;
        uvs[2 * i + 1] = 1 - place[1] / (double)on.sheet->height;
    }
    const nrm_model model = {.mesh = nrm_triangles(corners, count, 3 * count),
                             .uvs = {uvs, 3 * count, NULL}};
    walk.model = &model;
    walk.width = on.sheet->width;
    walk.height = on.sheet->height;
    walk.context = &on;
    const bool walked = corners && uvs && nrm_walk_texels(job->call, &walk, NULL);
    free(corners);
    free(uvs);
    return walked;
}

static bool walk_pages(const stage *set, unsigned side_samples, texel_visitor *visit,
                       void *context) {
    const level_job *job = set->job;
    const size_t count = job->pieces.count;
    ranked *pieces = allocate(job, count, sizeof *pieces);
    if (!pieces) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        pieces[i] = (ranked){{chart_at(job, piece_at(job, i)->chart)->page, 0}, i};
    }
    nrm_sort_ranked(pieces, count);
    const texel_walk walk = {.side_samples = side_samples, .conservative = true, .visit = visit};
    bool walked = true;
    for (size_t first = 0, end; walked && first < count; first = end) {
        end = end_of_rank(pieces, count, first);
        const page *sheet = page_at(job, (size_t)pieces[first].keys[0]);
        walked = walk_page((page_walk){set, sheet, pieces + first, context}, end - first, walk);
    }
    free(pieces);
    return walked;
}

typedef struct claim {
    uint32_t piece; /* from 1; 0: none */
    float weights[2];
} claim;

static void note_claims(void *context, const texel_sample *samples, size_t count) {
    const page_walk *on = context;
    for (const texel_sample *at = samples; at < samples + count; at++) {
        ((claim *)on->context)[texel_of(on, at)] = (claim){
            on->pieces[at->triangle].number + 1, {(float)at->weights[0], (float)at->weights[1]}};
    }
}

/* On an edge it would be in the plane of the wall that stands there, and so on neither side. */
static nrm_vector inset_point(const stage *set, const piece *part, const double weights[3]) {
    double lengths[3];
    for (size_t i = 0; i < 3; i++) {
        lengths[i] = nrm_length(nrm_sub(corner_of(set->job, part, (i + 1) % 3),
                                        corner_of(set->job, part, (i + 2) % 3)));
    }
    const double per_length = set->margin / nrm_larger(2 * area_of_piece(set->job, part), 0);
    const double most = fmin(0.25 * set->texel / (lengths[0] + lengths[1] + lengths[2]), 1.0 / 3);
    double inset[3];
    for (size_t i = 0; i < 3; i++) {
        inset[i] = fmax(weights[i], fmin(lengths[i] * per_length, most));
    }

    const double sum = inset[0] + inset[1] + inset[2];
    return point_on(set->job, part, (double[]){inset[0] / sum, inset[1] / sum, inset[2] / sum});
}

nrm_vector nrm_standpoint(const stage *set, const piece *part, const double weights[3]) {
    const nrm_vector point = inset_point(set, part, weights);
    /* Under a roof that slopes down to the floor, the whole margin would be outdoors. */
    const ray up = {point, part->normal, nrm_ray_clearance(set->rays), 2 * set->margin};
    ray_hit hit;
    nrm_rays_nearest(set->rays, (ray_query){0}, &up, 1, &hit);
    const double lift = hit.triangle == NRM_NO_INDEX ? set->margin : (up.start + hit.distance) / 2;
    return nrm_add_scaled(point, part->normal, lift);
}

static float bulge_at(const level_job *job, const piece *part, const double weights[3]) {
    const nrm_vector point = point_on(job, part, weights);
    double height = 0;
    for (size_t i = 0; i < 3; i++) {
        const nrm_vector normal = nrm_normal_at_corner(job, part, i);
        height +=
            weights[i] * nrm_larger(nrm_dot(nrm_sub(corner_of(job, part, i), point), normal), 0);
    }
    return (float)height;
}

static void stand_lumel(const stage *set, void *claims, size_t number) {
    lumel *own = &set->lumels[number];
    const float *shares = ((const claim *)claims)[own->texel].weights;
    const double weights[3] = {shares[0], shares[1], 1.0 - shares[0] - shares[1]};
    const piece *part = piece_at(set->job, own->piece);
    own->position = nrm_standpoint(set, part, weights);
    own->normal = nrm_normal_on(set->job, part, weights);
    own->bulge = bulge_at(set->job, part, weights);
    own->page_width = (uint16_t)page_at(set->job, chart_at(set->job, part->chart)->page)->width;
}

/* Filtering reads one texel beyond those that a chart touches. The gutters keep the texels of other
 * charts farther away than that. */
static bool pad_owners(const stage *set) {
    const level_job *job = set->job;
    uint8_t *filled = allocate(job, job->texel_count, 1);
    for (size_t i = 0; filled && i < set->count; i++) {
        filled[set->lumels[i].texel] = 1;
    }
    bool padded = filled;
    for (size_t i = 0; padded && i < job->pages.count; i++) {
        const page *sheet = page_at(job, i);
        const texel_layer layer = {set->owners + sheet->first, sizeof *set->owners};
        padded =
            nrm_pad_texels(job->call, &(texel_padding){sheet->width, sheet->height,
                                                       filled + sheet->first, GUTTER, &layer, 1});
    }
    free(filled);
    return padded;
}

static bool list_lumels(stage *set, const claim *claims) {
    const level_job *job = set->job;
    size_t count = 0;
    for (size_t texel = 0; texel < job->texel_count; texel++) {
        count += claims[texel].piece != 0;
    }
    free(set->lumels);
    free(set->owners);
    set->lumels = allocate(job, count, sizeof *set->lumels);
    set->owners = allocate(job, job->texel_count, sizeof *set->owners);
    set->count = 0;
    for (uint32_t texel = 0; set->lumels && set->owners && texel < job->texel_count; texel++) {
        set->owners[texel] = claims[texel].piece ? (uint32_t)set->count : NRM_NO_INDEX;
        if (claims[texel].piece) {
            set->lumels[set->count++] = (lumel){.piece = claims[texel].piece - 1, .texel = texel};
        }
    }
    return set->lumels && set->owners;
}

bool nrm_make_lumels(stage *set) {
    level_job *job = set->job;
    if (!nrm_pack_charts(job) || !nrm_build_rays(set)) {
        return false;
    }
    set->texel = 1 / job->report.fine_density;
    set->margin = fmax(0.02 * set->texel, 2 * nrm_ray_clearance(set->rays));
    claim *claims = allocate(job, job->texel_count, sizeof *claims);
    const bool made = claims && walk_pages(set, 1, note_claims, claims) &&
                      list_lumels(set, claims) && pad_owners(set) &&
                      nrm_for_lumels(set, "Placing texels", stand_lumel, claims);
    free(claims);
    return made;
}

static void paint_texels(void *context, const texel_sample *samples, size_t count) {
    const page_walk *on = context;
    const level_job *job = on->set->job;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const size_t texel = texel_of(on, &samples[first]);
        color albedo = {0, 0, 0};
        color emission = albedo;
        for (; end < count && texel_of(on, &samples[end]) == texel; end++) {
            const piece *part = piece_at(job, on->pieces[samples[end].triangle].number);
            albedo = color_plus(albedo, nrm_albedo_on(job, part, samples[end].weights), 1);
            emission = color_plus(emission, nrm_emission_on(job, part, samples[end].weights), 1);
        }
        lumel *own = lumel_of(on->set, texel);
        if (own) {
            own->albedo = color_times(albedo, 1 / (double)(end - first));
            own->emission = color_times(emission, 1 / (double)(end - first));
        }
    }
}

bool nrm_paint_lumels(const stage *set) {
    bool textured = false;
    for (size_t i = 0; i < set->job->look_count; i++) {
        textured |= set->job->looks[i].base_color.samples || set->job->looks[i].emissive.samples;
    }
    return walk_pages(set, textured ? 4 : 1, paint_texels, NULL);
}
