/* The smallest useful effect type: a glowing sphere, drawn as a volume. */
#include "beacon_sources.h"
#include "core/fields.h"
#include "core/math.h"
#include "core/name_lookup.h"
#include "effects/effect_system.h"

typedef struct beacon_desc {
    ew_body parent;
    ew_vec3 position, direction;
    double start;
    uint32_t seed;
    bool enabled;
    double radius;
    ew_vec3 color;
} beacon_desc;

typedef struct beacon_report {
    double diameter;
} beacon_report;

/* clang-format off */
static const ew_field fields[] = {
    {EW_VECTOR(beacon_desc, position), "m", -1e18, 1e18, {0, 0, 0},
     "The center, in the parent's axes."},
    {EW_VECTOR(beacon_desc, direction), "", -1e18, 1e18, {0, 1, 0},
     "It has no effect on a sphere.", EW_FIELD_NONZERO},
    {EW_NUMBER(beacon_desc, start), "s", 0, EW_MAX_SECONDS, {0},
     "The time at which it appears.", EW_FIELD_FIXED},
    {EW_INTEGER(beacon_desc, seed), "", 0, UINT32_MAX, {0},
     "It has no effect on a sphere.", EW_FIELD_FIXED},
    {EW_SWITCH(beacon_desc, enabled), {1},
     "If false it is not drawn."},
    {EW_NUMBER(beacon_desc, radius), "m", 0.01, 100, {1},
     "The radius of the sphere."},
    {EW_COLOR(beacon_desc, color), "", 0, 1e4, {1, 1, 1},
     "The radiance of a ray through the center."},
};
/* clang-format on */

static const ew_field report_fields[] = {{EW_NUMBER(beacon_report, diameter), "m"}};

static const ew_field_table *get_fields(void) {
    static const ew_field_table table = {"beacon", fields, EW_COUNT(fields)};
    return &table;
}

static const char *const *get_preset_names(void) {
    static const char *const names[] = {"red", nullptr};
    return names;
}

static ew_result apply_preset(void *parameters, const char *preset, ew_error *error) {
    if (preset && ew_name_find(get_preset_names(), "preset", preset, error) < 0) {
        return EW_ERROR_INVALID;
    }
    beacon_desc *desc = parameters;
    *desc = (beacon_desc){};
    ew_fields_reset(get_fields(), desc);
    desc->color = preset ? (ew_vec3){1, 0, 0} : desc->color;
    return EW_OK;
}

/* The simulation thread's half. */

typedef struct beacon_state {
    beacon_desc desc;
    ew_inertial_frame origin; /* The host's, when the beacon was created. */
} beacon_state;

typedef struct beacon_system {
    ew_effect_system base;
    ew_handle_pool beacons; /* Of beacon_state. */
} beacon_system;

/* Each `position` is relative to the host's origin. */
typedef EW_ARRAY(beacon_desc) beacon_snapshot;

static void init_system(ew_effect_system *system) {
    system->instances = &((beacon_system *)system)->beacons;
    *system->instances = (ew_handle_pool){"beacon", sizeof(beacon_state), 256};
}

static void free_system(ew_effect_system *system) {
    ew_handle_pool_free(system->instances, &system->context->gpu->allocator);
}

static ew_result create_beacon(ew_effect_system *system, const ew_effect_desc *desc, uint32_t,
                               ew_handle *handle) {
    const ew_effect_context *context = system->context;
    EW_TRY(ew_handle_pool_add(system->instances, &context->gpu->allocator, &handle->index,
                              &handle->generation, context->error));
    *(beacon_state *)ew_handle_pool_get(system->instances, handle->index) =
        (beacon_state){*(const beacon_desc *)desc->parameters, context->environment->origin};
    return EW_OK;
}

static void destroy_beacon(ew_effect_system *system, uint32_t index) {
    ew_handle_pool_remove(system->instances, index);
}

static const void *get_parameters(const void *instance) {
    return &((const beacon_state *)instance)->desc;
}

static ew_result set_parameters(ew_effect_system *, void *instance, const void *parameters) {
    ((beacon_state *)instance)->desc = *(const beacon_desc *)parameters;
    return EW_OK;
}

static void get_report(ew_effect_system *, void *instance, void *report) {
    *(beacon_report *)report = (beacon_report){2 * ((const beacon_state *)instance)->desc.radius};
}

static ew_result write_snapshot(ew_effect_system *system, void *output, ew_publication *) {
    const ew_effect_context *context = system->context;
    const ew_ticks time = context->clock->time;
    const ew_vec3 origin = ew_inertial_frame_get_position(&context->environment->origin, time);
    beacon_snapshot *snapshot = output;
    snapshot->count = 0;
    EW_TRY(EW_RESERVE(&context->gpu->allocator, snapshot, system->instances->slots.count,
                      context->error));
    for (size_t i = 0; i < system->instances->slots.count; i++) {
        const beacon_state *beacon = ew_handle_pool_get(system->instances, i);
        if (!ew_handle_pool_is_used(system->instances, i) || !beacon->desc.enabled ||
            time < ew_ticks_from_seconds(beacon->desc.start)) {
            continue;
        }
        const ew_attachment attachment = {beacon->desc.parent, beacon->origin};
        const ew_pose parent = ew_environment_get_pose(context->environment, &attachment, time);
        const ew_pose local =
            ew_environment_scale_pose(context->environment, &attachment,
                                      &(ew_pose){beacon->desc.position, .rotation.w = 1}, nullptr);
        beacon_desc *item = &snapshot->items[snapshot->count++];
        *item = beacon->desc;
        item->position = ew_vec3_sub(ew_pose_compose(&parent, &local).position, origin);
    }
    return EW_OK;
}

static void free_snapshot(void *snapshot, const ew_allocator *allocator) {
    ew_free(allocator, ((beacon_snapshot *)snapshot)->items);
}

/* The render thread's half. */

#define BEACON_INSTANCE(F, S)                  \
    F(S, vec3f, center) /* In view space. */   \
    F(S, f32, radius)                          \
    F(S, vec3f, emission) /* For one meter. */ \
    F(S, f32, unused)
EW_SHARED_STRUCT(beacon_instance, BEACON_INSTANCE);

#define BINDINGS(X) X(BEACONS)
enum {
    BINDINGS(EW_BINDING_ENUMERATOR) BINDING_COUNT
};

EW_SHADER_HEADER(ew_tests_effect_type_beacon_h, EW_WGSL_STRUCT(Beacon, BEACON_INSTANCE),
                 BINDINGS(EW_WGSL_BINDING));

typedef EW_ARRAY(beacon_instance) beacon_renderer;

static ew_result cull_beacons(void *state, const void *input, const ew_view_context *context,
                              ew_visible_set *visible, ew_error *error) {
    const beacon_snapshot *snapshot = input;
    beacon_renderer *instances = state;
    instances->count = 0;
    EW_TRY(EW_RESERVE(&context->gpu->allocator, instances, snapshot->count, error));
    for (uint32_t i = 0; i < snapshot->count; i++) {
        const beacon_desc *beacon = &snapshot->items[i];
        const double radius = beacon->radius;
        const ew_vec3 center = ew_to_view_point(&context->camera, beacon->position);
        instances->items[instances->count++] =
            (beacon_instance){ew_to_vec3f(center), (float)radius,
                              ew_to_vec3f(ew_vec3_scale(beacon->color, 0.5 / radius))};
        const ew_volume bounds = {.start = {center.x, center.y, center.z - radius},
                                  .axis = {0, 0, 1},
                                  .length = 2 * radius,
                                  .start_radius = radius,
                                  .end_radius = radius,
                                  .min_feature_size = 0.1 * radius,
                                  .index = i};
        EW_TRY(ew_volume_bins_add(visible->volumes, &bounds, error));
    }
    return EW_OK;
}

static ew_bindings upload_instances(void *state, ew_effect_encoder target) {
    const beacon_renderer *instances = state;
    if (instances->count == 0) {
        return (ew_bindings){};
    }
    ew_encoder_upload(target.encoder, target.buffers, "beacons", EW_BYTES_OF(*instances));
    return (ew_bindings){{EW_BIND_BUFFER(EW_BEACONS_BINDING, *target.buffers)}};
}

static void free_state(void *state, const ew_allocator *allocator) {
    ew_free(allocator, ((beacon_renderer *)state)->items);
}

static const ew_effect_renderer renderer = {
    .state_size = sizeof(beacon_renderer),
    .volumes = {"beacon", &ew_tests_effect_type_beacon_wgsl, BINDING_COUNT},
    .cull = cull_beacons,
    .record_prepass = upload_instances,
    .free_state = free_state,
};

extern const ew_effect_class ew_beacon_class;
const ew_effect_class ew_beacon_class = {
    .type = {.name = "beacon",
             .parameters_size = sizeof(beacon_desc),
             .parent_offset = offsetof(beacon_desc, parent),
             .get_fields = get_fields,
             .get_preset_names = get_preset_names,
             .report_fields = EW_FIELD_TABLE("report", report_fields)},
    .renderer = &renderer,
    .system_size = sizeof(beacon_system),
    .snapshot_size = sizeof(beacon_snapshot),
    .apply_preset = apply_preset,
    .init = init_system,
    .free = free_system,
    .create = create_beacon,
    .destroy = destroy_beacon,
    .get_parameters = get_parameters,
    .set_parameters = set_parameters,
    .get_report = get_report,
    .write_snapshot = write_snapshot,
    .free_snapshot = free_snapshot,
};
