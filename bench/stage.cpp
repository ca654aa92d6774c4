// Lays out the contestants' buffers, and checks what they write.
#include "stage.h"

#include "library.h"

#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

constexpr size_t page = 4096, cache_line = 64;

// The distance allowed between unit vectors. The textbook's acosf needs most of it; the
// library's own accuracy is the business of its tests.
constexpr double tolerance = 1e-3;

// On needles the textbook loop multiplies the long edges, and keeps only two digits.
constexpr double naive_tolerance = 0.05;

size_t component_size(nrm_format format) {
    return format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
}

// A strided view is one attribute in a vertex of eight components.
size_t stride(nrm_format format, Layout layout) {
    return component_size(format) * (layout == Layout::soa ? 1 : layout == Layout::xyz ? 3 : 8);
}

// The bytes from x to y, and from y to z.
size_t spacing(nrm_format format, Layout layout, size_t count) {
    const size_t size = component_size(format);
    return layout == Layout::soa ? (count * size / page + 1) * page + 9 * cache_line : size;
}

size_t extent(nrm_format format, Layout layout, size_t count) {
    return 2 * spacing(format, layout, count) + count * stride(format, layout);
}

nrm_output lay_out(Buffer &buffer, nrm_format format, Layout layout, size_t count) {
    char *x = buffer.data();
    const size_t step = spacing(format, layout, count);
    return {x, x + step, x + 2 * step, stride(format, layout), format};
}

template <class Real> Real &component(void *first, size_t offset) {
    return static_cast<Real *>(first)[offset / sizeof(Real)];
}

} // namespace

std::array<double, 3> load(const nrm_output &view, size_t index) {
    const auto get = [&](void *first) {
        return view.format == NRM_FORMAT_F64 ? component<double>(first, index * view.stride)
                                             : component<float>(first, index * view.stride);
    };
    return {get(view.x), get(view.y), get(view.z)};
}

void store(const nrm_output &view, size_t index, const std::array<double, 3> &vector) {
    const auto set = [&](void *first, double value) {
        if (view.format == NRM_FORMAT_F64) {
            component<double>(first, index * view.stride) = value;
        } else {
            component<float>(first, index * view.stride) = static_cast<float>(value);
        }
    };
    set(view.x, vector[0]);
    set(view.y, vector[1]);
    set(view.z, vector[2]);
}

Buffer::Buffer(size_t size, size_t page_offset)
    : bytes(size + 2 * page), page_offset(page_offset) {}

char *Buffer::data() {
    return bytes.data() + (page_offset - reinterpret_cast<uintptr_t>(bytes.data())) % page;
}

void require(nrm_status status) {
    if (status != NRM_OK) {
        throw std::runtime_error(nrm_status_text(status));
    }
}

Stage::Stage(Mesh mesh, bool well_shaped)
    : mesh(std::move(mesh)), view(this->mesh.view()), well_shaped(well_shaped) {}

size_t Stage::count(Element element) const {
    return element == Element::face ? view.face_count : view.vertex_count;
}

nrm_input Stage::positions(const Job &job) {
    const auto [entry, fresh] = inputs.try_emplace(
        {job.format, job.input}, extent(job.format, job.input, view.vertex_count), 0);
    const nrm_output laid = lay_out(entry->second, job.format, job.input, view.vertex_count);
    for (size_t i = 0; fresh && i < view.vertex_count; i++) {
        store(laid, i, {mesh.positions[i][0], mesh.positions[i][1], mesh.positions[i][2]});
    }
    return {laid.x, laid.y, laid.z, laid.stride, laid.format};
}

nrm_output Stage::normals(const Job &job) {
    const size_t size = extent(job.format, job.output, count(job.element));
    const auto entry = outputs.try_emplace({job.format, job.output, job.element}, size, page / 2);
    return lay_out(entry.first->second, job.format, job.output, count(job.element));
}

void Stage::spoil(const Job &job) {
    const nrm_output output = normals(job);
    for (size_t i = 0; i < count(job.element); i++) {
        store(output, i, {NAN, NAN, NAN});
    }
}

const std::vector<double> &Stage::expected(const Job &job) {
    std::vector<double> &known = results[{job.weight, job.element}];
    if (!known.empty()) {
        return known;
    }
    std::vector<double> result(3 * count(job.element));
    nrm_options options{};
    options.weight = job.weight;
    options.isa = NRM_ISA_REFERENCE;
    const nrm_input input = nrm_input_f32(mesh.positions.front().data());
    const nrm_output output = nrm_output_f64(result.data());
    require(job.element == Element::face
                ? nrm_face_normals(&view, input, {output, nullptr, nullptr}, &options, nullptr)
                : nrm_normals(&view, input, output, &options, nullptr));
    return known = std::move(result);
}

void Stage::verify(const Job &job, bool naive) {
    const bool excused = naive && awkward;
    const double limit = excused ? naive_tolerance : tolerance;
    const nrm_output output = normals(job);
    const double *wanted = expected(job).data();
    const size_t total = count(job.element);
    size_t wrong = 0, first_wrong = 0;
    for (size_t i = 0; i < total; i++, wanted += 3) {
        if ((!well_shaped || excused) && wanted[0] == 0 && wanted[1] == 0 && wanted[2] == 0) {
            continue;
        }
        const auto [x, y, z] = load(output, i);
        const double dx = x - wanted[0], dy = y - wanted[1], dz = z - wanted[2];
        const bool agrees = dx * dx + dy * dy + dz * dz <= limit * limit;
        if (!agrees && wrong++ == 0) {
            first_wrong = i;
        }
    }
    if (wrong > (well_shaped ? 0 : total / 100)) {
        if (naive && !well_shaped) {
            throw Unavailable{"the yardstick's plain arithmetic gives wrong normals on this mesh, "
                              "as it does at an extreme scale"};
        }
        throw std::runtime_error(std::to_string(wrong) + " of " + std::to_string(total) +
                                 " normals differ from the reference, the first at index " +
                                 std::to_string(first_wrong));
    }
}

} // namespace bench
