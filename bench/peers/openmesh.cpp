// OpenMesh's update_face_normals, then update_vertex_normals.
#include "peers.h"

#include <OpenMesh/Core/Mesh/TriMesh_ArrayKernelT.hh>

namespace bench {

Contestant peer_openmesh(const Library & /*library*/, Stage &stage, const Job &job) {
    const auto mesh = std::make_shared<OpenMesh::TriMesh_ArrayKernelT<>>();
    for (const auto &[x, y, z] : stage.mesh.positions) {
        mesh->add_vertex({x, y, z});
    }
    const auto at = [&](size_t corner) { return mesh->vertex_handle(stage.mesh.indices[corner]); };
    for (size_t corner = 0; corner < stage.mesh.indices.size(); corner += 3) {
        if (!mesh->add_face(at(corner), at(corner + 1), at(corner + 2)).is_valid()) {
            throw Unavailable{"OpenMesh cannot hold a mesh that is not manifold"};
        }
    }
    mesh->request_face_normals();
    mesh->request_vertex_normals();
    const auto run = [mesh] {
        mesh->update_face_normals();
        mesh->update_vertex_normals();
    };
    return keeping_normals("openmesh", stage, job, run, [mesh](size_t vertex) {
        const auto &normal = mesh->normal(mesh->vertex_handle(vertex));
        return std::array<double, 3>{normal[0], normal[1], normal[2]};
    });
}

} // namespace bench
