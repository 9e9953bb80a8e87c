// Keeps a body for each three.js object that has effects or colliders, without keeping the object alive.
import { EmberwakeError } from './error.js';

/** @import { Object3D } from 'three/webgpu' */
/** @import { Body } from './body.js' */

/**
 * An object is present if it belongs to a scene, or to a camera, which three.js updates outside any scene.
 * @type {(object: Object3D) => { root: Object3D, isPresent: boolean, isVisible: boolean }}
 */
export function getObjectState(object) {
  let [root, isVisible] = [object, object.visible];
  while (root.parent) {
    root = root.parent;
    isVisible &&= root.visible;
  }
  return { root, isPresent: 'isScene' in root || 'isCamera' in root, isVisible };
}

export class ObjectBodies {
  #world;
  #isScaled;
  /** @type {WeakMap<Object3D, Body>} */
  #bodies = new WeakMap();
  /** @type {Map<Body, WeakRef<Object3D>>} */
  #objects = new Map();

  /**
   * @param {import('./world.js').World} world
   * @param {boolean} isScaled
   */
  constructor(world, isScaled) {
    this.#world = world;
    this.#isScaled = isScaled;
  }

  /** @param {Object3D} object */
  findBody(object) {
    const body = this.#bodies.get(object);
    return body?.disposed ? undefined : body;
  }

  /** @param {Object3D} object */
  createBody(object) {
    object.updateWorldMatrix(true, false);
    const body = this.#world.addBody({ matrix: object.matrixWorld.elements, scaled: this.#isScaled });
    this.#bodies.set(object, body);
    this.#objects.set(body, new WeakRef(object));
    return body;
  }

  /** Suspends what is attached to hidden and removed objects, and disposes of the bodies of collected ones. */
  update() {
    for (const [body, reference] of this.#objects) {
      const object = reference.deref();
      if (!object) body.dispose();
      if (!object || body.disposed) {
        this.#objects.delete(body);
        continue;
      }
      const { isPresent, isVisible } = getObjectState(object);
      const hasEffects = isPresent && isVisible;
      // A pooled object usually returns at another position.
      if (isPresent > body.hasColliders || hasEffects > body.hasEffects) body.teleport();
      body.enableAttachments(hasEffects, isPresent);
    }
  }

  /** Throws if an object's transform is not finite. */
  checkTransforms() {
    for (const reference of this.#objects.values()) {
      const object = reference.deref();
      if (object?.matrixWorld.elements.every(Number.isFinite) !== false) continue;
      throw new EmberwakeError('invalid', `the transform of '${object.name || object.type}' (id ${object.id}) is not finite`);
    }
  }
}
