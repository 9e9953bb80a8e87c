/* Advances the clock, and runs the stages of each step over every effect type.
 *
 * An advance of up to `max_steps` takes every fixed step. A longer one first skips the time in
 * which nothing that is still alive was spawned. If it is an isolated stall, it then takes fixed
 * steps up to a work limit. Whatever remains, or all of it under sustained time warp, is covered by
 * coarse steps. A replay takes fixed steps only, and leaves the rest as debt. */
#include "world/world.h"

/* Commands and uploads retain driver memory until they are submitted, and a long submission can
 * trip the GPU's watchdog. */
static constexpr ew_step_cost MAX_COST = {512, 16 << 20, 1 << 28};
/* Bounds the CPU time of a run of fixed steps that records little. */
static constexpr uint32_t MAX_RUN_LENGTH = 4096;

/* The state of one call. */
typedef struct stepper {
    ew_world *world;
    ew_advance advance;
    ew_ticks end; /* The last step boundary at or before the clock's time. */
    bool is_replay;
    bool allows_long_run; /* It may take more than `max_steps` fixed steps. */
} stepper;

/* Returns true if the recorded work has reached `factor` times the limit. */
static bool is_cost_exceeded(const ew_world *world, uint64_t factor) {
    const ew_step_cost *cost = &world->effects.cost;
    return cost->pass_count >= factor * MAX_COST.pass_count ||
           cost->retained_bytes >= factor * MAX_COST.retained_bytes ||
           cost->particle_step_count >= factor * MAX_COST.particle_step_count;
}

/* Returns true if a run that has taken `step_count` fixed steps may take another. */
static bool can_continue_run(const stepper *state, uint32_t step_count) {
    return step_count < (state->is_replay ? 1 : state->world->max_steps) ||
           (state->allows_long_run && step_count < MAX_RUN_LENGTH &&
            !is_cost_exceeded(state->world, 1));
}

static bool is_long_interval(const ew_world *world, ew_ticks duration) {
    return duration / world->clock.step > world->max_steps;
}

/* Returns the time from which any effect in `scope` needs the steps after `from`. */
static ew_ticks skip_expired(const stepper *state, ew_ticks from, ew_step_scope scope,
                             bool is_coarse) {
    const ew_effect_context *effects = &state->world->effects;
    const ew_step interval = {&state->advance, from, state->end, scope, is_coarse};
    ew_ticks first_time = state->end;
    for (uint32_t i = 0; i < effects->system_count; i++) {
        ew_effect_system *system = effects->systems[i];
        ew_ticks time = system->type->step ? from : state->end;
        if (system->type->skip_expired) {
            time = system->type->skip_expired(system, &interval);
        }
        first_time = time < first_time ? time : first_time;
    }
    return first_time > from ? first_time : from;
}

/* Every system takes the step, even after one has failed. */
static ew_result step_systems(const ew_effect_context *effects, const ew_step *step) {
    ew_result result = EW_OK;
    for (uint32_t i = 0; i < effects->system_count; i++) {
        ew_effect_system *system = effects->systems[i];
        if (system->type->step) {
            result = ew_keep_failure(result, system->type->step(system, step));
        }
    }
    return result;
}

static void commit_steps(ew_world *world, ew_ticks time) {
    ew_clock_step_to(&world->clock, time);
    ew_input_queue_consume(&world->physics.inputs, time);
}

/* Takes the steps from `*time` that need no collision scene, and sets `*time` to their end. A
 * system may defer its GPU work until the last step. */
static ew_result take_uncoupled_steps(stepper *state, ew_step_scope scope, ew_ticks *time) {
    const ew_world *world = state->world;
    const bool is_long = is_long_interval(world, state->end - *time);
    ew_result result = EW_OK;
    ew_step step = {&state->advance, .scope = scope, .is_last = is_long && !state->allows_long_run};
    *time = is_long && !step.is_last ? skip_expired(state, *time, scope, false) : *time;
    for (uint32_t step_count = 1; !step.is_last; step_count++) {
        step.from = *time;
        step.to = *time = *time < state->end ? *time + world->clock.step : *time;
        step.is_last = *time == state->end || !can_continue_run(state, step_count);
        result = ew_keep_failure(result, step_systems(&world->effects, &step));
    }
    if (*time < state->end && !state->is_replay) {
        step.from = skip_expired(state, *time, scope, true);
        step.to = *time = state->end;
        step.is_coarse = state->advance.is_coarse = true;
        result = ew_keep_failure(result, step_systems(&world->effects, &step));
    }
    return result;
}

/* `to` is the end of the exchange, whose last fixed step determines when it is due. */
static void end_exchange(const stepper *state, ew_ticks from, ew_ticks to) {
    ew_physics *physics = &state->world->physics;
    ew_result_queue_end_step(&physics->results, state->advance.encoder, from, to,
                             to +
                                 (physics->coupling.reaction_steps - 1) * state->world->clock.step);
}

/* Returns true if the step after the one that ends at `to` has the same collision scene. Short runs
 * would gain too little from the check. */
static bool is_scene_steady(const stepper *state, ew_ticks to) {
    const ew_world *world = state->world;
    bool is_steady = to < state->end && is_long_interval(world, state->end - state->advance.from) &&
                     !ew_physics_has_listeners(&world->physics);
    for (uint32_t i = 0; is_steady && i < world->effects.system_count; i++) {
        const ew_effect_system *system = world->effects.systems[i];
        is_steady = !system->type->add_force_fields || system->instances->slots.count == 0;
    }
    return is_steady && ew_physics_is_scene_steady(&world->physics, to + world->clock.step);
}

/* Takes a step from the stepped time to `to`. A failure before the solve stage has changed nothing,
 * and the step is not taken. */
static ew_result take_coupled_step(const stepper *state, ew_ticks to, bool is_coarse) {
    ew_world *world = state->world;
    ew_physics *physics = &world->physics;
    const bool has_exchange = ew_physics_has_listeners(physics) && !is_coarse;
    ew_step step = {&state->advance, ew_clock_get_stepped_time(&world->clock), to,
                    is_coarse ? EW_SCOPE_COUPLED : EW_SCOPE_ALL, is_coarse};

    ew_physics_counts counts = {};
    for (uint32_t i = 0; !is_coarse && i < world->effects.system_count; i++) {
        ew_effect_system *system = world->effects.systems[i];
        if (system->type->count_physical) {
            system->type->count_physical(system, to, &counts);
        }
    }
    physics->stage_counts[EW_STAGE_INGEST]++;
    EW_TRY(ew_physics_admit_step(physics, &counts, &world->error));

    if (is_coarse || counts.particle_count > 0) {
        EW_TRY(ew_build_collision_scene(&world->effects, step.from, to, true));
        step.scene = &physics->scene;
        step.is_scene_steady = !is_coarse && is_scene_steady(state, to);
    }
    if (has_exchange) {
        EW_TRY(ew_result_queue_begin_step(&physics->results, state->advance.encoder,
                                          counts.exchange_particle_count > 0 ? step.scene : nullptr,
                                          ew_physics_get_max_hit_count(&counts), &step.readback,
                                          &world->error));
    }
    physics->stage_counts[EW_STAGE_FORCING]++;

    const ew_result result = step_systems(&world->effects, &step);
    physics->stage_counts[EW_STAGE_SOLVE]++;

    if (has_exchange) {
        end_exchange(state, step.from, to);
    }
    physics->stage_counts[EW_STAGE_EXCHANGE]++;

    commit_steps(world, to);
    physics->stage_counts[EW_STAGE_COMMIT]++;
    return result;
}

static bool is_before_horizon(const ew_world *world) {
    return ew_clock_get_stepped_time(&world->clock) <
           ew_physics_get_horizon(&world->physics, &world->clock);
}

static ew_result take_fixed_coupled_steps(const stepper *state) {
    ew_world *world = state->world;
    const ew_clock *clock = &world->clock;
    if (is_long_interval(world, clock->debt) && !ew_physics_has_listeners(&world->physics)) {
        if (!state->allows_long_run) {
            return EW_OK;
        }
        commit_steps(world,
                     skip_expired(state, ew_clock_get_stepped_time(clock), EW_SCOPE_ALL, false));
    }
    for (uint32_t step_count = 0; clock->debt >= clock->step && is_before_horizon(world) &&
                                  can_continue_run(state, step_count);
         step_count++) {
        EW_TRY(take_coupled_step(state, ew_clock_get_stepped_time(clock) + clock->step, false));
    }
    return EW_OK;
}

/* Listeners receive one empty exchange for all the coarse steps. */
static ew_result take_coarse_coupled_steps(stepper *state) {
    ew_world *world = state->world;
    const ew_ticks from = ew_clock_get_stepped_time(&world->clock);
    const bool has_exchange = ew_physics_has_listeners(&world->physics);
    ew_step_readback *readback = nullptr;
    EW_TRY(has_exchange
               ? ew_result_queue_begin_step(&world->physics.results, state->advance.encoder,
                                            nullptr, 0, &readback, &world->error)
               : EW_OK);
    state->advance.is_coarse = true;
    ew_ticks time = skip_expired(state, from, EW_SCOPE_COUPLED, true);
    commit_steps(world, time);
    ew_result result = EW_OK;
    while (result == EW_OK && time < state->end) {
        time = is_cost_exceeded(world, 4)
                   ? state->end
                   : ew_get_coarse_step_end(time, state->end, world->clock.step);
        result = take_coupled_step(state, time, true);
    }
    if (has_exchange && ew_clock_get_stepped_time(&world->clock) > from) {
        end_exchange(state, from, ew_clock_get_stepped_time(&world->clock));
    }
    return result;
}

/* Returns true if listeners have more debt than they could work off. Before the first frame after a
 * seek, the host is replaying, and needs every exchange. */
static bool has_excess_debt(const stepper *state) {
    const ew_world *world = state->world;
    return !state->is_replay && world->frames.last_time >= 0 &&
           world->clock.debt / world->clock.step > EW_MAX_DEBT_STEPS &&
           is_long_interval(world, world->clock.debt) && is_before_horizon(world);
}

static ew_result take_coupled_steps(stepper *state) {
    ew_world *world = state->world;
    const bool keeps_debt = ew_physics_has_listeners(&world->physics) && !has_excess_debt(state);
    if (keeps_debt || !ew_physics_has_listeners(&world->physics)) {
        EW_TRY(take_fixed_coupled_steps(state));
    }
    const ew_ticks time = ew_clock_get_stepped_time(&world->clock);
    if (time == state->end || state->is_replay) {
        return EW_OK;
    }
    EW_TRY(keeps_debt ? EW_OK : take_coarse_coupled_steps(state));
    world->uncoupled_time = time > world->uncoupled_time ? time : world->uncoupled_time;
    return take_uncoupled_steps(state, EW_SCOPE_UNCOUPLED, &world->uncoupled_time);
}

static ew_result take_steps(stepper *state) {
    if (state->advance.is_coupled) {
        return take_coupled_steps(state);
    }
    ew_ticks time = state->advance.from;
    const ew_result result = take_uncoupled_steps(state, EW_SCOPE_ALL, &time);
    commit_steps(state->world, time);
    return result;
}

/* Sets the clock to `time`, and chooses how to cover the interval. */
static ew_result begin_advance(stepper *state, ew_ticks time) {
    ew_world *world = state->world;
    const ew_ticks previous_end = ew_clock_get_last_boundary(&world->clock);
    EW_TRY(ew_clock_set_time(&world->clock, time, &world->error));
    state->end = ew_clock_get_last_boundary(&world->clock);
    state->allows_long_run = state->is_replay || !world->was_long_advance;
    if (state->end > previous_end) {
        world->was_long_advance = is_long_interval(world, state->end - previous_end);
    }
    if (!state->is_replay) {
        world->effects.cost = (ew_step_cost){};
    }
    if (++world->submissions.serial == 1) {
        ew_noise_bake(&world->renderer->noise, &world->gpu, state->advance.encoder);
    }
    ew_world_reclaim_frames(world);
    ew_result_queue_begin_advance(&world->physics.results, state->advance.encoder);
    ew_physics_commit_transitions(&world->physics, state->advance.from);
    for (uint32_t i = 0; i < world->effects.system_count; i++) {
        ew_effect_system *system = world->effects.systems[i];
        if (system->type->begin_advance) {
            system->type->begin_advance(system, &state->advance);
        }
    }
    world->physics.was_coupled = state->advance.is_coupled;
    return EW_OK;
}

static ew_result advance_world(ew_world *world, WGPUCommandEncoder encoder, ew_ticks time,
                               bool is_replay) {
    const ew_effect_context *effects = &world->effects;
    EW_REQUIRE(encoder, &world->error);
    EW_TRY(ew_result_queue_poll(&world->physics.results, &world->error));
    EW_TRY(ew_world_check_device(world));
    stepper state = {world,
                     {encoder, ew_clock_get_stepped_time(&world->clock),
                      ew_physics_has_listeners(&world->physics)},
                     .is_replay = is_replay};
    EW_TRY(begin_advance(&state, time));
    ew_result result = take_steps(&state);
    state.advance.is_interrupted =
        (is_replay || result != EW_OK) && world->clock.debt >= world->clock.step;
    for (uint32_t i = 0; i < effects->system_count; i++) {
        ew_effect_system *system = effects->systems[i];
        if (system->type->end_advance) {
            result = ew_keep_failure(result, system->type->end_advance(system, &state.advance));
        }
    }
    return result;
}

ew_result ew_world_advance(ew_world *world, WGPUCommandEncoder encoder, ew_ticks time) {
    return EW_WORLD_CALL(world, advance_world(world, encoder, time, false));
}

ew_result ew_world_replay(ew_world *world, WGPUCommandEncoder encoder, ew_ticks time) {
    if (!world) {
        return EW_ERROR_INVALID;
    }
    if (!is_cost_exceeded(world, 1)) {
        EW_TRY(ew_world_end_call(world, advance_world(world, encoder, time, true)));
        if (world->clock.debt < world->clock.step) {
            return EW_OK;
        }
    }
    world->effects.cost = (ew_step_cost){};
    return EW_PENDING;
}
