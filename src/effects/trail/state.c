#include "effects/trail/state.h"

#include "core/math.h"

#include <string.h>

enum {
    SPARE_KNOT_COUNT = 4,
    MAX_KNOTS_PER_LIFE = 16384, /* With subdivision. */
};

static constexpr float MAX_SMOOTH_STRENGTH_CHANGE = 0.25F;

/* In m: the distance between the curve and a spinning source's path at which it is subdivided. */
static constexpr double PATH_TOLERANCE = 5e-4;
/* In radians: the rotation between knots across which an ejection velocity is interpolated. */
static constexpr double MAX_EJECTION_ROTATION = 0.25;
/* In radians. Beyond this rotation between knots, a cubic would overshoot the source's circle. */
static constexpr double MAX_RESOLVED_ROTATION = 3;

/* Precondition: `points` has spare capacity, which reserve_points provides. */
static void append_head(ew_trail_state *trail) {
    trail->points.items[trail->points.count++] = trail->head;
    trail->head.tag |= EW_TAG_JOINED;
}

void ew_trail_state_end_strand(ew_trail_state *trail) {
    if (trail->is_open && trail->head.time > trail->points.items[trail->points.count - 1].time) {
        append_head(trail);
    }
    trail->is_open = false;
}

static bool is_sheared(const ew_trail_state *trail, const ew_trail_point *point,
                       const ew_air_field *field) {
    return point->inherited_fraction > 0 ||
           ew_trail_point_changes_air(point, &trail->advection, field, trail->desc.life) ||
           !ew_vec3_equal(trail->advection.spin, (ew_vec3){}) ||
           (trail->is_open &&
            !ew_vec3_equal(ew_from_vec3f(point->wind), ew_from_vec3f(trail->head.wind)));
}

static uint32_t get_max_subdivision_count(const ew_trail_state *trail) {
    uint32_t count = trail->can_subdivide ? EW_TAG_PHASE_COUNT : 1;
    while (count * trail->desc.points > MAX_KNOTS_PER_LIFE) {
        count /= 2;
    }
    return count;
}

/* Returns the knots per interval that a source at `pose` needs, which turns at `rate` in rad/s
 * about a pivot that has `pivot_velocity`. */
static double count_required_knots(const ew_trail_state *trail, const ew_pose *pose, double rate,
                                   ew_vec3 pivot_velocity) {
    const double radius = ew_length(ew_vec3_sub(pose->velocity, pivot_velocity)) / rate;
    const double ejection_rate =
        trail->desc.speed > 0
            ? ew_length(ew_cross(pose->spin, ew_rotate(pose->rotation, (ew_vec3){0, 1, 0})))
            : 0;
    /* A cubic Hermite curve misses an arc by radius * angle^4 / 384. */
    const double path_rate =
        radius > PATH_TOLERANCE / 8 ? rate * sqrt(sqrt(radius / (384 * PATH_TOLERANCE))) : 0;
    return ew_ticks_to_seconds(trail->interval) *
           ew_max(path_rate, ejection_rate / MAX_EJECTION_ROTATION);
}

/* Returns the source's pose at `time`. If the knots cannot resolve its spin, its velocity is that
 * of its pivot. With `is_knot`, this also chooses the subdivision that follows. */
static ew_pose sample_source(ew_trail_state *trail, const ew_environment *environment,
                             ew_ticks time, const ew_pose *parent, bool is_knot) {
    const ew_pose local =
        ew_environment_scale_pose(environment, &trail->attachment, &trail->local_pose, nullptr);
    ew_pose pose = ew_pose_compose(parent, &local);
    const double rate =
        ew_environment_get_angular_rate(environment, &trail->attachment, time, time);
    const double angle = rate * ew_ticks_to_seconds(trail->interval);
    trail->subdivision_count = is_knot ? 1 : trail->subdivision_count;
    if (angle < EW_MAX_LINEAR_ROTATION) {
        return pose;
    }
    const ew_vec3 pivot_velocity =
        ew_environment_get_pivot_pose(environment, &trail->attachment, time).velocity;
    const double required_count =
        is_knot ? ew_min(count_required_knots(trail, &pose, rate, pivot_velocity),
                         get_max_subdivision_count(trail))
                : 0;
    while (trail->subdivision_count < required_count) {
        trail->subdivision_count *= 2;
    }
    if (angle > MAX_RESOLVED_ROTATION * trail->subdivision_count) {
        pose.velocity = pivot_velocity;
    }
    return pose;
}

/* Returns a new point without its time or its tag. */
static ew_trail_point make_point(const ew_trail_state *trail, const ew_environment *environment,
                                 ew_pose pose) {
    const ew_trail_desc *desc = &trail->desc;
    const ew_air_field *field = &environment->air_field;
    const ew_air air = ew_environment_sample_air(environment, &trail->attachment, pose.position);
    const double density =
        desc->ignore_density || trail->is_driven ? EW_REFERENCE_DENSITY : air.density;
    ew_trail_point point = {
        .position = pose.position,
        .wind = ew_to_vec3f(air.wind),
        .ejection_velocity = ew_to_vec3f(ew_rotate(pose.rotation, (ew_vec3){0, desc->speed, 0})),

        .inherited_fraction = ew_trail_get_inherited_fraction(desc->inherit_velocity, density),
        .strength_and_density =
            ew_replace_strength(ew_encode_density(density / EW_REFERENCE_DENSITY), trail->strength),
        .has_body_air = ew_environment_has_body_air(environment, &trail->attachment),
    };
    point.has_planet_density = field->planet.radius > 0 && !point.has_body_air &&
                               !desc->ignore_density && !trail->is_driven;
    if (!point.has_body_air && !ew_air_field_is_uniform(field)) {
        const ew_vec3 profile_wind =
            ew_air_field_get_profile_wind(field, ew_air_field_get_altitude(field, pose.position));
        point.profile_wind = ew_to_vec3f(profile_wind);
        point.wind = ew_to_vec3f(ew_vec3_add(environment->air.wind, profile_wind));
    }
    point.velocity = ew_to_vec3f(ew_vec3_sub(pose.velocity, ew_from_vec3f(point.wind)));
    return point;
}

static void move_head(ew_trail_state *trail, const ew_environment *environment, ew_ticks time,
                      const ew_pose *parent, bool is_knot) {
    const ew_ticks phase = time % trail->interval;
    /* Sequence numbers stay consecutive even if the interval changes, so that noise has no seam. */
    const uint32_t sequence_number = trail->is_open ? (trail->head.tag >> EW_TAG_NUMBER_SHIFT) +
                                                          (phase == 0 && time > trail->head.time)
                                                    : (uint32_t)(time / trail->interval);
    ew_trail_point head =
        make_point(trail, environment, sample_source(trail, environment, time, parent, is_knot));
    head.time = time;
    head.tag = sequence_number << EW_TAG_NUMBER_SHIFT |
               (uint32_t)(EW_TAG_PHASE_COUNT * phase / trail->interval) << EW_TAG_PHASE_SHIFT |
               trail->is_open;
    trail->last_shear_time =
        is_sheared(trail, &head, &environment->air_field) ? time : trail->last_shear_time;
    trail->head = head;
}

/* Discards expired points, except for the one at which the clipped tail segment begins. */
static ew_result reserve_points(ew_trail_state *trail, const ew_allocator *allocator, ew_ticks time,
                                ew_error *error) {
    while (trail->first_point + 1 < trail->points.count &&
           trail->points.items[trail->first_point + 1].time <= time - trail->life) {
        trail->first_point++;
    }
    if (trail->points.count + SPARE_KNOT_COUNT > trail->points.capacity) {
        trail->points.count -= trail->first_point;
        memmove(trail->points.items, &trail->points.items[trail->first_point],
                trail->points.count * sizeof *trail->points.items);
        trail->first_point = 0;
    }
    return EW_RESERVE(allocator, &trail->points, trail->points.count + SPARE_KNOT_COUNT, error);
}

/* A large change appends two knots with the same time, so that it is not spread over an interval.
 */
static void set_strength(ew_trail_state *trail, float strength) {
    const bool is_step =
        trail->is_open && fabsf(strength - trail->strength) > MAX_SMOOTH_STRENGTH_CHANGE;
    if (is_step) {
        append_head(trail);
    }
    trail->strength = strength;
    trail->head.strength_and_density =
        ew_replace_strength(trail->head.strength_and_density, strength);
    if (is_step) {
        append_head(trail);
    }
}

ew_result ew_trail_state_set_desc(ew_trail_state *trail, const ew_allocator *allocator,
                                  const ew_trail_desc *desc, ew_vec4f atlas_cell, ew_error *error) {
    EW_TRY(EW_RESERVE(allocator, &trail->points,
                      3 * (size_t)desc->points / 2 + 2 * (size_t)SPARE_KNOT_COUNT, error));
    EW_TRY(reserve_points(trail, allocator, trail->emitted_time, error));
    set_strength(trail, (float)desc->strength);
    if (!ew_body_equal(desc->parent, trail->attachment.body)) {
        ew_trail_state_end_strand(trail);
    }
    trail->desc = *desc;
    trail->advection.drag = desc->drag;
    trail->attachment.body = desc->parent;
    trail->local_pose = (ew_pose){
        desc->position, .rotation = ew_quat_from_direction(ew_normalize(desc->direction))};
    trail->life = ew_ticks_from_seconds(desc->life);
    trail->interval = trail->life / (desc->points - 1) + 1;
    trail->start = ew_ticks_from_seconds(desc->start);

    trail->params = (ew_trail_params){
        .atlas_cell = atlas_cell,
        .glow = ew_to_vec3f(desc->glow),
        .glow_time = (float)desc->glow_time,
        .life = (float)desc->life,
        .interval = (float)ew_ticks_to_seconds(trail->interval),
        .radius = (float)(desc->width / 2),
        .drag = (float)desc->drag,
        .softness = (float)desc->softness,
        .meander = (float)desc->meander,
        .billows = (float)desc->billows,
        .opacity_weight = desc->blend == EW_BLEND_ALPHA ? 1 : 0,
        .lit = desc->lit,
        .in_pixels = desc->width_unit == EW_UNIT_PIXELS,
        .seed = ew_hash(trail->salt, desc->seed),
        .min_quality = desc->least_quality,
        .over_life = ew_curves_compile(&(ew_curves_desc){desc->color, &desc->color_over_life,
                                                         desc->opacity, &desc->opacity_over_life,
                                                         &desc->width_over_life, desc->dissolve}),
    };
    return EW_OK;
}

/* Returns the first multiple of the subdivided interval after `time`. */
static ew_ticks get_next_knot_time(const ew_trail_state *trail, ew_ticks time) {
    const ew_ticks count = trail->subdivision_count;
    const ew_ticks phase = time % trail->interval;
    const ew_ticks next_index = phase * count / trail->interval + 1;
    return time - phase + (next_index * trail->interval + count - 1) / count;
}

static ew_result emit_points(ew_trail_state *trail, const ew_allocator *allocator,
                             const ew_environment *environment, ew_ticks from, ew_ticks to,
                             ew_error *error) {
    do {
        EW_TRY(reserve_points(trail, allocator, from, error));
        if (!trail->is_open) {
            const ew_pose parent = ew_environment_get_pose(environment, &trail->attachment, from);
            move_head(trail, environment, from, &parent, true);
            append_head(trail);
            trail->is_open = true;
        }
        const ew_ticks next_knot_time = get_next_knot_time(trail, from);
        const ew_motion_segment segment = ew_environment_get_segment(
            environment, &trail->attachment, from, next_knot_time < to ? next_knot_time : to);
        move_head(trail, environment, segment.to, &segment.end, segment.to == next_knot_time);
        if (segment.ends_in_teleport) {
            ew_trail_state_end_strand(trail);
        } else if (segment.to == next_knot_time) {
            append_head(trail);
        }
        from = segment.to;
    } while (from < to || !trail->is_open);
    return EW_OK;
}

void ew_trail_state_update_winds(ew_trail_state *trail, const ew_environment *environment,
                                 const ew_air_field *previous_field) {
    for (size_t i = trail->first_point; i < trail->points.count; i++) {
        ew_trail_point_update_wind(&trail->points.items[i], &trail->advection, previous_field,
                                   environment, trail->emitted_time);
    }
    if (trail->is_open) {
        ew_trail_point_update_wind(&trail->head, &trail->advection, previous_field, environment,
                                   trail->emitted_time);
    }
    trail->advection = ew_trail_get_advection(&environment->air_field, trail->desc.drag);
    trail->last_shear_time = trail->points.count > 0 ? trail->emitted_time : -1;
}

ew_result ew_trail_state_advance(ew_trail_state *trail, const ew_allocator *allocator,
                                 const ew_environment *environment, ew_ticks time,
                                 ew_error *error) {
    ew_result result = EW_OK;
    if (trail->is_paused || !trail->desc.enabled) {
        ew_trail_state_end_strand(trail);
    } else if (!trail->is_orphaned && time >= trail->start) {
        const uint32_t teleport_count =
            ew_environment_get_past_teleport_count(environment, &trail->attachment);
        const ew_ticks earliest_time = time - ew_trail_state_get_history_duration(trail);
        ew_ticks from = trail->emitted_time > trail->start ? trail->emitted_time : trail->start;
        if (teleport_count != trail->past_teleport_count || from < earliest_time ||
            from > trail->emitted_time) {
            ew_trail_state_end_strand(trail);
        }
        trail->past_teleport_count = teleport_count;
        result = emit_points(trail, allocator, environment,
                             from > earliest_time ? from : earliest_time, time, error);
    }
    if (result != EW_OK) {
        trail->is_open = false;
    }
    trail->emitted_time = time;
    return result == EW_OK ? reserve_points(trail, allocator, time, error) : result;
}

void ew_trail_state_orphan(ew_trail_state *trail, const ew_allocator *allocator) {
    ew_trail_state_end_strand(trail);
    trail->is_orphaned = true;
    trail->is_driven = false;
    const size_t count = ew_trail_state_count_points(trail);
    const size_t capacity = count + SPARE_KNOT_COUNT;
    /* If the allocation fails, the trail keeps its larger array. */
    ew_trail_point *points = 2 * capacity < trail->points.capacity
                                 ? ew_allocate(allocator, capacity * sizeof *points)
                                 : nullptr;
    if (points) {
        memcpy(points, &trail->points.items[trail->first_point], count * sizeof *points);
        ew_free(allocator, trail->points.items);
        trail->points = (typeof(trail->points)){points, count, capacity};
        trail->first_point = 0;
    }
}

void ew_trail_state_reset(ew_trail_state *trail, ew_ticks time) {
    trail->points.count = trail->first_point = 0;
    trail->is_open = false;
    trail->emitted_time = time;
    trail->last_shear_time = -1;
}
