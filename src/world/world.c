/* The world's lifetime, its error state and its clock. */
#include "world/world.h"

#include <errno.h>
#include <time.h>

ew_world_desc ew_world_desc_default(WGPUDevice device) {
    return (ew_world_desc){
        .device = device, .step = EW_TICKS_PER_SECOND / 120, .max_steps = 64, .meters_per_unit = 1};
}

static ew_result create_renderer(const ew_renderer_desc *desc, const ew_renderer *source,
                                 ew_renderer **renderer, ew_error *error) {
    const ew_effect_renderer *types[EW_MAX_EFFECT_TYPES];
    uint32_t type_count = 0;
    for (; ew_get_effect_class(type_count); type_count++) {
        types[type_count] = ew_get_effect_class(type_count)->renderer;
    }
    return ew_renderer_open(desc, types, type_count, source, renderer, error);
}

ew_result ew_renderer_create_for_abi(const ew_abi *abi, const ew_renderer_desc *desc,
                                     ew_renderer **renderer, ew_error *error) {
    EW_REQUIRE(renderer, error);
    *renderer = nullptr;
    EW_TRY(ew_abi_check(abi, error));
    EW_REQUIRE(desc, error);
    ew_error ignored;
    return create_renderer(desc, nullptr, renderer, error ? error : &ignored);
}

static ew_result check_desc(const ew_world_desc *desc, ew_error *error) {
    if (desc->step < EW_TICKS_PER_SECOND / 10000 || desc->step > EW_TICKS_PER_SECOND) {
        return EW_FAIL(error, EW_ERROR_INVALID, "step is %g s; it must be from 0.0001 to 1 s",
                       ew_ticks_to_seconds(desc->step));
    }
    if (desc->max_steps == 0) {
        return EW_FAIL(error, EW_ERROR_INVALID, "max_steps is 0; it must be at least 1");
    }
    if (desc->meters_per_unit != 0 &&
        !(desc->meters_per_unit >= 1e-6 && desc->meters_per_unit <= 1e6)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "meters_per_unit is %g; it must be from 1e-6 to 1e6", desc->meters_per_unit);
    }
    if (desc->shaders_from && desc->shaders_from->gpu.device != desc->device) {
        return EW_FAIL(error, EW_ERROR_INVALID, "shaders_from is a world on another device");
    }
    if (desc->renderer && desc->renderer->gpu.device != desc->device) {
        return EW_FAIL(error, EW_ERROR_INVALID, "renderer is on another device");
    }
    return EW_OK;
}

/* The address distinguishes the world from other live worlds, and the time from earlier ones at the
 * same address. Nothing that is simulated or drawn depends on the result. */
static uint32_t choose_base_generation(const ew_world *world) {
    struct timespec now = {};
    (void)timespec_get(&now, TIME_UTC);
    const uint64_t address = (uintptr_t)world;
    return ew_hash(ew_hash((uint32_t)address, (uint32_t)(address >> 32)),
                   ew_hash((uint32_t)now.tv_sec, (uint32_t)now.tv_nsec)) &
           ~1U;
}

/* This cannot fail, so that ew_world_destroy is safe from here on. */
static void init_state(ew_world *world, const ew_world_desc *desc) {
    const uint32_t base_generation = choose_base_generation(world);
    world->log = desc->log;
    world->clock.step = desc->step;
    world->max_steps = desc->max_steps;
    world->environment =
        (ew_environment){.bodies = {"body", sizeof(ew_body_state), EW_MAX_BODIES, base_generation},
                         .meters_per_unit = desc->meters_per_unit != 0 ? desc->meters_per_unit : 1,
                         .air = ew_air_standard(0),
                         .air_field.flat_up = {0, 1, 0},
                         .gravity = EW_DEFAULT_GRAVITY,
                         .epoch = 1};
    world->lighting = ew_lighting_default();
    ew_physics_init(&world->physics, &world->gpu, &world->submissions, &world->environment);
    ew_assets_init(&world->assets, &world->gpu, base_generation);
    world->effects = (ew_effect_context){.gpu = &world->gpu,
                                         .error = &world->error,
                                         .clock = &world->clock,
                                         .environment = &world->environment,
                                         .hooks = &world->hooks,
                                         .pipelines = &world->pipelines,
                                         .assets = &world->assets,
                                         .physics = &world->physics,
                                         .submissions = &world->submissions,
                                         .submits_in_order = desc->submits_in_order,
                                         .seed = desc->seed};
    world->pipelines.gpu = &world->gpu;
    world->frames.last_time = -1;
    for (size_t i = 0; i < EW_MAX_FRAMES; i++) {
        atomic_store(&world->frames.slots[i].generation, base_generation);
    }
}

static ew_result open_world(ew_world *world, const ew_world_desc *desc, ew_error *error) {
    EW_TRY(ew_gpu_open(&world->gpu, desc->device, desc->allocator, error));
    world->gpu.byte_counter = &world->gpu_bytes;
    if (desc->renderer) {
        world->renderer = desc->renderer;
        atomic_fetch_add(&world->renderer->reference_count, 1);
    } else {
        EW_TRY(create_renderer(&(ew_renderer_desc){desc->device, desc->software, desc->allocator},
                               desc->shaders_from ? desc->shaders_from->renderer : nullptr,
                               &world->renderer, error));
    }
    EW_TRY(ew_hooks_init(&world->hooks, &world->gpu, &desc->hooks, error));
    world->pipelines.parent = &world->renderer->pipelines;
    world->pipelines.user_features = world->hooks.features;
    world->pipelines.user_source = &world->hooks.source;
    return ew_effect_systems_init(&world->effects, error);
}

static ew_result create_world(const ew_world_desc *desc, ew_world **created, ew_error *error) {
    EW_TRY(check_desc(desc, error));
    ew_world *world = ew_allocate(&desc->allocator, sizeof *world);
    if (!world) {
        return ew_out_of_memory(error);
    }
    init_state(world, desc);
    const ew_result result = open_world(world, desc, error);
    if (result != EW_OK) {
        ew_world_destroy(world);
        return result;
    }
    *created = world;
    return EW_OK;
}

ew_result ew_world_create_for_abi(const ew_abi *abi, const ew_world_desc *desc, ew_world **world,
                                  ew_error *error) {
    EW_REQUIRE(world, error);
    *world = nullptr;
    EW_TRY(ew_abi_check(abi, error));
    EW_REQUIRE(desc, error);
    ew_error ignored;
    error = error ? error : &ignored;
    return ew_log_result(&desc->log, create_world(desc, world, error), error);
}

void ew_world_destroy(ew_world *world) {
    if (!world) {
        return;
    }
    const ew_allocator allocator = world->gpu.allocator;
    ew_world_free_frames(world);
    ew_effect_systems_free(&world->effects);
    ew_pipeline_cache_free(&world->pipelines);
    ew_renderer_destroy(world->renderer);
    ew_hooks_free(&world->hooks, &allocator);
    ew_assets_free(&world->assets);
    ew_physics_free(&world->physics);
    ew_environment_free(&world->environment, &allocator);
    ew_gpu_close(&world->gpu);
    ew_free(&allocator, world);
}

ew_effect_context *ew_world_get_effects(const ew_world *world) {
    return (ew_effect_context *)&world->effects;
}

/* Each thread has an errno of its own, so its address identifies the thread. */
static const void *get_thread_id(void) {
    return &errno;
}

ew_result ew_world_end_call(ew_world *world, ew_result result) {
    if (result != EW_OK) {
        atomic_store(&world->errors.simulation_thread, get_thread_id());
        atomic_store(&world->errors.is_frame_error_last, false);
    }
    return ew_log_result(&world->log, result, &world->error);
}

ew_result ew_world_end_frame_call(ew_world *world, ew_result result, const ew_error *error) {
    if (result != EW_OK) {
        world->errors.frame_error = *error;
        atomic_store(&world->errors.frame_thread, get_thread_id());
        atomic_store(&world->errors.is_frame_error_last, true);
    }
    return ew_log_result(&world->log, result, error);
}

const char *ew_world_error(const ew_world *world) {
    if (!world) {
        return "world is NULL";
    }
    const ew_world_errors *errors = &world->errors;
    const bool owns_frame_error = atomic_load(&errors->frame_thread) == get_thread_id();
    const bool owns_simulation_error = atomic_load(&errors->simulation_thread) == get_thread_id();
    const bool is_frame_error = owns_frame_error != owns_simulation_error
                                    ? owns_frame_error
                                    : atomic_load(&errors->is_frame_error_last);
    return is_frame_error ? errors->frame_error.message : world->error.message;
}

void ew_world_set_timers(ew_world *world, ew_timer *advance_timer, ew_timer *draw_timer) {
    if (world) {
        world->gpu.timer = advance_timer;
        atomic_store(&world->draw_timer, draw_timer);
    }
}

void ew_world_set_timer(ew_world *world, ew_timer *timer) {
    ew_world_set_timers(world, timer, timer);
}

uint64_t ew_world_count_gpu_bytes(const ew_world *world) {
    return atomic_load(&world->gpu_bytes) + atomic_load(&world->renderer->gpu_bytes);
}

static ew_result seek_world(ew_world *world, ew_ticks time) {
    EW_TRY(ew_time_check(time, &world->error));
    world->clock = (ew_clock){.time = time, .start = time, .step = world->clock.step};
    ew_environment_seek(&world->environment, time);
    ew_input_queue_seek(&world->physics.inputs, time);
    ew_colliders_seek(&world->physics.colliders);
    for (uint32_t i = 0; i < world->effects.system_count; i++) {
        ew_effect_system *system = world->effects.systems[i];
        if (system->type->seek) {
            system->type->seek(system);
        }
    }
    world->frames.last_time = -1;
    world->was_long_advance = false;
    world->uncoupled_time = time;
    return EW_OK;
}

ew_result ew_world_seek(ew_world *world, ew_ticks time) {
    return EW_WORLD_CALL(world, seek_world(world, time));
}

ew_ticks ew_world_memory(const ew_world *world) {
    ew_ticks max_duration = 0;
    for (uint32_t i = 0; world && i < world->effects.system_count; i++) {
        const ew_effect_system *system = world->effects.systems[i];
        const ew_ticks duration =
            system->type->get_history_duration ? system->type->get_history_duration(system) : 0;
        max_duration = duration > max_duration ? duration : max_duration;
    }
    if (max_duration == 0 || max_duration == ew_ticks_from_seconds(EW_MAX_SECONDS)) {
        return max_duration;
    }
    return (max_duration + world->clock.step - 1) / world->clock.step * world->clock.step;
}

ew_result ew_world_drop_debt(ew_world *world) {
    if (!world) {
        return EW_ERROR_INVALID;
    }
    const ew_ticks already_dropped = world->clock.dropped;
    ew_clock_drop_debt(&world->clock);
    for (uint32_t i = 0; i < world->effects.system_count; i++) {
        ew_effect_system *system = world->effects.systems[i];
        if (system->type->skip && world->clock.dropped > already_dropped) {
            system->type->skip(system, world->clock.dropped - already_dropped);
        }
    }
    return EW_OK;
}

double ew_world_get_meters_per_unit(const ew_world *world) {
    return world ? world->environment.meters_per_unit : 1;
}

ew_clock ew_world_clock(const ew_world *world) {
    return world ? world->clock : (ew_clock){};
}
