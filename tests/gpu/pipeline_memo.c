#include "gpu/pipeline_memo.h"

#include "gpu/device.h"

#include <stdlib.h>
#include <string.h>

/* Exactly one of the handles is set. */
typedef struct memo_entry {
    uint64_t key;
    WGPUShaderModule module;
    WGPUComputePipeline compute;
    WGPURenderPipeline render;
} memo_entry;

static memo_entry entries[128];
static size_t entry_count;
static bool is_enabled;

/* This is FNV-1a. */
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    }
    return hash;
}

static uint64_t hash_string(uint64_t hash, WGPUStringView text) {
    return hash_bytes(hash, text.data,
                      text.length == WGPU_STRLEN ? strlen(text.data) : text.length);
}

static uint64_t hash_constants(uint64_t hash, const WGPUConstantEntry *constants, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = hash_bytes(hash, &constants[i].value, sizeof constants[i].value);
    }
    return hash;
}

static memo_entry *find_entry(uint64_t key) {
    for (size_t i = 0; i < entry_count; i++) {
        if (entries[i].key == key) {
            return &entries[i];
        }
    }
    if (entry_count == sizeof entries / sizeof *entries) {
        abort();
    }
    entries[entry_count] = (memo_entry){key};
    return &entries[entry_count++];
}

static uint64_t get_module_key(const WGPUShaderModuleDescriptor *desc) {
    return hash_string(1, ((const WGPUShaderSourceWGSL *)desc->nextInChain)->code);
}

static uint64_t get_compute_key(const WGPUComputePipelineDescriptor *desc) {
    const uint64_t hash = hash_string((uintptr_t)desc->compute.module, desc->compute.entryPoint);
    return hash_constants(hash, desc->compute.constants, desc->compute.constantCount);
}

/* Blend states are constants, so their addresses identify them. */
static uint64_t get_render_key(const WGPURenderPipelineDescriptor *desc) {
    const WGPUColorTargetState *target = desc->fragment->targets;
    uint64_t hash = hash_string((uintptr_t)desc->vertex.module, desc->vertex.entryPoint);
    hash =
        hash_string(hash + (uintptr_t)target->blend + target->format, desc->fragment->entryPoint);
    return hash_constants(hash, desc->vertex.constants, desc->vertex.constantCount);
}

/* The linker chooses the names __real_ and __wrap_. */
#define WRAP_CREATE(kind, member, get_key)                                                \
    WGPU##kind __real_wgpuDeviceCreate##kind(WGPUDevice, const WGPU##kind##Descriptor *); \
    WGPU##kind __wrap_wgpuDeviceCreate##kind(WGPUDevice, const WGPU##kind##Descriptor *); \
    WGPU##kind __wrap_wgpuDeviceCreate##kind(WGPUDevice device,                           \
                                             const WGPU##kind##Descriptor *desc) {        \
        if (!is_enabled) {                                                                \
            return __real_wgpuDeviceCreate##kind(device, desc);                           \
        }                                                                                 \
        memo_entry *entry = find_entry(get_key(desc));                                    \
        if (!entry->member) {                                                             \
            entry->member = __real_wgpuDeviceCreate##kind(device, desc);                  \
        }                                                                                 \
        wgpu##kind##AddRef(entry->member);                                                \
        return entry->member;                                                             \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage) */
WRAP_CREATE(ShaderModule, module, get_module_key)
WRAP_CREATE(ComputePipeline, compute, get_compute_key)
WRAP_CREATE(RenderPipeline, render, get_render_key)
/* NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage) */

void begin_pipeline_memo(void) {
    is_enabled = true;
}

void end_pipeline_memo(void) {
    is_enabled = false;
    for (; entry_count > 0; entry_count--) {
        memo_entry *entry = &entries[entry_count - 1];
        EW_RELEASE(ShaderModule, entry->module);
        EW_RELEASE(ComputePipeline, entry->compute);
        EW_RELEASE(RenderPipeline, entry->render);
    }
}
