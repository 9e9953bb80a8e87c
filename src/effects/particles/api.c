/* The public calls of particles.h and counters.h. storage/particle_readback.c has the rest. */
#include "core/fields.h"
#include "effects/particles/system.h"

ew_effect ew_emitter_as_effect(ew_emitter emitter) {
    return (ew_effect){ew_get_effect_class_index(&ew_particle_class), emitter.index,
                       emitter.generation};
}

ew_emitter ew_effect_as_emitter(ew_effect effect) {
    return ew_get_effect_class(effect.type) == &ew_particle_class
               ? (ew_emitter){effect.index, effect.generation}
               : (ew_emitter){};
}

ew_result ew_emitter_create(ew_world *world, const ew_emitter_desc *desc, ew_emitter *emitter) {
    return ew_create_typed_effect(world, &ew_particle_class, &(ew_effect_desc){.parameters = desc},
                                  emitter);
}

ew_result ew_emitter_destroy(ew_world *world, ew_emitter emitter) {
    return ew_effect_destroy(world, ew_emitter_as_effect(emitter));
}

ew_result ew_emitter_get_desc(ew_world *world, ew_emitter emitter, ew_emitter_desc *desc) {
    return ew_effect_get_parameters(world, ew_emitter_as_effect(emitter), desc);
}

ew_result ew_emitter_set_desc(ew_world *world, ew_emitter emitter, const ew_emitter_desc *desc) {
    return ew_effect_set_parameters(world, ew_emitter_as_effect(emitter), desc);
}

ew_result ew_emitter_get_report(ew_world *world, ew_emitter emitter, ew_emitter_report *report) {
    return ew_get_typed_report(world, ew_emitter_as_effect(emitter), report);
}

static ew_particle_system *get_system(const ew_world *world) {
    return ew_world_get_system(world, &ew_particle_class);
}

/* Returns nullptr, with a message, if `emitter` is stale. */
static ew_emitter_state *find_emitter(const ew_particle_system *system, ew_emitter emitter) {
    return ew_handle_pool_find(&system->pool.emitters, emitter.index, emitter.generation,
                               system->base.context->error);
}

/* Finds the emitter whose counts for `layer` the host corrects after a seek. */
static ew_result begin_correction(ew_particle_system *system, ew_emitter emitter, uint32_t layer,
                                  ew_emitter_state **state) {
    *state = find_emitter(system, emitter);
    if (!*state) {
        return EW_ERROR_STALE;
    }
    if (layer >= (*state)->layer_count) {
        return EW_FAIL(system->base.context->error, EW_ERROR_INVALID,
                       "layer is %u, but the emitter has %u layers", layer, (*state)->layer_count);
    }
    system->is_preview_valid = false;
    return EW_OK;
}

static ew_result set_spawn_count(ew_particle_system *system, ew_emitter emitter, uint32_t layer,
                                 double spawn_count) {
    static const ew_field field = {.name = "births", .unit = "", .max = (double)EW_FIRST_EVENT_ID};
    ew_emitter_state *state = nullptr;
    EW_TRY(begin_correction(system, emitter, layer, &state));
    EW_TRY(ew_field_check(&field, &spawn_count, system->base.context->error));
    ew_emitter_set_spawn_count(state, layer, spawn_count);
    return EW_OK;
}

ew_result ew_emitter_set_births(ew_world *world, ew_emitter emitter, uint32_t layer,
                                double births) {
    return EW_WORLD_CALL(world, set_spawn_count(get_system(world), emitter, layer, births));
}

static ew_result set_burst_spawned(ew_particle_system *system, ew_emitter emitter, uint32_t layer,
                                   bool was_spawned) {
    ew_emitter_state *state = nullptr;
    EW_TRY(begin_correction(system, emitter, layer, &state));
    ew_emitter_record_burst(state, layer, was_spawned);
    return EW_OK;
}

ew_result ew_emitter_set_burst_spawned(ew_world *world, ew_emitter emitter, uint32_t layer,
                                       bool was_spawned) {
    return EW_WORLD_CALL(world, set_burst_spawned(get_system(world), emitter, layer, was_spawned));
}

ew_event ew_event_default(ew_ticks time, ew_vec3 position) {
    return (ew_event){
        .time = time, .position = position, .direction = {0, 1, 0}, .count = 1, .brightness = 1};
}

static ew_result fire_event(ew_particle_system *system, ew_emitter emitter, const ew_event *event) {
    static const ew_field fields[] = {
        {EW_VECTOR(ew_event, position), "m", -1e18, 1e18},
        {EW_VECTOR(ew_event, direction), "", -1e18, 1e18, .flags = EW_FIELD_NONZERO},
        {EW_VECTOR(ew_event, velocity), "m/s", -1e9, 1e9},
        {EW_NUMBER(ew_event, count), "", 0, 1000},
        {EW_NUMBER(ew_event, brightness), "", 0, 1000},
    };
    const ew_effect_context *context = system->base.context;
    ew_emitter_state *state = find_emitter(system, emitter);
    if (!state) {
        return EW_ERROR_STALE;
    }
    EW_TRY(ew_fields_check(EW_FIELD_TABLE("event", fields), event, context->error));
    EW_TRY(ew_time_check(event->time, context->error));
    ew_event converted = *event;
    if (!state->is_local) {
        converted.position =
            ew_environment_import_position(context->environment, event->position, event->time);
        converted.velocity = ew_environment_import_velocity(context->environment, event->velocity);
    }
    return ew_particles_fire(system, state, &converted);
}

ew_result ew_emitter_fire(ew_world *world, ew_emitter emitter, const ew_event *event) {
    return EW_WORLD_CALL(world, fire_event(get_system(world), emitter, event));
}

static ew_result set_budget(ew_particle_system *system, uint32_t budget, uint32_t reserve) {
    const ew_effect_context *context = system->base.context;
    if (budget > EW_MAX_PARTICLES || reserve > EW_MAX_PARTICLES) {
        return EW_FAIL(context->error, EW_ERROR_LIMIT,
                       "budget is %u and reserve is %u; each can be %d at most", budget, reserve,
                       EW_MAX_PARTICLES);
    }
    system->pool.budget = budget;
    system->reserved_slot_count = reserve;
    system->is_preview_valid = false;
    context->physics->transitions_admitted++;
    return EW_OK;
}

ew_result ew_world_set_particle_budget(ew_world *world, uint32_t budget, uint32_t reserve) {
    return EW_WORLD_CALL(world, set_budget(get_system(world), budget, reserve));
}

ew_counters ew_world_counters(const ew_world *world) {
    if (!world) {
        return (ew_counters){};
    }
    const ew_particle_system *system = get_system(world);
    ew_counters counters = ew_chunk_pool_get_counters(&system->pool);
    counters.demand = ew_particles_get_demand(system);
    counters.compacted = system->simulation.compacted_slot_count;
    counters.gpu_bytes = ew_world_count_gpu_bytes(world);
    return counters;
}

size_t ew_world_envelopes(const ew_world *world, ew_envelope *envelopes, size_t capacity) {
    if (!world || !envelopes) {
        return 0;
    }
    const ew_chunk_pool *pool = &get_system(world)->pool;
    const uint64_t event_count = pool->totals.events;
    const size_t count =
        (size_t)ew_min(ew_min((double)event_count, EW_MAX_ENVELOPES), (double)capacity);
    for (size_t i = 0; i < count; i++) {
        ew_envelope *envelope = &envelopes[i];
        *envelope = pool->envelopes[(event_count - count + i) % EW_MAX_ENVELOPES];
        envelope->position = ew_environment_export_position(pool->environment, envelope->position,
                                                            envelope->first_birth);
        envelope->velocity = ew_environment_export_velocity(pool->environment, envelope->velocity);
    }
    return count;
}
