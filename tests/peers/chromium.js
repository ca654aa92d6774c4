// Starts the system's Chromium, headless and with WebGL in software.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

exports.launchChromium = () =>
  chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-quic", "--enable-unsafe-swiftshader"],
  });

const PAGE = `<script type="importmap">{"imports": {"three": "/three/build/three.module.js"}}</script>`;

// Opens an empty page that can import three.js, and load the folder's files.
exports.openWithThree = async (folder) => {
  const three = path.join(path.dirname(require.resolve("three")), "..");
  fs.writeFileSync(path.join(folder, "page.html"), PAGE);
  const server = http.createServer((request, response) => {
    const name = path.posix.normalize(request.url);
    const file = name.startsWith("/three/") ? path.join(three, name.slice(6)) : path.join(folder, name);
    const type = { ".js": "text/javascript", ".html": "text/html" }[path.extname(name)];
    fs.readFile(file, (error, bytes) => response.writeHead(error ? 404 : 200, type && { "content-type": type }).end(bytes));
  });
  await new Promise((listening) => server.unref().listen(0, "127.0.0.1", listening));
  const browser = await exports.launchChromium();
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/page.html`);
  return { page, close: () => browser.close() };
};
