/* Double-precision scalars, vectors and rotations, and the integer hash. */
#ifndef EW_CORE_MATH_H
#define EW_CORE_MATH_H

#include <emberwake/base.h>

#include <math.h>

#define EW_PI 3.14159265358979323846
#define EW_DEGREE (EW_PI / 180)

/* Unlike fmin and fmax these compile to one instruction; neither argument may be NaN. */
static inline double ew_min(double a, double b) {
    return a < b ? a : b;
}

static inline double ew_max(double a, double b) {
    return a > b ? a : b;
}

static inline double ew_clamp(double value, double low, double high) {
    return ew_min(ew_max(value, low), high);
}

static inline double ew_mix(double from, double to, double t) {
    return from + (to - from) * t;
}

/* Returns the distance that 1 m/s covers in `seconds`, while it decays at `rate` in 1/s. */
static inline double ew_integrate_decay(double rate, double seconds) {
    return rate > 0 ? -expm1(-rate * seconds) / rate : seconds;
}

static inline double ew_smoothstep(double from, double to, double value) {
    const double t = ew_clamp((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

static inline double ew_fract(double value) {
    return value - floor(value);
}

static inline size_t ew_divide_up(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static inline size_t ew_round_up(size_t count, size_t unit) {
    return ew_divide_up(count, unit) * unit;
}

static inline ew_vec3 ew_vec3_add(ew_vec3 a, ew_vec3 b) {
    return (ew_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline ew_vec3 ew_vec3_sub(ew_vec3 a, ew_vec3 b) {
    return (ew_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline ew_vec3 ew_vec3_scale(ew_vec3 a, double factor) {
    return (ew_vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline ew_vec3 ew_vec3_mul(ew_vec3 a, ew_vec3 b) {
    return (ew_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* a + b * factor */
static inline ew_vec3 ew_vec3_mul_add(ew_vec3 a, ew_vec3 b, double factor) {
    return ew_vec3_add(a, ew_vec3_scale(b, factor));
}

static inline ew_vec3 ew_vec3_lerp(ew_vec3 from, ew_vec3 to, double t) {
    return ew_vec3_mul_add(from, ew_vec3_sub(to, from), t);
}

static inline ew_vec3 ew_vec3_min(ew_vec3 a, ew_vec3 b) {
    return (ew_vec3){ew_min(a.x, b.x), ew_min(a.y, b.y), ew_min(a.z, b.z)};
}

static inline ew_vec3 ew_vec3_max(ew_vec3 a, ew_vec3 b) {
    return (ew_vec3){ew_max(a.x, b.x), ew_max(a.y, b.y), ew_max(a.z, b.z)};
}

static inline ew_vec3 ew_vec3_abs(ew_vec3 a) {
    return (ew_vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline ew_vec3 ew_vec3_splat(double value) {
    return (ew_vec3){value, value, value};
}

static inline double ew_dot(ew_vec3 a, ew_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ew_vec3 ew_cross(ew_vec3 a, ew_vec3 b) {
    return (ew_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double ew_length(ew_vec3 a) {
    return sqrt(ew_dot(a, a));
}

/* Returns zero for a zero vector. */
static inline ew_vec3 ew_normalize(ew_vec3 a) {
    const double length = ew_length(a);
    return length > 0 ? ew_vec3_scale(a, 1 / length) : a;
}

/* Returns a unit vector perpendicular to the unit vector `axis`, and to `hint` unless the two are
 * parallel. */
static inline ew_vec3 ew_perpendicular(ew_vec3 axis, ew_vec3 hint) {
    ew_vec3 perpendicular = ew_cross(axis, hint);
    if (ew_dot(perpendicular, perpendicular) <= 1e-12 * ew_dot(hint, hint)) {
        perpendicular =
            ew_cross(axis, fabs(axis.z) < 0.9 ? (ew_vec3){0, 0, 1} : (ew_vec3){1, 0, 0});
    }
    return ew_normalize(perpendicular);
}

static inline ew_vec3 ew_rotate(ew_quat q, ew_vec3 a) {
    const ew_vec3 axis = {q.x, q.y, q.z};
    return ew_vec3_mul_add(a, ew_cross(axis, ew_vec3_mul_add(ew_cross(axis, a), a, q.w)), 2);
}

/* For a unit quaternion, this is the inverse. */
static inline ew_quat ew_quat_conjugate(ew_quat q) {
    return (ew_quat){-q.x, -q.y, -q.z, q.w};
}

/* Returns the rotation `first` followed by `second`. */
static inline ew_quat ew_quat_mul(ew_quat second, ew_quat first) {
    const ew_vec3 a = {second.x, second.y, second.z};
    const ew_vec3 b = {first.x, first.y, first.z};
    const ew_vec3 v = ew_vec3_mul_add(ew_vec3_mul_add(ew_cross(a, b), b, second.w), a, first.w);
    return (ew_quat){v.x, v.y, v.z, second.w * first.w - ew_dot(a, b)};
}

/* Returns the rotation about `rotation_vector` by its length in radians. */
static inline ew_quat ew_quat_from_rotation_vector(ew_vec3 rotation_vector) {
    const double angle = ew_length(rotation_vector);
    if (angle == 0) {
        return (ew_quat){0, 0, 0, 1};
    }
    const ew_vec3 v = ew_vec3_scale(rotation_vector, sin(angle / 2) / angle);
    return (ew_quat){v.x, v.y, v.z, cos(angle / 2)};
}

/* Returns a rotation vector whose length is at most pi. */
static inline ew_vec3 ew_quat_to_rotation_vector(ew_quat q) {
    const ew_vec3 axis = {q.x, q.y, q.z};
    return ew_vec3_scale(ew_normalize(axis), copysign(2 * atan2(ew_length(axis), fabs(q.w)), q.w));
}

/* Returns the shortest rotation from +Y to the unit vector `direction`. */
static inline ew_quat ew_quat_from_direction(ew_vec3 direction) {
    const double length = sqrt(ew_max(2 + 2 * direction.y, 0));
    return length < 1e-7 ? (ew_quat){1, 0, 0, 0}
                         : (ew_quat){direction.z / length, 0, -direction.x / length, length / 2};
}

static inline bool ew_vec3_equal(ew_vec3 a, ew_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Mixes `value` into `seed` with the finalizer of MurmurHash3. */
static inline uint32_t ew_hash(uint32_t seed, uint32_t value) {
    uint32_t bits = seed * 0x9e3779b1U + value + 0x7f4a7c15U;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
    return bits ^ (bits >> 16);
}

/* Returns a value in [0, 1). */
static inline double ew_random(uint32_t seed, uint32_t value) {
    return ew_hash(seed, value) / 4294967296.0;
}

#endif
