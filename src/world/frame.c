/* The public frame calls, which may run on a render thread. */
#include "world/world.h"

ew_result ew_world_find_frame(ew_world *world, ew_frame frame, ew_published_frame **published,
                              ew_error *error) {
    if (frame.index >= EW_MAX_FRAMES || frame.generation % 2 == 0 ||
        atomic_load(&world->frames.slots[frame.index].generation) != frame.generation) {
        return EW_FAIL(error, EW_ERROR_STALE,
                       "frame {%u, %u} is stale: it was released, or belongs to another world",
                       frame.index, frame.generation);
    }
    *published = world->frames.slots[frame.index].frame;
    return EW_OK;
}

ew_result ew_world_find_snapshot(ew_world *world, ew_frame frame, const ew_effect_class *type,
                                 ew_snapshot_access *access, ew_error *error) {
    ew_published_frame *published = nullptr;
    EW_TRY(ew_world_find_frame(world, frame, &published, error));
    *access = (ew_snapshot_access){published->snapshots[ew_get_effect_class_index(type)],
                                   &published->constants, &world->renderer->gpu, &world->pipelines};
    return EW_OK;
}

typedef enum view_kind {
    VIEW_TRANSPARENT,
    VIEW_OPAQUE,
    VIEW_SHADOW
} view_kind;

static ew_view_request make_request(ew_world *world, const ew_view *view, view_kind kind) {
    return (ew_view_request){view,
                             kind == VIEW_OPAQUE,
                             &world->pipelines,
                             atomic_load(&world->draw_timer),
                             kind == VIEW_SHADOW,
                             &world->quality_fades};
}

/* Returns the view that draws only the depth of debris into the shadow map of `view`. */
static ew_view make_caster_view(const ew_view *view) {
    ew_view caster = *view;
    caster.color = caster.emissive = caster.mask = caster.motion = nullptr;
    caster.debug = EW_DEBUG_NONE;
    return caster;
}

static ew_result prepare_view(ew_world *world, const ew_view *view, view_kind kind,
                              ew_error *error) {
    const ew_view_request request = make_request(world, view, kind);
    return ew_renderer_warm_up(world->renderer, &request, error);
}

ew_result ew_world_prepare(ew_world *world, const ew_view *view) {
    ew_error error;
    return EW_FRAME_CALL(world, prepare_view(world, view, VIEW_TRANSPARENT, &error), &error);
}

ew_result ew_world_prepare_opaque(ew_world *world, const ew_view *view) {
    ew_error error;
    return EW_FRAME_CALL(world, prepare_view(world, view, VIEW_OPAQUE, &error), &error);
}

static ew_result prepare_shadow(ew_world *world, const ew_view *view, ew_error *error) {
    EW_TRY(prepare_view(world, view, VIEW_SHADOW, error));
    const ew_view caster = make_caster_view(view);
    return prepare_view(world, &caster, VIEW_OPAQUE, error);
}

ew_result ew_world_prepare_shadow(ew_world *world, const ew_view *view) {
    ew_error error;
    return EW_FRAME_CALL(world, prepare_shadow(world, view, &error), &error);
}

static ew_result draw_view(ew_world *world, ew_frame frame, WGPUCommandEncoder encoder,
                           const ew_view *view, view_kind kind, ew_error *error) {
    EW_REQUIRE(encoder, error);
    if (atomic_load(&world->submissions.is_device_lost)) {
        return EW_FAIL(error, EW_ERROR_LOST,
                       "the device is lost; create a new world on a new device, and replay");
    }
    EW_TRY(ew_gpu_check_shaders(&world->gpu, error));
    ew_published_frame *published = nullptr;
    EW_TRY(ew_world_find_frame(world, frame, &published, error));
    const ew_view_request request = make_request(world, view, kind);
    return ew_renderer_draw(world->renderer, published, &request, encoder, error);
}

ew_result ew_frame_draw(ew_world *world, ew_frame frame, WGPUCommandEncoder encoder,
                        const ew_view *view) {
    ew_error error;
    return EW_FRAME_CALL(world, draw_view(world, frame, encoder, view, VIEW_TRANSPARENT, &error),
                         &error);
}

ew_result ew_frame_draw_opaque(ew_world *world, ew_frame frame, WGPUCommandEncoder encoder,
                               const ew_view *view) {
    ew_error error;
    return EW_FRAME_CALL(world, draw_view(world, frame, encoder, view, VIEW_OPAQUE, &error),
                         &error);
}

static ew_result draw_shadow(ew_world *world, ew_frame frame, WGPUCommandEncoder encoder,
                             const ew_view *view, ew_error *error) {
    /* Smoke comes first, because that view has the stricter checks. */
    ew_published_frame *published = nullptr;
    EW_TRY(ew_world_find_frame(world, frame, &published, error));
    EW_TRY(ew_frame_check_view_count(published, 2, error));
    EW_TRY(draw_view(world, frame, encoder, view, VIEW_SHADOW, error));
    const ew_view caster = make_caster_view(view);
    return draw_view(world, frame, encoder, &caster, VIEW_OPAQUE, error);
}

ew_result ew_frame_draw_shadow(ew_world *world, ew_frame frame, WGPUCommandEncoder encoder,
                               const ew_view *view) {
    ew_error error;
    return EW_FRAME_CALL(world, draw_shadow(world, frame, encoder, view, &error), &error);
}

static ew_result get_lights(ew_world *world, ew_frame frame, ew_light *lights, uint32_t capacity,
                            uint32_t *count, ew_error *error) {
    EW_REQUIRE(lights, error);
    EW_REQUIRE(count, error);
    if (capacity < 1 || capacity > EW_MAX_LIGHTS) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "the capacity for lights is %u; it must be from 1 to %d", capacity,
                       EW_MAX_LIGHTS);
    }
    ew_published_frame *published = nullptr;
    EW_TRY(ew_world_find_frame(world, frame, &published, error));
    EW_TRY(ew_renderer_collect_lights(world->renderer, published, error));
    *count = ew_light_list_cluster(&published->lights, lights, capacity);
    const double units_per_meter = 1 / published->constants.meters_per_unit;
    for (ew_light *light = lights; light < lights + *count; light++) {
        light->position = ew_vec3_scale(light->position, units_per_meter);
        light->radius *= units_per_meter;
        light->intensity *= units_per_meter * units_per_meter *
                            ew_get_emission_scale(&published->constants.lighting);
    }
    return EW_OK;
}

ew_result ew_frame_get_lights(ew_world *world, ew_frame frame, ew_light *lights, uint32_t capacity,
                              uint32_t *count) {
    ew_error error;
    return EW_FRAME_CALL(world, get_lights(world, frame, lights, capacity, count, &error), &error);
}

static ew_result abort_view(ew_world *world, ew_frame frame, uint32_t view_index, ew_error *error) {
    ew_published_frame *published = nullptr;
    EW_TRY(ew_world_find_frame(world, frame, &published, error));
    if (view_index >= published->record.view_count) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "view_index is %u, but the frame has drawn %u views", view_index,
                       published->record.view_count);
    }
    published->record.views[view_index].outcome = EW_VIEW_ABORTED;
    return EW_OK;
}

ew_result ew_frame_abort_view(ew_world *world, ew_frame frame, uint32_t view_index) {
    ew_error error;
    return EW_FRAME_CALL(world, abort_view(world, frame, view_index, &error), &error);
}

static ew_result get_record(ew_world *world, ew_frame frame, ew_frame_record *record,
                            ew_error *error) {
    EW_REQUIRE(record, error);
    ew_published_frame *published = nullptr;
    EW_TRY(ew_world_find_frame(world, frame, &published, error));
    *record = published->record;
    return EW_OK;
}

ew_result ew_frame_get_record(ew_world *world, ew_frame frame, ew_frame_record *record) {
    ew_error error;
    return EW_FRAME_CALL(world, get_record(world, frame, record, &error), &error);
}

void ew_world_mark_submitted(ew_world *world, uint64_t serial) {
    ew_mark_submitted(&world->submissions, serial);
    if (serial > 0) { /* The first advance bakes the noise. */
        atomic_store(&world->renderer->noise.is_baked, true);
    }
}

static ew_result release_frame(ew_world *world, ew_frame frame, ew_error *error) {
    ew_published_frame *published = nullptr;
    EW_TRY(ew_world_find_frame(world, frame, &published, error));
    ew_frame_slot *slot = &world->frames.slots[frame.index];
    ew_world_mark_submitted(world, slot->advance_serial);
    atomic_fetch_add(&slot->generation, 1);
    /* This store returns the slot to the simulation thread. */
    atomic_store(&slot->state, EW_FRAME_RELEASED);
    return EW_OK;
}

ew_result ew_frame_release(ew_world *world, ew_frame frame) {
    ew_error error;
    return EW_FRAME_CALL(world, release_frame(world, frame, &error), &error);
}
