/* The renderer's lifetime. draw_view.c has its drawing. */
#include "render/renderer.h"

#include <string.h>

ew_renderer_desc ew_renderer_desc_default(WGPUDevice device) {
    return (ew_renderer_desc){.device = device};
}

static ew_result init_renderer(ew_renderer *renderer, const ew_renderer_desc *desc,
                               const ew_renderer *source, ew_error *error) {
    EW_TRY(ew_gpu_open(&renderer->gpu, desc->device, desc->allocator, error));
    renderer->gpu.byte_counter = &renderer->gpu_bytes;
    if (ew_get_first_volume_binding(renderer->types, renderer->type_count) > EW_MAX_BINDINGS) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "the volume shaders have more than %d bindings",
                       EW_MAX_BINDINGS);
    }
    for (uint32_t i = 0; i < renderer->type_count; i++) {
        const char *name = renderer->types[i]->volumes.name;
        if (name && strlen(name) > EW_MAX_VOLUME_NAME) {
            return EW_FAIL(error, EW_ERROR_LIMIT,
                           "the volume name '%s' has more than %d characters", name,
                           EW_MAX_VOLUME_NAME);
        }
        renderer->type_states[i] = ew_allocate(&desc->allocator, renderer->types[i]->state_size);
        if (!renderer->type_states[i]) {
            return ew_out_of_memory(error);
        }
    }
    EW_TRY(source ? ew_pipeline_cache_copy(&renderer->pipelines, &source->pipelines, error)
                  : ew_gpu_check_backend(&renderer->gpu, error));
    return ew_noise_init(&renderer->noise, &renderer->pipelines, source ? &source->noise : nullptr,
                         error);
}

ew_result ew_renderer_open(const ew_renderer_desc *desc, const ew_effect_renderer *const *types,
                           uint32_t type_count, const ew_renderer *source, ew_renderer **renderer,
                           ew_error *error) {
    ew_renderer *created = ew_allocate(&desc->allocator, sizeof *created);
    if (!created) {
        return ew_out_of_memory(error);
    }
    atomic_store(&created->reference_count, 1);
    created->is_software = desc->software;
    created->pipelines.gpu = &created->gpu;
    created->compositor.volumes.allocator = created->haze.bins.allocator = &created->gpu.allocator;
    created->type_count = type_count;
    for (uint32_t i = 0; i < type_count; i++) {
        created->types[i] = types[i];
    }
    const ew_result result = init_renderer(created, desc, source, error);
    if (result != EW_OK) {
        ew_renderer_destroy(created);
        return result;
    }
    *renderer = created;
    return EW_OK;
}

void ew_renderer_destroy(ew_renderer *renderer) {
    if (!renderer || atomic_fetch_sub(&renderer->reference_count, 1) > 1) {
        return;
    }
    const ew_allocator allocator = renderer->gpu.allocator;
    for (uint32_t i = 0; i < renderer->type_count && renderer->type_states[i]; i++) {
        if (renderer->types[i]->free_state) {
            renderer->types[i]->free_state(renderer->type_states[i], &allocator);
        }
        ew_free(&allocator, renderer->type_states[i]);
    }
    ew_haze_free(&renderer->haze);
    ew_compositor_free(&renderer->compositor);
    ew_noise_free(&renderer->noise);
    ew_pipeline_cache_free(&renderer->pipelines);
    ew_gpu_close(&renderer->gpu);
    ew_free(&allocator, renderer);
}
