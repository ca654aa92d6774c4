// Contestants that give tangents to a mesh with UVs, whose normals are smooth across its seams.
#include "tangents.h"

#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

using Tangent = std::array<float, 4>;

// The stage's mesh with its seams welded, and the reference path's tangent for each corner.
struct Textured {
    Textured(const Library &library, Stage &stage, const Job &job)
        : normals(stage.view.vertex_count), expected(stage.mesh.indices.size()) {
        nrm_mesh mesh = stage.view;
        mesh.rest = stage.positions(job);
        nrm_sharing sharing{};
        sharing.weld = true;
        nrm_split *split = nullptr;
        require(library.split_create(&mesh, &sharing, nullptr, &split, nullptr));
        welded = {split, library.split_destroy};
        require(library.normals(&split->mesh, mesh.rest, nrm_output_f32(normals.front().data()),
                                nullptr, nullptr));
        source.positions = mesh.rest;
        source.normals = nrm_input_f32(normals.front().data());
        source.uvs = nrm_input_uv_f32(stage.mesh.uvs.data(), 0);
        nrm_options reference{};
        reference.isa = NRM_ISA_REFERENCE;
        require(library.tangents(&mesh, &source, output_to(expected), &reference, nullptr));
    }

    static nrm_tangent_output output_to(std::vector<Tangent> &tangents) {
        return nrm_tangent_output_strided(tangents.data(), 0, NRM_FORMAT_F32);
    }

    // A chart seen edge-on has a few tangents that rounding decides.
    void verify(const std::vector<Tangent> &tangents, const uint32_t *indices) const {
        size_t wrong = 0;
        for (size_t corner = 0; corner < expected.size(); corner++) {
            const Tangent &a = tangents[indices ? indices[corner] : corner], &b = expected[corner];
            const bool agrees = std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) < 1e-3;
            wrong += agrees && a[3] == b[3] ? 0 : 1;
        }
        if (wrong > expected.size() / 10000) {
            throw std::runtime_error(std::to_string(wrong) + " tangents differ from the reference");
        }
    }

    std::shared_ptr<nrm_split> welded;
    std::vector<Point> normals;
    std::vector<Tangent> expected;
    nrm_tangent_source source{};
};

Contestant writing_tangents(const char *name, const Job &job,
                            const std::shared_ptr<Textured> &textured,
                            const std::shared_ptr<nrm_split> &split,
                            const std::function<void(nrm_tangent_output)> &write) {
    const auto tangents = std::make_shared<std::vector<Tangent>>(split ? split->mesh.vertex_count
                                                                       : textured->expected.size());
    const auto run = [=] { write(Textured::output_to(*tangents)); };
    return {name, job.threads, run, [=] {
                std::fill(tangents->begin(), tangents->end(), Tangent{});
                run();
                textured->verify(*tangents, split
                                                ? static_cast<const uint32_t *>(split->mesh.indices)
                                                : nullptr);
            }};
}

Contestant updating(const Library &library, Stage &stage, const Job &job, bool authored) {
    const auto textured = std::make_shared<Textured>(library, stage, job);
    nrm_split *cut = nullptr;
    require(
        library.split_tangents(&textured->welded->mesh, &textured->source, nullptr, &cut, nullptr));
    const std::shared_ptr<nrm_split> split(cut, library.split_destroy);
    nrm_mesh mesh = split->mesh;
    std::vector<Uv> uvs;
    const auto normals = std::make_shared<std::vector<Point>>();
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        uvs.push_back(stage.mesh.uvs[split->sources[vertex]]);
        normals->push_back(textured->normals[split->sources[vertex]]);
    }
    mesh.uvs = nrm_input_uv_f32(uvs.data(), 0);
    mesh.authored_normals = authored ? nrm_input_f32(normals->front().data()) : nrm_input{};
    const nrm_options options = options_for(job);
    nrm_plan *made = nullptr;
    require(library.plan_create(&mesh, &options, &made, nullptr));
    const std::shared_ptr<nrm_plan> plan(made, library.plan_destroy);
    Contestant contestant = writing_tangents(
        "plan", job, textured, split, [&library, plan, mesh, normals](nrm_tangent_output tangents) {
            const nrm_frame frame{mesh.rest, nrm_output_f32(normals->front().data()), tangents};
            require(library.plan_update(plan.get(), &frame, nullptr));
        });
    contestant.bytes = {{"kept", library.plan_size(made)}};
    return contestant;
}

} // namespace

Contestant tangent_plan(const Library &library, Stage &stage, const Job &job) {
    return updating(library, stage, job, false);
}

Contestant authored_tangent_plan(const Library &library, Stage &stage, const Job &job) {
    return updating(library, stage, job, true);
}

Contestant tangent_one_shot(const Library &library, Stage &stage, const Job &job) {
    const auto textured = std::make_shared<Textured>(library, stage, job);
    return writing_tangents(
        "one_shot", job, textured, nullptr,
        [&, textured, options = options_for(job)](nrm_tangent_output tangents) {
            require(library.tangents(&stage.view, &textured->source, tangents, &options, nullptr));
        });
}

} // namespace bench
