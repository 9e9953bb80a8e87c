/* Tests of the physical models against published values. Each value comes from a second-hand
 * transcription of the named source, unless it is marked as computed from the formula. */
#include "models/blackbody.h"
#include "models/gas.h"
#include "models/jet.h"
#include "support/check.h"

#include <emberwake/air.h>

/* The values are from the U.S. Standard Atmosphere 1976, by geopotential km. Those at 5 and 60 km
 * are computed. */
TEST(air_pressure_by_altitude_matches_standard_atmosphere) {
    const double rows[][2] = {{0, 101325},   {5, 54019.91}, {11, 22632.1}, {20, 5474.89},
                              {32, 868.019}, {47, 110.906}, {51, 66.9389}, {60, 20.31426},
                              {71, 3.95642}, {80, 0.88628}};
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        const double geopotential = 1000 * rows[i][0];
        const double geometric = 6356766 * geopotential / (6356766 - geopotential);
        assert_relative(ew_air_standard(geometric).pressure, rows[i][1], 1e-4);
    }
}

/* The values are from the same standard, as tabulated by Public Domain Aeronautical Software. */
TEST(air_at_geometric_altitude_matches_tables) {
    const ew_air air = ew_air_standard(60e3);
    assert_relative(air.temperature, 247.02, 1e-4);
    assert_relative(air.pressure, 21.959, 1e-4);
    assert_relative(air.density, 3.0968e-4, 1e-4);
    assert_relative(ew_gas_sound_speed(1.4, 0.0289644, air.temperature), 315.07, 1e-4);
    assert_relative(ew_air_standard(32e3).temperature, 228.49, 1e-4);
    assert_relative(ew_air_standard(80e3).density, 1.8458e-5, 1e-4);
}

TEST(air_over_all_altitudes_thins_continuously) {
    ew_air below = ew_air_standard(-5000);
    for (int meters = -4990; meters < 1200000; meters += 10) {
        const ew_air air = ew_air_standard(meters);
        assert_between(air.pressure / below.pressure, 0.997, 1);
        assert_between(air.density / below.density, 0.997, 1);
        assert_near(air.temperature, below.temperature, 0.15);
        below = air;
    }
    assert_between(ew_air_standard(1e12).pressure, 0, 1e-30);
}

/* The values are from NACA Report 1135. */
TEST(nozzle_relations_match_isentropic_tables) {
    assert_near(1 / ew_gas_pressure_ratio(1.4, 1), 0.5283, 1e-4);
    assert_near(1 / ew_gas_pressure_ratio(1.4, 2.05), 0.1182, 1e-4);
    assert_near(ew_gas_mach_from_area_ratio(1.4, 1.902), 2.14, 1e-3);
    assert_near(ew_gas_mach_from_area_ratio(1.4, 4.441), 3.05, 1e-3);
    assert_relative(ew_gas_area_ratio(1.4, 5), 25.0, 1e-5);
    assert_near(ew_gas_turning_angle(1.4, 1.4) / EW_DEGREE, 8.987, 0.01);
    assert_near(ew_gas_turning_angle(1.4, 3.2) / EW_DEGREE, 53.47, 0.01);
    assert_near(ew_gas_turning_angle(1.4, HUGE_VAL) / EW_DEGREE, 130.45, 0.01);
}

TEST(nozzle_inverse_relations_round_trip) {
    for (uint32_t i = 0; i < 1000; i++) {
        const double gamma = ew_mix(1.05, 1.7, ew_random(1, i));
        const double mach = ew_mix(1.01, 6, ew_random(2, i));
        assert_relative(ew_gas_mach_from_area_ratio(gamma, ew_gas_area_ratio(gamma, mach)), mach,
                        1e-8);
        assert_relative(ew_gas_mach_from_pressure_ratio(gamma, ew_gas_pressure_ratio(gamma, mach)),
                        mach, 1e-8);
    }
}

/* The values are from Norum and Seiner, NASA TM-84521, and Varnier, 2001. */
TEST(jet_expansion_matches_published_values) {
    assert_near(ew_gas_mach_from_pressure_ratio(1.4, 3.247), 1.414, 1e-3);
    assert_near(ew_gas_mach_from_pressure_ratio(1.4, 7.699), 1.99, 1e-3);
    const double mach = ew_gas_mach_from_pressure_ratio(1.2, 64);
    assert_relative(0.2672 * ew_jet_diameter(1.2, mach, 10), 0.245, 0.02);
}

/* The values are from Panda, J. Fluid Mech. 378 (1999); Edgington-Mitchell and others, 2014; and
 * Norum and Seiner. */
TEST(shock_cell_length_laboratory_jets_is_within_9_percent) {
    const struct {
        double pressure_ratio, exit_mach, spacing;
    } jets[] = {{2.4, 1, 0.77}, {3.3, 1, 1.28}, {4.2, 1, 1.467}, {3.601, 1.995, 1}};
    for (size_t i = 0; i < EW_COUNT(jets); i++) {
        const double mach = ew_gas_mach_from_pressure_ratio(1.4, jets[i].pressure_ratio);
        const double diameter =
            ew_jet_diameter(1.4, mach, ew_gas_area_ratio(1.4, jets[i].exit_mach));
        assert_relative(diameter * ew_jet_cell_length(mach), jets[i].spacing, 0.09);
    }
}

/* The values are for an F404 in afterburner, from Mathews and Gee, AIAA 2025-3008. Those of cells 3
 * and 8 are read from a plot. */
TEST(shock_cell_and_core_lengths_f404_match_measurements) {
    assert_relative(ew_jet_cell_length(1.46) * (1 - 2 * EW_JET_CELL_SHRINK), 0.97, 0.09);
    assert_relative(ew_jet_cell_length(1.46) * (1 - 7 * EW_JET_CELL_SHRINK), 0.72, 0.09);
    assert_relative(ew_jet_core_length(1.46), 7.2, 0.15);
}

/* The values are computed, except for the supersonic length, which Varnier measured. */
TEST(jet_correlations_match_worked_values) {
    assert_relative(ew_jet_separation_pressure(3.73), 0.3172557, 1e-4);
    assert_relative(ew_jet_disk_distance(1.2, 3, 10), 7.17069, 1e-4);
    assert_relative(ew_jet_core_length(1.5), 6.675, 1e-4);
    assert_relative(ew_jet_core_length(3.2), 8.593648, 1e-4);
    assert_relative(ew_jet_supersonic_length(2.8) * 0.048 / 0.06, 26.0, 0.1);
    assert_near(ew_jet_fan_angle(1.4, 130.454 * EW_DEGREE, 0.5) / EW_DEGREE, 42.72707, 0.01);
}

/* The values are from the CIE 1931 Planckian locus, where 2,856 K is illuminant A. The luminance is
 * computed. */
TEST(blackbody_chromaticity_lies_on_planckian_locus) {
    const double rows[][3] = {{1000, 0.6528, 0.3444}, {1500, 0.5857, 0.3931},
                              {2000, 0.5267, 0.4133}, {2856, 0.44758, 0.40745},
                              {4000, 0.3805, 0.3768}, {6500, 0.3135, 0.3237}};
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        const ew_vec3 xyz = ew_blackbody_xyz(rows[i][0]);
        assert_near(xyz.x / (xyz.x + xyz.y + xyz.z), rows[i][1], 3e-4);
        assert_near(xyz.y / (xyz.x + xyz.y + xyz.z), rows[i][2], 3e-4);
    }
    assert_relative(ew_blackbody_xyz(2000).y, 463763.2, 5e-3);
}

TEST(blackbody_color_rising_temperature_goes_from_red_to_white) {
    const ew_vec3 ember = ew_blackbody_color(1000);
    const ew_vec3 daylight = ew_blackbody_color(6500);
    assert_true(ember.x == 1 && ember.y < 0.05 && ember.z == 0);
    assert_ge(ew_min(daylight.x, ew_min(daylight.y, daylight.z)), 0.93);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(air_pressure_by_altitude_matches_standard_atmosphere),
        cmocka_unit_test(air_at_geometric_altitude_matches_tables),
        cmocka_unit_test(air_over_all_altitudes_thins_continuously),
        cmocka_unit_test(nozzle_relations_match_isentropic_tables),
        cmocka_unit_test(nozzle_inverse_relations_round_trip),
        cmocka_unit_test(jet_expansion_matches_published_values),
        cmocka_unit_test(shock_cell_length_laboratory_jets_is_within_9_percent),
        cmocka_unit_test(shock_cell_and_core_lengths_f404_match_measurements),
        cmocka_unit_test(jet_correlations_match_worked_values),
        cmocka_unit_test(blackbody_chromaticity_lies_on_planckian_locus),
        cmocka_unit_test(blackbody_color_rising_temperature_goes_from_red_to_white),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
