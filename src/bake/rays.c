/* The one file that knows Embree, in version 3 or 4. */
#include "rays.h"
#include "src/io/library.h"
#include "src/support/geometry.h"

#include <normalis/parallel.h>

#include <stdio.h>
#include <stdlib.h>

#if NORMALIS_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

/* clang-format off */
#define EMBREE_FUNCTIONS(X) \
    X(rtcAttachGeometry) X(rtcCommitGeometry) X(rtcCommitScene) \
    X(rtcGetBufferData) X(rtcGetDeviceError) X(rtcGetDeviceProperty) X(rtcIntersect16) \
    X(rtcNewBuffer) X(rtcNewDevice) X(rtcNewGeometry) \
    X(rtcNewScene) X(rtcOccluded16) X(rtcReleaseBuffer) \
    X(rtcReleaseDevice) X(rtcReleaseGeometry) X(rtcReleaseScene) \
    X(rtcSetGeometryBuffer) X(rtcSetNewGeometryBuffer) X(rtcSetSceneFlags)
/* clang-format on */

static struct { EMBREE_FUNCTIONS(FUNCTION_POINTER) } embree;

static lazy_library library = {NORMALIS_EMBREE_FILE, EMBREE_FUNCTIONS(FUNCTION_NAME), &embree,
                               false};

enum { PACKET_SIZE = 16 };

/* Embree sees each point as (point - centre) * scale, which lies within 1 of the origin. */
struct ray_scene {
    RTCDevice device;
    nrm_vector centre;
    double scale;
    size_t set_count;
    RTCScene *sets;
    size_t *starts;    /* set_count + 1 places in `members` */
    uint32_t *members; /* the triangles of each set; NULL if there is one set, of all */
};

/* A packet of any size holds each field's values together, in the order of a single ray's fields.
 */
static void pass_through_backs(const struct RTCFilterFunctionNArguments *test) {
    const size_t size = test->N;
    const float *directions =
        (const float *)test->ray + size * (offsetof(struct RTCRay, dir_x) / sizeof(float));
    const float *normals =
        (const float *)test->hit + size * (offsetof(struct RTCHit, Ng_x) / sizeof(float));
    for (size_t lane = 0; lane < size; lane++) {
        float along = 0;
        for (size_t axis = 0; test->valid[lane] && axis < 3; axis++) {
            along += directions[axis * size + lane] * normals[axis * size + lane];
        }
        if (!(along < 0)) {
            test->valid[lane] = 0;
        }
    }
}

/* ---- What differs between the versions ---- */

#if NORMALIS_EMBREE_MAJOR >= 4

#define SCENE_TAKES_FILTER RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS
#define QUERY_ARGUMENTS(type, query)                                                               \
    &(struct type) {                                                                               \
        .flags = ((query).coherent ? RTC_RAY_QUERY_FLAG_COHERENT : 0) |                            \
                 ((query).fronts_only ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : 0),            \
        .feature_mask = RTC_FEATURE_FLAG_ALL,                                                      \
        .filter = (query).fronts_only ? pass_through_backs : NULL                                  \
    }

static void intersect(const int *valid, RTCScene set, ray_query query, struct RTCRayHit16 *rays) {
    embree.rtcIntersect16(valid, set, rays, QUERY_ARGUMENTS(RTCIntersectArguments, query));
}

static void occlude(const int *valid, RTCScene set, ray_query query, struct RTCRay16 *rays) {
    embree.rtcOccluded16(valid, set, rays, QUERY_ARGUMENTS(RTCOccludedArguments, query));
}

#else

#define SCENE_TAKES_FILTER RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION

static struct RTCIntersectContext context_of(ray_query query) {
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.flags = query.coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT
                                   : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
    context.filter = query.fronts_only ? pass_through_backs : NULL;
    return context;
}

static void intersect(const int *valid, RTCScene set, ray_query query, struct RTCRayHit16 *rays) {
    struct RTCIntersectContext context = context_of(query);
    embree.rtcIntersect16(valid, set, &context, rays);
}

static void occlude(const int *valid, RTCScene set, ray_query query, struct RTCRay16 *rays) {
    struct RTCIntersectContext context = context_of(query);
    embree.rtcOccluded16(valid, set, &context, rays);
}

#endif

/* ---- Building ---- */

static nrm_vector to_scene(const ray_scene *scene, nrm_vector point) {
    return nrm_scale(nrm_sub(point, scene->centre), scene->scale);
}

/* A vertex that no triangle uses may lie anywhere, and must not cost the others their precision. */
static void choose_frame(ray_scene *scene, const ray_geometry *geometry) {
    nrm_box box = nrm_empty_box();
    for (size_t corner = 0; corner < 3 * geometry->triangle_count; corner++) {
        box = nrm_box_with(box, nrm_get_xyz(geometry->positions, geometry->triangles[corner]));
    }
    scene->scale = 1;
    if (box.low.x <= box.high.x) {
        scene->centre = nrm_box_centre(box);
        int exponent;
        (void)frexp(nrm_largest_component(nrm_sub(box.high, scene->centre)), &exponent);
        scene->scale = ldexp(1, exponent < -1000 ? 1000 : -exponent);
    }
}

static bool list_members(ray_scene *scene, const ray_geometry *geometry) {
    if (!geometry->sets) {
        scene->starts[1] = geometry->triangle_count;
        return true;
    }
    scene->members = calloc(geometry->triangle_count + 1, sizeof *scene->members);
    if (!scene->members) {
        return false;
    }
    for (size_t i = 0; i < geometry->triangle_count; i++) {
        scene
            ->starts[geometry->sets[i] < scene->set_count ? geometry->sets[i] : scene->set_count]++;
    }
    for (size_t set = 0; set < scene->set_count; set++) {
        scene->starts[set + 1] += scene->starts[set];
    }
    scene->starts[scene->set_count] = scene->set_count ? scene->starts[scene->set_count - 1] : 0;
    for (size_t i = geometry->triangle_count; i--;) {
        if (geometry->sets[i] < scene->set_count) {
            scene->members[--scene->starts[geometry->sets[i]]] = (uint32_t)i;
        }
    }
    return true;
}

static uint32_t member_of(const ray_scene *scene, size_t set, size_t place) {
    return scene->members ? scene->members[scene->starts[set] + place] : (uint32_t)place;
}

static RTCBuffer load_vertices(const ray_scene *scene, const ray_geometry *geometry) {
    /* Embree reads each vertex as four floats. */
    RTCBuffer buffer =
        embree.rtcNewBuffer(scene->device, (3 * geometry->vertex_count + 4) * sizeof(float));
    float *xyz = buffer ? embree.rtcGetBufferData(buffer) : NULL;
    for (size_t i = 0; xyz && i < geometry->vertex_count; i++) {
        const nrm_vector point = to_scene(scene, nrm_get_xyz(geometry->positions, i));
        xyz[3 * i] = (float)point.x;
        xyz[3 * i + 1] = (float)point.y;
        xyz[3 * i + 2] = (float)point.z;
    }
    return buffer;
}

static void attach_triangles(const ray_scene *scene, const ray_geometry *geometry,
                             RTCBuffer vertices, size_t set) {
    const size_t count = scene->starts[set + 1] - scene->starts[set];
    RTCGeometry mesh =
        count ? embree.rtcNewGeometry(scene->device, RTC_GEOMETRY_TYPE_TRIANGLE) : NULL;
    if (!mesh) {
        return;
    }
    embree.rtcSetGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, vertices, 0,
                                3 * sizeof(float), geometry->vertex_count);
    uint32_t *indices = embree.rtcSetNewGeometryBuffer(
        mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof *indices, count);
    for (size_t i = 0; indices && i < count; i++) {
        memcpy(indices + 3 * i, geometry->triangles + 3 * (size_t)member_of(scene, set, i),
               3 * sizeof *indices);
    }
    embree.rtcCommitGeometry(mesh);
    (void)embree.rtcAttachGeometry(scene->sets[set], mesh);
    embree.rtcReleaseGeometry(mesh);
}

/* At the default quality Embree builds the same tree on any number of threads, so a ray that meets
 * two triangles at once always gets the same one. */
static void build_sets(ray_scene *scene, const ray_geometry *geometry) {
    RTCBuffer vertices = load_vertices(scene, geometry);
    if (!vertices) {
        return;
    }
    for (size_t set = 0; set < scene->set_count; set++) {
        scene->sets[set] = embree.rtcNewScene(scene->device);
        if (!scene->sets[set]) {
            break;
        }
        embree.rtcSetSceneFlags(scene->sets[set], RTC_SCENE_FLAG_ROBUST | SCENE_TAKES_FILTER);
        attach_triangles(scene, geometry, vertices, set);
        embree.rtcCommitScene(scene->sets[set]);
    }
    embree.rtcReleaseBuffer(vertices);
}

static bool build(io_call *call, ray_scene *scene, const ray_geometry *geometry, size_t threads) {
    scene->set_count = geometry->sets ? geometry->set_count : 1;
    scene->sets = calloc(scene->set_count + 1, sizeof(RTCScene));
    scene->starts = calloc(scene->set_count + 1, sizeof *scene->starts);
    if (!scene->sets || !scene->starts || !list_members(scene, geometry)) {
        return nrm_fail_memory(call);
    }
    choose_frame(scene, geometry);
    /* Embree would leave 512-bit vectors unused, and they take a whole packet at once. */
    char settings[64];
    (void)snprintf(settings, sizeof settings, "threads=%zu,frequency_level=simd512", threads);
    scene->device = embree.rtcNewDevice(settings);
    if (scene->device) {
        /* Both are chosen when Embree is compiled, and would change the hits without an error. */
        if (!embree.rtcGetDeviceProperty(scene->device,
                                         RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED) ||
            embree.rtcGetDeviceProperty(scene->device,
                                        RTC_DEVICE_PROPERTY_BACKFACE_CULLING_ENABLED)) {
            return nrm_fail(call, NRM_IO_ERROR_SYSTEM,
                            "this needs an Embree that was built with filter functions, and "
                            "without backface culling");
        }
        build_sets(scene, geometry);
    }
    const enum RTCError error = embree.rtcGetDeviceError(scene->device);
    if (error == RTC_ERROR_OUT_OF_MEMORY) {
        return nrm_fail_memory(call);
    }
    return error == RTC_ERROR_NONE ||
           nrm_fail(call, NRM_IO_ERROR_SYSTEM, "Embree failed with error %d", (int)error);
}

ray_scene *nrm_ray_scene_create(io_call *call, const ray_geometry *geometry) {
    /* Waking threads costs more than they save on a small tree. */
    const size_t workers =
        nrm_worker_count(&call->options.computing, geometry->triangle_count / 8192 + 1);
    if (!nrm_need_library(call, &library)) {
        return NULL;
    }
    ray_scene *scene = calloc(1, sizeof *scene);
    if (scene ? build(call, scene, geometry, workers) : nrm_fail_memory(call)) {
        return scene;
    }
    nrm_ray_scene_destroy(scene);
    return NULL;
}

void nrm_ray_scene_destroy(ray_scene *scene) {
    if (!scene) {
        return;
    }
    for (size_t set = 0; scene->sets && scene->sets[set]; set++) {
        embree.rtcReleaseScene(scene->sets[set]);
    }
    if (scene->device) {
        embree.rtcReleaseDevice(scene->device);
    }
    free(scene->sets);
    free(scene->starts);
    free(scene->members);
    free(scene);
}

double nrm_ray_clearance(const ray_scene *scene) {
    return 0x1p-18 / scene->scale;
}

/* ---- Casting ---- */

typedef struct packet {
    _Alignas(64) int valid[PACKET_SIZE];
    struct RTCRayHit16 lanes;
    double skipped[PACKET_SIZE]; /* how far each origin was moved along its ray */
} packet;

/* Embree takes the reciprocal of anything within 1e-18 of zero to be positive. A component that is
 * negative and that small, as sin(pi) makes, then loses the hits of its whole packet. */
static float component_of_direction(double component) {
    return fabs(component) < 1e-15 ? 0.0F : (float)component;
}

/* A distant origin is moved up to the scene, since a float could not aim from there. */
static bool load_lane(const ray_scene *scene, const ray *source, packet *into, size_t lane) {
    const nrm_vector direction = source->direction;
    nrm_vector origin = to_scene(scene, source->origin);
    double skipped = 0;
    bool near = nrm_dot(origin, origin) < 4;
    if (__builtin_expect(!near, 0)) {
        skipped = nrm_larger(-nrm_dot(origin, direction) - 2, 0);
        origin = nrm_add_scaled(origin, direction, skipped);
        near = nrm_dot(origin, origin) < 16;
    }
    const double start = nrm_larger(source->start * scene->scale - skipped, 0);
    const double end = source->end * scene->scale - skipped;
    const double square = nrm_dot(direction, direction);
    if (!(near && square > 0.5 && square < 2 && start <= end)) {
        return false;
    }
    struct RTCRay16 *rays = &into->lanes.ray;
    rays->org_x[lane] = (float)origin.x;
    rays->org_y[lane] = (float)origin.y;
    rays->org_z[lane] = (float)origin.z;
    rays->dir_x[lane] = component_of_direction(direction.x);
    rays->dir_y[lane] = component_of_direction(direction.y);
    rays->dir_z[lane] = component_of_direction(direction.z);
    rays->tnear[lane] = (float)start;
    rays->tfar[lane] = (float)end;
    rays->mask[lane] = UINT32_MAX;
    into->lanes.hit.geomID[lane] = RTC_INVALID_GEOMETRY_ID;
    into->skipped[lane] = skipped;
    return true;
}

/* Returns how many of the rays it took. */
static size_t load_packet(const ray_scene *scene, const ray *rays, size_t count, packet *into) {
    for (size_t lane = 0; lane < PACKET_SIZE; lane++) {
        into->valid[lane] = lane < count && load_lane(scene, &rays[lane], into, lane) ? -1 : 0;
    }
    return count < PACKET_SIZE ? count : PACKET_SIZE;
}

/* Field by field, since copying a whole hit stalls on the stores that have just made it. */
static void unload_lane(const ray_scene *scene, size_t set, const packet *from, size_t lane,
                        ray_hit *hit) {
    const struct RTCRay16 *rays = &from->lanes.ray;
    const struct RTCHit16 *hits = &from->lanes.hit;
    if (!from->valid[lane] || hits->geomID[lane] == RTC_INVALID_GEOMETRY_ID) {
        *hit = (ray_hit){.triangle = NRM_NO_INDEX};
        return;
    }
    const float along = rays->dir_x[lane] * hits->Ng_x[lane] +
                        rays->dir_y[lane] * hits->Ng_y[lane] + rays->dir_z[lane] * hits->Ng_z[lane];
    hit->triangle = member_of(scene, set, hits->primID[lane]);
    hit->front = along < 0;
    hit->distance = (rays->tfar[lane] + from->skipped[lane]) / scene->scale;
    hit->weights[0] = 1 - (double)hits->u[lane] - hits->v[lane];
    hit->weights[1] = hits->u[lane];
    hit->weights[2] = hits->v[lane];
}

void nrm_rays_nearest(const ray_scene *scene, ray_query query, const ray *rays, size_t count,
                      ray_hit *hits) {
    packet cast = {0};
    for (size_t first = 0; first < count; first += PACKET_SIZE) {
        const size_t size = load_packet(scene, rays + first, count - first, &cast);
        intersect(cast.valid, scene->sets[query.set], query, &cast.lanes);
        for (size_t lane = 0; lane < size; lane++) {
            unload_lane(scene, query.set, &cast, lane, &hits[first + lane]);
        }
    }
}

void nrm_rays_blocked(const ray_scene *scene, ray_query query, const ray *rays, size_t count,
                      bool *blocked) {
    packet cast = {0};
    for (size_t first = 0; first < count; first += PACKET_SIZE) {
        const size_t size = load_packet(scene, rays + first, count - first, &cast);
        occlude(cast.valid, scene->sets[query.set], query, &cast.lanes.ray);
        for (size_t lane = 0; lane < size; lane++) {
            blocked[first + lane] = cast.lanes.ray.tfar[lane] < 0;
        }
    }
}
