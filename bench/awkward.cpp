// Degenerate, thin, two-sided and unwelded meshes, and those with hubs or unused vertices.
#include "awkward.h"

#include <cmath>
#include <numbers>

namespace bench {
namespace {

// One face in twenty names a vertex twice.
Mesh with_repeats(Mesh mesh) {
    for (size_t face = 0; face < mesh.face_count(); face += 20) {
        mesh.indices[3 * face + 1] = mesh.indices[3 * face];
    }
    return mesh;
}

// About as many have two vertices at one position, at no regular interval.
Mesh with_collapses(Mesh mesh) {
    for (size_t face = 0; face < mesh.face_count(); face += 11 + face * face % 59) {
        mesh.positions[mesh.indices[3 * face + 1]] = mesh.positions[mesh.indices[3 * face]];
    }
    return mesh;
}

Mesh two_sided(Mesh mesh) {
    for (size_t corner = 0, end = mesh.indices.size(); corner < end; corner += 3) {
        mesh.add_face({mesh.indices[corner], mesh.indices[corner + 2], mesh.indices[corner + 1]});
    }
    return mesh;
}

Mesh first_tenth(Mesh mesh) {
    mesh.offsets.resize(mesh.face_count() / 10 + 1);
    mesh.indices.resize(mesh.offsets.back());
    return mesh;
}

Mesh on_every_tenth_vertex(Mesh mesh) {
    std::vector<Point> positions(10 * mesh.positions.size());
    for (uint32_t &index : mesh.indices) {
        positions[10 * size_t{index}] = mesh.positions[index];
        index *= 10;
    }
    mesh.positions = positions;
    return mesh;
}

Mesh stretched(uint32_t side, float aspect) {
    Mesh mesh = grid(side, Shape::triangles);
    for (Point &position : mesh.positions) {
        position = {position[0], position[1] / aspect, position[2] / aspect};
    }
    return mesh;
}

// Every triangle has an angle of nearly 180 degrees.
Mesh sheared(Mesh mesh) {
    for (Point &position : mesh.positions) {
        position[0] += 2000 * position[1];
    }
    return mesh;
}

// Rows of `segments` + 1 vertices from pole to pole, so that the faces at each pole are collapsed.
Mesh globe(uint32_t segments) {
    Mesh mesh = grid(segments + 1, Shape::triangles);
    for (Point &position : mesh.positions) {
        const double longitude = 2 * std::numbers::pi * position[0] / segments;
        const double height = 2.0 * position[1] / segments - 1;
        const double radius = std::sqrt(1 - height * height);
        position = {static_cast<float>(radius * std::cos(longitude)),
                    static_cast<float>(radius * std::sin(longitude)), static_cast<float>(height)};
    }
    return mesh;
}

// Each end is a fan round a vertex of its own.
Mesh cylinder(uint32_t segments) {
    Mesh mesh = fan(segments, segments);
    const uint32_t top = segments + 1;
    for (uint32_t vertex = 0; vertex < top; vertex++) {
        const Point point = mesh.positions[vertex];
        mesh.positions.push_back({point[0], point[1], -1 - point[2]});
    }
    for (uint32_t here = 1; here <= segments; here++) {
        const uint32_t next = 1 + here % segments;
        mesh.add_face({next, here, top + here});
        mesh.add_face({next, top + here, top + next});
        mesh.add_face({top, top + next, top + here});
    }
    return mesh;
}

} // namespace

std::vector<Source> awkward_meshes(bool miniature) {
    const auto size = [=](uint32_t full) { return miniature ? full / 16 : full; };
    const auto sheet = [=](uint32_t side) { return grid(size(side), Shape::triangles); };
    const uint32_t needles = miniature ? 10000 : 1000000;

    std::vector<Source> sources;
    const auto add = [&](const char *name, auto make) {
        sources.push_back({name, awkward_set, [=](Shape) { return make(); }});
    };
    add("repeats", [=] { return with_repeats(sheet(300)); });
    add("collapses", [=] { return with_collapses(sheet(300)); });
    add("two_sided", [=] { return two_sided(sheet(300)); });
    add("first_tenth", [=] { return first_tenth(sheet(300)); });
    add("every_tenth", [=] { return on_every_tenth_vertex(sheet(95)); });
    add("aspect_750", [=] { return stretched(size(200), 750); });
    add("aspect_100k", [=] { return stretched(size(200), 1e5); });
    add("caps", [] { return sheared(stretched(30, 2000)); });
    add("soup_100", [] { return soup(grid(8, Shape::triangles)); });
    add("soup_10k", [=] { return soup(sheet(72)); });
    add("soup_300k", [=] { return soup(sheet(388)); });
    add("soup_shuffled", [=] { return shuffled(soup(sheet(388))); });
    add("globe", [] { return globe(24); });
    add("cylinder", [] { return cylinder(64); });
    add("needles_1M", [=] { return fan(needles, needles); });
    return sources;
}

} // namespace bench
