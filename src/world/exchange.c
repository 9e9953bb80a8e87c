/* The public calls of forcing.h and exchange.h. */
#include "core/fields.h"
#include "world/world.h"

static ew_result set_forcing(ew_world *world, const ew_forcing *forcing) {
    EW_REQUIRE(forcing, &world->error);
    ew_forcing filled = *forcing;
    ew_air *air = &filled.air;
    ew_air converted;
    /* Absent channels get valid placeholders, which nothing reads. */
    air->density = forcing->absent & EW_CHANNEL_DENSITY ? 0 : air->density;
    air->temperature = forcing->absent & EW_CHANNEL_TEMPERATURE ? 1 : air->temperature;
    air->wind = forcing->absent & EW_CHANNEL_WIND ? (ew_vec3){} : air->wind;
    EW_TRY(ew_world_convert_air(world, air, &converted));
    unsigned required_channels = 0;
    for (uint32_t i = 0; i < world->effects.system_count; i++) {
        const ew_effect_system *system = world->effects.systems[i];
        required_channels |=
            system->type->get_air_channels ? system->type->get_air_channels(system) : 0;
    }
    return ew_input_queue_add_forcing(&world->physics.inputs, &filled, required_channels,
                                      ew_clock_get_stepped_time(&world->clock), &world->error);
}

ew_result ew_world_set_forcing(ew_world *world, const ew_forcing *forcing) {
    return EW_WORLD_CALL(world, set_forcing(world, forcing));
}

static ew_result deliver_blasts(ew_world *world, uint64_t sequence, const ew_blast *blasts,
                                size_t count) {
    if (sequence == 0 || (!blasts && count > 0)) {
        return EW_FAIL(&world->error, EW_ERROR_INVALID, "sequence is 0, or blasts is NULL");
    }
    if (sequence <= world->physics.inputs.last_sequence) {
        return EW_OK;
    }
    for (size_t i = 0; i < count; i++) {
        const ew_emitter emitter = blasts[i].emitter;
        if (emitter.generation != 0 &&
            !ew_handle_pool_find(world->physics.blast_targets, emitter.index, emitter.generation,
                                 &world->error)) {
            return EW_FAIL(&world->error, EW_ERROR_STALE, "blasts[%zu]: %s", i,
                           world->error.message);
        }
    }
    EW_TRY(ew_input_queue_add_blasts(&world->physics.inputs, blasts, count,
                                     ew_clock_get_stepped_time(&world->clock), &world->error));
    world->physics.inputs.last_sequence = sequence;
    return EW_OK;
}

ew_result ew_world_deliver(ew_world *world, uint64_t sequence, const ew_blast *blasts,
                           size_t count) {
    return EW_WORLD_CALL(world, deliver_blasts(world, sequence, blasts, count));
}

static ew_result set_coupling(ew_world *world, const ew_coupling_desc *desc) {
    EW_TRY(ew_fields_check(ew_coupling_fields(), desc, &world->error));
    world->physics.next_coupling = *desc;
    world->physics.transitions_admitted++;
    return EW_OK;
}

ew_result ew_world_set_coupling(ew_world *world, const ew_coupling_desc *desc) {
    return EW_WORLD_CALL(world, set_coupling(world, desc));
}

ew_result ew_world_submitted(ew_world *world) {
    if (!world) {
        return EW_ERROR_INVALID;
    }
    ew_world_mark_submitted(world, world->submissions.serial);
    world->effects.cost = (ew_step_cost){};
    return EW_OK;
}

ew_result ew_world_receive(ew_world *world, ew_exchange *exchange) {
    if (!world) {
        return EW_ERROR_INVALID;
    }
    ew_result result = exchange ? ew_result_queue_poll(&world->physics.results, &world->error)
                                : EW_FAIL(&world->error, EW_ERROR_INVALID, "exchange is NULL");
    if (result == EW_OK) {
        result = ew_result_queue_receive(&world->physics.results, &world->environment, exchange,
                                         &world->error);
    }
    if (result == EW_PENDING && !atomic_load(&world->submissions.is_device_lost)) {
        return result;
    }
    return EW_WORLD_CALL(world, result == EW_PENDING ? ew_world_check_device(world) : result);
}

ew_result ew_world_acknowledge(ew_world *world, uint64_t sequence) {
    return EW_WORLD_CALL(world, ew_result_queue_acknowledge(&world->physics.results,
                                                            &world->physics.colliders, sequence,
                                                            &world->error));
}

ew_ledger ew_world_ledger(ew_world *world) {
    if (!world) {
        return (ew_ledger){};
    }
    const ew_ticks stepped_time = ew_clock_get_stepped_time(&world->clock);
    const ew_forcing_sample *forcing =
        ew_input_queue_get_forcing(&world->physics.inputs, stepped_time);

    ew_result_queue_poll(&world->physics.results, nullptr);

    ew_ledger ledger = {
        .horizon = ew_physics_get_horizon(&world->physics, &world->clock),
        .epoch = world->environment.epoch,
        .collider_version = world->physics.colliders.version,
        .forcing_version = forcing ? forcing->forcing.version : 0,
        .delivered = world->physics.inputs.last_sequence,
        .coupling = world->physics.coupling,
        .transitions_admitted = world->physics.transitions_admitted,
        .transitions_committed = world->physics.transitions_committed,
        .transition_time = world->physics.transition_time,
    };
    for (size_t i = 0; i < EW_STAGES; i++) {
        ledger.stages[i] = world->physics.stage_counts[i];
    }
    ew_result_queue_fill_ledger(&world->physics.results, stepped_time, &ledger);
    for (uint32_t i = 0; i < world->effects.system_count; i++) {
        ew_effect_system *system = world->effects.systems[i];
        if (system->type->fill_ledger) {
            system->type->fill_ledger(system, &ledger);
        }
    }
    return ledger;
}

ew_result ew_world_lose_device(ew_world *world) {
    if (!world) {
        return EW_ERROR_INVALID;
    }
    atomic_store(&world->submissions.is_device_lost, true);
    return EW_OK;
}

ew_result ew_world_check_device(ew_world *world) {
    if (!atomic_load(&world->submissions.is_device_lost)) {
        return ew_gpu_check_shaders(&world->gpu, &world->error);
    }
    const ew_ledger ledger = ew_world_ledger(world);
    return EW_FAIL(
        &world->error, EW_ERROR_LOST,
        "the device is lost, with the exchanges from %.9g s to %.9g s; create a new world "
        "on a new device, and replay",
        ew_ticks_to_seconds(ledger.lost_from), ew_ticks_to_seconds(ledger.lost_to));
}
