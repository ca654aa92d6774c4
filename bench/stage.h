// One mesh with the buffers that contestants share, and the results that they must give.
#pragma once

#include "mesh.h"

#include <map>
#include <tuple>

namespace bench {

enum class Layout { xyz, soa, strided };
enum class Element { vertex, face };

// What a row asks its contestants to compute.
struct Job {
    nrm_weight weight = NRM_WEIGHT_AREA;
    nrm_format format = NRM_FORMAT_F32;
    Shape shape = Shape::triangles;
    Layout input = Layout::xyz;
    Layout output = Layout::xyz;
    Element element = Element::vertex;
    int threads = 0;
    nrm_isa isa = NRM_ISA_AUTO;

    bool operator==(const Job &) const = default;
};

// Zeroed and padded bytes that begin `page_offset` bytes into a page. Arrays that begin at the
// same offset, as large allocations do, make loads from one wait for stores to the other.
class Buffer {
  public:
    Buffer(size_t size, size_t page_offset);
    char *data();

  private:
    std::vector<char> bytes;
    size_t page_offset;
};

// Throws unless `status` is NRM_OK.
void require(nrm_status status);

class Stage {
  public:
    // `well_shaped` promises that rounding decides no normal, so that every one must agree.
    Stage(Mesh mesh, bool well_shaped);

    const Mesh mesh;
    const nrm_mesh view;
    const bool well_shaped;
    bool awkward = false;

    nrm_input positions(const Job &job);
    nrm_output normals(const Job &job);

    // Fills the job's normals with NaN, so that one left unwritten fails `verify`.
    void spoil(const Job &job);
    // Throws unless the job's normals agree with the scalar reference in f64.
    // On an awkward mesh a `naive` loop may be coarse, and may write anything for no normal.
    // On a user's mesh it may be wrong, which makes the case Unavailable.
    void verify(const Job &job, bool naive = false);

  private:
    size_t count(Element element) const;
    const std::vector<double> &expected(const Job &job);

    std::map<std::tuple<nrm_format, Layout>, Buffer> inputs;
    std::map<std::tuple<nrm_format, Layout, Element>, Buffer> outputs;
    std::map<std::tuple<nrm_weight, Element>, std::vector<double>> results;
};

// Element `index` of a view, whatever its layout and format.
std::array<double, 3> load(const nrm_output &view, size_t index);
void store(const nrm_output &view, size_t index, const std::array<double, 3> &vector);

} // namespace bench
