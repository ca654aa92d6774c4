// Starts the system's Chromium, headless and with WebGL in software.
const { execFileSync } = require("node:child_process");
const { chromium } = require("playwright-core");

exports.launchChromium = () =>
  chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-quic", "--enable-unsafe-swiftshader"],
  });
