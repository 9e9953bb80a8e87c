/* The public collider calls. */
#include "core/fields.h"
#include "world/world.h"

static const ew_field query_fields[] = {
    {EW_VECTOR(ew_support_query, position), "m", -1e18, 1e18},
    {EW_VECTOR(ew_support_query, direction), "", -1e18, 1e18, .flags = EW_FIELD_NONZERO},
    {EW_NUMBER(ew_support_query, reach), "m", 0, 1e18},
    {EW_NUMBER(ew_support_query, footprint), "m", 0, 1e7},
};
static const ew_field_table query_table = {"query", query_fields, EW_COUNT(query_fields)};

static ew_result create_surface(ew_world *world, const ew_surface_desc *desc, ew_surface *surface) {
    EW_REQUIRE(desc, &world->error);
    EW_REQUIRE(surface, &world->error);
    return ew_surfaces_add(&world->physics.colliders.surfaces, &world->gpu.allocator, desc,
                           ew_vec3_splat(world->environment.meters_per_unit), surface,
                           &world->error);
}

ew_result ew_surface_create(ew_world *world, const ew_surface_desc *desc, ew_surface *surface) {
    return EW_WORLD_CALL(world, create_surface(world, desc, surface));
}

static ew_result destroy_surface(ew_world *world, ew_surface surface) {
    ew_surfaces *surfaces = &world->physics.colliders.surfaces;
    if (!ew_handle_pool_find(&surfaces->table, surface.index, surface.generation, &world->error)) {
        return EW_ERROR_STALE;
    }
    ew_handle_pool_invalidate(&surfaces->table, surface.index);
    ew_surfaces_release(surfaces, &world->gpu.allocator, surface.index);
    return EW_OK;
}

ew_result ew_surface_destroy(ew_world *world, ew_surface surface) {
    return EW_WORLD_CALL(world, destroy_surface(world, surface));
}

static ew_result find_collider(ew_world *world, ew_collider collider, ew_collider_state **state) {
    *state = ew_handle_pool_find(&world->physics.colliders.table, collider.index,
                                 collider.generation, &world->error);
    return *state ? EW_OK : EW_ERROR_STALE;
}

static ew_result create_collider(ew_world *world, const ew_collider_desc *desc,
                                 ew_collider *collider) {
    EW_REQUIRE(collider, &world->error);
    return ew_colliders_add(&world->physics.colliders, desc, collider, &world->error);
}

ew_result ew_collider_create(ew_world *world, const ew_collider_desc *desc, ew_collider *collider) {
    return EW_WORLD_CALL(world, create_collider(world, desc, collider));
}

static ew_result set_desc(ew_world *world, ew_collider collider, const ew_collider_desc *desc) {
    ew_collider_state *state = nullptr;
    EW_TRY(find_collider(world, collider, &state));
    return ew_colliders_set_desc(&world->physics.colliders, state, desc, &world->error);
}

ew_result ew_collider_set_desc(ew_world *world, ew_collider collider,
                               const ew_collider_desc *desc) {
    return EW_WORLD_CALL(world, set_desc(world, collider, desc));
}

static ew_result destroy_collider(ew_world *world, ew_collider collider) {
    ew_collider_state *state = nullptr;
    EW_TRY(find_collider(world, collider, &state));
    ew_colliders_remove(&world->physics.colliders, collider.index);
    return EW_OK;
}

ew_result ew_collider_destroy(ew_world *world, ew_collider collider) {
    return EW_WORLD_CALL(world, destroy_collider(world, collider));
}

static ew_result get_report(ew_world *world, ew_collider collider, ew_collider_report *report) {
    EW_REQUIRE(report, &world->error);
    ew_collider_state *state = nullptr;
    EW_TRY(find_collider(world, collider, &state));
    const ew_environment *environment = &world->environment;
    const ew_ticks from = ew_clock_get_stepped_time(&world->clock);
    const ew_surface_state *surface =
        state->shape_type >= EW_SHAPE_TYPE_MESH
            ? ew_collider_get_surface(&world->physics.colliders, state)
            : nullptr;
    /* A surface's error is that of its float vertices, which a patch does not reduce. */
    const double radius =
        ew_min(ew_collider_get_bounding_radius(state), surface ? HUGE_VAL : EW_MIN_PATCH_DISTANCE);
    *report = (ew_collider_report){
        .epoch = environment->epoch,
        .shape_version = state->version,
        .pose_version = ew_environment_get_sample_count(environment, &state->attachment),
        .least = ew_vec3_splat(-HUGE_VAL),
        .most = ew_vec3_splat(HUGE_VAL),
        .resident_bytes =
            surface && surface->base != UINT32_MAX ? surface->data.count * sizeof(ew_word4) : 0,
        .error = 3 * EW_CONTACT_ERROR * radius / environment->meters_per_unit,
        .applied = state->applied,
    };
    if (state->shape_type != EW_SHAPE_TYPE_PLANE) {
        const ew_sweep sweep =
            ew_collider_get_sweep(state, environment, from, from + world->clock.step);
        const ew_vec3 pivot = ew_vec3_sub(
            sweep.pivot.position, ew_inertial_frame_get_position(&environment->origin, from));
        ew_sweep_get_bounds(state, &sweep, environment->origin.velocity,
                            ew_ticks_to_seconds(world->clock.step), &report->least, &report->most);
        report->least = ew_environment_to_units(environment, ew_vec3_add(report->least, pivot));
        report->most = ew_environment_to_units(environment, ew_vec3_add(report->most, pivot));
    }
    return EW_OK;
}

ew_result ew_collider_get_report(ew_world *world, ew_collider collider,
                                 ew_collider_report *report) {
    return EW_WORLD_CALL(world, get_report(world, collider, report));
}

ew_support_query ew_support_query_default(ew_ticks time, ew_vec3 position) {
    return (ew_support_query){
        .time = time, .position = position, .direction = {0, -1, 0}, .reach = 1e9};
}

static ew_result find_support(ew_world *world, const ew_support_query *query, ew_support *support) {
    const ew_environment *environment = &world->environment;
    EW_REQUIRE(support, &world->error);
    EW_TRY(ew_fields_check(&query_table, query, &world->error));
    EW_TRY(ew_time_check_unstepped(query->time, ew_clock_get_stepped_time(&world->clock),
                                   &world->error));
    EW_TRY(ew_environment_check_epoch(environment, query->epoch, &world->error));
    EW_TRY(ew_environment_check_parent(environment, query->ignored, &world->error));
    const double unit = environment->meters_per_unit;
    ew_support_query world_query = *query;
    world_query.position =
        ew_environment_import_position(environment, query->position, query->time);
    world_query.reach *= unit;
    world_query.footprint *= unit;
    EW_TRY(ew_raycast_scene(&world->physics.raycast_cache, &world->physics.colliders, &world_query,
                            false, support, &world->error));
    if (support->valid) {
        support->point = ew_environment_export_position(environment, support->point, query->time);
        support->velocity = ew_environment_export_velocity(environment, support->velocity);
        support->separation /= unit;
        support->footprint = support->footprint > 0 ? query->footprint : 0;
        support->point_error /= unit;
        support->velocity_error /= unit;
    }
    return EW_OK;
}

ew_result ew_world_find_support(ew_world *world, const ew_support_query *query,
                                ew_support *support) {
    return EW_WORLD_CALL(world, find_support(world, query, support));
}
