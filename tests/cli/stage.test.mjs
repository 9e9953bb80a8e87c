// Tests of how the stage draws bodies: their textures and their edges.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { EXTTextureWebP, KHRTextureTransform } from '@gltf-transform/extensions';
import { assertClose, createModel, gltfIo, writeImage } from '../support/assets.mjs';
import { assertNear, readImage, runEmberwake, writeScene } from '../support/programs.mjs';

const [WIDTH, HEIGHT] = [128, 64];

/** Renders `bodies` at 8 pixels per meter in the plane z = 0, with the origin at the center. */
function renderBodies(bodies, settings) {
  const fov = (360 / Math.PI) * Math.atan(HEIGHT / 16 / 100);
  writeScene('a.yaml', { camera: { position: [0, 0, 100], target: [0, 0, 0], fov }, bodies, ...settings });
  runEmberwake(`render a.yaml -o a.exr --size ${WIDTH}x${HEIGHT}`);
  return readImage('a.exr').at;
}

/** Writes a square of 2 m whose texture is the image `imageFile`. `configure` may change the model first. */
async function writeSquare(file, imageFile, configure) {
  const model = createModel({ POSITION: [[-1, 1, 0], [-1, -1, 0], [1, 1, 0], [1, -1, 0]], TEXCOORD_0: [[0, 0], [0, 1], [1, 0], [1, 1]] }, [0, 1, 2, 2, 1, 3]);
  if (imageFile) model.material.setBaseColorTexture(model.document.createTexture().setImage(readFileSync(imageFile)).setURI(imageFile));
  configure?.(model);
  await gltfIo.write(file, model.document);
}

function transformTexture({ document, material }) {
  const transform = document.createExtension(KHRTextureTransform).setRequired(true).createTransform();
  material.getBaseColorTextureInfo().setExtension('KHR_texture_transform', transform);
  return transform;
}

test('base color textures are drawn in linear light, with their factors, transforms, mipmaps and alpha', async () => {
  const encoded = [[255, 0, 0], [0, 188, 0], [0, 0, 255], [188, 188, 188]];
  const linear = encoded.map((color) => color.map((level) => ({ 0: 0, 188: 0.5, 255: 1 })[level]));
  const getQuadrant = (x, y) => (x >> 5) + 2 * (y >> 5);
  for (const file of ['a b.png', 'a.jpg', 'a.webp']) writeImage(file, 64, 64, (x, y) => [...encoded[getQuadrant(x, y)], 255]);
  writeImage('stripes.png', 255, 3, (x) => (x % 2 ? [255, 255, 255, 255] : [0, 0, 0, 255]));
  writeImage('holes.png', 64, 64, (x, y) => [255, 255, 255, [255, 200, 100, 0][getQuadrant(x, y)]]);
  const fill = (color) => Array(4).fill(color);
  const cases = [
    ['white.glb', null, fill([1, 1, 1])],
    ['external.gltf', 'a b.png', linear],
    ['jpeg.glb', 'a.jpg', linear],
    ['webp.glb', 'a.webp', linear, ({ document }) => document.createExtension(EXTTextureWebP).setRequired(true)],
    ['factors.glb', 'a b.png', linear.map(([red, green, blue]) => [red / 2, green, blue / 4]), ({ material, primitive, createAccessor }) => {
      material.setBaseColorFactor([0.5, 1, 0.5, 0.1]);
      primitive.setAttribute('COLOR_0', createAccessor(fill([1, 1, 0.5])));
    }],
    ['rotated.glb', 'a b.png', [2, 0, 3, 1].map((i) => linear[i]), (model) => transformTexture(model).setRotation(Math.PI / 2)],
    ['clamped.glb', 'a b.png', [1, 1, 3, 3].map((i) => linear[i]), (model) => {
      transformTexture(model).setOffset([0.5, 0]);
      model.material.getBaseColorTextureInfo().setWrapS(33071);
    }],
    ['stripes.glb', 'stripes.png', fill([0.5, 0.5, 0.5]), (model) => transformTexture(model).setScale([3.3, 3.3])],
    ['mask.glb', 'holes.png', [1, 1, 0, 0].map((value) => [value, value, value]), ({ material }) => material.setAlphaMode('MASK')],
    ['blend.glb', null, fill([0.5, 0.5, 0.5]), ({ material }) => material.setAlphaMode('BLEND').setAlpha(0.5)],
  ];
  const getCenter = (i) => [3 * (i % 5) - 6, 2 - 4 * Math.floor(i / 5), 0];
  for (const [file, imageFile, , configure] of cases) await writeSquare(file, imageFile, configure);
  const bodies = Object.fromEntries(cases.map(([mesh], i) => [`b${i}`, { mesh, position: getCenter(i), color: [1, 1, 1], roughness: 1 }]));
  const at = renderBodies(bodies, { sun: { brightness: 0 } });
  const readQuadrants = (i) => [0, 1, 2, 3].map((j) => at(WIDTH / 2 + 8 * getCenter(i)[0] + (j & 1 ? 4 : -4), HEIGHT / 2 - 8 * getCenter(i)[1] + (j & 2 ? 4 : -4)));
  const [white] = readQuadrants(0);
  cases.forEach(([file, , expected], i) => assertClose(readQuadrants(i).map((color) => color.map((value, j) => value / white[j])), expected, 0.05, file));
});

const sumColumn = (at, x, getValue) => Array.from({ length: HEIGHT }, (_, y) => getValue(at(x, y))).reduce((a, b) => a + b);
const makeBar = (parameters) => ({ box: [15, 0.5 / 8, 0.001], rotation: [0, 0, 5], color: [0, 0, 0], ...parameters });

test('bar half a pixel thick keeps its light in every column, whether it is opaque, transparent, or before glass', () => {
  const pane = { box: [8, 20, 0.01], position: [4, 0, -1], color: [0, 0, 0], opacity: 0.95 };
  const at = renderBodies({
    pane,
    opaque: makeBar({ position: [0, 2, 0], emission: [1, 0, 0] }),
    transparent: makeBar({ position: [0, -2, 0], emission: [0, 2, 0], opacity: 0.5 }),
  }, { sun: { brightness: 0 } });
  for (const channel of [0, 1]) {
    for (const firstColumn of [10, 70]) {
      const sums = Array.from({ length: 46 }, (_, i) => sumColumn(at, firstColumn + i, (color) => color[channel] - color[2]));
      assert.ok(sums.every((sum) => sum > 0.24 && sum < 0.76), `${sums}`);
      assertNear(sums.reduce((a, b) => a + b) / sums.length, 0.5, 0.05);
    }
  }
});
