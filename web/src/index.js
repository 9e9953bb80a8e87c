/// <reference types="@webgpu/types" preserve="true" />
export { version } from '../dist/bindings.js';
export { Body } from './body.js';
export { Collider } from './collider.js';
export { Asset } from './document.js';
export { Effect, getEffectTypes } from './effect.js';
export { EmberwakeError } from './error.js';
export { computeMedium, getMediumWgsl } from './medium.js';
export { Post } from './post.js';
export { World, lookAt } from './world.js';

/**
 * @typedef {import('../dist/parameters.js').EffectParameters} Dials The parameters of each effect type.
 * @typedef {import('../dist/parameters.js').Scene} Scene
 * @typedef {import('./collider.js').Hit} Hit
 * @typedef {import('./world.js').View} View
 * @typedef {import('./world.js').WorldOptions} WorldOptions
 */
