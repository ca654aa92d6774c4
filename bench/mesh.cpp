// Reads, generates and derives meshes, the same on every run.
#include "mesh.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

constexpr uint32_t none = UINT32_MAX;

// A number for each directed edge, kept in a list at the vertex that the edge leaves.
class EdgeMap {
  public:
    explicit EdgeMap(const Mesh &mesh) : first(mesh.positions.size(), none) {
        entries.reserve(mesh.indices.size());
    }
    void insert(uint32_t from, uint32_t to, uint32_t value) {
        entries.push_back({to, value, first[from]});
        first[from] = static_cast<uint32_t>(entries.size() - 1);
    }
    uint32_t find(uint32_t from, uint32_t to) const {
        for (uint32_t at = first[from]; at != none; at = entries[at].next) {
            if (entries[at].to == to) {
                return entries[at].value;
            }
        }
        return none;
    }

  private:
    struct Entry {
        uint32_t to, value, next;
    };
    std::vector<uint32_t> first;
    std::vector<Entry> entries;
};

uint32_t next_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

// For the edge that leaves each corner, the corner that it leaves in the neighbouring triangle.
std::vector<uint32_t> twins(const Mesh &triangles) {
    const auto &indices = triangles.indices;
    EdgeMap edges(triangles);
    for (uint32_t corner = 0; corner < indices.size(); corner++) {
        edges.insert(indices[corner], indices[next_corner(corner)], corner);
    }
    std::vector<uint32_t> result(indices.size());
    for (uint32_t corner = 0; corner < indices.size(); corner++) {
        result[corner] = edges.find(indices[next_corner(corner)], indices[corner]);
    }
    return result;
}

uint32_t add_mean(Mesh &mesh, const uint32_t *vertices, size_t count) {
    Point mean{};
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            mean[axis] += mesh.positions[vertices[i]][axis] / static_cast<float>(count);
        }
    }
    mesh.positions.push_back(mean);
    return static_cast<uint32_t>(mesh.positions.size() - 1);
}

std::mt19937 seeded_random() {
    return std::mt19937(1); // every run times the same mesh
}

std::vector<uint32_t> permutation(size_t count, std::mt19937 &random) {
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    return order;
}

// Only the faces and vertices listed, in the order listed.
Mesh selected(const Mesh &mesh, const std::vector<uint32_t> &faces,
              const std::vector<uint32_t> &vertices) {
    Mesh result;
    result.shape = mesh.shape;
    std::vector<uint32_t> renamed(mesh.positions.size());
    for (uint32_t vertex : vertices) {
        renamed[vertex] = static_cast<uint32_t>(result.positions.size());
        result.positions.push_back(mesh.positions[vertex]);
    }
    for (uint32_t face : faces) {
        for (uint32_t corner = mesh.offsets[face]; corner < mesh.offsets[face + 1]; corner++) {
            result.indices.push_back(mesh.indices[corner]);
        }
        result.end_face();
    }
    for (uint32_t &index : result.indices) {
        index = renamed[index];
    }
    return result;
}

} // namespace

nrm_mesh Mesh::view() const {
    nrm_mesh mesh = (shape == Shape::quads ? nrm_quads : nrm_triangles)(
        indices.data(), face_count(), positions.size());
    if (shape == Shape::polygons) {
        mesh = nrm_polygons(indices.data(), offsets.data(), face_count(), positions.size());
    }
    mesh.normal_groups = normal_groups.empty() ? nullptr : normal_groups.data();
    return mesh;
}

Mesh read_off(const std::string &path) {
    std::ifstream file(path);
    std::string magic;
    size_t vertex_count = 0, face_count = 0, edge_count = 0;
    file >> magic >> vertex_count >> face_count >> edge_count;
    Mesh mesh;
    for (Point p; mesh.positions.size() < vertex_count && file >> p[0] >> p[1] >> p[2];) {
        mesh.positions.push_back(p);
    }
    for (uint32_t size = 0, a = 0, b = 0, c = 0; file >> size >> a >> b >> c && size == 3;) {
        mesh.add_face({a, b, c});
    }
    if (magic != "OFF" || mesh.face_count() != face_count) {
        throw std::runtime_error(path + ": not a readable OFF file of triangles");
    }
    return mesh;
}

Mesh grid(uint32_t side, Shape shape) {
    Mesh mesh;
    mesh.shape = shape;
    for (uint32_t vertex = 0; vertex < side * side; vertex++) {
        const uint32_t row = vertex / side;
        const auto x = static_cast<float>(vertex % side), y = static_cast<float>(row);
        mesh.positions.push_back({x, y, 4 * std::sin(x / 7) * std::cos(y / 11)});
        if (vertex % side + 1 == side || row + 1 == side) {
            continue;
        }
        if (shape == Shape::quads) {
            mesh.add_face({vertex, vertex + 1, vertex + side + 1, vertex + side});
        } else {
            mesh.add_face({vertex, vertex + 1, vertex + side + 1});
            mesh.add_face({vertex, vertex + side + 1, vertex + side});
        }
    }
    return shape == Shape::polygons ? merged(mesh) : mesh;
}

Mesh fan(uint32_t triangle_count, uint32_t triangles_a_turn) {
    Mesh mesh;
    mesh.positions.push_back({0, 0, 1});
    for (uint32_t i = 0; i < triangle_count; i++) {
        const double angle = 2 * std::numbers::pi * i / triangles_a_turn;
        mesh.positions.push_back(
            {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle)), 0});
        mesh.add_face({0, 1 + i, 1 + (i + 1) % triangle_count});
    }
    return mesh;
}

Mesh strip(uint32_t triangle_count) {
    Mesh mesh;
    for (uint32_t i = 0; i < triangle_count + 2; i++) {
        const float x = static_cast<float>(i) / 2;
        mesh.positions.push_back({x, static_cast<float>(i % 2), std::sin(x / 7)});
    }
    for (uint32_t i = 0; i < triangle_count; i++) {
        mesh.add_face({i + i % 2, i + 1 - i % 2, i + 2});
    }
    return mesh;
}

Mesh subdivided(const Mesh &mesh, Shape shape) {
    Mesh result;
    result.shape = shape;
    result.positions = mesh.positions;
    result.indices.reserve(4 * mesh.indices.size());
    EdgeMap midpoints(mesh);
    for (size_t face = 0; face < mesh.face_count(); face++) {
        const uint32_t *corners = &mesh.indices[mesh.offsets[face]];
        const size_t size = mesh.offsets[face + 1] - mesh.offsets[face];
        std::array<uint32_t, 4> middle{};
        for (size_t i = 0; i < size; i++) {
            const std::array ends{corners[i], corners[(i + 1) % size]};
            middle.at(i) = midpoints.find(ends[1], ends[0]);
            if (middle[i] == none) {
                middle[i] = add_mean(result, ends.data(), 2);
                midpoints.insert(ends[0], ends[1], middle[i]);
            }
        }
        if (shape == Shape::quads) {
            const uint32_t centre = add_mean(result, corners, size);
            for (size_t i = 0; i < size; i++) {
                result.add_face({corners[i], middle[i], centre, middle[(i + size - 1) % size]});
            }
        } else {
            for (size_t i = 0; i < 3; i++) {
                result.add_face({corners[i], middle[i], middle[(i + 2) % 3]});
            }
            result.add_face({middle[0], middle[1], middle[2]});
        }
    }
    return result;
}

Mesh merged(const Mesh &triangles) {
    // How many neighbours a triangle tries to absorb: mostly one, as modellers favour quads.
    constexpr std::array appetites{0, 1, 1, 1, 1, 1, 2, 3};
    const std::vector<uint32_t> twin = twins(triangles);
    std::vector<bool> taken(triangles.face_count());
    std::mt19937 random = seeded_random();
    Mesh result;
    result.shape = Shape::polygons;
    result.positions = triangles.positions;
    for (uint32_t face = 0; face < triangles.face_count(); face++) {
        if (taken[face]) {
            continue;
        }
        taken[face] = true;
        int appetite = appetites[random() % appetites.size()];
        for (uint32_t corner = 3 * face; corner < 3 * face + 3; corner++) {
            result.indices.push_back(triangles.indices[corner]);
            if (appetite == 0 || twin[corner] == none || taken[twin[corner] / 3]) {
                continue;
            }
            const uint32_t apex = triangles.indices[next_corner(next_corner(twin[corner]))];
            if (std::count(result.indices.begin() + result.offsets.back(), result.indices.end(),
                           apex) > 0) {
                continue;
            }
            result.indices.push_back(apex);
            taken[twin[corner] / 3] = true;
            appetite--;
        }
        result.end_face();
    }
    return result;
}

Mesh shuffled(const Mesh &mesh) {
    std::mt19937 random = seeded_random();
    const std::vector<uint32_t> faces = permutation(mesh.face_count(), random);
    return selected(mesh, faces, permutation(mesh.positions.size(), random));
}

Mesh soup(const Mesh &mesh) {
    Mesh result = mesh;
    result.positions.clear();
    for (uint32_t index : mesh.indices) {
        result.positions.push_back(mesh.positions[index]);
    }
    std::iota(result.indices.begin(), result.indices.end(), 0);
    return result;
}

Mesh patch(const Mesh &triangles, size_t triangle_count) {
    const std::vector<uint32_t> twin = twins(triangles);
    std::vector<uint32_t> faces{0}, vertices;
    std::vector<bool> reached(triangles.face_count());
    reached[0] = true;
    for (size_t at = 0; at < faces.size() && at < triangle_count; at++) {
        for (uint32_t corner = 3 * faces[at]; corner < 3 * faces[at] + 3; corner++) {
            vertices.push_back(triangles.indices[corner]);
            if (twin[corner] != none && !reached[twin[corner] / 3]) {
                reached[twin[corner] / 3] = true;
                faces.push_back(twin[corner] / 3);
            }
        }
    }
    faces.resize(vertices.size() / 3);
    std::sort(faces.begin(), faces.end());
    std::sort(vertices.begin(), vertices.end());
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    return selected(triangles, faces, vertices);
}

} // namespace bench
