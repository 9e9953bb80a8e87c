/* Tests of the clock's accounting, and of inputs that are independent of the frame rate. */
#include "support/check.h"
#include "support/test_host.h"

#define SECOND EW_TICKS_PER_SECOND

static void assert_clock_balanced(const ew_world *world) {
    const ew_clock clock = ew_world_clock(world);
    assert_true(clock.debt >= 0 && clock.dropped >= 0);
    assert_int_equal(clock.time,
                     clock.start + (ew_ticks)clock.steps * clock.step + clock.dropped + clock.debt);
}

static double get_throttle(const test_host *host, ew_plume plume) {
    ew_plume_report report;
    assert_ok(ew_plume_get_report(host->world, plume, &report));
    return report.throttle;
}

TEST(ticks_from_seconds_any_input_is_exact_or_minus_one) {
    assert_int_equal(ew_ticks_from_seconds(1.0 / 144), SECOND / 144);
    assert_int_equal(ew_ticks_from_seconds(3e9 + 0.5), 3000000000 * SECOND + SECOND / 2);
    assert_int_equal(ew_ticks_from_seconds(-1), -1);
    assert_int_equal(ew_ticks_from_seconds(NAN), -1);
    assert_int_equal(ew_ticks_from_seconds(1e300), -1);
}

/* Runs one second of fixed inputs and returns the image. A `frame_rate` of 0 gives irregular
 * frames. */
static test_image render_at_frame_rate(int frame_rate) {
    test_host host;
    test_host_open(&host);
    ew_pose pose = ew_pose_default();
    ew_body ship;
    assert_ok(ew_body_create(host.world, &pose, &ship));
    const ew_plume plume = test_host_add_plume(&host, ship);
    pose.position.y = 0.5;
    pose.velocity.x = -20;
    assert_ok(ew_body_move(host.world, ship, SECOND + SECOND / 50, &pose));
    assert_ok(ew_plume_throttle(host.world, plume, SECOND / 7, 0.2));
    assert_ok(ew_plume_throttle(host.world, plume, SECOND / 3, 1));
    for (ew_ticks time = 0; time < SECOND;) {
        time += frame_rate ? SECOND / frame_rate
                           : (ew_ticks)(ew_random(5, (uint32_t)time) * SECOND / 20) + 1;
        assert_ok(test_host_advance(&host, time < SECOND ? time : SECOND));
        assert_clock_balanced(host.world);
    }
    assert_int_equal(ew_world_clock(host.world).steps, 120);
    const test_image image = test_host_capture(&host);
    test_host_close(&host);
    return image;
}

TEST(world_any_frame_rate_renders_same_image) {
    const int rates[] = {30, 144, 0};
    test_image expected = render_at_frame_rate(60);
    assert_ge(image_sum_rgb(&expected), 10);
    for (size_t i = 0; i < EW_COUNT(rates); i++) {
        test_image image = render_at_frame_rate(rates[i]);
        assert_le(image_get_max_difference(&image, &expected), 0);
        image_free(&image);
    }
    image_free(&expected);
}

TEST(clock_after_stall_keeps_debt_only_for_listeners) {
    test_host host;
    test_host_open(&host);
    assert_ok(test_host_advance(&host, 2 * SECOND + 5));
    assert_int_equal(ew_world_clock(host.world).steps, 240);
    assert_clock_balanced(host.world);
    ew_collider_desc listener = ew_collider_desc_default(EW_COLLIDER_PLANE);
    listener.listen = EW_LISTEN_TOTALS;
    assert_ok(ew_collider_create(host.world, &listener, &(ew_collider){}));
    assert_ok(test_host_advance(&host, 3 * (ew_ticks)SECOND + 5));
    assert_int_equal(ew_world_clock(host.world).steps, 240 + 24);
    assert_clock_balanced(host.world);
    assert_ok(ew_world_drop_debt(host.world));
    assert_int_equal(ew_world_clock(host.world).dropped, 96 * (SECOND / 120));
    assert_int_equal(ew_world_clock(host.world).debt, 5);
    assert_clock_balanced(host.world);
    test_host_close(&host);
}

TEST(clock_paused_or_drawing_takes_no_step) {
    test_host host;
    test_host_open(&host);
    const ew_plume plume = test_host_add_plume(&host, (ew_body){});
    assert_ok(ew_plume_throttle(host.world, plume, 0, 0.7));
    assert_ok(test_host_advance(&host, SECOND / 10));
    test_image before = test_host_capture(&host);
    for (int i = 0; i < 100; i++) {
        assert_ok(test_host_advance(&host, SECOND / 10));
    }
    test_image after = test_host_capture(&host);
    assert_le(image_get_max_difference(&before, &after), 0);
    assert_int_equal(ew_world_clock(host.world).steps, 12);
    image_free(&before);
    image_free(&after);
    test_host_close(&host);
}

TEST(clock_earlier_time_requires_seek) {
    test_host host;
    test_host_open(&host);
    assert_ok(test_host_advance(&host, SECOND / 2));
    assert_int_equal(test_host_advance(&host, SECOND / 4), EW_ERROR_INVALID);
    assert_contains(ew_world_error(host.world), "ew_world_seek");
    assert_int_equal(ew_world_clock(host.world).time, SECOND / 2);
    assert_ok(ew_world_seek(host.world, SECOND / 4));
    assert_ok(test_host_advance(&host, SECOND / 3));
    assert_clock_balanced(host.world);
    test_host_close(&host);
}

TEST(throttle_step_input_lags_by_response_time) {
    test_host host;
    test_host_open(&host);
    const ew_plume plume = test_host_add_plume(&host, (ew_body){});
    ew_plume_desc desc;
    assert_ok(ew_plume_get_desc(host.world, plume, &desc));
    assert_ok(ew_plume_throttle(host.world, plume, SECOND, 0));
    assert_ok(test_host_advance(&host, SECOND));
    assert_near(get_throttle(&host, plume), 1, 0);
    assert_ok(test_host_advance(&host, SECOND + ew_ticks_from_seconds(desc.response)));
    assert_relative(get_throttle(&host, plume), exp(-1), 1e-9);
    assert_ok(test_host_advance(&host, SECOND + ew_world_memory(host.world)));
    assert_near(get_throttle(&host, plume), 0, 0);
    test_host_close(&host);
}

/* Hermite interpolation is exact for constant acceleration. */
TEST(body_between_samples_has_interpolated_pose) {
    test_image images[2];
    for (int is_interpolated = 0; is_interpolated < 2; is_interpolated++) {
        test_host host;
        test_host_open(&host);
        ew_pose pose = ew_pose_default();
        ew_body ship;
        assert_ok(ew_body_create(host.world, &pose, &ship));
        test_host_add_plume(&host, ship);
        const double time = is_interpolated ? 0.5 : 0.25;
        pose.position.y = 8 * time * time;
        pose.velocity.y = 16 * time;
        assert_ok(ew_body_move(host.world, ship, ew_ticks_from_seconds(time), &pose));
        assert_ok(test_host_advance(&host, SECOND / 4));
        images[is_interpolated] = test_host_capture(&host);
        test_host_close(&host);
    }
    assert_ge(image_sum_rgb(&images[0]), 10);
    assert_le(image_get_max_difference(&images[0], &images[1]), 1e-3);
    image_free(&images[0]);
    image_free(&images[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_from_seconds_any_input_is_exact_or_minus_one),
        cmocka_unit_test(world_any_frame_rate_renders_same_image),
        cmocka_unit_test(clock_after_stall_keeps_debt_only_for_listeners),
        cmocka_unit_test(clock_paused_or_drawing_takes_no_step),
        cmocka_unit_test(clock_earlier_time_requires_seek),
        cmocka_unit_test(throttle_step_input_lags_by_response_time),
        cmocka_unit_test(body_between_samples_has_interpolated_pose),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
