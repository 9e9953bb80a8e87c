// Tests of debug views, counters and the `bench` report.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertNear, spawnEmberwake, runEmberwake, inspectScene, makeParticles, readImage, writeScene } from '../support/programs.mjs';

const camera = { position: [0, 0, 20], target: [0, 0, 0], fov: 20 };
const makeDisc = (parameters) => makeParticles({ burst: 1, size: 2, life: 4, sprite: 'disc', ...parameters });

function renderDebugView(scene, name, file = 'a.exr') {
  writeScene('a.yaml', { camera, gravity: [0, 0, 0], time: 1, ...scene });
  runEmberwake(`render a.yaml --size 64x64 --debug ${name} -o ${file}`);
  return readImage(file).at;
}

function measureCenter(scene, name) {
  const [value, coverage] = renderDebugView(scene, name)(32, 32);
  return value / coverage;
}

function sumChannel(at, channel, [left, right] = [0, 64]) {
  let sum = 0;
  for (let y = 0; y < 64; y++) for (let x = left; x < right; x++) sum += at(x, y)[channel];
  return sum;
}

test('debug views each differ from the final image and from each other', () => {
  const effects = { a: { type: 'reentry', nose_radius: 1 }, b: { type: 'plume', position: [0, 2, 0] }, c: makeDisc({ burst: 0, rate: 9, speed: 1, spread: 90, size: 0.5, position: [0, -2, 0] }) };
  writeScene('a.yaml', { time: 2, camera, air: { altitude: 60000, wind: [-7000, 0, 0] }, background: [0.1, 0.1, 0.1], effects });
  const images = ['none', ...runEmberwake('list views').trim().split('\n')].map((name) => {
    runEmberwake(`render a.yaml --size 64x64 --debug ${name} -o a.png`);
    return readFileSync('a.png', 'base64');
  });
  assert.equal(new Set(images).size, 17);
  assert.match(spawnEmberwake('render a.yaml --debug bloom -o a.exr').stderr, /'bloom' is produced by post-processing/);
});

test('particle debug views show age, speed, index and soft fade', () => {
  const effects = { a: makeDisc({ position: [-3, 0, 0], direction: [1, 0, 0], speed: 3 }) };
  assertNear(measureCenter({ effects }, 'age'), 0.25, 1e-3);
  assertNear(measureCenter({ effects }, 'velocity'), 3, 1e-2);
  const stream = { a: makeDisc({ burst: 0, rate: 10, direction: [0, 0, -1], speed: 1, simulation: 'recurrent' }) };
  assertNear(measureCenter({ effects: stream, time: 0.25 }, 'index'), 2, 1e-2);
  const wall = { box: [9, 9, 1], position: [0, 0, -1.5] };
  assertNear(measureCenter({ bodies: { wall }, effects: { a: makeDisc({ softness: 4 }) } }, 'soft_depth'), 0.25, 1e-2);
});

test('overdraw view with overlapping effects counts layers', () => {
  const plume = { type: 'plume', position: [-3, 0, 0], direction: [1, 0, 0] };
  const layers = renderDebugView({ effects: { a: makeDisc({ burst: 5 }), b: makeDisc({ sprite: 'shard' }), plume } }, 'overdraw');
  assertNear(layers(32, 32)[0], 7, 0.05);
  assert.equal(layers(0, 0)[0], 0);
});

test('re-entry debug views show the shell upstream, and the wake and support point downstream', () => {
  const scene = { air: { altitude: 60000, wind: [-7000, 0, 0] }, effects: { a: { type: 'reentry', nose_radius: 1 } } };
  const [shell, wake, flow] = ['shell', 'wake', 'flow'].map((name) => renderDebugView(scene, name));
  assert.ok(sumChannel(shell, 0, [32, 64]) > 5 * sumChannel(shell, 0, [0, 32]));
  assert.ok(sumChannel(wake, 0, [0, 24]) > 0 && sumChannel(wake, 0, [24, 64]) === 0);
  assertNear(sumChannel(flow, 2, [0, 23]) / sumChannel(flow, 2), 0.5, 0.15);
  assert.ok(sumChannel(flow, 1, [0, 16]) > 0 && sumChannel(flow, 1, [44, 64]) === 0);
});

test('post debug views separate the components of the image', () => {
  const scene = { background: [0.2, 0.2, 0.2], post: { tonemap: 'none', bloom: 0.5, exposure: 2 }, effects: { a: makeDisc({ brightness: 0.1 }) } };
  const encodeSrgb = (radiance) => 1.055 * radiance ** (1 / 2.4) - 0.055;
  const getRed = (name, x) => renderDebugView(scene, name, 'a.png')(x, 32)[0] / 255;
  assertNear(getRed('hdr', 32), encodeSrgb(0.3), 0.01);
  assertNear(getRed('no_bloom', 32), encodeSrgb(0.6), 0.01);
  assertNear(getRed('emissive', 32), encodeSrgb(0.2), 0.01);
  assertNear(getRed('bloom', 0), encodeSrgb(0.2), 0.02);
});

test('luminance view of a uniform background matches its legend', () => {
  const falseColor = renderDebugView({ background: [1, 1, 1] }, 'luminance', 'a.png');
  for (const channel of [0, 1, 2]) assert.ok(Math.abs(falseColor(5, 5)[channel] - falseColor(32, 63)[channel]) < 5);
});

test('inspect over the particle budget reports consistent counters and burst envelopes', () => {
  const effects = {
    bang: makeDisc({ burst: 100, start: 0.5, position: [1, 2, 3], direction: [1, 0, 0] }),
    varied: makeDisc({ burst: 5000, life: [0.1, 9], simulation: 'recurrent', compaction: 'dense' }),
    late: makeDisc({ burst: 1000, start: 0.75, collide: true }),
  };
  const { counters, events, pass_ms: passes } = inspectScene({ particle_budget: 5500, effects }, 3);
  assert.deepEqual(counters.classes, { analytic: 100, recurrent: 5000, physical: 400 });
  assert.deepEqual([counters.occupancy, counters.spawned, counters.dropped, counters.tier], [1, 5500, 600, 'balanced']);
  assert.ok(counters.compacted >= 5000 && counters.gpu_bytes > 5000 * 32);
  assert.deepEqual(events.map(({ effect, count, dropped }) => [effect, count, dropped]), [['varied', 5000, 0], ['bang', 100, 0], ['late', 400, 600]]);
  const { window, lifetime, position, flow } = events[1];
  assert.deepEqual([window, lifetime, position, events[1].class], [[0.5, 0.5], 4, [1, 2, 3], 'analytic']);
  assertNear(flow[0], 1, 1e-9);
  assert.ok(passes['emberwake simulation'] > 0);
});

test('bench report on a known scene has the expected counts and passes', () => {
  writeScene('a.yaml', { camera, gravity: [0, 0, 0], time: 1, effects: { a: makeDisc({ burst: 3 }) } });
  const record = JSON.parse(runEmberwake('bench a.yaml --count 6 --size 128x128 --json'));
  assert.deepEqual([record.live, record.post_extent, record.drift.gpu_bytes], [3, [128, 128], 0]);
  assertNear(record.covered_pixels * record.layers_per_pixel, 3 * Math.PI * (64 / (20 * Math.tan(Math.PI / 18))) ** 2, 0.02);
  assert.ok(Object.keys(record.pass_ms).includes('emberwake bloom'));
});

test('bench with --budget lowers the quality tier and leaves the physics unchanged', () => {
  const [unlimited, budgeted] = ['', ' --budget 0.001'].map((budget) => JSON.parse(runEmberwake(`bench grinder --count 60 --size 64x36 --json${budget}`)));
  assert.deepEqual([unlimited.counters.tier, budgeted.counters.tier], ['balanced', 'minimum']);
  assert.deepEqual([budgeted.live, budgeted.solver_stages], [unlimited.live, unlimited.solver_stages]);
});

test('GPU memory while a hull is drawn stays constant', () => {
  assert.equal(JSON.parse(runEmberwake('bench meteor --size 32x18 --count 8 --json')).drift.gpu_bytes, 0);
});

test('particle debug views draw more particles than can be sorted', () => {
  const burst = 1_700_000;
  const effects = { a: makeDisc({ burst, size: 0.01, shape: { box: [6, 6, 0] } }) };
  const pixelSize = (40 * Math.tan(Math.PI / 18)) / 64;
  assertNear(sumChannel(renderDebugView({ effects }, 'overdraw'), 0) / (burst * Math.PI * (0.005 / pixelSize) ** 2), 1, 0.02);
});
