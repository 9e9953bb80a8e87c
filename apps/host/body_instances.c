#include "host/body_instances.h"

#include "core/math.h"

static const WGPUVertexAttribute vertex_attributes[] = {
    {.format = WGPUVertexFormat_Float32x3, offsetof(host_vertex, position), 0},
    {.format = WGPUVertexFormat_Float32x3, offsetof(host_vertex, normal), 1},
    {.format = WGPUVertexFormat_Float32x2, offsetof(host_vertex, surface_uv), 2},
    {.format = WGPUVertexFormat_Unorm8x4, offsetof(host_vertex, tint), 3},
    {.format = WGPUVertexFormat_Float32x2, offsetof(host_vertex, texture_uv), 4},
};

const WGPUVertexBufferLayout host_vertex_layout = {.arrayStride = sizeof(host_vertex),
                                                   .stepMode = WGPUVertexStepMode_Vertex,
                                                   .attributeCount = EW_COUNT(vertex_attributes),
                                                   .attributes = vertex_attributes};

ew_result host_bodies_create(host_body_instances *bodies, const ew_gpu *gpu,
                             const host_geometry *geometry, ew_error *error) {
    *bodies = (host_body_instances){gpu, geometry};
    if (geometry->indices.count == 0) {
        return EW_OK;
    }
    ew_buffer_upload(gpu, &bodies->vertices, "host", WGPUBufferUsage_Vertex,
                     geometry->vertices.items, geometry->vertices.count * sizeof(host_vertex));
    ew_buffer_upload(gpu, &bodies->indices, "host", WGPUBufferUsage_Index, geometry->indices.items,
                     geometry->indices.count * sizeof(uint32_t));
    return host_body_textures_create(&bodies->textures, gpu, geometry, error);
}

void host_bodies_free(host_body_instances *bodies) {
    ew_buffer_free(&bodies->vertices);
    ew_buffer_free(&bodies->indices);
    ew_buffer_free(&bodies->buffer);
    if (bodies->gpu) {
        host_body_textures_free(&bodies->textures, bodies->gpu);
        ew_free(&bodies->gpu->allocator, bodies->instances.items);
        ew_free(&bodies->gpu->allocator, bodies->batches.items);
    }
}

/* Returns the coarsest LOD whose error is at most `max_error`. */
static const host_lod *select_lod(const host_body_mesh *mesh, double max_error) {
    uint32_t lod_index = mesh->lod_count - 1;
    while (lod_index > 0 && mesh->lods[lod_index].error > max_error) {
        lod_index--;
    }
    return &mesh->lods[lod_index];
}

static host_body_kind get_kind(const ew_scene_body *body) {
    if (body->softness > 0) {
        return HOST_BODY_CLOUD;
    }
    return body->opacity < 1 ? HOST_BODY_GLASS : HOST_BODY_OPAQUE;
}

static ew_result add_batch(host_body_instances *bodies, const ew_scene_body *body,
                           const host_body_mesh *mesh, ew_vec3 camera, double pixel_angle,
                           ew_error *error) {
    const size_t first_instance = bodies->instances.count;
    EW_TRY(EW_RESERVE(&bodies->gpu->allocator, &bodies->instances,
                      first_instance + body->copies.count, error));
    double min_distance = HUGE_VAL;
    for (uint32_t copy = 0; copy < body->copies.count; copy++) {
        const ew_quat q = body->poses[copy].rotation;
        const ew_vec3 position = ew_vec3_sub(body->poses[copy].position, camera);
        min_distance = ew_min(min_distance, ew_length(position) - mesh->radius);
        bodies->instances.items[bodies->instances.count++] = (host_body_instance){
            .rotation = ew_to_vec4f((ew_vec3){q.x, q.y, q.z}, q.w),
            .position = ew_to_vec3f(position),
            .metal = (float)body->metal,
            .color = ew_to_vec3f(body->color),
            .roughness = (float)body->roughness,
            .emission = ew_to_vec3f(body->emission),
            .panels = (float)body->panels,
            .semi_axes = ew_to_vec3f(ew_vec3_scale(body->scale, body->sphere)),
            .softness = (float)body->softness,
            .opacity = (float)body->opacity,
        };
    }
    const host_body_kind kind = get_kind(body);
    bodies->kinds |= kind;
    bodies->batches.items[bodies->batches.count++] =
        (host_body_batch){mesh,
                          select_lod(mesh, 0.2 * pixel_angle * min_distance),
                          (uint32_t)first_instance,
                          body->copies.count,
                          kind,
                          body->solid == EW_SOLID_TERRAIN};
    return EW_OK;
}

ew_result host_bodies_update(host_body_instances *bodies, const ew_scene_state *state,
                             ew_vec3 camera, double pixel_angle, ew_error *error) {
    bodies->instances.count = bodies->batches.count = 0;
    bodies->kinds = 0;
    EW_TRY(EW_RESERVE(&bodies->gpu->allocator, &bodies->batches, state->body_count, error));
    for (size_t i = 0; i < state->body_count; i++) {
        const host_body_mesh *mesh = &bodies->geometry->meshes.items[i];
        if (mesh->lod_count > 0 && state->bodies[i].opacity > 0) {
            EW_TRY(add_batch(bodies, &state->bodies[i], mesh, camera, pixel_angle, error));
        }
    }
    if (bodies->instances.count > 0) {
        ew_buffer_upload(bodies->gpu, &bodies->buffer, "host", WGPUBufferUsage_Storage,
                         bodies->instances.items,
                         bodies->instances.count * sizeof *bodies->instances.items);
    }
    return EW_OK;
}

/* Returns the longest range from `first_index` that has one texture. `*part_index` is a cursor. */
static host_part find_part(const host_geometry *geometry, uint32_t first_index,
                           size_t *part_index) {
    while (*part_index < geometry->parts.count &&
           geometry->parts.items[*part_index].end_index <= first_index) {
        ++*part_index;
    }
    if (*part_index == geometry->parts.count) {
        return (host_part){first_index, UINT32_MAX};
    }
    const host_part *next = &geometry->parts.items[*part_index];
    return next->first_index <= first_index ? *next : (host_part){first_index, next->first_index};
}

static void draw_batch(const host_body_instances *bodies, const host_body_batch *batch,
                       WGPURenderPassEncoder pass, host_body_pipeline pipeline) {
    const uint32_t end_index = batch->lod->first_index + 3 * batch->lod->triangle_count;
    size_t part_index =
        pipeline.uses_texture ? batch->mesh->first_part : bodies->geometry->parts.count;
    for (uint32_t first_index = batch->lod->first_index; first_index < end_index;) {
        const host_part part = find_part(bodies->geometry, first_index, &part_index);
        const uint32_t index_count =
            (part.end_index < end_index ? part.end_index : end_index) - first_index;
        if (pipeline.uses_texture) {
            host_body_textures_bind(&bodies->textures, bodies->gpu, pass, pipeline.handle,
                                    part.texture);
        }
        wgpuRenderPassEncoderDrawIndexed(pass, index_count, batch->instance_count, first_index, 0,
                                         batch->first_instance);
        first_index += index_count;
    }
}

void host_bodies_draw(const host_body_instances *bodies, WGPURenderPassEncoder pass, unsigned kinds,
                      host_body_pipeline pipeline, const ew_bindings *bindings) {
    if (bodies->instances.count == 0) {
        return;
    }
    const ew_bindings joined = ew_bindings_join(
        bindings, &(ew_bindings){{EW_BIND_BUFFER(EW_HOST_BODIES_BINDING, bodies->buffer)}});
    ew_render_bind(bodies->gpu, pass, pipeline.handle, &joined, 1);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, bodies->vertices.handle, 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetIndexBuffer(pass, bodies->indices.handle, WGPUIndexFormat_Uint32, 0,
                                        WGPU_WHOLE_SIZE);
    for (size_t i = 0; i < bodies->batches.count; i++) {
        const host_body_batch *batch = &bodies->batches.items[i];
        if (batch->kind & kinds) {
            draw_batch(bodies, batch, pass, pipeline);
        }
    }
    host_body_textures_unbind(&bodies->textures);
}

/* Casts rays from the camera-relative `point` in both directions along the instance's three axes.
 * Returns the distance of the nearest hit, or -1 if a ray escapes. */
static double measure_clearance(const host_geometry *geometry, const host_body_batch *batch,
                                const host_body_instance *instance, ew_vec3 point) {
    const ew_vec4f q = instance->rotation;
    point = ew_rotate((ew_quat){-q.x, -q.y, -q.z, q.w},
                      ew_vec3_sub(point, ew_from_vec3f(instance->position)));
    if (ew_length(point) > batch->mesh->radius) {
        return -1;
    }
    double clearance = HUGE_VAL;
    unsigned hit_mask = 0;
    const uint32_t *indices = &geometry->indices.items[batch->lod->first_index];
    for (size_t triangle = 0; triangle < batch->lod->triangle_count; triangle++) {
        ew_vec3 corners[3];
        for (size_t i = 0; i < 3; i++) {
            corners[i] = ew_vec3_sub(
                ew_from_vec3f(geometry->vertices.items[indices[3 * triangle + i]].position), point);
        }
        /* Component k of each product is a barycentric weight of the ray along axis k. */
        const ew_vec3 a = ew_cross(corners[1], corners[2]);
        const ew_vec3 b = ew_cross(corners[2], corners[0]);
        const ew_vec3 c = ew_cross(corners[0], corners[1]);
        const double weights[3][3] = {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}};
        for (unsigned axis = 0; axis < 3; axis++) {
            const double *w = weights[axis];
            const double sum = w[0] + w[1] + w[2];
            if (sum != 0 && w[0] * sum >= 0 && w[1] * sum >= 0 && w[2] * sum >= 0) {
                const double distance = ew_dot(corners[0], a) / sum;
                hit_mask |= 1U << (2 * axis + (distance > 0));
                clearance = ew_min(clearance, fabs(distance));
            }
        }
    }
    return hit_mask == 63 ? clearance : -1;
}

bool host_bodies_exclude_sphere(const host_body_instances *bodies, ew_vec3 center, double radius) {
    for (size_t i = 0; i < bodies->batches.count; i++) {
        const host_body_batch *batch = &bodies->batches.items[i];
        for (uint32_t copy = 0;
             batch->kind == HOST_BODY_OPAQUE && !batch->is_terrain && copy < batch->instance_count;
             copy++) {
            const host_body_instance *instance =
                &bodies->instances.items[batch->first_instance + copy];
            if (measure_clearance(bodies->geometry, batch, instance, (ew_vec3){}) >= 0 &&
                measure_clearance(bodies->geometry, batch, instance, center) < radius) {
                return true;
            }
        }
    }
    return false;
}
