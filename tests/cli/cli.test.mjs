// Tests of the commands that write no image.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertNear, getProgramPath, makeParticles, spawnEmberwake, runEmberwake, writeScene } from '../support/programs.mjs';

const NO_GPU = { VK_DRIVER_FILES: '/nonexistent.json' };
const splitLines = (text) => text.trim().split('\n');

test('--version prints the version', () => {
  assert.match(runEmberwake('--version'), /^emberwake \d+\.\d+\.\d+\n$/);
});

test('--help lists commands and options', () => {
  assert.match(runEmberwake('--help'), /render +SCENE/);
  assert.match(runEmberwake('render --help'), /--frames A:B/);
});

test('invalid usage exits with status 2 and names the cause', () => {
  const cases = {
    rendr: /did you mean 'render'/,
    render: /too few arguments/,
    'render afterburner': /-o image.png/,
    'render afterburnr -o a.png': /did you mean 'afterburner'/,
    'render missing.yaml -o a.png': /missing.yaml: No such file/,
    'render ion -o a.jpg': /must end in/,
    'render ion -o a.png --sise 1x1': /did you mean '--size'/,
    'render ion -o a.png --size 9000x10': /from 1 to 8192/,
    'render ion -o a.png --time -1': /--time is '-1'/,
    'render ion -o a.png --quality best': /choose from minimum/,
    'render ion -o a.png --frames 0:3': /numbered name/,
    'render ion -o a.png --adapter abacus': /list adapters/,
    'inspect ion --set effects.engine.gamma=3': /gamma is 3; it must be from/,
    'check ion --size 4x4': /does not take --size/,
  };
  for (const [args, message] of Object.entries(cases)) {
    const { status, stdout, stderr } = spawnEmberwake(args);
    assert.deepEqual([status, stdout], [2, ''], args);
    assert.match(stderr, message);
  }
});

test('check without a GPU reports every invalid file with its source location', () => {
  runEmberwake(['check', ...splitLines(runEmberwake('list scenes'))], NO_GPU);
  writeFileSync('a.yaml', 'emberwake: 1\nair: {altitud: 3}\n');
  writeFileSync('b.yaml', 'emberwake: 1\nbodies:\n  ship: {mesh: gone.glb}\n');
  const { status, stderr } = spawnEmberwake('check a.yaml ion b.yaml', NO_GPU);
  assert.equal(status, 2);
  assert.match(stderr, /^a.yaml:2:7: unknown air key 'altitud'; did you mean 'altitude'\?$/m);
  assert.match(stderr, /^b.yaml:3:16: .*gone.glb/m);
});

test('check without a GPU refuses what render would, and accepts each limit itself', () => {
  execFileSync('ffmpeg', '-v error -f lavfi -i color=s=2050x4096 -frames:v 3 %d.png'.split(' '));
  const makeHeap = (burst) => makeParticles({ burst, separation: 1, size: 0.001 });
  const cases = [
    [{ time: 0.1, effects: { a: makeHeap(2097152) } }],
    [{ effects: { a: makeHeap(2097153) } }, /^a.yaml:1:\d+: 2097153 particles have separation.*2097152/],
    [{ time: 0.1, effects: { a: makeHeap(2097152), b: makeHeap(1) } }, /^a.yaml: 2097153 particles have separation/],
    [{ time: 3601, effects: { a: makeHeap(1) } }, /^a.yaml: .*the maximum is 3600 s/],
    [{ effects: Object.fromEntries([1, 2, 3].map((i) => [i, makeParticles({ sprite: `${i}.png` })])) }, /^a.yaml:1:\d+: .*images must fit/],
    [{ effects: { a: makeParticles({ hook_force: true }) } }, /^a.yaml:1:\d+: hook_force is set/],
    [{ effects: { a: { type: 'reentry', nose_radius: 1, copies: { count: 4097 } } } }, /^a.yaml:1:\d+: .*more than 4096 re-entries/],
  ];
  for (const [scene, message] of cases) {
    writeScene('a.yaml', scene);
    const { status, stderr } = spawnEmberwake('check a.yaml', NO_GPU);
    assert.equal(status, message ? 2 : 0, stderr);
    assert.match(stderr, message ?? /^$/);
  }
});

test('null device of check covers every WebGPU call after device creation', () => {
  const symbols = execFileSync('nm', [getProgramPath('emberwake')], { encoding: 'utf8' });
  const unwrapped = symbols.match(/(?<= U )wgpu(?!Adapter|Instance|CreateInstance)\w+/g).filter((name) => !symbols.includes(`__wrap_${name}\n`));
  assert.deepEqual(unwrapped, [], 'add these to apps/cli/null_device.c');
});

test('inspect without an adapter exits with status 1 and names the cause', () => {
  const { status, stderr } = spawnEmberwake('inspect ion', NO_GPU);
  assert.equal(status, 1);
  assert.match(stderr, /no WebGPU adapter/);
});

test('inspect on a plume reports the air, the flow and the pass counts', () => {
  const report = JSON.parse(runEmberwake('inspect kerolox --set air.altitude=60000 --size 64x36'));
  assert.equal(report.adapter, splitLines(runEmberwake('list adapters'))[0]);
  assertNear(report.air.pressure, 21.959, 1e-4);
  assertNear(report.effects.engine.exit_pressure, 61670.84, 1e-3);
  assert.deepEqual(report.frame, { dispatches: 3, draws: 1 });
  for (const key of ['exit_mach', 'jet_mach', 'jet_diameter', 'cell_length', 'core_length']) {
    assert.ok(report.effects.engine[key] > 0, key);
  }
});

test('effect name with special characters round-trips through JSON', () => {
  const name = 'moteur "à" \\ %s\n';
  writeFileSync('a.json', JSON.stringify({ emberwake: 1, effects: { [name]: { type: 'plume' } } }));
  assert.deepEqual(Object.keys(JSON.parse(runEmberwake('inspect a.json --size 8x8')).effects), [name]);
});

test('preset printed by show gives the same report as the named preset', () => {
  const getReport = (scene) => Object.values(JSON.parse(runEmberwake(`inspect ${scene} --size 8x8 --time 1`)).effects);
  for (const preset of splitLines(runEmberwake('list presets'))) {
    writeFileSync('shown.yaml', runEmberwake(`show presets/${preset}`));
    const shownReport = getReport('shown.yaml');
    const parentKey = ['trail', 'reentry'].includes(shownReport[0].type) ? ', parent: ship' : '';
    writeFileSync('named.yaml', `${readFileSync('shown.yaml', 'utf8').split('effects:')[0]}effects: {it: {type: ${shownReport[0].type}, preset: ${preset}${parentKey}}}`);
    assert.deepEqual(shownReport, getReport('named.yaml'));
  }
});

test('bench with --json reports percentiles', () => {
  const result = JSON.parse(runEmberwake('bench ion --count 3 --size 64x36 --no-post --json'));
  assert.match(result.adapter, /llvmpipe/);
  for (const { p50, p95 } of [result.frame_ms, result.cpu_ms]) assert.ok(p50 > 0 && p95 >= p50);
});
