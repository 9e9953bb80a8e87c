/* The library's version, and the check that a caller was compiled against its struct layouts.
 *
 * The create calls are inline functions that pass the caller's ew_abi to the library. A binding in
 * another language calls the _for_abi functions, with the sizes of its own copies of the structs.
 */
#ifndef EMBERWAKE_VERSION_H
#define EMBERWAKE_VERSION_H

#include <emberwake/air.h>
#include <emberwake/assets.h>
#include <emberwake/atmosphere.h>
#include <emberwake/base.h>
#include <emberwake/body.h>
#include <emberwake/collider.h>
#include <emberwake/counters.h>
#include <emberwake/debug.h>
#include <emberwake/effect.h>
#include <emberwake/environment.h>
#include <emberwake/exchange.h>
#include <emberwake/fields.h>
#include <emberwake/forcing.h>
#include <emberwake/frame.h>
#include <emberwake/governor.h>
#include <emberwake/hooks.h>
#include <emberwake/medium.h>
#include <emberwake/particles.h>
#include <emberwake/planet.h>
#include <emberwake/plume.h>
#include <emberwake/post.h>
#include <emberwake/reentry.h>
#include <emberwake/renderer.h>
#include <emberwake/timer.h>
#include <emberwake/trail.h>
#include <emberwake/world.h>

typedef struct ew_version {
    uint32_t major, minor, patch;
} ew_version;

/* Returns the version of the library that is linked, which may differ from EW_VERSION. */
EW_API ew_version ew_get_version(void);

/* Rises with every change to the layout or meaning of a public struct or enum. */
#define EW_ABI_VERSION 4

/* Every struct of the core library that a caller may allocate or read. */
/* clang-format off */
#define EW_ABI_STRUCTS(X) \
    X(ew_account) X(ew_air) X(ew_allocator) X(ew_amounts) X(ew_asset) X(ew_asset_field) \
    X(ew_blast) X(ew_body) X(ew_camera) X(ew_clock) X(ew_collider) X(ew_collider_desc) \
    X(ew_collider_report) X(ew_counters) X(ew_coupling_desc) X(ew_curve) X(ew_debug_legend) \
    X(ew_effect) X(ew_effect_desc) X(ew_effect_layers) X(ew_effect_report) X(ew_effect_type) \
    X(ew_emitter) X(ew_emitter_desc) X(ew_emitter_report) X(ew_envelope) X(ew_error) X(ew_event) \
    X(ew_exchange) X(ew_field) X(ew_field_table) X(ew_forcing) X(ew_frame) X(ew_frame_record) \
    X(ew_governor) X(ew_gradient) X(ew_gravity) X(ew_heightfield_desc) X(ew_hit) \
    X(ew_hook_input) X(ew_hooks_desc) X(ew_hull) X(ew_image_desc) X(ew_layer_desc) X(ew_ledger) \
    X(ew_light) X(ew_lighting) X(ew_log) X(ew_log_depth) X(ew_mesh_desc) X(ew_part) \
    X(ew_particle) X(ew_plume) X(ew_plume_desc) X(ew_plume_report) X(ew_pose) X(ew_post_desc) \
    X(ew_post_settings) X(ew_quat) X(ew_range) X(ew_reaction) X(ew_reentry) X(ew_reentry_desc) \
    X(ew_reentry_report) X(ew_renderer_desc) X(ew_support) X(ew_support_query) X(ew_surface) \
    X(ew_surface_desc) X(ew_timer_desc) X(ew_timing) X(ew_timings) X(ew_trail) X(ew_trail_desc) \
    X(ew_trail_report) X(ew_vec3) X(ew_view) X(ew_view_record) X(ew_viewport) X(ew_wind) \
    X(ew_world_desc) X(ew_fog) X(ew_fog_volume) X(ew_shadow_map) X(ew_sky) X(ew_subresource) \
    X(ew_transparency) X(ew_planet) X(ew_wind_level) X(ew_wind_profile) \
    X(ew_medium) X(ew_medium_desc)
/* clang-format on */

typedef struct ew_abi {
    uint32_t version; /* EW_ABI_VERSION */
    uint32_t struct_count;
    const uint16_t *struct_sizes; /* In the order of EW_ABI_STRUCTS. */
} ew_abi;

#define EW_ABI_SIZE(type) sizeof(type),

/* Returns the layouts that the including file sees. */
static inline const ew_abi *ew_get_header_abi(void) {
    static const uint16_t sizes[] = {EW_ABI_STRUCTS(EW_ABI_SIZE)};
    static const ew_abi abi = {EW_ABI_VERSION, sizeof sizes / sizeof *sizes, sizes};
    return &abi;
}

/* Returns EW_ERROR_INVALID, naming the first difference, unless `abi` is the library's. */
EW_API ew_result ew_abi_check(const ew_abi *abi, ew_error *error);

EW_API ew_result ew_world_create_for_abi(const ew_abi *abi, const ew_world_desc *desc,
                                         ew_world **world, ew_error *error);
EW_API ew_result ew_renderer_create_for_abi(const ew_abi *abi, const ew_renderer_desc *desc,
                                            ew_renderer **renderer, ew_error *error);
EW_API ew_result ew_post_create_for_abi(const ew_abi *abi, const ew_post_desc *desc, ew_post **post,
                                        ew_error *error);
EW_API ew_result ew_timer_create_for_abi(const ew_abi *abi, const ew_timer_desc *desc,
                                         ew_timer **timer, ew_error *error);

static inline ew_result ew_world_create(const ew_world_desc *desc, ew_world **world,
                                        ew_error *error) {
    return ew_world_create_for_abi(ew_get_header_abi(), desc, world, error);
}

static inline ew_result ew_renderer_create(const ew_renderer_desc *desc, ew_renderer **renderer,
                                           ew_error *error) {
    return ew_renderer_create_for_abi(ew_get_header_abi(), desc, renderer, error);
}

static inline ew_result ew_post_create(const ew_post_desc *desc, ew_post **post, ew_error *error) {
    return ew_post_create_for_abi(ew_get_header_abi(), desc, post, error);
}

static inline ew_result ew_timer_create(const ew_timer_desc *desc, ew_timer **timer,
                                        ew_error *error) {
    return ew_timer_create_for_abi(ew_get_header_abi(), desc, timer, error);
}

#endif
