// Colliders, and the dispatch of their hit and reaction events.
import { Disposable } from './disposable.js';
import { EmberwakeError } from './error.js';
import { c } from './library.js';
import { makeMeshDesc } from './loaded_scene.js';
import { checkKeys, rejectValue } from './memory.js';

/** @import { CInput, COutput } from '../dist/bindings.js' */
/**
 * @typedef {COutput['ew_hit']} Hit
 * @typedef {COutput['ew_amounts']} Amounts
 *
 * @typedef {object} Shape Set at most one property. With none, the shape is the half-space below local Y = 0.
 * @property {number} [sphere] The radius.
 * @property {CInput['ew_vec3']} [box] The full size along each axis.
 * @property {[radius: number, length: number]} [capsule] Its axis is Y.
 * @property {import('./loaded_scene.js').Mesh} [mesh]
 * @property {{ heights: ArrayLike<number>, columns: number, width: number, depth: number }} [heightfield]
 *
 * @typedef {object} Listeners Each listener is called from a later advance, once per event.
 * @property {(hit: Hit) => void} [onHit]
 * @property {(amounts: Amounts, due: number) => void} [onReaction] Receives the collider's totals for one step.
 *
 * @typedef {Pick<CInput['ew_collider_desc'], 'position' | 'rotation' | 'restitution' | 'friction' | 'rest_speed' | 'absorbs' | 'stops_plumes'>} Material
 * @typedef {Shape & Listeners & Material & { parent?: import('./body.js').Body }} ColliderOptions
 */

export const SHAPES = /** @type {const} */ (['sphere', 'box', 'capsule', 'mesh', 'heightfield']);
export const COLLIDER_OPTIONS = [...SHAPES, 'position', 'rotation', 'restitution', 'friction', 'rest_speed', 'absorbs', 'stops_plumes', 'onHit', 'onReaction'];

/** @param {Shape} shape */
function makeSurfaceDesc({ mesh, heightfield }) {
  if (heightfield === undefined) return mesh === undefined ? mesh : { mesh: makeMeshDesc(mesh) };
  if (!heightfield?.heights) rejectValue("a heightfield's heights", 'a list of numbers', heightfield?.heights);
  const { columns } = heightfield;
  const heights = new Float32Array(heightfield.heights);
  return { heightfield: { ...heightfield, heights, rows: heights.length / columns } };
}

/** A shape that particles hit and plumes spread over. */
export class Collider extends Disposable {
  /**
   * @param {import('./world.js').World} world
   * @param {ColliderOptions} options
   */
  constructor(world, { parent, sphere, box, capsule, mesh, heightfield, onHit, onReaction, ...material }) {
    if ([sphere, box, capsule, mesh, heightfield].filter((shape) => shape !== undefined).length > 1) {
      throw new EmberwakeError('invalid', 'a collider takes only one of sphere, box, capsule, mesh and heightfield');
    }
    checkKeys(material, [...COLLIDER_OPTIONS, 'parent']);
    if (sphere !== undefined && !(sphere > 0)) rejectValue('sphere', 'a radius above 0', sphere);
    if (box !== undefined && !(box instanceof Object)) rejectValue('box', 'a list of 3 sizes', box);
    if (capsule !== undefined && capsule?.length !== 2) rejectValue('capsule', 'a pair [radius, length]', capsule);
    const { address, listeners } = world;
    const desc = { ...c.ew_collider_desc_default('plane'), parent: world.getBodyId(parent), ...material };
    const surfaceDesc = makeSurfaceDesc({ mesh, heightfield });
    const surface = surfaceDesc && c.ew_surface_create(address, surfaceDesc);
    if (sphere !== undefined) Object.assign(desc, { shape: 'sphere', size: [sphere, 0, 0] });
    if (box) Object.assign(desc, { shape: 'box', size: box });
    if (capsule) Object.assign(desc, { shape: 'capsule', size: [...capsule, 0] });
    if (surface) Object.assign(desc, { shape: 'surface', surface });
    /** @type {COutput['ew_collider'] | undefined} */
    let id;
    /** @param {boolean} exists */
    const setExists = (exists = parent?.hasColliders !== false) => {
      if (exists && !id) {
        id = c.ew_collider_create(address, { ...desc, listen: onHit ? 'hits' : onReaction ? 'totals' : 'none' });
        listeners.set(`${id.index},${id.generation}`, { onHit, onReaction });
      } else if (!exists && id) {
        listeners.delete(`${id.index},${id.generation}`);
        c.ew_collider_destroy(address, id);
        id = undefined;
      }
    };
    const free = () => {
      parent?.attachmentListeners.delete(setExists);
      setExists(false);
      if (surface) c.ew_surface_destroy(address, surface);
    };
    try {
      setExists(true); // This validates `desc`.
      setExists();
    } catch (error) {
      free();
      throw error;
    }
    parent?.attachmentListeners.add(setExists);
    super(parent ?? world, free);
  }
}

/**
 * Dispatches every exchange that has been read back. If a listener throws, the others still run, and the first error is rethrown.
 * @param {import('./world.js').World} world
 */
export function dispatchExchanges(world) {
  const errors = [];
  /** @param {{ collider: COutput['ew_collider'] }} record */
  const getListeners = ({ collider }) => world.listeners.get(`${collider.index},${collider.generation}`);
  for (let exchange; !world.disposed && (exchange = c.ew_world_receive(world.address)); ) {
    const { sequence, hits, reactions, due } = exchange;
    c.ew_world_acknowledge(world.address, sequence);
    for (const record of [...hits, ...reactions]) {
      try {
        if ('amounts' in record) getListeners(record)?.onReaction?.(record.amounts, due);
        else getListeners(record)?.onHit?.(record);
      } catch (error) {
        errors.push(error);
      }
    }
  }
  if (errors.length > 0) throw errors[0];
}
