/* Uses the test-only effect type through the generic calls. tests/cli/beacon_cli.test.mjs uses it
 * from a scene file. */
#include "support/check.h"
#include "support/test_host.h"

/* Returns a red beacon on a new body. */
static ew_effect add_beacon(test_host *host, ew_vec3 position, ew_body *body) {
    assert_ok(ew_body_create(host->world, &(ew_pose){position, .rotation.w = 1}, body));
    return add_effect(host->world, "beacon", "red", *body);
}

TEST(beacon_created_by_generic_calls_draws_and_reports_its_parameters) {
    test_host host;
    ew_body body;
    test_host_open(&host);
    const ew_effect beacon = add_beacon(&host, (ew_vec3){3, 0, 0}, &body);
    assert_ok(test_host_advance(&host, 0));
    test_image large = test_host_capture(&host);
    assert_near(image_get_pixel(&large, large.width / 2, large.height / 2)[0], 1, 0.02);
    assert_le(image_sum_channel(&large, 1), 0);

    ew_effect_report report;
    set_number(host.world, beacon, "radius", 0.5);
    assert_ok(ew_effect_get_report(host.world, beacon, &report));
    assert_near(report.values[0], 1, 0);
    test_image small = test_host_capture(&host);
    assert_relative(image_sum_rgb(&small), image_sum_rgb(&large) / 4, 0.03);

    assert_ok(ew_body_destroy(host.world, body));
    assert_int_equal(ew_effect_destroy(host.world, beacon), EW_ERROR_STALE);
    test_image empty = test_host_capture(&host);
    assert_le(image_sum_rgb(&empty), 0);
    image_free(&large);
    image_free(&small);
    image_free(&empty);
    test_host_close(&host);
    assert_int_equal(host.allocations.live_count, 0);
}

static double capture_red_sum(test_host *host) {
    assert_ok(test_host_advance(host, 0));
    test_image image = test_host_capture(host);
    const double sum = image_sum_channel(&image, 0);
    image_free(&image);
    return sum;
}

/* The beacons are in front, so that nothing attenuates them. */
TEST(beacons_with_builtin_volume_types_add_their_radiance) {
    test_host host;
    ew_body bodies[2];
    test_host_open(&host);
    host.view.quality = EW_QUALITY_REFERENCE;
    add_beacon(&host, (ew_vec3){2, 0, 3}, &bodies[0]);
    add_beacon(&host, (ew_vec3){4, 0, 3}, &bodies[1]);
    const double beacon_sum = capture_red_sum(&host);
    test_host_add_plume(&host, (ew_body){});
    set_number(host.world, add_effect(host.world, "reentry", nullptr, (ew_body){}), "heat_flux",
               1e6);
    const double total = capture_red_sum(&host);
    assert_ok(ew_body_destroy(host.world, bodies[0]));
    assert_ok(ew_body_destroy(host.world, bodies[1]));
    assert_ge(beacon_sum, 100);
    assert_relative(total - capture_red_sum(&host), beacon_sum, 0.01);
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(beacon_created_by_generic_calls_draws_and_reports_its_parameters),
        cmocka_unit_test(beacons_with_builtin_volume_types_add_their_radiance),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
