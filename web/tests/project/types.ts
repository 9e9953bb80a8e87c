import { World, type Hit } from 'emberwake';
import { Stage } from 'emberwake/stage';

declare const device: GPUDevice;
const world = await World.create(device, { air: { altitude: 9000 } });
const engine = world.add({ type: 'plume', preset: 'kerolox', throttle: 0.5 });
export const mach: number = engine.set({ length: 'auto' }).report.exit_mach;
world.add({ type: 'particles', life: [1, 2], layers: { strays: { rate: 3 } } });
world.addCollider({ sphere: 1, onHit: (hit: Hit) => hit.point.y });
await Stage.create(device, { effects: { a: { type: 'plume', throttle: { keys: [[0, 1]] } } } });
world.set({ planet: { radius: 3389500 }, air: { atmosphere: 'mars', wind_profile: [[0, [9, 0, 0]]] } });
world.add({ type: 'particles', space: 'local', enabled: false }).enabled = true;
// @ts-expect-error There is no such parameter.
world.add({ type: 'plume', throtle: 1 });
// @ts-expect-error There is no such preset.
engine.set({ preset: 'warp' });
