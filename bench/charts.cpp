// Gives meshes UVs, and cuts them along the seams.
#include "stage.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace bench {
namespace {

constexpr uint32_t chart_count = 24, no_chart = UINT32_MAX;

// Spreads from evenly spaced faces, across vertices. What none reaches is in the first chart.
std::vector<uint32_t> charts_of_faces(const Mesh &mesh) {
    std::vector<std::vector<uint32_t>> faces_at(mesh.positions.size());
    for (uint32_t face = 0; face < mesh.face_count(); face++) {
        for (uint32_t corner = mesh.offsets[face]; corner < mesh.offsets[face + 1]; corner++) {
            faces_at[mesh.indices[corner]].push_back(face);
        }
    }
    std::vector<uint32_t> charts(mesh.face_count(), no_chart), queue;
    for (uint32_t chart = 0; chart < chart_count; chart++) {
        const double place = (chart + std::fmod(0.618 * chart, 1)) / chart_count;
        queue.push_back(static_cast<uint32_t>(place * static_cast<double>(mesh.face_count())));
        charts[queue.back()] = chart;
    }
    for (size_t at = 0; at < queue.size(); at++) {
        const uint32_t face = queue[at];
        for (uint32_t corner = mesh.offsets[face]; corner < mesh.offsets[face + 1]; corner++) {
            for (const uint32_t next : std::exchange(faces_at[mesh.indices[corner]], {})) {
                if (charts[next] == no_chart) {
                    charts[next] = charts[face];
                    queue.push_back(next);
                }
            }
        }
    }
    std::replace(charts.begin(), charts.end(), no_chart, 0U);
    return charts;
}

} // namespace

Mesh with_uvs(const Mesh &mesh, const std::vector<Uv> &corner_uvs) {
    Mesh cut{{}, {}, mesh.offsets, mesh.shape};
    std::map<std::pair<uint32_t, Uv>, uint32_t> numbers;
    for (size_t corner = 0; corner < mesh.indices.size(); corner++) {
        const auto [entry, fresh] = numbers.try_emplace({mesh.indices[corner], corner_uvs[corner]},
                                                        static_cast<uint32_t>(numbers.size()));
        if (fresh) {
            cut.positions.push_back(mesh.positions[mesh.indices[corner]]);
            cut.uvs.push_back(corner_uvs[corner]);
        }
        cut.indices.push_back(entry->second);
    }
    return cut;
}

Mesh unwrapped(const Mesh &mesh) {
    const std::vector<uint32_t> charts = charts_of_faces(mesh);
    std::vector<Point> areas(mesh.face_count()), sums(chart_count);
    const nrm_mesh view = mesh.view();
    nrm_options options{};
    options.unnormalized = true;
    require(nrm_face_normals(&view, nrm_input_f32(mesh.positions.front().data()),
                             {nrm_output_f32(areas.front().data()), nullptr, nullptr}, &options,
                             nullptr));
    for (size_t i = 0; i < 3 * areas.size(); i++) {
        sums[charts[i / 3]][i % 3] += std::abs(areas[i / 3][i % 3]);
    }
    std::vector<Uv> uvs;
    for (size_t face = 0; face < mesh.face_count(); face++) {
        const Point &sum = sums[charts[face]];
        const auto axis = std::max_element(sum.begin(), sum.end()) - sum.begin();
        const float stretch = 1 + static_cast<float>(charts[face]) / chart_count;
        for (uint32_t corner = mesh.offsets[face]; corner < mesh.offsets[face + 1]; corner++) {
            const Point &at = mesh.positions[mesh.indices[corner]];
            uvs.push_back({stretch * at[(axis + 1) % 3], stretch * at[(axis + 2) % 3]});
        }
    }
    return with_uvs(mesh, uvs);
}

} // namespace bench
