#include "effects/particles/layer_hierarchy.h"

#include "core/math.h"

static double limit_to_duration(const ew_layer_desc *layer, double seconds) {
    return layer->duration == EW_AUTO ? seconds : ew_min(seconds, layer->duration);
}

double ew_count_path_spawns(const ew_emitter_desc *desc, uint32_t layer) {
    const ew_layer_desc *layer_desc = &desc->layers[layer];
    return ceil(
        layer_desc->rate *
        limit_to_duration(
            layer_desc, ew_max(desc->layers[layer_desc->source].life.most - layer_desc->delay, 0)));
}

/* The size is a power of two, so that no ring straddles a page. */
static double get_ring_size(const ew_layer_desc *layer, double spawn_count) {
    return spawn_count > 0 ? exp2(ceil(log2(ew_min(layer->rate * layer->life.most + EW_SPARE_KNOTS,
                                                   spawn_count + 1))))
                           : 0;
}

ew_layer_hierarchy ew_get_layer_hierarchy(const ew_emitter_desc *desc, uint32_t layer) {
    const ew_layer_desc *layer_desc = &desc->layers[layer];
    if (layer_desc->trigger == EW_TRIGGER_NONE) {
        return (ew_layer_hierarchy){.root = layer,
                                    .slots_per_parent = 1,
                                    .slots_per_root = 1,
                                    .max_death_time = layer_desc->life.most};
    }
    ew_layer_hierarchy hierarchy = ew_get_layer_hierarchy(desc, layer_desc->source);

    hierarchy.generation++;
    hierarchy.slots_per_parent = layer_desc->trigger == EW_TRIGGER_PATH
                                     ? ew_count_path_spawns(desc, layer)
                                     : layer_desc->burst;
    hierarchy.slots_per_parent *= layer_desc->trigger == EW_TRIGGER_HIT ? layer_desc->hits : 1;
    hierarchy.slots_per_parent = layer_desc->sprite == EW_SPRITE_RIBBON
                                     ? get_ring_size(layer_desc, hierarchy.slots_per_parent)
                                     : hierarchy.slots_per_parent;
    hierarchy.min_spawn_time += layer_desc->trigger == EW_TRIGGER_DEATH
                                    ? desc->layers[layer_desc->source].life.least
                                    : layer_desc->delay;
    hierarchy.slots_per_root *= hierarchy.slots_per_parent;
    hierarchy.max_spawn_time = layer_desc->trigger == EW_TRIGGER_BIRTH ? hierarchy.max_spawn_time
                                                                       : hierarchy.max_death_time;
    hierarchy.max_death_time = hierarchy.max_spawn_time + layer_desc->life.most;
    return hierarchy;
}

double ew_count_slots_per_root(const ew_emitter_desc *desc, uint32_t root) {
    double slot_count = 0;
    for (uint32_t i = root; i < desc->layer_count; i++) {
        const ew_layer_hierarchy hierarchy = ew_get_layer_hierarchy(desc, i);
        slot_count += hierarchy.root == root ? hierarchy.slots_per_root : 0;
    }
    return slot_count;
}

unsigned ew_layer_get_channels(const ew_layer_desc *layer) {
    const bool is_aerodynamic = layer->drag_coefficient > 0;
    const bool transfers_heat = layer->collide && layer->exchange && layer->temperature.most > 0;
    const unsigned channels = (is_aerodynamic ? EW_CHANNEL_DENSITY : 0) |
                              (layer->heating > 0 || transfers_heat ? EW_CHANNEL_TEMPERATURE : 0) |
                              (is_aerodynamic || layer->drag.most > 0 ? EW_CHANNEL_WIND : 0);
    return ew_layer_is_physical(layer) ? channels : 0;
}

double ew_layer_get_max_alive(const ew_layer_desc *layer) {
    return layer->burst + layer->rate * limit_to_duration(layer, layer->life.most);
}
