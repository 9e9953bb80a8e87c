/// <reference types="@webgpu/types" preserve="true" />
import { EventDispatcher, HalfFloatType, NoToneMapping, RenderTarget, Vector2 } from 'three/webgpu';
import { COLLIDER_OPTIONS, SHAPES } from './collider.js';
import { EmberwakeError } from './error.js';
import { checkKeys, rejectValue } from './memory.js';
import { Post } from './post.js';
import { EnvironmentProbe } from './three_environment.js';
import { getBodyMesh, meshOf } from './three_geometry.js';
import { getDevice, getTexture, addRenderHooks } from './three_internals.js';
import { ProxyLights, convertLighting, findSun, getEmissionScale, isDirectional } from './three_lights.js';
import { ObjectBodies, getObjectState } from './three_objects.js';
import { ViewRenderer } from './three_views.js';
import { WORLD_OPTIONS, World } from './world.js';

export { meshOf };

/** @import { BufferGeometry, Camera, Light, Object3D, Scene, WebGPURenderer } from 'three/webgpu' */
/** @import { EffectParameters } from '../dist/parameters.js' */
/** @import { Amounts, ColliderOptions, Hit } from './collider.js' */
/**
 * @typedef {object} Events
 * @property {Hit & { object: Object3D }} hit
 * @property {Amounts & { object: Object3D, due: number }} reaction
 */

/**
 * Emberwake in one three.js scene. It draws whenever the renderer draws that scene.
 * @extends {EventDispatcher<Events>}
 */
export class Effects extends EventDispatcher {
  /** @type {Pick<import('./world.js').View, 'debug' | 'haze' | 'exposure' | 'fog' | 'fog_volume' | 'aerial_perspective'>} Options that apply to every view. */
  view = {};
  /** @type {Light | null | undefined} The sun for smoke and debris, by default the brightest visible directional light. */
  sun;
  /** @type {Light | null | undefined} The ambient light, by default all other lights without a position, and the environment. If both are null, the world's lighting applies. */
  sky;
  /** @type {Pick<import('../dist/bindings.js').CInput['ew_lighting'], 'up' | 'sky' | 'is_uniform'>} Further members of the lighting that is derived from the scene. */
  lighting = {};
  /** @type {number | undefined} The radiance that a brightness of 1 stands for. By default it follows the exposure of the tone mapping. */
  emissionScale;

  #renderer;
  #scene;
  #device;
  #removeHooks;
  #hasScene;
  #objects;
  #views;
  #environment;
  #pendingTime = 0;
  #needsAdvance = true;
  #hasFrame = false;
  /** Until the scene has had a light, the world's own lighting applies. */
  #hasHadLight = false;
  /** It is noted before each frame, because a RenderPipeline disables tone mapping while it renders the scene. */
  #hasToneMapping;
  /** @type {number | undefined} The exposure of `render`, while it runs. */
  #postExposure;
  /** @type {{ post: Post, target: RenderTarget } | undefined} */
  #postResources;

  /**
   * @private
   * @param {WebGPURenderer} renderer
   * @param {Scene} scene
   * @param {{ device: GPUDevice, world: World, lights: number, scaled: boolean, options: import('./world.js').WorldOptions }} resources
   */
  constructor(renderer, scene, { device, world, lights, scaled, options }) {
    super();
    /** @readonly The world, for air, blasts, images and everything else that does not involve three.js. */
    this.world = world;
    /** @readonly The PointLights that effects cast. Its `visible`, `layers`, `castShadow` and `receiveShadow` apply to the effects. */
    this.group = new ProxyLights(lights);
    this.#renderer = renderer;
    this.#scene = scene.add(this.group);
    this.#device = device;
    this.#objects = new ObjectBodies(world, scaled);
    this.#views = new ViewRenderer({ renderer, device, scene, world, group: this.group });
    this.#environment = new EnvironmentProbe(renderer);
    this.#hasToneMapping = renderer.toneMapping !== NoToneMapping;
    this.#hasScene = options.scene !== undefined;
    if (this.#hasScene || options.sun || options.ambient) this.sun = this.sky = null;
    const isColorPass = () => this.#hasFrame && !scene.overrideMaterial;
    this.#removeHooks = addRenderHooks(renderer, {
      scene,
      beforeRender: (sceneLights) => {
        this.#views.settings.view = this.view;
        if (this.#needsAdvance && !scene.overrideMaterial) this.#advance(sceneLights);
      },
      beforeTransparent: (pass) => isColorPass() && this.#views.beginTransparent(pass),
      afterTransparent: (pass) => isColorPass() && this.#views.endTransparent(pass),
      afterRender: (pass) => {
        if (isColorPass()) this.#views.drawEffects(pass);
        else if (this.#hasFrame && 'isShadowPassMaterial' in Object(scene.overrideMaterial)) this.#views.drawShadows(pass);
      },
    });
  }

  /**
   * @param {WebGPURenderer} renderer
   * @param {Scene} scene
   * @param {import('./world.js').WorldOptions & { lights?: number, scaled?: boolean }} [options] `lights` is 4 by default, and at most 256.
   * With `scaled`, positions on an object are in its local coordinates, instead of in world units along its axes.
   */
  static async create(renderer, scene, { lights = 4, scaled = false, ...options } = {}) {
    const device = await getDevice(renderer);
    if (!scene?.isScene) rejectValue('scene', 'a three.js Scene', scene);
    if (!Number.isInteger(lights) || lights < 0 || lights > 256) rejectValue('lights', 'from 0 to 256', lights);
    checkKeys(options, [...WORLD_OPTIONS, 'lights', 'scaled']);
    if (typeof scaled !== 'boolean') rejectValue('scaled', 'true or false', scaled);
    const effects = new Effects(renderer, scene, { device, world: await World.create(device, options), lights, scaled, options });
    if (effects.sky === undefined) await effects.#environment.update(scene, false);
    return effects;
  }

  /**
   * Returns the body that is synchronized with `object`, and creates it on first use.
   * @param {Object3D} object
   */
  bodyOf(object) {
    if (!object?.isObject3D) rejectValue('object', 'an Object3D', object);
    return this.#objects.findBody(object) ?? this.#objects.createBody(object);
  }

  /**
   * Call this when `object` moves discontinuously, so that effects on it and its children leave no streak.
   * @param {Object3D} object
   */
  teleport(object) {
    object.traverse((child) => this.#objects.findBody(child)?.teleport());
  }

  /**
   * Disposes of every effect and collider on an object and its children.
   * @param {Object3D} object
   */
  detach(object) {
    object.traverse((child) => this.#objects.findBody(child)?.dispose());
  }

  /**
   * Attaches an effect to `object`. It is off while the object is hidden or removed from the scene.
   * @template {keyof EffectParameters} T
   * @param {Object3D} object
   * @param {{ type: T } & EffectParameters[T] & { hull?: BufferGeometry | Object3D }} parameters A re-entry's hull is by default the object's meshes.
   * @returns {import('./effect.js').Effect<T>}
   */
  attach(object, { hull, ...parameters }) {
    const parent = this.bodyOf(object);
    if ('parent' in parameters) throw new EmberwakeError('invalid', "an attached effect's parent is its object");
    const shape = hull ?? (parameters.type === 'reentry' ? object : undefined);
    return this.world.add(/** @type {any} */ ({ ...parameters, parent, hull: shape && getBodyMesh(shape, object, parent) }));
  }

  /**
   * Attaches a collider to `object`. By default, its shape is a copy of the object's current meshes.
   * @param {Object3D} object
   * @param {Omit<ColliderOptions, 'parent' | 'onHit' | 'onReaction'> & { geometry?: BufferGeometry, plane?: boolean, events?: boolean }} [options]
   * With `events`, this dispatches each 'hit', and each step's 'reaction'.
   */
  addCollider(object, { geometry, plane, events, ...options } = {}) {
    const parent = this.bodyOf(object);
    checkKeys(options, [...COLLIDER_OPTIONS.filter((key) => !key.startsWith('on')), 'geometry', 'plane', 'events']);
    const shapes = [plane || undefined, geometry, ...SHAPES.map((key) => options[key])].filter((shape) => shape !== undefined);
    if (shapes.length > 1) throw new EmberwakeError('invalid', `a collider takes only one of plane, geometry, ${SHAPES.join(', ')}`);
    const hasZNormal = plane && /^(Plane|Circle)Geometry$/.test(/** @type {any} */ (object).geometry?.type);
    return this.world.addCollider({
      ...(hasZNormal && { rotation: [1, 0, 0, 1] }),
      ...((geometry || shapes.length === 0) && { mesh: getBodyMesh(geometry ?? object, object, parent) }),
      ...options,
      parent,
      ...(events && this.#createListeners(new WeakRef(object))),
    });
  }

  /** @type {(reference: WeakRef<Object3D>) => import('./collider.js').Listeners} */
  #createListeners(reference) {
    /** @param {any} event */
    const dispatch = (event) => reference.deref() && this.dispatchEvent({ ...event, object: reference.deref() });
    return { onHit: (hit) => dispatch({ type: 'hit', ...hit }), onReaction: (amounts, due) => dispatch({ type: 'reaction', due, ...amounts }) };
  }

  /**
   * Call this before each frame's renders, with 0 while paused. The work is done at the next render.
   * @param {number} delta Seconds. It may be negative only with a scene.
   */
  update(delta) {
    this.world.assertAlive();
    if (!Number.isFinite(delta) || (delta < 0 && !this.#hasScene)) rejectValue('delta', 'a non-negative number of seconds', delta);
    this.#pendingTime += delta;
    this.#needsAdvance = true;
    this.#hasToneMapping = this.#renderer.toneMapping !== NoToneMapping;
    if (this.sky === undefined) this.#environment.update(this.#scene, this.#views.hasDrawn);
    this.#views.hasDrawn = false;
  }

  /**
   * Lights the world as the scene is lit, in units of `emissionScale`, and returns the sun.
   * @type {(sceneLights: Light[], emissionScale: number) => Light | undefined}
   */
  #applyLighting(sceneLights, emissionScale) {
    /** @param {Light | null} light */
    const keepIfVisible = (light) => (light && getObjectState(light).isVisible ? light : undefined);
    const sun = this.sun === undefined ? findSun(sceneLights) : keepIfVisible(this.sun);
    const lights = this.sky === undefined ? sceneLights.filter((light) => !('distance' in light) && (this.sun !== null || !isDirectional(light))) : [keepIfVisible(this.sky)].filter(Boolean);
    const environment = this.sky === undefined ? this.#environment.getHarmonics(this.#scene)?.clone().scale(this.#scene.environmentIntensity) : undefined;
    this.#hasHadLight ||= Boolean(this.sun || this.sky || sun || lights.length > 0 || environment);
    if (this.#hasHadLight && (this.sun !== null || this.sky !== null)) {
      const hasPlanet = this.world.hasPlanet || Boolean(this.lighting.sky);
      this.world.setLighting({ ...convertLighting({ sun, lights, environment, gain: 1 / emissionScale, hasPlanet }), ...this.lighting });
    }
    return sun;
  }

  /** @param {Light[]} sceneLights */
  #advance(sceneLights) {
    this.#hasFrame = false;
    const exposure = this.#postExposure ?? (this.#hasToneMapping ? this.#renderer.toneMappingExposure : 1);
    // A program that sets the exposure of the view has converted the units itself.
    const emissionScale = this.emissionScale ?? (this.view.exposure === undefined ? getEmissionScale(exposure) : 1);
    if (!(emissionScale >= 1e-9 && emissionScale <= 1e9)) rejectValue('emissionScale', 'from 1e-9 to 1e9', emissionScale);
    Object.assign(this.#views.settings, { emissionScale, sun: this.#applyLighting(sceneLights, emissionScale) });
    this.#objects.update();
    const time = this.world.time + this.#pendingTime;
    this.#pendingTime = 0;
    try {
      this.world.advance(time);
    } catch (error) {
      this.#objects.checkTransforms();
      throw error;
    }
    this.group.update(this.world, emissionScale);
    this.#needsAdvance = false;
    this.#hasFrame = true;
  }

  /**
   * Replaces renderer.render, using Emberwake's bloom and tone mapping instead of three's. It fills the whole target.
   * @param {Camera} camera
   * @param {import('./post.js').PostSettings} [settings]
   */
  render(camera, settings) {
    this.world.assertAlive();
    if (!camera?.isCamera) rejectValue('camera', 'a three.js Camera', camera);
    const renderer = this.#renderer;
    const output = renderer.getRenderTarget();
    const { width, height } = output ?? renderer.getDrawingBufferSize(new Vector2());
    const { post, target } = (this.#postResources ??= {
      post: new Post(this.#device),
      target: new RenderTarget(width, height, { type: HalfFloatType, samples: renderer.samples, stencilBuffer: renderer.stencil }),
    });
    target.setSize(width, height);
    const exposure = (this.#postExposure = settings?.exposure ?? 1);
    this.#views.settings.postTarget = target;
    renderer.setRenderTarget(target);
    try {
      renderer.render(this.#scene, camera);
    } finally {
      renderer.setRenderTarget(output);
      this.#postExposure = undefined;
    }
    const { outputGain } = this.#views;
    const encoder = this.#device.createCommandEncoder({ label: 'emberwake post' });
    post.apply(encoder, getTexture(renderer, target), getTexture(renderer, output), outputGain === 1 ? settings : { ...settings, exposure: exposure * outputGain });
    this.#device.queue.submit([encoder.finish()]);
  }

  dispose() {
    this.#removeHooks();
    this.group.removeFromParent();
    this.#views.dispose();
    this.#environment.dispose();
    this.#postResources?.post.dispose();
    this.#postResources?.target.dispose();
    this.world.dispose();
  }
}
