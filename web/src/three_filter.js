// A pass that scales the color of a target in place, and can raise its alpha according to its brightness. The latter is for a
// transparent canvas, on which three.js discards color whose alpha is 0.
const SHADER = `
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var<uniform> gains: vec2f;
@vertex fn fullscreen_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
return vec4f(4 * f32(index & 1) - 1, 2 * f32(index & 2) - 1, 0, 1);
}
@fragment fn filter_color(@builtin(position) position: vec4f) -> @location(0) vec4f {
let texel = textureLoad(image, vec2u(position.xy), 0);
return vec4f(select(texel.rgb, min(texel.rgb * gains.x, vec3f(65504)), gains.x != 1), max(texel.a, pow(saturate(gains.y * max(texel.r, max(texel.g, texel.b))), 1.0 / 3)));
}`;

export class ColorFilter {
  #device;
  /** @type {GPUBuffer | undefined} */
  #gains;
  /** @type {{ copy: GPUTexture, pipeline: GPURenderPipeline } | undefined} */
  #resources;

  /** @param {GPUDevice} device */
  constructor(device) {
    this.#device = device;
  }

  /** @type {(width: number, height: number, format: GPUTextureFormat) => { copy: GPUTexture, pipeline: GPURenderPipeline }} */
  #getResources(width, height, format) {
    const { copy, pipeline } = this.#resources ?? {};
    if (copy?.width === width && copy.height === height && copy.format === format && this.#resources) return this.#resources;
    const createPipeline = () => {
      const module = this.#device.createShaderModule({ code: SHADER });
      return this.#device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment: { module, targets: [{ format }] } });
    };
    copy?.destroy();
    return (this.#resources = {
      copy: this.#device.createTexture({ size: [width, height], format, usage: GPUTextureUsage.COPY_DST | GPUTextureUsage.TEXTURE_BINDING }),
      pipeline: pipeline && copy?.format === format ? pipeline : createPipeline(),
    });
  }

  /**
   * Submits the pass.
   * @param {import('./three_internals.js').PassView} view
   * @param {number} colorGain
   * @param {number} [alphaGain] The reciprocal of the brightness that becomes opaque.
   */
  apply(view, colorGain, alphaGain = 0) {
    const device = this.#device;
    const color = /** @type {GPUTexture} */ (view.color);
    const { layer, mip_level: mipLevel } = view.colorSubresource;
    const size = [Math.max(1, color.width >> mipLevel), Math.max(1, color.height >> mipLevel)];
    const { copy, pipeline } = this.#getResources(size[0], size[1], color.format);
    const buffer = (this.#gains ??= device.createBuffer({ size: 8, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST }));
    device.queue.writeBuffer(buffer, 0, Float32Array.of(colorGain, alphaGain));
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToTexture({ texture: color, mipLevel, origin: [0, 0, layer] }, { texture: copy }, size);
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view: createColorView(view), loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, createBindGroup(device, pipeline, [copy.createView(), { buffer }]));
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  dispose() {
    this.#resources?.copy.destroy();
    this.#gains?.destroy();
  }
}

/** @param {import('./three_internals.js').PassView} view */
export const createColorView = ({ color, colorSubresource }) =>
  /** @type {GPUTexture} */ (color).createView({ dimension: '2d', baseArrayLayer: colorSubresource.layer, baseMipLevel: colorSubresource.mip_level, mipLevelCount: 1 });

/** @type {(device: GPUDevice, pipeline: GPUPipelineBase, resources: GPUBindingResource[]) => GPUBindGroup} */
export const createBindGroup = (device, pipeline, resources) =>
  device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: resources.map((resource, binding) => ({ binding, resource })) });
