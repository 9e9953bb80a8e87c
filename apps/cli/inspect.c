/* The `inspect` command: prints a JSON report of one frame. */
#include "cli/particle_dump.h"

#include <stdio.h>
#include <stdlib.h>

ew_result cli_print_json(json_t *json, ew_error *error) {
    if (!json) {
        return ew_out_of_memory(error);
    }
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(json);
    return EW_OK;
}

/* Adds the report of effect `index` to `json`. A counter is summed over all copies, and any other
 * value is that of the first copy. */
static void add_report(json_t *json, const host_render_session *session,
                       const ew_scene_effect *effect, size_t index) {
    const ew_field_table *table = effect->type->report_fields;
    double values[EW_MAX_REPORT_VALUES] = {};
    for (uint32_t copy = 0; copy < effect->copies.count; copy++) {
        ew_effect_report report = {};
        ew_effect_get_report(session->world, ew_player_get_effect(session->player, index, copy),
                             &report);
        for (size_t i = 0; i < table->count; i++) {
            values[i] +=
                copy == 0 || table->fields[i].type == EW_FIELD_COUNTER ? report.values[i] : 0;
        }
    }
    for (size_t i = 0; i < table->count; i++) {
        json_object_set_new(json, table->fields[i].name,
                            table->fields[i].type == EW_FIELD_NUMBER
                                ? json_real(values[i])
                                : json_integer((json_int_t)values[i]));
    }
}

static json_t *make_effects_json(const host_render_session *session, const ew_scene_state *state,
                                 const cli_particle_counts *counts) {
    json_t *effects = json_object();
    for (size_t i = 0; i < state->effect_count; i++) {
        const ew_scene_effect *effect = &state->effects[i];
        json_t *json =
            json_pack("{ss si}", "type", effect->type->name, "copies", (int)effect->copies.count);
        if (effect->particles) {
            json_object_set_new(json, "alive", json_integer((json_int_t)counts[i].root_count));
        }
        add_report(json, session, effect, i);
        if (effect->particles) {
            json_object_set_new(json, "children", json_integer((json_int_t)counts[i].child_count));
        }
        json_object_set_new(effects, effect->name, json);
    }
    return effects;
}

static json_t *make_lights_json(const host_opaque_renderer *renderer) {
    json_t *lights = json_array();
    for (const ew_light *light = renderer->lights; light < renderer->lights + renderer->light_count;
         light++) {
        json_array_append_new(lights, json_pack("{so so sf sf}", "position",
                                                cli_make_vector_json(light->position), "color",
                                                cli_make_vector_json(light->color), "intensity",
                                                light->intensity, "radius", light->radius));
    }
    return lights;
}

static json_t *make_bounds_json(const host_body_mesh *mesh) {
    return mesh->lods[0].triangle_count > 0
               ? json_pack("{so so}", "min", cli_make_vector_json(mesh->min), "max",
                           cli_make_vector_json(mesh->max))
               : json_null();
}

static json_t *make_bodies_json(const cli_frame_sequence *sequence, const ew_scene_state *state) {
    json_t *bodies = json_object();
    for (size_t i = 0; i < state->body_count; i++) {
        const ew_pose *pose = state->bodies[i].poses;
        json_t *body =
            json_pack("{so so so}", "position", cli_make_vector_json(pose->position), "velocity",
                      cli_make_vector_json(pose->velocity), "bounds",
                      make_bounds_json(&sequence->loaded_scene.geometry.meshes.items[i]));
        json_object_update_new(
            body, cli_make_received_json(&sequence->session, (int32_t)i, sequence->has_totals));
        json_object_set_new(bodies, state->bodies[i].name, body);
    }
    return bodies;
}

static ew_result print_report(cli_frame_sequence *sequence, const cli_particle_counts *counts,
                              ew_error *error) {
    const ew_frame_record *record = &sequence->session.record;
    const ew_scene_state *state = ew_scene_at(sequence->loaded_scene.scene, record->time);
    const ew_air air = ew_scene_get_air(state);
    /* clang-format off */
    return cli_print_json(
        json_pack("{ss sf s{sf sf sf sf} so so so so so so so so so}",
                  "adapter", sequence->device.adapter,
                  "time", ew_ticks_to_seconds(record->time),
                  "air",
                      "temperature", air.temperature,
                      "pressure", air.pressure,
                      "density", air.density,
                      "relative_humidity", air.relative_humidity,
                  "frame", cli_make_frame_json(&sequence->session),
                  "counters", cli_make_counters_json(&sequence->session),
                  "pass_ms", cli_make_timings_json(host_session_get_timings(&sequence->session)),
                  "events", cli_make_envelopes_json(&sequence->session, state),
                  "effects", make_effects_json(&sequence->session, state, counts),
                  "lights", make_lights_json(&sequence->session.opaque_renderer),
                  "bodies", make_bodies_json(sequence, state),
                  "ground", cli_make_received_json(&sequence->session, EW_NO_BODY, sequence->has_totals),
                  "physics", cli_make_physics_json(&sequence->session)),
        error);
    /* clang-format on */
}

static ew_result inspect_sequence(cli_frame_sequence *sequence, const cli_options *options,
                                  ew_error *error) {
    EW_TRY(cli_draw_frame(sequence, 0, error));
    cli_particle_counts *counts =
        calloc(ew_scene_at(sequence->loaded_scene.scene, 0)->effect_count + 1, sizeof *counts);
    if (!counts) {
        return ew_out_of_memory(error);
    }
    ew_result result =
        cli_count_particles(&sequence->session, options->particles_path, counts, error);
    result = result == EW_OK ? print_report(sequence, counts, error) : result;
    free(counts);
    return result;
}

ew_result cli_inspect(const cli_options *options, ew_error *error) {
    cli_options adjusted_options = *options;
    adjusted_options.session_desc.without_post = adjusted_options.session_desc.with_lights =
        adjusted_options.session_desc.with_totals = adjusted_options.session_desc.with_timings =
            true;
    return cli_run_with_sequence(&adjusted_options, inspect_sequence, error);
}
