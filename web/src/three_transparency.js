// Converts the transparent objects of a three.js render to the layers of a view. They are drawn a second time, and each
// fragment is appended to its pixel's linked list (Yang et al., "Real-Time Concurrent Linked List Construction on the GPU",
// 2010). A kernel then copies each list to the layers.
import { AdditiveBlending, CustomBlending, MultiplyBlending, NoBlending, OneFactor, StorageBufferAttribute, SubtractiveBlending, TSL, Vector3 } from 'three/webgpu';
import { createBindGroup } from './three_filter.js';
import { getFragmentInput, setAttributeBuffer } from './three_internals.js';

/** @import { RenderTarget, WebGPURenderer } from 'three/webgpu' */
/** @import { Pass } from './three_internals.js' */
/**
 * @typedef {object} TargetState
 * @property {GPUTexture} [opaqueDepth]
 * @property {GPUTexture} [color]
 * @property {GPUTexture} [depth]
 * @property {number} fragmentsPerPixel As last read back.
 * @property {number} [measuredLayerCount] One more than the greatest count that was read back.
 * @property {number} spareLayerCount The estimate of the layer count at that time, minus `measuredLayerCount`.
 */

const MAX_LAYER_COUNT = 16;
/** A larger target is sampled at every second pixel, or more sparsely. */
const MAX_PIXEL_COUNT = 6e5;
// The buffer holds 32-bit words: the fragment count, and each pixel's first fragment. A fragment
// follows at 4 times its index, as red and green, blue and alpha, depth, and the index of the next fragment or 0.
const HEADER_WORD_COUNT = 1;
const FIRST_FRAGMENT = 2 ** 18;
const END_FRAGMENT = 2 ** 22;

/**
 * `grid` is the pixel stride, the camera layer, the layer count and the gain. A list that fits is copied in its own order. In a
 * longer one, the adjacent fragments with the minimum relative distance, weighted by their visibility, are merged.
 * @type {(isMultisampled: boolean, isReversed: boolean) => string}
 */
const makeLayerShader = (isMultisampled, isReversed) => `
@group(0) @binding(0) var<storage> words: array<vec4u>;
@group(0) @binding(1) var opaque: texture_depth_${isMultisampled ? 'multisampled_' : ''}2d;
@group(0) @binding(2) var colors: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(3) var depths: texture_storage_2d_array<r32float, read_write>;
@group(0) @binding(4) var<uniform> grid: vec4u;
@group(0) @binding(5) var<storage, read_write> max_count: atomic<u32>;
fn flip(depth: f32) -> f32 { return ${isReversed ? '' : '1 - '}depth; }
fn get_nearness(fragment: vec4u) -> f32 { return flip(bitcast<f32>(fragment.z)); }
fn get_color(fragment: vec4u) -> vec4f { return vec4f(unpack2x16float(fragment.x), unpack2x16float(fragment.y)); }
fn store_layer(cell: vec2u, layer: u32, color: vec4f, nearness: f32) {
  textureStore(colors, cell, layer, vec4f(color.rgb * bitcast<f32>(grid.w), color.a));
  textureStore(depths, cell, layer, vec4f(flip(nearness)));
}
fn merge_layers(cell: vec2u, head: u32, limit: f32) {
  var color: array<vec4f, ${MAX_LAYER_COUNT + 1}>;
  var nearness: array<f32, ${MAX_LAYER_COUNT + 1}>;
  var count = 0u;
  for (var index = head; index > 0; index = words[index].w) {
    let z = get_nearness(words[index]);
    if z <= limit { continue; }
    var i = count;
    for (; i > 0 && nearness[i - 1] < z; i--) { color[i] = color[i - 1]; nearness[i] = nearness[i - 1]; }
    color[i] = get_color(words[index]);
    nearness[i] = z;
    if count < grid.z { count++; continue; }
    var min_cost = 2.0;
    var transmittance = 1.0;
    for (var j = 0u; j < count; j++) {
      let cost = transmittance * (1 - nearness[j + 1] / nearness[j]);
      if cost < min_cost { min_cost = cost; i = j; }
      transmittance *= 1 - color[j].a;
    }
    let back = (1 - color[i].a) * color[i + 1];
    color[i] += back;
    nearness[i] = mix(nearness[i], nearness[i + 1], back.a / (color[i].a + 1e-9));
    for (i++; i < count; i++) { color[i] = color[i + 1]; nearness[i] = nearness[i + 1]; }
  }
  for (var i = 0u; i < count; i++) { store_layer(cell, i, color[i], nearness[i]); }
}
@compute @workgroup_size(8, 8) fn write_layers(@builtin(global_invocation_id) id: vec3u) {
  let size = textureDimensions(colors);
  if any(id.xy >= size) { return; }
  let word = ${HEADER_WORD_COUNT} + (grid.y * size.y + id.y) * size.x + id.x;
  let head = words[word / 4][word % 4];
  let limit = flip(textureLoad(opaque, id.xy * grid.x, 0));
  var count = 0u;
  for (var index = head; index > 0;) {
    let fragment = words[index];
    index = fragment.w;
    if get_nearness(fragment) <= limit { continue; }
    if count < grid.z { store_layer(id.xy, count, get_color(fragment), get_nearness(fragment)); }
    count++;
  }
  if count > atomicLoad(&max_count) { atomicMax(&max_count, count); }
  for (var i = min(count, grid.z); i < textureNumLayers(depths) && textureLoad(depths, id.xy, i).x != flip(0); i++) { store_layer(id.xy, i, vec4f(), 0); }
  if count > grid.z { merge_layers(id.xy, head, limit); }
}`;

// The node types of TSL are too narrow for code that handles every material.
const tsl = /** @type {any} */ (TSL);

/**
 * Returns the light that a fragment adds to the target, and the fraction of the target that it hides.
 * @type {(output: any, material: any) => any}
 */
function premultiplyOutput({ rgb, a }, material) {
  const { blending, blendSrc, blendDst, transparent, backdropNode, backdropAlphaNode } = material;
  const isCustom = blending === CustomBlending;
  const mean = rgb.dot(tsl.vec3(1 / 3));
  if (blending === MultiplyBlending) return tsl.vec4(0, 0, 0, a.sub(mean));
  if (blending === SubtractiveBlending) return tsl.vec4(0, 0, 0, mean);
  // The alpha of a transmissive material includes its transmission, which does not attenuate its own light.
  const isTransmissive = material.transmission > 0 || material.transmissionNode;
  const isPremultiplied = material.premultipliedAlpha || (isCustom && blendSrc === OneFactor) || !transparent || blending === NoBlending;
  const color = isPremultiplied ? rgb : rgb.mul(isTransmissive ? tsl.materialOpacity : a);
  if (blending === AdditiveBlending || (isCustom && blendDst === OneFactor)) return tsl.vec4(color, 0);
  const opacity = blending === NoBlending && !isTransmissive ? tsl.float(1) : a;
  return tsl.vec4(color, backdropNode ? opacity.mul(tsl.oneMinus(backdropAlphaNode ?? 1)) : opacity);
}

/** @type {(builder: any) => any} */
function getFragmentDepth(builder) {
  const { material, renderer, camera } = builder;
  if (!material.depthTest) return tsl.float(Number(renderer.reversedDepthBuffer));
  if (material.depthNode) return tsl.float(material.depthNode);
  const isLogarithmic = renderer.logarithmicDepthBuffer && !camera.isOrthographicCamera;
  return isLogarithmic ? tsl.viewZToLogarithmicDepth(tsl.positionView.z, tsl.cameraNear, tsl.cameraFar) : getFragmentInput(builder, 'position').z;
}

export class TransparencyCapture {
  #renderer;
  #device;
  /** @type {Record<string, GPUBuffer>} */
  #buffers;
  #words;
  /** The pixel stride, the width of the layers, and the pixel count of one camera's layer or 0. */
  #grid = tsl.uniform(new Vector3()).setGroup(tsl.renderGroup);
  /** @type {GPUComputePipeline[]} */
  #pipelines = [];
  /** @type {Map<RenderTarget, TargetState>} */
  #states = new Map();
  #current = { width: 0, height: 0, stride: 1, layerCount: 0, layerEstimate: 0, pixelCount: 0 };

  /**
   * @param {WebGPURenderer} renderer
   * @param {GPUDevice} device
   */
  constructor(renderer, device) {
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    this.#renderer = renderer;
    this.#device = device;
    this.#buffers = {
      words: device.createBuffer({ size: 16 * END_FRAGMENT, usage: STORAGE | COPY_SRC | COPY_DST }),
      grid: device.createBuffer({ size: 16, usage: UNIFORM | COPY_DST }),
      maxCount: device.createBuffer({ size: 4, usage: STORAGE | COPY_SRC | COPY_DST }),
      readback: device.createBuffer({ size: 8, usage: MAP_READ | COPY_DST }),
    };
    const attribute = new StorageBufferAttribute(new Uint32Array(1), 1);
    setAttributeBuffer(renderer, attribute, this.#buffers.words);
    this.#words = tsl.storage(attribute, 'uint', 0).toAtomic();
  }

  /** @param {{ target: RenderTarget }} event */
  #releaseTarget = ({ target }) => {
    const { opaqueDepth, color, depth } = this.#states.get(target) ?? {};
    for (const texture of [opaqueDepth, color, depth]) texture?.destroy();
    this.#states.delete(target);
    target.removeEventListener('dispose', this.#releaseTarget);
  };

  /** @param {Pass} pass */
  #getState(pass) {
    const target = /** @type {RenderTarget} */ (pass.target);
    const state = this.#states.get(target) ?? { fragmentsPerPixel: 0, spareLayerCount: 0 };
    this.#states.set(target, state);
    target.addEventListener('dispose', this.#releaseTarget);
    return state;
  }

  /**
   * Returns `texture` if it suits `descriptor`, and otherwise replaces it.
   * @type {(texture: GPUTexture | undefined, descriptor: GPUTextureDescriptor & { size: number[] }) => GPUTexture}
   */
  #reserveTexture(texture, descriptor) {
    const { size: [width, height, layerCount = 1], format, sampleCount = 1 } = descriptor;
    const spareCount = (texture?.depthOrArrayLayers ?? 0) - layerCount;
    if (texture?.width === width && texture.height === height && spareCount >= 0 && spareCount <= 4 && texture.format === format && texture.sampleCount === sampleCount) return texture;
    texture?.destroy();
    return this.#device.createTexture(descriptor);
  }

  /**
   * Records a copy of the depth, which transparent objects are about to overwrite, and returns the copy.
   * @type {(encoder: GPUCommandEncoder, pass: Pass, depth: GPUTexture, layer: number) => GPUTexture}
   */
  copyOpaqueDepth(encoder, pass, depth, layer) {
    const state = this.#getState(pass);
    const { width, height, format, sampleCount, usage } = depth;
    state.opaqueDepth = this.#reserveTexture(state.opaqueDepth, { size: [width, height], format, sampleCount, usage });
    encoder.copyTextureToTexture({ texture: depth, origin: [0, 0, layer] }, { texture: state.opaqueDepth }, [width, height]);
    return state.opaqueDepth;
  }

  /** @type {(output: any, builder: any) => any} */
  #appendFragment = (output, builder) => {
    const { If, atomicAdd, atomicFunc, atomicStore, packHalf2x16, uint, uvec2, uvec3, vec4 } = tsl;
    const color = premultiplyOutput(vec4(output.isOutputStructNode ? output.members[0] : output).toVar(), builder.material).clamp(0, vec4(6e4, 6e4, 6e4, 1)).toVar();
    const depth = getFragmentDepth(builder).toVar();
    const pixel = uvec2(getFragmentInput(builder, 'position').xy).toVar();
    const grid = uvec3(this.#grid).toVar();
    const cell = pixel.div(grid.x).toVar();
    const firstHead = builder.camera.cameras?.length > 0 ? tsl.cameraIndex.mul(grid.z).toVar() : uint(0);
    // With MSAA, only one of the triangles that share a pixel covers its first sample.
    const isSampled = cell.mul(grid.x).equal(pixel).all().and(getFragmentInput(builder, 'sample_mask').bitAnd(1).equal(1));
    If(isSampled.and(color.dot(vec4(1)).greaterThan(builder.material.colorWrite ? 1e-3 : 1e9)), () => {
      const index = atomicAdd(this.#words.element(0), 1).add(FIRST_FRAGMENT).toVar();
      If(index.lessThan(END_FRAGMENT), () => {
        const head = this.#words.element(cell.y.mul(grid.y).add(cell.x).add(firstHead).add(HEADER_WORD_COUNT));
        const next = atomicFunc('atomicExchange', head, index).toVar();
        [packHalf2x16(color.rg), packHalf2x16(color.ba), tsl.floatBitsToUint(depth), next].forEach((word, i) => {
          atomicStore(this.#words.element(index.mul(4).add(i)), word);
        });
      });
    });
    tsl.Discard();
    return output;
  };

  /**
   * Records the fragments of the transparent objects, in the render pass of three.js.
   * @type {(pass: Pass, depth: GPUTexture, cameraLayerCount: number) => void}
   */
  captureFragments(pass, { width: fullWidth, height: fullHeight }, cameraLayerCount) {
    const state = this.#getState(pass);
    // A front and a back face for each instance. The readback of an earlier frame corrects it.
    const layerEstimate = pass.transparentItems.reduce((sum, { object }) => sum + (object.isPoints ? MAX_LAYER_COUNT : 2 * (object.instanceCount ?? object.count ?? 1)), 0);
    const maxPixelCount = Math.min(MAX_PIXEL_COUNT, (0.75 * (END_FRAGMENT - FIRST_FRAGMENT)) / state.fragmentsPerPixel);
    const stride = Math.ceil(Math.sqrt((fullWidth * fullHeight * cameraLayerCount) / maxPixelCount));
    const [width, height] = [Math.ceil(fullWidth / stride), Math.ceil(fullHeight / stride)];
    const layerCount = Math.min(MAX_LAYER_COUNT, Math.max(2, layerEstimate - state.spareLayerCount, state.measuredLayerCount ?? 0));
    this.#current = { width, height, stride, layerCount, layerEstimate, pixelCount: width * height * cameraLayerCount };
    this.#grid.value.set(stride, width, pass.isLayered ? width * height : 0);
    pass.redrawTransparent(this.#appendFragment);
  }

  /**
   * Writes the fragments of one camera layer to the layers, with their color times `gain`, and returns the `transparency` of its views.
   * @type {(pass: Pass, opaque: { depth: GPUTexture, depthLayer: number, cameraLayer: number }, gain: number) => import('./world.js').View['transparency']}
   */
  writeLayers(pass, { depth: opaqueDepth, depthLayer, cameraLayer }, gain) {
    const device = this.#device;
    const state = this.#getState(pass);
    const { width, height, stride, layerCount } = this.#current;
    const descriptor = { size: [width, height, layerCount], usage: GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING };
    const color = (state.color = this.#reserveTexture(state.color, { ...descriptor, format: 'rgba16float' }));
    const depth = (state.depth = this.#reserveTexture(state.depth, { ...descriptor, format: 'r32float' }));
    const isMultisampled = opaqueDepth.sampleCount > 1;
    const pipeline = (this.#pipelines[Number(isMultisampled)] ??= device.createComputePipeline({
      layout: 'auto',
      compute: { module: device.createShaderModule({ code: makeLayerShader(isMultisampled, this.#renderer.reversedDepthBuffer) }) },
    }));
    device.queue.writeBuffer(this.#buffers.grid, 0, Uint32Array.of(stride, cameraLayer, layerCount));
    device.queue.writeBuffer(this.#buffers.grid, 12, Float32Array.of(gain));
    const resources = [
      { buffer: this.#buffers.words },
      opaqueDepth.createView({ aspect: 'depth-only', dimension: '2d', baseArrayLayer: depthLayer }),
      color.createView(),
      depth.createView(),
      { buffer: this.#buffers.grid },
      { buffer: this.#buffers.maxCount },
    ];
    const encoder = device.createCommandEncoder();
    const computePass = encoder.beginComputePass();
    computePass.setPipeline(pipeline);
    computePass.setBindGroup(0, createBindGroup(device, pipeline, resources));
    computePass.dispatchWorkgroups(Math.ceil(width / 8), Math.ceil(height / 8));
    computePass.end();
    device.queue.submit([encoder.finish()]);
    return { color, depth, layer_count: layerCount };
  }

  /**
   * Empties the lists, and reads back their statistics, by which later frames choose their resolution and layer count.
   * @param {Pass} pass
   */
  finishCapture(pass) {
    const { words, maxCount, readback } = this.#buffers;
    const { layerEstimate, pixelCount } = this.#current;
    const state = this.#getState(pass);
    const canRead = readback.mapState === 'unmapped';
    const encoder = this.#device.createCommandEncoder();
    if (canRead) [words, maxCount].forEach((buffer, i) => encoder.copyBufferToBuffer(buffer, 0, readback, 4 * i, 4));
    encoder.clearBuffer(maxCount);
    encoder.clearBuffer(words, 0, 4 * (HEADER_WORD_COUNT + pixelCount));
    this.#device.queue.submit([encoder.finish()]);
    if (!canRead) return;
    const readStatistics = () => {
      const [fragmentCount, layerCount] = new Uint32Array(readback.getMappedRange());
      readback.unmap();
      state.fragmentsPerPixel = fragmentCount / pixelCount;
      state.measuredLayerCount = layerCount + 1;
      state.spareLayerCount = layerEstimate - state.measuredLayerCount;
    };
    readback.mapAsync(GPUMapMode.READ).then(readStatistics).catch(() => {}); // It fails only if the buffer is destroyed.
  }

  dispose() {
    for (const target of this.#states.keys()) this.#releaseTarget({ target });
    for (const buffer of Object.values(this.#buffers)) buffer.destroy();
  }
}
