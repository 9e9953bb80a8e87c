/* A keyframed input. It is linear between keys, and constant before the first key and after the
 * last. A switch holds each value until the next key. */
#ifndef EW_SCENE_TRACK_H
#define EW_SCENE_TRACK_H

#include <emberwake/fields.h>

typedef struct ew_track_key {
    double time;
    ew_vec3 value; /* A scalar is stored in x. */
    ew_vec3 area;  /* The integral from time 0 to `time`. */
} ew_track_key;

typedef struct ew_track {
    const ew_field *field;
    void *desc;
    ew_track_key *keys; /* Sorted by time. Two keys at the same time form a discontinuity. */
    size_t count;
    bool loop; /* The range from the first key to the last repeats. Its duration is positive. */
    struct ew_track *next;
} ew_track;

typedef struct ew_track_sample {
    ew_vec3 value;
    ew_vec3 slope;
} ew_track_sample;

/* Returns the first time after `time` at which there is a key, or infinity. */
double ew_track_get_next_time(const ew_track *track, double time);

/* Returns true if two keys have one time in (`from`, `to`], or if a loop restarts there. */
bool ew_track_has_discontinuity(const ew_track *track, double from, double to);

ew_track_sample ew_track_evaluate(const ew_track *track, double time);

/* Returns the integral of `track` from 0 to `time`, in seconds. */
ew_vec3 ew_track_integrate(const ew_track *track, double time);
/* Precondition: `to` is after `from`. */
ew_vec3 ew_track_get_mean(const ew_track *track, double from, double to);

/* Sets the `area` of every key. Call it once the other members are set. */
void ew_track_compute_areas(ew_track *track);

#endif
