// Draws the scene with WebGL2.
import { bytesOf, embedded, imageOf } from "./data.js";
import { BACKS_BY_MATERIAL, BACKS_CULLED } from "./level.js";

// Root, direction and side as floats, two colours of four bytes, and the number of a range.
const LINE_SIZE = 48;

// In the order of a material's textures.
const SAMPLERS = ["normalMap", "colorMap", "emissionMap", "lightmap"];

export class Renderer {
  static async create(gl, scene) {
    return new Renderer(gl, scene, await Promise.all(scene.textures.map(({ file }) => file && imageOf(file))));
  }

  constructor(gl, scene, images) {
    this.gl = gl;
    this.scene = scene;
    this.surfaceProgram = this.link("surface");
    this.lineProgram = this.link("line");
    this.surface = this.loadSurface();
    this.lines = this.prepareLines();
    this.textures = images.map((image, i) => image && this.loadTexture(image, scene.textures[i]));
    this.white = this.loadTexture(new ImageData(new Uint8ClampedArray(4).fill(255), 1), { wrap: [0, 0] });
  }

  link(name) {
    const { gl } = this;
    const program = gl.createProgram();
    const head = `#version 300 es\nprecision highp float;\nprecision highp int;\n${this.scene.constants}\n`;
    const sources = [
      [gl.VERTEX_SHADER, embedded("project.glsl") + embedded(`${name}.vert`)],
      [gl.FRAGMENT_SHADER, embedded(`${name}.frag`)],
    ];
    for (const [type, source] of sources) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, head + source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      const logs = gl.getAttachedShaders(program).map((shader) => gl.getShaderInfoLog(shader));
      throw new Error(`The shaders did not compile: ${logs.join("")}${gl.getProgramInfoLog(program)}`);
    }
    return program;
  }

  upload(target, base64) {
    const { gl } = this;
    gl.bindBuffer(target, gl.createBuffer());
    gl.bufferData(target, bytesOf(base64), gl.STATIC_DRAW);
  }

  loadSurface() {
    const { gl, scene } = this;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    const attributes = [[scene.positions, 3], [scene.normals, 3], [scene.tangents, 4], [scene.uvs, 2], [scene.lightmapUvs, 2], [scene.colors, 3]];
    attributes.forEach(([values, size], location) => {
      if (values) {
        this.upload(gl.ARRAY_BUFFER, values);
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0);
      } else {
        gl.vertexAttrib3f(location, 1, 1, 1); // white, where there are no colours
      }
    });
    this.upload(gl.ELEMENT_ARRAY_BUFFER, scene.indices);
    return array;
  }

  prepareLines() {
    const { gl } = this;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    [0, 12, 24, 36, 40].forEach((offset, location) => {
      const isColor = offset >= 36;
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, 3, isColor ? gl.UNSIGNED_BYTE : gl.FLOAT, isColor, LINE_SIZE, offset);
      gl.vertexAttribDivisor(location, 1);
    });
    return { array, buffer };
  }

  // Loads those of the mode's lines whose parts are shown, unless they are loaded already.
  loadLines({ mode, hiddenParts }) {
    const { gl, lines } = this;
    if (lines.mode === mode && lines.hiddenParts === hiddenParts) {
      return;
    }
    const bytes = bytesOf(mode.lines);
    const words = new DataView(bytes.buffer);
    let count = 0;
    for (let end = LINE_SIZE; end <= bytes.length; end += LINE_SIZE) {
      if (!hiddenParts.has(this.scene.ranges[words.getUint32(end - 4, true)]?.name)) {
        bytes.copyWithin(LINE_SIZE * count++, end - LINE_SIZE, end);
      }
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, lines.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, bytes, gl.STATIC_DRAW);
    Object.assign(lines, { mode, hiddenParts, count });
  }

  loadTexture(image, { wrap, isAtlas }) {
    const { gl } = this;
    const most = gl.getParameter(gl.MAX_TEXTURE_SIZE);
    if (Math.max(image.width, image.height) > most) {
      throw new Error(`A texture is larger than the ${most} pixels that this browser can draw.`);
    }
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, isAtlas ? gl.LINEAR : gl.LINEAR_MIPMAP_LINEAR);
    [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T].forEach((axis, i) => {
      gl.texParameteri(gl.TEXTURE_2D, axis, [gl.REPEAT, gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT][wrap[i]]);
    });
    return texture;
  }

  // Returns a function that finds the program's uniforms.
  use(program, { camera, lineLength }) {
    const { gl } = this;
    const [width, height] = [gl.drawingBufferWidth, gl.drawingBufferHeight];
    const found = {};
    const uniform = (name) => (found[name] ??= gl.getUniformLocation(program, name));
    const focalLength = camera.focalLength(width, height);
    gl.useProgram(program);
    gl.uniformMatrix3fv(uniform("axes"), false, camera.axes().flat());
    gl.uniform3fv(uniform("eye"), camera.eye());
    gl.uniform2f(uniform("focalLength"), (2 * focalLength) / width, (2 * focalLength) / height);
    gl.uniform1f(uniform("orthographicDistance"), camera.orthographic ? camera.distance : 0);
    gl.uniform2fv(uniform("depthRange"), camera.depthRange(2 + lineLength + camera.distance / 10));
    return uniform;
  }

  useMaterial(uniform, mode, material) {
    const { gl } = this;
    material.textures.forEach((number, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, this.textures[number] ?? this.white);
      gl.uniform1i(uniform(SAMPLERS[unit]), unit);
    });
    const map = mode.mapped && this.scene.textures[material.textures[0]];
    gl.uniform1i(uniform("hasMap"), Boolean(map));
    gl.uniform1i(uniform("objectSpace"), Boolean(map?.objectSpace));
    gl.uniform1f(uniform("normalScale"), material.normalScale);
    gl.uniform4fv(uniform("placements"), material.placements);
    gl.uniform3fv(uniform("baseColor"), material.color);
    gl.uniform3fv(uniform("emission"), material.emission);
    gl.uniform1f(uniform("brightness"), material.brightness);
    gl.uniform1f(uniform("opacity"), material.opacity);
    gl.uniform1f(uniform("cutoff"), material.cutoff);
    gl.uniform1i(uniform("hasAlpha"), material.hasAlpha);
    gl[material.hasAlpha || material.opacity < 1 ? "enable" : "disable"](gl.SAMPLE_ALPHA_TO_COVERAGE);
    gl.uniform1i(uniform("takesLight"), material.takesLight);
  }

  // Backs are drawn apart and a little deeper, so that a front at the same place hides them.
  drawSurface(state) {
    const { gl } = this;
    const uniform = this.use(this.surfaceProgram, state);
    gl.uniform1i(uniform("look"), state.mode.look);
    gl.bindVertexArray(this.surface);
    gl.enable(gl.CULL_FACE);
    for (const back of state.backs === BACKS_CULLED ? [false] : [false, true]) {
      gl.cullFace(back ? gl.FRONT : gl.BACK);
      gl.polygonOffset(back ? 0.1 : 0, back ? 8 : 0);
      gl.uniform1i(uniform("back"), back);
      for (const range of state.ranges) {
        const material = this.scene.materials[range.material];
        if (!(back && state.backs === BACKS_BY_MATERIAL && material.oneSided)) {
          this.useMaterial(uniform, state.mode, material);
          gl.drawElements(gl.TRIANGLES, 3 * range.count, gl.UNSIGNED_INT, 12 * range.first);
        }
      }
    }
    gl.polygonOffset(0, 0);
    gl.disable(gl.CULL_FACE);
    gl.disable(gl.SAMPLE_ALPHA_TO_COVERAGE);
  }

  drawLines(state) {
    const { gl } = this;
    const uniform = this.use(this.lineProgram, state);
    gl.uniform1f(uniform("lineLength"), state.lineLength);
    gl.uniform1f(uniform("lineWidth"), state.mode.lineWidth * state.pixelRatio);
    gl.uniform2f(uniform("halfPicture"), gl.drawingBufferWidth / 2, gl.drawingBufferHeight / 2);
    this.loadLines(state);
    if (state.mode.linesOnTop) {
      gl.disable(gl.DEPTH_TEST);
    }
    gl.bindVertexArray(this.lines.array);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, this.lines.count);
  }

  // The state has a camera, a mode, the ranges to draw, a rule for backs, the names of hidden
  // parts, a line length and a pixel ratio.
  draw(state) {
    const { gl } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clearColor(...this.scene.background, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.POLYGON_OFFSET_FILL);
    this.drawSurface(state);
    if (state.mode.lineCount) {
      this.drawLines(state);
    }
  }
}
