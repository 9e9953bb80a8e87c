import { enums } from '../dist/bindings.js';
import { Disposable } from './disposable.js';
import { destroyReleased } from './handles.js';
import { c, isSoftware, loadModule, useModule } from './library.js';
import { makeSceneSource } from './loaded_scene.js';
import { trackCompilation } from './webgpu.js';
import { trimTimings } from './world.js';

useModule(new URL('../dist/stage.wasm', import.meta.url));

/**
 * @typedef {import('../dist/bindings.js').CInput['web_stage_desc'] & import('./loaded_scene.js').SceneOptions & { replaces?: Stage }} StageOptions
 * The new stage reuses the compiled shaders of `replaces`, and disposes of it once the new stage is open.
 */

/** @type {string[]} */
export const debugViews = Object.values(enums.ew_debug_view);
/** @type {string[]} */
export const qualities = Object.values(enums.ew_quality);

/** A whole scene, with its sky, ground, bodies and post-processing, as the command line draws it. */
export class Stage extends Disposable {
  #address;

  /**
   * @private
   * @param {number} address
   * @param {import('../dist/bindings.js').COutput['ew_debug_legend']} legend
   */
  constructor(address, legend) {
    super(undefined, () => destroyReleased(() => c.web_stage_close(address)));
    this.#address = address;
    /** @readonly The scene's `time`, at which a still image is rendered. */
    this.time = c.web_stage_get_time(address);
    /** @readonly The legend of the stage's debug view. */
    this.legend = legend;
  }

  /**
   * @param {GPUDevice} device
   * @param {import('./loaded_scene.js').SceneSource} scene
   * @param {StageOptions} [options]
   */
  static async create(device, scene, { name, files, replaces, ...desc } = {}) {
    await loadModule(device);
    const source = await makeSceneSource(scene, { name, files });
    replaces?.assertAlive();
    const previousAddress = replaces ? replaces.#address : 0;
    const [address, compiled] = trackCompilation(() =>
      c.web_stage_open(device, source, { width: 1280, height: 720, quality: 'balanced', software: isSoftware(device), ...desc }, previousAddress));
    const stage = new Stage(address, c.ew_debug_view_legend(desc.debug ?? 'none'));
    replaces?.dispose();
    await compiled.catch((error) => {
      stage.dispose();
      throw error;
    });
    return stage;
  }

  /**
   * Draws and submits a frame.
   * @param {number} time
   * @param {{ around?: number, above?: number, zoom?: number }} [orbit] Yaw and pitch about the camera's target in degrees, and a distance factor.
   * @returns An 'rgba8unorm' texture in sRGB, to copy or sample until the next call.
   */
  draw(time = this.time, { around = 0, above = 0, zoom = 1 } = {}) {
    this.assertAlive();
    c.web_stage_draw(this.#address, time, [around, above, zoom]);
    return c.web_stage_get_texture(this.#address);
  }

  /** With the `timings` option, returns the oldest unread timings, or undefined if none are ready. */
  readTimings() {
    this.assertAlive();
    const timings = c.web_stage_read_timings(this.#address);
    return timings ? trimTimings(timings) : undefined;
  }
}
