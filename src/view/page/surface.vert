// A triangle's corner.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;

out vec3 pixelPosition;
centroid out vec3 pixelNormal;
centroid out vec4 pixelTangent;
out vec2 pixelUv;

void main() {
    pixelPosition = position;
    pixelNormal = normal;
    pixelTangent = tangent;
    pixelUv = uv;
    gl_Position = project((position - eye) * axes);
}
