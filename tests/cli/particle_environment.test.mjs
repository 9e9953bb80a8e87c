// Scene-file tests of particles in thin air, on planets, in local space and when disabled.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, inspectScene, makeParticles } from '../support/programs.mjs';

const getMean = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0) / rows.length;

test('presets in orbit stay around their ship', () => {
  const presets = ['explosion', 'sparks', 'debris'];
  const effects = Object.fromEntries(presets.map((preset) => [preset, makeParticles({ preset, parent: 'ship' })]));
  effects.damped = makeParticles({ preset: 'explosion', parent: 'ship', ignore_density: true });
  const { rows } = inspectScene({ air: { altitude: 400e3 }, bodies: { ship: { velocity: [7660, 0, 0] } }, effects }, 0.4);
  const getLag = (name) => 0.4 * 7660 - getMean(rows.filter(({ effect }) => effect.startsWith(`${name}.`)), 'x');
  for (const preset of presets) assert.ok(Math.abs(getLag(preset)) < 1, preset);
  assert.ok(getLag('damped') > 500);
});

test('keyed altitude changes the drag of existing particles', () => {
  const air = { altitude: { keys: [[1, 400e3], [1, 0]] } };
  const { rows } = inspectScene({ air, effects: { dust: makeParticles({ burst: 1, life: 9, speed: 10, drag: 1 }) } }, 2);
  assertNear(rows[0].vy, 10 * Math.exp(-1), 1e-4);
});

test('smoke in Earth-centered coordinates drifts with the wind of its own altitude', () => {
  const radius = 6371000;
  const { rows } = inspectScene({
    planet: { radius, centre: [0, 0, 0] },
    air: { wind_profile: [[5900, [0, 0, 0]], [6000, [0, 0, 40]]] },
    bodies: { ship: { position: [radius, 0, 0], velocity: [1000, 0, 0] } },
    effects: { column: makeParticles({ parent: 'ship', rate: 4, life: 20, drag: 1000, buoyancy: 1 }) },
  }, 10);
  assert.equal(rows.length, 41);
  for (const { x, z, age } of rows) assert.ok(Math.abs(z - (x - radius > 5950 ? 40 * age : 0)) < 0.2, `${x} ${z}`);
});

test('local particles stay on a mirrored ship that accelerates and turns', () => {
  const position = { keys: Array.from({ length: 21 }, (_, i) => [i / 10, [14.7 * (i / 10) ** 2, 0, 0]]) };
  const ship = { position, spin: [0, 0, Math.PI / 2], scale: [-1, 1, 1] };
  const dust = makeParticles({ parent: 'ship', space: 'local', position: [2, 0, 0], rate: 10, life: 2 });
  const { rows } = inspectScene({ gravity: undefined, bodies: { ship }, effects: { dust } }, 1);
  assert.equal(rows.length, 11);
  for (const { x, y, z } of rows) assert.ok(Math.hypot(x - 14.7, y + 2, z) < 1e-3, `${x} ${y}`);
});

test('local space rejects collisions', () => {
  const dust = makeParticles({ space: 'local', rate: 1, collide: true });
  assert.throws(() => inspectScene({ effects: { dust } }, 0), /space is local.*collide/);
});

test('keyed enabled pauses spawns, and a seek gives the same ids', () => {
  const enabled = { keys: [[0, true], [2, false], [50, true], [51, false]] };
  const { effects, rows } = inspectScene({ effects: { dust: makeParticles({ rate: 10, enabled }) } }, 51.45);
  assert.equal(effects.dust.spawned, 30);
  assert.deepEqual(rows.map(({ id }) => id), [25, 26, 27, 28, 29]);
  assertNear(rows[0].age, 0.95, 1e-4);
});

test('burst under keyed enabled is counted after a seek only if it was spawned', () => {
  const early = makeParticles({ burst: 7, enabled: { keys: [[0, true], [1, false]] } });
  const late = makeParticles({ burst: 7, rate: 1, enabled: { keys: [[0, false], [1, true]] } });
  const { effects } = inspectScene({ effects: { early, late } }, 20.5);
  assert.deepEqual([effects.early.spawned, effects.late.spawned], [7, 20]);
});

test('explosion follows the local vertical near the ground, and is spherical in free space', () => {
  const radius = 6371000;
  const planet = { radius, centre: [0, 0, 0] };
  const getMeanVelocity = (scene, position) => {
    const { rows } = inspectScene({ ...scene, effects: { blast: makeParticles({ preset: 'explosion', position }) } }, 0);
    return ['vx', 'vy', 'vz'].map((key) => getMean(rows.filter(({ effect }) => effect === 'blast.sparks'), key));
  };
  const assertMean = (actual, expected) => assert.ok(Math.hypot(...actual.map((value, i) => value - expected[i])) < 2, `${actual}`);
  // Speeds of 8 to 48 m/s in a cone of 100 degrees have a mean of 11.6 m/s along its axis.
  assertMean(getMeanVelocity({ gravity: [0, -1.62, 0], air: { altitude: 400e3 } }), [0, 11.6, 0]);
  assertMean(getMeanVelocity({ gravity: undefined, planet }, [radius, 0, 0]), [11.6, 0, 0]);
  assertMean(getMeanVelocity({ gravity: undefined, planet }, [0, radius + 400e3, 0]), [0, 0, 0]);
  assertMean(getMeanVelocity({ gravity: undefined, air: { altitude: 400e3 } }), [0, 0, 0]);
  assertMean(getMeanVelocity({}), [0, 0, 0]);
});
