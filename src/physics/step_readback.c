#include "physics/step_readback.h"

#include <stdlib.h>
#include <string.h>

void ew_amounts_add(ew_amounts *sum, const ew_amounts *addend) {
    *sum = (ew_amounts){ew_vec3_add(sum->impulse, addend->impulse),
                        ew_vec3_add(sum->torque, addend->torque), sum->mass + addend->mass,
                        sum->heat + addend->heat, sum->hits + addend->hits};
}

/* Decodes a two's complement integer in units of 2^-64. */
static double decode_amount(const uint32_t *words) {
    const uint32_t sign_mask = words[EW_WORDS_PER_AMOUNT - 1] >> 31 ? UINT32_MAX : 0;
    double magnitude = 0;
    for (int i = EW_WORDS_PER_AMOUNT - 1; i >= 0; i--) {
        magnitude = magnitude * 0x1p32 + (words[i] ^ sign_mask);
    }
    return (sign_mask ? -magnitude - 1 : magnitude) * 0x1p-64;
}

static ew_amounts decode_total(const uint32_t *words) {
    double values[EW_AMOUNTS_PER_TOTAL];
    for (size_t i = 0; i < EW_AMOUNTS_PER_TOTAL; i++) {
        values[i] = decode_amount(&words[EW_FIRST_AMOUNT_WORD + i * EW_WORDS_PER_AMOUNT]);
    }
    const double *impulse = &values[EW_AMOUNT_IMPULSE];
    const double *torque = &values[EW_AMOUNT_TORQUE];
    return (ew_amounts){{impulse[0], impulse[1], impulse[2]},
                        {torque[0], torque[1], torque[2]},
                        values[EW_AMOUNT_MASS],
                        values[EW_AMOUNT_HEAT],
                        words[0]};
}

static void decode_reactions(ew_step_readback *step, const uint32_t *words) {
    static const uint32_t zero_total[EW_WORDS_PER_TOTAL];
    step->taken = decode_total(&words[EW_FIRST_TOTAL_WORD]);
    for (size_t i = 0; i < step->listeners.count; i++) {
        const ew_listener *listener = &step->listeners.items[i];
        const uint32_t *total = &words[EW_FIRST_TOTAL_WORD + (i + 1) * EW_WORDS_PER_TOTAL];
        if (memcmp(total, zero_total, sizeof zero_total) == 0) {
            continue;
        }
        ew_amounts amounts = decode_total(total);
        amounts.torque = ew_vec3_add(amounts.torque, ew_cross(listener->arm, amounts.impulse));
        step->reactions.items[step->reactions.count++] =
            (ew_reaction){listener->collider, listener->body, listener->user, amounts};
        ew_amounts_add(&step->total, &amounts);
        step->digest = ew_digest_add(step->digest, listener->collider.index + 1);
        for (size_t j = 0; j < EW_WORDS_PER_TOTAL; j++) {
            step->digest = ew_digest_add(step->digest, total[j]);
        }
    }
}

static ew_hit decode_hit(const ew_step_readback *step, const ew_hit_record *record) {
    const ew_listener *listener =
        &step->listeners
             .items[(record->totals_offset - EW_FIRST_TOTAL_WORD) / EW_WORDS_PER_TOTAL - 1];
    const ew_hit_source *source = &step->sources.items[record->source];
    const ew_ticks offset = ew_ticks_from_seconds(fabsf(record->time));
    const ew_ticks time = step->from + (record->time < 0 ? -offset : offset);
    return (ew_hit){
        .collider = listener->collider,
        .user = listener->user,
        .emitter = source->emitter,
        .layer = source->layer,
        .id = source->first_id + (uint32_t)(record->key - (uint32_t)source->first_id),
        .time = time < step->to ? time : step->to - 1,
        .point = ew_vec3_add(ew_inertial_frame_get_position(&source->frame, time),
                             ew_from_vec3f(record->position)),
        .normal = ew_from_vec3f(record->normal),
        .speed = record->speed,
        .impulse = record->impulse,
    };
}

/* Orders hits by time and then by identity, because the GPU appends them in no fixed order. */
static int compare_hits(const void *first, const void *second) {
    const ew_hit *hits[] = {first, second};
    uint64_t keys[2][6];
    for (int i = 0; i < 2; i++) {
        const ew_hit *hit = hits[i];
        /* The offset keeps the order of negative times, which prewarming gives. */
        const uint64_t key[] = {(uint64_t)hit->time + (UINT64_C(1) << 63),
                                hit->emitter.index,
                                hit->layer,
                                hit->id,
                                hit->collider.index,
                                (uint64_t)(hit->speed * 1e9)};
        memcpy(keys[i], key, sizeof key);
    }
    size_t index = 0;
    while (index + 1 < EW_COUNT(keys[0]) && keys[0][index] == keys[1][index]) {
        index++;
    }
    return (keys[0][index] > keys[1][index]) - (keys[0][index] < keys[1][index]);
}

ew_result ew_step_readback_decode(ew_step_readback *step, const ew_allocator *allocator,
                                  ew_error *error) {
    const uint32_t *words = ew_readback_get_data(&step->readback);
    const size_t capacity =
        (step->contact_totals.capacity - step->first_hit) / sizeof(ew_hit_record);
    const size_t hit_count = words[0] < capacity ? words[0] : capacity;
    step->required_size = step->first_hit + hit_count * sizeof(ew_hit_record);
    if (step->required_size <= step->readback.size) {
        EW_TRY(EW_RESERVE(allocator, &step->reactions, step->listeners.count, error));
        EW_TRY(EW_RESERVE(allocator, &step->hits, hit_count + 1, error));
        decode_reactions(step, words);
        const ew_hit_record *records = (const void *)((const char *)words + step->first_hit);
        for (size_t i = 0; i < hit_count; i++) {
            step->hits.items[step->hits.count++] = decode_hit(step, &records[i]);
        }
        qsort(step->hits.items, hit_count, sizeof(ew_hit), compare_hits);
        step->is_decoded = true;
    }
    ew_readback_finish(&step->readback);
    return EW_OK;
}

void ew_step_readback_free(ew_step_readback *step, const ew_allocator *allocator) {
    ew_free(allocator, step->listeners.items);
    ew_free(allocator, step->sources.items);
    ew_free(allocator, step->reactions.items);
    ew_free(allocator, step->hits.items);
    ew_buffer_free(&step->contact_totals);
    ew_readback_free(&step->readback);
}
