// End-to-end tests of particles, from scene files to reports and images.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertNear, spawnEmberwake, runEmberwake, inspectScene, makeParticles, readImage, writeScene } from '../support/programs.mjs';

test('inspect after a million seconds counts particles and lists them at full precision', () => {
  const bodies = { ship: { position: [1.5e11, 0, 0], velocity: [7800, 0, 0] } };
  const { effects, rows } = inspectScene({ bodies, effects: { dust: makeParticles({ parent: 'ship', rate: 1000 }) } }, 1e6);
  assert.deepEqual([effects.dust.alive, effects.dust.spawned, effects.dust.dropped], [1000, 1e9 + 1, 0]);
  for (const { id, x } of rows) assert.ok(Math.abs(x - (1.5e11 + 7.8 * id)) < 1e-3);
});

test('position keys with equal times cause a teleport', () => {
  const position = { keys: [[0, [0, 0, 0]], [0.503, [5.03, 0, 0]], [0.503, [5.03, 900, 0]], [2, [20, 900, 0]]] };
  const dust = makeParticles({ parent: 'ship', rate: 5000 });
  const { rows } = inspectScene({ bodies: { ship: { position } }, effects: { dust } }, 0.9);
  assert.deepEqual([...new Set(rows.map(({ y }) => Math.round(y)))], [0, 900]);
});

test('emitter with a keyed position has a velocity', () => {
  const position = { keys: [[0, [0, 0, 0]], [2, [200, 0, 0]]] };
  const { rows } = inspectScene({ effects: { dust: makeParticles({ position, rate_per_metre: 4, inherit_velocity: 1 }) } }, 1.5);
  assert.ok(Math.abs(rows.length - 400) <= 1);
  for (const { id, age, x, vx } of rows) {
    assertNear(vx, 100, 1e-4);
    assert.ok(Math.abs(x - 100 * age - id / 4) < 1e-3);
  }
});

test('births on a fast rotor are on its circle, whether they are nested, keyed or by distance', () => {
  for (const spin of [400, 1000]) {
    const bodies = { rotor: { spin: [0, 0, spin] }, tip: { parent: 'rotor', position: [1, 0, 0] } };
    const effects = {
      direct: makeParticles({ parent: 'rotor', position: [1, 0, 0], rate: 997 }),
      nested: makeParticles({ parent: 'tip', rate: 997 }),
      keyed: makeParticles({ parent: 'rotor', position: { keys: [[0, [1, 0, 0]], [9, [1, 0, 0]]] }, rate: 997 }),
      spaced: makeParticles({ parent: 'tip', rate_per_metre: 997 / spin }),
    };
    const { rows } = inspectScene({ bodies, effects }, 2.5);
    assert.ok(Math.abs(rows.length - 4 * 997) <= 4);
    for (const { id, x, y } of rows) assert.ok(Math.hypot(x - Math.cos(spin * id / 997), y - Math.sin(spin * id / 997)) < 1e-3);
  }
});

test('distance-based emission after a seek excludes teleports', () => {
  const position = { keys: [[0, [0, 0, 0]], [2, [20, 0, 0]], [3, [20, 0, 0]], [3, [20, 900, 0]], [9, [26, 900, 0]]] };
  const dust = makeParticles({ parent: 'ship', rate_per_metre: 10 });
  const { rows } = inspectScene({ bodies: { ship: { position } }, effects: { dust } }, 7.05);
  assert.equal(rows.length, 10);
  for (const { id, x } of rows) assert.ok(Math.abs(x - id / 10) < 1e-3);
});

test('child layer with an instantaneous trigger rejects a delay', () => {
  const layers = { up: { burst: 1 }, bang: { source: 'up', trigger: 'death', burst: 1, delay: 0.5 } };
  assert.throws(() => inspectScene({ effects: { shell: makeParticles({ layers }) } }, 1), /'bang'.*no delay/);
});

test('keyed wind moves particles that spawned before it changed', () => {
  const air = { wind: { keys: [[1, [0, 0, 0]], [1, [10, 0, 0]]] } };
  const { rows } = inspectScene({ air, effects: { dust: makeParticles({ burst: 1, life: 9, drag: 1 }) } }, 2);
  assertNear(rows[0].vx, 10 * (1 - Math.exp(-1)), 1e-4);
});

test('planet gravity replaces uniform gravity', () => {
  const { rows } = inspectScene({ gravity: undefined, planet: {}, effects: { dust: makeParticles({ burst: 1, life: 9 }) } }, 1);
  assertNear(rows[0].vy, -9.8203, 1e-4);
});

test('particle budget when exceeded is allocated by priority', () => {
  const effects = { secondary: makeParticles({ burst: 1000 }), main: makeParticles({ burst: 700, priority: 1 }) };
  for (const time of [0, 0.5]) {
    const report = inspectScene({ particle_budget: 1000, effects }, time).effects;
    assert.deepEqual([report.main.alive, report.main.dropped], [700, 0]);
    assert.deepEqual([report.secondary.alive, report.secondary.dropped], [300, 700]);
  }
});

test('effect names in the CSV are escaped and include the copy and layer', () => {
  const layers = { up: { burst: 1 }, 'a,"b"': { source: 'up', trigger: 'birth', burst: 1 } };
  const { effects, rows } = inspectScene({ effects: { '=boom': makeParticles({ layers, copies: { count: 2 } }) } }, 0.1);
  assert.deepEqual([effects['=boom'].alive, effects['=boom'].children], [2, 2]);
  assert.deepEqual(rows.slice(2).map(({ effect }) => effect), ["'=boom[1].up", `"'=boom[1].a,""b"""`]);
});

test('image and mesh assets load from files, and an invalid file reports its source location', () => {
  execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', 'color=0x00ff00:8x8,format=rgb24', '-frames:v', '1', 'green.png']);
  writeFileSync('plate.obj', 'v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n');
  const effects = {
    card: makeParticles({ burst: 1, sprite: 'green.png', size: 3, position: [-4, 0, 0] }),
    plates: makeParticles({ burst: 20, sprite: 'plate.obj', shape: { mesh: 'plate.obj' }, size: 1, color: [1, 0, 0] }),
  };
  writeScene('a.yaml', { effects });
  runEmberwake('render a.yaml -o a.exr --size 128x72');
  const { at } = readImage('a.exr');
  assert.deepEqual(at(36, 36), [0, 1, 0]);
  assert.ok(at(64, 36)[0] > 0.01 && at(64, 36)[1] === 0);

  writeFileSync('green.png', 'not an image');
  const { status, stderr } = spawnEmberwake('check a.yaml');
  assert.equal(status, 2);
  assert.match(stderr, /^a.yaml:1:\d+: cannot read the image 'green.png'/);
});

test('frame range over the particle budget equals the full run', () => {
  const stream = { speed: 7, spread: 20 };
  writeScene('a.yaml', {
    camera: { position: [0, 3, 12], target: [0, 2, 0] },
    particle_budget: 700,
    effects: {
      low: makeParticles({ ...stream, position: [-2, 0, 0], rate: 900, life: [0.5, 1] }),
      high: makeParticles({ ...stream, position: [2, 0, 0], rate: 400, life: 0.9, priority: 5, turbulence: 1 }),
    },
  });
  // The second start spans the time at which the replay moves to a later start.
  for (const time of [0, 298]) {
    runEmberwake(`render a.yaml --size 64x36 --time ${time} --fps 2 --frames 0:11 -o full_%d.exr`);
    runEmberwake(`render a.yaml --size 64x36 --time ${time} --fps 2 --frames 10:11 -o part_%d.exr`);
    assert.ok(readFileSync('full_10.exr').equals(readFileSync('part_10.exr')), `from ${time} s`);
  }
});

test('frames at a very low frame rate equal stills of the same times', () => {
  writeScene('a.yaml', {
    camera: { parent: 'ship', position: [0, 2, 12], target: [0, 2, 0] },
    bodies: { ship: { velocity: [5, 0, 0] } },
    effects: { sparks: makeParticles({ parent: 'ship', rate: 100, speed: 3, spread: 30, inherit_velocity: 1, attraction: 9 }) },
  });
  runEmberwake('render a.yaml --size 64x36 --time 0 --fps 0.0005 --frames 0:3 -o full_%d.exr');
  runEmberwake('render a.yaml --size 64x36 --time 4000 -o still.exr');
  assert.ok(readFileSync('full_2.exr').equals(readFileSync('still.exr')));
  assert.ok(readImage('still.exr').at(32, 26)[0] > 0);
});
