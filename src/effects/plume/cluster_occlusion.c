#include "effects/plume/cluster_occlusion.h"

#include "core/math.h"
#include "core/memory.h"
#include "effects/plume/cross_section.h"

#include <stdlib.h>

enum {
    /* A plume is tested against this many on each side of it, in order of screen position. */
    MAX_NEIGHBOR_COUNT = 48,
    POINT_COUNT = 2 * EW_OUTLINE_SECTION_COUNT,
};

/* In pixels: the half width of a box with the variance of two impostors' filters. */
static constexpr double BLUR_RADIUS = 1.43;

/* The ragged tips of plumes leave gaps that their sections do not show. */
static constexpr double END_ON_OPACITY = 0.78;

static double get_section_fraction(size_t index) {
    return 0.8 * ((double)index + 0.5) / EW_OUTLINE_SECTION_COUNT;
}

ew_plume_outline ew_plume_compute_outline(const ew_plume_shape *shape, const ew_view_camera *camera,
                                          ew_vec3 origin, ew_vec3 axis, double exit_radius) {
    const double pixel_size = ew_camera_get_pixel_size(camera, origin.z);
    const ew_vec3 points[] = {origin, ew_vec3_mul_add(origin, axis, shape->length * exit_radius)};
    ew_vec3 ends[EW_COUNT(points)];
    for (size_t i = 0; i < EW_COUNT(points); i++) {
        const double depth = ew_max(points[i].z, camera->near_plane);
        ends[i] = (ew_vec3){ew_camera_project(&camera->x, points[i].x, depth),
                            ew_camera_project(&camera->y, points[i].y, depth), depth / pixel_size};
    }
    ew_plume_outline outline = {
        .start = ends[0], .axis = ew_vec3_sub(ends[1], ends[0]), .pixel_size = pixel_size};
    const double sine = hypot(outline.axis.x, outline.axis.y) / (ew_length(outline.axis) + 1e-30);
    double total_weight = 1e-30;
    for (size_t i = 0; i < EW_OUTLINE_SECTION_COUNT; i++) {
        const ew_cross_section section =
            ew_plume_estimate_cross_section(shape, get_section_fraction(i));
        outline.radii[i] = section.radius * exit_radius / pixel_size;
        outline.opacities[i] =
            ew_mix(END_ON_OPACITY, 1, sine) * -expm1(-section.optical_depth / (sine + 0.1));
        outline.weights[i] =
            section.intensity.x + section.intensity.y + section.intensity.z + 1e-30;
        total_weight += outline.weights[i];
    }
    for (size_t i = 0; i < EW_OUTLINE_SECTION_COUNT; i++) {
        outline.weights[i] /= total_weight;
    }
    return outline;
}

/* Returns the opacity of `other` in front of `point`, whose depth is in meters, averaged over a
 * square of half width `blur`. */
static double get_front_opacity(const ew_plume_outline *other, ew_vec3 point, double blur) {
    const ew_vec3 axis = other->axis;
    const double x = point.x - other->start.x;
    const double y = point.y - other->start.y;
    const double length = sqrt(axis.x * axis.x + axis.y * axis.y);
    const double fraction = ew_clamp((x * axis.x + y * axis.y) / (length * length + 1e-30), 0, 0.8);
    const size_t section =
        (size_t)ew_min(fraction / 0.8 * EW_OUTLINE_SECTION_COUNT, EW_OUTLINE_SECTION_COUNT - 1);
    const double radius = other->radii[section];
    const double extent = sqrt(radius * radius + blur * blur);
    const double dx = x - fraction * axis.x;
    const double dy = y - fraction * axis.y;
    const double inside = ew_smoothstep(1.3, 0.7, sqrt(dx * dx + dy * dy) / extent);
    const double dilution =
        radius * (0.8 * length + 1.6 * radius) / (extent * (0.8 * length + 1.6 * extent));
    const double lead = point.z / other->pixel_size - other->start.z - fraction * axis.z;
    return other->opacities[section] * inside * dilution * ew_smoothstep(-radius, radius, lead);
}

/* Returns point `index` on the image of `outline`, with its depth in meters. */
static ew_vec3 get_outline_point(const ew_plume_outline *outline, size_t index) {
    const ew_vec3 center =
        ew_vec3_mul_add(outline->start, outline->axis, get_section_fraction(index / 2));
    const ew_vec3 across = ew_normalize((ew_vec3){-outline->axis.y, outline->axis.x + 1e-12, 0});
    const ew_vec3 point =
        ew_vec3_mul_add(center, across, (index % 2 ? 0.5 : -0.5) * outline->radii[index / 2]);
    return (ew_vec3){point.x, point.y, point.z * outline->pixel_size};
}

/* Collects the outlines near outline `index` in `neighbors`, and returns their count. */
static size_t find_neighbors(const ew_plume_outline *outlines, size_t count, size_t index,
                             const ew_plume_outline **neighbors) {
    const ew_plume_outline *outline = &outlines[index];
    const double reach = 2 * (ew_length(outline->axis) + BLUR_RADIUS);
    const size_t end = (size_t)ew_min((double)count, (double)index + MAX_NEIGHBOR_COUNT + 1);
    size_t neighbor_count = 0;
    for (size_t i = index > MAX_NEIGHBOR_COUNT ? index - MAX_NEIGHBOR_COUNT : 0; i < end; i++) {
        if (i != index && fabs(outlines[i].start.x - outline->start.x) < reach &&
            fabs(outlines[i].start.y - outline->start.y) < reach) {
            neighbors[neighbor_count++] = &outlines[i];
        }
    }
    return neighbor_count;
}

/* Returns the fraction of the light of outline `index` that its neighbors truly pass or, with
 * `is_blended`, the fraction that blending will pass once they are dimmed. */
static double compute_transmittance(const ew_plume_outline *outlines, size_t count, size_t index,
                                    bool is_blended) {
    const ew_plume_outline *neighbors[2 * MAX_NEIGHBOR_COUNT];
    const size_t neighbor_count = find_neighbors(outlines, count, index, neighbors);
    double mean = 0;
    for (size_t i = 0; i < POINT_COUNT && neighbor_count > 0; i++) {
        const ew_vec3 point = get_outline_point(&outlines[index], i);
        double transmittance = 1;
        for (size_t j = 0; j < neighbor_count; j++) {
            const double opacity =
                get_front_opacity(neighbors[j], point, is_blended ? BLUR_RADIUS : 0);
            transmittance -= opacity * (is_blended ? neighbors[j]->visibility : transmittance);
        }
        mean += 0.5 * outlines[index].weights[i / 2] * ew_max(transmittance, 1e-3);
    }
    return neighbor_count > 0 ? mean : 1;
}

static int compare_positions(const void *first, const void *second) {
    const ew_plume_outline *a = first;
    const ew_plume_outline *b = second;
    if (a->start.x != b->start.x) {
        return a->start.x < b->start.x ? -1 : 1;
    }
    return a->instance_index < b->instance_index ? -1 : 1;
}

void ew_plume_resolve_occlusion(ew_plume_outline *outlines, size_t count,
                                ew_plume_instance *instances) {
    if (count < 2) {
        return;
    }
    qsort(outlines, count, sizeof *outlines, compare_positions);
    for (size_t i = 0; i < count; i++) {
        outlines[i].visibility = compute_transmittance(outlines, count, i, false);
    }
    for (size_t i = 0; i < count; i++) {
        const double blended = compute_transmittance(outlines, count, i, true);
        instances[outlines[i].instance_index].impostor_gain =
            (float)ew_min(outlines[i].visibility / blended, 1);
    }
}
