// Tests of the examples and the manual.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runEmberwake, getProgramPath, readImage, root } from '../support/programs.mjs';

const readPage = (name) => readFileSync(join(root, name), 'utf8');

test('minimal example draws a plume that its mast partly occludes', () => {
  execFileSync(getProgramPath('minimal'), ['a.png']);
  const { at } = readImage('a.png');
  assert.ok(at(300, 270)[2] > at(300, 20)[2] + 80);
  assert.ok(Math.abs(at(562, 270)[2] - at(562, 500)[2]) < 12);
});

test('jet example draws its plume and both trails', () => {
  execFileSync(getProgramPath('jet'), ['a.png']);
  const { at } = readImage('a.png');
  assert.ok(at(458, 272)[0] > 200);
  assert.ok(at(100, 271)[1] > at(100, 100)[1] + 60 && at(100, 407)[1] > at(100, 100)[1] + 60);
});

test('own_renderer example is lit and shadowed by the effects, and occludes them with objects and clouds', () => {
  execFileSync(getProgramPath('own_renderer'), ['a.png']);
  const { at } = readImage('a.png');
  assert.ok(at(298, 220)[0] > 240 && at(770, 380)[0] > 150);
  assert.ok(at(700, 380)[0] - at(700, 380)[2] < 30);
  assert.ok(at(298, 141)[0] > at(298, 141)[2] + 30);
  // The trail is bright below the clouds, and nearly hidden above them.
  assert.ok(at(610, 147)[0] > at(610, 125)[0] + 20 && Math.abs(at(685, 118)[0] - at(685, 100)[0]) < 12);
  // The fireball's shadow falls to its right.
  assert.ok(at(870, 432)[0] < at(870, 490)[0] - 15);
});

test('rigid_bodies example topples the stack and conserves momentum within 0.1%', () => {
  const [first, second] = [0, 1].map(() => execFileSync(getProgramPath('rigid_bodies'), ['a.png'], { encoding: 'utf8' }));
  const [hitCount, exchangedImpulse, initialHeight, finalHeight, emitted, debris, boxes, ground] = first.match(/-?[\d.]+/g).map(Number);
  assert.ok(hitCount > 500 && exchangedImpulse > 100 && finalHeight < initialHeight / 2);
  assert.ok(Math.abs(emitted - debris - boxes - ground) < 0.001 * exchangedImpulse);
  assert.equal(first, second);
});

test('scene-keys.md matches the field tables', () => {
  assert.equal(readPage('docs/scene-keys.md'), execFileSync(getProgramPath('reference'), { encoding: 'utf8' }));
});

test('C snippets in the manual compile with declared host variables', () => {
  const pages = ['README.md', ...readdirSync(join(root, 'docs')).filter((name) => name.endsWith('.md')).map((name) => `docs/${name}`)];
  const snippets = pages.flatMap((name) => [...readPage(name).matchAll(/```c\n(.*?)```/gs)].map(([, code]) => code));
  assert.ok(snippets.length > 5);
  writeFileSync('a.c', `#include <emberwake/emberwake.h>
    WGPUDevice device; WGPUCommandEncoder encoder; WGPUTexture color, depth, display, shadow_map;
    WGPUTexture color_array, depth_array, layer_colors, layer_depths; ew_camera eye_cameras[2]; ew_lighting lighting; double pre_exposure;
    ew_world *world; ew_frame frame; ew_view view; ew_camera camera, sun_camera;
    ew_body ship, crate, capsule, airliner; ew_vec3 position, velocity; ew_quat rotation;
    ew_plume_desc engine; ew_plume plume; ew_emitter smoke, explosions; ew_trail trail; ew_collider collider;
    ew_hull hull, service_module; ew_reentry reentry; ew_reentry_report report;
    ew_timer_desc timer_desc; ew_timer *timer; ew_governor governor; ew_post *post; ew_pose pose;
    ew_ticks now; double seconds, lever, altitude; float *positions; uint32_t *indices, vertex_count, triangle_count;
    void play_sounds(const ew_hit *, uint32_t); void exit_with_error(void *, const char *);
    ${snippets.map((code, index) => `void snippet_${index}(void) {\n${code}}\n`).join('')}`);
  execFileSync(process.env.EMBERWAKE_CC, ['-std=c17', '-Wall', '-Werror', '-fsyntax-only', `-I${join(root, 'include')}`,
    `-I${process.env.EMBERWAKE_WEBGPU_HEADERS}`, 'a.c']);
});

test('scenes in the manual are valid', () => {
  const scenes = [...['scene-files', 'trails', 'reentry', 'physics', 'planet'].map((name) => readPage(`docs/${name}.md`)).join('').matchAll(/```yaml\n(emberwake: 1.*?)```/gs)];
  assert.ok(scenes.length > 0);
  for (const [, text] of scenes) {
    writeFileSync('a.yaml', text);
    runEmberwake('check a.yaml');
  }
});
