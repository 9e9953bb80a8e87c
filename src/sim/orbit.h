/* Interpolates the path of a body in free fall. Under time warp its samples can be a large part of
 * an orbit apart, and a cubic through them would accelerate differently from its particles. */
#ifndef EW_SIM_ORBIT_H
#define EW_SIM_ORBIT_H

#include "sim/environment.h"

/* Replaces the position and velocity of `pose` with those on the Kepler orbit, if the samples
 * around `time` are far apart and one orbit of the central gravity joins them. */
void ew_follow_orbit(const ew_environment *environment, const ew_timeline *samples, ew_ticks time,
                     ew_pose *pose);

#endif
