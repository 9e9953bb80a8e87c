/* Debug views. Set the same one in ew_view and in ew_post_settings. Both calls are safe on any
 * thread. */
#ifndef EMBERWAKE_DEBUG_H
#define EMBERWAKE_DEBUG_H

#include <emberwake/base.h>

typedef enum ew_debug_view {
    EW_DEBUG_NONE,
    EW_DEBUG_FLAME,
    EW_DEBUG_SHOCK,
    EW_DEBUG_ITERATIONS,
    EW_DEBUG_OVERDRAW,
    EW_DEBUG_SHELL,
    EW_DEBUG_WAKE,
    EW_DEBUG_FLOW,
    EW_DEBUG_AGE,
    EW_DEBUG_VELOCITY,
    EW_DEBUG_INDEX,
    EW_DEBUG_SOFT_DEPTH,
    EW_DEBUG_HDR,
    EW_DEBUG_LUMINANCE,
    EW_DEBUG_EMISSIVE,
    EW_DEBUG_BLOOM,
    EW_DEBUG_NO_BLOOM,
} ew_debug_view;

/* What a debug view writes to the host's color target. For all but EW_CONTENT_LIGHT, clear that
 * target to black before drawing. */
typedef enum ew_debug_content {
    EW_CONTENT_LIGHT,
    EW_CONTENT_COUNT,    /* a number, in red */
    EW_CONTENT_MEASURE,  /* a number times the coverage in red, and the coverage in green */
    EW_CONTENT_CHANNELS, /* three fields */
} ew_debug_content;

typedef struct ew_debug_legend {
    const char *help;

    /* The range of the false-color scale, which the post-processor draws along the bottom. Both are
     * 0 if the color does not encode a number. */
    double least, most;
    bool logarithmic;
    ew_debug_content content;
} ew_debug_legend;

/* Returns the names in the order of the enum. The list ends with NULL. */
EW_API const char *const *ew_debug_view_names(void);
/* Returns NULL if `view` is out of range. */
EW_API const ew_debug_legend *ew_debug_view_legend(ew_debug_view view);

#endif
