/* Bodies, air and gravity. They are stored in the world's initial frame of reference. The host's
 * values are converted on input, so an origin shift changes no stored value. */
#ifndef EW_SIM_ENVIRONMENT_H
#define EW_SIM_ENVIRONMENT_H

#include "core/handle_pool.h"
#include "core/math.h"
#include "sim/air_field.h"
#include "sim/pose.h"

#include <emberwake/environment.h>

#define EW_DEFAULT_GRAVITY ((ew_vec3){0, -9.80665, 0})

ew_result ew_lighting_check(const ew_lighting *lighting, ew_error *error);

/* A point with constant velocity, which is at `position` at `time`. */
typedef struct ew_inertial_frame {
    ew_ticks time;
    ew_vec3 position, velocity;
} ew_inertial_frame;

static inline ew_vec3 ew_inertial_frame_get_position(const ew_inertial_frame *frame,
                                                     ew_ticks time) {
    return ew_vec3_mul_add(frame->position, frame->velocity,
                           (double)(time - frame->time) / EW_TICKS_PER_SECOND);
}

typedef struct ew_body_state {
    ew_timeline poses; /* Relative to `parent`, unless that is all zeros. */
    ew_body parent;
    uint32_t depth, child_count;  /* `depth` is the count of its ancestors. */
    uint32_t past_teleport_count; /* Counts teleports at or before the clock's time. */
    uint64_t sample_count;
    bool has_air;
    ew_vec3 scale;
    ew_air air;
} ew_body_state;

typedef struct ew_environment {
    ew_handle_pool bodies;  /* Of ew_body_state. */
    uint64_t scale_version; /* Incremented by each change of a body's scale. */
    uint64_t pose_version;  /* Incremented by each change that can affect a pose. */
    double meters_per_unit;
    ew_air air; /* That of ew_world_set_air. */
    ew_air_field air_field;
    bool has_host_gravity; /* If false, the next three follow `air_field.planet`. */
    ew_vec3 gravity;
    ew_inertial_frame planet; /* The center of the gravity of `mu`. */
    double mu;
    ew_inertial_frame origin; /* The host's origin. */
    uint32_t epoch;           /* Incremented by each origin shift. */
} ew_environment;

void ew_environment_free(ew_environment *environment, const ew_allocator *allocator);

/* Each converts a length, or any multiple of one, between the host's unit and meters. */
ew_vec3 ew_environment_to_meters(const ew_environment *environment, ew_vec3 vector);
ew_vec3 ew_environment_to_units(const ew_environment *environment, ew_vec3 vector);

/* Each converts both the unit and the frame of reference: `import` from the host's, and `export`
 * to the host's. */
ew_vec3 ew_environment_import_position(const ew_environment *environment, ew_vec3 position,
                                       ew_ticks time);
ew_vec3 ew_environment_import_velocity(const ew_environment *environment, ew_vec3 velocity);
ew_vec3 ew_environment_export_position(const ew_environment *environment, ew_vec3 position,
                                       ew_ticks time);
ew_vec3 ew_environment_export_velocity(const ew_environment *environment, ew_vec3 velocity);

/* Each body keeps only its last sample, which moves to `time`. */
void ew_environment_seek(ew_environment *environment, ew_ticks time);

/* The parent of an effect or a collider: `body` or, if that is all zeros, `origin`, which is the
 * host's origin at the time of attachment. */
typedef struct ew_attachment {
    ew_body body;
    ew_inertial_frame origin;
} ew_attachment;

static inline bool ew_body_equal(ew_body a, ew_body b) {
    return a.index == b.index && a.generation == b.generation;
}

/* Fails unless `body` is live or all zeros. */
ew_result ew_environment_check_parent(const ew_environment *environment, ew_body body,
                                      ew_error *error);

/* Fails unless `epoch` is the current epoch or 0. */
ew_result ew_environment_check_epoch(const ew_environment *environment, uint32_t epoch,
                                     ew_error *error);

ew_pose ew_environment_get_pose(const ew_environment *environment, const ew_attachment *attachment,
                                ew_ticks time);
const ew_air *ew_environment_get_air(const ew_environment *environment,
                                     const ew_attachment *attachment);

/* Returns the air of the attached body if it has its own, or else the world's at `position`. */
ew_air ew_environment_sample_air(const ew_environment *environment, const ew_attachment *attachment,
                                 ew_vec3 position);
bool ew_environment_has_body_air(const ew_environment *environment,
                                 const ew_attachment *attachment);
/* Returns true if ew_environment_sample_air depends on its position. */
bool ew_environment_has_air_field(const ew_environment *environment,
                                  const ew_attachment *attachment);

/* Returns the scale of the attached body, which does not include the host's unit. */
ew_vec3 ew_environment_get_scale(const ew_environment *environment,
                                 const ew_attachment *attachment);
/* Converts `local`, a pose in the host's unit and the attached body's scaled axes, to meters in its
 * unscaled axes, for ew_pose_compose. `local_scale` is as in ew_pose_scale, without the unit. */
ew_pose ew_environment_scale_pose(const ew_environment *environment,
                                  const ew_attachment *attachment, const ew_pose *local,
                                  ew_vec3 *local_scale);

uint64_t ew_environment_get_sample_count(const ew_environment *environment,
                                         const ew_attachment *attachment);
uint32_t ew_environment_get_past_teleport_count(const ew_environment *environment,
                                                const ew_attachment *attachment);

/* Continuous motion over an interval, which may be empty. */
typedef struct ew_motion_segment {
    ew_ticks from, to;
    ew_pose start, end;
    bool ends_in_teleport;
} ew_motion_segment;

/* Returns true if the attached body has a parent. */
bool ew_environment_is_nested(const ew_environment *environment, const ew_attachment *attachment);

/* Returns the sum of ew_pose_get_angular_rate over the attached body and its ancestors. */
double ew_environment_get_angular_rate(const ew_environment *environment,
                                       const ew_attachment *attachment, ew_ticks from, ew_ticks to);

/* Returns the pose of the body that spins fastest relative to its parent at `time`, among the
 * attached body and its ancestors. If none spins, it is the pose of `attachment`. */
ew_pose ew_environment_get_pivot_pose(const ew_environment *environment,
                                      const ew_attachment *attachment, ew_ticks time);

/* The segment ends at `to`, or at the first teleport, with the pose from before the teleport. */
ew_motion_segment ew_environment_get_segment(const ew_environment *environment,
                                             const ew_attachment *attachment, ew_ticks from,
                                             ew_ticks to);

ew_vec3 ew_environment_get_gravity(const ew_environment *environment, ew_vec3 position,
                                   ew_ticks time);

#endif
