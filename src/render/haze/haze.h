/* Heat haze refracts the host's image through hot gas. It is drawn before any effect. */
#ifndef EW_RENDER_HAZE_HAZE_H
#define EW_RENDER_HAZE_HAZE_H

#include "render/composite/resolve.h"
#include "render/haze/haze_source.h"

/* A haze source in view space. */
#define EW_HAZE_INSTANCE(F, S)                               \
    F(S, vec3f, start)                                       \
    F(S, f32, length)                                        \
    F(S, vec3f, axis)                                        \
    F(S, f32, deflection) /* In radians. */                  \
    F(S, vec3f, tangent)                                     \
    F(S, f32, start_radius)                                  \
    F(S, vec3f, noise_offset) /* In periods of the noise. */ \
    F(S, f32, radius_slope)
EW_SHARED_STRUCT(ew_haze_instance, EW_HAZE_INSTANCE);

/* Set the allocator of `bins`, and zero the rest. */
typedef struct ew_haze_pass {
    ew_volume_bins bins;
    EW_ARRAY(ew_haze_instance) instances; /* Visible in the current view. */
    WGPUComputePipeline refract;
    WGPURenderPipeline resolve;
} ew_haze_pass;

/* Lists the sources that would displace a pixel visibly. */
ew_result ew_haze_cull(ew_haze_pass *haze, const ew_view_context *context,
                       const ew_haze_source_list *sources, ew_error *error);
ew_result ew_haze_prepare(ew_haze_pass *haze, const ew_view_context *context, ew_error *error);

/* Uses the tile color texture of `shading` as scratch. */
void ew_haze_record(const ew_haze_pass *haze, ew_pass_encoder *encoder,
                    const ew_tile_shading_pass *shading);
void ew_haze_free(ew_haze_pass *haze);

#endif
