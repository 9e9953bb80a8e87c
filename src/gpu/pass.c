#include "gpu/pass.h"

#include "gpu/timer.h"

#include "core/math.h"

static size_t list_constants(const ew_constants *constants, WGPUConstantEntry *entries) {
    size_t count = 0;
    for (; constants && count < EW_MAX_CONSTANTS && constants->items[count].name; count++) {
        entries[count] = (WGPUConstantEntry){.key = ew_string(constants->items[count].name),
                                             .value = constants->items[count].value};
    }
    return count;
}

WGPUComputePipeline ew_compute_pipeline_create(const ew_gpu *gpu, WGPUShaderModule module,
                                               const char *entry_point,
                                               const ew_constants *constants) {
    WGPUConstantEntry entries[EW_MAX_CONSTANTS];
    const size_t count = list_constants(constants, entries);
    const WGPUComputePipelineDescriptor desc = {
        .label = ew_string(entry_point),
        .compute = {.module = module,
                    .entryPoint = ew_string(entry_point),
                    .constantCount = count,
                    .constants = entries},
    };
    return wgpuDeviceCreateComputePipeline(gpu->device, &desc);
}

static WGPUDepthStencilState make_depth_state(WGPUTextureFormat format,
                                              WGPUCompareFunction compare) {
    const WGPUStencilFaceState no_stencil = {WGPUCompareFunction_Always, WGPUStencilOperation_Keep,
                                             WGPUStencilOperation_Keep, WGPUStencilOperation_Keep};
    return (WGPUDepthStencilState){.format = format,
                                   .depthWriteEnabled = WGPUOptionalBool_True,
                                   .depthCompare = compare,
                                   .stencilFront = no_stencil,
                                   .stencilBack = no_stencil};
}

WGPURenderPipeline ew_render_pipeline_create(const ew_gpu *gpu, WGPUShaderModule module,
                                             const ew_render_desc *desc) {
    WGPUConstantEntry entries[EW_MAX_CONSTANTS];
    const size_t count = list_constants(&desc->constants, entries);
    const WGPUColorTargetState target = {
        .format = desc->format, .blend = desc->blend, .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment = {
        .module = module,
        .entryPoint = ew_string(desc->fragment),
        .constantCount = count,
        .constants = entries,
        .targetCount = desc->format ? 1 : 0,
        .targets = &target,
    };
    const WGPUDepthStencilState depth = make_depth_state(desc->depth_format, desc->depth_compare);
    const WGPURenderPipelineDescriptor descriptor = {
        .label = ew_string(desc->fragment ? desc->fragment : desc->vertex),
        .vertex = {.module = module,
                   .entryPoint = ew_string(desc->vertex),
                   .constantCount = count,
                   .constants = entries,
                   .bufferCount = desc->vertices ? 1 : 0,
                   .buffers = desc->vertices},
        .primitive = {.topology = desc->strip ? WGPUPrimitiveTopology_TriangleStrip
                                              : WGPUPrimitiveTopology_TriangleList,
                      .frontFace = WGPUFrontFace_CCW,
                      .cullMode = desc->cull ? desc->cull : WGPUCullMode_None},
        .depthStencil = desc->depth_format ? &depth : nullptr,
        .multisample = {.count = desc->samples ? desc->samples : 1, .mask = UINT32_MAX},
        .fragment = desc->fragment ? &fragment : nullptr,
    };
    return wgpuDeviceCreateRenderPipeline(gpu->device, &descriptor);
}

size_t ew_bindings_count(const ew_bindings *bindings) {
    const WGPUBindGroupEntry *items = bindings->items;
    size_t count = 0;
    while (count < EW_MAX_BINDINGS &&
           (items[count].buffer || items[count].textureView || items[count].sampler)) {
        count++;
    }
    return count;
}

ew_bindings ew_bindings_join(const ew_bindings *first, const ew_bindings *second) {
    ew_bindings joined = *first;
    const size_t start = ew_bindings_count(first);
    if (start + ew_bindings_count(second) > EW_MAX_BINDINGS) {
        __builtin_trap();
    }
    for (size_t i = start; i < EW_MAX_BINDINGS; i++) {
        joined.items[i] = second->items[i - start];
    }
    return joined;
}

void ew_bindings_release_views(ew_bindings *bindings) {
    for (size_t i = ew_bindings_count(bindings); i-- > 0;) {
        EW_RELEASE(TextureView, bindings->items[i].textureView);
        bindings->items[i] = (WGPUBindGroupEntry){};
    }
}

/* Releases `layout`. */
static WGPUBindGroup create_bind_group(const ew_gpu *gpu, WGPUBindGroupLayout layout,
                                       const ew_bindings *bindings) {
    const WGPUBindGroupDescriptor desc = {
        .layout = layout, .entryCount = ew_bindings_count(bindings), .entries = bindings->items};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(gpu->device, &desc);
    wgpuBindGroupLayoutRelease(layout);
    return group;
}

WGPUComputePassEncoder ew_compute_begin(const ew_gpu *gpu, WGPUCommandEncoder encoder,
                                        const char *label) {
    ew_compute_timestamp_writes writes = {};
    writes.querySet = ew_timer_begin_pass(gpu, label, &writes.beginningOfPassWriteIndex);
    writes.endOfPassWriteIndex = writes.beginningOfPassWriteIndex + 1;
    const WGPUComputePassDescriptor desc = {.label = ew_string(label),
                                            .timestampWrites = writes.querySet ? &writes : nullptr};
    return wgpuCommandEncoderBeginComputePass(encoder, &desc);
}

void ew_compute_bind(const ew_gpu *gpu, WGPUComputePassEncoder pass, WGPUComputePipeline pipeline,
                     const ew_bindings *groups, uint32_t group_count) {
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    for (uint32_t i = 0; i < group_count; i++) {
        WGPUBindGroup group =
            create_bind_group(gpu, wgpuComputePipelineGetBindGroupLayout(pipeline, i), &groups[i]);
        wgpuComputePassEncoderSetBindGroup(pass, i, group, 0, nullptr);
        wgpuBindGroupRelease(group);
    }
}

void ew_compute_dispatch(WGPUComputePassEncoder pass, size_t group_count) {
    const size_t max_row_length = 65535;
    const size_t row_count =
        group_count > max_row_length ? ew_divide_up(group_count, max_row_length) : 1;
    const size_t row_length = (group_count + row_count - 1) / row_count;
    wgpuComputePassEncoderDispatchWorkgroups(pass, (uint32_t)row_length, (uint32_t)row_count, 1);
}

void ew_compute_end(WGPUComputePassEncoder pass) {
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
}

WGPURenderPassEncoder ew_render_begin_desc(const ew_gpu *gpu, WGPUCommandEncoder encoder,
                                           const char *label, WGPURenderPassDescriptor desc) {
    ew_render_timestamp_writes writes = {};
    writes.querySet = ew_timer_begin_pass(gpu, label, &writes.beginningOfPassWriteIndex);
    writes.endOfPassWriteIndex = writes.beginningOfPassWriteIndex + 1;
    desc.label = ew_string(label);
    desc.timestampWrites = writes.querySet ? &writes : nullptr;
    return wgpuCommandEncoderBeginRenderPass(encoder, &desc);
}

WGPURenderPassEncoder ew_render_begin(const ew_gpu *gpu, WGPUCommandEncoder encoder,
                                      const char *label, WGPUTextureView target, WGPULoadOp load) {
    const WGPURenderPassColorAttachment color = {.view = target,
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp = load,
                                                 .storeOp = WGPUStoreOp_Store};
    return ew_render_begin_desc(
        gpu, encoder, label,
        (WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &color});
}

void ew_render_bind(const ew_gpu *gpu, WGPURenderPassEncoder pass, WGPURenderPipeline pipeline,
                    const ew_bindings *groups, uint32_t group_count) {
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    for (uint32_t i = 0; i < group_count; i++) {
        WGPUBindGroup group =
            create_bind_group(gpu, wgpuRenderPipelineGetBindGroupLayout(pipeline, i), &groups[i]);
        wgpuRenderPassEncoderSetBindGroup(pass, i, group, 0, nullptr);
        wgpuBindGroupRelease(group);
    }
}

void ew_render_end(WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

void ew_render_fullscreen(const ew_gpu *gpu, WGPUCommandEncoder encoder, const char *label,
                          WGPURenderPipeline pipeline, const ew_bindings *bindings,
                          WGPUTextureView target, WGPULoadOp load) {
    WGPURenderPassEncoder pass = ew_render_begin(gpu, encoder, label, target, load);
    ew_render_bind(gpu, pass, pipeline, bindings, 1);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    ew_render_end(pass);
}
