import { pass } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { Effects, meshOf } from '../../src/three.js';
import { assertTrue, assertRejects } from './support.js';
import { createBox, withThree } from './three_fixture.js';

const getDominantChannel = (pixel) => (Math.max(...pixel) > 100 ? ['red', 'green', 'blue'][pixel.indexOf(Math.max(...pixel))] : 'dark');

// A green sprite lies between a red box and a blue one, and a solid green cube hides part of the blue.
const makeOcclusionTest = (parameters, createRender = () => {}) =>
  withThree(parameters, async (fixture) => {
    const { renderer, scene, camera, effects, renderFrame } = fixture;
    scene.add(new THREE.AmbientLight('white', 3), createBox([1, 1, 0.1], 'red', [-1, 0, 1]), createBox([6, 6, 0.1], 'blue', [0, 0, -1]));
    const staticParticle = { type: 'particles', burst: 1, life: 99, color: [0, 1, 0] };
    const cube = new THREE.BoxGeometry();
    const sprite = effects.world.createMesh({ positions: cube.attributes.position.array, indices: cube.index.array });
    effects.attach(scene, { ...staticParticle, size: 3.5, sprite: 'disc', blend: 'alpha' });
    effects.attach(scene, { ...staticParticle, size: 1, sprite, position: [2, 2, 0] });
    effects.attach(scene, { ...staticParticle, size: 1, sprite, position: [-2, 2, -2] });
    const render = createRender(fixture);
    for (const [width, height] of [[64, 64], [100, 72]]) {
      renderer.setSize(width, height, false);
      camera.aspect = width / height;
      camera.updateProjectionMatrix();
      const getPixel = await renderFrame(render);
      const actual = [[-1, 0, 1], [1, 0, 0], [2.5, -2.5, -1], [2, 2, 0], [-2, 2, -2]].map((point) => getDominantChannel(getPixel(...point)));
      assertTrue(`${actual}` === 'red,green,blue,green,blue', `at ${width}x${height}: ${actual}`);
    }
  });

export default {
  'meshOf a skinned mesh with a morph target gives its posed vertices': () => {
    const geometry = new THREE.PlaneGeometry(2, 2);
    const repeatItem = (item) => new THREE.Float32BufferAttribute(Array(4).fill(item).flat(), item.length);
    geometry.setAttribute('skinIndex', repeatItem([0, 0, 0, 0])).setAttribute('skinWeight', repeatItem([1, 0, 0, 0]));
    Object.assign(geometry, { morphAttributes: { position: [repeatItem([0, 0, 4])] }, morphTargetsRelative: true });
    const [mesh, bone] = [new THREE.SkinnedMesh(geometry), new THREE.Bone()];
    mesh.bind(new THREE.Skeleton([bone]));
    mesh.morphTargetInfluences[0] = 0.5;
    mesh.position.x = 100;
    bone.position.y = 3;
    const firstVertex = meshOf(new THREE.Group().add(mesh, bone)).positions.slice(0, 3);
    assertTrue(firstVertex.join() === '-1,4,2', `${firstVertex}`);
  },
  'meshOf an object with several materials gives each vertex its color': () => {
    const box = createBox([1, 1, 1], 0xff0000, [0, 0, 0]);
    assertTrue(meshOf(box).colors.join() === Array(24).fill('1,0,0').join(), 'expected red vertices');
    box.material = [...Array(5).fill(box.material), new THREE.MeshBasicMaterial({ color: 0x0000ff })];
    assertTrue(meshOf(box).colors.slice(-15).join() === `1,0,0,${Array(4).fill('0,0,1')}`, 'expected a blue last face');
  },

  'occlusion with default settings orders meshes and effects by depth': makeOcclusionTest({}),
  'occlusion with MSAA orders meshes and effects by depth': makeOcclusionTest({ antialias: true }),
  'occlusion with logarithmic depth and a stencil orders meshes and effects by depth': makeOcclusionTest({ logarithmicDepthBuffer: true, stencil: true }),
  'occlusion with a later overlay pass orders meshes and effects by depth': makeOcclusionTest({ antialias: true }, ({ renderer, scene, camera }) => () => {
    renderer.autoClear = false;
    renderer.clear();
    renderer.render(scene, camera);
    renderer.render(new THREE.Scene(), camera);
  }),
  'occlusion with three.js post-processing orders meshes and effects by depth': makeOcclusionTest({ antialias: true }, ({ renderer, scene, camera }) => {
    const pipeline = new THREE.RenderPipeline(renderer, pass(scene, camera));
    return () => pipeline.render();
  }),
  'occlusion with Effects.render orders meshes and effects by depth': makeOcclusionTest({ antialias: true }, ({ effects, camera }) => () => effects.render(camera, { tonemap: 'neutral' })),

  'plume attached to a moved object follows it and lights a wall': withThree({}, async ({ scene, effects, renderFrame }) => {
    const jet = new THREE.Group();
    scene.add(jet, createBox([9, 9, 0.1], 'white', [0, 0, -1], THREE.MeshLambertMaterial));
    const engine = effects.attach(jet, { type: 'plume', preset: 'afterburner', direction: [1, 0, 0], response: 0 });
    jet.position.set(0, -3, 0);
    jet.rotation.z = Math.PI / 2;
    const getPixel = await renderFrame();
    assertTrue(Math.max(...getPixel(0, -1, 0)) > Math.max(...getPixel(2, -3, 0)) + 60, `expected the plume to point up: ${getPixel(0, -1, 0)} and ${getPixel(2, -3, 0)}`);
    assertTrue(Math.max(...getPixel(2, 0, -1)) > 20, `expected a lit wall: ${getPixel(2, 0, -1)}`);
    engine.dispose();
    assertTrue(Math.max(...(await renderFrame())(2, 0, -1)) < 3, 'expected a dark wall after dispose');
  }),

  'additive particle on a transparent canvas is visible': withThree({}, async ({ scene, effects, renderFrame }) => {
    effects.attach(scene, { type: 'particles', burst: 1, size: 3, sprite: 'disc', color: [0, 0.5, 0] });
    const getPixel = await renderFrame();
    assertTrue(getPixel(0, 0, 0)[1] > 150, `${getPixel(0, 0, 0)}`);
  }),

  'collider from a scaled mesh dispatches hit events on its surface': withThree({}, async ({ scene, effects, renderFrame }) => {
    const deck = createBox([1, 1, 1], 'grey', [0, -2, 0]);
    deck.scale.set(8, 2, 8);
    scene.add(deck);
    const hits = [];
    effects.addCollider(deck, { events: true });
    effects.addEventListener('hit', (hit) => hits.push(hit));
    effects.attach(scene, { type: 'particles', burst: 9, position: [3, 0, 0], direction: [0, -1, 0], speed: 10, collide: true });
    for (let frame = 0; frame < 20; frame++) await renderFrame();
    assertTrue(hits.length === 9 && hits.every(({ object, point }) => object === deck && Math.abs(point.y + 1) < 1e-3), JSON.stringify(hits[0]?.point));
  }),

  'plane collider after a long stall dispatches current hits': withThree({}, async ({ scene, effects, renderFrame }) => {
    const floor = new THREE.Mesh(new THREE.PlaneGeometry()).translateY(-1).rotateX(-Math.PI / 2);
    let lastHit;
    scene.add(floor);
    effects.addCollider(floor, { plane: true, events: true, sphere: undefined });
    effects.addEventListener('hit', (hit) => (lastHit = hit));
    effects.attach(scene, { type: 'particles', rate: 50, direction: [0, -1, 0], speed: 10, collide: true, on_hit: 'die' });
    for (const delta of [0.1, 600, ...Array(12).fill(0.2)]) await renderFrame(undefined, delta);
    assertTrue(effects.world.time - lastHit.time < 0.7 && Math.abs(lastHit.point.y + 1) < 1e-3, `${lastHit.time} of ${effects.world.time}`);
  }),

  'particles on a fast ship under time warp and after a stall are drawn at the ship': withThree({}, async ({ scene, camera, effects, renderFrame }) => {
    const ship = new THREE.Group();
    scene.background = new THREE.Color(0);
    scene.add(ship);
    const particles = { type: 'particles', rate: 10, size: 1, sprite: 'disc', inherit_velocity: 1 };
    const stream = effects.attach(ship, { ...particles, position: [-2, 0, 0], color: [1, 0, 0], turbulence: 0.01 });
    effects.attach(ship, { ...particles, position: [2, 0, 0], color: [0, 1, 0], collide: true });
    effects.addCollider(ship, { sphere: 0.1, events: true });
    for (const delta of [0, 0.1, 0.1, 2, 0.1, 1000 / 60, 1000 / 60, 1e5 / 60, 1e5 / 60]) {
      const x = (camera.position.x = ship.position.x += 7660 * delta);
      const getPixel = await renderFrame(undefined, delta);
      const channels = [-2, 2].map((offset) => getDominantChannel(getPixel(x + offset, 0, 0))).join();
      assertTrue(effects.world.time < 0.15 || channels === 'red,green', `${channels} after ${delta} s`);
    }
    const { time, dropped } = effects.world.clock;
    assertTrue(dropped === 0 && Math.abs(stream.report.spawned - 10 * time) <= 1, `${stream.report.spawned} in ${time} s`);
  }),

  'effect on a mirrored child with a scissor and an offset viewport is drawn at the expected pixel': withThree({}, async ({ renderer, scene, effects, renderFrame }) => {
    const [root, child] = [new THREE.Group(), new THREE.Group()];
    scene.add(root.add(child));
    scene.background = new THREE.Color(0);
    root.scale.z = -1;
    for (const y of [2, -2]) effects.attach(child, { type: 'particles', burst: 1, size: 1.5, sprite: 'disc', color: [0, 1, 0], position: [2, y, 0] });
    renderer.setViewport(-16, 0, 64, 64);
    renderer.setScissor(0, 0, 64, 32);
    renderer.setScissorTest(true);
    let getPixel = await renderFrame();
    const shift = 5 * Math.tan(Math.PI / 9);
    assertTrue(`${[getPixel(2 - shift, 2, 0), getPixel(2 - shift, -2, 0), getPixel(2, 2, 0)].map(getDominantChannel)}` === 'green,dark,dark', 'expected only the upper sprite, shifted left');
    effects.detach(root);
    getPixel = await renderFrame(undefined, 2);
    assertTrue(effects.world.counters.spawned === 2 && getDominantChannel(getPixel(2 - shift, 2, 0)) === 'dark', 'expected no sprite after detach');
  }),

  'collider on a mirrored object uses the mirrored axes': withThree({}, async ({ scene, effects, renderFrame }) => {
    const wing = new THREE.Group();
    scene.add(wing);
    wing.scale.z = -1;
    const tilt = new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(0, 0, 1), 0.3);
    effects.addCollider(wing, { box: [2, 0.1, 1], position: [3, -2, 4], rotation: tilt.toArray() });
    effects.addCollider(wing, { heightfield: { heights: [0, 1, 0, 1], columns: 2, width: 2, depth: 2 }, position: [0, -3, 0] });
    await renderFrame();
    const [onBox, onSlope] = [[3, 0, -4], [0.5, 0, 0]].map((position) => effects.world.findSupport({ position }));
    assertTrue(Math.abs(onBox.normal.x + Math.sin(0.3)) < 1e-6 && Math.abs(onSlope.point.y + 2.25) < 1e-6, JSON.stringify([onBox, onSlope]));
  }),

  'object with a NaN position throws an error that names it': withThree({}, async ({ scene, effects, renderFrame }) => {
    const jet = Object.assign(new THREE.Group(), { name: 'jet' });
    scene.add(jet);
    effects.attach(jet, { type: 'particles' });
    jet.position.x = NaN;
    await assertRejects(renderFrame, /'jet'.* not finite/);
    jet.position.x = 0;
    await renderFrame();
  }),

  'streaked particle after a camera cut has no streak': withThree({}, async ({ scene, camera, effects, renderFrame }) => {
    scene.background = new THREE.Color(0);
    effects.attach(scene, { type: 'particles', burst: 1, life: 9, size: 0.5, streak: 0.02, color: [0, 9, 0] });
    await renderFrame();
    camera.position.set(10, 0, 0);
    camera.lookAt(0, 0, 0);
    const getPixel = await renderFrame();
    assertTrue(getDominantChannel(getPixel(0, 0, 0)) === 'green' && getPixel(0, 0, 1.5)[1] + getPixel(0, 0, -1.5)[1] === 0, 'expected a sprite without a streak');
  }),

  're-entry attached to a mesh uses it as the hull': withThree({}, async ({ scene, effects, renderFrame }) => {
    const capsule = new THREE.Mesh(new THREE.SphereGeometry(0.5), new THREE.MeshBasicMaterial({ color: 0 }));
    capsule.scale.setScalar(3);
    scene.add(capsule);
    effects.world.set({ air: { altitude: 60000, wind: [7000, 0, 0] } });
    const plasma = effects.attach(capsule, { type: 'reentry' });
    const getPixel = await renderFrame();
    assertTrue(Math.abs(plasma.report.nose_radius - 1.5) < 0.3, `nose_radius is ${plasma.report.nose_radius}`);
    assertTrue(getPixel(-1.4, 0, 0)[0] > 150 && getPixel(-3, 2, 0)[0] < 30, `${getPixel(-1.4, 0, 0)}`);
  }),

  'debris with shadow maps enabled casts a shadow': withThree({}, async ({ renderer, scene, effects, renderFrame }) => {
    const wall = createBox([9, 9, 0.1], 'white', [0, 0, -2], THREE.MeshLambertMaterial);
    const sun = new THREE.DirectionalLight('white', 3);
    sun.position.set(5, 0, 5);
    renderer.shadowMap.enabled = sun.castShadow = wall.receiveShadow = true;
    scene.add(wall, sun);
    effects.attach(scene, { type: 'particles', burst: 9, life: 9, size: 2, sprite: 'shard', lit: true });
    const getPixel = await renderFrame();
    assertTrue(getPixel(-2, 0, -2)[0] < 30 && getPixel(2.5, 0, -2)[0] > 150, `${getPixel(-2, 0, -2)} and ${getPixel(2.5, 0, -2)}`);
  }),

  // This runs after the other rendering cases: three.js renderers share their output pass's camera, and it stays reversed.
  'occlusion with MSAA and reversed depth orders meshes and effects by depth': makeOcclusionTest({ antialias: true, reversedDepthBuffer: true }),

  'Effects.create with a WebGL renderer throws a device error': () => assertRejects(() => Effects.create({ isWebGLRenderer: true }, new THREE.Scene()), /WebGPURenderer/, 'device'),
};
