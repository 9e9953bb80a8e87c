// Interleaved A/B timing of a C benchmark program and a JavaScript baseline. ab_protocol.h defines the protocol.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const WARMUP_ROUND_COUNT = 3;

/** @param {number[]} values */
const computeMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * @typedef {object} Baseline
 * @property {string} name
 * @property {() => number | Promise<number>} takeSample Runs one iteration and returns its duration in ms.
 * @property {() => boolean | Promise<boolean>} verify Returns whether the baseline produced the expected output.
 */

/**
 * @param {{ row: string, adapter: string }} metadata
 * @param {() => Promise<number>} takeSample Runs one iteration of the library and returns its duration in ms.
 * @param {Baseline} baseline
 * @param {number} roundCount
 * @returns {Promise<import('./compare.mjs').Result>}
 */
export async function runInterleaved(metadata, takeSample, baseline, roundCount) {
  const libraryTimes = [];
  const baselineTimes = [];
  for (let round = 0; round < WARMUP_ROUND_COUNT + roundCount; round++) {
    libraryTimes.push(await takeSample());
    baselineTimes.push(await baseline.takeSample());
  }
  if (!(await baseline.verify())) throw new Error(`${baseline.name} did not produce the expected output`);
  const ours_ms = computeMedian(libraryTimes.slice(WARMUP_ROUND_COUNT));
  const peer_ms = computeMedian(baselineTimes.slice(WARMUP_ROUND_COUNT));
  return { psnr_db: null, ...metadata, peer: baseline.name, ours_ms, peer_ms, ratio: peer_ms / ours_ms };
}

/**
 * @param {string} row
 * @param {string[]} command
 * @param {number} roundCount
 * @param {(adapter: string) => Promise<Baseline>} startBaseline
 * @returns {Promise<import('./compare.mjs').Result>}
 */
export async function runAbBenchmark(row, [program, ...args], roundCount, startBaseline) {
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const readLine = async () => {
    const { value, done } = await lines.next();
    if (done) throw new Error(`${program} exited before it printed a result`);
    return JSON.parse(value);
  };
  try {
    const metadata = await readLine();
    const takeSample = () => (child.stdin.write('\n'), readLine());
    return await runInterleaved({ row, ...metadata }, takeSample, await startBaseline(metadata.adapter), roundCount);
  } finally {
    child.stdin.end();
  }
}
