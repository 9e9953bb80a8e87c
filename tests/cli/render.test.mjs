// Tests of the files that `render` writes.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { assertNear, spawnEmberwake, runEmberwake, probeMedia, getProgramPath, readImage, writeScene } from '../support/programs.mjs';

test('scene printed by show renders the same bytes as the built-in scene', () => {
  writeFileSync('copy.yaml', runEmberwake('show afterburner'));
  runEmberwake('render afterburner -o a.png');
  runEmberwake('render copy.yaml -o b.png');
  assert.deepEqual(probeMedia('a.png'), { width: 1280, height: 720, frames: 1 });
  assert.ok(readFileSync('a.png').equals(readFileSync('b.png')));
});

test('EXR output is scene-linear, before exposure and bloom', () => {
  writeScene('a.yaml', { background: [4, 0.5, 0.125], post: { exposure: 3, bloom: 0.5 } });
  runEmberwake('render a.yaml -o a.exr --size 33x17');
  assert.deepEqual(readImage('a.exr').at(32, 16), [4, 0.5, 0.125]);
});

/** Returns the distance in meters from the nozzle exit to the peak of each shock cell. `imageWidth` is in meters. */
function findBrightCells(file, imageWidth, cellLength) {
  const { width, height, at } = readImage(file);
  const radiance = Array.from({ length: width }, (_, x) =>
    [-2, -1, 0, 1].flatMap((y) => at(x, height / 2 + y)).reduce((a, b) => a + b),
  );
  const windowRadius = Math.round((0.4 * cellLength * width) / imageWidth);
  const isPeak = (value, x) => {
    const neighborhood = radiance.slice(Math.max(x - windowRadius, 0), x + windowRadius);
    // The first column is the exit, from which the flame fades.
    return x > 0 && value === Math.max(...neighborhood) && value > 1.5 * Math.min(...neighborhood);
  };
  const peaks = radiance.flatMap((value, x) => (isPeak(value, x) ? [(x * imageWidth) / width] : []));
  return peaks.filter((x, index) => index === 0 || x - peaks[index - 1] > 0.1 * cellLength);
}

test('shock cell spacing in the image matches the report', () => {
  const nozzles = [
    { preset: 'afterburner' },
    { preset: 'afterburner_turbulent' },
    { preset: 'methalox' },
    { preset: 'afterburner', exit_diameter: 1.1, chamber_pressure: 520000, area_ratio: 1.5 },
    { exit_diameter: 0.05, chamber_pressure: 420000, area_ratio: 1, gamma: 1.4 },
    { exit_diameter: 0.4, chamber_pressure: 2e6, area_ratio: 4, gamma: 1.25 },
    { exit_diameter: 2, chamber_pressure: 1.5e7, area_ratio: 12, gamma: 1.18 },
  ];
  for (const nozzle of nozzles) {
    const effects = { engine: { type: 'plume', direction: [1, 0, 0], ...nozzle } };
    writeScene('a.yaml', { effects });
    const report = JSON.parse(runEmberwake('inspect a.yaml --size 8x8')).effects.engine;
    const span = report.disk_distance + 3 * report.cell_length;
    const fov = (2 * Math.atan(1 / 400) * 180) / Math.PI;
    const camera = { position: [span / 2, 0, 50 * span], target: [span / 2, 0, 0], fov };
    writeScene('a.yaml', { effects, camera });
    runEmberwake('render a.yaml -o a.exr --size 512x128');
    const [first, second, third] = findBrightCells('a.exr', span, report.cell_length);
    assertNear(second - first, report.cell_length, 0.15);
    assertNear(third - second, 0.94 * report.cell_length, 0.15);
  }
});

test('numbered frames match stills at the same times', () => {
  runEmberwake('render thruster -o shot_%04d.png --frames 2:4 --fps 20 --time 1 --size 96x54');
  assert.deepEqual(readdirSync('.'), ['shot_0002.png', 'shot_0003.png']);
  runEmberwake('render thruster -o still.png --time 1.15 --size 96x54');
  assert.ok(readFileSync('still.png').equals(readFileSync('shot_0003.png')));
  assert.ok(!readFileSync('still.png').equals(readFileSync('shot_0002.png')));
});

test('video with an odd size or special characters in its name has the requested frames', () => {
  for (const name of ['a b;$x.mp4', 'é:%d.webm', 'a.GIF']) {
    runEmberwake(['render', 'afterburner', '-o', name, '--duration', '0.5', '--fps', '10', '--size', '97x55']);
    assert.deepEqual(probeMedia(`file:${name}`), { ...(name === 'a.GIF' ? { width: 97, height: 55 } : { width: 98, height: 56 }), frames: 5 });
  }
});

test('mesh with a path relative to its scene loads and occludes the background', () => {
  mkdirSync('my scenes');
  writeFileSync('my scenes/wall.obj', 'v -9 -9 1\nv 0 -9 1\nv 0 9 1\nv -9 9 1\nf 1 2 3 4\n');
  writeScene('my scenes/a.yaml', {
    background: [0, 0, 1],
    bodies: { wall: { mesh: 'wall.obj', color: [1, 0, 0] } },
  });
  runEmberwake(['render', 'my scenes/a.yaml', '-o', 'a.exr', '--size', '32x32']);
  const { at } = readImage('a.exr');
  assert.ok(at(8, 16)[0] > 5 * at(8, 16)[2]);
  assert.deepEqual(at(24, 16), [0, 0, 1]);
});

function assertUntouched(name) {
  assert.equal(readFileSync(name, 'utf8'), 'original');
  assert.deepEqual(readdirSync('.').filter((file) => file.startsWith('.')), []);
}

test('failed render preserves the existing file', () => {
  writeFileSync('a.png', 'original');
  assert.equal(spawnEmberwake('render ion -o a.png --set air.altitude=up').status, 2);
  assertUntouched('a.png');

  writeFileSync('a.mp4', 'original');
  const command = 'render ion -o a.mp4 --size 64x36 --duration 0.1';
  assert.match(spawnEmberwake(command, { PATH: '/nonexistent' }).stderr, /needs ffmpeg/);
  writeFileSync('ffmpeg', '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  assert.equal(spawnEmberwake(command, { PATH: process.cwd() }).status, 1);
  assertUntouched('a.mp4');
});

test('interrupted render preserves the existing file', async () => {
  writeFileSync('a.mp4', 'original');
  // The shortest delays interrupt the CLI as it starts ffmpeg, which must not outlive it and recreate the file.
  for (const delayMs of [0, 0, 0, 1, 200]) {
    const child = spawn(getProgramPath('emberwake'), 'render ion -o a.mp4 --size 64x36 --duration 9000'.split(' '));
    while (readdirSync('.').length < 2 && child.exitCode === null) await setImmediate();
    if (delayMs > 0) await setTimeout(delayMs);
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGINT']);
    await setTimeout(300);
    assertUntouched('a.mp4');
  }
});
