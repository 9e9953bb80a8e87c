#include "render/fog/fog.h"

#include "core/fields.h"
#include "library_sources.h"
#include "render/bindings.h"

static const ew_field volume_fields[] = {
    {EW_NUMBER(ew_view, fog_volume.near_depth), "", 0, 1e18},
    {EW_NUMBER(ew_view, fog_volume.far_depth), "", 0, 1e18},
    {EW_NUMBER(ew_view, fog_volume.exponent), "", 0, 16},
};

static ew_result check_volume(const ew_view *view, ew_error *error) {
    const ew_fog_volume *volume = &view->fog_volume;
    if (wgpuTextureGetDimension(volume->texture) != WGPUTextureDimension_3D ||
        !(wgpuTextureGetUsage(volume->texture) & WGPUTextureUsage_TextureBinding) ||
        !ew_texture_has_alpha(volume->texture)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "view.fog_volume.texture must be 3D, with TextureBinding usage and a "
                       "filterable RGBA format");
    }
    EW_TRY(ew_fields_check(EW_FIELD_TABLE("view", volume_fields), view, error));
    if (volume->far_depth <= volume->near_depth || volume->exponent + volume->near_depth == 0) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "view.fog_volume spans %g to %g; far_depth must exceed near_depth, which "
                       "must be positive if exponent is 0",
                       volume->near_depth, volume->far_depth);
    }
    return EW_OK;
}

ew_result ew_view_check_fog(const ew_view *view, ew_error *error) {
    EW_TRY(ew_fog_check(&view->fog, error));
    return view->fog_volume.texture ? check_volume(view, error) : EW_OK;
}

uint32_t ew_get_fog_features(const ew_view *view) {
    return (view->fog.density > 0 || view->aerial_perspective ? EW_SHADER_FOG : 0) |
           (view->fog_volume.texture ? EW_SHADER_FOG_VOLUME : 0);
}

void ew_write_fog_volume_uniforms(const ew_view_context *context, ew_view_uniforms *uniforms) {
    if (!(context->shader_features & EW_SHADER_FOG_VOLUME)) {
        return;
    }
    const ew_fog_volume *volume = &context->view->fog_volume;
    const double first_w = 0.5 / wgpuTextureGetDepthOrArrayLayers(volume->texture);
    const double first_depth =
        volume->exponent == 0
            ? volume->near_depth * pow(volume->far_depth / volume->near_depth, first_w)
            : ew_mix(volume->near_depth, volume->far_depth, pow(first_w, volume->exponent));
    uniforms->fog_volume_range = ew_to_vec4f(
        (ew_vec3){volume->near_depth, volume->far_depth, volume->exponent}, first_depth + 1e-9);
}

ew_bindings ew_create_fog_bindings(const ew_view_context *context) {
    if (!(context->shader_features & EW_SHADER_FOG_VOLUME)) {
        return (ew_bindings){};
    }
    return (ew_bindings){
        {EW_BIND_VIEW(EW_FOG_VOLUME_BINDING,
                      wgpuTextureCreateView(context->view->fog_volume.texture, nullptr)),
         EW_BIND_SAMPLER(EW_FOG_SAMPLER_BINDING, context->gpu->clamp_sampler)}};
}
