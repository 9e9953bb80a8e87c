// The baselines of the trails rows: three.quarks for CPU time, and a CPU-built ribbon mesh for the whole frame. The
// parameters match trails.c.
import { runAbBenchmark } from './ab_benchmark.mjs';
import { importQuarks } from './emitters.mjs';
import { HEIGHT, WIDTH, countLitPixels, startThree } from './three_host.mjs';

const TRAIL_COUNT = 1000;
const POINT_COUNT = 64;
const RADIUS = 0.135 / 2;
const STEP = 1 / 60;

/** @type {(index: number, seconds: number, point: import('three').Vector3) => import('three').Vector3} */
function getPosition(index, seconds, point) {
  const a = index + 3 * seconds;
  const b = 1.7 * index + 5 * seconds;
  const row = Math.floor(index / 40);
  return point.set((index % 40) * 1.4 - 28 + 4 * Math.cos(a), row * 1.2 - 15 + 2.5 * Math.sin(b), 2 * Math.sin(a));
}

// One system of 1,000 particles is the cheapest way to get 1,000 trails in three.quarks. Only its update is timed, not
// three.js's upload.
async function startQuarks() {
  const THREE = await import('three');
  const quarks = await importQuarks();
  const system = new quarks.ParticleSystem({
    looping: false,
    duration: 1e6,
    worldSpace: true,
    emissionOverTime: new quarks.ConstantValue(0),
    emissionBursts: [{ time: 0, count: new quarks.ConstantValue(TRAIL_COUNT), cycle: 1, interval: 1, probability: 1 }],
    startLife: new quarks.ConstantValue(1e6),
    startSpeed: new quarks.ConstantValue(0),
    startSize: new quarks.ConstantValue(2 * RADIUS),
    shape: new quarks.PointEmitter(),
    renderMode: quarks.RenderMode.Trail,
    rendererEmitterSettings: { startLength: new quarks.ConstantValue(POINT_COUNT), followLocalOrigin: false },
    material: new THREE.MeshBasicMaterial({ blending: THREE.AdditiveBlending, transparent: true }),
  });
  const batches = new quarks.BatchedRenderer();
  const scene = new THREE.Scene().add(batches, system.emitter);
  batches.addSystem(system);

  const point = new THREE.Vector3();
  let seconds = 0;
  function takeSample() {
    const startMs = performance.now();
    seconds += STEP;
    for (let i = 0; i < system.particleNum; i++) {
      const { x, y, z } = getPosition(i, seconds, point);
      system.particles[i].position.set(x, y, z);
    }
    scene.updateMatrixWorld();
    batches.update(STEP);
    return performance.now() - startMs;
  }
  while (seconds < 1.5) takeSample();
  const verify = () => batches.batches[0].geometry.drawRange.count >= 6 * TRAIL_COUNT * (POINT_COUNT - 2);
  return { name: 'three.quarks trails', takeSample, verify };
}

// One mesh holds all trails. Its vertices are rebuilt in each frame to face the camera.
/** @param {string} adapter */
async function startMesh(adapter) {
  const { renderer, timeFrame } = await startThree(adapter);
  const THREE = await import('three/webgpu');
  const { uv, vec3, vec4 } = await import('three/tsl');
  const camera = new THREE.PerspectiveCamera(40, WIDTH / HEIGHT, 0.1, 1000);
  camera.position.z = 50;

  const positions = new THREE.BufferAttribute(new Float32Array(6 * TRAIL_COUNT * POINT_COUNT), 3);
  const uvs = [];
  const indices = [];
  for (let i = 0; i < TRAIL_COUNT * POINT_COUNT; i++) {
    const age = (i % POINT_COUNT) / (POINT_COUNT - 1);
    uvs.push(age, -1, age, 1);
    if (i % POINT_COUNT > 0) indices.push(2 * i - 2, 2 * i - 1, 2 * i, 2 * i, 2 * i - 1, 2 * i + 1);
  }
  const geometry = new THREE.BufferGeometry().setIndex(indices);
  geometry.setAttribute('position', positions.setUsage(THREE.DynamicDrawUsage));
  geometry.setAttribute('uv', new THREE.Float32BufferAttribute(uvs, 2));
  const material = new THREE.MeshBasicNodeMaterial({
    blending: THREE.AdditiveBlending,
    transparent: true,
    depthWrite: false,
    side: THREE.DoubleSide,
    forceSinglePass: true,
  });
  material.colorNode = vec4(vec3(1, 0.5, 0.2).mul(uv().x.oneMinus()).mul(uv().y.pow2().oneMinus()), 1);
  const mesh = new THREE.Mesh(geometry, material);
  mesh.frustumCulled = false;
  const scene = new THREE.Scene().add(mesh);
  const target = new THREE.RenderTarget(WIDTH, HEIGHT, { type: THREE.HalfFloatType });
  renderer.setRenderTarget(target);

  const histories = Array.from({ length: TRAIL_COUNT }, (_, i) =>
    Array.from({ length: POINT_COUNT }, (unused, age) => getPosition(i, -age * STEP, new THREE.Vector3())),
  );
  const [side, toCamera] = [new THREE.Vector3(), new THREE.Vector3()];
  let seconds = 0;
  function rebuildAndDraw() {
    seconds += STEP;
    histories.forEach((points, i) => {
      points.unshift(getPosition(i, seconds, /** @type {import('three').Vector3} */ (points.pop())));
      for (let j = 0; j < POINT_COUNT; j++) {
        const { x, y, z } = points[j];
        side.subVectors(points[Math.max(j - 1, 0)], points[Math.min(j + 1, POINT_COUNT - 1)]);
        side.cross(toCamera.subVectors(camera.position, points[j])).setLength(RADIUS);
        positions.setXYZ(2 * (i * POINT_COUNT + j), x - side.x, y - side.y, z - side.z);
        positions.setXYZ(2 * (i * POINT_COUNT + j) + 1, x + side.x, y + side.y, z + side.z);
      }
    });
    positions.needsUpdate = true;
    renderer.render(scene, camera);
  }
  return {
    name: `three.js r${THREE.REVISION} ribbon mesh`,
    takeSample: () => timeFrame(rebuildAndDraw),
    verify: async () => (await countLitPixels(renderer, target)) > 500000,
  };
}

/** @type {(program: string, row: string) => Promise<import('./compare.mjs').Result>} */
export const compareTrails = (program, row) =>
  row === 'trails/cpu' ? runAbBenchmark(row, [program, 'cpu'], 61, startQuarks) : runAbBenchmark(row, [program, 'frame'], 21, startMesh);
