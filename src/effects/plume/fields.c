#include "core/fields.h"
#include "core/error.h"

#include <emberwake/plume.h>

#define NUMBER(member) EW_NUMBER(ew_plume_desc, member)
#define VECTOR(member) EW_VECTOR(ew_plume_desc, member)
#define COLOR(member) EW_COLOR(ew_plume_desc, member), "", 0, 100

/* clang-format off */
static const ew_field fields[] = {
    {VECTOR(position), "m", -1e18, 1e18, {0, 0, 0},
     "The centre of the nozzle's exit, in the parent's axes."},
    {VECTOR(direction), "", -1e18, 1e18, {0, 1, 0},
     "The direction of the exhaust, in the parent's axes.", EW_FIELD_NONZERO},
    {NUMBER(start), "s", 0, EW_MAX_SECONDS, {0},
     "When the engine lights. At 0 it is running already.", EW_FIELD_FIXED},
    {EW_INTEGER(ew_plume_desc, seed), "", 0, UINT32_MAX, {0},
     "Varies the eddies.", EW_FIELD_FIXED},
    {EW_INTEGER(ew_plume_desc, hook), "", 0, 1e6, {0},
     "Unless it is 0, the hook `plume_emission` is called with it.", EW_FIELD_FIXED},

    {EW_SWITCH(ew_plume_desc, enabled), {1},
     "If false it is off at once, whatever the throttle."},
    {NUMBER(throttle), "", 0, 1, {1},
     "0 is off and 1 is full, reheat included."},
    {NUMBER(response), "s", 0, 10, {0.15},
     "The time constant with which the engine follows the throttle.", EW_FIELD_FIXED},
    {NUMBER(reheat), "", 0, 0.95, {0},
     "A jet's throttle at which the afterburner lights; below it there is no flame. 0 for a rocket."},

    {NUMBER(exit_diameter), "m", 0.001, 1000, {0.5},
     "The diameter of a circle with the exit's area."},
    {NUMBER(aspect), "", 0.125, 8, {1},
     "The exit's width over its height."},
    {NUMBER(squareness), "", 0, 1, {0},
     "The exit's outline: 0 is an ellipse, 1 a rounded rectangle."},
    {NUMBER(roll), "degrees", -1e6, 1e6, {0},
     "Turns the outline about `direction`. At 0 its width is level in the parent's axes."},
    {NUMBER(area_ratio), "", 1, 2000, {8},
     "The exit's area over the throat's."},
    {NUMBER(lip_angle), "degrees", 0, 45, {10},
     "The half-angle of the nozzle's wall at the exit."},
    {NUMBER(separation), "", 0, 1, {1},
     "1 lets over-expanded flow leave the wall, which narrows the jet; 0 keeps it attached."},
    {NUMBER(chamber_pressure), "Pa", 1, 1e9, {4e6},
     "Stagnation pressure at full throttle. With `auto` the engine breathes air, at `pressure_ratio`.",
     EW_FIELD_AUTO},
    {NUMBER(pressure_ratio), "", 1, 100, {3.3},
     "An air-breathing engine's stagnation pressure over the air's, at rest. Ram pressure raises it."},
    {NUMBER(air_coupling), "", 0, 1, {1},
     "The fraction of the air's pressure and density that acts on the jet. At 0 it behaves as in vacuum anywhere."},

    {NUMBER(chamber_temperature), "K", 200, 50000, {3400},
     "Stagnation temperature. With gamma and molar mass it sets the jet's speed."},
    {NUMBER(gamma), "", 1.05, 1.7, {1.22},
     "The exhaust's ratio of specific heats."},
    {NUMBER(molar_mass), "kg/mol", 0.001, 0.3, {0.022},
     "The exhaust's mean molar mass."},
    {NUMBER(soot), "", 0, 50, {0.03},
     "The optical depth of soot across the exit. It glows where hot and darkens where cool."},
    {NUMBER(particles), "", 0, 50, {0},
     "The optical depth of oxide droplets across the exit, which glow right to the edge."},
    {NUMBER(afterburning), "", 0, 1, {0.5},
     "How much the exhaust burns on in air, which keeps its tail hot."},
    {NUMBER(dark_length), "diameters", 0, 10, {0},
     "How far a film of cool soot hides the flame."},

    {NUMBER(brightness), "", 0, 1000, {1},
     "Scales all the plume's light."},
    {NUMBER(flame_temperature), "K", 800, 12000, {2200},
     "The blackbody colour of the hottest soot or particles."},
    {NUMBER(flame_brightness), "", 0, 1000, {12},
     "Their radiance where opaque. A sunlit white surface is 1."},
    {COLOR(band_color), {0.3, 0.25, 1},
     "The colour of the gas's own glow at the nozzle."},
    {COLOR(tail_color), {0.8, 0.3, 0.7},
     "Its colour downstream."},
    {NUMBER(band_brightness), "", 0, 1000, {0.4},
     "Its radiance, seen across the exit."},
    {NUMBER(sheath), "", 0, 1, {0.6},
     "0 glows throughout; 1 glows only in the shear layer."},
    {COLOR(shock_color), {1, 0.55, 0.5},
     "The colour of the gas behind each Mach disk."},
    {NUMBER(shock_brightness), "", 0, 1000, {4},
     "Its radiance, seen across the first disk."},
    {NUMBER(throat_brightness), "", 0, 1000, {3},
     "The radiance of the nozzle's inside, seen from astern."},

    {NUMBER(shock_pinch), "", 0, 1, {0.2},
     "How deeply each Mach disk narrows the plume, and how much denser that makes it."},
    {NUMBER(cell_count), "", 1, 14, {6},
     "How many shock cells stay bright."},
    {NUMBER(disk_size), "", 0.05, 1, {0.55},
     "The first disk's diameter over the jet's."},
    {NUMBER(disk_flat), "", 0, 1, {0.5},
     "0 makes diamonds; 1 makes flat disks with a cone behind."},
    {NUMBER(disk_length), "cells", 0.02, 1, {0.4},
     "The length of the bright gas at each disk."},

    {NUMBER(turbulence), "", 0, 1, {0.5},
     "How deeply eddies cut into the surface."},
    {NUMBER(eddy_bite), "", 0, 1, {0.6},
     "How much they thin and cool the interior. At 0 the plume is smooth inside a ragged rim."},
    {NUMBER(eddy_rate), "Hz", 0, 1000, {14},
     "How many large eddies pass a point each second. Real rates would strobe.", EW_FIELD_FIXED},
    {NUMBER(meander), "", 0, 1, {0.3},
     "How far the tail wanders from the axis."},
    {NUMBER(haze), "", 0, 10, {1},
     "A factor on the shimmer of what is behind it, which follows the heat and the air's density."},

    {NUMBER(length), "m", 0.001, 1e5, {EW_AUTO},
     "The visible length.", EW_FIELD_AUTO},
    {NUMBER(cell_length), "m", 0.001, 1e5, {EW_AUTO},
     "The distance from the first Mach disk to the second.", EW_FIELD_AUTO},
    {NUMBER(disk_distance), "m", 0.001, 1e5, {EW_AUTO},
     "The distance from the exit to the first Mach disk.", EW_FIELD_AUTO},
    {NUMBER(length_scale), "", 0.05, 10, {1},
     "A factor on the derived length."},
    {NUMBER(width_scale), "", 0, 10, {1},
     "A factor on how fast mixing widens the plume."},
    {NUMBER(disk_scale), "", 0.1, 3, {1},
     "A factor on the first disk's distance while the jet is over-expanded, where no law is known."},
};
/* clang-format on */

const ew_field_table *ew_plume_fields(void) {
    static const ew_field_table table = {"plume", fields, EW_COUNT(fields)};
    return &table;
}

ew_plume_desc ew_plume_desc_default(void) {
    ew_plume_desc desc = {};
    ew_fields_reset(ew_plume_fields(), &desc);
    return desc;
}
