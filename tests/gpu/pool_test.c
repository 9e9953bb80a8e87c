/* Tests of the particle pool: its invariants in GPU memory, its budget, its bounds and its cost. */
#include "effects/particles/system.h"
#include "host/particle_readback.h"
#include "support/check.h"
#include "support/particle_list.h"
#include "support/random_input.h"
#include "world/world.h"

#define SECOND EW_TICKS_PER_SECOND

enum {
    MAX_SLOT_COUNT = 1 << 16,
    MAX_PAGE_COUNT = MAX_SLOT_COUNT / EW_SLOTS_PER_PAGE
};

/* A flat CPU copy of one emitter's storage, into which a test can inject faults. */
typedef struct pool_copy {
    struct {
        bool is_live;
        uint32_t key;
    } slots[MAX_SLOT_COUNT];
    struct {
        uint32_t first_key, spawn_count, first_page;
    } chunks[MAX_PAGE_COUNT];
    uint32_t pages[MAX_PAGE_COUNT]; /* the pages of each chunk, in chunk order */
    uint32_t chunk_count, page_count, free_page_count, capacity, indirect_count;
    bool is_dense;
} pool_copy;

static void read_slots(pool_copy *pool, const ew_page_buffer *page_buffer) {
    static uint32_t words[MAX_PAGE_COUNT][8][EW_SLOTS_PER_PAGE];
    assert_le((double)page_buffer->next.count, MAX_PAGE_COUNT);
    assert_ok(host_device_read_buffer(get_test_device(), page_buffer->buffer.handle,
                                      page_buffer->next.count * sizeof words[0], words, nullptr));
    for (size_t i = 0; i < page_buffer->next.count * EW_SLOTS_PER_PAGE; i++) {
        const size_t offset = i % 8 * 8 + i % 64 / 8; /* matches slot_address in WGSL */
        float spawn_time = 0;
        memcpy(&spawn_time, &words[i / 64][3][offset], sizeof spawn_time);
        pool->slots[i].is_live = spawn_time != EW_EMPTY_SLOT_TIME;
        pool->slots[i].key = words[i / 64][7][offset];
    }
}

static void copy_pool(pool_copy *pool, test_host *host, bool is_dense) {
    const ew_particle_system *system = ew_world_get_system(host->world, &ew_particle_class);
    const ew_chunk_pool *chunk_pool = &system->pool;
    const ew_page_buffer *page_buffer = chunk_pool->page_buffers;
    *pool = (pool_copy){.free_page_count = page_buffer->free_lists[EW_PAGE_GROUP_SINGLE].count,
                        .capacity = (uint32_t)page_buffer->next.count,
                        .is_dense = is_dense};
    read_slots(pool, page_buffer);
    for (size_t i = 0; i < chunk_pool->chunks.slots.count; i++) {
        const ew_particle_chunk *chunk = ew_handle_pool_get(&chunk_pool->chunks, i);
        if (!ew_handle_pool_is_used(&chunk_pool->chunks, i)) {
            continue;
        }
        pool->chunks[pool->chunk_count].first_key = (uint32_t)chunk->first_id;
        pool->chunks[pool->chunk_count].spawn_count = chunk->count;
        pool->chunks[pool->chunk_count++].first_page = pool->page_count;
        for (uint32_t j = 0, page = chunk->layers[0].pages.first; j < chunk->layers[0].pages.count;
             j++, page = page_buffer->next.items[page]) {
            pool->pages[pool->page_count++] = page;
        }
    }
    test_image image = test_host_capture(host);
    image_free(&image);
    ew_primitive_list_header header;
    assert_ok(host_device_read_buffer(get_test_device(),
                                      host->world->renderer->compositor.primitives.list.handle,
                                      sizeof header, &header, nullptr));
    pool->indirect_count = header.count;
}

static size_t get_slot(const pool_copy *pool, uint32_t chunk, uint32_t index) {
    return pool->pages[pool->chunks[chunk].first_page + index / EW_SLOTS_PER_PAGE] *
               (size_t)EW_SLOTS_PER_PAGE +
           index % EW_SLOTS_PER_PAGE;
}

static const char *check_chunk(const pool_copy *pool, uint32_t chunk, uint32_t *live_count) {
    uint32_t chunk_live_count = 0;
    uint32_t previous_index = 0;
    for (uint32_t index = 0; index < pool->chunks[chunk].spawn_count; index++) {
        const size_t slot = get_slot(pool, chunk, index);
        const uint32_t spawn_index = pool->slots[slot].key - pool->chunks[chunk].first_key;
        if (!pool->slots[slot].is_live) {
            continue;
        }
        if (pool->is_dense && index != chunk_live_count) {
            return "a live slot lies past the compacted range";
        }
        if (chunk_live_count > 0 && spawn_index == previous_index) {
            return "an id is not unique";
        }
        if (spawn_index >= pool->chunks[chunk].spawn_count ||
            (pool->is_dense ? chunk_live_count > 0 && spawn_index < previous_index
                            : spawn_index != index)) {
            return "an id does not map to its slot";
        }

        chunk_live_count++;
        previous_index = spawn_index;
    }
    *live_count += chunk_live_count;
    return nullptr;
}

static const char *find_fault(const pool_copy *pool) {
    uint32_t live_count = 0;
    bool is_allocated[MAX_PAGE_COUNT] = {};
    for (uint32_t i = 0; i < pool->page_count; i++) {
        if (is_allocated[pool->pages[i]]) {
            return "a page has two owners";
        }
        is_allocated[pool->pages[i]] = true;
    }
    for (uint32_t chunk = 0; chunk < pool->chunk_count; chunk++) {
        const char *fault = check_chunk(pool, chunk, &live_count);
        if (fault) {
            return fault;
        }
    }
    if (pool->free_page_count != pool->capacity - pool->page_count) {
        return "the free page count is not capacity minus allocated";
    }
    return live_count == pool->indirect_count && live_count > 0
               ? "none"
               : "the indirect count is not the live count";
}

/* Runs 20 s of changing rates and copies the pool. The last 0.5 s has no spawns, which is long
 * enough for one compaction cycle. */
static void run_churn(pool_copy *pool, bool is_dense) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.position.x = 3;
    desc.layers[0].life = (ew_range){0.05, 1.5};
    desc.layers[0].blend = EW_BLEND_ALPHA;
    desc.layers[0].simulation = EW_SIMULATION_RECURRENT;
    desc.layers[0].compaction = is_dense ? EW_COMPACTION_DENSE : EW_COMPACTION_STABLE;
    const ew_emitter emitter = test_host_add_emitter(&host, &desc);
    rng random = {is_dense};
    for (int interval = 1; interval <= 40; interval++) {
        desc.layers[0].rate =
            sample_log_uniform(&random, interval == 39 ? 10000 : 300, 20000) * (interval < 40);
        assert_ok(ew_emitter_set_desc(host.world, emitter, &desc));
        test_host_run_until(&host, 0, interval * 0.5);
    }
    copy_pool(pool, &host, is_dense);
    test_host_close(&host);
}

/* Returns a chunk whose first two slots (last two if `at_end`) both have the state `is_live`. */
static uint32_t find_slot_pair(const pool_copy *pool, bool at_end, bool is_live) {
    for (uint32_t chunk = 0; chunk < pool->chunk_count; chunk++) {
        const uint32_t index = at_end ? pool->chunks[chunk].spawn_count - 2 : 0;
        if (pool->chunks[chunk].spawn_count >= 2 &&
            pool->slots[get_slot(pool, chunk, index)].is_live == is_live &&
            pool->slots[get_slot(pool, chunk, index + 1)].is_live == is_live) {
            return chunk;
        }
    }
    fail_msg("no chunk has a slot pair with at_end %d and is_live %d", at_end, is_live);
    return 0;
}

static void assert_fault(const pool_copy *corrupted, const char *fault) {
    assert_string_equal(find_fault(corrupted), fault);
}

TEST(pool_invariants_after_churn_hold_and_detect_injected_faults) {
    static pool_copy pool;
    static pool_copy corrupted;
    for (int is_dense = 0; is_dense < 2; is_dense++) {
        run_churn(&pool, is_dense);
        assert_fault(&pool, "none");

        uint32_t chunk = find_slot_pair(&pool, false, true);
        const size_t first = get_slot(&pool, chunk, 0);
        const size_t second = get_slot(&pool, chunk, 1);

        corrupted = pool;
        corrupted.slots[second].key = pool.slots[first].key;
        assert_fault(&corrupted, "an id is not unique");
        corrupted.slots[first].key = pool.slots[second].key;
        assert_fault(&corrupted, "an id does not map to its slot");
        corrupted = pool;
        corrupted.pages[1] = corrupted.pages[0];
        assert_fault(&corrupted, "a page has two owners");
        corrupted = pool;
        corrupted.free_page_count++;
        assert_fault(&corrupted, "the free page count is not capacity minus allocated");
        corrupted = pool;
        chunk = find_slot_pair(&pool, true, false);
        const size_t last = get_slot(&pool, chunk, pool.chunks[chunk].spawn_count - 1);
        corrupted.slots[last].is_live = true;
        corrupted.slots[last].key =
            pool.chunks[chunk].first_key + pool.chunks[chunk].spawn_count - 1;
        assert_fault(&corrupted, is_dense ? "a live slot lies past the compacted range"
                                          : "the indirect count is not the live count");
    }
}

static size_t count_particles(const particle_list *particles, ew_emitter emitter) {
    size_t count = 0;
    for (size_t i = 0; i < particles->count; i++) {
        count += particles->items[i].emitter.index == emitter.index;
    }
    return count;
}

/* The low-priority emitter fills the budget before the high-priority emitter starts. */
TEST(budget_exceeded_keeps_top_priority_and_counts_drops) {
    uint64_t dropped_count = 0;
    for (size_t i = 0; i < FRAME_RATE_COUNT; i++) {
        test_host host;
        test_host_open_zero_gravity(&host);
        assert_ok(ew_world_set_particle_budget(host.world, 4000, 8192));
        ew_emitter_desc desc = ew_emitter_desc_default();
        desc.layers[0].rate = 5000;
        const ew_emitter low_priority = test_host_add_emitter(&host, &desc);
        desc.layers[0].rate = 3000;
        desc.priority = 9;
        desc.start = 0.9;
        const ew_emitter high_priority = test_host_add_emitter(&host, &desc);
        test_host_run_until(&host, frame_rates[i], 3);

        particle_list particles = read_particles(host.world);
        ew_emitter_report reports[2];
        assert_ok(ew_emitter_get_report(host.world, high_priority, &reports[0]));
        assert_ok(ew_emitter_get_report(host.world, low_priority, &reports[1]));
        assert_int_equal(count_particles(&particles, high_priority), 3000);
        assert_le((double)particles.count, 4002);
        assert_int_equal(reports[0].dropped + reports[0].evicted, 0);
        assert_int_equal(reports[1].spawned + reports[1].dropped, 15001);
        assert_true(reports[1].dropped > 1000 && reports[1].evicted > 0);
        assert_true(i == 0 || reports[1].dropped == dropped_count);
        dropped_count = reports[1].dropped;
        particle_list_free(&particles);
        test_host_close(&host);
    }
}

static ew_emitter_desc sample_emitter_desc(rng *random, uint32_t seed) {
    ew_emitter_desc desc;
    assert_ok(ew_emitter_desc_preset(&desc, ew_emitter_preset_names()[seed % 7], nullptr));
    desc.scale = sample_log_uniform(random, 0.1, 10);
    desc.direction = (ew_vec3){sample_uniform(random, -1, 1), sample_uniform(random, -1, 1),
                               sample_uniform(random, -1, 1)};
    for (ew_layer_desc *layer = desc.layers; layer < desc.layers + desc.layer_count; layer++) {
        layer->drag.least *= floor(sample_uniform(random, 0, 2));
        layer->inherit_velocity = floor(sample_uniform(random, 0, 3)) / 2;
        layer->vortex = floor(sample_uniform(random, 0, 1.3)) * 30;
    }
    return desc;
}

static void assert_bounded(const ew_particle_snapshot *snapshot, const ew_particle *particle) {
    size_t batch_count = 0;
    for (size_t i = 0; i < snapshot->batches.count; i++) {
        const ew_draw_batch *batch = &snapshot->batches.items[i];
        if (batch->info->layer == particle->layer &&
            particle->id - batch->first_id < batch->count) {
            assert_le(ew_length(ew_vec3_sub(particle->position, batch->origin)),
                      batch->bounds.radius);
            batch_count++;
        }
    }
    assert_int_equal(batch_count, 1);
}

TEST(batch_bounds_random_emitters_contain_every_particle) {
    for (uint32_t seed = 0; seed < 21; seed++) {
        rng random = {seed};
        test_host host;
        test_host_open(&host);
        ew_emitter_desc desc = sample_emitter_desc(&random, seed);
        const ew_pose pose = {.velocity = {sample_log_uniform(&random, 1, 7000), 0, 0},
                              .rotation = {0, 0, 0, 1},
                              .spin = {0, 0, sample_uniform(&random, -3, 3)}};
        assert_ok(ew_body_create(host.world, &pose, &desc.parent));
        test_host_add_emitter(&host, &desc);
        test_host_run_until(&host, 10, 0.6);
        ew_air air = ew_air_standard(0);
        air.wind.y = sample_uniform(&random, -40, 40);
        assert_ok(ew_world_set_air(host.world, &air));
        test_host_run_until(&host, 10, sample_uniform(&random, 0.7, 2.5));

        ew_frame frame;
        ew_snapshot_access access;
        assert_ok(ew_world_publish(host.world, &frame));
        assert_ok(ew_world_find_snapshot(host.world, frame, &ew_particle_class, &access, nullptr));
        particle_list particles = read_frame_particles(host.world, frame);
        assert_true(particles.count > 0);
        for (size_t i = 0; i < particles.count; i++) {
            assert_bounded(access.snapshot, &particles.items[i]);
        }
        particle_list_free(&particles);
        test_host_close(&host);
    }
}

static ew_frame_record run_frame(test_host *host) {
    ew_frame frame;
    ew_frame_record record;
    assert_ok(test_host_advance(host, ew_world_clock(host->world).time + SECOND / 60));
    assert_ok(ew_world_publish(host->world, &frame));
    test_image image = test_host_draw(host, frame);
    image_free(&image);
    assert_ok(ew_frame_get_record(host->world, frame, &record));
    assert_ok(ew_frame_release(host->world, frame));
    return record;
}

TEST(steady_frame_many_emitters_adds_no_pass_or_allocation) {
    ew_frame_record records[2];
    for (int many = 0; many < 2; many++) {
        test_host host;
        test_host_open_zero_gravity(&host);
        ew_emitter_desc desc = ew_emitter_desc_default();
        desc.layers[0].rate = 200;
        desc.layers[0].life = (ew_range){0.2, 0.2};
        desc.layers[0].turbulence = 1;
        for (int i = 0; i < (many ? 200 : 1); i++) {
            test_host_add_emitter(&host, &desc);
        }
        long call_count = 0;
        for (int frame = 0; frame < 90; frame++) {
            call_count = frame == 60 ? host.allocations.call_count : call_count;
            records[many] = run_frame(&host);
        }
        assert_int_equal(host.allocations.call_count, call_count);
        test_host_close(&host);
    }
    assert_int_equal(records[0].dispatches, records[1].dispatches);
    assert_int_equal(records[0].views[0].dispatches, records[1].views[0].dispatches);
    assert_int_equal(records[0].views[0].draws, records[1].views[0].draws);
}

TEST(emitters_inactive_or_expired_record_nothing) {
    test_host host;
    test_host_open(&host);
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].life = (ew_range){0.1, 0.1};
    desc.layers[0].turbulence = 1;
    for (uint32_t i = 0; i < 1000; i++) {
        desc.layers[0].burst = i % 2;
        test_host_add_emitter(&host, &desc);
    }
    test_host_run_until(&host, 60, 0.2);
    const ew_frame_record record = run_frame(&host);
    assert_int_equal(record.dispatches + record.views[0].dispatches + record.views[0].draws +
                         record.uploaded_bytes,
                     0);
    test_host_close(&host);
}

static void count_moved_particle(void *count, const ew_particle *particle) {
    *(size_t *)count += fabs(particle->position.y - 0.25) < 1e-5;
}

TEST(particles_exceeding_one_binding_all_move) {
    test_host host;
    test_host_open_zero_gravity(&host);
    ew_emitter_desc desc = ew_emitter_desc_default();
    desc.layers[0].burst = 4500000;
    desc.layers[0].speed = (ew_range){15, 15};
    desc.layers[0].simulation = EW_SIMULATION_RECURRENT;
    test_host_add_emitter(&host, &desc);
    test_host_run_until(&host, 60, 1.0 / 60);
    ew_frame frame;
    size_t count = 0;
    assert_ok(ew_world_publish(host.world, &frame));
    assert_ok(host_read_particles(get_test_device(), host.world, frame, count_moved_particle,
                                  &count, nullptr));
    assert_int_equal(count, 4500000);
    test_host_close(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pool_invariants_after_churn_hold_and_detect_injected_faults),
        cmocka_unit_test(budget_exceeded_keeps_top_priority_and_counts_drops),
        cmocka_unit_test(batch_bounds_random_emitters_contain_every_particle),
        cmocka_unit_test(steady_frame_many_emitters_adds_no_pass_or_allocation),
        cmocka_unit_test(emitters_inactive_or_expired_record_nothing),
        cmocka_unit_test(particles_exceeding_one_binding_all_move),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
