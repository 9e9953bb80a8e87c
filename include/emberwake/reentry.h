/* Re-entry: a hull's glow, shock layer, streamers, wake, embers and ionized trail, all driven by
 * its heating. ew_reentry_fields() gives the unit, range, default and meaning of every parameter.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h). The others
 * may be called from any thread.
 *
 * Errors: a call returns EW_ERROR_INVALID for a NULL pointer or a value that is out of range, and
 * EW_ERROR_STALE for a handle that was destroyed or belongs to another world. */
#ifndef EMBERWAKE_REENTRY_H
#define EMBERWAKE_REENTRY_H

#include <emberwake/assets.h>
#include <emberwake/body.h>
#include <emberwake/effect.h>
#include <emberwake/fields.h>

#define EW_MAX_HULL_TRIANGLES 20000000 /* in one hull */
#define EW_MAX_HULLS 16384
/* Of all of a world's hulls. A hull keeps about 100,000, however many triangles it had. */
#define EW_MAX_HULL_POINTS 32000000
#define EW_MAX_REENTRIES 4096
#define EW_MAX_PARTS 1024 /* of one re-entry */

typedef struct ew_hull {
    uint32_t index, generation;
} ew_hull;

typedef struct ew_reentry {
    uint32_t index, generation;
} ew_reentry;

/* One piece of a vehicle, in the axes of its re-entry's parent. */
typedef struct ew_part {
    ew_hull hull;
    ew_vec3 position; /* in the host's unit, like the hull; each component within 1e6 */
    ew_quat rotation; /* any length but zero */
    double scale;     /* 1e-6 to 1e6 */
} ew_part;

typedef struct ew_reentry_desc {
    ew_body parent; /* default none: the world, in its wind */
    ew_vec3 position, direction;
    double start; /* s */
    uint32_t seed;
    bool enabled; /* If false it is not drawn, gives no light and leaves no trail. */

    /* The gas. Its temperature, density and wind are the parent's air. */
    double heating_constant, gamma, molar_mass;
    ew_vec3 shock_color, streamer_color, wake_color, trail_color;

    /* The wall. */
    double emissivity, thermal_lag;

    /* Each is derived if it is EW_AUTO. */
    double nose_radius, heat_flux, wall_temperature, standoff;

    /* Appearance. */
    double brightness, wall_brightness, distant_gain;
    double streamer_length, wake_length;
    double vapour, embers;
    double trail_life;
} ew_reentry_desc;

/* At the stagnation point. All zeros before its start, or with no parts. */
typedef struct ew_reentry_report {
    double airspeed; /* m/s */
    double mach;
    double nose_radius;      /* m */
    double heat_flux;        /* W/m2 */
    double wall_temperature; /* K, with its lag; 0 if nothing heats it */
    double pressure;         /* Pa above the air's; 0 below Mach 1 */
    double standoff;         /* m from the wall to the bow shock; 0 below Mach 1 */
    double glow;             /* of the gas: 0 is none, and 1 is that of 1 MW/m2 */
} ew_reentry_report;

/* Samples the surface of a mesh, and keeps no pointer from `desc`. Winding, welding, holes and
 * degenerate triangles make no difference. Many parts can share one hull. Returns EW_ERROR_LIMIT
 * beyond EW_MAX_HULL_TRIANGLES, EW_MAX_HULLS or EW_MAX_HULL_POINTS. */
EW_API ew_result ew_hull_create(ew_world *world, const ew_mesh_desc *desc, ew_hull *hull);
/* Returns EW_ERROR_INVALID while a re-entry has `hull` as a part. */
EW_API ew_result ew_hull_destroy(ew_world *world, ew_hull hull);

/* Returns a part of `hull` with the identity transform. */
EW_API ew_part ew_part_default(ew_hull hull);

EW_API const ew_field_table *ew_reentry_fields(void);
/* The list ends with NULL. */
EW_API const char *const *ew_reentry_preset_names(void);

/* Returns a heat shield in the Earth's air. */
EW_API ew_reentry_desc ew_reentry_desc_default(void);
/* Replaces all of `desc` with the preset `name`, in any letter case. Returns EW_ERROR_INVALID for
 * an unknown name. */
EW_API ew_result ew_reentry_desc_preset(ew_reentry_desc *desc, const char *name, ew_error *error);

/* Copies `desc` and `parts`. The wall starts in equilibrium with its heating. The ionized trail
 * counts toward the limits of trail.h. Returns EW_ERROR_LIMIT beyond those, EW_MAX_REENTRIES or
 * EW_MAX_PARTS. */
EW_API ew_result ew_reentry_create(ew_world *world, const ew_reentry_desc *desc,
                                   const ew_part *parts, uint32_t part_count, ew_reentry *reentry);
/* The ionized trail remains until it expires. */
EW_API ew_result ew_reentry_destroy(ew_world *world, ew_reentry reentry);

EW_API ew_result ew_reentry_get_desc(ew_world *world, ew_reentry reentry, ew_reentry_desc *desc);
EW_API ew_result ew_reentry_set_desc(ew_world *world, ew_reentry reentry,
                                     const ew_reentry_desc *desc);

/* Replaces all the parts, from the next published frame on. It is cheap enough to call every frame,
 * to move or remove parts. If `part_count` is 0, `parts` may be NULL, and only the existing trail
 * is drawn. Returns EW_ERROR_LIMIT beyond EW_MAX_PARTS. On failure the parts are unchanged. */
EW_API ew_result ew_reentry_set_parts(ew_world *world, ew_reentry reentry, const ew_part *parts,
                                      uint32_t part_count);

/* The report is for the clock's time and the current air. */
EW_API ew_result ew_reentry_get_report(ew_world *world, ew_reentry reentry,
                                       ew_reentry_report *report);

/* Each converts a handle for the calls of effect.h, or back, on any thread. An effect of another
 * type converts to all zeros. */
EW_API ew_effect ew_reentry_as_effect(ew_reentry reentry);
EW_API ew_reentry ew_effect_as_reentry(ew_effect effect);

#endif
