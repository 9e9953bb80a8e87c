/* The fixed-step clock. Its state is the public struct ew_clock. */
#ifndef EW_SIM_CLOCK_H
#define EW_SIM_CLOCK_H

#include <emberwake/world.h>

ew_result ew_time_check(ew_ticks time, ew_error *error);

/* Like ew_time_check, but also fails if `time` is before `stepped_time`. */
ew_result ew_time_check_unstepped(ew_ticks time, ew_ticks stepped_time, ew_error *error);

/* Adds the elapsed time to `clock->debt`, which is the time that is not yet simulated. */
ew_result ew_clock_set_time(ew_clock *clock, ew_ticks time, ew_error *error);
/* Precondition: `time` is a step boundary from the stepped time to the clock's time. */
void ew_clock_step_to(ew_clock *clock, ew_ticks time);
void ew_clock_drop_debt(ew_clock *clock);

/* Returns the end of the last simulated step. Inputs from this time on are still needed. */
static inline ew_ticks ew_clock_get_stepped_time(const ew_clock *clock) {
    return clock->time - clock->debt;
}

/* Returns the last step boundary at or before the clock's time. */
static inline ew_ticks ew_clock_get_last_boundary(const ew_clock *clock) {
    return clock->time - clock->debt % clock->step;
}

/* Returns the end of a coarse step from `from` toward `to`, which are boundaries of fixed steps. It
 * covers a third of the interval, so the count of such steps is logarithmic in the interval, and
 * the most recent history has the finest resolution. */
static inline ew_ticks ew_get_coarse_step_end(ew_ticks from, ew_ticks to, ew_ticks step) {
    const ew_ticks remaining_count = (to - from) / step;
    return remaining_count <= 2 ? to : from + (remaining_count / 3 + 1) * step;
}

/* Steps begin at `start` plus any positive or negative multiple of `step`. */
typedef struct ew_step_grid {
    ew_ticks start, step;
} ew_step_grid;

static inline ew_step_grid ew_clock_get_grid(const ew_clock *clock) {
    return (ew_step_grid){clock->start, clock->step};
}

/* Returns the start of the step that contains `time`. */
static inline ew_ticks ew_get_step_start(ew_step_grid grid, ew_ticks time) {
    return time - ((time - grid.start) % grid.step + grid.step) % grid.step;
}

#endif
