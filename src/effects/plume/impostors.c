#include "effects/plume/impostors.h"

#include "library_sources.h"

/* The radii, in pixels, between which an impostor cross-fades to the marched volume. */
static constexpr double IMPOSTOR_RADIUS = 2;
static constexpr double MARCHED_RADIUS = 3;
/* In pixels: the extent of the filter in impostor_sample.wgsl. */
static constexpr double FILTER_RADIUS = 1.55;

/* The rays in a column. The light of a thin, smooth jet is nearly linear in its density. */
enum {
    SMOOTH_RAY_COUNT = 4,
    DETAILED_RAY_COUNT = 16,
};

/* Returns the direction from the camera to `point`, in the form that impostor.wgsl describes. */
static ew_vec4f get_impostor_view(const ew_plume_instance *instance, const ew_view_camera *camera,
                                  ew_vec3 point) {
    const ew_vec3 direction = camera->is_perspective ? point : (ew_vec3){0, 0, 1};
    const ew_vec4f rows[] = {instance->to_x, instance->to_y, instance->to_z};
    double local[EW_COUNT(rows)];
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        local[i] = ew_dot((ew_vec3){rows[i].x, rows[i].y, rows[i].z}, direction);
    }
    const ew_vec3 unit = ew_normalize((ew_vec3){local[0], local[1], local[2]});
    const double sine = sqrt(unit.y * unit.y + unit.z * unit.z);
    return sine > 1e-6 ? ew_to_vec4f((ew_vec3){unit.x, sine, unit.y / sine}, unit.z / sine)
                       : (ew_vec4f){(float)unit.x, 0, 1, 0};
}

static void pad_volume(ew_volume *volume, double padding) {
    volume->start = ew_vec3_mul_add(volume->start, volume->axis, -padding);
    volume->length += 2 * padding;
    volume->start_radius += padding;
    volume->end_radius +=
        padding * (1 + fabs(volume->end_radius - volume->start_radius) / volume->length);
}

void ew_plume_set_up_impostor(const ew_plume_shape *shape, const ew_view_context *context,
                              double pixel_radius, ew_plume_instance *instance, ew_volume *volume) {
    instance->impostor_weight =
        (float)(1 - ew_smoothstep(IMPOSTOR_RADIUS, MARCHED_RADIUS, pixel_radius));
    if (instance->impostor_weight == 0) {
        return;
    }
    const bool is_wall_jet = instance->march_mode == EW_MARCH_WALL_JET;
    const bool is_reference = context->view->quality == EW_QUALITY_REFERENCE;
    const bool is_detailed = is_wall_jet || shape->fan > 0.1 || ew_plume_is_sooty(shape);
    const double length = volume->length * instance->units_per_meter;
    const ew_vec3 center = ew_vec3_mul_add(volume->start, volume->axis, volume->length / 2);
    const double pixel_size = ew_camera_get_pixel_size(&context->camera, center.z);
    const bool is_short = !is_detailed && !is_reference && volume->length < 16 * pixel_size;
    instance->impostor_ray_count =
        (float)(is_detailed ? DETAILED_RAY_COUNT : SMOOTH_RAY_COUNT) * (is_reference ? 4.0F : 1.0F);
    instance->impostor_column_count = EW_MAX_IMPOSTOR_COLUMNS / (is_short ? 2 : 1) - 1;
    instance->impostor_turbulence_level = is_detailed ? 2 : 0;
    instance->impostor_gain = 1;
    instance->impostor_view = get_impostor_view(instance, &context->camera, center);
    instance->impostor_bounds =
        ew_to_vec3f((ew_vec3){length, volume->start_radius * instance->units_per_meter,
                              (volume->end_radius - volume->start_radius) / volume->length});
    instance->impostor_focus =
        is_wall_jet ? instance->impostor_bounds.y / 4 : (float)ew_mix(length / 4, 0.3, shape->fan);
    pad_volume(volume, FILTER_RADIUS * pixel_size);
    volume->min_feature_size = ew_min(volume->min_feature_size, pixel_size);
}

ew_result ew_plume_impostors_prepare(ew_plume_impostors *impostors, const ew_view_context *context,
                                     ew_error *error) {
    const ew_shader shader = {&ew_effects_plume_shaders_impostor_trace_wgsl};
    return ew_pipeline_cache_get_compute(context->pipelines, &shader, "trace_impostors", nullptr,
                                         &impostors->kernel, error);
}

WGPUBindGroupEntry ew_plume_impostors_record(ew_plume_impostors *impostors,
                                             ew_pass_encoder *encoder, const ew_bindings *records,
                                             size_t instance_count) {
    const ew_gpu *gpu = encoder->context->gpu;
    const ew_texture_desc desc = {
        .label = "emberwake plume impostors",
        .width = EW_MAX_IMPOSTOR_COLUMNS * EW_IMPOSTORS_PER_ROW,
        .height = (uint32_t)ew_round_up(
            impostors->is_required ? ew_divide_up(instance_count, EW_IMPOSTORS_PER_ROW) : 1, 16),
        .format = WGPUTextureFormat_RGBA32Uint,
        .usage = WGPUTextureUsage_StorageBinding | WGPUTextureUsage_TextureBinding,
    };
    ew_texture_reserve(gpu, &impostors->columns, desc);
    const WGPUBindGroupEntry columns =
        EW_BIND_VIEW(EW_PLUME_IMPOSTORS_BINDING, impostors->columns.view);
    if (impostors->is_required) {
        const ew_bindings bindings = ew_bindings_join(records, &(ew_bindings){{columns}});
        ew_encoder_trace_impostors(encoder, impostors->kernel, &bindings, instance_count);
    }
    return columns;
}
