// Tests of file encodings, input limits and system failures.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { spawnEmberwake, runEmberwake, getProgramPath } from '../support/programs.mjs';

const baseScene = `emberwake: 1
time: 0.5
air: {altitude: 1500}
post: {tonemap: aces}
bodies:
  ship: {mesh: hull.obj, position: [0, 0, 1.5]}
effects:
  left: {type: plume, preset: kerolox, position: [-1, 0, 0], chamber_pressure: 9000000}
  right: {type: plume, preset: kerolox, position: [1, 0, 0], chamber_pressure: 9000000}
`;
const hull = 'v 0 0 0\nv 3 0 0\nv 0 3.5 0\nf 1 2 3\n';

function renderBytes(file, env) {
  runEmberwake(['render', file, '-o', 'é a.exr', '--size', '48x27'], env);
  return readFileSync('é a.exr');
}

test('scene in any encoding or locale renders the same image', () => {
  mkdirSync('mes scènes');
  for (const name of ['hull.obj', 'mes scènes/la coque é.obj']) writeFileSync(name, hull);
  writeFileSync('a.yaml', baseScene);
  const expected = renderBytes('a.yaml');
  const nonAscii = baseScene.replace('hull.obj', 'la coque é.obj').replace('left:', 'moteur à gauche:');
  const crlf = `\ufeff${nonAscii.replaceAll('\n', '\r\n')}`;
  const variants = [
    crlf,
    Buffer.from(crlf, 'utf16le'),
    Buffer.from(crlf, 'utf16le').swap16(),
    nonAscii.replaceAll('kerolox', 'KeroLox').replace('aces', 'ACES').replaceAll('plume', 'Plume').replaceAll('9000000', '9e6'),
    nonAscii.replace('gauche: {', 'gauche: &one {').replace(/right: .*/, 'right: {<<: *one, position: [1, 0, 0]}'),
  ];
  for (const text of variants) {
    writeFileSync('mes scènes/à.yaml', text);
    assert.ok(renderBytes('mes scènes/à.yaml').equals(expected), `${text}`);
  }
  execFileSync('localedef', ['-i', 'de_DE', '-f', 'UTF-8', resolve('de_DE.UTF-8')]);
  const german = { LOCPATH: process.cwd(), LC_ALL: 'de_DE.UTF-8' };
  assert.equal(execFileSync('printf', ['%.1f', '1'], { env: { ...process.env, ...german }, encoding: 'utf8' }), '1,0');
  assert.ok(renderBytes('a.yaml', german).equals(expected));
  assert.equal(runEmberwake('show presets/kerolox', german), runEmberwake('show presets/kerolox'));
  assert.match(execFileSync(getProgramPath('scene_test'), { env: { ...process.env, ...german }, encoding: 'utf8', stdio: 'pipe' }), /OK/);
});

test('input over a limit is rejected by name', () => {
  const aliasBomb = Array.from({ length: 12 }, (_, i) => `- &a${i + 1} [${Array(9).fill(`*a${i}`)}]`).join('\n');
  const cases = [
    [`emberwake: 1\nseed:\n- &a0 1\n${aliasBomb}`, /^a\.yaml:\d+:\d+: more than 1500000 keys and values/],
    [`emberwake: 1\nseed: ${'['.repeat(1e6)}`, /nested more than 32/],
    [`emberwake: 1\n${'#'.repeat(17e6)}`, /16 MiB/],
    ['emberwake: 1\neffects: {a: {type: trail, copies: {count: 65536}}, b: {type: plume}}', /more than \d+/],
    ['emberwake: 1\neffects: {a: {type: particles, preset: fire, copies: {count: 65536}}}', /^a\.yaml:2:11: more than 190000 layers/],
    ['emberwake: 1\neffects: {a: {type: particles, burst: 4e9}}', /burst is/],
    [`emberwake: 1\nbodies: {a: &a {facets: 256, profile: [${Array.from({ length: 1024 }, (_, i) => `[1, ${i}]`)}]}, ${Array.from({ length: 99 }, (_, i) => `b${i}: *a`)}}`, /vertices|triangles/],
  ];
  for (const [text, expected] of cases) {
    writeFileSync('a.yaml', text);
    const { status, stderr } = spawnEmberwake('check a.yaml');
    assert.match(stderr, expected);
    assert.equal(status, 2);
  }
  assert.match(spawnEmberwake('render ion -o a.png --size 9000x10').stderr, /8192/);
});

test('output to a full disk fails and preserves the existing file', () => {
  const commands = ['render ion -o a.png', 'render ion -o a.exr', 'render ion -o a.mp4 --duration 0.2', 'bake fire --grid 2x1 -o a.png',
    'sheet ion --vary seed=1,2 -o a.png', 'inspect sparks --particles a.csv'];
  for (const command of commands) {
    const name = /a\.\w+/.exec(command)[0];
    writeFileSync(name, 'original');
    const { status, stderr } = spawnEmberwake(`${command} --size 128x72`, { LD_PRELOAD: getProgramPath('libfull_disk.so') });
    assert.equal(status, 1, `${command}: ${stderr}`);
    assert.ok(stderr.includes(name), stderr);
    assert.equal(readFileSync(name, 'utf8'), 'original');
  }
  assert.deepEqual(readdirSync('.').sort(), ['a.csv', 'a.exr', 'a.mp4', 'a.png']);
});

test('standard output to a full disk exits with status 1', () => {
  for (const command of ['list scenes', 'schema', 'inspect ion --size 8x8']) {
    assert.equal(spawnSync('sh', ['-c', `"$0" ${command} >/dev/full`, getProgramPath('emberwake')]).status, 1, command);
  }
});

test('video render with ffmpeg killed midway fails and leaves no file', () => {
  writeFileSync('ffmpeg', '#!/bin/sh\nread -r line\nkill -9 $$\n', { mode: 0o755 });
  const { status, stderr } = spawnEmberwake('render ion -o a.mp4 --size 128x72 --duration 2', { PATH: process.cwd() });
  assert.match(stderr, /ffmpeg (stopped|failed)/);
  assert.deepEqual([status, readdirSync('.')], [1, ['ffmpeg']]);
});
