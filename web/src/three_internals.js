// All uses of three.js internals. The package's peer version range is the one that the tests run.
import { TSL, ViewportTextureNode } from 'three/webgpu';
import { EmberwakeError } from './error.js';

/** @import { Camera, Light, RenderTarget, Scene, WebGPURenderer } from 'three/webgpu' */
/** @import { Rectangle } from './three_camera.js' */
/**
 * @typedef {{ layer: number, mip_level: number }} Subresource
 *
 * @typedef {object} PassView One camera of a render, with its targets.
 * @property {Camera} camera
 * @property {GPUTexture | undefined} color The resolved color target.
 * @property {GPUTexture | undefined} multisampled
 * @property {GPUTexture | undefined} depth
 * @property {GPUTexture | undefined} emissive
 * @property {Subresource} colorSubresource Of `color` and `emissive`.
 * @property {number} depthLayer
 * @property {number} cameraLayer The camera's index if each camera has its own layer, and otherwise 0.
 * @property {Rectangle} viewport
 * @property {Rectangle} scissor
 *
 * @typedef {object} RenderHooks
 * @property {Scene} scene
 * @property {(lights: Light[]) => void} beforeRender Called after the scene's matrices are updated, with its visible lights.
 * @property {(pass: Pass) => void} beforeTransparent Called after the opaque objects, if there are transparent ones.
 * @property {(pass: Pass) => void} afterTransparent
 * @property {(pass: Pass) => void} afterRender Called after three.js submits the scene, and before its output pass.
 */

/** @type {(renderer: any) => Promise<GPUDevice>} */
export async function getDevice(renderer) {
  if (!renderer?.isWebGPURenderer) {
    throw new EmberwakeError('device', "Emberwake needs a WebGPURenderer, from 'three/webgpu'; it cannot draw with WebGL");
  }
  if (!globalThis.navigator?.gpu) {
    throw new EmberwakeError('device', 'Emberwake needs WebGPU, which this browser does not provide (a page needs https or localhost)');
  }
  await renderer.init();
  if (!renderer.backend.isWebGPUBackend) {
    throw new EmberwakeError('device', 'three.js has fallen back to WebGL, and Emberwake needs WebGPU');
  }
  return renderer.backend.device;
}

/** @type {(renderer: any, target: RenderTarget | null) => GPUTexture} */
export function getTexture(renderer, target) {
  if (!target) return renderer.backend.context.getCurrentTexture();
  renderer.initRenderTarget(target);
  return renderer.backend.get(target.texture).texture;
}

/** @type {(renderer: any, target: RenderTarget | null) => GPUTexture | undefined} */
export const getDepthTexture = (renderer, target) => (target?.depthTexture ? renderer.backend.get(target.depthTexture).texture : undefined);

/**
 * Makes three.js bind `buffer` for `attribute`, which then needs no copy in CPU memory.
 * @type {(renderer: any, attribute: object, buffer: GPUBuffer) => void}
 */
export function setAttributeBuffer(renderer, attribute, buffer) {
  renderer.backend.get(attribute).buffer = buffer;
}

/**
 * Returns a node for a WGSL built-in input that TSL does not expose.
 * @type {(builder: any, name: 'position' | 'sample_mask') => any}
 */
export const getFragmentInput = (builder, name) =>
  name === 'position'
    ? TSL.expression(builder.getBuiltin(name, 'fragCoord', 'vec4<f32>', 'fragment'), 'vec4')
    : TSL.expression(builder.getBuiltin(name, 'sampleMask', 'u32', 'fragment'), 'uint');

/** One render of a scene, while it is in progress. */
export class Pass {
  /** @type {any[]} The arguments of Renderer._renderTransparents. */
  transparentArguments = [[]];
  /** @type {(() => void)[]} To call after the output pass. */
  cleanups = [];
  #renderer;
  #context;

  /**
   * @param {any} renderer
   * @param {any} context
   */
  constructor(renderer, context) {
    this.#renderer = renderer;
    this.#context = context;
    /** @type {RenderTarget | null} */
    this.target = context.renderTarget;
    /** @type {boolean} Each camera of an ArrayCamera has its own layer. Such a pass cannot be interrupted. */
    this.isLayered = Boolean(renderer.backend._isRenderCameraDepthArray(context));
  }

  /** @type {{ object: any, material: any }[]} */
  get transparentItems() {
    return this.transparentArguments[0];
  }

  /** @returns {PassView[]} */
  getViews() {
    const { camera, textures, depthTexture, viewportValue, scissor, scissorValue, activeCubeFace, activeMipmapLevel } = this.#context;
    /** @param {object | null | undefined} texture */
    const getTextureData = (texture) => (texture ? this.#renderer.backend.get(texture) : {});
    const [colorData, depthData] = [textures?.[0], depthTexture].map(getTextureData);
    const emissive = getTextureData(textures?.find((/** @type {any} */ { name }) => name === 'emissive')).texture;
    const pixelRatio = /** @type {any} */ (this.target)?.isPostProcessingRenderTarget ? this.#renderer.getPixelRatio() : 1;
    const isArray = camera.cameras?.length > 0;
    return (isArray ? camera.cameras : [camera]).map((/** @type {any} */ subCamera, /** @type {number} */ index) => {
      const layer = this.isLayered ? index : activeCubeFace;
      const depth = depthData.msaaTextures?.[layer] ?? depthData.texture;
      const viewport = (isArray && !this.isLayered && subCamera.viewport?.clone().multiplyScalar(pixelRatio).floor()) || viewportValue;
      return {
        camera: subCamera,
        color: colorData.texture,
        multisampled: colorData.msaaTextures?.[layer] ?? colorData.msaaTexture,
        depth,
        emissive,
        colorSubresource: { layer: colorData.texture?.depthOrArrayLayers > 1 ? layer : 0, mip_level: activeMipmapLevel },
        depthLayer: depth?.depthOrArrayLayers > 1 ? layer : 0,
        cameraLayer: this.isLayered ? index : 0,
        viewport,
        scissor: scissor ? scissorValue : viewport,
      };
    });
  }

  /**
   * Submits what three.js has drawn so far, then `commands`, and resumes the render pass.
   * @param {GPUCommandBuffer} commands
   */
  interrupt(commands) {
    const { backend } = this.#renderer;
    const context = this.#context;
    const data = backend.get(context);
    const { descriptor, currentPass } = data;
    const occlusion = backend.getOcclusionData(context);
    if (occlusion.lastOcclusionObject?.occlusionTest) {
      currentPass.endOcclusionQuery();
      occlusion.occlusionQueryIndex++;
      occlusion.lastOcclusionObject = null;
    }
    if (data.renderBundles.length > 0) currentPass.executeBundles(data.renderBundles.splice(0));
    currentPass.end();
    backend.device.queue.submit([data.encoder.finish(), commands]);
    for (const attachment of descriptor.colorAttachments) attachment.loadOp = 'load';
    descriptor.depthStencilAttachment.depthLoadOp = 'load';
    if (context.stencil) descriptor.depthStencilAttachment.stencilLoadOp = 'load';
    backend._continueTimestampQuery(descriptor);
    data.encoder = backend.device.createCommandEncoder();
    data.currentPass = data.encoder.beginRenderPass(descriptor);
    backend._resetRenderContextData(data);
    if (context.viewport) backend.updateViewport(context);
    if (context.scissor) backend.updateScissor(context);
  }

  /**
   * Draws the transparent objects again, with variants of their shaders in which the scene behind them is transparent black.
   * @param {(color: any, builder: any) => any} getOutput Is given each material's output node. It must be the same for each call.
   */
  redrawTransparent(getOutput) {
    const renderer = this.#renderer;
    const context = this.#context;
    const { contextNode, _handleObjectFunction: handleObject } = renderer;
    const { occlusionQueryCount } = context;
    const viewportTexture = /** @type {any} */ (ViewportTextureNode.prototype);
    const { generateSnippet } = viewportTexture;
    const variants = shaderVariants.get(getOutput) ?? new WeakMap();
    shaderVariants.set(getOutput, variants);
    /** @type {(node: any, create: () => any) => any} */
    const getVariant = (node, create) => {
      if (variants.get(node)?.version !== node.version) variants.set(node, Object.assign(create(), { version: node.version }));
      return variants.get(node);
    };
    renderer.contextNode = getVariant(contextNode, () => TSL.context({ ...contextNode.getFlowContextData(), getOutput }));
    renderer._handleObjectFunction = (/** @type {any[]} */ ...parameters) => {
      const material = parameters[1];
      const { fragmentNode } = material;
      // A material with a fragmentNode ignores the context's getOutput.
      if (fragmentNode) material.fragmentNode = getVariant(fragmentNode, () => TSL.Fn((builder) => getOutput(fragmentNode, builder))());
      parameters[7] = `emberwake ${parameters[7]}`; // The pass ID, by which three.js caches shaders.
      try {
        handleObject.apply(renderer, parameters);
      } finally {
        if (fragmentNode) material.fragmentNode = fragmentNode;
      }
    };
    viewportTexture.generateSnippet = function (/** @type {unknown[]} */ ...parameters) {
      return this.value.isDepthTexture ? generateSnippet.apply(this, parameters) : 'vec4f()';
    };
    context.occlusionQueryCount = 0;
    try {
      Object.getPrototypeOf(renderer)._renderTransparents.apply(renderer, this.transparentArguments);
    } finally {
      delete viewportTexture.generateSnippet;
      Object.assign(renderer, { contextNode, _handleObjectFunction: handleObject });
      context.occlusionQueryCount = occlusionQueryCount;
    }
  }

  /** Regenerates the mipmaps that three.js generated before effects were drawn. */
  updateMipmaps() {
    for (const texture of this.#context.textures) {
      if (texture.generateMipmaps && texture.mipmapsAutoUpdate) this.#renderer.backend.textureUtils.generateMipmaps(texture);
    }
  }
}

/** @type {WeakMap<object, WeakMap<object, any>>} */
const shaderVariants = new WeakMap();

/** @type {WeakMap<object, Set<RenderHooks>>} */
const hooksByRenderer = new WeakMap();

/**
 * Scene.onBeforeRender is unsuitable because the application can replace it, and onAfterRender runs after the output pass.
 * @param {any} renderer
 */
function patchRenderer(renderer) {
  /** @type {Set<RenderHooks>} */
  const registeredHooks = new Set();
  const { backend, _renderScene: renderScene, _renderTransparents: renderTransparents } = renderer;
  const { beginRender, finishRender } = backend;
  /** @type {{ hooks: RenderHooks[], pass?: Pass }} The innermost render. */
  let current = { hooks: [] };
  /** @type {unknown[]} */
  const errors = [];
  /** @type {(name: Exclude<keyof RenderHooks, 'scene'>, argument?: any) => void} */
  const callHooks = (name, argument = current.pass) => {
    try {
      for (const hooks of current.hooks) hooks[name](argument);
    } catch (error) {
      errors.push(error); // It is rethrown after three.js has restored its state.
    }
  };
  let depth = 0;
  renderer._renderScene = (/** @type {Scene} */ scene, /** @type {unknown[]} */ ...rest) => {
    const outer = current;
    current = { hooks: [...registeredHooks].filter((hooks) => hooks.scene === scene) };
    depth++;
    try {
      const context = renderScene.call(renderer, scene, ...rest);
      if (depth === 1 && errors.length > 0) throw errors.splice(0)[0];
      return context;
    } finally {
      for (const cleanup of current.pass?.cleanups ?? []) cleanup();
      current = outer;
      depth--;
    }
  };
  backend.beginRender = (/** @type {any} */ context) => {
    const scene = current.hooks[0]?.scene;
    if (scene) {
      current.pass = new Pass(renderer, context);
      callHooks('beforeRender', renderer._renderLists.get(scene, context.camera, renderer.lighting).lightsArray);
    }
    beginRender.call(backend, context);
  };
  renderer._renderTransparents = (/** @type {unknown[]} */ ...parameters) => {
    const pass = renderer._currentRenderBundle ? undefined : current.pass;
    if (!pass) return renderTransparents.apply(renderer, parameters);
    pass.transparentArguments = parameters;
    callHooks('beforeTransparent');
    // Without an interruption to copy the opaque depth, transparent objects must leave it unchanged.
    const materials = pass.isLayered && !current.hooks[0].scene.overrideMaterial ? pass.transparentItems.map(({ material }) => material) : [];
    const depthWriters = materials.filter(({ depthWrite }) => depthWrite);
    for (const material of depthWriters) material.depthWrite = false;
    try {
      renderTransparents.apply(renderer, parameters);
      callHooks('afterTransparent');
    } finally {
      for (const material of depthWriters) material.depthWrite = true;
    }
  };
  backend.finishRender = (/** @type {object} */ context) => {
    finishRender.call(backend, context);
    callHooks('afterRender');
  };
  hooksByRenderer.set(renderer, registeredHooks);
  return registeredHooks;
}

/**
 * Registers `hooks`, and returns a function that unregisters them.
 * @type {(renderer: WebGPURenderer, hooks: RenderHooks) => () => void}
 */
export function addRenderHooks(renderer, hooks) {
  const registeredHooks = hooksByRenderer.get(renderer) ?? patchRenderer(renderer);
  registeredHooks.add(hooks);
  return () => registeredHooks.delete(hooks);
}
