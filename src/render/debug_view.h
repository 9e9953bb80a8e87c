/* Which effects each debug view draws. */
#ifndef EW_RENDER_DEBUG_VIEW_H
#define EW_RENDER_DEBUG_VIEW_H

#include <emberwake/debug.h>

extern const char *const ew_debug_view_choices[EW_DEBUG_NO_BLOOM + 2];

static inline bool ew_debug_shows_radiance(ew_debug_view view) {
    return ew_debug_view_legend(view)->content == EW_CONTENT_LIGHT;
}

/* Returns true if particles are drawn as discs whose color encodes a value. */
static inline bool ew_debug_measures_particles(ew_debug_view view) {
    return view == EW_DEBUG_OVERDRAW || ew_debug_view_legend(view)->content == EW_CONTENT_MEASURE;
}

static inline bool ew_debug_shows_plumes(ew_debug_view view) {
    return ew_debug_shows_radiance(view) || ew_debug_view_legend(view)->content == EW_CONTENT_COUNT;
}

static inline bool ew_debug_shows_plasma(ew_debug_view view) {
    return ew_debug_view_legend(view)->content != EW_CONTENT_MEASURE;
}

#endif
