// What a camera need not draw of a level, by the rules of src/view/level.c.
import { bytesOf } from "./data.js";

// As in src/raster/scene.h.
export const [BACKS_DRAWN, BACKS_BY_MATERIAL, BACKS_CULLED] = [0, 1, 2];

// As in <normalis/level.h>. Sizes and places are in words of 32 bits.
const [OUTSIDE, LEAF] = [0xffffffff, 0x80000000];
const [NODE_SIZE, NODE_CHILDREN] = [10, 8];
const [LEAF_SIZE, LEAF_CLUSTER] = [8, 6];
const [GROUP_SIZE, GROUP_CLUSTERS] = [4, 2];

export class Level {
  constructor({ level, origin, scale }) {
    const words = (name) => new Uint32Array(bytesOf(level[name]).buffer);
    const doubles = (name) => new Float64Array(bytesOf(level[name]).buffer);
    Object.assign(this, { origin, scale, rowSize: level.rowSize, rows: bytesOf(level.rows) });
    [this.nodes, this.leaves, this.groups, this.touched] = ["nodes", "leaves", "groups", "touched"].map(words);
    [this.planes, this.low, this.high] = ["nodes", "low", "high"].map(doubles);
    this.leafCount = this.leaves.length / LEAF_SIZE;
  }

  // Null outside.
  leafAt([x, y, z]) {
    let child = this.nodes.length ? 0 : OUTSIDE;
    while (child < LEAF) {
      const [a, b, c, offset] = this.planes.subarray((child * NODE_SIZE) / 2);
      child = this.nodes[child * NODE_SIZE + NODE_CHILDREN + (a * x + b * y + c * z + offset < 0)];
    }
    return child === OUTSIDE ? null : child - LEAF;
  }

  // The camera's leaf, and the rule for backs there.
  locate(camera) {
    const eye = camera.eye().map((value, axis) => this.origin[axis] + this.scale * value);
    const within = !camera.orthographic && eye.every((value, axis) => value >= this.low[axis] && value <= this.high[axis]);
    const leaf = within ? this.leafAt(eye) : null;
    const outdoors = within ? BACKS_BY_MATERIAL : BACKS_CULLED;
    return { leaf, backs: leaf === null ? outdoors : BACKS_DRAWN };
  }

  sees(leaf, group) {
    const row = this.rowSize * this.leaves[leaf * LEAF_SIZE + LEAF_CLUSTER];
    const [first, count] = this.groups.subarray(group * GROUP_SIZE + GROUP_CLUSTERS);
    const clusters = this.touched.subarray(first, first + count);
    return clusters.some((cluster) => (this.rows[row + (cluster >> 3)] >> (cluster & 7)) & 1);
  }
}
