/* Imports models with Assimp. */
#include "host/import/image_decoder.h"
#include "host/import/importer.h"
#include "host/import/texture.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdio.h>
#include <string.h>

typedef struct assimp_model {
    host_import *import;
    const struct aiScene *scene;
    host_affine units; /* The transform above the root node. */
} assimp_model;

typedef struct image_reference {
    const assimp_model *model;
    struct aiString name;
} image_reference;

static ew_vec3f convert_vector(struct aiVector3D vector) {
    return (ew_vec3f){vector.x, vector.y, vector.z};
}

static host_affine convert_matrix(const struct aiMatrix4x4 *m) {
    return (host_affine){
        {m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

static host_affine get_world_transform(const assimp_model *model, const struct aiNode *node) {
    host_affine transform = HOST_IDENTITY;
    for (; node; node = node->mParent) {
        const host_affine local = convert_matrix(&node->mTransformation);
        transform = host_affine_mul(&local, &transform);
    }
    return host_affine_mul(&model->units, &transform);
}

static const struct aiNode *find_node(const struct aiNode *node, const char *name) {
    const struct aiNode *match = strcmp(node->mName.data, name) == 0 ? node : nullptr;
    for (size_t i = 0; !match && i < node->mNumChildren; i++) {
        match = find_node(node->mChildren[i], name);
    }
    return match;
}

static ew_result copy_texels(const struct aiTexture *texture, ew_image_desc *image,
                             ew_error *error) {
    host_bytes pixels;
    EW_TRY(host_allocate_bytes(&pixels, (size_t)4 * texture->mWidth * texture->mHeight, error));
    *image = (ew_image_desc){texture->mWidth, texture->mHeight, pixels.data};
    for (size_t i = 0; i < pixels.size / 4; i++) {
        const struct aiTexel texel = texture->pcData[i];
        memcpy(&pixels.data[4 * i], (uint8_t[]){texel.r, texel.g, texel.b, texel.a}, 4);
    }
    return EW_OK;
}

static ew_result load_image(void *user, ew_image_desc *image, ew_error *error) {
    const image_reference *reference = user;
    const struct aiTexture *embedded =
        aiGetEmbeddedTexture(reference->model->scene, reference->name.data);
    if (!embedded) {
        return host_read_texture_file(reference->model->import, reference->name.data, image);
    }
    if (embedded->mHeight > 0) {
        return copy_texels(embedded, image, error);
    }
    char extension[HINTMAXTEXTURELEN + 1];
    snprintf(extension, sizeof extension, ".%s", embedded->achFormatHint);
    return host_decode_image((host_bytes){(uint8_t *)embedded->pcData, embedded->mWidth}, extension,
                             HOST_MAX_SOURCE_TEXTURE_SIZE, image, error);
}

static host_wrap convert_wrap(enum aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Clamp || mode == aiTextureMapMode_Decal) {
        return HOST_WRAP_CLAMP;
    }
    return mode == aiTextureMapMode_Mirror ? HOST_WRAP_MIRROR : HOST_WRAP_REPEAT;
}

/* Returns true if the opacity map of `material` is the image `name`. */
static bool uses_alpha(const struct aiMaterial *material, const struct aiString *name) {
    struct aiString opacity_name;
    return aiGetMaterialString(material, AI_MATKEY_TEXTURE_OPACITY(0), &opacity_name) ==
               aiReturn_SUCCESS &&
           strcmp(opacity_name.data, name->data) == 0;
}

/* Sets the primitive's texture and, if it has one, `uvs`. */
static ew_result read_texture(const assimp_model *model, const struct aiMesh *mesh,
                              const struct aiVector3D **uvs) {
    host_import *import = model->import;
    const struct aiMaterial *material = model->scene->mMaterials[mesh->mMaterialIndex];
    const enum aiTextureType type = aiGetMaterialTextureCount(material, aiTextureType_BASE_COLOR)
                                        ? aiTextureType_BASE_COLOR
                                        : aiTextureType_DIFFUSE;
    image_reference reference = {model};
    unsigned channel = 0;
    enum aiTextureMapMode modes[3] = {};
    if (!import->with_textures || !mesh->mTextureCoords[0] ||
        aiGetMaterialTexture(material, type, 0, &reference.name, nullptr, &channel, nullptr,
                             nullptr, modes, nullptr) != aiReturn_SUCCESS) {
        return EW_OK;
    }
    const bool has_channel =
        channel < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[channel];
    *uvs = mesh->mTextureCoords[has_channel ? channel : 0];
    const host_texture_desc desc = {import->path,
                                    reference.name.data,
                                    load_image,
                                    &reference,
                                    {convert_wrap(modes[0]), convert_wrap(modes[1])},
                                    uses_alpha(material, &reference.name),
                                    .opacity = 1};
    return host_add_texture(import->geometry, &desc, &import->primitive.texture, import->error);
}

/* A texture replaces the material's color, as in the programs that write these formats. Vertex
 * colors replace the gray that Assimp gives a mesh without a material. */
static ew_vec3 get_material_color(const assimp_model *model, const struct aiMesh *mesh) {
    const struct aiMaterial *material = model->scene->mMaterials[mesh->mMaterialIndex];
    struct aiString name = {};
    aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    const bool is_default = name.length == 0 || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0;
    struct aiColor4D color = {1, 1, 1, 1};
    if (model->import->primitive.texture == 0 && !(is_default && mesh->mColors[0])) {
        aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color);
    }
    return (ew_vec3){color.r, color.g, color.b};
}

static ew_result read_vertices(const assimp_model *model, const struct aiMesh *mesh) {
    const struct aiVector3D *uvs = nullptr;
    EW_TRY(read_texture(model, mesh, &uvs));
    const ew_vec3 material_color = get_material_color(model, mesh);
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        host_vertex *vertex = &model->import->primitive.vertices.items[i];
        *vertex =
            (host_vertex){convert_vector(mesh->mVertices[i]),
                          mesh->mNormals ? convert_vector(mesh->mNormals[i]) : (ew_vec3f){},
                          .texture_uv = uvs ? (ew_vec2f){uvs[i].x, 1 - uvs[i].y} : (ew_vec2f){}};
        const struct aiColor4D *color = mesh->mColors[0] ? &mesh->mColors[0][i] : nullptr;
        host_set_tint(vertex,
                      color ? ew_vec3_mul(material_color, (ew_vec3){host_srgb_to_linear(color->r),
                                                                    host_srgb_to_linear(color->g),
                                                                    host_srgb_to_linear(color->b)})
                            : material_color);
    }
    return EW_OK;
}

static void blend_bone(const assimp_model *model, const struct aiBone *bone) {
    const struct aiNode *node = find_node(model->scene->mRootNode, bone->mName.data);
    const host_affine pose = get_world_transform(model, node);
    const host_affine inverse_bind = convert_matrix(&bone->mOffsetMatrix);
    const host_affine joint = host_affine_mul(&pose, &inverse_bind);
    for (size_t i = 0; node && i < bone->mNumWeights; i++) {
        host_blend_joint(&model->import->primitive.blends.items[bone->mWeights[i].mVertexId],
                         &joint, bone->mWeights[i].mWeight);
    }
}

static ew_result append_mesh(const assimp_model *model, const struct aiMesh *mesh,
                             const host_affine *transform) {
    host_import *import = model->import;
    host_primitive *primitive = &import->primitive;
    EW_TRY(host_primitive_reset_vertices(primitive, mesh->mNumVertices, mesh->mNumBones > 0,
                                         import->error));
    EW_TRY(host_primitive_reset_indices(primitive, mesh->mNumFaces, import->error));
    EW_TRY(read_vertices(model, mesh));
    for (size_t i = 0; i < mesh->mNumBones; i++) {
        blend_bone(model, mesh->mBones[i]);
    }
    for (size_t i = 0; i < mesh->mNumFaces; i++) {
        for (size_t corner = 0; mesh->mFaces[i].mNumIndices == 3 && corner < 3; corner++) {
            primitive->indices.items[primitive->indices.count++] = mesh->mFaces[i].mIndices[corner];
        }
    }
    return host_append_primitive(import->geometry, primitive, transform, import->error);
}

static ew_result append_node(const assimp_model *model, const struct aiNode *node) {
    const host_affine transform = get_world_transform(model, node);
    for (size_t i = 0; i < node->mNumMeshes; i++) {
        EW_TRY(append_mesh(model, model->scene->mMeshes[node->mMeshes[i]], &transform));
    }
    for (size_t i = 0; i < node->mNumChildren; i++) {
        EW_TRY(append_node(model, node->mChildren[i]));
    }
    return EW_OK;
}

static const struct aiScene *read_scene(const char *path) {
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    /* Assimp would otherwise invent a mesh for a file that has only nodes. */
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    /* aiProcess_GlobalScale applies the unit that an FBX file declares. */
    const struct aiScene *scene = aiImportFileExWithProperties(
        path,
        aiProcess_Triangulate | aiProcess_GlobalScale | aiProcess_TransformUVCoords |
            aiProcess_ValidateDataStructure,
        nullptr, properties);
    aiReleasePropertyStore(properties);
    return scene;
}

ew_result host_import_with_assimp(host_import *import) {
    assimp_model model = {import, read_scene(import->path)};
    if (!model.scene) {
        return EW_FAIL(import->error, EW_ERROR_INVALID, "%s", aiGetErrorString());
    }
    ew_result result = host_read_declared_units(import->path, &model.units, import->error);
    result = result == EW_OK ? append_node(&model, model.scene->mRootNode) : result;
    aiReleaseImport(model.scene);
    return result;
}
