#include "sim/clock.h"

#include "core/error.h"

#include <math.h>

ew_ticks ew_ticks_from_seconds(double seconds) {
    if (!(seconds >= 0 && seconds <= EW_MAX_SECONDS)) {
        return -1;
    }
    /* The fraction is converted separately, so that whole seconds stay exact beyond 2^53 ticks. */
    const double whole = floor(seconds);
    return (ew_ticks)whole * EW_TICKS_PER_SECOND + llround((seconds - whole) * EW_TICKS_PER_SECOND);
}

double ew_ticks_to_seconds(ew_ticks ticks) {
    return (double)ticks / EW_TICKS_PER_SECOND;
}

ew_result ew_time_check(ew_ticks time, ew_error *error) {
    if (time < 0 || time > (ew_ticks)EW_MAX_SECONDS * EW_TICKS_PER_SECOND) {
        return EW_FAIL(error, EW_ERROR_INVALID, "time is %lld ticks; it must be from 0 to %g s",
                       (long long)time, EW_MAX_SECONDS);
    }
    return EW_OK;
}

ew_result ew_time_check_unstepped(ew_ticks time, ew_ticks stepped_time, ew_error *error) {
    EW_TRY(ew_time_check(time, error));
    return time >= stepped_time
               ? EW_OK
               : EW_FAIL(error, EW_ERROR_INVALID,
                         "time is %.9g s, before the end of the last step at %.9g s",
                         ew_ticks_to_seconds(time), ew_ticks_to_seconds(stepped_time));
}

ew_result ew_clock_set_time(ew_clock *clock, ew_ticks time, ew_error *error) {
    EW_TRY(ew_time_check(time, error));
    if (time < clock->time) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "time is %.9g s, before the clock's %.9g s; use ew_world_seek to go back",
                       ew_ticks_to_seconds(time), ew_ticks_to_seconds(clock->time));
    }
    clock->debt += time - clock->time;
    clock->time = time;
    return EW_OK;
}

void ew_clock_step_to(ew_clock *clock, ew_ticks time) {
    clock->steps += (uint64_t)((time - ew_clock_get_stepped_time(clock)) / clock->step);
    clock->debt = clock->time - time;
}

void ew_clock_drop_debt(ew_clock *clock) {
    const ew_ticks whole_steps = clock->debt - clock->debt % clock->step;
    clock->dropped += whole_steps;
    clock->debt -= whole_steps;
}
