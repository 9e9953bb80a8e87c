#include "host/statistics.h"

#include "core/math.h"

#include <stdlib.h>

static int compare_doubles(const void *first, const void *second) {
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

double host_compute_percentile(double *values, size_t count, double percent) {
    qsort(values, count, sizeof *values, compare_doubles);
    const double rank = (double)(count - 1) * percent / 100;
    return ew_mix(values[(size_t)floor(rank)], values[(size_t)ceil(rank)], ew_fract(rank));
}
