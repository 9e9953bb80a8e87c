// Helpers for test cases, which run both in Node and in a browser page.
export function assertTrue(condition, message) {
  if (!condition) throw new Error(message);
}

export async function assertRejects(callback, pattern, code = 'invalid') {
  let thrown;
  try {
    await callback();
  } catch (error) {
    thrown = error;
  }
  assertTrue(pattern.test(thrown?.message) && thrown.code === code, `expected ${code} ${pattern}, not ${thrown?.code} ${thrown?.stack}`);
}

/** Runs `callback`, and fails if `device` reports a validation error. */
export async function withValidation(device, callback) {
  device.pushErrorScope('validation');
  const [{ value, reason }] = await Promise.allSettled([(async () => callback())()]);
  const gpuError = await device.popErrorScope();
  assertTrue(!gpuError, `${gpuError?.message}\n${reason?.stack ?? ''}`);
  if (reason) throw reason;
  return value;
}

let sharedDevice;
export async function withDevice(callback) {
  sharedDevice ??= await (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: ['timestamp-query'] });
  return withValidation(sharedDevice, () => callback(sharedDevice));
}

/** Reads back an 8-bit texture. `getPixel` returns [red, green, blue]. */
export async function readImage(device, texture) {
  const { width, height, format } = texture;
  const bytesPerRow = Math.ceil(width / 64) * 256;
  const buffer = device.createBuffer({ size: bytesPerRow * height, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const bytes = new Uint8Array(buffer.getMappedRange()).slice();
  buffer.destroy();
  const channels = format.startsWith('bgra') ? [2, 1, 0] : [0, 1, 2];
  const getPixel = (x, y) => channels.map((channel) => bytes[Math.floor(y) * bytesPerRow + 4 * Math.floor(x) + channel]);
  return { width, height, getPixel, pixels: Array.from({ length: width * height }, (_, i) => getPixel(i % width, i / width)) };
}
