/* Light that comes from all around: from emitters, the sky, and faces that give light back.
 *
 * A few rays from each lumel are cast once, and where they land is kept. Light then bounces along
 * those as often as it likes without another ray. Only the last bounce is gathered with all
 * samples, and that averages away the noise of the others. */
#include "stage.h"

enum { KEPT_RAYS = PACKET, SMOOTHING_PASSES = 4, MOST_AUTOMATIC_BOUNCES = 64 };

typedef struct gathering {
    size_t samples;
    double haze;      /* the depth at which the default light has half its strength; or 0 */
    uint32_t *kept;   /* for each lumel, the texels that its kept rays land on, or NRM_NO_INDEX */
    bool keeping;     /* this pass fills those */
    color *luminance; /* for each texel: what it gives back; or NULL */
    /* For each lumel. */
    color *emitted;   /* gets the illuminance from emitters added */
    color *scattered; /* gets the rest, which changes slowly enough to be smoothed */
} gathering;

static bool list_landings(stage *set) {
    const level_job *job = set->job;
    set->landings = allocate(job, job->pieces.count, sizeof *set->landings);
    for (size_t i = 0; set->landings && i < job->pieces.count; i++) {
        const piece *part = piece_at(job, i);
        const chart *flat = chart_at(job, part->chart);
        const page *sheet = page_at(job, flat->page);
        landing *own = &set->landings[i];
        *own = (landing){.first_texel = (uint32_t)sheet->first,
                         .page_width = (uint32_t)sheet->width,
                         .emitter = NRM_NO_INDEX};
        for (size_t corner = 0; corner < 3; corner++) {
            double place[2];
            nrm_place_on_page(flat, corner_of(job, part, corner), place);
            own->places[corner][0] = (float)place[0];
            own->places[corner][1] = (float)place[1];
        }
    }
    return set->landings;
}

static uint32_t texel_under(const landing *own, const double weights[3]) {
    /* Rounding can put a hit on a sliver well outside it. */
    const double first = nrm_larger(weights[0], 0);
    const double second = nrm_larger(weights[1], 0);
    const double third = nrm_larger(weights[2], 0);
    const double share = 1 / nrm_larger(first + second + third, 1);
    uint32_t place[2];
    for (size_t axis = 0; axis < 2; axis++) {
        place[axis] =
            (uint32_t)(share * (first * own->places[0][axis] + second * own->places[1][axis] +
                                third * own->places[2][axis]));
    }
    return own->first_texel + place[1] * own->page_width + place[0];
}

/* The default light is a glowing haze, which no wall can shut out. Corners hold little of it, and
 * it is brightest towards one side, so shapes show. */
static color glow_of_haze(const ray *along, double depth) {
    const double toward = 0.5 + 0.5 * nrm_dot(along->direction, (nrm_vector){0.48, 0.8, 0.36});
    return color_times((color){1, 1, 1},
                       100 * (0.15 + toward * toward) * (1 - depth / (along->end + depth)));
}

/* Sums over a lumel's rays, each to be divided by their count. */
typedef struct harvest {
    color emitted, scattered;
} harvest;

/* Returns the texel that the ray lands on, or NRM_NO_INDEX. */
static uint32_t reap(const stage *set, const gathering *work, const lumel *own, ray along,
                     const ray_hit *hit, harvest *sums) {
    const bool landed = hit->triangle != NRM_NO_INDEX;
    along.end = landed ? hit->distance : INFINITY;
    const double share = set->any_see_through ? nrm_transmission(set, along) : 1;
    if (work->haze > 0) {
        sums->scattered = color_plus(sums->scattered, glow_of_haze(&along, work->haze), NRM_PI);
    }
    if (!landed) {
        sums->scattered = color_plus(sums->scattered, color_of(set->lighting->sky), NRM_PI * share);
        return NRM_NO_INDEX;
    }
    const landing *spot = &set->landings[hit->triangle];
    if (spot->emitter != NRM_NO_INDEX) {
        sums->emitted =
            color_plus(sums->emitted, nrm_land_on_emitter(set, own, &along, hit), share);
    }
    if (!hit->front) {
        return NRM_NO_INDEX;
    }
    const uint32_t texel = texel_under(spot, hit->weights);
    if (work->luminance) {
        sums->scattered = color_plus(sums->scattered, work->luminance[texel], NRM_PI * share);
    }
    /* A kept ray has no weight, so glass lets it through or not. */
    return share == 1 || nrm_chance((uint64_t)own->texel << 32 | texel) < share ? texel
                                                                                : NRM_NO_INDEX;
}

static void gather_at(const stage *set, void *context, size_t number) {
    const gathering *work = context;
    const lumel *own = &set->lumels[number];
    const size_t samples = work->keeping ? KEPT_RAYS : work->samples;
    const uint64_t seed = 4 * number + work->keeping;
    harvest sums = {.emitted = nrm_aim_at_emitters(set, own, samples, seed + 2)};
    spiral fan = nrm_begin_spiral(own->position, own->normal, samples, seed);
    for (size_t first = 0; first < samples; first += PACKET) {
        const size_t count = samples - first < PACKET ? samples - first : PACKET;
        ray rays[PACKET];
        ray_hit hits[PACKET];
        nrm_next_rays(&fan, rays, count);
        nrm_trace(set, rays, count, hits);
        for (size_t i = 0; i < count; i++) {
            const uint32_t texel = reap(set, work, own, rays[i], &hits[i], &sums);
            if (work->keeping) {
                work->kept[number * KEPT_RAYS + i] = texel;
            }
        }
    }
    work->emitted[number] = color_plus(work->emitted[number], sums.emitted, 1 / (double)samples);
    work->scattered[number] =
        color_plus(work->scattered[number], sums.scattered, 1 / (double)samples);
}

/* From the first-hand light in `emitted` and the luminance, to what the lumel gives back. */
static void bounce_at(const stage *set, void *context, size_t number) {
    const gathering *work = context;
    color sum = {0, 0, 0};
    for (size_t i = number * KEPT_RAYS; i < (number + 1) * KEPT_RAYS; i++) {
        if (work->kept[i] != NRM_NO_INDEX) {
            sum = color_plus(sum, work->luminance[work->kept[i]], 1);
        }
    }
    work->scattered[number] = reflected(set->lumels[number].albedo,
                                        color_plus(work->emitted[number], sum, NRM_PI / KEPT_RAYS));
}

static bool settle(const stage *set, gathering *work) {
    level_job *job = set->job;
    const bool automatic = job->settings.bounces == 0;
    const unsigned most = automatic ? MOST_AUTOMATIC_BOUNCES : (unsigned)job->settings.bounces;
    double total = 0;
    double gain = 1;
    while (job->report.bounces < most && (!automatic || gain > 5e-4)) {
        nrm_progress(job->call, "Bounces", (double)job->report.bounces++ / most);
        if (!nrm_for_lumels(set, NULL, bounce_at, work)) {
            return false;
        }
        nrm_spread_values(set, work->scattered, work->luminance);
        const double before = total;
        total = 0;
        for (size_t i = 0; i < set->count; i++) {
            total += brightest_of(work->scattered[i]);
        }
        gain = total > 0 ? 1 - before / total : 0;
    }
    if (automatic && gain > 5e-3) {
        nrm_warn(job->call,
                 "the light still grows after %u bounces, and will look flat; real paint gives "
                 "back 0.9 of it at most, so darken the materials, or ask for fewer bounces",
                 most);
    }
    return true;
}

/* Fills the luminance with all bounces but the last. */
static bool bounce(const stage *set, const gathering *last, const color *direct) {
    gathering work = {.haze = last->haze, .keeping = true};
    work.kept = allocate(set->job, set->count, KEPT_RAYS * sizeof *work.kept);
    color *first_hand = allocate(set->job, set->count, sizeof *first_hand);
    bool done = work.kept && first_hand;
    if (done) {
        work.emitted = work.scattered = memcpy(first_hand, direct, set->count * sizeof *direct);
        done = nrm_for_lumels(set, "Tracing bounces", gather_at, &work);
    }
    work.luminance = last->luminance;
    work.scattered = last->scattered;
    done = done && settle(set, &work);
    memset(last->scattered, 0, set->count * sizeof *last->scattered);
    free(work.kept);
    free(first_hand);
    return done;
}

/* Neighbours count only in opposite pairs, so a slope of light keeps its values at a chart's edge.
 */
static void smooth_at(const stage *set, void *context, size_t number) {
    color *const *buffers = context;
    const lumel *own = &set->lumels[number];
    color sum = buffers[0][number];
    double weight = 1;
    for (size_t i = 0; i < NEIGHBOURS / 2; i++) {
        const size_t opposite = NEIGHBOURS - 1 - i;
        const lumel *a = lumel_of(set, neighbour_texel(own, i));
        const lumel *b = lumel_of(set, neighbour_texel(own, opposite));
        if (a && b && !(own->barred & (1U << i | 1U << opposite))) {
            const double share = i % 2 ? 0.75 : 0.5;
            sum = color_plus(sum, buffers[0][a - set->lumels], share);
            sum = color_plus(sum, buffers[0][b - set->lumels], share);
            weight += 2 * share;
        }
    }
    buffers[1][number] = color_times(sum, 1 / weight);
}

static bool smooth(const stage *set, color *values) {
    color *between = allocate(set->job, set->count, sizeof *between);
    bool done = between;
    for (size_t pass = 0; done && pass < SMOOTHING_PASSES; pass += 2) {
        done = nrm_for_lumels(set, NULL, smooth_at, (color *[]){values, between}) &&
               nrm_for_lumels(set, NULL, smooth_at, (color *[]){between, values});
    }
    free(between);
    return done;
}

bool nrm_gather_light(stage *set, color *illuminance) {
    level_job *job = set->job;
    if (!list_landings(set) || !nrm_find_emitters(set)) {
        return false;
    }
    const bool hazy = job->report.default_light;
    const bool bounces = job->settings.bounces > 0 || (job->settings.bounces == 0 && !hazy);
    if (!bounces && !hazy && !set->emitter_count &&
        brightest_of(color_of(set->lighting->sky)) == 0) {
        return true;
    }
    gathering work = {.samples = job->report.samples,
                      .haze = hazy ? 0.02 * sqrt(nrm_total_area(job)) : 0,
                      .emitted = illuminance};
    work.scattered = allocate(job, set->count, sizeof *work.scattered);
    work.luminance = bounces ? allocate(job, job->texel_count, sizeof *work.luminance) : NULL;
    const bool done =
        work.scattered && (!bounces || (work.luminance && bounce(set, &work, illuminance))) &&
        nrm_for_lumels(set, "Gathering light", gather_at, &work) && smooth(set, work.scattered);
    for (size_t i = 0; done && i < set->count; i++) {
        illuminance[i] = color_plus(illuminance[i], work.scattered[i], 1);
    }
    free(work.scattered);
    free(work.luminance);
    return done;
}
