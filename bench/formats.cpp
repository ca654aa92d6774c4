// Contestants for packed stores, and for transforms of arrays.
#include "formats.h"

#include "yardsticks/yardsticks.h"

#include <cmath>
#include <cstring>
#include <stdexcept>

namespace bench {
namespace {

// Shears, scales and mirrors. Its inverse transpose is worked out by hand.
constexpr float matrix[9] = {2, 1, 0, 0, 1, 1, 0, 0, -4};
constexpr float inverse_transpose[9] = {0.5F, 0, 0, -0.5F, 1, 0, -0.125F, 0.25F, -0.25F};

using Transform = std::function<void(const float *from, float *to)>;

// The vectors have `width` floats: 3 for normals, 4 for tangents.
Contestant transforming(const char *name, int threads, size_t width, const Stage &stage,
                        const Transform &transform) {
    const size_t count = stage.view.vertex_count, size = count * width * sizeof(float);
    const auto input = std::make_shared<Buffer>(size, 0);
    const auto output = std::make_shared<Buffer>(size, 2048);
    auto *from = reinterpret_cast<float *>(input->data());
    auto *to = reinterpret_cast<float *>(output->data());
    for (size_t i = 0; i < count * width; i++) {
        from[i] = i % width == 3 ? 1 : static_cast<float>(i * 7919 % 2000) / 1000 - 0.9995F;
    }
    const auto run = [=, kept = std::pair(input, output)] { transform(from, to); };
    const auto check = [=] {
        std::fill_n(to, count * width, NAN);
        run();
        std::vector<float> wanted(count * width);
        width == 3 ? textbook_transform_normals(inverse_transpose, from, wanted.data(), count)
                   : textbook_transform_tangents(matrix, -1, from, wanted.data(), count);
        if (!std::equal(wanted.begin(), wanted.end(), to,
                        [](float a, float b) { return std::abs(a - b) < 1e-5F; })) {
            throw std::runtime_error("the transformed vectors differ from the textbook's");
        }
    };
    return {name, threads, run, check};
}

} // namespace

Contestant packed_update(nrm_format format, const Library &library, Stage &stage, const Job &job) {
    const auto plan = make_plan(library, stage, job);
    const nrm_input positions = stage.positions(job);
    const nrm_output f32 = stage.normals(job);
    const nrm_output packed = nrm_output_strided(f32.x, f32.stride, format);
    const auto update = [&library, plan, positions](nrm_output normals) {
        require(library.plan_normals(plan.get(), positions, normals, nullptr));
    };
    // The f32 result is verified, and then packed apart from the plan.
    const auto check = [=, &library, &stage] {
        const size_t count = stage.view.vertex_count;
        std::vector<char> wanted(count * f32.stride);
        writing_normals("f32", stage, job, [&] { update(f32); }).check();
        require(library.convert(nrm_input_strided_f32(f32.x, f32.stride),
                                nrm_output_strided(wanted.data(), f32.stride, format), count,
                                nullptr, nullptr));
        std::memset(f32.x, 0, wanted.size());
        update(packed);
        if (std::memcmp(f32.x, wanted.data(), wanted.size()) != 0) {
            throw std::runtime_error("the packed normals differ from the f32 ones");
        }
    };
    return {"packed", job.threads, [=] { update(packed); }, check};
}

Contestant normal_transform(const Library &library, Stage &stage, const Job &job) {
    return transforming("transform", job.threads, 3, stage,
                        [&, options = options_for(job)](const float *from, float *to) {
                            require(library.transform_normals(
                                nrm_matrix_f32(matrix, 3, 1), nrm_input_f32(from),
                                nrm_output_f32(to), stage.view.vertex_count, &options, nullptr));
                        });
}

Contestant tangent_transform(const Library &library, Stage &stage, const Job &job) {
    return transforming(
        "transform", job.threads, 4, stage,
        [&, options = options_for(job)](const float *from, float *to) {
            require(library.transform_tangents(nrm_matrix_f32(matrix, 3, 1),
                                               nrm_tangent_input_strided(from, 0, NRM_FORMAT_F32),
                                               nrm_tangent_output_strided(to, 0, NRM_FORMAT_F32),
                                               stage.view.vertex_count, &options, nullptr));
        });
}

Contestant textbook_normal_transform(const Library & /*library*/, Stage &stage,
                                     const Job & /*job*/) {
    return transforming("textbook", 1, 3, stage, [&](const float *from, float *to) {
        textbook_transform_normals(inverse_transpose, from, to, stage.view.vertex_count);
    });
}

Contestant textbook_tangent_transform(const Library & /*library*/, Stage &stage,
                                      const Job & /*job*/) {
    return transforming("textbook", 1, 4, stage, [&](const float *from, float *to) {
        textbook_transform_tangents(matrix, -1, from, to, stage.view.vertex_count);
    });
}

} // namespace bench
