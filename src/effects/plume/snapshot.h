/* The burning plumes of one published frame. */
#ifndef EW_EFFECTS_PLUME_SNAPSHOT_H
#define EW_EFFECTS_PLUME_SNAPSHOT_H

#include "effects/plume/state.h"
#include "gpu/buffer.h"
#include "render/proxy_lights.h"

/* The surface that a plume's axis hits. */
typedef struct ew_wall {
    ew_vec3 normal;
    double distance; /* In meters; infinite if there is no hit. */
} ew_wall;

/* Transforms are in the host's frame. */
typedef struct ew_plume_snapshot_item {
    ew_transform transform, previous_transform;
    ew_wall wall;
    double radius;
    double phase;
    uint32_t seed;
} ew_plume_snapshot_item;

/* `shapes` mirrors `buffer`, and persists when the frame is reused, so a shape is uploaded only
 * when it changes. */
typedef struct ew_plume_snapshot {
    EW_ARRAY(ew_plume_snapshot_item) plumes;
    EW_ARRAY(ew_plume_shape) shapes;
    size_t first_changed, end_changed;
    ew_buffer buffer;
} ew_plume_snapshot;

/* Empties `snapshot`, and reserves capacity for `max_count` plumes. */
ew_result ew_plume_snapshot_begin(ew_plume_snapshot *snapshot, const ew_allocator *allocator,
                                  size_t max_count, ew_error *error);
/* Precondition: `plume` has been solved. */
void ew_plume_snapshot_add(ew_plume_snapshot *snapshot, const ew_plume_state *plume,
                           const ew_transform *transform, const ew_transform *previous_transform,
                           ew_wall wall, ew_ticks time);
/* Returns the bytes uploaded. */
size_t ew_plume_snapshot_upload(ew_plume_snapshot *snapshot, const ew_gpu *gpu);
void ew_plume_snapshot_free(ew_plume_snapshot *snapshot, const ew_allocator *allocator);

/* In proxy_lights.c. */
ew_result ew_plume_collect_lights(const ew_plume_snapshot *snapshot, ew_light_list *lights,
                                  ew_error *error);

#endif
