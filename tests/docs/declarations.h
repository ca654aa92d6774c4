/* What the manual's C fragments take for granted: first on every page, then on one. */
#include <normalis/bake.h>
#include <normalis/derivatives.h>
#include <normalis/io.h>
#include <normalis/level.h>
#include <normalis/normal_map.h>
#include <normalis/normalis.h>
#include <normalis/solver.h>
#include <normalis/split.h>
#include <normalis/surface.h>
#include <normalis/tangents.h>
#include <normalis/transform.h>
#include <normalis/view.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

nrm_mesh mesh;
nrm_model model;
nrm_options options;
nrm_plan *plan;
nrm_report report;
nrm_io_error error;
uint32_t *indices;
size_t count, triangle_count, vertex_count, size;
void *bytes;

#if defined(PAGE_DERIVATIVES) || defined(PAGE_FORMATS) || defined(PAGE_MPI) ||                     \
    defined(PAGE_SIMULATION)
double *xyz, *normals;
#else
float *xyz, *normals;
#endif

#if defined(PAGE_BAKING)
nrm_model low, high;

#elif defined(PAGE_DERIVATIVES)
double *residual, *target, *gradient;

#elif defined(PAGE_ENGINES)
struct vertex {
    float position[3];
    uint32_t normal, tangent;
} * buffer;
uint32_t *moved_numbers;
size_t moved_count;
nrm_batch_item *items;
nrm_plan *soldier;
nrm_frame *frames;
void *jobs;
void upload(const struct vertex *first, size_t count);
void parallel_for(void *jobs, size_t parts, nrm_task *task, void *context);

#elif defined(PAGE_HARD_EDGES)
float *uvs, *new_uvs, *corner_uvs;

#elif defined(PAGE_LEVELS)
double camera[3], enemy[3];
uint32_t group, *faces;

#elif defined(PAGE_MPI)
uint64_t *global_numbers;
bool step(double *xyz);

#elif defined(PAGE_NORMAL_MAPS)
nrm_frame_corner corners[3];
double weights[3], from_map[3], normal[3], for_map[3], to_light[3], local[3];

#elif defined(PAGE_SIMULATION)
size_t node_count, wall_face_count, volume_node_count;
double (*force)[3], *pressure, *areas, *values;
uint32_t *wall_faces;
void add_across_ranks(double *values, int reals);

#elif defined(PAGE_TANGENTS)
float *uv, *xyzw, *split_uv, *moved_xyz, *split_normals, *split_xyzw;

#elif defined(PAGE_TERRAIN)
uint16_t *heights, *east;
void *buffer;

#elif defined(PAGE_VERTEX_FORMATS)
void *packed;
float node_matrix[16], *tangents;
#endif
