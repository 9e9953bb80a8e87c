// Implements vsnprintf, for the conversions that the library uses. The C library's is 6 KB larger after compression.
import { getHeap, readText } from './memory.js';

/** @type {(value: number, digitCount: number) => string} */
const formatExponential = (value, digitCount) => value.toExponential(digitCount).replace(/(?<=e.)\d$/, '0$&');

/** @type {(value: number, conversion: string, precision?: number) => string} */
function formatDouble(value, conversion, precision = 6) {
  if (!Number.isFinite(value)) return String(value).slice(0, value < 0 ? 4 : 3).toLowerCase();
  if (conversion === 'f') return value.toFixed(precision);
  if (conversion === 'e') return formatExponential(value, precision);
  const exponential = formatExponential(value, precision - 1);
  const exponent = Number(exponential.split('e')[1]);
  return (exponent < -4 || exponent >= precision ? exponential : value.toFixed(precision - 1 - exponent)).replace(/(?:\.|(\.\d*[1-9]))0*(?=e|$)/, '$1');
}

/**
 * Each parameter but `capacity` is an address. It supports a precision, and the conversions c, d, e, f, g, s and u.
 * @type {(destination: number, capacity: number, format: number, values: number) => number}
 */
export function vsnprintf(destination, capacity, format, values) {
  const heap = getHeap();
  const data = new DataView(heap.buffer);
  /** Returns the address of the next variadic argument, which is aligned to its `size`. */
  const takeArgument = (/** @type {number} */ size) => (values = Math.ceil(values / size) * size + size) - size;
  const takeInteger = () => data.getInt32(takeArgument(4), true);
  const text = readText(format).replace(/%(?:\.(\*|\d+))?(ll|l|z)?(.)/g, (_, digits, length, conversion) => {
    const precision = digits === '*' ? takeInteger() : digits && Number(digits);
    if (conversion === '%') return conversion;
    if ('efg'.includes(conversion)) return formatDouble(data.getFloat64(takeArgument(8), true), conversion, precision);
    if (length === 'll') return data[conversion === 'd' ? 'getBigInt64' : 'getBigUint64'](takeArgument(8), true).toString();
    const value = takeInteger();
    if (conversion === 's') return readText(value, Math.min(precision ?? Infinity, heap.indexOf(0, value) - value));
    return conversion === 'c' ? String.fromCharCode(value) : String(conversion === 'd' ? value : value >>> 0);
  });
  const bytes = new TextEncoder().encode(text);
  if (capacity > 0) heap.set([...bytes.subarray(0, capacity - 1), 0], destination);
  return bytes.length;
}
