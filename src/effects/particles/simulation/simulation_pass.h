/* Records the kernels that spawn, simulate and compact particles. */
#ifndef EW_EFFECTS_PARTICLES_SIMULATION_SIMULATION_PASS_H
#define EW_EFFECTS_PARTICLES_SIMULATION_SIMULATION_PASS_H

#include "effects/effect_type.h"
#include "effects/particles/simulation/neighbors.h"
#include "effects/particles/simulation/work_list.h"

/* The kernels that any layer may need. */
typedef struct ew_simulation_kernels {
    WGPUComputePipeline spawn, simulate[EW_KERNEL_COUNT], compact;
} ew_simulation_kernels;

/* Safe on any thread. `compact` is set last, so it is nullptr unless all are set. */
ew_result ew_get_simulation_kernels(ew_pipeline_cache *pipelines, ew_simulation_kernels *kernels,
                                    ew_error *error);

/* Set `context` and `uploads.tracker`, and zero the rest. */
typedef struct ew_simulation_pass {
    ew_effect_context *context;
    ew_simulation_kernels kernels;
    WGPUComputePipeline physical_kernel;
    ew_neighbor_search neighbors;
    ew_buffer empty_totals;      /* A step with no readback binds this as its contact totals. */
    ew_buffer empty_air_profile; /* A step in uniform air binds this. */
    ew_upload_buffer uploads;
    uint64_t compacted_slot_count;
    uint32_t dispatch_count;  /* Of the last advance. */
    bool is_partial;          /* A chunk needs another dispatch for the current request. */
    ew_work_lists work_lists; /* Of the page buffer being recorded. */
} ew_simulation_pass;

/* Creates the kernels that a layer with `info` needs. */
ew_result ew_simulation_pass_prepare(ew_simulation_pass *simulation, const ew_layer_info *info);

/* Records the pending spawns, and then the steps of `request`. After a failure the spawns are
 * recorded, but some chunks lag. Preconditions: every layer is prepared, the layer table and the
 * assets are uploaded, and the page buffers are grown. */
ew_result ew_simulation_pass_record(ew_simulation_pass *simulation, ew_chunk_pool *pool,
                                    WGPUCommandEncoder encoder, const ew_step_request *request);
void ew_simulation_pass_free(ew_simulation_pass *simulation);

#endif
