/* Where the ray of each corner comes from. Corners at one point get one direction, even across a
 * hard edge, so that no strip of the high mesh lies between the rays of two faces. */
#include "job.h"
#include "src/io/model.h"

#include <normalis/split.h>

#include <stdlib.h>

/* The cosine below which a ray would run along a face, as at the rim of a two-sided sheet. */
static const double grazing_cosine = 0.05;

typedef struct point_record {
    double surface[3];  /* the normal of all the faces that meet here */
    nrm_vector shading; /* that of the first corner */
    bool seen, hard;
} point_record;

static nrm_status weld_points(const bake_job *job, const nrm_options *options, nrm_split **points) {
    nrm_mesh mesh = job->low->model.mesh;
    mesh.rest = nrm_input_f64(job->low->model.positions);
    uint32_t *parts = job->low_sets ? calloc(mesh.vertex_count, sizeof *parts) : NULL;
    if (job->low_sets && !parts) {
        return NRM_ERROR_MEMORY;
    }
    for (size_t corner = 0; parts && corner < 3 * mesh.face_count; corner++) {
        parts[vertex_at(&mesh, corner)] = job->low_sets[corner / 3];
    }
    const nrm_sharing sharing = {.weld = true, .welding.parts = parts};
    const nrm_status status = nrm_split_create(&mesh, &sharing, options, points, NULL);
    free(parts);
    return status;
}

static point_record *record_at(const nrm_mesh *welded, point_record *records, size_t corner) {
    const uint32_t vertex = vertex_at(welded, corner);
    return &records[welded->normal_groups ? welded->normal_groups[vertex] : vertex];
}

/* Where the shading is smooth its own normal is the aim, as in other bakers. */
static void share_aims(const bake_job *job, const nrm_mesh *welded, point_record *records) {
    for (size_t corner = 0; corner < 3 * welded->face_count; corner++) {
        point_record *point = record_at(welded, records, corner);
        const nrm_vector own = mapped_normal(job->low, corner);
        point->shading = point->seen ? point->shading : own;
        point->seen = true;
        point->hard |= nrm_dot(own, point->shading) < SAME_COSINE;
    }
    for (size_t corner = 0; corner < 3 * welded->face_count; corner++) {
        const point_record *point = record_at(welded, records, corner);
        const nrm_vector shared = point->hard ? nrm_get_xyz(point->surface, 0) : point->shading;
        if (nrm_dot(shared, mapped_normal(job->low, corner)) > grazing_cosine) {
            nrm_set_xyz(job->aims, corner, shared);
        }
    }
}

static nrm_status close_hard_edges(const bake_job *job) {
    const nrm_options options = angle_options(job->call);
    nrm_split *points = NULL;
    nrm_status status = weld_points(job, &options, &points);
    if (status != NRM_OK) {
        return status;
    }
    point_record *records = calloc(points->mesh.vertex_count, sizeof *records);
    status = records ? nrm_normals(&points->mesh, nrm_input_f64(job->low->model.positions),
                                   nrm_output_strided_f64(records->surface, sizeof *records),
                                   &options, NULL)
                     : NRM_ERROR_MEMORY;
    if (status == NRM_OK) {
        share_aims(job, &points->mesh, records);
    }
    free(records);
    nrm_split_destroy(points);
    return status;
}

static bool same_faces(const nrm_mesh *a, const nrm_mesh *b) {
    bool same = a->face_count == b->face_count;
    for (size_t face = 0; same && face < a->face_count; face++) {
        same = size_of_face(a, face) == size_of_face(b, face);
    }
    return same;
}

/* A cage that was saved without UVs or normals may have fewer vertices but the same faces, and one
 * that was triangulated has other faces but the same vertices. */
static bool aim_at_cage(const bake_job *job) {
    const nrm_model *cage = job->settings.cage;
    const nrm_mesh *mesh = &job->source->mesh;
    io_call *call = about(job, job->settings.cage_name);
    if (!nrm_check_model(call, cage)) {
        return false;
    }
    const bool by_corner = same_faces(&cage->mesh, mesh);
    if (!by_corner && cage->mesh.vertex_count != mesh->vertex_count) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "the cage has %zu vertices and %zu faces, and the low mesh %zu and %zu; a "
                        "cage is a copy of the low mesh whose vertices have been moved outward",
                        cage->mesh.vertex_count, cage->mesh.face_count, mesh->vertex_count,
                        mesh->face_count);
    }
    const size_t count = 3 * job->low->model.mesh.face_count;
    size_t inside = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t corner = nrm_triangle_corner(&job->low->triangles, i / 3, i % 3);
        const uint32_t vertex = vertex_at(by_corner ? &cage->mesh : mesh, corner);
        const nrm_vector way =
            nrm_sub(nrm_get_xyz(cage->positions, vertex), mapped_position(job->low, i));
        const nrm_vector outward = nrm_get_xyz(job->aims, i);
        const double height = nrm_dot(way, outward);
        inside += height < -job->clearance;
        nrm_set_xyz(job->aims, i,
                    height > job->clearance ? way : nrm_scale(outward, job->clearance));
    }
    return inside <= count / 4 ||
           nrm_fail(call, NRM_IO_ERROR_CONTENT,
                    "%.0f%% of the cage lies inside the low mesh; it must lie outside, with its "
                    "vertices in the same order",
                    100 * (double)inside / (double)count);
}

bool nrm_aim_rays(bake_job *job) {
    const size_t count = 3 * job->low->model.mesh.face_count;
    job->aims = calloc(count, 3 * sizeof *job->aims);
    if (!job->aims) {
        return nrm_fail_memory(job->call);
    }
    for (size_t corner = 0; corner < count; corner++) {
        nrm_set_xyz(job->aims, corner, mapped_normal(job->low, corner));
    }
    return (job->settings.split_rays || nrm_core_succeeded(job->call, close_hard_edges(job))) &&
           (!job->settings.cage || aim_at_cage(job));
}
