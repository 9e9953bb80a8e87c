#include "effects/plume/system.h"

#include "core/fields.h"
#include "effects/plume/renderer.h"

/* A throttle that changes by less than this fraction in half a step is sampled once. */
static constexpr double MAX_STEADY_CHANGE = 0.05;

typedef struct plume_system {
    ew_effect_system base;
    ew_handle_pool plumes;
} plume_system;

static ew_result apply_preset(void *parameters, const char *preset, ew_error *error) {
    *(ew_plume_desc *)parameters = ew_plume_desc_default();
    return preset ? ew_plume_desc_preset(parameters, preset, error) : EW_OK;
}

static void init_system(ew_effect_system *system) {
    system->instances = &((plume_system *)system)->plumes;
    *system->instances = (ew_handle_pool){"plume", sizeof(ew_plume_state), EW_MAX_PLUMES};
}

static void free_system(ew_effect_system *system) {
    const ew_allocator *allocator = &system->context->gpu->allocator;
    for (size_t i = 0; i < system->instances->slots.count; i++) {
        ew_plume_state_free(ew_handle_pool_get(system->instances, i), allocator);
    }
    ew_handle_pool_free(system->instances, allocator);
}

static ew_result check_hook(const ew_effect_context *context, const ew_plume_desc *desc) {
    return desc->hook ? ew_hooks_require(context->hooks, EW_HOOK_EMISSION, "hook", context->error)
                      : EW_OK;
}

static ew_result create_plume(ew_effect_system *system, const ew_effect_desc *desc, uint32_t salt,
                              ew_handle *handle) {
    const ew_effect_context *context = system->context;
    const ew_allocator *allocator = &context->gpu->allocator;
    EW_TRY(check_hook(context, desc->parameters));
    EW_TRY(ew_handle_pool_add(system->instances, allocator, &handle->index, &handle->generation,
                              context->error));
    ew_plume_state *plume = ew_handle_pool_get(system->instances, handle->index);
    const ew_result result = ew_plume_state_init(plume, allocator, desc->parameters, salt,
                                                 context->clock->time, context->error);
    plume->origin = context->environment->origin;
    if (result != EW_OK) {
        ew_handle_pool_remove(system->instances, handle->index);
    }
    return result;
}

static void destroy_plume(ew_effect_system *system, uint32_t index) {
    ew_handle_pool_remove(system->instances, index);
}

static const void *get_parameters(const void *instance) {
    return &((const ew_plume_state *)instance)->desc;
}

static ew_result set_parameters(ew_effect_system *system, void *instance, const void *parameters) {
    const ew_effect_context *context = system->context;
    ew_plume_state *plume = instance;
    const ew_plume_desc *desc = parameters;
    EW_TRY(check_hook(context, desc));
    if (desc->throttle != plume->desc.throttle) {
        EW_TRY(ew_plume_state_set_throttle(
            plume, &context->gpu->allocator, context->clock->time, desc->throttle, 0,
            ew_clock_get_stepped_time(context->clock), context->error));
    }
    ew_plume_state_set_desc(plume, desc, context->clock->time);
    return EW_OK;
}

/* A plume in the world at one time. */
typedef struct plume_placement {
    ew_transform transform;
    ew_vec3 velocity; /* Its parent's. */
    ew_air air;
} plume_placement;

/* Solves the flow at `time`. */
static plume_placement solve_flow(const ew_environment *environment, ew_plume_state *plume,
                                  double throttle, ew_ticks time) {
    const ew_attachment attachment = {plume->desc.parent, plume->origin};
    const ew_pose parent = ew_environment_get_pose(environment, &attachment, time);
    ew_plume_state_set_scale(plume, ew_environment_get_scale(environment, &attachment));
    const ew_vec3 position =
        ew_environment_to_meters(environment, ew_vec3_mul(plume->desc.position, plume->scale));
    const ew_vec3 *axes = plume->axes;
    const ew_transform transform =
        ew_pose_apply(&parent, &(ew_transform){position, {axes[0], axes[1], axes[2]}});
    const ew_air air = ew_environment_sample_air(environment, &attachment, transform.position);
    ew_plume_state_solve(plume, throttle, &parent, &air);
    return (plume_placement){transform, parent.velocity, air};
}

static void get_report(ew_effect_system *system, void *instance, void *report) {
    ew_plume_state *plume = instance;
    const ew_ticks time = system->context->clock->time;
    solve_flow(system->context->environment, plume, ew_plume_state_get_throttle(plume, time), time);
    *(ew_plume_report *)report = plume->flow.report;
}

/* Returns 0 for an unused slot. */
static double get_throttle(const ew_effect_system *system, size_t index, ew_ticks time) {
    return ew_handle_pool_is_used(system->instances, index)
               ? ew_plume_state_get_throttle(ew_handle_pool_get(system->instances, index), time)
               : 0;
}

/* Finds the collider that the exhaust strikes within `max_distance`. */
static ew_result find_wall(const ew_effect_context *context, const ew_plume_state *plume,
                           const ew_transform *transform, double max_distance, ew_ticks time,
                           ew_support *wall) {
    const ew_support_query query = {.time = time,
                                    .position = transform->position,
                                    .direction = transform->axes[0],
                                    .reach = max_distance,
                                    .ignored = plume->desc.parent};
    return ew_physics_raycast(context->physics, &query, true, wall, context->error);
}

/* The thrust of a plume during one step. */
typedef struct thrust_integral {
    double mean_thrust; /* In N. It is 0 if `throttle` stands for the whole step. */
    double throttle;    /* The highest. */
} thrust_integral;

/* Integrates the thrust with a three-point Gauss-Legendre rule between consecutive commands, so
 * that a pulse has its true impulse at any phase of the step. */
static thrust_integral integrate_thrust(const ew_environment *environment, ew_plume_state *plume,
                                        ew_ticks from, ew_ticks to) {
    static const double nodes[][2] = {
        {0.1127016653792583, 5.0 / 18}, {0.5, 8.0 / 18}, {0.8872983346207417, 5.0 / 18}};
    const double middle = ew_plume_state_get_throttle(plume, from + (to - from) / 2);
    if (ew_plume_state_get_next_change(plume, from) >= to &&
        fabs(ew_plume_state_get_throttle(plume, from) - middle) <= MAX_STEADY_CHANGE * middle) {
        return (thrust_integral){.throttle = middle};
    }
    thrust_integral integral = {};
    for (ew_ticks start = from, end = 0; start < to; start = end) {
        end = ew_plume_state_get_next_change(plume, start);
        end = end < to ? end : to;
        for (size_t i = 0; i < EW_COUNT(nodes); i++) {
            const double throttle = ew_plume_state_get_throttle(
                plume, start + (ew_ticks)(nodes[i][0] * (double)(end - start)));
            if (throttle > 0) {
                solve_flow(environment, plume, throttle, from);
                const ew_exhaust exhaust = ew_plume_state_get_exhaust(plume);
                integral.mean_thrust += exhaust.mass_flow * exhaust.speed * nodes[i][1] *
                                        (double)(end - start) / (double)(to - from);
                integral.throttle = ew_max(integral.throttle, throttle);
            }
        }
    }
    return integral;
}

static ew_result add_jets(ew_effect_system *system, ew_collision_scene *scene) {
    const ew_effect_context *context = system->context;
    for (size_t i = 0; i < system->instances->slots.count; i++) {
        ew_plume_state *plume = ew_handle_pool_get(system->instances, i);
        const thrust_integral thrust =
            ew_handle_pool_is_used(system->instances, i)
                ? integrate_thrust(context->environment, plume, scene->from, scene->to)
                : (thrust_integral){};
        if (thrust.throttle == 0) {
            continue;
        }
        const plume_placement placement =
            solve_flow(context->environment, plume, thrust.throttle, scene->from);
        const ew_transform transform = placement.transform;
        const ew_exhaust exhaust = ew_plume_state_get_exhaust(plume);
        ew_jet jet = {.position = transform.position,
                      .axis = transform.axes[0],
                      .velocity = placement.velocity,
                      .radius = exhaust.radius,
                      .slope = exhaust.slope,
                      .speed = exhaust.speed,
                      .mass_flow = thrust.mean_thrust > 0 ? thrust.mean_thrust / exhaust.speed
                                                          : exhaust.mass_flow,
                      .temperature = exhaust.temperature,
                      .core_length = plume->flow.report.core_length,
                      .air_density = plume->conditions.density};
        if (jet.speed > 0 && jet.mass_flow > 0) {
            EW_TRY(find_wall(context, plume, &transform, ew_jet_get_range(&jet), scene->from,
                             &jet.wall));
            EW_TRY(ew_collision_scene_add_jet(scene, &jet, context->error));
        }
    }
    return EW_OK;
}

static void seek_plumes(ew_effect_system *system) {
    for (size_t i = 0; i < system->instances->slots.count; i++) {
        if (ew_handle_pool_is_used(system->instances, i)) {
            ew_plume_state_seek(ew_handle_pool_get(system->instances, i),
                                system->context->clock->time);
        }
    }
}

static ew_ticks get_history_duration(const ew_effect_system *system) {
    double seconds = 0;
    for (size_t i = 0; i < system->instances->slots.count; i++) {
        if (ew_handle_pool_is_used(system->instances, i)) {
            seconds = ew_max(seconds, ew_plume_state_get_history_duration(
                                          ew_handle_pool_get(system->instances, i)));
        }
    }
    return ew_ticks_from_seconds(seconds);
}

/* Precondition: the snapshot and the haze sources have capacity for one more item. */
static ew_result add_to_snapshot(const ew_effect_context *context, ew_plume_snapshot *snapshot,
                                 ew_publication *publication, ew_plume_state *plume,
                                 double throttle) {
    const ew_environment *environment = context->environment;
    const ew_ticks time = context->clock->time;
    const double interval = publication->constants->interval;
    const plume_placement placement = solve_flow(environment, plume, throttle, time);

    /* If the previous frame did not have this plume, its earlier position is extrapolated. */
    ew_transform previous = plume->published_transform;
    plume->published_transform = placement.transform;
    if (plume->published_frame + 1 != publication->serial || interval == 0) {
        previous = plume->published_transform;
        previous.position = ew_vec3_mul_add(previous.position, placement.velocity, -interval);
    }
    plume->published_frame = publication->serial;
    ew_transform transform = plume->published_transform;
    const ew_vec3 origin = ew_inertial_frame_get_position(&environment->origin, time);
    transform.position = ew_vec3_sub(transform.position, origin);
    previous.position = ew_vec3_sub(
        previous.position, ew_vec3_mul_add(origin, environment->origin.velocity, -interval));

    ew_haze_source haze = ew_plume_state_get_haze(plume, &transform, &placement.air, time);
    ew_support wall;
    EW_TRY(find_wall(context, plume, &plume->published_transform, haze.length, time, &wall));
    if (plume->flow.power > 0) {
        ew_plume_snapshot_add(snapshot, plume, &transform, &previous,
                              (ew_wall){wall.normal, wall.valid ? wall.separation : HUGE_VAL},
                              time);
    }
    if (wall.valid) {
        const double length = ew_max(wall.separation, haze.start_radius);
        haze.end_radius = ew_mix(haze.start_radius, haze.end_radius, length / haze.length);
        haze.length = length;
    }
    if (haze.strength > 0) {
        publication->haze_sources->items[publication->haze_sources->count++] = haze;
    }
    return EW_OK;
}

static ew_result write_snapshot(ew_effect_system *system, void *snapshot,
                                ew_publication *publication) {
    const ew_effect_context *context = system->context;
    const ew_allocator *allocator = &context->gpu->allocator;
    const size_t slot_count = system->instances->slots.count;
    EW_TRY(ew_plume_snapshot_begin(snapshot, allocator, slot_count, context->error));
    EW_TRY(EW_RESERVE(allocator, publication->haze_sources,
                      publication->haze_sources->count + slot_count, context->error));
    ew_result result = EW_OK;
    for (size_t i = 0; result == EW_OK && i < slot_count; i++) {
        const double throttle = get_throttle(system, i, context->clock->time);
        if (throttle > 0) {
            result = add_to_snapshot(context, snapshot, publication,
                                     ew_handle_pool_get(system->instances, i), throttle);
        }
    }
    /* This runs after a failure too, because the snapshot's shapes must mirror its buffer. */
    publication->uploaded_bytes += ew_plume_snapshot_upload(snapshot, context->gpu);
    return result;
}

static void free_snapshot(void *snapshot, const ew_allocator *allocator) {
    ew_plume_snapshot_free(snapshot, allocator);
}

static const ew_field report_fields[] = {
    {EW_NUMBER(ew_plume_report, throttle), ""},
    {EW_NUMBER(ew_plume_report, chamber_pressure), "Pa"},
    {EW_NUMBER(ew_plume_report, exit_mach), ""},
    {EW_NUMBER(ew_plume_report, exit_pressure), "Pa"},
    {EW_NUMBER(ew_plume_report, jet_mach), ""},
    {EW_NUMBER(ew_plume_report, jet_diameter), "m"},
    {EW_NUMBER(ew_plume_report, jet_speed), "m/s"},
    {EW_NUMBER(ew_plume_report, cell_length), "m"},
    {EW_NUMBER(ew_plume_report, core_length), "m"},
    {EW_NUMBER(ew_plume_report, disk_distance), "m"},
    {EW_NUMBER(ew_plume_report, length), "m"},
    {EW_NUMBER(ew_plume_report, air_pressure), "Pa"},
};

const ew_effect_class ew_plume_class = {
    .type = {.name = "plume",
             .parameters_size = sizeof(ew_plume_desc),
             .parent_offset = offsetof(ew_plume_desc, parent),
             .get_fields = ew_plume_fields,
             .get_preset_names = ew_plume_preset_names,
             .report_fields = EW_FIELD_TABLE("report", report_fields)},
    .renderer = &ew_plume_renderer,
    .system_size = sizeof(plume_system),
    .snapshot_size = sizeof(ew_plume_snapshot),
    .apply_preset = apply_preset,
    .init = init_system,
    .free = free_system,
    .create = create_plume,
    .destroy = destroy_plume,
    .get_parameters = get_parameters,
    .set_parameters = set_parameters,
    .get_report = get_report,
    .write_snapshot = write_snapshot,
    .free_snapshot = free_snapshot,
    .add_force_fields = add_jets,
    .seek = seek_plumes,
    .get_history_duration = get_history_duration,
};
