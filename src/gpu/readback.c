#include "gpu/readback.h"

#include <stdlib.h>

/* Values of ew_map_state.state, besides those of ew_readback_state. */
enum {
    STATE_MAPPING = -1,
    STATE_ABANDONED = -2,
};

/* The map callback may run on any thread, and after the library's objects are destroyed. So this
 * comes from malloc, and the later of the callback and ew_readback_free frees it. */
typedef struct ew_map_state {
    atomic_int state;
    struct ew_map_state *next;
    WGPUBuffer buffer;
    size_t size;
    uint64_t serial;
} map_state;

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView, void *user, void *) {
    map_state *map = user;
    const int state = status == WGPUMapAsyncStatus_Success ? EW_READBACK_READY : EW_READBACK_FAILED;
    if (atomic_exchange(&map->state, state) == STATE_ABANDONED) {
        free(map);
    }
}

ew_result ew_readback_reserve(ew_readback *readback, ew_error *error) {
    if (!readback->map_state) {
        readback->map_state = calloc(1, sizeof *readback->map_state);
    }
    return readback->map_state ? EW_OK : ew_out_of_memory(error);
}

ew_readback_state ew_readback_poll(const ew_readback *readback) {
    const int state =
        readback->map_state ? atomic_load(&readback->map_state->state) : EW_READBACK_IDLE;
    return state == STATE_MAPPING ? EW_READBACK_PENDING : (ew_readback_state)state;
}

static void push_unmapped(ew_submission_tracker *tracker, map_state *map) {
    map->next = atomic_load(&tracker->unmapped_readbacks);
    while (!atomic_compare_exchange_weak(&tracker->unmapped_readbacks, &map->next, map)) {
    }
}

void ew_readback_record(ew_readback *readback, const ew_gpu *gpu, ew_submission_tracker *tracker,
                        WGPUCommandEncoder encoder, const ew_buffer *source, size_t size) {
    ew_buffer_reserve(gpu, &readback->buffer, "emberwake readback", WGPUBufferUsage_MapRead, size);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source->handle, 0, readback->buffer.handle, 0,
                                         size);
    map_state *map = readback->map_state;
    map->buffer = readback->buffer.handle;
    map->size = readback->size = size;
    map->serial = tracker->serial;
    atomic_store(&map->state, EW_READBACK_PENDING);
    push_unmapped(tracker, map);
}

static void map_submitted(ew_submission_tracker *tracker, uint64_t serial) {
    for (map_state *next = atomic_exchange(&tracker->unmapped_readbacks, nullptr); next;) {
        map_state *map = next;
        next = map->next;
        if (map->serial > serial) {
            push_unmapped(tracker, map);
            continue;
        }
        atomic_store(&map->state, STATE_MAPPING);
        wgpuBufferMapAsync(map->buffer, WGPUMapMode_Read, 0, map->size,
                           (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                       .callback = on_mapped,
                                                       .userdata1 = map});
    }
}

void ew_mark_submitted(ew_submission_tracker *tracker, uint64_t serial) {
    uint64_t known = atomic_load(&tracker->submitted_serial);
    while (known < serial &&
           !atomic_compare_exchange_weak(&tracker->submitted_serial, &known, serial)) {
    }
    /* Another thread may mark a later batch while this one holds the stack, and find the stack
     * empty. So this repeats until the serial is unchanged. */
    while (!atomic_load(&tracker->is_device_lost)) {
        known = atomic_load(&tracker->submitted_serial);
        map_submitted(tracker, known);
        if (known == atomic_load(&tracker->submitted_serial)) {
            break;
        }
    }
}

const void *ew_readback_get_data(const ew_readback *readback) {
    return wgpuBufferGetConstMappedRange(readback->buffer.handle, 0, readback->size);
}

void ew_readback_finish(ew_readback *readback) {
    wgpuBufferUnmap(readback->buffer.handle);
    atomic_store(&readback->map_state->state, EW_READBACK_IDLE);
}

void ew_readback_free(ew_readback *readback) {
    map_state *map = readback->map_state;
    if (map && atomic_load(&map->state) == STATE_MAPPING) {
        wgpuBufferUnmap(readback->buffer.handle); /* This cancels the request. */
    }
    if (map && atomic_exchange(&map->state, STATE_ABANDONED) != STATE_MAPPING) {
        free(map);
    }
    ew_buffer_free(&readback->buffer);
    readback->map_state = nullptr;
}
