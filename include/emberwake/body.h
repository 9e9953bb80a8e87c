/* A body is a moving frame of reference to which effects and colliders are attached. The host
 * supplies timed samples of its pose; the library interpolates between them and extrapolates past
 * the last.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h). */
#ifndef EMBERWAKE_BODY_H
#define EMBERWAKE_BODY_H

#include <emberwake/air.h>

#define EW_MAX_BODIES 1048576
#define EW_MAX_BODY_DEPTH 64 /* The maximum number of ancestors of one body. */
/* The maximum number of samples of one body's pose, or of one throttle, that the clock has not
 * stepped past. */
#define EW_MAX_PENDING_INPUTS 4096

/* All zeros is no body: the world itself. */
typedef struct ew_body {
    uint32_t index, generation;
} ew_body;

typedef struct ew_pose {
    ew_vec3 position; /* m, each component within 1e18 */
    ew_vec3 velocity; /* m/s; minus the wind, this is the airspeed of the body's effects */
    ew_quat rotation; /* body axes to world axes; any length but zero */
    ew_vec3 spin;     /* rad/s about the world's axes */
} ew_pose;

/* Returns a pose at rest at the origin. */
EW_API ew_pose ew_pose_default(void);

/* Creates a body that has `pose` at the clock's time. Returns EW_ERROR_INVALID for a member that is
 * out of range, and EW_ERROR_LIMIT beyond EW_MAX_BODIES. */
EW_API ew_result ew_body_create(ew_world *world, const ew_pose *pose, ew_body *body);

/* Creates a body whose poses, here and in later calls, are relative to `parent` and in its axes,
 * without its scale. The library composes the two motions at each instant, so the result is exact
 * at any spin, which interpolated world poses are not. A child teleports with its parent, and has
 * its parent's air unless it is given its own. Also returns EW_ERROR_STALE for a destroyed
 * `parent`, and EW_ERROR_LIMIT beyond EW_MAX_BODY_DEPTH. */
EW_API ew_result ew_body_create_child(ew_world *world, ew_body parent, const ew_pose *pose,
                                      ew_body *body);

/* Destroys `body`, its descendants, and the effects and colliders that are attached to them. Their
 * particles and trails remain until their lifetimes end. */
EW_API ew_result ew_body_destroy(ew_world *world, ew_body body);

/* Adds the sample `pose` at `time`, which may be ahead of the clock. A sample with the time of the
 * last one replaces it. Returns EW_ERROR_INVALID if `time` is before the last sample or `pose` is
 * out of range, and EW_ERROR_LIMIT beyond EW_MAX_PENDING_INPUTS. */
EW_API ew_result ew_body_move(ew_world *world, ew_body body, ew_ticks time, const ew_pose *pose);

/* Works as ew_body_move does, except that the body is extrapolated until `time` and then jumps to
 * `pose`. Nothing is emitted along the jump. */
EW_API ew_result ew_body_teleport(ew_world *world, ew_body body, ew_ticks time,
                                  const ew_pose *pose);

/* Scales the axes of `body` from the next step and the next published frame. A negative factor
 * mirrors. It applies to the positions and directions of attached effects, and to the shapes of
 * attached colliders and hulls. An effect's physical parameters, such as a nozzle's diameter, do
 * not change. Returns EW_ERROR_INVALID unless each factor's magnitude is from 1e-6 to 1e6. A scaled
 * surface collider has its own copy of the surface, which counts toward EW_MAX_SURFACE_BYTES. */
EW_API ew_result ew_body_set_scale(ew_world *world, ew_body body, ew_vec3 scale);

/* Overrides the world's air for `body`, for vehicles at different altitudes. If `air` is NULL, the
 * body uses the world's air again. Returns EW_ERROR_INVALID for a member that is out of range. */
EW_API ew_result ew_body_set_air(ew_world *world, ew_body body, const ew_air *air);

#endif
