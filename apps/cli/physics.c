/* The collision totals and the exchange ledger in the JSON output. */
#include "cli/cli.h"

#include <stdio.h>

json_t *cli_make_vector_json(ew_vec3 vector) {
    return json_pack("[fff]", vector.x, vector.y, vector.z);
}

static json_t *make_amounts_json(const ew_amounts *amounts) {
    return json_pack("{sI so so sf sf}", "hits", (json_int_t)amounts->hits, "impulse",
                     cli_make_vector_json(amounts->impulse), "torque",
                     cli_make_vector_json(amounts->torque), "mass", amounts->mass, "heat",
                     amounts->heat);
}

json_t *cli_make_received_json(const host_render_session *session, int32_t body, bool has_totals) {
    const ew_amounts received = ew_player_received(session->player, body);
    json_t *json = make_amounts_json(&received);
    for (void *iterator = json_object_iter(json); iterator && !has_totals;
         iterator = json_object_iter_next(json, iterator)) {
        json_object_iter_set_new(json, iterator, json_null());
    }
    return json;
}

static json_t *make_account_json(const ew_account *account) {
    json_t *json = make_amounts_json(&account->amounts);
    json_object_set_new(json, "exchanges", json_integer((json_int_t)account->exchanges));
    return json;
}

static json_t *make_clock_json(ew_clock clock) {
    return json_pack("{sf sf sI sf sf}", "start", ew_ticks_to_seconds(clock.start), "step",
                     ew_ticks_to_seconds(clock.step), "steps", (json_int_t)clock.steps, "debt",
                     ew_ticks_to_seconds(clock.debt), "dropped",
                     ew_ticks_to_seconds(clock.dropped));
}

json_t *cli_make_stages_json(const host_render_session *session) {
    const ew_ledger ledger = ew_world_ledger(session->world);
    json_t *stages = json_object();
    for (size_t i = 0; i < EW_STAGES; i++) {
        json_object_set_new(stages, ew_stage_names()[i],
                            json_integer((json_int_t)ledger.stages[i]));
    }
    return stages;
}

json_t *cli_make_physics_json(const host_render_session *session) {
    const ew_ledger ledger = ew_world_ledger(session->world);
    char digest[17];
    snprintf(digest, sizeof digest, "%016llx", (unsigned long long)ledger.digest);
    /* clang-format off */
    return json_pack("{so so so so so ss s{si sI sI sI} s{sI sI sf si si} sI}",
                     "clock", make_clock_json(ew_world_clock(session->world)),
                     "stages", cli_make_stages_json(session),
                     "sent", make_account_json(&ledger.sent),
                     "applied", make_account_json(&ledger.applied),
                     "pending", make_account_json(&ledger.pending),
                     "digest", digest,
                     "versions",
                         "origin", (int)ledger.epoch,
                         "colliders", (json_int_t)ledger.collider_version,
                         "forcing", (json_int_t)ledger.forcing_version,
                         "blasts", (json_int_t)ledger.delivered,
                     "transitions",
                         "admitted", (json_int_t)ledger.transitions_admitted,
                         "committed", (json_int_t)ledger.transitions_committed,
                         "time", ew_ticks_to_seconds(ledger.transition_time),
                         "reaction_steps", (int)ledger.coupling.reaction_steps,
                         "substeps", (int)ledger.coupling.substeps,
                     "crowded", (json_int_t)ledger.crowded);
    /* clang-format on */
}
