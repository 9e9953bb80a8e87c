#include "effects/particles/simulation/conversion.h"

/* For each entry of the layer table, the id + 1 of its converted copy, or 0. The table holds a
 * reference to each copy. */
typedef struct conversion_table {
    ew_chunk_pool *pool;
    const ew_layer_conditions *conditions;
    uint32_t *converted_ids;
} conversion_table;

/* Returns a bit for each layer of `chunk` that becomes recurrent, and for each ribbon behind one.
 */
static uint8_t select_layers(const conversion_table *table, const ew_particle_chunk *chunk) {
    bool is_selected[EW_MAX_LAYERS] = {}; /* By the index within the emitter. */
    uint8_t mask = 0;
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        const ew_layer_info *info =
            ew_get_layer_info(&table->pool->layers, chunk->layers[i].layer_id);
        is_selected[info->layer] = info->is_ribbon
                                       ? is_selected[info->parent_layer]
                                       : ew_layer_needs_conversion(info, table->conditions);
        mask |= (uint8_t)(is_selected[info->layer] << i);
    }
    return mask;
}

/* Precondition: the layer table has capacity for one more entry. */
static uint32_t get_converted_id(const conversion_table *table, uint32_t id) {
    ew_layer_table *layers = &table->pool->layers;
    if (table->converted_ids[id] == 0) {
        ew_compiled_layer compiled = {*ew_get_layer_params(layers, id),
                                      *ew_get_layer_info(layers, id)};
        ew_layer_convert(&compiled, table->conditions);
        table->converted_ids[id] = ew_layer_table_add(layers, &compiled) + 1;
    }
    return table->converted_ids[id] - 1;
}

/* `time` is that to which the chunk would have been simulated if it had needed steps. */
static ew_result convert_chunk(const conversion_table *table, ew_particle_chunk *chunk,
                               ew_ticks time) {
    ew_chunk_pool *pool = table->pool;
    ew_particle_chunk converted = *chunk;
    converted.converted_layer_mask = select_layers(table, chunk);
    if (converted.converted_layer_mask == 0) {
        return EW_OK;
    }
    EW_TRY(ew_layer_table_reserve(&pool->layers, pool->allocator, chunk->layer_count, nullptr));
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        if (converted.converted_layer_mask >> i & 1) {
            converted.layers[i].layer_id = get_converted_id(table, chunk->layers[i].layer_id);
        }
    }
    EW_TRY(ew_chunk_pool_add_missing_pages(pool, &converted));
    converted.simulated_time = ew_chunk_needs_steps(pool, chunk) ? chunk->simulated_time : time;
    for (uint32_t i = 0; i < chunk->layer_count; i++) {
        ew_get_layer_entry(&pool->layers, converted.layers[i].layer_id)->reference_count++;
        ew_layer_table_release(&pool->layers, chunk->layers[i].layer_id);
    }
    *chunk = converted;
    return EW_OK;
}

ew_result ew_convert_analytic_chunks(ew_chunk_pool *pool, const ew_layer_conditions *conditions,
                                     ew_ticks coupled_time, ew_ticks uncoupled_time) {
    const uint32_t entry_count = pool->layers.entry_count;
    const conversion_table table = {
        pool, conditions, ew_allocate(pool->allocator, (entry_count + 1) * sizeof(uint32_t))};
    if (!table.converted_ids) {
        return EW_ERROR_MEMORY;
    }
    ew_result result = EW_OK;
    for (size_t i = 0; i < pool->chunks.slots.count; i++) {
        ew_particle_chunk *chunk = ew_handle_pool_get(&pool->chunks, i);
        if (ew_handle_pool_is_used(&pool->chunks, i) && !chunk->is_retired) {
            result = ew_keep_failure(
                result,
                convert_chunk(&table, chunk, chunk->is_coupled ? coupled_time : uncoupled_time));
        }
    }
    for (uint32_t id = 0; id < entry_count; id++) {
        if (table.converted_ids[id] != 0) {
            ew_layer_table_release(&pool->layers, table.converted_ids[id] - 1);
        }
    }
    ew_free(pool->allocator, table.converted_ids);
    return result;
}
