// A corner of a line's rectangle, by the rules of src/raster/outline.c.
layout(location = 0) in vec3 root;
layout(location = 1) in vec3 direction;
layout(location = 2) in vec3 side;
layout(location = 3) in vec3 rootColor;
layout(location = 4) in vec3 tipColor;

uniform float lineLength, lineWidth;
uniform vec2 halfPicture; // in pixels

centroid out vec3 pixelColor;

void main() {
    bool parallel = orthographicDistance > 0.0;
    vec3 ends[2] = vec3[]((root - eye) * axes, (root + lineLength * direction - eye) * axes);
    vec4 first = project(ends[0]);
    vec4 last = project(ends[1]);
    vec2 along = (last.xy * first.w - first.xy * last.w) * halfPicture;
    along = dot(along, along) > 0.0 ? normalize(along) : vec2(1.0, 0.0);

    bool atTip = gl_VertexID > 1;
    float facing = dot(side, parallel ? axes[2] : eye - root);
    float lift = (facing < 0.0 ? -LINE_LIFT : LINE_LIFT) * lineWidth / (focalLength.y * halfPicture.y);
    vec3 end = atTip ? ends[1] : ends[0];
    gl_Position = project(parallel ? end + vec3(0.0, 0.0, lift * orthographicDistance)
                                   : end * max(1.0 - lift, 0.5));
    vec2 across = vec2(-along.y, along.x);
    vec2 offset = (atTip ? along : -along) + (gl_VertexID % 2 == 1 ? across : -across);
    gl_Position.xy += 0.5 * lineWidth * offset / halfPicture * gl_Position.w;
    pixelColor = atTip ? tipColor : rootColor;
}
