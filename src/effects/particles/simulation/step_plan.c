#include "effects/particles/simulation/step_plan.h"

/* A chunk takes longer steps after this many, so that replaying a long life costs little more than
 * a short one. The rule depends only on the chunk's age, so a seek still gives the same bits. */
static constexpr ew_ticks LONG_STRIDE_AGE = 1280;
static constexpr double MAX_LONG_STRIDE = 64;

/* The iterations into which a coarse step is divided, unless a layer's forces need more. A physical
 * chunk's lifetime spans several coarse steps. */
static constexpr double COARSE_ITERATION_COUNT = 16;
static constexpr double COARSE_PHYSICAL_ITERATION_COUNT = 4;

/* Of one dispatch, so that they fit a storage binding. */
static constexpr double MAX_FIELD_SAMPLE_COUNT = 1 << 20;

/* One substep of a physical particle costs about as much as this many steps of a visual one. */
static constexpr uint64_t PHYSICAL_STEP_COST = 4;

static bool has_moving_field(const ew_chunk_pool *pool, const ew_particle_chunk *chunk) {
    bool is_found = false;
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        is_found |= ew_get_layer_info(&pool->layers, chunk->layers[i].layer_id)->follows_emitter;
    }
    return is_found;
}

/* Returns the iterations that a particle of `chunk` may take in one dispatch. */
static ew_ticks get_max_iteration_count(const ew_chunk_pool *pool, const ew_particle_chunk *chunk,
                                        const ew_step_request *request) {
    const uint64_t cost =
        chunk->is_physical ? PHYSICAL_STEP_COST * request->scene->uniforms.substep_count : 1;
    double count = ew_min(EW_MAX_INVOCATION_STEPS,
                          EW_MAX_DISPATCH_STEPS /
                              (double)(pool->allocated_count + pool->provisional_count + 1));
    if (has_moving_field(pool, chunk)) {
        count = ew_min(count, MAX_FIELD_SAMPLE_COUNT /
                                  (double)(pool->chunks.slots.count * chunk->layer_count));
    }
    const uint64_t limit = (uint64_t)count / cost;
    return limit > 0 ? (ew_ticks)limit : 1;
}

/* Returns the longest stride that resolves the forces on every layer of `chunk`. */
static double get_max_stride(const ew_chunk_pool *pool, const ew_particle_chunk *chunk) {
    double seconds = HUGE_VAL;
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        seconds =
            ew_min(seconds,
                   ew_get_layer_info(&pool->layers, chunk->layers[i].layer_id)->max_step_duration);
    }
    return ew_max(floor(seconds / ew_ticks_to_seconds(pool->grid.step)), 1);
}

static uint32_t get_coarse_stride(const ew_chunk_pool *pool, const ew_particle_chunk *chunk,
                                  const ew_step_request *request, ew_ticks step_count) {
    const double count = (double)step_count;
    const double stride = ew_min(ceil(count / (chunk->is_physical && !request->is_display_step
                                                   ? COARSE_PHYSICAL_ITERATION_COUNT
                                                   : COARSE_ITERATION_COUNT)),
                                 get_max_stride(pool, chunk));
    return (uint32_t)ew_max(stride,
                            ceil(count / (double)get_max_iteration_count(pool, chunk, request)));
}

/* Returns the stride of `chunk` beyond LONG_STRIDE_AGE. Frames must be able to evaluate the path
 * within a stride, which rules out children, contacts and forces that follow the emitter. */
static ew_ticks get_long_stride(const ew_chunk_pool *pool, const ew_particle_chunk *chunk) {
    const ew_layer_info *info = ew_get_layer_info(&pool->layers, chunk->layers[0].layer_id);
    if (chunk->layer_count > 1 || chunk->is_physical || info->follows_emitter) {
        return 1;
    }
    const double drag_stride =
        0.5 / (info->drag.most * ew_ticks_to_seconds(pool->grid.step) + 1e-30);
    return (ew_ticks)ew_clamp(ew_min(get_max_stride(pool, chunk), drag_stride), 1, MAX_LONG_STRIDE);
}

static ew_step_plan plan_fixed_steps(const ew_chunk_pool *pool, const ew_particle_chunk *chunk,
                                     const ew_step_request *request) {
    const ew_ticks step = pool->grid.step;
    const ew_ticks switch_time = chunk->frame.time + LONG_STRIDE_AGE * step;
    const ew_ticks long_stride = request->time > switch_time ? get_long_stride(pool, chunk) : 1;
    const ew_ticks stride = chunk->simulated_time >= switch_time ? long_stride : 1;
    const ew_ticks final_time =
        long_stride > 1
            ? ew_get_step_start((ew_step_grid){switch_time, long_stride * step}, request->time)
            : request->time;
    ew_ticks end_time = stride < long_stride ? switch_time : final_time;
    if (end_time - chunk->simulated_time > step) {
        const ew_ticks limit =
            chunk->simulated_time + get_max_iteration_count(pool, chunk, request) * stride * step;
        end_time = limit < end_time ? limit : end_time;
    }
    /* A late chunk whose particles have all died needs no more steps. */
    return (ew_step_plan){end_time, (uint32_t)stride, stride > 1,
                          end_time < final_time && end_time < chunk->end_time};
}

/* A chunk that expires in the next step must be up to date, so that it is retired on time. */
static bool can_defer_step(const ew_chunk_pool *pool, const ew_particle_chunk *chunk,
                           const ew_step_request *request) {
    return request->is_scene_steady && chunk->layer_count == 1 &&
           ew_vec3_equal(chunk->frame.velocity, (ew_vec3){}) &&
           chunk->end_time > request->time + pool->grid.step;
}

static bool is_requested(const ew_chunk_pool *pool, const ew_particle_chunk *chunk,
                         const ew_step_request *request) {
    if (chunk->is_physical) {
        return request->scene && !can_defer_step(pool, chunk, request) &&
               (request->is_display_step ||
                (chunk->simulated_time < request->time && chunk->simulated_time < chunk->end_time));
    }
    return request->includes_visual && chunk->simulated_time < request->time &&
           !(request->skips_coupled && chunk->is_coupled) && ew_chunk_needs_steps(pool, chunk);
}

ew_particle_chunk *ew_plan_chunk_steps(const ew_chunk_pool *pool, size_t index,
                                       const ew_step_request *request, ew_step_plan *plan) {
    ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, index);
    if (request->is_conversion) {
        const ew_ticks step_count = (chunk->simulated_time - chunk->frame.time) / pool->grid.step;
        *plan = (ew_step_plan){chunk->simulated_time, (uint32_t)step_count + 1};
        return ew_handle_pool_is_used(&pool->chunks, index) && chunk->converted_layer_mask != 0
                   ? chunk
                   : nullptr;
    }
    if (!chunk->has_slots || chunk->is_retired || !ew_handle_pool_is_used(&pool->chunks, index) ||
        !is_requested(pool, chunk, request)) {
        return nullptr;
    }
    if (!request->is_coarse && !request->is_display_step) {
        *plan = plan_fixed_steps(pool, chunk, request);
        return plan->end_time > chunk->simulated_time ? chunk : nullptr;
    }
    *plan = (ew_step_plan){request->time, 1};
    if (request->time > chunk->simulated_time) {
        const ew_ticks step_count =
            (request->time - chunk->simulated_time) / pool->grid.step + request->is_display_step;
        plan->stride = get_coarse_stride(pool, chunk, request, step_count);
    }
    const bool has_expired = request->is_display_step && chunk->end_time <= request->time &&
                             chunk->simulated_time < request->time;
    return has_expired ? nullptr : chunk;
}

bool ew_request_has_steps(const ew_chunk_pool *pool, const ew_step_request *request) {
    bool is_found = false;
    for (size_t i = 0; !is_found && i < pool->chunks.slots.count; i++) {
        is_found = ew_plan_chunk_steps(pool, i, request, &(ew_step_plan){}) != nullptr;
    }
    return is_found;
}
