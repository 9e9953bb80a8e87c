// Implements webgpu.h on the browser's WebGPU API. Most functions are mapped by name, and `specialCases` has the others.
import { enums, imported, structs } from '../dist/bindings.js';
import { addReference, acquireHandle, release } from './handles.js';
import { c } from './library.js';
import { Scratch, decode, encode, getHeap, readStruct, reallocate, wasm } from './memory.js';

/** @import { Type } from './memory.js' */

/** @type {Promise<void>[] | undefined} */
let compilations;

/**
 * Returns the result of `callback`, and a promise that rejects if a shader that it created fails to compile. At other times,
 * a compilation error is an unhandled rejection.
 * @type {<T>(callback: () => T) => [T, Promise<unknown>]}
 */
export function trackCompilation(callback) {
  compilations = [];
  try {
    return [callback(), Promise.all(compilations)];
  } finally {
    compilations = undefined;
  }
}

/**
 * Calls the C callback in `info` with `values`, followed by `message` and the user data.
 * @type {(info: any, values: number[], message?: string) => void}
 */
function invokeCallback({ callback, userdata1, userdata2 }, values, message = '') {
  const scratch = new Scratch();
  const text = { data: message, length: new TextEncoder().encode(message).length };
  const address = encode(['struct', structs.WGPUStringView.size, 'WGPUStringView'], text, 'message', scratch);
  wasm.__indirect_function_table.get(callback)(...values, address, userdata1, userdata2);
  scratch.free();
}

const SUCCESS = 1;
const NO_ERROR = 1;
const VALIDATION = 2;
const ABORTED = 4;

/** @param {any} stage */
const convertConstants = (stage) =>
  stage && { ...stage, constants: Object.fromEntries(stage.constants.map((/** @type {any} */ constant) => [constant.key, constant.value])) };

/**
 * For each mapped buffer: the address of the copy of its bytes, or the callback that is waiting for the mapping.
 * @type {WeakMap<GPUBuffer, { address?: number, pendingCallback?: unknown }>}
 */
const mappings = new WeakMap();

/** @type {Record<string, (...parameters: any[]) => unknown>} */
const specialCases = {
  DeviceGetQueue: (device) => device.queue,
  DeviceHasFeature: (device, name) => device.features.has(name),
  DeviceGetLimits(device, address) {
    const data = new DataView(getHeap().buffer);
    for (const [name, [offset, [kind]]] of Object.entries(structs.WGPULimits.fields)) {
      if (kind === 'u64') data.setBigUint64(address + offset, BigInt(device.limits[name]), true);
      else data.setUint32(address + offset, device.limits[name] ?? 0, true);
    }
    return SUCCESS;
  },
  DeviceCreateShaderModule: (device, { label, nextInChain }) =>
    device.createShaderModule({ label, code: readStruct(structs.WGPUShaderSourceWGSL, nextInChain).code }),
  DeviceCreateComputePipeline: (device, desc) =>
    device.createComputePipeline({ layout: 'auto', ...desc, compute: convertConstants(desc.compute) }),
  DeviceCreateRenderPipeline: (device, desc) =>
    device.createRenderPipeline({ layout: 'auto', ...desc, vertex: convertConstants(desc.vertex), fragment: convertConstants(desc.fragment) }),
  DeviceCreateBindGroup(device, desc) {
    for (const entry of desc.entries) entry.resource = entry.sampler ?? entry.textureView ?? entry;
    return device.createBindGroup(desc);
  },
  DevicePopErrorScope(device, info) {
    /** @param {GPUError | null} error */
    const complete = (error) => {
      try {
        // This throws. It must precede the callback, which frees the state that it reads.
        if (error) c.web_translate_shader_error(info.userdata1, error.message);
      } finally {
        invokeCallback(info, [SUCCESS, error ? VALIDATION : NO_ERROR], error?.message);
      }
    };
    const completion = device.popErrorScope().then(complete, () => complete(null));
    compilations?.push(completion);
  },
  ComputePassEncoderSetBindGroup: (pass, index, group) => pass.setBindGroup(index, group),
  RenderPassEncoderSetBindGroup: (pass, index, group) => pass.setBindGroup(index, group),
  QueueSubmit: (queue, _count, commands) => queue.submit([commands]),
  QueueWriteBuffer: (queue, buffer, offset, address, size) => queue.writeBuffer(buffer, offset, getHeap().buffer, address, size),
  QueueWriteTexture: (queue, target, address, size, layout, extent) =>
    queue.writeTexture(target, getHeap().subarray(address, address + size), layout, extent),
  BufferMapAsync(buffer, mode, offset, size, info) {
    const mapping = { pendingCallback: info };
    /** @param {number} status */
    const complete = (status) => {
      if (mapping.pendingCallback) invokeCallback(info, [status]);
      mapping.pendingCallback = undefined;
    };
    mappings.set(buffer, mapping);
    buffer.mapAsync(mode, offset, size).then(() => complete(SUCCESS), () => complete(ABORTED));
  },
  BufferGetConstMappedRange(buffer, offset, size) {
    const mapping = mappings.get(buffer) ?? {};
    if (!mapping.address) {
      mapping.address = reallocate(0, size);
      getHeap().set(new Uint8Array(buffer.getMappedRange(offset, size)), mapping.address);
    }
    return mapping.address;
  },
  BufferUnmap(buffer) {
    const mapping = mappings.get(buffer) ?? {};
    if (mapping.pendingCallback) invokeCallback(mapping.pendingCallback, [ABORTED]);
    wasm.free(mapping.address ?? 0);
    mapping.pendingCallback = mapping.address = undefined;
    buffer.unmap();
  },
};

/** @param {string} text */
const uncapitalize = (text) => text[0].toLowerCase() + text.slice(1);

/** @type {(name: string, interfacePrefix: string) => (object: any, ...rest: unknown[]) => unknown} */
function createMethodCall(name, interfacePrefix) {
  const method = uncapitalize(name.slice(interfacePrefix.length));
  const property = uncapitalize(method.slice('get'.length) || method);
  return (object, ...rest) => (method in object ? object[method](...rest) : object[property]);
}

/** @type {(type: Type | null, value: any) => unknown} */
function encodeResult(type, value) {
  if (type?.[0] === 'handle') return acquireHandle(value);
  if (type?.[2] === 'WGPUFuture') return 0n;
  if (type?.[0] === 'enum' && typeof value === 'string') return getEnumValue(type[2], value);
  return type?.[0] === 'u64' ? BigInt(value) : value;
}

/** @type {(name: string, text: string) => number} */
const getEnumValue = (name, text) => Number(Object.keys(enums[name]).find((key) => enums[name][key] === text) ?? 0);

/** @param {string} name One of the module's imports. */
export function createImport(name) {
  if (name.endsWith('AddRef')) return addReference;
  if (name.endsWith('Release')) return release;
  const [returnType, ...types] = /** @type {[Type | null, ...Type[]]} */ (imported[name]);
  const call = specialCases[name.slice('wgpu'.length)] ?? createMethodCall(name, `wgpu${types[0][2].slice('GPU'.length)}`);
  return (/** @type {unknown[]} */ ...rawArguments) => encodeResult(returnType, call(...types.map((type, i) => decode(type, rawArguments[i]))));
}
