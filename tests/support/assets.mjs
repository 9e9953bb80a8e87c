// Helpers that generate model and image files with their makers' encoders, and read what the apps import from them.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { Document, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer';
import { getProgramPath } from './programs.mjs';

await MeshoptEncoder.ready;
export const gltfIo = new NodeIO().registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({ 'draco3d.encoder': await draco.createEncoderModule(), 'meshopt.encoder': MeshoptEncoder });

export const spawnImporter = (kind, file) => spawnSync(getProgramPath('dump_asset'), [kind, file], { encoding: 'utf8', maxBuffer: 1 << 28 });

export function importAsset(kind, file) {
  const { status, stdout, stderr } = spawnImporter(kind, file);
  assert.deepEqual([status, stderr], [0, ''], file);
  return JSON.parse(stdout);
}

export const splitIntoGroups = (items, size) => Array.from({ length: items.length / size }, (_, i) => items.slice(size * i, size * (i + 1)));

/** Returns each triangle as three corners of `{ position, normal, tint, uv }`. */
export function importTriangles(file) {
  const corners = importAsset('mesh', file).corners;
  return splitIntoGroups(corners.map((v) => ({ position: v.slice(0, 3), normal: v.slice(3, 6), tint: v.slice(6, 9), uv: v.slice(9) })), 3);
}

export const isClose = (a, b, tolerance) => a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= tolerance);

export function assertClose(actual, expected, tolerance, label = '') {
  assert.ok(isClose(actual.flat(2), expected.flat(2), tolerance), `${label}: ${JSON.stringify(actual)} differs from ${JSON.stringify(expected)}`);
}

/** Returns a seeded generator of numbers in [0, 1). */
export function createRandom(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Returns a glTF document whose default scene has one node with one primitive. `attributes` maps names to arrays of rows. */
export function createModel(attributes, indices) {
  const document = new Document();
  const buffer = document.createBuffer();
  const createAccessor = (rows, ArrayType = Float32Array) => document.createAccessor().setBuffer(buffer)
    .setType({ 1: 'SCALAR', 16: 'MAT4' }[rows[0].length] ?? `VEC${rows[0].length}`).setArray(new ArrayType(rows.flat()));
  const material = document.createMaterial();
  const primitive = document.createPrimitive().setMaterial(material);
  for (const [name, rows] of Object.entries(attributes)) primitive.setAttribute(name, createAccessor(rows, name.startsWith('JOINTS') ? Uint8Array : Float32Array));
  if (indices) primitive.setIndices(createAccessor(indices.map((index) => [index]), Uint16Array));
  const mesh = document.createMesh().addPrimitive(primitive);
  const node = document.createNode().setMesh(mesh);
  const scene = document.createScene().addChild(node);
  document.getRoot().setDefaultScene(scene);
  return { document, scene, node, mesh, primitive, material, createAccessor };
}

/** Encodes an image with ffmpeg, in the format of the extension of `file`. `getPixel(x, y)` returns RGBA bytes. */
export function writeImage(file, width, height, getPixel, options = []) {
  const input = Buffer.from(Array.from({ length: width * height }, (_, i) => getPixel(i % width, Math.floor(i / width))).flat());
  execFileSync('ffmpeg', ['-v', 'error', '-y', '-f', 'rawvideo', '-pix_fmt', 'rgba', '-s', `${width}x${height}`, '-i', '-', ...options, file], { input });
}
