// Effects among the fog, transparent objects, lights, shadows and targets of three.js. Colors are linear.
import { CSMShadowNode } from 'three/addons/csm/CSMShadowNode.js';
import { SunLight } from 'three/addons/lights/SunLight.js';
import { SunLightNode } from 'three/addons/lights/SunLightNode.js';
import { color, exponentialHeightFogFactor, fog, pass, vec4 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { assertTrue, readImage } from './support.js';
import { createBox, withSharedThree, withThree } from './three_fixture.js';

const DISC = { type: 'particles', burst: 1, life: 1e3, size: 3, sprite: 'disc', blend: 'alpha' };
const SMOKE = { ...DISC, lit: true, color: [0.8, 0.8, 0.8] };

function assertClose(actual, expected, tolerance, label) {
  assertTrue(expected.every((value, i) => Math.abs(actual[i] - value) <= tolerance), `${label}: expected ${expected}, not ${actual.map((value) => value.toFixed(3))}`);
}

const toLinear = (pixel) => new THREE.Color().setRGB(...pixel.map((value) => value / 255), THREE.SRGBColorSpace).toArray();

/** Adds a black background, and `sample`, which renders a frame and returns the color at a world position. */
const withScene = (parameters, callback) =>
  (Object.keys(parameters).length > 0 ? withThree.bind(null, parameters) : withSharedThree)((fixture) => {
    fixture.scene.background = new THREE.Color(0);
    const sample = async (point = [0, 0, 0], render = undefined) => toLinear((await fixture.renderFrame(render))(...point));
    return callback({ ...fixture, sample });
  });

const createPane = (z, parameters, Material = THREE.MeshBasicMaterial) =>
  new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new Material({ transparent: true, color: 0, opacity: 0.5, ...parameters })).translateZ(z);

function createSun(intensity, position, Light = THREE.DirectionalLight) {
  const sun = new Light('white', intensity);
  sun.position.set(...position);
  return sun;
}

// From the camera: a half-opaque red disc, a half-opaque green pane, a half-opaque blue disc, a black pane and an opaque white disc.
const makeOrderTest = (parameters, createRender = () => {}) =>
  withScene(parameters, async (fixture) => {
    const { scene, effects, sample } = fixture;
    scene.add(createPane(1, { color: 0x00ff00 }), createPane(-1, { depthWrite: false }));
    effects.attach(scene, { ...DISC, color: [1, 0, 0], opacity: 0.5, position: [0, 0, 2] });
    effects.attach(scene, { ...DISC, color: [0, 0, 1], opacity: 0.5 });
    effects.attach(scene, { ...DISC, position: [0, 0, -2] });
    const render = createRender(fixture);
    for (let frame = 0; frame < 2; frame++) assertClose(await sample([0, 0, 0], render), [0.5625, 0.3125, 0.1875], 0.03, `frame ${frame}`);
  });

/** Returns the red channel at the center of a layer or a mip level of an 8-bit target. */
async function readCenter({ backend }, target, layer, mipLevel = 0) {
  const { device } = backend;
  const size = [target.width >> mipLevel, target.height >> mipLevel];
  const copy = device.createTexture({ size, format: 'rgba8unorm', usage: GPUTextureUsage.COPY_DST | GPUTextureUsage.COPY_SRC });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToTexture({ texture: backend.get(target.texture).texture, origin: [0, 0, layer], mipLevel }, { texture: copy }, size);
  device.queue.submit([encoder.finish()]);
  return (await readImage(device, copy)).getPixel(size[0] / 2, size[1] / 2)[0] / 255;
}

export default {
  'fog of each kind gives a disc the color of a mesh at its depth, and only dims an additive one': withScene({}, async ({ scene, effects, renderFrame }) => {
    scene.add(createBox([2, 2, 0.001], 'red', [-2, -2, 0]));
    effects.attach(scene, { ...DISC, color: [1, 0, 0], position: [2, -2, 0] });
    effects.attach(scene, { ...DISC, color: [1, 0, 0], position: [2, 2, 0], blend: 'add' });
    const fogColor = new THREE.Color(0.5, 0.6, 0.7);
    const cases = [
      [{ fog: new THREE.Fog(fogColor, 4, 20) }, 1 - THREE.MathUtils.smoothstep(10, 4, 20)],
      [{ fog: new THREE.FogExp2(fogColor, 0.1) }, Math.exp(-1)],
      [{ fogNode: fog(color(fogColor), exponentialHeightFogFactor(0.03, 3)) }, Math.exp(-0.09)],
    ];
    for (const [members, transmittance] of cases) {
      Object.assign(scene, members);
      const getPixel = await renderFrame();
      assertClose(toLinear(getPixel(2, -2, 0)), toLinear(getPixel(-2, -2, 0)), 0.02, 'opaque');
      assertClose(toLinear(getPixel(2, 2, 0)), [transmittance, 0, 0], 0.02, 'additive');
    }
  }),

  'panes and discs blend in one order': makeOrderTest({}),
  'panes and discs blend in one order with MSAA, logarithmic depth and a pass node': makeOrderTest({ antialias: true, logarithmicDepthBuffer: true, stencil: true }, ({ renderer, scene, camera }) => {
    const pipeline = new THREE.RenderPipeline(renderer, pass(scene, camera));
    return () => pipeline.render();
  }),

  'each kind of transparent object dims a disc behind it by its opacity, and none in front': withScene({}, async ({ scene, effects, sample }) => {
    const sprite = new THREE.Sprite(new THREE.SpriteMaterial({ color: 0, opacity: 0.97 })).translateZ(1);
    sprite.scale.setScalar(9);
    const map = Object.assign(new THREE.DataTexture(Uint8Array.of(0, 0, 0, 102), 1, 1), { needsUpdate: true });
    const material = new THREE.MeshBasicMaterial({ color: 0, transparent: true, opacity: 0.05, side: THREE.DoubleSide });
    const stack = new THREE.InstancedMesh(new THREE.PlaneGeometry(9, 9), material, 40);
    for (let i = 0; i < stack.count; i++) stack.setMatrixAt(i, new THREE.Matrix4().makeTranslation(0, 0, (i - 19.5) / 8));
    const cases = {
      canopy: [createPane(1, { opacity: 0.08 }), 0.92],
      cloud: [sprite, 0.03],
      'cloud behind': [createPane(-1, { opacity: 0.97 }), 1],
      'textured alpha': [createPane(1, { opacity: 1, map }), 0.6],
      'double-sided box': [new THREE.Mesh(new THREE.BoxGeometry(9, 9, 1), material).translateZ(2), 0.95 ** 2],
      'instances on both sides': [stack, 0.95 ** 20],
      'additive pane': [createPane(1, { blending: THREE.AdditiveBlending }), 1],
      fragmentNode: [createPane(1, { fragmentNode: vec4(0, 0, 0, 0.3) }, THREE.MeshBasicNodeMaterial), 0.7],
      transmission: [createPane(1, { transparent: false, opacity: 1, color: new THREE.Color(0.5, 0.5, 0.5), transmission: 1, roughness: 0 }, THREE.MeshPhysicalMaterial), 0.5],
    };
    effects.attach(scene, DISC);
    for (const [name, [object, expected]] of Object.entries(cases)) {
      scene.add(object);
      assertClose(await sample(), [expected], 0.03, name);
      scene.remove(object);
    }
  }),

  'canopy that writes depth dims a plume and debris': withScene({ antialias: true }, async ({ scene, effects, renderFrame }) => {
    scene.add(new THREE.AmbientLight('white', 2));
    effects.attach(scene, { type: 'plume', preset: 'afterburner', position: [-3, 2, 0], direction: [1, 0, 0], response: 0, brightness: 0.2 });
    effects.attach(scene, { ...SMOKE, sprite: 'shard', burst: 9, position: [0, -2, 0] });
    await renderFrame();
    const readPoints = async () => [[-1, 2, 0], [0, -2, 0]].map(await renderFrame(undefined, 0).then((getPixel) => (point) => toLinear(getPixel(...point))[2]));
    const clear = await readPoints();
    scene.add(createPane(4));
    assertTrue(clear.every((value) => value > 0.05 && value < 1), `${clear}`);
    assertClose((await readPoints()).map((value, i) => value / clear[i]), [0.5, 0.5], 0.03, 'ratio');
  }),

  'transparent object adds no draw while no effect is in view': withScene({}, async ({ renderer, scene, effects, renderFrame }) => {
    const countDraws = async () => {
      await renderFrame();
      renderer.info.reset();
      await renderFrame();
      return renderer.info.render.drawCalls;
    };
    renderer.info.autoReset = false;
    scene.add(createPane(1));
    const disc = effects.attach(scene, { ...DISC, space: 'local', position: [0, 0, 50] });
    const hiddenCount = await countDraws();
    disc.dispose();
    effects.attach(scene, DISC);
    assertTrue((await countDraws()) === hiddenCount + 1, `${hiddenCount} and ${renderer.info.render.drawCalls} draws`);
  }),

  'lit disc follows replaced, hidden and ambient lights, and the environment': withScene({}, async ({ scene, camera, effects, sample }) => {
    effects.attach(scene, { ...SMOKE, color: [1, 1, 1] });
    const lights = new THREE.Group().add(createSun(2, [0, 0, 1]));
    scene.add(lights);
    const [sunlit] = await sample();
    lights.clear().add(createSun(1, [0, 0, 1]));
    assertClose(await sample(), [sunlit / 2], 0.01, 'replaced sun');
    lights.visible = false;
    assertTrue(sunlit > 0.2 && (await sample())[0] === 0, 'expected no light from a hidden sun');
    const ambient = new THREE.AmbientLight('white', Math.PI / 2);
    scene.add(ambient);
    const uniform = await sample();
    assertClose(uniform, [0.5, 0.5, 0.5], 0.03, 'ambient light');
    ambient.visible = false;
    const probe = new THREE.LightProbe();
    probe.sh.coefficients[0].setScalar(0.5 / 0.282095);
    scene.add(probe);
    assertClose(await sample(), uniform, 0.01, 'light probe');
    probe.visible = false;

    // Red comes from above and blue from below, so the two must give one color from above.
    camera.position.set(0, 10, 0.1);
    camera.lookAt(0, 0, 0);
    const hemisphere = new THREE.HemisphereLight('red', 'blue', Math.PI);
    scene.add(hemisphere);
    const fromAbove = await sample();
    assertTrue(fromAbove[0] > fromAbove[2] + 0.3, `${fromAbove}`);
    hemisphere.visible = false;
    const texels = Uint8Array.from({ length: 4 * 64 * 32 }, (_, i) => (i % 4 === (i < 4 * 64 * 16 ? 2 : 0) ? 255 : 0));
    scene.environment = Object.assign(new THREE.DataTexture(texels, 64, 32), { mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
    for (let frame = 0; frame < 9 && (await sample())[0] === 0; frame++);
    assertClose(await sample(), fromAbove, 0.04, 'environment');
    scene.environmentRotation.x = Math.PI;
    scene.environmentIntensity = 0.5;
    assertClose(await sample(), fromAbove.map((value) => value / 2).reverse(), 0.04, 'rotated environment');
  }),

  'smoke receives and casts the shadows of the sun, with cascades too': withScene({}, async ({ renderer, scene, effects, renderFrame }) => {
    const wall = createBox([12, 12, 0.1], 'white', [0, 0, -2], THREE.MeshLambertMaterial);
    const roof = createBox([3, 0.1, 3], 'white', [-2, 4, 2]);
    renderer.shadowMap.enabled = wall.receiveShadow = roof.castShadow = true;
    scene.add(wall, roof);
    for (const x of [-2, 2]) effects.attach(scene, { ...SMOKE, size: 1.5, position: [x, 2, 0] });
    SunLight.registerNode(SunLightNode);
    for (const kind of ['plain', 'CSMShadowNode', 'SunLight']) {
      const sun = Object.assign(createSun(2, [0, 9, 9], kind === 'SunLight' ? SunLight : undefined), { castShadow: true });
      sun.shadow.camera.far = 30;
      sun.shadow.mapSize.setScalar(256);
      if (kind === 'CSMShadowNode') sun.shadow.shadowNode = new CSMShadowNode(sun, { cascades: 2, maxFar: 20, lightMargin: 20 });
      scene.add(sun);
      await renderFrame();
      const getPixel = await renderFrame();
      const [shaded, lit, shadedWall, litWall] = [[-2, 2, 0], [2, 2, 0], [2, 0, -2], [2, -3, -2]].map((point) => toLinear(getPixel(...point))[0]);
      assertTrue(shaded < 0.3 * lit && lit > 0.1 && shadedWall < 0.3 * litWall, `${kind}: ${[shaded, lit, shadedWall, litWall]}`);
      scene.remove(sun);
    }
  }),

  'sun of 90,000 with the matching exposure gives the image of a sun of 1': withScene({}, async ({ renderer, scene, camera, effects, renderFrame }) => {
    const sun = createSun(1, [0, 1, 1]);
    const pane = createPane(3, { opacity: 0.2 }, THREE.MeshLambertMaterial);
    scene.add(sun, pane, createBox([9, 9, 0.1], 'white', [0, 0, -1], THREE.MeshLambertMaterial));
    effects.attach(scene, { type: 'plume', preset: 'afterburner', position: [-3, 2, 0], direction: [1, 0, 0], response: 0 });
    effects.attach(scene, { ...SMOKE, position: [0, -2, 0] });
    renderer.toneMapping = THREE.ReinhardToneMapping;
    await renderFrame();
    const renderers = [() => renderer.render(scene, camera), () => effects.render(camera, { exposure: 1 / sun.intensity, bloom: 0 })];
    const renderPoints = async (intensity, render) => {
      sun.intensity = intensity;
      scene.fog = new THREE.Fog(new THREE.Color(0, 0, 0.3 * intensity), 0, 40);
      renderer.toneMappingExposure = 1 / intensity;
      const getPixel = await renderFrame(render, 0);
      return [[-2, 2, 0], [0, 2, 0], [0, -2, 0], [-2, 0.5, -1], [3, -3, -1]].flatMap((point) => getPixel(...point)).map((value) => value / 255);
    };
    for (const render of renderers) assertClose(await renderPoints(90000, render), await renderPoints(1, render), 0.02, 'encoded colors');
  }),

  'equal engines at 0 and 40 km each have the air of their altitude': withScene({}, async ({ scene, effects, renderFrame }) => {
    effects.world.set({ planet: { radius: 6371000 } });
    const engines = [0, 40000].map((y) => effects.attach(scene.add(new THREE.Group().translateY(y)).children.at(-1), { type: 'plume', preset: 'kerolox', response: 0 }));
    await renderFrame();
    const [low, high] = engines.map(({ report }) => report.exit_pressure / report.air_pressure);
    effects.world.set({ planet: undefined });
    assertClose([high / low / (101325 / 287.1)], [1], 0.02, 'ratio of the pressure ratios');
  }),

  'position on an object follows its scale and its mirroring': withScene({ options: { scaled: true, meters_per_unit: 0.5 } }, async ({ scene, effects, renderFrame }) => {
    const wing = new THREE.Group();
    scene.add(wing);
    wing.scale.setScalar(2);
    effects.attach(wing, { ...DISC, burst: 0, rate: 300, life: 0.01, size: 0.5, position: [1, 0, 0] });
    const readRow = async () => [-2, 1, 2, 2.8].map(await renderFrame().then((getPixel) => (x) => Math.round(getPixel(x, 0, 0)[0] / 255)));
    assertClose(await readRow(), [0, 0, 1, 0], 0, 'scaled');
    wing.scale.x = -2;
    assertClose(await readRow(), [1, 0, 0, 0], 0, 'mirrored');
  }),

  'effects of a hidden or removed object stop, resume with it, and let it be collected': withScene({}, async ({ scene, effects, sample }) => {
    const squadron = new THREE.Group();
    scene.add(squadron.add(new THREE.Group()));
    const reference = new WeakRef(squadron.children[0]);
    const engine = effects.attach(reference.deref(), { type: 'plume', preset: 'afterburner', position: [-2, 0, 0], direction: [1, 0, 0], response: 0 });
    effects.addCollider(reference.deref(), { box: [1, 1, 1], position: [0, -3, 0], events: true });
    const assertState = async (expected, label) => {
      const actual = [(await sample())[2] > 0.05, effects.group.children[0].intensity > 0, effects.world.findSupport({ position: [0, 0, 0] }).valid];
      assertTrue(`${actual}` === `${expected}`, `${label}: the plume, its light and the collider are ${actual}`);
    };
    await assertState([true, true, true], 'at first');
    squadron.visible = false;
    engine.set({ throttle: 1 });
    await assertState([false, false, true], 'hidden');
    squadron.visible = true;
    scene.remove(squadron);
    await assertState([false, false, false], 'removed');
    scene.add(squadron);
    await assertState([true, true, true], 'added again');
    engine.enabled = false;
    await assertState([false, false, true], 'disabled');
    squadron.clear();
    for (let attempt = 0; attempt < 9 && !engine.disposed; attempt++) {
      await globalThis.gc({ type: 'major', execution: 'async' });
      await sample();
    }
    assertTrue(engine.disposed && !reference.deref(), 'expected the object to be collected, and its effect disposed of');
  }),

  'array layer, mip level, cube face and each camera of an ArrayCamera are drawn alone': withScene({}, async ({ renderer, scene, camera, effects, renderFrame }) => {
    scene.add(createPane(1));
    effects.attach(scene, DISC);
    const renderTo = (target, viewCamera, ...subresource) =>
      renderFrame(() => {
        renderer.setRenderTarget(target, ...subresource);
        renderer.render(scene, viewCamera);
        renderer.setRenderTarget(null);
      });
    const readLayers = (target, count) => Promise.all(Array.from({ length: count }, (_, layer) => readCenter(renderer, target, layer)));
    const array = new THREE.RenderTarget(32, 32, { depth: 3 });
    await renderTo(array, camera, 1);
    assertClose(await readLayers(array, 3), [0, 0.5, 0], 0.02, 'array');
    const mipmapped = new THREE.RenderTarget(32, 32);
    mipmapped.texture.mipmaps = [{}, {}];
    await renderTo(mipmapped, camera, 0, 1);
    assertClose([await readCenter(renderer, mipmapped, 0), await readCenter(renderer, mipmapped, 0, 1)], [0, 0.5], 0.02, 'mip level');
    const cubeCamera = new THREE.CubeCamera(0.1, 99, new THREE.CubeRenderTarget(32)).translateZ(5);
    await renderFrame(() => cubeCamera.update(renderer, scene));
    assertClose(await readLayers(cubeCamera.renderTarget, 6), [0, 0, 0, 0, 0, 0.5], 0.02, 'cube');

    // The first eye looks through the pane, and the second from the other side.
    const eyes = [camera.clone(), camera.clone().translateZ(-20).rotateY(Math.PI)];
    eyes.forEach((eye, i) => Object.assign(eye, { viewport: new THREE.Vector4(32 * i, 0, 32, 64) }).updateMatrixWorld());
    const arrayCamera = new THREE.ArrayCamera(eyes);
    const getPixel = await renderFrame(() => renderer.render(scene, arrayCamera));
    const quarter = 5 * Math.tan(Math.PI / 9);
    assertClose([-quarter, quarter].map((x) => toLinear(getPixel(x, 0, 0))[0]), [0.5, 1], 0.02, 'viewports');
    const layered = new THREE.RenderTarget(32, 32, { depth: 2, useArrayDepthTexture: true });
    await renderTo(layered, arrayCamera);
    assertClose(await readLayers(layered, 2), [0.5, 1], 0.02, 'layers');
  }),

  // This runs last: three.js renderers share their output pass's camera, and it stays reversed.
  'panes and discs blend in one order with MSAA and reversed depth': makeOrderTest({ antialias: true, reversedDepthBuffer: true }),
};
