import { Disposable } from './disposable.js';
import { destroyReleased } from './handles.js';
import { c, loadModule } from './library.js';

/** @typedef {import('../dist/bindings.js').CInput['ew_post_settings']} PostSettings */

/** Bloom, exposure, a tone map and the conversion to sRGB. It needs no world. */
export class Post extends Disposable {
  #address;

  /**
   * @internal
   * @param {GPUDevice} device
   */
  constructor(device) {
    const address = c.web_post_create(device);
    super(undefined, () => destroyReleased(() => c.ew_post_destroy(address)));
    this.#address = address;
  }

  /** @param {GPUDevice} device */
  static async create(device) {
    await loadModule(device);
    return new Post(device);
  }

  /**
   * @param {GPUCommandEncoder} encoder
   * @param {GPUTexture} scene The input image, in linear HDR.
   * @param {GPUTexture} output A texture of the same size as `scene`, such as a canvas texture.
   * @param {PostSettings} [settings]
   */
  apply(encoder, scene, output, settings = {}) {
    this.assertAlive();
    c.ew_post_apply(this.#address, encoder, { ...c.ew_post_settings_default(), ...settings }, scene, output);
  }
}
