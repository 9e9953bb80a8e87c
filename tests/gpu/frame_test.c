/* Tests of a published frame's lifetime, its views and its cost. */
#include "support/check.h"
#include "support/random_input.h"
#include "support/test_host.h"

#define SECOND EW_TICKS_PER_SECOND

static int set_up_host(void **state) {
    static test_host host;
    test_host_open(&host);
    *state = &host;
    return test_host_advance(&host, 0);
}

static int tear_down_host(void **state) {
    test_host *host = *state;
    test_host_close(host);
    return host->allocations.live_count == 0 ? 0 : -1;
}

static void assert_images_match(test_image a, test_image b, double tolerance) {
    assert_ge(image_sum_rgb(&a), 10);
    assert_le(image_get_max_difference(&a, &b), tolerance);
    image_free(&a);
    image_free(&b);
}

static ew_frame_record record_one_frame(test_host *host) {
    ew_frame frame;
    ew_frame_record record;
    assert_ok(ew_world_publish(host->world, &frame));
    test_image image = test_host_draw(host, frame);
    image_free(&image);
    assert_ok(ew_frame_get_record(host->world, frame, &record));
    assert_ok(ew_frame_release(host->world, frame));
    return record;
}

TEST(retained_frame_after_world_changes_draws_same_image) {
    test_host *host = *state;
    const ew_plume plume = test_host_add_plume(host, (ew_body){});
    ew_frame retained;
    assert_ok(ew_world_publish(host->world, &retained));
    const test_image before = test_host_draw(host, retained);

    const ew_plume_desc other = get_plume_preset("kerolox");
    assert_ok(ew_plume_set_desc(host->world, plume, &other));
    assert_ok(test_host_advance(host, SECOND));
    test_image later = test_host_capture(host);
    assert_ge(image_get_max_difference(&before, &later), 1);
    image_free(&later);
    assert_ok(ew_plume_destroy(host->world, plume));
    assert_images_match(before, test_host_draw(host, retained), 0);
}

/* Uploads reach the queue before the encoder's commands do, so two views must not share an upload
 * range. */
TEST(views_in_one_submit_with_one_aborted_stay_independent) {
    test_host *host = *state;
    test_host other;
    test_host_open_view(&other);
    other.view.camera = ew_camera_look_at((ew_vec3){9, 1, 3}, (ew_vec3){}, 30, 2, 0.1, 100);
    test_host_add_plume(host, (ew_body){});
    const test_image expected = test_host_capture(host);

    ew_frame frame;
    assert_ok(ew_world_publish(host->world, &frame));
    WGPUCommandEncoder submitted = host_device_create_encoder(get_test_device());
    WGPUCommandEncoder discarded = host_device_create_encoder(get_test_device());
    test_host_clear_view(submitted, &host->view, 1);
    test_host_clear_view(submitted, &other.view, 1);
    assert_ok(ew_frame_draw(host->world, frame, discarded, &other.view));
    assert_ok(ew_frame_draw(host->world, frame, submitted, &host->view));
    assert_ok(ew_frame_draw(host->world, frame, submitted, &other.view));
    wgpuCommandEncoderRelease(discarded);
    assert_ok(ew_frame_abort_view(host->world, frame, 0));
    submit_and_wait(submitted);

    ew_frame_record record;
    assert_ok(ew_frame_get_record(host->world, frame, &record));
    assert_int_equal(record.view_count, 3);
    assert_int_equal(record.views[0].outcome, EW_VIEW_ABORTED);
    assert_int_equal(record.views[1].outcome, EW_VIEW_DRAWN);
    assert_images_match(expected, image_read(get_test_device(), host->view.color), 0);
    test_host_close(&other);
}

TEST(frame_over_limit_or_released_twice_is_rejected) {
    test_host *host = *state;
    ew_frame frames[EW_MAX_FRAMES + 1];
    for (size_t i = 0; i < EW_MAX_FRAMES; i++) {
        assert_ok(ew_world_publish(host->world, &frames[i]));
    }
    assert_int_equal(ew_world_publish(host->world, &frames[EW_MAX_FRAMES]), EW_ERROR_LIMIT);
    assert_contains(ew_world_error(host->world), "ew_frame_release");
    assert_ok(ew_frame_release(host->world, frames[3]));
    assert_ok(ew_world_publish(host->world, &frames[EW_MAX_FRAMES]));
    assert_int_equal(ew_frame_release(host->world, frames[3]), EW_ERROR_STALE);
}

TEST(steady_frame_makes_no_allocation_or_shape_upload) {
    test_host *host = *state;
    test_host_add_plume(host, (ew_body){});
    const uint64_t first_upload_bytes = record_one_frame(host).uploaded_bytes;
    const long call_count = host->allocations.call_count;
    for (ew_ticks frame = 1; frame < 20; frame++) {
        assert_ok(test_host_advance(host, frame * SECOND / 60));
        assert_int_equal(record_one_frame(host).uploaded_bytes,
                         first_upload_bytes - sizeof(ew_plume_shape));
    }
    assert_int_equal(host->allocations.call_count, call_count);
}

TEST(pass_count_hundred_plumes_equals_one_plume) {
    test_host *host = *state;
    test_host_add_plume(host, (ew_body){});
    const ew_view_record one = record_one_frame(host).views[0];
    for (int i = 0; i < 99; i++) {
        test_host_add_plume(host, (ew_body){});
    }
    const ew_view_record many = record_one_frame(host).views[0];
    assert_int_equal(many.plumes, 100);
    assert_int_equal(many.dispatches, one.dispatches);
    assert_int_equal(many.draws, one.draws);
}

TEST(plumes_at_zero_throttle_record_no_pass_or_upload) {
    test_host *host = *state;
    ew_plume_desc desc = get_plume_preset("kerolox");
    desc.throttle = 0;
    for (int i = 0; i < 1000; i++) {
        ew_plume plume;
        assert_ok(ew_plume_create(host->world, &desc, &plume));
    }
    const ew_frame_record record = record_one_frame(host);
    assert_int_equal(record.views[0].outcome, EW_VIEW_EMPTY);
    assert_int_equal(record.views[0].dispatches + record.views[0].draws + record.uploaded_bytes, 0);
}

TEST(view_reversed_depth_matches_standard_depth) {
    test_host *host = *state;
    test_host_add_plume(host, (ew_body){});
    const float *standard = host->view.camera.projection;
    const float wall_depth = standard[14] / 12 - standard[10];
    ew_frame frame;
    assert_ok(ew_world_publish(host->world, &frame));
    test_image unoccluded = test_host_draw(host, frame);
    test_image occluded[2];
    for (int reversed = 0; reversed < 2; reversed++) {
        ew_view view = host->view;
        view.camera.projection[10] = reversed ? -1 - standard[10] : standard[10];
        view.camera.projection[14] = reversed ? -standard[14] : standard[14];
        WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
        test_host_clear_view(encoder, &view, reversed ? 1 - wall_depth : wall_depth);
        assert_ok(ew_frame_draw(host->world, frame, encoder, &view));
        submit_and_wait(encoder);
        occluded[reversed] = image_read(get_test_device(), view.color);
    }
    assert_near(image_sum_rgb(&occluded[0]) / image_sum_rgb(&unoccluded), 0.5, 0.1);
    assert_images_match(occluded[0], occluded[1], 0.01);
    image_free(&unoccluded);
}

TEST(view_invalid_is_rejected_by_name) {
    test_host *host = *state;
    WGPUTexture small_depth = test_host_create_texture(8, 8, WGPUTextureFormat_Depth32Float, 1);
    const char *expected_messages[] = {"view.color", "view.depth", "depth format", "camera",
                                       "quality"};
    ew_view views[] = {host->view, host->view, host->view, host->view, host->view};
    views[0].color = nullptr;
    views[1].depth = small_depth;
    views[2].depth = host->view.color;
    views[3].camera.projection[0] = NAN;
    memset(&views[4].quality, 1, sizeof views[4].quality);
    for (size_t i = 0; i < EW_COUNT(views); i++) {
        assert_int_equal(ew_world_prepare(host->world, &views[i]), EW_ERROR_INVALID);
        assert_contains(ew_world_error(host->world), expected_messages[i]);
    }
    wgpuTextureRelease(small_depth);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(retained_frame_after_world_changes_draws_same_image,
                                        set_up_host, tear_down_host),
        cmocka_unit_test_setup_teardown(views_in_one_submit_with_one_aborted_stay_independent,
                                        set_up_host, tear_down_host),
        cmocka_unit_test_setup_teardown(frame_over_limit_or_released_twice_is_rejected, set_up_host,
                                        tear_down_host),
        cmocka_unit_test_setup_teardown(steady_frame_makes_no_allocation_or_shape_upload,
                                        set_up_host, tear_down_host),
        cmocka_unit_test_setup_teardown(pass_count_hundred_plumes_equals_one_plume, set_up_host,
                                        tear_down_host),
        cmocka_unit_test_setup_teardown(plumes_at_zero_throttle_record_no_pass_or_upload,
                                        set_up_host, tear_down_host),
        cmocka_unit_test_setup_teardown(view_reversed_depth_matches_standard_depth, set_up_host,
                                        tear_down_host),
        cmocka_unit_test_setup_teardown(view_invalid_is_rejected_by_name, set_up_host,
                                        tear_down_host),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
