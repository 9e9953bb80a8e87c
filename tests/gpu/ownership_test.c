/* Tests of which object owns a handle, an asset or a renderer, and for how long. */
#include "support/check.h"
#include "support/collision_fixture.h"
#include "support/cube.h"
#include "support/mixed_scene.h"

#define assert_stale(call) assert_int_equal(call, EW_ERROR_STALE)

static constexpr ew_ticks SECOND = EW_TICKS_PER_SECOND;
static const uint8_t red_pixel[] = {255, 0, 0, 255};
static const uint8_t green_pixel[] = {0, 255, 0, 255};

/* Frees both images. */
static void assert_images_equal(test_image a, test_image b) {
    assert_ge(image_sum_rgb(&a), 10);
    assert_le(image_get_max_difference(&a, &b), 0);
    image_free(&a);
    image_free(&b);
}

static void close_without_leak(test_host *host) {
    test_host_close(host);
    assert_int_equal(host->allocations.live_count, 0);
}

/* One handle of each kind, created in the same order in every world. */
typedef struct handle_set {
    ew_body body;
    ew_effect effects[8];
    uint32_t effect_count;
    ew_collider collider;
    ew_surface surface;
    ew_hull hull;
    ew_asset image, mesh;
    ew_frame frame;
} handle_set;

static handle_set create_handles(test_host *host) {
    ew_world *world = host->world;
    const ew_pose pose = ew_pose_default();
    const ew_surface_desc cube = {get_cube_mesh()};
    const ew_collider_desc collider = ew_collider_desc_default(EW_COLLIDER_SPHERE);
    handle_set handles = {};
    assert_ok(ew_body_create(world, &pose, &handles.body));
    assert_ok(ew_collider_create(world, &collider, &handles.collider));
    assert_ok(ew_surface_create(world, &cube, &handles.surface));
    assert_ok(ew_hull_create(world, &cube.mesh, &handles.hull));
    assert_ok(ew_image_create(world, &(ew_image_desc){1, 1, red_pixel}, &handles.image));
    assert_ok(ew_mesh_create(world, &cube.mesh, &handles.mesh));
    for (const ew_effect_type *type; (type = ew_get_effect_type(handles.effect_count));) {
        handles.effects[handles.effect_count++] =
            add_effect(world, type->name, nullptr, (ew_body){});
    }
    assert_ok(test_host_advance(host, 0));
    assert_ok(ew_world_publish(world, &handles.frame));
    return handles;
}

static void assert_handles_stale(test_host *host, const handle_set *handles) {
    ew_world *world = host->world;
    const ew_pose pose = ew_pose_default();
    assert_stale(ew_body_move(world, handles->body, 0, &pose));
    assert_contains(ew_world_error(world), "another world");
    assert_stale(ew_body_destroy(world, handles->body));
    assert_stale(ew_effect_create(world, &(ew_effect_desc){"plume", .parent = handles->body},
                                  &(ew_effect){}));
    for (uint32_t i = 0; i < handles->effect_count; i++) {
        assert_stale(ew_effect_get_report(world, handles->effects[i], &(ew_effect_report){}));
        assert_stale(ew_effect_destroy(world, handles->effects[i]));
    }
    assert_stale(ew_plume_destroy(world, ew_effect_as_plume(handles->effects[0])));
    assert_stale(ew_collider_destroy(world, handles->collider));
    assert_stale(ew_surface_destroy(world, handles->surface));
    assert_stale(ew_hull_destroy(world, handles->hull));
    assert_stale(ew_image_destroy(world, handles->image));
    assert_stale(ew_mesh_destroy(world, handles->mesh));
    ew_trail_desc trail = ew_trail_desc_default();
    trail.texture = handles->image;
    assert_stale(ew_trail_create(world, &trail, &(ew_trail){}));
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    assert_stale(ew_frame_draw(world, handles->frame, encoder, &host->view));
    wgpuCommandEncoderRelease(encoder);
    assert_stale(ew_frame_release(world, handles->frame));
}

static void destroy_handles(ew_world *world, const handle_set *handles) {
    assert_ok(ew_frame_release(world, handles->frame));
    for (uint32_t i = 0; i < handles->effect_count; i++) {
        assert_ok(ew_effect_destroy(world, handles->effects[i]));
    }
    assert_ok(ew_collider_destroy(world, handles->collider));
    assert_ok(ew_surface_destroy(world, handles->surface));
    assert_ok(ew_hull_destroy(world, handles->hull));
    assert_ok(ew_image_destroy(world, handles->image));
    assert_ok(ew_mesh_destroy(world, handles->mesh));
    assert_ok(ew_body_destroy(world, handles->body));
}

TEST(handles_from_another_world_are_stale) {
    test_host first;
    test_host second;
    test_host_open(&first);
    test_host_open_with_shaders(&second, first.world);
    const handle_set first_handles = create_handles(&first);
    const handle_set second_handles = create_handles(&second);
    assert_handles_stale(&first, &second_handles);
    assert_handles_stale(&second, &first_handles);
    destroy_handles(second.world, &second_handles);
    assert_handles_stale(&first, &second_handles);

    /* The allocator is likely to give this world the address of the one that it replaces. */
    close_without_leak(&first);
    test_host_open_with_shaders(&first, second.world);
    const handle_set new_handles = create_handles(&first);
    assert_handles_stale(&first, &first_handles);
    destroy_handles(first.world, &new_handles);
    close_without_leak(&first);
    close_without_leak(&second);
}

/* Creates a red image or a cube. If `is_decoy`, it is instead green, or a single triangle. */
static ew_asset create_asset(ew_world *world, bool is_mesh, bool is_decoy) {
    ew_mesh_desc mesh = get_cube_mesh();
    mesh.triangle_count = is_decoy ? 1 : mesh.triangle_count;
    const ew_image_desc image = {1, 1, is_decoy ? green_pixel : red_pixel};
    ew_asset asset;
    assert_ok(is_mesh ? ew_mesh_create(world, &mesh, &asset)
                      : ew_image_create(world, &image, &asset));
    return asset;
}

static ew_result destroy_asset(ew_world *world, bool is_mesh, ew_asset asset) {
    return is_mesh ? ew_mesh_destroy(world, asset) : ew_image_destroy(world, asset);
}

/* Returns one motionless particle, in the middle of the view, that lives for a second. */
static ew_emitter_desc make_asset_emitter(bool is_mesh, ew_asset asset) {
    ew_emitter_desc desc = ew_emitter_desc_default();
    ew_layer_desc *layer = desc.layers;
    desc.position.x = 3;
    layer->burst = 1;
    layer->life = layer->size = (ew_range){1, 1};
    layer->speed = layer->spin = (ew_range){};
    layer->sprite = is_mesh ? EW_SPRITE_MESH : EW_SPRITE_IMAGE;
    layer->asset = asset;
    return desc;
}

static test_image draw_both_passes(test_host *host, ew_frame frame) {
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    test_host_clear_view(encoder, &host->view, 1);
    assert_ok(ew_frame_draw_opaque(host->world, frame, encoder, &host->view));
    assert_ok(ew_frame_draw(host->world, frame, encoder, &host->view));
    submit_and_wait(encoder);
    return image_read(get_test_device(), host->view.color);
}

static ew_frame publish_at(test_host *host, ew_ticks time) {
    ew_frame frame;
    assert_ok(test_host_advance(host, time));
    assert_ok(ew_world_publish(host->world, &frame));
    return frame;
}

TEST(asset_destroyed_or_of_other_kind_is_rejected) {
    test_host host;
    test_host_open(&host);
    for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
        const ew_asset asset = create_asset(host.world, is_mesh, false);
        const ew_emitter_desc desc = make_asset_emitter(is_mesh, asset);
        assert_int_equal(destroy_asset(host.world, !is_mesh, asset), EW_ERROR_INVALID);
        assert_ok(destroy_asset(host.world, is_mesh, asset));
        create_asset(host.world, is_mesh, true);
        assert_stale(destroy_asset(host.world, is_mesh, asset));
        assert_stale(destroy_asset(host.world, is_mesh, (ew_asset){}));
        assert_stale(ew_emitter_create(host.world, &desc, &(ew_emitter){}));
    }
    close_without_leak(&host);
}

/* After each release of a reference, a decoy would take the asset's memory if it were free. */
TEST(asset_destroyed_in_use_lasts_for_effect_particle_and_frame) {
    for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
        test_host host;
        test_host_open_zero_gravity(&host);
        ew_world *world = host.world;
        const ew_asset asset = create_asset(world, is_mesh, false);
        ew_emitter_desc desc = make_asset_emitter(is_mesh, asset);
        const ew_emitter emitter = test_host_add_emitter(&host, &desc);
        const ew_frame first = publish_at(&host, SECOND / 10);

        assert_ok(destroy_asset(world, is_mesh, asset));
        assert_stale(ew_emitter_create(world, &desc, &(ew_emitter){}));
        desc.seed++;
        assert_ok(ew_emitter_set_desc(world, emitter, &desc));
        create_asset(world, is_mesh, true);
        ew_frame frame = publish_at(&host, SECOND / 5);
        assert_images_equal(draw_both_passes(&host, first), draw_both_passes(&host, frame));
        assert_ok(ew_frame_release(world, frame));

        assert_ok(ew_emitter_destroy(world, emitter));
        create_asset(world, is_mesh, true);
        frame = publish_at(&host, SECOND / 2);
        const test_image expected = draw_both_passes(&host, frame);
        assert_images_equal(draw_both_passes(&host, first), draw_both_passes(&host, frame));
        assert_ok(ew_frame_release(world, frame));

        test_host_run_until(&host, 10, 3);
        desc = make_asset_emitter(is_mesh, create_asset(world, is_mesh, true));
        test_host_add_emitter(&host, &desc);
        assert_ok(ew_frame_release(world, publish_at(&host, 3 * SECOND + SECOND / 10)));
        assert_images_equal(expected, draw_both_passes(&host, first));
        close_without_leak(&host);
    }
}

/* Without reuse, the images would exceed EW_MAX_IMAGE_ROWS, and the meshes EW_MAX_TRIANGLES. */
TEST(assets_created_used_and_destroyed_repeatedly_reuse_memory) {
    enum {
        IMAGE_HEIGHT = 512,
        TRIANGLE_COUNT = 100000,
        ROUND_COUNT = 24
    };
    static uint8_t pixels[IMAGE_HEIGHT][EW_MAX_IMAGE_SIZE / 2 + 1][4];
    static uint32_t indices[TRIANGLE_COUNT][3];
    ew_mesh_desc mesh = get_cube_mesh();
    for (size_t i = 0; i < TRIANGLE_COUNT; i++) {
        memcpy(indices[i], &mesh.indices[i % 12 * 3], sizeof indices[i]);
    }
    mesh.indices = indices[0];
    mesh.triangle_count = TRIANGLE_COUNT;
    const ew_image_desc image = {EW_COUNT(pixels[0]), IMAGE_HEIGHT, pixels[0][0]};
    for (int is_mesh = 0; is_mesh < 2; is_mesh++) {
        test_host host;
        test_host_open(&host);
        uint64_t steady_bytes = 0;
        for (int round = 0; round < ROUND_COUNT; round++) {
            ew_asset asset;
            check_world_result(is_mesh ? ew_mesh_create(host.world, &mesh, &asset)
                                       : ew_image_create(host.world, &image, &asset),
                               host.world);
            ew_emitter_desc desc = make_asset_emitter(is_mesh, asset);
            desc.layers[0].life = (ew_range){0.05, 0.05};
            const ew_emitter emitter = test_host_add_emitter(&host, &desc);
            assert_ok(destroy_asset(host.world, is_mesh, asset));
            assert_ok(test_host_advance(&host, (2 * round + 1) * SECOND / 4));
            assert_ok(ew_emitter_destroy(host.world, emitter));
            assert_ok(ew_frame_release(host.world, publish_at(&host, (round + 1) * SECOND / 2)));
            steady_bytes = round == 4 ? ew_world_counters(host.world).gpu_bytes : steady_bytes;
        }
        assert_int_equal(ew_world_counters(host.world).gpu_bytes, steady_bytes);
        close_without_leak(&host);
    }
}

/* An allocator and a log that count every call. */
typedef struct call_counter {
    allocation_stats allocations;
    long call_count;
} call_counter;

static void *count_resize(void *user, void *memory, size_t size) {
    call_counter *counter = user;
    counter->call_count++;
    return make_tracking_allocator(&counter->allocations)
        .resize(&counter->allocations, memory, size);
}

static void count_message(void *user, const char *) {
    ((call_counter *)user)->call_count++;
}

TEST(objects_destroyed_with_readbacks_pending_never_call_allocator_or_log_again) {
    call_counter counter = {};
    const ew_allocator allocator = {count_resize, &counter};
    const ew_log log = {count_message, &counter};
    host_device *device = get_test_device();
    test_host host;
    test_host_open_view(&host);
    ew_world_desc desc = get_test_world_desc();
    desc.allocator = allocator;
    desc.log = log;
    ew_post *post = nullptr;
    ew_timer *timer = nullptr;
    assert_ok(ew_world_create(&desc, &host.world, nullptr));
    assert_ok(ew_post_create(&(ew_post_desc){device->handle, allocator, log}, &post, nullptr));
    assert_ok(ew_timer_create(&(ew_timer_desc){device->handle, 1, allocator}, &timer, nullptr));
    ew_world_set_timer(host.world, timer);
    const ew_collider_desc floor = make_test_collider(EW_COLLIDER_PLANE, (ew_vec3){1, 1, 1}, 0.5);
    const ew_emitter_desc emitter = make_test_emitter(9, (ew_vec3){3, 0.1, 0}, (ew_vec3){0, -9, 0});
    assert_ok(ew_collider_create(host.world, &floor, &(ew_collider){}));
    test_host_add_emitter(&host, &emitter);

    ew_frame frame;
    const ew_post_settings settings = ew_post_settings_default();
    WGPUTexture output = test_host_create_texture(wgpuTextureGetWidth(host.view.color),
                                                  wgpuTextureGetHeight(host.view.color),
                                                  WGPUTextureFormat_RGBA8Unorm, 1);
    WGPUCommandEncoder encoder = host_device_create_encoder(device);
    test_host_clear_view(encoder, &host.view, 1);
    assert_ok(ew_world_advance(host.world, encoder, 3 * STEP));
    assert_ok(ew_world_publish(host.world, &frame));
    assert_ok(ew_frame_draw(host.world, frame, encoder, &host.view));
    assert_ok(ew_post_apply(post, encoder, &settings, host.view.color, output, nullptr));
    ew_timer_end_frame(timer, encoder);
    submit_and_wait(encoder);
    /* These start to map buffers, whose callbacks cannot run before the device is polled. */
    assert_ok(ew_world_submitted(host.world));
    ew_timer_submitted(timer);
    assert_int_equal(ew_world_receive(host.world, &(ew_exchange){}), EW_PENDING);
    assert_true(ew_world_ledger(host.world).pending.exchanges > 0);

    test_host_close(&host);
    ew_post_destroy(post);
    ew_timer_destroy(timer);
    const long call_count = counter.call_count;
    assert_int_equal(counter.allocations.live_count, 0);
    submit_and_wait(host_device_create_encoder(device));
    wgpuInstanceProcessEvents(device->instance);
    assert_int_equal(counter.call_count, call_count);
    wgpuTextureRelease(output);
}

/* The second world has another seed, a hook and a view of another size. */
static void open_world_pair(test_host *hosts, mixed_scene *scenes, ew_renderer *renderer) {
    ew_world_desc desc = get_test_world_desc();
    desc.renderer = renderer;
    test_host_open_with_desc(&hosts[0], desc);
    desc.seed = 1;
    desc.hooks = (ew_hooks_desc){
        "a.wgsl", "fn plume_emission(gas: HookGas, light: vec3f) -> vec3f { return light.bgr; }"};
    test_host_open_with_desc(&hosts[1], desc);
    hosts[1].view.viewport = (ew_viewport){8, 4, 64, 32};
    for (size_t i = 0; i < 2; i++) {
        scenes[i] = mixed_scene_create(hosts[i].world);
    }
    set_number(hosts[1].world, scenes[1].plume, "hook", 1);
}

/* Records both worlds into one encoder, so that any storage that they wrongly share is
 * overwritten before it is read. */
static void draw_world_pair(test_host *hosts, mixed_scene *scenes, uint32_t frame_index) {
    ew_frame frames[2];
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    for (size_t i = 0; i < 2; i++) {
        assert_ok(mixed_scene_advance(&scenes[i], encoder, frame_index));
        assert_ok(ew_world_publish(hosts[i].world, &frames[i]));
        test_host_clear_view(encoder, &hosts[i].view, 1);
        assert_ok(ew_frame_draw_opaque(hosts[i].world, frames[i], encoder, &hosts[i].view));
        assert_ok(ew_frame_draw(hosts[i].world, frames[i], encoder, &hosts[i].view));
    }
    submit_and_wait(encoder);
    for (size_t i = 0; i < 2; i++) {
        assert_ok(ew_frame_release(hosts[i].world, frames[i]));
    }
}

TEST(worlds_sharing_renderer_draw_same_images_as_with_private_renderers) {
    allocation_stats allocations = {};
    ew_renderer_desc desc = ew_renderer_desc_default(get_test_device()->handle);
    desc.allocator = make_tracking_allocator(&allocations);
    ew_renderer *renderer = nullptr;
    assert_ok(ew_renderer_create(&desc, &renderer, nullptr));
    test_host hosts[2][2];
    mixed_scene scenes[2][2];
    open_world_pair(hosts[0], scenes[0], nullptr);
    open_world_pair(hosts[1], scenes[1], renderer);
    /* The worlds keep the renderer alive. */
    ew_renderer_destroy(renderer);
    for (uint32_t frame_index = 0; frame_index < 12; frame_index++) {
        draw_world_pair(hosts[0], scenes[0], frame_index);
        draw_world_pair(hosts[1], scenes[1], frame_index);
        for (size_t i = 0; i < 2; i++) {
            assert_images_equal(image_read(get_test_device(), hosts[0][i].view.color),
                                image_read(get_test_device(), hosts[1][i].view.color));
        }
    }
    for (size_t i = 0; i < 2; i++) {
        assert_true(allocations.live_count > 0);
        close_without_leak(&hosts[0][i]);
        close_without_leak(&hosts[1][i]);
    }
    assert_int_equal(allocations.live_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_from_another_world_are_stale),
        cmocka_unit_test(asset_destroyed_or_of_other_kind_is_rejected),
        cmocka_unit_test(asset_destroyed_in_use_lasts_for_effect_particle_and_frame),
        cmocka_unit_test(assets_created_used_and_destroyed_repeatedly_reuse_memory),
        cmocka_unit_test(
            objects_destroyed_with_readbacks_pending_never_call_allocator_or_log_again),
        cmocka_unit_test(worlds_sharing_renderer_draw_same_images_as_with_private_renderers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
