// The bloom row: the library's post-processor against three.js's BloomNode and AgX, on the same HDR frame.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runAbBenchmark } from './ab_benchmark.mjs';
import { HEIGHT, WIDTH, startThree } from './three_host.mjs';

/**
 * @param {string} adapter
 * @param {Uint16Array} frame
 */
async function startBaseline(adapter, frame) {
  const { renderer, timeFrame } = await startThree(adapter);
  const THREE = await import('three/webgpu');
  const { texture } = await import('three/tsl');
  const { bloom } = await import('three/addons/tsl/display/BloomNode.js');

  const image = new THREE.DataTexture(frame, WIDTH, HEIGHT, THREE.RGBAFormat, THREE.HalfFloatType);
  image.minFilter = image.magFilter = THREE.LinearFilter;
  image.needsUpdate = true;
  const scene = texture(image);
  const pipeline = new THREE.RenderPipeline(renderer, scene.add(bloom(scene, 0.05)));
  const target = new THREE.RenderTarget(WIDTH, HEIGHT, { depthBuffer: false });
  renderer.toneMapping = THREE.AgXToneMapping;
  renderer.setRenderTarget(target);

  return {
    name: `three.js r${THREE.REVISION} BloomNode and AgX`,
    takeSample: () => timeFrame(() => pipeline.render()),
    async verify() {
      const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, WIDTH, HEIGHT);
      return pixels.some((value, index) => index % 4 === 0 && value > 200);
    },
  };
}

/** @param {string} program */
export async function compareBloom(program) {
  const temporaryDirectory = mkdtempSync(join(tmpdir(), 'emberwake-'));
  const file = join(temporaryDirectory, 'frame');
  try {
    return await runAbBenchmark('bloom', [program, file], 21, (adapter) => {
      const bytes = readFileSync(file);
      return startBaseline(adapter, new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2));
    });
  } finally {
    rmSync(temporaryDirectory, { recursive: true });
  }
}
