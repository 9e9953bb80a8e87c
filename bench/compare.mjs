// Runs each benchmark row against its baseline: node compare.mjs PROGRAM_DIRECTORY [ROW...] [--json]
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/**
 * @typedef {object} Result
 * @property {string} row
 * @property {string} adapter
 * @property {string} peer The name of the baseline.
 * @property {number} ours_ms
 * @property {number} peer_ms
 * @property {number} ratio `peer_ms` divided by `ours_ms`.
 * @property {number | null} psnr_db The PSNR against the reference quality, or null if the row has none.
 */

const [programDirectory, ...args] = process.argv.slice(2);

/** @param {string} name */
const getProgramPath = (name) => join(programDirectory, `bench_${name}`);

/**
 * Returns the runner of a row whose C program times both the library and the baseline.
 * @type {(name: string) => (row: string) => Result}
 */
const makeNativeRunner = (name) => (row) => JSON.parse(execFileSync(getProgramPath(name), [row], { encoding: 'utf8' }));

/** @type {Record<string, (row: string) => Result | Promise<Result>>} */
const cases = {
  'plume/side': makeNativeRunner('plume'),
  'plume/astern': makeNativeRunner('plume'),
  'plume/cluster': makeNativeRunner('plume'),
  'plume/scattered': makeNativeRunner('plume'),
  bloom: async () => (await import('./bloom.mjs')).compareBloom(getProgramPath('bloom')),
  sparks: async () => (await import('./sprites.mjs')).compareSprites(getProgramPath('frames'), 'sparks'),
  pool: makeNativeRunner('pool'),
  'pool/varied': makeNativeRunner('pool'),
  emitters: async () => (await import('./emitters.mjs')).compareEmitters(getProgramPath('emitters')),
  smoke: async () => (await import('./sprites.mjs')).compareSprites(getProgramPath('frames'), 'smoke'),
  'smoke/opaque': async () => (await import('./sprites.mjs')).compareSprites(getProgramPath('frames'), 'smoke/opaque'),
  'trails/cpu': async (row) => (await import('./trails.mjs')).compareTrails(getProgramPath('trails'), row),
  'trails/frame': async (row) => (await import('./trails.mjs')).compareTrails(getProgramPath('trails'), row),
  reentry: makeNativeRunner('reentry'),
  collide: makeNativeRunner('collide'),
  'collide/moving': makeNativeRunner('collide'),
  'collide/mesh': makeNativeRunner('collide'),
  'collide/steps': makeNativeRunner('collide'),
  'collide/mesh-steps': makeNativeRunner('collide'),
  neighbours: makeNativeRunner('collide'),
  'web/sparks': async (row) => (await import('./web.mjs')).compareSparks(join(programDirectory, 'emberwake'), row),
  'web/emitters': async (row) => (await import('./web.mjs')).compareAttached(join(programDirectory, 'emberwake'), row),
  'web/script': async (row) => (await import('./web.mjs')).compareAttached(join(programDirectory, 'emberwake'), row),
  integration: makeNativeRunner('integration'),
  idle: makeNativeRunner('emitters'),
};

/** @param {Result} result */
function formatResult({ row, peer, ours_ms, peer_ms, ratio, psnr_db }) {
  /** @type {(value: number) => string} */
  const formatNumber = (value) => value.toFixed(value < 0.1 ? 4 : 1).padStart(7);
  const psnr = psnr_db === null ? ' '.repeat(10) : `${formatNumber(psnr_db)} dB`;
  return `${row.padEnd(16)}${formatNumber(ours_ms)} ms${formatNumber(ratio)}x${psnr}${formatNumber(peer_ms)} ms  ${peer}`;
}

const printsJson = args.includes('--json');
const requestedRows = args.filter((arg) => arg !== '--json');
/** @type {(row: string, arg: string) => boolean} */
const matches = (row, arg) => row === arg || row.startsWith(`${arg}/`);
const rows = Object.keys(cases);
const unknown = requestedRows.find((arg) => !rows.some((row) => matches(row, arg)));
if (unknown !== undefined) {
  console.error(`unknown row '${unknown}'; choose from plume, trails, web, ${rows.join(', ')}`);
  process.exit(2);
}

/** @type {Result[]} */
const results = [];
for (const row of rows) {
  if (requestedRows.length > 0 && !requestedRows.some((arg) => matches(row, arg))) continue;
  const result = await cases[row](row);
  if (!printsJson && results.length === 0) {
    console.log(`Medians at 1920x1080 on ${result.adapter}`);
    console.log(`${'row'.padEnd(22)}ours   ratio   image        peer`);
  }
  if (!printsJson) console.log(formatResult(result));
  results.push(result);
}
// Dawn keeps the event loop alive, so the process exits explicitly once the output is flushed.
process.stdout.write(printsJson ? `${JSON.stringify(results, null, 2)}\n` : '', () => process.exit(0));
