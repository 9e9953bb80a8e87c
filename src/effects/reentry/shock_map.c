#include "effects/reentry/shock_map.h"

#include "library_sources.h"

enum {
    ATLAS_WIDTH = 1024,
    MAX_TEXEL_COUNT = 2 << 20,
};

uint32_t ew_shock_maps_get_max_size(size_t map_count) {
    const double size =
        ew_min(sqrt(MAX_TEXEL_COUNT / ew_max((double)map_count, 1)), EW_MAX_SHOCK_MAP_SIZE);
    return (uint32_t)size / EW_SHOCK_MAP_ALIGNMENT * EW_SHOCK_MAP_ALIGNMENT;
}

void ew_shock_maps_add(ew_shock_maps *maps, ew_reentry_instance *instance) {
    ew_shock_map_layout *layout = &maps->layout;
    const uint32_t size = instance->map_size;
    const size_t shelf = size / EW_SHOCK_MAP_ALIGNMENT - 1;
    if (layout->shelves[shelf].x == 0 || layout->shelves[shelf].x + size > ATLAS_WIDTH) {
        layout->shelves[shelf].x = 0;
        layout->shelves[shelf].y = layout->height;
        layout->height += size;
    }
    instance->map_origin =
        (ew_vec2f){(float)layout->shelves[shelf].x, (float)layout->shelves[shelf].y};
    instance->first_texel = layout->texel_count;
    layout->shelves[shelf].x += size;
    layout->texel_count += size * size;
    layout->max_size = size > layout->max_size ? size : layout->max_size;
}

ew_result ew_shock_maps_prepare(ew_shock_maps *maps, ew_pipeline_cache *pipelines,
                                ew_error *error) {
    const ew_shader shader = {&ew_effects_reentry_shaders_shock_map_wgsl};
    EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "project", nullptr, &maps->project,
                                         error));
    EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "blur_rows", nullptr, &maps->blur_rows,
                                         error));
    return ew_pipeline_cache_get_compute(pipelines, &shader, "blur_columns", nullptr,
                                         &maps->blur_columns, error);
}

static void reserve_storage(ew_shock_maps *maps, const ew_gpu *gpu) {
    const size_t texel_count = maps->layout.texel_count;
    ew_buffer_reserve(gpu, &maps->hull_texels, "emberwake hull texels", WGPUBufferUsage_Storage,
                      texel_count * sizeof(ew_vec2u));
    ew_buffer_reserve(gpu, &maps->blurred_rows, "emberwake blurred rows", WGPUBufferUsage_Storage,
                      texel_count * 2 * sizeof(ew_vec4f));
    const ew_texture_desc desc = {
        .label = "emberwake flow maps",
        .width = ATLAS_WIDTH,
        .height = (uint32_t)ew_round_up(maps->layout.height, EW_MAX_SHOCK_MAP_SIZE),
        .layers = 2,
        .format = WGPUTextureFormat_RGBA16Float,
        .usage = WGPUTextureUsage_StorageBinding | WGPUTextureUsage_TextureBinding,
    };
    ew_texture_reserve(gpu, &maps->atlas, desc);
}

void ew_shock_maps_record(ew_shock_maps *maps, ew_pass_encoder *encoder, const ew_bindings *records,
                          size_t instance_count, size_t part_count) {
    reserve_storage(maps, encoder->context->gpu);
    const WGPUBindGroupEntry hull_texels =
        EW_BIND_BUFFER(EW_HULL_TEXELS_BINDING, maps->hull_texels);
    const ew_bindings project_bindings = ew_bindings_join(records, &(ew_bindings){{hull_texels}});
    ew_bindings blur_bindings = {{records->items[0], hull_texels,
                                  EW_BIND_BUFFER(EW_BLURRED_ROWS_BINDING, maps->blurred_rows)}};
    const uint32_t groups_per_axis = maps->layout.max_size / EW_SHOCK_MAP_ALIGNMENT;

    wgpuCommandEncoderClearBuffer(encoder->commands, maps->hull_texels.handle, 0,
                                  maps->layout.texel_count * sizeof(ew_vec2u));
    WGPUComputePassEncoder pass = ew_encoder_begin_compute(encoder, "emberwake flow maps");
    ew_encoder_bind_compute(encoder, pass, maps->project, &project_bindings);
    ew_compute_dispatch(pass, part_count * EW_WORKGROUPS_PER_PART);
    ew_encoder_bind_compute(encoder, pass, maps->blur_rows, &blur_bindings);
    wgpuComputePassEncoderDispatchWorkgroups(pass, groups_per_axis, groups_per_axis,
                                             (uint32_t)instance_count);
    blur_bindings.items[3] =
        (WGPUBindGroupEntry)EW_BIND_VIEW(EW_SHOCK_ATLAS_OUT_BINDING, maps->atlas.view);
    ew_encoder_bind_compute(encoder, pass, maps->blur_columns, &blur_bindings);
    wgpuComputePassEncoderDispatchWorkgroups(pass, groups_per_axis, groups_per_axis,
                                             (uint32_t)instance_count);
    ew_compute_end(pass);
}

void ew_shock_maps_free(ew_shock_maps *maps) {
    ew_buffer_free(&maps->hull_texels);
    ew_buffer_free(&maps->blurred_rows);
    ew_texture_free(&maps->atlas);
}
