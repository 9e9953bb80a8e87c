// Tests that glTF files give the same triangles however they are compressed or structured.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { EXTMeshGPUInstancing, EXTMeshoptCompression, KHRDracoMeshCompression, KHRMeshQuantization } from '@gltf-transform/extensions';
import { MeshoptEncoder } from 'meshoptimizer';
import { Matrix4, Quaternion, Vector3 } from 'three';
import { assertClose, createModel, createRandom, gltfIo, importTriangles, isClose, spawnImporter, splitIntoGroups } from '../support/assets.mjs';
import { inspectScene, makeParticles, spawnEmberwake, writeScene } from '../support/programs.mjs';

const TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 2, 0]];
const getPositions = (triangles) => triangles.map((corners) => corners.map(({ position }) => position));

async function importModel({ document }, file = 'a.glb') {
  await gltfIo.write(file, document);
  return importTriangles(file);
}

/** Returns a grid of 6x6 vertices with random heights, normals and colors, within 1 m of its origin. */
function createGrid(seed) {
  const random = createRandom(seed);
  const makeRows = (makeRow) => Array.from({ length: 36 }, (_, i) => makeRow(i));
  const cells = makeRows((i) => i).filter((i) => i % 6 < 5 && i < 30);
  return createModel({
    POSITION: makeRows((i) => [(i % 6) / 3 - 0.9, random() - 0.5, Math.floor(i / 6) / 3 - 0.9]),
    NORMAL: makeRows(() => new Vector3(random() - 0.5, 1, random() - 0.5).normalize().toArray()),
    COLOR_0: makeRows(() => [random(), random(), random(), 1]),
  }, cells.flatMap((i) => [i, i + 6, i + 1, i + 1, i + 6, i + 7]));
}

/** Encoders reorder the triangles and rotate their corners, but keep their winding. */
function assertSameTriangles(actual, expected, label) {
  const isSameCorner = (a, b) => isClose(a.position, b.position, 2e-3) && isClose(a.normal, b.normal, 0.03) && isClose(a.tint, b.tint, 2);
  const isSame = (a, b) => [0, 1, 2].some((shift) => a.every((corner, i) => isSameCorner(corner, b[(i + shift) % 3])));
  assert.equal(actual.length, expected.length, label);
  for (const triangle of expected) assert.ok(actual.some((other) => isSame(triangle, other)), `${label}: ${JSON.stringify(triangle)} is missing`);
}

function quantizeModel({ document, primitive }) {
  document.createExtension(KHRMeshQuantization).setRequired(true);
  for (const [name, ArrayType, maximum] of [['POSITION', Int16Array, 32767], ['NORMAL', Int8Array, 127], ['COLOR_0', Uint8Array, 255]]) {
    const accessor = primitive.getAttribute(name);
    accessor.setArray(ArrayType.from(accessor.getArray(), (value) => Math.round(value * maximum))).setNormalized(true);
  }
}

const addDraco = ({ document }, method) => document.createExtension(KHRDracoMeshCompression).setRequired(true).setEncoderOptions({ method });
const addMeshopt = ({ document }, method) => document.createExtension(EXTMeshoptCompression).setRequired(true).setEncoderOptions({ method });

const encodings = {
  'Draco edgebreaker': (model) => addDraco(model, KHRDracoMeshCompression.EncoderMethod.EDGEBREAKER),
  'Draco sequential': (model) => addDraco(model, KHRDracoMeshCompression.EncoderMethod.SEQUENTIAL),
  'Draco quantized': (model) => [quantizeModel(model), addDraco(model, KHRDracoMeshCompression.EncoderMethod.EDGEBREAKER)],
  quantized: quantizeModel,
  'meshopt quantized': (model) => [quantizeModel(model), addMeshopt(model, 'quantize')],
  'meshopt filtered': (model) => addMeshopt(model, 'filter'),
  sparse: ({ primitive }) => primitive.listAttributes().forEach((accessor) => accessor.setSparse(true)),
};

test('U49: compressed, quantized and sparse files have the triangles of the plain file', async () => {
  for (const [seed, [name, encode]] of Object.entries(encodings).entries()) {
    const model = createGrid(seed);
    model.node.setTranslation([1, 2, 3]);
    model.scene.addChild(model.document.createNode().setMesh(model.mesh).setScale([1, -1, 1]));
    model.document.getLogger().verbosity = Infinity;
    const expected = await importModel(model);
    assert.equal(expected.length, 100);
    encode(model);
    for (const file of ['a.glb', 'la fusée.gltf']) assertSameTriangles(await importModel(model, file), expected, `${name} in ${file}`);
  }
});

const toDataUri = (bytes) => `data:application/octet-stream;base64,${Buffer.from(bytes).toString('base64')}`;
const toBytes = (array) => new Uint8Array(array.buffer);

/** Returns the JSON of a file with one triangle. */
const makeJson = () => ({
  asset: { version: '2.0' },
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
  accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: 'VEC3' }, { bufferView: 1, componentType: 5125, count: 3, type: 'SCALAR' }],
  bufferViews: [{ buffer: 0, byteLength: 36 }, { buffer: 1, byteLength: 12 }],
  buffers: [{ uri: toDataUri(toBytes(new Float32Array(TRIANGLE.flat()))), byteLength: 36 }, { uri: toDataUri(toBytes(new Uint32Array([0, 1, 2]))), byteLength: 12 }],
});

test('KHR_meshopt_compression decodes version 1 with exponential and color filters, and ignores its fallback buffer', () => {
  const json = { ...makeJson(), extensionsRequired: ['KHR_meshopt_compression'], buffers: [{ uri: 'absent.bin', byteLength: 64 }] };
  const compressView = (bytes, byteStride, mode, filter) => {
    const encoded = MeshoptEncoder.encodeGltfBuffer(bytes, 3, byteStride, mode, 1);
    const buffer = json.buffers.push({ uri: toDataUri(encoded), byteLength: encoded.length }) - 1;
    return { buffer: 0, byteLength: bytes.length, extensions: { KHR_meshopt_compression: { buffer, byteLength: encoded.length, byteStride, count: 3, mode, filter } } };
  };
  json.bufferViews = [
    compressView(MeshoptEncoder.encodeFilterExp(new Float32Array(TRIANGLE.flat()), 3, 12, 15), 12, 'ATTRIBUTES', 'EXPONENTIAL'),
    compressView(toBytes(new Uint32Array([0, 1, 2])), 4, 'INDICES'),
    compressView(MeshoptEncoder.encodeFilterColor(new Float32Array(Array(3).fill([1, 0.4, 0, 1]).flat()), 3, 4, 8), 4, 'ATTRIBUTES', 'COLOR'),
  ];
  json.accessors.push({ bufferView: 2, componentType: 5121, normalized: true, count: 3, type: 'VEC4' });
  json.meshes[0].primitives[0].attributes.COLOR_0 = 2;
  writeFileSync('a.gltf', `\ufeff${JSON.stringify(json)}`);
  const triangles = importTriangles('a.gltf');
  assertClose(getPositions(triangles), [TRIANGLE], 1e-3);
  assertClose(triangles[0][0].tint, [255, 102, 0], 2);
});

test('U49: nested, mirrored and instanced nodes match three.js, and stay counterclockwise', async () => {
  const random = createRandom(7);
  const makeVector = (makeValue) => [makeValue(), makeValue(), makeValue()];
  const makePose = () => [
    makeVector(() => 10 * random()),
    new Quaternion(...makeVector(() => random() - 0.5), random()).normalize().toArray(),
    makeVector(() => (0.5 + random()) * Math.sign(random() - 0.3)),
  ];
  const toMatrix = ([translation, rotation, scale]) => new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale));
  for (let trial = 0; trial < 4; trial++) {
    const model = createModel({ POSITION: TRIANGLE, NORMAL: Array(3).fill([0, 0, 1]) });
    const parent = model.document.createNode().addChild(model.node);
    model.scene.addChild(parent);
    const [parentPose, nodePose, ...instances] = Array.from({ length: 10 }, makePose);
    for (const [node, pose] of [[parent, parentPose], [model.node, nodePose]]) node.setTranslation(pose[0]).setRotation(pose[1]).setScale(pose[2]);
    const batch = model.document.createExtension(EXTMeshGPUInstancing).setRequired(true).createInstancedMesh();
    ['TRANSLATION', 'ROTATION', 'SCALE'].forEach((name, i) => batch.setAttribute(name, model.createAccessor(instances.map((pose) => pose[i]))));
    model.node.setExtension('EXT_mesh_gpu_instancing', batch);
    const expected = instances.map((pose) => {
      const matrix = toMatrix(parentPose).multiply(toMatrix(nodePose)).multiply(toMatrix(pose));
      const [a, b, c] = (matrix.determinant() < 0 ? [0, 2, 1] : [0, 1, 2]).map((i) => new Vector3(...TRIANGLE[i]).applyMatrix4(matrix));
      const normal = b.clone().sub(a).cross(c.clone().sub(a)).normalize().toArray();
      return [a, b, c].map((point) => ({ position: point.toArray(), normal, tint: [255, 255, 255] }));
    });
    assertSameTriangles(await importModel(model), expected, `trial ${trial}`);
  }
});

test('U49: skin takes the rest pose of its joints, after morph targets, and ignores its own node', async () => {
  const model = createModel({
    POSITION: TRIANGLE,
    JOINTS_0: [[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]],
    WEIGHTS_0: [[1, 0, 0, 0], [1, 0, 0, 0], [0.5, 0, 0, 0]],
    JOINTS_1: [[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]],
    WEIGHTS_1: [[0, 0, 0, 0], [0, 0, 0, 0], [0.5, 0, 0, 0]],
  });
  const { document, createAccessor } = model;
  const hinge = document.createNode().setTranslation([0, 0, 4]);
  const base = document.createNode().setScale([2, 2, 2]).addChild(hinge);
  model.scene.addChild(base);
  const inverseBinds = createAccessor([new Matrix4().toArray(), new Matrix4().makeTranslation(0, 0, -1).toArray()]);
  model.node.setTranslation([100, 0, 0]).setSkin(document.createSkin().addJoint(base).addJoint(hinge).setInverseBindMatrices(inverseBinds));
  assertClose(getPositions(await importModel(model)), [[[0, 0, 0], [2, 0, 6], [0, 4, 3]]], 1e-6);

  model.primitive.addTarget(document.createPrimitiveTarget().setAttribute('POSITION', createAccessor([[-4, 0, 0], [0, 0, 0], [0, 0, 0]]).setSparse(true)));
  model.mesh.setWeights([0.25]);
  assertClose((await importModel(model))[0][0].position, [-2, 0, 0], 1e-6);
  model.node.setWeights([1]);
  assertClose((await importModel(model))[0][0].position, [-8, 0, 0], 1e-6);
});

test('strips and fans become triangles of one winding, and lines and other scenes are omitted', async () => {
  const shapes = [[5, [[0, 0], [1, 0], [0, 1], [1, 1], [0, 2]], 1.5], [6, [[0, 0], [1, 0], [1, 1], [0, 1], [-1, 1]], 1.5]];
  for (const [mode, points, expectedArea] of shapes) {
    const model = createModel({ POSITION: points.map((point) => [...point, 0]) });
    model.mesh.addPrimitive(model.primitive.clone().setMode(3));
    model.primitive.setMode(mode);
    model.document.getRoot().setDefaultScene(model.document.createScene().addChild(model.document.createNode().setMesh(model.mesh).setTranslation([0, 0, 5])));
    const triangles = getPositions(await importModel(model));
    const areas = triangles.map(([a, b, c]) => ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2);
    assert.deepEqual(areas, Array(3).fill(expectedArea / 3));
    assert.ok(triangles.flat().every((position) => position[2] === 5));
  }
});

test('invalid file or unsupported required extension is refused with its cause', async () => {
  const cases = [
    [(json) => (json.extensionsRequired = ['KHR_mesh_quantization', 'KHR_texture_basisu', 'ACME_voxels']), /extension: KHR_texture_basisu, ACME_voxels$/m],
    [(json) => (json.accessors[0].count = 4), /meshes\[0\]: accessors\[0\]: it extends past the 36 bytes of bufferViews\[0\]/],
    [(json) => (json.accessors[0].count = 2), /an index is 2, but there are 2 vertices/],
    [(json) => (json.accessors[0].type = 'VEC2'), /accessors\[0\]: .* needs at least/],
    [(json) => (json.buffers[0].uri = 'gone%20away.bin'), /its buffer 'gone away\.bin': No such file/],
    [(json) => (json.buffers[0].uri = toDataUri(toBytes(new Float32Array(9).fill(NaN)))), /not finite/],
    [(json) => (json.nodes[0].children = [0]), /nodes\[0\] is in a cycle/],
    [(json) => (json.nodes[0].mesh = 9), /meshes\[9\] does not exist/],
    [(json) => (json.meshes[0].primitives[0].mode = 0), /has no triangles/],
    [(json) => (json.meshes[0].primitives[0].extensions = { KHR_draco_mesh_compression: { bufferView: 0 } }), /not a valid Draco mesh/],
    [(json) => (json.asset.version = '3.0'), /asset\.version is 3\.0/],
  ];
  writeScene('a.yaml', { bodies: { ship: { mesh: 'a.gltf' } } });
  for (const [damage, expected] of cases) {
    const json = makeJson();
    damage(json);
    writeFileSync('a.gltf', JSON.stringify(json));
    const { status, stderr } = spawnEmberwake('check a.yaml');
    assert.match(stderr, /^a\.yaml:1:\d+: cannot read the mesh 'a\.gltf': /);
    assert.match(stderr, expected);
    assert.equal(status, 2);
  }
  writeFileSync('a.gltf', JSON.stringify({ ...makeJson(), extensionsUsed: ['ACME_voxels'] }));
  assert.equal(importTriangles('a.gltf').length, 1);
  writeFileSync('a.glb', (await gltfIo.writeBinary(createGrid(1).document)).subarray(0, 2000));
  assert.match(spawnImporter('mesh', 'a.glb').stderr, /truncated: it has 2000 of its \d+ bytes/);
});

test('random numbers in the JSON of a compressed file never crash the importer', async () => {
  const random = createRandom(3);
  const replacements = [-1, 0, 1, 2, 3, 4, 7, 0.5, 255, 5121, 5126, 1e6, 4e9, 1e300, null, 'a', [], {}];
  for (const name of ['Draco edgebreaker', 'meshopt filtered', 'sparse']) {
    const model = createGrid(2);
    encodings[name](model);
    model.document.getLogger().verbosity = Infinity;
    await gltfIo.write('a.gltf', model.document);
    const original = readFileSync('a.gltf', 'utf8');
    for (let trial = 0; trial < 25; trial++) {
      const damage = (_, value) => (typeof value === 'number' && random() < 0.04 ? replacements[Math.floor(random() * replacements.length)] : value);
      const text = JSON.stringify(JSON.parse(original, damage));
      writeFileSync('a.gltf', text);
      const { status, stderr } = spawnImporter('mesh', 'a.gltf');
      assert.ok(status === 0 || status === 2, `${stderr}\n${text}`);
    }
    rmSync('a.bin');
  }
});

test('Draco file serves as a body, a collider, a hull and a particle shape, and inspect gives the bounds', async () => {
  const model = createModel({ POSITION: splitIntoGroups([-3, 1, -2, -3, 1, 4, 5, 1, -2, 5, 1, 4], 3) }, [0, 1, 2, 2, 1, 3]);
  encodings['Draco edgebreaker'](model);
  await gltfIo.write('deck.glb', model.document);
  const { bodies, effects, rows } = inspectScene({
    bodies: {
      deck: { mesh: 'deck.glb', collider: true, visible: false },
      wing: { mesh: 'deck.glb', scale: [-2, 1, 1], position: [0, 900, 0], rotation: [0, 40, 0], velocity: [0, 50, 0], visible: false },
      ball: { sphere: 2, visible: false },
      pivot: {},
    },
    effects: {
      drop: makeParticles({ burst: 1, position: [0, 2, 0], direction: [0, -1, 0], speed: 10, collide: true }),
      dust: makeParticles({ burst: 20, shape: { mesh: 'deck.glb' } }),
      plasma: { type: 'reentry', parent: 'wing' },
    },
  }, 0.2);
  const getBounds = ({ bounds }) => [bounds.min, bounds.max];
  assertClose(getBounds(bodies.deck), [[-3, 1, -2], [5, 1, 4]], 1e-3);
  assertClose(getBounds(bodies.wing), [[-10, 1, -2], [6, 1, 4]], 2e-3);
  assertClose(getBounds(bodies.ball), [[-2, -2, -2], [2, 2, 2]], 1e-6);
  assert.equal(bodies.pivot.bounds, null);
  assert.equal(bodies.deck.hits, 1);
  assert.ok(effects.plasma.nose_radius > 1);
  assertClose(rows.filter(({ effect }) => effect === 'dust').map(({ y }) => y), Array(20).fill(1), 1e-3);
});
