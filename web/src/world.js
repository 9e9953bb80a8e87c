import { Body, TransformSync } from './body.js';
import { Collider, dispatchExchanges } from './collider.js';
import { Disposable } from './disposable.js';
import { Asset, mergeDeep, tokenizeValue } from './document.js';
import { Effect } from './effect.js';
import { EmberwakeError } from './error.js';
import { destroyReleased } from './handles.js';
import { c, isSoftware, loadModule } from './library.js';
import { makeImageDesc, makeMeshDesc, makeSceneSource } from './loaded_scene.js';
import { checkKeys, rejectValue } from './memory.js';
import { trackCompilation } from './webgpu.js';

/** @import { CInput, COutput } from '../dist/bindings.js' */
/** @import { EffectParameters, Scene } from '../dist/parameters.js' */
/**
 * @typedef {Pick<Scene, 'air' | 'gravity' | 'planet' | 'sun' | 'ambient' | 'winds' | 'particle_budget'>} Environment
 * @typedef {COutput['ew_view']['quality']} Quality
 * @typedef {CInput['ew_view']} View
 * @typedef {COutput['ew_timings']} Timings
 *
 * @typedef {object} BaseOptions
 * @property {import('./loaded_scene.js').SceneSource} [scene] A scene to play. It also sets the environment.
 * @property {Scene['hooks']} [hooks] Hooks for a world without a scene. Pass their file in `files`.
 * @property {CInput['ew_coupling_desc']} [coupling]
 * @property {number} [meters_per_unit] The unit of positions, velocities, cameras and shapes. The keys of `set` stay in SI units.
 * @property {boolean} [timings] Times each pass. The device needs the feature 'timestamp-query'.
 * @property {number} [budget] A GPU time budget in milliseconds, which `quality` adapts to. It needs the same feature.
 *
 * @typedef {BaseOptions & Environment & import('./loaded_scene.js').SceneOptions} WorldOptions
 */

const ENVIRONMENT_KEYS = ['air', 'gravity', 'planet', 'sun', 'ambient', 'winds', 'particle_budget'];

export const WORLD_OPTIONS = [...ENVIRONMENT_KEYS, 'scene', 'name', 'files', 'hooks', 'coupling', 'meters_per_unit', 'timings', 'budget'];
/** A browser's readback latency is two or three frames, which this step count covers down to about five frames per second. */
const REACTION_STEPS = 72;
const MAX_VIEW_COUNT = 64;
/** @internal */
export const MAX_SHADOW_MAP_COUNT = 4;

/** @type {WeakMap<GPUDevice, Set<World>>} */
const worldsByDevice = new WeakMap();

/**
 * Returns the live worlds of `device`. The first call registers a handler that notifies them if the device is lost.
 * @param {GPUDevice} device
 */
function getDeviceWorlds(device) {
  const existing = worldsByDevice.get(device);
  const worlds = existing ?? new Set();
  worldsByDevice.set(device, worlds);
  if (!existing) device.lost.then(() => worlds.forEach((world) => c.ew_world_lose_device(world.address)));
  return worlds;
}

/** @param {View['shadow_maps']} maps */
const padShadowMaps = (maps) => (maps && maps.length < MAX_SHADOW_MAP_COUNT ? Array.from({ length: MAX_SHADOW_MAP_COUNT }, (_, i) => maps[i] ?? {}) : maps);

/** @param {Timings} timings */
export const trimTimings = (timings) => ({ ...timings, items: timings.items.slice(0, timings.count) });

/** Effects and their clock. Each frame: advance, draw into your encoder, and submit it. */
export class World extends Disposable {
  /** @type {Quality} The default quality of views. */
  quality = 'balanced';
  /** @type {Timings | undefined} The latest pass timings, with the `timings` or `budget` option. */
  timings;
  /** @internal */
  transformSync = new TransformSync();
  /** @internal @type {Map<string, import('./collider.js').Listeners>} */
  listeners = new Map();

  #device;
  #address;
  #loadedScene;
  #player = 0;
  #timer = 0;
  /** @type {COutput['ew_governor'] | undefined} */
  #governor;
  /** @type {COutput['ew_frame'] | undefined} */
  #frame;
  /** @type {Environment} */
  #environment = {};

  /**
   * @private
   * @param {GPUDevice} device
   * @param {number} loadedScene
   * @param {number} address
   */
  constructor(device, loadedScene, address) {
    super(undefined, () => destroyReleased(() => this.#free()));
    this.#device = device;
    this.#loadedScene = loadedScene;
    this.#address = address;
    getDeviceWorlds(device).add(this);
  }

  /**
   * @param {GPUDevice} device
   * @param {WorldOptions} [options]
   */
  static async create(device, { scene, hooks, name, files, coupling, meters_per_unit = 1, timings, budget, ...environment } = {}) {
    await loadModule(device);
    checkKeys(environment, WORLD_OPTIONS);
    if (scene !== undefined && hooks) throw new EmberwakeError('invalid', 'hooks cannot be combined with scene; set them in the scene');
    const loadedScene = c.web_scene_load(await makeSceneSource(scene ?? { hooks }, { name, files }));
    /** @type {World | undefined} */
    let world;
    try {
      const [address, compiled] = trackCompilation(() => c.web_world_create(device, isSoftware(device), meters_per_unit, loadedScene));
      world = new World(device, loadedScene, address);
      await compiled;
      world.#player = scene === undefined ? 0 : c.web_player_create(world.address, loadedScene);
      if (Object.keys(environment).length > 0) world.set(environment);
      c.ew_world_set_coupling(world.address, { ...world.ledger.coupling, reaction_steps: REACTION_STEPS, ...coupling });
      if (budget !== undefined) world.#governor = c.web_governor_update(c.ew_governor_default(budget), 0);
      if (timings || budget !== undefined) world.#timer = c.web_timer_create(device);
      c.ew_world_set_timer(world.address, world.#timer);
      return world;
    } catch (error) {
      if (world) world.dispose();
      else c.web_scene_free(loadedScene);
      throw error;
    }
  }

  #free() {
    getDeviceWorlds(this.#device).delete(this);
    c.ew_player_destroy(this.#player);
    c.ew_world_destroy(this.#address);
    c.ew_timer_destroy(this.#timer);
    c.web_scene_free(this.#loadedScene);
    this.transformSync.free();
  }

  /** @internal */
  get address() {
    this.assertAlive();
    return this.#address;
  }

  /**
   * @internal
   * @param {Body | undefined} parent
   */
  getBodyId(parent) {
    if (parent !== undefined && !(parent instanceof Body && parent.world === this)) {
      throw new EmberwakeError('invalid', 'parent must be a body of this world');
    }
    return parent?.id;
  }

  /** The clock's time in seconds. */
  get time() {
    return c.ew_world_clock(this.address).time;
  }

  /** The state of the clock, with times in seconds. */
  get clock() {
    return c.ew_world_clock(this.address);
  }

  /** Discards the steps that are waiting for the colliders' listeners. Their particles do not age. */
  dropDebt() {
    c.ew_world_drop_debt(this.address);
  }

  /** @internal */
  get hasPlanet() {
    return Boolean(this.#environment.planet?.radius);
  }

  get counters() {
    return c.ew_world_counters(this.address);
  }

  /** The totals that particles have exchanged with colliders. */
  get ledger() {
    return c.ew_world_ledger(this.address);
  }

  /**
   * Changes the air, gravity, sun or winds, using the keys of a scene.
   * @param {Environment} changes
   */
  set(changes) {
    checkKeys(changes, ENVIRONMENT_KEYS);
    if (this.#player) throw new EmberwakeError('invalid', `this world's scene sets its ${Object.keys(changes)[0]}`);
    const environment = mergeDeep(this.#environment, changes);
    const loadedScene = c.web_scene_load({ name: 'world', tokens: tokenizeValue({ emberwake: 1, ...environment }) });
    try {
      c.web_world_apply_environment(this.address, loadedScene, 'winds' in environment);
    } finally {
      c.web_scene_free(loadedScene);
    }
    this.#environment = environment;
    return this;
  }

  /**
   * Overrides `sun` and `ambient` until the next call to `set`.
   * @param {CInput['ew_lighting']} lighting
   */
  setLighting(lighting) {
    c.ew_world_set_lighting(this.address, { ...c.ew_lighting_default(), ...lighting });
  }

  /**
   * Sets one of the hooks' inputs.
   * @param {string} name
   * @param {number | CInput['ew_vec3']} value
   */
  setInput(name, value) {
    c.ew_world_set_input(this.address, name, typeof value === 'number' ? [value, 0, 0] : value);
  }

  /**
   * Returns the air at `position`, which varies with a planet or a wind profile.
   * @param {CInput['ew_vec3']} position
   */
  getAir(position) {
    return c.ew_world_get_air(this.address, position);
  }

  /**
   * With a `matrix`, the body follows that array. With a `parent`, its poses are relative to that body.
   * @param {import('./body.js').Pose | import('./body.js').MatrixTransform} [transform]
   * @param {Body} [parent]
   */
  addBody(transform = {}, parent = undefined) {
    return new Body(this, transform, parent);
  }

  /**
   * @template {keyof EffectParameters} T
   * @param {{ type: T } & EffectParameters[T] & import('./effect.js').Placement} options The keys of an effect in a scene.
   * @returns {Effect<T>}
   */
  add(options) {
    return new Effect(this, options);
  }

  /** @param {import('./collider.js').ColliderOptions} [options] */
  addCollider(options = {}) {
    return new Collider(this, options);
  }

  /** @param {import('./loaded_scene.js').Image} image */
  createImage(image) {
    return this.#adoptAsset(c.ew_image_create(this.address, makeImageDesc(image)), 'png');
  }

  /** @param {import('./loaded_scene.js').Mesh} mesh */
  createMesh(mesh) {
    return this.#adoptAsset(c.ew_mesh_create(this.address, makeMeshDesc(mesh)), 'mesh');
  }

  /**
   * @param {COutput['ew_asset']} id
   * @param {'png' | 'mesh'} kind
   */
  #adoptAsset(id, kind) {
    return new Asset(this, id, kind, () => c.web_asset_destroy(this.address, id, kind === 'mesh'));
  }

  /**
   * Applies an impulse and heat to physical particles.
   * @param {CInput['ew_blast']} blast Its `time` defaults to the current time.
   */
  blast(blast) {
    c.ew_world_deliver(this.address, this.ledger.delivered + 1, { ...c.web_blast_default(), time: this.time, ...blast }, 1);
  }

  /**
   * Finds the nearest collider along a ray, which by default points straight down.
   * @param {CInput['ew_support_query']} query
   */
  findSupport(query) {
    return c.ew_world_find_support(this.address, { ...c.ew_support_query_default(this.time, [0, 0, 0]), ...query });
  }

  /**
   * Moves the origin to `position`, in the old coordinates, and adds `velocity` to the origin's velocity.
   * @param {CInput['ew_vec3']} position
   * @param {CInput['ew_vec3']} [velocity]
   */
  shiftOrigin(position, velocity = [0, 0, 0]) {
    c.ew_world_shift_origin(this.address, position, velocity);
    this.transformSync.shiftOrigin(position, velocity);
  }

  /**
   * Sets the clock to `time` and removes all particles and trails. With a scene, use `advance`, which can also go backward.
   * @param {number} time
   */
  seek(time) {
    c.ew_world_seek(this.address, time);
  }

  /**
   * Calls the colliders' listeners, then moves the clock to `time` in seconds. First submit all commands that drew the last frame.
   * @param {number} time
   */
  advance(time) {
    if (this.#frame) c.ew_frame_release(this.address, this.#frame);
    this.#frame = undefined;
    this.#readTimer();
    dispatchExchanges(this);
    const now = this.time;
    if (!(time < now)) this.transformSync.syncBodies(this.address, now, time);
    for (let previousSteps; ; ) {
      const isDone = this.#submit((encoder) =>
        this.#player ? c.ew_player_play(this.#player, encoder, time) : c.ew_world_advance(this.address, encoder, time));
      c.ew_world_submitted(this.address);
      const { steps } = c.ew_world_clock(this.address);
      if (isDone || steps === previousSteps) break;
      previousSteps = steps;
    }
    this.#frame = c.ew_world_publish(this.address);
  }

  /** @type {<T>(record: (encoder: GPUCommandEncoder) => T) => T} */
  #submit = (record) => {
    const encoder = this.#device.createCommandEncoder();
    try {
      return record(encoder);
    } finally {
      this.#device.queue.submit([encoder.finish()]);
    }
  };

  #readTimer() {
    if (!this.#timer) return;
    this.#submit((encoder) => c.ew_timer_end_frame(this.#timer, encoder));
    c.ew_timer_submitted(this.#timer);
    for (let timings; (timings = c.ew_timer_read(this.#timer)); ) {
      this.timings = trimTimings(timings);
      this.#governor &&= c.web_governor_update(this.#governor, timings.ms);
      this.quality = this.#governor?.quality ?? this.quality;
    }
  }

  get #lastFrame() {
    if (!this.#frame) throw new EmberwakeError('invalid', 'the world has no frame yet; call advance first');
    return this.#frame;
  }

  /** @param {View} view */
  #applyViewDefaults = (view) => ({ quality: this.quality, exposure: 1, haze: 1, previous_camera: view.camera, ...view, shadow_maps: padShadowMaps(view.shadow_maps) });

  /**
   * Records the last frame's effects over `view.color`, outside any pass of yours.
   * @param {GPUCommandEncoder} encoder
   * @param {View} view
   * @returns Whether any effect was visible.
   */
  draw(encoder, view) {
    c.ew_frame_draw(this.address, this.#lastFrame, encoder, this.#applyViewDefaults(view));
    return c.web_frame_has_drawn(this.address, this.#lastFrame, 1);
  }

  /**
   * Records debris, which writes `view.depth`. `color` is optional.
   * @param {GPUCommandEncoder} encoder
   * @param {View} view
   * @returns Whether any debris was drawn.
   */
  drawOpaque(encoder, view) {
    c.ew_frame_draw_opaque(this.address, this.#lastFrame, encoder, this.#applyViewDefaults(view));
    return c.web_frame_has_drawn(this.address, this.#lastFrame, 1);
  }

  /**
   * Records the shadows of smoke and debris into the shadow map `view.depth`, after your own casters. `view.camera` is the light's.
   * @param {GPUCommandEncoder} encoder
   * @param {View} view
   * @returns Whether anything was drawn.
   */
  drawShadow(encoder, view) {
    c.ew_frame_draw_shadow(this.address, this.#lastFrame, encoder, this.#applyViewDefaults(view));
    return c.web_frame_has_drawn(this.address, this.#lastFrame, 2);
  }

  /**
   * Publishes the frame again if it cannot have `count` more views. Precondition: its views are submitted or discarded.
   * @internal
   * @param {number} count
   */
  reserveViews(count) {
    if (c.web_frame_count_views(this.address, this.#lastFrame) + count <= MAX_VIEW_COUNT) return;
    c.ew_frame_release(this.address, this.#lastFrame);
    this.#frame = c.ew_world_publish(this.address);
  }

  /**
   * Creates the pipelines for `view` now, so that no later frame waits for them.
   * @param {View} view
   * @param {'draw' | 'drawOpaque' | 'drawShadow'} [method] The method that will draw it.
   */
  async prepare(view, method = 'draw') {
    const prepare = { draw: c.ew_world_prepare, drawOpaque: c.ew_world_prepare_opaque, drawShadow: c.ew_world_prepare_shadow }[method];
    if (!prepare) rejectValue('method', 'draw, drawOpaque or drawShadow', method);
    await trackCompilation(() => prepare(this.address, this.#applyViewDefaults(view)))[1];
  }

  /** Returns at most `maxCount` proxy lights for the last frame's emission, brightest first. */
  getLights(maxCount = 8) {
    return c.web_frame_get_lights(this.address, this.#lastFrame, maxCount).lights;
  }
}

/**
 * Returns a perspective camera with +Y up and standard depth, for a view.
 * @param {{ position: CInput['ew_vec3'], target: CInput['ew_vec3'], aspect: number, fov?: number, near?: number, far?: number }} camera
 * `fov` is vertical, in degrees. Precondition: a world has been created.
 */
export const lookAt = ({ position, target, aspect, fov = 40, near = 0.1, far = 1e5 }) =>
  c.ew_camera_look_at(position, target, fov, aspect, near, far);
