#include "sim/pose.h"

#include "core/fields.h"
#include "core/math.h"

static const ew_field pose_fields[] = {
    {EW_VECTOR(ew_pose, position), "m", -1e18, 1e18},
    {EW_VECTOR(ew_pose, velocity), "m/s", -1e9, 1e9},
    {EW_VECTOR(ew_pose, spin), "rad/s", -1e6, 1e6},
};
static const ew_field_table pose_table = {"pose", pose_fields, EW_COUNT(pose_fields)};

ew_pose ew_pose_default(void) {
    return (ew_pose){.rotation = {0, 0, 0, 1}};
}

static double dot_quaternions(ew_quat a, ew_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static ew_quat scale_quaternion(ew_quat q, double factor) {
    return (ew_quat){q.x * factor, q.y * factor, q.z * factor, q.w * factor};
}

ew_result ew_pose_validate(const ew_pose *pose, ew_pose *normalized, ew_error *error) {
    EW_TRY(ew_fields_check(&pose_table, pose, error));
    const ew_quat q = pose->rotation;
    const double length = sqrt(dot_quaternions(q, q));
    if (!(length > 1e-6 && length < 1e6)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "rotation is {%g, %g, %g, %g}; it must be a quaternion such as {0, 0, 0, 1}",
                       q.x, q.y, q.z, q.w);
    }
    *normalized = *pose;
    normalized->rotation = scale_quaternion(q, 1 / length);
    return EW_OK;
}

ew_result ew_scale_check(ew_vec3 scale, ew_error *error) {
    const double factors[] = {scale.x, scale.y, scale.z};
    for (size_t i = 0; i < EW_COUNT(factors); i++) {
        if (!(fabs(factors[i]) >= 1e-6 && fabs(factors[i]) <= 1e6)) {
            return EW_FAIL(error, EW_ERROR_INVALID,
                           "scale is [%g, %g, %g]; each magnitude must be from 1e-6 to 1e6",
                           scale.x, scale.y, scale.z);
        }
    }
    return EW_OK;
}

ew_pose ew_pose_extrapolate(const ew_pose_sample *sample, ew_ticks time) {
    ew_pose pose = sample->pose;
    if (time == sample->time) {
        return pose;
    }
    const double elapsed = ew_ticks_to_seconds(time - sample->time);
    pose.position = ew_vec3_mul_add(pose.position, pose.velocity, elapsed);
    pose.rotation =
        ew_quat_mul(ew_quat_from_rotation_vector(ew_vec3_scale(pose.spin, elapsed)), pose.rotation);
    return pose;
}

/* Returns the rotation at `time`, if the spin changes linearly from that of `sample` to `spin`. */
static ew_quat integrate_spin(const ew_pose_sample *sample, ew_ticks time, ew_vec3 spin) {
    const ew_vec3 rotation_vector = ew_vec3_scale(ew_vec3_add(sample->pose.spin, spin),
                                                  ew_ticks_to_seconds(time - sample->time) / 2);
    return ew_quat_mul(ew_quat_from_rotation_vector(rotation_vector), sample->pose.rotation);
}

static ew_quat blend_rotations(ew_quat from, ew_quat to, double t) {
    const ew_quat a = scale_quaternion(from, 1 - t);
    const ew_quat b = scale_quaternion(to, copysign(t, dot_quaternions(from, to)));
    const ew_quat sum = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
    return scale_quaternion(sum, 1 / sqrt(dot_quaternions(sum, sum)));
}

ew_pose ew_pose_interpolate(const ew_timeline *samples, ew_ticks time) {
    const size_t index = ew_timeline_find(samples, time);
    const ew_pose_sample *from = ew_timeline_get(samples, index);
    if (index + 1 == samples->count || time <= from->time || from[1].teleported) {
        return ew_pose_extrapolate(from, time);
    }
    const ew_pose_sample *to = from + 1;
    const double duration = ew_ticks_to_seconds(to->time - from->time);
    const double s = (double)(time - from->time) / (double)(to->time - from->time);
    /* The curve is summed as an offset from the first sample, which keeps precision far from the
     * origin. */
    ew_vec3 offset =
        ew_vec3_scale(ew_vec3_sub(to->pose.position, from->pose.position), s * s * (3 - 2 * s));
    offset = ew_vec3_mul_add(offset, from->pose.velocity, duration * s * (1 - s) * (1 - s));
    offset = ew_vec3_mul_add(offset, to->pose.velocity, duration * s * s * (s - 1));
    const ew_vec3 spin = ew_vec3_lerp(from->pose.spin, to->pose.spin, s);
    return (ew_pose){
        .position = ew_vec3_add(from->pose.position, offset),
        .velocity = ew_vec3_lerp(from->pose.velocity, to->pose.velocity, s),
        .rotation =
            blend_rotations(integrate_spin(from, time, spin), integrate_spin(to, time, spin), s),
        .spin = spin,
    };
}

/* Each returns the squared chord of the angle between its arguments, which is near the squared
 * angle in radians. */
static double get_rotation_change(ew_quat a, ew_quat b) {
    return 8 - 8 * fabs(dot_quaternions(a, b));
}

static double get_velocity_change(ew_vec3 a, ew_vec3 b) {
    const ew_vec3 change = ew_vec3_sub(b, a);
    return ew_dot(change, change) / (ew_max(ew_dot(a, a), ew_dot(b, b)) + 1e-12);
}

double ew_pose_get_angular_rate(const ew_timeline *samples, ew_ticks from, ew_ticks to) {
    const size_t first = ew_timeline_find(samples, from);
    const ew_pose_sample *older = ew_timeline_get(samples, first);
    double squared_rate = ew_dot(older->pose.spin, older->pose.spin);
    for (size_t i = first + 1; i < samples->count && older->time < to && !older[1].teleported;
         i++, older++) {
        const ew_pose_sample *newer = older + 1;
        /* One cubic follows the path unless the interval has several samples. */
        const bool is_inside = older->time > from && newer->time < to;
        const double squared_angle =
            ew_max(get_rotation_change(older->pose.rotation, newer->pose.rotation),
                   is_inside ? get_velocity_change(older->pose.velocity, newer->pose.velocity) : 0);
        const double frequency = (double)EW_TICKS_PER_SECOND / (double)(newer->time - older->time);
        squared_rate = ew_max(ew_max(squared_rate, ew_dot(newer->pose.spin, newer->pose.spin)),
                              squared_angle * frequency * frequency);
    }
    return sqrt(squared_rate);
}

double ew_pose_get_path_length(const ew_pose *from, const ew_pose *to, double seconds) {
    return ew_length(from->spin) * seconds > EW_MAX_LINEAR_ROTATION
               ? (ew_length(from->velocity) + ew_length(to->velocity)) * seconds / 2
               : ew_length(ew_vec3_sub(to->position, from->position));
}

const ew_pose_sample *ew_pose_find_teleport(const ew_timeline *samples, ew_ticks from,
                                            ew_ticks to) {
    for (size_t i = ew_timeline_find(samples, from) + 1; i < samples->count; i++) {
        const ew_pose_sample *sample = ew_timeline_get(samples, i);
        if (sample->time > to) {
            break;
        }
        if (sample->teleported) {
            return sample;
        }
    }
    return nullptr;
}

/* Returns the rotation that takes +Y to the unit vector `y`, and +Z as near to `z` as it can. */
static ew_quat get_rotation_from_axes(ew_vec3 y, ew_vec3 z) {
    /* The half turn keeps ew_quat_from_direction away from its singularity at -Y. */
    const ew_quat swing =
        y.y >= 0 ? ew_quat_from_direction(y)
                 : ew_quat_mul(ew_quat_from_direction(ew_vec3_scale(y, -1)), (ew_quat){0, 0, 1, 0});
    const ew_vec3 local_z = ew_rotate(ew_quat_conjugate(swing), z);
    return ew_quat_mul(swing,
                       ew_quat_from_rotation_vector((ew_vec3){0, atan2(local_z.x, local_z.z), 0}));
}

ew_pose ew_pose_scale(const ew_pose *local, ew_vec3 scale, ew_vec3 *local_scale) {
    ew_vec3 ignored;
    local_scale = local_scale ? local_scale : &ignored;
    *local_scale = scale;
    if (ew_vec3_equal(scale, ew_vec3_splat(1))) {
        return *local;
    }
    const ew_vec3 x = ew_vec3_mul(scale, ew_rotate(local->rotation, (ew_vec3){1, 0, 0}));
    const ew_vec3 y = ew_vec3_mul(scale, ew_rotate(local->rotation, (ew_vec3){0, 1, 0}));
    const ew_vec3 z = ew_vec3_mul(scale, ew_rotate(local->rotation, (ew_vec3){0, 0, 1}));
    *local_scale =
        (ew_vec3){copysign(ew_length(x), scale.x * scale.y * scale.z), ew_length(y), ew_length(z)};
    /* Spin is a pseudovector, so a mirror reverses its components in the mirror's plane. */
    const ew_vec3 spin_signs = {copysign(1, scale.y * scale.z), copysign(1, scale.x * scale.z),
                                copysign(1, scale.x * scale.y)};
    return (ew_pose){.position = ew_vec3_mul(local->position, scale),
                     .velocity = ew_vec3_mul(local->velocity, scale),
                     .rotation = get_rotation_from_axes(ew_normalize(y), z),
                     .spin = ew_vec3_mul(local->spin, spin_signs)};
}

ew_pose ew_pose_compose(const ew_pose *parent, const ew_pose *local) {
    const ew_vec3 arm = ew_rotate(parent->rotation, local->position);
    const ew_vec3 point_velocity = ew_vec3_add(parent->velocity, ew_cross(parent->spin, arm));
    return (ew_pose){
        .position = ew_vec3_add(parent->position, arm),
        .velocity = ew_vec3_add(point_velocity, ew_rotate(parent->rotation, local->velocity)),
        .rotation = ew_quat_mul(parent->rotation, local->rotation),
        .spin = ew_vec3_add(parent->spin, ew_rotate(parent->rotation, local->spin)),
    };
}

ew_transform ew_pose_apply(const ew_pose *parent, const ew_transform *local) {
    const ew_quat rotation = parent->rotation;
    return (ew_transform){ew_vec3_add(parent->position, ew_rotate(rotation, local->position)),
                          {ew_rotate(rotation, local->axes[0]), ew_rotate(rotation, local->axes[1]),
                           ew_rotate(rotation, local->axes[2])}};
}
