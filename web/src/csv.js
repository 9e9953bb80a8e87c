// Splits CSV text for native/csv_split.c. The C code finds the delimiter and the header, and reads the numbers.
import { getHeap, readText, wasm } from './memory.js';

/** @type {typeof import('papaparse').parse} */
let parse;

/**
 * Returns the text of a CSV file. The parser is imported dynamically, so that only pages that use CSV download it.
 * @param {string | Uint8Array | ArrayBuffer} file Bytes are UTF-8, UTF-16 with a byte-order mark, or else Windows-1252.
 */
export async function prepareCsv(file) {
  ({ parse } = (await import('papaparse')).default);
  if (typeof file === 'string') return file;
  const bytes = new Uint8Array(file);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[((bytes[0] << 8) | bytes[1]).toString(16)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/**
 * Returns the address of the string that src/scene/csv/split.h describes, or 0 if there is no memory for it.
 * @type {(address: number, size: number, delimiter: number) => number}
 */
export function splitCsv(address, size, delimiter) {
  /** @type {import('papaparse').ParseResult<string[]>} */
  const { data, errors } = parse(readText(address, size).replace(/\r\n?/g, '\n'), { delimiter: String.fromCharCode(delimiter), newline: '\n' });
  const ending = errors.some(({ code }) => code === 'MissingQuotes') || data.length === 0 ? '' : '\x1e';
  const bytes = new TextEncoder().encode(`${data.map((cells) => `${cells.join('\x1f')}\x1f`).join('\x1e')}${ending}\0`);
  const result = wasm.malloc(bytes.length);
  if (result) getHeap().set(bytes, result);
  return result;
}
