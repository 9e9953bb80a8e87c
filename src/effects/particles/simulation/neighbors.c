#include "effects/particles/simulation/neighbors.h"

#include "library_sources.h"

#include <string.h>

enum {
    EW_BUCKETS_PER_BLOCK = 64,
    EW_CELL_FRACTION_BITS = 12, /* Of a fixed-point grid position. */
    EW_MAX_NEIGHBOR_COUNT = EW_MAX_NEIGHBOURLY,
    /* One workgroup's buckets. */
    MIN_BUCKET_COUNT = EW_SLOTS_PER_PAGE * EW_BUCKETS_PER_BLOCK,
    /* The cells along X, so that a row has no seam where the grid repeats. */
    EW_MAX_BUCKET_COUNT = 1 << (32 - EW_CELL_FRACTION_BITS),
};

EW_SHADER_HEADER(ew_effects_particles_simulation_neighbors_h,
                 EW_WGSL_STRUCT(NeighborLayer, EW_NEIGHBOR_LAYER),
                 EW_WGSL_STRUCT(NeighborGroup, EW_NEIGHBOR_GROUP),
                 EW_WGSL_STRUCT(Neighbor, EW_NEIGHBOR), EW_WGSL_U32(BUCKETS_PER_BLOCK),
                 EW_WGSL_U32(CELL_FRACTION_BITS), EW_WGSL_U32(MAX_NEIGHBOR_COUNT),
                 EW_WGSL_U32(MAX_BUCKET_COUNT));

/* What each workgroup of a kernel processes. */
typedef enum kernel_domain {
    OVER_BLOCKS,
    OVER_PAGES,
    OVER_ALL,
    OVER_SORTED,
} kernel_domain;

#define BIT(name) (1 << (EW_##name##_BINDING - EW_FIRST_EFFECT_BINDING))
enum {
    PAGE_BITS = BIT(WORK_ITEMS) | BIT(PARTICLE_WORDS),
    PARTICLE_BITS = PAGE_BITS | BIT(NEIGHBOR_LAYERS) | BIT(NEIGHBOR_GROUP),
    GRID_BITS = BIT(NEIGHBOR_GROUP) | BIT(BUCKETS),
};

/* The kernels, in the order that they run. */
static const struct {
    const char *entry_point;
    kernel_domain domain;
    unsigned binding_mask;
} kernels[EW_NEIGHBOR_KERNEL_COUNT] = {
    {"clear_buckets", OVER_BLOCKS, BIT(BUCKETS)},
    {"count_particles", OVER_PAGES, PARTICLE_BITS | BIT(ATOMIC_BUCKETS)},
    {"limit_buckets", OVER_PAGES, PARTICLE_BITS | BIT(ATOMIC_BUCKETS) | BIT(NEIGHBOR_STATUS)},
    {"scan_buckets", OVER_BLOCKS, GRID_BITS},
    {"scan_blocks", OVER_ALL, GRID_BITS},
    {"sort_particles", OVER_PAGES, PARTICLE_BITS | GRID_BITS | BIT(NEIGHBORS)},
    {"compute_forces", OVER_SORTED, GRID_BITS | BIT(NEIGHBORS) | BIT(NEIGHBOR_STATUS)},
    {"relax_forces", OVER_SORTED, GRID_BITS | BIT(NEIGHBORS) | BIT(NEIGHBOR_STATUS)},
    {"scatter_forces", OVER_PAGES, PAGE_BITS | BIT(NEIGHBORS)},
};

ew_result ew_neighbors_prepare(ew_neighbor_search *search, ew_pipeline_cache *pipelines,
                               ew_error *error) {
    const ew_shader shader = {&ew_effects_particles_simulation_shaders_neighbors_wgsl};
    EW_TRY(ew_readback_reserve(&search->overflow_readback, error));
    ew_buffer_reserve(pipelines->gpu, &search->overflow_counter, "emberwake neighbor status",
                      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, 2 * sizeof(uint32_t));
    for (size_t i = 0; i < EW_NEIGHBOR_KERNEL_COUNT; i++) {
        EW_TRY(ew_pipeline_cache_get_compute(pipelines, &shader, kernels[i].entry_point, nullptr,
                                             &search->kernels[i], error));
    }
    return EW_OK;
}

bool ew_chunk_layer_has_neighbors(const ew_particle_chunk *chunk, const ew_layer_info *info,
                                  ew_ticks time) {
    return info->neighbor_params.radius > 0 && !chunk->is_retired && chunk->simulated_time == time;
}

static bool are_params_equal(const ew_neighbor_params *a, const ew_neighbor_params *b) {
    return a->radius == b->radius && a->separation == b->separation && a->cohesion == b->cohesion &&
           a->damping == b->damping && a->stacking == b->stacking;
}

static uint32_t to_fixed_point(double cells) {
    return (uint32_t)(uint64_t)llround(fmod(cells * (1 << EW_CELL_FRACTION_BITS), 0x1p32));
}

static ew_result add_layer(ew_neighbor_search *search, const ew_chunk_pool *pool,
                           const ew_particle_chunk *chunk, uint32_t layer_index,
                           const ew_inertial_frame *frame, ew_error *error) {
    const ew_chunk_layer *chunk_layer = &chunk->layers[layer_index];
    const ew_layer_info *info = ew_get_layer_info(&pool->layers, chunk_layer->layer_id);
    const ew_layer_params *params = ew_get_layer_params(&pool->layers, chunk_layer->layer_id);
    const double per_cell = 1 / info->neighbor_params.radius;
    const ew_vec3 origin = ew_vec3_scale(
        ew_vec3_sub(ew_inertial_frame_get_position(&chunk->frame, frame->time), frame->position),
        per_cell);
    EW_TRY(EW_RESERVE(pool->allocator, &search->layers, search->layers.count + 1, error));
    search->layers.items[search->layers.count] = (ew_neighbor_layer){
        .origin = {to_fixed_point(origin.x), to_fixed_point(origin.y), to_fixed_point(origin.z)},
        .time = ew_chunk_get_step_start(chunk, frame->time, pool->grid),
        .velocity = ew_to_vec3f(ew_vec3_sub(chunk->frame.velocity, frame->velocity)),
        .salt = ew_hash(chunk->salt, info->salt),
        .radius = {(float)(params->size.x * params->contact_radius_factor * per_cell),
                   (float)(params->size.y * params->contact_radius_factor * per_cell)},
        .mass = params->mass,
    };
    return ew_page_buffer_append_items(
        &pool->page_buffers[chunk->buffer_index], &chunk_layer->pages,
        chunk->count * (uint32_t)info->hierarchy.slots_per_root, (uint32_t)search->layers.count++,
        &search->items[chunk->buffer_index], pool->allocator, error);
}

/* Lists the layers with the parameters of `group`, and appends any new parameters to `groups`. */
static ew_result collect_group(ew_neighbor_search *search, const ew_chunk_pool *pool, size_t group,
                               const ew_inertial_frame *frame, ew_error *error) {
    search->layers.count = 0;
    for (size_t i = 0; i < EW_MAX_PAGE_BUFFERS; i++) {
        search->items[i].count = 0;
    }
    for (size_t i = 0; i < pool->chunks.slots.count; i++) {
        const ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
        for (uint32_t j = 0; ew_handle_pool_is_used(&pool->chunks, i) && j < chunk->layer_count;
             j++) {
            const ew_layer_info *info = ew_get_layer_info(&pool->layers, chunk->layers[j].layer_id);
            if (!ew_chunk_layer_has_neighbors(chunk, info, frame->time)) {
                continue;
            }
            size_t index = 0;
            while (index < search->groups.count &&
                   !are_params_equal(&search->groups.items[index], &info->neighbor_params)) {
                index++;
            }
            EW_TRY(EW_RESERVE(pool->allocator, &search->groups, index + 1, error));
            search->groups.items[index] = info->neighbor_params;
            search->groups.count += index == search->groups.count;
            EW_TRY(index == group ? add_layer(search, pool, chunk, j, frame, error) : EW_OK);
        }
    }
    return EW_OK;
}

static void dispatch_kernel(const ew_neighbor_search *search, const ew_simulation_encoder *target,
                            size_t kernel, const ew_bindings *all, size_t workgroup_count) {
    ew_bindings used = {};
    for (size_t i = 0, count = 0; all->items[i].buffer; i++) {
        if (kernels[kernel].binding_mask >> (all->items[i].binding - EW_FIRST_EFFECT_BINDING) & 1) {
            used.items[count++] = all->items[i];
        }
    }
    ew_compute_bind(target->gpu, target->pass, search->kernels[kernel], &used, 1);
    ew_compute_dispatch(target->pass, workgroup_count);
    ++*target->dispatch_count;
}

static void record_group(ew_neighbor_search *search, const ew_simulation_encoder *target,
                         const ew_chunk_pool *pool, ew_neighbor_group group_params) {
    ew_bytes parts[2 + EW_MAX_PAGE_BUFFERS] = {{&group_params, sizeof group_params},
                                               EW_BYTES_OF(search->layers)};
    WGPUBindGroupEntry entries[2 + EW_MAX_PAGE_BUFFERS] = {{.binding = EW_NEIGHBOR_GROUP_BINDING},
                                                           {.binding = EW_NEIGHBOR_LAYERS_BINDING}};
    const ew_page_buffer *page_buffers[2 + EW_MAX_PAGE_BUFFERS] = {};
    size_t count = 2;
    size_t page_count = 0;
    for (size_t i = 0; i < EW_MAX_PAGE_BUFFERS; i++) {
        page_buffers[count] = &pool->page_buffers[i];
        entries[count].binding = EW_WORK_ITEMS_BINDING;
        parts[count] = EW_BYTES_OF(search->items[i]);
        count += search->items[i].count > 0;
        page_count += search->items[i].count;
    }
    const size_t max_count =
        (size_t)ew_min((double)page_count * EW_SLOTS_PER_PAGE, EW_MAX_NEIGHBOURLY);
    for (group_params.bucket_count = MIN_BUCKET_COUNT;
         group_params.bucket_count < 2 * max_count &&
         group_params.bucket_count < EW_MAX_BUCKET_COUNT;) {
        group_params.bucket_count *= 2;
    }
    ew_upload_buffer_write(target->uploads, target->gpu, parts, count, entries);
    ew_buffer_reserve(
        target->gpu, &search->buckets, "emberwake buckets", WGPUBufferUsage_Storage,
        (2 * group_params.bucket_count + group_params.bucket_count / EW_BUCKETS_PER_BLOCK + 1) *
            sizeof(uint32_t));
    ew_buffer_reserve(target->gpu, &search->sorted, "emberwake neighbors", WGPUBufferUsage_Storage,
                      max_count * sizeof(ew_neighbor));
    ew_bindings all = {{entries[0], entries[1],
                        EW_BIND_BUFFER(EW_ATOMIC_BUCKETS_BINDING, search->buckets),
                        EW_BIND_BUFFER(EW_BUCKETS_BINDING, search->buckets),
                        EW_BIND_BUFFER(EW_NEIGHBORS_BINDING, search->sorted),
                        EW_BIND_BUFFER(EW_NEIGHBOR_STATUS_BINDING, search->overflow_counter)}};
    const size_t workgroup_counts[] = {[OVER_BLOCKS] = group_params.bucket_count / MIN_BUCKET_COUNT,
                                       [OVER_ALL] = 1,
                                       [OVER_SORTED] = max_count / EW_SLOTS_PER_PAGE};
    for (size_t kernel = 0; kernel < EW_NEIGHBOR_KERNEL_COUNT; kernel++) {
        for (size_t i = 2; kernels[kernel].domain == OVER_PAGES && i < count; i++) {
            all.items[6] = entries[i];
            all.items[7] = (WGPUBindGroupEntry)EW_BIND_BUFFER(EW_PARTICLE_WORDS_BINDING,
                                                              page_buffers[i]->buffer);
            dispatch_kernel(search, target, kernel, &all, parts[i].size / sizeof(ew_work_item));
        }
        if (kernels[kernel].domain != OVER_PAGES) {
            dispatch_kernel(search, target, kernel, &all, workgroup_counts[kernels[kernel].domain]);
        }
    }
}

ew_result ew_neighbors_record(ew_neighbor_search *search, const ew_simulation_encoder *target,
                              const ew_chunk_pool *pool, const ew_inertial_frame *frame,
                              ew_error *error) {
    const double seconds = ew_ticks_to_seconds(pool->grid.step);
    const ew_vec3 gravity_direction =
        ew_normalize(ew_environment_get_gravity(pool->environment, frame->position, frame->time));
    search->groups.count = 0;
    for (size_t i = 0; i == 0 || i < search->groups.count; i++) {
        EW_TRY(collect_group(search, pool, i, frame, error));
        if (search->layers.count > 0) {
            const ew_neighbor_params *group_params = &search->groups.items[i];
            record_group(
                search, target, pool,
                (ew_neighbor_group){
                    (float)group_params->radius, (float)group_params->separation,
                    (float)(group_params->cohesion * seconds * seconds / group_params->radius),
                    (float)group_params->damping, (float)seconds,
                    (uint32_t)(frame->time / pool->grid.step),
                    .stacking = (float)group_params->stacking, ew_to_vec4f(gravity_direction, 0)});
            search->needs_readback = true;
        }
    }
    return EW_OK;
}

void ew_neighbors_read_overflows(ew_neighbor_search *search, const ew_gpu *gpu,
                                 ew_submission_tracker *submissions, WGPUCommandEncoder encoder) {
    if (ew_readback_poll(&search->overflow_readback) == EW_READBACK_READY) {
        uint32_t count = 0;
        memcpy(&count, ew_readback_get_data(&search->overflow_readback), sizeof count);
        search->overflow_count += count - (uint32_t)search->overflow_count;
        ew_readback_finish(&search->overflow_readback);
    }
    if (encoder && search->needs_readback &&
        ew_readback_poll(&search->overflow_readback) == EW_READBACK_IDLE) {
        ew_readback_record(&search->overflow_readback, gpu, submissions, encoder,
                           &search->overflow_counter, sizeof(uint32_t));
        search->needs_readback = false;
    }
}

void ew_neighbors_free(ew_neighbor_search *search, const ew_allocator *allocator) {
    ew_free(allocator, search->groups.items);
    ew_free(allocator, search->layers.items);
    for (size_t i = 0; i < EW_MAX_PAGE_BUFFERS; i++) {
        ew_free(allocator, search->items[i].items);
    }
    ew_buffer_free(&search->buckets);
    ew_buffer_free(&search->sorted);
    ew_buffer_free(&search->overflow_counter);
    ew_readback_free(&search->overflow_readback);
}
