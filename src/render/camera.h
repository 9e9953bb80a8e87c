/* A host's camera, reduced to what rays need. The renderer's view space has the camera at its
 * origin, the host's view x and y, and depth in meters along the line of sight as z. */
#ifndef EW_RENDER_CAMERA_H
#define EW_RENDER_CAMERA_H

#include <emberwake/frame.h>

/* The ray of pixel coordinate p is at  origin(p) + slope(p) * depth,  both linear in p. */
typedef struct ew_camera_axis {
    double origin_scale, origin_offset;
    double slope_scale, slope_offset;
} ew_camera_axis;

typedef struct ew_view_camera {
    ew_vec3 position;
    ew_vec3 right, up, forward; /* In world axes. */
    ew_camera_axis x, y;
    /* A stored depth d is at (d * decode[0] + decode[1]) / (d * decode[2] + decode[3]) metres. */
    double depth_decode[4];
    /* If log_depth[0] is not 0, it is at exp2(d * log_depth[0] + log_depth[1]) - log_depth[2]. */
    double log_depth[3];
    bool is_reversed_z; /* Nearer surfaces store greater depths. */
    bool is_perspective;
    double near_plane, far_plane;
    uint32_t width, height;
} ew_view_camera;

/* Converts the lengths of `camera` from the host's units to meters. */
void ew_camera_convert_to_meters(ew_camera *camera, double meters_per_unit);

ew_result ew_view_camera_init(const ew_camera *desc, uint32_t width, uint32_t height,
                              ew_view_camera *camera, ew_error *error);

ew_vec3 ew_to_view_direction(const ew_view_camera *camera, ew_vec3 world_direction);
ew_vec3 ew_to_view_point(const ew_view_camera *camera, ew_vec3 world_point);

/* Returns the height of a pixel in meters, at `depth` or at the near plane if that is farther. */
double ew_camera_get_pixel_size(const ew_view_camera *camera, double depth);

/* Returns false only if no part of the sphere, in view space, is within two pixels of the image. */
bool ew_camera_is_sphere_visible(const ew_view_camera *camera, ew_vec3 center, double radius);

static inline double ew_camera_project(const ew_camera_axis *axis, double coordinate,
                                       double depth) {
    return (coordinate - axis->origin_offset - axis->slope_offset * depth) /
           (axis->origin_scale + axis->slope_scale * depth);
}

#endif
