// Tests of the model formats other than glTF: their declared units and axes, skins and colors.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertClose, importAsset, importTriangles, spawnImporter, writeImage } from '../support/assets.mjs';

// Every file has this triangle, in its own units and axes.
const POINTS = [[0, 0, 0], [100, 0, 0], [0, 200, 300]];
const getExpected = (meters, isZUp) => POINTS.map(([x, y, z]) => (isZUp ? [x, z, -y] : [x, y, z]).map((value) => value * meters));

function assertTriangle(file, expected) {
  const triangles = importTriangles(file);
  assert.equal(triangles.length, 1);
  assertClose(triangles[0].map(({ position }) => position), expected, 1e-5 * Math.max(...expected.flat()), file);
}

const makeFbx = (centimeters, isZUp, objects = '', connections = '') => `; FBX 7.4.0 project file
FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Version: 1000
Properties70: {
${Object.entries({ UpAxis: isZUp ? 2 : 1, UpAxisSign: 1, FrontAxis: isZUp ? 1 : 2, FrontAxisSign: isZUp ? -1 : 1, CoordAxis: 0, CoordAxisSign: 1 })
    .map(([name, value]) => `P: "${name}", "int", "Integer", "",${value}`).join('\n')}
P: "UnitScaleFactor", "double", "Number", "",${centimeters}
}
}
Objects: {
Geometry: 1, "Geometry::a", "Mesh" {
Vertices: *9 {
a: ${POINTS}
}
PolygonVertexIndex: *3 {
a: 0,1,-3
}
}
Model: 2, "Model::a", "Mesh" {
Version: 232
}
${objects}
}
Connections: {
C: "OO",2,0
C: "OO",1,2
${connections}
}
`;

test('U50: FBX is converted from its declared unit and up axis', () => {
  for (const [centimeters, isZUp] of [[1, false], [1, true], [100, false], [2.54, true], [0.1, false]]) {
    writeFileSync('a.FBX', makeFbx(centimeters, isZUp));
    assertTriangle('a.FBX', getExpected(centimeters / 100, isZUp));
  }
});

test('FBX skin takes the rest pose of its bones, in meters', () => {
  const makeMatrix = (name, x) => `${name}: *16 {\na: 1,0,0,0,0,1,0,0,0,0,1,0,${x},0,0,1\n}`;
  const objects = `Model: 3, "Model::bone", "LimbNode" {
Version: 232
Properties70: {
P: "Lcl Translation", "Lcl Translation", "", "A",70,0,0
}
}
Deformer: 4, "Deformer::skin", "Skin" {
Version: 101
}
Deformer: 5, "SubDeformer::cluster", "Cluster" {
Indexes: *3 {
a: 0,1,2
}
Weights: *3 {
a: 1,1,1
}
${makeMatrix('Transform', -20)}
${makeMatrix('TransformLink', 20)}
}`;
  for (const [centimeters, isZUp] of [[1, false], [2.54, true]]) {
    writeFileSync('a.fbx', makeFbx(centimeters, isZUp, objects, 'C: "OO",3,0\nC: "OO",4,1\nC: "OO",5,4\nC: "OO",3,5'));
    assertTriangle('a.fbx', getExpected(centimeters / 100, isZUp).map(([x, y, z]) => [x + 0.5 * centimeters, y, z]));
  }
});

const makeCollada = (asset, node = '') => `<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>${asset}</asset>
<library_geometries><geometry id="g"><mesh><source id="s"><float_array id="f" count="9">${POINTS.flat().join(' ')}</float_array>
<technique_common><accessor source="#f" count="3" stride="3">${[...'XYZ'].map((name) => `<param name="${name}" type="float"/>`).join('')}</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="n">${node}<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>`;

test('COLLADA is converted from its declared unit and up axis, and a mirrored node stays counterclockwise', () => {
  writeFileSync('a.dae', makeCollada('<unit name="inch" meter="0.0254"/><up_axis>Z_UP</up_axis>'));
  assertTriangle('a.dae', getExpected(0.0254, true));
  writeFileSync('a.dae', makeCollada('', '<scale>-1 1 1</scale>'));
  assertTriangle('a.dae', [[0, 0, 0], [0, 200, 300], [-100, 0, 0]]);
});

function write3mf(attribute) {
  mkdirSync('_rels', { recursive: true });
  mkdirSync('3D', { recursive: true });
  writeFileSync('_rels/.rels', `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/3D/3dmodel.model" Id="a" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>`);
  writeFileSync('3D/3dmodel.model', `<model ${attribute} xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources><object id="1" type="model"><mesh>
<vertices>${POINTS.map(([x, y, z]) => `<vertex x="${x}" y="${y}" z="${z}"/>`).join('')}</vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles>
</mesh></object></resources><build><item objectid="1"/></build></model>`);
  execFileSync('cmake', ['-E', 'tar', 'cf', 'a.3mf', '--format=zip', '_rels/.rels', '3D/3dmodel.model']);
}

const makeAmf = (unit) => `<?xml version="1.0" encoding="UTF-8"?><amf unit="${unit}"><object id="1"><mesh><vertices>
${POINTS.map(([x, y, z]) => `<vertex><coordinates><x>${x}</x><y>${y}</y><z>${z}</z></coordinates></vertex>`).join('')}
</vertices><volume><triangle><v1>0</v1><v2>1</v2><v3>2</v3></triangle></volume></mesh></object></amf>`;

const makeX3d = (head) => `<?xml version="1.0" encoding="UTF-8"?><X3D version="3.3" profile="Interchange"><head>${head}</head><Scene><Shape>
<IndexedFaceSet coordIndex="0 1 2 -1"><Coordinate point="${POINTS.flat().join(' ')}"/></IndexedFaceSet></Shape></Scene></X3D>`;

const makeDxf = (code) => [0, 'SECTION', 2, 'HEADER', 9, '$INSUNITS', ' 70', `    ${code}`, 0, 'ENDSEC', 0, 'SECTION', 2, 'ENTITIES', 0, '3DFACE', 8, 0,
  ...[...POINTS, POINTS[2]].flatMap((point, i) => point.flatMap((value, axis) => [10 * (axis + 1) + i, value])), 0, 'ENDSEC', 0, 'EOF', ''].join('\r\n');

test('3MF, AMF, X3D and DXF are converted from their declared units', () => {
  for (const [attribute, meters] of [['', 1e-3], ['unit="inch"', 0.0254]]) {
    write3mf(attribute);
    assertTriangle('a.3mf', getExpected(meters, true));
  }
  const cases = [
    ['a.amf', makeAmf('feet'), 0.3048, true],
    ['a.x3d', makeX3d(''), 1, false],
    ['a.x3d', makeX3d('<unit category="mass" name="g" conversionFactor="0.001"/><unit conversionFactor=\'0.01\' name="cm" category="length"/>'), 0.01, false],
    ['a.dxf', makeDxf(4), 1e-3, true],
    ['a.dxf', makeDxf(0), 1, true],
  ];
  for (const [file, text, meters, isZUp] of cases) {
    writeFileSync(file, text);
    assertTriangle(file, getExpected(meters, isZUp));
  }
  writeFileSync('a.dxf', makeDxf(19));
  assert.match(spawnImporter('mesh', 'a.dxf').stderr, /unknown unit '19'/);
});

test('PLY vertex colors are converted from sRGB', () => {
  const properties = ['float x', 'float y', 'float z', 'uchar red', 'uchar green', 'uchar blue'].map((property) => `property ${property}\n`).join('');
  writeFileSync('a.ply', `ply\nformat ascii 1.0\nelement vertex 3\n${properties}element face 1\nproperty list uchar int vertex_indices\nend_header
${POINTS.map((point) => `${point.join(' ')} 255 188 0\n`).join('')}3 0 1 2\n`);
  assertTriangle('a.ply', POINTS);
  assert.deepEqual(importTriangles('a.ply')[0][0].tint, [255, 128, 0]);
});

test('OBJ texture is found by its file name, and a missing one gives a warning and the material color', () => {
  writeFileSync('a.obj', `mtllib a.mtl\nusemtl hull\n${POINTS.map((point) => `v ${point.join(' ')}\n`).join('')}vt 0.5 0.25\nf 1/1 2/1 3/1\n`);
  writeFileSync('a.mtl', 'newmtl hull\nKd 0.2 0 0\nmap_Kd C:\\Users\\ana\\HULL.TGA\n');
  const { status, stdout, stderr } = spawnImporter('mesh', 'a.obj');
  assert.match(stderr, /^a\.obj: warning: drawn without the texture '.*HULL\.TGA': no such file/);
  assert.deepEqual([status, JSON.parse(stdout).corners[0].slice(6, 9)], [0, [51, 0, 0]]);
  mkdirSync('textures');
  writeImage('textures/hull.tga', 2, 2, () => [0, 255, 0, 255]);
  assert.deepEqual(importAsset('mesh', 'a.obj').corners[0].slice(6), [255, 255, 255, 0.5, 0.75]);
});
