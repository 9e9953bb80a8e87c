// Defines in Node the browser globals that WebGPU and three.js need, backed by Dawn.
import { create, globals } from 'webgpu';

/** @param {string[]} [options] Dawn options, such as 'adapter=NAME'. */
export function installDawn(options = []) {
  if (navigator.gpu) return;
  Object.assign(globalThis, globals, { self: { requestAnimationFrame: () => 0, cancelAnimationFrame: () => {} } });
  Object.defineProperty(navigator, 'gpu', { value: create(options), configurable: true });
}

/**
 * Returns a mock canvas whose texture is never presented.
 * @type {(width: number, height: number) => HTMLCanvasElement}
 */
export function createCanvas(width, height) {
  /** @type {GPUCanvasConfiguration} */
  let configuration;
  /** @type {GPUTexture | undefined} */
  let texture;
  const context = {
    /** @param {GPUCanvasConfiguration} requested */
    configure: (requested) => (configuration = requested),
    unconfigure() {},
    getCurrentTexture() {
      const { device, format, usage = GPUTextureUsage.RENDER_ATTACHMENT } = configuration;
      if (texture?.width !== canvas.width || texture.height !== canvas.height) {
        texture = device.createTexture({ size: [canvas.width, canvas.height], format, usage });
      }
      return texture;
    },
  };
  const canvas = { width, height, style: {}, addEventListener() {}, getContext: () => context };
  return /** @type {any} */ (canvas);
}
