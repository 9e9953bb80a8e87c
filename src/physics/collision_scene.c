#include "physics/collision_scene.h"

#include <string.h>

#define EW_WGSL_ROW_COUNT(name, record) EW_WGSL_U32_AS(name, (int)EW_WORD4_COUNT(record))
#define EW_WGSL_ROW(name, record, first, last) \
    EW_WGSL_U32_AS(name, (int)(offsetof(record, first) / sizeof(ew_word4))),

EW_SHADER_HEADER(
    ew_physics_layout_h, EW_WGSL_STRUCT(StepUniforms, EW_STEP_UNIFORMS),
    EW_WGSL_STRUCT(HitRecord, EW_HIT_RECORD), EW_WGSL_FLOAT(CONTACT_ERROR),
    EW_WGSL_FLOAT(BVH_CELL_MARGIN), EW_WGSL_FLOAT(BVH_FIELD_RANGE), EW_WGSL_U32(BVH_FIELD_BITS),
    EW_WGSL_U32(BVH_LEAF_STRIDE), EW_WGSL_U32(BVH_NODE_ROW_COUNT), EW_WGSL_U32(BVH_FIRST_LEVEL_ROW),
    EW_WGSL_U32(BVH_ENTRY_WORD_COUNT), EW_WGSL_U32(SHAPE_TYPE_PLANE), EW_WGSL_U32(SHAPE_TYPE_MESH),
    EW_WGSL_U32(SHAPE_TYPE_HEIGHTFIELD), EW_WGSL_U32(FORCE_FIELD_WIND),
    EW_WGSL_U32(FORCE_FIELD_JET), EW_WGSL_U32(MAX_COLLIDERS), EW_WGSL_U32(MAX_HEIGHTFIELD_SIZE),
    EW_WGSL_U32(AMOUNT_IMPULSE), EW_WGSL_U32(AMOUNT_TORQUE), EW_WGSL_U32(AMOUNT_MASS),
    EW_WGSL_U32(AMOUNT_HEAT), EW_WGSL_U32(AMOUNTS_PER_TOTAL), EW_WGSL_U32(FIRST_TOTAL_WORD),
    EW_WGSL_U32(FIRST_AMOUNT_WORD), EW_WGSL_U32(WORDS_PER_AMOUNT), EW_WGSL_U32(LISTS_HITS_BIT),
    EW_WGSL_U32(PHYSICS_BINDING_COUNT), EW_WGSL_ROW_COUNT(COLLIDER_ROW_COUNT, ew_collider_record),
    EW_WGSL_ROW_COUNT(PATCH_ROW_COUNT, ew_collider_patch),
    EW_WGSL_ROW_COUNT(FORCE_FIELD_ROW_COUNT, ew_force_field),
    EW_WGSL_ROW_COUNT(SURFACE_HEADER_ROW_COUNT, ew_surface_header),
    EW_WGSL_ROW_COUNT(HIT_ROW_COUNT, ew_hit_record),
    EW_RECORD_ROWS(EW_WGSL_ROW) EW_PHYSICS_BINDINGS(EW_WGSL_BINDING));

/* Computes each collider's sweep. The scene's frame of reference takes the majority velocity
 * (Boyer-Moore vote), so that the swept bounds of those colliders stay small. */
static ew_result compute_sweeps(ew_collision_scene *scene, const ew_colliders *colliders,
                                ew_error *error) {
    const ew_inertial_frame *origin = &colliders->environment->origin;
    EW_TRY(EW_RESERVE(&scene->gpu->allocator, &scene->sweeps, colliders->table.slots.count, error));
    scene->frame = (ew_inertial_frame){
        scene->from, ew_inertial_frame_get_position(origin, scene->from), origin->velocity};
    for (size_t i = 0, vote_count = 0; i < colliders->table.slots.count; i++) {
        const ew_collider_state *collider = ew_colliders_get(colliders, i);
        if (!collider) {
            continue;
        }
        scene->sweeps.items[i] =
            ew_collider_get_sweep(collider, colliders->environment, scene->from, scene->to);
        const ew_pose *pivot = &scene->sweeps.items[i].pivot;
        if (vote_count == 0) {
            scene->frame = (ew_inertial_frame){scene->from, pivot->position, pivot->velocity};
        }
        vote_count =
            ew_vec3_equal(pivot->velocity, scene->frame.velocity) ? vote_count + 1 : vote_count - 1;
    }
    return EW_OK;
}

static ew_collider_record make_collider_record(const ew_collision_scene *scene,
                                               const ew_colliders *colliders,
                                               const ew_collider_state *collider,
                                               const ew_sweep *sweep) {
    const ew_quat q = sweep->pivot.rotation;
    ew_collider_record record = {
        .shape_type = collider->shape_type,
        .surface = collider->shape_type >= EW_SHAPE_TYPE_MESH
                       ? ew_collider_get_surface(colliders, collider)->base
                       : 0,
        .rotation = ew_to_vec4f((ew_vec3){q.x, q.y, q.z}, q.w),
        .velocity = ew_to_vec3f(ew_vec3_sub(sweep->pivot.velocity, scene->frame.velocity)),
        .rounding = (float)collider->rounding,
        .spin = ew_to_vec3f(sweep->pivot.spin),
        .center = ew_to_vec3f(sweep->center),
        .half_size = ew_to_vec3f(collider->half_size),
        .absorbs = collider->desc.absorbs,
        .restitution = (float)collider->desc.restitution,
        .friction = (float)collider->desc.friction,
        .rest_speed = (float)collider->desc.rest_speed,
    };
    ew_split_position(ew_vec3_sub(sweep->pivot.position, scene->frame.position), &record.pivot,
                      &record.pivot_low);
    return record;
}

/* Precondition: `scene->bvh.boxes` and `scene->listeners` have capacity for one more item. */
static ew_result add_collider(ew_collision_scene *scene, const ew_colliders *colliders,
                              ew_collider_state *collider, uint32_t index, ew_error *error) {
    const ew_sweep *sweep = &scene->sweeps.items[index];
    const ew_collider handle = {index, colliders->table.slots.items[index].generation};
    ew_collider_record record = make_collider_record(scene, colliders, collider, sweep);
    record.packed_handle = ew_pack_handle(handle.index, handle.generation);
    scene->uniforms.is_static &= ew_vec3_equal(sweep->pivot.velocity, scene->frame.velocity) &&
                                 ew_length(sweep->pivot.spin) == 0;
    if (scene->uniforms.is_fixed_step) {
        collider->last_step_pose = (ew_pose_sample){scene->to, sweep->end};
        collider->past_teleport_count =
            ew_environment_get_past_teleport_count(colliders->environment, &collider->attachment);
    }
    if (collider->desc.listen != EW_LISTEN_NONE) {
        scene->listeners.items[scene->listeners.count++] =
            (ew_listener){handle, collider->attachment.body, collider->desc.user, sweep->arm};
        record.totals_offset =
            (uint32_t)(EW_FIRST_TOTAL_WORD + scene->listeners.count * EW_WORDS_PER_TOTAL) |
            (collider->desc.listen == EW_LISTEN_HITS ? EW_LISTS_HITS_BIT : 0);
    }
    EW_TRY(ew_large_collider_list_add(&scene->large_colliders, &scene->gpu->allocator, collider,
                                      index, sweep, scene->uniforms.duration, error));
    memcpy(&scene->data.items[index * EW_WORD4_COUNT(record)], &record, sizeof record);
    if (collider->shape_type == EW_SHAPE_TYPE_PLANE) {
        ew_word4 *row = nullptr;
        EW_TRY(
            ew_word4_list_extend(&scene->data, &scene->gpu->allocator, sizeof *row, &row, error));
        row->words[0] = index;
        scene->uniforms.plane_count++;
        return EW_OK;
    }
    scene->bvh.boxes.items[scene->bvh.boxes.count++] =
        ew_sweep_get_aabb(collider, sweep, &scene->frame, scene->uniforms.duration, index);
    return EW_OK;
}

static ew_result add_collider_bvh(ew_collision_scene *scene, ew_error *error) {
    EW_TRY(ew_cached_bvh_update(&scene->bvh, &scene->gpu->allocator, error));
    const ew_bytes bvh = EW_BYTES_OF(scene->bvh.data);
    ew_word4 *added = nullptr;
    scene->uniforms.collider_bvh = (uint32_t)scene->data.count;
    EW_TRY(ew_word4_list_extend(&scene->data, &scene->gpu->allocator, bvh.size, &added, error));
    memcpy(added, bvh.data, bvh.size);
    return EW_OK;
}

ew_result ew_collision_scene_begin(ew_collision_scene *scene, ew_colliders *colliders,
                                   ew_ticks from, ew_ticks to, bool is_fixed_step,
                                   ew_error *error) {
    const ew_allocator *allocator = &scene->gpu->allocator;
    const size_t slot_count = colliders->table.slots.count;
    scene->from = from;
    scene->to = to;
    scene->data.count = scene->bvh.boxes.count = scene->force_field_bounds.count = 0;
    scene->listeners.count = scene->large_colliders.count = 0;
    ew_surfaces_upload(&colliders->surfaces, scene->gpu);
    EW_TRY(compute_sweeps(scene, colliders, error));
    EW_TRY(EW_RESERVE(allocator, &scene->bvh.boxes, slot_count, error));
    EW_TRY(EW_RESERVE(allocator, &scene->listeners, slot_count, error));
    /* There is one extra record, because a binding cannot be empty. */
    ew_word4 *records = nullptr;
    EW_TRY(ew_word4_list_extend(&scene->data, allocator,
                                (slot_count + 1) * sizeof(ew_collider_record), &records, error));
    scene->uniforms = (ew_step_uniforms){.duration = (float)ew_ticks_to_seconds(to - from),
                                         .collider_slot_count = (uint32_t)slot_count,
                                         .first_plane = (uint32_t)scene->data.count,
                                         .is_fixed_step = is_fixed_step,
                                         .is_static = 1};
    for (uint32_t i = 0; i < slot_count; i++) {
        ew_collider_state *collider = ew_colliders_get(colliders, i);
        EW_TRY(collider ? add_collider(scene, colliders, collider, i, error) : EW_OK);
    }
    scene->uniforms.first_hit =
        (uint32_t)(EW_FIRST_TOTAL_WORD + (scene->listeners.count + 1) * EW_WORDS_PER_TOTAL);
    EW_TRY(scene->bvh.boxes.count > 0 ? add_collider_bvh(scene, error) : EW_OK);
    scene->uniforms.first_force_field = (uint32_t)scene->data.count;
    return EW_OK;
}

ew_result ew_collision_scene_upload(ew_collision_scene *scene, const ew_colliders *colliders,
                                    ew_error *error) {
    if (scene->force_field_bounds.count > 0) {
        scene->uniforms.force_field_bvh = (uint32_t)scene->data.count;
        EW_TRY(ew_bvh_build(&scene->data, &scene->gpu->allocator, scene->force_field_bounds.items,
                            scene->force_field_bounds.count, 1, error));
    }
    const ew_bytes rows = EW_BYTES_OF(scene->data);
    scene->bindings =
        (ew_bindings){{{.binding = EW_COLLISION_SCENE_BINDING},
                       EW_BIND_BUFFER(EW_SURFACES_BINDING, colliders->surfaces.buffer)}};
    if (scene->data.count != scene->previous_data.count ||
        memcmp(rows.data, scene->previous_data.items, rows.size) != 0) {
        ew_buffer_free(&scene->cached_buffer);
        ew_upload_buffer_write(&scene->uploads, scene->gpu, &rows, 1, scene->bindings.items);
        const ew_word4_list swapped = scene->previous_data;
        scene->previous_data = scene->data;
        scene->data = swapped;
        return EW_OK;
    }
    if (!scene->cached_buffer.handle) {
        ew_buffer_upload(scene->gpu, &scene->cached_buffer, "emberwake collision scene",
                         WGPUBufferUsage_Storage, rows.data, rows.size);
    }
    scene->bindings.items[0] =
        (WGPUBindGroupEntry)EW_BIND_BUFFER(EW_COLLISION_SCENE_BINDING, scene->cached_buffer);
    return EW_OK;
}

void ew_collision_scene_free(ew_collision_scene *scene) {
    void *const arrays[] = {scene->listeners.items,          scene->data.items,
                            scene->previous_data.items,      scene->sweeps.items,
                            scene->force_field_bounds.items, scene->large_colliders.items};
    for (size_t i = 0; i < EW_COUNT(arrays); i++) {
        ew_free(&scene->gpu->allocator, arrays[i]);
    }
    ew_cached_bvh_free(&scene->bvh, &scene->gpu->allocator);
    ew_upload_buffer_free(&scene->uploads);
    ew_buffer_free(&scene->cached_buffer);
}
