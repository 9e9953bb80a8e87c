// Tests of `sheet`, `bake`, `schema`, preset files and long renders.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { assertNear, spawnEmberwake, runEmberwake, makeParticles, probeMedia, getProgramPath, readImage, root, writeScene } from '../support/programs.mjs';

/** Returns the mean of `measure(x, y)` over `width` x `height` pixels. */
function computeMean(width, height, measure) {
  let sum = 0;
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) sum += measure(x, y);
  return sum / (width * height);
}

const getDistance = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));

test('sheet with two varied keys draws labeled cells that match render', () => {
  const [columnPath, rowPath] = ['effects.engine.throttle', 'camera.position'];
  runEmberwake(`sheet kerolox -o a.png --size 96x54 --vary ${columnPath}=0.3,0.6,1 --vary ${rowPath}=[0,0,40],[9,9,30]`);
  const sheet = readImage('a.png');
  assert.deepEqual([sheet.width, sheet.height], [16 + 3 * 98 - 2, 16 + 2 * 56 - 2]);
  runEmberwake(`render kerolox -o b.png --size 96x54 --set ${columnPath}=1 --set ${rowPath}=[9,9,30]`);
  const cell = readImage('b.png');
  assert.equal(computeMean(96, 54, (x, y) => getDistance(cell.at(x, y), sheet.at(16 + 2 * 98 + x, 16 + 56 + y))), 0);
  assert.ok(computeMean(96, 16, (x, y) => Math.abs(sheet.at(16 + x, y)[0] - sheet.at(16 + 98 + x, y)[0])) > 0.2);
});

test('sheet with an invalid --vary value is rejected', () => {
  const { status, stderr } = spawnEmberwake(`sheet kerolox -o c.png --vary effects.engine.throttle=0.5,7`);
  assert.ok(status === 2 && stderr.includes('throttle is 7') && !readdirSync('.').includes('c.png'));
  assert.match(spawnEmberwake(`sheet kerolox -o c.png --vary effects.engine.throttle=1,`).stderr, /must be PATH=A,B,C/);
});

test('bake with --loop has no seam', () => {
  for (const scene of ['fire', 'smoke', 'afterburner']) {
    runEmberwake(`bake ${scene} -o a.exr --grid 6x4 --size 48x48 --fps 24 --loop`);
    const { at } = readImage('a.exr');
    const getPixel = (frame, x, y) => at((frame % 6) * 48 + x, Math.floor(frame / 6) * 48 + y);
    const frameDifferences = Array.from({ length: 24 }, (_, i) => computeMean(48, 48, (x, y) => getDistance(getPixel(i, x, y), getPixel((i + 1) % 24, x, y))));
    const seam = frameDifferences.pop();
    assert.ok(seam > 0 && seam <= Math.max(...frameDifferences), `${scene}: the seam difference ${seam} must be positive and at most the maximum of ${frameDifferences}`);
  }
});

test('baked flipbook played with its metadata matches the live effect', () => {
  const camera = { position: [0, 2, 400], target: [0, 2, 0], fov: 1 };
  const background = [0.1, 0.2, 0.4];
  const effects = [makeParticles({ preset: 'smoke' }), { type: 'plume', preset: 'afterburner', haze: 0, soot: 0 }];
  for (const [index, effect] of effects.entries()) {
    writeScene('live.yaml', { time: 3, camera, background, effects: { effect } });
    runEmberwake('bake live.yaml -o a.png --grid 4x2 --size 128x128 --duration 0.8');
    const metadata = JSON.parse(readFileSync('a.json', 'utf8'));
    assert.deepEqual([metadata.image, metadata.grid, metadata.frame_rate, metadata.blend], ['a.png', [4, 2], 10, ['alpha', 'add'][index]]);
    assertNear(metadata.world_size[1], 800 * Math.tan(Math.PI / 360), 1e-6);

    const [columns, rows] = metadata.grid;
    const parameters = { sprite: metadata.image, columns, rows, frame_rate: metadata.frame_rate, blend: metadata.blend, brightness: metadata.intensity };
    const sprite = makeParticles({ ...parameters, burst: 1, start: metadata.time, position: [0, 2, 0], size: metadata.world_size[1] });
    writeScene('played.yaml', { camera, background, gravity: [0, 0, 0], effects: { sprite } });
    const [live, played] = ['live', 'played'].map((name) => {
      runEmberwake(`render ${name}.yaml -o ${name}.exr --size 128x128 --time 3.5 --quality full`);
      return readImage(`${name}.exr`);
    });
    const effectMagnitude = computeMean(128, 128, (x, y) => getDistance(live.at(x, y), background));
    const error = computeMean(128, 128, (x, y) => getDistance(live.at(x, y), played.at(x, y)));
    assert.ok(error < 0.1 * effectMagnitude, `the error ${error} must be below 10% of ${effectMagnitude}`);
  }
});

test('bake with an existing JSON file overwrites only its own metadata', () => {
  writeScene('fire.json', { effects: { a: { type: 'particles', preset: 'fire' } } });
  const scene = readFileSync('fire.json', 'utf8');
  assert.match(spawnEmberwake('bake fire.json -o fire.png --grid 2x1 --size 8x8').stderr, /would replace 'fire.json'/);
  assert.equal(readFileSync('fire.json', 'utf8'), scene);
  for (const grid of ['2x1', '3x1']) runEmberwake(`bake fire.json -o atlas.png --grid ${grid} --size 8x8`);
  assert.equal(JSON.parse(readFileSync('atlas.json', 'utf8')).frames, 3);
});

test('schema accepts built-in scenes and presets, and rejects invalid keys and values', () => {
  writeFileSync('schema.json', runEmberwake('schema'));
  const validate = (...files) => spawnSync('check-jsonschema', ['--schemafile', 'schema.json', ...files], { encoding: 'utf8' });
  const presets = ['kerolox', 'explosion', 'contrail', 'mars'];
  for (const name of presets) writeFileSync(`${name}.yaml`, runEmberwake(`show presets/${name}`));
  const scenes = readdirSync(join(root, 'scenes')).map((name) => join(root, 'scenes', name));
  const { status, stdout } = validate(...scenes, ...presets.map((name) => `${name}.yaml`));
  assert.equal(status, 0, stdout);
  writeScene('bad.yaml', { effects: { a: { type: 'plume', throtle: 1 }, b: { type: 'trail', life: -1 } } });
  const output = validate('bad.yaml').stdout;
  assert.match(output, /throtle/);
  assert.match(output, /effects\.b\.life/);
});

test('preset file is overridden by the effect, and its errors name the file', () => {
  mkdirSync('kit');
  writeFileSync('kit/shape.obj', 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n');
  writeFileSync('kit/base.yaml', 'type: particles\npreset: sparks\nrate: 10\nlayers:\n  strays: {rate: 20, life: 9, shape: {mesh: shape.obj}}\n');
  writeFileSync('kit/mine.yaml', 'preset: base.yaml\nrate: 100\n');
  writeScene('a.yaml', { effects: { a: { preset: 'kit/mine.yaml', layers: { strays: { rate: 1000 } } }, b: { preset: 'kit/base.yaml' } } });
  const { effects } = JSON.parse(runEmberwake('inspect a.yaml --size 8x8 --time 2'));
  assert.deepEqual([effects.a.spawned, effects.b.spawned], [2202, 62]);
  assert.ok(effects.a.alive > 2000);

  const getCheckError = (text) => (writeFileSync('kit/base.yaml', text), spawnEmberwake('check a.yaml').stderr);
  assert.match(getCheckError('type: particles\nrate: -1\n'), /^kit\/base.yaml:2:7: rate is -1/);
  assert.match(getCheckError('preset: mine.yaml\n'), /form a loop/);
  assert.match(getCheckError('preset: gone.yaml\n'), /^kit\/base.yaml:1:9: kit\/gone.yaml: No such file/);
});

test('frame ranges rendered by GNU parallel are bit-identical to a full run', () => {
  for (const scene of ['launch', 'impact', 'breakup']) {
    const options = `render ${scene} --size 96x54 --fps 25`;
    runEmberwake(`${options} --frames 0:7 -o whole_%d.exr`);
    execFileSync('parallel', ['--will-cite', '-q', getProgramPath('emberwake'), ...options.split(' '), '-o', 'part_%d.exr', '--frames', ':::', '0:2', '2:3', '3:7'], { stdio: 'pipe' });
    for (let frame = 0; frame < 7; frame++) {
      assert.ok(readFileSync(`whole_${frame}.exr`).equals(readFileSync(`part_${frame}.exr`)), `${scene}, frame ${frame}`);
    }
  }
});

test('render interrupted by SIGINT leaves only complete frames', async () => {
  const child = spawn(getProgramPath('emberwake'), 'render kerolox --size 320x180 --frames 0:9999 -o shot_%04d.png'.split(' '));
  while (readdirSync('.').length < 4) await setTimeout(5);
  child.kill('SIGINT');
  await once(child, 'exit');
  readdirSync('.').sort().forEach((name, frame) => {
    assert.equal(name, `shot_${String(frame).padStart(4, '0')}.png`);
    assert.deepEqual(probeMedia(name), { width: 320, height: 180, frames: 1 });
  });
});
