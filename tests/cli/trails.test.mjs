// End-to-end tests of trails, from scene files to reports.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, spawnEmberwake, runEmberwake, writeScene } from '../support/programs.mjs';

const bodies = { ship: { position: [1.5e11, 0, 0], velocity: [100, 0, 0] } };

function inspectTrail(parameters, options) {
  writeScene('a.yaml', { bodies, effects: { streak: { type: 'trail', parent: 'ship', life: 0.5, ...parameters } } });
  return JSON.parse(runEmberwake(`inspect a.yaml --size 8x8 ${options}`));
}

test('trail of 0.5 s at 100 m/s is 50 m long and emits light at any frame rate and time', () => {
  for (const options of ['--time 1 --fps 7', '--time 0.503 --fps 30', '--time 2 --fps 144', '--time 1000000.01']) {
    const { effects, lights } = inspectTrail({}, options);
    assertNear(effects.streak.length, 50, 0.001);
    assert.ok(lights.length > 0 && lights[0].intensity > 0);
  }
});

test('trail with a start time grows from that time', () => {
  assertNear(inspectTrail({ start: 1 }, '--time 1.2').effects.streak.length, 20, 0.001);
});

test('trail with keyed zero strength has a gap', () => {
  const strength = { keys: [[1, 1], [1, 0], [1.2, 0], [1.2, 1]] };
  const { streak } = inspectTrail({ strength }, '--time 1.3').effects;
  assert.equal(streak.strands, 2);
  assertNear(streak.length, 30, 0.001);
});

test('invalid ribbon layer is rejected with its cause', () => {
  const ribbon = { sprite: 'ribbon', rate: 100, life: 2 };
  const cases = [
    [ribbon, /needs a source/],
    [{ burst: 1, life: 9, layers: { tail: { ...ribbon, trigger: 'path' } } }, /rate times its life is 200/],
    [{ burst: 1, texture: 'a.png' }, /texture is for a ribbon/],
  ];
  for (const [parameters, cause] of cases) {
    writeScene('a.yaml', { effects: { it: { type: 'particles', ...parameters } } });
    const { status, stderr } = spawnEmberwake('check a.yaml');
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});
