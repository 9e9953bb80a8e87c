// Converts scenes, images and meshes to the descs that the module takes.
import { prepareCsv } from './csv.js';
import { tokenizeValue, tokenizeYaml } from './document.js';
import { rejectValue } from './memory.js';

/**
 * @typedef {object} Mesh
 * @property {ArrayLike<number>} positions x, y and z of each vertex, in meters.
 * @property {ArrayLike<number>} [indices] Three for each triangle. Without them, every three vertices form a triangle.
 * @property {ArrayLike<number>} [colors] The linear red, green and blue of each vertex, from 0 to 1, for a body that a Stage draws.
 *
 * @typedef {{ width: number, height: number, data: Uint8Array | Uint8ClampedArray }} Image RGBA in sRGB, as in ImageData.
 *
 * @typedef {string | Uint8Array | ArrayBuffer | Image | Mesh} SceneFile Bytes are those of a CSV file.
 *
 * @typedef {object} SceneOptions
 * @property {string} [name] The prefix of each error message. Its directory is the prefix of each path in `files`.
 * @property {Record<string, SceneFile>} [files] Each file that the scene names, by its path.
 *
 * @typedef {string | import('../dist/parameters.js').Scene} SceneSource YAML, or the equivalent object.
 */

/** @param {Mesh} mesh */
export function makeMeshDesc(mesh) {
  if (!mesh?.positions || mesh.positions.length % 3 !== 0) rejectValue("a mesh's positions", 'a list whose length is a multiple of 3', mesh?.positions?.length);
  const vertexCount = mesh.positions.length / 3;
  const indices = mesh.indices ? new Uint32Array(mesh.indices) : new Uint32Array(vertexCount).map((_, i) => i);
  if (indices.length % 3 !== 0) rejectValue("the count of a mesh's indices", 'a multiple of 3', indices.length);
  return { positions: new Float32Array(mesh.positions), vertex_count: vertexCount, indices, triangle_count: indices.length / 3 };
}

/** @param {Image} image */
export function makeImageDesc({ width, height, data }) {
  if (data?.byteLength !== 4 * width * height) rejectValue("an image's data", `${4 * width * height} bytes`, data?.byteLength);
  return { width, height, pixels: data };
}

/** @type {(entry: [string, SceneFile]) => Promise<import('../dist/bindings.js').CInput['web_file']>} */
async function makeFileDesc([path, file]) {
  if (typeof file === 'string' && /\.(ya?ml|json)$/i.test(path)) return { path, text: await tokenizeYaml(file, path) };
  if (typeof file === 'string' && /\.wgsl$/i.test(path)) return { path, text: file };
  if (typeof file === 'string' || 'byteLength' in file) return { path, text: await prepareCsv(file) };
  if ('width' in file) return { path, image: makeImageDesc(file) };
  const mesh = makeMeshDesc(file);
  const { colors, positions } = file;
  if (colors && colors.length !== positions.length) rejectValue("a mesh's colors", `a list of ${positions.length}`, colors.length);
  return { path, mesh, colors: colors && Uint8ClampedArray.from(colors, (value) => 255 * value) };
}

/** @type {(scene: SceneSource, options: SceneOptions) => Promise<import('../dist/bindings.js').CInput['web_source']>} */
export const makeSceneSource = async (scene, { name = 'scene', files = {} }) => ({
  name,
  tokens: typeof scene === 'string' ? await tokenizeYaml(scene, name) : tokenizeValue({ emberwake: 1, ...scene }),
  files: await Promise.all(Object.entries(files).map(makeFileDesc)),
});
