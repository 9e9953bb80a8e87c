/* Tests of object creation and destruction, and of their failure paths. */
#include "gpu/pipeline_memo.h"
#include "support/check.h"
#include "support/cube.h"
#include "support/random_input.h"
#include "support/test_host.h"

#include <stdio.h>

TEST(stale_handle_with_reused_slot_is_rejected) {
    test_host host;
    test_host_open(&host);
    const ew_pose pose = ew_pose_default();
    ew_body ship;
    ew_body next;
    ew_plume_report report;
    assert_ok(ew_body_create(host.world, &pose, &ship));
    const ew_plume plume = test_host_add_plume(&host, ship);
    assert_ok(ew_body_destroy(host.world, ship));
    assert_ok(ew_body_create(host.world, &pose, &next));
    assert_int_equal(test_host_add_plume(&host, next).index, plume.index);

    assert_int_equal(ew_plume_get_report(host.world, plume, &report), EW_ERROR_STALE);
    assert_int_equal(ew_plume_throttle(host.world, (ew_plume){7000, 1}, 0, 1), EW_ERROR_STALE);
    assert_int_equal(ew_plume_destroy(host.world, (ew_plume){}), EW_ERROR_STALE);
    assert_int_equal(ew_body_move(host.world, ship, 0, &pose), EW_ERROR_STALE);
    ew_plume_desc orphan = ew_plume_desc_default();
    orphan.parent = ship;
    assert_int_equal(ew_plume_create(host.world, &orphan, &(ew_plume){}), EW_ERROR_STALE);
    test_host_close(&host);
}

TEST(plume_parameter_invalid_is_rejected_by_name_without_change) {
    test_host host;
    test_host_open(&host);
    const ew_plume plume = test_host_add_plume(&host, (ew_body){});
    ew_plume_desc valid;
    assert_ok(ew_plume_get_desc(host.world, plume, &valid));
    const ew_field_table *table = ew_plume_fields();
    for (size_t i = 0; i < table->count; i++) {
        const ew_field *field = &table->fields[i];
        const bool holds_doubles =
            field->type != EW_FIELD_INTEGER && field->type != EW_FIELD_SWITCH;
        const double values[] = {NAN, INFINITY, 2 * field->max, field->min - fabs(field->min) - 2};
        for (size_t j = 0; holds_doubles && j < EW_COUNT(values); j++) {
            ew_plume_desc desc = valid;
            double actual[3];
            double expected[3];
            memcpy((char *)&desc + field->offset, &values[j], sizeof values[j]);
            assert_int_equal(ew_plume_set_desc(host.world, plume, &desc), EW_ERROR_INVALID);
            assert_contains(ew_world_error(host.world), field->name);
            assert_ok(ew_plume_get_desc(host.world, plume, &desc));
            ew_field_get(field, &desc, actual);
            ew_field_get(field, &valid, expected);
            assert_near(actual[0], expected[0], 0);
        }
    }
    test_host_close(&host);
}

static void store_message(void *logged, const char *message) {
    ew_error_write(logged, "%s", message);
}

TEST(error_message_names_value_and_range_and_is_logged) {
    ew_error logged = {};
    ew_world *world = nullptr;
    ew_world_desc desc = ew_world_desc_default(get_test_device()->handle);
    desc.log = (ew_log){store_message, &logged};
    assert_ok(ew_world_create(&desc, &world, nullptr));
    ew_plume_desc plume = ew_plume_desc_default();
    plume.throttle = 1.5;
    assert_int_equal(ew_plume_create(world, &plume, &(ew_plume){}), EW_ERROR_INVALID);
    assert_string_equal(logged.message, "throttle is 1.5; it must be from 0 to 1");
    assert_string_equal(logged.message, ew_world_error(world));
    assert_int_equal(ew_plume_create(world, nullptr, &(ew_plume){}), EW_ERROR_INVALID);
    assert_int_equal(ew_body_create(world, &(ew_pose){}, &(ew_body){}), EW_ERROR_INVALID);
    assert_contains(logged.message, "rotation");
    ew_world_destroy(world);
}

TEST(body_with_own_air_overrides_world_air) {
    test_host host;
    test_host_open(&host);
    const ew_pose pose = ew_pose_default();
    const ew_air thin_air = ew_air_standard(11e3);
    ew_body high;
    assert_ok(ew_body_create(host.world, &pose, &high));
    const ew_plume plume = test_host_add_plume(&host, high);
    ew_plume_report with_override;
    ew_plume_report without_override;
    assert_ok(ew_body_set_air(host.world, high, &thin_air));
    assert_ok(ew_plume_get_report(host.world, plume, &with_override));
    assert_ok(ew_body_set_air(host.world, high, nullptr));
    assert_ok(ew_plume_get_report(host.world, plume, &without_override));
    assert_relative(with_override.exit_pressure / without_override.exit_pressure,
                    thin_air.pressure / 101325, 1e-9);
    test_host_close(&host);
}

static void store_device(WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView, void *result,
                         void *) {
    *(WGPUDevice *)result = device;
}

static void store_adapter(WGPURequestAdapterStatus, WGPUAdapter adapter, WGPUStringView,
                          void *result, void *) {
    *(WGPUAdapter *)result = adapter;
}

TEST(world_missing_or_limited_device_is_rejected_by_name) {
    ew_world *world = nullptr;
    ew_error error;
    ew_world_desc desc = ew_world_desc_default(nullptr);
    assert_int_equal(ew_world_create(&desc, &world, &error), EW_ERROR_DEVICE);
    assert_contains(error.message, "device");

    WGPUAdapter adapter = nullptr;
    WGPULimits limits = {};
    wgpuDeviceGetLimits(get_test_device()->handle, &limits);
    limits.maxStorageBuffersPerShaderStage = 1;
    wgpuInstanceRequestAdapter(
        get_test_device()->instance,
        &(WGPURequestAdapterOptions){.featureLevel = WGPUFeatureLevel_Core},
        (WGPURequestAdapterCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                         .callback = store_adapter,
                                         .userdata1 = (void *)&adapter});
    wgpuAdapterRequestDevice(
        adapter, &(WGPUDeviceDescriptor){.requiredLimits = &limits},
        (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                        .callback = store_device,
                                        .userdata1 = (void *)&desc.device});
    assert_int_equal(ew_world_create(&desc, &world, &error), EW_ERROR_DEVICE);
    assert_contains(error.message, "maxStorageBuffersPerShaderStage is 1");
    assert_null(world);
    wgpuDeviceRelease(desc.device);
    wgpuAdapterRelease(adapter);
}

/* Creates a world with every effect type and draws one frame. Returns at the first failure. */
static ew_result create_and_draw(test_host *host, WGPUCommandEncoder encoder) {
    const ew_pose pose = ew_pose_default();
    ew_plume_desc engine = get_plume_preset("afterburner");
    ew_world_desc desc = ew_world_desc_default(get_test_device()->handle);
    ew_plume plume;
    ew_frame frame;
    desc.allocator = make_tracking_allocator(&host->allocations);
    EW_TRY(ew_world_create(&desc, &host->world, nullptr));
    EW_TRY(ew_body_create(host->world, &pose, &engine.parent));
    EW_TRY(ew_plume_create(host->world, &engine, &plume));
    ew_emitter_desc sparks;
    ew_emitter emitter;
    EW_TRY(ew_emitter_desc_preset(&sparks, "sparks", nullptr));
    sparks.layers[0].simulation = EW_SIMULATION_RECURRENT;
    EW_TRY(ew_emitter_create(host->world, &sparks, &emitter));
    ew_trail_desc smoke = ew_trail_desc_default();
    smoke.lit = true;
    EW_TRY(ew_trail_create(host->world, &smoke, &(ew_trail){}));
    const ew_mesh_desc cube = get_cube_mesh();
    ew_reentry_desc plasma = ew_reentry_desc_default();
    ew_part part = ew_part_default((ew_hull){});
    plasma.heat_flux = 1e6;
    EW_TRY(ew_hull_create(host->world, &cube, &part.hull));
    EW_TRY(ew_reentry_create(host->world, &plasma, &part, 1, &(ew_reentry){}));
    EW_TRY(ew_world_advance(host->world, encoder, EW_TICKS_PER_SECOND / 50));
    EW_TRY(ew_world_publish(host->world, &frame));
    return ew_frame_draw(host->world, frame, encoder, &host->view);
}

TEST(world_any_allocation_failure_leaks_nothing) {
    ew_result result = EW_ERROR_MEMORY;
    long failing_call = 0;
    begin_pipeline_memo();
    while (result == EW_ERROR_MEMORY) {
        test_host host;
        test_host_open_view(&host);
        host.allocations.failing_call = ++failing_call;
        WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
        result = create_and_draw(&host, encoder);
        submit_and_wait(encoder);
        test_host_close(&host);
        assert_int_equal(host.allocations.live_count, 0);
        assert_int_equal(result == EW_OK, host.allocations.call_count < failing_call);
    }
    end_pipeline_memo();
    assert_ok(result);
    assert_ge((double)failing_call, 10);
}

/* This test must run last, because it destroys the shared device. */
TEST(world_after_device_loss_closes_without_hang_or_leak) {
    test_host host;
    test_host_open(&host);
    test_host_add_plume(&host, (ew_body){});
    assert_ok(test_host_advance(&host, 0));
    ew_frame frame;
    assert_ok(ew_world_publish(host.world, &frame));
    test_image image = test_host_draw(&host, frame);
    image_free(&image);
    wgpuDeviceDestroy(get_test_device()->handle);
    test_host_close(&host);
    assert_int_equal(host.allocations.live_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stale_handle_with_reused_slot_is_rejected),
        cmocka_unit_test(plume_parameter_invalid_is_rejected_by_name_without_change),
        cmocka_unit_test(error_message_names_value_and_range_and_is_logged),
        cmocka_unit_test(body_with_own_air_overrides_world_air),
        cmocka_unit_test(world_missing_or_limited_device_is_rejected_by_name),
        cmocka_unit_test(world_any_allocation_failure_leaks_nothing),
        cmocka_unit_test(world_after_device_loss_closes_without_hang_or_leak),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
