/* Draws one view of a frame: cull, plan, prepare, record. */
#include "render/renderer.h"

#include "library_sources.h"

/* A GPU would idle while one workgroup took a tile's blocks in turn, but a CPU pays for each
 * workgroup that finds nothing to do. */
enum {
    HARDWARE_WORKGROUPS_PER_TILE = 8,
    SOFTWARE_WORKGROUPS_PER_TILE = 1,
};

ew_result ew_renderer_init_context(const ew_renderer *renderer, const ew_view_request *request,
                                   const ew_frame_constants *frame, ew_view_context *context,
                                   ew_error *error) {
    *context = (ew_view_context){
        .gpu = &renderer->gpu,
        .pipelines = request->pipelines,
        .frame = frame,
        .view = request->view,
        .is_opaque = request->is_opaque,
        .is_shadow = request->is_shadow,
        .workgroups_per_tile =
            renderer->is_software ? SOFTWARE_WORKGROUPS_PER_TILE : HARDWARE_WORKGROUPS_PER_TILE,
    };
    return ew_view_context_init(context, error);
}

static bool is_type_drawn(const ew_effect_renderer *type, const ew_view_context *context) {
    return !context->is_opaque || type->draw_opaque;
}

static bool is_composited(const ew_render_plan *plan) {
    return plan->tile_count > 0 || ew_plan_has_primitives(plan);
}

/* `volume_type_mask` has a bit for each type with visible volumes. */
static ew_result prepare_plan(ew_renderer *renderer, const ew_view_context *context,
                              const ew_render_plan *plan, uint32_t volume_type_mask,
                              ew_error *error) {
    if (volume_type_mask != 0) {
        ew_volume_dispatch_update(&renderer->volume_dispatch, renderer->types, volume_type_mask);
    }
    EW_TRY(ew_compositor_prepare(&renderer->compositor, context, plan,
                                 &renderer->volume_dispatch.shader, error));
    for (uint32_t i = 0; i < renderer->type_count; i++) {
        const ew_effect_renderer *type = renderer->types[i];
        if (type->prepare && is_type_drawn(type, context)) {
            EW_TRY(type->prepare(renderer->type_states[i], context, plan, error));
        }
    }
    return EW_OK;
}

ew_result ew_renderer_warm_up(ew_renderer *renderer, const ew_view_request *request,
                              ew_error *error) {
    ew_view_context context;
    EW_TRY(ew_renderer_init_context(renderer, request, nullptr, &context, error));
    const bool is_transparent = !request->is_opaque;
    uint32_t all_volume_types = 0;
    for (uint32_t i = 0; i < renderer->type_count; i++) {
        all_volume_types |= (uint32_t)(renderer->types[i]->volumes.source != nullptr) << i;
    }
    ew_render_plan plan = {.is_warm_up = true,
                           .tile_count = is_transparent,
                           .max_splat_area = is_transparent && !request->is_shadow,
                           .splat_clear_mode = EW_CLEAR_BY_TILE,
                           .is_sorted = true,
                           .has_textured_sprites = is_transparent,
                           .occluder_capacity = is_transparent,
                           .transmittance_map_id =
                               request->is_shadow ? ew_view_is_dithered(&context) : is_transparent};
    for (plan.primitive_capacity = 0; plan.primitive_capacity < 2; plan.primitive_capacity++) {
        /* This visits every nonempty subset of the types. */
        for (uint32_t mask = all_volume_types; mask != 0; mask = (mask - 1) & all_volume_types) {
            EW_TRY(prepare_plan(renderer, &context, &plan, mask, error));
        }
    }
    return is_transparent && context.view->haze > 0
               ? ew_haze_prepare(&renderer->haze, &context, error)
               : EW_OK;
}

ew_result ew_renderer_collect_lights(const ew_renderer *renderer, ew_published_frame *frame,
                                     ew_error *error) {
    if (frame->has_lights) {
        return EW_OK;
    }
    frame->lights.samples.count = 0;
    for (uint32_t i = 0; i < renderer->type_count; i++) {
        if (renderer->types[i]->collect_lights) {
            EW_TRY(renderer->types[i]->collect_lights(frame->snapshots[i], &frame->lights, error));
        }
    }
    frame->has_lights = true;
    return EW_OK;
}

/* One view, on its way through the phases. */
typedef struct view_state {
    ew_renderer *renderer;
    ew_published_frame *frame;
    ew_view_context context;
    ew_visible_set visible;
    uint32_t volume_type_mask;
    ew_render_plan plan;
    ew_pass_encoder encoder;
} view_state;

static ew_result cull_view(view_state *state, ew_error *error) {
    ew_renderer *renderer = state->renderer;
    ew_volume_bins *bins = &renderer->compositor.volumes;
    EW_TRY(ew_compositor_begin(&renderer->compositor, &state->context, &state->visible, error));
    for (uint32_t i = 0; i < renderer->type_count; i++) {
        if (is_type_drawn(renderer->types[i], &state->context)) {
            const size_t volume_count = bins->volumes.count;
            state->plan.first_volumes[i] = ew_volume_bins_begin_type(bins);
            EW_TRY(renderer->types[i]->cull(renderer->type_states[i], state->frame->snapshots[i],
                                            &state->context, &state->visible, error));
            state->volume_type_mask |= (uint32_t)(bins->volumes.count > volume_count) << i;
        }
    }
    return ew_haze_cull(&renderer->haze, &state->context, &state->frame->haze_sources, error);
}

static ew_result plan_view(view_state *state, ew_error *error) {
    ew_published_frame *frame = state->frame;
    EW_TRY(ew_compositor_plan(&state->renderer->compositor, &state->context, &state->visible,
                              &state->plan, error));
    if (state->context.is_shadow) {
        state->plan = state->plan.has_opacity ? state->plan : (ew_render_plan){};
    } else if (state->visible.primitives.is_lit && state->context.view->color) {
        EW_TRY(ew_renderer_collect_lights(state->renderer, frame, error));
        if (frame->point_light_count == 0) {
            frame->point_light_count =
                ew_light_list_cluster(&frame->lights, frame->point_lights, EW_MAX_POINT_LIGHTS);
        }
        state->plan.point_lights = frame->point_lights;
        state->plan.point_light_count = frame->point_light_count;
    }
    return EW_OK;
}

static ew_result prepare_view(const view_state *state, ew_error *error) {
    ew_renderer *renderer = state->renderer;
    if (renderer->haze.instances.count > 0) {
        EW_TRY(ew_haze_prepare(&renderer->haze, &state->context, error));
        ew_tile_shading_reserve(&renderer->compositor.shading, &state->context, &state->plan);
    }
    return is_composited(&state->plan) ? prepare_plan(renderer, &state->context, &state->plan,
                                                      state->volume_type_mask, error)
                                       : EW_OK;
}

static ew_effect_encoder get_effect_encoder(view_state *state, uint32_t type_index) {
    return (ew_effect_encoder){&state->encoder, state->encoder.buffers->effects[type_index]};
}

static void emit_primitives(void *user, const ew_emit_pass *pass) {
    view_state *state = user;
    const ew_renderer *renderer = state->renderer;
    for (uint32_t i = 0; i < renderer->type_count; i++) {
        if (renderer->types[i]->emit_primitives) {
            renderer->types[i]->emit_primitives(renderer->type_states[i],
                                                get_effect_encoder(state, i), pass);
        }
    }
}

/* Returns bind group 1 of the volume shader. */
static ew_bindings record_prepasses(view_state *state) {
    const ew_renderer *renderer = state->renderer;
    ew_bindings group = {};
    bool samples_noise = false;
    for (uint32_t i = 0; i < renderer->type_count; i++) {
        const ew_effect_renderer *type = renderer->types[i];
        if (!type->record_prepass) {
            continue;
        }
        ew_bindings bindings =
            type->record_prepass(renderer->type_states[i], get_effect_encoder(state, i));
        if (state->volume_type_mask >> i & 1) {
            for (uint32_t j = 0; j < type->volumes.binding_count; j++) {
                bindings.items[j].binding += ew_get_first_volume_binding(renderer->types, i);
            }
            group = ew_bindings_join(&group, &bindings);
            samples_noise |= type->volumes.uses_noise;
        }
    }
    return samples_noise && !(state->context.shader_features & EW_SHADER_EXACT_NOISE)
               ? ew_bindings_join(&group, &state->encoder.noise)
               : group;
}

static void record_view(view_state *state) {
    ew_renderer *renderer = state->renderer;
    ew_compositor *compositor = &renderer->compositor;
    ew_pass_encoder_begin(&state->encoder, &compositor->shading.tile_color);
    if (renderer->haze.instances.count > 0) {
        ew_haze_record(&renderer->haze, &state->encoder, &compositor->shading);
    }
    if (state->context.is_opaque) {
        for (uint32_t i = 0; i < renderer->type_count; i++) {
            if (renderer->types[i]->draw_opaque) {
                renderer->types[i]->draw_opaque(renderer->type_states[i],
                                                get_effect_encoder(state, i),
                                                &compositor->primitives);
            }
        }
    } else if (is_composited(&state->plan)) {
        const ew_bindings volume_bindings = record_prepasses(state);
        ew_compositor_record(compositor, &state->encoder, &volume_bindings,
                             (ew_emit_callback){emit_primitives, state});
    }
    ew_pass_encoder_end(&state->encoder);
}

static void fade_quality(ew_view_context *context, ew_quality_fades *fades, ew_ticks time) {
    const ew_view *view = context->view;
    const ew_extent size = {view->viewport.width, view->viewport.height};
    const uint32_t kind = context->is_opaque + 2U * context->is_shadow;
    ew_view_context_set_quality(context,
                                ew_quality_fades_update(fades, size, kind, view->quality, time));
}

ew_result ew_frame_check_view_count(const ew_published_frame *frame, uint32_t added_count,
                                    ew_error *error) {
    return frame->record.view_count + added_count <= EW_MAX_VIEWS
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_LIMIT, "a frame can be drawn %d times; publish another",
                         EW_MAX_VIEWS);
}

ew_result ew_renderer_draw(ew_renderer *renderer, ew_published_frame *frame,
                           const ew_view_request *request, WGPUCommandEncoder commands,
                           ew_error *error) {
    ew_frame_record *record = &frame->record;
    EW_TRY(ew_frame_check_view_count(frame, 1, error));
    view_state state = {renderer, frame};
    EW_TRY(ew_renderer_init_context(renderer, request, &frame->constants, &state.context, error));
    if (request->fades) {
        fade_quality(&state.context, request->fades, record->time);
    }
    EW_TRY(cull_view(&state, error));
    EW_TRY(plan_view(&state, error));
    EW_TRY(prepare_view(&state, error));

    state.encoder =
        (ew_pass_encoder){&state.context, &state.plan, commands, &frame->views[record->view_count],
                          ew_noise_get_bindings(&renderer->noise)};
    if (is_composited(&state.plan) || renderer->haze.instances.count > 0) {
        renderer->gpu.timer = request->timer;
        record_view(&state);
        renderer->gpu.timer = nullptr;
    }
    ew_view_record *view_record = &record->views[record->view_count++];
    *view_record = state.visible.record;
    view_record->outcome = state.encoder.draw_count > 0 ? EW_VIEW_DRAWN : EW_VIEW_EMPTY;
    view_record->dispatches = state.encoder.dispatch_count;
    view_record->draws = state.encoder.draw_count;
    record->uploaded_bytes += state.encoder.uploaded_bytes;
    return EW_OK;
}
