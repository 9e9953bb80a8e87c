// End-to-end tests of re-entries, from scene files to reports.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertNear, spawnEmberwake, runEmberwake, writeScene } from '../support/programs.mjs';

const ship = { sphere: 2, velocity: [6000, 0, 0] };
const plasma = { type: 'reentry', parent: 'ship' };

function inspectReentry(scene, options = '--time 1') {
  writeScene('a.yaml', { air: { altitude: 60000 }, bodies: { ship }, effects: { plasma }, ...scene });
  return JSON.parse(runEmberwake(`inspect a.yaml --size 64x64 ${options}`));
}

test('heat flux in any atmosphere follows Sutton-Graves', () => {
  const cases = [
    [{ altitude: 60000 }, {}, 1.7415e-4],
    [{ altitude: { keys: [[0, 90000], [2, 40000]] } }, {}, 1.7415e-4],
    [{ altitude: 40000, atmosphere: 'mars' }, {}, 1.9027e-4],
    [{ density: 0.002, temperature: 150 }, { heating_constant: 1.7e-4 }, 1.7e-4],
  ];
  for (const [airDesc, parameters, constant] of cases) {
    const { air, effects } = inspectReentry({ air: airDesc, effects: { plasma: { ...plasma, nose_radius: 0.5, ...parameters } } });
    assertNear(effects.plasma.heat_flux, constant * Math.sqrt(air.density / 0.5) * 6000 ** 3, 1e-9);
  }
});

test('glow during a descent starts near 120 km, peaks and fades', () => {
  const trajectory = [[135, 7800], [120, 7800], [110, 7800], [100, 7800], [80, 7700], [60, 6800], [45, 4200], [35, 2400], [25, 600]];
  const reports = trajectory.map(([km, speed]) =>
    inspectReentry({ air: { altitude: km * 1000 }, bodies: { ship: { ...ship, velocity: [speed, 0, 0] } } }));
  const glows = reports.map(({ effects }) => effects.plasma.glow);
  assert.deepEqual(glows.slice(1).map((glow, i) => Math.sign(glow - glows[i])), [1, 1, 1, 1, 1, -1, -1, -1]);
  assert.ok(glows[1] < 0.01 * glows[5]);
  assert.deepEqual([reports[0].frame, reports.at(-1).frame], Array(2).fill({ dispatches: 0, draws: 0 }));
});

test('nose radius of a rod or an edge at any roll is that of its thinnest section', () => {
  for (const roll of [0, 13, 47]) {
    const getNoseRadius = (solid) =>
      inspectReentry({ bodies: { ship: { ...solid, velocity: [6000, 0, 0], rotation: [roll, 0, 0] } } }).effects.plasma.nose_radius;
    assertNear(getNoseRadius({ profile: [[1, -20], [1, 20]] }), 2, 0.12);
    assert.ok(getNoseRadius({ box: [3, 3, 0.02] }) < 0.12);
  }
});

test('child body is part of the hull until it detaches or has its own re-entry', () => {
  const probe = { parent: 'ship', sphere: 0.25, position: [9, 0, 0] };
  const scenes = [
    { bodies: { ship, probe: { ...probe, detach: 2 } } },
    { bodies: { ship, probe }, effects: { plasma, own: { type: 'reentry', parent: 'probe', start: 2 } } },
  ];
  for (const scene of scenes) {
    assertNear(inspectReentry(scene, '--time 1.999').effects.plasma.nose_radius, 0.25, 0.04);
    assertNear(inspectReentry(scene, '--time 2').effects.plasma.nose_radius, 2, 0.04);
  }
});

test('missing, unreadable or empty hull reports the cause and source location', () => {
  writeFileSync('lines.obj', 'v 0 0 0\nv 1 0 0\nl 1 2\n');
  writeFileSync('flat.obj', 'v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n');
  const cases = [
    [{}, /has no hull/],
    [{ mesh: 'none.glb' }, /cannot read the mesh/],
    [{ mesh: 'lines.obj' }, /has no triangles/],
    [{ mesh: 'flat.obj' }, /no triangle with any area/],
  ];
  for (const [body, cause] of cases) {
    writeScene('a.yaml', { bodies: { ship: body }, effects: { plasma } });
    for (const command of ['check', 'inspect']) {
      const { status, stderr } = spawnEmberwake(`${command} a.yaml`);
      assert.equal(status, 2);
      assert.match(stderr, /^a.yaml:1:\d+: /);
      assert.match(stderr, cause);
    }
  }
});
