// Tests of a copy of the CLI whose registry also lists the effect type in tests/effect_type.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertNear, getProgramPath, readImage, spawnEmberwake, writeScene } from '../support/programs.mjs';

const runWithBeacon = (args) => execFileSync(getProgramPath('emberwake_with_beacon'), args.split(' '), { encoding: 'utf8', stdio: 'pipe' });

const writeBeaconScene = (parameters) => writeScene('a.yaml', {
  background: [0, 0, 0],
  camera: { position: [5, 0, 10], target: [5, 0, 0], fov: 30 },
  time: 1,
  bodies: { mast: { velocity: [5, 0, 0] } },
  effects: { signal: { type: 'beacon', preset: 'red', parent: 'mast', radius: { keys: [[0, 0.5], [2, 1.5]] }, ...parameters } },
});

test('added effect type in a scene file is rendered, animated and inspected', () => {
  writeBeaconScene({});
  runWithBeacon('render a.yaml --size 64x64 -o a.exr');
  const { at } = readImage('a.exr');
  assertNear(at(32, 32)[0], 1, 0.02);
  assert.equal(at(32, 32)[1], 0);
  assert.deepEqual(at(32, 8), [0, 0, 0]);
  assert.match(runWithBeacon('inspect a.yaml --size 8x8'), /"diameter": 2\b/);
  assert.match(spawnEmberwake('check a.yaml').stderr, /beacon/);
});

test('added effect type is listed, and its parameters are validated by the loader and the schema', () => {
  assert.match(runWithBeacon('list presets'), /\bred\b/);
  writeFileSync('schema.json', runWithBeacon('schema'));
  const checkSchema = () => spawnSync('check-jsonschema', ['--schemafile', 'schema.json', 'a.yaml'], { encoding: 'utf8' });
  writeBeaconScene({});
  assert.equal(checkSchema().status, 0);
  for (const [parameters, message] of [[{ radius: 101 }, /radius is 101/], [{ radios: 1 }, /'radius'/], [{ preset: 'kerolox' }, /kerolox/]]) {
    writeBeaconScene(parameters);
    assert.equal(checkSchema().status, 1);
    assert.throws(() => runWithBeacon('check a.yaml'), message);
  }
});
