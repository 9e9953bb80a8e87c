/* One interface to effects of every type, for tools, scripting and data-driven hosts. It addresses
 * the same objects as the typed calls of plume.h, particles.h, trail.h and reentry.h.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h). The type
 * table is constant, and may be read from any thread.
 *
 * Errors: every call that takes an ew_effect returns EW_ERROR_STALE if the effect was destroyed or
 * belongs to another world, and EW_ERROR_INVALID if a pointer is NULL. */
#ifndef EMBERWAKE_EFFECT_H
#define EMBERWAKE_EFFECT_H

#include <emberwake/body.h>
#include <emberwake/fields.h>

/* A handle to an effect of any type. All zeros is no effect. */
typedef struct ew_effect {
    uint32_t type; /* The index for ew_get_effect_type. */
    uint32_t index, generation;
} ew_effect;

/* The bits of ew_effect_type.flags. */
enum {
    /* The effect needs the parts of a hull: see ew_effect_desc. */
    EW_EFFECT_HAS_HULL = 1,
    /* The effect leaves matter behind, so the path of its position counts as motion. */
    EW_EFFECT_EMITS = 2,
    /* Each step uses the parameters, so animated ones must be set before each step. */
    EW_EFFECT_STEPS = 4,
};

/* A member of a parameter struct that holds an ew_asset. */
typedef struct ew_asset_field {
    const char *name;
    size_t offset;
    bool is_mesh; /* If false, it holds an image. */
    const char *help;
} ew_asset_field;

/* An array of named structs within a parameter struct, such as an emitter's layers. */
typedef struct ew_effect_layers {
    const ew_field_table *(*get_fields)(void);
    size_t offset, stride; /* In bytes: of the array, and between its items. */
    size_t count_offset;   /* Of the uint32_t item count. */
    size_t name_offset;    /* Of each item's name, an array of char. */
} ew_effect_layers;

/* Describes one type of effect. Its parameter struct is the type's own desc, such as
 * ew_plume_desc, and always has the fields `position`, `direction`, `start`, `seed` and
 * `enabled`. */
typedef struct ew_effect_type {
    const char *name; /* As in a scene file, such as "plume". */
    unsigned flags;
    size_t parameters_size;
    size_t parent_offset; /* Of the ew_body `parent` in the parameter struct. */
    const ew_field_table *(*get_fields)(void);
    const char *const *(*get_preset_names)(void); /* The list ends with NULL. */
    const ew_effect_layers *layers;               /* NULL if the type has none. */
    const ew_asset_field *asset; /* NULL if the type has none outside its layers. */
    const ew_field_table *report_fields;
} ew_effect_type;

/* What ew_effect_create makes. Set `type`, and zero whatever does not apply. */
typedef struct ew_effect_desc {
    const char *type;
    const char *preset; /* NULL selects the type's defaults. */
    ew_body parent;     /* All zeros is the world. */
    /* A whole parameter struct of the type, which replaces `preset` and `parent`, or NULL. */
    const void *parameters;
    /* The hull of a type with EW_EFFECT_HAS_HULL; see ew_reentry_create. */
    const struct ew_part *parts;
    uint32_t part_count;
} ew_effect_desc;

#define EW_MAX_REPORT_VALUES 16

/* The values of the type's `report_fields`, in their order. */
typedef struct ew_effect_report {
    const ew_field_table *fields;
    double values[EW_MAX_REPORT_VALUES];
} ew_effect_report;

/* Returns the type at `index`, or NULL past the last. */
EW_API const ew_effect_type *ew_get_effect_type(uint32_t index);

/* Returns the type called `name`, in any letter case. If there is none, returns NULL, and `error`
 * suggests the nearest name. */
EW_API const ew_effect_type *ew_find_effect_type(const char *name, ew_error *error);

/* Fills `parameters`, of `type->parameters_size` bytes, with a preset, or with the defaults if
 * `preset` is NULL. Returns EW_ERROR_INVALID for an unknown preset. */
EW_API ew_result ew_effect_type_apply_preset(const ew_effect_type *type, void *parameters,
                                             const char *preset, ew_error *error);

/* Returns EW_ERROR_INVALID for an unknown type or preset, and otherwise the errors of the type's
 * own create call. */
EW_API ew_result ew_effect_create(ew_world *world, const ew_effect_desc *desc, ew_effect *effect);

/* Destroys `effect`. Its particles and trails remain until their lifetimes end. */
EW_API ew_result ew_effect_destroy(ew_world *world, ew_effect effect);

/* Each copies the whole parameter struct, as the type's own get_desc and set_desc calls do. */
EW_API ew_result ew_effect_get_parameters(ew_world *world, ew_effect effect, void *parameters);
EW_API ew_result ew_effect_set_parameters(ew_world *world, ew_effect effect,
                                          const void *parameters);

/* Each accesses one parameter by its scene key, such as "throttle". A layer's parameter is
 * "layers.NAME.KEY" or "layers.INDEX.KEY", and KEY alone is that of the first layer.
 *
 * `value_count` must equal ew_field_width: 1 for a number, a switch or the index of a choice, 2 for
 * a range and 3 for a vector or a color. Returns EW_ERROR_INVALID for an unknown name, a wrong
 * count, or a value that is out of range. */
EW_API ew_result ew_effect_get_parameter(ew_world *world, ew_effect effect, const char *name,
                                         double *values, size_t value_count);
EW_API ew_result ew_effect_set_parameter(ew_world *world, ew_effect effect, const char *name,
                                         const double *values, size_t value_count);

/* Sets the parameter `enabled`. A disabled plume or re-entry is not drawn and gives no light. A
 * disabled emitter or trail emits nothing, and what it has emitted lives on. */
EW_API ew_result ew_effect_set_enabled(ew_world *world, ew_effect effect, bool enabled);

/* Gives the same values as the type's own get_report call. */
EW_API ew_result ew_effect_get_report(ew_world *world, ew_effect effect, ew_effect_report *report);

#endif
