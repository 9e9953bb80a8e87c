/* The parameters of a trail. */
#include "core/fields.h"
#include "render/quality.h"

#include <emberwake/trail.h>

#define NUMBER(member) EW_NUMBER(ew_trail_desc, member)
#define CHOICE(member, names, initial, help) \
    EW_CHOICE(ew_trail_desc, member, names), {initial}, help, EW_FIELD_FIXED, names

static const char *const units[] = {"metres", "pixels", nullptr};

/* clang-format off */
static const ew_field fields[] = {
    {EW_VECTOR(ew_trail_desc, position), "m", -1e18, 1e18, {0, 0, 0},
     "The point of emission, in the parent's axes."},
    {EW_VECTOR(ew_trail_desc, direction), "", -1e18, 1e18, {0, 1, 0},
     "The direction of ejection, in the parent's axes.", EW_FIELD_NONZERO},
    {NUMBER(start), "s", 0, EW_MAX_SECONDS, {0},
     "When it begins.", EW_FIELD_FIXED},
    {EW_INTEGER(ew_trail_desc, seed), "", 0, UINT32_MAX, {0},
     "Varies its meander and its billows.", EW_FIELD_FIXED},

    {EW_SWITCH(ew_trail_desc, enabled), {1},
     "If false it emits nothing, and the existing trail remains."},
    {NUMBER(life), "s", 0.001, 3600, {1},
     "How long each part of it lasts."},
    {EW_INTEGER(ew_trail_desc, points), "", 2, 4096, {64},
     "Samples of its path over one life. Curves join them, so only sharp turns need more.",
     EW_FIELD_FIXED},
    {NUMBER(strength), "", 0, 1, {1},
     "A factor on what is being emitted now. At 0 it stops, and the existing trail remains."},
    {NUMBER(speed), "m/s", 0, 1e5, {0},
     "Through the air, along `direction`, at emission."},
    {NUMBER(drag), "1/s", 0.001, 1000, {1},
     "The rate at which it loses that speed at sea level. It is in proportion to the air's density."},
    {NUMBER(inherit_velocity), "", 0, 1, {0},
     "At 1 it is matter: where the air is too thin to stop it, it keeps its source's velocity and falls. At 0 it marks the source's path."},
    {EW_SWITCH(ew_trail_desc, ignore_density), {0},
     "Makes it move, meander and billow as at sea level, even in a vacuum.", EW_FIELD_FIXED},

    {NUMBER(width), "m", 0, 1e5, {0.2},
     "From edge to edge. It is densest along the middle."},
    {CHOICE(width_unit, units, EW_UNIT_METRES, "With `pixels` it is as wide from any distance.")},
    {EW_CURVE(ew_trail_desc, width_over_life), "", 0, 1000, {0},
     "A factor on the width.", EW_FIELD_FIXED},
    {EW_COLOR(ew_trail_desc, color), "", 0, 1e4, {1, 1, 1},
     "Linear; a sunlit white surface is 1."},
    {EW_GRADIENT(ew_trail_desc, color_over_life), "", 0, 1e4, {0},
     "A factor on it.", EW_FIELD_FIXED},
    {NUMBER(opacity), "", 0, 1, {1},
     "At the middle, seen from the side. It scales the light too."},
    {EW_CURVE(ew_trail_desc, opacity_over_life), "", 0, 1, {0},
     "A factor on it.", EW_FIELD_FIXED},
    {CHOICE(blend, ew_blend_choices, EW_BLEND_ADD, "`alpha` also hides what is behind.")},
    {EW_SWITCH(ew_trail_desc, lit), {0},
     "Makes the colour an albedo, lit by the sun, the sky and glowing effects.", EW_FIELD_FIXED},
    {EW_COLOR(ew_trail_desc, glow), "", 0, 1e4, {0, 0, 0},
     "The radiance that a lit trail emits at age 0."},
    {NUMBER(glow_time), "s", 0.0001, 1e6, {0.1},
     "The time constant of that light's fading."},
    {NUMBER(softness), "m", 0, 1e4, {0},
     "It fades out within this depth of a surface. A lit trail always does."},
    {NUMBER(meander), "", 0, 4, {0},
     "How far eddies carry it from its path as it ages, in widths."},
    {NUMBER(billows), "", 0, 1, {0},
     "How much of it is puffs, which grow and merge as it spreads."},
    {NUMBER(dissolve), "", 0, 1, {1},
     "The fraction of life at which it begins to break up."},
    {CHOICE(least_quality, ew_quality_choices, EW_QUALITY_MINIMUM,
            "Views of a lower quality leave it out.")},
};
/* clang-format on */

const ew_field_table *ew_trail_fields(void) {
    static const ew_field_table table = {"trail", fields, EW_COUNT(fields)};
    return &table;
}

ew_trail_desc ew_trail_desc_default(void) {
    ew_trail_desc desc = {};
    ew_fields_reset(ew_trail_fields(), &desc);
    return desc;
}
