#include "physics/result_queue.h"

#include <string.h>

/* The GPU buffer has capacity for every possible hit. The first readback copies only this many,
 * plus twice the last decoded step's hit count. */
static constexpr uint32_t MIN_READBACK_HIT_COUNT = 8192;

ew_result ew_result_queue_begin_step(ew_result_queue *queue, WGPUCommandEncoder encoder,
                                     const ew_collision_scene *scene, size_t max_hit_count,
                                     ew_step_readback **step, ew_error *error) {
    const ew_allocator *allocator = &queue->gpu->allocator;
    EW_TRY(EW_RESERVE(allocator, &queue->steps, queue->pending_count + 1, error));
    queue->steps.count += queue->steps.count == queue->pending_count;
    ew_step_readback *next = &queue->steps.items[queue->pending_count];
    next->sources.count = next->reactions.count = next->hits.count = 0;
    next->total = next->taken = (ew_amounts){};
    next->digest = 0;
    next->is_decoded = !scene;
    *step = scene ? next : nullptr;
    if (!scene) {
        return EW_OK;
    }
    const ew_bytes listeners = EW_BYTES_OF(scene->listeners);
    EW_TRY(ew_readback_reserve(&next->readback, error));
    EW_TRY(EW_RESERVE(allocator, &next->listeners, scene->listeners.count, error));

    memcpy(next->listeners.items, listeners.data, listeners.size);
    next->listeners.count = scene->listeners.count;
    next->first_hit = scene->uniforms.first_hit * sizeof(uint32_t);
    const size_t expected_hit_count = MIN_READBACK_HIT_COUNT + 2 * queue->recent_hit_count;
    next->required_size = next->first_hit + (expected_hit_count < max_hit_count ? expected_hit_count
                                                                                : max_hit_count) *
                                                sizeof(ew_hit_record);
    ew_buffer_reserve(queue->gpu, &next->contact_totals, "emberwake contact totals",
                      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                      next->first_hit + max_hit_count * sizeof(ew_hit_record));
    wgpuCommandEncoderClearBuffer(encoder, next->contact_totals.handle, 0, next->first_hit);
    return EW_OK;
}

static void record_readback(const ew_result_queue *queue, ew_step_readback *step,
                            WGPUCommandEncoder encoder) {
    if (!step->is_decoded && ew_readback_poll(&step->readback) == EW_READBACK_IDLE) {
        ew_readback_record(&step->readback, queue->gpu, queue->submissions, encoder,
                           &step->contact_totals, step->required_size);
    }
}

void ew_result_queue_end_step(ew_result_queue *queue, WGPUCommandEncoder encoder, ew_ticks from,
                              ew_ticks to, ew_ticks due) {
    ew_step_readback *step = &queue->steps.items[queue->pending_count++];
    step->sequence = ++queue->sent.exchanges;
    step->from = from;
    step->to = to;
    step->due = due;
    record_readback(queue, step, encoder);
}

void ew_result_queue_begin_advance(ew_result_queue *queue, WGPUCommandEncoder encoder) {
    for (size_t i = 0; i < queue->pending_count; i++) {
        record_readback(queue, &queue->steps.items[i], encoder);
    }
}

ew_result ew_result_queue_poll(ew_result_queue *queue, ew_error *error) {
    for (size_t i = 0; i < queue->pending_count; i++) {
        if (ew_readback_poll(&queue->steps.items[i].readback) == EW_READBACK_FAILED) {
            atomic_store(&queue->submissions->is_device_lost, true);
        }
    }
    for (size_t i = 0;
         i < queue->pending_count && !atomic_load(&queue->submissions->is_device_lost); i++) {
        ew_step_readback *step = &queue->steps.items[i];
        if (ew_readback_poll(&step->readback) == EW_READBACK_READY) {
            EW_TRY(ew_step_readback_decode(step, &queue->gpu->allocator, error));
            ew_amounts_add(&queue->sent.amounts, &step->total);
            queue->recent_hit_count =
                (step->required_size - step->first_hit) / sizeof(ew_hit_record);
        }
    }
    return EW_OK;
}

ew_result ew_result_queue_receive(ew_result_queue *queue, const ew_environment *environment,
                                  ew_exchange *exchange, ew_error *error) {
    const ew_step_readback *oldest = queue->steps.items;
    if (queue->pending_count == 0 || !oldest->is_decoded) {
        return EW_PENDING;
    }
    EW_TRY(EW_RESERVE(&queue->gpu->allocator, &queue->host_hits, oldest->hits.count, error));
    for (size_t i = 0; i < oldest->hits.count; i++) {
        ew_hit *hit = &queue->host_hits.items[i];
        *hit = oldest->hits.items[i];
        hit->point = ew_environment_export_position(environment, hit->point, hit->time);
        hit->speed /= environment->meters_per_unit;
    }
    *exchange = (ew_exchange){oldest->sequence,
                              oldest->from,
                              oldest->to,
                              oldest->due,
                              oldest->reactions.items,
                              oldest->reactions.count,
                              queue->host_hits.items,
                              oldest->hits.count,
                              oldest->taken};
    queue->received_sequence = oldest->sequence;
    return EW_OK;
}

ew_result ew_result_queue_acknowledge(ew_result_queue *queue, ew_colliders *colliders,
                                      uint64_t sequence, ew_error *error) {
    if (sequence == 0 || sequence > queue->received_sequence) {
        return EW_FAIL(error, EW_ERROR_INVALID, "exchange %llu has not been received",
                       (unsigned long long)sequence);
    }
    if (sequence <= queue->applied.exchanges) {
        return EW_OK;
    }
    ew_step_readback *steps = queue->steps.items;
    const ew_step_readback oldest = steps[0];
    for (size_t i = 0; i < oldest.reactions.count; i++) {
        const ew_reaction *reaction = &oldest.reactions.items[i];
        ew_collider_state *collider = ew_handle_pool_find(
            &colliders->table, reaction->collider.index, reaction->collider.generation, nullptr);
        if (collider) {
            ew_amounts_add(&collider->applied, &reaction->amounts);
        }
    }
    queue->applied.exchanges++;
    ew_amounts_add(&queue->applied.amounts, &oldest.total);
    queue->digest = ew_digest_add(queue->digest, oldest.digest ^ (uint64_t)oldest.to);
    memmove(steps, steps + 1, --queue->pending_count * sizeof *steps);
    steps[queue->pending_count] = oldest;
    return EW_OK;
}

void ew_result_queue_fill_ledger(const ew_result_queue *queue, ew_ticks stepped_time,
                                 ew_ledger *ledger) {
    ledger->sent = queue->sent;
    ledger->applied = queue->applied;
    ledger->pending = (ew_account){queue->pending_count};
    ledger->digest = queue->digest;
    ledger->lost = atomic_load(&queue->submissions->is_device_lost);
    ledger->lost_from = ledger->lost_to = stepped_time;
    for (size_t i = queue->pending_count; i-- > 0;) {
        const ew_step_readback *step = &queue->steps.items[i];
        ew_amounts_add(&ledger->pending.amounts, &step->total);
        if (ledger->lost && !step->is_decoded) {
            ledger->lost_from = step->from;
            ledger->lost_to = queue->steps.items[queue->pending_count - 1].to;
        }
    }
}

void ew_result_queue_free(ew_result_queue *queue) {
    for (size_t i = 0; i < queue->steps.count; i++) {
        ew_step_readback_free(&queue->steps.items[i], &queue->gpu->allocator);
    }
    ew_free(&queue->gpu->allocator, queue->steps.items);
    ew_free(&queue->gpu->allocator, queue->host_hits.items);
}
