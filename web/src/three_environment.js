// Projects the environment map of a three.js scene onto spherical harmonics.
import { FloatType, NodeMaterial, QuadMesh, RenderTarget, RendererUtils, SphericalHarmonics3, TSL, Vector3 } from 'three/webgpu';

/** @import { Scene, WebGPURenderer } from 'three/webgpu' */

const SIZE = 16;
/** A Fibonacci lattice, whose points represent equal solid angles. */
const DIRECTIONS = Array.from({ length: SIZE * SIZE }, (_, i) =>
  new Vector3().setFromSphericalCoords(1, Math.acos(1 - (2 * i + 1) / SIZE ** 2), i * Math.PI * (3 - Math.sqrt(5))));

const tsl = /** @type {any} */ (TSL);

/**
 * Adds `color` times the basis functions at `direction` to `harmonics`, with one weight for each band.
 * @type {(harmonics: SphericalHarmonics3, direction: Vector3, color: Vector3, bandWeights: number[]) => void}
 */
export function addDirection({ coefficients }, direction, color, bandWeights) {
  /** @type {number[]} */
  const basis = [];
  SphericalHarmonics3.getBasisAt(direction, basis);
  coefficients.forEach((coefficient, i) => coefficient.addScaledVector(color, basis[i] * bandWeights[Math.floor(Math.sqrt(i))]));
}

/** The weights that convert the mean over directions of a white surface's radiance to the harmonics of its incoming radiance. */
export const DIFFUSE_WEIGHTS = [4 * Math.PI, 6 * Math.PI, 16 * Math.PI];

export class EnvironmentProbe {
  #renderer;
  /** @type {{ source: object, quad: QuadMesh, target: RenderTarget } | undefined} */
  #resources;
  #version = '';
  #pmremVersion = 0;
  #isReading = false;
  /** @type {Float32Array | undefined} The RGBA radiance of a white surface that faces each of DIRECTIONS. */
  #samples;
  /** @type {{ key: string, harmonics: SphericalHarmonics3 } | undefined} */
  #projection;

  /** @param {WebGPURenderer} renderer */
  constructor(renderer) {
    this.#renderer = renderer;
  }

  /** @param {any} source A texture or a node. */
  #createResources(source) {
    const { x, y } = tsl.uvec2(tsl.screenCoordinate);
    const direction = tsl.uniformArray(DIRECTIONS).element(y.mul(SIZE).add(x));
    // At a roughness of 1, this is the diffuse light of the materials of three.js.
    const node = (source.isNode ? source : tsl.pmremTexture(source)).context({ getUV: () => direction, getTextureLevel: () => tsl.float(1) });
    const quad = new QuadMesh(Object.assign(new NodeMaterial(), { fragmentNode: tsl.vec4(tsl.vec3(node), 1) }));
    return { source, quad, target: new RenderTarget(SIZE, SIZE, { type: FloatType, depthBuffer: false }) };
  }

  /**
   * Reads back the environment if it has changed. A node or a render target may change every frame, so it is read again only if `isInUse`.
   * @type {(scene: Scene, isInUse: boolean) => Promise<void>}
   */
  async update({ environment, environmentNode }, isInUse) {
    const renderer = this.#renderer;
    const node = /** @type {any} */ (environmentNode);
    const source = node?.isTextureNode ? node.value : (node ?? environment);
    const version = source && `${source.uuid} ${source.version}`;
    const isDynamic = source?.isNode || source?.pmremVersion !== this.#pmremVersion;
    if (!source) this.#samples = this.#projection = undefined;
    if (this.#isReading || (version === this.#version && !(isDynamic && isInUse))) return;
    this.#version = version;
    this.#pmremVersion = source?.pmremVersion;
    if (source !== this.#resources?.source) {
      this.dispose();
      this.#resources = source ? this.#createResources(source) : undefined;
    }
    if (!this.#resources) return;
    const { quad, target } = this.#resources;
    const state = RendererUtils.resetRendererState(renderer, /** @type {any} */ (undefined));
    renderer.setRenderTarget(target);
    quad.render(renderer);
    RendererUtils.restoreRendererState(renderer, state);
    this.#isReading = true;
    // The read fails only if the renderer is disposed of or its device is lost.
    this.#samples = /** @type {Float32Array | undefined} */ (await renderer.readRenderTargetPixelsAsync(target, 0, 0, SIZE, SIZE).catch(() => undefined));
    this.#projection = undefined;
    this.#isReading = false;
  }

  /**
   * Returns the harmonics of the last environment that was read back, without its intensity.
   * @param {Scene} scene
   */
  getHarmonics({ environmentRotation }) {
    const samples = this.#samples;
    const key = environmentRotation.toArray().join();
    if (samples && key !== this.#projection?.key) {
      const harmonics = new SphericalHarmonics3();
      DIRECTIONS.forEach((direction, i) => addDirection(harmonics, direction.clone().applyEuler(environmentRotation), new Vector3().fromArray(samples, 4 * i), DIFFUSE_WEIGHTS));
      this.#projection = { key, harmonics: harmonics.scale(1 / DIRECTIONS.length) };
    }
    return this.#projection?.harmonics;
  }

  dispose() {
    this.#resources?.target.dispose();
    /** @type {NodeMaterial | undefined} */ (this.#resources?.quad.material)?.dispose();
  }
}
