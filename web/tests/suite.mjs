// Registers the tests for one host: all test cases, and comparisons of built-in scenes with their native renders.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { parse } from 'yaml';
import { readImage, root, runEmberwake } from '../../tests/support/programs.mjs';
import { withValidation } from './cases/support.js';
import { hosts } from './hosts.mjs';

const [width, height] = [192, 108];

function renderNative(scene, debug, ...options) {
  runEmberwake(['render', scene, '-o', 'a.png', '--size', `${width}x${height}`, '--debug', debug, ...options]);
  const { at } = readImage('a.png');
  return Array.from({ length: width * height }, (_, i) => at(i % width, Math.floor(i / width))).flat();
}

/** Returns the PSNR in dB over the values that effects change in either image. Each image is paired with its background
 * without effects, because the hosts rasterize geometry edges differently. */
function computePsnr([web, webBackground], [native, nativeBackground]) {
  const changed = native.map((_, i) => i).filter((i) => Math.max(Math.abs(native[i] - nativeBackground[i]), Math.abs(web[i] - webBackground[i])) > 2);
  assert.ok(changed.length > 100, `only ${changed.length} values changed`);
  return 10 * Math.log10((255 ** 2 * changed.length) / changed.reduce((sum, i) => sum + (web[i] - native[i]) ** 2, 0));
}

async function openHost(name) {
  const host = await hosts[name]();
  after(() => host.close());
  return host;
}

export async function testCases(name, files = ['world.js', 'three.js']) {
  const host = await openHost(name);
  for (const file of files) {
    for (const title in (await import(`./cases/${file}`)).default) test(`${name}: ${title}`, () => host.call(file, title));
  }
}

/** Runs each snippet of docs/browser.md, with the variables that it assumes defined as globals. */
export async function testManual() {
  await openHost('Dawn');
  const THREE = await import('three/webgpu');
  const snippets = [...readFileSync(join(root, 'docs/browser.md'), 'utf8').matchAll(/```js\n([^]*?)```/g)];
  test('manual snippets run without validation errors', async () => {
    const renderer = await new THREE.WebGPURenderer({ canvas: globalThis.createCanvas(32, 32) }).init();
    const { device } = renderer.backend;
    const usage = globalThis.GPUTextureUsage.RENDER_ATTACHMENT | globalThis.GPUTextureUsage.TEXTURE_BINDING;
    const [color, depth, output] = ['rgba16float', 'depth24plus', 'bgra8unorm'].map((format) => device.createTexture({ size: [32, 32], format, usage }));
    const scene = new THREE.Scene();
    Object.assign(globalThis, { THREE, Effects: (await import('emberwake/three')).Effects, renderer, scene, jet: scene, camera: new THREE.PerspectiveCamera(), device, color, depth, output });
    assert.equal(snippets.length, 4);
    for (const [, code] of snippets) {
      const resolved = code.replace(/'(emberwake.*)'/, (_, name) => `'${import.meta.resolve(name)}'`);
      await withValidation(device, () => import(`data:text/javascript,${encodeURIComponent(resolved)}`));
    }
    // The driver's threads must be idle before the process ends.
    await device.queue.onSubmittedWorkDone();
    renderer.dispose();
    device.destroy();
  });
}

export async function testScenes(name, scenes, views) {
  const host = await openHost(name);
  const readSceneText = (scene) => readFileSync(join(root, 'scenes', `${scene}.yaml`), 'utf8');
  const renderWeb = (scene, debug) => host.call('stage.js', 'renderScene', readSceneText(scene), { width, height, debug });
  const renderBackground = (scene) => host.call('stage.js', 'renderScene', { ...parse(readSceneText(scene), { merge: true }), effects: {} }, { width, height });
  for (const scene of scenes) {
    test(`${name}: ${scene} matches the native render with PSNR >= 35 dB`, async (t) => {
      const decibels = computePsnr([await renderWeb(scene, 'none'), await renderBackground(scene)], [renderNative(scene, 'none'), renderNative(scene, 'none', '--set', 'effects={}')]);
      t.diagnostic(`${decibels.toFixed(1)} dB`);
      assert.ok(decibels >= 35, `${decibels} dB`);
    });
  }
  test(`${name}: mesh file with vertex colors tints its body`, async () => {
    const files = { 'a.glb': { positions: [-9, -9, 0, 9, -9, 0, 0, 9, 0], colors: [0, 1, 0, 0, 1, 0, 0, 1, 0] } };
    const pixels = await host.call('stage.js', 'renderScene', { post: { tonemap: 'none' }, bodies: { a: { mesh: 'a.glb' } } }, { width: 3, height: 3, files });
    const [red, green, blue] = pixels.slice(12, 15);
    assert.ok(green > 2 * Math.max(red, blue), `${[red, green, blue]}`);
  });
  for (const [scene, debug] of views) {
    test(`${name}: ${debug} debug view of ${scene} differs from the normal view`, async () => assert.notDeepEqual(await renderWeb(scene, debug), await renderWeb(scene, 'none')));
  }
}
