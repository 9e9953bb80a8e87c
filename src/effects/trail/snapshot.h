/* The trails of one published frame. */
#ifndef EW_EFFECTS_TRAIL_SNAPSHOT_H
#define EW_EFFECTS_TRAIL_SNAPSHOT_H

#include "effects/trail/state.h"
#include "render/proxy_lights.h"

typedef struct ew_trail_snapshot_item {
    ew_vec3 head, wind; /* In the host's frame. */
    ew_vec3 center;     /* Of the knots' bounding sphere, relative to the head. */
    double radius;
    double max_half_width; /* From its path, in the desc's `width_unit`. */
    uint32_t first_knot, knot_count;
    ew_ion_trail_params ion_params;
} ew_trail_snapshot_item;

typedef struct ew_trail_snapshot {
    EW_ARRAY(ew_trail_snapshot_item) trails;
    EW_ARRAY(ew_trail_params) params; /* Parallel to `trails`. */
    EW_ARRAY(ew_trail_knot) knots;
    ew_buffer params_buffer, knot_buffer;
} ew_trail_snapshot;

void ew_trail_snapshot_begin(ew_trail_snapshot *snapshot);
/* Skips a trail that has nothing visible. */
ew_result ew_trail_snapshot_add(ew_trail_snapshot *snapshot, const ew_allocator *allocator,
                                const ew_trail_state *trail, const ew_environment *environment,
                                ew_error *error);
/* Returns the bytes uploaded. */
size_t ew_trail_snapshot_upload(ew_trail_snapshot *snapshot, const ew_gpu *gpu);
void ew_trail_snapshot_free(ew_trail_snapshot *snapshot, const ew_allocator *allocator);

ew_result ew_trail_collect_lights(const ew_trail_snapshot *snapshot, ew_light_list *lights,
                                  ew_error *error);

#endif
