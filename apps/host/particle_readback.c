#include "host/particle_readback.h"

#include "core/memory.h"

#include <emberwake/world.h>

#include <stdlib.h>

static ew_result read_part(host_device *device, ew_world *world, ew_frame frame, uint32_t part,
                           WGPUBuffer target, void *bytes, ew_error *error) {
    size_t size = 0;
    WGPUCommandEncoder encoder = host_device_create_encoder(device);
    const ew_result record_result =
        ew_frame_record_census(world, frame, part, encoder, target, &size);
    EW_TRY(host_device_submit_and_wait(device, encoder, error));
    return record_result == EW_OK ? host_device_read_buffer(device, target, size, bytes, error)
                                  : EW_FAIL(error, record_result, "%s", ew_world_error(world));
}

ew_result host_read_particles(host_device *device, ew_world *world, ew_frame frame,
                              void (*visit)(void *user, const ew_particle *particle), void *user,
                              ew_error *error) {
    const uint32_t part_count = ew_frame_census_parts(world, frame);
    if (part_count == 0) {
        return EW_OK;
    }
    const WGPUBufferDescriptor desc = {.usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                       .size = EW_CENSUS_PART_SIZE};
    WGPUBuffer target = wgpuDeviceCreateBuffer(device->handle, &desc);
    void *bytes = malloc(EW_CENSUS_PART_SIZE);
    ew_result result = bytes ? EW_OK : ew_out_of_memory(error);
    for (uint32_t part = 0; result == EW_OK && part < part_count; part++) {
        result = read_part(device, world, frame, part, target, bytes, error);
        result =
            result == EW_OK ? ew_frame_read_census(world, frame, part, bytes, visit, user) : result;
    }
    free(bytes);
    wgpuBufferRelease(target);
    return result;
}

static int compare_particles(const void *first, const void *second) {
    const ew_particle *a = first;
    const ew_particle *b = second;
    if (a->emitter.index != b->emitter.index) {
        return a->emitter.index < b->emitter.index ? -1 : 1;
    }
    if (a->layer != b->layer) {
        return a->layer < b->layer ? -1 : 1;
    }
    return (a->id > b->id) - (a->id < b->id);
}

void host_sort_particles(ew_particle *particles, size_t count) {
    if (count > 0) {
        qsort(particles, count, sizeof *particles, compare_particles);
    }
}
