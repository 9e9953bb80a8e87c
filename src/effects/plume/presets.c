/* Propellants, and the engines that burn them. Nozzle figures are those of real engines (see
 * docs/plume.md); colors and brightness are chosen by eye, as no absolute measurement is known. */
#include "core/error.h"
#include "core/fields.h"
#include "core/math.h"
#include "core/name_lookup.h"

#include <emberwake/plume.h>

/* Lists end with an empty entry. */
typedef struct setting {
    const char *name;
    double values[3];
} setting;

#define SET(member, ...) \
    {                    \
        #member, {       \
            __VA_ARGS__  \
        }                \
    }
#define SETTINGS(...) ((const setting[]){__VA_ARGS__, {0}})

typedef struct propellant_row {
    double typical_ratio; /* Oxidizer over fuel by mass; 0 if it is not adjustable. */
    double temperature, gamma, molar_mass;
    double soot, particles, afterburning;
    const setting *emission_settings;
} propellant_row;

typedef struct preset_row {
    ew_propellant propellant;
    const setting *settings;
} preset_row;

static const char *const propellant_names[] = {"jet_fuel", "kerolox",    "methalox", "hydrolox",
                                               "solid",    "hypergolic", "xenon",    nullptr};

static const char *const preset_names[] = {
    "afterburner", "afterburner_turbulent",
    "kerolox",     "kerolox_heavy",
    "methalox",    "hydrolox",
    "solid",       "vacuum",
    "thruster",    "ion",
    nullptr,
};

/* clang-format off */
static const propellant_row propellants[] = {
    [EW_PROPELLANT_JET_FUEL] = {17, 2020, 1.27, 0.0287, 0.02, 0, 0.6, SETTINGS(
        SET(flame_temperature, 2000), SET(flame_brightness, 30),
        SET(band_color, 0.13, 0.17, 1), SET(tail_color, 0.36, 0.2, 1), SET(band_brightness, 0.42),
        SET(shock_color, 1, 0.38, 0.11), SET(shock_brightness, 3), SET(throat_brightness, 3))},
    [EW_PROPELLANT_KEROLOX] = {2.36, 3600, 1.22, 0.0225, 4, 0, 1, SETTINGS(
        SET(flame_temperature, 2700), SET(flame_brightness, 11),
        SET(band_color, 1, 0.5, 0.3), SET(tail_color, 1, 0.3, 0.2), SET(band_brightness, 0.6),
        SET(shock_color, 1, 0.75, 0.45), SET(shock_brightness, 8), SET(throat_brightness, 10))},
    [EW_PROPELLANT_METHALOX] = {3.6, 3650, 1.2, 0.0215, 0.01, 0, 0.7, SETTINGS(
        SET(flame_temperature, 2200), SET(flame_brightness, 20),
        SET(band_color, 0.42, 0.2, 1), SET(tail_color, 1, 0.25, 0.6), SET(band_brightness, 0.65),
        SET(shock_color, 1, 0.55, 0.8), SET(shock_brightness, 5), SET(throat_brightness, 6))},
    [EW_PROPELLANT_HYDROLOX] = {6, 3570, 1.2, 0.0136, 0, 0, 0.3, SETTINGS(
        SET(flame_temperature, 2200), SET(flame_brightness, 12),
        SET(band_color, 0.35, 0.45, 1), SET(tail_color, 1, 0.4, 0.45), SET(band_brightness, 0.05),
        SET(shock_color, 0.45, 0.66, 1), SET(shock_brightness, 4.5), SET(throat_brightness, 1.5))},
    [EW_PROPELLANT_SOLID] = {0, 3400, 1.18, 0.029, 1, 4, 1, SETTINGS(
        SET(flame_temperature, 3100), SET(flame_brightness, 18),
        SET(band_color, 1, 0.7, 0.35), SET(tail_color, 1, 0.5, 0.2), SET(band_brightness, 0.5),
        SET(shock_color, 1, 0.9, 0.7), SET(shock_brightness, 8), SET(throat_brightness, 20))},
    [EW_PROPELLANT_HYPERGOLIC] = {1.65, 3050, 1.263, 0.0205, 0.004, 0, 0.3, SETTINGS(
        SET(flame_temperature, 1900), SET(flame_brightness, 10),
        SET(band_color, 1, 0.62, 0.5), SET(tail_color, 0.85, 0.65, 0.8), SET(band_brightness, 2),
        SET(shock_color, 1, 0.55, 0.4), SET(shock_brightness, 2), SET(throat_brightness, 3))},
    [EW_PROPELLANT_XENON] = {0, 20000, 1.667, 0.1313, 0, 0, 0, SETTINGS(
        SET(flame_temperature, 2200), SET(flame_brightness, 0),
        SET(band_color, 0.12, 0.62, 1), SET(tail_color, 0.06, 0.25, 1), SET(band_brightness, 2.2),
        SET(shock_color, 0.3, 0.8, 1), SET(shock_brightness, 0), SET(throat_brightness, 3))},
};

/* In the order of preset_names. */
static const preset_row presets[] = {
    /* General Electric F404. */
    {EW_PROPELLANT_JET_FUEL, SETTINGS(
        SET(exit_diameter, 0.62), SET(area_ratio, 1.23), SET(chamber_pressure, EW_AUTO),
        SET(pressure_ratio, 3.3), SET(lip_angle, 4), SET(reheat, 0.6), SET(response, 0.3),
        SET(sheath, 0.8), SET(shock_pinch, 0.2), SET(cell_count, 7.5), SET(disk_size, 0.75),
        SET(disk_flat, 0.2), SET(disk_length, 1), SET(disk_scale, 0.85),
        SET(turbulence, 0.65), SET(eddy_bite, 0.9))},
    /* Pratt & Whitney J58; its pressure ratio is an estimate. */
    {EW_PROPELLANT_JET_FUEL, SETTINGS(
        SET(exit_diameter, 0.94), SET(area_ratio, 1.1), SET(chamber_pressure, EW_AUTO),
        SET(pressure_ratio, 2.8), SET(chamber_temperature, 1940), SET(lip_angle, 4),
        SET(reheat, 0.6), SET(response, 0.4), SET(soot, 0.07), SET(flame_brightness, 22),
        SET(afterburning, 1), SET(sheath, 0.7), SET(shock_pinch, 0.16), SET(cell_count, 7),
        SET(disk_size, 0.75), SET(disk_flat, 0.4), SET(disk_length, 0.8), SET(shock_brightness, 5),
        SET(turbulence, 0.8), SET(eddy_bite, 0.9), SET(meander, 0.6), SET(length_scale, 1.15),
        SET(width_scale, 1.1))},
    /* SpaceX Merlin 1D. */
    {EW_PROPELLANT_KEROLOX, SETTINGS(
        SET(exit_diameter, 0.92), SET(area_ratio, 16), SET(chamber_pressure, 9.7e6),
        SET(dark_length, 0.15), SET(sheath, 0.2), SET(shock_pinch, 0.12), SET(cell_count, 3),
        SET(turbulence, 0.85), SET(eddy_bite, 0.85), SET(eddy_rate, 12), SET(length_scale, 0.7),
        SET(width_scale, 1.3))},
    /* Rocketdyne F-1. */
    {EW_PROPELLANT_KEROLOX, SETTINGS(
        SET(exit_diameter, 3.59), SET(area_ratio, 16), SET(chamber_pressure, 6.771e6),
        SET(gamma, 1.233), SET(chamber_temperature, 3616), SET(separation, 0), SET(response, 0.5),
        SET(soot, 7), SET(dark_length, 1), SET(sheath, 0.2), SET(shock_pinch, 0.08),
        SET(cell_count, 2), SET(turbulence, 0.9), SET(eddy_bite, 0.9), SET(eddy_rate, 7),
        SET(length_scale, 0.7), SET(width_scale, 1.5))},
    /* SpaceX Raptor 2. */
    {EW_PROPELLANT_METHALOX, SETTINGS(
        SET(exit_diameter, 1.3), SET(area_ratio, 34.34), SET(chamber_pressure, 30e6),
        SET(sheath, 0.45), SET(shock_pinch, 0.22), SET(cell_count, 9), SET(disk_size, 0.72),
        SET(disk_flat, 0.9), SET(disk_length, 0.4), SET(disk_scale, 0.65), SET(turbulence, 0.5),
        SET(eddy_bite, 0.7), SET(meander, 0.15), SET(length_scale, 0.7), SET(width_scale, 0.6))},
    /* Aerojet Rocketdyne RS-25, whose contour keeps the flow attached at sea level. */
    {EW_PROPELLANT_HYDROLOX, SETTINGS(
        SET(exit_diameter, 2.3), SET(area_ratio, 69), SET(chamber_pressure, 20.64e6),
        SET(separation, 0), SET(lip_angle, 5), SET(response, 0.4), SET(sheath, 0.7),
        SET(shock_pinch, 0.1), SET(cell_count, 1), SET(disk_size, 0.85), SET(disk_flat, 1),
        SET(disk_length, 0.5), SET(disk_scale, 0.62), SET(turbulence, 0.4), SET(eddy_rate, 10),
        SET(meander, 0.15), SET(length_scale, 0.5))},
    /* The Space Shuttle's solid rocket booster. */
    {EW_PROPELLANT_SOLID, SETTINGS(
        SET(exit_diameter, 3.8), SET(area_ratio, 7.72), SET(chamber_pressure, 6.24e6),
        SET(response, 0.08), SET(sheath, 0), SET(shock_pinch, 0.1), SET(cell_count, 3),
        SET(turbulence, 0.8), SET(eddy_bite, 0.9), SET(eddy_rate, 8), SET(meander, 0.2),
        SET(length_scale, 0.6), SET(width_scale, 1.6))},
    /* SpaceX Merlin Vacuum. */
    {EW_PROPELLANT_KEROLOX, SETTINGS(
        SET(exit_diameter, 3.3), SET(area_ratio, 165), SET(chamber_pressure, 9.7e6),
        SET(soot, 0.04), SET(band_color, 1, 0.55, 0.36), SET(tail_color, 0.55, 0.55, 1),
        SET(band_brightness, 0.9), SET(throat_brightness, 3), SET(eddy_rate, 10))},
    /* Marquardt R-4D. */
    {EW_PROPELLANT_HYPERGOLIC, SETTINGS(
        SET(exit_diameter, 0.142), SET(area_ratio, 40), SET(chamber_pressure, 620500),
        SET(response, 0.015), SET(eddy_bite, 0.8), SET(eddy_rate, 20), SET(length_scale, 1.5))},
    /* A 30 cm gridded ion engine. It has no nozzle: these figures only give its beam's spread. */
    {EW_PROPELLANT_XENON, SETTINGS(
        SET(exit_diameter, 0.3), SET(area_ratio, 300), SET(chamber_pressure, 1000),
        SET(lip_angle, 4), SET(air_coupling, 0), SET(response, 1), SET(sheath, 0),
        SET(shock_pinch, 0), SET(turbulence, 0), SET(eddy_bite, 0), SET(meander, 0),
        SET(length_scale, 1.3))},
};
/* clang-format on */

static_assert(EW_COUNT(presets) + 1 == EW_COUNT(preset_names), "every preset needs a name");
static_assert(EW_COUNT(propellants) + 1 == EW_COUNT(propellant_names),
              "every propellant needs a name");

const char *const *ew_plume_preset_names(void) {
    return preset_names;
}

const char *const *ew_propellant_names(void) {
    return propellant_names;
}

static void apply_settings(const setting *settings, ew_plume_desc *desc) {
    for (; settings->name; settings++) {
        ew_field_store(ew_fields_find(ew_plume_fields(), settings->name, nullptr), desc,
                       settings->values);
    }
}

ew_result ew_plume_desc_propellant(ew_plume_desc *desc, ew_propellant propellant,
                                   double mixture_ratio, ew_error *error) {
    if (!desc || (size_t)propellant >= EW_COUNT(propellants)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "desc is NULL, or propellant %d is unknown",
                       (int)propellant);
    }
    const propellant_row *row = &propellants[propellant];
    double leanness = 1;
    if (mixture_ratio != EW_AUTO) {
        if (row->typical_ratio == 0) {
            return EW_FAIL(error, EW_ERROR_INVALID, "%s has no mixture_ratio; pass EW_AUTO",
                           propellant_names[propellant]);
        }
        const ew_field range = {.name = "mixture_ratio",
                                .unit = "",
                                .min = row->typical_ratio / 2,
                                .max = row->typical_ratio * 1.5};
        EW_TRY(ew_field_check(&range, &mixture_ratio, error));
        leanness = mixture_ratio / row->typical_ratio;
    }
    /* These are trends only. The hottest mixture ratio is near 1.2 times the typical one. */
    const double off_peak = (leanness - 1.2) * (leanness - 1.2) - 0.04;
    desc->chamber_temperature = row->temperature * (1 - 0.9 * off_peak);
    desc->gamma = row->gamma;
    desc->molar_mass = row->molar_mass * sqrt(leanness);
    desc->soot = row->soot / (leanness * leanness * leanness);
    desc->particles = row->particles;
    desc->afterburning = ew_min(row->afterburning / (leanness * leanness), 1);
    apply_settings(row->emission_settings, desc);
    return EW_OK;
}

ew_result ew_plume_desc_preset(ew_plume_desc *desc, const char *name, ew_error *error) {
    if (!desc || !name) {
        return EW_FAIL(error, EW_ERROR_INVALID, "desc or name is NULL");
    }
    const int index = ew_name_find(preset_names, "preset", name, error);
    if (index < 0) {
        return EW_ERROR_INVALID;
    }
    *desc = ew_plume_desc_default();
    EW_TRY(ew_plume_desc_propellant(desc, presets[index].propellant, EW_AUTO, error));
    apply_settings(presets[index].settings, desc);
    return EW_OK;
}
