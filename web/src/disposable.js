import { EmberwakeError } from './error.js';

/** A disposable resource. Disposing of it also disposes of its children. */
export class Disposable {
  /** @type {Set<Disposable>} */
  #children = new Set();
  #parent;
  /** @type {(() => void) | undefined} */
  #free;

  /**
   * @param {Disposable | undefined} parent
   * @param {() => void} free
   */
  constructor(parent, free) {
    this.#parent = parent;
    this.#free = free;
    if (parent) parent.#children.add(this);
  }

  get disposed() {
    return !this.#free;
  }

  /** Throws if the object has been disposed of. */
  assertAlive() {
    if (!this.#free) throw new EmberwakeError('stale', 'the object has been disposed of');
  }

  /** Frees the object and its children. Further calls do nothing. */
  dispose() {
    const free = this.#free;
    for (const child of this.#children) child.dispose();
    this.#free = undefined;
    if (this.#parent) this.#parent.#children.delete(this);
    free?.();
  }
}
