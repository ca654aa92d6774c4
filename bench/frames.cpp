// Contestants that update part of a mesh, or many meshes at once.
#include "frames.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace bench {
namespace {

std::vector<uint32_t> nearest(const std::vector<Point> &positions, size_t count) {
    const Point centre = positions[positions.size() / 2 + positions.size() / 2000];
    const auto distance = [&](uint32_t vertex) {
        const Point &point = positions[vertex];
        return std::hypot(point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]);
    };
    std::vector<uint32_t> vertices(positions.size());
    std::iota(vertices.begin(), vertices.end(), 0);
    std::ranges::nth_element(vertices, vertices.begin() + static_cast<ptrdiff_t>(count), {},
                             distance);
    vertices.resize(count);
    std::ranges::sort(vertices);
    return vertices;
}

std::shared_ptr<nrm_plan> plan_with(const Library &library, const nrm_mesh &mesh,
                                    const nrm_options &options) {
    nrm_plan *plan = nullptr;
    require(library.plan_create(&mesh, &options, &plan, nullptr));
    return {plan, library.plan_destroy};
}

// One of a crowd, with memory of its own.
struct Member {
    Mesh mesh;
    nrm_mesh view;
    std::vector<Point> normals;
    std::shared_ptr<nrm_plan> plan;
};

enum class Plans { none, one, each };

void verify(const Member &member) {
    std::vector<Point> expected(member.normals.size());
    nrm_options options{};
    options.isa = NRM_ISA_REFERENCE;
    require(nrm_normals(&member.view, nrm_input_f32(member.mesh.positions[0].data()),
                        nrm_output_f32(expected[0].data()), &options, nullptr));
    nrm_difference difference;
    require(nrm_compare(nrm_input_f32(expected[0].data()), nrm_input_f32(member.normals[0].data()),
                        expected.size(), &difference));
    if (difference.angle > 1e-5) {
        throw std::runtime_error("a member of the batch has a wrong normal");
    }
}

Contestant batch(const Library &library, const Stage &stage, const Job &job, Plans plans) {
    const Mesh shape = patch(grid(32, Shape::triangles), 1000);
    const nrm_options options = options_for(job);
    auto crowd = std::make_shared<std::vector<Member>>(
        std::max<size_t>(1, stage.mesh.triangle_count() / shape.triangle_count()));
    std::vector<nrm_batch_item> items;
    for (Member &member : *crowd) {
        member.mesh = shape;
        member.view = member.mesh.view();
        member.normals.resize(shape.positions.size());
        const bool own = plans == Plans::each || (plans == Plans::one && items.empty());
        member.plan = own ? plan_with(library, member.view, options) : crowd->front().plan;
        items.push_back({member.plan.get(),
                         &member.view,
                         {nrm_input_f32(member.mesh.positions[0].data()),
                          nrm_output_f32(member.normals[0].data()),
                          {}}});
    }
    const auto run = [=, &library] {
        require(library.batch(items.data(), items.size(), &options, nullptr));
    };
    return {"batch", job.threads, run, [=] {
                for (Member &member : *crowd) {
                    std::ranges::fill(member.normals, Point{});
                }
                run();
                std::ranges::for_each(*crowd, verify);
            }};
}

} // namespace

Contestant partial_update(const Library &library, Stage &stage, const Job &job) {
    nrm_options options = options_for(job);
    options.partial_updates = true;
    const auto plan = plan_with(library, stage.view, options);
    const nrm_frame frame{stage.positions(job), stage.normals(job), {}};
    const auto moved = nearest(stage.mesh.positions, stage.mesh.positions.size() / 100);
    const auto run = [=, &library] {
        nrm_written written{};
        const nrm_list list{moved.data(), moved.size(), 0};
        require(library.plan_update_moved(plan.get(), &frame, &list, &written, nullptr));
    };
    return {"partial", job.threads, run, [=, &library, &stage] {
                require(library.plan_update(plan.get(), &frame, nullptr));
                for (const uint32_t vertex : moved) {
                    store(frame.normals, vertex, {NAN, NAN, NAN});
                }
                run();
                stage.verify(job);
            }};
}

Contestant batch_of_plans(const Library &library, Stage &stage, const Job &job) {
    return batch(library, stage, job, Plans::each);
}

Contestant batch_of_poses(const Library &library, Stage &stage, const Job &job) {
    return batch(library, stage, job, Plans::one);
}

Contestant batch_of_meshes(const Library &library, Stage &stage, const Job &job) {
    return batch(library, stage, job, Plans::none);
}

} // namespace bench
