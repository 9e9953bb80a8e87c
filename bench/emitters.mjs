// The baseline of the emitters row: three.quarks with its batched renderer. The parameters match emitters.c. Only its
// update is timed, not three.js's upload and draw.
import { runAbBenchmark } from './ab_benchmark.mjs';

const EMITTER_COUNT = 2000;
const STEP = 1 / 60;

// three.quarks prints a banner on import, which must not mix with the results on standard output.
export async function importQuarks() {
  const { log } = console;
  console.log = console.error;
  const quarks = await import('three.quarks');
  console.log = log;
  return quarks;
}

/** @type {(index: number, seconds: number) => [number, number, number]} */
export const getCircularPosition = (index, seconds) => [
  (index % 50) * 2 - 50 + Math.cos(index + seconds),
  Math.floor(index / 50) * 1.2 - 24 + Math.sin(index + seconds),
  0,
];

export async function startBaseline() {
  const THREE = await import('three');
  const quarks = await importQuarks();
  const scene = new THREE.Scene();
  const batches = new quarks.BatchedRenderer();
  const material = new THREE.MeshBasicMaterial({ blending: THREE.AdditiveBlending, transparent: true });
  scene.add(batches);
  const systems = Array.from({ length: EMITTER_COUNT }, () => {
    const system = new quarks.ParticleSystem({
      looping: true,
      worldSpace: true,
      emissionOverTime: new quarks.ConstantValue(100),
      startLife: new quarks.ConstantValue(1),
      startSpeed: new quarks.ConstantValue(3),
      startSize: new quarks.ConstantValue(0.1),
      shape: new quarks.PointEmitter(),
      behaviors: [new quarks.ApplyForce(new quarks.Vector3(0, -1, 0), new quarks.ConstantValue(9.80665))],
      material,
    });
    scene.add(system.emitter);
    batches.addSystem(system);
    return system;
  });

  let seconds = 0;
  function takeSample() {
    const startMs = performance.now();
    seconds += STEP;
    systems.forEach(({ emitter }, i) => emitter.position.set(...getCircularPosition(i, seconds)));
    scene.updateMatrixWorld();
    batches.update(STEP);
    return performance.now() - startMs;
  }
  while (seconds < 2) takeSample();

  const countLiveParticles = () => systems.reduce((sum, system) => sum + system.particleNum, 0);
  return { name: 'three.quarks', takeSample, verify: () => Math.abs(countLiveParticles() / EMITTER_COUNT - 100) < 5 };
}

/** @param {string} program */
export const compareEmitters = (program) => runAbBenchmark('emitters', [program], 61, startBaseline);
