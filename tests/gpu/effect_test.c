/* Tests of the generic calls of effect.h, on every type. */
#include "support/check.h"
#include "support/random_input.h"
#include "support/test_host.h"

#include <stdio.h>
#include <stdlib.h>

#define assert_invalid(world, call, expected_message)             \
    do {                                                          \
        assert_int_equal(call, EW_ERROR_INVALID);                 \
        assert_contains(ew_world_error(world), expected_message); \
    } while (0)

/* The world has hooks, so that the parameters that enable them are accepted. */
static int set_up_host(void **state) {
    static test_host host;
    ew_world_desc desc = get_test_world_desc();
    desc.hooks = (ew_hooks_desc){
        "hooks.wgsl", "fn particle_force(p: HookParticle, v: vec3f) -> vec3f { return v; }\n"
                      "fn particle_color(p: HookParticle, v: vec4f) -> vec4f { return v; }\n"
                      "fn plume_emission(g: HookGas, v: vec3f) -> vec3f { return v; }\n"};
    test_host_open_with_desc(&host, desc);
    *state = &host;
    return 0;
}

static int tear_down_host(void **state) {
    test_host *host = *state;
    test_host_close(host);
    return host->allocations.live_count == 0 ? 0 : -1;
}

static uint32_t count_layers(const ew_effect_type *type, const char *parameters) {
    return type->layers ? *(const uint32_t *)(parameters + type->layers->count_offset) : 0;
}

static void assert_fields_equal(const ew_field_table *table, const void *a, const void *b) {
    for (size_t i = 0; i < table->count; i++) {
        double values[2][EW_MAX_FIELD_WIDTH];
        ew_field_get(&table->fields[i], a, values[0]);
        ew_field_get(&table->fields[i], b, values[1]);
        for (size_t j = 0; j < ew_field_width(&table->fields[i]); j++) {
            check_between(table->fields[i].name, values[0][j], values[1][j], values[1][j], __FILE__,
                          __LINE__);
        }
    }
}

static void assert_parameters_equal(ew_world *world, ew_effect effect, const char *expected) {
    const ew_effect_type *type = ew_get_effect_type(effect.type);
    char *actual = calloc(1, type->parameters_size);
    assert_ok(ew_effect_get_parameters(world, effect, actual));
    assert_fields_equal(type->get_fields(), actual, expected);
    assert_int_equal(count_layers(type, actual), count_layers(type, expected));
    for (uint32_t i = 0; i < count_layers(type, expected); i++) {
        const size_t offset = type->layers->offset + i * type->layers->stride;
        assert_fields_equal(type->layers->get_fields(), actual + offset, expected + offset);
    }
    free(actual);
}

TEST(effect_types_all_have_common_fields_and_unique_names) {
    static const char *const common_fields[] = {"position", "direction", "start", "seed"};
    for (uint32_t type_index = 0; ew_get_effect_type(type_index); type_index++) {
        const ew_effect_type *type = ew_get_effect_type(type_index);
        assert_ptr_equal(ew_find_effect_type(type->name, nullptr), type);
        assert_uint_in_range(type->report_fields->count, 1, EW_MAX_REPORT_VALUES);
        for (size_t i = 0; i < EW_COUNT(common_fields); i++) {
            assert_non_null(ew_fields_find(type->get_fields(), common_fields[i], nullptr));
        }
    }
    ew_error error;
    assert_string_equal(ew_find_effect_type("PLUME", nullptr)->name, "plume");
    assert_null(ew_find_effect_type("plum", &error));
    assert_contains(error.message, "'plume'");
}

TEST(effect_created_from_each_preset_has_its_parameters) {
    ew_world *world = ((test_host *)*state)->world;
    for (uint32_t type_index = 0; ew_get_effect_type(type_index); type_index++) {
        const ew_effect_type *type = ew_get_effect_type(type_index);
        char *expected = calloc(1, type->parameters_size);
        /* The terminating nullptr selects the defaults. */
        const char *const *preset = type->get_preset_names();
        do {
            assert_ok(ew_effect_type_apply_preset(type, expected, *preset, nullptr));
            const ew_effect effect = add_effect(world, type->name, *preset, (ew_body){});
            assert_ptr_equal(ew_get_effect_type(effect.type), type);
            assert_parameters_equal(world, effect, expected);
            assert_ok(ew_effect_set_parameters(world, effect, expected));
            assert_ok(ew_effect_destroy(world, effect));
            assert_int_equal(ew_effect_get_parameters(world, effect, expected), EW_ERROR_STALE);
            assert_int_equal(ew_effect_destroy(world, effect), EW_ERROR_STALE);
        } while (*preset++);
        free(expected);
    }
}

static void sample_values(rng *random, const ew_field *field, double *values) {
    const size_t width = ew_field_width(field);
    const bool has_keys = field->type == EW_FIELD_CURVE || field->type == EW_FIELD_GRADIENT;
    const bool is_integer = field->type == EW_FIELD_INTEGER || field->type == EW_FIELD_CHOICE ||
                            field->type == EW_FIELD_SWITCH;
    for (size_t i = 0; i < width; i++) {
        const double value = sample_field_value(random, field);
        values[i] = is_integer ? round(value) : value;
        if (has_keys && i % (width / EW_MAX_KEYS) == 0) {
            values[i] = (double)i / (double)width;
        }
    }
    if (field->type == EW_FIELD_RANGE) {
        values[0] = ew_min(values[0], values[1]);
    }
}

/* Sets a random field of a random layer, or of the effect itself, both by name and in `model`. The
 * library may reject a value that conflicts with another, and must then change nothing. Returns
 * whether it accepted the value. */
static bool set_random_parameter(rng *random, ew_world *world, ew_effect effect, char *model) {
    const ew_effect_type *type = ew_get_effect_type(effect.type);
    const int layer = (int)floor(sample_uniform(random, -1, count_layers(type, model)));
    const ew_field_table *table = layer < 0 ? type->get_fields() : type->layers->get_fields();
    const ew_field *field = &table->fields[(size_t)sample_uniform(random, 0, (double)table->count)];
    char *owner = layer < 0 ? model : model + type->layers->offset + layer * type->layers->stride;
    char name[128];
    if (layer < 0 || (layer == 0 && sample_uniform(random, 0, 1) < 0.3)) {
        snprintf(name, sizeof name, "%s", field->name);
    } else if (owner[type->layers->name_offset] && sample_uniform(random, 0, 1) < 0.5) {
        snprintf(name, sizeof name, "layers.%s.%s", owner + type->layers->name_offset, field->name);
    } else {
        snprintf(name, sizeof name, "layers.%d.%s", layer, field->name);
    }

    const size_t width = ew_field_width(field);
    double values[EW_MAX_FIELD_WIDTH] = {};
    double actual[EW_MAX_FIELD_WIDTH];
    sample_values(random, field, values);
    const ew_result result = ew_effect_set_parameter(world, effect, name, values, width);
    if (result == EW_OK) {
        assert_ok(ew_field_set(field, owner, values, nullptr));
    } else {
        /* A shape or a sprite may need an asset, whose handle is all zeros here. */
        const bool lacks_asset = result == EW_ERROR_STALE && field->type == EW_FIELD_CHOICE;
        if (result != EW_ERROR_INVALID && result != EW_ERROR_LIMIT && !lacks_asset) {
            fail_msg("%s: result %d: %s", name, result, ew_world_error(world));
        }
        ew_field_get(field, owner, values);
    }
    assert_ok(ew_effect_get_parameter(world, effect, name, actual, width));
    assert_memory_equal(actual, values, width * sizeof *values);
    return result == EW_OK;
}

TEST(parameters_set_by_name_at_random_match_model_struct) {
    enum {
        SET_COUNT = 300
    };
    ew_world *world = ((test_host *)*state)->world;
    rng random = {1};
    for (uint32_t type_index = 0; ew_get_effect_type(type_index); type_index++) {
        const ew_effect_type *type = ew_get_effect_type(type_index);
        char *model = calloc(1, type->parameters_size);
        for (const char *const *preset = type->get_preset_names(); *preset; preset++) {
            assert_ok(ew_effect_type_apply_preset(type, model, *preset, nullptr));
            const ew_effect effect = add_effect(world, type->name, *preset, (ew_body){});
            int accepted_count = 0;
            for (int i = 0; i < SET_COUNT; i++) {
                accepted_count += set_random_parameter(&random, world, effect, model);
                assert_parameters_equal(world, effect, model);
            }
            assert_ge(accepted_count, 0.7 * SET_COUNT);
            assert_ok(ew_effect_destroy(world, effect));
        }
        free(model);
    }
}

TEST(generic_calls_with_invalid_arguments_fail_and_name_them) {
    ew_world *world = ((test_host *)*state)->world;
    double values[] = {NAN, 0, 0};
    ew_effect effect = {};
    assert_invalid(world, ew_effect_create(world, nullptr, &effect), "desc");
    assert_invalid(world, ew_effect_create(world, &(ew_effect_desc){"trial"}, &effect), "'trail'");
    assert_invalid(world, ew_effect_create(world, &(ew_effect_desc){}, &effect), "type");
    assert_int_equal(ew_effect_destroy(world, effect), EW_ERROR_STALE);
    assert_int_equal(ew_effect_destroy(world, (ew_effect){UINT32_MAX}), EW_ERROR_STALE);
    assert_int_equal(ew_effect_destroy(nullptr, effect), EW_ERROR_INVALID);
    for (uint32_t type_index = 0; ew_get_effect_type(type_index); type_index++) {
        const ew_effect_type *type = ew_get_effect_type(type_index);
        assert_invalid(world,
                       ew_effect_create(world, &(ew_effect_desc){type->name, "missing"}, &effect),
                       "missing");
        effect = add_effect(world, type->name, nullptr, (ew_body){});
        assert_invalid(world, ew_effect_set_parameter(world, effect, "position", values, 3),
                       "position");
        assert_invalid(world, ew_effect_set_parameter(world, effect, "position", values, 1),
                       "value_count");
        assert_invalid(world, ew_effect_get_parameter(world, effect, "positon", values, 3),
                       "'position'");
        assert_invalid(world, ew_effect_get_parameter(world, effect, "layers.9.rate", values, 1),
                       "layers.9.rate");
        assert_invalid(world, ew_effect_get_parameter(world, effect, "layers.", values, 1),
                       "layers.");
        assert_invalid(world, ew_effect_get_parameter(world, effect, nullptr, values, 1), "name");
        assert_invalid(world, ew_effect_get_parameter(world, effect, "seed", nullptr, 1), "values");
        assert_invalid(world, ew_effect_get_parameters(world, effect, nullptr), "NULL");
        assert_invalid(world, ew_effect_set_parameters(world, effect, nullptr), "NULL");
        assert_invalid(world, ew_effect_get_report(world, effect, nullptr), "report");
    }
}

TEST(effects_on_destroyed_body_become_stale) {
    ew_world *world = ((test_host *)*state)->world;
    const ew_pose pose = ew_pose_default();
    for (uint32_t type_index = 0; ew_get_effect_type(type_index); type_index++) {
        const ew_effect_type *type = ew_get_effect_type(type_index);
        ew_body body;
        assert_ok(ew_body_create(world, &pose, &body));
        const ew_effect attached = add_effect(world, type->name, nullptr, body);
        const ew_effect unattached = add_effect(world, type->name, nullptr, (ew_body){});
        assert_ok(ew_body_destroy(world, body));
        assert_int_equal(ew_effect_destroy(world, attached), EW_ERROR_STALE);
        assert_ok(ew_effect_destroy(world, unattached));
    }
}

static double get_report_value(ew_world *world, ew_effect effect, const char *name) {
    ew_effect_report report;
    assert_ok(ew_effect_get_report(world, effect, &report));
    const ew_field *field = ew_fields_find(report.fields, name, nullptr);
    assert_non_null(field);
    assert_true(report.values[field - report.fields->fields] > 0);
    return report.values[field - report.fields->fields];
}

TEST(generic_and_typed_calls_address_same_effect) {
    test_host *host = *state;
    ew_world *world = host->world;
    ew_body body;
    assert_ok(ew_body_create(world, &(ew_pose){.velocity.x = 900, .rotation.w = 1}, &body));
    const ew_effect plume = add_effect(world, "plume", "kerolox", body);
    const ew_effect emitter = add_effect(world, "particles", "sparks", body);
    const ew_effect trail = add_effect(world, "trail", "tracer", body);
    const ew_effect reentry = add_effect(world, "reentry", nullptr, body);
    assert_ok(test_host_advance(host, EW_TICKS_PER_SECOND / 4));

    ew_plume_report plume_report;
    ew_emitter_report emitter_report;
    ew_trail_report trail_report;
    ew_reentry_report reentry_report;
    assert_ok(ew_plume_get_report(world, ew_effect_as_plume(plume), &plume_report));
    assert_ok(ew_emitter_get_report(world, ew_effect_as_emitter(emitter), &emitter_report));
    assert_ok(ew_trail_get_report(world, ew_effect_as_trail(trail), &trail_report));
    assert_ok(ew_reentry_get_report(world, ew_effect_as_reentry(reentry), &reentry_report));
    assert_near(get_report_value(world, plume, "length"), plume_report.length, 0);
    assert_near(get_report_value(world, emitter, "spawned"), (double)emitter_report.spawned, 0);
    assert_near(get_report_value(world, trail, "points"), trail_report.points, 0);
    assert_near(get_report_value(world, reentry, "heat_flux"), reentry_report.heat_flux, 0);

    assert_int_equal(ew_effect_as_plume(trail).generation, 0);
    assert_ok(ew_effect_destroy(world, ew_plume_as_effect(ew_effect_as_plume(plume))));
    assert_ok(ew_effect_destroy(world, ew_emitter_as_effect(ew_effect_as_emitter(emitter))));
    assert_ok(ew_effect_destroy(world, ew_trail_as_effect(ew_effect_as_trail(trail))));
    assert_ok(ew_effect_destroy(world, ew_reentry_as_effect(ew_effect_as_reentry(reentry))));
    assert_int_equal(ew_plume_destroy(world, ew_effect_as_plume(plume)), EW_ERROR_STALE);
}

#define WORLD_TEST(name) cmocka_unit_test_setup_teardown(name, set_up_host, tear_down_host)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(effect_types_all_have_common_fields_and_unique_names),
        WORLD_TEST(effect_created_from_each_preset_has_its_parameters),
        WORLD_TEST(parameters_set_by_name_at_random_match_model_struct),
        WORLD_TEST(generic_calls_with_invalid_arguments_fail_and_name_them),
        WORLD_TEST(effects_on_destroyed_body_become_stale),
        WORLD_TEST(generic_and_typed_calls_address_same_effect),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
