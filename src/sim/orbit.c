/* Kepler's problem in universal variables (Bate, Mueller and White, 1971), solved by Laguerre's
 * method (Conway, 1986). */
#include "sim/orbit.h"

/* In radians of a circular orbit. Across less, a cubic's acceleration is right to half a percent.
 */
static constexpr double MIN_SAMPLE_ANGLE = 0.01;
/* A body is in free fall if gravity explains all but this fraction of its deflection. */
static constexpr double MAX_DEFLECTION_ERROR = 0.05;
static constexpr int MAX_ITERATION_COUNT = 20;

/* Relative to the center of gravity. */
typedef struct orbit_state {
    ew_vec3 position, velocity;
} orbit_state;

typedef struct stumpff_values {
    double c2, c3;
} stumpff_values;

static stumpff_values evaluate_stumpff(double z) {
    if (fabs(z) < 1e-3) {
        return (stumpff_values){0.5 - z * (1.0 / 24 - z / 720),
                                1.0 / 6 - z * (1.0 / 120 - z / 5040)};
    }
    const double root = sqrt(fabs(z));
    return z > 0 ? (stumpff_values){(1 - cos(root)) / z, (root - sin(root)) / (z * root)}
                 : (stumpff_values){(1 - cosh(root)) / z, (root - sinh(root)) / (z * root)};
}

static orbit_state propagate_orbit(orbit_state start, double mu, double seconds) {
    const double root_mu = sqrt(mu);
    const double start_radius = ew_length(start.position);
    const double sigma = ew_dot(start.position, start.velocity) / root_mu;
    const double alpha = 2 / start_radius - ew_dot(start.velocity, start.velocity) / mu;
    const double eccentric_term = 1 - alpha * start_radius;
    double chi = root_mu * seconds * (alpha > 0 ? alpha : 1 / start_radius);
    double u1 = 0;
    double u2 = 0;
    double radius = start_radius;
    for (int i = 0; i < MAX_ITERATION_COUNT; i++) {
        const stumpff_values values = evaluate_stumpff(alpha * chi * chi);
        const double u3 = chi * chi * chi * values.c3;
        u2 = chi * chi * values.c2;
        u1 = chi - alpha * u3;
        radius = start_radius + sigma * u1 + eccentric_term * u2;
        const double residual = start_radius * u1 + sigma * u2 + u3 - root_mu * seconds;
        const double slope = sigma * (1 - alpha * u2) + eccentric_term * u1;
        const double change =
            5 * residual / (radius + sqrt(fabs(16 * radius * radius - 20 * residual * slope)));
        if (fabs(change) <= 1e-13 * fabs(chi)) {
            break;
        }
        chi -= change;
    }
    return (orbit_state){ew_vec3_mul_add(ew_vec3_scale(start.position, 1 - u2 / start_radius),
                                         start.velocity,
                                         (start_radius * u1 + sigma * u2) / root_mu),
                         ew_vec3_mul_add(ew_vec3_scale(start.velocity, 1 - u2 / radius),
                                         start.position, -root_mu * u1 / (radius * start_radius))};
}

static orbit_state get_orbit_state(const ew_inertial_frame *center, const ew_pose_sample *sample) {
    return (orbit_state){
        ew_vec3_sub(sample->pose.position, ew_inertial_frame_get_position(center, sample->time)),
        ew_vec3_sub(sample->pose.velocity, center->velocity)};
}

/* It returns false for NaN, as when an iteration has diverged. */
static bool is_free_fall(orbit_state start, orbit_state end, double mu, double seconds) {
    const double radius = ew_length(start.position);
    if (mu * seconds * seconds < MIN_SAMPLE_ANGLE * MIN_SAMPLE_ANGLE * radius * radius * radius) {
        return false;
    }
    const ew_vec3 predicted = propagate_orbit(start, mu, seconds).position;
    const double deflection =
        ew_length(ew_vec3_sub(predicted, ew_vec3_mul_add(start.position, start.velocity, seconds)));
    return ew_length(ew_vec3_sub(end.position, predicted)) <
           MAX_DEFLECTION_ERROR * ew_min(deflection, radius);
}

void ew_follow_orbit(const ew_environment *environment, const ew_timeline *samples, ew_ticks time,
                     ew_pose *pose) {
    const size_t index = ew_timeline_find(samples, time);
    const ew_pose_sample *from = ew_timeline_get(samples, index);
    if (index + 1 == samples->count || time <= from->time || from[1].teleported) {
        return;
    }
    const ew_inertial_frame *center = &environment->planet;
    const orbit_state start = get_orbit_state(center, from);
    const orbit_state end = get_orbit_state(center, from + 1);
    const double duration = ew_ticks_to_seconds(from[1].time - from->time);
    if (!is_free_fall(start, end, environment->mu, duration)) {
        return;
    }
    /* The orbits of the two samples are blended, so that the path meets both exactly. */
    const double elapsed = ew_ticks_to_seconds(time - from->time);
    const orbit_state forward = propagate_orbit(start, environment->mu, elapsed);
    const orbit_state backward = propagate_orbit(end, environment->mu, elapsed - duration);
    const ew_vec3 difference = ew_vec3_sub(backward.position, forward.position);
    const double s = elapsed / duration;
    const double weight = s * s * (3 - 2 * s);
    pose->position = ew_vec3_add(ew_inertial_frame_get_position(center, time),
                                 ew_vec3_mul_add(forward.position, difference, weight));
    pose->velocity = ew_vec3_add(
        center->velocity, ew_vec3_mul_add(ew_vec3_lerp(forward.velocity, backward.velocity, weight),
                                          difference, 6 * s * (1 - s) / duration));
}
