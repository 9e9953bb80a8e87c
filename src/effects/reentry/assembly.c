#include "effects/reentry/assembly.h"

#include "core/fields.h"
#include "core/math.h"

enum {
    NOSE_SEARCH_STEPS = 9,
    OUTLINE_DIRECTION_COUNT = 16
};

/* This angle gives a flat face a nose radius of 3.17 times its own, which matches measured heating.
 */
static constexpr double NOSE_ANGLE = 35 * EW_DEGREE;

ew_part ew_part_default(ew_hull hull) {
    return (ew_part){.hull = hull, .rotation = {0, 0, 0, 1}, .scale = 1};
}

static ew_result validate_part(const ew_hull_pool *hulls, const ew_part *part, ew_part *normalized,
                               ew_error *error) {
    static const ew_field fields[] = {{EW_VECTOR(ew_part, position), "m", -1e6, 1e6},
                                      {EW_NUMBER(ew_part, scale), "", 1e-6, 1e6}};
    const ew_hull_state *hull =
        ew_handle_pool_find(&hulls->table, part->hull.index, part->hull.generation, error);
    ew_pose pose;
    EW_TRY(hull ? EW_OK : EW_ERROR_STALE);
    EW_TRY(ew_fields_check(&(ew_field_table){"part", fields, EW_COUNT(fields)}, part, error));
    EW_TRY(ew_pose_validate(&(ew_pose){.rotation = part->rotation}, &pose, error));
    const ew_vec3 center =
        ew_vec3_mul_add(part->position, ew_rotate(pose.rotation, hull->center), part->scale);
    *normalized = (ew_part){part->hull, center, pose.rotation, part->scale};
    return EW_OK;
}

/* The sphere is centered on the parts' area, so that it has no preferred axes. */
static void update_bounds(ew_assembly *assembly, const ew_hull_pool *hulls) {
    const ew_part *parts = assembly->parts.items;
    const ew_vec3 scale = assembly->scale;
    const double max_scale = ew_get_max_scale(scale);
    ew_vec3 center = {};
    double total_area = 0;
    assembly->measured_flow = (ew_vec3){};
    assembly->radius = assembly->spacing = 0;
    for (size_t i = 0; i < assembly->parts.count; i++) {
        const ew_hull_state *hull = ew_hull_pool_get(hulls, &parts[i]);
        const double area = hull->area * parts[i].scale * parts[i].scale;
        total_area += area;
        center = ew_vec3_lerp(center, parts[i].position, area / total_area);
        assembly->spacing = ew_max(assembly->spacing, hull->spacing * parts[i].scale * max_scale);
    }
    for (size_t i = 0; i < assembly->parts.count; i++) {
        const double part_radius = ew_hull_pool_get(hulls, &parts[i])->radius * parts[i].scale;
        assembly->radius =
            ew_max(assembly->radius,
                   (ew_length(ew_vec3_sub(parts[i].position, center)) + part_radius) * max_scale);
    }
    assembly->unscaled_center = center;
    assembly->unscaled_area = total_area;
    assembly->center = ew_vec3_mul(center, scale);
    assembly->area =
        total_area *
        ((fabs(scale.x * scale.y) + fabs(scale.y * scale.z) + fabs(scale.z * scale.x)) / 3);
}

void ew_assembly_set_scale(ew_assembly *assembly, const ew_hull_pool *hulls, ew_vec3 scale) {
    if (!ew_vec3_equal(scale, assembly->scale)) {
        assembly->scale = scale;
        update_bounds(assembly, hulls);
    }
}

ew_result ew_assembly_set(ew_assembly *assembly, ew_hull_pool *hulls, const ew_allocator *allocator,
                          const ew_part *parts, uint32_t part_count, ew_error *error) {
    if (part_count > EW_MAX_PARTS) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "part_count is %u; it must be at most %d", part_count,
                       EW_MAX_PARTS);
    }
    if (part_count > 0 && !parts) {
        return EW_FAIL(error, EW_ERROR_INVALID, "parts is NULL");
    }
    for (uint32_t i = 0; i < part_count; i++) {
        const ew_result result = validate_part(hulls, &parts[i], &(ew_part){}, error);
        EW_TRY(result == EW_OK ? EW_OK
                               : EW_FAIL(error, result, "parts[%u]: %s", i, error->message));
    }
    EW_TRY(EW_RESERVE(allocator, &assembly->parts, part_count, error));
    for (size_t i = 0; i < assembly->parts.count; i++) {
        ew_hull_pool_get(hulls, &assembly->parts.items[i])->reference_count--;
    }
    for (uint32_t i = 0; i < part_count; i++) {
        validate_part(hulls, &parts[i], &assembly->parts.items[i], error);
        ew_hull_pool_get(hulls, &parts[i])->reference_count++;
    }
    assembly->parts.count = part_count;
    assembly->scale = assembly->scale.x == 0 ? (ew_vec3){1, 1, 1} : assembly->scale;
    update_bounds(assembly, hulls);
    return EW_OK;
}

/* Returns the extent from the assembly's center along the unit vector `direction`. */
static double get_support(const ew_assembly *assembly, const ew_hull_pool *hulls,
                          ew_vec3 direction) {
    /* The support of a scaled shape is that of the original along the scaled direction. */
    direction = ew_vec3_mul(direction, assembly->scale);
    const double length = ew_length(direction);
    double max_extent = -HUGE_VAL;
    for (size_t i = 0; i < assembly->parts.count; i++) {
        const ew_part *part = &assembly->parts.items[i];
        const ew_hull_state *hull = ew_hull_pool_get(hulls, part);
        const double center_offset =
            ew_dot(ew_vec3_sub(part->position, assembly->unscaled_center), direction);
        if (center_offset + hull->radius * part->scale * length > max_extent) {
            const ew_vec3 local_direction = ew_rotate(ew_quat_conjugate(part->rotation), direction);
            max_extent =
                ew_max(max_extent,
                       center_offset + ew_hull_get_extent(hull, local_direction) * part->scale);
        }
    }
    return max_extent;
}

/* Axes across the flow cannot be continuous for every flow. These rotate quickly only near one
 * oblique direction, which no vehicle is built to fly along. */
static ew_transform make_flow_axes(ew_vec3 flow) {
    const ew_quat oblique = ew_quat_from_direction(ew_normalize((ew_vec3){0.53, 0.61, 0.59}));
    const ew_quat rotation =
        ew_quat_mul(oblique, ew_quat_from_direction(ew_rotate(ew_quat_conjugate(oblique), flow)));
    const ew_vec3 tangent = ew_perpendicular(flow, ew_rotate(rotation, (ew_vec3){1, 0, 0}));
    return (ew_transform){.axes = {flow, tangent, ew_cross(flow, tangent)}};
}

static ew_vec3 get_lateral_direction(const ew_transform *transform, double angle) {
    return ew_vec3_mul_add(ew_vec3_scale(transform->axes[1], cos(angle)), transform->axes[2],
                           sin(angle));
}

typedef struct nose_query {
    const ew_assembly *assembly;
    const ew_hull_pool *hulls;
    ew_transform transform;
    double tip; /* The support upstream. */
} nose_query;

/* The supports along three coplanar directions determine one circle, wherever its center is. */
static double get_section_radius(const nose_query *query, double angle) {
    const ew_vec3 upstream = ew_vec3_scale(query->transform.axes[0], -cos(NOSE_ANGLE));
    const ew_vec3 lateral =
        ew_vec3_scale(get_lateral_direction(&query->transform, angle), sin(NOSE_ANGLE));
    const double support_sum =
        get_support(query->assembly, query->hulls, ew_vec3_add(upstream, lateral)) +
        get_support(query->assembly, query->hulls, ew_vec3_sub(upstream, lateral));
    return ew_max((support_sum / 2 - cos(NOSE_ANGLE) * query->tip) / (1 - cos(NOSE_ANGLE)),
                  query->assembly->spacing);
}

/* Heating follows the mean of two curvatures: that of the sharpest section, which on a rod or an
 * edge must be searched for, and that of the perpendicular one. */
static double fit_nose_radius(const ew_assembly *assembly, const ew_hull_pool *hulls,
                              ew_vec3 flow) {
    const nose_query query = {assembly, hulls, make_flow_axes(flow),
                              get_support(assembly, hulls, ew_vec3_scale(flow, -1))};
    double angle = 0;
    double min_radius = get_section_radius(&query, angle);
    for (int i = 0; i < NOSE_SEARCH_STEPS; i++) {
        const double step = ldexp(EW_PI / 3, -i);
        const double radii[] = {get_section_radius(&query, angle - step),
                                get_section_radius(&query, angle + step)};
        if (ew_min(radii[0], radii[1]) < min_radius) {
            min_radius = ew_min(radii[0], radii[1]);
            angle += radii[0] < radii[1] ? -step : step;
        }
    }
    return 2 / (1 / min_radius + 1 / get_section_radius(&query, angle + EW_PI / 2));
}

/* `flow` is quantized, so that the cached result serves many steps but does not depend on history.
 */
double ew_assembly_get_nose_radius(ew_assembly *assembly, const ew_hull_pool *hulls, ew_vec3 flow) {
    const ew_vec3 rounded = {round(256 * flow.x), round(256 * flow.y), round(256 * flow.z)};
    if (!ew_vec3_equal(rounded, assembly->measured_flow)) {
        assembly->measured_flow = rounded;
        assembly->nose_radius = fit_nose_radius(assembly, hulls, ew_normalize(rounded));
    }
    return assembly->nose_radius;
}

/* This takes the Fourier series of the support function around `flow`. The first harmonic is the
 * Steiner point, and the second gives an ellipse. */
ew_outline ew_assembly_get_outline(const ew_assembly *assembly, const ew_hull_pool *hulls,
                                   ew_vec3 flow) {
    ew_outline outline = {make_flow_axes(flow)};
    ew_vec3 directions[OUTLINE_DIRECTION_COUNT];
    double supports[OUTLINE_DIRECTION_COUNT];
    ew_vec3 center = {};
    double mean = 0;
    double second_harmonic[2] = {};
    for (int i = 0; i < OUTLINE_DIRECTION_COUNT; i++) {
        const double angle = 2 * EW_PI * i / OUTLINE_DIRECTION_COUNT;
        directions[i] = get_lateral_direction(&outline.transform, angle);
        supports[i] = get_support(assembly, hulls, directions[i]) + assembly->spacing / 2;
        const double term = supports[i] / OUTLINE_DIRECTION_COUNT;
        mean += term;
        center = ew_vec3_mul_add(center, directions[i], 2 * term);
        second_harmonic[0] += 2 * term * cos(2 * angle);
        second_harmonic[1] += 2 * term * sin(2 * angle);
    }
    for (int i = 0; i < OUTLINE_DIRECTION_COUNT; i++) {
        const double corner_radius =
            (supports[i] - ew_dot(center, directions[i])) / cos(EW_PI / OUTLINE_DIRECTION_COUNT);
        outline.radius = ew_max(outline.radius, corner_radius);
    }
    const double excess = hypot(second_harmonic[0], second_harmonic[1]);
    const double major_angle = atan2(second_harmonic[1], second_harmonic[0]) / 2;
    const double upstream = get_support(assembly, hulls, ew_vec3_scale(flow, -1));
    outline.transform.position =
        ew_vec3_mul_add(ew_vec3_add(assembly->center, center), flow, -upstream);
    outline.length = upstream + get_support(assembly, hulls, flow);
    outline.equivalent_radius = sqrt(mean * mean - excess * excess);
    outline.elongation[0] = excess * cos(major_angle);
    outline.elongation[1] = excess * sin(major_angle);
    return outline;
}
