/* The public calls of effect.h. */
#include "core/fields.h"
#include "core/name_lookup.h"
#include "effects/effect_system.h"

#include <stdlib.h>
#include <string.h>

const ew_effect_type *ew_get_effect_type(uint32_t index) {
    const ew_effect_class *type = ew_get_effect_class(index);
    return type ? &type->type : nullptr;
}

const ew_effect_type *ew_find_effect_type(const char *name, ew_error *error) {
    const char *names[EW_MAX_EFFECT_TYPES + 1] = {};
    for (uint32_t i = 0; ew_get_effect_type(i); i++) {
        names[i] = ew_get_effect_type(i)->name;
    }
    const int index = ew_name_find(names, "type", name ? name : "", error);
    return index >= 0 ? ew_get_effect_type((uint32_t)index) : nullptr;
}

/* An ew_effect_type is the first member of its class. */
static const ew_effect_class *get_class(const ew_effect_type *type) {
    return (const ew_effect_class *)type;
}

ew_result ew_effect_type_apply_preset(const ew_effect_type *type, void *parameters,
                                      const char *preset, ew_error *error) {
    EW_REQUIRE(type, error);
    EW_REQUIRE(parameters, error);
    return get_class(type)->apply_preset(parameters, preset, error);
}

ew_result ew_find_effect(ew_world *world, ew_effect effect, ew_effect_system **system,
                         void **instance) {
    const ew_effect_context *context = ew_world_get_effects(world);
    if (effect.type >= context->system_count) {
        return EW_FAIL(context->error, EW_ERROR_STALE, "effect.type is %u; it must be below %u",
                       effect.type, context->system_count);
    }
    *system = context->systems[effect.type];
    *instance =
        ew_handle_pool_find((*system)->instances, effect.index, effect.generation, context->error);
    if (*instance && !(*system)->type->get_parameters(*instance)) {
        return EW_FAIL(context->error, EW_ERROR_STALE, "the %s belongs to another effect",
                       (*system)->instances->type_name);
    }
    return *instance ? EW_OK : EW_ERROR_STALE;
}

static ew_result check_parameters(const ew_effect_system *system, const void *parameters) {
    const ew_effect_type *type = &system->type->type;
    const ew_effect_context *context = system->context;
    EW_TRY(ew_fields_check(type->get_fields(), parameters, context->error));
    const ew_body *parent = (const void *)((const char *)parameters + type->parent_offset);
    return ew_environment_check_parent(context->environment, *parent, context->error);
}

static ew_result create_instance(ew_effect_system *system, const ew_effect_desc *desc,
                                 void *handle) {
    ew_effect_context *context = system->context;
    EW_REQUIRE(handle, context->error);
    EW_TRY(check_parameters(system, desc->parameters));
    ew_handle created;
    EW_TRY(system->type->create(system, desc, ew_hash(context->seed, context->created_count),
                                &created));
    context->created_count++;
    memcpy(handle, &created, sizeof created);
    return EW_OK;
}

ew_result ew_create_typed_effect(ew_world *world, const ew_effect_class *type,
                                 const ew_effect_desc *desc, void *handle) {
    return EW_WORLD_CALL(world, create_instance(ew_world_get_system(world, type), desc, handle));
}

static ew_result create_effect(ew_world *world, const ew_effect_desc *desc, ew_effect *effect) {
    ew_error *error = ew_world_get_effects(world)->error;
    EW_REQUIRE(desc, error);
    EW_REQUIRE(effect, error);
    const ew_effect_type *type = ew_find_effect_type(desc->type, error);
    if (!type) {
        return EW_ERROR_INVALID;
    }
    ew_effect_system *system = ew_world_get_system(world, get_class(type));
    ew_effect_desc resolved = *desc;
    if (!desc->parameters) {
        char *parameters = system->scratch_parameters;
        EW_TRY(system->type->apply_preset(parameters, desc->preset, error));
        memcpy(parameters + type->parent_offset, &desc->parent, sizeof desc->parent);
        resolved.parameters = parameters;
    }
    ew_handle handle;
    EW_TRY(create_instance(system, &resolved, &handle));
    *effect = (ew_effect){ew_get_effect_class_index(system->type), handle.index, handle.generation};
    return EW_OK;
}

ew_result ew_effect_create(ew_world *world, const ew_effect_desc *desc, ew_effect *effect) {
    return EW_WORLD_CALL(world, create_effect(world, desc, effect));
}

static ew_result destroy_effect(ew_world *world, ew_effect effect) {
    ew_effect_system *system = nullptr;
    void *instance = nullptr;
    EW_TRY(ew_find_effect(world, effect, &system, &instance));
    system->type->destroy(system, effect.index);
    return EW_OK;
}

ew_result ew_effect_destroy(ew_world *world, ew_effect effect) {
    return EW_WORLD_CALL(world, destroy_effect(world, effect));
}

static uint32_t count_layers(const ew_effect_layers *layers, const void *parameters) {
    return *(const uint32_t *)((const char *)parameters + layers->count_offset);
}

/* An instance stores its parameters only up to its last layer. */
static void copy_parameters(const ew_effect_system *system, const void *instance, void *copy) {
    const ew_effect_layers *layers = system->type->type.layers;
    const void *parameters = system->type->get_parameters(instance);
    memcpy(copy, parameters,
           layers ? layers->offset + count_layers(layers, parameters) * layers->stride
                  : system->type->type.parameters_size);
}

static ew_result get_parameters(ew_world *world, ew_effect effect, void *parameters) {
    ew_effect_system *system = nullptr;
    void *instance = nullptr;
    EW_TRY(ew_find_effect(world, effect, &system, &instance));
    EW_REQUIRE(parameters, system->context->error);
    copy_parameters(system, instance, parameters);
    return EW_OK;
}

ew_result ew_effect_get_parameters(ew_world *world, ew_effect effect, void *parameters) {
    return EW_WORLD_CALL(world, get_parameters(world, effect, parameters));
}

static ew_result set_parameters(ew_world *world, ew_effect effect, const void *parameters) {
    ew_effect_system *system = nullptr;
    void *instance = nullptr;
    EW_TRY(ew_find_effect(world, effect, &system, &instance));
    EW_TRY(check_parameters(system, parameters));
    return system->type->set_parameters(system, instance, parameters);
}

ew_result ew_effect_set_parameters(ew_world *world, ew_effect effect, const void *parameters) {
    return EW_WORLD_CALL(world, set_parameters(world, effect, parameters));
}

/* A field, and the struct that holds it within a system's scratch parameters. */
typedef struct parameter_location {
    ew_effect_system *system;
    const ew_field *field;
    char *owner;
} parameter_location;

/* `path` is "NAME.KEY" or "INDEX.KEY". A name takes precedence over an index. */
static ew_result find_layer_field(const char *path, parameter_location *location) {
    const ew_effect_layers *layers = location->system->type->type.layers;
    ew_error *error = location->system->context->error;
    const uint32_t count = count_layers(layers, location->owner);
    const char *dot = strrchr(path, '.');
    const size_t length = dot ? (size_t)(dot - path) : 0;
    size_t index =
        length > 0 && strspn(path, "0123456789") == length ? strtoul(path, nullptr, 10) : count;
    for (uint32_t i = 0; length > 0 && i < count; i++) {
        const char *name =
            location->owner + layers->offset + i * layers->stride + layers->name_offset;
        index = strncmp(name, path, length) == 0 && name[length] == '\0' ? i : index;
    }
    if (index >= count) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "'layers.%.100s' must be layers.NAME.KEY, or layers.INDEX.KEY with an index "
                       "below %u",
                       path, count);
    }
    location->owner += layers->offset + index * layers->stride;
    location->field = ew_fields_find(layers->get_fields(), dot + 1, error);
    return location->field ? EW_OK : EW_ERROR_INVALID;
}

static ew_result find_field(const char *name, parameter_location *location) {
    static const char prefix[] = "layers.";
    const ew_effect_type *type = &location->system->type->type;
    if (type->layers && strncmp(name, prefix, strlen(prefix)) == 0) {
        return find_layer_field(name + strlen(prefix), location);
    }
    const ew_field_table *tables[] = {type->get_fields(),
                                      type->layers ? type->layers->get_fields() : nullptr};
    ew_suggestion suggestion = {name};
    for (size_t i = 0; i < EW_COUNT(tables) && tables[i]; i++) {
        location->field = ew_fields_find(tables[i], name, nullptr);
        if (location->field) {
            location->owner += i > 0 ? type->layers->offset : 0;
            return EW_OK;
        }
    }
    for (size_t i = 0; i < EW_COUNT(tables) && tables[i]; i++) {
        for (size_t j = 0; j < tables[i]->count; j++) {
            ew_suggestion_add_candidate(&suggestion, tables[i]->fields[j].name);
        }
    }
    ew_suggestion_report(&suggestion, "parameter", location->system->context->error);
    return EW_ERROR_INVALID;
}

/* Copies the effect's parameters to its system's scratch, and finds `name` there. */
static ew_result find_parameter(ew_world *world, ew_effect effect, const char *name,
                                const double *values, size_t value_count,
                                parameter_location *location) {
    void *instance = nullptr;
    EW_TRY(ew_find_effect(world, effect, &location->system, &instance));
    ew_error *error = location->system->context->error;
    EW_REQUIRE(name, error);
    EW_REQUIRE(values, error);
    location->owner = location->system->scratch_parameters;
    copy_parameters(location->system, instance, location->owner);
    EW_TRY(find_field(name, location));
    return value_count == ew_field_width(location->field)
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID, "value_count is %zu; %s has %zu", value_count,
                         location->field->name, ew_field_width(location->field));
}

static ew_result get_parameter(ew_world *world, ew_effect effect, const char *name, double *values,
                               size_t value_count) {
    parameter_location location;
    EW_TRY(find_parameter(world, effect, name, values, value_count, &location));
    ew_field_get(location.field, location.owner, values);
    return EW_OK;
}

ew_result ew_effect_get_parameter(ew_world *world, ew_effect effect, const char *name,
                                  double *values, size_t value_count) {
    return EW_WORLD_CALL(world, get_parameter(world, effect, name, values, value_count));
}

static ew_result set_parameter(ew_world *world, ew_effect effect, const char *name,
                               const double *values, size_t value_count) {
    parameter_location location;
    EW_TRY(find_parameter(world, effect, name, values, value_count, &location));
    EW_TRY(ew_field_set(location.field, location.owner, values, location.system->context->error));
    return set_parameters(world, effect, location.system->scratch_parameters);
}

ew_result ew_effect_set_parameter(ew_world *world, ew_effect effect, const char *name,
                                  const double *values, size_t value_count) {
    return EW_WORLD_CALL(world, set_parameter(world, effect, name, values, value_count));
}

ew_result ew_effect_set_enabled(ew_world *world, ew_effect effect, bool enabled) {
    return ew_effect_set_parameter(world, effect, "enabled", &(double){enabled}, 1);
}

static ew_result get_typed_report(ew_world *world, ew_effect effect, void *report) {
    ew_effect_system *system = nullptr;
    void *instance = nullptr;
    EW_TRY(ew_find_effect(world, effect, &system, &instance));
    EW_REQUIRE(report, system->context->error);
    system->type->get_report(system, instance, report);
    return EW_OK;
}

ew_result ew_get_typed_report(ew_world *world, ew_effect effect, void *report) {
    return EW_WORLD_CALL(world, get_typed_report(world, effect, report));
}

static ew_result get_report(ew_world *world, ew_effect effect, ew_effect_report *report) {
    /* No member of a report is larger than a double. */
    double typed_report[EW_MAX_REPORT_VALUES];
    EW_TRY(get_typed_report(world, effect, report ? typed_report : nullptr));
    *report = (ew_effect_report){ew_get_effect_type(effect.type)->report_fields};
    for (size_t i = 0; i < report->fields->count; i++) {
        ew_field_get(&report->fields->fields[i], typed_report, &report->values[i]);
    }
    return EW_OK;
}

ew_result ew_effect_get_report(ew_world *world, ew_effect effect, ew_effect_report *report) {
    return EW_WORLD_CALL(world, get_report(world, effect, report));
}
