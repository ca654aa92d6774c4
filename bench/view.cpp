// normalis_bench_view [MESH [MODE]]: a million triangles drawn at 1024 x 1024, in passes of the
// textbook loop over the same mesh. A drawing is all of nrm_view_draw, with its normals and
// tangents.
#include "mesh.h"
#include "yardsticks/yardsticks.h"

#include <normalis/view.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <stdexcept>

namespace bench {
namespace {

constexpr size_t million = 1000000;
constexpr double most_passes = 100;

using Pixels = std::vector<uint8_t>;

double least_seconds(int repeats, const std::function<void()> &work) {
    double least = 1e9;
    for (int i = 0; i < repeats; i++) {
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        least = std::min(least, taken.count());
    }
    return least;
}

double seconds_to_draw(const nrm_model &model, const nrm_view_options &view, int threads,
                       Pixels &pixels) {
    nrm_io_options options{};
    options.computing.threads = threads;
    return least_seconds(3, [&] {
        nrm_image picture;
        nrm_io_error error;
        if (nrm_view_draw(&model, &view, &options, &picture, nullptr, &error) != NRM_IO_OK) {
            throw std::runtime_error(error.message);
        }
        const auto *samples = static_cast<const uint8_t *>(picture.samples);
        pixels.assign(samples, samples + 3 * picture.width * picture.height);
        nrm_image_release(&picture);
    });
}

// The share of the pixels that differ from the first, which the margin leaves as background.
double covered(const Pixels &pixels) {
    size_t count = 0;
    for (size_t i = 0; i < pixels.size(); i += 3) {
        count += !std::equal(&pixels[i], &pixels[i] + 3, pixels.data());
    }
    return 3 * static_cast<double>(count) / static_cast<double>(pixels.size());
}

// A mesh with all that any mode needs: UVs by projection, a map, a texture and a few reversed
// normals.
struct Subject {
    static constexpr size_t map_side = 2048;
    nrm_mesh faces;
    std::vector<double> positions, uvs, faulty_normals;
    Pixels texels = Pixels(3 * map_side * map_side, 160);
    nrm_image map{map_side, map_side, 3, 8, texels.data(), 0};
    std::unique_ptr<void, void (*)(void *)> png{nullptr, std::free};
    nrm_material unlit = nrm_plain_material();
    nrm_run run{};

    Subject(const Mesh &mesh, const std::vector<Point> &normals) : faces(mesh.view()) {
        for (size_t blue = 2; blue < texels.size(); blue += 3) {
            texels[blue] = 247;
        }
        void *bytes;
        if (nrm_image_encode(&map, nullptr, &bytes, &unlit.base_color_texture.size, nullptr) !=
            NRM_IO_OK) {
            throw std::bad_alloc();
        }
        png.reset(bytes);
        unlit.base_color_texture.bytes = bytes;
        unlit.unlit = unlit.double_sided = true;
        run.material_number = 1;
        const auto [low, high] = std::ranges::minmax(mesh.positions);
        for (size_t vertex = 0; vertex < normals.size(); vertex++) {
            const Point &point = mesh.positions[vertex];
            positions.insert(positions.end(), point.begin(), point.end());
            uvs.insert(uvs.end(), {point[0] / (high[0] - low[0]), point[1] / (high[0] - low[0])});
            for (const float component : normals[vertex]) {
                faulty_normals.push_back(vertex % 1000 ? component : -component);
            }
        }
    }

    nrm_model model(nrm_view_mode mode) const {
        nrm_model made{};
        made.mesh = faces;
        made.positions = positions.data();
        made.uvs = {uvs.data(), faces.vertex_count, nullptr};
        if (mode == NRM_VIEW_FAULTS) {
            made.normals = {faulty_normals.data(), faces.vertex_count, nullptr};
        }
        if (mode == NRM_VIEW_COLORS) {
            made.materials = &unlit;
            made.runs = &run;
            made.material_count = made.run_count = 1;
        }
        return made;
    }
};

// Returns whether every mode was within the target.
bool time_modes(const char *name, const Mesh &mesh, const std::string &only) {
    const nrm_mesh faces = mesh.view();
    std::vector<Point> normals(mesh.positions.size());
    const double pass = least_seconds(10, [&] {
        textbook_f32.triangles[NRM_WEIGHT_AREA](&faces, mesh.positions.data(), normals.data());
    });
    const Subject subject(mesh, normals);
    const std::pair<const char *, nrm_view_mode> modes[] = {{"lit", NRM_VIEW_LIT},
                                                            {"flat", NRM_VIEW_FLAT},
                                                            {"normals", NRM_VIEW_NORMALS},
                                                            {"vertex-lines", NRM_VIEW_VERTEX_LINES},
                                                            {"mean-lines", NRM_VIEW_MEAN_LINES},
                                                            {"face-lines", NRM_VIEW_FACE_LINES},
                                                            {"tangents", NRM_VIEW_TANGENTS},
                                                            {"faults", NRM_VIEW_FAULTS},
                                                            {"normal-map", NRM_VIEW_NORMAL_MAP},
                                                            {"colors", NRM_VIEW_COLORS}};
    bool met = true;
    for (const auto &[mode_name, mode] : modes) {
        if (!only.empty() && only != mode_name) {
            continue;
        }
        const nrm_model model = subject.model(mode);
        nrm_view_options view{};
        view.mode = mode;
        view.normal_map = mode == NRM_VIEW_NORMAL_MAP ? &subject.map : nullptr;
        Pixels alone;
        Pixels shared;
        const double one = seconds_to_draw(model, view, 1, alone);
        const double all = seconds_to_draw(model, view, 0, shared);
        if (alone != shared || covered(alone) < 0.1) {
            throw std::runtime_error("the picture is nearly empty, or depends on the threads");
        }
        std::printf("%-9s %-13s %9zu %7.0f%% %8.2f %8.1f %7.1f %8.1f %7.1f\n", name, mode_name,
                    faces.face_count, 100 * covered(alone), 1e3 * pass, 1e3 * one, one / pass,
                    1e3 * all, all / pass);
        met = met && std::max(one, all) / pass <= most_passes;
    }
    return met;
}

Mesh scan(const std::string &name) {
    Mesh mesh = read_off(NORMALIS_BENCH_MESHES "/" + name + ".off");
    while (mesh.triangle_count() < million) {
        mesh = subdivided(mesh, Shape::triangles);
    }
    return mesh;
}

int run(const std::string &only_mesh, const std::string &only_mode) {
    const std::pair<const char *, Mesh (*)()> meshes[] = {
        {"bunny", [] { return scan("bunny00"); }},
        {"grid", [] { return grid(709, Shape::triangles); }},
        {"shuffled", [] { return shuffled(grid(709, Shape::triangles)); }},
        {"soup", [] { return soup(grid(709, Shape::triangles)); }}};
    std::puts(
        "                                                       one thread      all threads\n"
        "mesh      mode          triangles  covered  pass ms       ms  passes       ms  passes");
    bool met = true;
    for (const auto &[name, make] : meshes) {
        if (only_mesh.empty() || only_mesh == name) {
            met = time_modes(name, make(), only_mode) && met;
        }
    }
    std::printf("Target, at most %.0f passes on one thread and on all: %s\n", most_passes,
                met ? "met" : "MISSED");
    return met ? 0 : 1;
}

} // namespace
} // namespace bench

int main(int count, char **words) {
    try {
        return bench::run(count > 1 ? words[1] : "", count > 2 ? words[2] : "");
    } catch (const std::exception &error) {
        (void)std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
