/* The reference-counted table of compiled layers. An entry is immutable: changed parameters get a
 * new entry, and particles keep the entry that they were spawned with. Entries never move, so a
 * published frame may point to them from the render thread. */
#ifndef EW_EFFECTS_PARTICLES_LAYER_TABLE_H
#define EW_EFFECTS_PARTICLES_LAYER_TABLE_H

#include "assets/assets.h"
#include "effects/particles/layer_hierarchy.h"
#include "effects/particles/layout.h"
#include "gpu/buffer.h"

enum {
    EW_LIGHT_AGE_COUNT = 16,
    EW_LAYERS_PER_BLOCK = 64,
};

/* Layers with equal parameters interact with each other. All zeros has no neighbor forces. */
typedef struct ew_neighbor_params {
    double radius, separation, cohesion, damping, stacking;
} ew_neighbor_params;

/* The part of a compiled layer that only the CPU uses. Lengths and speeds are upper bounds. */
typedef struct ew_layer_info {
    ew_layer_hierarchy hierarchy;
    uint32_t layer, parent_layer; /* Indices within the emitter. A root's parent is EW_NONE. */
    uint32_t salt;
    ew_quality min_quality;
    ew_asset sprite_asset, shape_mesh; /* Each is all zeros if the layer does not use it. */
    bool is_recurrent, is_dense, has_children;
    bool is_auto;         /* Its `simulation` is EW_SIMULATION_AUTO. */
    bool is_ground_burst; /* It is a root layer of an emitter with `ground_burst`. */
    bool follows_emitter; /* Its forces depend on the emitter's pose. */
    bool hook_force;
    bool is_mesh;
    bool is_splattable, has_opacity, is_lit;
    bool is_ribbon, has_billows;
    bool has_ribbon;        /* A ribbon layer follows its particles. */
    bool is_slotless;       /* It is a ribbon behind analytic particles, and stores nothing. */
    bool allows_decimation; /* It has enough particles for a lower quality to omit some. */
    bool depends_on_air;    /* The wind or the density affects it, or a ribbon behind it. */
    bool ignores_density, is_local, expands;
    bool is_physical, collides, exchanges, has_extras;
    unsigned channels; /* The EW_CHANNEL_ bits that it needs. */
    ew_neighbor_params neighbor_params;
    ew_range drag;
    double life, speed, gravity_factor, max_acceleration, extent, streak, inherit_velocity,
        eddy_size;
    ew_vec3 field_position, local_gravity;
    double haze;
    double max_step_duration; /* In s. A longer step would not resolve its forces. */
    double min_radius;        /* At birth. */
    bool is_emissive;
    /* One particle's mean intensity (xyz) and opaque area (w), at quadratically spaced ages. */
    ew_vec4f light_by_age[EW_LIGHT_AGE_COUNT];
} ew_layer_info;

typedef struct ew_layer_entry {
    ew_layer_info info;
    uint32_t reference_count;
    /* If `is_ground_burst`, a reference to a copy that launches particles in all directions. */
    uint32_t spherical_id;
    uint32_t next_retired; /* An index + 1, or 0. */
    uint64_t retire_serial;
} ew_layer_entry;

typedef struct ew_layer_block {
    ew_layer_params params[EW_LAYERS_PER_BLOCK];
    ew_layer_entry entries[EW_LAYERS_PER_BLOCK];
} ew_layer_block;

/* Set `assets`, and zero the rest. */
typedef struct ew_layer_table {
    ew_assets *assets;
    EW_ARRAY(ew_layer_block *) blocks;
    uint32_t entry_count;
    uint32_t first_retired, last_retired; /* A queue. Each is an index + 1, or 0. */
    /* `serial` rises with each advance and each frame. Every advance before `settled_serial` is
     * submitted and every such frame is released, so an entry retired before it can be reused. */
    uint64_t serial, settled_serial;
    uint32_t first_dirty, end_dirty;
    ew_buffer buffer;
} ew_layer_table;

typedef struct ew_compiled_layer {
    ew_layer_params params;
    ew_layer_info info;
} ew_compiled_layer;

/* The state of the world on which a compiled layer depends. */
typedef struct ew_layer_conditions {
    bool has_central_gravity, has_air_field;
    ew_vec3 parent_scale;
} ew_layer_conditions;

/* `current` is the entry that this one replaces, whose assets may have been destroyed, or nullptr.
 * Precondition: `desc` has passed ew_emitter_desc_check. */
ew_result ew_layer_compile(ew_compiled_layer *compiled, const ew_emitter_desc *desc, uint32_t index,
                           const ew_layer_info *current, const ew_layer_conditions *conditions,
                           ew_assets *assets, ew_error *error);

/* Returns true if an analytic layer with `info` should be recurrent under `conditions`. */
bool ew_layer_needs_conversion(const ew_layer_info *info, const ew_layer_conditions *conditions);

/* Makes `compiled` recurrent or, if it is a slotless ribbon, makes it store its knots. */
void ew_layer_convert(ew_compiled_layer *compiled, const ew_layer_conditions *conditions);

/* After this succeeds, `count` entries can be added without failure. A ground burst takes two. */
ew_result ew_layer_table_reserve(ew_layer_table *table, const ew_allocator *allocator, size_t count,
                                 ew_error *error);
bool ew_layer_table_matches(const ew_layer_table *table, uint32_t id,
                            const ew_compiled_layer *compiled);
/* Returns the id of a new entry with one reference. The entry retains its assets. */
uint32_t ew_layer_table_add(ew_layer_table *table, const ew_compiled_layer *compiled);
void ew_layer_table_release(ew_layer_table *table, uint32_t id);

/* The union of the features of all referenced layers. */
typedef struct ew_layer_features {
    bool has_moving_fields; /* Such fields need a sample for each step. */
    bool has_physics, has_neighbors, has_local_space;
    unsigned channels;
} ew_layer_features;

ew_layer_features ew_layer_table_get_features(const ew_layer_table *table);

/* Returns the number of bytes uploaded. */
size_t ew_layer_table_upload(ew_layer_table *table, const ew_gpu *gpu);
void ew_layer_table_free(ew_layer_table *table, const ew_allocator *allocator);

/* Returns the slots that the layer stores for each root particle. */
static inline uint32_t ew_layer_get_stored_slots(const ew_layer_info *info) {
    return info->is_slotless ? 0 : (uint32_t)info->hierarchy.slots_per_root;
}

static inline ew_layer_entry *ew_get_layer_entry(const ew_layer_table *table, uint32_t id) {
    return &table->blocks.items[id / EW_LAYERS_PER_BLOCK]->entries[id % EW_LAYERS_PER_BLOCK];
}

static inline ew_layer_params *ew_get_layer_params(const ew_layer_table *table, uint32_t id) {
    return &table->blocks.items[id / EW_LAYERS_PER_BLOCK]->params[id % EW_LAYERS_PER_BLOCK];
}

static inline const ew_layer_info *ew_get_layer_info(const ew_layer_table *table, uint32_t id) {
    return &ew_get_layer_entry(table, id)->info;
}

#endif
