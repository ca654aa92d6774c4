// The camera of src/raster/camera.h, and the ways in which it moves.

const addScaled = (a, b, factor) => a.map((value, i) => value + factor * b[i]);
const mixed = (a, b, angle) => a.map((value, i) => Math.cos(angle) * value + Math.sin(angle) * b[i]);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class Camera {
  constructor(start) {
    this.start = start;
    this.reset();
  }

  reset(place = this.start) {
    Object.assign(this, place);
  }

  // Right, up and back.
  axes() {
    const [right, up, back] = this.level;
    const level = mixed(back, right, this.azimuth);
    return [
      mixed(right, back, -this.azimuth),
      mixed(up, level, -this.elevation),
      mixed(level, up, this.elevation),
    ];
  }

  eye() {
    return addScaled(this.target, this.axes()[2], this.distance);
  }

  // In pixels. A window of any shape holds all of the picture that the camera was framed for.
  focalLength(width, height) {
    return Math.min(height, width / this.aspect) / (2 * this.slope);
  }

  // A GPU's depths are few, so they span no more than a ball that holds the scene.
  depthRange(radius) {
    const [eye, back] = [this.eye(), this.axes()[2]];
    const centre = eye.reduce((sum, value, i) => sum + value * back[i], 0);
    const least = this.orthographic ? this.near : Math.min(1e-3, this.distance / 20);
    const near = Math.max(centre - radius, least);
    return [near, Math.max(centre, near) + radius];
  }

  orbit(right, up) {
    this.azimuth += right;
    this.elevation = clamp(this.elevation + up, -Math.PI / 2, Math.PI / 2);
  }

  // Turns about the eye.
  look(right, up) {
    const eye = this.eye();
    this.orbit(right, up);
    this.target = addScaled(eye, this.axes()[2], -this.distance);
  }

  // In the scene's units. Up is the scene's, so that rising does not depend on where one looks.
  fly(right, up, forward) {
    const axes = this.axes();
    const moved = addScaled(addScaled(this.target, axes[0], right), this.level[1], up);
    this.target = addScaled(moved, axes[2], -forward);
  }

  // By parts of the distance to the target.
  pan(right, up) {
    const axes = this.axes();
    const moved = addScaled(this.target, axes[0], right * this.distance);
    this.target = addScaled(moved, axes[1], up * this.distance);
  }

  zoom(factor) {
    if (this.flying) {
      this.fly(0, 0, Math.log(factor) / 4);
    } else {
      this.distance = clamp(this.distance / factor, this.start.distance / 1e4, this.start.distance * 1e3);
    }
  }
}
