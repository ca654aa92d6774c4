// Lines are not lit.
centroid in vec3 pixelColor;
out vec4 color;

void main() {
    color = vec4(pixelColor, 1.0);
}
