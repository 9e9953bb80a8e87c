#include "effects/particles/simulation/emitter.h"

#include "core/math.h"

#include <string.h>

#define INFINITE_TIME INT64_MAX
/* Spawn counts that differ by less than this are equal. */
static constexpr double COUNT_TOLERANCE = 1e-6;
/* The distance that an emitter travels in a skipped interval is summed over this many segments. */
static constexpr int MAX_SKIP_SEGMENT_COUNT = 256;

size_t ew_get_emitter_desc_size(uint32_t layer_count) {
    return offsetof(ew_emitter_desc, layers) + layer_count * sizeof(ew_layer_desc);
}

static ew_ticks clamp_to_stream(const ew_spawn_stream *stream, ew_ticks time) {
    time = time < stream->start_time ? stream->start_time : time;
    return time > stream->end_time ? stream->end_time : time;
}

static double integrate_rate(const ew_spawn_stream *stream, ew_ticks time) {
    return stream->base_count +
           stream->rate * ew_ticks_to_seconds(clamp_to_stream(stream, time) - stream->base_time);
}

/* A spawn that is due exactly at the end of a step falls in the next, however `count` was rounded.
 */
static double count_spawns_below(double count) {
    return ew_max(ceil(count - COUNT_TOLERANCE), 0);
}

static bool is_exhausted(const ew_spawn_stream *stream, ew_ticks time) {
    const bool is_emitting =
        (stream->rate > 0 || stream->rate_per_metre > 0) && time < stream->end_time;
    return !is_emitting && (stream->burst == 0 || time > stream->start_time);
}

static void update_inactive_flag(ew_emitter_state *emitter) {
    emitter->is_inactive = true;
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        emitter->is_inactive =
            emitter->is_inactive && is_exhausted(&emitter->streams[i], emitter->emitted_time);
    }
}

/* The result includes prewarming, so it may be negative. */
static ew_ticks get_first_step_start(const ew_emitter_state *emitter, ew_step_grid grid) {
    return ew_get_step_start(grid,
                             emitter->start_time - ew_ticks_from_seconds(emitter->desc->prewarm));
}

static ew_pose make_pose(ew_vec3 position, ew_vec3 velocity, ew_vec3 direction) {
    return (ew_pose){position, velocity, ew_quat_from_direction(ew_normalize(direction))};
}

void ew_emitter_apply_desc(ew_emitter_state *emitter, const ew_environment *environment,
                           ew_step_grid grid) {
    const ew_emitter_desc *desc = emitter->desc;
    const ew_ticks start = ew_ticks_from_seconds(desc->start);
    const bool has_started = emitter->emitted_time > emitter->start_time;
    emitter->layer_count = desc->layer_count;
    emitter->priority = desc->priority;
    emitter->attachment.body = desc->parent;
    emitter->is_enabled = desc->enabled;
    emitter->is_local = desc->space == EW_PARTICLE_SPACE_LOCAL;
    const ew_pose pose = make_pose(desc->position, (ew_vec3){}, desc->direction);
    emitter->local_pose =
        ew_environment_scale_pose(environment, &emitter->attachment, &pose, nullptr);
    if (!has_started) {
        emitter->start_time = start > emitter->creation_time ? start : emitter->creation_time;
        emitter->emitted_time = get_first_step_start(emitter, grid);
    }
    for (uint32_t i = 0; i < desc->layer_count; i++) {
        const ew_layer_desc *layer = &desc->layers[i];
        const bool emits = layer->trigger == EW_TRIGGER_NONE && !desc->on_demand;
        ew_spawn_stream *stream = &emitter->streams[i];
        const ew_spawn_stream old = *stream;
        stream->start_time = emitter->start_time - ew_ticks_from_seconds(desc->prewarm) +
                             ew_ticks_from_seconds(layer->delay);
        stream->end_time = layer->duration == EW_AUTO
                               ? INFINITE_TIME
                               : stream->start_time + ew_ticks_from_seconds(layer->duration);
        stream->rate = emits && desc->enabled ? layer->rate : 0;
        stream->rate_per_metre = emits && desc->enabled ? layer->rate_per_metre : 0;
        stream->burst = emits ? layer->burst : 0;
        if (!has_started || stream->rate != old.rate || stream->start_time != old.start_time ||
            stream->end_time != old.end_time) {
            stream->base_count = has_started ? integrate_rate(&old, emitter->emitted_time) : 0;
            stream->base_time = clamp_to_stream(stream, emitter->emitted_time);
        }
    }
    update_inactive_flag(emitter);
}

static void rebuild_report(ew_emitter_state *emitter) {
    emitter->report = (ew_emitter_report){};
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        const ew_spawn_stream *stream = &emitter->streams[i];
        const double stream_count =
            count_spawns_below(integrate_rate(stream, emitter->emitted_time));
        const bool was_enabled = stream->is_burst_known ? stream->was_burst_spawned
                                                        : emitter->is_enabled || stream_count > 0;
        const bool has_burst = emitter->emitted_time > stream->start_time && was_enabled;
        emitter->report.spawned += (uint64_t)stream_count + (has_burst ? stream->burst : 0);
    }
}

void ew_emitter_seek(ew_emitter_state *emitter, const ew_environment *environment, ew_ticks time,
                     ew_step_grid grid) {
    const ew_pose parent_pose = ew_environment_get_pose(environment, &emitter->attachment, time);
    const double speed = ew_length(ew_pose_compose(&parent_pose, &emitter->local_pose).velocity);
    emitter->emitted_time = time > emitter->start_time ? time : get_first_step_start(emitter, grid);
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        ew_spawn_stream *stream = &emitter->streams[i];
        stream->base_time = stream->start_time;
        stream->base_count = stream->rate_per_metre * speed *
                             ew_ticks_to_seconds(clamp_to_stream(stream, emitter->emitted_time) -
                                                 stream->start_time);
        stream->open_chunk = 0;
        stream->is_burst_known = false;
        stream->event_spawn_count = 0;
    }
    rebuild_report(emitter);
    update_inactive_flag(emitter);
}

void ew_emitter_set_spawn_count(ew_emitter_state *emitter, uint32_t layer, double spawn_count) {
    emitter->streams[layer].base_count = spawn_count;
    emitter->streams[layer].base_time =
        clamp_to_stream(&emitter->streams[layer], emitter->emitted_time);
    rebuild_report(emitter);
}

void ew_emitter_record_burst(ew_emitter_state *emitter, uint32_t layer, bool was_spawned) {
    emitter->streams[layer].is_burst_known = true;
    emitter->streams[layer].was_burst_spawned = was_spawned;
    rebuild_report(emitter);
}

static double get_segment_t(const ew_motion_segment *segment, ew_ticks time) {
    return segment->to > segment->from
               ? (double)(time - segment->from) / (double)(segment->to - segment->from)
               : 0;
}

static ew_motion_segment get_emitter_segment(const ew_emitter_state *emitter,
                                             const ew_environment *environment, ew_ticks from,
                                             ew_ticks to) {
    ew_motion_segment segment =
        ew_environment_get_segment(environment, &emitter->attachment, from, to);
    segment.start = ew_pose_compose(&segment.start, &emitter->local_pose);
    segment.end = ew_pose_compose(&segment.end, &emitter->local_pose);
    return segment;
}

/* Divides the batches of a segment in which the emitter turns too far to be interpolated. */
typedef struct batch_splitter {
    const ew_environment *environment;
    double angle; /* The rotation during the segment, in radians. */
    ew_spawn_sink sink;
} batch_splitter;

/* Passes on `batch`, with a segment that spans only its spawns. */
static void emit_narrowed_batch(const batch_splitter *splitter, ew_spawn_batch batch) {
    const ew_motion_segment *whole = batch.segment;
    const double tick_count = (double)(whole->to - whole->from);
    const double first_tick = batch.first_t * tick_count;
    const double tick_step = batch.t_step * tick_count;
    const double from = ew_clamp(floor(first_tick), 0, tick_count - 1);
    const double to =
        ew_clamp(ceil(first_tick + tick_step * (double)(batch.count - 1)), from + 1, tick_count);
    const ew_motion_segment segment =
        get_emitter_segment(batch.emitter, splitter->environment, whole->from + (ew_ticks)from,
                            whole->from + (ew_ticks)to);
    batch.segment = &segment;
    batch.first_t = ew_clamp((first_tick - from) / (to - from), 0, 1);
    batch.t_step = batch.count > 1 ? tick_step / (to - from) : 0;
    splitter->sink.callback(splitter->sink.user, &batch);
}

/* Each part has at least one spawn, so the cost is bounded at any rate of rotation. */
static void split_batch(void *user, const ew_spawn_batch *batch) {
    const batch_splitter *splitter = user;
    const uint64_t max_count =
        (uint64_t)ew_min(1 + EW_MAX_LINEAR_ROTATION / (splitter->angle * batch->t_step + 1e-30),
                         (double)batch->count);
    for (uint64_t first = 0; first < batch->count; first += max_count) {
        ew_spawn_batch part = *batch;
        part.first_id += first;
        part.first_t += batch->t_step * (double)first;
        part.count = batch->count - first < max_count ? batch->count - first : max_count;
        emit_narrowed_batch(splitter, part);
    }
}

/* This sets the ids, count and times of `batch`. With `includes_end`, the spawns exactly at the end
 * of its segment are emitted too. */
static void emit_stream(ew_spawn_stream *stream, ew_spawn_batch batch, bool includes_end,
                        ew_spawn_sink sink) {
    const ew_motion_segment *segment = batch.segment;
    if (stream->burst > 0 && batch.emitter->is_enabled && stream->start_time >= segment->from &&
        stream->start_time < segment->to + includes_end) {
        batch.first_t = get_segment_t(segment, stream->start_time);
        batch.count = stream->burst;
        sink.callback(sink.user, &batch);
    }
    const double first_t = get_segment_t(segment, clamp_to_stream(stream, segment->from));
    const double t_span = get_segment_t(segment, clamp_to_stream(stream, segment->to)) - first_t;
    const double start_count = integrate_rate(stream, segment->from);
    if (stream->rate_per_metre > 0) {
        stream->base_count +=
            stream->rate_per_metre * t_span *
            ew_pose_get_path_length(&segment->start, &segment->end,
                                    ew_ticks_to_seconds(segment->to - segment->from));
    }
    const double end_count = integrate_rate(stream, segment->to);
    const bool is_emitting = includes_end && stream->rate > 0 &&
                             segment->to >= stream->start_time && segment->to < stream->end_time;
    const double end =
        is_emitting ? floor(end_count + COUNT_TOLERANCE) + 1 : count_spawns_below(end_count);
    if (end > count_spawns_below(start_count)) {
        batch.t_step = end_count > start_count ? t_span / (end_count - start_count) : 0;
        batch.first_t = first_t + (count_spawns_below(start_count) - start_count) * batch.t_step;
        batch.first_id = stream->burst + (uint64_t)count_spawns_below(start_count);
        batch.count = (uint64_t)(end - count_spawns_below(start_count));
        batch.is_stream = true;
        sink.callback(sink.user, &batch);
    }
}

static void emit_segments(ew_emitter_state *emitter, ew_spawn_stream *streams,
                          const ew_environment *environment, ew_ticks to, bool includes_end,
                          ew_spawn_sink sink) {
    for (ew_ticks from = emitter->emitted_time;;) {
        const ew_motion_segment segment = get_emitter_segment(emitter, environment, from, to);
        /* After a teleport exactly at `to`, one more segment covers that instant. */
        const bool is_last = segment.to == to && !(includes_end && segment.ends_in_teleport);
        batch_splitter splitter = {
            environment,
            ew_environment_get_angular_rate(environment, &emitter->attachment, from, segment.to) *
                ew_ticks_to_seconds(segment.to - from),
            sink};
        const bool needs_split = !emitter->is_local && splitter.angle > EW_MAX_LINEAR_ROTATION;
        for (uint32_t i = 0; i < emitter->layer_count; i++) {
            const ew_spawn_batch batch = {emitter,
                                          i,
                                          &segment,
                                          &emitter->attachment,
                                          &emitter->local_pose,
                                          .salt = emitter->salt,
                                          .brightness = 1};
            emit_stream(&streams[i], batch, includes_end && is_last,
                        needs_split ? (ew_spawn_sink){split_batch, &splitter} : sink);
        }
        if (is_last) {
            return;
        }
        from = segment.to;
    }
}

void ew_emitter_emit(ew_emitter_state *emitter, const ew_environment *environment, ew_ticks to,
                     ew_spawn_sink sink) {
    emit_segments(emitter, emitter->streams, environment, to, false, sink);
    emitter->emitted_time = to;
    update_inactive_flag(emitter);
}

void ew_emitter_preview(ew_emitter_state *emitter, const ew_environment *environment, ew_ticks to,
                        ew_spawn_sink sink) {
    if (!emitter->is_inactive && to >= emitter->start_time && to >= emitter->emitted_time) {
        ew_spawn_stream streams[EW_MAX_LAYERS];
        memcpy(streams, emitter->streams, emitter->layer_count * sizeof *streams);
        emit_segments(emitter, streams, environment, to, true, sink);
    }
}

ew_ticks ew_emitter_find_next_spawn(const ew_emitter_state *emitter, ew_ticks to,
                                    ew_step_grid grid) {
    const ew_ticks from = emitter->emitted_time;
    double seconds = ew_ticks_to_seconds(to - from);
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        const ew_spawn_stream *stream = &emitter->streams[i];
        if (is_exhausted(stream, from)) {
            continue;
        }
        const double count = integrate_rate(stream, from);
        const bool is_uniform = from > stream->start_time && stream->rate_per_metre == 0;
        seconds = ew_min(seconds, is_uniform ? (count_spawns_below(count) - count) / stream->rate
                                             : ew_ticks_to_seconds(stream->start_time - from));
    }
    /* The margin of one step covers rounding. */
    const double step_count = floor(seconds / ew_ticks_to_seconds(grid.step)) - 1;
    return from + (ew_ticks)ew_max(step_count, 0) * grid.step;
}

static void count_batch(void *user, const ew_spawn_batch *batch) {
    *(uint64_t *)user += batch->count;
}

uint64_t ew_emitter_skip(ew_emitter_state *emitter, const ew_environment *environment, ew_ticks to,
                         ew_step_grid grid) {
    bool depends_on_distance = false;
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        depends_on_distance |= emitter->streams[i].rate_per_metre > 0;
    }
    const ew_ticks step_count = (to - emitter->emitted_time) / grid.step;
    const ew_ticks interval =
        grid.step * (step_count / (depends_on_distance ? MAX_SKIP_SEGMENT_COUNT : 1) + 1);
    uint64_t count = 0;
    while (emitter->emitted_time < to) {
        const ew_ticks from = emitter->emitted_time;
        const ew_motion_segment segment = get_emitter_segment(
            emitter, environment, from, to - from > interval ? from + interval : to);
        for (uint32_t i = 0; i < emitter->layer_count; i++) {
            emit_stream(&emitter->streams[i], (ew_spawn_batch){emitter, i, &segment}, false,
                        (ew_spawn_sink){count_batch, &count});
        }
        emitter->emitted_time = segment.to;
    }
    update_inactive_flag(emitter);
    return count;
}

void ew_event_emit(const ew_pending_event *pending, ew_emitter_state *emitter,
                   const ew_environment *environment, ew_spawn_sink sink) {
    if (!emitter->is_enabled || pending->is_local != emitter->is_local) {
        return;
    }
    const ew_event *event = &pending->event;
    ew_pose pose = make_pose(event->position, event->velocity, event->direction);
    ew_pose local_pose = {.rotation = pose.rotation};
    ew_attachment attachment = {.origin = {event->time, event->position, event->velocity}};
    if (pending->is_local) {
        attachment = emitter->attachment;
        local_pose = ew_environment_scale_pose(environment, &attachment, &pose, nullptr);
        const ew_pose parent_pose = ew_environment_get_pose(environment, &attachment, event->time);
        pose = ew_pose_compose(&parent_pose, &local_pose);
    }
    const ew_motion_segment segment = {event->time, event->time, pose, pose};
    const ew_spawn_batch batch = {emitter,
                                  pending->layer,
                                  &segment,
                                  &attachment,
                                  &local_pose,
                                  .first_id = pending->first_id,
                                  .count = pending->count,
                                  .salt = ew_hash(emitter->salt, event->seed),
                                  .brightness = event->brightness};
    sink.callback(sink.user, &batch);
}

double ew_emitter_get_history_duration(const ew_emitter_state *emitter) {
    double max_duration = 0;
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        max_duration =
            ew_max(max_duration, ew_get_layer_hierarchy(emitter->desc, i).max_death_time);
    }
    return max_duration;
}

void ew_emitter_postpone(ew_emitter_state *emitter, ew_ticks delay) {
    if (emitter->emitted_time <= emitter->start_time) {
        return;
    }
    emitter->start_time += delay;
    emitter->emitted_time += delay;
    for (uint32_t i = 0; i < emitter->layer_count; i++) {
        ew_spawn_stream *stream = &emitter->streams[i];
        stream->start_time += delay;
        stream->base_time += delay;
        stream->end_time += stream->end_time == INFINITE_TIME ? 0 : delay;
    }
}
