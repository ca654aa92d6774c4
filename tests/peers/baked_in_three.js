// node baked_in_three.js NORMALIS [FOLDER]: renders baked glTF files with stock three.js in headless
// Chromium, beside the mesh that they were baked from. The pictures are kept if there is a FOLDER.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { validateBytes } = require("gltf-validator");
const { openWithThree } = require("./chromium.js");

const [normalis, kept] = process.argv.slice(2).map((word) => path.resolve(word));
const folder = kept ?? fs.mkdtempSync(path.join(os.tmpdir(), "normalis-bake-"));
const SIDE = 400;
let page, close, high;

// A ball whose halves mirror each other about x = 0, and lie on one disc in UV. The half at negative
// x is moved by `tiles`. Its ripples cross the seam, and have no symmetry of their own.
function ball(rings, ripple, tiles) {
  const spokes = 4 * rings;
  const lines = [];
  const vertex = (ring, spoke) => (ring % (2 * rings) ? (ring - 1) * spokes + (spoke % spokes) + 3 : 1 + Math.sign(ring));
  const add = (ring, spoke) => {
    const [tilt, turn] = [(Math.PI * ring) / (2 * rings), (2 * Math.PI * spoke) / spokes];
    const [x, y, z] = [Math.cos(tilt), Math.sin(tilt) * Math.cos(turn), Math.sin(tilt) * Math.sin(turn)];
    const radius = 1 + ripple * (Math.sin(31 * y + 9 * z + 20 * x * x) + Math.cos(35 * x) * Math.sin(11 * y + 1));
    const reach = (0.48 * Math.min(ring, 2 * rings - ring)) / rings;
    const [u, v] = [0.5 + reach * Math.cos(turn), 0.5 + reach * Math.sin(turn)];
    lines.push(`v ${radius * x} ${radius * y} ${radius * z}`, `vt ${u} ${v}`, `vt ${u + tiles} ${v}`);
  };
  add(0, 0);
  add(2 * rings, 0);
  for (let i = spokes; i < 2 * rings * spokes; i++) {
    add(Math.floor(i / spokes), i % spokes);
  }
  for (let i = 0; i < 2 * rings * spokes; i++) {
    const [ring, spoke] = [Math.floor(i / spokes), i % spokes];
    const corners = new Set([vertex(ring, spoke), vertex(ring + 1, spoke), vertex(ring + 1, spoke + 1), vertex(ring, spoke + 1)]);
    lines.push(`f ${[...corners].map((n) => `${n}/${2 * n - (ring < rings)}`).join(" ")}`);
  }
  return lines.join("\n");
}

function run(...words) {
  execFileSync(normalis, words, { cwd: folder, stdio: "pipe" });
}

// Runs in the page. Gives the lit picture of the file as it loads, and a picture of its normals.
async function draw({ file, side, scale }) {
  const THREE = await import("three");
  const { GLTFLoader } = await import("/three/examples/jsm/loaders/GLTFLoader.js");
  const { scene } = await new GLTFLoader().loadAsync(file);
  const renderer = new THREE.WebGLRenderer();
  const camera = new THREE.OrthographicCamera(-1.05, 1.05, 1.05, -1.05, -2, 2);
  const sun = new THREE.DirectionalLight(0xffffff, 2.5);
  sun.position.set(-1, 0.7, 0.8);
  scene.add(sun, new THREE.AmbientLight(0xffffff, 0.2));
  renderer.setSize(side, side);
  const pictureWith = (change) => {
    scene.traverse((part) => part.isMesh && change(part));
    renderer.render(scene, camera);
    const [gl, samples] = [renderer.getContext(), new Uint8Array(4 * side * side)];
    gl.readPixels(0, 0, side, side, gl.RGBA, gl.UNSIGNED_BYTE, samples);
    return [...samples];
  };
  // A file without a material gets glTF's default, which is metal.
  const lit = pictureWith(({ material }) => {
    material.metalness = 0;
    material.normalScale.multiply({ x: scale[0], y: scale[1] });
  });
  const png = renderer.domElement.toDataURL().split(",")[1];
  const normals = pictureWith((part) => {
    const { normalMap, normalScale } = part.material;
    part.material = new THREE.MeshNormalMaterial({ normalMap, normalScale });
  });
  renderer.dispose();
  return { png, lit: JSON.stringify(lit), normals: JSON.stringify(normals) };
}

async function render(file, scale = [1, 1]) {
  const { png, lit, normals } = await page.evaluate(draw, { file, side: SIDE, scale });
  fs.writeFileSync(path.join(folder, `${file}-${scale}.png`), png, "base64");
  return { lit: JSON.parse(lit), normals: JSON.parse(normals) };
}

function degreesBetween(a, i, b, j) {
  const [p, q] = [a.slice(4 * i, 4 * i + 3), b.slice(4 * j, 4 * j + 3)].map((rgb) => rgb.map((c) => c - 127.5));
  const cosine = (p[0] * q[0] + p[1] * q[1] + p[2] * q[2]) / Math.hypot(...p) / Math.hypot(...q);
  return (Math.acos(Math.min(cosine, 1)) * 180) / Math.PI;
}

// Mean differences from the high mesh on each half, and the greatest step across the seam. The rim is
// left out: there a ripple's height moves it sideways, which no normal map can do.
function compare({ lit, normals }) {
  const sums = { left: 0, right: 0, shade: 0 };
  let [count, seam] = [0, 0];
  for (let i = 0; i < SIDE * SIDE; i++) {
    const [x, y] = [(i % SIDE) - (SIDE - 1) / 2, Math.floor(i / SIDE) - (SIDE - 1) / 2];
    if (Math.hypot(x, y) < 0.35 * SIDE) {
      count++;
      sums[x < 0 ? "left" : "right"] += 2 * degreesBetween(normals, i, high.normals, i);
      sums.shade += Math.abs(lit[4 * i] - high.lit[4 * i]);
      const step = (of) => degreesBetween(of, i, of, i - 1);
      seam = x === 0.5 ? Math.max(seam, step(normals) - step(high.normals)) : seam;
    }
  }
  return { left: sums.left / count, right: sums.right / count, shade: sums.shade / count, seam };
}

before(async () => {
  fs.writeFileSync(path.join(folder, "high.obj"), ball(100, 0.005, 0));
  run("normals", "high.obj", "-o", "high.glb", "--weight", "angle");
  ({ page, close } = await openWithThree(folder));
  high = await render("high.glb");
});

after(async () => {
  await close?.();
  if (!kept) {
    fs.rmSync(folder, { recursive: true });
  }
});

const CASES = [
  ["stacked.glb", 0, []],
  ["offset.gltf", -1, ["--frame", "three.js", "--bits", "16"]],
  ["direct3d.glb", 0, ["--green", "down", "--channels", "2"]],
];
for (const [file, tiles, options] of CASES) {
  test(`${file} is valid, looks like the high mesh, and has no seam`, async (context) => {
    fs.writeFileSync(path.join(folder, "low.obj"), ball(8, 0, tiles));
    run("bake", "low.obj", "high.obj", "-o", "map.png", "--gltf", file, ...options);
    const { issues } = await validateBytes(new Uint8Array(fs.readFileSync(path.join(folder, file))));
    assert.deepEqual(issues.messages, []);
    const found = compare(await render(file));
    context.diagnostic(JSON.stringify(found));
    // Eight-bit pixels that mirror each other differ in steps of 0.9 degrees.
    assert.ok(found.left < 1 && found.right < 1 && found.shade < 1.5 && found.seam < 2);
  });
}

test("those limits are exceeded without the map, or with its green reversed", async (context) => {
  for (const scale of [[0, 0], [1, -1]]) {
    const found = compare(await render(CASES[0][0], scale));
    context.diagnostic(JSON.stringify(found));
    assert.ok(found.left > 4 && found.right > 4 && found.shade > 6 && (found.seam > 10 || !scale[0]));
  }
});
