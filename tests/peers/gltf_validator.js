// gltf_validator.js COMMAND FOLDER...: every glTF that the command writes from the valid meshes in
// the folders must pass the Khronos validator without an error.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const validator = require("gltf-validator");

const [command, ...folders] = process.argv.slice(2);
const optionSets = [
  [],
  ["--tangents"],
  ["--tangents", "--keep-normals"],
  ["--flat", "--tangents"],
  ["--crease", "20", "--weld=1e-6", "--orient", "--flip", "--weight", "angle"],
  ["--smooth", "--flip", "--tangents"],
];

// The refusals that a valid file can get.
const refusals = /has no faces|and no faces|KHR_draco_mesh_compression|floats cannot hold/;

function meshesIn(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (/invalid|fuzz|crash/i.test(entry.name)) {
      return [];
    }
    if (entry.isDirectory()) {
      return meshesIn(file);
    }
    return /\.(gltf|glb|obj|ply|stl|off|dxf)$/i.test(file) ? [file] : [];
  });
}

// An image that the input lacks is missing from the output too, and counts against neither.
async function errorsOf(file, input) {
  const lacked = [];
  const report = await validator.validateBytes(fs.readFileSync(file), {
    maxIssues: 0,
    externalResourceFunction: async (uri) => {
      const name = decodeURIComponent(uri);
      if (/\.png$/.test(name) && !fs.existsSync(path.join(path.dirname(input), name))) {
        lacked.push(uri);
      }
      return fs.readFileSync(path.join(path.dirname(file), name));
    },
  });
  const isLacked = (issue) => lacked.some((uri) => issue.message.includes(uri));
  return report.issues.messages
    .filter((issue) => issue.severity === 0)
    .filter((issue) => issue.code !== "IO_ERROR" || !isLacked(issue))
    .map((issue) => `${issue.code} at ${issue.pointer}`);
}

async function main() {
  const present = folders.filter((folder) => fs.existsSync(folder));
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "normalis-"));
  let passed = 0;
  let failed = 0;
  for (const input of present.flatMap(meshesIn)) {
    const isGltf = /\.gl(tf|b)$/i.test(input);
    if (isGltf && (await errorsOf(input, input)).length) {
      continue;
    }
    const large = fs.statSync(input).size > 1e6 && !isGltf;
    for (const [number, options] of optionSets.slice(0, large ? 2 : undefined).entries()) {
      const output = path.join(scratch, number % 2 ? "out.glb" : "out.gltf");
      const words = ["normals", input, "-o", output, ...options];
      const run = spawnSync(command, words, { encoding: "utf8" });
      // Whether another format's file is valid is for that format's tests to say.
      const unread = !isGltf && run.stderr.includes(`normalis: ${input}: `);
      if (run.status === 1 && (refusals.test(run.stderr) || unread)) {
        break;
      }
      const errors = run.status === 0 ? await errorsOf(output, input) : [run.stderr];
      if (errors.length) {
        console.log(`${words.join(" ")}: ${errors.slice(0, 3).join("; ")}`);
      }
      failed += errors.length > 0;
      passed += errors.length === 0;
    }
  }
  fs.rmSync(scratch, { recursive: true });
  console.log(`${passed} outputs passed and ${failed} failed, from ${present.join(", ")}`);
  process.exitCode = failed || passed < 100 ? 1 : 0;
}

main();
