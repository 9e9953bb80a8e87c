#include "effects/particles/simulation/simulation_pass.h"

#include "library_sources.h"

ew_result ew_get_simulation_kernels(ew_pipeline_cache *pipelines, ew_simulation_kernels *kernels,
                                    ew_error *error) {
    ew_shader shader = {&ew_effects_particles_simulation_shaders_simulate_wgsl};
    EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "spawn_particles", nullptr,
                                         &kernels->spawn, error));
    for (int i = 0; i < EW_KERNEL_COUNT; i++) {
        const ew_constants constants = {
            {{"FIELDS", i >= EW_KERNEL_FIELDS}, {"CHILDREN", i >= EW_KERNEL_PARENTS}}};
        EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, "simulate_particles", &constants,
                                             &kernels->simulate[i], error));
    }
    shader.root = &ew_effects_particles_simulation_shaders_compact_wgsl;
    return ew_pipeline_cache_get_compute(pipelines, &shader, "compact_particles", nullptr,
                                         &kernels->compact, error);
}

ew_result ew_simulation_pass_prepare(ew_simulation_pass *simulation, const ew_layer_info *info) {
    const ew_effect_context *context = simulation->context;
    if (!simulation->kernels.compact) {
        ew_buffer_reserve(context->gpu, &simulation->empty_air_profile,
                          "emberwake empty air profile", WGPUBufferUsage_Uniform,
                          sizeof(ew_air_profile));
        EW_TRY(ew_get_simulation_kernels(context->pipelines, &simulation->kernels, context->error));
    }
    if (info->is_physical && !simulation->physical_kernel) {
        const ew_shader shader = {&ew_effects_particles_simulation_shaders_physics_wgsl};
        ew_buffer_reserve(context->gpu, &simulation->empty_totals, "emberwake empty totals",
                          WGPUBufferUsage_Storage, sizeof(uint32_t));
        EW_TRY(ew_pipeline_cache_get_compute(context->pipelines, &shader, "step_physical", nullptr,
                                             &simulation->physical_kernel, context->error));
    }
    return info->neighbor_params.radius > 0
               ? ew_neighbors_prepare(&simulation->neighbors, context->pipelines, context->error)
               : EW_OK;
}

void ew_simulation_pass_free(ew_simulation_pass *simulation) {
    const ew_allocator *allocator = &simulation->context->gpu->allocator;
    ew_upload_buffer_free(&simulation->uploads);
    ew_buffer_free(&simulation->empty_totals);
    ew_buffer_free(&simulation->empty_air_profile);
    ew_neighbors_free(&simulation->neighbors, allocator);
    ew_work_lists_free(&simulation->work_lists, allocator);
}

static void dispatch_kernel(ew_simulation_pass *simulation, WGPUComputePassEncoder pass,
                            WGPUComputePipeline kernel, const ew_bindings *uploaded,
                            const ew_bindings *shared, size_t workgroup_count) {
    const ew_bindings bindings = ew_bindings_join(uploaded, shared);
    ew_compute_bind(simulation->context->gpu, pass, kernel, &bindings, 1);
    ew_compute_dispatch(pass, workgroup_count);
    simulation->dispatch_count++;
}

/* The page buffer is the first item. */
static ew_bindings get_shared_bindings(const ew_chunk_pool *pool, uint32_t buffer_index) {
    return (ew_bindings){
        {EW_BIND_BUFFER(EW_PARTICLE_WORDS_BINDING, pool->page_buffers[buffer_index].buffer),
         EW_BIND_BUFFER(EW_LAYER_PARAMS_BINDING, pool->layers.buffer),
         EW_BIND_VIEW(EW_TRIANGLES_BINDING, pool->layers.assets->triangles.view)}};
}

static void record_spawns(ew_simulation_pass *simulation, ew_chunk_pool *pool,
                          uint32_t buffer_index, WGPUComputePassEncoder pass) {
    ew_page_buffer *page_buffer = &pool->page_buffers[buffer_index];
    if (page_buffer->spawns.count == 0) {
        return;
    }
    const ew_bindings shared = get_shared_bindings(pool, buffer_index);
    const ew_bytes parts[] = {EW_BYTES_OF(pool->pending_spawns), EW_BYTES_OF(page_buffer->spawns)};
    simulation->context->cost.retained_bytes += parts[0].size + parts[1].size;
    ew_bindings uploaded = {
        {{.binding = EW_SPAWN_PARAMS_BINDING}, {.binding = EW_WORK_ITEMS_BINDING}}};
    ew_upload_buffer_write(&simulation->uploads, simulation->context->gpu, parts, EW_COUNT(parts),
                           uploaded.items);
    dispatch_kernel(simulation, pass, simulation->kernels.spawn, &uploaded, &shared,
                    page_buffer->spawns.count);
    page_buffer->spawns.count = 0;
}

/* Uploads the tables of a step kernel, `bytes` for its `binding`, and any air profile and force
 * hook's inputs. */
static ew_bindings upload_step(ew_simulation_pass *simulation, const ew_chunk_pool *pool,
                               uint32_t binding, ew_bytes bytes) {
    const ew_hooks *hooks = simulation->context->hooks;
    ew_bytes parts[5] = {EW_BYTES_OF(simulation->work_lists.params),
                         EW_BYTES_OF(simulation->work_lists.indexed_items), bytes};
    ew_bindings bindings = {{{.binding = EW_SIMULATION_PARAMS_BINDING},
                             {.binding = EW_INDEXED_ITEMS_BINDING},
                             {.binding = binding}}};
    size_t count = 3;
    simulation->context->cost.retained_bytes += parts[0].size + parts[1].size + bytes.size;
    if (ew_hooks_has(hooks, EW_HOOK_FORCE)) {
        parts[count] = (ew_bytes){&hooks->values, sizeof hooks->values};
        bindings.items[count++].binding = EW_FORCE_HOOK_INPUTS_BINDING;
    }
    bindings.items[count] =
        (WGPUBindGroupEntry)EW_BIND_BUFFER(EW_AIR_PROFILE_BINDING, simulation->empty_air_profile);
    if (!ew_air_field_is_uniform(&pool->environment->air_field)) {
        parts[count++] = (ew_bytes){&pool->air_table.profile, sizeof pool->air_table.profile};
    }
    ew_upload_buffer_write(&simulation->uploads, simulation->context->gpu, parts, count,
                           bindings.items);
    return bindings;
}

/* The kernel finds its work items at the end of the indexed items, which saves a binding. */
static void record_physical_step(ew_simulation_pass *simulation, const ew_chunk_pool *pool,
                                 const ew_bindings *shared, const ew_step_request *request,
                                 size_t generation, WGPUComputePassEncoder pass) {
    const ew_work_lists *lists = &simulation->work_lists;
    ew_step_uniforms uniforms = request->scene->uniforms;
    uniforms.first_item = lists->first_physical[generation];
    uniforms.is_fixed_step = !request->is_display_step;
    const ew_bindings uploaded = upload_step(simulation, pool, EW_STEP_UNIFORMS_BINDING,
                                             (ew_bytes){&uniforms, sizeof uniforms});
    ew_bindings bindings = {{EW_BIND_BUFFER(EW_CONTACT_TOTALS_BINDING,
                                            request->readback ? request->readback->contact_totals
                                                              : simulation->empty_totals)}};
    bindings = ew_bindings_join(&bindings, shared);
    bindings = ew_bindings_join(&bindings, &request->scene->bindings);
    dispatch_kernel(simulation, pass, simulation->physical_kernel, &uploaded, &bindings,
                    lists->physical_items[generation].count);
}

static void record_compaction(ew_simulation_pass *simulation, const ew_bindings *shared,
                              WGPUComputePassEncoder pass) {
    const ew_work_item_list *items = &simulation->work_lists.compaction_items;
    const ew_bytes parts[] = {EW_BYTES_OF(simulation->work_lists.indexed_items),
                              EW_BYTES_OF(*items)};
    ew_bindings uploaded = {
        {{.binding = EW_INDEXED_ITEMS_BINDING}, {.binding = EW_WORK_ITEMS_BINDING}}};
    ew_upload_buffer_write(&simulation->uploads, simulation->context->gpu, parts, EW_COUNT(parts),
                           uploaded.items);
    dispatch_kernel(simulation, pass, simulation->kernels.compact, &uploaded,
                    &(ew_bindings){{shared->items[0]}}, items->count);
    for (size_t i = 0; i < items->count; i++) {
        simulation->compacted_slot_count += (uint64_t)items->items[i].count * EW_SLOTS_PER_PAGE;
    }
}

/* Generations run in order, because parents spawn their children. */
static ew_result record_page_buffer(ew_simulation_pass *simulation, ew_chunk_pool *pool,
                                    uint32_t buffer_index, const ew_step_request *request,
                                    WGPUComputePassEncoder pass) {
    ew_work_lists *lists = &simulation->work_lists;
    const ew_bindings shared = get_shared_bindings(pool, buffer_index);
    EW_TRY(ew_work_lists_build(lists, pool, buffer_index, request, simulation->context->error));
    for (size_t i = 0; i < EW_MAX_GENERATIONS; i++) {
        if (lists->physical_items[i].count > 0) {
            record_physical_step(simulation, pool, &shared, request, i, pass);
        }
        if (lists->visual_items[i].count > 0) {
            const ew_bindings uploaded = upload_step(simulation, pool, EW_WORK_ITEMS_BINDING,
                                                     EW_BYTES_OF(lists->visual_items[i]));
            dispatch_kernel(simulation, pass, simulation->kernels.simulate[lists->kernels[i]],
                            &uploaded, &shared, lists->visual_items[i].count);
        }
    }
    if (lists->compaction_items.count > 0) {
        record_compaction(simulation, &shared, pass);
    }
    for (size_t i = 0; !request->is_display_step && i < pool->chunks.slots.count; i++) {
        ew_step_plan plan;
        ew_particle_chunk *chunk = ew_plan_chunk_steps(pool, i, request, &plan);
        if (chunk && chunk->buffer_index == buffer_index) {
            chunk->simulated_time = plan.end_time;
            chunk->converted_layer_mask = 0;
            simulation->is_partial |= plan.is_partial;
        }
    }
    return EW_OK;
}

ew_result ew_simulation_pass_record(ew_simulation_pass *simulation, ew_chunk_pool *pool,
                                    WGPUCommandEncoder encoder, const ew_step_request *request) {
    const ew_effect_context *context = simulation->context;
    WGPUComputePassEncoder pass = ew_compute_begin(context->gpu, encoder, "emberwake simulation");
    uint32_t buffer_count = 0;
    while (buffer_count < EW_MAX_PAGE_BUFFERS && pool->page_buffers[buffer_count].next.count > 0) {
        record_spawns(simulation, pool, buffer_count++, pass);
    }
    ew_result result = EW_OK;
    do {
        simulation->is_partial = false;
        simulation->context->cost.pass_count++;
        if (ew_is_fixed_step(request)) {
            const ew_simulation_encoder target = {context->gpu, pass, &simulation->uploads,
                                                  &simulation->dispatch_count};
            result = ew_neighbors_record(&simulation->neighbors, &target, pool,
                                         &request->scene->frame, context->error);
        }
        for (uint32_t i = 0; result == EW_OK && i < buffer_count; i++) {
            result = record_page_buffer(simulation, pool, i, request, pass);
        }
    } while (result == EW_OK && simulation->is_partial);
    ew_compute_end(pass);
    pool->pending_spawns.count = 0;
    return result;
}
