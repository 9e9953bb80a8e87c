#include "effects/plume/renderer.h"

#include "assets/noise_texture.h"
#include "library_sources.h"
#include "render/debug_view.h"

EW_SHADER_HEADER(ew_effects_plume_layout_h, EW_WGSL_STRUCT(PlumeShape, EW_PLUME_SHAPE),
                 EW_WGSL_STRUCT(PlumeInstance, EW_PLUME_INSTANCE), EW_WGSL_U32(MARCH_FULL),
                 EW_WGSL_U32(MARCH_WALL_JET), EW_WGSL_FLOAT(WALL_JET_THICKNESS),
                 EW_WGSL_FLOAT(WALL_JET_SLOPE), EW_WGSL_U32(MAX_IMPOSTOR_COLUMNS),
                 EW_WGSL_U32(IMPOSTORS_PER_ROW), EW_PLUME_BINDINGS(EW_WGSL_BINDING));

/* The sample count across the width of a plume that is large on screen. */
static constexpr double STEPS_ACROSS = 20;
/* In pixels. On a larger plume, the low-LOD march's integer step counts would show as seams. */
static constexpr double MAX_LOW_LOD_RADIUS = 22;

static ew_vec3f get_noise_offset(const ew_plume_snapshot_item *plume, uint32_t key,
                                 ew_vec3 velocity) {
    const ew_vec3 scroll = ew_vec3_scale(velocity, plume->phase / EW_NOISE_CELLS);
    return ew_to_vec3f(ew_noise_get_offset(plume->seed, key, scroll));
}

static void set_animation(const ew_plume_snapshot_item *plume, ew_plume_instance *instance) {
    instance->large_eddy_offset = get_noise_offset(plume, 0, (ew_vec3){1, 0.0618034, 0.0414214});
    instance->small_eddy_offset =
        get_noise_offset(plume, 3, (ew_vec3){2.2360680, -0.1732051, 0.2645751});
    instance->wander_phase = (ew_vec2f){
        (float)ew_fract(ew_random(plume->seed, 6) - 0.2113249 * plume->phase),
        (float)ew_fract(ew_random(plume->seed, 7) - 0.2886751 * plume->phase),
    };
}

typedef struct detail_level {
    double step_count, turbulence_level;
    bool is_low_lod;
} detail_level;

/* The result is continuous in `pixel_radius`, to avoid popping. */
static detail_level select_lod(const ew_plume_shape *shape, const ew_view_context *context,
                               double pixel_radius) {
    const double step_count = STEPS_ACROSS * context->quality_settings.step_factor;
    if (context->view->quality == EW_QUALITY_REFERENCE) {
        return (detail_level){step_count, 2};
    }
    /* The light of a sooty plume depends on the fine eddies of its skin, so it keeps its detail. */
    const bool is_sooty = ew_plume_is_sooty(shape);
    const double turbulence_level =
        is_sooty ? 2 : ew_smoothstep(4.5, 7, pixel_radius) + ew_smoothstep(10, 16, pixel_radius);
    const bool is_low_lod = pixel_radius < MAX_LOW_LOD_RADIUS && shape->outline_margin <= 0;
    const double fraction =
        ew_clamp(sqrt(pixel_radius / 26) - 0.15, is_sooty ? 0.6 : 0.17, 1) * (is_low_lod ? 0.7 : 1);
    /* The two quality levels below `balanced` allow no eddies, and only the large ones. */
    return (detail_level){step_count * fraction, ew_min(turbulence_level, context->quality_level),
                          is_low_lod};
}

/* Returns the clip plane in plume space. Without a wall, it clips nothing. */
static ew_vec4f get_wall_plane(const ew_plume_snapshot_item *plume) {
    const ew_vec3 *axes = plume->transform.axes;
    const ew_vec3 normal = plume->wall.normal;
    const double cosine = ew_dot(normal, axes[0]);
    return isinf(plume->wall.distance)
               ? (ew_vec4f){0, 0, 0, 1e17F}
               : ew_to_vec4f((ew_vec3){cosine, ew_dot(normal, axes[1]), ew_dot(normal, axes[2])},
                             -cosine * plume->wall.distance / plume->radius);
}

/* Converts a plume's `instance` and `volume` to those of its wall jet. Returns false if there is
 * none. */
static bool set_up_wall_jet(const ew_plume_snapshot_item *plume, const ew_plume_shape *shape,
                            const ew_view_context *context, ew_plume_instance *instance,
                            ew_volume *volume) {
    const ew_view_camera *camera = &context->camera;
    const double x = plume->wall.distance / plume->radius;
    if (x >= shape->length) {
        return false;
    }
    const ew_vec3 normal = plume->wall.normal;
    const ew_vec3 tangent = ew_perpendicular(normal, plume->transform.axes[1]);
    const ew_vec3 axes[] = {normal, tangent, ew_cross(normal, tangent)};
    const ew_vec3 origin =
        ew_to_view_point(camera, ew_vec3_mul_add(plume->transform.position,
                                                 plume->transform.axes[0], plume->wall.distance));
    const double impact_radius = ew_plume_get_spread_radius(shape, x);
    const double radius = ew_plume_get_wall_jet_radius(shape, x);
    const double thickness = EW_WALL_JET_THICKNESS * impact_radius + EW_WALL_JET_SLOPE * radius;
    const double pixel_thickness =
        thickness * plume->radius /
        ew_camera_get_pixel_size(camera, origin.z - radius * plume->radius);
    const detail_level lod = select_lod(shape, context, pixel_thickness);
    instance->to_x =
        ew_make_transform_row(ew_to_view_direction(camera, axes[0]), origin, plume->radius);
    instance->to_y =
        ew_make_transform_row(ew_to_view_direction(camera, axes[1]), origin, plume->radius);
    instance->to_z =
        ew_make_transform_row(ew_to_view_direction(camera, axes[2]), origin, plume->radius);
    instance->wall =
        (ew_vec4f){(float)ew_dot(plume->transform.axes[0], axes[1]),
                   (float)ew_dot(plume->transform.axes[0], axes[2]), (float)x, (float)radius};
    instance->march_mode = EW_MARCH_WALL_JET;
    instance->step_count = (float)lod.step_count;
    instance->turbulence_level = (float)lod.turbulence_level;
    volume->start = origin;
    volume->axis = ew_to_view_direction(camera, normal);
    volume->length = thickness * plume->radius;
    volume->start_radius = volume->end_radius = radius * plume->radius;
    volume->min_feature_size = 0.5 * impact_radius * plume->radius;
    ew_plume_set_up_impostor(shape, context, pixel_thickness / 2, instance, volume);
    return true;
}

static void set_up_plume(const ew_plume_snapshot_item *plume, const ew_plume_shape *shape,
                         const ew_view_context *context, ew_plume_instance *instance,
                         ew_volume *volume) {
    const ew_view_camera *camera = &context->camera;
    const ew_vec3 origin = ew_to_view_point(camera, plume->transform.position);
    const ew_vec3 axis = ew_to_view_direction(camera, plume->transform.axes[0]);
    const double length = shape->length * plume->radius;
    const double pixel_size =
        ew_camera_get_pixel_size(camera, origin.z + ew_min(axis.z * length, 0));
    const ew_vec4f cones = shape->cones;
    const bool is_first_tighter = 2 * (cones.x - cones.z) < (cones.w - cones.y) * shape->length;
    const double start_radius = (is_first_tighter ? cones.x : cones.z) * plume->radius;
    const double end_radius = start_radius + (is_first_tighter ? cones.y : cones.w) * length;
    const double pixel_radius = (start_radius + end_radius) / 2 / pixel_size;
    const detail_level lod = select_lod(shape, context, pixel_radius);
    *instance = (ew_plume_instance){
        .to_x = ew_make_transform_row(axis, origin, plume->radius),
        .to_y = ew_make_transform_row(ew_to_view_direction(camera, plume->transform.axes[1]),
                                      origin, plume->radius),
        .to_z = ew_make_transform_row(ew_to_view_direction(camera, plume->transform.axes[2]),
                                      origin, plume->radius),
        .wall = get_wall_plane(plume),
        .march_mode = lod.is_low_lod ? EW_MARCH_LOW_LOD : EW_MARCH_FULL,
        .step_count = (float)lod.step_count,
        .turbulence_level = (float)lod.turbulence_level,
        .units_per_meter = (float)(1 / plume->radius),
    };
    set_animation(plume, instance);
    *volume = (ew_volume){
        .start = origin,
        .axis = axis,
        .length = length,
        .start_radius = start_radius,
        .end_radius = end_radius,
        .min_feature_size = shape->lip * plume->radius * 0.8,
        .has_opacity = shape->extinction > 0,
    };
    /* A fan and a sooty plume are bright in only a narrow part of their bounds. */
    const double core_radius =
        pixel_radius / (1 + 2.5 * shape->fan * shape->fan_falloff + 0.8 * ew_plume_is_sooty(shape));
    ew_plume_set_up_impostor(shape, context, core_radius, instance, volume);
}

/* The instance is kept only if `volume` is within the frustum. */
static ew_result add_volume(ew_plume_renderer_state *renderer, const ew_view_context *context,
                            const ew_plume_snapshot_item *plume, const ew_plume_instance *instance,
                            ew_volume volume, ew_volume_bins *bins, ew_error *error) {
    volume.index = (uint32_t)renderer->instances.count;
    EW_TRY(EW_RESERVE(&context->gpu->allocator, &renderer->instances, volume.index + 1, error));
    const size_t old_count = bins->volumes.count;
    EW_TRY(ew_volume_bins_add(bins, &volume, error));
    if (bins->volumes.count == old_count) {
        return EW_OK;
    }
    renderer->instances.items[renderer->instances.count++] = *instance;
    renderer->impostors.is_required |= instance->impostor_weight > 0;
    return context->view->motion ? ew_volume_bins_set_motion(bins, volume.index, &plume->transform,
                                                             &plume->previous_transform, error)
                                 : EW_OK;
}

/* Adds the outline of the last instance, which is of `plume`, if it is an opaque impostor. */
static ew_result add_outline(ew_plume_renderer_state *renderer, const ew_view_context *context,
                             const ew_plume_snapshot_item *plume, const ew_plume_shape *shape,
                             ew_error *error) {
    const uint32_t index = (uint32_t)renderer->instances.count - 1;
    if (renderer->instances.items[index].impostor_weight == 0 || !ew_plume_is_sooty(shape)) {
        return EW_OK;
    }
    const ew_view_camera *camera = &context->camera;
    EW_TRY(EW_RESERVE(&context->gpu->allocator, &renderer->outlines, renderer->outlines.count + 1,
                      error));
    ew_plume_outline *outline = &renderer->outlines.items[renderer->outlines.count++];
    *outline = ew_plume_compute_outline(
        shape, camera, ew_to_view_point(camera, plume->transform.position),
        ew_to_view_direction(camera, plume->transform.axes[0]), plume->radius);
    outline->instance_index = index;
    return EW_OK;
}

static ew_result cull_plumes(void *state, const void *snapshot, const ew_view_context *context,
                             ew_visible_set *visible, ew_error *error) {
    ew_plume_renderer_state *renderer = state;
    renderer->snapshot = snapshot;
    renderer->instances.count = renderer->outlines.count = 0;
    renderer->impostors.is_required = false;
    const size_t plume_count =
        ew_debug_shows_plumes(context->view->debug) ? renderer->snapshot->plumes.count : 0;
    for (size_t i = 0; i < plume_count; i++) {
        const ew_plume_snapshot_item *plume = &renderer->snapshot->plumes.items[i];
        const ew_plume_shape *shape = &renderer->snapshot->shapes.items[i];
        ew_plume_instance instance;
        ew_volume volume;
        set_up_plume(plume, shape, context, &instance, &volume);
        instance.shape_index = (uint32_t)i;
        const size_t old_count = renderer->instances.count;
        EW_TRY(add_volume(renderer, context, plume, &instance, volume, visible->volumes, error));
        EW_TRY(renderer->instances.count > old_count
                   ? add_outline(renderer, context, plume, shape, error)
                   : EW_OK);
        if (set_up_wall_jet(plume, shape, context, &instance, &volume)) {
            EW_TRY(
                add_volume(renderer, context, plume, &instance, volume, visible->volumes, error));
        }
    }
    ew_plume_resolve_occlusion(renderer->outlines.items, renderer->outlines.count,
                               renderer->instances.items);
    visible->record.plumes = (uint32_t)renderer->instances.count;
    return EW_OK;
}

static ew_result prepare_kernel(void *state, const ew_view_context *context,
                                const ew_render_plan *plan, ew_error *error) {
    ew_plume_impostors *impostors = &((ew_plume_renderer_state *)state)->impostors;
    return plan->is_warm_up || impostors->is_required
               ? ew_plume_impostors_prepare(impostors, context, error)
               : EW_OK;
}

static ew_bindings record_prepass(void *state, ew_effect_encoder target) {
    ew_plume_renderer_state *renderer = state;
    if (renderer->instances.count == 0) {
        return (ew_bindings){};
    }
    const ew_bytes instances = EW_BYTES_OF(renderer->instances);
    ew_encoder_upload(target.encoder, target.buffers, "emberwake plume instances", instances);
    const ew_bindings records = {
        {EW_BIND_RANGE(EW_PLUME_INSTANCES_BINDING, *target.buffers, instances.size),
         EW_BIND_BUFFER(EW_PLUME_SHAPES_BINDING, renderer->snapshot->buffer)}};
    const WGPUBindGroupEntry impostors = ew_plume_impostors_record(
        &renderer->impostors, target.encoder, &records, renderer->instances.count);
    return ew_bindings_join(&records, &(ew_bindings){{impostors}});
}

static ew_result collect_lights(void *snapshot, ew_light_list *lights, ew_error *error) {
    return ew_plume_collect_lights(snapshot, lights, error);
}

static void free_state(void *state, const ew_allocator *allocator) {
    ew_plume_renderer_state *renderer = state;
    ew_free(allocator, renderer->instances.items);
    ew_free(allocator, renderer->outlines.items);
    ew_texture_free(&renderer->impostors.columns);
}

const ew_effect_renderer ew_plume_renderer = {
    .state_size = sizeof(ew_plume_renderer_state),
    .volumes = {.name = "plume",
                .source = &ew_effects_plume_shaders_volume_wgsl,
                .binding_count = EW_PLUME_BINDING_COUNT,
                .uses_noise = true},
    .collect_lights = collect_lights,
    .cull = cull_plumes,
    .prepare = prepare_kernel,
    .record_prepass = record_prepass,
    .free_state = free_state,
};
