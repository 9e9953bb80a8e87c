/* The glowing re-entries of one published frame. */
#ifndef EW_EFFECTS_REENTRY_SNAPSHOT_H
#define EW_EFFECTS_REENTRY_SNAPSHOT_H

#include "effects/reentry/layout.h"
#include "effects/reentry/state.h"
#include "render/proxy_lights.h"

typedef struct ew_reentry_snapshot_item {
    ew_transform transform, previous_transform; /* From flow space to the host's frame. */
    ew_reentry_instance instance;
    double spacing, standoff; /* In flow space. */
    double distant_gain;
    bool has_gas; /* If false, only its wall emits. */
    uint32_t first_part, part_count;
} ew_reentry_snapshot_item;

typedef struct ew_reentry_snapshot_part {
    ew_reentry_part part;
    double spacing; /* Of its finest level. */
    uint32_t level_starts[EW_HULL_LEVELS + 1];
} ew_reentry_snapshot_part;

typedef struct ew_reentry_snapshot {
    EW_ARRAY(ew_reentry_snapshot_item) reentries;
    EW_ARRAY(ew_reentry_snapshot_part) parts;
    ew_buffer points; /* A reference to the hull pool's buffer. */
} ew_reentry_snapshot;

/* The world's state at publication. */
typedef struct ew_reentry_snapshot_context {
    const ew_hull_pool *hulls;
    const ew_inertial_frame *origin;
    ew_ticks time;
    double interval; /* Seconds since the previous frame. */
} ew_reentry_snapshot_context;

void ew_reentry_snapshot_begin(ew_reentry_snapshot *snapshot, const ew_hull_pool *hulls);
/* `conditions` has the wall's lagged temperature. Skips a re-entry that is too cold to be visible.
 */
ew_result ew_reentry_snapshot_add(ew_reentry_snapshot *snapshot, const ew_allocator *allocator,
                                  const ew_reentry_snapshot_context *context,
                                  const ew_reentry_state *reentry,
                                  const ew_reentry_conditions *conditions, ew_error *error);
void ew_reentry_snapshot_free(ew_reentry_snapshot *snapshot, const ew_allocator *allocator);

ew_result ew_reentry_collect_lights(const ew_reentry_snapshot *snapshot, ew_light_list *lights,
                                    ew_error *error);

#endif
