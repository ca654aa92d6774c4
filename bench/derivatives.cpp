// Contestants that compute shape derivatives, of vertex or face normals as the job says.
#include "derivatives.h"

#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

// Vectors in the job's format, without gaps or as three arrays.
class Vectors {
  public:
    Vectors(size_t count, nrm_format format, Layout layout, size_t page_offset)
        : count(count), buffer(3 * count * sizeof(double), page_offset) {
        const size_t size = format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
        const size_t step = layout == Layout::soa ? count * size : size;
        char *first = buffer.data();
        output = {first, first + step, first + 2 * step, layout == Layout::soa ? size : 3 * size,
                  format};
    }

    [[nodiscard]] nrm_input input() const {
        return {output.x, output.y, output.z, output.stride, output.format};
    }

    size_t count;
    Buffer buffer;
    nrm_output output{};
};

// Rounding in a sliver is magnified, so a few may differ.
void require_agreement(const Vectors &results, const Vectors &expected) {
    size_t wrong = 0;
    for (size_t i = 0; i < results.count; i++) {
        const auto [x, y, z] = load(results.output, i);
        const auto [u, v, w] = load(expected.output, i);
        wrong += std::hypot(x - u, y - v, z - w) <= 1e-3 * std::hypot(u, v, w) ? 0 : 1;
    }
    if (wrong > results.count / 100) {
        throw std::runtime_error(std::to_string(wrong) + " derivatives differ from the reference");
    }
}

Contestant multiplying(const Library &library, Stage &stage, const Job &job, bool backwards) {
    const bool faces = job.element == Element::face;
    const auto &forwards_call = faces ? library.face_normals_jvp : library.normals_jvp;
    const auto &backwards_call = faces ? library.face_normals_vjp : library.normals_vjp;
    const size_t positions = stage.view.vertex_count;
    const size_t normals = faces ? stage.view.face_count : positions;
    const auto given =
        std::make_shared<Vectors>(backwards ? normals : positions, job.format, job.input, 1024);
    const auto results =
        std::make_shared<Vectors>(backwards ? positions : normals, job.format, job.output, 2048);
    for (size_t i = 0; i < given->count; i++) {
        const auto phase = static_cast<double>(i);
        store(given->output, i, {std::sin(phase), std::sin(2.3 * phase), std::cos(3.7 * phase)});
    }
    nrm_workspace *made = nullptr;
    require(library.workspace_create(nullptr, &made));
    const std::shared_ptr<nrm_workspace> workspace(made, library.workspace_destroy);
    const auto run = [=, &stage, call = backwards ? backwards_call : forwards_call,
                      in = stage.positions(job)](nrm_isa isa, nrm_output out) {
        nrm_options options = options_for(job);
        options.isa = isa;
        options.workspace = isa == job.isa ? workspace.get() : nullptr;
        require(call(&stage.view, in, given->input(), out, &options, nullptr));
    };
    return {backwards ? "vjp" : "jvp", job.threads, [=] { run(job.isa, results->output); },
            [=] {
                const Vectors expected(results->count, NRM_FORMAT_F64, Layout::xyz, 0);
                run(NRM_ISA_REFERENCE, expected.output);
                run(job.isa, results->output);
                require_agreement(*results, expected);
            }};
}

} // namespace

Contestant jacobian_vector(const Library &library, Stage &stage, const Job &job) {
    return multiplying(library, stage, job, false);
}

Contestant vector_jacobian(const Library &library, Stage &stage, const Job &job) {
    return multiplying(library, stage, job, true);
}

} // namespace bench
