#include "render/volume/volume_dispatch.h"

#include "assets/noise_texture.h"

#include <stdio.h>
#include <string.h>

uint32_t ew_get_first_volume_binding(const ew_effect_renderer *const *types, uint32_t index) {
    uint32_t binding = EW_NOISE_BINDING_COUNT;
    for (uint32_t i = 0; i < index; i++) {
        binding += types[i]->volumes.binding_count;
    }
    return binding;
}

/* For plumes and re-entries, which are types 0 and 3, the text amounts to:
 *
 *     fn trace_volume(index: u32, ray: Ray) -> RaySegment {
 *         if index >= first_volume(3) { return trace_reentry(index - first_volume(3), ray); }
 *         return trace_plume(index, ray);
 *     }
 *     const reentry_first_binding = 4;
 *     const plume_first_binding = 2;
 */
void ew_volume_dispatch_update(ew_volume_dispatch *dispatch, const ew_effect_renderer *const *types,
                               uint32_t type_mask) {
    if (dispatch->shader.key == type_mask) {
        return;
    }
    char *text = dispatch->text;
    char constants[sizeof dispatch->text / 2] = "";
    size_t import_count = 0;
    snprintf(text, sizeof dispatch->text, "fn trace_volume(index:u32,ray:Ray)->RaySegment{");
    for (uint32_t i = EW_MAX_EFFECT_TYPES; i-- > 0;) {
        if (!(type_mask >> i & 1)) {
            continue;
        }
        const char *name = types[i]->volumes.name;
        const bool is_first_type = (type_mask & ((1U << i) - 1)) == 0;

        if (is_first_type) {
            snprintf(text + strlen(text), sizeof dispatch->text - strlen(text),
                     "return trace_%s(index,ray);", name);
        } else {
            snprintf(
                text + strlen(text), sizeof dispatch->text - strlen(text),
                "if index>=get_first_volume(%u){return trace_%s(index-get_first_volume(%u),ray);}",
                i, name, i);
        }
        snprintf(constants + strlen(constants), sizeof constants - strlen(constants),
                 "const %s_first_binding=%uu;", name, ew_get_first_volume_binding(types, i));
        dispatch->imports[import_count++] = (ew_shader_import){types[i]->volumes.source};
    }
    snprintf(text + strlen(text), sizeof dispatch->text - strlen(text), "}%s\n", constants);
    dispatch->imports[import_count] = (ew_shader_import){};
    dispatch->source = (ew_shader_source){"trace_volume", text, dispatch->imports};
    dispatch->shader = (ew_volume_shader){&dispatch->source, type_mask};
}
