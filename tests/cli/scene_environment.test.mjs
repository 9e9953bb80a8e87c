// End-to-end tests of planets, wind profiles, mirrored parents, `enabled` and physical light units in scene files.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertNear, inspectScene, makeParticles, readImage, runEmberwake, writeScene } from '../support/programs.mjs';

function renderScene(scene, file, options) {
  writeScene('a.yaml', scene);
  runEmberwake(`render a.yaml -o ${file} ${options}`);
  return readImage(file);
}

/** Returns the X of the centroid of the two rows that meet at `row`, in pixels from the center. */
function getCentroid(image, row) {
  let moment = 0;
  let sum = 0;
  for (let x = 0; x < image.width; x++) {
    const value = image.at(x, row - 1)[0] + image.at(x, row)[0];
    moment += value * (x + 0.5 - image.width / 2);
    sum += value;
  }
  return moment / sum;
}

test('climbing trail shears in a wind profile or a keyed wind, and its foot stays on the pad', () => {
  const metersPerPixel = 100;
  const profile = { wind_profile: [[5900, [0, 0, 0]], [6100, [40, 0, 0]]] };
  const environments = [
    { air: profile },
    { air: profile, planet: { radius: 6371000 } },
    { air: { wind: { keys: [[30, [0, 0, 0]], [31, [40, 0, 0]]] } } },
  ];
  for (const environment of environments) {
    const image = renderScene({
      ...environment,
      camera: { position: [0, 6000, 1e6], target: [0, 6000, 0], fov: (360 / Math.PI) * Math.atan(0.006) },
      bodies: { ship: { velocity: [0, 200, 0] } },
      effects: { column: { type: 'trail', parent: 'ship', life: 200, points: 1024, width: 600 } },
    }, 'a.exr', '--size 48x120 --time 59');
    for (const altitude of [500, 5000, 7500, 11000]) {
      const expected = altitude > 6000 ? 40 * (59 - altitude / 200) : 0;
      const drift = getCentroid(image, 120 - altitude / metersPerPixel) * metersPerPixel;
      assert.ok(Math.abs(drift - expected) < 10, `the drift at ${altitude} m is ${drift} m, not ${expected} m`);
    }
  }
});

test('equal engines at 0 and 40 km have the air of their own altitudes', () => {
  const engine = { type: 'plume', preset: 'kerolox' };
  const { effects } = inspectScene({
    planet: { radius: 6371000, centre: [0, 0, 0] },
    effects: { low: { ...engine, position: [6371000, 0, 0] }, high: { ...engine, position: [0, 0, -6411000] } },
  }, 0);
  assertNear(effects.low.air_pressure, 101325, 1e-6);
  assertNear(effects.high.air_pressure, 287.14, 0.001);
  assertNear(effects.high.jet_mach, inspectScene({ air: { altitude: 40000 }, effects: { engine } }, 0).effects.engine.jet_mach, 1e-6);
});

test('parent scaled by -1 in X mirrors its effects, through child bodies too', () => {
  const emitter = makeParticles({ burst: 1, position: [1, 2, 3], direction: [1, 1, 0], speed: 4 });
  const inspectWithScale = (scale) => inspectScene({
    bodies: { ship: { box: [1, 1, 1], scale }, wing: { parent: 'ship', position: [5, 0, 1], rotation: [20, 30, 40] } },
    effects: { direct: { ...emitter, parent: 'ship' }, nested: { ...emitter, parent: 'wing' } },
  }, 0.5).rows;
  const expected = inspectWithScale([1, 1, 1]);
  assert.equal(expected.length, 2);
  inspectWithScale([-3, 3, 3]).forEach(({ x, y, z }, i) => {
    assert.ok(Math.hypot(x + expected[i].x, y - expected[i].y, z - expected[i].z) < 1e-4);
  });
});

test('keyed enabled switches every effect, and seeking keeps the spawn count', () => {
  const enabled = { keys: [[0, true], [0.3, false], [1, true]], loop: true };
  const scene = {
    bodies: { ship: { velocity: [100, 0, 0] } },
    effects: {
      dust: makeParticles({ parent: 'ship', rate: 100, life: 1, enabled }),
      streak: { type: 'trail', parent: 'ship', life: 1.5, enabled },
      engine: { type: 'plume', enabled },
    },
  };
  const { effects, rows } = inspectScene(scene, 500.6);
  assert.equal(effects.dust.spawned, 501 * 30);
  assert.equal(rows.length, 30);
  assert.equal(rows[0].id, 500 * 30);
  assert.equal(effects.streak.strands, 2);
  assertNear(effects.streak.length, 20 + 30, 0.001);
  assert.equal(effects.engine.throttle, 0);
  assert.equal(inspectScene(scene, 500.2).effects.engine.throttle, 1);
});

test('sun of 90,000 with the matching exposure gives the image of a sun of 1', () => {
  const renderWithSun = (brightness) => renderScene({
    sun: { brightness },
    post: { exposure: 1 / brightness },
    bodies: { ball: { sphere: 2, position: [3, 0, 0] } },
    effects: { glow: { type: 'trail', speed: 6, width: 1, color: [4, 2, 1] } },
  }, 'a.png', '--size 32x32 --time 1');
  const [relative, physical] = [renderWithSun(1), renderWithSun(90000)];
  assert.ok(relative.at(25, 15)[0] > 50 && relative.at(16, 12)[0] > 50);
  for (let i = 0; i < 32 * 32; i++) {
    assert.deepEqual(physical.at(i % 32, i >> 5), relative.at(i % 32, i >> 5));
  }
});
