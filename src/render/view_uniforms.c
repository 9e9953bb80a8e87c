#include "render/view_uniforms.h"

#include "core/math.h"
#include "render/bindings.h"
#include "render/debug_view.h"
#include "render/fog/fog.h"
#include "render/lighting/lighting.h"
#include "render/lighting/shadow_maps.h"
#include "render/transparency/transparency.h"

EW_SHADER_HEADER(ew_render_hook_inputs_h, EW_WGSL_ARRAY(HookInputValues));
EW_SHADER_HEADER(ew_render_bindings_h, EW_WGSL_U32(FIRST_EFFECT_BINDING),
                 EW_RENDER_BINDINGS(EW_WGSL_BINDING));
EW_SHADER_HEADER(ew_render_view_uniforms_h, EW_WGSL_ARRAY(PointLights), EW_WGSL_ARRAY(FirstVolumes),
                 EW_WGSL_ARRAY(Harmonics), EW_WGSL_ARRAY(HarmonicGradients),
                 EW_WGSL_STRUCT(ShadowMap, EW_SHADOW_UNIFORMS),
                 {"alias ShadowMaps=array<ShadowMap,", ">;", EW_SHADER_VALUE_INTEGER,
                  EW_MAX_SHADOW_MAPS},
                 EW_WGSL_STRUCT(View, EW_VIEW_UNIFORMS), EW_WGSL_U32(QUALITY_BUDGETED),
                 EW_WGSL_U32(QUALITY_BALANCED), EW_WGSL_U32(QUALITY_REFERENCE),
                 EW_WGSL_U32(DEBUG_FLAME), EW_WGSL_U32(DEBUG_SHOCK), EW_WGSL_U32(DEBUG_ITERATIONS),
                 EW_WGSL_U32(DEBUG_OVERDRAW), EW_WGSL_U32(DEBUG_SHELL), EW_WGSL_U32(DEBUG_WAKE),
                 EW_WGSL_U32(DEBUG_FLOW), EW_WGSL_U32(DEBUG_AGE), EW_WGSL_U32(DEBUG_VELOCITY),
                 EW_WGSL_U32(DEBUG_SOFT_DEPTH));

/* Each column is the image of one axis of view space, or of its origin. */
static ew_mat4x4f compute_reprojection(const ew_view_camera *camera,
                                       const ew_view_camera *previous) {
    const ew_vec3 columns[] = {ew_to_view_direction(previous, camera->right),
                               ew_to_view_direction(previous, camera->up),
                               ew_to_view_direction(previous, camera->forward),
                               ew_to_view_point(previous, camera->position)};
    const ew_camera_axis *axes[] = {&previous->x, &previous->y};
    ew_mat4x4f map = {};
    for (size_t i = 0; i < EW_COUNT(columns); i++) {
        const double offsets[] = {columns[i].x, columns[i].y};
        for (size_t j = 0; j < EW_COUNT(axes); j++) {
            const double offset =
                axes[j]->origin_offset * (i == 3) + axes[j]->slope_offset * columns[i].z;
            map.at[4 * i + j] =
                (float)((offsets[j] - offset) / (axes[j]->origin_scale + axes[j]->slope_scale));
        }
        map.at[4 * i + 3] = (float)(previous->is_perspective ? columns[i].z : i == 3);
    }
    return map;
}

ew_camera_uniforms ew_compute_camera_uniforms(const ew_view_camera *camera) {
    const double *decode = camera->depth_decode;
    return (ew_camera_uniforms){
        {(float)camera->x.origin_scale, (float)camera->y.origin_scale,
         (float)camera->x.origin_offset, (float)camera->y.origin_offset},
        {(float)camera->x.slope_scale, (float)camera->y.slope_scale, (float)camera->x.slope_offset,
         (float)camera->y.slope_offset},
        {(float)decode[0], (float)decode[1], (float)decode[2], (float)decode[3]},
        {(float)camera->log_depth[0], (float)camera->log_depth[1], (float)camera->log_depth[2]},
    };
}

static void write_target(const ew_view_context *context, ew_view_uniforms *uniforms) {
    const ew_viewport *area = &context->view->viewport;
    ew_extent size = context->target_size;
    uniforms->viewport_origin = (ew_vec2f){(float)area->x, (float)area->y};
    if (ew_view_is_dithered(context)) {
        /* Rays ignore the stored depth, which has another resolution. The depth test applies it. */
        uniforms->depth_decode = (ew_vec4f){0, 1e30F, 0, 1};
        uniforms->log_depth = (ew_vec3f){};
        size = (ew_extent){area->width, area->height};
    }
    uniforms->target_texel = (ew_vec2f){1 / (float)size.width, 1 / (float)size.height};
}

static void write_camera(const ew_view_context *context, ew_view_uniforms *uniforms) {
    const ew_view_camera *camera = &context->camera;
    const float *projection = context->view->camera.projection;
    const float *view_matrix = context->view->camera.view;
    const ew_camera_uniforms rays = ew_compute_camera_uniforms(camera);
    uniforms->ray_origin = rays.ray_origin;
    uniforms->ray_slope = rays.ray_slope;
    uniforms->depth_decode = rays.depth_decode;
    uniforms->log_depth = uniforms->stored_log_depth = rays.log_depth;
    const double units_per_meter = 1 / context->frame->meters_per_unit;
    uniforms->units_per_meter = (float)units_per_meter;
    uniforms->camera_position = ew_to_vec3f(ew_vec3_scale(camera->position, units_per_meter));
    uniforms->near_plane = (float)camera->near_plane;
    uniforms->last_pixel = (ew_vec2f){(float)camera->width - 1, (float)camera->height - 1};
    uniforms->clip_per_pixel = (ew_vec2f){2 / (float)camera->width, -2 / (float)camera->height};
    uniforms->tile_column_count = (uint32_t)ew_divide_up(camera->width, EW_TILE_SIZE);
    uniforms->right = ew_to_vec3f(camera->right);
    uniforms->up = ew_to_vec3f(camera->up);
    uniforms->forward = ew_to_vec3f(camera->forward);
    uniforms->to_previous = compute_reprojection(camera, &context->previous_camera);
    const bool faces_negative_z =
        ew_dot(camera->forward, (ew_vec3){view_matrix[2], view_matrix[6], view_matrix[10]}) < 0;
    for (size_t i = 0; i < EW_COUNT(uniforms->projection.at); i++) {
        uniforms->projection.at[i] =
            i / 4 == 2 && faces_negative_z ? -projection[i] : projection[i];
    }
}

ew_view_uniforms ew_compute_view_uniforms(const ew_view_context *context,
                                          const ew_render_plan *plan,
                                          const ew_texture *tile_color) {
    const ew_view *view = context->view;
    const ew_quality_settings *quality = &context->quality_settings;
    ew_view_uniforms uniforms = {
        .tile_color_texel = {1 / fmaxf((float)tile_color->width, 1),
                             1 / fmaxf((float)tile_color->height, 1)},
        .shows_radiance = !context->is_shadow && ew_debug_shows_radiance(view->debug),
        .transparency_layer_count = ew_count_transparency_layers(context),
        .tolerance = (float)quality->tolerance,
        .sample_spacing_factor = (float)quality->sample_spacing_factor,
        .frame_interval = (float)context->frame->interval,
        .camera_displacement = ew_to_vec3f(ew_to_view_direction(
            &context->camera, ew_vec3_scale(view->camera.velocity, context->frame->interval))),
        .quality_level = (float)context->quality_level,
        .has_color = view->color != nullptr,
        .debug = view->debug < EW_DEBUG_HDR ? view->debug : EW_DEBUG_NONE,
        .tile_count = plan->tile_count,
        .slice_count = plan->has_opacity ? quality->slice_count : 1,
        .primitive_capacity = plan->primitive_capacity,
        .bin_item_capacity = plan->bin_item_capacity,
        .occluder_capacity = plan->occluder_capacity,
        .subdivision_count = plan->subdivision_count,
        .max_splat_area = plan->max_splat_area,
        .is_sorted = plan->is_sorted,
        .has_motion = view->motion != nullptr,
        .workgroups_per_tile = context->workgroups_per_tile,
        .clears_on_read = plan->splat_clear_mode == EW_CLEAR_ON_READ,
        .transmittance_map_id = plan->transmittance_map_id,
        .hook_inputs = context->frame->hook_inputs,
    };
    for (size_t i = 0; i < EW_COUNT(uniforms.first_volumes.at); i++) {
        const uint32_t *first = &plan->first_volumes[4 * i];
        uniforms.first_volumes.at[i] =
            (ew_vec4f){(float)first[0], (float)first[1], (float)first[2], (float)first[3]};
    }
    write_camera(context, &uniforms);
    write_target(context, &uniforms);
    ew_write_lighting_uniforms(context, plan, &uniforms);
    ew_write_shadow_uniforms(context, &uniforms);
    ew_write_fog_volume_uniforms(context, &uniforms);
    return uniforms;
}
