/* The tables with which the kernels simulate one page buffer. */
#ifndef EW_EFFECTS_PARTICLES_SIMULATION_WORK_LIST_H
#define EW_EFFECTS_PARTICLES_SIMULATION_WORK_LIST_H

#include "effects/particles/simulation/step_plan.h"

/* Each variant omits the code that the next adds. One variant serves a whole generation. */
typedef enum ew_simulation_kernel {
    EW_KERNEL_BALLISTIC,
    EW_KERNEL_FIELDS,
    EW_KERNEL_PARENTS,
    EW_KERNEL_COUNT
} ew_simulation_kernel;

typedef struct ew_work_lists {
    EW_ARRAY(ew_simulation_params) params;
    ew_work_item_list indexed_items; /* The pages that parents and compaction look up, and then
                                        `physical_items`. */
    ew_work_item_list visual_items[EW_MAX_GENERATIONS], physical_items[EW_MAX_GENERATIONS];
    uint32_t first_physical[EW_MAX_GENERATIONS];
    ew_simulation_kernel kernels[EW_MAX_GENERATIONS];
    ew_work_item_list compaction_items;
} ew_work_lists;

ew_result ew_work_lists_build(ew_work_lists *lists, const ew_chunk_pool *pool,
                              uint32_t buffer_index, const ew_step_request *request,
                              ew_error *error);
void ew_work_lists_free(ew_work_lists *lists, const ew_allocator *allocator);

#endif
