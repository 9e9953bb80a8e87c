#include "render/quality.h"

#include "render/volume/binning.h"

const char *const ew_quality_choices[] = {"minimum", "budgeted",  "balanced",
                                          "full",    "reference", nullptr};
const char *const ew_blend_choices[] = {"add", "alpha", nullptr};

const char *const *ew_quality_names(void) {
    return ew_quality_choices;
}

ew_quality_settings ew_get_quality_settings(double level) {
    static const ew_quality_settings levels[] = {
        [EW_QUALITY_MINIMUM] = {0.4, 0.6, EW_MIN_SAMPLES_PER_AXIS, 1, 4, 400, 8},
        [EW_QUALITY_BUDGETED] = {0.65, 0.25, EW_MIN_SAMPLES_PER_AXIS, 1, 2, 400, 32},
        [EW_QUALITY_BALANCED] = {1, 0.08, EW_MIN_SAMPLES_PER_AXIS, 1, 1, 400, 64},
        [EW_QUALITY_FULL] = {1.8, 0.03, 8, 4, 0.5, 9, 64},
        [EW_QUALITY_REFERENCE] = {6, 0, EW_TILE_SIZE, 32, 1e-6, 0, 64},
    };
    const ew_quality_settings *lower = &levels[(size_t)level];
    ew_quality_settings settings = levels[(size_t)ceil(level)];
    const double deficit = ceil(level) - level;
    settings.step_factor += (lower->step_factor - settings.step_factor) * deficit;
    settings.tolerance += (lower->tolerance - settings.tolerance) * deficit;
    settings.sample_spacing_factor +=
        (lower->sample_spacing_factor - settings.sample_spacing_factor) * deficit;
    return settings;
}

double ew_get_distant_gain(double radius_in_pixels, double max_gain) {
    return ew_clamp(pow(10 / radius_in_pixels, 1.4), 1, max_gain);
}
