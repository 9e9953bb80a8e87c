#include "effects/particles/simulation/work_list.h"

#include "effects/particles/simulation/neighbors.h"
#include "effects/particles/storage/chunk_forces.h"

#include <string.h>

/* The number of steps between compactions of a dense chunk. */
static constexpr int COMPACTION_INTERVAL = 16;

/* The state of building one page buffer's work lists. */
typedef struct list_builder {
    ew_work_lists *lists;
    const ew_chunk_pool *pool;
    const ew_step_request *request;
    ew_error *error;
    ew_step_plan plan; /* Of the chunk that is being added. */
} list_builder;

static ew_vec3 wrap_to_unit_cube(ew_vec3 periods) {
    return (ew_vec3){ew_fract(periods.x), ew_fract(periods.y), ew_fract(periods.z)};
}

static ew_simulation_params make_simulation_params(const list_builder *builder,
                                                   const ew_particle_chunk *chunk,
                                                   const ew_layer_info *info) {
    const ew_chunk_pool *pool = builder->pool;
    const ew_inertial_frame *frame = &chunk->frame;
    const ew_environment *environment = pool->environment;
    const ew_ticks step = pool->grid.step;
    const ew_ticks first_step = (chunk->simulated_time - frame->time) / step;
    const ew_ticks end_step = (builder->plan.end_time - frame->time) / step;
    const double epoch = ew_ticks_to_seconds(frame->time);
    const double per_period = 1 / (EW_EDDY_PERIOD * info->eddy_size);
    return (ew_simulation_params){
        .rest_velocity = ew_to_vec3f(ew_vec3_scale(frame->velocity, -1)),
        .first_step = (uint32_t)first_step,
        .end_step = (uint32_t)end_step,
        .step_duration = (float)ew_ticks_to_seconds(step),
        .planet_position = ew_to_vec3f(ew_vec3_sub(
            ew_inertial_frame_get_position(&environment->planet, frame->time), frame->position)),
        .planet_velocity = ew_to_vec3f(ew_vec3_sub(environment->planet.velocity, frame->velocity)),
        .mu = chunk->is_local ? 0 : (float)environment->mu,
        .noise_origin = ew_to_vec3f(wrap_to_unit_cube(ew_vec3_scale(
            ew_vec3_mul_add(frame->position, chunk->initial_forces.wind, -epoch), per_period))),
        .noise_velocity = ew_to_vec3f(
            ew_vec3_scale(ew_vec3_sub(frame->velocity, chunk->initial_forces.wind), per_period)),
        .noise_phase = (float)ew_fract(EW_NOISE_PHASE_RATE * epoch),
        .first_child = EW_NONE,
        .flags = builder->plan.defers_turbulence ? EW_STEP_DEFERS_TURBULENCE : 0,
        .stride = builder->plan.stride,
        .first_key = (uint32_t)(chunk->first_id * (uint64_t)info->hierarchy.slots_per_root),
    };
}

/* In an air field, the kernel replaces these values with those at each particle. */
static void set_ambient_air(const list_builder *builder, const ew_particle_chunk *chunk,
                            ew_simulation_params *params) {
    const ew_forcing_sample *sample = builder->request->scene->forcing;
    const ew_air *air =
        sample ? &sample->forcing.air
               : ew_environment_get_air(builder->pool->environment, &chunk->attachment);
    const ew_vec3 wind = sample ? ew_vec3_add(air->wind, sample->origin.velocity) : air->wind;
    params->batch.wind = ew_to_vec3f(ew_vec3_sub(wind, chunk->frame.velocity));
    params->density = (float)air->density;
    params->temperature = (float)air->temperature;
    if (sample && !(sample->forcing.absent & EW_CHANNEL_DENSITY) && !chunk->ignores_density) {
        params->batch.density_ratio = (float)(air->density / EW_REFERENCE_DENSITY);
    }
}

static ew_result set_physics_params(const list_builder *builder, const ew_particle_chunk *chunk,
                                    const ew_layer_info *info, ew_simulation_params *params) {
    const ew_collision_scene *scene = builder->request->scene;
    set_ambient_air(builder, chunk, params);
    ew_split_position(ew_vec3_sub(ew_inertial_frame_get_position(&chunk->frame, scene->from),
                                  scene->frame.position),
                      &params->scene_position, &params->scene_position_low);
    params->velocity = ew_to_vec3f(ew_vec3_sub(chunk->frame.velocity, scene->frame.velocity));
    params->current_step = (uint32_t)((scene->from - chunk->frame.time) / builder->pool->grid.step);
    params->end_step += builder->request->is_display_step;
    params->packed_emitter = ew_pack_handle(chunk->emitter.index, chunk->emitter.generation);
    if (ew_is_fixed_step(builder->request)) {
        params->flags |=
            ew_chunk_layer_has_neighbors(chunk, info, scene->from) ? EW_STEP_HAS_NEIGHBORS : 0;
    } else if (info->neighbor_params.radius > 0 &&
               (builder->request->is_coarse ||
                scene->to - scene->from > builder->pool->grid.step)) {
        params->flags |= EW_STEP_HOLDS_RESTING;
    }
    params->hit_source = EW_NONE;
    ew_step_readback *readback = builder->request->readback;
    if (readback && info->exchanges) {
        EW_TRY(EW_RESERVE(builder->pool->allocator, &readback->sources, readback->sources.count + 1,
                          builder->error));
        params->hit_source = (uint32_t)readback->sources.count++;
        readback->sources.items[params->hit_source] = (ew_hit_source){
            chunk->emitter, info->layer, chunk->first_id * (uint64_t)info->hierarchy.slots_per_root,
            chunk->frame};
    }
    return EW_OK;
}

/* Precondition: the parameters of `chunk_layer` are the last item of `params`. */
static ew_result append_pages(const list_builder *builder, ew_work_item_list *list,
                              const ew_particle_chunk *chunk, const ew_chunk_layer *chunk_layer) {
    const ew_chunk_pool *pool = builder->pool;
    const ew_layer_info *info = ew_get_layer_info(&pool->layers, chunk_layer->layer_id);
    return ew_page_buffer_append_items(
        &pool->page_buffers[chunk->buffer_index], &chunk_layer->pages,
        chunk->count * (uint32_t)info->hierarchy.slots_per_root,
        (uint32_t)builder->lists->params.count - 1, list, pool->allocator, builder->error);
}

/* Compaction waits for the layer's last spawn, because a spawn's slot follows from its id. */
static bool is_compaction_due(const ew_particle_chunk *chunk, const ew_layer_info *info,
                              ew_ticks step, ew_ticks time) {
    const ew_step_grid intervals = {0, COMPACTION_INTERVAL * step};
    return info->is_dense && ew_get_step_start(intervals, time) > chunk->simulated_time &&
           time > chunk->close_time + ew_ticks_from_seconds(info->hierarchy.max_spawn_time) + step;
}

static ew_result add_chunk_layer(const list_builder *builder, const ew_particle_chunk *chunk,
                                 const ew_chunk_layer *chunk_layer) {
    ew_work_lists *lists = builder->lists;
    const ew_chunk_pool *pool = builder->pool;
    const ew_layer_info *info = ew_get_layer_info(&pool->layers, chunk_layer->layer_id);
    const ew_ticks step = pool->grid.step;
    if (chunk->simulated_time >
        chunk->last_spawn_time + ew_ticks_from_seconds(info->hierarchy.max_death_time) + step) {
        return EW_OK;
    }
    if (info->is_physical) {
        EW_TRY(set_physics_params(builder, chunk, info,
                                  &lists->params.items[lists->params.count - 1]));
        EW_TRY(append_pages(builder, &lists->physical_items[info->hierarchy.generation], chunk,
                            chunk_layer));
    } else if ((info->is_recurrent || info->has_children) && !builder->request->is_display_step) {
        ew_simulation_kernel *kernel = &lists->kernels[info->hierarchy.generation];
        if (info->has_children) {
            *kernel = EW_KERNEL_PARENTS;
        } else if (*kernel == EW_KERNEL_BALLISTIC &&
                   (info->max_acceleration > 0 || info->follows_emitter ||
                    pool->environment->mu != 0 || chunk->forces.has_air_field)) {
            *kernel = EW_KERNEL_FIELDS;
        }
        EW_TRY(append_pages(builder, &lists->visual_items[info->hierarchy.generation], chunk,
                            chunk_layer));
    }
    const bool is_compacted = !builder->request->is_display_step &&
                              is_compaction_due(chunk, info, step, builder->plan.end_time);
    if (is_compacted) {
        EW_TRY(EW_RESERVE(pool->allocator, &lists->compaction_items,
                          lists->compaction_items.count + 1, builder->error));
        lists->compaction_items.items[lists->compaction_items.count++] =
            (ew_work_item){.batch_index = info->has_extras,
                           .first = (uint32_t)lists->indexed_items.count,
                           .count = chunk_layer->pages.count};
    }
    return is_compacted || info->parent_layer != EW_NONE
               ? append_pages(builder, &lists->indexed_items, chunk, chunk_layer)
               : EW_OK;
}

/* Appends the patches of the large colliders near a physical chunk to the indexed items, which
 * saves a binding, and sets `rows` to their range. */
static ew_result add_collider_patches(const list_builder *builder, const ew_particle_chunk *chunk,
                                      ew_vec2u *rows) {
    static_assert(sizeof(ew_work_item) == sizeof(ew_word4), "an indexed item must hold one row");
    const ew_collision_scene *scene = builder->request->scene;
    ew_work_item_list *items = &builder->lists->indexed_items;
    ew_collider_patch patches[EW_MAX_PATCHES];
    const size_t row_count =
        EW_WORD4_COUNT(ew_collider_patch) *
        ew_make_collider_patches(&scene->large_colliders,
                                 ew_inertial_frame_get_position(&chunk->frame, scene->from),
                                 scene->frame.velocity, scene->uniforms.duration, patches);
    EW_TRY(EW_RESERVE(builder->pool->allocator, items, items->count + row_count, builder->error));
    memcpy(&items->items[items->count], patches, row_count * sizeof *items->items);
    *rows = (ew_vec2u){(uint32_t)items->count, (uint32_t)(items->count + row_count)};
    items->count += row_count;
    return EW_OK;
}

/* Appends a sample of the emitter for each iteration of a layer to the indexed items. */
static ew_result add_layer_field_samples(const list_builder *builder, ew_particle_chunk *chunk,
                                         const ew_layer_info *info) {
    constexpr size_t rows_per_sample = sizeof(ew_field_sample) / sizeof(ew_work_item);
    const ew_chunk_pool *pool = builder->pool;
    ew_work_item_list *items = &builder->lists->indexed_items;
    const ew_ticks stride = builder->plan.stride * pool->grid.step;
    const ew_ticks end_time =
        builder->plan.end_time + (builder->request->is_display_step ? pool->grid.step : 0);
    for (ew_ticks from = chunk->simulated_time; from < end_time; from += stride) {
        const ew_ticks to = from + stride < end_time ? from + stride : end_time;
        const ew_ticks middle = to - (to - from) / 2;
        const ew_pose emitter = ew_chunk_update_forces(chunk, pool->environment, middle);
        const ew_vec3 center =
            ew_vec3_add(emitter.position, ew_rotate(emitter.rotation, info->field_position));
        const ew_field_sample sample = {
            ew_to_vec3f(ew_vec3_sub(center, ew_inertial_frame_get_position(&chunk->frame, middle))),
            (float)chunk->forces.density_ratio,
            ew_to_vec3f(ew_rotate(emitter.rotation, (ew_vec3){0, 1, 0}))};
        EW_TRY(EW_RESERVE(pool->allocator, items, items->count + rows_per_sample, builder->error));
        memcpy(&items->items[items->count], &sample, sizeof sample);
        items->count += rows_per_sample;
    }
    return EW_OK;
}

/* Sets `first_rows` to the `first_field_row` of each layer of `chunk`. */
static ew_result add_field_samples(const list_builder *builder, ew_particle_chunk *chunk,
                                   uint32_t *first_rows) {
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        const ew_layer_info *info =
            ew_get_layer_info(&builder->pool->layers, chunk->layers[i].layer_id);
        const bool has_samples = info->follows_emitter && !builder->request->is_conversion;
        first_rows[i] = has_samples ? (uint32_t)builder->lists->indexed_items.count : EW_NONE;
        EW_TRY(has_samples ? add_layer_field_samples(builder, chunk, info) : EW_OK);
    }
    return EW_OK;
}

/* Makes `params` integrate the closed form that a layer had while it was analytic. */
static void restore_initial_forces(const ew_particle_chunk *chunk, ew_simulation_params *params) {
    const ew_chunk_forces *forces = &chunk->initial_forces;
    params->first_step = 0;
    params->mu = 0;
    params->batch.frame_type = EW_FRAME_UNIFORM;
    params->batch.wind = ew_to_vec3f(ew_vec3_sub(forces->wind, chunk->frame.velocity));
    params->batch.gravity = ew_to_vec3f(forces->gravity);
    params->batch.density_ratio = (float)forces->density_ratio;
}

static ew_result add_chunk(const list_builder *builder, ew_particle_chunk *chunk) {
    ew_work_lists *lists = builder->lists;
    const ew_chunk_pool *pool = builder->pool;
    const ew_ticks time = builder->request->time;
    const bool is_conversion = builder->request->is_conversion;
    EW_TRY(EW_RESERVE(pool->allocator, &lists->params, lists->params.count + chunk->layer_count,
                      builder->error));
    uint32_t field_rows[EW_MAX_LAYERS] = {};
    EW_TRY(add_field_samples(builder, chunk, field_rows));
    ew_chunk_update_forces(chunk, pool->environment, time - pool->grid.step / 2);
    ew_vec2u patch_rows = {};
    if (chunk->is_physical && builder->request->scene) {
        EW_TRY(add_collider_patches(builder, chunk, &patch_rows));
    }
    ew_simulation_params *by_layer[EW_MAX_LAYERS] = {};
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        const ew_layer_info *info = ew_get_layer_info(&pool->layers, chunk->layers[i].layer_id);
        if (info->is_slotless || (is_conversion && !(chunk->converted_layer_mask >> i & 1))) {
            continue;
        }
        const uint32_t index = (uint32_t)lists->params.count++;
        ew_simulation_params *params = by_layer[info->layer] = &lists->params.items[index];
        *params = make_simulation_params(builder, chunk, info);
        params->first_field_row = field_rows[i];
        ew_chunk_get_batch_params(chunk, i, &pool->layers, pool->environment, time, &params->batch);
        params->patch_rows = patch_rows;
        params->first_item = (uint32_t)lists->indexed_items.count;
        ew_simulation_params *parent =
            info->parent_layer == EW_NONE ? nullptr : by_layer[info->parent_layer];
        if (is_conversion) {
            restore_initial_forces(chunk, params);
        }
        /* A conversion adds only the knots of ribbons, because other children already exist. */
        if (parent && (!is_conversion || info->is_ribbon)) {
            params->next_sibling = parent->first_child;
            parent->first_child = index;
        }
        EW_TRY(add_chunk_layer(builder, chunk, &chunk->layers[i]));
    }
    return EW_OK;
}

ew_result ew_work_lists_build(ew_work_lists *lists, const ew_chunk_pool *pool,
                              uint32_t buffer_index, const ew_step_request *request,
                              ew_error *error) {
    list_builder builder = {lists, pool, request, error};
    ew_work_item_list *indexed = &lists->indexed_items;
    lists->params.count = lists->compaction_items.count = 0;
    for (size_t i = 0; i < EW_MAX_GENERATIONS; i++) {
        lists->visual_items[i].count = lists->physical_items[i].count = 0;
        lists->kernels[i] = EW_KERNEL_BALLISTIC;
    }
    /* A binding cannot be empty. */
    EW_TRY(EW_RESERVE(pool->allocator, indexed, 1, error));
    indexed->count = 1;
    for (size_t i = 0; i < pool->chunks.slots.count; i++) {
        ew_particle_chunk *chunk = ew_plan_chunk_steps(pool, i, request, &builder.plan);
        EW_TRY(chunk && chunk->buffer_index == buffer_index ? add_chunk(&builder, chunk) : EW_OK);
    }
    for (size_t i = 0; i < EW_MAX_GENERATIONS; i++) {
        const ew_work_item_list *items = &lists->physical_items[i];
        if (items->count > 0) {
            EW_TRY(EW_RESERVE(pool->allocator, indexed, indexed->count + items->count, error));
            memcpy(&indexed->items[indexed->count], items->items,
                   items->count * sizeof *items->items);
            lists->first_physical[i] = (uint32_t)indexed->count;
            indexed->count += items->count;
        }
    }
    return EW_OK;
}

void ew_work_lists_free(ew_work_lists *lists, const ew_allocator *allocator) {
    ew_free(allocator, lists->params.items);
    ew_free(allocator, lists->indexed_items.items);
    ew_free(allocator, lists->compaction_items.items);
    for (size_t i = 0; i < EW_MAX_GENERATIONS; i++) {
        ew_free(allocator, lists->visual_items[i].items);
        ew_free(allocator, lists->physical_items[i].items);
    }
}
