#include "effects/particles/render/renderer.h"

#include "effects/particles/render/mesh_particles.h"
#include "effects/particles/render/proxy_lights.h"
#include "effects/particles/simulation/simulation_pass.h"
#include "library_sources.h"
#include "render/debug_view.h"

#include <string.h>

static constexpr size_t ITEM_ALIGNMENT = EW_BINDING_ALIGNMENT / sizeof(ew_work_item);

/* Additive sprites whose batch has a smaller radius, in pixels, are listed if the frame has few
 * enough. Splats would be rounded too coarsely, and would show through smoke within their pixel. */
static constexpr double MAX_LISTED_RADIUS = 16;
static constexpr uint64_t MAX_LISTED_SLOT_COUNT = 32768;

/* Each kind has its own emit kernel. */
typedef enum draw_kind {
    KIND_SPLATTABLE, /* Unlit additive round sprites. */
    KIND_SPRITE,     /* Any other sprites. */
    KIND_RIBBON,
    KIND_MESH, /* In a transparent view, those that are too small to rasterize. */
    KIND_COUNT
} draw_kind;

/* A view's buffers hold the work items of each kind, and then the batch parameters. */
enum {
    BATCH_BUFFER = KIND_COUNT
};
static_assert(EW_VIEW_BUFFERS_PER_TYPE - BATCH_BUFFER > 0);

/* The visible pages of one kind, with a range of items for each page buffer. */
typedef struct draw_list {
    ew_work_item_list items;
    size_t starts[EW_MAX_PAGE_BUFFERS], ends[EW_MAX_PAGE_BUFFERS];
    bool can_splat;
    ew_emit_kernel kernel;
} draw_list;

/* All of it is of the current view. */
typedef struct particle_renderer {
    const ew_particle_snapshot *snapshot;
    EW_ARRAY(ew_batch_params) batches;
    draw_list lists[KIND_COUNT];
    ew_mesh_pipelines mesh_pipelines;
    uint64_t slot_count; /* Of the whole snapshot. */
} particle_renderer;

/* Returns BatchParams.visibility. Each level below `balanced` halves a layer that allows it. */
static uint32_t get_visibility(const ew_layer_info *info, const ew_view_context *context) {
    const double omitted_levels = ew_max(EW_QUALITY_BALANCED - context->quality_level, 0);
    const double fraction =
        info->allows_decimation && omitted_levels > 0 ? exp2(-omitted_levels) : 1;
    return (uint32_t)(32768 * fraction) |
           (uint32_t)(32768 * ew_get_quality_weight(context, info->min_quality)) << 16;
}

static double get_max_pixel_size(const ew_draw_batch *batch, const ew_view_camera *camera) {
    return ew_camera_get_pixel_size(camera, ew_to_view_point(camera, batch->origin).z +
                                                batch->bounds.radius);
}

static uint32_t count_sprites_per_slot(ew_debug_view debug) {
    return debug == EW_DEBUG_SOFT_DEPTH ? 2 : 1;
}

static draw_kind get_draw_kind(const particle_renderer *renderer, const ew_draw_batch *batch,
                               const ew_view_context *context) {
    const ew_layer_info *info = batch->info;
    const ew_debug_view debug = context->view->debug;
    if (ew_debug_measures_particles(debug)) {
        const bool can_sort = renderer->slot_count * count_sprites_per_slot(debug) <= EW_MAX_SORTED;
        return can_sort ? KIND_SPRITE : KIND_SPLATTABLE;
    }
    if (info->is_ribbon || info->is_mesh) {
        return info->is_mesh ? KIND_MESH : KIND_RIBBON;
    }
    const bool is_listed =
        renderer->slot_count <= MAX_LISTED_SLOT_COUNT &&
        batch->bounds.radius < MAX_LISTED_RADIUS * get_max_pixel_size(batch, &context->camera);
    return info->is_splattable && !is_listed ? KIND_SPLATTABLE : KIND_SPRITE;
}

static bool is_batch_drawn(const ew_draw_batch *batch, const ew_view_context *context) {
    const ew_layer_info *info = batch->info;
    const ew_debug_view debug = context->view->debug;
    if (context->is_shadow) {
        return info->has_opacity && !info->is_mesh;
    }
    if (ew_debug_shows_radiance(debug)) {
        return context->is_opaque
                   ? info->is_mesh
                   : !info->is_mesh ||
                         info->min_radius < EW_MAX_UNRESOLVED_MESH_RADIUS *
                                                get_max_pixel_size(batch, &context->camera);
    }
    return ew_debug_measures_particles(debug) && !context->is_opaque && !info->is_ribbon;
}

/* The items refer to the next batch that is appended. */
static ew_result add_work_items(const particle_renderer *renderer, draw_list *list,
                                const ew_draw_batch *batch, const ew_allocator *allocator,
                                ew_error *error) {
    const size_t page_count = ew_count_pages(batch->count);
    EW_TRY(EW_RESERVE(allocator, &list->items, list->items.count + page_count + ITEM_ALIGNMENT,
                      error));
    if (list->ends[batch->buffer_index] == 0) {
        list->items.count = ew_round_up(list->items.count, ITEM_ALIGNMENT);
        list->starts[batch->buffer_index] = list->items.count;
    }
    for (size_t i = 0; i < page_count; i++) {
        ew_work_item *item = &list->items.items[list->items.count++];
        *item = renderer->snapshot->items.items[batch->first_item + i];
        item->batch_index = (uint32_t)renderer->batches.count;
    }
    list->ends[batch->buffer_index] = list->items.count;
    return EW_OK;
}

static ew_result cull_batch(particle_renderer *renderer, const ew_draw_batch *batch,
                            const ew_view_context *context, ew_visible_set *visible,
                            ew_error *error) {
    const ew_layer_info *info = batch->info;
    const ew_view *view = context->view;
    const ew_allocator *allocator = &context->gpu->allocator;
    const ew_vec3 relative_velocity = ew_vec3_sub(batch->velocity, view->camera.velocity);
    const double streak_length =
        info->streak > 0 ? info->streak * (batch->bounds.speed + ew_length(relative_velocity)) : 0;
    if (!is_batch_drawn(batch, context) || ew_get_quality_weight(context, info->min_quality) == 0 ||
        !ew_camera_is_sphere_visible(&context->camera,
                                     ew_to_view_point(&context->camera, batch->origin),
                                     batch->bounds.radius + streak_length)) {
        return EW_OK;
    }
    const bool is_debug = ew_debug_measures_particles(view->debug);
    const draw_kind kind = get_draw_kind(renderer, batch, context);
    EW_TRY(EW_RESERVE(allocator, &renderer->batches, renderer->batches.count + 1, error));
    EW_TRY(add_work_items(renderer, &renderer->lists[kind], batch, allocator, error));
    ew_batch_params *params = &renderer->batches.items[renderer->batches.count++];
    *params = batch->params;
    params->origin = ew_to_vec3f(ew_vec3_sub(batch->origin, view->camera.position));
    params->origin_velocity = ew_to_vec3f(relative_velocity);
    params->visibility = get_visibility(info, context);

    const bool is_splattable_ribbon = info->is_ribbon && !info->has_opacity && !info->is_lit;
    renderer->lists[kind].can_splat |= kind == KIND_SPLATTABLE || is_splattable_ribbon;
    ew_primitive_counts *counts = &visible->primitives;
    counts->segment_count += kind == KIND_RIBBON ? batch->count : 0;
    const uint32_t sprite_count = batch->count * count_sprites_per_slot(view->debug);
    counts->splattable_count += kind == KIND_SPLATTABLE ? sprite_count : 0;
    counts->sprite_count += kind == KIND_SPRITE || kind == KIND_MESH ? sprite_count : 0;
    counts->puff_segment_count += info->has_billows ? batch->count : 0;
    counts->has_splattable_segments |= is_splattable_ribbon;
    counts->has_opacity |= is_debug ? kind == KIND_SPRITE : info->has_opacity || info->is_mesh;
    counts->is_lit |= info->is_lit;
    visible->record.particles += batch->count;
    return EW_OK;
}

static uint64_t count_slots(const ew_particle_snapshot *snapshot) {
    uint64_t count = 0;
    for (size_t i = 0; i < snapshot->batches.count; i++) {
        count += snapshot->batches.items[i].count;
    }
    return count;
}

static ew_result cull_particles(void *state, const void *snapshot, const ew_view_context *context,
                                ew_visible_set *visible, ew_error *error) {
    particle_renderer *renderer = state;
    renderer->snapshot = snapshot;
    renderer->batches.count = 0;
    renderer->slot_count = count_slots(snapshot);
    for (size_t i = 0; i < KIND_COUNT; i++) {
        renderer->lists[i].items.count = 0;
        renderer->lists[i].can_splat = false;
        memset(renderer->lists[i].ends, 0, sizeof renderer->lists[i].ends);
    }
    for (size_t i = 0; i < renderer->snapshot->batches.count; i++) {
        EW_TRY(
            cull_batch(renderer, &renderer->snapshot->batches.items[i], context, visible, error));
    }
    return EW_OK;
}

static ew_result prepare_list(draw_list *list, draw_kind kind, const ew_view_context *context,
                              const ew_render_plan *plan, ew_error *error) {
    static const char *const entry_points[] = {"emit_additive_sprites", "emit_sprites",
                                               "emit_ribbons", "emit_mesh_sprites"};
    const ew_shader_source *root = kind == KIND_MESH || context->is_opaque
                                       ? &ew_effects_particles_render_shaders_emit_debris_wgsl
                                       : &ew_effects_particles_render_shaders_emit_primitives_wgsl;
    const char *entry_point = context->is_opaque ? "emit_meshes" : entry_points[kind];
    if (ew_debug_measures_particles(context->view->debug)) {
        root = &ew_effects_particles_render_shaders_debug_views_wgsl;
        entry_point = "emit_debug_sprites";
    }
    return ew_emit_kernel_prepare(
        &list->kernel, context, plan, root, entry_point,
        plan->is_warm_up ? kind == KIND_SPLATTABLE || kind == KIND_RIBBON : list->can_splat, error);
}

static ew_result prepare_pipelines(void *state, const ew_view_context *context,
                                   const ew_render_plan *plan, ew_error *error) {
    particle_renderer *renderer = state;
    /* This only fills the cache, in which the simulation thread then finds the kernels. */
    EW_TRY(plan->is_warm_up
               ? ew_get_simulation_kernels(context->pipelines, &(ew_simulation_kernels){}, error)
               : EW_OK);
    if (!ew_plan_has_primitives(plan)) {
        return EW_OK;
    }
    for (draw_kind kind = 0; kind < KIND_COUNT; kind++) {
        if (plan->is_warm_up || renderer->lists[kind].items.count > 0) {
            EW_TRY(prepare_list(&renderer->lists[kind], kind, context, plan, error));
        }
    }
    return context->is_opaque ? ew_mesh_particles_prepare(&renderer->mesh_pipelines, context, error)
                              : EW_OK;
}

static void dispatch_list(const particle_renderer *renderer, draw_kind kind,
                          ew_effect_encoder target, const ew_emit_pass *pass) {
    const draw_list *list = &renderer->lists[kind];
    for (uint32_t i = 0; i < EW_MAX_PAGE_BUFFERS; i++) {
        if (list->ends[i] == 0) {
            continue;
        }
        const size_t item_count = list->ends[i] - list->starts[i];
        const ew_bindings tables = {
            {EW_BIND_BUFFER(EW_BATCH_PARAMS_BINDING, target.buffers[BATCH_BUFFER]),
             {.binding = EW_WORK_ITEMS_BINDING,
              .buffer = target.buffers[kind].handle,
              .offset = list->starts[i] * sizeof(ew_work_item),
              .size = item_count * sizeof(ew_work_item)}}};
        ew_bindings bindings = ew_particle_snapshot_get_bindings(renderer->snapshot,
                                                                 target.encoder->context->frame, i);
        bindings = ew_bindings_join(&bindings, &tables);
        ew_emit_kernel_dispatch(&list->kernel, target.encoder, pass, &bindings, item_count);
    }
}

static void emit_primitives(void *state, ew_effect_encoder target, const ew_emit_pass *pass) {
    const particle_renderer *renderer = state;
    if (!pass->is_attenuated && renderer->batches.count > 0) {
        ew_encoder_upload(target.encoder, &target.buffers[BATCH_BUFFER], "emberwake batches",
                          EW_BYTES_OF(renderer->batches));
    }
    for (draw_kind kind = 0; kind < KIND_COUNT; kind++) {
        const draw_list *list = &renderer->lists[kind];
        if (!pass->is_attenuated && list->items.count > 0) {
            ew_encoder_upload(target.encoder, &target.buffers[kind], "emberwake work items",
                              EW_BYTES_OF(list->items));
        }
        if (!pass->is_attenuated || list->can_splat) {
            dispatch_list(renderer, kind, target, pass);
        }
    }
}

static void draw_opaque(void *state, ew_effect_encoder target, ew_primitive_list *list) {
    const particle_renderer *renderer = state;
    if (renderer->batches.count == 0) {
        return;
    }
    ew_primitive_list_begin(list, target.encoder);
    const ew_emit_pass pass = {ew_encoder_begin_compute(target.encoder, "emberwake debris"),
                               {{target.encoder->uniforms, EW_BIND_LIST(list)}}};
    emit_primitives(state, target, &pass);
    ew_primitive_list_sort(list, target.encoder, pass.pass);
    ew_compute_end(pass.pass);
    ew_mesh_particles_draw(&renderer->mesh_pipelines, target.encoder, list,
                           &renderer->snapshot->layer_buffer);
}

static ew_result collect_lights(void *storage, ew_light_list *lights, ew_error *error) {
    ew_particle_snapshot *snapshot = storage;
    EW_TRY(snapshot->has_lights ? EW_OK
                                : ew_particle_lights_estimate(snapshot, lights->allocator, error));
    for (size_t i = 0; i < snapshot->lights.list.count; i++) {
        EW_TRY(ew_light_list_add(lights, snapshot->lights.list.items[i].sample, error));
    }
    return EW_OK;
}

static void free_state(void *state, const ew_allocator *allocator) {
    const particle_renderer *renderer = state;
    ew_free(allocator, renderer->batches.items);
    for (size_t i = 0; i < KIND_COUNT; i++) {
        ew_free(allocator, renderer->lists[i].items.items);
    }
}

const ew_effect_renderer ew_particle_effect_renderer = {
    .state_size = sizeof(particle_renderer),
    .collect_lights = collect_lights,
    .cull = cull_particles,
    .prepare = prepare_pipelines,
    .emit_primitives = emit_primitives,
    .draw_opaque = draw_opaque,
    .free_state = free_state,
};
