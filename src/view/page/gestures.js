// Moves the camera by mouse, touch and keys.

const RADIANS_A_PIXEL = 0.008;
const PIXELS_A_KEY = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.2, "=": 1.2, "-": 1 / 1.2, _: 1 / 1.2 };

// By their places on the keyboard, whatever its layout: right, up and forward.
const FLIGHTS = { KeyD: [1, 0, 0], KeyA: [-1, 0, 0], KeyE: [0, 1, 0], KeyQ: [0, -1, 0], KeyW: [0, 0, 1], KeyS: [0, 0, -1] };
const UNITS_A_SECOND = 0.3; // the scene is 2 across
const [SECONDS_A_TAP, LONGEST_FRAME] = [0.03, 0.1];

function drag(canvas, camera, x, y, pans) {
  if (pans) {
    const focalLength = camera.focalLength(canvas.clientWidth, canvas.clientHeight);
    camera.pan(-x / focalLength, y / focalLength);
  } else if (camera.flying) {
    camera.look((-x * RADIANS_A_PIXEL) / 2, (y * RADIANS_A_PIXEL) / 2);
  } else {
    camera.orbit(-x * RADIANS_A_PIXEL, y * RADIANS_A_PIXEL);
  }
}

export function followPointers(canvas, camera, redraw) {
  const pointers = new Map();
  const gap = (a, b) => Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), 1);
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  canvas.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) {
      return;
    }
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (other) {
      camera.zoom(gap(event, other) / gap(last, other));
    }
    drag(canvas, camera, x / pointers.size, y / pointers.size, other || event.shiftKey || event.buttons > 1);
    redraw();
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(ending, (event) => pointers.delete(event.pointerId));
  }
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  const zoom = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A touchpad's pinch comes as small turns of the wheel, with Control held.
    camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0015)));
    redraw();
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}

// Flies for as long as keys are held, since their repeats are jerky and come from one key only.
export function followFlight(camera, redraw) {
  const held = new Set();
  let [speed, last] = [1, null];
  const advance = (codes, seconds) => {
    for (const code of codes) {
      camera.fly(...FLIGHTS[code].map((part) => part * speed * UNITS_A_SECOND * seconds));
    }
    redraw();
  };
  const frame = () => {
    const now = performance.now();
    advance(held, Math.min((now - last) / 1000, LONGEST_FRAME));
    last = held.size ? now : null;
    if (held.size) {
      requestAnimationFrame(frame);
    }
  };
  addEventListener("keydown", (event) => {
    speed = event.shiftKey ? 3 : 1;
    if (!(event.code in FLIGHTS) || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    event.preventDefault();
    if (!held.has(event.code)) {
      held.add(event.code);
      Object.assign(camera, { flying: true, orthographic: false });
      advance([event.code], SECONDS_A_TAP);
    }
    if (last === null) {
      last = performance.now();
      requestAnimationFrame(frame);
    }
  });
  addEventListener("keyup", (event) => {
    speed = event.shiftKey ? 3 : 1;
    held.delete(event.code);
  });
  addEventListener("blur", () => held.clear());
}

// Returns whether the key moves the camera. A control that has the focus keeps its arrows.
export function followKey(canvas, camera, event) {
  if (event.key in ARROWS && !event.target.matches("input, select")) {
    const [x, y] = ARROWS[event.key];
    drag(canvas, camera, x * PIXELS_A_KEY, y * PIXELS_A_KEY, event.shiftKey);
  } else if (event.key in ZOOMS) {
    camera.zoom(ZOOMS[event.key]);
  } else if (event.key === "0") {
    camera.reset();
  } else {
    return false;
  }
  return true;
}
