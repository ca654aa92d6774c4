// A triangle's corner.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec2 lightmapUv;
layout(location = 5) in vec3 color;

out vec3 pixelPosition;
centroid out vec3 pixelNormal;
centroid out vec4 pixelTangent;
out vec2 pixelUv;
centroid out vec4 pixelUvs; // both sets, never from beyond the triangle, where an atlas has others
centroid out vec3 pixelColor;

void main() {
    pixelPosition = position;
    pixelNormal = normal;
    pixelTangent = tangent;
    pixelUv = vec2(uv.x, 1.0 - uv.y);
    pixelUvs = vec4(pixelUv, lightmapUv.x, 1.0 - lightmapUv.y);
    pixelColor = color;
    gl_Position = project((position - eye) * axes);
}
