#include "effects/particles/layer_table.h"

#include <string.h>

static_assert(EW_MAX_WORLD_LAYERS * sizeof(ew_layer_params) <= 128 << 20,
              "the table must fit the default storage binding size");

ew_result ew_layer_table_reserve(ew_layer_table *table, const ew_allocator *allocator, size_t count,
                                 ew_error *error) {
    const size_t required_count = table->entry_count + count;
    if (required_count > EW_MAX_WORLD_LAYERS) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "a world can hold %d layers at most, counting each change of parameters "
                       "whose particles are still alive",
                       EW_MAX_WORLD_LAYERS);
    }
    while (table->blocks.count * EW_LAYERS_PER_BLOCK < required_count) {
        EW_TRY(EW_RESERVE(allocator, &table->blocks, table->blocks.count + 1, error));
        ew_layer_block *block = ew_allocate(allocator, sizeof *block);
        if (!block) {
            return ew_out_of_memory(error);
        }
        table->blocks.items[table->blocks.count++] = block;
    }
    return EW_OK;
}

bool ew_layer_table_matches(const ew_layer_table *table, uint32_t id,
                            const ew_compiled_layer *compiled) {
    return memcmp((const char *)ew_get_layer_params(table, id), (const char *)&compiled->params,
                  sizeof compiled->params) == 0 &&
           memcmp((const char *)ew_get_layer_info(table, id), (const char *)&compiled->info,
                  sizeof compiled->info) == 0;
}

static uint32_t add_entry(ew_layer_table *table, const ew_compiled_layer *compiled) {
    uint32_t id = table->first_retired - 1;
    if (table->first_retired &&
        ew_get_layer_entry(table, id)->retire_serial < table->settled_serial) {
        table->first_retired = ew_get_layer_entry(table, id)->next_retired;
    } else {
        id = table->entry_count++;
    }
    ew_layer_entry *entry = ew_get_layer_entry(table, id);
    *ew_get_layer_params(table, id) = compiled->params;
    *entry = (ew_layer_entry){.reference_count = 1};
    memcpy(&entry->info, &compiled->info, sizeof compiled->info);
    ew_assets_retain(table->assets, entry->info.sprite_asset);
    ew_assets_retain(table->assets, entry->info.shape_mesh);
    if (table->end_dirty == 0 || id < table->first_dirty) {
        table->first_dirty = id;
    }
    table->end_dirty = id < table->end_dirty ? table->end_dirty : id + 1;
    return id;
}

uint32_t ew_layer_table_add(ew_layer_table *table, const ew_compiled_layer *compiled) {
    const uint32_t id = add_entry(table, compiled);
    if (compiled->info.is_ground_burst) {
        ew_compiled_layer spherical = *compiled;
        spherical.info.is_ground_burst = false;
        spherical.params.spread = 2;
        ew_get_layer_entry(table, id)->spherical_id = add_entry(table, &spherical);
    }
    return id;
}

void ew_layer_table_release(ew_layer_table *table, uint32_t id) {
    ew_layer_entry *entry = ew_get_layer_entry(table, id);
    if (--entry->reference_count > 0) {
        return;
    }
    if (entry->info.is_ground_burst) {
        ew_layer_table_release(table, entry->spherical_id);
    }
    ew_assets_release(table->assets, entry->info.sprite_asset);
    ew_assets_release(table->assets, entry->info.shape_mesh);
    entry->retire_serial = table->serial;
    *(table->first_retired ? &ew_get_layer_entry(table, table->last_retired - 1)->next_retired
                           : &table->first_retired) = id + 1;
    table->last_retired = id + 1;
}

ew_layer_features ew_layer_table_get_features(const ew_layer_table *table) {
    ew_layer_features features = {};
    for (uint32_t id = 0; id < table->entry_count; id++) {
        const ew_layer_entry *entry = ew_get_layer_entry(table, id);
        const ew_layer_info *info = &entry->info;
        if (entry->reference_count > 0) {
            features.has_moving_fields |= info->follows_emitter;
            features.has_local_space |= info->is_local;
            features.has_physics |= info->is_physical;
            features.has_neighbors |= info->is_physical && info->neighbor_params.radius > 0;
            features.channels |= info->channels;
        }
    }
    return features;
}

size_t ew_layer_table_upload(ew_layer_table *table, const ew_gpu *gpu) {
    const size_t stride = sizeof(ew_layer_params);
    if (ew_buffer_reserve(gpu, &table->buffer, "emberwake layers", WGPUBufferUsage_Storage,
                          table->entry_count * stride)) {
        table->first_dirty = 0;
        table->end_dirty = table->entry_count;
    }
    const size_t size = (table->end_dirty - table->first_dirty) * stride;
    for (uint32_t first = table->first_dirty; first < table->end_dirty;) {
        const uint32_t block_end = (first / EW_LAYERS_PER_BLOCK + 1) * EW_LAYERS_PER_BLOCK;
        const uint32_t end = block_end < table->end_dirty ? block_end : table->end_dirty;
        wgpuQueueWriteBuffer(gpu->queue, table->buffer.handle, first * stride,
                             ew_get_layer_params(table, first), (end - first) * stride);
        first = end;
    }
    table->first_dirty = table->end_dirty = 0;
    return size;
}

void ew_layer_table_free(ew_layer_table *table, const ew_allocator *allocator) {
    for (size_t i = 0; i < table->blocks.count; i++) {
        ew_free(allocator, table->blocks.items[i]);
    }
    ew_free(allocator, (void *)table->blocks.items);
    ew_buffer_free(&table->buffer);
}
