// The two hosts that run test cases. A host's `call` invokes the export or test case `name` of cases/`file`.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { createServer } from 'vite';
import { createCanvas, installDawn } from '../tools/dawn.mjs';

export const webDirectory = join(import.meta.dirname, '..');
export const LOOPBACK = { host: '127.0.0.1', port: 0 };

const WEBGPU_FLAGS = ['--enable-unsafe-webgpu', '--enable-features=Vulkan', '--use-vulkan=swiftshader', '--use-angle=swiftshader', '--js-flags=--expose-gc'];

export function openChromium(args = WEBGPU_FLAGS) {
  const executablePath = process.env.EMBERWAKE_CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args });
}

async function callExport([path, name, values]) {
  const module = await import(path);
  return (module[name] ?? module.default[name])(...values);
}

export const hosts = {
  async Dawn() {
    installDawn();
    globalThis.createCanvas = createCanvas;
    return { call: (file, name, ...values) => callExport([`./cases/${file}`, name, values]), close() {} };
  },

  async Chromium() {
    const options = { root: webDirectory, logLevel: 'error', server: { ...LOOPBACK, hmr: false, watch: null }, optimizeDeps: { noDiscovery: true, include: ['papaparse'] } };
    const server = await (await createServer(options)).listen();
    const browser = await openChromium();
    const page = await browser.newPage();
    await page.goto(`${server.resolvedUrls.local[0]}package.json`);
    await page.evaluate('globalThis.createCanvas = (width, height) => Object.assign(document.createElement("canvas"), { width, height }), 0');
    return {
      call: (file, name, ...values) => page.evaluate(callExport, [`/tests/cases/${file}`, name, values]),
      close: () => Promise.all([browser.close(), server.close()]),
    };
  },
};
