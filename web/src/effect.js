import { Disposable } from './disposable.js';
import { mergeDeep, tokenizeValue } from './document.js';
import { EmberwakeError } from './error.js';
import { c } from './library.js';
import { makeMeshDesc } from './loaded_scene.js';
import { rejectValue } from './memory.js';

/** @import { CInput, COutput } from '../dist/bindings.js' */
/** @import { EffectParameters } from '../dist/parameters.js' */
/**
 * @typedef {object} Reports
 * @property {COutput['ew_plume_report']} plume
 * @property {COutput['ew_emitter_report']} particles
 * @property {COutput['ew_trail_report']} trail
 * @property {COutput['ew_reentry_report']} reentry
 *
 * @typedef {object} Placement
 * @property {import('./body.js').Body} [parent]
 * @property {import('./loaded_scene.js').Mesh} [hull] The hull of a re-entry.
 */

/** Returns the values that an effect's `type` can have. Precondition: a world has been created. */
export function getEffectTypes() {
  const names = [];
  for (let name; (name = c.web_get_effect_type_name(names.length)); ) names.push(name);
  return names;
}

/**
 * An effect of any type. Particles and trail points that it has already emitted outlive it.
 * @template {keyof EffectParameters} [T=keyof EffectParameters]
 */
export class Effect extends Disposable {
  #world;
  #handles;
  #parameters;
  #parent;

  /**
   * @param {import('./world.js').World} world
   * @param {EffectParameters[T] & Placement} options
   */
  constructor(world, { parent, hull, ...parameters }) {
    const { address } = world;
    const attachment = { body: world.getBodyId(parent) };
    const handles = c.web_effect_apply(address, attachment, tokenizeValue({ effect: parameters }), hull && makeMeshDesc(hull));
    super(parent ?? world, () => {
      parent?.attachmentListeners.delete(this.#applyEnabled);
      c.web_effect_destroy(world.address, handles);
    });
    this.#parent = parent;
    this.#world = world;
    this.#handles = handles;
    this.#parameters = mergeDeep(/** @type {EffectParameters[T]} */ ({}), parameters);
    parent?.attachmentListeners.add(this.#applyEnabled);
    if (parent?.hasEffects === false) this.#applyEnabled();
  }

  #applyEnabled = () => c.ew_effect_set_enabled(this.#world.address, this.#handles.handle, this.enabled && this.#parent?.hasEffects !== false);

  /** The parameter `enabled`. What a disabled effect has already emitted lives on. */
  get enabled() {
    return this.#parameters.enabled !== false;
  }

  set enabled(enabled) {
    this.assertAlive();
    if (typeof enabled !== 'boolean') rejectValue('enabled', 'true or false', enabled);
    this.#parameters.enabled = enabled;
    this.#applyEnabled();
  }

  /**
   * Changes the parameters in `changes`. A parameter set to undefined reverts to the preset's value.
   * @param {EffectParameters[T]} changes
   */
  set(changes) {
    this.assertAlive();
    if (!(changes instanceof Object)) rejectValue('parameters', 'an object', changes);
    const parameters = mergeDeep(this.#parameters, changes);
    if (parameters.type !== this.#parameters.type) throw new EmberwakeError('invalid', "an effect's type cannot change");
    c.web_effect_apply(this.#world.address, this.#handles, tokenizeValue({ effect: parameters }), undefined);
    this.#parameters = parameters;
    if (this.#parent?.hasEffects === false) this.#applyEnabled();
    return this;
  }

  /**
   * Emits every layer's burst once, at a position in world space or, with `space: 'local'`, in the parent's axes.
   * @param {CInput['ew_event']} [event] By default, the time is the current time and the direction is up.
   */
  fire(event = {}) {
    if (!(event instanceof Object)) rejectValue('event', 'an object', event);
    if (!this.#handles.emitter.generation) throw new EmberwakeError('invalid', 'only particles can be fired');
    c.ew_emitter_fire(this.#world.address, this.#handles.emitter, { ...c.ew_event_default(this.#world.time, [0, 0, 0]), ...event });
  }

  /** The values that the library derived from the parameters, in SI units. */
  get report() {
    const { names, values } = c.web_effect_get_report(this.#world.address, this.#handles.handle);
    const report = Object.fromEntries(names.filter(Boolean).map((name, i) => [name, values[i]]));
    return /** @type {T extends keyof Reports ? Reports[T] : Record<string, number>} */ (report);
  }

  /** The emitter handle of a particle effect, which matches the `emitter` of its hits. */
  get id() {
    return this.#handles.emitter;
  }
}
