/* Tests of the plume's flow solution from its parameters and the air, and of the shape derived from
 * that flow. */
#include "support/check.h"
#include "support/random_input.h"

/* The expected values are computed from each engine's published chamber pressure and area ratio. */
TEST(presets_at_sea_level_match_engine_exit_pressure) {
    const struct {
        const char *preset;
        double pressure;
    } rows[] = {{"kerolox", 61670.84},  {"vacuum", 3078.306}, {"methalox", 76042.34},
                {"hydrolox", 21621.75}, {"solid", 116118.3},  {"kerolox_heavy", 41329.04},
                {"thruster", 1011.544}};
    const ew_plume_conditions sea_level = make_conditions(0, 1);
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        const ew_plume_desc desc = get_plume_preset(rows[i].preset);
        assert_relative(solve_flow(&desc, &sea_level).report.exit_pressure, rows[i].pressure, 1e-3);
    }
}

/* The references are a NASA CEA run of the F-1, the RS-25's published thrust, and Mathews and Gee's
 * F404 data. */
TEST(presets_at_sea_level_match_published_mach_and_thrust) {
    const ew_plume_conditions sea_level = make_conditions(0, 1);
    ew_plume_desc desc = get_plume_preset("kerolox_heavy");
    assert_relative(solve_flow(&desc, &sea_level).report.exit_mach, 3.695, 0.02);

    desc = get_plume_preset("hydrolox");
    ew_plume_report report = solve_flow(&desc, &sea_level).report;
    const double area = EW_PI * desc.exit_diameter * desc.exit_diameter / 4;
    assert_relative(area * report.exit_pressure * (1 + desc.gamma * pow(report.exit_mach, 2)),
                    2279e3, 0.08);

    desc = get_plume_preset("afterburner");
    report = solve_flow(&desc, &sea_level).report;
    assert_relative(report.exit_mach, 1.55, 0.01);
    assert_relative(report.jet_mach, 1.46, 0.01);
}

TEST(rocket_jet_with_altitude_goes_from_overexpanded_to_rarefied) {
    const ew_plume_desc desc = get_plume_preset("kerolox");
    const double altitudes[] = {0, 4000, 50e3, 200e3};
    ew_plume_flow flows[EW_COUNT(altitudes)];
    for (size_t i = 0; i < EW_COUNT(altitudes); i++) {
        const ew_plume_conditions conditions = make_conditions(altitudes[i], 1);
        flows[i] = solve_flow(&desc, &conditions);
    }
    assert_le(flows[0].report.jet_diameter / desc.exit_diameter, 0.9);
    assert_near(flows[1].report.jet_diameter / desc.exit_diameter, 1, 0.02);
    assert_ge(flows[2].edge_angle, 45 * EW_DEGREE);
    assert_true(flows[3].rarefaction == 1 && flows[3].shock_strength == 0);
}

TEST(rocket_with_airspeed_has_longer_cells_at_same_pressure) {
    ew_plume_conditions still = make_conditions(3000, 1);
    ew_plume_conditions fast = still;
    fast.air_velocity.x = 300;
    const ew_plume_desc rocket = get_plume_preset("methalox");
    const ew_plume_report at_rest = solve_flow(&rocket, &still).report;
    const ew_plume_report flying = solve_flow(&rocket, &fast).report;
    assert_true(flying.chamber_pressure == at_rest.chamber_pressure);
    assert_ge(flying.cell_length / at_rest.cell_length, 1.3);
    assert_ge(flying.core_length / at_rest.core_length, 1.1);
}

TEST(jet_engine_with_airspeed_gains_ram_pressure) {
    ew_plume_conditions still = make_conditions(3000, 1);
    ew_plume_conditions fast = still;
    fast.air_velocity.x = 300;
    const ew_plume_desc jet = get_plume_preset("afterburner");
    assert_ge(solve_flow(&jet, &fast).report.jet_mach,
              1.1 * solve_flow(&jet, &still).report.jet_mach);
}

TEST(jet_engine_below_reheat_has_thrust_but_no_flame) {
    const ew_plume_desc desc = get_plume_preset("afterburner");
    const ew_plume_conditions dry_thrust = make_conditions(0, 0.59);
    const ew_plume_conditions reheat = make_conditions(0, 0.7);
    assert_true(solve_flow(&desc, &dry_thrust).power == 0);
    assert_ge(solve_flow(&desc, &dry_thrust).report.jet_mach, 1.4);
    assert_ge(solve_flow(&desc, &reheat).power, 0.3);
}

TEST(derived_lengths_when_overridden_are_reported_as_given) {
    ew_plume_desc desc = get_plume_preset("methalox");
    desc.length = 12;
    desc.cell_length = 2;
    desc.disk_distance = 0.7;
    const ew_plume_conditions conditions = make_conditions(9000, 0.8);
    const ew_plume_report report = solve_flow(&desc, &conditions).report;
    assert_true(report.length == 12 && report.cell_length == 2 && report.disk_distance == 0.7);
}

TEST(propellant_richer_mixture_is_cooler_and_sootier) {
    ew_plume_desc nominal = ew_plume_desc_default();
    ew_plume_desc rich = nominal;
    ew_error error;
    assert_ok(ew_plume_desc_propellant(&nominal, EW_PROPELLANT_KEROLOX, EW_AUTO, &error));
    assert_ok(ew_plume_desc_propellant(&rich, EW_PROPELLANT_KEROLOX, 1.8, &error));
    assert_true(rich.chamber_temperature < nominal.chamber_temperature && rich.soot > nominal.soot);
}

TEST(propellant_solid_with_mixture_ratio_is_rejected) {
    ew_plume_desc desc = ew_plume_desc_default();
    ew_error error;
    assert_int_equal(ew_plume_desc_propellant(&desc, EW_PROPELLANT_SOLID, 2, &error),
                     EW_ERROR_INVALID);
    assert_contains(error.message, "solid has no mixture_ratio");
}

enum {
    SHAPE_VALUE_COUNT = sizeof(ew_plume_shape) / sizeof(float),
    SWEEP_STEP_COUNT = 200
};

typedef union shape_values {
    ew_plume_shape shape;
    float values[SHAPE_VALUE_COUNT];
} shape_values;

typedef struct sweep {
    ew_plume_desc desc;
    double altitude, throttle; /* a negative value marks the one that varies with `t` */
} sweep;

static ew_plume_conditions get_sweep_conditions(const sweep *path, double t) {
    return make_conditions(path->altitude < 0 ? 400e3 * t * t : path->altitude,
                           path->throttle < 0 ? t : path->throttle);
}

/* Returns the change of the shape between the sweep parameters `from` and `to`, weighted by the
 * flame's power so that invisible changes do not count. */
static double measure_shape_change(const sweep *path, double from, double to) {
    const ew_plume_conditions ends[] = {get_sweep_conditions(path, from),
                                        get_sweep_conditions(path, to)};
    const shape_values a = {compute_shape(&path->desc, &ends[0])};
    const shape_values b = {compute_shape(&path->desc, &ends[1])};
    const double powers[] = {solve_flow(&path->desc, &ends[0]).power,
                             solve_flow(&path->desc, &ends[1]).power};
    double max_change = 0;
    for (size_t i = 0; i < SHAPE_VALUE_COUNT; i++) {
        const double x = a.values[i];
        const double y = b.values[i];
        max_change = ew_max(max_change, fabs(x - y) / (fabs(x) + fabs(y) + 1));
    }
    return max_change * ew_min(powers[0], powers[1]) + fabs(powers[0] - powers[1]);
}

/* Bisects each step toward the half with the larger change. A continuous change shrinks to zero,
 * and a discontinuity does not. */
static void assert_continuous(const sweep *path) {
    for (int step = 0; step < SWEEP_STEP_COUNT; step++) {
        double from = (double)step / SWEEP_STEP_COUNT;
        double to = (step + 1.0) / SWEEP_STEP_COUNT;
        for (int i = 0; i < 40 && measure_shape_change(path, from, to) > 2e-3; i++) {
            const double middle = (from + to) / 2;
            *(measure_shape_change(path, from, middle) > measure_shape_change(path, middle, to)
                  ? &to
                  : &from) = middle;
        }
        if (!(measure_shape_change(path, from, to) <= 2e-3)) {
            const ew_plume_conditions conditions = get_sweep_conditions(path, from);
            fail_msg("the shape for exit_diameter %g m jumps by %g at throttle %g and %g Pa",
                     path->desc.exit_diameter, measure_shape_change(path, from, to),
                     conditions.throttle, conditions.pressure);
        }
    }
}

TEST(shape_over_altitude_and_throttle_is_continuous) {
    for (size_t i = 0; i < count_plume_presets(); i++) {
        const ew_plume_desc desc = get_plume_preset(ew_plume_preset_names()[i]);
        const sweep paths[] = {
            {desc, -1, 1}, {desc, -1, 0.7}, {desc, 0, -1}, {desc, 15e3, -1}, {desc, 300e3, -1}};
        for (size_t j = 0; j < EW_COUNT(paths); j++) {
            assert_continuous(&paths[j]);
        }
    }
}

TEST(shape_and_report_random_valid_parameters_are_finite) {
    for (uint32_t seed = 0; seed < 20000; seed++) {
        rng random = {seed};
        const ew_plume_desc desc = sample_plume_desc(&random);
        const ew_plume_conditions conditions = sample_plume_conditions(&random);
        const shape_values result = {compute_shape(&desc, &conditions)};
        for (size_t i = 0; i < SHAPE_VALUE_COUNT; i++) {
            if (!isfinite(result.values[i])) {
                fail_msg("seed %u: shape value %zu is %g, which is not finite", seed, i,
                         result.values[i]);
            }
        }
        const ew_plume_report report = solve_flow(&desc, &conditions).report;
        assert_true(isfinite(report.jet_speed + report.jet_diameter + report.cell_length +
                             report.core_length + report.disk_distance + report.length));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(presets_at_sea_level_match_engine_exit_pressure),
        cmocka_unit_test(presets_at_sea_level_match_published_mach_and_thrust),
        cmocka_unit_test(rocket_jet_with_altitude_goes_from_overexpanded_to_rarefied),
        cmocka_unit_test(rocket_with_airspeed_has_longer_cells_at_same_pressure),
        cmocka_unit_test(jet_engine_with_airspeed_gains_ram_pressure),
        cmocka_unit_test(jet_engine_below_reheat_has_thrust_but_no_flame),
        cmocka_unit_test(derived_lengths_when_overridden_are_reported_as_given),
        cmocka_unit_test(propellant_richer_mixture_is_cooler_and_sootier),
        cmocka_unit_test(propellant_solid_with_mixture_ratio_is_rejected),
        cmocka_unit_test(shape_over_altitude_and_throttle_is_continuous),
        cmocka_unit_test(shape_and_report_random_valid_parameters_are_finite),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
