// Derived meshes are the surfaces that they claim to be.
#include "catalogue.h"

#include <algorithm>
#include <criterion/criterion.h>
#include <set>
#include <span>

using namespace bench;

namespace {

Mesh named(const std::string &name) {
    for (const Source &source : built_in_meshes(false, false)) {
        if (source.name == name) {
            return source.make(Shape::triangles);
        }
    }
    return {};
}

// Requires a closed, consistently wound surface.
long euler_characteristic(const Mesh &mesh) {
    std::set<std::pair<uint32_t, uint32_t>> edges;
    for (size_t face = 0; face < mesh.face_count(); face++) {
        for (size_t end = mesh.offsets[face + 1], at = mesh.offsets[face], from = end - 1; at < end;
             from = at++) {
            cr_assert(edges.emplace(mesh.indices[from], mesh.indices[at]).second);
        }
    }
    for (const auto &[from, to] : edges) {
        cr_assert(edges.contains({to, from}));
    }
    return static_cast<long>(mesh.positions.size() + mesh.face_count() - edges.size() / 2);
}

} // namespace

Test(mesh, derived_meshes_keep_the_topology) {
    const Mesh elephant = named("elephant");
    const Mesh quads = subdivided(elephant, Shape::quads);
    for (const Mesh &mesh : {elephant, subdivided(elephant, Shape::triangles), quads,
                             subdivided(quads, Shape::quads), merged(elephant), shuffled(quads)}) {
        cr_assert(euler_characteristic(mesh) == -4);
    }
    cr_assert(quads.face_count() == 3 * elephant.face_count());
}

Test(mesh, merging_mixes_sizes_and_loses_no_triangle) {
    const Mesh triangles = named("elephant"), mixed = merged(triangles);
    std::set<uint32_t> sizes;
    for (size_t face = 0; face < mixed.face_count(); face++) {
        sizes.insert(mixed.offsets[face + 1] - mixed.offsets[face]);
    }
    cr_assert((sizes == std::set<uint32_t>{3, 4, 5, 6}));
    cr_assert(mixed.triangle_count() == triangles.triangle_count());
}

Test(mesh, shuffling_moves_both_vertices_and_faces) {
    const Mesh ordered = grid(30, Shape::triangles), mixed = shuffled(ordered);
    cr_assert(mixed.positions != ordered.positions);
    const std::vector<Point> before = soup(ordered).positions, after = soup(mixed).positions;
    cr_assert(before != after);
    cr_assert(std::is_permutation(before.begin(), before.end(), after.begin()));
}

Test(mesh, a_strip_is_in_order_and_faces_one_way) {
    const Mesh ribbon = named("strip_20k");
    cr_assert(ribbon.triangle_count() == 20000 && ribbon.positions.size() == 20002);
    cr_assert(std::ranges::equal(std::span(ribbon.indices).first(9),
                                 std::array<uint32_t, 9>{0, 1, 2, 2, 1, 3, 2, 3, 4}));
}

Test(mesh, a_patch_has_its_size_and_no_unused_vertex) {
    const Mesh part = named("patch_300");
    cr_assert(part.triangle_count() == 300);
    cr_assert(std::set(part.indices.begin(), part.indices.end()).size() == part.positions.size());
}
