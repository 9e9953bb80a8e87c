// The renderer, scene and camera of the three.js test cases.
import * as THREE from 'three/webgpu';
import { Effects } from '../../src/three.js';
import { readImage, withValidation } from './support.js';

export const createBox = (size, color, position, Material = THREE.MeshBasicMaterial) => {
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(...size), new Material({ color }));
  mesh.position.set(...position);
  return mesh;
};

async function createFixture({ options, ...parameters }) {
  const renderer = new THREE.WebGPURenderer({ canvas: globalThis.createCanvas(64, 64), ...parameters });
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(40, 1, 0.1, 1000);
  camera.position.z = 10;
  const effects = await Effects.create(renderer, scene, { gravity: [0, 0, 0], ...options });
  const { device, context } = renderer.backend;
  /** Renders a frame, and returns a function from a world position to the color of its pixel. */
  const renderFrame = async (render = () => renderer.render(scene, camera), delta = 1 / 60) => {
    renderer._nodes.nodeFrame.update();
    effects.update(delta);
    render();
    const { getPixel: getTexel, width, height } = await readImage(device, context.getCurrentTexture());
    return (...point) => {
      const { x, y } = new THREE.Vector3(...point).project(camera);
      return getTexel(((x + 1) * width) / 2, ((1 - y) * height) / 2);
    };
  };
  return { renderer, device, scene, camera, effects, renderFrame };
}

let sharedFixture;

/** `parameters` are those of the renderer, and `options`, those of Effects.create. */
export const withThree = (parameters, callback) => async () => {
  // A device reuses the pipelines of its other renderers.
  const fixture = await createFixture({ device: sharedFixture?.device, ...parameters });
  try {
    await withValidation(fixture.device, () => callback(fixture));
  } finally {
    fixture.effects.dispose();
    fixture.renderer.dispose();
  }
};

/** Like withThree, but it reuses one renderer and its compiled shaders. */
export const withSharedThree = (callback) => async () => {
  const { renderer, device, scene, camera, effects } = (sharedFixture ??= await createFixture({}));
  const initialCamera = camera.clone();
  try {
    await withValidation(device, () => callback(sharedFixture));
  } finally {
    effects.detach(scene);
    effects.world.seek(effects.world.time);
    Object.assign(scene.clear().add(effects.group), { fog: null, fogNode: null, environment: null });
    Object.assign(renderer, { toneMapping: THREE.NoToneMapping, toneMappingExposure: 1 }).shadowMap.enabled = false;
    camera.copy(initialCamera);
  }
};
