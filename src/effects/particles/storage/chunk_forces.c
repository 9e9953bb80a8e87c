#include "effects/particles/storage/chunk_forces.h"

#include "core/math.h"
#include "effects/particles/simulation/air_table.h"

static bool has_parent(const ew_particle_chunk *chunk, const ew_environment *environment) {
    return ew_environment_check_parent(environment, chunk->attachment.body, nullptr) == EW_OK;
}

static ew_pose get_parent_pose(const ew_particle_chunk *chunk, const ew_environment *environment,
                               ew_ticks time) {
    return has_parent(chunk, environment)
               ? ew_environment_get_pose(environment, &chunk->attachment, time)
               : ew_pose_extrapolate(&chunk->last_parent_pose, time);
}

void ew_chunk_save_parent_pose(ew_particle_chunk *chunk, const ew_environment *environment,
                               ew_ticks time) {
    if (chunk->is_local && has_parent(chunk, environment)) {
        chunk->last_parent_pose = (ew_pose_sample){time, get_parent_pose(chunk, environment, time)};
    }
}

ew_pose ew_chunk_get_origin_pose(const ew_particle_chunk *chunk, const ew_environment *environment,
                                 ew_ticks time) {
    const ew_pose origin = {
        ew_inertial_frame_get_position(&chunk->frame, time), chunk->frame.velocity, {0, 0, 0, 1}};
    if (!chunk->is_local) {
        return origin;
    }
    const ew_pose parent_pose = get_parent_pose(chunk, environment, time);
    return ew_pose_compose(&parent_pose, &origin);
}

ew_air ew_chunk_sample_air(const ew_particle_chunk *chunk, const ew_environment *environment,
                           ew_vec3 position) {
    return ew_environment_sample_air(
        environment, has_parent(chunk, environment) ? &chunk->attachment : &(ew_attachment){},
        position);
}

/* `position` is in the world. A local chunk takes only the density from it. */
static ew_chunk_forces sample_forces(const ew_particle_chunk *chunk,
                                     const ew_environment *environment,
                                     const ew_attachment *attachment, ew_vec3 position,
                                     ew_ticks time) {
    const bool has_air_field = ew_environment_has_air_field(environment, attachment);
    const ew_air *air = ew_environment_get_air(environment, attachment);
    ew_air field_air;
    if (has_air_field) {
        field_air = ew_environment_sample_air(environment, attachment, position);
        air = &field_air;
    }
    const double density_ratio = chunk->ignores_density ? 1 : air->density / EW_REFERENCE_DENSITY;
    if (chunk->is_local) {
        return (ew_chunk_forces){.gravity = chunk->initial_forces.gravity,
                                 .density_ratio = density_ratio};
    }
    return (ew_chunk_forces){air->wind, ew_environment_get_gravity(environment, position, time),
                             density_ratio, has_air_field};
}

ew_chunk_forces ew_chunk_sample_spawn_forces(const ew_particle_chunk *chunk,
                                             const ew_spawn_batch *batch,
                                             const ew_environment *environment) {
    return sample_forces(chunk, environment, batch->attachment, batch->segment->start.position,
                         batch->segment->from);
}

/* Returns an upper bound on the wind's speed in the chunk's frame, anywhere in the air field. It
 * assumes that particles stay within twice the origin's distance from the planet's center. */
static double get_max_field_wind(const ew_particle_chunk *chunk,
                                 const ew_environment *environment) {
    const ew_air_field *field = &environment->air_field;
    const ew_vec3 uniform_wind = ew_vec3_sub(environment->air.wind, chunk->frame.velocity);
    double max_speed = ew_length(uniform_wind);
    for (uint32_t i = 0; i < field->level_count; i++) {
        max_speed =
            ew_max(max_speed, ew_length(ew_vec3_add(uniform_wind, field->levels[i].velocity)));
    }
    return max_speed + 2 * ew_length(field->planet.spin) *
                           ew_length(ew_vec3_sub(chunk->frame.position, field->planet.centre));
}

void ew_chunk_widen_limits(ew_particle_chunk *chunk, const ew_chunk_forces *forces,
                           const ew_environment *environment) {
    const ew_planet *planet = &environment->air_field.planet;
    ew_force_limits *limits = &chunk->limits;
    ew_range density_ratio = {forces->density_ratio, forces->density_ratio};
    if (forces->has_air_field && planet->radius > 0 && !chunk->ignores_density) {
        density_ratio = (ew_range){0, ew_planet_get_air(planet, EW_MIN_AIR_ALTITUDE).density /
                                          EW_REFERENCE_DENSITY};
    }
    limits->max_wind_speed =
        ew_max(limits->max_wind_speed,
               forces->has_air_field ? get_max_field_wind(chunk, environment)
                                     : ew_length(ew_vec3_sub(forces->wind, chunk->frame.velocity)));
    limits->max_gravity = ew_max(limits->max_gravity, ew_length(forces->gravity));
    limits->min_density_ratio = ew_min(limits->min_density_ratio, density_ratio.least);
    limits->max_density_ratio = ew_max(limits->max_density_ratio, density_ratio.most);
}

ew_pose ew_chunk_update_forces(ew_particle_chunk *chunk, const ew_environment *environment,
                               ew_ticks time) {
    const bool is_attached = has_parent(chunk, environment);
    const ew_pose origin = ew_chunk_get_origin_pose(chunk, environment, time);
    chunk->forces =
        sample_forces(chunk, environment, is_attached ? &chunk->attachment : &(ew_attachment){},
                      origin.position, time);

    ew_chunk_widen_limits(chunk, &chunk->forces, environment);
    if (chunk->is_local) {
        return chunk->local_pose;
    }
    /* The kernels add a planet's gravity at each particle. */
    chunk->forces.gravity = environment->gravity;
    if (!is_attached) {
        chunk->attachment = (ew_attachment){.origin = chunk->frame};
        chunk->local_pose.position = (ew_vec3){};
    }
    const ew_pose parent_pose = ew_environment_get_pose(environment, &chunk->attachment, time);
    return ew_pose_compose(&parent_pose, &chunk->local_pose);
}
