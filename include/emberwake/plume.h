/* Engine plumes. The desc gives the nozzle and the gas, and the shape follows from the air and the
 * airspeed. ew_plume_fields() gives the unit, range, default and meaning of every parameter.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h). The others
 * may be called from any thread.
 *
 * Errors: a call returns EW_ERROR_INVALID for a NULL pointer or a value that is out of range, and
 * EW_ERROR_STALE for a handle that was destroyed or belongs to another world. */
#ifndef EMBERWAKE_PLUME_H
#define EMBERWAKE_PLUME_H

#include <emberwake/body.h>
#include <emberwake/effect.h>
#include <emberwake/fields.h>

#define EW_MAX_THROTTLE_RATE 1e9 /* 1/s */
#define EW_MAX_PLUMES 65536

typedef struct ew_plume {
    uint32_t index, generation;
} ew_plume;

typedef struct ew_plume_desc {
    /* Placement, in the parent's axes. */
    ew_body parent;    /* default none: the world */
    ew_vec3 position;  /* m: the center of the nozzle's exit */
    ew_vec3 direction; /* of the exhaust */
    double start;      /* s: it lights at this time; at 0 it is running already */
    uint32_t seed;     /* varies the eddies, as does the order of creation */
    uint32_t hook;     /* unless it is 0, the hook `plume_emission` is called with it */

    /* Control. */
    bool enabled;    /* if false it is off at once, whatever the throttle */
    double throttle; /* 0 off, 1 full */
    double response; /* s: time constant of the throttle's lag */
    double reheat;   /* a jet's throttle at which the afterburner lights; 0 for a rocket */

    /* Nozzle. */
    double exit_diameter;    /* m, of a circle with the exit's area */
    double aspect;           /* width over height */
    double squareness;       /* 0 ellipse, 1 rounded rectangle */
    double roll;             /* degrees about `direction` */
    double area_ratio;       /* exit over throat */
    double lip_angle;        /* degrees: half-angle of the wall at the exit */
    double separation;       /* 1 lets over-expanded flow leave the wall, 0 keeps it attached */
    double chamber_pressure; /* Pa at full throttle; EW_AUTO breathes air at `pressure_ratio` */
    double pressure_ratio;   /* a jet's static nozzle pressure ratio */
    double air_coupling;     /* the fraction of the air's pressure that acts on the jet */

    /* Gas. */
    double chamber_temperature; /* K */
    double gamma;
    double molar_mass;   /* kg/mol */
    double soot;         /* optical depth across the exit */
    double particles;    /* the same for glowing oxide, which does not blacken as it cools */
    double afterburning; /* 0 to 1: how much the exhaust burns on in air */
    double dark_length;  /* exit diameters hidden by a film of cool soot */

    /* Emission. Brightness is scene-relative: 1 is a sunlit white surface. */
    double brightness;        /* scales all of the below */
    double flame_temperature; /* K: the hottest soot or particles */
    double flame_brightness;
    ew_vec3 band_color; /* the gas's own glow at the nozzle */
    ew_vec3 tail_color; /* and downstream */
    double band_brightness;
    double sheath; /* 0 glows throughout, 1 only in the shear layer */
    ew_vec3 shock_color;
    double shock_brightness;
    double throat_brightness; /* the nozzle's inside, seen from astern */

    /* Shock cells. */
    double shock_pinch;
    double cell_count;  /* how many stay bright */
    double disk_size;   /* over the jet's diameter */
    double disk_flat;   /* 0 diamonds, 1 flat disks with a cone behind */
    double disk_length; /* of the bright part, in cells */

    /* Turbulence. */
    double turbulence;
    double eddy_bite; /* 0 to 1: how much eddies vary the interior's density */
    double eddy_rate; /* Hz: eddies passing a point */
    double meander;
    double haze; /* a factor on the shimmer of what is behind it */

    /* Derived lengths in metres: EW_AUTO, or a value that overrides. */
    double length;
    double cell_length;
    double disk_distance;
    /* Or factors on what is derived, which keep it following the air. */
    double length_scale;
    double width_scale;
    double disk_scale; /* on the first disk's distance, while the jet is over-expanded */
} ew_plume_desc;

/* The flow at the clock's time, in SI units. docs/plume.md names the law behind each value. */
typedef struct ew_plume_report {
    double throttle; /* after the lag */
    double chamber_pressure;
    double exit_mach, exit_pressure;
    double jet_mach, jet_diameter, jet_speed; /* once expanded to the air's pressure */
    double cell_length;                       /* from the first Mach disk to the second */
    double core_length, disk_distance;
    double length;       /* as drawn */
    double air_pressure; /* at the nozzle's own position */
} ew_plume_report;

typedef enum ew_propellant {
    EW_PROPELLANT_JET_FUEL,
    EW_PROPELLANT_KEROLOX,
    EW_PROPELLANT_METHALOX,
    EW_PROPELLANT_HYDROLOX,
    EW_PROPELLANT_SOLID,
    EW_PROPELLANT_HYPERGOLIC,
    EW_PROPELLANT_XENON,
} ew_propellant;

EW_API const ew_field_table *ew_plume_fields(void);

/* Each list ends with NULL. Propellants are in the order of their enum. */
EW_API const char *const *ew_plume_preset_names(void);
EW_API const char *const *ew_propellant_names(void);

/* Returns a small, clean-burning rocket. */
EW_API ew_plume_desc ew_plume_desc_default(void);

/* Replaces all of `desc` with the preset `name`, in any letter case. Returns EW_ERROR_INVALID for
 * an unknown name. */
EW_API ew_result ew_plume_desc_preset(ew_plume_desc *desc, const char *name, ew_error *error);

/* Sets the gas and emission parameters of `desc`. `mixture_ratio` is oxidizer over fuel by mass,
 * from 0.5 to 1.5 times the typical ratio, or EW_AUTO for that ratio. A richer mixture is cooler
 * and sootier. Solids and xenon accept only EW_AUTO. */
EW_API ew_result ew_plume_desc_propellant(ew_plume_desc *desc, ew_propellant propellant,
                                          double mixture_ratio, ew_error *error);

/* Copies `desc`. The plume starts at `desc->throttle`, without lag. Returns EW_ERROR_LIMIT if the
 * world has EW_MAX_PLUMES, and EW_ERROR_INVALID if `desc->hook` is set but the world has no
 * `plume_emission` hook. */
EW_API ew_result ew_plume_create(ew_world *world, const ew_plume_desc *desc, ew_plume *plume);
EW_API ew_result ew_plume_destroy(ew_world *world, ew_plume plume);

/* Commands `throttle`, from 0 to 1, from `time` on. Returns EW_ERROR_INVALID if `time` is before
 * that of the last command. */
EW_API ew_result ew_plume_throttle(ew_world *world, ew_plume plume, ew_ticks time, double throttle);

/* Works as ew_plume_throttle does, except that the command then changes by `rate` per second, until
 * it reaches 0 or 1 or the next command. The magnitude of `rate` is at most EW_MAX_THROTTLE_RATE.
 */
EW_API ew_result ew_plume_ramp_throttle(ew_world *world, ew_plume plume, ew_ticks time,
                                        double throttle, double rate);

/* `desc->throttle` is the last commanded value. Setting another commands it at the clock's time. */
EW_API ew_result ew_plume_get_desc(ew_world *world, ew_plume plume, ew_plume_desc *desc);
EW_API ew_result ew_plume_set_desc(ew_world *world, ew_plume plume, const ew_plume_desc *desc);

EW_API ew_result ew_plume_get_report(ew_world *world, ew_plume plume, ew_plume_report *report);

/* Each converts a handle for the calls of effect.h, or back, on any thread. An effect of another
 * type converts to all zeros. */
EW_API ew_effect ew_plume_as_effect(ew_plume plume);
EW_API ew_plume ew_effect_as_plume(ew_effect effect);

#endif
