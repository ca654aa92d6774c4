// From the scene to the screen, for both vertex shaders.
uniform mat3 axes; // the picture's: right, up and back
uniform vec3 eye;
uniform vec2 focalLength; // in half pictures
uniform float orthographicDistance; // 0 with perspective
uniform vec2 depthRange;

vec4 project(vec3 seen) {
    float depth = -seen.z;
    float near = depthRange.x;
    float far = depthRange.y;
    bool parallel = orthographicDistance > 0.0;
    float w = parallel ? orthographicDistance : depth;
    float z = 2.0 * (depth - near) * (parallel ? w : far) / (far - near) - w;
    return vec4(seen.xy * focalLength, z, w);
}
