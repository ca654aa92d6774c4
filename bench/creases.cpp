// Contestants that weld a mesh's seams and keep its creases.
#include "creases.h"

#include <numbers>

namespace bench {
namespace {

// The usual default of modelling programs.
constexpr double crease_angle = 30 * std::numbers::pi / 180;

std::shared_ptr<nrm_split> make_split(const Library &library, Stage &stage, const Job &job) {
    nrm_mesh mesh = stage.view;
    mesh.rest = stage.positions(job);
    nrm_sharing sharing{};
    sharing.shading = NRM_SHADING_CREASED;
    sharing.crease_angle = crease_angle;
    sharing.weld = true;
    const nrm_options options = options_for(job);
    nrm_split *split = nullptr;
    require(library.split_create(&mesh, &sharing, &options, &split, nullptr));
    return {split, library.split_destroy};
}

// The split mesh, to hold the results and to verify them.
std::shared_ptr<Stage> stage_of(const nrm_split &split, const Stage &source) {
    const size_t count = split.mesh.vertex_count;
    Mesh mesh = source.mesh;
    std::copy_n(static_cast<const uint32_t *>(split.mesh.indices), mesh.indices.size(),
                mesh.indices.begin());
    mesh.uvs.clear();
    for (size_t vertex = mesh.positions.size(); vertex < count; vertex++) {
        mesh.positions.push_back(source.mesh.positions[split.sources[vertex]]);
    }
    if (split.mesh.normal_groups != nullptr) {
        mesh.normal_groups.assign(split.mesh.normal_groups, split.mesh.normal_groups + count);
    }
    return std::make_shared<Stage>(std::move(mesh), source.well_shaped);
}

Contestant updating(const Library &library, const nrm_mesh &mesh, nrm_input positions,
                    const std::shared_ptr<Stage> &results, const Job &job) {
    const nrm_options options = options_for(job);
    nrm_plan *made = nullptr;
    require(library.plan_create(&mesh, &options, &made, nullptr));
    const std::shared_ptr<nrm_plan> plan(made, library.plan_destroy);
    return writing_normals("plan", *results, job,
                           [&library, plan, results, positions, out = results->normals(job)] {
                               require(library.plan_normals(plan.get(), positions, out, nullptr));
                           });
}

} // namespace

Contestant creased_plan(const Library &library, Stage &stage, const Job &job) {
    const auto split = make_split(library, stage, job);
    return updating(library, split->mesh, stage.positions(job), stage_of(*split, stage), job);
}

Contestant creased_plan_on_buffer(const Library &library, Stage &stage, const Job &job) {
    const auto results = stage_of(*make_split(library, stage, job), stage);
    return updating(library, results->view, results->positions(job), results, job);
}

Contestant creased_one_shot(const Library &library, Stage &stage, const Job &job) {
    const auto results = stage_of(*make_split(library, stage, job), stage);
    return writing_normals(
        "one_shot", *results, job,
        [&, results, job, out = results->normals(job), options = options_for(job)] {
            const auto split = make_split(library, stage, job);
            require(library.normals(&split->mesh, split->mesh.rest, out, &options, nullptr));
        });
}

} // namespace bench
