// A folder of the user's mesh files, as sources.
#include "catalogue.h"
#include "library.h"

#include <normalis/io.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <stdexcept>

namespace bench {
namespace {

// Moved to the origin if it lies far from it, where f32 would lose its detail.
std::vector<Point> narrowed(const nrm_model &model) {
    const double *first =
        model.positions + 3 * size_t{*static_cast<const uint32_t *>(model.mesh.indices)};
    std::vector<Point> positions(model.mesh.vertex_count);
    for (size_t axis = 0; axis < 3; axis++) {
        const double origin = std::abs(first[axis]) > 1e4 ? first[axis] : 0;
        for (size_t i = 0; i < positions.size(); i++) {
            positions[i][axis] = static_cast<float>(model.positions[3 * i + axis] - origin);
        }
    }
    return positions;
}

// Replaces the places of the file's corners by their vertices. A file without UVs is unwrapped.
Mesh with_vertices(Mesh mesh, const nrm_model &model, bool wants_uvs) {
    const auto *vertices = static_cast<const uint32_t *>(model.mesh.indices);
    std::vector<Uv> uvs;
    for (uint32_t &corner : mesh.indices) {
        if (wants_uvs && model.uvs.values != nullptr) {
            const size_t uv = (model.uvs.indices ? model.uvs.indices : vertices)[corner];
            uvs.push_back(uv == NRM_NO_INDEX
                              ? Uv{}
                              : Uv{static_cast<float>(model.uvs.values[2 * uv]),
                                   static_cast<float>(model.uvs.values[2 * uv + 1])});
        }
        corner = vertices[corner];
    }
    if (!wants_uvs) {
        return mesh;
    }
    return uvs.empty() ? unwrapped(mesh) : with_uvs(mesh, uvs);
}

// The file's faces, cut into fans for Shape::triangles and otherwise as they are.
Mesh read_mesh(const std::string &path, Shape shape, bool wants_uvs) {
    nrm_model model;
    nrm_io_error error;
    if (nrm_model_read(path.c_str(), nullptr, &model, &error) != NRM_IO_OK) {
        throw Unreadable(error.message);
    }
    const std::unique_ptr<nrm_model, void (*)(nrm_model *)> owner(&model, nrm_model_release);
    if (model.mesh.face_count == 0) {
        throw Unavailable{"the file has no faces"};
    }

    Mesh mesh;
    mesh.shape = shape;
    mesh.positions = narrowed(model);
    uint32_t first = 0;
    const auto *offsets = static_cast<const uint32_t *>(model.mesh.face_offsets);
    bool all_triangles = true, all_quads = true;
    for (size_t face = 0; face < model.mesh.face_count; face++) {
        const auto size = static_cast<uint32_t>(offsets ? offsets[face + 1] - offsets[face]
                                                        : model.mesh.face_size);
        all_triangles &= size == 3;
        all_quads &= size == 4;
        if (shape == Shape::triangles) {
            for (uint32_t i = 2; i < size; i++) {
                mesh.add_face({first, first + i - 1, first + i});
            }
        } else {
            for (uint32_t i = 0; i < size; i++) {
                mesh.indices.push_back(first + i);
            }
            mesh.end_face();
        }
        first += size;
    }
    if (shape == Shape::quads && !all_quads) {
        throw Unavailable{"not a mesh of quads"};
    }
    if (shape == Shape::polygons && (all_triangles || all_quads)) {
        throw Unavailable{"not a mesh of mixed polygons"};
    }
    return with_vertices(std::move(mesh), model, wants_uvs);
}

// Only a format that no reader takes makes an empty file a wrong argument.
bool can_be_read(const std::string &extension) {
    nrm_io_options options{};
    options.format = extension.c_str();
    nrm_model model;
    const nrm_io_status status = nrm_model_read("/dev/null", &options, &model, nullptr);
    nrm_model_release(&model);
    return status != NRM_IO_ERROR_ARGUMENT;
}

bool is_mesh_file(const std::filesystem::path &path) {
    return !path.filename().string().starts_with('.') && path.has_extension() &&
           !is_directory(path) && can_be_read(path.extension().string().substr(1));
}

} // namespace

std::vector<Source> folder_meshes(const std::string &folder) {
    std::vector<Source> sources;
    for (const auto &entry : std::filesystem::directory_iterator(folder)) {
        const std::filesystem::path &path = entry.path();
        if (is_mesh_file(path)) {
            sources.push_back({path.filename(), bench_set,
                               [path](Shape shape) { return read_mesh(path, shape, false); }});
            sources.push_back({"uv_" + path.filename().string(), uv_set,
                               [path](Shape shape) { return read_mesh(path, shape, true); }});
        }
    }
    if (sources.empty()) {
        throw std::runtime_error(folder + ": no mesh file is in this folder");
    }
    std::sort(sources.begin(), sources.end(),
              [](const Source &a, const Source &b) { return a.name < b.name; });
    return sources;
}

} // namespace bench
