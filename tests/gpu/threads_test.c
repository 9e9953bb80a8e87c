/* Tests of a host with a simulation thread for each world and one render thread, which is the main
 * thread. No lock is held during any call of the library. CI also runs this program under
 * ThreadSanitizer. */
#include "support/check.h"
#include "support/mixed_scene.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum {
    FRAME_COUNT = 24,
    /* The frames that a simulation thread may have published and the render thread not released. */
    QUEUE_CAPACITY = 4,
};

static _Atomic(uint64_t) copied_bytes;

/* The linker's --wrap option sends the library's buffer copies here, and dictates these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage,readability-redundant-parentheses)
typeof(wgpuCommandEncoderCopyBufferToBuffer) __real_wgpuCommandEncoderCopyBufferToBuffer,
    __wrap_wgpuCommandEncoderCopyBufferToBuffer;

void __wrap_wgpuCommandEncoderCopyBufferToBuffer(WGPUCommandEncoder encoder, WGPUBuffer source,
                                                 uint64_t source_offset, WGPUBuffer target,
                                                 uint64_t target_offset, uint64_t size) {
    atomic_fetch_add_explicit(&copied_bytes, size, memory_order_relaxed);
    __real_wgpuCommandEncoderCopyBufferToBuffer(encoder, source, source_offset, target,
                                                target_offset, size);
}
// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage,readability-redundant-parentheses)

typedef struct queued_frame {
    ew_result result; /* If it is a failure, there is no frame, and the thread ends. */
    WGPUCommandEncoder advance_encoder;
    ew_frame frame;
} queued_frame;

/* One world, and the queue from its simulation thread to the render thread. */
typedef struct frame_pipeline {
    test_host host;
    mixed_scene scene;
    uint32_t frame_count;
    pthread_t thread;
    sem_t free_count, ready_count;
    queued_frame queue[QUEUE_CAPACITY];
    ew_error simulation_error;
} frame_pipeline;

static ew_renderer *renderer;

static int create_renderer(void **) {
    const ew_renderer_desc desc = ew_renderer_desc_default(get_test_device()->handle);
    return ew_renderer_create(&desc, &renderer, nullptr);
}

static int destroy_renderer(void **) {
    ew_renderer_destroy(renderer);
    return 0;
}

/* The world has the C library's allocator, because the tracking allocator is not thread-safe. */
static void open_pipeline(frame_pipeline *pipeline, bool submits_in_order, uint32_t seed) {
    *pipeline = (frame_pipeline){};
    test_host_open_view(&pipeline->host);
    ew_world_desc desc = get_test_world_desc();
    desc.renderer = renderer;
    desc.submits_in_order = submits_in_order;
    desc.seed = seed;
    assert_ok(ew_world_create(&desc, &pipeline->host.world, nullptr));
    pipeline->scene = mixed_scene_create(pipeline->host.world);
}

static queued_frame simulate_frame(frame_pipeline *pipeline, uint32_t frame_index) {
    queued_frame item = {.advance_encoder = host_device_create_encoder(get_test_device())};
    item.result = mixed_scene_advance(&pipeline->scene, item.advance_encoder, frame_index);
    if (item.result == EW_OK) {
        item.result = ew_world_publish(pipeline->host.world, &item.frame);
    }
    return item;
}

static test_image render_frame(frame_pipeline *pipeline, queued_frame item) {
    test_host *host = &pipeline->host;
    ew_light lights[4];
    assert_ok(item.result);
    submit_and_wait(item.advance_encoder);
    assert_ok(
        ew_frame_get_lights(host->world, item.frame, lights, EW_COUNT(lights), &(uint32_t){}));
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    test_host_clear_view(encoder, &host->view, 1);
    assert_ok(ew_frame_draw_opaque(host->world, item.frame, encoder, &host->view));
    assert_ok(ew_frame_draw(host->world, item.frame, encoder, &host->view));
    submit_and_wait(encoder);
    assert_ok(ew_frame_release(host->world, item.frame));
    return image_read(get_test_device(), host->view.color);
}

static void *run_simulation(void *user) {
    frame_pipeline *pipeline = user;
    ew_world *world = pipeline->host.world;
    ew_result result = EW_OK;
    for (uint32_t i = 0; i < pipeline->frame_count && result == EW_OK; i++) {
        sem_wait(&pipeline->free_count);
        const queued_frame item = simulate_frame(pipeline, i);
        pipeline->queue[i % QUEUE_CAPACITY] = item;
        result = item.result;
        sem_post(&pipeline->ready_count);
        /* Hosts also query the world, and make calls that fail, while it is being drawn. */
        ew_world_counters(world);
        if (result == EW_OK) {
            ew_body_destroy(world, (ew_body){});
        }
        ew_error_write(&pipeline->simulation_error, "%s", ew_world_error(world));
    }
    return nullptr;
}

static void start_simulation(frame_pipeline *pipeline, uint32_t frame_count) {
    pipeline->frame_count = frame_count;
    sem_init(&pipeline->free_count, false, QUEUE_CAPACITY);
    sem_init(&pipeline->ready_count, false, 0);
    assert_int_equal(pthread_create(&pipeline->thread, nullptr, run_simulation, pipeline), 0);
}

static void join_simulation(frame_pipeline *pipeline) {
    pthread_join(pipeline->thread, nullptr);
    sem_destroy(&pipeline->free_count);
    sem_destroy(&pipeline->ready_count);
}

static queued_frame wait_for_frame(frame_pipeline *pipeline, uint32_t frame_index) {
    sem_wait(&pipeline->ready_count);
    return pipeline->queue[frame_index % QUEUE_CAPACITY];
}

static test_image render_queued_frame(frame_pipeline *pipeline, uint32_t frame_index) {
    const test_image image = render_frame(pipeline, wait_for_frame(pipeline, frame_index));
    sem_post(&pipeline->free_count);
    return image;
}

/* Runs each frame to completion on this thread before it starts the next. */
static void render_serially(uint32_t seed, test_image *images) {
    frame_pipeline pipeline;
    open_pipeline(&pipeline, false, seed);
    for (uint32_t i = 0; i < FRAME_COUNT; i++) {
        images[i] = render_frame(&pipeline, simulate_frame(&pipeline, i));
        assert_ge(image_sum_rgb(&images[i]), 10);
    }
    test_host_close(&pipeline.host);
}

/* Frees both images. */
static void assert_frame_equal(test_image actual, test_image expected, uint32_t frame_index) {
    const double difference = image_get_max_difference(&actual, &expected);
    if (!(difference <= 0)) {
        fail_msg("frame %u differs from that of one thread by %g", frame_index, difference);
    }
    image_free(&actual);
    image_free(&expected);
}

/* This fixes the interleaving that a slow render thread causes, which real threads only make
 * likely: the queue writes of later frames reach the GPU before the commands of earlier ones. */
TEST(simulation_several_frames_ahead_draws_same_images_as_serial_host) {
    for (int submits_in_order = 0; submits_in_order < 2; submits_in_order++) {
        test_image expected[FRAME_COUNT];
        frame_pipeline pipeline;
        render_serially(0, expected);
        open_pipeline(&pipeline, submits_in_order, 0);
        for (uint32_t i = 0; i < FRAME_COUNT + QUEUE_CAPACITY; i++) {
            queued_frame *item = &pipeline.queue[i % QUEUE_CAPACITY];
            if (i >= QUEUE_CAPACITY) {
                const uint32_t drawn = i - QUEUE_CAPACITY;
                assert_frame_equal(render_frame(&pipeline, *item), expected[drawn], drawn);
            }
            if (i < FRAME_COUNT) {
                *item = simulate_frame(&pipeline, i);
            }
        }
        test_host_close(&pipeline.host);
    }
}

TEST(simulation_and_render_threads_draw_same_images_as_one_thread) {
    for (int submits_in_order = 0; submits_in_order < 2; submits_in_order++) {
        test_image expected[FRAME_COUNT];
        frame_pipeline pipeline;
        render_serially(0, expected);
        open_pipeline(&pipeline, submits_in_order, 0);
        start_simulation(&pipeline, FRAME_COUNT);
        test_image actual[FRAME_COUNT];
        for (uint32_t i = 0; i < FRAME_COUNT; i++) {
            actual[i] = render_queued_frame(&pipeline, i);
            /* Each thread reads the message of its own last failure. */
            assert_int_equal(ew_frame_release(pipeline.host.world, (ew_frame){}), EW_ERROR_STALE);
            assert_contains(ew_world_error(pipeline.host.world), "frame {0, 0}");
        }
        join_simulation(&pipeline);
        assert_contains(pipeline.simulation_error.message, "body {0, 0}");
        for (uint32_t i = 0; i < FRAME_COUNT; i++) {
            assert_frame_equal(actual[i], expected[i], i);
        }
        test_host_close(&pipeline.host);
    }
}

TEST(two_simulation_threads_sharing_renderer_draw_same_images_as_one_thread) {
    test_image expected[2][FRAME_COUNT];
    test_image actual[2][FRAME_COUNT];
    frame_pipeline pipelines[2];
    for (uint32_t i = 0; i < 2; i++) {
        render_serially(i, expected[i]);
    }
    /* A new renderer makes the three threads fill its pipeline cache concurrently. */
    destroy_renderer(nullptr);
    assert_ok(create_renderer(nullptr));
    for (uint32_t i = 0; i < 2; i++) {
        open_pipeline(&pipelines[i], true, i);
        start_simulation(&pipelines[i], FRAME_COUNT);
    }
    for (uint32_t i = 0; i < 2 * FRAME_COUNT; i++) {
        actual[i % 2][i / 2] = render_queued_frame(&pipelines[i % 2], i / 2);
    }
    for (uint32_t i = 0; i < 2; i++) {
        join_simulation(&pipelines[i]);
        test_host_close(&pipelines[i].host);
    }
    for (uint32_t i = 0; i < 2 * FRAME_COUNT; i++) {
        assert_frame_equal(actual[i % 2][i / 2], expected[i % 2][i / 2], i / 2);
    }
}

/* Returns the bytes that buffer copies move while each advance overlaps an unreleased frame. The
 * pool is reserved, so that it does not grow. */
static uint64_t count_steady_copied_bytes(bool submits_in_order) {
    frame_pipeline pipeline;
    open_pipeline(&pipeline, submits_in_order, 0);
    assert_ok(ew_world_set_particle_budget(pipeline.host.world, EW_MAX_PARTICLES, 1 << 16));
    start_simulation(&pipeline, 2 * FRAME_COUNT);
    queued_frame next = wait_for_frame(&pipeline, 0);
    for (uint32_t i = 0; i < 2 * FRAME_COUNT; i++) {
        const queued_frame item = next;
        next = i + 1 < 2 * FRAME_COUNT ? wait_for_frame(&pipeline, i + 1) : next;
        if (i == FRAME_COUNT) {
            copied_bytes = 0;
        }
        test_image image = render_frame(&pipeline, item);
        image_free(&image);
        sem_post(&pipeline.free_count);
    }
    join_simulation(&pipeline);
    test_host_close(&pipeline.host);
    return copied_bytes;
}

TEST(steady_frame_with_submits_in_order_does_not_copy_particle_pool) {
    assert_int_equal(count_steady_copied_bytes(true), 0);
    assert_true(count_steady_copied_bytes(false) > 0);
}

static void *lose_device(void *world) {
    check_world_result(ew_world_lose_device(world), world);
    return nullptr;
}

TEST(device_loss_from_third_thread_fails_simulation_and_drawing) {
    frame_pipeline pipeline;
    pthread_t callback_thread;
    open_pipeline(&pipeline, true, 0);
    ew_world *world = pipeline.host.world;
    start_simulation(&pipeline, UINT32_MAX);
    uint32_t frame_index = 0;
    for (; frame_index < 5; frame_index++) {
        test_image image = render_queued_frame(&pipeline, frame_index);
        image_free(&image);
    }

    /* One frame is retained, so that it can be drawn when the loss is certain. */
    const queued_frame retained = wait_for_frame(&pipeline, frame_index++);
    submit_and_wait(retained.advance_encoder);
    assert_int_equal(pthread_create(&callback_thread, nullptr, lose_device, world), 0);
    WGPUCommandEncoder encoder = host_device_create_encoder(get_test_device());
    queued_frame item;
    while ((item = wait_for_frame(&pipeline, frame_index++)).result == EW_OK) {
        submit_and_wait(item.advance_encoder);
        const ew_result result = ew_frame_draw(world, item.frame, encoder, &pipeline.host.view);
        assert_true(result == EW_OK || result == EW_ERROR_LOST);
        assert_ok(ew_frame_release(world, item.frame));
        sem_post(&pipeline.free_count);
    }
    assert_int_equal(item.result, EW_ERROR_LOST);
    assert_int_equal(ew_frame_draw(world, retained.frame, encoder, &pipeline.host.view),
                     EW_ERROR_LOST);
    assert_contains(ew_world_error(world), "the device is lost");
    assert_ok(ew_frame_release(world, retained.frame));
    wgpuCommandEncoderRelease(item.advance_encoder);
    wgpuCommandEncoderRelease(encoder);

    pthread_join(callback_thread, nullptr);
    join_simulation(&pipeline);
    assert_contains(pipeline.simulation_error.message, "the device is lost");
    assert_true(ew_world_ledger(world).lost);
    test_host_close(&pipeline.host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simulation_several_frames_ahead_draws_same_images_as_serial_host),
        cmocka_unit_test(simulation_and_render_threads_draw_same_images_as_one_thread),
        cmocka_unit_test(two_simulation_threads_sharing_renderer_draw_same_images_as_one_thread),
        cmocka_unit_test(steady_frame_with_submits_in_order_does_not_copy_particle_pool),
        cmocka_unit_test(device_loss_from_third_thread_fails_simulation_and_drawing),
    };
    return cmocka_run_group_tests(tests, create_renderer, destroy_renderer);
}
