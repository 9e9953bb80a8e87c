/* The public body calls. */
#include "core/math.h"
#include "world/world.h"

static ew_result find_body(ew_world *world, ew_body body, ew_body_state **state) {
    *state =
        ew_handle_pool_find(&world->environment.bodies, body.index, body.generation, &world->error);
    return *state ? EW_OK : EW_ERROR_STALE;
}

static ew_result add_pose_sample(ew_world *world, ew_body body, ew_ticks time, const ew_pose *pose,
                                 bool is_teleport) {
    ew_body_state *state = nullptr;
    EW_TRY(find_body(world, body, &state));
    ew_pose_sample sample = {.time = time, .teleported = is_teleport};
    EW_TRY(ew_time_check(time, &world->error));
    EW_TRY(ew_pose_validate(pose, &sample.pose, &world->error));
    const ew_environment *environment = &world->environment;
    if (state->depth > 0) {
        sample.pose.position = ew_environment_to_meters(environment, pose->position);
        sample.pose.velocity = ew_environment_to_meters(environment, pose->velocity);
    } else {
        sample.pose.position = ew_environment_import_position(environment, pose->position, time);
        sample.pose.velocity = ew_environment_import_velocity(environment, pose->velocity);
    }
    EW_TRY(ew_timeline_add(&state->poses, &world->gpu.allocator, &sample,
                           ew_clock_get_stepped_time(&world->clock), &world->error));
    state->sample_count++;
    world->environment.pose_version++;
    state->past_teleport_count += is_teleport && time <= world->clock.time;
    return EW_OK;
}

ew_result ew_body_move(ew_world *world, ew_body body, ew_ticks time, const ew_pose *pose) {
    return EW_WORLD_CALL(world, add_pose_sample(world, body, time, pose, false));
}

ew_result ew_body_teleport(ew_world *world, ew_body body, ew_ticks time, const ew_pose *pose) {
    return EW_WORLD_CALL(world, add_pose_sample(world, body, time, pose, true));
}

static ew_body_state *get_body(const ew_world *world, uint32_t index) {
    return ew_handle_pool_get(&world->environment.bodies, index);
}

static ew_result create_body(ew_world *world, ew_body parent, const ew_pose *pose, ew_body *body) {
    EW_REQUIRE(body, &world->error);
    EW_TRY(ew_environment_check_parent(&world->environment, parent, &world->error));
    const uint32_t depth = parent.generation != 0 ? get_body(world, parent.index)->depth + 1 : 0;
    if (depth > EW_MAX_BODY_DEPTH) {
        return EW_FAIL(&world->error, EW_ERROR_LIMIT,
                       "the body would have %u ancestors; the maximum is %d", depth,
                       EW_MAX_BODY_DEPTH);
    }
    ew_body handle;
    EW_TRY(ew_handle_pool_add(&world->environment.bodies, &world->gpu.allocator, &handle.index,
                              &handle.generation, &world->error));
    ew_body_state *state = get_body(world, handle.index);
    *state = (ew_body_state){
        .poses = {.sample_size = sizeof(ew_pose_sample), .bytes = state->poses.bytes},
        .parent = parent,
        .depth = depth,
        .scale = {1, 1, 1}};
    const ew_result result = add_pose_sample(world, handle, world->clock.time, pose, false);
    if (result != EW_OK) {
        ew_handle_pool_remove(&world->environment.bodies, handle.index);
        return result;
    }
    if (depth > 0) {
        get_body(world, parent.index)->child_count++;
    }
    *body = handle;
    return EW_OK;
}

ew_result ew_body_create(ew_world *world, const ew_pose *pose, ew_body *body) {
    return EW_WORLD_CALL(world, create_body(world, (ew_body){}, pose, body));
}

ew_result ew_body_create_child(ew_world *world, ew_body parent, const ew_pose *pose,
                               ew_body *body) {
    return EW_WORLD_CALL(world, create_body(world, parent, pose, body));
}

static void remove_attached_colliders(ew_colliders *colliders, ew_body body) {
    for (uint32_t i = 0; i < colliders->table.slots.count; i++) {
        const ew_collider_state *state = ew_colliders_get(colliders, i);
        if (state && ew_body_equal(state->attachment.body, body)) {
            ew_colliders_remove(colliders, i);
        }
    }
}

static ew_result destroy_body(ew_world *world, ew_body body) {
    const ew_handle_pool *bodies = &world->environment.bodies;
    ew_body_state *state = nullptr;
    EW_TRY(find_body(world, body, &state));
    for (uint32_t i = 0; state->child_count > 0; i++) {
        if (ew_handle_pool_is_used(bodies, i) && ew_body_equal(get_body(world, i)->parent, body)) {
            EW_TRY(destroy_body(world, (ew_body){i, bodies->slots.items[i].generation}));
        }
    }
    remove_attached_colliders(&world->physics.colliders, body);
    ew_destroy_attached_effects(&world->effects, body);
    if (state->depth > 0) {
        get_body(world, state->parent.index)->child_count--;
    }
    ew_handle_pool_remove(&world->environment.bodies, body.index);
    return EW_OK;
}

ew_result ew_body_destroy(ew_world *world, ew_body body) {
    return EW_WORLD_CALL(world, destroy_body(world, body));
}

static ew_result set_body_scale(ew_world *world, ew_body body, ew_vec3 scale) {
    ew_body_state *state = nullptr;
    EW_TRY(find_body(world, body, &state));
    EW_TRY(ew_scale_check(scale, &world->error));
    const ew_vec3 previous = state->scale;
    if (ew_vec3_equal(scale, previous)) {
        return EW_OK;
    }
    state->scale = scale;
    const ew_result result = ew_colliders_rescale(&world->physics.colliders, body, &world->error);
    state->scale = result == EW_OK ? scale : previous;
    world->environment.scale_version++;
    return result;
}

ew_result ew_body_set_scale(ew_world *world, ew_body body, ew_vec3 scale) {
    return EW_WORLD_CALL(world, set_body_scale(world, body, scale));
}

static ew_result set_body_air(ew_world *world, ew_body body, const ew_air *air) {
    ew_body_state *state = nullptr;
    EW_TRY(find_body(world, body, &state));
    if (air) {
        EW_TRY(ew_world_convert_air(world, air, &state->air));
    }
    state->has_air = air != nullptr;
    return EW_OK;
}

ew_result ew_body_set_air(ew_world *world, ew_body body, const ew_air *air) {
    return EW_WORLD_CALL(world, set_body_air(world, body, air));
}
