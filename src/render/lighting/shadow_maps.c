#include "render/lighting/shadow_maps.h"

#include "library_sources.h"
#include "render/bindings.h"
#include "render/view_validation.h"

#include <stdio.h>

static ew_result init_camera(const ew_view *view, const ew_shadow_map *map, const char *name,
                             ew_view_camera *camera, ew_error *error) {
    ew_extent size;
    ew_viewport area = map->viewport;
    EW_TRY(ew_host_image_check(map->depth, name, WGPUTextureUsage_TextureBinding,
                               (ew_subresource){map->layer}, &size, error));
    if (ew_texture_get_format_kind(map->depth) != EW_FORMAT_DEPTH ||
        wgpuTextureGetSampleCount(map->depth) > 1 || map->depth == view->depth) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "%s must have a depth format and one sample, and differ from view.depth",
                       name);
    }
    EW_TRY(ew_viewport_resolve(&area, size, name, error));
    return ew_view_camera_init(&map->camera, area.width, area.height, camera, error) == EW_OK
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID, "%s.%s", name, error->message);
}

ew_result ew_shadow_maps_init(ew_view_context *context, ew_error *error) {
    const ew_view *view = context->view;
    context->shadow_map_count = 0;
    for (uint32_t i = 0; i < EW_MAX_SHADOW_MAPS; i++) {
        if (!view->shadow_maps[i].depth) {
            continue;
        }
        char name[32];
        snprintf(name, sizeof name, "view.shadow_maps[%u]", i);
        if (context->shadow_map_count++ != i) {
            return EW_FAIL(error, EW_ERROR_INVALID, "%s follows one without a texture", name);
        }
        EW_TRY(init_camera(view, &view->shadow_maps[i], name, &context->shadow_cameras[i], error));
    }
    return EW_OK;
}

void ew_write_shadow_uniforms(const ew_view_context *context, ew_view_uniforms *uniforms) {
    const ew_view_camera *camera = &context->camera;
    uniforms->shadow_map_count = context->shadow_map_count;
    for (uint32_t i = 0; i < context->shadow_map_count; i++) {
        const ew_view_camera *light = &context->shadow_cameras[i];
        const ew_viewport *area = &context->view->shadow_maps[i].viewport;
        const ew_vec3 origin = ew_to_view_point(light, camera->position);
        const ew_camera_uniforms projection = ew_compute_camera_uniforms(light);
        uniforms->shadow_maps.at[i] = (ew_shadow_uniforms){
            .x_row = ew_to_vec4f(ew_to_view_direction(camera, light->right), origin.x),
            .y_row = ew_to_vec4f(ew_to_view_direction(camera, light->up), origin.y),
            .depth_row = ew_to_vec4f(ew_to_view_direction(camera, light->forward), origin.z),
            .ray_origin = projection.ray_origin,
            .ray_slope = projection.ray_slope,
            .depth_decode = projection.depth_decode,
            .log_depth = projection.log_depth,
            .clear_depth = light->is_reversed_z ? 0 : 1,
            .viewport = {(float)area->x, (float)area->y, (float)light->width, (float)light->height},
            .depth_range = {(float)light->near_plane, (float)light->far_plane},
        };
    }
}

ew_bindings ew_create_shadow_bindings(const ew_view_context *context) {
    ew_bindings bindings = {};
    for (uint32_t i = 0; context->shadow_map_count > 0 && i < EW_MAX_SHADOW_MAPS; i++) {
        /* The shader declares every map, so those that are unused repeat the first. */
        const ew_shadow_map *map =
            &context->view->shadow_maps[i < context->shadow_map_count ? i : 0];
        bindings.items[i] = (WGPUBindGroupEntry)EW_BIND_VIEW(
            EW_SHADOW_MAP_0_BINDING + i,
            ew_texture_create_layer_view(map->depth, map->layer, WGPUTextureAspect_DepthOnly));
    }
    return bindings;
}
