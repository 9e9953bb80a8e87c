/* The parameters of a re-entry, and its presets. */
#include "core/fields.h"
#include "core/name_lookup.h"
#include "effects/reentry/layout.h"

#include <emberwake/reentry.h>

#define NUMBER(member) EW_NUMBER(ew_reentry_desc, member)
#define COLOR(member) EW_COLOR(ew_reentry_desc, member), "", 0, 1e4

/* clang-format off */
static const ew_field fields[] = {
    {EW_VECTOR(ew_reentry_desc, position), "m", -1e15, 1e15, {0, 0, 0},
     "Moves all of its parts, in the parent's axes."},
    {EW_VECTOR(ew_reentry_desc, direction), "", -1e18, 1e18, {0, 1, 0},
     "Turns all of its parts, from +Y to this. The flow is not set here, but by the airspeed.",
     EW_FIELD_NONZERO},
    {NUMBER(start), "s", 0, EW_MAX_SECONDS, {0},
     "When it begins.", EW_FIELD_FIXED},
    {EW_INTEGER(ew_reentry_desc, seed), "", 0, UINT32_MAX, {0},
     "Varies its streamers and embers.", EW_FIELD_FIXED},
    {EW_SWITCH(ew_reentry_desc, enabled), {1},
     "If false it is not drawn, gives no light and leaves no trail."},

    {NUMBER(heating_constant), "kg^0.5/m", 1e-6, 1e-2, {1.7415e-4},
     "The gas's constant in the Sutton-Graves law."},
    {NUMBER(gamma), "", 1.05, 1.67, {1.4},
     "The cold gas's ratio of specific heats."},
    {NUMBER(molar_mass), "kg/mol", 0.001, 0.2, {0.0289644},
     "Of the cold gas."},
    {COLOR(shock_color), {1, 0.52, 0.27},
     "Of the layer between the bow shock and the wall."},
    {COLOR(streamer_color), {1, 0.16, 0.33},
     "Of the gas that leaves the edges, once it has cooled a little."},
    {COLOR(wake_color), {1, 0.27, 0.09},
     "Of the wake's core."},
    {COLOR(trail_color), {1, 0.2, 0.16},
     "Of the ionised trail."},

    {NUMBER(emissivity), "", 0.01, 1, {0.85},
     "The wall's. A lower one runs hotter."},
    {NUMBER(thermal_lag), "s", 0, 60, {1.5},
     "The time constant with which the wall heats and cools.", EW_FIELD_FIXED},

    {NUMBER(nose_radius), "m", 1e-5, 1e6, {EW_AUTO},
     "By default it is measured from the side of the hull that faces the flow.", EW_FIELD_AUTO},
    {NUMBER(heat_flux), "W/m2", 0, 1e12, {EW_AUTO},
     "For a host that has its own model of heating.", EW_FIELD_AUTO},
    {NUMBER(wall_temperature), "K", 0, 1e5, {EW_AUTO},
     "Likewise. It has no lag.", EW_FIELD_AUTO},
    {NUMBER(standoff), "m", 0, 1e6, {EW_AUTO},
     "From the wall to the bow shock.", EW_FIELD_AUTO},

    {NUMBER(brightness), "", 0, 1e6, {1},
     "A factor on the light of the gas and the embers."},
    {NUMBER(wall_brightness), "", 0, 1e6, {1},
     "A factor on the wall's. Set it to 0 if the host draws that itself."},
    {NUMBER(distant_gain), "", 1, 1e6, {10000},
     "Once the hull is under 20 pixels wide its light falls more slowly, until it has gained this much."},
    {NUMBER(streamer_length), "", 0.1, 20, {3},
     "In hull diameters, at full heat."},
    {NUMBER(wake_length), "", 0.1, 200, {14},
     "Likewise."},
    {NUMBER(vapour), "", 0, 100, {0.03},
     "The glow of what ablates from the wall and fills the sheath."},
    {NUMBER(embers), "", 0, EW_MAX_EMBERS, {400},
     "How many embers are in flight, at full heat."},
    {NUMBER(trail_life), "s", 0.01, 600, {3},
     "How long the ionised trail glows.", EW_FIELD_FIXED},
};
/* clang-format on */

const ew_field_table *ew_reentry_fields(void) {
    static const ew_field_table table = {"reentry", fields, EW_COUNT(fields)};
    return &table;
}

ew_reentry_desc ew_reentry_desc_default(void) {
    ew_reentry_desc desc = {};
    ew_fields_reset(ew_reentry_fields(), &desc);
    return desc;
}

/* Carbon dioxide gives the violet bands of CN, and the blue-green Swan bands of C2. */
static void make_mars(ew_reentry_desc *desc) {
    desc->heating_constant = 1.9027e-4;
    desc->gamma = 1.33;
    desc->molar_mass = 0.04349;
    desc->shock_color = (ew_vec3){0.62, 0.72, 0.8};
    desc->streamer_color = (ew_vec3){0.3, 0.22, 1};
    desc->wake_color = (ew_vec3){0.2, 0.6, 0.55};
    desc->trail_color = (ew_vec3){0.3, 0.3, 0.8};
}

/* A rock's light is that of its own vapor: green magnesium at the head, and then sodium and iron.
 * Its surface boils away and holds no heat. */
static void make_meteor(ew_reentry_desc *desc) {
    desc->shock_color = (ew_vec3){0.8, 1.3, 0.9};
    desc->streamer_color = (ew_vec3){0.07, 0.42, 0.24};
    desc->wake_color = (ew_vec3){1.8, 0.55, 0.1};
    desc->trail_color = (ew_vec3){1, 0.26, 0.05};
    desc->thermal_lag = 0.05;
    desc->streamer_length = 5;
    desc->wake_length = 45;
    desc->wall_brightness = 3;
    desc->vapour = 3;
    desc->embers = 900;
    desc->trail_life = 1.5;
}

enum {
    EARTH,
    MARS,
    METEOR
};

static const char *const preset_names[] = {"earth", "mars", "meteor", nullptr};

const char *const *ew_reentry_preset_names(void) {
    return preset_names;
}

ew_result ew_reentry_desc_preset(ew_reentry_desc *desc, const char *name, ew_error *error) {
    if (!desc || !name) {
        return EW_FAIL(error, EW_ERROR_INVALID, "desc or name is NULL");
    }
    const int index = ew_name_find(preset_names, "preset", name, error);
    if (index < 0) {
        return EW_ERROR_INVALID;
    }
    *desc = ew_reentry_desc_default();
    if (index != EARTH) {
        (index == MARS ? make_mars : make_meteor)(desc);
    }
    return EW_OK;
}
