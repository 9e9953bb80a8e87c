#include "baseline.h"

#include "bench_sources.h"
#include "effects/plume/system.h"
#include "library_sources.h"

static const uint32_t hull_sides[BASELINE_COMPUTE] = {4, 8};

/* No set of effect types has this key. */
static const ew_volume_shader march_shader = {&ew_bench_baseline_march_wgsl, UINTPTR_MAX};

ew_result baseline_init(baseline *peer, ew_world *world, ew_error *error) {
    *peer = (baseline){.world = world};
    const ew_shader shader = {&ew_bench_baseline_proxy_wgsl, EW_SHADER_EXACT_NOISE};
    ew_render_desc desc = {.vertex = "hull_vertex",
                           .fragment = "march_hull",
                           .cull = WGPUCullMode_Front,
                           .format = WGPUTextureFormat_RGBA16Float,
                           .blend = &ew_premultiplied_blend};
    for (size_t i = 0; i < EW_COUNT(hull_sides); i++) {
        desc.constants = (ew_constants){{{"SIDES", hull_sides[i]}}};
        EW_TRY(ew_pipeline_cache_get_render(&world->pipelines, &shader, &desc, &peer->hulls[i],
                                            error));
    }
    return EW_OK;
}

void baseline_free(baseline *peer) {
    const ew_allocator *allocator = &peer->world->renderer->gpu.allocator;
    ew_view_buffers_free(&peer->buffers);
    ew_plume_renderer.free_state(&peer->plumes, allocator);
    ew_free(allocator, peer->sorted.items);
}

/* Returns bind group 1 of the march. */
static ew_bindings upload_instances(baseline *peer, ew_pass_encoder *encoder, ew_bytes instances) {
    ew_buffer *buffer = peer->buffers.effects[0];
    ew_encoder_upload(encoder, buffer, "baseline", instances);
    return (ew_bindings){{EW_BIND_BUFFER(EW_PLUME_INSTANCES_BINDING, *buffer),
                          EW_BIND_BUFFER(EW_PLUME_SHAPES_BINDING, peer->plumes.snapshot->buffer)}};
}

static ew_result draw_hulls(baseline *peer, ew_pass_encoder *encoder, baseline_stage stage,
                            ew_error *error) {
    const ew_gpu *gpu = encoder->context->gpu;
    const ew_volume_bins *bins = &peer->world->renderer->compositor.volumes;
    const size_t count = bins->volumes.count;
    EW_TRY(EW_RESERVE(&gpu->allocator, &peer->sorted, count, error));
    for (size_t i = 0; i < count; i++) {
        peer->sorted.items[count - 1 - i] =
            peer->plumes.instances.items[bins->volumes.items[i].index];
    }
    const ew_bindings groups[] = {
        {{encoder->uniforms, encoder->depth}},
        upload_instances(peer, encoder,
                         (ew_bytes){peer->sorted.items, count * sizeof *peer->sorted.items})};
    WGPURenderPassEncoder pass =
        ew_encoder_begin_render(encoder, "baseline", encoder->context->view->color);
    ew_render_bind(gpu, pass, peer->hulls[stage], groups, 2);
    wgpuRenderPassEncoderDraw(pass, 3 * 6 * hull_sides[stage], (uint32_t)count, 0, 0);
    ew_render_end(pass);
    return EW_OK;
}

/* Culls and bins the plumes for a march of `steps` steps at every pixel. */
static ew_result prepare_march(baseline *peer, ew_view_context context, const void *snapshot,
                               int steps, ew_render_plan *plan, ew_error *error) {
    ew_compositor *compositor = &peer->world->renderer->compositor;
    ew_volume_bins *bins = &compositor->volumes;
    ew_visible_set visible;
    context.shader_features |= EW_SHADER_EXACT_NOISE;
    EW_TRY(ew_compositor_begin(compositor, &context, &visible, error));
    bins->min_samples_per_axis = EW_TILE_SIZE;
    EW_TRY(ew_plume_renderer.cull(&peer->plumes, snapshot, &context, &visible, error));
    EW_TRY(ew_compositor_plan(compositor, &context, &visible, plan, error));
    EW_TRY(ew_compositor_prepare(compositor, &context, plan, &march_shader, error));
    for (size_t i = 0; i < peer->plumes.instances.count; i++) {
        peer->plumes.instances.items[i].step_count = (float)steps;
    }
    /* Setting every block mask makes each pixel test all of its tile's plumes. */
    for (size_t i = 0; i < bins->tile_volumes.count; i++) {
        bins->tile_volumes.items[i] |= 0xffff0000U;
    }
    for (size_t i = 0; i < bins->tiles.count; i++) {
        bins->tiles.items[i].block_mask = 0xffff;
    }
    return EW_OK;
}

ew_result baseline_draw(baseline *peer, ew_frame frame, WGPUCommandEncoder commands,
                        const ew_view *view, baseline_stage stage, int steps, ew_error *error) {
    ew_renderer *renderer = peer->world->renderer;
    ew_compositor *compositor = &renderer->compositor;
    ew_published_frame *published = nullptr;
    ew_view_context context;
    ew_render_plan plan = {};
    EW_TRY(ew_world_find_frame(peer->world, frame, &published, error));
    EW_TRY(ew_renderer_init_context(renderer,
                                    &(ew_view_request){view, false, &peer->world->pipelines},
                                    &published->constants, &context, error));
    EW_TRY(prepare_march(peer, context,
                         published->snapshots[ew_get_effect_class_index(&ew_plume_class)], steps,
                         &plan, error));
    EW_TRY(ew_haze_cull(&renderer->haze, &context, &published->haze_sources, error));
    EW_TRY(ew_haze_prepare(&renderer->haze, &context, error));

    ew_result result = EW_OK;
    ew_pass_encoder encoder = {&context, &plan, commands, &peer->buffers,
                               ew_noise_get_bindings(&renderer->noise)};
    ew_pass_encoder_begin(&encoder, &compositor->shading.tile_color);
    if (renderer->haze.instances.count > 0) {
        ew_haze_record(&renderer->haze, &encoder, &compositor->shading);
    }
    if (stage == BASELINE_COMPUTE) {
        const ew_bindings inputs =
            upload_instances(peer, &encoder, EW_BYTES_OF(peer->plumes.instances));
        ew_compositor_record(compositor, &encoder, &inputs, (ew_emit_callback){});
    } else {
        result = draw_hulls(peer, &encoder, stage, error);
    }
    ew_pass_encoder_end(&encoder);
    return result;
}
