// Helpers that run the built programs in a temporary directory and read their output.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach } from 'node:test';

export const root = join(import.meta.dirname, '..', '..');
export const getProgramPath = (name) => join(process.env.EMBERWAKE_PROGRAMS, name);

let temporaryDirectory;
beforeEach(() => {
  temporaryDirectory = mkdtempSync(join(tmpdir(), 'emberwake-'));
  process.chdir(temporaryDirectory);
});
afterEach(() => {
  process.chdir(root);
  rmSync(temporaryDirectory, { recursive: true });
});

/** Runs the CLI and returns the result of `spawnSync`. `args` is an array, or a string that is split at spaces. */
export function spawnEmberwake(args, env = {}) {
  const argumentList = Array.isArray(args) ? args : args.split(' ');
  return spawnSync(getProgramPath('emberwake'), argumentList, { encoding: 'utf8', env: { ...process.env, ...env } });
}

/** Runs the CLI, asserts that it succeeds, and returns its standard output. */
export function runEmberwake(args, env) {
  const { status, stdout, stderr } = spawnEmberwake(args, env);
  assert.equal(status, 0, stderr);
  return stdout;
}

export const writeScene = (file, scene) => writeFileSync(file, JSON.stringify({ emberwake: 1, ...scene }));

export const makeParticles = (parameters) => ({ type: 'particles', ...parameters });

/** Runs `inspect` on `scene`, whose gravity defaults to zero. Returns the report, with the particles as `rows`. */
export function inspectScene(scene, time) {
  writeScene('a.yaml', { gravity: [0, 0, 0], ...scene });
  const report = JSON.parse(runEmberwake(`inspect a.yaml --size 8x8 --time ${time} --particles a.csv`));
  const [header, ...lines] = readFileSync('a.csv', 'utf8').trimEnd().split('\n');
  assert.equal(header, 'effect,id,age,x,y,z,vx,vy,vz');
  const rows = lines.map((line) => {
    const cells = line.split(',');
    const [id, age, x, y, z, vx, vy, vz] = cells.slice(-8).map(Number);
    return { effect: cells.slice(0, -8).join(), id, age, x, y, z, vx, vy, vz };
  });
  return { ...report, rows };
}

export function probeMedia(file) {
  const options = ['-v', 'error', '-count_frames', '-show_streams', '-of', 'json', file];
  const [stream] = JSON.parse(execFileSync('ffprobe', options)).streams;
  return { width: stream.width, height: stream.height, frames: Number(stream.nb_read_frames) };
}

/** Decodes `file` with ffmpeg, independently of the writer. `at(x, y)` returns [red, green, blue]. */
export function readImage(file) {
  const { width, height } = probeMedia(file);
  const isExr = file.endsWith('.exr');
  const options = ['-v', 'error', '-i', file, '-f', 'rawvideo', '-pix_fmt', isExr ? 'gbrapf16le' : 'gbrp', '-'];
  const bytes = new Uint8Array(execFileSync('ffmpeg', options, { maxBuffer: 1 << 28 }));
  const planes = isExr ? new Float16Array(bytes.buffer) : bytes;
  const at = (x, y) => [2, 0, 1].map((plane) => planes[(plane * height + y) * width + x]);
  return { width, height, at };
}

export function assertNear(value, expected, relativeTolerance) {
  assert.ok(Math.abs(value - expected) <= relativeTolerance * Math.abs(expected), `${value} differs from ${expected} by more than a fraction of ${relativeTolerance}`);
}
