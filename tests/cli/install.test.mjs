// Tests of the installed package, and of each way in which a downstream project can consume it.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readdirSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { getProgramPath, readImage, root } from '../support/programs.mjs';

const { EMBERWAKE_CC: cc, EMBERWAKE_CFLAGS: cflags, EMBERWAKE_PREFIX_PATH: dependencies } = process.env;
const buildDirectory = resolve(getProgramPath('..'));
const consumerDirectory = join(root, 'tests/consumer');
const runCommand = (command, args, env = process.env) => execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe', env });
const splitWords = (text) => text.split(/\s+/).filter(Boolean);

function buildConsumer(...options) {
  runCommand('cmake', ['-S', consumerDirectory, '-B', 'out', '-G', 'Ninja', `-DCMAKE_C_COMPILER=${cc}`, ...options]);
  runCommand('cmake', ['--build', 'out']);
  for (const name of ['scene', 'scene_shared']) assert.equal(runCommand(`out/with_${name}`, []), '22632 Pa');
}

const listSymbols = (...args) => runCommand('nm', ['--defined-only', ...args]).split('\n').map(splitWords).filter(([, , name]) => name && !/^_*(odr_)?asan/.test(name));

test('CPack archive after relocation works with CMake and pkg-config, independently of the checkout', () => {
  runCommand('cpack', ['--config', join(buildDirectory, 'CPackConfig.cmake'), '-B', '.']);
  const archive = readdirSync('.').find((name) => name.endsWith('.tar.gz'));
  runCommand('tar', ['xf', archive]);
  renameSync(archive.replace('.tar.gz', ''), 'moved');
  const prefix = resolve('moved');

  buildConsumer(`-DCMAKE_PREFIX_PATH=${prefix}`, `-DCMAKE_C_FLAGS=${cflags}`);
  // The consumer requests version 0.1 by default, which later versions must satisfy.
  const requestVersion = (version) => spawnSync('cmake', ['-S', consumerDirectory, '-B', 'out', `-DREQUESTED_VERSION=${version}`]).status;
  assert.equal(requestVersion('0.4.0'), 0);
  assert.notEqual(requestVersion('0.5'), 0);
  assert.equal(runCommand('pkg-config', ['--modversion', `${prefix}/lib/pkgconfig/emberwake.pc`]), '0.4.0\n');
  const flags = runCommand('pkg-config', ['--cflags', '--libs', 'emberwake-scene'], { ...process.env, PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig` });
  runCommand(cc, [...splitWords(cflags), join(consumerDirectory, 'main.c'), ...splitWords(flags)]);
  assert.equal(runCommand('./a.out', []), '22632 Pa');

  // The Vulkan loader also tries the drivers of the environment that it was built in, if that still exists.
  const minimalEnv = { ASAN_OPTIONS: process.env.ASAN_OPTIONS, HOME: process.cwd(), LD_DEBUG: 'libs', LD_DEBUG_OUTPUT: 'loaded' };
  runCommand('moved/bin/emberwake', splitWords('sheet afterburner -o a.png --size 160x90 --vary air.altitude=0,9000'), minimalEnv);
  assert.ok(readImage('a.png').width > 320);
  runCommand('ffmpeg', splitWords('-i a.png a.jpg'));
  runCommand('moved/bin/emberwake', ['check', 'smoke', '--set', 'effects={a: {type: particles, sprite: a.jpg}}'], minimalEnv);
  assert.match(spawnSync('moved/bin/emberwake', ['view', 'fire'], { env: minimalEnv, encoding: 'utf8' }).stderr, /display/);
  const loaded = runCommand('sh', ['-c', 'grep -h "calling init" loaded.*']);
  assert.match(loaded, /moved.*libvulkan_lvp/);
  assert.deepEqual(loaded.split('\n').filter((line) => line.includes(root) && !line.endsWith('libvulkan_lvp.so')), []);

  const declared = new Set(runCommand('sh', ['-c', 'cat moved/include/emberwake/*.h']).match(/(?<=EW_(SCENE_)?API [^(;]*)\bew_\w+(?=\()/g));
  const exported = ['', '_scene'].flatMap((name) => listSymbols('--dynamic', `moved/lib/libemberwake${name}.so`)).map(([, , name]) => name);
  assert.deepEqual(new Set(exported), declared);
  for (const name of ['ew_get_version', 'ew_world_create_for_abi', 'ew_renderer_destroy', 'ew_effect_create', 'ew_image_destroy']) assert.ok(declared.has(name), name);
});

test('static libraries define only ew_ symbols and no writable data', () => {
  for (const library of ['libemberwake.a', 'libemberwake_scene.a'].map((name) => join(buildDirectory, name))) {
    assert.deepEqual(listSymbols('--extern-only', library).filter(([, , name]) => !name.startsWith('ew_')), []);
    const writable = runCommand('objdump', ['--syms', library]).split('\n').filter((line) => / O \.(data|bss)(\.rel|\.rel\.local)?\s/.test(line));
    assert.deepEqual(writable.filter((line) => !/asan/.test(line)), []);
  }
});

test('FetchContent from a Git repository builds the consumer project', () => {
  for (const name of ['CMakeLists.txt', 'cmake', 'include', 'src']) cpSync(join(root, name), join('origin', name), { recursive: true });
  for (const args of ['init -b main', 'add .', '-c user.name=a -c user.email=a@example.org commit -m a']) runCommand('git', ['-C', 'origin', ...splitWords(args)]);
  buildConsumer(`-DREPOSITORY=file://${resolve('origin')}`, `-DCMAKE_PREFIX_PATH=${dependencies}`);
});
