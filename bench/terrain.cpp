// Contestants that take a square grid by its heights alone.
#include "terrain.h"

#include "yardsticks/yardsticks.h"

#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

// The field's heights belong to `kept`.
struct Ground {
    std::shared_ptr<Buffer> kept;
    nrm_heightfield field;
};

template <class Sample> Ground ground_of(const Stage &stage, nrm_height_format format, float unit) {
    const size_t count = stage.view.vertex_count;
    const auto side = static_cast<size_t>(std::sqrt(count));
    const auto kept = std::make_shared<Buffer>(count * sizeof(Sample), 0);
    for (size_t i = 0; i < count; i++) {
        reinterpret_cast<Sample *>(kept->data())[i] =
            static_cast<Sample>((stage.mesh.positions[i][2] + 5) / unit);
    }
    Ground ground{kept, {}};
    ground.field.grid = {kept->data(), side, side, 0};
    ground.field.format = format;
    ground.field.cell[0] = ground.field.cell[1] = 1;
    ground.field.height_scale = unit;
    return ground;
}

// Differences are not a mesh's normals, so the check is the heightfield's own reference.
Contestant on_ground(const char *name, int threads, const Library &library, const Ground &ground,
                     nrm_output normals, const std::function<void()> &run) {
    const auto check = [=, &library] {
        std::vector<float> wanted(3 * ground.field.grid.columns * ground.field.grid.rows);
        auto *got = static_cast<float *>(normals.x);
        std::fill_n(got, wanted.size(), NAN);
        run();
        nrm_options options{};
        options.isa = NRM_ISA_REFERENCE;
        require(library.heightfield_normals(&ground.field, nrm_output_f32(wanted.data()), &options,
                                            nullptr));
        if (!std::equal(wanted.begin(), wanted.end(), got,
                        [](float a, float b) { return std::abs(a - b) < 1e-5F; })) {
            throw std::runtime_error("the heightfield's normals differ from the reference");
        }
    };
    return {name, threads, run, check};
}

Contestant by_library(const Library &library, const Ground &ground, Stage &stage, const Job &job) {
    const nrm_output normals = stage.normals(job);
    return on_ground(
        "heightfield", job.threads, library, ground, normals,
        [=, &library, options = options_for(job)] {
            require(library.heightfield_normals(&ground.field, normals, &options, nullptr));
        });
}

} // namespace

Contestant heightfield(const Library &library, Stage &stage, const Job &job) {
    return by_library(library, ground_of<float>(stage, NRM_HEIGHT_F32, 1), stage, job);
}

Contestant heightfield_horn(const Library &library, Stage &stage, const Job &job) {
    Ground ground = ground_of<uint16_t>(stage, NRM_HEIGHT_U16, 0x1p-12F);
    ground.field.method = NRM_SLOPE_HORN;
    return by_library(library, ground, stage, job);
}

Contestant plain_stencil(const Library &library, Stage &stage, const Job &job) {
    const Ground ground = ground_of<float>(stage, NRM_HEIGHT_F32, 1);
    const nrm_output normals = stage.normals(job);
    return on_ground("stencil", 1, library, ground, normals, [=] {
        textbook_stencil(static_cast<const float *>(ground.field.grid.heights),
                         static_cast<float *>(normals.x), ground.field.grid.columns);
    });
}

} // namespace bench
