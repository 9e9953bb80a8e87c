/* The counters, timings and envelopes in the JSON output of `inspect` and `bench`. */
#include "cli/cli.h"

json_t *cli_make_counters_json(const host_render_session *session) {
    const ew_counters counters = ew_world_counters(session->world);
    const ew_view_record *last_view = &session->record.views[session->record.view_count - 1];
    json_t *classes = json_object();
    for (size_t i = 0; i < EW_CLASSES; i++) {
        json_object_set_new(classes, ew_motion_class_names()[i],
                            json_integer((json_int_t)counters.held_by_class[i]));
    }
    /* clang-format off */
    return json_pack("{ss sI sI sf so s{sI sI} so sI sI sI sI sI sI sI s{si si si si}}",
                     "tier", ew_quality_names()[session->view.quality],
                     "budget", (json_int_t)counters.budget,
                     "held", (json_int_t)counters.held,
                     "occupancy", counters.held ? (double)counters.held / (double)counters.budget : 0,
                     "classes", classes,
                     "compaction",
                         "stable", (json_int_t)(counters.held - counters.held_dense),
                         "dense", (json_int_t)counters.held_dense,
                     "stride", counters.held ? json_real((double)counters.slot_bytes / (double)counters.held) : json_null(),
                     "spawned", (json_int_t)counters.spawned,
                     "dropped", (json_int_t)counters.dropped,
                     "evicted", (json_int_t)counters.evicted,
                     "compacted", (json_int_t)counters.compacted,
                     "events", (json_int_t)counters.events,
                     "gpu_bytes", (json_int_t)counters.gpu_bytes,
                     "uploaded_bytes", (json_int_t)session->record.uploaded_bytes,
                     "in_sight",
                         "plumes", (int)last_view->plumes,
                         "particles", (int)last_view->particles,
                         "trails", (int)last_view->trails,
                         "reentries", (int)last_view->reentries);
    /* clang-format on */
}

json_t *cli_make_frame_json(const host_render_session *session) {
    const ew_frame_record *record = &session->record;
    uint32_t dispatch_count = record->dispatches;
    uint32_t draw_count = 0;
    for (size_t i = 0; i < record->view_count; i++) {
        dispatch_count += record->views[i].dispatches;
        draw_count += record->views[i].draws;
    }
    return json_pack("{si si}", "dispatches", (int)dispatch_count, "draws", (int)draw_count);
}

json_t *cli_make_timings_json(const ew_timings *timings) {
    json_t *passes = timings ? json_object() : json_null();
    for (size_t i = 0; timings && i < timings->count; i++) {
        json_object_set_new(passes, timings->items[i].label, json_real(timings->items[i].ms));
    }
    return passes;
}

static const char *get_effect_name(const host_render_session *session, const ew_scene_state *state,
                                   ew_emitter emitter) {
    for (size_t i = 0; i < state->effect_count; i++) {
        for (uint32_t copy = 0;
             state->effects[i].particles && copy < state->effects[i].copies.count; copy++) {
            if (ew_player_emitter(session->player, i, copy).index == emitter.index) {
                return state->effects[i].name;
            }
        }
    }
    return "";
}

json_t *cli_make_envelopes_json(const host_render_session *session, const ew_scene_state *state) {
    ew_envelope envelopes[EW_MAX_ENVELOPES];
    const size_t count = ew_world_envelopes(session->world, envelopes, EW_MAX_ENVELOPES);
    json_t *list = json_array();
    for (const ew_envelope *envelope = envelopes; envelope < envelopes + count; envelope++) {
        /* clang-format off */
        json_array_append_new(list, json_pack("{ss si ss s[ff] sf so s[ffff] so so sf sI sI}",
            "effect", get_effect_name(session, state, envelope->emitter),
            "layer", (int)envelope->layer,
            "class", ew_motion_class_names()[envelope->motion],
            "window", ew_ticks_to_seconds(envelope->first_birth), ew_ticks_to_seconds(envelope->last_birth),
            "lifetime", envelope->lifetime,
            "position", cli_make_vector_json(envelope->position),
            "rotation", envelope->rotation.x, envelope->rotation.y, envelope->rotation.z, envelope->rotation.w,
            "flow", cli_make_vector_json(envelope->flow),
            "velocity", cli_make_vector_json(envelope->velocity),
            "brightness", envelope->brightness,
            "count", (json_int_t)envelope->count,
            "dropped", (json_int_t)envelope->dropped));
        /* clang-format on */
    }
    return list;
}
