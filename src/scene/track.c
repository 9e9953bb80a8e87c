#include "scene/track.h"

#include "core/math.h"

/* Subtracts the complete loop periods from `*time`, and returns their count. */
static double wrap_time(const ew_track *track, double *time) {
    const double first = track->keys[0].time;
    const double period = track->keys[track->count - 1].time - first;
    const double loop_count = track->loop && *time > first ? floor((*time - first) / period) : 0;
    *time -= loop_count * period;
    return loop_count;
}

/* Returns the index of the first key after `time`, or the count of keys. */
static size_t find_next_key(const ew_track *track, double time) {
    size_t next_index = 0;
    for (size_t end = track->count; next_index < end;) {
        const size_t middle = (next_index + end) / 2;
        if (track->keys[middle].time <= time) {
            next_index = middle + 1;
        } else {
            end = middle;
        }
    }
    return next_index;
}

static ew_track_sample interpolate_keys(const ew_track *track, double time) {
    const size_t next_index = find_next_key(track, time);
    const ew_track_key *from = &track->keys[next_index > 0 ? next_index - 1 : 0];
    if (next_index == 0 || next_index == track->count || track->field->type == EW_FIELD_SWITCH) {
        return (ew_track_sample){.value = from->value};
    }
    const ew_track_key *to = from + 1;
    const double duration = to->time - from->time;
    return (ew_track_sample){ew_vec3_lerp(from->value, to->value, (time - from->time) / duration),
                             ew_vec3_scale(ew_vec3_sub(to->value, from->value), 1 / duration)};
}

double ew_track_get_next_time(const ew_track *track, double time) {
    double wrapped = time;
    wrap_time(track, &wrapped);
    const size_t next_index = find_next_key(track, wrapped);
    return next_index < track->count ? track->keys[next_index].time + (time - wrapped) : INFINITY;
}

bool ew_track_has_discontinuity(const ew_track *track, double from, double to) {
    bool is_found = wrap_time(track, &from) != wrap_time(track, &to);
    for (size_t i = find_next_key(track, from) + 1;
         !is_found && i < track->count && track->keys[i].time <= to; i++) {
        is_found = track->keys[i].time == track->keys[i - 1].time &&
                   !ew_vec3_equal(track->keys[i].value, track->keys[i - 1].value);
    }
    return is_found;
}

ew_track_sample ew_track_evaluate(const ew_track *track, double time) {
    wrap_time(track, &time);
    return interpolate_keys(track, time);
}

/* Returns the integral up to `time`, where the value is `value`. `next_index` is that of the first
 * key that it does not include. */
static ew_vec3 extend_area(const ew_track *track, size_t next_index, double time, ew_vec3 value) {
    const ew_track_key previous =
        next_index > 0 ? track->keys[next_index - 1] : (ew_track_key){0, track->keys[0].value};
    return ew_vec3_mul_add(previous.area, ew_vec3_add(previous.value, value),
                           (time - previous.time) / 2);
}

static ew_vec3 integrate_keys(const ew_track *track, double time) {
    return extend_area(track, find_next_key(track, time), time,
                       interpolate_keys(track, time).value);
}

void ew_track_compute_areas(ew_track *track) {
    for (size_t i = 0; i < track->count; i++) {
        track->keys[i].area = extend_area(track, i, track->keys[i].time, track->keys[i].value);
    }
    /* This is zero unless some keys are before time 0. */
    const ew_vec3 initial_area = ew_track_integrate(track, 0);
    for (size_t i = 0; i < track->count; i++) {
        track->keys[i].area = ew_vec3_sub(track->keys[i].area, initial_area);
    }
}

ew_vec3 ew_track_integrate(const ew_track *track, double time) {
    const double loop_count = wrap_time(track, &time);
    const ew_vec3 area = integrate_keys(track, time);
    if (loop_count == 0) {
        return area;
    }
    const ew_vec3 area_per_loop =
        ew_vec3_sub(integrate_keys(track, track->keys[track->count - 1].time),
                    integrate_keys(track, track->keys[0].time));
    return ew_vec3_mul_add(area, area_per_loop, loop_count);
}

ew_vec3 ew_track_get_mean(const ew_track *track, double from, double to) {
    return ew_vec3_scale(
        ew_vec3_sub(ew_track_integrate(track, to), ew_track_integrate(track, from)),
        1 / (to - from));
}
