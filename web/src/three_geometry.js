// Converts three.js meshes to triangle lists.
import { Matrix4, Quaternion, Vector3 } from 'three/webgpu';
import { EmberwakeError } from './error.js';

/** @import { BufferGeometry, InstancedMesh, Mesh, Object3D, SkinnedMesh } from 'three/webgpu' */
/** @typedef {[geometry: BufferGeometry, matrix: Matrix4, mesh?: Mesh]} Part */

/**
 * Updates the skinning matrices of a mesh, which may not have been rendered yet.
 * @param {SkinnedMesh} mesh
 */
function updateSkin(mesh) {
  if (!mesh.isSkinnedMesh) return;
  for (const bone of mesh.skeleton.bones) bone.updateWorldMatrix(true, false);
  mesh.updateMatrixWorld();
}

/** @type {(object: Object3D) => Part[]} */
function collectGeometries(object) {
  const [position, rotation] = [new Vector3(), new Quaternion()];
  object.updateWorldMatrix(true, true);
  object.matrixWorld.decompose(position, rotation, new Vector3());
  const toBody = new Matrix4().compose(position, rotation, new Vector3(1, 1, 1)).invert();
  /** @type {Part[]} */
  const geometries = [];
  object.traverse((child) => {
    const mesh = /** @type {InstancedMesh} */ (child);
    updateSkin(/** @type {SkinnedMesh} */ (child));
    for (let i = 0; mesh.isMesh && i < (mesh.isInstancedMesh ? mesh.count : 1); i++) {
      const matrix = new Matrix4();
      if (mesh.isInstancedMesh) mesh.getMatrixAt(i, matrix);
      geometries.push([mesh.geometry, matrix.premultiply(mesh.matrixWorld).premultiply(toBody), mesh]);
    }
  });
  return geometries;
}

/**
 * Returns all triangles of a geometry, or of the meshes in an object, in meters along the object's axes, with their material colors.
 * Skins and morph targets are in their current pose.
 * @param {BufferGeometry | Object3D} source
 * @param {Vector3} [scale] The scale to apply if `source` is a geometry.
 * @returns {import('./loaded_scene.js').Mesh}
 */
export function meshOf(source, scale = new Vector3(1, 1, 1)) {
  if (!('isBufferGeometry' in source || source.isObject3D)) throw new EmberwakeError('invalid', 'a hull or a geometry must be a BufferGeometry or an Object3D');
  /** @type {Part[]} */
  const geometries = 'isBufferGeometry' in source ? [[source, new Matrix4().scale(scale)]] : collectGeometries(source);
  /** @type {number[]} */
  const positions = [];
  /** @type {number[]} */
  const indices = [];
  /** @type {number[]} */
  const colors = [];
  const point = new Vector3();
  for (const [{ attributes: { position }, index, drawRange, groups }, matrix, mesh] of geometries.filter(([geometry]) => geometry.attributes.position)) {
    const end = Math.min((index ?? position).count, drawRange.start + drawRange.count);
    const material = /** @type {any} */ (mesh?.material);
    const firstVertex = positions.length / 3;
    const cornerOrder = matrix.determinant() < 0 ? [0, 2, 1] : [0, 1, 2];
    for (let i = 0; i < position.count; i++) {
      (mesh ? mesh.getVertexPosition(i, point) : point.fromBufferAttribute(position, i)).applyMatrix4(matrix).toArray(positions, positions.length);
      colors.push(1, 1, 1);
    }
    for (let i = drawRange.start; i + 3 <= end; i += 3) {
      const materialIndex = groups.find(({ start, count }) => i >= start && i < start + count)?.materialIndex ?? 0;
      const color = (Array.isArray(material) ? material[materialIndex] : material)?.color;
      for (const corner of cornerOrder) {
        const vertex = firstVertex + (index ? index.getX(i + corner) : i + corner);
        indices.push(vertex);
        color?.toArray(colors, 3 * vertex);
      }
    }
  }
  if (indices.length === 0) throw new EmberwakeError('invalid', `'${source.name || source.type}' has no triangles`);
  return { positions, indices, colors };
}

/**
 * Returns the mesh of `source`, which is on `object`, without the scale and mirroring that the object's `body` applies to it.
 * @type {(source: BufferGeometry | Object3D, object: Object3D, body: import('./body.js').Body) => import('./loaded_scene.js').Mesh}
 */
export function getBodyMesh(source, object, body) {
  const { positions, indices = [] } = meshOf(source, object.getWorldScale(new Vector3()));
  const scale = body.getMatrixScale();
  return {
    positions: Array.from(positions, (value, i) => value / scale[i % 3]),
    indices: scale[0] < 0 ? Array.from(indices).reverse() : indices,
  };
}
