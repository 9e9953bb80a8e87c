/* Reads the base color of a glTF material. */
#include "host/import/gltf.h"
#include "host/import/image_decoder.h"
#include "host/import/texture.h"

#include <stdlib.h>
#include <string.h>

enum {
    GLTF_NEAREST = 9728,
    GLTF_CLAMP_TO_EDGE = 33071,
    GLTF_MIRRORED_REPEAT = 33648,
};

typedef struct image_reference {
    gltf_document *document;
    const json_t *image;
    bool is_file;
    char name[HOST_PATH_SIZE];
} image_reference;

static ew_result load_image(void *user, ew_image_desc *image, ew_error *error) {
    const image_reference *reference = user;
    gltf_document *document = reference->document;
    if (reference->is_file) {
        return host_read_texture_file(document->import, reference->name, image);
    }
    const char *uri = json_string_value(json_object_get(reference->image, "uri"));
    host_bytes bytes = {};
    ew_result result =
        uri ? gltf_decode_data_uri(document, uri, &bytes)
            : gltf_read_view(document, json_object_get(reference->image, "bufferView"), &bytes);
    result = result == EW_OK
                 ? host_decode_image(bytes, "", HOST_MAX_SOURCE_TEXTURE_SIZE, image, error)
                 : result;
    free(uri ? bytes.data : nullptr);
    return result;
}

static host_wrap get_wrap(const json_t *sampler, const char *key) {
    switch (gltf_to_size(json_object_get(sampler, key))) {
    case GLTF_CLAMP_TO_EDGE:
        return HOST_WRAP_CLAMP;
    case GLTF_MIRRORED_REPEAT:
        return HOST_WRAP_MIRROR;
    default:
        return HOST_WRAP_REPEAT;
    }
}

/* Points `desc` at the image and the sampler of the texture `index`, through `reference`. */
static ew_result read_texture(const json_t *index, image_reference *reference,
                              host_texture_desc *desc) {
    const gltf_document *document = reference->document;
    const json_t *texture = nullptr;
    const json_t *sampler = nullptr;
    EW_TRY(gltf_get_object(document, "textures", index, &texture));
    const json_t *sampler_index = json_object_get(texture, "sampler");
    EW_TRY(sampler_index ? gltf_get_object(document, "samplers", sampler_index, &sampler) : EW_OK);
    const json_t *webp = gltf_get_extension(texture, "EXT_texture_webp");
    const json_t *source = json_object_get(webp ? webp : texture, "source");
    if (!source) {
        return EW_OK;
    }
    EW_TRY(gltf_get_object(document, "images", source, &reference->image));
    const char *uri = json_string_value(json_object_get(reference->image, "uri"));
    reference->is_file = uri && strncmp(uri, "data:", 5) != 0;
    if (reference->is_file) {
        gltf_decode_path(uri, reference->name);
    } else {
        snprintf(reference->name, sizeof reference->name, "images[%zu]", gltf_to_size(source));
    }
    desc->load = load_image;
    desc->sampling = (host_sampling){get_wrap(sampler, "wrapS"), get_wrap(sampler, "wrapT"),
                                     gltf_get_number(sampler, "magFilter", 0) == GLTF_NEAREST};
    return EW_OK;
}

static void read_uv_transform(const json_t *texture_info, gltf_material *material) {
    const json_t *transform = gltf_get_extension(texture_info, "KHR_texture_transform");
    const json_t *uv_set = json_object_get(transform, "texCoord");
    material->uv_set = gltf_to_size(uv_set ? uv_set : json_object_get(texture_info, "texCoord"));
    double offset[] = {0, 0};
    double scale[] = {1, 1};
    gltf_get_numbers(transform, "offset", 2, offset);
    gltf_get_numbers(transform, "scale", 2, scale);
    const double angle = gltf_get_number(transform, "rotation", 0);
    const double rows[2][3] = {{cos(angle) * scale[0], sin(angle) * scale[1], offset[0]},
                               {-sin(angle) * scale[0], cos(angle) * scale[1], offset[1]}};
    memcpy(material->uv_rows, rows, sizeof rows);
}

static ew_result add_texture(gltf_document *document, const json_t *object,
                             const json_t *texture_info, double opacity, uint32_t *texture) {
    const bool is_masked = gltf_has_string(object, "alphaMode", "MASK");
    image_reference reference = {document};
    host_texture_desc desc = {
        document->import->path, reference.name, .user = &reference, .opacity = opacity,
        .alpha_cutoff = is_masked ? gltf_get_number(object, "alphaCutoff", 0.5) : 0};
    desc.has_alpha = desc.alpha_cutoff > 0 || gltf_has_string(object, "alphaMode", "BLEND");
    EW_TRY(texture_info ? read_texture(json_object_get(texture_info, "index"), &reference, &desc)
                        : EW_OK);
    return desc.load || (desc.has_alpha && opacity < 1)
               ? host_add_texture(document->import->geometry, &desc, texture, document->error)
               : EW_OK;
}

ew_result gltf_read_material(gltf_document *document, const json_t *index,
                             gltf_material *material) {
    const json_t *object = nullptr;
    EW_TRY(index ? gltf_get_object(document, "materials", index, &object) : EW_OK);
    const json_t *glossy = gltf_get_extension(object, "KHR_materials_pbrSpecularGlossiness");
    const json_t *model = glossy ? glossy : json_object_get(object, "pbrMetallicRoughness");
    const json_t *texture_info =
        json_object_get(model, glossy ? "diffuseTexture" : "baseColorTexture");
    double factor[] = {1, 1, 1, 1};
    gltf_get_numbers(model, glossy ? "diffuseFactor" : "baseColorFactor", 4, factor);
    *material = (gltf_material){{factor[0], factor[1], factor[2]}};
    read_uv_transform(texture_info, material);
    return document->import->with_textures
               ? add_texture(document, object, texture_info, factor[3], &material->texture)
               : EW_OK;
}
