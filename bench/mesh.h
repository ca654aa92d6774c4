// The meshes that are timed, and the ways in which one is made from another.
#pragma once

#include <normalis/normalis.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

enum class Shape { triangles, quads, polygons };

// Positions are floats, so that both precisions get the same input and share one expected result.
using Point = std::array<float, 3>;

using Uv = std::array<float, 2>;

struct Mesh {
    std::vector<Point> positions;
    std::vector<uint32_t> indices;
    std::vector<uint32_t> offsets{0};
    Shape shape = Shape::triangles;
    std::vector<Uv> uvs{};                 // for each vertex, or none
    std::vector<uint32_t> normal_groups{}; // likewise

    size_t face_count() const {
        return offsets.size() - 1;
    }
    // A face of n corners counts as n - 2 triangles.
    size_t triangle_count() const {
        return indices.size() - 2 * face_count();
    }
    void end_face() {
        offsets.push_back(static_cast<uint32_t>(indices.size()));
    }
    void add_face(std::initializer_list<uint32_t> corners) {
        for (uint32_t corner : corners) {
            indices.push_back(corner);
        }
        end_face();
    }
    nrm_mesh view() const;
};

// A plain OFF file of triangles.
Mesh read_off(const std::string &path);

// A rolling height field of side x side vertices.
Mesh grid(uint32_t side, Shape shape);

// A cone of triangles round one vertex.
Mesh fan(uint32_t triangle_count, uint32_t triangles_a_turn);

// A wavy ribbon, one triangle wide, in the order of a triangle strip.
Mesh strip(uint32_t triangle_count);

// Splits each triangle into four, or with Shape::quads each face into a quad for each corner.
Mesh subdivided(const Mesh &mesh, Shape shape);

// Joins neighbouring triangles into a mix of faces with three to six corners.
Mesh merged(const Mesh &triangles);

// The same surface, with its vertices and its faces in a random order.
Mesh shuffled(const Mesh &mesh);

// The same faces, sharing no vertex.
Mesh soup(const Mesh &mesh);

// Cuts a vertex wherever its corners' UVs differ, and numbers the vertices by their first use, as
// an exporter does.
Mesh with_uvs(const Mesh &mesh, const std::vector<Uv> &corner_uvs);

// Cuts the surface into a few dozen charts, each projected onto a plane.
Mesh unwrapped(const Mesh &mesh);

// A connected part of `triangle_count` triangles, in their original order.
Mesh patch(const Mesh &triangles, size_t triangle_count);

} // namespace bench
