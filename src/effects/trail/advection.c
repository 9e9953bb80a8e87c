#include "effects/trail/advection.h"

#include "core/math.h"

/* In m3/(kg s): times the density, the rate at which a cloud of gas takes the air's velocity. It
 * stops once it has swept up its own mass, which takes under 0.1 s below 120 km on Earth, and
 * minutes at 400 km. */
static constexpr double ENTRAINMENT_COEFFICIENT = 1e9;
/* In 1/s. At this rate even orbital velocity is lost within a centimeter. */
static constexpr double MAX_ENTRAINMENT_RATE = 1e6;
/* In m. A point that rises or falls less than this keeps the density of its emission. The effect of
 * a larger change fades in up to twice this. */
static constexpr double MIN_ALTITUDE_CHANGE = 500;
static constexpr int MAX_DENSITY_ITERATIONS = 24;

uint32_t ew_encode_density(double relative_density) {
    const double code =
        EW_DENSITY_CODE_ONE + EW_DENSITY_CODES_PER_OCTAVE * log2(relative_density + 1e-30);
    return (uint32_t)lrint(ew_clamp(code, 0, UINT16_MAX)) << 16;
}

double ew_decode_density(uint32_t packed) {
    const int code = (int)(packed >> 16);
    return exp2((double)(code - EW_DENSITY_CODE_ONE) / EW_DENSITY_CODES_PER_OCTAVE) * (code > 0);
}

float ew_trail_get_inherited_fraction(double inherit_velocity, double density) {
    return ENTRAINMENT_COEFFICIENT * density < MAX_ENTRAINMENT_RATE ? (float)inherit_velocity : 0;
}

/* Adds the flight through thin air, under gravity, to `motion`, which is that of the air. */
static void add_free_flight(const ew_trail_point *point, ew_vec3 spin, ew_vec3 spin_wind,
                            const ew_environment *environment, double age, double relative_density,
                            ew_trail_motion *motion) {
    const double rate = ENTRAINMENT_COEFFICIENT * EW_REFERENCE_DENSITY * relative_density;
    const double reach = ew_integrate_decay(rate, age);
    const double fall = rate * age < 1e-4 ? age * age / 2 : (age - reach) / rate;
    const ew_vec3 slip = ew_vec3_scale(ew_vec3_sub(ew_from_vec3f(point->velocity), spin_wind),
                                       point->inherited_fraction);
    /* Gravity at a third of the way makes an orbit exact to the third order in age. */
    const ew_vec3 sample_position =
        ew_vec3_mul_add(ew_vec3_lerp(point->position, motion->position, 1.0 / 3), slip, reach / 3);
    const ew_vec3 acceleration = ew_vec3_scale(
        ew_vec3_sub(ew_environment_get_gravity(environment, sample_position, point->time),
                    ew_cross(spin, spin_wind)),
        point->inherited_fraction);
    motion->position =
        ew_vec3_mul_add(ew_vec3_mul_add(motion->position, slip, reach), acceleration, fall);
    motion->velocity = ew_vec3_mul_add(ew_vec3_mul_add(motion->velocity, slip, 1 - rate * reach),
                                       acceleration, reach);
}

/* One point at one age. */
typedef struct point_path {
    const ew_trail_point *point;
    const ew_trail_advection *advection;
    const ew_environment *environment;
    const ew_air_field *field;
    double age;
} point_path;

/* Returns the motion in air whose density, over that at sea level, is `relative_density`. */
static ew_trail_motion get_uniform_motion(const point_path *path, double relative_density) {
    const ew_trail_point *point = path->point;
    const ew_vec3 wind = ew_from_vec3f(point->wind);
    const ew_vec3 spin = point->has_body_air ? (ew_vec3){} : path->advection->spin;
    const ew_vec3 arm = ew_vec3_sub(point->position, path->advection->centre);
    ew_trail_motion motion = {ew_vec3_mul_add(point->position, wind, path->age), wind, 1};
    if (!ew_vec3_equal(spin, (ew_vec3){})) {
        const ew_vec3 rotated =
            ew_rotate(ew_quat_from_rotation_vector(ew_vec3_scale(spin, path->age)), arm);
        motion.position = ew_vec3_add(motion.position, ew_vec3_sub(rotated, arm));
        motion.velocity = ew_vec3_add(wind, ew_cross(spin, rotated));
    }
    if (point->inherited_fraction > 0) {
        add_free_flight(point, spin, ew_cross(spin, arm), path->environment, path->age,
                        relative_density, &motion);
    }
    return motion;
}

/* Returns the vertical component of the ejection velocity. */
static double get_climb_rate(const ew_trail_point *point, const ew_air_field *field) {
    return ew_dot(ew_from_vec3f(point->ejection_velocity),
                  ew_air_field_get_up(field, point->position));
}

/* Returns how far the point has risen, if `motion` is its own in air of `relative_density`. */
static double get_altitude_change(const point_path *path, const ew_trail_motion *motion,
                                  double relative_density) {
    return ew_air_field_get_altitude(path->field, motion->position) -
           ew_air_field_get_altitude(path->field, path->point->position) +
           get_climb_rate(path->point, path->field) *
               ew_integrate_decay(path->advection->drag * relative_density, path->age);
}

/* Returns the logarithm of the mean density over `altitude_change` above `altitude`, relative to
 * `density`, which is that at `altitude`. The profile between the ends is taken as exponential. */
static double get_log_mean_density(const ew_planet *planet, double altitude, double density,
                                   double altitude_change) {
    const double exponent =
        log((ew_planet_get_air(planet, altitude + altitude_change).density + 1e-30) / density) *
        ew_smoothstep(MIN_ALTITUDE_CHANGE, 2 * MIN_ALTITUDE_CHANGE, fabs(altitude_change));
    return fabs(exponent) < 1e-9 ? 0 : log(expm1(exponent) / exponent);
}

typedef struct root_sample {
    double guess, residual;
} root_sample;

/* Linear drag takes momentum in proportion to the mass of air along the path, so a point moves
 * nearly as it would in air of its path's mean density. This solves for that density, on which the
 * path depends, by regula falsi (the Illinois variant). */
static double find_mean_density(const point_path *path, double initial_density) {
    const ew_planet *planet = &path->field->planet;
    const double altitude = ew_air_field_get_altitude(path->field, path->point->position);
    const double density = ew_planet_get_air(planet, altitude).density + 1e-30;
    double guess = 0; /* The logarithm of the result over `initial_density`. */
    root_sample last = {};
    root_sample opposite = {}; /* Its residual has the other sign, once there is such a sample. */
    for (int i = 0; i < MAX_DENSITY_ITERATIONS; i++) {
        const double trial = initial_density * exp(guess);
        const ew_trail_motion motion = get_uniform_motion(path, trial);
        const double residual = get_log_mean_density(planet, altitude, density,
                                                     get_altitude_change(path, &motion, trial)) -
                                guess;
        if (fabs(residual) < 1e-5) {
            break;
        }
        opposite.residual /= 2;
        opposite = residual * last.residual < 0 ? last : opposite;
        last = (root_sample){guess, residual};
        guess += opposite.residual == 0
                     ? residual
                     : residual * (opposite.guess - guess) / (residual - opposite.residual);
    }
    return initial_density * exp(guess);
}

/* Adds the difference between the profile's wind along the point's ejection and that at its start.
 * The ejection slows at `drag`, in 1/s. Between two levels the integral has a closed form. */
static void add_wind_shear(const point_path *path, double drag, ew_trail_motion *motion) {
    const ew_air_field *field = path->field;
    const double climb_rate = get_climb_rate(path->point, field);
    const double start = ew_air_field_get_altitude(field, path->point->position);
    const double end_reach = ew_integrate_decay(drag, path->age);
    const ew_vec3 start_wind = ew_air_field_get_profile_wind(field, start);
    double time = 0;
    double reach = 0; /* The height gained by `time`, over `climb_rate`. */
    for (uint32_t i = 0; i <= field->level_count && climb_rate != 0 && time < path->age; i++) {
        const uint32_t level = climb_rate > 0 ? i : field->level_count - 1 - i;
        const double next_reach = i < field->level_count
                                      ? (field->levels[level].altitude - start) / climb_rate
                                      : end_reach;
        double next_time = path->age;
        if (next_reach < end_reach) {
            next_time = next_reach > reach ? -log1p(-drag * next_reach) / drag : time;
        }
        if (next_time > time) {
            const double duration = next_time - time;
            const double mean_reach =
                drag * next_time < 1e-4
                    ? (time + next_time) / 2
                    : (1 - (ew_min(next_reach, end_reach) - reach) / duration) / drag;
            const ew_vec3 wind =
                ew_air_field_get_profile_wind(field, start + climb_rate * mean_reach);
            motion->position =
                ew_vec3_mul_add(motion->position, ew_vec3_sub(wind, start_wind), duration);
            time = next_time;
            reach = next_reach;
        }
    }
}

bool ew_trail_point_changes_air(const ew_trail_point *point, const ew_trail_advection *advection,
                                const ew_air_field *field, double life) {
    if (point->has_body_air || ew_air_field_is_uniform(field)) {
        return false;
    }
    const double height =
        fabs(get_climb_rate(point, field)) *
        ew_integrate_decay(advection->drag * ew_decode_density(point->strength_and_density), life);
    return height > (field->level_count > 0 ? 0 : MIN_ALTITUDE_CHANGE);
}

static ew_trail_motion get_path_motion(const point_path *path) {
    const ew_trail_point *point = path->point;
    const bool is_ejected = !ew_vec3_equal(ew_from_vec3f(point->ejection_velocity), (ew_vec3){});
    if (!is_ejected && point->inherited_fraction == 0) {
        return get_uniform_motion(path, 0);
    }
    const double drag = path->advection->drag;
    const double initial_density = ew_decode_density(point->strength_and_density);
    double density = initial_density;
    ew_trail_motion motion = get_uniform_motion(path, density);
    if (point->has_planet_density && path->field->planet.radius > 0 &&
        fabs(get_altitude_change(path, &motion, density)) > MIN_ALTITUDE_CHANGE) {
        density = find_mean_density(path, initial_density);
        motion = get_uniform_motion(path, density);
        motion.ejection_factor = ew_integrate_decay(drag * density, path->age) /
                                 ew_integrate_decay(drag * initial_density, path->age);
    }
    if (is_ejected && !point->has_body_air && path->field->level_count > 0) {
        add_wind_shear(path, ew_max(drag * density, 1e-12), &motion);
    }
    return motion;
}

ew_trail_motion ew_trail_point_advect(const ew_trail_point *point,
                                      const ew_trail_advection *advection,
                                      const ew_environment *environment, ew_ticks time) {
    return get_path_motion(&(point_path){point, advection, environment, &environment->air_field,
                                         ew_ticks_to_seconds(time - point->time)});
}

void ew_trail_point_update_wind(ew_trail_point *point, const ew_trail_advection *previous,
                                const ew_air_field *previous_field,
                                const ew_environment *environment, ew_ticks time) {
    if (point->has_body_air) {
        return;
    }
    const ew_air_field *field = &environment->air_field;
    const ew_trail_advection next = ew_trail_get_advection(field, previous->drag);
    const ew_vec3 position =
        get_path_motion(&(point_path){point, previous, environment, previous_field,
                                      ew_ticks_to_seconds(time - point->time)})
            .position;
    const ew_vec3f profile_wind = ew_to_vec3f(
        ew_air_field_get_profile_wind(field, ew_air_field_get_altitude(field, position)));
    const ew_vec3 change =
        ew_vec3_sub(ew_from_vec3f(profile_wind), ew_from_vec3f(point->profile_wind));
    point->profile_wind = profile_wind;
    point->wind = ew_to_vec3f(ew_vec3_add(ew_from_vec3f(point->wind), change));
    point->velocity = ew_to_vec3f(ew_vec3_sub(ew_from_vec3f(point->velocity), change));
    /* Spin and gravity depend slightly on the position at age 0, so the correction is iterated. */
    for (int i = 0; i < 3; i++) {
        const ew_vec3 moved = ew_trail_point_advect(point, &next, environment, time).position;
        point->position = ew_vec3_add(point->position, ew_vec3_sub(position, moved));
    }
}
