import { countHandles } from '../../src/handles.js';
import { Post, World, computeMedium, getEffectTypes, getMediumWgsl, lookAt, version } from '../../src/index.js';
import { getHeap } from '../../src/memory.js';
import { assertTrue, readImage, assertRejects, withDevice } from './support.js';

const SIZE = 32;
const DISC_PARTICLE = { type: 'particles', burst: 1, life: 99, size: 2, sprite: 'disc' };
const QUAD_MESH = { positions: [-9, 0, -9, 9, 0, -9, 9, 0, 9, -9, 0, 9], indices: [0, 1, 2, 0, 2, 3] };
const FALLING_PARTICLES = { type: 'particles', burst: 50, life: 9, position: [0, 1, 0], shape: { box: [1, 0, 1] }, collide: true, on_hit: 'die' };

function drawWorld(device, world, post, viewOptions = {}) {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_SRC;
  const [color, depth, output] = ['rgba16float', 'depth32float', 'rgba8unorm'].map((format) => device.createTexture({ size: [SIZE, SIZE], format, usage }));
  const encoder = device.createCommandEncoder();
  const depthStencilAttachment = { view: depth.createView(), depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'store' };
  encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment }).end();
  const view = { camera: lookAt({ position: [0, 0, 10], target: [0, 0, 0], aspect: 1 }), color, depth, ...viewOptions };
  world.drawOpaque(encoder, view);
  world.draw(encoder, view);
  post.apply(encoder, color, output, { bloom: 0, tonemap: 'none' });
  device.queue.submit([encoder.finish()]);
  return output;
}

const withWorld = (options, callback) => () =>
  withDevice(async (device) => {
    const [world, post] = [await World.create(device, options), await Post.create(device)];
    const renderFrame = (time, viewOptions) => (world.advance(time), readImage(device, drawWorld(device, world, post, viewOptions)));
    try {
      await callback({ device, world, renderFrame });
    } finally {
      world.dispose();
      post.dispose();
    }
  });

const isColor = (pixel, expected) => pixel.every((value, i) => Math.abs(value - expected[i]) < 6);

export default {
  'world in centimeters has the air and wind of each altitude, and scales a collider with its body': withWorld(
    { meters_per_unit: 0.01, planet: { radius: 6371000 }, air: { wind_profile: [[0, [0, 0, 0]], [6000, [40, 0, 0]]] } },
    async ({ world }) => {
      const { pressure, wind } = world.getAir([0, 300000, 0]);
      assertTrue(Math.abs(pressure - 70121) < 20 && Math.abs(wind.x - 2000) < 1e-3, `${pressure} Pa and ${wind.x} cm/s`);
      const parent = world.addBody();
      world.addCollider({ parent, box: [2, 2, 2], position: [3, 0, 0] });
      parent.setScale([-2, 2, 2]);
      world.advance(0.1);
      const { point } = world.findSupport({ position: [-6, 5, 0] });
      assertTrue(Math.abs(point.y - 2) < 1e-6, `the top is at ${point.y}`);
    },
  ),

  'medium in a kernel of the host gives the transmittance of its fog': withWorld({}, async ({ device }) => {
    const code = `${getMediumWgsl()}
      @group(0) @binding(0) var<uniform> medium: EwMedium;
      @group(0) @binding(1) var output: texture_storage_2d<rgba8unorm, write>;
      @compute @workgroup_size(1) fn main() {
        let fog = ew_integrate_fog(medium, vec3f(0), vec3f(0, 0, 1000));
        textureStore(output, vec2(0), vec4f(fog.transmittance.r, fog.inscatter.gb, 1));
      }`;
    const words = computeMedium({ fog: { color: [0.5, 0.6, 0.7], density: 0.001 } });
    const buffer = device.createBuffer({ size: words.byteLength, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, words);
    const output = device.createTexture({ size: [1, 1], format: 'rgba8unorm', usage: GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.COPY_SRC });
    const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer } }, { binding: 1, resource: output.createView() }] }));
    pass.dispatchWorkgroups(1);
    pass.end();
    device.queue.submit([encoder.finish()]);
    const [pixel] = (await readImage(device, output)).pixels;
    assertTrue(isColor(pixel, [0.368, 0.379, 0.442].map((value) => 255 * value)), `${pixel}`);
    for (const [density, text] of [[-0.25, '-0.25'], [-1e-7, '-1e-07'], [-1500, '-1500'], [-Infinity, '-inf']]) {
      await assertRejects(() => computeMedium({ fog: { density } }), new RegExp(`density is ${text}[; ]`));
    }
  }),

  'effect attached to a body follows it and applies new parameters and images': withWorld({ gravity: [0, 0, 0] }, async ({ world, renderFrame }) => {
    const parent = world.addBody({ position: [-2, 0, 0] });
    const effect = world.add({ ...DISC_PARTICLE, parent, burst: 0, rate: 1, life: 0.9, color: [1, 0, 0] });
    assertTrue(isColor((await renderFrame(0.5)).getPixel(7, 16), [255, 0, 0]), 'expected red on the left');
    parent.teleport(0.6, { position: { x: 2, y: 0, z: 0 } });
    effect.set({ color: undefined, sprite: world.createImage({ width: 1, height: 1, data: new Uint8Array([0, 0, 255, 255]) }) });
    await renderFrame(1);
    const { getPixel } = await renderFrame(1.5);
    assertTrue(isColor(getPixel(7, 16), [0, 0, 0]) && isColor(getPixel(24, 16), [0, 0, 255]), `expected blue on the right: ${getPixel(24, 16)}`);
    assertTrue(effect.report.spawned === 2, 'expected 2 spawned particles');
    parent.dispose();
    assertTrue(effect.disposed, 'expected the effect to be disposed of with its body');
  }),

  'plume at a higher altitude is wider and emits a light': withWorld({}, ({ world }) => {
    const engine = world.add({ type: 'plume', preset: 'Kerolox' });
    const { jet_diameter } = engine.report;
    world.set({ air: { altitude: 20000 } }).advance(0.1);
    assertTrue(engine.report.jet_diameter > 2 * jet_diameter && world.getLights()[0].intensity > 0, 'expected a wider jet and a proxy light');
  }),

  'body with a matrix has its position, rotation and velocity': withWorld({}, ({ world }) => {
    let seed = 1;
    const random = () => (seed = (seed * 48271) % 2147483647) / 1073741823 - 1;
    const matrix = new Float64Array(16);
    const removedBody = world.addBody({ matrix: new Float64Array(16) });
    world.addCollider({ parent: world.addBody({ matrix }) });
    removedBody.dispose();
    for (let i = 1; i <= 40; i++) {
      const [a, b, scale] = [3 * random(), 3 * random(), 2 + random()];
      const up = [-Math.sin(a) * Math.cos(b), Math.cos(a) * Math.cos(b), Math.sin(b)];
      const forward = [Math.sin(a) * Math.sin(b), -Math.cos(a) * Math.sin(b), Math.cos(b)];
      matrix.set([Math.cos(a), Math.sin(a), 0, 0, ...up, 0, ...forward, 0].map((value) => value * scale));
      matrix.set([i, 0, 0, 1], 12);
      world.advance(i / 10);
      const { normal, separation, velocity } = world.findSupport({ position: [i + up[0], up[1], up[2]], direction: up.map((value) => -value) });
      assertTrue(Math.hypot(normal.x - up[0], normal.y - up[1], normal.z - up[2], separation - 1) < 1e-4, `incorrect pose at frame ${i}`);
      assertTrue(Math.abs(velocity.x - (i > 1 ? 10 : 0)) < 1e-2, `velocity ${velocity.x} at ${i}`);
    }
  }),

  'hit dispatch with a throwing listener delivers each hit once': withWorld({}, async ({ device, world }) => {
    const ids = [];
    let mass = 0;
    const onHit = (hit) => {
      if (ids.push(hit.id) === 1) throw new Error('listener error');
    };
    world.addCollider({ mesh: QUAD_MESH, onHit, onReaction: (amounts) => (mass += amounts.mass) });
    world.add(FALLING_PARTICLES);
    const thrown = [];
    for (let frame = 1; frame <= 60; frame++) {
      await Promise.resolve().then(() => world.advance(frame / 60)).catch((error) => thrown.push(error.message));
      await device.queue.onSubmittedWorkDone();
    }
    assertTrue(ids.length === 50 && new Set(ids).size === 50 && Math.abs(mass - 0.05) < 1e-5, `${ids.length} hits of ${mass} kg`);
    assertTrue(thrown.join() === 'listener error', `${thrown}`);
  }),

  'child body turns with its parent, and is disposed of with it': withWorld({ gravity: [0, 0, 0] }, async ({ world, renderFrame }) => {
    const hub = world.addBody({ spin: [0, 0, 1001 * Math.PI] });
    const tip = world.addBody({ position: [-2, 0, 0] }, hub);
    world.add({ ...DISC_PARTICLE, parent: tip, start: 1 });
    await renderFrame(0.5);
    assertTrue(isColor((await renderFrame(1.01)).getPixel(24, 16), [255, 255, 255]), 'expected the particle at x = 2');
    hub.dispose();
    await assertRejects(() => tip.move(2, {}), /stale/, 'stale');
  }),

  'scene reads keys from CSV text and bytes, and reports the line of an error': withWorld(
    {
      scene: { gravity: [0, 0, 0], effects: { a: { ...DISC_PARTICLE, start: 1, position: { csv: 'a.csv', time: 't', value: ['größe', 'y', 'y'] } } } },
      files: { 'a.csv': Uint8Array.from('Title\r\n\r\nT;GRÖßE;y\r\n0;0;0\r\n2;"4,0";0', (letter) => letter.charCodeAt(0)) },
    },
    async ({ device, renderFrame }) => {
      assertTrue(isColor((await renderFrame(1.1)).getPixel(24, 16), [255, 255, 255]), 'expected the particle at x = 2');
      const scene = { air: { altitude: { csv: 'a.csv', time: 't', value: 'h' } } };
      await assertRejects(() => World.create(device, { scene, files: { 'a.csv': 't,h,note\n0,0,"a\nb"\n\n1,x,' } }), /^a\.csv:5:2: column 'h'/);
      await assertRejects(() => World.create(device, { scene, files: { 'a.csv': 't,h,note\n0,0,"a\n1,1,' } }), /^a\.csv:2:3: this quote/);
    },
  ),

  'scene with additional host effects plays forward and backward': withWorld(
    {
      scene: 'emberwake: 1\r\ngravity: [0, 0, 0]\r\neffects:\r\n  a: &a {preset: dot.yaml, start: 1}\r\n  b: {<<: *a, position: [2, 0, 0]}',
      files: { 'dot.yaml': JSON.stringify({ ...DISC_PARTICLE, life: 0.5, color: [0, 1, 0] }) },
    },
    async ({ world, renderFrame }) => {
      world.add({ ...DISC_PARTICLE, position: [-2, 0, 0], burst: 0, rate: 0.1, life: 9 });
      assertTrue(isColor((await renderFrame(1.2)).getPixel(24, 16), [0, 255, 0]), "expected the scene's particle at 1.2 s");
      const { getPixel } = await renderFrame(5);
      assertTrue(isColor(getPixel(24, 16), [0, 0, 0]) && isColor(getPixel(7, 16), [255, 255, 255]), "expected only the host's particle at 5 s");
      assertTrue(isColor((await renderFrame(1.2)).getPixel(16, 16), [0, 255, 0]), "expected the scene's particle after rewinding");
    },
  ),

  'hook with an updated input uses the new value': withWorld(
    {
      gravity: [0, 0, 0],
      hooks: { file: 'a.wgsl', inputs: { tint: [1, 1, 1] } },
      files: {
        'a.wgsl': `fn particle_color(p: HookParticle, c: vec4f) -> vec4f { return vec4f(inputs.tint, c.a); }
          fn particle_force(p: HookParticle, at: vec3f) -> vec3f { return -at; }
          fn plume_emission(gas: HookGas, light: vec3f) -> vec3f { return vec3f(); }`,
      },
    },
    async ({ world, renderFrame }) => {
      world.add({ ...DISC_PARTICLE, hook: 1, hook_force: true });
      world.add({ type: 'plume', hook: 1, position: [0, 2, 0] });
      world.setInput('tint', [0, 1, 0]);
      assertTrue(isColor((await renderFrame(0.1)).getPixel(16, 16), [0, 255, 0]), 'expected the tint input');
    },
  ),

  'world over its time budget reports timings and lowers the quality': withWorld({ budget: 1e-6 }, async ({ world, renderFrame }) => {
    world.add({ type: 'plume', preset: 'kerolox' });
    for (let frame = 0; frame < 200 && world.quality !== 'minimum'; frame++) await renderFrame(frame / 60);
    assertTrue(world.quality === 'minimum' && world.timings.items.some(({ label }) => label.startsWith('emberwake')), world.quality);
  }),

  'invalid call throws an error that names the field and changes no state': withWorld({}, async ({ device, world, renderFrame }) => {
    const engine = world.add({ type: 'plume', throttle: 0.5 });
    const otherWorld = await World.create(device);
    const createWorldWithHook = (text) => World.create(device, { hooks: { file: 'a.wgsl' }, files: { 'a.wgsl': text } });
    const invalidCalls = [
      [() => world.add({ type: 'plume', throtle: 1 }), /throtle.*throttle/],
      [() => engine.set({ throttle: 2 }), /throttle is 2/],
      [() => engine.set({ throttle: NaN }), /throttle must be a finite number/],
      [() => engine.set({ throttle: { keys: [[0, 1]] } }), /throttle has keys/],
      [() => engine.set({ type: 'trail' }), /type/],
      [() => world.add({ type: 'particles', sprite: 'a.png' }), /createImage/],
      [() => world.add({ type: 'reentry' }), /needs a hull/],
      [() => world.add({ type: 'plume', hull: QUAD_MESH }), /plume takes no hull/],
      [() => world.add({ type: 'trail', parent: otherWorld.addBody() }), /parent/],
      [() => world.add({ type: 'reentry', hull: { positions: [0, 0, 0], indices: [0, 1, 2] } }), /vert/],
      [() => world.addBody({ position: [1, 2] }), /position must be a list of 3/],
      [() => world.addBody({ postion: [1, 2, 3] }), /postion/],
      [() => world.addCollider({ sphere: 1, restitution: 7 }), /restitution/],
      [() => world.createImage({ width: 2, height: 2, data: new Uint8Array(4) }), /16 bytes/],
      [() => world.set({ air: { altitude: 'high' } }), /altitude/],
      [() => world.advance(-1), /time/],
      [() => renderFrame(0, { quality: 'best' }), /quality must be one of/],
      [() => renderFrame(0, { color: {} }), /color must be a GPUTexture/],
      [() => World.create(device, { scene: 'emberwake: 1\nair: {altitude: 1,5}', name: 'a.yaml' }), /^a\.yaml:2:/],
      [() => World.create(device, { scene: 'emberwake: 1\nseed: 1\nseed: 2' }), /^scene:3:1: duplicate key/],
      [() => World.create(device, { scene: { bodies: { a: { mesh: 'a.glb' } } } }), /no mesh named 'a.glb'/],
      [() => createWorldWithHook('\nfn particle_color(p: HookParticle, c: vec4f) -> vec4f { return tnit; }'), /^a\.wgsl:2: [^]*tnit/],
      [() => createWorldWithHook('fn particle_color(c: vec4f) -> vec4f { return c; }'), /particle_color/],
    ];
    for (const [callback, pattern] of invalidCalls) await assertRejects(callback, pattern);
    assertTrue(engine.set({}).report.throttle === 0.5, 'expected an unchanged throttle');
    otherWorld.dispose();
    await assertRejects(() => otherWorld.advance(1), /disposed/, 'stale');
    await assertRejects(() => World.create(null), /GPUDevice/, 'device');
  }),

  'effect of every listed type gives a numeric report': withWorld({}, ({ world }) => {
    assertTrue(getEffectTypes().join() === 'plume,particles,trail,reentry' && /^\d+\.\d+\.\d+$/.test(version), `${getEffectTypes()} ${version}`);
    for (const type of getEffectTypes()) {
      const values = Object.values(world.add({ type, hull: type === 'reentry' ? QUAD_MESH : undefined }).report);
      assertTrue(values.length >= 3 && values.every(Number.isFinite), `${type}: ${values}`);
    }
  }),

  'disposed asset stays on live particles and is refused for new effects': withWorld({ gravity: [0, 0, 0] }, async ({ world, renderFrame }) => {
    const image = world.createImage({ width: 1, height: 1, data: new Uint8Array([0, 0, 255, 255]) });
    const mesh = world.createMesh(QUAD_MESH);
    world.add({ ...DISC_PARTICLE, sprite: image });
    await renderFrame(0.1);
    image.dispose();
    mesh.dispose();
    assertTrue(isColor((await renderFrame(0.2)).getPixel(16, 16), [0, 0, 255]), 'expected the image on the live particle');
    for (const sprite of [image, mesh]) await assertRejects(() => world.add({ ...DISC_PARTICLE, sprite }), /./, 'stale');
  }),

  'compatibility-mode device is refused by its cause': async () => {
    const device = await (await navigator.gpu.requestAdapter({ featureLevel: 'compatibility' })).requestDevice();
    // An implementation may ignore the feature level, and return a core device.
    if (!device.features.has('core-features-and-limits')) await assertRejects(() => World.create(device), /compatibility mode/, 'device');
    device.destroy();
  },

  'advance after device loss throws a lost error': async () => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice();
    const world = await World.create(device);
    device.destroy();
    await device.lost;
    await assertRejects(() => world.advance(1), /lost/, 'lost');
    world.dispose();
  },

  // The cycle count is 1000 in Node, and 100 in a browser, where creating a world takes about 0.1 s.
  'repeated creation and disposal leaks no handles or memory': () =>
    withDevice(async (device) => {
      const post = await Post.create(device);
      const persistentWorld = await World.create(device);
      const runCycle = async (world, shouldDraw, index = 0) => {
        const parent = world.addBody({ matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] });
        world.addCollider({ parent, mesh: QUAD_MESH, onHit: shouldDraw ? () => {} : undefined });
        world.add({ type: 'plume', parent }).set({ throttle: 0.5 });
        world.add({ type: 'trail', parent, life: 0.01 });
        if (index % 100 === 0) world.add({ type: 'reentry', parent, hull: QUAD_MESH });
        if (shouldDraw) world.add({ ...FALLING_PARTICLES, parent });
        if (shouldDraw || world === persistentWorld) world.advance(world.time + 0.05);
        if (shouldDraw) drawWorld(device, world, post);
        (world === persistentWorld ? parent : world).dispose();
      };
      const runRound = async (count) => {
        await runCycle(await World.create(device), true);
        for (let i = 0; i < count; i++) {
          await runCycle(await World.create(device), false, i);
          await runCycle(persistentWorld, false, i);
        }
        await device.queue.onSubmittedWorkDone();
        return [countHandles(), getHeap().length];
      };
      const [before, after] = [await runRound(50), await runRound(globalThis.document ? 100 : 1000)];
      assertTrue(`${before}` === `${after}`, `handles and bytes went from ${before} to ${after}`);
      persistentWorld.dispose();
      post.dispose();
    }),
};
