#ifndef HOST_STATISTICS_H
#define HOST_STATISTICS_H

#include <stddef.h>

/* Sorts `values` in place and returns the percentile, interpolated between the two nearest ranks.
 * Precondition: `count` >= 1. */
double host_compute_percentile(double *values, size_t count, double percent);

#endif
