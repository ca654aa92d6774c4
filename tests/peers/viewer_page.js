// node viewer_page.js NORMALIS: drives the page of `normalis view` in headless Chromium.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { launchChromium } = require("./chromium.js");

const normalis = path.resolve(process.argv[2]);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "normalis-page-"));
const viewport = { width: 720, height: 400 };
const MODES = ["lit", "flat", "normals", "vertex-lines", "mean-lines", "face-lines", "tangents", "faults", "normal-map"];
const NAMES = ["</script>", "<img/src=x/onerror=document.title=1><!--\"'&amp;é"];
const TITLE = "<b>&lt;.obj";
let browser;

// A torus far from the origin, in two parts, with a hole that shows its inside and two bad normals.
function torus() {
  const [around, across] = [32, 16];
  const lines = [];
  const number = (i, j) => i * (across + 1) + j + 1;
  for (let i = 0; i <= around; i++) {
    for (let j = 0; j <= across; j++) {
      const [u, v] = [(2 * Math.PI * i) / around, (2 * Math.PI * j) / across];
      const normal = [Math.cos(v) * Math.cos(u), Math.cos(v) * Math.sin(u), Math.sin(v)];
      const position = [500000 + Math.cos(u), Math.sin(u), 0].map((centre, axis) => centre + 0.4 * normal[axis]);
      const factor = j === 4 ? ({ 5: -1, 20: 0 }[i] ?? 1) : 1;
      lines.push(`v ${position.join(" ")}`, `vt ${i / around} ${j / across}`, `vn ${normal.map((x) => factor * x).join(" ")}`);
    }
  }
  for (let i = 0; i < around; i++) {
    lines.push(i % 16 ? "" : `o ${NAMES[i / 16]}`);
    for (let j = i === 12 ? 6 : 0; j < across; j++) {
      const corners = [number(i, j), number(i + 1, j), number(i + 1, j + 1), number(i, j + 1)];
      lines.push(`f ${corners.map((n) => `${n}/${n}/${n}`).join(" ")}`);
    }
  }
  return lines.join("\n");
}

// Rooms along a corridor that winds, so that each sees little of the others. `open` leaves a hole.
function maze(open) {
  const plan = ["..#...#..", "..#...#..", ".##.#.##.", ".##.#.##.", "....#...."];
  const isAir = ([x, y, z]) => y === 0 && plan[z]?.[x] === ".";
  const lines = ["mtllib maze.mtl", "vt 0 0", "vt 2 0", "vt 2 2", "vt 0 2"];
  for (const cell of plan.flatMap((row, z) => [...row].map((_, x) => [x, 0, z])).filter(isAir)) {
    for (let side = 0; side < 6; side++) {
      const [axis, end] = [side >> 1, side & 1];
      if (!isAir(cell.map((at, i) => (i === axis ? at + 2 * end - 1 : at))) && !(open && `${cell},${side}` === "8,0,4,1")) {
        for (const [u, v] of [[0, 0], [1, 0], [1, 1], [0, 1]]) {
          lines.push(`v ${cell.map((at, i) => at + [end, end ? v : u, end ? u : v][(i + 3 - axis) % 3]).join(" ")}`);
        }
        lines.push(`usemtl ${axis === 1 ? "plain" : "papered"}`, "f -4/1 -3/2 -2/3 -1/4");
      }
    }
  }
  return lines.join("\n");
}

function compileLevels() {
  view("paper.png", ["--mode", "normals", "--size", "6"]); // so coarse that the page takes no mipmap
  fs.writeFileSync(path.join(folder, "maze.mtl"), "newmtl plain\nKd 0.7 0.6 0.4\nnewmtl papered\nKd 1 1 1\nmap_Kd paper.png\n");
  const forms = { unlit: ["--samples", "8"], lightmap: ["--samples", "8", "--form", "lightmap"], leaking: ["--no-light"] };
  for (const [name, options] of Object.entries(forms)) {
    fs.writeFileSync(path.join(folder, "maze.obj"), maze(name === "leaking"));
    execFileSync(normalis, ["level", "maze.obj", "-o", `${name}.glb`, ...options], { cwd: folder, stdio: "pipe" });
  }
}

// Three panes in a row: one that its texture cuts out wholly, one of glass, and an opaque one.
// Each has a weak normal map.
function makePanes() {
  const clear = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR4nGP4z8DAAAAEAQEARwbK3gAAAABJRU5ErkJggg==";
  fs.writeFileSync(path.join(folder, "clear.png"), clear, "base64");
  const materials = ["map_Kd clear.png\nmap_d clear.png", "Kd 0 0 1\nd 0.5", "map_Kd -s 0.25 0.5 -o 0.4 0.1 map.png\nmap_Ke -o 0.3 0.4 -s 0.2 0.2 map.png\nKe 0.2 0.2 0.2"];
  fs.writeFileSync(path.join(folder, "panes.mtl"), materials.map((text, i) => `newmtl m${i}\n${text}\nnorm -bm 0.3 -s 0.5 0.25 -o 0.2 0.3 map.png\n`).join(""));
  const panes = materials.map((_, i) => `usemtl m${i}\nv 0 0 ${-i}\nv 4 0 ${-i}\nv 0 4 ${-i}\nf -3/1 -2/2 -1/3\n`);
  fs.writeFileSync(path.join(folder, "panes.obj"), `mtllib panes.mtl\nvt 0 0\nvt 1 0\nvt 0 1\n${panes.join("")}`);
  execFileSync(normalis, ["normals", "panes.obj", "-o", "panes.glb"], { cwd: folder, stdio: "pipe" });
}

// The input is the torus, unless the options start with another.
function view(output, options) {
  const input = options[0]?.endsWith(".glb") ? [] : [TITLE];
  const size = `${viewport.width}x${viewport.height}`;
  const summary = execFileSync(normalis, ["view", "-o", output, "--size", size, ...input, ...options], { cwd: folder, encoding: "utf8" });
  return { file: path.join(folder, output), summary };
}

// Runs `work` on a new page, which must ask for nothing but itself and report no error.
async function withPage(options, work) {
  const url = pathToFileURL(view("page.html", options).file).href;
  const context = await browser.newContext({ viewport, offline: true, hasTouch: true });
  const page = await context.newPage();
  const noted = [];
  page.on("request", (request) => noted.push(request.url()));
  page.on("pageerror", (error) => noted.push(error.message));
  page.on("console", (message) => /GPU stall|software WebGL/.test(message.text()) || noted.push(message.text()));
  await page.goto(url);
  await page.waitForSelector("canvas[aria-busy=false], #failure:not([hidden])");
  assert.equal(await page.textContent("#failure"), "");
  await work(page);
  assert.deepEqual(noted, [url]);
  await context.close();
}

async function picture(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return (await page.$eval("canvas", (canvas) => canvas.toDataURL())).split(",")[1];
}

// The mean difference of two PNGs' samples, and the share of samples that are far apart. Both are
// halved in size first, since a GPU smooths edges with other samples than the rasteriser does.
function difference(page, files) {
  return page.evaluate(async (both) => {
    const samplesOf = async (file) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(file), (c) => c.charCodeAt(0))]));
      const [width, height] = [image.width / 2, image.height / 2];
      const context = new OffscreenCanvas(width, height).getContext("2d");
      context.drawImage(image, 0, 0, width, height);
      return context.getImageData(0, 0, width, height).data.filter((_, i) => i % 4 < 3);
    };
    const [a, b] = await Promise.all(both.map(samplesOf));
    const gaps = a.map((sample, i) => Math.abs(sample - b[i]));
    return { mean: gaps.reduce((sum, gap) => sum + gap) / a.length, far: gaps.filter((gap) => gap > 48).length / a.length };
  }, files);
}

before(async () => {
  fs.writeFileSync(path.join(folder, TITLE), torus());
  view("map.png", ["--mode", "normals", "--size", "64"]);
  compileLevels();
  makePanes();
  browser = await launchChromium();
});

after(async () => {
  await browser?.close();
  fs.rmSync(folder, { recursive: true });
});

const CASES = [
  ...MODES.map((mode) => ["--mode", mode, "--normal-map", "map.png"]),
  ["--normal-map", "map.png", "--green", "down", "--channels", "2"],
  ["--normal-map", "map.png", "--space", "object"],
  ["--mode", "vertex-lines", "--orthographic", "--up", "z", "--orbit", "-70,35", "--lines", "200"],
  ["--mode", "face-lines", "--eye", "500000,0,0.1", "--target", "500001,0.3,0", "--fov", "100"],
  ["--mode", "lit", "--eye", "500001,0,0", "--target", "500000.6,1,0"],
  ["panes.glb", "--mode", "colors"],
  ["panes.glb", "--mode", "normal-map"],
  ["unlit.glb"],
  ["unlit.glb", "--inside"],
  ["unlit.glb", "--mode", "leaves"],
  ["unlit.glb", "--mode", "portals", "--eye", "0.4,0.6,4.5", "--target", "4,0.4,4.4"],
  ["lightmap.glb", "--eye", "0.5,0.5,0.5", "--target", "0.6,0.5,4"],
  ["leaking.glb", "--mode", "leak"],
];
for (const options of CASES) {
  test(`the page agrees with the PNG: ${options.join(" ")}`, (context) =>
    withPage(options, async (page) => {
      const drawn = fs.readFileSync(view("picture.png", options).file, "base64");
      const { mean, far } = await difference(page, [await picture(page), drawn]);
      context.diagnostic(`mean ${mean.toFixed(3)}, far ${far.toFixed(5)}`);
      // Thin lines are all edge, so they differ by more.
      assert.ok(mean < (/lines|tangents|leaves|portals/.test(options.join()) ? 1 : 0.3) && far < 0.0001);
    }));
}

test("each mode gives another picture", () =>
  withPage(["--normal-map", "map.png"], async (page) => {
    const pictures = new Set();
    for (const mode of MODES) {
      await page.selectOption("#mode", mode);
      pictures.add(await picture(page));
    }
    assert.equal(pictures.size, MODES.length);
  }));

async function drag(page, button) {
  await page.mouse.move(500, 200);
  await page.mouse.down({ button });
  await page.mouse.move(540, 220);
  await page.mouse.up({ button });
}

async function touch(page, from, to) {
  const session = await page.context().newCDPSession(page);
  for (const [type, places] of [["touchStart", from], ["touchMove", to], ["touchEnd", []]]) {
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: places.map((x, id) => ({ x, y: 200, id })) });
  }
}

test("each control changes the picture", () =>
  withPage(["--mode", "vertex-lines"], async (page) => {
    const start = await picture(page);
    const press = (key) => [key, () => page.keyboard.press(key)];
    const changes = async (controls, undo) => {
      for (const [name, use] of controls) {
        await use();
        assert.ok((await picture(page)) !== start, `${name} did nothing`);
        await undo(name);
        assert.ok((await picture(page)) === start, `${name} was not undone`);
      }
    };
    await changes([
      ["drag", () => drag(page, "left")],
      ["right drag", () => drag(page, "right")],
      ["wheel", () => page.mouse.wheel(0, 200)],
      ["one finger", () => touch(page, [500], [560])],
      ["pinch", () => touch(page, [480, 520], [440, 560])],
      ...["ArrowLeft", "ArrowUp", "Shift+ArrowRight", "+", "-"].map(press),
    ], () => page.keyboard.press("0"));
    await changes([press("ArrowDown")], () => page.click("#reset"));
    await changes([press("["), press("]"), ["slider", () => page.fill("#length", "1")]], () => page.fill("#length", "0"));
    await changes([press("1")], () => page.keyboard.press("4"));
    await changes([["part", () => page.getByLabel(NAMES[0]).uncheck()]], () => page.getByLabel(NAMES[0]).check());
  }));

test("a hidden part takes its lines along, and no others", () =>
  withPage(["--orbit", "0,0", "--orthographic", "--line-length", "0.05"], async (page) => {
    // The parts are the upper and the lower half of the ring. Each is asked at a distance from the cut.
    const halves = async () => {
      await picture(page);
      return page.$eval("canvas", (canvas) =>
        [0, 0.6].map((top) => {
          const context = new OffscreenCanvas(canvas.width, 0.4 * canvas.height).getContext("2d");
          context.drawImage(canvas, 0, -top * canvas.height);
          return new Set(new Uint32Array(context.getImageData(0, 0, canvas.width, 0.4 * canvas.height).data.buffer)).size;
        }),
      );
    };
    for (const mode of MODES.slice(3, 8)) {
      await page.selectOption("#mode", mode);
      const whole = await halves();
      for (const [i, name] of NAMES.entries()) {
        await page.getByLabel(name).uncheck();
        assert.deepEqual(await halves(), whole.map((colors, half) => (half === i ? 1 : colors)), mode);
        await page.getByLabel(name).check();
      }
    }
  }));

test("names stay text, and only the modes that apply are offered", () =>
  withPage([], async (page) => {
    assert.deepEqual((await page.locator("#part-list label").allTextContents()).map((name) => name.trim()), NAMES);
    assert.deepEqual([await page.title(), await page.textContent("#title")], [TITLE, TITLE]);
    assert.equal(await page.locator("img, b").count(), 0);
    assert.deepEqual(await page.$$eval("option", (all) => all.map(({ value }) => value)), MODES.slice(0, -1));
  }));

const counts = async (page) => {
  await picture(page);
  return (await page.textContent("#counts")).replaceAll(",", "");
};

test("a level's page culls as the PNG does, says so, and loses no pixel by it", async () => {
  for (const eye of ["0.4,0.5,0.6", "3.5,0.3,3.3", "7.6,0.7,4.5"]) {
    const options = ["unlit.glb", "--eye", eye, "--fov", "110"];
    const [, all, drawn, leaf] = view("picture.png", options).summary.match(/(\d+) triangles.* (\d+) drawn from leaf (\d+)/);
    assert.ok(Number(drawn) < Number(all));
    await withPage(options, async (page) => {
      assert.match(await counts(page), new RegExp(`^Leaf ${leaf} of \\d+: drawing ${drawn} of ${all} triangles`));
      const culled = await picture(page);
      await page.uncheck("#culls");
      assert.match(await counts(page), /100%/);
      assert.ok((await picture(page)) === culled);
    });
  }
});

test("one can go inside a level, look round, and fly out", () =>
  withPage(["unlit.glb"], async (page) => {
    assert.match(await counts(page), /^Outside.*100%/);
    await page.click("#inside");
    const [place, start] = [await counts(page), await picture(page)];
    assert.match(place, /^Leaf/);
    await drag(page, "left");
    assert.ok((await picture(page)) !== start && (await counts(page)) === place);
    for (const key of "wasdqe") {
      await page.click("#inside");
      await page.keyboard.press(key);
      assert.ok((await picture(page)) !== start, key);
    }
    await page.keyboard.down("e");
    await page.getByText(/^Outside/).waitFor();
    await page.keyboard.up("e");
    await picture(page);
    assert.ok((await picture(page)) === (await picture(page)), "it flies on");
  }));
