/* Trails: ribbons that a body emits into the air, where they drift and spread. ew_trail_fields()
 * gives the unit, range, default and meaning of every parameter. For trails on particles, see
 * EW_SPRITE_RIBBON.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h). The others
 * may be called from any thread.
 *
 * Errors: a call returns EW_ERROR_INVALID for a NULL pointer or a value that is out of range, and
 * EW_ERROR_STALE for a handle that was destroyed or belongs to another world. */
#ifndef EMBERWAKE_TRAIL_H
#define EMBERWAKE_TRAIL_H

#include <emberwake/assets.h>
#include <emberwake/body.h>
#include <emberwake/effect.h>
#include <emberwake/fields.h>
#include <emberwake/frame.h>

#define EW_MAX_TRAILS 65536
/* The sum of `points` over a world's trails. A destroyed trail counts only its unexpired points. */
#define EW_MAX_TRAIL_POINTS 750000

typedef struct ew_trail {
    uint32_t index, generation;
} ew_trail;

typedef enum ew_unit {
    EW_UNIT_METRES,
    EW_UNIT_PIXELS,
} ew_unit;

typedef struct ew_trail_desc {
    ew_body parent; /* All zeros, the default, is the world. */
    ew_vec3 position, direction;
    double start; /* In seconds. A trail that is created later starts at once. */
    uint32_t seed;
    bool enabled; /* If false it emits nothing, and its existing points live on. */

    /* Emission. Each point keeps the strength, the velocity and the air that it was emitted with.
     */
    double life;
    uint32_t points;
    double strength;
    double speed, drag;
    double inherit_velocity;
    bool ignore_density;

    /* Appearance. These apply to the whole trail at once. */
    double width;
    ew_unit width_unit;
    ew_curve width_over_life;
    ew_vec3 color;
    ew_gradient color_over_life;
    double opacity;
    ew_curve opacity_over_life;
    ew_blend blend;
    bool lit;
    ew_vec3 glow;
    double glow_time;
    ew_asset texture; /* An image that is stretched from head to tail, or none. */
    double softness;
    double meander, billows, dissolve;
    ew_quality least_quality;
} ew_trail_desc;

typedef struct ew_trail_report {
    /* In meters along its path through the air, excluding gaps and parts of zero strength. */
    double length;
    uint32_t points;  /* The count of points that it now stores. */
    uint32_t strands; /* The count of its continuous parts. */
} ew_trail_report;

EW_API const ew_field_table *ew_trail_fields(void);
/* The list ends with NULL. */
EW_API const char *const *ew_trail_preset_names(void);

/* Returns a uniform, white, additive ribbon. */
EW_API ew_trail_desc ew_trail_desc_default(void);
/* Replaces all of `desc` with the preset `name`, in any letter case. Returns EW_ERROR_INVALID for
 * an unknown name. */
EW_API ew_result ew_trail_desc_preset(ew_trail_desc *desc, const char *name, ew_error *error);

/* Copies `desc`. Returns EW_ERROR_LIMIT if the world would exceed EW_MAX_TRAILS or
 * EW_MAX_TRAIL_POINTS. */
EW_API ew_result ew_trail_create(ew_world *world, const ew_trail_desc *desc, ew_trail *trail);
/* The points that `trail` has emitted remain until they expire. */
EW_API ew_result ew_trail_destroy(ew_world *world, ew_trail trail);

/* Setting a new parent starts a new strand, as a teleport does. The setter has the errors of
 * ew_trail_create. */
EW_API ew_result ew_trail_get_desc(ew_world *world, ew_trail trail, ew_trail_desc *desc);
EW_API ew_result ew_trail_set_desc(ew_world *world, ew_trail trail, const ew_trail_desc *desc);

/* The report is as of the last advance. */
EW_API ew_result ew_trail_get_report(ew_world *world, ew_trail trail, ew_trail_report *report);

/* Each converts a handle for the calls of effect.h, or back, on any thread. An effect of another
 * type converts to all zeros. */
EW_API ew_effect ew_trail_as_effect(ew_trail trail);
EW_API ew_trail ew_effect_as_trail(ew_effect effect);

#endif
