#include "effects/trail/knots.h"

#include "core/math.h"

enum {
    CHORD_COUNT = 8 /* The report measures each segment as this many chords. */
};

/* The motions of three consecutive points, of which the second is the one at `index`. */
typedef struct knot_iterator {
    const ew_trail_state *trail;
    const ew_environment *environment;
    size_t index;
    ew_trail_motion motions[3];
} knot_iterator;

ew_trail_motion ew_trail_get_motion(const ew_trail_state *trail, const ew_environment *environment,
                                    size_t index) {
    return ew_trail_point_advect(ew_trail_state_get_point(trail, index), &trail->advection,
                                 environment, trail->emitted_time);
}

static knot_iterator begin_knots(const ew_trail_state *trail, const ew_environment *environment) {
    return (knot_iterator){trail, environment, SIZE_MAX,
                           .motions[2] = ew_trail_get_motion(trail, environment, 0)};
}

static void next_knot(knot_iterator *iterator) {
    iterator->index++;
    iterator->motions[0] = iterator->motions[1];
    iterator->motions[1] = iterator->motions[2];
    iterator->motions[2] =
        ew_trail_get_motion(iterator->trail, iterator->environment, iterator->index + 1);
}

static ew_vec3 get_source_velocity(const ew_trail_point *point) {
    return ew_vec3_add(ew_from_vec3f(point->velocity), ew_from_vec3f(point->wind));
}

/* Sets `shear` to the part of a segment's slope that comes from its ends' having moved differently.
 * `side` is 0 for the segment before the iterator's point, and 1 for the one after it. Returns
 * false if there is no such segment. */
static bool get_shear(const knot_iterator *iterator, size_t side, ew_vec3 *shear) {
    const size_t index = iterator->index + side;
    if (index == 0 || index >= ew_trail_state_count_points(iterator->trail)) {
        return false;
    }
    const ew_trail_point *older = ew_trail_state_get_point(iterator->trail, index - 1);
    const ew_trail_point *younger = ew_trail_state_get_point(iterator->trail, index);
    if (!(younger->tag & EW_TAG_JOINED) || younger->time == older->time) {
        return false;
    }
    const ew_vec3 chord =
        ew_vec3_sub(iterator->motions[side + 1].position, iterator->motions[side].position);
    const ew_vec3 source_velocity =
        ew_vec3_lerp(get_source_velocity(older), get_source_velocity(younger), 0.5);
    *shear = ew_vec3_mul_add(ew_vec3_sub(iterator->motions[1].velocity, source_velocity), chord,
                             1 / ew_ticks_to_seconds(younger->time - older->time));
    return true;
}

/* Van Leer's limiter, which keeps the curve from overshooting at a step in the wind. */
static double limit_slope(double a, double b) {
    return a * b > 0 ? 2 * a * b / (a + b) : 0;
}

/* Returns the derivative of the curve with respect to the time of emission. */
static ew_vec3 get_tangent(const knot_iterator *iterator) {
    ew_vec3 a = {};
    ew_vec3 b = {};
    const bool has_older = get_shear(iterator, 0, &a);
    const bool has_younger = get_shear(iterator, 1, &b);
    const ew_vec3 shear =
        has_older && has_younger
            ? (ew_vec3){limit_slope(a.x, b.x), limit_slope(a.y, b.y), limit_slope(a.z, b.z)}
            : ew_vec3_add(a, b);
    const ew_trail_point *point = ew_trail_state_get_point(iterator->trail, iterator->index);
    return ew_vec3_add(ew_vec3_sub(get_source_velocity(point), iterator->motions[1].velocity),
                       shear);
}

static float get_squared_length(ew_vec3f a) {
    return a.x * a.x + a.y * a.y + a.z * a.z;
}

static float get_larger(float a, float b) {
    return a > b ? a : b;
}

static inline void extend_bounds(ew_knot_bounds *bounds, ew_vec3f position, ew_vec3f velocity) {
    const ew_vec3f offset = {position.x - bounds->center.x, position.y - bounds->center.y,
                             position.z - bounds->center.z};
    bounds->max_offset_squared = get_larger(bounds->max_offset_squared, get_squared_length(offset));
    bounds->max_speed_squared = get_larger(bounds->max_speed_squared, get_squared_length(velocity));
}

/* Replaces the vectors of `knots`, which assume one wind and a constant density. */
static ew_knot_bounds shear_knots(const ew_trail_state *trail, const ew_environment *environment,
                                  ew_vec3 origin, ew_trail_knot *knots, ew_knot_bounds bounds) {
    knot_iterator iterator = begin_knots(trail, environment);
    bounds.max_offset_squared = bounds.max_speed_squared = 0;
    for (size_t i = 0; i < ew_trail_state_count_points(trail); i++) {
        next_knot(&iterator);
        knots[i].position = ew_to_vec3f(ew_vec3_sub(iterator.motions[1].position, origin));
        knots[i].velocity = ew_to_vec3f(get_tangent(&iterator));
        knots[i].ejection_velocity = ew_to_vec3f(ew_vec3_scale(
            ew_from_vec3f(knots[i].ejection_velocity), iterator.motions[1].ejection_factor));
        extend_bounds(&bounds, knots[i].position, knots[i].velocity);
        bounds.max_ejection_squared =
            get_larger(bounds.max_ejection_squared, get_squared_length(knots[i].ejection_velocity));
    }
    return bounds;
}

ew_knot_bounds ew_trail_write_knots(const ew_trail_state *trail, const ew_environment *environment,
                                    ew_vec3 origin, ew_trail_knot *restrict knots) {
    const size_t count = ew_trail_state_count_points(trail);
    const ew_vec3 tail = ew_trail_get_motion(trail, environment, 0).position;
    ew_knot_bounds bounds = {ew_to_vec3f(ew_vec3_scale(ew_vec3_sub(tail, origin), 0.5)),
                             .min_packed = UINT32_MAX};
    for (size_t i = 0; i < count; i++) {
        const ew_trail_point *point = ew_trail_state_get_point(trail, i);
        const uint32_t packed = point->strength_and_density;
        const double age =
            (double)(trail->emitted_time - point->time) * (1.0 / EW_TICKS_PER_SECOND);
        const ew_vec3f position = ew_to_vec3f(
            ew_vec3_mul_add(ew_vec3_sub(point->position, origin), ew_from_vec3f(point->wind), age));
        knots[i] = (ew_trail_knot){
            position, (float)age, point->velocity, packed, point->ejection_velocity, point->tag};
        extend_bounds(&bounds, position, point->velocity);
        bounds.max_ejection_squared =
            get_larger(bounds.max_ejection_squared, get_squared_length(point->ejection_velocity));
        bounds.min_packed = packed < bounds.min_packed ? packed : bounds.min_packed;
        bounds.any_packed |= packed;
    }
    return ew_trail_state_get_point(trail, 0)->time <= trail->last_shear_time
               ? shear_knots(trail, environment, origin, knots, bounds)
               : bounds;
}

typedef struct curve_segment {
    const ew_trail_point *points[2]; /* The older and the younger. */
    ew_vec3 chord, tangents[2];
    double ejection_factors[2];
} curve_segment;

/* Returns the position at `t`, from 0 to 1, relative to the older end before its ejection. */
static ew_vec3 interpolate_position(const ew_trail_state *trail, const curve_segment *segment,
                                    double t) {
    const double seconds = ew_ticks_to_seconds(segment->points[1]->time - segment->points[0]->time);
    const double age =
        ew_ticks_to_seconds(trail->emitted_time - segment->points[0]->time) - t * seconds;
    const ew_vec3 curvature = ew_vec3_lerp(
        ew_vec3_mul_add(ew_vec3_scale(segment->chord, -1), segment->tangents[0], seconds),
        ew_vec3_mul_add(segment->chord, segment->tangents[1], -seconds), t);
    ew_vec3 position = ew_vec3_mul_add(ew_vec3_scale(segment->chord, t), curvature, t * (1 - t));
    for (size_t i = 0; i < 2; i++) {
        const ew_trail_point *point = segment->points[i];
        const double drag = trail->desc.drag * ew_decode_density(point->strength_and_density);
        position = ew_vec3_mul_add(position, ew_from_vec3f(point->ejection_velocity),
                                   ew_integrate_decay(drag, age) * segment->ejection_factors[i] *
                                       (i == 0 ? 1 - t : t));
    }
    return position;
}

/* Returns the length of the part of `segment` that has not expired. */
static double measure_segment(const ew_trail_state *trail, const curve_segment *segment) {
    const ew_ticks start = segment->points[0]->time;
    const double first_t = ew_max((double)(trail->emitted_time - trail->life - start) /
                                      (double)(segment->points[1]->time - start),
                                  0);
    ew_vec3 previous = interpolate_position(trail, segment, first_t);
    double length = 0;
    for (int chord = 1; chord <= CHORD_COUNT; chord++) {
        const ew_vec3 next =
            interpolate_position(trail, segment, ew_mix(first_t, 1, (double)chord / CHORD_COUNT));
        length += ew_length(ew_vec3_sub(next, previous));
        previous = next;
    }
    return length;
}

ew_trail_report ew_trail_measure(const ew_trail_state *trail, const ew_environment *environment) {
    ew_trail_report report = {.points = (uint32_t)ew_trail_state_count_points(trail)};
    knot_iterator iterator = begin_knots(trail, environment);
    curve_segment segment = {};
    bool is_in_strand = false;
    for (size_t i = 0; i < report.points; i++) {
        next_knot(&iterator);
        const ew_trail_point *older = segment.points[1];
        const ew_trail_point *younger = ew_trail_state_get_point(trail, i);
        segment = (curve_segment){
            {older, younger},
            ew_vec3_sub(iterator.motions[1].position, iterator.motions[0].position),
            {segment.tangents[1], get_tangent(&iterator)},
            {iterator.motions[0].ejection_factor, iterator.motions[1].ejection_factor}};
        const bool is_visible =
            older && younger->tag & EW_TAG_JOINED &&
            younger->time > trail->emitted_time - trail->life &&
            ew_decode_strength(older->strength_and_density | younger->strength_and_density) > 0;
        if (is_visible && younger->time == older->time) {
            continue;
        }
        report.strands += is_visible && !is_in_strand;
        report.length += is_visible ? measure_segment(trail, &segment) : 0;
        is_in_strand = is_visible;
    }
    return report;
}
