// Converts three.js cameras to the camera of a view.
import { Matrix4, Vector3 } from 'three/webgpu';

/** @import { Camera, PerspectiveCamera } from 'three/webgpu' */
/** @typedef {{ x: number, y: number, width: number, height: number }} Rectangle */

/**
 * Returns the intersection of `rectangles`, whose width or height is <= 0 if it is empty.
 * @param {Rectangle[]} rectangles
 */
export function intersectRectangles(...rectangles) {
  const [x, y] = [Math.max(...rectangles.map((rectangle) => rectangle.x)), Math.max(...rectangles.map((rectangle) => rectangle.y))];
  return { x, y, width: Math.min(...rectangles.map((rectangle) => rectangle.x + rectangle.width)) - x, height: Math.min(...rectangles.map((rectangle) => rectangle.y + rectangle.height)) - y };
}

/** @type {(fullViewport: Rectangle, visibleViewport: Rectangle) => Matrix4} */
function makeCropMatrix(fullViewport, visibleViewport) {
  const offsetX = (2 * (fullViewport.x - visibleViewport.x) + fullViewport.width) / visibleViewport.width - 1;
  const offsetY = (2 * (fullViewport.y - visibleViewport.y) + fullViewport.height) / visibleViewport.height - 1;
  return new Matrix4().makeScale(fullViewport.width / visibleViewport.width, fullViewport.height / visibleViewport.height, 1).setPosition(offsetX, -offsetY, 0);
}

export class CameraConverter {
  /** @type {WeakMap<Camera, { time: number, position: Vector3, velocities: Vector3[] }>} */
  #histories = new WeakMap();

  /**
   * Returns the median velocity of the last three frames, so that a camera cut does not count as motion.
   * @type {(camera: Camera, position: Vector3, time: number) => Vector3}
   */
  #estimateVelocity(camera, position, time) {
    const history = this.#histories.get(camera) ?? { time, position, velocities: [new Vector3(), new Vector3(), new Vector3()] };
    if (time > history.time) history.velocities = [...history.velocities.slice(1), position.clone().sub(history.position).divideScalar(time - history.time)];
    this.#histories.set(camera, { ...history, time, position });
    const [a, b, c] = history.velocities;
    return a.clone().min(b).max(a.clone().max(b).min(c));
  }

  /**
   * Returns the camera for `visibleViewport`, the part of `fullViewport` that is drawn.
   * @param {Camera} camera
   * @param {{ time: number, fullViewport: Rectangle, visibleViewport: Rectangle, isLogarithmic: boolean }} options
   */
  convert(camera, { time, fullViewport, visibleViewport, isLogarithmic }) {
    const position = new Vector3().setFromMatrixPosition(camera.matrixWorld);
    const { near, far, isPerspectiveCamera } = /** @type {PerspectiveCamera} */ (camera);
    return {
      position,
      velocity: this.#estimateVelocity(camera, position, time),
      view: camera.matrixWorldInverse.elements,
      projection: makeCropMatrix(fullViewport, visibleViewport).multiply(camera.projectionMatrix).elements,
      log_depth: isPerspectiveCamera && isLogarithmic ? { at_zero: near, at_one: far } : undefined,
    };
  }
}
