// Open3D's TriangleMesh::ComputeVertexNormals.
#include "peers.h"

#include <open3d/geometry/TriangleMesh.h>

namespace bench {

Contestant peer_open3d(const Library & /*library*/, Stage &stage, const Job &job) {
    const auto mesh = std::make_shared<open3d::geometry::TriangleMesh>();
    for (const auto &[x, y, z] : stage.mesh.positions) {
        mesh->vertices_.emplace_back(x, y, z);
    }
    const std::vector<uint32_t> &indices = stage.mesh.indices;
    for (size_t corner = 0; corner < indices.size(); corner += 3) {
        mesh->triangles_.emplace_back(indices[corner], indices[corner + 1], indices[corner + 2]);
    }
    const auto run = [mesh] {
        // Otherwise it reuses the last call's face normals, and adds to its vertex normals.
        mesh->triangle_normals_.clear();
        mesh->vertex_normals_.clear();
        mesh->ComputeVertexNormals();
    };
    return keeping_normals("open3d", stage, job, run, [mesh](size_t vertex) {
        const Eigen::Vector3d &normal = mesh->vertex_normals_[vertex];
        return std::array{normal.x(), normal.y(), normal.z()};
    });
}

} // namespace bench
