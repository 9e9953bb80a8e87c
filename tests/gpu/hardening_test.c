/* Tests of invalid arguments to every call, of long runs and of concurrent worlds. */
#include "support/check.h"
#include "support/cube.h"
#include "support/test_host.h"

#include <pthread.h>

static constexpr ew_ticks FRAME_DURATION = EW_TICKS_PER_SECOND / 60;

/* One object of every type, with its desc. */
typedef struct object_set {
    ew_body body;
    ew_plume plume;
    ew_emitter emitter;
    ew_trail trail;
    ew_hull hull;
    ew_reentry reentry;
    ew_surface surface;
    ew_collider collider;

    ew_plume_desc plume_desc;
    ew_emitter_desc emitter_desc;
    ew_trail_desc trail_desc;
    ew_reentry_desc reentry_desc;
    ew_part part;
    ew_collider_desc collider_desc;
} object_set;

/* Creates the objects. The hull is created once and reused by later calls. */
static ew_result create_objects(ew_world *world, object_set *objects) {
    const ew_pose pose = {.velocity = {9, 0, 0}, .rotation.w = 1};
    const ew_surface_desc shape = {get_cube_mesh()};
    EW_TRY(ew_body_create(world, &pose, &objects->body));
    EW_TRY(objects->hull.generation ? EW_OK : ew_hull_create(world, &shape.mesh, &objects->hull));
    EW_TRY(ew_surface_create(world, &shape, &objects->surface));
    objects->plume_desc = ew_plume_desc_default();
    objects->emitter_desc = ew_emitter_desc_default();
    objects->trail_desc = ew_trail_desc_default();
    objects->reentry_desc = ew_reentry_desc_default();
    objects->part = ew_part_default(objects->hull);
    objects->collider_desc = ew_collider_desc_default(EW_COLLIDER_SURFACE);
    objects->plume_desc.parent = objects->emitter_desc.parent = objects->trail_desc.parent =
        objects->reentry_desc.parent = objects->collider_desc.parent = objects->body;
    objects->emitter_desc.layers[0].rate = 200;
    objects->reentry_desc.heat_flux = 1e6;
    objects->collider_desc.surface = objects->surface;
    EW_TRY(ew_plume_create(world, &objects->plume_desc, &objects->plume));
    EW_TRY(ew_emitter_create(world, &objects->emitter_desc, &objects->emitter));
    EW_TRY(ew_trail_create(world, &objects->trail_desc, &objects->trail));
    EW_TRY(ew_reentry_create(world, &objects->reentry_desc, &objects->part, 1, &objects->reentry));
    return ew_collider_create(world, &objects->collider_desc, &objects->collider);
}

static ew_result destroy_objects(ew_world *world, const object_set *objects) {
    EW_TRY(ew_surface_destroy(world, objects->surface));
    return ew_body_destroy(world, objects->body);
}

static void ignore_particle(void *, const ew_particle *) {
}

#define assert_stale(call) assert_int_equal(call, EW_ERROR_STALE)

TEST(every_call_stale_handle_is_rejected) {
    test_host host;
    test_host_open(&host);
    ew_world *world = host.world;
    object_set old = {};
    object_set new = {};
    ew_frame frame;
    assert_ok(create_objects(world, &old));
    assert_ok(test_host_advance(&host, 0));
    assert_ok(ew_world_publish(world, &frame));
    assert_ok(ew_frame_release(world, frame));
    assert_ok(destroy_objects(world, &old));
    assert_ok(ew_hull_destroy(world, old.hull));
    assert_ok(create_objects(world, &new));
    assert_ok(ew_world_publish(world, &(ew_frame){}));

    const ew_pose pose = ew_pose_default();
    const ew_event event = ew_event_default(0, (ew_vec3){});
    ew_support_query query = ew_support_query_default(0, (ew_vec3){});
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    ew_frame_record record;
    WGPUBuffer readback_buffer = wgpuDeviceCreateBuffer(
        get_test_device()->handle,
        &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_Storage, .size = EW_CENSUS_PART_SIZE});
    query.ignored = old.body;
    assert_stale(ew_body_destroy(world, old.body));
    assert_stale(ew_body_move(world, old.body, 0, &pose));
    assert_stale(ew_body_teleport(world, old.body, 0, &pose));
    assert_stale(ew_body_set_air(world, old.body, nullptr));
    assert_stale(ew_world_find_support(world, &query, &(ew_support){}));
    assert_stale(ew_plume_create(world, &old.plume_desc, &(ew_plume){}));
    assert_stale(ew_plume_destroy(world, old.plume));
    assert_stale(ew_plume_throttle(world, old.plume, 0, 1));
    assert_stale(ew_plume_get_desc(world, old.plume, &new.plume_desc));
    assert_stale(ew_plume_set_desc(world, old.plume, &new.plume_desc));
    assert_stale(ew_plume_set_desc(world, new.plume, &old.plume_desc));
    assert_stale(ew_plume_get_report(world, old.plume, &(ew_plume_report){}));
    assert_stale(ew_emitter_create(world, &old.emitter_desc, &(ew_emitter){}));
    assert_stale(ew_emitter_destroy(world, old.emitter));
    assert_stale(ew_emitter_get_desc(world, old.emitter, &new.emitter_desc));
    assert_stale(ew_emitter_set_desc(world, old.emitter, &new.emitter_desc));
    assert_stale(ew_emitter_set_desc(world, new.emitter, &old.emitter_desc));
    assert_stale(ew_emitter_set_births(world, old.emitter, 0, 1));
    assert_stale(ew_emitter_fire(world, old.emitter, &event));
    assert_stale(ew_emitter_get_report(world, old.emitter, &(ew_emitter_report){}));
    assert_stale(ew_world_deliver(world, 1, &(ew_blast){.emitter = old.emitter, .radius = 1}, 1));
    assert_stale(ew_trail_create(world, &old.trail_desc, &(ew_trail){}));
    assert_stale(ew_trail_destroy(world, old.trail));
    assert_stale(ew_trail_get_desc(world, old.trail, &new.trail_desc));
    assert_stale(ew_trail_set_desc(world, old.trail, &new.trail_desc));
    assert_stale(ew_trail_set_desc(world, new.trail, &old.trail_desc));
    assert_stale(ew_trail_get_report(world, old.trail, &(ew_trail_report){}));
    assert_stale(ew_hull_destroy(world, old.hull));
    assert_stale(ew_reentry_create(world, &old.reentry_desc, &new.part, 1, &(ew_reentry){}));
    assert_stale(ew_reentry_create(world, &new.reentry_desc, &old.part, 1, &(ew_reentry){}));
    assert_stale(ew_reentry_destroy(world, old.reentry));
    assert_stale(ew_reentry_get_desc(world, old.reentry, &new.reentry_desc));
    assert_stale(ew_reentry_set_desc(world, old.reentry, &new.reentry_desc));
    assert_stale(ew_reentry_set_parts(world, old.reentry, &new.part, 1));
    assert_stale(ew_reentry_set_parts(world, new.reentry, &old.part, 1));
    assert_stale(ew_reentry_get_report(world, old.reentry, &(ew_reentry_report){}));
    assert_stale(ew_surface_destroy(world, old.surface));
    assert_stale(ew_collider_create(world, &old.collider_desc, &(ew_collider){}));
    assert_stale(ew_collider_destroy(world, old.collider));
    assert_stale(ew_collider_set_desc(world, old.collider, &new.collider_desc));
    assert_stale(ew_collider_get_report(world, old.collider, &(ew_collider_report){}));
    assert_stale(ew_frame_draw(world, frame, encoder, &host.view));
    assert_stale(ew_frame_draw_opaque(world, frame, encoder, &host.view));
    assert_stale(ew_frame_get_lights(world, frame, &(ew_light){}, 1, &(uint32_t){}));
    assert_stale(ew_frame_get_record(world, frame, &record));
    assert_stale(ew_frame_abort_view(world, frame, 0));
    assert_stale(ew_frame_record_census(world, frame, 0, encoder, readback_buffer, &(size_t){}));
    assert_stale(ew_frame_read_census(world, frame, 0, "", ignore_particle, nullptr));
    assert_stale(ew_frame_release(world, frame));
    assert_int_equal(ew_frame_census_parts(world, frame), 0);
    wgpuBufferRelease(readback_buffer);
    submit_and_wait(encoder);
    test_host_close(&host);
}

/* Sets each `type` value in the `size` bytes at `address` to NaN, +inf and -inf in turn, and
 * asserts that `call` rejects it. */
#define assert_non_finite_rejected(type, address, size, call)                          \
    for (size_t i_ = 0; i_ < 3 * (size) / sizeof(type); i_++) {                        \
        typeof(type) *number_ = (type *)(address) + i_ / 3;                            \
        const type saved_ = *number_;                                                  \
        *number_ = (const type[]){NAN, INFINITY, -INFINITY}[i_ % 3];                   \
        if ((call) != EW_ERROR_INVALID) {                                              \
            fail_msg("%s accepted %f at %s + %zu", #call, *number_, #address, i_ / 3); \
        }                                                                              \
        *number_ = saved_;                                                             \
    }
#define assert_doubles_checked(value, call) \
    assert_non_finite_rejected(double, &(value), sizeof(value), call)

/* Applies assert_non_finite_rejected to every floating-point field of `table` in `desc`. */
#define assert_fields_checked(table, desc, call)                                              \
    for (const ew_field *f_ = (table)->fields; f_ < (table)->fields + (table)->count; f_++) { \
        const bool is_real_ = f_->type <= EW_FIELD_COLOR || f_->type >= EW_FIELD_RANGE;       \
        assert_non_finite_rejected(double, (char *)&(desc) + f_->offset,                      \
                                   is_real_ * ew_field_width(f_) * sizeof(double), call)      \
    }

static void inject_non_finite_effects(ew_world *world, object_set *objects) {
    assert_fields_checked(ew_plume_fields(), objects->plume_desc,
                          ew_plume_create(world, &objects->plume_desc, &(ew_plume){}));
    assert_fields_checked(ew_plume_fields(), objects->plume_desc,
                          ew_plume_set_desc(world, objects->plume, &objects->plume_desc));
    assert_fields_checked(ew_emitter_fields(), objects->emitter_desc,
                          ew_emitter_create(world, &objects->emitter_desc, &(ew_emitter){}));
    assert_fields_checked(ew_layer_fields(), objects->emitter_desc.layers[0],
                          ew_emitter_create(world, &objects->emitter_desc, &(ew_emitter){}));
    assert_fields_checked(ew_layer_fields(), objects->emitter_desc.layers[0],
                          ew_emitter_set_desc(world, objects->emitter, &objects->emitter_desc));
    assert_fields_checked(ew_trail_fields(), objects->trail_desc,
                          ew_trail_create(world, &objects->trail_desc, &(ew_trail){}));
    assert_fields_checked(ew_trail_fields(), objects->trail_desc,
                          ew_trail_set_desc(world, objects->trail, &objects->trail_desc));
    assert_fields_checked(
        ew_reentry_fields(), objects->reentry_desc,
        ew_reentry_create(world, &objects->reentry_desc, &objects->part, 1, &(ew_reentry){}));
    assert_fields_checked(ew_reentry_fields(), objects->reentry_desc,
                          ew_reentry_set_desc(world, objects->reentry, &objects->reentry_desc));
    assert_non_finite_rejected(double, &objects->part.position, 8 * sizeof(double),
                               ew_reentry_set_parts(world, objects->reentry, &objects->part, 1));
    ew_event event = ew_event_default(0, (ew_vec3){});
    double number = 1;
    assert_non_finite_rejected(double, &event.position, 3 * sizeof(ew_vec3),
                               ew_emitter_fire(world, objects->emitter, &event));
    assert_non_finite_rejected(double, &event.count, 2 * sizeof(double),
                               ew_emitter_fire(world, objects->emitter, &event));
    assert_doubles_checked(number, ew_plume_throttle(world, objects->plume, 0, number));
    assert_doubles_checked(number, ew_emitter_set_births(world, objects->emitter, 0, number));
    assert_doubles_checked(
        number,
        ew_plume_desc_propellant(&objects->plume_desc, EW_PROPELLANT_KEROLOX, number, nullptr));
}

static void inject_non_finite_environment(ew_world *world, object_set *objects) {
    ew_pose pose = ew_pose_default();
    ew_forcing forcing = {.air = ew_air_standard(0), .wind_count = 1};
    ew_gravity gravity = {};
    ew_lighting lighting = ew_lighting_default();
    ew_coupling_desc coupling = ew_world_ledger(world).coupling;
    ew_support_query query = ew_support_query_default(0, (ew_vec3){});
    ew_blast blast = {};
    ew_fields_reset(ew_wind_fields(), forcing.winds);
    ew_fields_reset(ew_blast_fields(), &blast);
    assert_doubles_checked(pose, ew_body_create(world, &pose, &(ew_body){}));
    assert_doubles_checked(pose, ew_body_move(world, objects->body, 0, &pose));
    assert_doubles_checked(pose, ew_body_teleport(world, objects->body, 0, &pose));
    assert_non_finite_rejected(double, &pose, 2 * sizeof(ew_vec3),
                               ew_world_shift_origin(world, pose.position, pose.velocity));
    assert_non_finite_rejected(double, &forcing.air, offsetof(ew_air, lacks_oxygen),
                               ew_body_set_air(world, objects->body, &forcing.air));
    assert_non_finite_rejected(double, &forcing.air, offsetof(ew_air, lacks_oxygen),
                               ew_world_set_air(world, &forcing.air));
    assert_non_finite_rejected(double, &forcing.air, offsetof(ew_air, lacks_oxygen),
                               ew_world_set_forcing(world, &forcing));
    assert_doubles_checked(forcing.winds[0], ew_world_set_forcing(world, &forcing));
    assert_doubles_checked(gravity, ew_world_set_gravity(world, &gravity));
    assert_non_finite_rejected(double, &lighting, offsetof(ew_lighting, sky.atmosphere),
                               ew_world_set_lighting(world, &lighting));
    assert_doubles_checked(coupling.least_hit_speed, ew_world_set_coupling(world, &coupling));
    assert_fields_checked(ew_blast_fields(), blast, ew_world_deliver(world, 1, &blast, 1));
    assert_non_finite_rejected(double, &query.position, 8 * sizeof(double),
                               ew_world_find_support(world, &query, &(ew_support){}));
    assert_fields_checked(ew_collider_fields(), objects->collider_desc,
                          ew_collider_create(world, &objects->collider_desc, &(ew_collider){}));
    assert_non_finite_rejected(
        double, &objects->collider_desc.position, 7 * sizeof(double),
        ew_collider_set_desc(world, objects->collider, &objects->collider_desc));
    objects->collider_desc.shape = EW_COLLIDER_BOX;
    assert_doubles_checked(objects->collider_desc.size,
                           ew_collider_set_desc(world, objects->collider, &objects->collider_desc));
}

static void inject_non_finite_meshes_and_views(test_host *host) {
    ew_world *world = host->world;
    float points[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    const ew_mesh_desc mesh = {points, 3, 0, (const uint32_t[]){0, 1, 2}, 1};
    ew_surface_desc terrain = {.heightfield = {points, 3, 3, 1, 1}};
    assert_non_finite_rejected(float, points, sizeof points,
                               ew_mesh_create(world, &mesh, &(ew_asset){}));
    assert_non_finite_rejected(float, points, sizeof points,
                               ew_hull_create(world, &mesh, &(ew_hull){}));
    assert_non_finite_rejected(float, points, sizeof points,
                               ew_surface_create(world, &(ew_surface_desc){mesh}, &(ew_surface){}));
    assert_non_finite_rejected(float, points, sizeof points,
                               ew_surface_create(world, &terrain, &(ew_surface){}));
    assert_non_finite_rejected(double, &terrain.heightfield.width, 2 * sizeof(double),
                               ew_surface_create(world, &terrain, &(ew_surface){}));

    ew_frame frame;
    ew_view *view = &host->view;
    assert_ok(test_host_advance(host, 0));
    assert_ok(ew_world_publish(world, &frame));
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    assert_non_finite_rejected(double, &view->camera, 2 * sizeof(ew_vec3),
                               ew_frame_draw(world, frame, encoder, view));
    assert_non_finite_rejected(float, view->camera.view, 3 * sizeof(float),
                               ew_frame_draw(world, frame, encoder, view));
    assert_non_finite_rejected(float, view->camera.projection, 16 * sizeof(float),
                               ew_frame_draw_opaque(world, frame, encoder, view));
    assert_doubles_checked(view->camera.log_depth, ew_frame_draw(world, frame, encoder, view));
    assert_doubles_checked(view->fog, ew_frame_draw(world, frame, encoder, view));
    assert_doubles_checked(view->exposure, ew_world_prepare(world, view));
    assert_doubles_checked(view->haze, ew_frame_draw(world, frame, encoder, view));
    submit_and_wait(encoder);

    ew_governor governor = ew_governor_default(1);
    ew_timer_desc timer = ew_timer_desc_default(get_test_device()->handle);
    double number = 1;
    assert_doubles_checked(number, ew_governor_update(&governor, number, nullptr));
    assert_doubles_checked(governor.budget, ew_governor_update(&governor, 1, nullptr));
    assert_doubles_checked(timer.period, ew_timer_create(&timer, &(ew_timer *){}, nullptr));
    assert_doubles_checked(number, ew_world_seek(world, ew_ticks_from_seconds(number)));
}

TEST(every_call_non_finite_input_is_rejected) {
    test_host host;
    object_set objects = {};
    test_host_open(&host);
    assert_ok(create_objects(host.world, &objects));
    inject_non_finite_effects(host.world, &objects);
    inject_non_finite_environment(host.world, &objects);
    inject_non_finite_meshes_and_views(&host);
    test_host_close(&host);
}

/* Runs the frames in [`first_frame`, `end_frame`). Objects are created and destroyed every 100
 * frames, and one frame in 500 is drawn. */
static ew_result run_frames(test_host *host, host_device *device, object_set *objects,
                            int first_frame, int end_frame) {
    for (int i = first_frame; i < end_frame; i++) {
        ew_frame frame;
        EW_TRY(i % 100 == 0 ? create_objects(host->world, objects) : EW_OK);
        EW_TRY(i % 100 == 70 ? destroy_objects(host->world, objects) : EW_OK);
        WGPUCommandEncoder encoder = host_device_create_encoder(device);
        EW_TRY(ew_world_advance(host->world, encoder, i * FRAME_DURATION));
        EW_TRY(ew_world_publish(host->world, &frame));
        if (i % 500 == 50) {
            test_host_clear_view(encoder, &host->view, 1);
            EW_TRY(ew_frame_draw(host->world, frame, encoder, &host->view));
        }
        EW_TRY(host_device_submit_and_wait(device, encoder, nullptr));
        EW_TRY(ew_frame_release(host->world, frame));
    }
    return EW_OK;
}

TEST(memory_after_hundred_thousand_frames_is_constant) {
    test_host host;
    object_set objects = {};
    test_host_open(&host);
    assert_ok(run_frames(&host, get_test_device(), &objects, 0, 5000));
    const allocation_stats before = host.allocations;
    const uint64_t gpu_bytes = ew_world_counters(host.world).gpu_bytes;
    assert_ok(run_frames(&host, get_test_device(), &objects, 5000, 100000));
    assert_int_equal(host.allocations.live_count, before.live_count);
    assert_int_equal(host.allocations.live_bytes, before.live_bytes);
    assert_int_equal(ew_world_counters(host.world).gpu_bytes, gpu_bytes);
    test_host_close(&host);
}

typedef struct worker {
    test_host host;
    host_device device; /* a copy of the test device, with its own `first_error` */
    ew_result result;
} worker;

static void *run_worker(void *user) {
    worker *self = user;
    self->result = run_frames(&self->host, &self->device, &(object_set){}, 0, 1100);
    return nullptr;
}

TEST(worlds_on_two_threads_match_single_thread_image) {
    static worker workers[3];
    pthread_t threads[2];
    test_image images[3];
    for (size_t i = 0; i < 3; i++) {
        test_host_open(&workers[i].host);
        workers[i].device = *get_test_device();
    }
    run_worker(&workers[2]);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(pthread_create(&threads[i], nullptr, run_worker, &workers[i]), 0);
    }
    for (size_t i = 0; i < 2; i++) {
        pthread_join(threads[i], nullptr);
    }
    for (size_t i = 3; i-- > 0;) {
        assert_ok(workers[i].result);
        images[i] = image_read(get_test_device(), workers[i].host.view.color);
        assert_ge(image_sum_rgb(&images[i]), 1);
        assert_near(image_get_max_difference(&images[i], &images[2]), 0, 0);
    }
    for (size_t i = 0; i < 3; i++) {
        image_free(&images[i]);
        test_host_close(&workers[i].host);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_stale_handle_is_rejected),
        cmocka_unit_test(every_call_non_finite_input_is_rejected),
        cmocka_unit_test(memory_after_hundred_thousand_frames_is_constant),
        cmocka_unit_test(worlds_on_two_threads_match_single_thread_image),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
