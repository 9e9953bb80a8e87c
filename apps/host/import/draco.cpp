#include "host/import/draco.h"

#include <draco/compression/decode.h>

struct host_draco_mesh {
    std::unique_ptr<draco::Mesh> decoded;
};

host_draco_mesh *host_draco_decode(const uint8_t *data, size_t size) {
    /* A damaged header can request any amount of memory. */
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        return result.ok() ? new host_draco_mesh{std::move(result).value()} : nullptr;
    } catch (const std::exception &) {
        return nullptr;
    }
}

void host_draco_free(host_draco_mesh *mesh) {
    delete mesh;
}

size_t host_draco_get_vertex_count(const host_draco_mesh *mesh) {
    return mesh->decoded->num_points();
}

size_t host_draco_get_index_count(const host_draco_mesh *mesh) {
    return size_t{3} * mesh->decoded->num_faces();
}

void host_draco_read_indices(const host_draco_mesh *mesh, float *indices) {
    for (draco::FaceIndex face(0); face < mesh->decoded->num_faces(); ++face) {
        for (const draco::PointIndex corner : mesh->decoded->face(face)) {
            *indices++ = static_cast<float>(corner.value());
        }
    }
}

bool host_draco_read_attribute(host_draco_mesh *mesh, size_t id, size_t component_count,
                               bool is_normalized, float *values) {
    const int index = mesh->decoded->GetAttributeIdByUniqueId(static_cast<uint32_t>(id));
    draco::PointAttribute *attribute = index < 0 ? nullptr : mesh->decoded->attribute(index);
    if (!attribute || attribute->num_components() != component_count) {
        return false;
    }
    attribute->set_normalized(is_normalized);
    for (draco::PointIndex point(0); point < mesh->decoded->num_points(); ++point) {
        if (!attribute->ConvertValue(attribute->mapped_index(point),
                                     values + component_count * point.value())) {
            return false;
        }
    }
    return true;
}
