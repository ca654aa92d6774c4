// node lit_in_three.js NORMALIS DATA: compiled levels pass the Khronos validator, and stock three.js
// in headless Chromium shows the light that a closed form predicts.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { validateBytes } = require("gltf-validator");
const { openWithThree } = require("./chromium.js");

const [normalis, data] = process.argv.slice(2).map((word) => path.resolve(word));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "normalis-level-"));
const [SIDE, EXPOSURE, CANDELA] = [64, 0.25, 20];
const ALBEDO = [0.8, 0.4, 0.2];
const LAMP = [0.5, 1.5, -0.75];
const ROOM = `mtllib room.mtl\nusemtl paint
v -2 0 -2\nv 2 0 -2\nv 2 3 -2\nv -2 3 -2\nv -2 0 2\nv 2 0 2\nv 2 3 2\nv -2 3 2
f 2 3 4 1\nf 8 7 6 5\nf 5 6 2 1\nf 6 7 3 2\nf 7 8 4 3\nf 8 5 1 4\n`;
let page, close;

// Errors and warnings count. Notes say that what only MOZ_lightmap or the extras name is unused.
async function compileValid(input, options) {
  execFileSync(normalis, ["level", input, "-o", "level.glb", ...options], { cwd: folder, stdio: "pipe" });
  const { issues } = await validateBytes(new Uint8Array(fs.readFileSync(path.join(folder, "level.glb"))));
  assert.deepEqual(issues.messages.filter(({ severity }) => severity < 2), []);
}

// Runs in the page, which has no lights. It looks straight down at the floor.
async function draw({ side, plugin }) {
  const THREE = await import("three");
  const { GLTFLoader } = await import("/three/examples/jsm/loaders/GLTFLoader.js");
  const { scene, parser } = await new GLTFLoader().loadAsync("level.glb");
  for (const { material } of plugin ? scene.getObjectsByProperty("isMesh", true) : []) {
    const use = material.userData.gltfExtensions.MOZ_lightmap;
    await parser.assignTexture(material, "lightMap", use, THREE.SRGBColorSpace);
    material.lightMapIntensity = Math.PI * use.intensity;
  }
  const camera = new THREE.OrthographicCamera(-2, 2, 2, -2, -1, 1).rotateX(-Math.PI / 2);
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(side, side);
  renderer.render(scene, camera);
  const [gl, samples] = [renderer.getContext(), new Uint8Array(4 * side * side)];
  gl.readPixels(0, 0, side, side, gl.RGBA, gl.UNSIGNED_BYTE, samples);
  renderer.dispose();
  return [...samples];
}

// In steps of 1 / 255. Rows come from the bottom, where z is 2.
function worstError(samples) {
  const errors = samples.map((sample, i) => {
    const [x, z] = [(i >> 2) % SIDE, SIDE - 1 - Math.floor(i / 4 / SIDE)].map((at) => (4 * (at + 0.5)) / SIDE - 2);
    const lux = (CANDELA * LAMP[1]) / Math.hypot(x - LAMP[0], LAMP[1], z - LAMP[2]) ** 3;
    const shown = i % 4 === 3 ? 1 : (EXPOSURE * ALBEDO[i % 4] * lux) / Math.PI;
    return Math.abs(sample - 255 * (1.055 * shown ** (1 / 2.4) - 0.055));
  });
  return Math.max(...errors);
}

before(async () => {
  fs.writeFileSync(path.join(folder, "room.obj"), ROOM);
  fs.writeFileSync(path.join(folder, "room.mtl"), `newmtl paint\nKd ${ALBEDO.join(" ")}\n`);
  const lights = [{ type: "point", position: LAMP, intensity: CANDELA }];
  fs.writeFileSync(path.join(folder, "lights.json"), JSON.stringify({ lights }));
  ({ page, close } = await openWithThree(folder));
});

after(async () => {
  await close?.();
  fs.rmSync(folder, { recursive: true });
});

for (const options of [[], ["--page-size", "24", "--atlas", "leaf"], ["--form", "lightmap"]]) {
  test(`a room with [${options}] is shown as its lamp lights it`, async (context) => {
    const lighting = `--lights lights.json --bounces 0 --density 10 --exposure ${EXPOSURE}`;
    await compileValid("room.obj", [...lighting.split(" "), ...options]);
    const error = worstError(await page.evaluate(draw, { side: SIDE, plugin: options.includes("lightmap") }));
    context.diagnostic(`worst error ${error}`);
    assert.ok(error < 2.5);
  });
}

test("without lightmaps it is not", async () => {
  await compileValid("room.obj", ["--no-light"]);
  assert.ok(worstError(await page.evaluate(draw, { side: SIDE })) > 100);
});

const SCENES = [
  "levels/CornellBox-Original.obj",
  "levels/aggressor_sealed.obj",
  "levels/living_room.glb",
  "gltf/NormalTangentTest.glb",
  "cases/obj_colours_materials_round_trip.obj",
  "cases/normals_far_from_origin_utm.obj",
];
for (const name of SCENES) {
  test(`${name} is valid in each form`, { skip: !fs.existsSync(data) }, async () => {
    for (const form of ["unlit", "lightmap"]) {
      await compileValid(path.join(data, name), ["--no-vis", "--samples", "1", "--bounces", "0", "--form", form]);
    }
  });
}
