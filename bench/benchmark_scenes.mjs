// Times every built-in scene at two sizes, each effect type at three counts, and every command:
//
//     node benchmark_scenes.mjs PROGRAM [scenes|counts|commands]...
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const [programPath, ...sections] = process.argv.slice(2);
const program = resolve(programPath);
const temporaryDirectory = mkdtempSync(join(tmpdir(), 'emberwake-'));
/** @param {string} args */
const runProgram = (args) => execFileSync(program, args.split(' '), { cwd: temporaryDirectory, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });
/** @type {(name: string, ...cells: (string | number)[]) => void} */
const printRow = (name, ...cells) => console.log(name.padEnd(24) + cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(1) : cell).padStart(12)).join(''));

/** @param {string} args */
function measureWallTime(args) {
  const startMs = performance.now();
  runProgram(args);
  return performance.now() - startMs;
}

/**
 * Returns the median time in ms that the effects add to a frame, and the median CPU time inside the library.
 * @type {(scene: string, size: string) => [number, number]}
 */
function measureFrameTimes(scene, size) {
  const { marginal_ms, cpu_ms } = JSON.parse(runProgram(`bench ${scene} --size ${size} --count 5 --json`));
  return [marginal_ms.p50, cpu_ms.p50];
}

/** @type {(count: number) => object} */
const makeCopies = (count) => ({ count, scatter: [60, 30, 10] });
const cloud = { type: 'particles', shape: { box: [60, 30, 10] }, speed: 2, spread: 180 };
/** @type {Record<string, [baseCount: number, makeEffect: (count: number) => object]>} */
const EFFECT_TYPES = {
  plumes: [30, (count) => ({ type: 'plume', preset: 'afterburner', copies: makeCopies(count) })],
  sparks: [100000, (rate) => ({ ...cloud, rate, size: 0.05, streak: 0.02 })],
  smoke: [3000, (rate) => ({ ...cloud, rate, size: 3, sprite: 'puff', blend: 'alpha', lit: true })],
  debris: [3000, (rate) => ({ ...cloud, rate, size: 0.3, sprite: 'shard' })],
  colliding: [30000, (rate) => ({ ...cloud, rate, size: 0.05, collide: true })],
  emitters: [200, (count) => ({ type: 'particles', rate: 100, speed: 3, spread: 180, copies: makeCopies(count) })],
  explosions: [10, (count) => ({ type: 'particles', preset: 'explosion', start: 1.5, scale: 0.3, copies: makeCopies(count) })],
  trails: [100, (count) => ({ type: 'trail', preset: 'smoke_trail', life: 2, points: 64, speed: 9, width: 0.5, copies: makeCopies(count) })],
  reentries: [10, (count) => ({ type: 'reentry', nose_radius: 0.5, heat_flux: 1e6, copies: makeCopies(count) })],
};

/** @type {Record<string, () => void>} */
const benchmarks = {
  scenes() {
    printRow('ms', 'render', '360p', 'CPU', '4K', 'CPU');
    for (const scene of runProgram('list scenes').trim().split('\n')) {
      const times = [...measureFrameTimes(scene, '640x360'), ...measureFrameTimes(scene, '3840x2160')];
      printRow(scene, measureWallTime(`render ${scene} -o a.png`), ...times);
    }
  },
  counts() {
    printRow('ms at 1280x720', '0.1x', 'CPU', '1x', 'CPU', '10x', 'CPU');
    for (const [name, [baseCount, makeEffect]] of Object.entries(EFFECT_TYPES)) {
      const times = [0.1, 1, 10].flatMap((factor) => {
        const environment = { camera: { position: [0, 0, 50] }, air: { wind: [5, 0, 0] }, bodies: { ball: { sphere: 3, collider: true } } };
        writeFileSync(join(temporaryDirectory, 'a.yaml'), JSON.stringify({ emberwake: 1, time: 2, ...environment, effects: { a: makeEffect(Math.round(factor * baseCount)) } }));
        return measureFrameTimes('a.yaml', '1280x720');
      });
      printRow(`${baseCount} ${name}`, ...times);
    }
  },
  commands() {
    const commands = ['list scenes', 'list adapters', 'show launch', 'schema', 'check launch', 'inspect launch', 'inspect sparks --particles a.csv',
      ...['png', 'exr'].flatMap((extension) => ['640x360', '3840x2160'].map((size) => `render afterburner -o a.${extension} --size ${size}`)),
      ...['mp4', 'webm', 'gif'].map((extension) => `render fire -o a.${extension} --size 640x360 --duration 1`),
      'sheet kerolox -o a.png --vary air.altitude=0,5e3,1e4,2e4,4e4 --vary effects.engine.throttle=0.2,0.4,0.6,0.8,1', 'bake fire -o a.png --grid 8x8 --loop'];
    for (const args of commands) printRow('', measureWallTime(args), `  ${args}`);
  },
};

try {
  for (const section of sections.length > 0 ? sections : Object.keys(benchmarks)) benchmarks[section]();
} finally {
  rmSync(temporaryDirectory, { recursive: true });
}
