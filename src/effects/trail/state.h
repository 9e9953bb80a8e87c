/* One trail's history: knots that are emitted at equal intervals of time, independent of the frame
 * rate and the step size. An interval is subdivided while the source spins. */
#ifndef EW_EFFECTS_TRAIL_STATE_H
#define EW_EFFECTS_TRAIL_STATE_H

#include "effects/common/ion_trail.h"
#include "effects/trail/advection.h"

#include <emberwake/trail.h>

typedef struct ew_trail_state {
    /* Each advance uses this first group. */
    ew_attachment attachment;
    ew_pose local_pose;
    ew_ticks interval, life, start;
    ew_ticks emitted_time; /* The time to which it has been advanced. */
    /* In each strand, the points that were emitted after this time move with the same constant
     * velocity. */
    ew_ticks last_shear_time;
    ew_trail_advection advection;
    uint32_t subdivision_count; /* Of `interval`, as of the last knot. It is a power of two. */
    bool can_subdivide;         /* The world has capacity for more points than `desc.points`. */
    float strength;
    uint32_t past_teleport_count; /* Its body's, at the previous advance. */
    bool is_open;                 /* `head` is joined to the last of `points`. */
    bool is_orphaned;             /* It was destroyed, and emits no more. */
    bool is_paused;
    bool is_driven; /* Another effect owns and advances it; see ion_trail.h. */
    ew_trail_point head;
    EW_ARRAY(ew_trail_point) points;
    size_t first_point; /* The points before this index have expired. */

    uint32_t reserved_point_count; /* Its share of EW_MAX_TRAIL_POINTS. */
    ew_trail_params params;
    ew_trail_desc desc;
    ew_ion_trail_params ion_params;
    uint32_t salt;
} ew_trail_state;

/* `atlas_cell` is that of the desc's texture. Precondition: `desc` is valid. */
ew_result ew_trail_state_set_desc(ew_trail_state *trail, const ew_allocator *allocator,
                                  const ew_trail_desc *desc, ew_vec4f atlas_cell, ew_error *error);

/* Ends the current strand, so that the next knot is not joined to it. */
void ew_trail_state_end_strand(ew_trail_state *trail);
/* Makes the points follow the environment's air field from now on, instead of `previous_field`. */
void ew_trail_state_update_winds(ew_trail_state *trail, const ew_environment *environment,
                                 const ew_air_field *previous_field);
/* Precondition: `trail->advection` has the version of the environment's air field. */
ew_result ew_trail_state_advance(ew_trail_state *trail, const ew_allocator *allocator,
                                 const ew_environment *environment, ew_ticks time, ew_error *error);
/* Ends the trail's emission, and frees the storage that its points do not use. */
void ew_trail_state_orphan(ew_trail_state *trail, const ew_allocator *allocator);
/* Discards every knot. */
void ew_trail_state_reset(ew_trail_state *trail, ew_ticks time);

/* The count includes the head of an open strand. */
static inline size_t ew_trail_state_count_points(const ew_trail_state *trail) {
    return trail->points.count - trail->first_point + trail->is_open;
}

static inline const ew_trail_point *ew_trail_state_get_point(const ew_trail_state *trail,
                                                             size_t index) {
    return trail->first_point + index < trail->points.count
               ? &trail->points.items[trail->first_point + index]
               : &trail->head;
}

/* Returns true if every knot has expired. */
static inline bool ew_trail_state_has_expired(const ew_trail_state *trail) {
    const size_t count = ew_trail_state_count_points(trail);
    return count == 0 ||
           ew_trail_state_get_point(trail, count - 1)->time <= trail->emitted_time - trail->life;
}

/* Returns the maximum age of a knot that affects the image. */
static inline ew_ticks ew_trail_state_get_history_duration(const ew_trail_state *trail) {
    return trail->life + 2 * trail->interval;
}

#endif
