/* Interpolates, extrapolates and composes poses. */
#ifndef EW_SIM_POSE_H
#define EW_SIM_POSE_H

#include "sim/timeline.h"

/* In radians. Across this much rotation, linear interpolation has a relative error of 0.05%. */
#define EW_MAX_LINEAR_ROTATION 0.0625

typedef struct ew_pose_sample {
    ew_ticks time;
    ew_pose pose;
    bool teleported;
} ew_pose_sample;

/* An effect's position and three unit axes, of which the first points downstream. */
typedef struct ew_transform {
    ew_vec3 position;
    ew_vec3 axes[3];
} ew_transform;

/* Validates `pose`, and copies it to `normalized` with a unit rotation. */
ew_result ew_pose_validate(const ew_pose *pose, ew_pose *normalized, ew_error *error);

/* Fails unless the magnitude of each factor of `scale` is from 1e-6 to 1e6. */
ew_result ew_scale_check(ew_vec3 scale, ew_error *error);

/* `samples` has ew_pose_sample items. The path is a cubic Hermite spline between them, and linear
 * outside them. */
ew_pose ew_pose_interpolate(const ew_timeline *samples, ew_ticks time);

ew_pose ew_pose_extrapolate(const ew_pose_sample *sample, ew_ticks time);

/* Returns the highest rate in rad/s at which the body, or its direction of travel, turns between
 * `from` and `to`. It ignores what follows a teleport. */
double ew_pose_get_angular_rate(const ew_timeline *samples, ew_ticks from, ew_ticks to);

/* Returns the distance that a point travels between two poses that are `seconds` apart. */
double ew_pose_get_path_length(const ew_pose *from, const ew_pose *to, double seconds);

/* Returns the first teleport in (`from`, `to`], or nullptr. It is never the first sample. */
const ew_pose_sample *ew_pose_find_teleport(const ew_timeline *samples, ew_ticks from, ew_ticks to);

/* Returns `local` as it lies in a parent whose axes are multiplied by `scale`. The result's +Y is
 * along the scaled +Y of `local`, and any shear is dropped. `local_scale`, which may be nullptr,
 * receives the scale along the result's own axes: only its X can be negative, in a mirror. */
ew_pose ew_pose_scale(const ew_pose *local, ew_vec3 scale, ew_vec3 *local_scale);

/* Both convert `local` from the space of `parent` to world space. */
ew_pose ew_pose_compose(const ew_pose *parent, const ew_pose *local);
ew_transform ew_pose_apply(const ew_pose *parent, const ew_transform *local);

#endif
