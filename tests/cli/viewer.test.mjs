// Tests of the viewer on a private X display, with real mouse and keyboard events.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { after, afterEach, before, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { spawnEmberwake, getProgramPath } from '../support/programs.mjs';

const scene = `# Mine, with an é.
emberwake: 1
time: 2
camera: {position: [0, 0, 20], target: [3, 0, 0]}   # from the side
effects:
  engine:
    type: plume
    preset: mine.yaml
    throttle: 1   # flat out

# The end.
`;

let server, env, viewer, log;
before(async () => {
  server = spawn('Xvfb', ['-displayfd', '1', '-noreset', '-nolisten', 'tcp', '-screen', '0', '720x400x24']);
  const [displayNumber] = await once(server.stdout, 'data');
  env = { ...process.env, DISPLAY: `:${String(displayNumber).trim()}` };
});
after(() => server.kill());
afterEach(() => viewer?.kill());

const sendInput = (args) => execFileSync('xdotool', args.split(' '), { env, encoding: 'utf8' });
const isRunning = () => viewer.exitCode === null && viewer.signalCode === null;

async function waitUntil(description, condition) {
  for (let attemptCount = 0; !(await condition()); attemptCount++) {
    assert.ok(attemptCount < 1200 && isRunning(), `the viewer exited or timed out while waiting for ${description}\n${log}`);
    await setTimeout(50);
  }
}

// The viewer handles events in order, so this also waits for all earlier input.
async function takeScreenshot() {
  sendInput('key F12');
  await waitUntil('a screenshot', () => existsSync('emberwake_001.png'));
  const bytes = readFileSync('emberwake_001.png', 'base64');
  rmSync('emberwake_001.png');
  return bytes;
}

async function openViewer(name) {
  log = '';
  viewer = spawn(getProgramPath('emberwake'), ['view', name, '--size', '720x400'], { env });
  viewer.stderr.on('data', (text) => (log += text));
  sendInput('search --sync --onlyvisible --name .-.Emberwake windowfocus --sync mousemove 600 200');
  await takeScreenshot();
  sendInput('key Home');
  return takeScreenshot();
}

async function quitViewer() {
  sendInput('key ctrl+q');
  await waitUntil('the exit', () => !isRunning());
  assert.equal(viewer.exitCode, 0);
}

function writeFiles() {
  writeFileSync('a.yaml', scene);
  writeFileSync('mine.yaml', 'preset: afterburner\ndirection: [1, 0, 0]\n');
}

test('slider edit changes the image, undoes in one step and saves with comments preserved', async () => {
  writeFiles();
  const first = await openViewer('a.yaml');
  sendInput('key ctrl+f');
  await takeScreenshot();
  await takeScreenshot();
  sendInput('type throttle');
  sendInput('key Return');
  await takeScreenshot();
  sendInput('mousemove 220 207 mousedown 1 mousemove 200 207 sleep 0.3 mousemove 190 207 sleep 0.3 mouseup 1 mousemove 600 200');
  const edited = await takeScreenshot();
  assert.notEqual(edited, first);
  sendInput('key ctrl+z');
  assert.equal(await takeScreenshot(), first);
  sendInput('key ctrl+y key ctrl+q');
  assert.equal(await takeScreenshot(), edited);
  sendInput('key ctrl+s');
  await waitUntil('a save', () => readFileSync('a.yaml', 'utf8') !== scene);
  assert.equal(readFileSync('a.yaml', 'utf8').replace(/throttle: 0\.\d+/, 'throttle: 1'), scene);
  await quitViewer();
  assert.equal(await openViewer('a.yaml'), edited);
  sendInput('mousedown 1 sleep 0.3 mousemove 650 220 sleep 0.3 mouseup 1');
  assert.notEqual(await takeScreenshot(), edited);
  await quitViewer();
});

test('invalid file on reload is reported, and the last valid scene plays until the next save', async () => {
  writeFiles();
  const first = await openViewer('a.yaml');
  writeFileSync('a.yaml', scene.replace('throttle', 'throtle'));
  await waitUntil('the error message', () => /a\.yaml:9:5: .*throtle/.test(log));
  assert.equal(await takeScreenshot(), first);
  sendInput('key Right');
  assert.notEqual(await takeScreenshot(), first);
  sendInput('key Home');
  writeFileSync('a.yaml', scene.replace('throttle: 1', 'throttle: 0.8'));
  await waitUntil('the new scene', async () => (await takeScreenshot()) !== first);
  const second = await takeScreenshot();
  writeFileSync('mine.yaml', 'preset: kerolox\ndirection: [1, 0, 0]\n');
  await waitUntil('the new preset', async () => (await takeScreenshot()) !== second);
  await quitViewer();
});

test('view without a display suggests render', () => {
  const { status, stderr } = spawnEmberwake('view afterburner', { DISPLAY: '' });
  assert.equal(status, 1);
  assert.match(stderr, /no display.*emberwake render/);
});
