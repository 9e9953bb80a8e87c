// Bodies, and the synchronization of bodies with host matrices.
import { structs } from '../dist/bindings.js';
import { Disposable } from './disposable.js';
import { EmberwakeError } from './error.js';
import { c } from './library.js';
import { getHeap, reallocate, rejectValue, wasm } from './memory.js';

/** @import { CInput, COutput } from '../dist/bindings.js' */
/** @typedef {CInput['ew_pose']} Pose Meters, m/s, a quaternion and rad/s. Omitted members default to rest at the origin. */
/**
 * @typedef {object} MatrixTransform
 * @property {ArrayLike<number>} matrix 16 numbers, column-major, from which the body reads its pose and scale at each advance.
 * @property {boolean} [scaled] Otherwise, the matrix's scale at creation counts as 1.
 */

const { size: STRIDE, fields: FIELDS } = structs.web_synced_body;

/** An array of web_synced_body in the module's memory, which one call updates. */
export class TransformSync {
  #address = 0;
  #capacity = 0;
  /** @type {{ matrix: ArrayLike<number>, index: number, isNew: boolean }[]} */
  #items = [];

  /** @type {(id: COutput['ew_body'], matrix: ArrayLike<number>, unitScale: number[]) => { index: number, matrix: ArrayLike<number> }} */
  add(id, matrix, unitScale) {
    const index = this.#items.length;
    if (index === this.#capacity) {
      this.#address = reallocate(this.#address, (2 * index + 1) * STRIDE);
      this.#capacity = 2 * index + 1;
    }
    const item = { matrix, index, isNew: true };
    const address = this.#getAddress(item);
    getHeap().fill(0, address, address + STRIDE);
    new Uint32Array(getHeap().buffer, address + FIELDS.body[0]).set([id.index, id.generation]);
    new Float64Array(getHeap().buffer, address + FIELDS.unit_scale[0], 3).set(unitScale);
    this.#items.push(item);
    this.markTeleport(item);
    return item;
  }

  /** @param {{ index: number }} item */
  #getAddress = ({ index }) => this.#address + index * STRIDE;

  /** @param {{ index: number }} item */
  markTeleport(item) {
    getHeap()[this.#getAddress(item) + FIELDS.teleports[0]] = 1;
  }

  /** @param {{ index: number }} item */
  remove(item) {
    const last = this.#items.pop();
    if (!last || last === item) return;
    getHeap().copyWithin(this.#getAddress(item), this.#getAddress(last), this.#getAddress(last) + STRIDE);
    last.index = item.index;
    this.#items[item.index] = last;
  }

  /** @type {(world: number, now: number, time: number) => void} */
  syncBodies(world, now, time) {
    const doubles = new Float64Array(getHeap().buffer, this.#address, (this.#items.length * STRIDE) / 8);
    let hasNew = false;
    for (const { matrix, index, isNew } of this.#items) {
      for (let i = 0, offset = (index * STRIDE) / 8; i < 15; i++) doubles[offset + i] = matrix[i];
      hasNew ||= isNew;
    }
    // A new body is first teleported to its matrix at the clock's current time, so that it does not move from the origin.
    for (const item of hasNew ? this.#items.filter(({ isNew }) => isNew) : []) {
      c.web_sync_bodies(world, this.#getAddress(item), 1, now);
      item.isNew = false;
    }
    c.web_sync_bodies(world, this.#address, this.#items.length, time);
  }

  /** @type {(position: CInput['ew_vec3'], velocity: CInput['ew_vec3']) => void} */
  shiftOrigin(position, velocity) {
    c.web_shift_synced_bodies(this.#address, this.#items.length, position, velocity);
  }

  free() {
    wasm.free(this.#address);
  }
}

/** A moving frame of reference. Disposing of it also disposes of the bodies, effects and colliders that are attached to it. */
export class Body extends Disposable {
  /** @internal */
  hasEffects = true;
  /** @internal */
  hasColliders = true;
  /** @internal @type {Set<() => void>} Each is called when `hasEffects` or `hasColliders` changes. */
  attachmentListeners = new Set();
  #syncEntry;
  #unitScale;

  /**
   * @param {import('./world.js').World} world
   * @param {Pose | MatrixTransform} transform
   * @param {Body} [parent]
   */
  constructor(world, transform, parent) {
    const matrix = 'matrix' in transform ? transform.matrix : undefined;
    if (matrix && matrix.length !== 16) rejectValue('matrix', '16 numbers', matrix);
    if (matrix && parent) throw new EmberwakeError('invalid', 'a body with a matrix cannot have a parent');
    const id = c.ew_body_create_child(world.address, parent?.id ?? { index: 0, generation: 0 }, { ...c.ew_pose_default(), ...(matrix ? {} : transform) });
    const unitScale = [0, 4, 8].map((i) => (matrix && !('scaled' in transform && transform.scaled) && Math.hypot(matrix[i], matrix[i + 1], matrix[i + 2])) || 1);
    const syncEntry = matrix && world.transformSync.add(id, matrix, unitScale);
    super(parent ?? world, () => {
      if (syncEntry) world.transformSync.remove(syncEntry);
      c.ew_body_destroy(world.address, id);
    });
    /** @readonly */
    this.id = id;
    /** @readonly */
    this.world = world;
    this.#syncEntry = syncEntry;
    this.#unitScale = unitScale;
  }

  /**
   * Scales the positions and shapes of what is attached to a body without a matrix. A negative factor mirrors.
   * @param {CInput['ew_vec3']} scale
   */
  setScale(scale) {
    if (this.#syncEntry) throw new EmberwakeError('invalid', 'a body with a matrix takes its scale from the matrix');
    c.ew_body_set_scale(this.world.address, this.id, scale);
  }

  /**
   * Returns the scale that the body's matrix gives it now.
   * @internal
   */
  getMatrixScale() {
    const { x, y, z } = c.web_get_matrix_scale(Float64Array.from(this.#syncEntry?.matrix ?? []), this.#unitScale);
    return [x, y, z];
  }

  /**
   * @internal
   * @type {(hasEffects: boolean, hasColliders: boolean) => void}
   */
  enableAttachments(hasEffects, hasColliders) {
    if (hasEffects === this.hasEffects && hasColliders === this.hasColliders) return;
    Object.assign(this, { hasEffects, hasColliders });
    for (const listener of this.attachmentListeners) listener();
  }

  /**
   * Sets the body's pose at `time`, which is usually the time of the next advance.
   * @param {number} time
   * @param {Pose} pose
   */
  move(time, pose) {
    c.ew_body_move(this.world.address, this.id, time, { ...c.ew_pose_default(), ...pose });
  }

  /**
   * Like `move`, but emits nothing along the path. A body with a matrix takes no arguments, and teleports at the next advance.
   * @param {number} [time]
   * @param {Pose} [pose]
   */
  teleport(time = this.world.time, pose = {}) {
    this.assertAlive();
    if (this.#syncEntry) this.world.transformSync.markTeleport(this.#syncEntry);
    else c.ew_body_teleport(this.world.address, this.id, time, { ...c.ew_pose_default(), ...pose });
  }
}
