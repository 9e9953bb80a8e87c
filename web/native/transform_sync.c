/* Synchronizes bodies with host matrices, all in one call. */
#include "binding.h"
#include "core/error.h"
#include "core/math.h"

static web_synced_body *get_synced_bodies(uintptr_t address) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): JavaScript owns the array. */
    return (web_synced_body *)address;
}

/* Shepperd, "Quaternion from rotation matrix", 1978. A reflection is treated as one along X. */
static ew_quat extract_rotation(const double *matrix) {
    const ew_vec3 y = ew_normalize((ew_vec3){matrix[4], matrix[5], matrix[6]});
    const ew_vec3 x = ew_normalize(ew_cross(y, (ew_vec3){matrix[8], matrix[9], matrix[10]}));
    const ew_vec3 z = ew_cross(x, y);
    const ew_quat scaled_candidates[] = {
        {1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
        {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
    };
    const double diagonal[] = {scaled_candidates[0].x, scaled_candidates[1].y,
                               scaled_candidates[2].z, scaled_candidates[3].w};
    size_t largest_index = 3;
    for (size_t i = 0; i < 3; i++) {
        largest_index = diagonal[i] > diagonal[largest_index] ? i : largest_index;
    }
    const ew_quat q = scaled_candidates[largest_index];
    const double length = 2 * sqrt(diagonal[largest_index]);
    return (ew_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

ew_vec3 web_get_matrix_scale(const double *matrix, ew_vec3 unit_scale) {
    const double units[] = {unit_scale.x, unit_scale.y, unit_scale.z};
    ew_vec3 axes[3];
    double factors[3];
    for (size_t i = 0; i < 3; i++) {
        axes[i] = (ew_vec3){matrix[4 * i], matrix[4 * i + 1], matrix[4 * i + 2]};
        factors[i] = fmin(fmax(ew_length(axes[i]) / units[i], 1e-6), 1e6);
    }
    const bool is_mirrored = ew_dot(axes[0], ew_cross(axes[1], axes[2])) < 0;
    return (ew_vec3){is_mirrored ? -factors[0] : factors[0], factors[1], factors[2]};
}

/* A change of scale invalidates cached shapes, so the rounding errors of a matrix are ignored. */
static ew_result sync_scale(ew_world *world, web_synced_body *synced_body) {
    const ew_vec3 scale = web_get_matrix_scale(synced_body->matrix, synced_body->unit_scale);
    if (ew_length(ew_vec3_sub(scale, synced_body->last_scale)) < 1e-6 * ew_length(scale)) {
        return EW_OK;
    }
    synced_body->last_scale = scale;
    return ew_body_set_scale(world, synced_body->body, scale);
}

/* The linear and angular velocities are the means since the last sample. They are unchanged if
 * `seconds` is 0. */
static ew_result sync_body(ew_world *world, web_synced_body *synced_body, ew_ticks time,
                           double seconds) {
    const double *matrix = synced_body->matrix;
    const ew_pose last_pose = synced_body->last_pose;
    ew_pose pose = {{matrix[12], matrix[13], matrix[14]},
                    last_pose.velocity,
                    extract_rotation(matrix),
                    last_pose.spin};
    const ew_vec3 y = {matrix[4], matrix[5], matrix[6]};
    if (ew_length(ew_cross(y, (ew_vec3){matrix[8], matrix[9], matrix[10]})) == 0) {
        /* A matrix with zero scale defines no rotation. */
        pose.rotation = synced_body->teleports ? ew_pose_default().rotation : last_pose.rotation;
    }
    if (seconds > 0 && !synced_body->teleports) {
        pose.velocity = ew_vec3_scale(ew_vec3_sub(pose.position, last_pose.position), 1 / seconds);
        pose.spin = ew_vec3_scale(ew_quat_to_rotation_vector(ew_quat_mul(
                                      pose.rotation, ew_quat_conjugate(last_pose.rotation))),
                                  1 / seconds);
    }
    EW_TRY((synced_body->teleports ? ew_body_teleport : ew_body_move)(world, synced_body->body,
                                                                      time, &pose));
    synced_body->last_pose = pose;
    synced_body->teleports = false;
    return sync_scale(world, synced_body);
}

ew_result web_sync_bodies(ew_world *world, uintptr_t address, uint32_t count, ew_ticks time) {
    const double seconds = ew_ticks_to_seconds(time - ew_world_clock(world).time);
    for (uint32_t i = 0; i < count; i++) {
        EW_TRY(sync_body(world, &get_synced_bodies(address)[i], time, seconds));
    }
    return EW_OK;
}

void web_shift_synced_bodies(uintptr_t address, uint32_t count, ew_vec3 position,
                             ew_vec3 velocity) {
    for (uint32_t i = 0; i < count; i++) {
        ew_pose *last_pose = &get_synced_bodies(address)[i].last_pose;
        last_pose->position = ew_vec3_sub(last_pose->position, position);
        last_pose->velocity = ew_vec3_sub(last_pose->velocity, velocity);
    }
}
