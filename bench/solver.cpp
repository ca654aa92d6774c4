// Contestants that give what solvers need.
#include "solver.h"

#include <normalis/solver.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

// A plan, or else a workspace for one-shot calls.
struct Engine {
    nrm_mesh mesh;
    nrm_options options;
    std::shared_ptr<nrm_plan> plan{};
    std::shared_ptr<nrm_workspace> workspace{};
};

Engine engine_for(const Library &library, const nrm_mesh &mesh, const nrm_options &options,
                  bool planned) {
    Engine engine{mesh, options};
    if (planned) {
        nrm_plan *plan = nullptr;
        require(library.plan_create(&mesh, &options, &plan, nullptr));
        engine.plan = {plan, library.plan_destroy};
    } else {
        require(library.workspace_create(nullptr, &engine.options.workspace));
        engine.workspace = {engine.options.workspace, library.workspace_destroy};
    }
    return engine;
}

Contestant summing(const Library &library, Stage &stage, const Job &job, bool planned,
                   bool times_finish) {
    const nrm_options options = options_for(job);
    const Engine engine = engine_for(library, stage.view, options, planned);
    const size_t count = stage.view.vertex_count;
    const auto values = std::make_shared<Buffer>(count * sizeof(double[NRM_SUM_REALS]), 1024);
    const nrm_sums sums{values->data(), job.format};
    const auto accumulate = [&library, engine, values, sums, in = stage.positions(job)] {
        require(engine.plan ? library.plan_accumulate(engine.plan.get(), in, sums, nullptr)
                            : library.accumulate(&engine.mesh, in, sums, &engine.options, nullptr));
    };
    const auto both = [=, &library, out = stage.normals(job)] {
        accumulate();
        require(library.finish(sums, count, nullptr, out, &options, nullptr));
    };
    Contestant contestant = writing_normals("sums", stage, job, both);
    if (!times_finish) {
        contestant.run = accumulate;
    }
    return contestant;
}

struct Volume {
    std::vector<uint32_t> nodes; // of the stage's vertices
    std::vector<uint32_t> indices;
    std::vector<Point> positions, normals;
};

Volume volume_round(const Mesh &surface) {
    const size_t count = surface.positions.size();
    const size_t spacing = std::clamp<size_t>(32'000'000 / count, 1, 1000);
    Volume volume{{}, surface.indices, std::vector<Point>(count * spacing), {}};
    volume.normals = volume.positions;
    std::seed_seq seed{count};
    std::mt19937 random(seed);
    for (size_t vertex = 0; vertex < count; vertex++) {
        volume.nodes.push_back(static_cast<uint32_t>(vertex * spacing + random() % spacing));
    }
    std::ranges::shuffle(volume.nodes, random);
    for (size_t vertex = 0; vertex < count; vertex++) {
        volume.positions[volume.nodes[vertex]] = surface.positions[vertex];
    }
    for (uint32_t &index : volume.indices) {
        index = volume.nodes[index];
    }
    return volume;
}

Contestant in_volume(const Library &library, Stage &stage, const Job &job, bool planned) {
    if (library.accumulate.function == nullptr) {
        throw Unavailable{"the library cannot skip unused vertices"};
    }
    const auto volume = std::make_shared<Volume>(volume_round(stage.mesh));
    nrm_mesh mesh = stage.view;
    mesh.indices = volume->indices.data();
    mesh.vertex_count = volume->positions.size();
    nrm_options options = options_for(job);
    options.skip_unused = true;
    const auto run = [&library, volume, engine = engine_for(library, mesh, options, planned)] {
        const nrm_input in = nrm_input_f32(volume->positions[0].data());
        const nrm_output out = nrm_output_f32(volume->normals[0].data());
        require(engine.plan ? library.plan_normals(engine.plan.get(), in, out, nullptr)
                            : library.normals(&engine.mesh, in, out, &engine.options, nullptr));
    };
    Contestant contestant = writing_normals("volume", stage, job, [=, out = stage.normals(job)] {
        run();
        for (size_t vertex = 0; vertex < volume->nodes.size(); vertex++) {
            const auto [x, y, z] = volume->normals[volume->nodes[vertex]];
            store(out, vertex, {x, y, z});
        }
    });
    contestant.run = run;
    return contestant;
}

} // namespace

Contestant plan_sums(const Library &library, Stage &stage, const Job &job) {
    return summing(library, stage, job, true, false);
}

Contestant one_shot_sums(const Library &library, Stage &stage, const Job &job) {
    return summing(library, stage, job, false, false);
}

Contestant plan_in_two_steps(const Library &library, Stage &stage, const Job &job) {
    return summing(library, stage, job, true, true);
}

Contestant one_shot_in_two_steps(const Library &library, Stage &stage, const Job &job) {
    return summing(library, stage, job, false, true);
}

Contestant nodal_areas(const Library &library, Stage &stage, const Job &job) {
    const Engine engine = engine_for(library, stage.view, options_for(job), false);
    const auto areas = std::make_shared<std::vector<float>>(stage.view.vertex_count);
    const nrm_input in = stage.positions(job);
    const auto run = [=, &library] {
        require(library.nodal_areas(&engine.mesh, in, areas->data(), NRM_FORMAT_F32,
                                    &engine.options, nullptr));
    };
    return {"areas", job.threads, run, [=] {
                std::vector<double> expected(areas->size());
                nrm_options reference{};
                reference.isa = NRM_ISA_REFERENCE;
                require(nrm_nodal_areas(&engine.mesh, in, expected.data(), NRM_FORMAT_F64,
                                        &reference, nullptr));
                run();
                if (!std::ranges::equal(*areas, expected, [](double area, double right) {
                        return std::abs(area - right) <= 1e-3 * right;
                    })) {
                    throw std::runtime_error("a nodal area differs from the reference");
                }
            }};
}

Contestant plan_in_volume(const Library &library, Stage &stage, const Job &job) {
    return in_volume(library, stage, job, true);
}

Contestant one_shot_in_volume(const Library &library, Stage &stage, const Job &job) {
    return in_volume(library, stage, job, false);
}

} // namespace bench
