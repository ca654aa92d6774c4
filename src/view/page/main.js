// Joins the panel's controls to the picture.
import { Camera } from "./camera.js";
import { embedded, textOf } from "./data.js";
import { followFlight, followKey, followPointers } from "./gestures.js";
import { BACKS_DRAWN, Level } from "./level.js";
import { Renderer } from "./renderer.js";

const element = (id) => document.getElementById(id);
const counted = (count) => count.toLocaleString("en");

function showFailure(error) {
  element("failure").textContent = error.message;
  element("failure").hidden = false;
}

// Ranges of one name make one part. The result's `hidden` is a new set of names after each change.
function listParts(scene) {
  const boxes = new Map();
  for (const { name } of scene.ranges.filter((range) => range.name)) {
    if (!boxes.has(name)) {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
      const label = document.createElement("label");
      label.append(box, " ", textOf(name));
      element("part-list").append(label);
      boxes.set(name, box);
    }
  }
  element("parts").hidden = boxes.size === 0;
  element("parts").open = boxes.size <= 8;
  const parts = { hidden: new Set() };
  element("part-list").addEventListener("input", () => {
    parts.hidden = new Set([...boxes.keys()].filter((name) => !boxes.get(name).checked));
  });
  return parts;
}

// Neighbours that look alike are drawn at once, since a model can have very many parts.
function joinedRanges(ranges) {
  const joined = [];
  for (const range of ranges) {
    const last = joined.at(-1);
    if (last?.material === range.material && last.first + last.count === range.first) {
      last.count += range.count;
    } else {
      joined.push({ ...range });
    }
  }
  return joined;
}

// The ranges to draw and the rule for backs. It says in the panel how much that is.
function cull(scene, level, camera, { mode, hiddenParts }) {
  const { leaf, backs } = level?.locate(camera) ?? { leaf: null, backs: mode.backs };
  const culls = leaf !== null && element("culls").checked;
  const ranges = scene.ranges.filter(({ name, group }) => !hiddenParts.has(name) && (!culls || level.sees(leaf, group)));
  if (level) {
    const drawn = ranges.reduce((sum, range) => sum + range.count, 0);
    const place = leaf === null ? "Outside" : `Leaf ${leaf} of ${counted(level.leafCount)}`;
    const share = Math.round((100 * drawn) / Math.max(scene.triangleCount, 1));
    element("counts").textContent = `${place}: drawing ${counted(drawn)} of ${counted(scene.triangleCount)} triangles (${share}%)`;
  }
  return { ranges: joinedRanges(ranges), backs: mode.needsBacks ? BACKS_DRAWN : backs };
}

function fillPanel(scene) {
  document.title = element("title").textContent = textOf(scene.title);
  element("counts").textContent = `${counted(scene.triangleCount)} triangles`;
  element("mode").append(...scene.modes.map(({ label, name }) => new Option(label, name)));
  element("mode").value = scene.mode;
  element("level").hidden = !scene.level;
  element("culls").checked = scene.level?.culls;
  element("panel").open = innerWidth >= 700;
}

// Reads the controls, and brings the panel's words up to date with them.
function readPanel(scene, parts) {
  const mode = scene.modes[element("mode").selectedIndex];
  const lineLength = mode.lineLength * 2 ** (mode.linesFixed ? 0 : element("length").valueAsNumber);
  const thinned = ` ${counted(mode.lineCount)} of ${counted(mode.unthinnedCount)} lines are shown.`;
  const legend = mode.legend + (mode.lineCount < mode.unthinnedCount ? thinned : "");
  if (element("legend").textContent !== legend) {
    element("legend").textContent = legend;
  }
  element("length-value").value = mode.lineCount && !mode.linesFixed ? (lineLength * scene.scale).toPrecision(3) : "";
  return { mode, lineLength, hiddenParts: parts.hidden };
}

// Returns whether the key works a control.
function followPanelKey(key) {
  if (key === "[" || key === "]") {
    element("length").stepUp(key === "]" ? 5 : -5);
  } else if (/^[1-9]$/.test(key) && key <= element("mode").length) {
    element("mode").selectedIndex = key - 1;
  } else {
    return false;
  }
  return true;
}

function listen(canvas, scene, camera, redraw) {
  followFlight(camera, redraw);
  followPointers(canvas, camera, redraw);
  addEventListener("keydown", (event) => {
    const shortcut = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr types brackets
    if (!shortcut && (followKey(canvas, camera, event) || followPanelKey(event.key))) {
      event.preventDefault();
      redraw();
    }
  });
  for (const [id, place] of [["reset", scene.camera], ["inside", scene.level?.inside]]) {
    element(id).addEventListener("click", () => {
      camera.reset(place);
      redraw();
    });
  }
  element("flying").addEventListener("input", () => {
    camera.flying = element("flying").checked;
  });
  element("panel").addEventListener("input", redraw);
  element("panel").addEventListener("change", redraw);
  addEventListener("resize", redraw);
}

async function start() {
  const scene = JSON.parse(embedded("scene"));
  const canvas = element("picture");
  const camera = new Camera(scene.camera);
  const level = scene.level && new Level(scene);
  const parts = listParts(scene);
  fillPanel(scene);
  const gl = canvas.getContext("webgl2", { alpha: false, preserveDrawingBuffer: true });
  if (!gl) {
    throw new Error("This page needs WebGL2, which this browser lacks or has turned off.");
  }
  let renderer = await Renderer.create(gl, scene);
  const draw = () => {
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    const chosen = readPanel(scene, parts);
    element("flying").checked = camera.flying;
    renderer.draw({ camera, pixelRatio: devicePixelRatio, ...chosen, ...cull(scene, level, camera, chosen) });
    canvas.ariaBusy = "false";
  };
  const redraw = () => {
    if (canvas.ariaBusy !== "true") {
      canvas.ariaBusy = "true";
      requestAnimationFrame(draw);
    }
  };
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", async () => {
    renderer = await Renderer.create(gl, scene);
    redraw();
  });
  listen(canvas, scene, camera, redraw);
  draw();
}

start().catch(showFailure);
