/* Seeded random inputs for property tests. */
#ifndef SUPPORT_RANDOM_INPUT_H
#define SUPPORT_RANDOM_INPUT_H

#include "effects/plume/shape.h"

typedef struct rng {
    uint32_t seed, sample_count;
} rng;

double sample_uniform(rng *random, double min, double max);
/* Samples the log-uniform distribution. Precondition: `min` > 0. */
double sample_log_uniform(rng *random, double min, double max);

/* Samples the range of `field`, and returns each of its limits with probability 0.1. */
double sample_field_value(rng *random, const ew_field *field);

/* Returns a random preset in which about a third of the numeric parameters are replaced by
 * sample_field_value(). */
ew_plume_desc sample_plume_desc(rng *random);
/* Samples an altitude from the ground to orbit, a throttle and an air velocity. */
ew_plume_conditions sample_plume_conditions(rng *random);

/* Returns still air of the standard atmosphere at `altitude` meters. */
ew_plume_conditions make_conditions(double altitude, double throttle);
ew_plume_flow solve_flow(const ew_plume_desc *desc, const ew_plume_conditions *conditions);
ew_plume_shape compute_shape(const ew_plume_desc *desc, const ew_plume_conditions *conditions);

size_t count_plume_presets(void);
ew_plume_desc get_plume_preset(const char *name);

#endif
