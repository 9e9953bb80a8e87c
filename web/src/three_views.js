// Draws a world's frame into each render of a three.js scene.
import { NoToneMapping } from 'three/webgpu';
import { EmberwakeError } from './error.js';
import { CameraConverter, intersectRectangles } from './three_camera.js';
import { ColorFilter, createColorView } from './three_filter.js';
import { FogConverter } from './three_fog.js';
import { getDepthTexture } from './three_internals.js';
import { getShadowCameras } from './three_lights.js';
import { TransparencyCapture } from './three_transparency.js';
import { MAX_SHADOW_MAP_COUNT } from './world.js';

/** @import { Camera, Group, Light, RenderTarget, Scene, WebGPURenderer } from 'three/webgpu' */
/** @import { Pass, PassView } from './three_internals.js' */
/** @import { View, World } from './world.js' */
/**
 * @typedef {object} FrameSettings
 * @property {View} view Members of every view.
 * @property {number} emissionScale
 * @property {Light} [sun]
 * @property {RenderTarget} [postTarget] The target of Effects.render.
 *
 * @typedef {object} PassState
 * @property {(PassView & { view: View })[]} cameras Those that may show an effect.
 * @property {boolean} [hasDebris] It is undefined until debris has been drawn.
 * @property {boolean} [hasFragments]
 */

export class ViewRenderer {
  /** @type {FrameSettings} */
  settings = { view: {}, emissionScale: 1 };
  /** Whether an effect has been drawn since this was last cleared. */
  hasDrawn = false;
  /** The factor by which the color target of the last render has been divided. */
  outputGain = 1;

  #renderer;
  #device;
  #scene;
  #world;
  #group;
  #filter;
  #fog;
  #cameraConverter = new CameraConverter();
  /** @type {TransparencyCapture | undefined} */
  #transparency;
  /** @type {WeakMap<Pass, PassState>} */
  #passStates = new WeakMap();
  /** @type {WeakSet<Camera>} Those whose last view showed an effect. */
  #camerasWithEffects = new WeakSet();
  /** @type {WeakMap<Camera, { map: import('../dist/bindings.js').CInput['ew_shadow_map'], target: RenderTarget | null }>} */
  #shadowMaps = new WeakMap();

  /** @param {{ renderer: WebGPURenderer, device: GPUDevice, scene: Scene, world: World, group: Group }} resources */
  constructor({ renderer, device, scene, world, group }) {
    this.#renderer = renderer;
    this.#device = device;
    this.#scene = scene;
    this.#world = world;
    this.#group = group;
    this.#filter = new ColorFilter(device);
    this.#fog = new FogConverter(renderer, device);
  }

  /**
   * Submits what `record` records if it returns true.
   * @param {(encoder: GPUCommandEncoder) => boolean} record
   */
  #submit(record) {
    this.#world.reserveViews(2);
    const encoder = this.#device.createCommandEncoder({ label: 'emberwake' });
    const hasRecorded = record(encoder);
    if (hasRecorded) this.#device.queue.submit([encoder.finish()]);
    return hasRecorded;
  }

  /** @type {(pass: Pass) => PassState['cameras']} */
  #convertCameras(pass) {
    const { view, emissionScale } = this.settings;
    return pass.getViews().flatMap((source) => {
      const { camera, color, depth, depthLayer, viewport: fullViewport, scissor } = source;
      if (!this.#group.visible || !this.#group.layers.test(camera.layers) || color?.dimension === '3d') return [];
      if (!depth) {
        throw new EmberwakeError('invalid', color ? 'effects need a target with a depth buffer' : 'three.js drew straight to the canvas; give it a tone mapping or sRGB output');
      }
      const viewport = intersectRectangles(fullViewport, scissor, { x: 0, y: 0, width: depth.width, height: depth.height });
      if (viewport.width <= 0 || viewport.height <= 0) return [];
      const options = { time: this.#world.time, fullViewport, visibleViewport: viewport, isLogarithmic: this.#renderer.logarithmicDepthBuffer };
      const geometry = { camera: this.#cameraConverter.convert(camera, options), depth, depth_subresource: { layer: depthLayer }, viewport };
      return { ...source, view: this.#scene.overrideMaterial ? geometry : { ...view, exposure: emissionScale * (view.exposure ?? 1), ...geometry } };
    });
  }

  /** @param {Pass} pass */
  drawShadows(pass) {
    for (const { camera, view, depthLayer } of this.#convertCameras(pass)) {
      this.#shadowMaps.set(camera, { map: { depth: view.depth, camera: view.camera, layer: depthLayer, viewport: view.viewport }, target: pass.target });
      // Smoke casts only into the maps of directional lights, because a point light would cost six more views.
      const method = 'isOrthographicCamera' in camera ? 'drawShadow' : 'drawOpaque';
      if (this.#group.castShadow) this.#submit((encoder) => this.#world[method](encoder, view));
    }
  }

  #getShadowMaps() {
    const { sun } = this.settings;
    if (!sun?.castShadow || !this.#renderer.shadowMap.enabled || !this.#group.receiveShadow) return undefined;
    const maps = getShadowCameras(sun).map((camera) => this.#shadowMaps.get(camera)).filter((entry) => entry && entry.map.depth === getDepthTexture(this.#renderer, entry.target));
    return maps.slice(0, MAX_SHADOW_MAP_COUNT).map((entry) => entry?.map ?? {});
  }

  /**
   * Records a view and discards it, unless its camera's last view showed an effect.
   * @param {PassState['cameras'][number]} source
   */
  #mayShowEffects({ camera, view, color, multisampled, colorSubresource }) {
    if (this.#camerasWithEffects.has(camera)) return true;
    const encoder = this.#device.createCommandEncoder();
    this.#world.reserveViews(2);
    const plainView = { ...view, color: multisampled ?? color, color_subresource: multisampled ? undefined : colorSubresource };
    return this.#world.draw(encoder, plainView) || this.#world.drawOpaque(encoder, plainView);
  }

  /** @param {Pass} pass */
  #getPassState(pass) {
    const needsPasses = pass.transparentItems.length > 0 || this.#scene.fogNode;
    let state = this.#passStates.get(pass);
    if (!state) {
      state = { cameras: this.#convertCameras(pass).filter((source) => !needsPasses || this.#mayShowEffects(source)) };
      state.cameras.forEach(({ camera, view }, i) => (view.fog_volume ??= this.#fog.convert(this.#scene, camera, i, 1)));
      this.#passStates.set(pass, state);
    }
    return state;
  }

  /** @type {(encoder: GPUCommandEncoder, source: PassState['cameras'][number]) => boolean} */
  #drawDebris(encoder, { view, color, multisampled, colorSubresource }) {
    return this.#world.drawOpaque(encoder, { shadow_maps: this.#getShadowMaps(), ...view, color: multisampled ?? color, color_subresource: multisampled ? undefined : colorSubresource });
  }

  /**
   * Draws debris with the opaque objects, and keeps their depth.
   * @param {Pass} pass
   */
  beginTransparent(pass) {
    const state = this.#getPassState(pass);
    const { cameras } = state;
    if (cameras.length === 0) return;
    this.#transparency ??= new TransparencyCapture(this.#renderer, this.#device);
    if (pass.isLayered) return;
    this.#world.reserveViews(cameras.length);
    const encoder = this.#device.createCommandEncoder({ label: 'emberwake' });
    state.hasDebris = cameras.filter((source) => this.#drawDebris(encoder, source)).length > 0;
    const writesDepth = pass.transparentItems.some(({ material }) => material.depthWrite);
    if (writesDepth) {
      const depth = this.#transparency.copyOpaqueDepth(encoder, pass, /** @type {GPUTexture} */ (cameras[0].depth), cameras[0].depthLayer);
      for (const { view } of cameras) Object.assign(view, { depth, depth_subresource: { layer: 0 } });
    }
    if (state.hasDebris || writesDepth) pass.interrupt(encoder.finish());
  }

  /** @param {Pass} pass */
  endTransparent(pass) {
    const state = this.#getPassState(pass);
    const last = state.cameras.at(-1);
    if (!last) return;
    state.hasFragments = true;
    this.#transparency?.captureFragments(pass, /** @type {GPUTexture} */ (last.depth), pass.isLayered ? pass.getViews().length : 1);
  }

  /**
   * Half floats cannot hold bright effects in photometric units. Returns the power of two by which to divide the target,
   * which is 1 unless the exposure of its output can make up for it.
   * @type {(pass: Pass, state: PassState) => number}
   */
  #chooseOutputGain(pass, { cameras }) {
    const { view, emissionScale, postTarget } = this.settings;
    if (emissionScale <= 1 || cameras.length !== 1) return 1;
    const isOutput = pass.target === postTarget || (/** @type {any} */ (pass.target).isPostProcessingRenderTarget && this.#renderer.toneMapping !== NoToneMapping);
    if (!isOutput || view.fog || view.fog_volume || (cameras[0].multisampled && !this.#renderer.autoClear)) return 1;
    return this.#mayShowEffects(cameras[0]) ? 2 ** Math.ceil(Math.log2(emissionScale)) : 1;
  }

  /**
   * Draws the effects over all that three.js has drawn.
   * @param {Pass} pass
   */
  drawEffects(pass) {
    const state = this.#getPassState(pass);
    const [renderer, scene] = [this.#renderer, this.#scene];
    const gain = (this.outputGain = this.#chooseOutputGain(pass, state));
    let hasDrawn = false;
    try {
      for (const source of state.cameras) hasDrawn = this.#drawCamera(pass, state, source) || hasDrawn;
    } finally {
      if (state.hasFragments) this.#transparency?.finishCapture(pass);
    }
    if (hasDrawn && !scene.background && !scene.backgroundNode && renderer.getClearAlpha() < 1) {
      for (const source of state.cameras.slice(0, pass.isLayered ? undefined : 1)) this.#filter.apply(source, 1, gain / this.settings.emissionScale);
    }
    if (hasDrawn) pass.updateMipmaps();
    this.hasDrawn ||= hasDrawn;
    if (gain === 1 || pass.target === this.settings.postTarget) return;
    renderer.toneMappingExposure *= gain;
    pass.cleanups.push(() => {
      renderer.toneMappingExposure /= gain;
      this.#filter.apply(state.cameras[0], gain); // A later render may draw over the target.
    });
  }

  /** @type {(pass: Pass, state: PassState, source: PassState['cameras'][number]) => boolean} */
  #drawCamera(pass, state, source) {
    const { cameras, hasFragments } = state;
    const { camera, view, color, multisampled, emissive, colorSubresource, cameraLayer } = source;
    const gain = this.outputGain;
    /** @param {GPUCommandEncoder} encoder */
    const resolve = (encoder) => {
      if (multisampled) encoder.beginRenderPass({ colorAttachments: [{ view: multisampled.createView(), resolveTarget: createColorView(source), loadOp: 'load', storeOp: 'store' }] }).end();
      return true;
    };
    // Without autoClear, a later render may resolve again and overwrite anything that is only in the resolved color.
    const usesSamples = multisampled && (!this.#renderer.autoClear || (cameras.length > 1 && !pass.isLayered));
    const hasDebris = state.hasDebris ?? this.#submit((encoder) => this.#drawDebris(encoder, source) && resolve(encoder));
    if (gain > 1) {
      this.#filter.apply(source, 1 / gain);
      Object.assign(view, { exposure: Number(view.exposure) / gain, fog_volume: this.#fog.convert(this.#scene, camera, 0, 1 / gain) });
    }
    if (hasFragments && (pass.isLayered || source === cameras[0])) {
      const opaque = { depth: /** @type {GPUTexture} */ (view.depth), depthLayer: view.depth_subresource?.layer ?? 0, cameraLayer };
      const transparency = this.#transparency?.writeLayers(pass, opaque, 1 / gain);
      for (const other of cameras) other.view.transparency = transparency;
    }
    const targets = usesSamples ? { color: multisampled } : { color, emissive, color_subresource: colorSubresource };
    const hasDrawn = this.#submit((encoder) => this.#world.draw(encoder, { shadow_maps: this.#getShadowMaps(), ...view, ...targets }) && (!usesSamples || resolve(encoder)));
    this.#camerasWithEffects[hasDrawn || hasDebris ? 'add' : 'delete'](camera);
    return hasDrawn || hasDebris;
  }

  dispose() {
    for (const resource of [this.#filter, this.#fog, this.#transparency]) resource?.dispose();
  }
}
