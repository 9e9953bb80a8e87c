// The baseline of the sparks and smoke rows, written like three.js's compute examples: storage arrays, one update
// kernel and instanced sprites. The parameters match the scenes in frames.c.
import { runAbBenchmark } from './ab_benchmark.mjs';
import { HEIGHT, WIDTH, countLitPixels, startThree } from './three_host.mjs';

const SMOKE = { count: 1 << 16, box: [62, 34, 2], speed: 1, gravity: 0, size: 1.0785 };
const ROWS = {
  sparks: { count: 1 << 20, box: [56, 28, 2], speed: 4, gravity: -9.80665, size: 0.0674, opacity: 1 },
  smoke: { ...SMOKE, opacity: 0.3 },
  'smoke/opaque': { ...SMOKE, opacity: 1 },
};
const STEP = 1 / 60;

/**
 * @param {keyof typeof ROWS} row
 * @param {string} adapter
 */
export async function startBaseline(row, adapter) {
  const { count, box, speed, gravity, size, opacity } = ROWS[row];
  const { renderer, timeFrame } = await startThree(adapter);
  const THREE = await import('three/webgpu');
  const { Fn, If, hash, instanceIndex, instancedArray, mix, uniform, uv, vec3, vec4 } = await import('three/tsl');

  const positions = instancedArray(count, 'vec4'); // w is the age
  const velocities = instancedArray(count, 'vec3');
  const frame = uniform(0, 'uint');
  /** @param {number} salt */
  const random = (salt) => {
    const seed = instanceIndex.mul(7).add(frame.mul(7340033)).add(salt);
    return vec3(hash(seed), hash(seed.add(1)), hash(seed.add(2))).sub(0.5);
  };
  /** @param {import('three/webgpu').Node<'float'> | number} age */
  const respawn = (age) => {
    positions.element(instanceIndex).assign(vec4(random(0).mul(vec3(box[0], box[1], box[2])), age));
    velocities.element(instanceIndex).assign(random(3).normalize().mul(speed));
  };
  const initialize = Fn(() => respawn(instanceIndex.toFloat().div(count)))().compute(count);
  const update = Fn(() => {
    const position = positions.element(instanceIndex);
    const velocity = velocities.element(instanceIndex);
    velocity.addAssign(vec3(0, gravity, 0).sub(velocity).mul(STEP));
    position.addAssign(vec4(velocity.mul(STEP), STEP));
    If(position.w.greaterThanEqual(1), () => respawn(0));
  })().compute(count);

  const material = new THREE.SpriteNodeMaterial({ transparent: true, depthWrite: false });
  const offset = uv().mul(2).sub(1);
  const coverage = offset.dot(offset).oneMinus().max(0).pow2();
  const position = positions.toAttribute();
  material.positionNode = position.xyz;
  if (row === 'sparks') {
    material.blending = THREE.AdditiveBlending;
    material.colorNode = vec4(vec3(1, 0.5, 0.2).mul(coverage), 1);
  } else {
    material.colorNode = vec4(mix(vec3(0.9, 0.8, 0.7), vec3(0.2, 0.25, 0.3), position.w), coverage.mul(opacity));
  }
  material.scaleNode = uniform(size);
  const sprites = new THREE.Sprite(material);
  sprites.count = count;
  sprites.frustumCulled = false;
  const scene = new THREE.Scene().add(sprites);
  const camera = new THREE.PerspectiveCamera(40, WIDTH / HEIGHT, 0.1, 1000);
  camera.position.z = 50;
  const target = new THREE.RenderTarget(WIDTH, HEIGHT, { type: THREE.HalfFloatType });
  renderer.setRenderTarget(target);
  renderer.compute(initialize);

  return {
    name: `three.js r${THREE.REVISION} compute and instanced sprites`,
    takeSample: () =>
      timeFrame(() => {
        frame.value++;
        renderer.compute(update);
        renderer.render(scene, camera);
      }),
    verify: async () => (await countLitPixels(renderer, target)) > 500000,
  };
}

/** @type {(program: string, row: keyof typeof ROWS) => Promise<import('./compare.mjs').Result>} */
export const compareSprites = (program, row) => runAbBenchmark(row, [program, row], 9, (adapter) => startBaseline(row, adapter));
