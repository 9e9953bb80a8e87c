/* Blackbody color. Temperatures are in kelvin, and must be at least 300. */
#ifndef EW_MODELS_BLACKBODY_H
#define EW_MODELS_BLACKBODY_H

#include <emberwake/base.h>

/* Returns the CIE 1931 tristimulus values of Planck's law; Y is in cd/m2. */
ew_vec3 ew_blackbody_xyz(double temperature);

/* Returns linear Rec. 709, clipped to the gamut and scaled so that the largest component is 1. */
ew_vec3 ew_blackbody_color(double temperature);

#endif
