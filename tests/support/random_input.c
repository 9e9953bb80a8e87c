#include "support/random_input.h"

#include "core/math.h"
#include "models/gas.h"
#include "support/image.h"

double sample_uniform(rng *random, double min, double max) {
    return ew_mix(min, max, ew_random(random->seed, random->sample_count++));
}

double sample_log_uniform(rng *random, double min, double max) {
    return ew_clamp(exp(sample_uniform(random, log(min), log(max))), min, max);
}

size_t count_plume_presets(void) {
    size_t count = 0;
    while (ew_plume_preset_names()[count]) {
        count++;
    }
    return count;
}

ew_plume_desc get_plume_preset(const char *name) {
    ew_plume_desc desc;
    ew_error error;
    check_result(ew_plume_desc_preset(&desc, name, &error), &error);
    return desc;
}

double sample_field_value(rng *random, const ew_field *field) {
    const double selector = sample_uniform(random, 0, 1);
    if (selector < 0.2) {
        return selector < 0.1 ? field->min : field->max;
    }
    return field->min > 0 ? sample_log_uniform(random, field->min, field->max)
                          : sample_uniform(random, field->min, field->max);
}

ew_plume_desc sample_plume_desc(rng *random) {
    const size_t index = (size_t)sample_uniform(random, 0, (double)count_plume_presets());
    ew_plume_desc desc = get_plume_preset(ew_plume_preset_names()[index]);
    const ew_field_table *table = ew_plume_fields();
    for (size_t i = 0; i < table->count; i++) {
        const ew_field *field = &table->fields[i];
        if (field->type == EW_FIELD_NUMBER && sample_uniform(random, 0, 1) < 0.33) {
            const double value = sample_field_value(random, field);
            ew_error error;
            check_result(ew_field_set(field, &desc, &value, &error), &error);
        }
    }
    desc.start = 0;
    return desc;
}

ew_plume_conditions make_conditions(double altitude, double throttle) {
    const ew_air air = ew_air_standard(altitude);
    return (ew_plume_conditions){throttle, air.temperature, air.pressure, air.density};
}

ew_plume_conditions sample_plume_conditions(rng *random) {
    const double altitude = sample_log_uniform(random, 10, 2e6);
    ew_plume_conditions conditions =
        make_conditions(altitude, ew_min(sample_uniform(random, 0, 1.5), 1));
    const double speed = sample_log_uniform(random, 1, 8000);
    conditions.air_velocity.x = speed * sample_uniform(random, -0.3, 1);
    conditions.air_velocity.y = speed * sample_uniform(random, -0.3, 0.3);
    conditions.air_velocity.z = speed * sample_uniform(random, -0.3, 0.3);
    return conditions;
}

ew_plume_flow solve_flow(const ew_plume_desc *desc, const ew_plume_conditions *conditions) {
    return ew_plume_flow_solve(desc, ew_gas_mach_from_area_ratio(desc->gamma, desc->area_ratio),
                               conditions);
}

ew_plume_shape compute_shape(const ew_plume_desc *desc, const ew_plume_conditions *conditions) {
    const ew_plume_flow flow = solve_flow(desc, conditions);
    const ew_flame_colors colors = ew_compute_flame_colors(desc->flame_temperature);
    return ew_plume_shape_from_flow(desc, &flow, &colors);
}
