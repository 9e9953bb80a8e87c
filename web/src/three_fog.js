// Converts the fog of a three.js scene to the fog volume of a view, because its formulas are not those of a medium.
import { BufferAttribute, BufferGeometry, DataUtils, DoubleSide, HalfFloatType, MathUtils, Mesh, NodeMaterial, RenderTarget, RendererUtils, TSL, Vector3 } from 'three/webgpu';
import { getTexture } from './three_internals.js';

/** @import { Camera, Fog, FogExp2, OrthographicCamera, Scene, WebGPURenderer } from 'three/webgpu' */
/** @typedef {import('./world.js').View['fog_volume']} FogVolume */

const SLICE_COUNT = 64;
/** The texels along each side of a slice of a fogNode. A row then has the 256 bytes that a copy needs. */
const SLICE_SIZE = 32;
/** A FogExp2 transmits 0.0001 where its density times the depth is this. */
const MAX_EXP2_DEPTH = 3;
const CORNERS = [[0, 0], [1, 0], [0, 1], [0, 1], [1, 0], [1, 1]];

const tsl = /** @type {any} */ (TSL);

/** @type {(device: GPUDevice, size: number) => GPUTexture} */
const createVolume = (device, size) =>
  device.createTexture({ size: [size, size, SLICE_COUNT], dimension: '3d', format: 'rgba16float', usage: GPUTextureUsage.COPY_DST | GPUTextureUsage.TEXTURE_BINDING });

/** A mesh of slices through a camera's frustum, which draws a fogNode's values on them into a column of tiles. */
class FogSlices extends Mesh {
  /** @param {any} fogNode */
  constructor(fogNode) {
    const vertexCount = SLICE_COUNT * CORNERS.length;
    const tileCorners = Array.from({ length: SLICE_COUNT }, (_, slice) => CORNERS.map(([u, v]) => [2 * u - 1, 1 - (2 * (slice + v)) / SLICE_COUNT]));
    const geometry = new BufferGeometry()
      .setAttribute('position', new BufferAttribute(new Float32Array(3 * vertexCount), 3))
      .setAttribute('corner', new BufferAttribute(new Float32Array(tileCorners.flat(2)), 2));
    const gain = tsl.uniform(1);
    const fragmentNode = tsl.Fn(() => {
      // The fog of black is the in-scattered light, and that of a gray is greater by the gray times the transmittance.
      /** @param {any} gray */
      const applyFog = (gray) => (tsl.output.assign(tsl.vec4(tsl.vec3(gray), 1)), tsl.vec4(tsl.isolate(fogNode, false)).rgb.toVar());
      const inscatter = applyFog(0);
      const gray = inscatter.length().add(1).toVar();
      return tsl.vec4(inscatter.mul(gain), applyFog(gray).sub(inscatter).dot(tsl.vec3(1 / 3)).div(gray));
    })();
    // With a vertexNode instead, three.js would derive the view-space position from the tile's.
    const setupModelViewProjection = () => tsl.vec4(tsl.attribute('corner'), 0.5, 1);
    super(geometry, Object.assign(new NodeMaterial(), { setupModelViewProjection, fragmentNode, side: DoubleSide, fog: false }));
    this.fogNode = fogNode;
    this.gain = gain;
    this.frustumCulled = this.matrixWorldAutoUpdate = false;
    this.layers.enableAll();
  }

  /** @type {(camera: Camera, getDepth: (w: number) => number) => void} */
  fitToCamera(camera, getDepth) {
    const { position } = this.geometry.attributes;
    const rays = CORNERS.map(([u, v]) => new Vector3(2 * u - 1, 1 - 2 * v, 0.5).applyMatrix4(camera.projectionMatrixInverse));
    for (let slice = 0; slice < SLICE_COUNT; slice++) {
      const depth = getDepth((slice + 0.5) / SLICE_COUNT);
      rays.forEach(({ x, y, z }, i) => {
        const scale = /** @type {OrthographicCamera} */ (camera).isOrthographicCamera ? 1 : -depth / z;
        position.setXYZ(slice * rays.length + i, x * scale, y * scale, -depth);
      });
    }
    position.needsUpdate = true;
    this.matrixWorld.copy(camera.matrixWorld);
  }

  dispose() {
    this.geometry.dispose();
    /** @type {NodeMaterial} */ (this.material).dispose();
  }
}

export class FogConverter {
  #renderer;
  #device;
  /** @type {{ key: string, texture: GPUTexture }[]} The second is for a gain other than 1. */
  #tables = [];
  /** @type {FogSlices | undefined} */
  #slices;
  /** @type {{ target: RenderTarget, buffer: GPUBuffer, textures: GPUTexture[] } | undefined} */
  #nodeResources;

  /**
   * @param {WebGPURenderer} renderer
   * @param {GPUDevice} device
   */
  constructor(renderer, device) {
    this.#renderer = renderer;
    this.#device = device;
  }

  /** @type {(fog: Fog | FogExp2, gain: number) => FogVolume} */
  #tabulateFog(fog, gain) {
    const isExp2 = 'density' in fog;
    const [near, far] = isExp2 ? [0, MAX_EXP2_DEPTH / fog.density] : [fog.near, Math.max(fog.far, fog.near + 1e-3)];
    if (!(far > 0 && far < Infinity)) return undefined;
    // The first and last texels are clamped, so their centers are at the ends of the fog where that is possible.
    const margin = (far - near) / (2 * SLICE_COUNT - 2);
    const range = { near_depth: Math.max(0, near - margin), far_depth: far + margin, exponent: 1 };
    const key = [isExp2, near, far, gain, ...fog.color].join();
    const table = (this.#tables[Number(gain !== 1)] ??= { key: '', texture: createVolume(this.#device, 1) });
    const { texture } = table;
    if (key !== table.key) {
      const texels = Array.from({ length: SLICE_COUNT }, (_, slice) => {
        const depth = MathUtils.lerp(range.near_depth, range.far_depth, (slice + 0.5) / SLICE_COUNT);
        const factor = isExp2 ? 1 - Math.exp(-((fog.density * depth) ** 2)) : MathUtils.smoothstep(depth, near, far);
        return [...fog.color.clone().multiplyScalar(gain * factor), 1 - factor];
      });
      this.#device.queue.writeTexture({ texture }, Uint16Array.from(texels.flat(), DataUtils.toHalfFloat), { bytesPerRow: 8, rowsPerImage: 1 }, [1, 1, SLICE_COUNT]);
      table.key = key;
    }
    return { texture, ...range };
  }

  /** @type {(fogNode: object, camera: Camera, cameraIndex: number, gain: number) => FogVolume} */
  #renderFogNode(fogNode, camera, cameraIndex, gain) {
    const [renderer, device] = [this.#renderer, this.#device];
    const bytesPerRow = 8 * SLICE_SIZE;
    const { target, buffer, textures } = (this.#nodeResources ??= {
      target: new RenderTarget(SLICE_SIZE, SLICE_SIZE * SLICE_COUNT, { type: HalfFloatType, depthBuffer: false }),
      buffer: device.createBuffer({ size: bytesPerRow * SLICE_SIZE * SLICE_COUNT, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST }),
      textures: [],
    });
    if (this.#slices?.fogNode !== fogNode) {
      this.#slices?.dispose();
      this.#slices = new FogSlices(fogNode);
    }
    const { near, far } = /** @type {OrthographicCamera} */ (camera);
    const farDepth = Math.min(far, 1e9);
    const nearDepth = Math.max(near, farDepth / 1e5);
    this.#slices.fitToCamera(camera, (w) => nearDepth * (farDepth / nearDepth) ** w);
    this.#slices.gain.value = gain;
    const state = RendererUtils.resetRendererState(renderer, /** @type {any} */ (undefined));
    renderer.setRenderTarget(target);
    renderer.render(this.#slices, camera);
    RendererUtils.restoreRendererState(renderer, state);
    const texture = (textures[cameraIndex] ??= createVolume(device, SLICE_SIZE));
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture: getTexture(renderer, target) }, { buffer, bytesPerRow }, [target.width, target.height]);
    encoder.copyBufferToTexture({ buffer, bytesPerRow, rowsPerImage: SLICE_SIZE }, { texture }, [SLICE_SIZE, SLICE_SIZE, SLICE_COUNT]);
    device.queue.submit([encoder.finish()]);
    return { texture, near_depth: nearDepth, far_depth: farDepth, exponent: 0 };
  }

  /**
   * Returns the fog of `scene` for `camera`, with its color times `gain`. It is valid until the next call with the same `cameraIndex`.
   * @type {(scene: Scene, camera: Camera, cameraIndex: number, gain: number) => FogVolume}
   */
  convert({ fog, fogNode }, camera, cameraIndex, gain) {
    return fogNode ? this.#renderFogNode(fogNode, camera, cameraIndex, gain) : fog ? this.#tabulateFog(fog, gain) : undefined;
  }

  dispose() {
    const { target, buffer, textures = [] } = this.#nodeResources ?? {};
    for (const resource of [...this.#tables.map((table) => table.texture), buffer, ...textures]) resource?.destroy();
    target?.dispose();
    this.#slices?.dispose();
  }
}
