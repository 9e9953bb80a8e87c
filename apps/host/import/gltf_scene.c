/* Imports the default scene of a glTF file: its nodes, instances and skins. */
#include "host/import/gltf.h"

#include <stdlib.h>

enum {
    MAX_NODE_DEPTH = 4096
};

typedef struct gltf_node {
    const json_t *object;
    const struct gltf_node *parent;
    host_affine local_transform;
    bool is_visited;
} gltf_node;

typedef struct scene_reader {
    gltf_document *document;
    EW_ARRAY(gltf_node) nodes;
    gltf_deformation deformation; /* That of the current node. */
    EW_ARRAY(host_affine) instances;
} scene_reader;

static const ew_allocator heap;

/* `m` is a column-major 4x4 matrix. */
static host_affine convert_matrix(const double *m) {
    return (host_affine){
        {m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

/* The quaternion is normalized here, because it may have been quantized. */
static host_affine compose_transform(const double *translation, const double *rotation,
                                     const double *scale) {
    const double norm = hypot(hypot(rotation[0], rotation[1]), hypot(rotation[2], rotation[3]));
    const ew_quat q = norm > 0 ? (ew_quat){rotation[0] / norm, rotation[1] / norm,
                                           rotation[2] / norm, rotation[3] / norm}
                               : (ew_quat){.w = 1};
    return (host_affine){ew_rotate(q, (ew_vec3){scale[0], 0, 0}),
                         ew_rotate(q, (ew_vec3){0, scale[1], 0}),
                         ew_rotate(q, (ew_vec3){0, 0, scale[2]}),
                         {translation[0], translation[1], translation[2]}};
}

static host_affine read_local_transform(const json_t *node) {
    if (json_object_get(node, "matrix")) {
        double matrix[16] = {1, [5] = 1, [10] = 1, [15] = 1};
        gltf_get_numbers(node, "matrix", 16, matrix);
        return convert_matrix(matrix);
    }
    double translation[] = {0, 0, 0};
    double rotation[] = {0, 0, 0, 1};
    double scale[] = {1, 1, 1};
    gltf_get_numbers(node, "translation", 3, translation);
    gltf_get_numbers(node, "rotation", 4, rotation);
    gltf_get_numbers(node, "scale", 3, scale);
    return compose_transform(translation, rotation, scale);
}

static ew_result get_node(const scene_reader *reader, const json_t *index, gltf_node **node) {
    const json_t *object = nullptr;
    EW_TRY(gltf_get_object(reader->document, "nodes", index, &object));
    *node = &reader->nodes.items[gltf_to_size(index)];
    return EW_OK;
}

static ew_result read_nodes(scene_reader *reader) {
    const json_t *objects = json_object_get(reader->document->root, "nodes");
    reader->nodes.count = json_array_size(objects);
    EW_TRY(EW_RESERVE(&heap, &reader->nodes, reader->nodes.count, reader->document->error));
    for (size_t i = 0; i < reader->nodes.count; i++) {
        gltf_node *node = &reader->nodes.items[i];
        node->object = json_array_get(objects, i);
        node->local_transform = read_local_transform(node->object);
        const json_t *children = json_object_get(node->object, "children");
        for (size_t j = 0; j < json_array_size(children); j++) {
            gltf_node *child = nullptr;
            EW_TRY(get_node(reader, json_array_get(children, j), &child));
            if (child->parent && child->parent != node) {
                return GLTF_REJECT(reader->document, "nodes[%td] has more than one parent",
                                   child - reader->nodes.items);
            }
            child->parent = node;
        }
    }
    return EW_OK;
}

static ew_result get_world_transform(const scene_reader *reader, const gltf_node *node,
                                     host_affine *transform) {
    *transform = HOST_IDENTITY;
    const gltf_node *ancestor = node;
    for (size_t depth = 0; ancestor && depth < MAX_NODE_DEPTH; depth++) {
        *transform = host_affine_mul(&ancestor->local_transform, transform);
        ancestor = ancestor->parent;
    }
    return ancestor ? GLTF_REJECT(reader->document,
                                  "nodes[%td] is in a cycle, or is nested more than %d deep",
                                  node - reader->nodes.items, MAX_NODE_DEPTH)
                    : EW_OK;
}

/* Overwrites `values` with the first `count` components of an item, unless `array` is absent. */
static void copy_item(const gltf_array *array, size_t index, size_t count, double *values) {
    for (size_t i = 0; array->values && i < count; i++) {
        values[i] = array->values[index * array->width + i];
    }
}

/* Sets the joints of `reader->deformation`. `index` may be nullptr. */
static ew_result read_skin(scene_reader *reader, const json_t *index) {
    gltf_document *document = reader->document;
    const json_t *skin = nullptr;
    EW_TRY(index ? gltf_get_object(document, "skins", index, &skin) : EW_OK);
    const json_t *joint_indices = json_object_get(skin, "joints");
    const size_t count = json_array_size(joint_indices);
    gltf_array inverse_binds;
    EW_TRY(gltf_read_accessor(document, json_object_get(skin, "inverseBindMatrices"), count, 16,
                              &inverse_binds));
    EW_TRY(EW_RESERVE(&heap, &reader->deformation.joints, count, document->error));
    reader->deformation.joints.count = count;
    for (size_t i = 0; i < count; i++) {
        gltf_node *joint = nullptr;
        host_affine pose;
        EW_TRY(get_node(reader, json_array_get(joint_indices, i), &joint));
        EW_TRY(get_world_transform(reader, joint, &pose));
        double matrix[16] = {1, [5] = 1, [10] = 1, [15] = 1};
        copy_item(&inverse_binds, i, 16, matrix);
        const host_affine inverse_bind = convert_matrix(matrix);
        reader->deformation.joints.items[i] = host_affine_mul(&pose, &inverse_bind);
    }
    return EW_OK;
}

/* Sets `reader->instances` to the world transform of each copy of the node's mesh. */
static ew_result read_instances(scene_reader *reader, const json_t *node,
                                const host_affine *node_transform) {
    static const struct {
        const char *name;
        size_t width;
    } attributes[] = {{"TRANSLATION", 3}, {"ROTATION", 4}, {"SCALE", 3}};
    const json_t *indices =
        json_object_get(gltf_get_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    gltf_array arrays[EW_COUNT(attributes)];
    size_t count = 1;
    /* The first pass finds the largest count, and the second requires it of every attribute. */
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < EW_COUNT(attributes); i++) {
            EW_TRY(gltf_read_accessor(reader->document,
                                      json_object_get(indices, attributes[i].name),
                                      pass == 0 ? 1 : count, attributes[i].width, &arrays[i]));
            count = arrays[i].count > count ? arrays[i].count : count;
        }
    }
    EW_TRY(host_check_geometry_size(count, count, reader->document->error));
    EW_TRY(EW_RESERVE(&heap, &reader->instances, count, reader->document->error));
    reader->instances.count = count;
    for (size_t instance = 0; instance < count; instance++) {
        double values[][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (size_t i = 0; i < EW_COUNT(attributes); i++) {
            copy_item(&arrays[i], instance, attributes[i].width, values[i]);
        }
        const host_affine local = compose_transform(values[0], values[1], values[2]);
        reader->instances.items[instance] = host_affine_mul(node_transform, &local);
    }
    return EW_OK;
}

/* `node` may be nullptr. */
static ew_result append_mesh(scene_reader *reader, const json_t *mesh, const json_t *node,
                             const host_affine *transform) {
    gltf_document *document = reader->document;
    host_import *import = document->import;
    const json_t *weights = json_object_get(node, "weights");
    reader->deformation.morph_weights = weights ? weights : json_object_get(mesh, "weights");
    EW_TRY(read_skin(reader, json_object_get(node, "skin")));
    EW_TRY(read_instances(reader, node, transform));
    const json_t *primitives = json_object_get(mesh, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        EW_TRY(gltf_read_primitive(document, json_array_get(primitives, i), &reader->deformation));
        for (size_t j = 0; j < reader->instances.count; j++) {
            EW_TRY(host_append_primitive(import->geometry, &import->primitive,
                                         &reader->instances.items[j], import->error));
        }
    }
    return EW_OK;
}

static ew_result append_nodes(scene_reader *reader, const json_t *indices);

static ew_result append_node(scene_reader *reader, gltf_node *node) {
    const json_t *visibility = gltf_get_extension(node->object, "KHR_node_visibility");
    if (node->is_visited || json_is_false(json_object_get(visibility, "visible"))) {
        return EW_OK;
    }
    node->is_visited = true;
    host_affine transform;
    EW_TRY(get_world_transform(reader, node, &transform));
    const json_t *mesh_index = json_object_get(node->object, "mesh");
    if (mesh_index) {
        const json_t *mesh = nullptr;
        ew_error *error = reader->document->error;
        EW_TRY(gltf_get_object(reader->document, "meshes", mesh_index, &mesh));
        const ew_result result = append_mesh(reader, mesh, node->object, &transform);
        if (result != EW_OK) {
            return EW_FAIL(error, result, "meshes[%zu]: %s", gltf_to_size(mesh_index),
                           error->message);
        }
    }
    return append_nodes(reader, json_object_get(node->object, "children"));
}

static ew_result append_nodes(scene_reader *reader, const json_t *indices) {
    for (size_t i = 0; i < json_array_size(indices); i++) {
        gltf_node *node = nullptr;
        EW_TRY(get_node(reader, json_array_get(indices, i), &node));
        EW_TRY(append_node(reader, node));
    }
    return EW_OK;
}

/* A file without scenes gives all of its root nodes, or else all of its meshes. */
static ew_result append_library(scene_reader *reader) {
    for (size_t i = 0; i < reader->nodes.count; i++) {
        gltf_node *node = &reader->nodes.items[i];
        EW_TRY(node->parent ? EW_OK : append_node(reader, node));
    }
    const json_t *meshes = json_object_get(reader->document->root, "meshes");
    for (size_t i = 0; reader->nodes.count == 0 && i < json_array_size(meshes); i++) {
        EW_TRY(append_mesh(reader, json_array_get(meshes, i), nullptr, &HOST_IDENTITY));
    }
    return EW_OK;
}

static ew_result append_default_scene(scene_reader *reader) {
    const gltf_document *document = reader->document;
    EW_TRY(read_nodes(reader));
    const json_t *index = json_object_get(document->root, "scene");
    const json_t *scene = json_array_get(json_object_get(document->root, "scenes"), 0);
    EW_TRY(index ? gltf_get_object(document, "scenes", index, &scene) : EW_OK);
    return scene ? append_nodes(reader, json_object_get(scene, "nodes")) : append_library(reader);
}

ew_result host_import_gltf(host_import *import, bool *is_version_1) {
    gltf_document document;
    scene_reader reader = {&document};
    ew_result result = gltf_open(&document, import);
    *is_version_1 = result == EW_OK && !document.root;
    result = result == EW_OK && document.root ? append_default_scene(&reader) : result;
    ew_free(&heap, reader.nodes.items);
    ew_free(&heap, reader.deformation.joints.items);
    ew_free(&heap, reader.instances.items);
    gltf_close(&document);
    return result;
}
