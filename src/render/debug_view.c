#include "render/debug_view.h"

#include "core/memory.h"

const char *const ew_debug_view_choices[] = {
    "none", "flame",     "shock",    "iterations", "overdraw", "shell",
    "wake", "flow",      "age",      "velocity",   "index",    "soft_depth",
    "hdr",  "luminance", "emissive", "bloom",      "no_bloom", nullptr};

/* clang-format off */
static const ew_debug_legend legends[] = {
    [EW_DEBUG_NONE] = {"The final image"},
    [EW_DEBUG_FLAME] = {"Plumes and plasma without their shocks"},
    [EW_DEBUG_SHOCK] = {"The shocks of plumes and plasma, without their flame"},
    [EW_DEBUG_ITERATIONS] = {"Samples along each ray", 1, 256, true, .content = EW_CONTENT_COUNT},
    [EW_DEBUG_OVERDRAW] = {"Particles and volumes over each pixel", 1, 256, true, .content = EW_CONTENT_COUNT},
    [EW_DEBUG_SHELL] = {"Red: shock layer. Green: streamers. Blue: bow shock and vapor", .content = EW_CONTENT_CHANNELS},
    [EW_DEBUG_WAKE] = {"Red: core. Green: haze. Blue: lobes", .content = EW_CONTENT_CHANNELS},
    [EW_DEBUG_FLOW] = {"Green: the flow, from the nose. Magenta: the support point", .content = EW_CONTENT_CHANNELS},
    [EW_DEBUG_AGE] = {"Age, as a fraction of life", 0, 1, .content = EW_CONTENT_MEASURE},
    [EW_DEBUG_VELOCITY] = {"Speed relative to the camera, m/s", 0.1, 1000, true, .content = EW_CONTENT_MEASURE},
    [EW_DEBUG_INDEX] = {"Index among the particles spawned together, modulo 256", 0, 256, .content = EW_CONTENT_MEASURE},
    [EW_DEBUG_SOFT_DEPTH] = {"Soft-particle fade against nearby surfaces", 0, 1, .content = EW_CONTENT_MEASURE},
    [EW_DEBUG_HDR] = {"Scene light with no exposure, bloom or tone map, clipped at 1"},
    [EW_DEBUG_LUMINANCE] = {"Luminance, where 1 is a sunlit white surface", 0.01, 100, true, .content = EW_CONTENT_LIGHT},
    [EW_DEBUG_EMISSIVE] = {"Emitted light only"},
    [EW_DEBUG_BLOOM] = {"Bloom alone"},
    [EW_DEBUG_NO_BLOOM] = {"The image without bloom"},
};
/* clang-format on */

const char *const *ew_debug_view_names(void) {
    return ew_debug_view_choices;
}

const ew_debug_legend *ew_debug_view_legend(ew_debug_view view) {
    return (size_t)view < EW_COUNT(legends) ? &legends[view] : nullptr;
}
