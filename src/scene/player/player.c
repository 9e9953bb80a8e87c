/* Plays a scene in a world. */
#include "scene/player/player.h"
#include "core/math.h"

#include <string.h>

/* In s. Which spawns a full budget drops depends on the whole history, so such a scene is always
 * replayed from a multiple of this interval. */
static constexpr ew_ticks BUDGET_RESTART_INTERVAL = 300;

static ew_result copy_world_error(const ew_player *player, ew_result result, ew_error *error) {
    return result == EW_OK || result == EW_PENDING
               ? result
               : EW_FAIL(error, result, "%s", ew_world_error(player->world));
}

static void resolve_asset(const ew_player *player, ew_asset *asset) {
    *asset = asset->index > 0 ? player->assets[asset->index - 1] : *asset;
}

static void prepare_layers(const ew_player *player, ew_emitter_desc *desc) {
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        ew_layer_desc *layer = &desc->layers[i];
        resolve_asset(player, &layer->asset);
        resolve_asset(player, &layer->shape_mesh);
        /* An analytic particle would keep the wind and gravity of its spawn time. */
        if (player->scene->has_keyed_forces && layer->simulation == EW_SIMULATION_AUTO) {
            layer->simulation = EW_SIMULATION_RECURRENT;
        }
    }
}

static ew_vec3 get_parent_scale(const ew_player *player, const ew_scene_effect *effect) {
    return effect->parent == EW_NO_BODY ? ew_vec3_splat(1)
                                        : player->scene->bodies[effect->parent].child_scale;
}

/* Returns nullptr for an effect without a parent. */
static ew_player_body *get_parent(const ew_player *player, const ew_scene_effect *effect) {
    const bool is_scaled = !(effect->type->flags & EW_EFFECT_HAS_HULL) &&
                           !ew_vec3_equal(get_parent_scale(player, effect), ew_vec3_splat(1));
    return effect->parent == EW_NO_BODY
               ? nullptr
               : &(is_scaled ? player->scaled_bodies : player->bodies)[effect->parent];
}

/* Fills and returns `player->parameters` for one copy of effect `index`, with the world's handles
 * and the copy's transform. */
static void *prepare_parameters(const ew_player *player, size_t index, uint32_t copy) {
    const ew_scene_effect *effect = &player->scene->state.effects[index];
    const ew_effect_animation *animation = &player->scene->animations[index];
    const ew_effect_type *type = effect->type;
    void *parameters = memcpy(player->parameters, effect->parameters, type->parameters_size);
    ew_body *parent = &EW_PARAMETER(ew_body, parameters, type->parent_offset);
    ew_vec3 *position = &EW_PARAMETER(ew_vec3, parameters, animation->offsets.position);
    ew_vec3 *direction = &EW_PARAMETER(ew_vec3, parameters, animation->offsets.direction);
    uint32_t *seed = &EW_PARAMETER(uint32_t, parameters, animation->offsets.seed);

    ew_pose pose = ew_pose_default();
    pose.position = *position;
    *seed = ew_hash(player->scene->state.seed, *seed);
    pose = ew_scene_get_copy_pose(&effect->copies, *seed, copy, pose);
    *position = pose.position;
    *direction = ew_rotate(pose.rotation, *direction);
    *parent = effect->parent == EW_NO_BODY ? (ew_body){} : get_parent(player, effect)->body;
    if (type->flags & EW_EFFECT_HAS_HULL) {
        *position = ew_vec3_mul(*position, get_parent_scale(player, effect));
    }
    if (animation->position) {
        *parent = player->effects[index].items[copy].anchor.body;
        *position = (ew_vec3){};
    }
    if (type->asset) {
        resolve_asset(player, &EW_PARAMETER(ew_asset, parameters, type->asset->offset));
    }
    if (effect->particles) {
        prepare_layers(player, parameters);
    }
    return parameters;
}

/* Writes the hull parts of effect `index` to `player->parts`, and returns their count. */
static uint32_t get_hull_parts(const ew_player *player, size_t index, ew_ticks time) {
    if (player->scene->animations[index].member_count > 0) {
        return ew_scene_get_hull_parts(player->scene, index, player->hulls, time, player->parts);
    }
    player->parts[0] = ew_part_default(player->sphere);
    player->parts[0].scale = ew_scene_get_nose_radius(&player->scene->state.effects[index]);
    return 1;
}

ew_result ew_scene_apply_environment(const ew_scene_state *state, ew_world *world) {
    const ew_gravity gravity = {state->gravity, state->planet.centre, state->planet.mu};
    const ew_lighting lighting = ew_scene_get_lighting(state);
    const ew_air air = ew_scene_get_air(state);
    const ew_planet planet = ew_scene_get_planet(state);
    for (size_t i = 0; i < state->hooks.input_count; i++) {
        EW_TRY(
            ew_world_set_input(world, state->hooks.inputs[i].name, state->hooks.inputs[i].value));
    }
    EW_TRY(ew_world_set_gravity(world, &gravity));
    EW_TRY(ew_world_set_lighting(world, &lighting));
    EW_TRY(ew_world_set_planet(world, planet.radius > 0 ? &planet : nullptr));
    EW_TRY(ew_world_set_wind_profile(world, &state->air.wind_profile));
    return ew_world_set_air(world, &air);
}

ew_result ew_player_create_body(const ew_player *player, int32_t parent, const ew_pose *pose,
                                ew_vec3 scale, ew_player_body *body) {
    if (body->body.generation != 0) {
        return EW_OK;
    }
    const ew_scene *scene = player->scene;
    ew_player_body *parent_body =
        parent == EW_NO_BODY ? &(ew_player_body){} : &player->bodies[parent];
    if (parent != EW_NO_BODY) {
        EW_TRY(ew_player_create_body(player, scene->bodies[parent].parent,
                                     scene->motions[parent].local_poses, ew_vec3_splat(1),
                                     parent_body));
    }
    body->last_pose = *pose;
    EW_TRY(ew_body_create_child(player->world, parent_body->body, pose, &body->body));
    return ew_body_set_scale(player->world, body->body, scale);
}

static ew_result add_copy(ew_player *player, size_t index, uint32_t copy) {
    const ew_scene_effect *effect = &player->scene->state.effects[index];
    ew_player_effect *instance = &player->effects[index].items[copy];
    const ew_effect_animation *animation = &player->scene->animations[index];
    ew_effect_desc desc = {.type = effect->type->name};
    if (effect->type->flags & EW_EFFECT_HAS_HULL) {
        if (animation->member_count == 0 && player->sphere.generation == 0) {
            EW_TRY(ew_scene_create_sphere_hull(player->world, &player->sphere));
        }
        desc.parts = player->parts;
        desc.part_count = get_hull_parts(player, index, 0);
    }
    if (animation->position) {
        const ew_pose pose = ew_scene_get_local_effect_pose(player->scene, index, copy, 0);
        EW_TRY(ew_player_create_body(player, effect->parent, &pose,
                                     get_parent_scale(player, effect), &instance->anchor));
    }
    desc.parameters = prepare_parameters(player, index, copy);
    return ew_effect_create(player->world, &desc, &instance->handle);
}

static ew_result add_effect(ew_player *player, const ew_scene_state *state, size_t index) {
    const ew_scene_effect *effect = &state->effects[index];
    ew_player_body *parent = get_parent(player, effect);
    if (effect->parent != EW_NO_BODY) {
        EW_TRY(ew_player_create_body(player, state->bodies[effect->parent].parent,
                                     player->scene->motions[effect->parent].local_poses,
                                     effect->type->flags & EW_EFFECT_HAS_HULL
                                         ? ew_vec3_splat(1)
                                         : get_parent_scale(player, effect),
                                     parent));
    }
    for (uint32_t copy = 0; copy < effect->copies.count; copy++) {
        EW_TRY(add_copy(player, index, copy));
    }
    return EW_OK;
}

static ew_ticks compute_history_duration(const ew_player *player) {
    const ew_ticks step = ew_world_clock(player->world).step;
    return ew_world_memory(player->world) +
           (ew_ticks_from_seconds(player->scene->keyed_lifetime_sum) + step - 1) / step * step;
}

/* Precondition: no step has been taken. */
static bool can_exceed_budget(const ew_player *player) {
    const ew_scene *scene = player->scene;
    const ew_counters counters = ew_world_counters(player->world);
    bool has_varying_demand = false;
    for (size_t i = 0; i < scene->state.effect_count; i++) {
        for (uint32_t layer = 0; scene->effects[i].particles && layer < EW_MAX_LAYERS; layer++) {
            has_varying_demand |= scene->animations[i].has_keyed_parameters ||
                                  scene->animations[i].spawns_by_distance[layer];
        }
    }
    return counters.demand > counters.budget ||
           (has_varying_demand && counters.budget < EW_MAX_PARTICLES);
}

static ew_result populate_world(ew_player *player, ew_scene_props props, ew_error *error) {
    const ew_scene_state *state = ew_scene_at(player->scene, 0);
    EW_ARENA_ALLOCATE(&player->arena, player->assets, state->asset_count, error);
    EW_ARENA_ALLOCATE(&player->arena, player->bodies, 2 * state->body_count, error);
    player->scaled_bodies = player->bodies + state->body_count;
    EW_ARENA_ALLOCATE(&player->arena, player->effects, state->effect_count, error);
    EW_ARENA_ALLOCATE(&player->arena, player->hulls, state->body_count, error);
    EW_ARENA_ALLOCATE(&player->arena, player->parts, EW_MAX_PARTS, error);
    size_t parameters_size = 0;
    for (size_t i = 0; i < state->effect_count; i++) {
        const size_t size = state->effects[i].type->parameters_size;
        parameters_size = size > parameters_size ? size : parameters_size;
    }
    EW_ARENA_ALLOCATE(&player->arena, player->parameters, parameters_size, error);
    for (size_t i = 0; props.assets && i < state->asset_count; i++) {
        player->assets[i] = props.assets[i];
    }
    for (size_t i = 0; props.hulls && i < state->body_count; i++) {
        player->hulls[i] = props.hulls[i];
    }
    EW_TRY(copy_world_error(
        player, ew_world_set_particle_budget(player->world, state->particle_budget, 0), error));
    EW_TRY(copy_world_error(player, ew_scene_apply_environment(state, player->world), error));
    player->records_totals = props.totals;
    EW_TRY(ew_player_create_colliders(player, props.surfaces, error));
    for (size_t i = 0; i < state->effect_count; i++) {
        EW_ARENA_ALLOCATE(&player->arena, player->effects[i].items, state->effects[i].copies.count,
                          error);
        const ew_result result = add_effect(player, state, i);
        if (result != EW_OK) {
            return EW_FAIL(error, result, "%s: %s", player->scene->animations[i].location,
                           ew_world_error(player->world));
        }
    }
    player->history_duration = compute_history_duration(player);
    player->can_exceed_budget = can_exceed_budget(player);
    return EW_OK;
}

ew_result ew_player_create(ew_scene *scene, ew_world *world, ew_scene_props props,
                           ew_player **player, ew_error *error) {
    if (!scene || !world || !player) {
        return EW_FAIL(error, EW_ERROR_INVALID, "scene, world or player is NULL");
    }
    if (ew_world_get_meters_per_unit(world) != 1) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "the world's meters_per_unit is %g; a scene is in meters, so it must be 1",
                       ew_world_get_meters_per_unit(world));
    }
    *player = ew_allocate(&scene->arena.allocator, sizeof **player);
    if (!*player) {
        return ew_out_of_memory(error);
    }
    **player = (ew_player){.arena.allocator = scene->arena.allocator,
                           .scene = scene,
                           .world = world,
                           .input_time = -1};
    const ew_result result = populate_world(*player, props, error);
    if (result != EW_OK) {
        ew_player_destroy(*player);
        *player = nullptr;
    }
    return result;
}

void ew_player_destroy(ew_player *player) {
    if (!player) {
        return;
    }
    const ew_scene_state *state = &player->scene->state;
    for (size_t i = 0; player->effects && i < state->effect_count && player->effects[i].items;
         i++) {
        for (uint32_t copy = 0; copy < state->effects[i].copies.count; copy++) {
            const ew_player_effect *instance = &player->effects[i].items[copy];
            if (instance->handle.generation != 0) {
                ew_effect_destroy(player->world, instance->handle);
            }
            if (instance->anchor.body.generation != 0) {
                ew_body_destroy(player->world, instance->anchor.body);
            }
        }
    }
    ew_player_destroy_colliders(player);
    for (size_t i = 0; player->bodies && i < 2 * state->body_count; i++) {
        /* A body's descendants are destroyed with it. */
        if (player->bodies[i].body.generation != 0 &&
            state->bodies[i % state->body_count].parent == EW_NO_BODY) {
            ew_body_destroy(player->world, player->bodies[i].body);
        }
    }
    if (player->sphere.generation != 0) {
        ew_hull_destroy(player->world, player->sphere);
    }
    const ew_allocator allocator = player->arena.allocator;
    ew_arena_free(&player->arena);
    ew_free(&allocator, player);
}

ew_result ew_player_move_body(const ew_player *player, ew_player_body *body, const ew_pose *pose,
                              ew_ticks time) {
    const bool is_teleport = ew_scene_is_teleport(&body->last_pose, pose,
                                                  ew_ticks_to_seconds(time - player->input_time)) &&
                             ew_scene_can_teleport(player->scene, player->input_time, time);
    body->last_pose = *pose;
    return (is_teleport ? ew_body_teleport : ew_body_move)(player->world, body->body, time, pose);
}

/* Passes the timestamped inputs to the world: poses, throttles and winds. */
static ew_result apply_timed_inputs(ew_player *player, ew_ticks time) {
    const ew_scene_state *state = ew_scene_at(player->scene, time);

    for (size_t i = 0; i < 2 * state->body_count; i++) {
        ew_player_body *body = &player->bodies[i];
        EW_TRY(body->body.generation != 0
                   ? ew_player_move_body(player, body,
                                         player->scene->motions[i % state->body_count].local_poses,
                                         time)
                   : EW_OK);
    }
    for (size_t i = 0; i < state->effect_count; i++) {
        const ew_scene_effect *effect = &state->effects[i];
        for (uint32_t copy = 0;
             player->scene->animations[i].position && copy < effect->copies.count; copy++) {
            const ew_pose pose = ew_scene_get_local_effect_pose(player->scene, i, copy, time);
            EW_TRY(
                ew_player_move_body(player, &player->effects[i].items[copy].anchor, &pose, time));
        }
    }
    EW_TRY(ew_player_apply_throttles(player, time));
    EW_TRY(ew_player_apply_physics_inputs(player, time));
    player->input_time = time;
    return EW_OK;
}

/* Passes the parameters of every copy of effect `index`, if any are keyed. Precondition: the scene
 * has been evaluated at `time`. */
static ew_result update_effect(ew_player *player, size_t index, ew_ticks time) {
    const ew_scene_effect *effect = &player->scene->state.effects[index];
    const uint32_t count =
        player->scene->animations[index].has_keyed_parameters ? effect->copies.count : 0;
    for (uint32_t copy = 0; copy < count; copy++) {
        const ew_effect handle = player->effects[index].items[copy].handle;
        void *parameters = prepare_parameters(player, index, copy);
        if (effect->plume) {
            /* The throttle is a timestamped input, which apply_timed_inputs has passed. */
            ew_plume_desc current;
            EW_TRY(ew_effect_get_parameters(player->world, handle, &current));
            ((ew_plume_desc *)parameters)->throttle = current.throttle;
        }
        EW_TRY(ew_effect_set_parameters(player->world, handle, parameters));
        if (effect->reentry) {
            EW_TRY(ew_reentry_set_parts(player->world, ew_player_reentry(player, index, copy),
                                        player->parts, get_hull_parts(player, index, time)));
        }
    }
    return EW_OK;
}

/* Passes the inputs that a frame displays at their current value. An effect that emits in steps
 * keeps the parameters of its current step. */
static ew_result apply_frame_inputs(ew_player *player, ew_ticks time) {
    constexpr unsigned emits_in_steps = EW_EFFECT_EMITS | EW_EFFECT_STEPS;
    const ew_scene_state *state = ew_scene_at(player->scene, time);
    for (size_t i = 0; i < state->effect_count; i++) {
        if ((state->effects[i].type->flags & emits_in_steps) != emits_in_steps) {
            EW_TRY(update_effect(player, i, time));
        }
    }
    return ew_scene_apply_environment(state, player->world);
}

/* Updates the keyed effects and the environment for the step that begins at `time`. They are
 * sampled at the step's midpoint, which integrates linear keys exactly. */
static ew_result apply_step_inputs(ew_player *player, ew_ticks time) {
    const ew_ticks middle = time + ew_world_clock(player->world).step / 2;
    const ew_scene_state *state = ew_scene_at(player->scene, middle);
    ew_scene_average_rates(player->scene, time, time + ew_world_clock(player->world).step);
    for (size_t i = 0; i < state->effect_count; i++) {
        /* Any effect may exert forces on physical particles. */
        if (state->effects[i].type->flags & EW_EFFECT_STEPS || player->scene->has_physical_layers) {
            EW_TRY(update_effect(player, i, middle));
        }
    }
    return ew_scene_apply_environment(state, player->world);
}

/* Sets a layer's spawn count where the world's estimate, from the current rates and speed, would be
 * wrong. */
static ew_result restore_spawn_count(ew_player *player, size_t index, uint32_t layer,
                                     ew_ticks time) {
    const ew_scene_effect *effect = &player->scene->state.effects[index];
    const ew_effect_animation *animation = &player->scene->animations[index];
    if (!(animation->rates[layer] || animation->enabled || animation->spawns_by_distance[layer]) ||
        effect->particles->on_demand ||
        effect->particles->layers[layer].trigger != EW_TRIGGER_NONE ||
        time <= ew_ticks_from_seconds(effect->particles->start)) {
        return EW_OK;
    }
    for (uint32_t copy = 0; copy < effect->copies.count; copy++) {
        const ew_layer_reference reference = {index, copy, layer};
        const ew_emitter emitter = ew_player_emitter(player, index, copy);
        const ew_ticks step = ew_world_clock(player->world).step;
        EW_TRY(ew_emitter_set_births(player->world, emitter, layer,
                                     ew_scene_count_spawns(player->scene, reference, time, step)));
        EW_TRY(ew_emitter_set_burst_spawned(
            player->world, emitter, layer,
            ew_scene_is_burst_enabled(player->scene, reference, step)));
    }
    return EW_OK;
}

static ew_result restart_playback(ew_player *player, ew_ticks start) {
    EW_TRY(ew_world_seek(player->world, start));
    player->throttle_time = -1;
    EW_TRY(apply_timed_inputs(player, start));
    EW_TRY(apply_step_inputs(player, start));
    /* The second seek resets the effects to the inputs that were just applied. */
    EW_TRY(ew_world_seek(player->world, start));
    for (size_t i = 0; i < player->scene->state.effect_count; i++) {
        const ew_emitter_desc *desc = player->scene->state.effects[i].particles;
        for (uint32_t layer = 0; desc && layer < desc->layer_count; layer++) {
            EW_TRY(restore_spawn_count(player, i, layer, start));
        }
    }
    return ew_player_restart_physics(player, start);
}

static ew_result seek_if_needed(ew_player *player, ew_ticks time, ew_error *error) {
    const ew_clock clock = ew_world_clock(player->world);
    const double seconds = ew_ticks_to_seconds(time);
    const ew_ticks first_required_time =
        player->records_totals && ew_scene_first_collision(&player->scene->state) < seconds
            ? ew_ticks_from_seconds(ew_scene_first_collision(&player->scene->state))
            : time;
    if (time < clock.time || first_required_time - player->history_duration > player->input_time) {
        /* The host may have added its own effects, which need a longer history. */
        const ew_ticks history_duration = compute_history_duration(player);
        player->history_duration = history_duration > player->history_duration
                                       ? history_duration
                                       : player->history_duration;
    }
    const ew_ticks earliest =
        first_required_time - first_required_time % clock.step - player->history_duration;
    const ew_ticks restart_interval =
        player->can_exceed_budget
            ? BUDGET_RESTART_INTERVAL * EW_TICKS_PER_SECOND / clock.step * clock.step
            : 1;
    const ew_ticks start = earliest > 0 || time < 0 ? earliest - earliest % restart_interval : 0;
    const bool needs_seek = player->input_time < 0 || time < clock.time ||
                            start > (player->can_exceed_budget ? clock.start : player->input_time);
    const bool needs_full_history = first_required_time < time ||
                                    ew_ticks_to_seconds(player->history_duration) >= EW_MAX_SECONDS;
    const ew_ticks from = needs_seek ? start : clock.time;
    if (needs_full_history && ew_ticks_to_seconds(time - from) > EW_MAX_REPLAY) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "neighbors and totals depend on the whole past, so %.9g s would be replayed "
                       "from %.9g s; the maximum is %d s",
                       seconds, ew_ticks_to_seconds(from), EW_MAX_REPLAY);
    }
    return needs_seek ? copy_world_error(player, restart_playback(player, start), error) : EW_OK;
}

/* Returns how many steps have their inputs passed at once, within EW_MAX_PENDING_INPUTS. A keyed
 * throttle can have a dozen inputs in a step. */
static ew_ticks get_input_step_count(const ew_scene *scene) {
    bool has_keyed_throttle = false;
    for (size_t i = 0; i < scene->state.effect_count; i++) {
        has_keyed_throttle |= scene->animations[i].throttle != nullptr;
    }
    return scene->needs_step_inputs ? 1 : EW_MAX_PENDING_INPUTS / (has_keyed_throttle ? 16 : 2);
}

static ew_result advance_world(ew_player *player, WGPUCommandEncoder encoder, ew_ticks time) {
    ew_clock clock = ew_world_clock(player->world);
    EW_TRY(ew_player_receive_exchanges(player));
    /* Inputs without a timestamp are passed again before each step. */
    const bool needs_step_inputs = player->scene->needs_step_inputs;
    const ew_ticks input_step_count = get_input_step_count(player->scene);
    do {
        const ew_ticks stepped_time = clock.time - clock.debt;
        const ew_ticks limit = stepped_time + input_step_count * clock.step;
        const ew_ticks target = limit < time ? limit : time;
        while (player->input_time < target) {
            EW_TRY(apply_timed_inputs(player, player->input_time + clock.step));
        }
        EW_TRY(needs_step_inputs ? apply_step_inputs(player, stepped_time) : EW_OK);
        EW_TRY(ew_world_replay(player->world, encoder, target));
        clock = ew_world_clock(player->world);
    } while (clock.time < time);
    EW_TRY(needs_step_inputs ? apply_step_inputs(player, clock.time - clock.debt) : EW_OK);
    EW_TRY(apply_frame_inputs(player, time));
    return player->records_totals && ew_world_ledger(player->world).pending.exchanges > 0
               ? EW_PENDING
               : EW_OK;
}

ew_result ew_player_play(ew_player *player, WGPUCommandEncoder encoder, ew_ticks time,
                         ew_error *error) {
    if (!player) {
        return EW_FAIL(error, EW_ERROR_INVALID, "player is NULL");
    }
    EW_TRY(seek_if_needed(player, time, error));
    return copy_world_error(player, advance_world(player, encoder, time), error);
}

ew_effect ew_player_get_effect(const ew_player *player, size_t effect, uint32_t copy) {
    const ew_scene_state *state = player ? &player->scene->state : nullptr;
    return state && effect < state->effect_count && copy < state->effects[effect].copies.count
               ? player->effects[effect].items[copy].handle
               : (ew_effect){};
}

ew_plume ew_player_plume(const ew_player *player, size_t effect, uint32_t copy) {
    const ew_effect handle = ew_player_get_effect(player, effect, copy);
    return handle.generation != 0 && player->scene->effects[effect].plume
               ? (ew_plume){handle.index, handle.generation}
               : (ew_plume){};
}

ew_emitter ew_player_emitter(const ew_player *player, size_t effect, uint32_t copy) {
    const ew_effect handle = ew_player_get_effect(player, effect, copy);
    return handle.generation != 0 && player->scene->effects[effect].particles
               ? (ew_emitter){handle.index, handle.generation}
               : (ew_emitter){};
}

ew_reentry ew_player_reentry(const ew_player *player, size_t effect, uint32_t copy) {
    const ew_effect handle = ew_player_get_effect(player, effect, copy);
    return handle.generation != 0 && player->scene->effects[effect].reentry
               ? (ew_reentry){handle.index, handle.generation}
               : (ew_reentry){};
}

ew_trail ew_player_trail(const ew_player *player, size_t effect, uint32_t copy) {
    const ew_effect handle = ew_player_get_effect(player, effect, copy);
    return handle.generation != 0 && player->scene->effects[effect].trail
               ? (ew_trail){handle.index, handle.generation}
               : (ew_trail){};
}
