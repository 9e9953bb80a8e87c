/* The governor chooses the quality that fits a time budget. Quality affects only drawing, so the
 * simulation is the same at any budget.
 *
 * Threads: use each governor from one thread at a time. */
#ifndef EMBERWAKE_GOVERNOR_H
#define EMBERWAKE_GOVERNOR_H

#include <emberwake/frame.h>

#define EW_GOVERNOR_WINDOW 9

typedef struct ew_governor {
    /* The host may change these at any time. */
    double budget;          /* ms */
    ew_quality least, most; /* default EW_QUALITY_MINIMUM and EW_QUALITY_FULL */

    ew_quality quality; /* the output: the quality to draw with */

    /* The remaining members are private. */
    double recent_ms[EW_GOVERNOR_WINDOW];
    uint32_t frame_count;          /* at this quality */
    uint32_t headroom_frame_count; /* consecutive frames with headroom for the next level */
    uint32_t min_headroom_frames;  /* the number of those that raises the quality */
    ew_quality previous_quality;   /* the previous quality, and its frame time */
    double previous_ms;
    double cost_ratios[EW_QUALITY_REFERENCE]; /* the cost of the next level over that of each */
} ew_governor;

/* Returns a governor for `budget` ms, which starts at EW_QUALITY_BALANCED. */
EW_API ew_governor ew_governor_default(double budget);

/* Updates `governor->quality` from one frame's cost `ms`, such as ew_timings.ms, which may be up to
 * four frames late. Returns EW_ERROR_INVALID if `ms` is negative or not finite, if the budget is
 * not positive, or if the range of qualities is invalid. */
EW_API ew_result ew_governor_update(ew_governor *governor, double ms, ew_error *error);

#endif
