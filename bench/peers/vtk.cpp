// VTK's vtkTriangleMeshPointNormals, the faster of its two filters.
#include "peers.h"

#include <vtkCellArray.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTriangleMeshPointNormals.h>

namespace bench {

Contestant peer_vtk(const Library & /*library*/, Stage &stage, const Job &job) {
    const vtkNew<vtkPoints> points;
    for (const Point &position : stage.mesh.positions) {
        points->InsertNextPoint(position.data());
    }
    const vtkNew<vtkCellArray> triangles;
    const std::vector<uint32_t> &indices = stage.mesh.indices;
    for (size_t corner = 0; corner < indices.size(); corner += 3) {
        triangles->InsertNextCell({indices[corner], indices[corner + 1], indices[corner + 2]});
    }
    const vtkNew<vtkPolyData> mesh;
    mesh->SetPoints(points);
    mesh->SetPolys(triangles);
    const auto filter = vtkSmartPointer<vtkTriangleMeshPointNormals>::New();
    filter->SetInputData(mesh);
    const auto run = [filter] {
        filter->Modified();
        filter->Update();
    };
    return keeping_normals("vtk", stage, job, run, [filter](size_t vertex) {
        std::array<double, 3> normal{};
        filter->GetOutput()->GetPointData()->GetNormals()->GetTuple(static_cast<vtkIdType>(vertex),
                                                                    normal.data());
        return normal;
    });
}

} // namespace bench
