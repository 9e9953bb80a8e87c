#include "effects/trail/renderer.h"

#include "library_sources.h"
#include "render/debug_view.h"

#define BINDINGS(X) X(TRAIL_PARAMS) X(TRAIL_KNOTS) X(TRAIL_WORK_ITEMS)
enum {
    BEFORE_BINDINGS = EW_FIRST_EFFECT_BINDING - 1,
    BINDINGS(EW_BINDING_ENUMERATOR)
};

enum {
    EW_TRAIL_WORKGROUP_SIZE = 64
};

EW_SHADER_HEADER(ew_effects_trail_layout_h, EW_WGSL_STRUCT(TrailParams, EW_TRAIL_PARAMS),
                 EW_WGSL_STRUCT(TrailKnot, EW_TRAIL_KNOT),
                 EW_WGSL_STRUCT(TrailWorkItem, EW_TRAIL_WORK_ITEM), EW_WGSL_U32(TAG_JOINED),
                 EW_WGSL_U32(DENSITY_CODE_ONE), EW_WGSL_U32(DENSITY_CODES_PER_OCTAVE),
                 EW_WGSL_U32(TAG_PHASE_SHIFT), EW_WGSL_U32(TAG_PHASE_COUNT),
                 EW_WGSL_U32(TAG_NUMBER_SHIFT), EW_WGSL_U32(TRAIL_WORKGROUP_SIZE),
                 BINDINGS(EW_WGSL_BINDING));

/* All of it is of the current view. */
typedef struct trail_renderer {
    const ew_trail_snapshot *snapshot;
    EW_ARRAY(ew_trail_work_item) work_items;
    bool can_splat;
    ew_emit_kernel kernel;
} trail_renderer;

static bool is_visible(const ew_view_context *context, const ew_trail_snapshot_item *trail,
                       const ew_trail_params *params) {
    const ew_view_camera *camera = &context->camera;
    const ew_vec3 center = ew_to_view_point(camera, ew_vec3_add(trail->head, trail->center));
    const double width_unit =
        params->in_pixels ? ew_camera_get_pixel_size(camera, center.z + trail->radius) : 1;
    return ew_get_quality_weight(context, params->min_quality) > 0 &&
           ew_camera_is_sphere_visible(camera, center,
                                       trail->radius + trail->max_half_width * width_unit);
}

static ew_result add_work_items(trail_renderer *renderer, const ew_view_context *context,
                                uint32_t trail_index, ew_error *error) {
    const ew_trail_snapshot_item *trail = &renderer->snapshot->trails.items[trail_index];
    const ew_view_camera *camera = &context->camera;
    const uint32_t segment_count = trail->knot_count - 1;
    EW_TRY(EW_RESERVE(
        &context->gpu->allocator, &renderer->work_items,
        renderer->work_items.count + ew_divide_up(segment_count, EW_TRAIL_WORKGROUP_SIZE), error));
    ew_trail_work_item item = {.origin = ew_to_vec3f(ew_to_view_point(camera, trail->head)),
                               .trail_index = trail_index,
                               .displacement = ew_to_vec3f(ew_to_view_direction(
                                   camera, ew_vec3_scale(trail->wind, context->frame->interval)))};
    if (trail->ion_params.hull_radius > 0) {
        const double radius_in_pixels =
            trail->ion_params.hull_radius / ew_camera_get_pixel_size(camera, item.origin.z);
        item.ion_gain =
            (float)sqrt(ew_get_distant_gain(radius_in_pixels, trail->ion_params.distant_gain));
    }
    for (uint32_t first = 0; first < segment_count; first += EW_TRAIL_WORKGROUP_SIZE) {
        item.first_knot = trail->first_knot + first;
        item.segment_count = segment_count - first;
        renderer->work_items.items[renderer->work_items.count++] = item;
    }
    return EW_OK;
}

static ew_result cull_trails(void *state, const void *snapshot, const ew_view_context *context,
                             ew_visible_set *visible, ew_error *error) {
    trail_renderer *renderer = state;
    ew_primitive_counts *counts = &visible->primitives;
    renderer->snapshot = snapshot;
    renderer->work_items.count = 0;
    renderer->can_splat = false;
    const size_t trail_count =
        ew_debug_shows_radiance(context->view->debug) ? renderer->snapshot->trails.count : 0;
    for (uint32_t i = 0; i < trail_count; i++) {
        const ew_trail_snapshot_item *trail = &renderer->snapshot->trails.items[i];
        const ew_trail_params *params = &renderer->snapshot->params.items[i];
        if (!is_visible(context, trail, params) ||
            (context->is_shadow && params->opacity_weight == 0)) {
            continue;
        }
        EW_TRY(add_work_items(renderer, context, i, error));
        renderer->can_splat |= params->opacity_weight == 0 && !params->lit;
        counts->segment_count += trail->knot_count - 1;
        counts->puff_segment_count += params->billows > 0 ? trail->knot_count - 1 : 0;
        counts->has_opacity |= params->opacity_weight > 0;
        counts->is_lit |= params->lit != 0;
        visible->record.trails++;
    }
    counts->has_splattable_segments |= renderer->can_splat;
    return EW_OK;
}

static ew_result prepare_kernel(void *state, const ew_view_context *context,
                                const ew_render_plan *plan, ew_error *error) {
    trail_renderer *renderer = state;
    return plan->is_warm_up || renderer->work_items.count > 0
               ? ew_emit_kernel_prepare(&renderer->kernel, context, plan,
                                        &ew_effects_trail_shaders_trail_wgsl, "emit_trails",
                                        plan->is_warm_up || renderer->can_splat, error)
               : EW_OK;
}

static void emit_primitives(void *state, ew_effect_encoder target, const ew_emit_pass *pass) {
    const trail_renderer *renderer = state;
    const ew_bytes items = EW_BYTES_OF(renderer->work_items);
    if (items.size == 0 || (pass->is_attenuated && !renderer->can_splat)) {
        return;
    }
    if (!pass->is_attenuated) {
        ew_encoder_upload(target.encoder, target.buffers, "emberwake trails", items);
    }
    const ew_bindings bindings = {
        {EW_BIND_BUFFER(EW_TRAIL_PARAMS_BINDING, renderer->snapshot->params_buffer),
         EW_BIND_BUFFER(EW_TRAIL_KNOTS_BINDING, renderer->snapshot->knot_buffer),
         EW_BIND_RANGE(EW_TRAIL_WORK_ITEMS_BINDING, *target.buffers, items.size)}};
    ew_emit_kernel_dispatch(&renderer->kernel, target.encoder, pass, &bindings,
                            renderer->work_items.count);
}

static ew_result collect_lights(void *snapshot, ew_light_list *lights, ew_error *error) {
    return ew_trail_collect_lights(snapshot, lights, error);
}

static void free_state(void *state, const ew_allocator *allocator) {
    ew_free(allocator, ((trail_renderer *)state)->work_items.items);
}

const ew_effect_renderer ew_trail_renderer = {
    .state_size = sizeof(trail_renderer),
    .collect_lights = collect_lights,
    .cull = cull_trails,
    .prepare = prepare_kernel,
    .emit_primitives = emit_primitives,
    .free_state = free_state,
};
