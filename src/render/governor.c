#include "core/error.h"
#include "core/math.h"

#include <emberwake/governor.h>

enum {
    /* After a change, this many frames may still have the previous quality, or be creating
     * pipelines. */
    WARM_UP_FRAMES = 6,
    MIN_HEADROOM_FRAMES = 120,
    MAX_HEADROOM_FRAMES = 64 * MIN_HEADROOM_FRAMES,
};

/* The quality is raised only if the predicted cost is within this fraction of the budget. */
static constexpr double MAX_BUDGET_FRACTION = 0.8;
/* The predicted cost of the next quality relative to the current one, until it has been measured.
 */
static constexpr double DEFAULT_COST_RATIO = 2;

ew_governor ew_governor_default(double budget) {
    return (ew_governor){.budget = budget,
                         .least = EW_QUALITY_MINIMUM,
                         .most = EW_QUALITY_FULL,
                         .quality = EW_QUALITY_BALANCED,
                         .previous_quality = EW_QUALITY_BALANCED,
                         .min_headroom_frames = MIN_HEADROOM_FRAMES,
                         .cost_ratios = {DEFAULT_COST_RATIO, DEFAULT_COST_RATIO, DEFAULT_COST_RATIO,
                                         DEFAULT_COST_RATIO}};
}

static double compute_median(const double *values) {
    for (size_t i = 0;; i++) {
        size_t lower_count = 0;
        size_t higher_count = 0;
        for (size_t j = 0; j < EW_GOVERNOR_WINDOW; j++) {
            lower_count += values[j] < values[i];
            higher_count += values[j] > values[i];
        }
        if (lower_count <= EW_GOVERNOR_WINDOW / 2 && higher_count <= EW_GOVERNOR_WINDOW / 2) {
            return values[i];
        }
    }
}

static void set_quality(ew_governor *governor, ew_quality quality, double ms) {
    governor->previous_quality = governor->quality;
    governor->previous_ms = ms;
    governor->quality = quality;
    governor->frame_count = governor->headroom_frame_count = 0;
}

/* Compares the costs before and after the last change. The ratio is clamped, because the scene may
 * have changed too. */
static void update_cost_ratio(ew_governor *governor, double ms) {
    if (governor->previous_ms > 0 && ms > 0) {
        const bool was_raised = governor->quality > governor->previous_quality;
        governor->cost_ratios[was_raised ? governor->previous_quality : governor->quality] =
            ew_clamp(was_raised ? ms / governor->previous_ms : governor->previous_ms / ms, 1, 16);
    }
    governor->previous_ms = 0;
}

/* Each raise that has to be reverted quadruples the delay before the next. */
static void adjust_quality(ew_governor *governor, double ms) {
    const ew_quality quality = governor->quality;
    update_cost_ratio(governor, ms);
    /* A measurement that is minutes old may be of another scene, so it expires. */
    if (governor->frame_count == 2 * MAX_HEADROOM_FRAMES && quality < governor->most) {
        governor->min_headroom_frames = MIN_HEADROOM_FRAMES;
        governor->cost_ratios[quality] = DEFAULT_COST_RATIO;
    }
    if (ms > governor->budget && quality > governor->least) {
        governor->min_headroom_frames *= governor->previous_quality < quality &&
                                                 governor->min_headroom_frames < MAX_HEADROOM_FRAMES
                                             ? 4
                                             : 1;
        set_quality(governor, quality - 1, ms);
        return;
    }
    const bool has_headroom =
        quality < governor->most &&
        ms * governor->cost_ratios[quality] < MAX_BUDGET_FRACTION * governor->budget;
    governor->headroom_frame_count = has_headroom ? governor->headroom_frame_count + 1 : 0;
    if (governor->headroom_frame_count >= governor->min_headroom_frames) {
        set_quality(governor, quality + 1, ms);
    }
}

ew_result ew_governor_update(ew_governor *governor, double ms, ew_error *error) {
    if (!governor || !(governor->budget > 0 && governor->budget < HUGE_VAL)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "the governor needs a finite budget above 0 ms");
    }
    if (!(ms >= 0 && ms < HUGE_VAL)) {
        return EW_FAIL(error, EW_ERROR_INVALID, "ms is %g; it must be finite, and at least 0", ms);
    }
    if (governor->least > governor->most || (unsigned)governor->most > EW_QUALITY_REFERENCE) {
        return EW_FAIL(error, EW_ERROR_INVALID, "least and most must be qualities, in that order");
    }
    const ew_quality allowed =
        (ew_quality)ew_clamp(governor->quality, governor->least, governor->most);
    if (allowed != governor->quality) {
        set_quality(governor, allowed, 0);
    }
    governor->recent_ms[governor->frame_count++ % EW_GOVERNOR_WINDOW] = ms;
    if (governor->frame_count >= WARM_UP_FRAMES + EW_GOVERNOR_WINDOW) {
        adjust_quality(governor, compute_median(governor->recent_ms));
    }
    return EW_OK;
}
