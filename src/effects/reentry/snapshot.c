#include "effects/reentry/snapshot.h"

#include "core/math.h"
#include "effects/reentry/appearance.h"

enum {
    EMBER_SOURCE_LEVEL = 1
};

void ew_reentry_snapshot_begin(ew_reentry_snapshot *snapshot, const ew_hull_pool *hulls) {
    snapshot->reentries.count = snapshot->parts.count = 0;
    ew_buffer_free(&snapshot->points);
    snapshot->points = (ew_buffer){hulls->buffer.handle, hulls->buffer.capacity};
    if (snapshot->points.handle) {
        wgpuBufferAddRef(snapshot->points.handle);
    }
}

static ew_reentry_snapshot_part transform_part(const ew_part *part, const ew_hull_state *hull,
                                               const ew_assembly *assembly,
                                               const ew_transform *flow_space) {
    const double unit = assembly->radius;
    const ew_vec3 scale = assembly->scale;
    const double side = hull->side * part->scale / unit;
    ew_vec4f rows[3];
    for (size_t i = 0; i < EW_COUNT(rows); i++) {
        const ew_vec3 row = ew_vec3_scale(
            ew_rotate(ew_quat_conjugate(part->rotation), ew_vec3_mul(flow_space->axes[i], scale)),
            side);
        const double center =
            ew_dot(ew_vec3_sub(ew_vec3_mul(part->position, scale), flow_space->position),
                   flow_space->axes[i]) /
            unit;
        rows[i] = ew_to_vec4f(ew_vec3_scale(row, 1.0 / EW_MAX_HULL_COORDINATE),
                              center - (row.x + row.y + row.z) / 2);
    }
    ew_reentry_snapshot_part item = {{rows[0], rows[1], rows[2]},
                                     hull->spacing * part->scale * ew_get_max_scale(scale) / unit};
    for (size_t i = 0; i < EW_COUNT(item.level_starts); i++) {
        item.level_starts[i] = hull->first_point + hull->level_starts[i];
    }
    item.part.first_source = item.level_starts[EMBER_SOURCE_LEVEL];
    item.part.source_count = item.level_starts[EMBER_SOURCE_LEVEL + 1] - item.part.first_source;
    return item;
}

ew_result ew_reentry_snapshot_add(ew_reentry_snapshot *snapshot, const ew_allocator *allocator,
                                  const ew_reentry_snapshot_context *context,
                                  const ew_reentry_state *reentry,
                                  const ew_reentry_conditions *conditions, ew_error *error) {
    const ew_assembly *assembly = &reentry->assembly;
    if (!ew_reentry_is_visible(&reentry->desc, &conditions->report)) {
        return EW_OK;
    }
    EW_TRY(EW_RESERVE(allocator, &snapshot->reentries, snapshot->reentries.count + 1, error));
    EW_TRY(EW_RESERVE(allocator, &snapshot->parts, snapshot->parts.count + assembly->parts.count,
                      error));
    const ew_outline outline = ew_assembly_get_outline(assembly, context->hulls, conditions->flow);
    ew_transform transform = ew_pose_apply(&conditions->pose, &outline.transform);
    transform.position = ew_vec3_sub(
        transform.position, ew_inertial_frame_get_position(context->origin, context->time));
    /* The wake does not rotate with the hull, so only its origin has moved. */
    ew_transform previous_transform = transform;
    previous_transform.position = ew_vec3_mul_add(
        transform.position, ew_vec3_sub(conditions->pose.velocity, context->origin->velocity),
        -context->interval);
    snapshot->reentries.items[snapshot->reentries.count++] = (ew_reentry_snapshot_item){
        .transform = transform,
        .previous_transform = previous_transform,
        .instance = ew_reentry_compute_appearance(reentry, conditions, &outline, context->time),
        .spacing = assembly->spacing / assembly->radius,
        .standoff = conditions->report.standoff / assembly->radius,
        .distant_gain = reentry->desc.distant_gain,
        .has_gas = ew_reentry_has_gas_emission(&reentry->desc, &conditions->report),
        .first_part = (uint32_t)snapshot->parts.count,
        .part_count = (uint32_t)assembly->parts.count,
    };
    const double ember_count = ew_reentry_count_embers(&reentry->desc, &conditions->report);
    for (uint32_t i = 0; i < assembly->parts.count; i++) {
        const ew_part *part = &assembly->parts.items[i];
        const ew_hull_state *hull = ew_hull_pool_get(context->hulls, part);
        ew_reentry_snapshot_part item = transform_part(part, hull, assembly, &outline.transform);
        item.part.ember_count =
            (float)(ember_count * hull->area * part->scale * part->scale / assembly->unscaled_area);
        item.part.part_index = i;
        snapshot->parts.items[snapshot->parts.count++] = item;
    }
    return EW_OK;
}

void ew_reentry_snapshot_free(ew_reentry_snapshot *snapshot, const ew_allocator *allocator) {
    ew_free(allocator, snapshot->reentries.items);
    ew_free(allocator, snapshot->parts.items);
    ew_buffer_free(&snapshot->points);
}

/* Each impostor gives one light, which is nearer to its start, where it is brightest. */
ew_result ew_reentry_collect_lights(const ew_reentry_snapshot *snapshot, ew_light_list *lights,
                                    ew_error *error) {
    for (size_t i = 0; i < snapshot->reentries.count * EW_IMPOSTOR_COUNT; i++) {
        const ew_reentry_snapshot_item *item = &snapshot->reentries.items[i / EW_IMPOSTOR_COUNT];
        const ew_vec4f *rows = &item->instance.impostors.at[2 * (i % EW_IMPOSTOR_COUNT)];
        const double unit = item->instance.unit_length;
        const ew_vec4f extent = rows[1];
        const ew_light_sample sample = {
            ew_vec3_mul_add(item->transform.position, item->transform.axes[0],
                            unit * ew_mix(extent.x, extent.y, 0.375)),
            ew_vec3_scale((ew_vec3){rows[0].x, rows[0].y, rows[0].z}, unit * unit),
            unit * (extent.z + (extent.y - extent.x) / 4)};
        EW_TRY(ew_light_list_add(lights, sample, error));
    }
    return EW_OK;
}
