// Converts lights in both directions. A three.js light specifies irradiance, and an Emberwake light specifies the radiance
// of a white surface, so they differ by a factor of pi.
import { Group, MathUtils, PointLight, SphericalHarmonics3, Vector3 } from 'three/webgpu';
import { DIFFUSE_WEIGHTS, addDirection } from './three_environment.js';

/** @import { Camera, Color, Light, Object3D } from 'three/webgpu' */
/** @import { World } from './world.js' */

/** The light count is fixed, because three.js recompiles every material when it changes. */
export class ProxyLights extends Group {
  /** @param {number} count */
  constructor(count) {
    super();
    this.name = 'emberwake';
    this.castShadow = this.receiveShadow = true;
    this.matrixWorldAutoUpdate = false; // The children are positioned in world space.
    for (let i = 0; i < count; i++) this.add(new PointLight(0, 0));
  }

  /** @type {(world: World, emissionScale: number) => void} */
  update(world, emissionScale) {
    const lights = /** @type {PointLight[]} */ (this.children);
    const proxies = lights.length > 0 ? world.getLights(lights.length) : [];
    lights.forEach((light, i) => {
      light.intensity = Math.PI * emissionScale * (proxies[i]?.intensity ?? 0);
      if (!proxies[i]) return;
      light.color.setFromVector3(/** @type {Vector3} */ (proxies[i].color));
      light.position.copy(proxies[i].position);
      light.updateMatrixWorld();
    });
  }
}

/**
 * Returns the radiance that a brightness of 1 stands for. An `exposure` of 0.1 or more is an artistic choice, which dims effects
 * with the rest of the scene. One of 0.01 or less compensates for photometric lights.
 * @param {number} exposure
 */
export const getEmissionScale = (exposure) => (exposure >= 1e-9 ? exposure ** -MathUtils.smoothstep(-Math.log10(exposure), 1, 2) : 1);

/** @param {Object3D} object */
const getPosition = (object) => new Vector3().setFromMatrixPosition(object.matrixWorld);

/** @param {any} light */
const getDirection = (light) => getPosition(light).sub(light.target ? getPosition(light.target) : new Vector3()).normalize();

/** @param {Light} light */
const getBrightness = ({ color, intensity }) => intensity * (color.r + color.g + color.b);

/** @param {Light} light */
export const isDirectional = (light) => 'isDirectionalLight' in light || 'isSunLight' in light;

/** @param {Light[]} lights */
export const findSun = (lights) => lights.filter(isDirectional).sort((a, b) => getBrightness(b) - getBrightness(a))[0];

/**
 * Returns the cameras of the shadow maps of `sun`, from the finest: those of a CSMShadowNode, of a SunLight, or its only one.
 * @type {(sun: any) => Camera[]}
 */
export const getShadowCameras = ({ shadow }) =>
  shadow.shadowNode?.lights?.map((/** @type {any} */ light) => light.shadow.camera) ??
  Array.from({ length: shadow.getViewportCount() }, (_, i) => shadow.getCamera?.(i) ?? shadow.camera);

/**
 * Returns the lighting of `sun`, of the other `lights` that have no position, and of the harmonics `environment`, all times `gain`. It modifies `environment`.
 * @param {{ sun?: Light, lights: any[], environment?: SphericalHarmonics3, gain: number, hasPlanet: boolean }} sources
 */
export function convertLighting({ sun, lights, environment, gain, hasPlanet }) {
  /** @type {(light: Light, color?: Color) => Vector3} */
  const getRadiance = (light, color = light.color) => new Vector3().setFromColor(color).multiplyScalar((gain * light.intensity) / Math.PI);
  const harmonics = environment?.scale(gain) ?? new SphericalHarmonics3();
  const skyColor = new Vector3();
  for (const light of lights) {
    if (light.isLightProbe) {
      harmonics.addScaledSH(light.sh, gain * light.intensity);
    } else if (light.isAmbientLight && !hasPlanet) {
      skyColor.add(getRadiance(light)); // A planet's sky would replace it.
    } else if (light.isAmbientLight || light.isHemisphereLight) {
      const [above, below] = [getRadiance(light), getRadiance(light, light.groundColor)];
      addDirection(harmonics, getDirection(light), above.clone().lerp(below, 0.5), [DIFFUSE_WEIGHTS[0], 0, 0]);
      addDirection(harmonics, getDirection(light), above.sub(below), [0, DIFFUSE_WEIGHTS[1] / 6, 0]);
    } else if (light !== sun && isDirectional(light)) {
      addDirection(harmonics, getDirection(light), getRadiance(light), [Math.PI, Math.PI, Math.PI]);
    }
  }
  const direction = sun && getDirection(sun);
  return { sun_direction: direction?.lengthSq() ? direction : [0, 1, 0], sun_color: sun ? getRadiance(sun) : [0, 0, 0], sky_color: skyColor, harmonics: harmonics.coefficients };
}
