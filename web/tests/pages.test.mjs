// Tests production builds of two pages: a consumer project that installs the packed tarball, and the demo.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build, createServer, preview } from 'vite';
import { readImage, root } from '../../tests/support/programs.mjs';
import { LOOPBACK, openChromium, webDirectory } from './hosts.mjs';

const runProgram = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });
const QUIET_OPTIONS = { configFile: false, logLevel: 'error' };

async function buildAndServe(t, directory) {
  const options = { ...QUIET_OPTIONS, root: directory, base: './', build: { outDir: join(process.cwd(), 'site') }, preview: LOOPBACK };
  await build(options);
  const server = await preview(options);
  t.after(() => server.close());
  return server.resolvedUrls.local[0];
}

async function openPage(t, url, { flags, width = 640, height = 360 } = {}) {
  const browser = await openChromium(flags);
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width, height } });
  const errors = [];
  page.setDefaultTimeout(120000);
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => /error|invalid/i.test(message.type() + message.text()) && errors.push(message.text()));
  await page.goto(url);
  return { page, errors };
}

/** If EMBERWAKE_SCREENSHOTS is set, the screenshot is saved in that directory. */
async function takeScreenshot(target, name) {
  const path = join(process.env.EMBERWAKE_SCREENSHOTS ?? '.', `${name}.png`);
  await target.screenshot({ path });
  return readImage(path);
}

const countPixels = ({ width, height, at }, predicate) => Array.from({ length: width * height }).filter((_, i) => predicate(at(i % width, Math.floor(i / width)))).length;
const isFlame = ([red, green, blue]) => blue > 110 && Math.min(red, blue) > green + 15;

test('tarball installed in a Vite project type-checks, renders and is under 300 KB gzipped', async (t) => {
  const [{ filename }] = JSON.parse(runProgram('npm', 'pack', webDirectory, '--json', '--ignore-scripts'));
  const { devDependencies: versions } = JSON.parse(readFileSync(join(root, 'package.json')));
  cpSync(join(webDirectory, 'tests/project'), '.', { recursive: true });
  writeFileSync('package.json', '{"type": "module"}');
  runProgram('npm', 'install', '--prefer-offline', '--no-audit', `./${filename}`, `three@${versions.three}`);
  runProgram(join(root, 'node_modules/.bin/tsc'), ...'types.ts --noEmit --strict --skipLibCheck --module nodenext --target esnext'.split(' '));

  const server = await (await createServer({ ...QUIET_OPTIONS, root: process.cwd(), server: LOOPBACK })).listen();
  t.after(() => server.close());
  const url = await buildAndServe(t, process.cwd());
  for (const address of [server.resolvedUrls.local[0], url]) {
    const { page, errors } = await openPage(t, address);
    await page.waitForFunction('document.title === "drawn"');
    assert.ok(countPixels(await takeScreenshot(page, 'project'), isFlame) > 300);
    assert.deepEqual(errors, []);
  }
  const { page, errors } = await openPage(t, url, { flags: [] });
  if (errors.length === 0) await page.waitForEvent('pageerror');
  assert.match(errors.at(-1), /fallen back to WebGL|needs WebGPU/);

  await build({ ...QUIET_OPTIONS, build: { outDir: 'library_only', rolldownOptions: { input: 'main.js', external: ['three/webgpu', 'papaparse', 'yaml'] } } });
  const gzipSize = readdirSync('library_only/assets').reduce((sum, name) => sum + gzipSync(readFileSync(`library_only/assets/${name}`), { level: 9 }).length, 0);
  t.diagnostic(`${gzipSize} bytes gzipped`);
  assert.ok(gzipSize < 300000, `${gzipSize} bytes`);
});

test('demo page accepts keyboard input, fits a 360 px viewport and reports missing WebGPU', async (t) => {
  const url = await buildAndServe(t, join(webDirectory, 'demo'));
  const { page, errors } = await openPage(t, url, { width: 360, height: 740 });
  await page.waitForSelector('td');
  assert.ok(countPixels(await takeScreenshot(page.locator('canvas'), 'demo_canvas'), isFlame) > 50);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360);
  await takeScreenshot(page, 'demo_narrow');
  for (const key of ['Tab', 'ArrowLeft', 'Tab', 'Tab', 'Home']) await page.keyboard.press(key);
  assert.equal(await page.textContent('#throttle_text'), '0 %');
  for (let attempt = 0; countPixels(await takeScreenshot(page.locator('canvas'), 'demo_off'), isFlame) > 20; attempt++) assert.ok(attempt < 100);
  await page.setViewportSize({ width: 1100, height: 620 });
  await page.selectOption('[name=scene]', 'reentry');
  await page.selectOption('[name=debug]', 'iterations');
  await page.getByText('Samples along each ray').waitFor();
  await page.selectOption('[name=debug]', 'none');
  await page.getByText('flow maps').waitFor();
  await takeScreenshot(page, 'demo');
  assert.deepEqual([errors, await page.textContent('#message')], [[], '']);

  await (await openPage(t, url, { flags: [] })).page.getByRole('alert').getByText('needs WebGPU').waitFor();
});
