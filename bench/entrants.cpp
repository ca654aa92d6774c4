// Wraps the library's calls and the yardsticks as contestants.
#include "entrants.h"

#include "yardsticks/yardsticks.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace bench {

nrm_options options_for(const Job &job) {
    nrm_options options{};
    options.weight = job.weight;
    options.threads = job.threads;
    options.isa = job.isa;
    return options;
}

std::shared_ptr<nrm_plan> make_plan(const Library &library, const Stage &stage, const Job &job) {
    const nrm_options options = options_for(job);
    nrm_plan *plan = nullptr;
    require(library.plan_create(&stage.view, &options, &plan, nullptr));
    return {plan, library.plan_destroy};
}

namespace {

Job packed(Job job) {
    job.input = job.output = Layout::xyz;
    return job;
}

Contestant one_shot_with(const std::shared_ptr<nrm_workspace> &workspace, const Library &library,
                         Stage &stage, const Job &job) {
    nrm_options options = options_for(job);
    options.workspace = workspace.get();
    return writing_normals(
        "one_shot", stage, job,
        [&, options, workspace, in = stage.positions(job), out = stage.normals(job)] {
            require(library.normals(&stage.view, in, out, &options, nullptr));
        });
}

textbook_loop *textbook_loop_for(const Job &job) {
    const textbook_loops &loops = job.format == NRM_FORMAT_F64 ? textbook_f64 : textbook_f32;
    if (job.element == Element::face) {
        return loops.faces;
    }
    if (job.shape == Shape::triangles) {
        return loops.triangles[job.weight];
    }
    return job.shape == Shape::quads ? loops.quads : loops.polygons;
}

// The least that an update can move: each position in, each normal out, and the plan once.
size_t vertex_traffic(Stage &stage, const Job &job) {
    return 2 * stage.view.vertex_count * stage.positions(packed(job)).stride;
}

} // namespace

Contestant writing_normals(const char *name, Stage &stage, const Job &job,
                           const std::function<void()> &run, bool naive) {
    return {name, job.threads, run, [&stage, job, run, naive] {
                stage.spoil(job);
                run();
                stage.verify(job, naive);
            }};
}

Contestant plan_update(const Library &library, Stage &stage, const Job &job) {
    const auto plan = make_plan(library, stage, job);
    Contestant contestant = writing_normals(
        "plan", stage, job, [&library, plan, in = stage.positions(job), out = stage.normals(job)] {
            require(library.plan_normals(plan.get(), in, out, nullptr));
        });
    const size_t kept = library.plan_size(plan.get());
    contestant.bytes = {{"kept", kept}, {"moved", kept + vertex_traffic(stage, job)}};
    return contestant;
}

Contestant plan_update_xyz(const Library &library, Stage &stage, const Job &job) {
    Contestant contestant = plan_update(library, stage, packed(job));
    contestant.name = "xyz";
    return contestant;
}

Contestant plan_creation(const Library &library, Stage &stage, const Job &job) {
    return {"creation", job.threads, [&, job] { make_plan(library, stage, job); },
            [&, job] { plan_update(library, stage, job).check(); }};
}

Contestant one_shot(const Library &library, Stage &stage, const Job &job) {
    nrm_workspace *workspace = nullptr;
    require(library.workspace_create(nullptr, &workspace));
    return one_shot_with({workspace, library.workspace_destroy}, library, stage, job);
}

Contestant one_shot_allocating(const Library &library, Stage &stage, const Job &job) {
    return one_shot_with(nullptr, library, stage, job);
}

Contestant face_normals(const Library &library, Stage &stage, const Job &job) {
    nrm_face_output out{};
    out.normals = stage.normals(job);
    return writing_normals(
        "faces", stage, job, [&, out, in = stage.positions(job), options = options_for(job)] {
            require(library.face_normals(&stage.view, in, out, &options, nullptr));
        });
}

Contestant textbook(const Library & /*library*/, Stage &stage, const Job &job) {
    Job plain = packed(job);
    plain.threads = 1;
    return writing_normals(
        "textbook", stage, plain,
        [&stage, loop = textbook_loop_for(job), in = stage.positions(plain).x,
         out = stage.normals(plain).x] { loop(&stage.view, in, out); },
        true);
}

Contestant hand_written_sse(const Library & /*library*/, Stage &stage, const Job &job) {
    const Job plain = packed(job);
    const auto *in = static_cast<const float *>(stage.positions(plain).x);
    auto *out = static_cast<float *>(stage.normals(plain).x);
    const auto scratch = std::make_shared<Buffer>(
        sizeof(float) * hand_sse_scratch(stage.view.vertex_count, job.threads), 1024);
    return writing_normals(
        "hand_sse", stage, plain,
        [=, &stage, threads = job.threads] {
            hand_sse(&stage.view, in, out, reinterpret_cast<float *>(scratch->data()), threads);
        },
        true);
}

Contestant memory_copy(const Library & /*library*/, Stage &stage, const Job &job) {
    // Several times the mesh, so that a large mesh's copy is well beyond the caches.
    const size_t share = 4 * vertex_traffic(stage, job) / job.threads, size = share * job.threads;
    const auto from = std::make_shared<Buffer>(size, 0), to = std::make_shared<Buffer>(size, 0);
    std::fill_n(from->data(), size, 1);
    const auto run = [=, threads = job.threads] {
#pragma omp parallel for num_threads(threads)
        for (int thread = 0; thread < threads; thread++) {
            std::memcpy(to->data() + share * thread, from->data() + share * thread, share);
        }
    };
    const auto check = [=] {
        if (std::memcmp(to->data(), from->data(), size) != 0) {
            throw std::runtime_error("the copy differs from its source");
        }
    };
    return {"copy", job.threads, run, check, {{"moved", 2 * size}}};
}

} // namespace bench
