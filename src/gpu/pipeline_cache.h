/* Creates each shader module and pipeline the first time that it is requested, and keeps it.
 *
 * Entries are immutable and are only ever pushed onto lists, so any number of threads may use a
 * cache at once without a lock. Two threads that miss together each create an entry. */
#ifndef EW_GPU_PIPELINE_CACHE_H
#define EW_GPU_PIPELINE_CACHE_H

#include "gpu/pass.h"
#include "gpu/shader_module.h"

/* Set `gpu`, and optionally the next three members; zero the rest. */
typedef struct ew_pipeline_cache {
    const ew_gpu *gpu;
    /* A cache with a parent adds `user_features` to every shader. It keeps only the variants that
     * test one of them, which are linked with `user_source`, and leaves the rest to the parent. */
    struct ew_pipeline_cache *parent;
    uint32_t user_features;
    const ew_shader_source *user_source;
    _Atomic(struct ew_cached_module *) modules;
    atomic_uint pipeline_count;
} ew_pipeline_cache;

/* The cache owns the returned pipeline. It keeps the pointers in its arguments, so names, blend
 * states and vertex layouts must be constants. `constants` may be nullptr. */
ew_result ew_pipeline_cache_get_compute(ew_pipeline_cache *cache, const ew_shader *shader,
                                        const char *entry_point, const ew_constants *constants,
                                        WGPUComputePipeline *pipeline, ew_error *error);
ew_result ew_pipeline_cache_get_render(ew_pipeline_cache *cache, const ew_shader *shader,
                                       const ew_render_desc *desc, WGPURenderPipeline *pipeline,
                                       ew_error *error);

/* Adds references to all that `source` holds itself. Either cache may then be freed first. */
ew_result ew_pipeline_cache_copy(ew_pipeline_cache *cache, const ew_pipeline_cache *source,
                                 ew_error *error);

void ew_pipeline_cache_free(ew_pipeline_cache *cache);

#endif
