// The colour of a surface, by the rules of src/raster/paint.c. The scene supplies its palette, and
// the numbers of the looks.
uniform mat3 axes;
uniform int look;
uniform bool back, hasMap, objectSpace, takesLight, hasAlpha;
uniform sampler2D normalMap, colorMap, emissionMap, lightmap;
uniform vec3 baseColor, emission;
uniform float brightness, opacity, cutoff, normalScale;
uniform vec4 placements[4]; // the scale and the offset for each of those samplers

in vec3 pixelPosition;
centroid in vec3 pixelNormal;
centroid in vec4 pixelTangent;
in vec2 pixelUv;
centroid in vec4 pixelUvs;
centroid in vec3 pixelColor;
out vec4 color;

vec3 unit(vec3 a) {
    return a * inversesqrt(dot(a, a) + 1e-36);
}

vec3 reflected(vec3 normal, vec3 material) {
    vec3 seen = normal * axes;
    vec3 light = mix(GROUND, SKY, 0.5 + 0.5 * seen.y);
    for (int i = 0; i < LIGHT_COLORS.length(); i++) {
        light += LIGHT_COLORS[i] * max(dot(seen, LIGHT_DIRECTIONS[i]), 0.0);
    }
    float highlight = pow(max(dot(seen, HALFWAY), 0.01), 64.0);
    return light * material + GLOSS * highlight;
}

vec4 texel(sampler2D image, vec4 place, vec2 uv) {
    return textureGrad(image, uv * place.xy + place.zw, dFdx(pixelUv) * place.xy, dFdy(pixelUv) * place.xy);
}

vec3 linearTexel(sampler2D image, vec4 place, vec2 uv) {
    vec3 stored = texel(image, place, uv).rgb;
    return mix(pow((stored + 0.055) / 1.055, vec3(2.4)), stored / 12.92, lessThanEqual(stored, vec3(0.04045)));
}

vec3 materialColor(vec3 normal) {
    vec3 albedo = baseColor * linearTexel(colorMap, placements[1], pixelUvs.xy) * pixelColor;
    vec3 sum = takesLight ? reflected(normal, albedo) : albedo * brightness * linearTexel(lightmap, placements[3], pixelUvs.zw);
    sum = clamp(sum + emission * linearTexel(emissionMap, placements[2], pixelUvs.xy), 0.0, 1.0);
    return mix(1.055 * pow(sum, vec3(1.0 / 2.4)) - 0.055, 12.92 * sum, lessThanEqual(sum, vec3(0.0031308)));
}

float coverage() {
    float alpha = opacity * (hasAlpha ? texel(colorMap, placements[1], pixelUvs.xy).a : 1.0);
    return cutoff > 0.0 ? step(cutoff, alpha) : alpha;
}

vec3 mappedNormal() {
    vec3 stored = texel(normalMap, placements[0], pixelUv).xyz * 2.0 - 1.0;
    vec3 bitangent = (pixelTangent.w < 0.0 ? -1.0 : 1.0) * cross(pixelNormal, pixelTangent.xyz);
    mat3 frame = mat3(normalScale * pixelTangent.xyz, normalScale * bitangent, pixelNormal);
    return objectSpace ? stored : frame * stored;
}

void main() {
    float side = back ? -1.0 : 1.0;
    vec3 facet = side * unit(cross(unit(dFdx(pixelPosition)), unit(dFdy(pixelPosition))));
    vec3 normal = look == LOOK_FLAT ? facet : unit(hasMap ? mappedNormal() : pixelNormal);
    if (look == LOOK_NORMALS || look == LOOK_COLORS) {
        color = look == LOOK_COLORS ? vec4(materialColor(side * normal), coverage()) : vec4(0.5 * normal + 0.5, 1.0);
        if (color.a == 0.0) {
            discard; // even where there is no anti-aliasing
        }
        return;
    }
    vec3 material = look == LOOK_MUTED || look == LOOK_FAULTS ? MUTED : CLAY;
    if (look == LOOK_FAULTS && (back || dot(normal, facet) <= 0.0)) {
        material = back ? BACK_FAULT : NORMAL_FAULT;
        normal = facet;
    } else if (back) {
        material *= BACK_SHADE;
    }
    color = vec4(sqrt(min(reflected(side * normal, material), 1.0)), 1.0);
}
