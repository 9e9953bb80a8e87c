// Tests of user-supplied WGSL hooks.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertNear, spawnEmberwake, runEmberwake, inspectScene, makeParticles, readImage, root, writeScene } from '../support/programs.mjs';

const [manualHooks, manualViewHooks] = [...readFileSync(join(root, 'docs/hooks.md'), 'utf8').matchAll(/```wgsl\n([^`]*)```/g)].map(([, code]) => code);
const hooks = { file: 'a.wgsl', inputs: { spring: 4, tint: [0, 1, 0] } };
const camera = { position: [0, 0, 20], target: [0, 0, 0], fov: 20 };

function renderScene(scene) {
  writeScene('a.yaml', { camera, gravity: [0, 0, 0], time: 1, ...scene });
  runEmberwake('render a.yaml --size 64x64 -o a.exr');
  return readImage('a.exr').at;
}

test('force hook with a spring moves only the particles that enable it', () => {
  writeFileSync('a.wgsl', `\ufeff${manualHooks.replaceAll('\n', '\r\n')}`);
  const free = makeParticles({ burst: 1, life: 9, speed: 2, direction: [1, 0, 0], position: [5, 0, 0] });
  const effects = { free, hooked: { ...free, hook_force: true }, physical: { ...free, hook_force: true, collide: true } };
  for (const { effect, x } of inspectScene({ hooks, effects }, 2).rows) assertNear(x, effect === 'free' ? 9 : 5 + Math.sin(4), 1e-3);
});

test('force hook reads keyed inputs each step and ignores non-finite forces', () => {
  writeFileSync('a.wgsl', 'fn particle_force(p: HookParticle, at: vec3f) -> vec3f { return vec3f(inputs.push, p.age, 1.0 / (inputs.push * inputs.zero)); }');
  const keyed = { file: 'a.wgsl', inputs: { push: { keys: [[0, 0], [2, 6]] }, zero: 0 } };
  const [{ vx, vy, vz }] = inspectScene({ hooks: keyed, effects: { a: makeParticles({ burst: 1, life: 9, speed: 0, hook_force: true }) } }, 2).rows;
  assertNear(vx, 6, 1e-4);
  assertNear(vy, 2, 1e-4);
  assert.equal(vz, 0);
});

test('color hooks tint only the effects that enable them', () => {
  writeFileSync('a.wgsl', manualHooks);
  const disc = makeParticles({ burst: 1, life: 9, speed: 0, size: 1, sprite: 'disc', position: [0, 2.5, 0] });
  const plume = { type: 'plume', preset: 'afterburner', position: [-3, 0, 0], direction: [1, 0, 0] };
  const withoutHooks = renderScene({ effects: { disc, plume } });
  const unusedHooks = renderScene({ hooks, effects: { disc, plume } });
  const tinted = renderScene({ hooks, effects: { disc: { ...disc, hook: 1 }, plume: { ...plume, hook: 1 } } });
  for (const [x, y] of [[32, 9], [10, 32], [50, 32]]) assertNear(unusedHooks(x, y)[0], withoutHooks(x, y)[0], 0.002 * withoutHooks(x, y)[0]);
  assert.deepEqual([...tinted(32, 9)].slice(0, 3), [0, withoutHooks(32, 9)[1], 0]);
  const getRatio = (x, channel) => tinted(x, 32)[channel] / withoutHooks(x, 32)[channel];
  assertNear(getRatio(50, 1), 1, 0.02);
  assert.ok(getRatio(10, 0) > 0.85 && getRatio(50, 0) < getRatio(10, 0) - 0.2);
});

test('fog hook of the manual dims and tints an effect by its distance', () => {
  writeFileSync('a.wgsl', manualViewHooks);
  const disc = makeParticles({ burst: 1, life: 9, speed: 0, size: 100, sprite: 'disc', blend: 'alpha', color: [1, 0, 0], position: [0, 0, -980] });
  const [red, green] = renderScene({ hooks, effects: { disc } })(32, 32);
  assertNear(red, Math.exp(-1), 0.002);
  assertNear(green, 1 - Math.exp(-1), 0.002);
});

test("invalid hook reports the user's file and line without aborting", () => {
  const effects = { a: makeParticles({ burst: 1, life: 9, hook: 1 }) };
  const validHook = 'fn particle_color(p: HookParticle, c: vec4f) -> vec4f { return c; }';
  const cases = [
    ['\n\nfn particle_color(p: HookParticle, c: vec4f) -> vec4f { return inputs.tnit; }', /^a\.wgsl:3: [^]*tnit/],
    ['\nfn particle_color(p: HookParticle) -> vec4f { return vec4f(); }', /^a\.wgsl:2: it must be 'fn particle_color\(/],
    ['// @\n@group(0) @binding(0) var<uniform> mine: f32;', /^a\.wgsl:2: hooks cannot use '@'/],
    ['\nfn particle_color(p: HookParticle, c: vec4f) -> vec4f {', /^a\.wgsl:2: /],
    [`${validHook}\nstruct HookGas { x: f32 }`, /^a\.wgsl:2: [^]*redefinition of `HookGas`/],
    [Buffer.from(`// café\nfn broken() { let é = 1; }`, 'latin1'), /^a\.wgsl:2: hooks must be UTF-8/],
    [Buffer.from(`// café\n${validHook.replace('c;', 'nil;')}`, 'latin1'), /^a\.wgsl:2: [^]*nil/],
    [`/* /* */ ${validHook} */`, /hook is set, but there is no 'fn particle_color.* in a\.wgsl/],
  ];
  for (const [text, expected] of cases) {
    writeFileSync('a.wgsl', text);
    writeScene('a.yaml', { hooks, camera, time: 0, effects });
    const { status, stderr } = spawnEmberwake('render a.yaml --size 8x8 -o a.png');
    assert.match(stderr, expected);
    assert.doesNotMatch(stderr, /[\u2500-\u257f]/);
    assert.equal(status, 2, stderr);
  }
});

test('sheet with a varied hook input draws each value', () => {
  writeFileSync('a.wgsl', manualHooks);
  writeScene('a.yaml', { hooks, camera, time: 0, effects: { a: makeParticles({ burst: 1, size: 9, sprite: 'disc', hook: 1 }) } });
  runEmberwake('sheet a.yaml --size 32x32 -o a.png --vary hooks.inputs.tint=[1,0,0],[0,0,1]');
  const { at } = readImage('a.png');
  assert.ok(at(16, 32)[0] > at(16, 32)[2] + 50 && at(50, 32)[2] > at(50, 32)[0] + 50);
});
