#include "effects/reentry/renderer.h"

#include "effects/reentry/shock_map.h"
#include "library_sources.h"
#include "render/debug_view.h"

EW_SHADER_HEADER(ew_effects_reentry_layout_h, EW_WGSL_ARRAY(Impostors),
                 EW_WGSL_STRUCT(ReentryInstance, EW_REENTRY_INSTANCE),
                 EW_WGSL_STRUCT(ReentryPart, EW_REENTRY_PART), EW_WGSL_U32(IMPOSTOR_COUNT),
                 EW_WGSL_U32(VOLUMES_PER_REENTRY), EW_WGSL_U32(PART_WORKGROUP_SIZE),
                 EW_WGSL_U32(WORKGROUPS_PER_PART), EW_WGSL_U32(IMPOSTOR_WORKGROUP_SIZE),
                 EW_WGSL_U32(SHOCK_MAP_ALIGNMENT), EW_WGSL_U32(MAX_EMBERS),
                 EW_WGSL_U32(HULL_COORDINATE_BITS), EW_WGSL_U32(MAX_HULL_COORDINATE),
                 EW_WGSL_FLOAT(SHEATH_FLARE), EW_WGSL_FLOAT(SHOCK_MAP_MARGIN),
                 EW_WGSL_FLOAT(SHEATH_LEAD), EW_WGSL_FLOAT(WAKE_START_RADIUS),
                 EW_WGSL_FLOAT(WAKE_END_RADIUS), EW_WGSL_FLOAT(EMBER_CYCLE),
                 EW_WGSL_FLOAT(SHOCK_MAP_SIGMA),
                 EW_REENTRY_KERNEL_BINDINGS(EW_WGSL_BINDING)
                     EW_REENTRY_VOLUME_BINDINGS(EW_WGSL_BINDING));

/* A shock map's texel is no smaller than this many pixels, unless that exceeds this fraction of the
 * equivalent radius. */
static constexpr double MIN_TEXEL_SIZE = 1.5;
static constexpr double MAX_TEXEL_FRACTION = 0.08;
/* The equivalent radii, in pixels, between which the impostors cross-fade to the volumes. */
static constexpr double IMPOSTOR_RADIUS = 2.5;
static constexpr double VOLUME_RADIUS = 5;
/* The wall needs more pixels, because its normals come from the host's depth. */
static constexpr double WALL_RADIUS_FACTOR = 2;
/* The rays that each invocation traces for an impostor, and for those of all re-entries together.
 */
static constexpr double MAX_IMPOSTOR_RAYS = 8;
static constexpr double IMPOSTOR_RAY_BUDGET = 128;

static constexpr double MIN_EMBER_FRACTION = 0.25;

/* All but the storage of `maps` is of the current view. */
typedef struct reentry_renderer {
    const ew_reentry_snapshot *snapshot;
    EW_ARRAY(ew_reentry_instance) instances;
    EW_ARRAY(ew_reentry_part) parts;
    bool has_maps, has_impostors, has_primitives;
    ew_shock_maps maps;
    ew_bindings records; /* The instances, the parts and the hull points. */
    ew_emit_kernel kernel;
    WGPUComputePipeline trace_impostors;
} reentry_renderer;

/* The texel size is continuous in every input, to avoid popping. `pixel_size` is in flow space. */
static void set_map_resolution(ew_reentry_instance *instance,
                               const ew_reentry_snapshot_item *reentry, double pixel_size,
                               uint32_t max_map_size) {
    const double extent = instance->radius + EW_SHEATH_FLARE * instance->equivalent_radius;
    const double texel_size = ew_max(
        ew_max(extent / (max_map_size / 2.0 - EW_SHOCK_MAP_MARGIN), reentry->spacing),
        ew_min(MIN_TEXEL_SIZE * pixel_size, MAX_TEXEL_FRACTION * instance->equivalent_radius));
    instance->texel_size = (float)texel_size;
    instance->map_size = (uint32_t)ew_round_up(
        (size_t)(2 * (extent / texel_size + EW_SHOCK_MAP_MARGIN) + 0.5), EW_SHOCK_MAP_ALIGNMENT);
    const double radius = instance->equivalent_radius;
    const double standoff = ew_clamp(reentry->standoff, 0.035 * radius, 0.12 * radius);
    const double thickness =
        ew_max(standoff, ew_max(1.5 * texel_size, instance->volume_gain > 0 ? pixel_size : 0));
    instance->layer_thickness = (float)thickness;
    instance->layer_gain = (float)(sqrt(standoff / radius) / thickness);
    instance->sheath_gain = (float)pow((radius + standoff) / (radius + thickness), 1.3);
}

static ew_result add_volumes(ew_volume_bins *bins, const ew_view_context *context,
                             const ew_reentry_snapshot_item *reentry,
                             const ew_reentry_instance *instance, uint32_t first_index,
                             ew_error *error) {
    const bool has_wake = reentry->has_gas && context->quality_level > EW_QUALITY_MINIMUM;
    const ew_vec3 origin = ew_to_view_point(&context->camera, reentry->transform.position);
    const ew_vec3 axis = ew_to_view_direction(&context->camera, reentry->transform.axes[0]);
    const double unit = instance->unit_length;
    const double lead = EW_SHEATH_LEAD * instance->layer_thickness;
    const double radius = unit * (instance->radius + EW_SHEATH_FLARE * instance->equivalent_radius +
                                  EW_SHOCK_MAP_MARGIN * instance->texel_size);
    const double equivalent_radius = unit * instance->equivalent_radius;
    const double spacing =
        context->quality_level > EW_QUALITY_BUDGETED ? equivalent_radius / 38 : 0;
    const ew_volume volumes[EW_VOLUMES_PER_REENTRY] = {
        {ew_vec3_mul_add(origin, axis, -unit * lead), axis,
         unit * (lead + instance->length + (reentry->has_gas ? instance->streamer_length : lead)),
         radius, radius, .min_feature_size = 0.25 * equivalent_radius, .index = first_index,
         .max_sample_spacing = spacing},
        {ew_vec3_mul_add(origin, axis, unit * instance->length), axis, unit * instance->wake_length,
         EW_WAKE_START_RADIUS * equivalent_radius, EW_WAKE_END_RADIUS * equivalent_radius,
         .min_feature_size = 0.5 * equivalent_radius, .index = first_index + 1,
         .max_sample_spacing = 1.6 * spacing},
    };
    for (size_t i = 0; i <= has_wake; i++) {
        EW_TRY(ew_volume_bins_add(bins, &volumes[i], error));
        EW_TRY(context->view->motion
                   ? ew_volume_bins_set_motion(bins, volumes[i].index, &reentry->transform,
                                               &reentry->previous_transform, error)
                   : EW_OK);
    }
    return EW_OK;
}

/* Each part uses its coarsest level of points that leaves no hole in the map. Returns the total
 * ember count. */
static size_t add_parts(reentry_renderer *renderer, const ew_reentry_snapshot_item *reentry,
                        const ew_reentry_instance *instance, double ember_fraction) {
    size_t ember_count = 0;
    for (size_t i = 0; i < reentry->part_count; i++) {
        const ew_reentry_snapshot_part *source =
            &renderer->snapshot->parts.items[reentry->first_part + i];
        const size_t level = (size_t)ew_clamp(log2(instance->texel_size / source->spacing + 1e-9),
                                              0, EW_HULL_LEVELS - 1);
        ew_reentry_part part = source->part;
        part.first_point = source->level_starts[level];
        part.point_count =
            instance->map_size > 0 ? source->level_starts[level + 1] - part.first_point : 0;
        part.ember_count *= (float)ember_fraction;
        part.instance_index = (uint32_t)renderer->instances.count;
        ember_count += (size_t)ceilf(part.ember_count);
        renderer->parts.items[renderer->parts.count++] = part;
    }
    return ember_count;
}

/* Divides the light between the volumes and the impostors. Returns the volumes' share. */
static double set_gains(ew_reentry_instance *instance, const ew_reentry_snapshot_item *reentry,
                        double pixel_radius, size_t reentry_count) {
    const double volume_weight = ew_smoothstep(IMPOSTOR_RADIUS, VOLUME_RADIUS, pixel_radius);
    const double wall_weight =
        ew_smoothstep(IMPOSTOR_RADIUS, VOLUME_RADIUS, pixel_radius / WALL_RADIUS_FACTOR);
    const double gain = ew_get_distant_gain(pixel_radius, reentry->distant_gain);
    const double ray_count =
        ew_clamp(IMPOSTOR_RAY_BUDGET / (double)reentry_count, 1, MAX_IMPOSTOR_RAYS);
    instance->volume_gain = (float)(volume_weight * gain);
    instance->impostor_gain = (float)((1 - volume_weight) * gain);
    instance->wall_weight = (float)wall_weight;
    instance->wall_impostor_gain = (float)((1 - volume_weight * wall_weight) * gain);
    instance->impostor_ray_count = wall_weight < 1 ? (uint32_t)ray_count : 0;
    return volume_weight;
}

static ew_result cull_reentry(reentry_renderer *renderer, const ew_view_context *context,
                              const ew_reentry_snapshot_item *reentry, ew_visible_set *visible,
                              ew_error *error) {
    const ew_view_camera *camera = &context->camera;
    ew_reentry_instance instance = reentry->instance;
    const ew_vec3 origin = ew_to_view_point(camera, reentry->transform.position);
    const ew_vec3 axis = ew_to_view_direction(camera, reentry->transform.axes[0]);
    const double length =
        instance.unit_length *
        (instance.length + ew_max(instance.wake_length, instance.streamer_length));
    if (!ew_camera_is_sphere_visible(camera, ew_vec3_mul_add(origin, axis, length / 2),
                                     0.55 * length + 3 * instance.unit_length)) {
        return EW_OK;
    }
    const double pixel_size = ew_camera_get_pixel_size(camera, origin.z) / instance.unit_length;
    instance.to_x = ew_make_transform_row(axis, origin, instance.unit_length);
    instance.to_y = ew_make_transform_row(ew_to_view_direction(camera, reentry->transform.axes[1]),
                                          origin, instance.unit_length);
    instance.to_z = ew_make_transform_row(ew_to_view_direction(camera, reentry->transform.axes[2]),
                                          origin, instance.unit_length);
    instance.origin = ew_to_vec3f(origin);
    instance.is_camera_near = camera->is_perspective && instance.to_x.w > 0 &&
                              instance.to_x.w < instance.length &&
                              hypotf(instance.to_y.w, instance.to_z.w) < instance.radius;
    instance.displacement = ew_to_vec3f(ew_to_view_direction(
        camera, ew_vec3_sub(reentry->transform.position, reentry->previous_transform.position)));
    /* The nearer end sets the size, because from behind the wake is near while the hull is far. */
    const double pixel_radius =
        instance.equivalent_radius * instance.unit_length /
        ew_camera_get_pixel_size(camera, origin.z + ew_min(axis.z * length, 0));
    const size_t reentry_count = renderer->snapshot->reentries.count;
    const double volume_weight = set_gains(&instance, reentry, pixel_radius, reentry_count);
    /* The shock layer of a hull that is not round has folds, which need shorter steps. */
    const double irregularity =
        ew_smoothstep(1.12, 1.28, instance.radius / instance.equivalent_radius);
    instance.step_scale =
        (float)(ew_min(1 / context->quality_settings.step_factor, 1.25) * (1 - 0.2 * irregularity));
    const bool is_flow_view = context->view->debug == EW_DEBUG_FLOW;
    instance.impostor_ray_count *= ew_debug_shows_radiance(context->view->debug);
    ew_volume_bins *bins = visible->volumes;
    const size_t old_count = bins->volumes.count;
    set_map_resolution(&instance, reentry, instance.is_camera_near ? 0 : pixel_size,
                       ew_shock_maps_get_max_size(reentry_count));
    if (instance.volume_gain > 0 && !is_flow_view) {
        EW_TRY(add_volumes(bins, context, reentry, &instance,
                           EW_VOLUMES_PER_REENTRY * (uint32_t)renderer->instances.count, error));
    }
    instance.map_size *= bins->volumes.count > old_count || instance.impostor_ray_count > 0;
    if (instance.map_size > 0) {
        ew_shock_maps_add(&renderer->maps, &instance);
    }
    /* A few brighter embers stand for all those of a distant hull. */
    const double distant_fraction = ew_mix(MIN_EMBER_FRACTION, 1, volume_weight);
    const double ember_fraction = distant_fraction * ew_min(context->quality_level / 2, 1);
    /* Without a gain, the embers would be invisible long before the hull is. */
    instance.ember_radiance *=
        (float)(ew_clamp(60 * pixel_size, 1, ew_min(6, reentry->distant_gain)) / distant_fraction);
    size_t sprite_count = add_parts(renderer, reentry, &instance, ember_fraction);
    if (!ew_debug_shows_radiance(context->view->debug)) {
        sprite_count = 0;
    }
    renderer->instances.items[renderer->instances.count++] = instance;
    renderer->has_maps |= instance.map_size > 0;
    renderer->has_impostors |= instance.impostor_ray_count > 0;
    renderer->has_primitives |= sprite_count > 0 || instance.impostor_ray_count > 0 || is_flow_view;
    visible->primitives.sprite_count += is_flow_view ? 2 : 0;
    visible->primitives.sprite_count += instance.impostor_ray_count > 0 ? EW_IMPOSTOR_COUNT : 0;
    visible->primitives.splattable_count += sprite_count;
    visible->record.reentries++;
    return EW_OK;
}

static ew_result cull_reentries(void *state, const void *snapshot, const ew_view_context *context,
                                ew_visible_set *visible, ew_error *error) {
    reentry_renderer *renderer = state;
    const ew_allocator *allocator = &context->gpu->allocator;
    renderer->snapshot = snapshot;
    renderer->instances.count = renderer->parts.count = 0;
    renderer->has_maps = renderer->has_impostors = renderer->has_primitives = false;
    renderer->maps.layout = (ew_shock_map_layout){};
    const size_t reentry_count = ew_debug_shows_plasma(context->view->debug) && !context->is_shadow
                                     ? renderer->snapshot->reentries.count
                                     : 0;
    EW_TRY(EW_RESERVE(allocator, &renderer->instances, reentry_count, error));
    EW_TRY(EW_RESERVE(allocator, &renderer->parts, renderer->snapshot->parts.count, error));
    for (size_t i = 0; i < reentry_count; i++) {
        EW_TRY(cull_reentry(renderer, context, &renderer->snapshot->reentries.items[i], visible,
                            error));
    }
    return EW_OK;
}

static ew_result prepare_kernels(void *state, const ew_view_context *context,
                                 const ew_render_plan *plan, ew_error *error) {
    reentry_renderer *renderer = state;
    EW_TRY(plan->is_warm_up || renderer->has_maps
               ? ew_shock_maps_prepare(&renderer->maps, context->pipelines, error)
               : EW_OK);
    const ew_shader impostors = {&ew_effects_reentry_shaders_impostor_trace_wgsl};
    EW_TRY(plan->is_warm_up || renderer->has_impostors
               ? ew_pipeline_cache_get_compute(context->pipelines, &impostors, "trace_impostors",
                                               nullptr, &renderer->trace_impostors, error)
               : EW_OK);
    return plan->is_warm_up || renderer->has_primitives
               ? ew_emit_kernel_prepare(
                     &renderer->kernel, context, plan, &ew_effects_reentry_shaders_embers_wgsl,
                     context->view->debug == EW_DEBUG_FLOW ? "emit_flow_markers" : "emit_embers",
                     true, error)
               : EW_OK;
}

static ew_bindings record_prepass(void *state, ew_effect_encoder target) {
    reentry_renderer *renderer = state;
    if (!renderer->has_maps && !renderer->has_primitives) {
        return (ew_bindings){};
    }
    ew_buffer *instance_buffer = &target.buffers[0];
    ew_buffer *part_buffer = &target.buffers[1];
    const ew_bytes parts = EW_BYTES_OF(renderer->parts);
    ew_encoder_upload(target.encoder, instance_buffer, "emberwake re-entries",
                      EW_BYTES_OF(renderer->instances));
    ew_encoder_upload(target.encoder, part_buffer, "emberwake parts", parts);
    renderer->records =
        (ew_bindings){{EW_BIND_BUFFER(EW_REENTRIES_BINDING, *instance_buffer),
                       EW_BIND_RANGE(EW_PARTS_BINDING, *part_buffer, parts.size),
                       EW_BIND_BUFFER(EW_HULL_POINTS_BINDING, renderer->snapshot->points)}};
    if (!renderer->has_maps) {
        return (ew_bindings){};
    }
    ew_shock_maps_record(&renderer->maps, target.encoder, &renderer->records,
                         renderer->instances.count, renderer->parts.count);
    const ew_bindings bindings = {
        {EW_BIND_BUFFER(EW_VOLUME_REENTRIES_BINDING, *instance_buffer),
         EW_BIND_VIEW(EW_SHOCK_ATLAS_BINDING, renderer->maps.atlas.view),
         EW_BIND_SAMPLER(EW_SHOCK_SAMPLER_BINDING, target.encoder->context->gpu->clamp_sampler)}};
    if (renderer->has_impostors) {
        ew_encoder_trace_impostors(target.encoder, renderer->trace_impostors, &bindings,
                                   renderer->instances.count);
    }
    return bindings;
}

static void emit_primitives(void *state, ew_effect_encoder target, const ew_emit_pass *pass) {
    const reentry_renderer *renderer = state;
    if (renderer->has_primitives) {
        ew_emit_kernel_dispatch(&renderer->kernel, target.encoder, pass, &renderer->records,
                                renderer->parts.count * EW_WORKGROUPS_PER_PART);
    }
}

static ew_result collect_lights(void *snapshot, ew_light_list *lights, ew_error *error) {
    return ew_reentry_collect_lights(snapshot, lights, error);
}

static void free_state(void *state, const ew_allocator *allocator) {
    reentry_renderer *renderer = state;
    ew_free(allocator, renderer->instances.items);
    ew_free(allocator, renderer->parts.items);
    ew_shock_maps_free(&renderer->maps);
}

const ew_effect_renderer ew_reentry_renderer = {
    .state_size = sizeof(reentry_renderer),
    .volumes = {.name = "reentry",
                .source = &ew_effects_reentry_shaders_volume_wgsl,
                .binding_count = EW_REENTRY_VOLUME_BINDING_COUNT,
                .uses_noise = true},
    .collect_lights = collect_lights,
    .cull = cull_reentries,
    .prepare = prepare_kernels,
    .record_prepass = record_prepass,
    .emit_primitives = emit_primitives,
    .free_state = free_state,
};
