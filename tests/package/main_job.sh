#!/usr/bin/env bash
# Does the main jobs with the `normalis` on the path, in a temporary folder. It needs only a minimal
# system, and reaches the libraries that are loaded on first use: assimp, and Embree.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
set -x

# One triangle, whose normal is (-0.6, 0, 0.8).
cat >slope.fbx <<'END'
; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
Objects: {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *9 {
            a: -400,-400,-300,1200,-400,900,-400,1200,-300
        }
        PolygonVertexIndex: *3 {
            a: 0,1,-3
        }
    }
    Model: 2, "Model::slope", "Mesh" {
        Version: 232
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",1,2
}
END
normalis normals slope.fbx -o slope.glb
normalis check slope.glb
normalis normals slope.glb -o slope.obj
cosines=$(awk '$1 == "vn" { printf "%.5f\n", -0.6 * $2 + 0.8 * $4 }' slope.obj | sort -u)
[[ $cosines == 1.00000 ]]

printf '%s\n' 'v 0 0 0' 'v 1 0 0' 'v 1 1 0' 'v 0 1 0' 'vt 0 0' 'vt 1 0' 'vt 1 1' 'vt 0 1' \
    'f 1/1 2/2 3/3 4/4' >flat.obj
normalis bake flat.obj slope.obj -o map.png --size 16 --distance 2 | tee summary
grep -q ' 0 missed' summary
normalis view slope.glb -o slope.png
[[ -s map.png && -s slope.png ]]
