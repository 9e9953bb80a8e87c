// Converts between JavaScript values and C values in the module's memory, using the layouts in dist/bindings.js.
import { enums, structs } from '../dist/bindings.js';
import { EmberwakeError } from './error.js';
import { borrowHandle, getObject } from './handles.js';

/**
 * @typedef {[kind: string, size: number, detail?: any, count?: string]} Type
 * @typedef {{ size: number, fields: Record<string, [offset: number, type: Type]> }} Struct
 */

/** The module's exports, once it has loaded. */
export const wasm = /** @type {Record<string, any>} */ ({});

let bytes = new Uint8Array();
let data = new DataView(bytes.buffer);

/** Memory growth detaches every view, so call this again after any call into the module. */
export function getHeap() {
  if (bytes.length === 0) {
    bytes = new Uint8Array(wasm.memory.buffer);
    data = new DataView(bytes.buffer);
  }
  return bytes;
}

const getDataView = () => (getHeap(), data);

/** @type {(address: number, size: number) => number} */
export function reallocate(address, size) {
  const newAddress = size < 2 ** 31 ? wasm.realloc(address, size || 1) : 0;
  if (!newAddress) throw new EmberwakeError('memory', `out of memory for ${size} bytes`);
  return newAddress;
}

/** The temporary allocations and handles of one call into the module. */
export class Scratch {
  /** @type {(() => void)[]} */
  cleanups = [];

  /** @param {number} size */
  allocate(size) {
    const address = reallocate(0, size);
    this.cleanups.push(() => wasm.free(address));
    getHeap().fill(0, address, address + size);
    return address;
  }

  /** @param {ArrayBufferView} source The copy is followed by a zero byte. */
  copy(source) {
    const address = this.allocate(source.byteLength + 1);
    getHeap().set(new Uint8Array(source.buffer, source.byteOffset, source.byteLength), address);
    return address;
  }

  free() {
    for (const cleanup of this.cleanups) cleanup();
  }
}

const decoder = new TextDecoder();
const encoder = new TextEncoder();

/** @type {(address: number, length?: number) => string} */
export const readText = (address, length) =>
  decoder.decode(getHeap().subarray(address, length === undefined ? getHeap().indexOf(0, address) : address + length));

/** @type {Record<string, 'Uint8' | 'Uint16' | 'Int32' | 'Float32' | 'Float64' | 'BigUint64' | 'BigInt64'>} */
const STORAGE_TYPES = { bool: 'Uint8', u8: 'Uint8', u16: 'Uint16', i32: 'Int32', f32: 'Float32', f64: 'Float64', u64: 'BigUint64', seconds: 'BigInt64' };
const ACCESSORS = Object.fromEntries(Object.entries(STORAGE_TYPES).map(([kind, name]) => [kind, [`get${name}`, `set${name}`]]));
const UINT32_ACCESSORS = ['getUint32', 'setUint32'];

/**
 * Decodes `raw`, which is a scalar or the address of a struct. An integer with all bits set is WebGPU's "undefined".
 * @type {(type: Type, raw: any) => any}
 */
export function decode([kind, , detail], raw) {
  switch (kind) {
    case 'u32':
      return raw >>> 0 === 0xffffffff ? undefined : raw >>> 0;
    case 'u64':
      return BigInt.asIntN(64, raw) === -1n ? undefined : Number(raw);
    case 'seconds':
      return wasm.ew_ticks_to_seconds(raw);
    case 'bool':
    case 'flag':
      return raw !== 0;
    case 'enum':
      return detail === 'WGPUOptionalBool' ? JSON.parse(enums[detail][raw] ?? 'null') : enums[detail][raw];
    case 'handle':
      return getObject(raw);
    case 'text':
      return raw ? readText(raw) : undefined;
    case 'struct':
      return readStruct(structs[detail], raw);
    case 'pointer':
      return raw ? read(detail, raw) : undefined;
    default:
      return raw;
  }
}

/** @type {(type: Type, address: number, count: number) => any[]} */
const readArray = (type, address, count) => Array.from({ length: count }, (_, i) => read(type, address + i * type[1]));

/** @type {(type: Type, address: number) => any} */
export function read(type, address) {
  const [kind, size, detail] = type;
  if (kind === 'array') return readArray(detail, address, size / detail[1]);
  return decode(type, kind === 'struct' ? address : /** @type {any} */ (getDataView())[(ACCESSORS[kind] ?? UINT32_ACCESSORS)[0]](address, true));
}

/** @type {(struct: Struct, address: number) => any} */
export function readStruct(struct, address) {
  const { fields } = struct;
  /** @param {string} key */
  const readUint32 = (key) => getDataView().getUint32(address + fields[key][0], true);
  if (struct === structs.WGPUStringView) {
    return readUint32('data') ? readText(readUint32('data'), decode(['u32', 4], readUint32('length'))) : undefined;
  }
  /** @type {Record<string, unknown>} */
  const object = {};
  for (const key in fields) {
    const [offset, type] = fields[key];
    const value = type[3] ? readArray(type[2], readUint32(key), readUint32(type[3])) : read(type, address + offset);
    if (value !== undefined) object[key] = value;
  }
  return object;
}

/** @type {(name: string, expected: string, value: unknown) => never} */
export function rejectValue(name, expected, value) {
  const actual = typeof value === 'string' ? `'${value}'` : Array.isArray(value) ? `a list of ${value.length}` : String(value);
  throw new EmberwakeError('invalid', `${name} must be ${expected}, not ${actual}`);
}

/** @type {(options: unknown, keys: string[], name?: string) => void} */
export function checkKeys(options, keys, name = 'options') {
  if (typeof options !== 'object' || !options) rejectValue(name, 'an object', options);
  const unknownKey = Object.keys(options).find((key) => !keys.includes(key));
  if (unknownKey) throw new EmberwakeError('invalid', `unknown key '${unknownKey}'; choose from ${keys.join(', ')}`);
}

/** @type {(type: Type, value: any, name: string) => number | bigint} */
function encodeNumber([kind], value, name) {
  if (typeof value !== 'number') rejectValue(name, 'a number', value);
  if (kind === 'seconds') {
    const ticks = wasm.ew_ticks_from_seconds(value);
    return ticks < 0 ? rejectValue(name, 'a time from 0 to 4e9 s', value) : ticks;
  }
  if (kind[0] === 'u' && (kind === 'u64' ? !Number.isSafeInteger(value) || value < 0 : value >>> 0 !== value)) {
    rejectValue(name, 'a non-negative integer', value);
  }
  return kind === 'u64' ? BigInt(value) : value;
}

/**
 * Encodes `value` as a scalar, or as the address of a struct that is allocated in `scratch`.
 * @type {(type: Type, value: any, name: string, scratch: Scratch) => number | bigint}
 */
export function encode(type, value, name, scratch) {
  const [kind, size, detail] = type;
  switch (kind) {
    case 'bool':
      return typeof value === 'boolean' ? Number(value) : rejectValue(name, 'true or false', value);
    case 'enum': {
      const names = Object.values(enums[detail]);
      const index = names.indexOf(String(value).toLowerCase());
      return index >= 0 ? index : rejectValue(name, `one of ${names.join(', ')}`, value);
    }
    case 'handle':
      if (!value) return 0;
      return value instanceof /** @type {any} */ (globalThis)[detail] ? borrowHandle(value, scratch.cleanups) : rejectValue(name, `a ${detail}`, value);
    case 'text':
      return scratch.copy(encoder.encode(value));
    case 'pointer':
      if (value === undefined) return 0;
      return ArrayBuffer.isView(value) ? scratch.copy(value) : encode(detail, value, name, scratch);
    case 'list':
      return encode(['array', value.length * detail[1], detail], value, name, scratch);
    case 'array':
    case 'struct': {
      const address = scratch.allocate(size);
      write(type, address, value, name, scratch);
      return address;
    }
    default:
      return encodeNumber(type, value, name);
  }
}

/** @type {(type: Type, address: number, value: any, name: string, scratch: Scratch) => void} */
function write(type, address, value, name, scratch) {
  const [kind, size, detail] = type;
  if (kind === 'struct') {
    writeStruct(structs[detail], address, value, name, scratch);
  } else if (kind === 'array') {
    if (value?.length !== size / detail[1]) rejectValue(name, `a list of ${size / detail[1]}`, value);
    for (let i = 0; i < value.length; i++) write(detail, address + i * detail[1], value[i], name, scratch);
  } else {
    const raw = encode(type, value, name, scratch);
    /** @type {any} */ (getDataView())[(ACCESSORS[kind] ?? UINT32_ACCESSORS)[1]](address, raw, true);
  }
}

/**
 * A vector or a quaternion is an array, or an object with `x`, `y` and so on. Omitted members of other structs are zero.
 * @type {(struct: Struct, address: number, value: any, name: string, scratch: Scratch) => void}
 */
function writeStruct({ fields }, address, value, name, scratch) {
  if (typeof value !== 'object' || !value) rejectValue(name, 'x' in fields ? 'a list of numbers' : 'an object', value);
  if ('x' in fields && !('width' in fields)) {
    const keys = Object.keys(fields);
    if (typeof value.length === 'number' && value.length !== keys.length) rejectValue(name, `a list of ${keys.length}`, value);
    keys.forEach((key, i) => write(fields[key][1], address + fields[key][0], value[key] ?? value[i], `${name}.${key}`, scratch));
    return;
  }
  for (const key in value) {
    if (!Object.hasOwn(fields, key)) checkKeys(value, Object.keys(fields));
    const [offset, type] = fields[key];
    if (value[key] === undefined) continue;
    write(type, address + offset, value[key], key, scratch);
    if (type[3]) getDataView().setUint32(address + fields[type[3]][0], value[key].length, true);
  }
}
