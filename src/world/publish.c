/* The simulation thread's side of frames: publishing them, and reclaiming their slots. */
#include "core/math.h"
#include "world/world.h"

static void release_snapshots(const ew_world *world, const ew_published_frame *frame,
                              bool was_published) {
    for (uint32_t i = 0; i < world->effects.system_count; i++) {
        ew_effect_system *system = world->effects.systems[i];
        if (system->type->release_snapshot && frame->snapshots[i]) {
            system->type->release_snapshot(system, frame->snapshots[i], was_published);
        }
    }
}

void ew_world_reclaim_frames(ew_world *world) {
    for (size_t i = 0; i < EW_MAX_FRAMES; i++) {
        ew_frame_slot *slot = &world->frames.slots[i];
        if (atomic_load(&slot->state) == EW_FRAME_RELEASED) {
            release_snapshots(world, slot->frame, true);
            atomic_store(&slot->state, EW_FRAME_FREE);
        }
    }
}

static void free_frame(const ew_world *world, ew_published_frame *frame) {
    const ew_allocator *allocator = &world->gpu.allocator;
    for (uint32_t i = 0; i < world->effects.system_count && frame->snapshots[i]; i++) {
        world->effects.systems[i]->type->free_snapshot(frame->snapshots[i], allocator);
        ew_free(allocator, frame->snapshots[i]);
    }
    for (size_t i = 0; i < EW_MAX_VIEWS; i++) {
        ew_view_buffers_free(&frame->views[i]);
    }
    ew_asset_textures_free(&frame->constants.textures);
    ew_free(allocator, frame->haze_sources.items);
    ew_free(allocator, frame->lights.samples.items);
    ew_free(allocator, frame);
}

void ew_world_free_frames(ew_world *world) {
    for (size_t i = 0; i < EW_MAX_FRAMES && world->frames.slots[i].frame; i++) {
        free_frame(world, world->frames.slots[i].frame);
    }
}

/* Returns the lighting with its planet resolved, in meters from the host's origin. */
static ew_lighting resolve_lighting(const ew_world *world) {
    const ew_planet *planet = &world->environment.air_field.planet;
    ew_lighting lighting = world->lighting;
    if (lighting.sky.radius == 0) {
        lighting.sky = (ew_sky){planet->centre, planet->radius, planet->atmosphere};
    }
    lighting.sky.centre =
        ew_vec3_sub(lighting.sky.centre,
                    ew_inertial_frame_get_position(&world->environment.origin, world->clock.time));
    return lighting;
}

static ew_result write_frame(ew_world *world, ew_published_frame *frame) {
    ew_frame_pool *frames = &world->frames;
    const ew_ticks time = world->clock.time;
    frame->constants.lighting = resolve_lighting(world);
    frame->constants.meters_per_unit = world->environment.meters_per_unit;
    frame->constants.hook_inputs = world->hooks.values;
    frame->constants.interval =
        frames->last_time < 0 ? 0 : ew_ticks_to_seconds(time - frames->last_time);
    EW_TRY(ew_assets_share_textures(&world->assets, &frame->constants.textures, &world->error));
    frame->haze_sources.count = frame->point_light_count = 0;
    frame->has_lights = false;
    frame->lights.allocator = &world->gpu.allocator;

    ew_publication publication = {++frames->published_count, &frame->constants,
                                  &frame->haze_sources};
    for (uint32_t i = 0; i < world->effects.system_count; i++) {
        ew_effect_system *system = world->effects.systems[i];
        if (!frame->snapshots[i]) {
            frame->snapshots[i] = ew_allocate(&world->gpu.allocator, system->type->snapshot_size);
        }
        EW_TRY(frame->snapshots[i]
                   ? system->type->write_snapshot(system, frame->snapshots[i], &publication)
                   : ew_out_of_memory(&world->error));
    }
    frame->record = (ew_frame_record){.time = time,
                                      .dispatches = publication.dispatch_count,
                                      .uploaded_bytes = publication.uploaded_bytes};
    frames->last_time = time;
    world->effects.cost = (ew_step_cost){};
    world->physics.stage_counts[EW_STAGE_PUBLISH] += world->physics.was_coupled;
    return EW_OK;
}

static ew_result publish_frame(ew_world *world, ew_frame *frame) {
    EW_REQUIRE(frame, &world->error);
    EW_TRY(ew_world_check_device(world));
    if (world->submissions.serial == 0) {
        return EW_FAIL(&world->error, EW_ERROR_INVALID,
                       "call ew_world_advance before the first ew_world_publish");
    }
    ew_world_reclaim_frames(world);
    uint32_t index = 0;
    while (atomic_load(&world->frames.slots[index].state) != EW_FRAME_FREE) {
        if (++index == EW_MAX_FRAMES) {
            return EW_FAIL(&world->error, EW_ERROR_LIMIT,
                           "%d frames are leased; call ew_frame_release on one", EW_MAX_FRAMES);
        }
    }
    ew_frame_slot *slot = &world->frames.slots[index];
    if (!slot->frame) {
        slot->frame = ew_allocate(&world->gpu.allocator, sizeof *slot->frame);
    }
    if (!slot->frame) {
        return ew_out_of_memory(&world->error);
    }
    const ew_result result = write_frame(world, slot->frame);
    if (result != EW_OK) {
        release_snapshots(world, slot->frame, false);
        return result;
    }
    slot->advance_serial = world->submissions.serial;
    atomic_store(&slot->state, EW_FRAME_LEASED);
    /* This store makes the frame visible to the render thread. */
    *frame = (ew_frame){index, atomic_fetch_add(&slot->generation, 1) + 1};
    return EW_OK;
}

ew_result ew_world_publish(ew_world *world, ew_frame *frame) {
    return EW_WORLD_CALL(world, publish_frame(world, frame));
}
