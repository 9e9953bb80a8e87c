/* Counts the particles that a layer spawns by its rates, so that the player can seek past them. */
#include "core/math.h"
#include "scene/scene.h"
#include "sim/pose.h"

/* A time range with more steps than this is integrated in intervals of several steps. */
static constexpr int MAX_INTERVAL_COUNT = 131072;
/* After this many keys of `enabled`, the rest of the time counts as enabled. */
static constexpr int MAX_SWITCH_COUNT = 65536;

/* Returns the time after which all motion is linear, or `latest` if that is earlier. */
static ew_ticks get_linear_motion_start(const ew_scene *scene, ew_ticks latest) {
    double linear_start = 0;
    for (const ew_track *track = scene->tracks; track; track = track->next) {
        linear_start =
            track->loop ? INFINITY : ew_max(linear_start, track->keys[track->count - 1].time);
    }
    for (size_t i = 0; i < scene->state.body_count; i++) {
        linear_start = scene->motions[i].spin || ew_length(scene->bodies[i].spin) > 0
                           ? INFINITY
                           : linear_start;
    }
    return linear_start < ew_ticks_to_seconds(latest) ? ew_ticks_from_seconds(linear_start)
                                                      : latest;
}

/* Measures distance in each step, as an emitter does. */
static double count_distance_spawns(ew_scene *scene, ew_layer_reference reference, ew_ticks from,
                                    ew_ticks to, ew_ticks step) {
    const ew_layer_desc *layer =
        &scene->effects[reference.effect].particles->layers[reference.layer];
    const ew_ticks linear_start = get_linear_motion_start(scene, to);
    const ew_ticks interval =
        step * (1 + (linear_start > from ? linear_start - from : 0) / step / MAX_INTERVAL_COUNT);
    ew_scene_at(scene, from);
    ew_pose last_pose = ew_scene_get_effect_pose(scene, reference.effect, reference.copy, from);
    double spawn_count = 0;
    while (from < to) {
        const ew_ticks interval_end = from - from % step + interval;
        const ew_ticks next = from <= linear_start && interval_end < to ? interval_end : to;
        const double seconds = ew_ticks_to_seconds(next - from);
        const double previous_rate = layer->rate_per_metre;
        ew_scene_at(scene, next);
        const ew_pose pose =
            ew_scene_get_effect_pose(scene, reference.effect, reference.copy, next);
        const bool is_teleport =
            interval == step && ew_scene_is_teleport(&last_pose, &pose, seconds);
        spawn_count += 0.5 * (previous_rate + layer->rate_per_metre) *
                       (is_teleport ? ew_length(last_pose.velocity) * seconds
                                    : ew_pose_get_path_length(&last_pose, &pose, seconds));
        last_pose = pose;
        from = next;
    }
    return spawn_count;
}

/* `from` and `to` are in seconds, and the emitter is enabled between them. */
static double count_interval_spawns(ew_scene *scene, ew_layer_reference reference, double from,
                                    double to, ew_ticks step) {
    const ew_effect_animation *animation = &scene->animations[reference.effect];
    const ew_track *rate = animation->rates[reference.layer];
    const double spawn_count =
        rate ? ew_track_integrate(rate, to).x - ew_track_integrate(rate, from).x
             : scene->effects[reference.effect].particles->layers[reference.layer].rate *
                   (to - from);
    return animation->spawns_by_distance[reference.layer]
               ? spawn_count + count_distance_spawns(scene, reference, ew_ticks_from_seconds(from),
                                                     ew_ticks_from_seconds(to), step)
               : spawn_count;
}

/* Each step has the value of `enabled` at its midpoint, as in playback. */
static double count_enabled_spawns(ew_scene *scene, ew_layer_reference reference, double from,
                                   double to, ew_ticks step) {
    const ew_track *enabled = scene->animations[reference.effect].enabled;
    const double step_seconds = ew_ticks_to_seconds(step);
    int64_t step_index = ew_ticks_from_seconds(from) / step;
    double spawn_count = 0;
    for (int i = 0; enabled && from < to && i < MAX_SWITCH_COUNT; i++) {
        const double middle = ew_ticks_to_seconds(step_index * step + step / 2);
        const double change = ew_min(ew_track_get_next_time(enabled, middle), to + step_seconds);
        step_index = (int64_t)ew_max(ceil(change / step_seconds - 0.5), (double)step_index + 1);
        const double next = ew_min(ew_ticks_to_seconds(step_index * step), to);
        if (ew_track_evaluate(enabled, middle).value.x != 0) {
            spawn_count += count_interval_spawns(scene, reference, from, next, step);
        }
        from = next;
    }
    return spawn_count + (from < to ? count_interval_spawns(scene, reference, from, to, step) : 0);
}

double ew_scene_count_spawns(ew_scene *scene, ew_layer_reference reference, ew_ticks time,
                             ew_ticks step) {
    const ew_emitter_desc *desc = scene->effects[reference.effect].particles;
    const ew_layer_desc *layer = &desc->layers[reference.layer];
    if (!desc->enabled && !scene->animations[reference.effect].enabled) {
        return 0;
    }
    const double now = ew_ticks_to_seconds(time);
    const double layer_start = desc->start - desc->prewarm + layer->delay;
    const double from = ew_max(layer_start, desc->start);
    const double end_time =
        layer->duration == EW_AUTO ? now : ew_min(now, layer_start + layer->duration);

    /* Prewarming uses the rates and the speed at the emitter's start time. */
    const ew_ticks start = ew_ticks_from_seconds(desc->start);
    ew_scene_at(scene, start);
    const ew_pose start_pose =
        ew_scene_get_effect_pose(scene, reference.effect, reference.copy, start);
    const double prewarm_count =
        (layer->rate + layer->rate_per_metre * ew_length(start_pose.velocity)) *
        ew_max(ew_min(from, end_time) - layer_start, 0) * desc->enabled;
    return prewarm_count + count_enabled_spawns(scene, reference, from, end_time, step);
}

bool ew_scene_is_burst_enabled(const ew_scene *scene, ew_layer_reference reference, ew_ticks step) {
    const ew_emitter_desc *desc = scene->effects[reference.effect].particles;
    const ew_track *enabled = scene->animations[reference.effect].enabled;
    const ew_ticks delay = ew_ticks_from_seconds(desc->layers[reference.layer].delay) -
                           ew_ticks_from_seconds(desc->prewarm);
    /* A prewarmed burst is spawned by the step that ends at or after the emitter's start. */
    const ew_ticks time = ew_ticks_from_seconds(desc->start) + (delay >= 0 ? delay : -1);
    const double middle = ew_ticks_to_seconds(time / step * step + step / 2);
    return enabled ? ew_track_evaluate(enabled, middle).value.x != 0 : desc->enabled;
}
