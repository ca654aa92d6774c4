// How each named mesh is made, as triangles, as quads and as mixed polygons.
#include "catalogue.h"

#include "awkward.h"

#include <map>

namespace bench {
namespace {

// Several meshes are made from each of these small files, so each is read once.
const Mesh &cgal(const std::string &name) {
    static std::map<std::string, Mesh> files;
    if (!files.contains(name)) {
        files[name] = read_off(NORMALIS_BENCH_MESHES "/" + name + ".off");
    }
    return files[name];
}

Mesh reshaped(const Mesh &triangles, Shape shape) {
    if (shape == Shape::quads) {
        return subdivided(triangles, shape);
    }
    return shape == Shape::polygons ? merged(triangles) : triangles;
}

Mesh subdivided_thrice(Mesh mesh, Shape shape) {
    for (int level = 0; level < 3; level++) {
        mesh = subdivided(mesh, shape == Shape::quads ? shape : Shape::triangles);
    }
    return shape == Shape::polygons ? merged(mesh) : mesh;
}

} // namespace

std::vector<Source> built_in_meshes(bool miniature, bool huge) {
    const auto load = [=](const char *name) {
        return miniature ? patch(cgal("elephant"), 300) : cgal(name);
    };
    const auto side = [=](uint32_t full) { return miniature ? full / 32 : full; };

    std::vector<Source> sources = awkward_meshes(miniature);
    const auto add = [&](const std::string &name, unsigned sets, auto make) {
        sources.push_back({name, sets, make});
    };
    for (const char *name :
         {"elephant", "fandisk_large", "armadillo", "bunny00", "refined_elephant"}) {
        add(name, bench_set, [=](Shape shape) { return reshaped(load(name), shape); });
    }
    add("subdivided", bench_set | large_set,
        [=](Shape shape) { return subdivided_thrice(load("refined_elephant"), shape); });
    add("grid", height_set | bench_set | large_set | million_vertices,
        [=](Shape shape) { return grid(side(1024), shape); });
    add("shuffled", bench_set | large_set | million_vertices,
        [=](Shape shape) { return shuffled(grid(side(1024), shape)); });

    for (const size_t size : {100, 300, 1000, 3000, 10000}) {
        add("patch_" + std::to_string(size), small_set,
            [=](Shape shape) { return reshaped(patch(cgal("armadillo"), size), shape); });
    }

    for (const char *name : {"elephant", "fandisk_large", "armadillo", "bunny00"}) {
        add(std::string("uv_") + name, uv_set,
            [=](Shape shape) { return unwrapped(reshaped(load(name), shape)); });
    }
    add("uv_subdivided", uv_set, [=](Shape shape) {
        return unwrapped(reshaped(subdivided(load("refined_elephant"), Shape::triangles), shape));
    });
    add("uv_grid", uv_set, [=](Shape shape) { return unwrapped(grid(side(501), shape)); });

    for (const uint32_t size : {33, 65, 257}) {
        add("tile_" + std::to_string(size), height_set,
            [=](Shape shape) { return grid(size, shape); });
    }

    add("grid_1M", million_triangles, [=](Shape shape) { return grid(side(709), shape); });

    // The rim winds many times, so that the faces are well shaped.
    add("fan_1M", growth_set | awkward_set,
        [=](Shape) { return fan(miniature ? 1000 : 1000000, 100); });
    add("soup_1M", growth_set | awkward_set,
        [=](Shape shape) { return soup(grid(side(709), shape)); });
    add("strip_20k", growth_set, [](Shape) { return strip(20000); });
    add("grid_500k", growth_set, [=](Shape shape) { return grid(side(501), shape); });
    add("grid_5M", growth_set | height_set, [=](Shape shape) { return grid(side(1583), shape); });
    if (huge) {
        add("grid_50M", growth_set | height_set,
            [=](Shape shape) { return grid(side(5001), shape); });
    }
    return sources;
}

} // namespace bench
