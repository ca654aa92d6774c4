// The table of benchmarks. Each row runs on each mesh of its sets, and on each thread count.
#include "rows.h"

#include "creases.h"
#include "derivatives.h"
#include "formats.h"
#include "frames.h"
#include "peers/peers.h"
#include "solver.h"
#include "tangents.h"
#include "terrain.h"

namespace bench {
namespace {

using enum Layout;

Row speedup(const char *name, Entrant *ours, Job job, double one_thread, double two_threads) {
    return {name, {ours, textbook}, job, {{{one_thread}, {two_threads}}}};
}

Row layout(const char *name, Layout input, Layout output) {
    return {.name = name,
            .entrants = {plan_update, plan_update_xyz},
            .job = {.input = input, .output = output},
            .targets = {{{1.15}, {1.15}}},
            .figure = Figure::cost};
}

Row store(const char *name, Entrant *ours) {
    return {.name = name,
            .entrants = {ours, plan_update},
            .job = {.input = strided, .output = strided},
            .targets = {{{1.15}, {1.15}}},
            .figure = Figure::cost};
}

Row passes(const char *name, Entrant *ours, double one_thread, double two_threads) {
    return {name, {ours, textbook}, {}, {{{one_thread}, {two_threads}}}, uv_set, Figure::cost};
}

Row cost(const char *name, Entrant *ours, Entrant *yardstick, unsigned sets, double ceiling) {
    return {name, {ours, yardstick}, {}, {{{ceiling}, {ceiling}}}, sets, Figure::cost};
}

Row derivative(const char *name, Entrant *ours, Job job) {
    Entrant *forward = job.element == Element::face ? face_normals : one_shot;
    return {name, {ours, forward}, job, {{{.each = 4}, {.each = 4}}}, bench_set, Figure::cost};
}

Row never_slower(const char *name, Entrant *ours, unsigned sets, Threads threads) {
    return {.name = name,
            .entrants = {ours, textbook},
            .targets = {{{.each = 1}, {.each = 1}}},
            .sets = sets,
            .threads = threads};
}

Row creation(const char *name, unsigned sets) {
    return {.name = name,
            .entrants = {plan_creation, textbook, plan_update, one_shot},
            .targets = {{{.each = 30}}},
            .sets = sets,
            .figure = Figure::cost,
            .threads = Threads::library_default};
}

[[maybe_unused]] Row peer(const char *name, Entrant *ours, Entrant *theirs, Job job) {
    return {.name = name, .entrants = {ours, theirs}, .job = job, .threads = Threads::one};
}

} // namespace

const std::vector<Row> &rows() {
    static const std::vector<Row> table{
        {"plan.area", {plan_update, textbook}, {}, {{{.mean = 4, .each = 2.5}, {7}}}},
        {"plan.vs_sse", {plan_update, hand_written_sse}, {}, {{{2}, {2}}}},
        speedup("plan.angle", plan_update, {.weight = NRM_WEIGHT_ANGLE}, 8, 14),
        speedup("plan.uniform", plan_update, {.weight = NRM_WEIGHT_UNIFORM}, 3, 5.5),
        speedup("plan.area_angle", plan_update, {.weight = NRM_WEIGHT_AREA_ANGLE}, 3, 5.5),
        speedup("plan.max", plan_update, {.weight = NRM_WEIGHT_MAX}, 3, 5.5),
        speedup("plan.f64", plan_update, {.format = NRM_FORMAT_F64}, 2.5, 4.5),
        speedup("plan.quads", plan_update, {.shape = Shape::quads}, 3, 5.5),
        speedup("plan.polygons", plan_update, {.shape = Shape::polygons}, 3, 5.5),

        speedup("once.area", one_shot, {}, 1.6, 2.8),
        speedup("once.no_workspace", one_shot_allocating, {}, 1.6, 2.8),
        speedup("once.soa", one_shot, {.input = soa, .output = soa}, 1.4, 2.4),
        speedup("once.f64", one_shot, {.format = NRM_FORMAT_F64}, 0, 0),
        speedup("once.angle", one_shot, {.weight = NRM_WEIGHT_ANGLE}, 6, 11),
        speedup("faces", face_normals, {.element = Element::face}, 2, 3.5),

        layout("layout.soa_in", soa, xyz),
        layout("layout.soa_out", xyz, soa),
        layout("layout.soa", soa, soa),
        layout("layout.strided_in", strided, xyz),
        layout("layout.strided_out", xyz, strided),
        layout("layout.strided", strided, strided),

        store("store.f16", plan_update_as<NRM_FORMAT_F16>),
        store("store.snorm16", plan_update_as<NRM_FORMAT_SNORM16>),
        store("store.snorm8", plan_update_as<NRM_FORMAT_SNORM8>),
        store("store.snorm10", plan_update_as<NRM_FORMAT_SNORM10>),
        store("store.unorm10", plan_update_as<NRM_FORMAT_UNORM10>),
        store("store.oct16", plan_update_as<NRM_FORMAT_OCT16>),
        store("store.oct8", plan_update_as<NRM_FORMAT_OCT8>),

        {"terrain.central", {heightfield, textbook}, {}, {{{.each = 10}}}, height_set},
        {"terrain.horn", {heightfield_horn, textbook}, {}, {{{.each = 10}}}, height_set},
        {"terrain.vs_stencil", {heightfield, plain_stencil}, {}, {}, height_set},

        {"transform.normals", {normal_transform, textbook_normal_transform}},
        {"transform.tangents", {tangent_transform, textbook_tangent_transform}},

        passes("creased.plan", creased_plan, 0.4, 0),
        passes("creased.plan_buffer", creased_plan_on_buffer, 0.4, 0),
        passes("creased.once", creased_one_shot, 0, 9),
        passes("tangents.plan", tangent_plan, 3, 0),
        passes("tangents.authored", authored_tangent_plan, 0, 0),
        passes("tangents.once", tangent_one_shot, 0, 12),

        cost("partial", partial_update, plan_update, million_vertices, 0.05),
        cost("batch.plans", batch_of_plans, plan_update, million_triangles, 1.3),
        cost("batch.poses", batch_of_poses, plan_update, million_triangles, 1.3),
        cost("batch.meshes", batch_of_meshes, one_shot, million_triangles, 1.3),

        derivative("jvp.area", jacobian_vector, {}),
        derivative("vjp.area", vector_jacobian, {}),
        derivative("jvp.uniform", jacobian_vector, {.weight = NRM_WEIGHT_UNIFORM}),
        derivative("vjp.uniform", vector_jacobian, {.weight = NRM_WEIGHT_UNIFORM}),
        derivative("jvp.angle", jacobian_vector, {.weight = NRM_WEIGHT_ANGLE}),
        derivative("vjp.angle", vector_jacobian, {.weight = NRM_WEIGHT_ANGLE}),
        derivative("jvp.f64", jacobian_vector, {.format = NRM_FORMAT_F64}),
        derivative("vjp.f64", vector_jacobian, {.format = NRM_FORMAT_F64}),
        derivative("jvp.soa", jacobian_vector, {.input = soa, .output = soa}),
        derivative("vjp.soa", vector_jacobian, {.input = soa, .output = soa}),
        derivative("jvp.quads", jacobian_vector, {.shape = Shape::quads}),
        derivative("vjp.quads", vector_jacobian, {.shape = Shape::quads}),
        derivative("jvp.polygons", jacobian_vector, {.shape = Shape::polygons}),
        derivative("vjp.polygons", vector_jacobian, {.shape = Shape::polygons}),
        derivative("jvp.faces", jacobian_vector, {.element = Element::face}),
        derivative("vjp.faces", vector_jacobian, {.element = Element::face}),
        cost("sums.plan", plan_sums, plan_update, bench_set, 0),
        cost("sums.once", one_shot_sums, one_shot, bench_set, 0),
        cost("sums.plan_finish", plan_in_two_steps, plan_update, bench_set, 0),
        cost("sums.once_finish", one_shot_in_two_steps, one_shot, bench_set, 0),
        cost("sums.areas", nodal_areas, one_shot, bench_set, 0),
        cost("volume.plan", plan_in_volume, plan_update, bench_set, 0),
        cost("volume.once", one_shot_in_volume, one_shot, bench_set, 0),

        never_slower("small.plan", plan_update, small_set, Threads::library_default),
        never_slower("small.once", one_shot_allocating, small_set, Threads::library_default),
        never_slower("awkward.plan", plan_update, awkward_set, Threads::each_count),
        never_slower("awkward.once", one_shot_allocating, awkward_set, Threads::each_count),

        creation("create.set", bench_set),
        creation("create.growth", growth_set),

        {.name = "bandwidth",
         .entrants = {plan_update, memory_copy},
         .sets = large_set,
         .figure = Figure::bandwidth},

#ifdef NORMALIS_BENCH_PEERS
        peer("peer.open3d.plan", plan_update, peer_open3d, {.format = NRM_FORMAT_F64}),
        peer("peer.open3d.once", one_shot, peer_open3d, {.format = NRM_FORMAT_F64}),
        peer("peer.openmesh.plan", plan_update, peer_openmesh, {.weight = NRM_WEIGHT_UNIFORM}),
        peer("peer.openmesh.once", one_shot, peer_openmesh, {.weight = NRM_WEIGHT_UNIFORM}),
        peer("peer.vtk.plan", plan_update, peer_vtk, {}),
        peer("peer.vtk.once", one_shot, peer_vtk, {}),
#endif
    };
    return table;
}

} // namespace bench
