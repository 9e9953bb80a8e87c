/* The player's colliders, forcing and exchanges. */
#include "core/math.h"
#include "scene/player/player.h"

#include <string.h>

/* Returns the local pose of a copy of body `index`, or of the ground if `index` equals the body
 * count. */
static ew_pose get_collider_pose(const ew_player *player, size_t index, uint32_t copy,
                                 ew_ticks time) {
    const ew_scene_state *state = &player->scene->state;
    const ew_scene_planet *planet = &state->planet;
    if (index < state->body_count) {
        return player->scene->motions[index].local_poses[copy];
    }
    if (planet->radius == 0) {
        return (ew_pose){ew_vec3_scale(state->up, state->ground.height),
                         .rotation = ew_quat_from_direction(state->up)};
    }
    /* A keyed height moves the sphere along the vertical of the scene's site. */
    const double height_change = planet->radius + state->ground.height - player->ground_radius;
    return (ew_pose){ew_vec3_mul_add(planet->centre, state->up, height_change),
                     .rotation = ew_quat_from_rotation_vector(
                         ew_vec3_scale(planet->spin, ew_ticks_to_seconds(time))),
                     .spin = planet->spin};
}

static ew_result create_collider_copies(ew_player *player, size_t index, ew_collider_desc desc) {
    ew_player_collider *collider = &player->colliders[index];
    const ew_scene *scene = player->scene;
    const int32_t ancestor =
        index < scene->state.body_count ? scene->bodies[index].parent : EW_NO_BODY;
    desc.listen = player->records_totals ? EW_LISTEN_TOTALS : EW_LISTEN_NONE;
    desc.user = collider;
    for (uint32_t copy = 0; copy < collider->copy_count; copy++) {
        ew_player_body *parent = &collider->bodies[copy];
        ew_collider handle;
        const ew_pose pose = get_collider_pose(player, index, copy, 0);
        EW_TRY(ew_player_create_body(player, ancestor, &pose, ew_vec3_splat(1), parent));
        desc.parent = parent->body;
        EW_TRY(ew_collider_create(player->world, &desc, &handle));
    }
    return EW_OK;
}

ew_result ew_player_create_colliders(ew_player *player, const ew_surface *surfaces,
                                     ew_error *error) {
    const ew_scene_state *state = &player->scene->state;
    EW_ARENA_ALLOCATE(&player->arena, player->colliders, state->body_count + 1, error);
    for (size_t i = 0; i <= state->body_count; i++) {
        const ew_scene_body *body = i < state->body_count ? &state->bodies[i] : nullptr;
        const ew_collider_desc *scene_desc = body ? body->collider : state->ground.collider;
        ew_player_collider *collider = &player->colliders[i];
        if (!scene_desc) {
            continue;
        }
        ew_collider_desc desc = *scene_desc;
        desc.surface = body && surfaces ? surfaces[i] : desc.surface;
        if (!body && state->planet.radius > 0) {
            player->ground_radius = state->planet.radius + state->ground.height;
            desc.shape = EW_COLLIDER_SPHERE;
            desc.size.x = player->ground_radius;
        }
        const uint32_t count = body ? body->copies.count : 1;
        if (body && count == 1) {
            collider->bodies = &player->bodies[i]; /* The body's effects use the same parent. */
        } else {
            EW_ARENA_ALLOCATE(&player->arena, collider->bodies, count, error);
        }
        collider->copy_count = count;
        const ew_result result = create_collider_copies(player, i, desc);
        if (result != EW_OK) {
            return EW_FAIL(error, result, "%s: %s", body ? body->solid_place : "ground",
                           ew_world_error(player->world));
        }
    }
    ew_coupling_desc coupling = ew_world_ledger(player->world).coupling;
    coupling.substeps = state->substeps;
    coupling.reaction_steps =
        player->records_totals ? EW_MAX_REACTION_STEPS : coupling.reaction_steps;
    return ew_world_set_coupling(player->world, &coupling);
}

/* Returns how many parent bodies collider `index` has that are not in `player->bodies`. */
static uint32_t count_owned_bodies(const ew_player *player, size_t index) {
    const ew_player_collider *collider = &player->colliders[index];
    return index < player->scene->state.body_count && collider->copy_count == 1
               ? 0
               : collider->copy_count;
}

void ew_player_destroy_colliders(ew_player *player) {
    for (size_t i = 0; player->colliders && i <= player->scene->state.body_count; i++) {
        const ew_player_body *bodies = player->colliders[i].bodies;
        for (uint32_t copy = 0; copy < count_owned_bodies(player, i); copy++) {
            if (bodies[copy].body.generation != 0) {
                ew_body_destroy(player->world, bodies[copy].body);
            }
        }
    }
}

ew_result ew_player_apply_physics_inputs(ew_player *player, ew_ticks time) {
    const ew_scene_state *state = &player->scene->state;
    for (size_t i = 0; i <= state->body_count; i++) {
        for (uint32_t copy = 0; copy < count_owned_bodies(player, i); copy++) {
            const ew_pose pose = get_collider_pose(player, i, copy, time);
            EW_TRY(ew_player_move_body(player, &player->colliders[i].bodies[copy], &pose, time));
        }
    }
    return state->wind_count > 0 ? ew_scene_apply_winds(state, player->world, time) : EW_OK;
}

ew_result ew_scene_apply_winds(const ew_scene_state *state, ew_world *world, ew_ticks time) {
    ew_forcing forcing = {.time = time,
                          .version = (uint64_t)(time / ew_world_clock(world).step) + 1,
                          .air = ew_scene_get_air(state),
                          .wind_count = (uint32_t)state->wind_count};
    memcpy(forcing.winds, state->winds, state->wind_count * sizeof *state->winds);
    return ew_world_set_forcing(world, &forcing);
}

ew_result ew_player_restart_physics(ew_player *player, ew_ticks start) {
    const ew_scene_state *state = &player->scene->state;
    player->stale_sequence = ew_world_ledger(player->world).sent.exchanges;
    for (size_t i = 0; i <= state->body_count; i++) {
        player->colliders[i].received = (ew_amounts){};
    }
    for (size_t i = 0; i < state->blast_count; i++) {
        ew_blast blast = state->blasts[i];
        const double remaining_seconds = blast.duration - ew_ticks_to_seconds(start - blast.time);
        if (blast.time < start && remaining_seconds > 0) {
            const double remaining_fraction = remaining_seconds / blast.duration;
            blast = (ew_blast){start,
                               .position = blast.position,
                               blast.radius,
                               remaining_seconds,
                               blast.outward * remaining_fraction,
                               ew_vec3_scale(blast.impulse, remaining_fraction),
                               blast.heat * remaining_fraction};
        }
        EW_TRY(blast.time >= start ? ew_world_deliver(player->world, i + 1, &blast, 1) : EW_OK);
    }
    return EW_OK;
}

ew_result ew_player_receive_exchanges(ew_player *player) {
    ew_exchange exchange;
    ew_result result = EW_PENDING;
    while (player->records_totals &&
           (result = ew_world_receive(player->world, &exchange)) == EW_OK) {
        for (size_t i = 0;
             exchange.sequence > player->stale_sequence && i < exchange.reaction_count; i++) {
            ew_player_collider *collider = exchange.reactions[i].user;
            ew_amounts_add(&collider->received, &exchange.reactions[i].amounts);
        }
        EW_TRY(ew_world_acknowledge(player->world, exchange.sequence));
    }
    return result == EW_PENDING ? EW_OK : result;
}

ew_amounts ew_player_received(const ew_player *player, int32_t body) {
    const size_t count = player ? player->scene->state.body_count : 0;
    const size_t index = body == EW_NO_BODY ? count : (size_t)body;
    return player && index <= count ? player->colliders[index].received : (ew_amounts){};
}
