// The rows that use the three.js adapter, under Node on Dawn.
import { execFileSync } from 'node:child_process';
import { runInterleaved } from './ab_benchmark.mjs';
import { getCircularPosition, startBaseline as startQuarks } from './emitters.mjs';
import { startBaseline as startSprites } from './sprites.mjs';
import { HEIGHT, WIDTH, countLitPixels, startThree } from './three_host.mjs';

/**
 * @param {string} adapter
 * @param {number} cameraDistance
 */
async function startLibrary(adapter, cameraDistance) {
  const { renderer, queue, timeFrame } = await startThree(adapter);
  const THREE = await import('three/webgpu');
  const { Effects } = await import('../web/src/three.js');
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(40, WIDTH / HEIGHT, 0.1, 1000);
  const target = new THREE.RenderTarget(WIDTH, HEIGHT, { type: THREE.HalfFloatType });
  camera.position.z = cameraDistance;
  renderer.setClearAlpha(1);
  renderer.setRenderTarget(target);
  const effects = await Effects.create(renderer, scene);
  const draw = (drawnScene = scene) => {
    if (drawnScene === scene) effects.update(1 / 60);
    renderer.render(drawnScene, camera);
  };
  return { scene, effects, queue, timeFrame, draw, countLit: () => countLitPixels(renderer, target) };
}

/** @param {string} program */
const getAdapterName = (program) => execFileSync(program, ['list', 'adapters'], { encoding: 'utf8' }).split('\n')[0];

/** @type {(program: string, row: string) => Promise<import('./compare.mjs').Result>} */
export async function compareSparks(program, row) {
  const adapter = getAdapterName(program);
  const { scene, effects, timeFrame, draw, countLit } = await startLibrary(adapter, 50);
  const emission = { rate: 1 << 20, life: 1, prewarm: 1, shape: { box: [56, 28, 2] } };
  effects.attach(scene, { type: 'particles', ...emission, speed: 4, spread: 180, drag: 1, size: 0.0674, color: [1, 0.5, 0.2] });
  const result = await runInterleaved({ row, adapter }, () => timeFrame(() => draw()), await startSprites('sparks', adapter), 9);
  if ((await countLit()) < 500000) throw new Error('the library drew fewer than 500000 pixels of sparks');
  return result;
}

/**
 * Measures the CPU time of the adapter and the WebAssembly module in a frame. The row web/script excludes the time
 * inside the module and in the driver's submit.
 * @type {(program: string, row: string) => Promise<import('./compare.mjs').Result>}
 */
export async function compareAttached(program, row) {
  const adapter = getAdapterName(program);
  const { scene, effects, queue, timeFrame, draw, countLit } = await startLibrary(adapter, 90);
  const { Object3D, Scene } = await import('three/webgpu');
  const { wasm } = await import('../web/src/memory.js');
  const { c } = await import('../web/src/library.js');
  const objects = Array.from({ length: 2000 }, () => new Object3D());
  for (const object of objects) {
    scene.add(object);
    effects.attach(object, { type: 'particles', rate: 100, speed: 3, spread: 180, prewarm: 1 });
  }
  let excludedMs = 0;
  /** @type {(target: any, name: string) => void} */
  const excludeFromTiming = (target, name) => {
    const call = target[name];
    target[name] = (/** @type {unknown[]} */ ...values) => {
      excludedMs -= performance.now();
      const result = call.apply(target, values);
      excludedMs += performance.now();
      return result;
    };
  };
  if (row === 'web/script') {
    for (const name in c) excludeFromTiming(wasm, name);
    excludeFromTiming(queue, 'submit');
  }
  /** @param {() => void} work */
  const measureCpuTime = async (work) => {
    let ms = (excludedMs = 0);
    await timeFrame(() => {
      ms -= performance.now();
      work();
      ms += performance.now() - excludedMs;
    });
    return ms;
  };
  // three.js's own time is measured on the same objects without effects, and subtracted.
  const sceneWithoutEffects = new Scene().add(...objects.map((object) => object.clone()));
  scene.matrixWorldAutoUpdate = sceneWithoutEffects.matrixWorldAutoUpdate = false;
  const takeSample = async () => {
    const baseMs = await measureCpuTime(() => draw(sceneWithoutEffects));
    objects.forEach((object, index) => object.position.set(...getCircularPosition(index, effects.world.time + 1 / 60)));
    scene.updateMatrixWorld();
    return (await measureCpuTime(() => draw())) - baseMs;
  };
  for (let frame = 0; frame < 120; frame++) await takeSample();
  if ((await countLit()) < 100000) throw new Error('the library drew fewer than 100000 pixels of particles');
  return runInterleaved({ row, adapter }, takeSample, await startQuarks(), 31);
}
