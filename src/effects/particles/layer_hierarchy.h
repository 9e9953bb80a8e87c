/* The sub-emitter hierarchy of an emitter's layers. A root is a layer with no trigger. Every
 * descendant of a root particle has a slot reserved from the time that the root is spawned. */
#ifndef EW_EFFECTS_PARTICLES_LAYER_HIERARCHY_H
#define EW_EFFECTS_PARTICLES_LAYER_HIERARCHY_H

#include <emberwake/forcing.h>

typedef struct ew_layer_hierarchy {
    uint32_t root, generation;
    double slots_per_parent, slots_per_root;
    double min_spawn_time, max_spawn_time, max_death_time; /* In seconds after the root's spawn. */
} ew_layer_hierarchy;

enum {
    EW_MAX_RIBBON_KNOTS = 64, /* Of one particle's ribbon, so that they fit in a page. */
    EW_SPARE_KNOTS = 3
};

/* Returns the children, or ribbon knots, that `layer` spawns along one parent's whole path. */
double ew_count_path_spawns(const ew_emitter_desc *desc, uint32_t layer);

/* Precondition: the `source` of every layer up to `layer` is valid. */
ew_layer_hierarchy ew_get_layer_hierarchy(const ew_emitter_desc *desc, uint32_t layer);

/* Returns the particles for each spawn of `root`, itself included, or 0 if it is not a root. */
double ew_count_slots_per_root(const ew_emitter_desc *desc, uint32_t root);

/* Returns the greatest live count of a root layer, excluding spawns by `rate_per_metre`. */
double ew_layer_get_max_alive(const ew_layer_desc *layer);

static inline bool ew_layer_has_fields(const ew_layer_desc *layer) {
    return layer->turbulence != 0 || layer->vortex != 0 || layer->attraction != 0 ||
           layer->hook_force;
}

static inline bool ew_layer_is_physical(const ew_layer_desc *layer) {
    return layer->collide || layer->blown || layer->drag_coefficient > 0 || layer->heating > 0 ||
           layer->separation > 0 || layer->cohesion > 0;
}

/* Returns the EW_CHANNEL_ bits that `layer` needs, which are none unless it is physical. */
unsigned ew_layer_get_channels(const ew_layer_desc *layer);

#endif
