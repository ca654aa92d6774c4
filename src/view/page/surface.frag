// The colour of a surface, by the rules of src/raster/paint.c. The scene supplies its palette, and
// the numbers of the looks.
uniform mat3 axes;
uniform int look;
uniform bool back, hasMap, objectSpace;
uniform sampler2D normalMap;

in vec3 pixelPosition;
centroid in vec3 pixelNormal;
centroid in vec4 pixelTangent;
in vec2 pixelUv;
out vec4 color;

vec3 unit(vec3 a) {
    return a * inversesqrt(dot(a, a) + 1e-36);
}

vec3 lit(vec3 normal, vec3 material) {
    vec3 seen = normal * axes;
    vec3 light = mix(GROUND, SKY, 0.5 + 0.5 * seen.y);
    for (int i = 0; i < LIGHT_COLORS.length(); i++) {
        light += LIGHT_COLORS[i] * max(dot(seen, LIGHT_DIRECTIONS[i]), 0.0);
    }
    float highlight = pow(max(dot(seen, HALFWAY), 0.01), 64.0);
    return sqrt(min(light * material + GLOSS * highlight, 1.0));
}

vec3 mappedNormal() {
    vec3 stored = texture(normalMap, vec2(pixelUv.x, 1.0 - pixelUv.y)).xyz * 2.0 - 1.0;
    vec3 bitangent = (pixelTangent.w < 0.0 ? -1.0 : 1.0) * cross(pixelNormal, pixelTangent.xyz);
    return objectSpace ? stored : mat3(pixelTangent.xyz, bitangent, pixelNormal) * stored;
}

void main() {
    float side = back ? -1.0 : 1.0;
    vec3 facet = side * unit(cross(unit(dFdx(pixelPosition)), unit(dFdy(pixelPosition))));
    vec3 normal = look == LOOK_FLAT ? facet : unit(hasMap ? mappedNormal() : pixelNormal);
    if (look == LOOK_NORMALS) {
        color = vec4(0.5 * normal + 0.5, 1.0);
        return;
    }
    vec3 material = look == LOOK_MUTED || look == LOOK_FAULTS ? MUTED : CLAY;
    if (look == LOOK_FAULTS && (back || dot(normal, facet) <= 0.0)) {
        material = back ? BACK_FAULT : NORMAL_FAULT;
        normal = facet;
    } else if (back) {
        material *= BACK_SHADE;
    }
    color = vec4(lit(side * normal, material), 1.0);
}
