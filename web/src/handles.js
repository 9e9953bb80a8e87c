// Maps WebGPU objects to the reference-counted integer handles that the C code uses.

/** @type {Map<number, { object: any, referenceCount: number, isOwned: boolean }>} */
const entries = new Map();
/** @type {Map<object, number>} */
const handlesByObject = new Map();
/** @type {number[]} */
const freeHandles = [];
let isDestroying = false;

/** @param {number} handle */
export const getObject = (handle) => entries.get(handle)?.object;
export const countHandles = () => entries.size;

/** @param {number} handle */
export function addReference(handle) {
  const entry = entries.get(handle);
  if (entry) entry.referenceCount++;
}

/** @type {(object: object, isOwned?: boolean) => number} */
export function acquireHandle(object, isOwned = true) {
  let handle = handlesByObject.get(object);
  if (handle === undefined) {
    handle = freeHandles.pop() ?? entries.size + 1;
    entries.set(handle, { object, referenceCount: 0, isOwned });
    handlesByObject.set(object, handle);
  }
  addReference(handle);
  return handle;
}

/** @param {number} handle */
export function release(handle) {
  const entry = entries.get(handle);
  if (!entry || --entry.referenceCount > 0) return;
  entries.delete(handle);
  handlesByObject.delete(entry.object);
  freeHandles.push(handle);
  if (isDestroying && entry.isOwned) entry.object.destroy?.();
}

/**
 * Returns a handle to a host-owned `object`, which is valid until `cleanups` run.
 * @type {(object: object, cleanups: (() => void)[]) => number}
 */
export function borrowHandle(object, cleanups) {
  const handle = acquireHandle(object, false);
  cleanups.push(() => release(handle));
  return handle;
}

/**
 * Runs `callback`, and immediately destroys the owned objects that it releases. At other times, unsubmitted commands may
 * still use a released object, so it is left to the garbage collector.
 * @param {() => void} callback
 */
export function destroyReleased(callback) {
  isDestroying = true;
  try {
    callback();
  } finally {
    isDestroying = false;
  }
}
