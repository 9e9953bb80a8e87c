// The built-in scenes, and the mapping between the sliders and a scene's keys.
import { parse } from 'yaml';

/** @typedef {{ throttle?: number, altitude?: number, speed?: number }} FlightSettings The units are percent, km and m/s. */

const sceneTexts = import.meta.glob('../../scenes/*.yaml', { query: '?raw', import: 'default', eager: true });

export const sceneNames = Object.keys(sceneTexts).map((path) => path.replace(/.*\/|\.yaml/g, ''));

/** @type {(name: string) => any} */
export const readScene = (name) => JSON.parse(JSON.stringify(parse(String(sceneTexts[`../../scenes/${name}.yaml`]), { merge: true })));

/** @param {any} scene */
const getPlumes = (scene) => Object.values(scene.effects).filter(({ type }) => type === 'plume');

/**
 * Returns the root ancestor of the camera's parent, if it has a constant nonzero velocity.
 * @param {any} scene
 */
function findVehicle({ bodies, camera }) {
  let body = bodies?.[camera?.parent];
  while (body?.parent) body = bodies[body.parent];
  return Array.isArray(body?.velocity) && Math.hypot(...body.velocity) > 0 ? body : undefined;
}

/**
 * Returns the slider values for `scene`. A keyed value is NaN, and one that does not apply is undefined.
 * @type {(scene: any) => FlightSettings}
 */
export function getFlightSettings(scene) {
  const [plume] = getPlumes(scene);
  const airspeed = findVehicle(scene)?.velocity ?? scene.air?.wind ?? [];
  return {
    throttle: plume && 100 * (plume.throttle ?? 1),
    altitude: (scene.air?.altitude ?? 0) / 1000,
    speed: Array.isArray(airspeed) ? Math.hypot(...airspeed) : NaN,
  };
}

/**
 * Modifies and returns `scene`. If it has no vehicle, `speed` sets the wind.
 * @type {(scene: any, flightSettings: FlightSettings) => any}
 */
export function applyFlightSettings(scene, { throttle, altitude, speed }) {
  scene.air ??= {};
  if (throttle !== undefined) getPlumes(scene).forEach((plume) => (plume.throttle = throttle / 100));
  if (altitude !== undefined) scene.air.altitude = 1000 * altitude;
  if (speed !== undefined) {
    const vehicle = findVehicle(scene);
    /** @type {number[]} */
    const direction = [vehicle?.velocity, scene.air.wind].find((vector) => Array.isArray(vector) && Math.hypot(...vector) > 0) ?? [-1, 0, 0];
    const velocity = direction.map((component) => (component * speed) / Math.hypot(...direction));
    if (vehicle) vehicle.velocity = velocity;
    else scene.air.wind = velocity;
  }
  return scene;
}
