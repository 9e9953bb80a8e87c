#include "render/camera.h"

#include "core/error.h"
#include "core/math.h"

ew_camera ew_camera_look_at(ew_vec3 position, ew_vec3 target, double fov, double aspect,
                            double near_plane, double far_plane) {
    const ew_vec3 back = ew_normalize(ew_vec3_sub(position, target));
    const ew_vec3 right = ew_vec3_scale(ew_perpendicular(back, (ew_vec3){0, 1, 0}), -1);
    const ew_vec3 rows[3] = {right, ew_cross(back, right), back};
    ew_camera desc = {.position = position, .view[15] = 1};
    for (int i = 0; i < 3; i++) {
        desc.view[i] = (float)rows[i].x;
        desc.view[4 + i] = (float)rows[i].y;
        desc.view[8 + i] = (float)rows[i].z;
    }
    const double focal = 1 / tan(fov * EW_DEGREE / 2);
    const double range = far_plane / (near_plane - far_plane);
    desc.projection[0] = (float)(focal / aspect);
    desc.projection[5] = (float)focal;
    desc.projection[10] = (float)range;
    desc.projection[11] = -1;
    desc.projection[14] = (float)(range * near_plane);
    return desc;
}

void ew_camera_convert_to_meters(ew_camera *camera, double meters_per_unit) {
    camera->position = ew_vec3_scale(camera->position, meters_per_unit);
    camera->velocity = ew_vec3_scale(camera->velocity, meters_per_unit);
    /* Clip coordinates are homogeneous, so this equals dividing the other three columns. */
    for (size_t i = 12; i < 16; i++) {
        camera->projection[i] *= (float)meters_per_unit;
    }
    camera->log_depth.at_zero *= meters_per_unit;
    camera->log_depth.at_one *= meters_per_unit;
    camera->log_depth.offset *= meters_per_unit;
}

static ew_vec3 get_view_row(const ew_camera *desc, int row) {
    return (ew_vec3){desc->view[row], desc->view[4 + row], desc->view[8 + row]};
}

static ew_result check_camera(const ew_camera *desc, ew_error *error) {
    if (!(ew_length(desc->position) + ew_length(desc->velocity) < 1e19)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "camera.position and camera.velocity must be finite, within 1e19");
    }
    for (int row = 0; row < 3; row++) {
        for (int other = 0; other <= row; other++) {
            const double product = ew_dot(get_view_row(desc, row), get_view_row(desc, other));
            if (!(fabs(product - (row == other)) < 1e-3)) {
                return EW_FAIL(error, EW_ERROR_INVALID,
                               "camera.view must be a rotation or reflection, without scale");
            }
        }
    }
    const float *m = desc->projection;
    double sum = 0;
    for (int i = 0; i < 16; i++) {
        sum += m[i];
    }
    const bool has_no_skew =
        m[1] == 0 && m[2] == 0 && m[3] == 0 && m[4] == 0 && m[6] == 0 && m[7] == 0;
    const bool has_depth = m[10] * m[15] != m[11] * m[14];
    if (!isfinite(sum) || !has_no_skew || !has_depth || m[0] == 0 || m[5] == 0) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "camera.projection must be a finite, column-major perspective or "
                       "orthographic matrix, without skew or an oblique near plane");
    }
    return EW_OK;
}

/* Solves the projection for one axis. Clip coordinates run from `first` at pixel 0 to -`first`. */
static ew_camera_axis solve_axis(const float *m, size_t axis, double z_per_depth, double first,
                                 uint32_t pixel_count) {
    const double scale = m[axis * 5];
    const double per_pixel = -2 * first / pixel_count;
    return (ew_camera_axis){
        .origin_scale = per_pixel * m[15] / scale,
        .origin_offset = (first * m[15] - m[12 + axis]) / scale,
        .slope_scale = per_pixel * m[11] * z_per_depth / scale,
        .slope_offset = (first * m[11] - m[8 + axis]) * z_per_depth / scale,
    };
}

static ew_result init_log_depth(const ew_log_depth *depth, ew_view_camera *camera,
                                ew_error *error) {
    if (depth->at_zero == 0 && depth->at_one == 0 && depth->offset == 0) {
        return EW_OK;
    }
    const double first = log2(depth->at_zero + depth->offset);
    const double span = log2(depth->at_one + depth->offset) - first;
    if (!(fabs(first) < 100 && fabs(first + span) < 100 && span != 0)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "camera.log_depth is {%g, %g, %g}; at_zero and at_one must differ, and with "
                       "the offset be from 1e-30 to 1e30",
                       depth->at_zero, depth->at_one, depth->offset);
    }
    camera->log_depth[0] = span;
    camera->log_depth[1] = first;
    camera->log_depth[2] = depth->offset;
    camera->is_reversed_z = span < 0;
    return EW_OK;
}

ew_result ew_view_camera_init(const ew_camera *desc, uint32_t width, uint32_t height,
                              ew_view_camera *camera, ew_error *error) {
    EW_TRY(check_camera(desc, error));
    const float *m = desc->projection;
    const double z_per_depth = m[11] > 0 || (m[11] == 0 && desc->left_handed) ? 1 : -1;
    /* With this sign the divisor is positive, and falls to zero at an infinite far plane. */
    const double sign = copysign(1, m[11] / 2.0 - m[10]);
    *camera = (ew_view_camera){
        .position = desc->position,
        .right = get_view_row(desc, 0),
        .up = get_view_row(desc, 1),
        .forward = ew_vec3_scale(get_view_row(desc, 2), z_per_depth),
        .x = solve_axis(m, 0, z_per_depth, -1, width),
        .y = solve_axis(m, 1, z_per_depth, 1, height),
        .depth_decode = {-m[15] * z_per_depth * sign, m[14] * z_per_depth * sign, m[11] * sign,
                         -m[10] * sign},
        .width = width,
        .height = height,
    };
    const double *decode = camera->depth_decode;
    const double depth_at_zero = decode[1] / ew_max(decode[3], 1e-20);
    const double depth_at_one = (decode[0] + decode[1]) / ew_max(decode[2] + decode[3], 1e-20);
    camera->near_plane = ew_min(depth_at_zero, depth_at_one);
    camera->far_plane = ew_max(depth_at_zero, depth_at_one);
    if (m[11] != 0 && !(camera->near_plane > 0)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "camera.projection must have its near plane in front of the camera");
    }
    camera->is_perspective = m[11] != 0;
    camera->is_reversed_z = decode[0] * decode[3] < decode[1] * decode[2];
    return init_log_depth(&desc->log_depth, camera, error);
}

ew_vec3 ew_to_view_direction(const ew_view_camera *camera, ew_vec3 world_direction) {
    return (ew_vec3){ew_dot(camera->right, world_direction), ew_dot(camera->up, world_direction),
                     ew_dot(camera->forward, world_direction)};
}

ew_vec3 ew_to_view_point(const ew_view_camera *camera, ew_vec3 world_point) {
    return ew_to_view_direction(camera, ew_vec3_sub(world_point, camera->position));
}

double ew_camera_get_pixel_size(const ew_view_camera *camera, double depth) {
    return fabs(camera->y.origin_scale + camera->y.slope_scale * ew_max(depth, camera->near_plane));
}

static bool overlaps_axis_range(const ew_camera_axis *axis, uint32_t pixel_count, double coordinate,
                                double depth, double radius) {
    const double inward = copysign(1, axis->origin_scale + axis->slope_scale);
    for (int side = 0; side < 2; side++) {
        const double pixel = side ? pixel_count + 2.0 : -2;
        const double slope = axis->slope_offset + axis->slope_scale * pixel;
        const double edge = axis->origin_offset + axis->origin_scale * pixel + slope * depth;
        const double outside = (side ? coordinate - edge : edge - coordinate) * inward;
        if (outside > 0 && outside * outside > radius * radius * (1 + slope * slope)) {
            return false;
        }
    }
    return true;
}

bool ew_camera_is_sphere_visible(const ew_view_camera *camera, ew_vec3 center, double radius) {
    return center.z + radius > camera->near_plane &&
           overlaps_axis_range(&camera->x, camera->width, center.x, center.z, radius) &&
           overlaps_axis_range(&camera->y, camera->height, center.y, center.z, radius);
}
