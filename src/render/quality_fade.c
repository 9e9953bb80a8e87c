#include "render/quality_fade.h"

#include "core/math.h"

/* In seconds of the world's time. At a high frame rate, EW_MAX_FADE_FRAMES ends a fade sooner. */
static constexpr double FADE_DURATION = 0.25;

static double get_level(const ew_quality_fade *fade) {
    return fade->progress < 1 ? ew_mix(fade->start_level, fade->quality, fade->progress)
                              : fade->quality;
}

static ew_quality_fade *find_fade(ew_quality_fades *fades, ew_extent size, uint32_t kind) {
    for (size_t i = 0; i < EW_FADED_VIEW_COUNT; i++) {
        ew_quality_fade *fade = &fades->views[i];
        if (fade->size.width == size.width && fade->size.height == size.height &&
            fade->kind == kind) {
            return fade;
        }
    }
    return nullptr;
}

double ew_quality_fades_update(ew_quality_fades *fades, ew_extent size, uint32_t kind,
                               ew_quality quality, ew_ticks time) {
    if (quality == EW_QUALITY_REFERENCE) {
        return quality;
    }
    ew_quality_fade *fade = find_fade(fades, size, kind);
    if (!fade || time < fade->time) {
        fade = fade ? fade : &fades->views[fades->next_index++ % EW_FADED_VIEW_COUNT];
        *fade = (ew_quality_fade){size, kind, time, quality, .progress = 1};
    } else if (time > fade->time) {
        if (quality != fade->quality) {
            *fade = (ew_quality_fade){size, kind, fade->time, quality, get_level(fade)};
        }
        fade->progress += ew_max(ew_ticks_to_seconds(time - fade->time) / FADE_DURATION,
                                 1.0 / EW_MAX_FADE_FRAMES + 1e-9);
        fade->time = time;
    }
    return quality == fade->quality ? get_level(fade) : quality;
}
