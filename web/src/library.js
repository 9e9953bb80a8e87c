// Loads the WebAssembly module and wraps its exports. A wrapper encodes its arguments, returns the output parameter, and
// throws on failure.
import { exported } from '../dist/bindings.js';
import { splitCsv } from './csv.js';
import { EmberwakeError } from './error.js';
import { vsnprintf } from './format.js';
import { Scratch, decode, encode, read, readText, wasm } from './memory.js';
import { createImport } from './webgpu.js';

/** @import { Type } from './memory.js' */

/** The wrapped exports. Each returns undefined for EW_PENDING. */
export const c = /** @type {import('../dist/bindings.js').Calls} */ ({});

/** @type {import('./error.js').ErrorCode[]} */
const ERROR_CODES = ['invalid', 'stale', 'limit', 'memory', 'device', 'lost'];
const MESSAGE_SIZE = 1024;

/** @type {(name: string, signature: [Type | null, ...Type[]]) => (...values: unknown[]) => unknown} */
const wrapExport = (name, [returnType, ...types]) => (...values) => {
  const scratch = new Scratch();
  try {
    const rawArguments = types.map((type) => {
      if (type[0] === 'out' || type[0] === 'error') return scratch.allocate(type[2]?.[1] ?? MESSAGE_SIZE);
      return encode(type, values.shift(), type[0] === 'seconds' ? 'time' : 'the argument', scratch);
    });
    if (returnType?.[0] === 'struct') {
      const address = scratch.allocate(returnType[1]);
      wasm[name](address, ...rawArguments);
      return read(returnType, address);
    }
    const result = wasm[name](...rawArguments);
    if (returnType?.[0] !== 'result') return returnType && decode(returnType, result);
    if (result > ERROR_CODES.length) return undefined;
    /** @param {string} expectedKind */
    const findParameter = (expectedKind) => types.findIndex(([kind]) => kind === expectedKind);
    if (result > 0) {
      const messageAddress = rawArguments[findParameter('error')] ?? wasm.ew_world_error(rawArguments[0]);
      throw new EmberwakeError(ERROR_CODES[result - 1], readText(Number(messageAddress)));
    }
    return findParameter('out') < 0 ? true : read(types[findParameter('out')][2], Number(rawArguments[findParameter('out')]));
  } finally {
    scratch.free();
  }
};

let url = new URL('../dist/emberwake.wasm', import.meta.url);

/** @param {URL} moduleUrl A module whose exports are a superset of the default module's. */
export function useModule(moduleUrl) {
  if (loadPromise) throw new EmberwakeError('invalid', "import 'emberwake/stage' before creating any world");
  url = moduleUrl;
}

async function instantiateModule() {
  const fileSystem = url.protocol === 'file:' && globalThis.process?.getBuiltinModule('node:fs');
  const response = fileSystem ? new Response(fileSystem.readFileSync(url)) : await fetch(url);
  if (!response.ok) throw new EmberwakeError('device', `cannot load ${url}: ${response.status} ${response.statusText}`);
  const module = await WebAssembly.compile(await response.arrayBuffer());
  const env = { web_format_text: vsnprintf, web_split_csv: splitCsv, host_get_time_ms: () => performance.now(), web_parse_number: (/** @type {number} */ address) => Number(readText(address)) };
  /** @type {Record<string, any>} */
  const imports = { Math, env, wasi_snapshot_preview1: {} };
  for (const { module: moduleName, name } of WebAssembly.Module.imports(module)) {
    // The C library imports WASI file functions, which are never called.
    imports[moduleName][name] ??= moduleName === 'env' ? createImport(name) : () => -1;
  }
  Object.assign(wasm, (await WebAssembly.instantiate(module, imports)).exports);
  wasm._initialize();
  Object.assign(c, Object.fromEntries(Object.entries(exported).map(([name, signature]) => [name, wrapExport(name, signature)])));
}

/** @type {Promise<void> | undefined} */
let loadPromise;

/** @param {GPUDevice} device */
export async function loadModule(device) {
  if (!globalThis.GPUDevice) throw new EmberwakeError('device', 'Emberwake needs WebGPU, which this browser does not provide');
  if (!(device instanceof GPUDevice)) throw new EmberwakeError('device', `device must be a GPUDevice, not ${device}`);
  // A browser that predates compatibility mode has neither the feature nor this limit.
  if (!device.features.has('core-features-and-limits') && 'maxStorageBuffersInVertexStage' in device.limits) {
    throw new EmberwakeError('device', "the device is in compatibility mode, where shaders cannot load depth; request the feature 'core-features-and-limits'");
  }
  await (loadPromise ??= instantiateModule().catch((error) => {
    loadPromise = undefined;
    throw error;
  }));
}

/** @param {GPUDevice} device */
export const isSoftware = (device) => device.adapterInfo?.isFallbackAdapter === true;
