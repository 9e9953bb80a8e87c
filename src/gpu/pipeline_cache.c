#include "gpu/pipeline_cache.h"

#include <string.h>

typedef struct pipeline_key {
    const char *compute_entry_point; /* nullptr for a render pipeline. */
    ew_render_desc desc;             /* A compute pipeline uses only its constants. */
} pipeline_key;

typedef struct cached_pipeline {
    struct cached_pipeline *next;
    pipeline_key key;
    WGPUComputePipeline compute;
    WGPURenderPipeline render;
} cached_pipeline;

/* A module serves every shader that agrees with it on the features that its imports tested. */
typedef struct module_key {
    const ew_shader_source *root;
    uintptr_t extension_key;
    uint32_t features, tested_features;
} module_key;

typedef struct ew_cached_module {
    struct ew_cached_module *next;
    ew_pipeline_cache *owner;
    module_key key;
    WGPUShaderModule handle;
    _Atomic(cached_pipeline *) pipelines;
} cached_module;

/* Takes over the reference `handle`, even if it fails. */
static ew_result add_module(ew_pipeline_cache *cache, module_key key, WGPUShaderModule handle,
                            cached_module **added, ew_error *error) {
    cached_module *module = ew_allocate(&cache->gpu->allocator, sizeof *module);
    if (!module) {
        wgpuShaderModuleRelease(handle);
        return ew_out_of_memory(error);
    }
    *module = (cached_module){atomic_load(&cache->modules), cache, key, handle};
    while (!atomic_compare_exchange_weak(&cache->modules, &module->next, module)) {
    }
    *added = module;
    return EW_OK;
}

static void push_pipeline(cached_module *module, cached_pipeline *pipeline) {
    pipeline->next = atomic_load(&module->pipelines);
    while (!atomic_compare_exchange_weak(&module->pipelines, &pipeline->next, pipeline)) {
    }
    atomic_fetch_add(&module->owner->pipeline_count, 1);
}

static ew_result create_module(ew_pipeline_cache *cache, const ew_shader *shader, uint32_t features,
                               ew_linked_shader *linked, cached_module **module, ew_error *error) {
    const ew_gpu *gpu = cache->gpu;
    EW_TRY(ew_shader_link(linked, &gpu->allocator, shader->root, features, error));
    if (shader->extension) {
        EW_TRY(ew_shader_link(linked, &gpu->allocator, shader->extension, features, error));
    }
    const module_key key = {shader->root, shader->extension_key, features, linked->tested_features};
    const bool has_user_source = key.tested_features & cache->user_features;
    if (has_user_source) {
        EW_TRY(ew_shader_link(linked, &gpu->allocator, cache->user_source, features, error));
    }
    WGPUShaderModule handle = nullptr;
    EW_TRY(ew_shader_compile(gpu, linked, &handle, error));
    return add_module(has_user_source || !cache->parent ? cache : cache->parent, key, handle,
                      module, error);
}

static ew_result get_module(ew_pipeline_cache *cache, const ew_shader *shader,
                            cached_module **module, ew_error *error) {
    const uint32_t features = shader->features | cache->user_features;
    for (const ew_pipeline_cache *level = cache; level; level = level->parent) {
        for (*module = atomic_load(&level->modules); *module; *module = (*module)->next) {
            const module_key *key = &(*module)->key;
            if (key->root == shader->root && key->extension_key == shader->extension_key &&
                ((key->features ^ features) & key->tested_features) == 0) {
                return EW_OK;
            }
        }
    }
    ew_linked_shader linked = {};
    const ew_result result = create_module(cache, shader, features, &linked, module, error);
    ew_free(&cache->gpu->allocator, (void *)linked.sources.items);
    return result;
}

static bool are_names_equal(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool are_keys_equal(const pipeline_key *first, const pipeline_key *second) {
    const ew_render_desc *a = &first->desc;
    const ew_render_desc *b = &second->desc;
    bool is_equal = are_names_equal(first->compute_entry_point, second->compute_entry_point) &&
                    a->format == b->format && a->samples == b->samples && a->blend == b->blend &&
                    a->depth_format == b->depth_format && a->depth_compare == b->depth_compare &&
                    a->strip == b->strip && a->cull == b->cull && a->vertices == b->vertices &&
                    are_names_equal(a->vertex, b->vertex) &&
                    are_names_equal(a->fragment, b->fragment);
    for (size_t i = 0; is_equal && i < EW_MAX_CONSTANTS; i++) {
        is_equal = are_names_equal(a->constants.items[i].name, b->constants.items[i].name) &&
                   a->constants.items[i].value == b->constants.items[i].value;
    }
    return is_equal;
}

static ew_result get_pipeline(ew_pipeline_cache *cache, const ew_shader *shader,
                              const pipeline_key *key, cached_pipeline **pipeline,
                              ew_error *error) {
    cached_module *module = nullptr;
    EW_TRY(get_module(cache, shader, &module, error));
    for (*pipeline = atomic_load(&module->pipelines); *pipeline; *pipeline = (*pipeline)->next) {
        if (are_keys_equal(&(*pipeline)->key, key)) {
            return EW_OK;
        }
    }
    const ew_gpu *gpu = module->owner->gpu;
    cached_pipeline *created = ew_allocate(&gpu->allocator, sizeof *created);
    if (!created) {
        return ew_out_of_memory(error);
    }
    created->key = *key;
    if (key->compute_entry_point) {
        created->compute = ew_compute_pipeline_create(gpu, module->handle, key->compute_entry_point,
                                                      &key->desc.constants);
    } else {
        created->render = ew_render_pipeline_create(gpu, module->handle, &key->desc);
    }
    push_pipeline(module, created);
    *pipeline = created;
    return EW_OK;
}

ew_result ew_pipeline_cache_get_compute(ew_pipeline_cache *cache, const ew_shader *shader,
                                        const char *entry_point, const ew_constants *constants,
                                        WGPUComputePipeline *pipeline, ew_error *error) {
    const pipeline_key key = {entry_point,
                              {.constants = constants ? *constants : (ew_constants){}}};
    cached_pipeline *cached = nullptr;
    EW_TRY(get_pipeline(cache, shader, &key, &cached, error));
    *pipeline = cached->compute;
    return EW_OK;
}

ew_result ew_pipeline_cache_get_render(ew_pipeline_cache *cache, const ew_shader *shader,
                                       const ew_render_desc *desc, WGPURenderPipeline *pipeline,
                                       ew_error *error) {
    cached_pipeline *cached = nullptr;
    EW_TRY(get_pipeline(cache, shader, &(pipeline_key){.desc = *desc}, &cached, error));
    *pipeline = cached->render;
    return EW_OK;
}

static ew_result copy_module(ew_pipeline_cache *cache, const cached_module *source,
                             ew_error *error) {
    cached_module *module = nullptr;
    wgpuShaderModuleAddRef(source->handle);
    EW_TRY(add_module(cache, source->key, source->handle, &module, error));
    for (const cached_pipeline *pipeline = atomic_load(&source->pipelines); pipeline;
         pipeline = pipeline->next) {
        cached_pipeline *copy = ew_allocate(&cache->gpu->allocator, sizeof *copy);
        if (!copy) {
            return ew_out_of_memory(error);
        }
        *copy = *pipeline;
        if (copy->compute) {
            wgpuComputePipelineAddRef(copy->compute);
        } else {
            wgpuRenderPipelineAddRef(copy->render);
        }
        push_pipeline(module, copy);
    }
    return EW_OK;
}

ew_result ew_pipeline_cache_copy(ew_pipeline_cache *cache, const ew_pipeline_cache *source,
                                 ew_error *error) {
    for (const cached_module *module = atomic_load(&source->modules); module;
         module = module->next) {
        EW_TRY(copy_module(cache, module, error));
    }
    return EW_OK;
}

void ew_pipeline_cache_free(ew_pipeline_cache *cache) {
    for (cached_module *module = atomic_exchange(&cache->modules, nullptr); module;) {
        for (cached_pipeline *pipeline = atomic_load(&module->pipelines); pipeline;) {
            cached_pipeline *next_pipeline = pipeline->next;
            EW_RELEASE(ComputePipeline, pipeline->compute);
            EW_RELEASE(RenderPipeline, pipeline->render);
            ew_free(&cache->gpu->allocator, pipeline);
            pipeline = next_pipeline;
        }
        cached_module *next_module = module->next;
        wgpuShaderModuleRelease(module->handle);
        ew_free(&cache->gpu->allocator, module);
        module = next_module;
    }
}
