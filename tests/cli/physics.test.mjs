// End-to-end tests of collisions, from scene files to reports and images.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertNear, spawnEmberwake, runEmberwake, inspectScene, makeParticles, readImage, writeScene } from '../support/programs.mjs';

const makeColliding = (parameters) => makeParticles({ burst: 1000, life: 9, speed: 10, direction: [0, -1, 0], size: 0.001, collide: true, ...parameters });

const gravity = [0, -9.80665, 0];

function renderScene(scene, time) {
  writeScene('a.yaml', { gravity: [0, 0, 0], ...scene });
  runEmberwake(`render a.yaml --size 128x128 --time ${time} -o a.exr`);
  return readImage('a.exr');
}

function sumRed({ at }, [left, top, right, bottom]) {
  let sum = 0;
  for (let y = top; y < bottom; y++) for (let x = left; x < right; x++) sum += at(x, y)[0];
  return sum;
}

test('collider of every shape reports its hits and impulse', () => {
  writeFileSync('a.obj', 'v -9 0 -9\nv 9 0 -9\nv 0 0 9\nf 1 2 3\n');
  const solids = [
    { box: [4, 0.01, 4] },
    { sphere: 1 },
    { sphere: 1, scale: [400, 1, 400] },
    { capsule: [0.5, 2] },
    { mesh: 'a.obj' },
    { terrain: { size: [9, 9], heights: [[1, 1], [1, 1]] } },
  ];
  const collider = { restitution: 0.5, friction: 0 };
  const bodies = Object.fromEntries(solids.map((solid, i) => [i, { ...solid, position: [i * 1000, 0, 0], collider }]));
  const emitter = makeColliding({ position: [0, 5, 0], start: 1e6, copies: { count: solids.length, step: [1000, 0, 0] } });
  const report = inspectScene({ bodies, effects: { emitter } }, 1e6 + 1.003);
  for (const { hits, impulse } of Object.values(report.bodies)) {
    assert.equal(hits, 1000);
    assertNear(impulse[1], -15, 1e-4);
  }
  const { stages, sent, applied, pending, versions } = report.physics;
  assert.deepEqual(Object.keys(stages), ['ingest', 'forcing', 'solve', 'exchange', 'commit', 'publish']);
  assert.deepEqual(sent, applied);
  assert.deepEqual([applied.hits, pending.exchanges, versions.colliders], [6000, 0, 6]);
});

test('ground collides unless its collider is disabled', () => {
  const effects = { emitter: makeColliding({ position: [0, 5, 0] }) };
  assert.equal(inspectScene({ ground: {}, effects }, 1).ground.hits, 1000);
  assert.ok(inspectScene({ ground: { collider: false }, effects }, 1).rows.every(({ y }) => y < -4));
});

test('ground totals after a long seek are null', () => {
  const effects = { emitter: makeColliding({ position: [0, 5, 0] }) };
  assert.equal(inspectScene({ ground: {}, effects }, 1e5).ground.hits, null);
});

test('particles pinched against the floor or in a sharp cone do not tunnel', () => {
  const floor = { terrain: { size: [400, 400], heights: [[0, 0], [0, 0]] }, collider: true };
  const ball = { sphere: 0.5, position: [-3, 0.5, 0], velocity: [30, 0, 0], spin: [0, 0, -60], collider: true };
  const press = { box: [2, 0.2, 2], position: { keys: [[0, [0, 1, 0]], [1, [0, 0.05, 0]]] }, collider: true };
  const grains = makeColliding({ burst: 50, speed: 0, size: 0.1, position: [0, 0.05, 0], shape: { box: [1, 0, 0.4] } });
  const dust = makeColliding({ burst: 50, speed: 0, size: 0, position: [0, 2, 0], shape: { sphere: 0.3 } });
  const cone = { profile: [[0, 0], [1, 3]], collider: { friction: 0 } };
  for (const [bodies, a] of [[{ floor, ball }, grains], [{ floor, press }, grains], [{ cone }, dust]]) {
    const { rows } = inspectScene({ gravity, bodies, effects: { a } }, 3);
    assert.equal(rows.filter(({ y }) => y > 0).length, 50);
  }
});

test('resting particle transfers no heat', () => {
  const a = makeColliding({ burst: 1, speed: 0, mass: 1, life: 700, size: 0.1, position: [1, 0.05, 0] });
  assert.ok(inspectScene({ gravity, ground: {}, effects: { a } }, 10).ground.heat < 0.05);
});

test('particle on a turntable keeps its radius through a long replay', () => {
  const a = makeColliding({ burst: 1, speed: 0, mass: 1, life: 700, size: 0.1, position: [1, 0.05, 0] });
  const table = { box: [20, 1, 20], position: [0, -0.5, 0], spin: [0, 0.5, 0], collider: { friction: 1 } };
  const [{ x, z }] = inspectScene({ gravity, bodies: { table }, effects: { a } }, 650).rows;
  assertNear(Math.hypot(x, z), 1, 0.1);
});

test('light dust beside a stepped rotation is not hit and falls at terminal speed', () => {
  const bar = { box: [6, 0.1, 1], rotation: { keys: [[0.5, [0, 0, 0]], [0.5, [0, 0, 90]]] }, collider: true };
  const a = makeColliding({ burst: 1, speed: 0, size: 0.1, position: [1, 1, 0], mass: 1e-9, drag_coefficient: 1 });
  const { rows, bodies } = inspectScene({ gravity, bodies: { bar }, effects: { a } }, 1);
  assert.equal(bodies.bar.hits, 0);
  assertNear(rows[0].vy, -Math.sqrt((-2e-9 * gravity[1]) / (1.225 * Math.PI * 0.05 ** 2)), 1e-5);
});

test('winds and blasts after a seek move particles as in a continuous run', () => {
  const winds = { fan: { position: [0, -50, 0], radius: 100, length: 100, speed: { keys: [[0, 0], [9, 9]] } } };
  const blasts = { bang: { start: 7, duration: 4, radius: 1e6, impulse: [4, 0, 0] } };
  const dust = makeParticles({ rate: 10, drag: 1, blown: true });
  const scene = { winds, blasts, ground: { height: -90 }, effects: { dust, plain: { ...dust, blown: false } } };
  const seeked = inspectScene(scene, 10).rows;
  assert.ok(seeked.every(({ effect, age, vx, vy }) => (effect === 'dust' && age > 0) === (vx > 0 && vy > 0)));
  const replayed = inspectScene({ ...scene, effects: { ...scene.effects, old: makeColliding({ burst: 1 }) } }, 10).rows;
  seeked.forEach(({ x, y }, i) => assert.ok(Math.hypot(x - replayed[i].x, y - replayed[i].y) < 1e-5));
});

test('plume hitting a deck ends there and spreads', () => {
  const effects = { engine: { type: 'plume', preset: 'kerolox', position: [0, 6, 0], direction: [0, -1, 0], haze: 0 } };
  const makeDeck = (stops_plumes) => ({ box: [99, 0.1, 99], visible: false, collider: { stops_plumes } });
  const [free, stopped] = [false, true].map((stops) => renderScene({ camera: { position: [0, 0, 30] }, bodies: { deck: makeDeck(stops) }, effects }, 1));
  assert.ok(sumRed(free, [0, 68, 128, 128]) > 100 && sumRed(free, [0, 50, 50, 64]) === 0);
  assert.ok(sumRed(stopped, [0, 68, 128, 128]) === 0 && sumRed(stopped, [0, 50, 50, 64]) > 20);
});

test('ribbon follows its parent through a bounce or ends at its death', () => {
  const layers = { line: { source: 'main', trigger: 'path', sprite: 'ribbon', rate: 3, life: 4, size: 0.2 } };
  const bodies = { deck: { box: [99, 0.1, 99], visible: false, collider: { restitution: 1, friction: 0 } } };
  for (const on_hit of ['bounce', 'die']) {
    const emitter = makeColliding({ burst: 1, position: [-3, 3, 0], direction: [1, -1, 0], speed: 6, on_hit, layers });
    const image = renderScene({ camera: { position: [0, 0, 14] }, bodies, effects: { emitter } }, 1.303);
    assert.ok(sumRed(image, [20, 20, 60, 60]) > 10 && sumRed(image, [0, 70, 128, 128]) === 0);
    assert.equal(sumRed(image, [88, 30, 100, 42]) > 1, on_hit === 'bounce');
  }
});

test('particle heated by a blast glows', () => {
  const puff = makeParticles({ burst: 1, size: 2, mass: 1, lit: true, color: [0, 0, 0], heating: 50 });
  const [cold, hot] = [0, 3e5].map((heat) => renderScene({ blasts: { flash: { heat } }, effects: { puff } }, 0.1));
  assert.ok(sumRed(cold, [0, 0, 128, 128]) < 1e-3 && sumRed(hot, [0, 0, 128, 128]) > 5);
});

test('debris after settling lies flat and still', () => {
  const shards = makeColliding({ burst: 30, position: [0, 1, 0], speed: 2, spread: 180, sprite: 'shard', size: 0.6, spin: 9, contact_size: 0.2 });
  const bodies = { deck: { box: [99, 2, 99], position: [0, -1, 0], visible: false, collider: true } };
  const scene = { gravity: [0, -10, 0], camera: { position: [0, 0.001, 60], fov: 4 }, bodies, effects: { shards } };
  const [first, second] = [5, 6].map((time) => renderScene(scene, time));
  assert.ok(sumRed(first, [0, 56, 128, 68]) > 10 && sumRed(first, [0, 0, 128, 56]) + sumRed(first, [0, 68, 128, 128]) === 0);
  assertNear(sumRed(second, [0, 0, 128, 128]), sumRed(first, [0, 0, 128, 128]), 0.002);
});

test('invalid physics settings report the cause and source location', () => {
  const cases = [
    ['bodies: {a: {collider: true}}', 'a collider needs a solid'],
    ['bodies: {a: {sphere: 1, collider: {restitushion: 1}}}', "did you mean 'restitution'"],
    ['bodies: {a: {terrain: {size: [1, 1], heights: [[0, 0], [0]]}}}', 'rows must be lists of one length'],
    ['effects: {a: {type: particles, collide: true, simulation: analytic}}', 'simulation is analytic'],
    ['effects: {a: {type: particles, rate: 1, layers: {b: {trigger: hit, burst: 1}}}}', 'a source that has collide'],
    ['blasts: {a: {radius: 0}}', 'radius is 0'],
  ];
  for (const [line, cause] of cases) {
    writeFileSync('a.yaml', `emberwake: 1\n${line}\n`);
    const { status, stderr } = spawnEmberwake('check a.yaml');
    assert.ok(status === 2 && stderr.includes('a.yaml:2:') && stderr.includes(cause), stderr);
  }
});

test('neighbor particles at a distant time are rejected', () => {
  writeScene('a.yaml', { effects: { heap: makeColliding({ separation: 1 }) } });
  assert.match(spawnEmberwake('inspect a.yaml --time 1e6').stderr, /depend on the whole past/);
});

test('particles dropped on a sphere of the size of the Earth rest on its surface', () => {
  const bodies = { earth: { sphere: 6371000, position: [0, -6371000, 0], collider: true } };
  const dust = makeParticles({ burst: 200, life: 9, position: [0, 2, 0], speed: 2, spread: 60, collide: true });
  const { rows } = inspectScene({ gravity: [0, -9.8, 0], bodies, effects: { dust } }, 3);
  assert.equal(rows.length, 200);
  for (const { y } of rows) assert.ok(Math.abs(y - 0.05) < 1e-3, `y is ${y}`);
});

test('ground of a planet stops particles at its own altitude far from the origin', () => {
  const radius = 6371000;
  const position = [0.6 * (radius + 101), 0.8 * (radius + 101) - radius, 0];
  const dust = makeParticles({ burst: 9, life: 9, position, collide: true });
  const { rows } = inspectScene({ planet: { radius }, ground: { height: 100 }, effects: { dust } }, 2);
  assert.equal(rows.length, 9);
  for (const { x, y } of rows) assertNear(Math.hypot(x, y + radius) - radius - 100, 0.05, 0.02);
});

test('keyed pulses shorter than a step follow the closed form at any phase', () => {
  const [duration, response, time] = [0.006, 0.015, 2.03];
  const starts = Array.from({ length: 9 }, (_, i) => 2 + i / 1000);
  const getStepResponse = (elapsed) => 1 - Math.exp(-elapsed / response);
  const getRampResponse = (elapsed) => elapsed - response * getStepResponse(elapsed);
  const makePulse = (start, level) => ({ keys: [[start, 0], [start, level], [start + duration, level], [start + duration, 0]] });
  const makeThruster = (throttle) => ({ type: 'plume', preset: 'thruster', response, throttle });
  const { effects } = inspectScene({
    effects: Object.fromEntries(starts.flatMap((start, i) => [
      [`square${i}`, makeThruster(makePulse(start, 1))],
      [`triangle${i}`, makeThruster({ keys: [[start, 0], [start + duration / 2, 1], [start + duration, 0]] })],
      [`puff${i}`, makeParticles({ rate: makePulse(start, 1e4) })],
    ]).concat([['dense', makeThruster({ keys: [[0, 0], [1e-5, 1], [2e-5, 0]], loop: true })]])),
  }, time);
  for (const [i, start] of starts.entries()) {
    const [first, peak, last] = [0, 0.5, 1].map((fraction) => time - start - fraction * duration);
    assertNear(effects[`square${i}`].throttle, getStepResponse(first) - getStepResponse(last), 1e-5);
    assertNear(effects[`triangle${i}`].throttle, (getRampResponse(first) - 2 * getRampResponse(peak) + getRampResponse(last)) * 2 / duration, 1e-5);
    assertNear(effects[`puff${i}`].spawned, 60, 0.02);
  }
  assertNear(effects.dense.throttle, 0.5, 0.01);
});
