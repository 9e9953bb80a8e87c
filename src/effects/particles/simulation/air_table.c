#include "effects/particles/simulation/air_table.h"

#include "core/math.h"

/* Returns the log of the density ratio, and the temperature, at the start of interval `index`. */
static ew_vec2f sample_density(const ew_environment *environment, size_t index) {
    const ew_planet *planet = &environment->air_field.planet;
    const double fraction = (double)index / EW_DENSITY_INTERVAL_COUNT;
    const ew_air air =
        planet->radius > 0
            ? ew_planet_get_air(planet,
                                EW_MIN_AIR_ALTITUDE + EW_DENSITY_TABLE_TOP * fraction * fraction)
            : environment->air;
    return (ew_vec2f){(float)log(ew_max(air.density / EW_REFERENCE_DENSITY, 1e-30)),
                      (float)air.temperature};
}

void ew_air_table_update(ew_air_table *table, const ew_environment *environment) {
    const ew_air_field *field = &environment->air_field;
    const ew_air *air = &environment->air;
    if (ew_air_field_is_uniform(field) ||
        (table->field_version == field->version && table->uniform_air.density == air->density &&
         table->uniform_air.temperature == air->temperature &&
         ew_vec3_equal(table->uniform_air.wind, air->wind))) {
        return;
    }
    table->version++;
    table->field_version = field->version;
    table->uniform_air = *air;
    ew_air_profile *profile = &table->profile;
    *profile = (ew_air_profile){
        .spin = ew_to_vec3f(field->planet.spin),
        .curvature = field->planet.radius > 0 ? (float)(1 / field->planet.radius) : 0,
        .min_altitude = (float)EW_MIN_AIR_ALTITUDE,
        .wind_count = field->level_count > 0 ? field->level_count : 1,
        .radius = (float)field->planet.radius,
        .winds = {{ew_to_vec4f(air->wind, 0)}},
    };
    for (uint32_t i = 0; i < field->level_count; i++) {
        profile->winds.at[i] = ew_to_vec4f(ew_vec3_add(air->wind, field->levels[i].velocity),
                                           field->levels[i].altitude);
    }
    ew_vec2f start = sample_density(environment, 0);
    for (size_t i = 0; i < EW_DENSITY_INTERVAL_COUNT; i++) {
        const ew_vec2f end = sample_density(environment, i + 1);
        profile->intervals.at[i] = (ew_vec4f){start.x, start.y, end.x, end.y};
        start = end;
    }
}

size_t ew_air_table_upload(const ew_air_table *table, const ew_gpu *gpu, ew_air_buffer *target) {
    ew_buffer_reserve(gpu, &target->buffer, "emberwake air profile", WGPUBufferUsage_Uniform,
                      sizeof table->profile);
    if (target->version == table->version) {
        return 0;
    }
    wgpuQueueWriteBuffer(gpu->queue, target->buffer.handle, 0, &table->profile,
                         sizeof table->profile);
    target->version = table->version;
    return sizeof table->profile;
}
