// Runs three.js under Node, on Dawn.
import { createCanvas, installDawn } from '../web/tools/dawn.mjs';

export const WIDTH = 1920;
export const HEIGHT = 1080;

/**
 * Waits for `done`. Dawn busy-polls, which would take a core from a software adapter, so this sleeps between polls
 * for a small fraction of the time waited so far.
 * @param {Promise<unknown>} done
 */
async function waitWithBackoff(done) {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  let isPending = true;
  done.finally(() => (isPending = false));
  for (let pollCount = 1; isPending; pollCount++) {
    await new Promise(setImmediate);
    if (isPending) Atomics.wait(cell, 0, 0, Math.min(0.02 * Math.sqrt(pollCount), 0.5));
  }
}

/** @param {string} adapterName The adapter of the C program, which the baseline must also use. */
export async function startThree(adapterName) {
  installDawn([`adapter=${adapterName}`]);
  const { WebGPURenderer } = await import('three/webgpu');
  const renderer = new WebGPURenderer({ canvas: createCanvas(WIDTH, HEIGHT) });
  await renderer.init();
  renderer.setSize(WIDTH, HEIGHT, false);

  const { device } = /** @type {{ device?: GPUDevice }} */ (renderer.backend);
  if (device?.adapterInfo.device === undefined) throw new Error('three.js did not start on WebGPU');
  /** @param {() => void} draw */
  const timeFrame = async (draw) => {
    // Nodes such as bloom update once per frame. In a browser, the animation loop advances the frame counter.
    /** @type {any} */ (renderer)._nodes.nodeFrame.update();
    const startMs = performance.now();
    draw();
    await waitWithBackoff(device.queue.onSubmittedWorkDone());
    return performance.now() - startMs;
  };
  return { renderer, queue: device.queue, timeFrame };
}

/**
 * Returns the number of pixels of `target` whose red channel is nonzero.
 * @type {(renderer: import('three/webgpu').WebGPURenderer, target: import('three/webgpu').RenderTarget) => Promise<number>}
 */
export async function countLitPixels(renderer, target) {
  const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, WIDTH, HEIGHT);
  return pixels.filter((value, index) => index % 4 === 0 && value > 0).length;
}
