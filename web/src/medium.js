// The library's fog, aerial perspective and sunlight, for the host's own shaders. Precondition: a world has been created.
import { c } from './library.js';

/** Returns WGSL that declares the struct EwMedium and its functions, and no bindings. */
export const getMediumWgsl = () => c.web_get_medium_wgsl();

/**
 * Returns the contents of an EwMedium, for a uniform or storage buffer.
 * @param {import('../dist/bindings.js').CInput['ew_medium_desc']} desc Omitted members of `lighting` have their defaults.
 */
export const computeMedium = (desc) => Uint32Array.from(c.ew_medium_compute({ ...desc, lighting: { ...c.ew_lighting_default(), ...desc?.lighting } }).words);
