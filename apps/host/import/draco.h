/* A C interface to the Draco decoder. */
#ifndef HOST_IMPORT_DRACO_H
#define HOST_IMPORT_DRACO_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct host_draco_mesh;

/* Returns nullptr if `data` is not a valid mesh. */
struct host_draco_mesh *host_draco_decode(const uint8_t *data, size_t size);
void host_draco_free(struct host_draco_mesh *mesh);

size_t host_draco_get_vertex_count(const struct host_draco_mesh *mesh);
size_t host_draco_get_index_count(const struct host_draco_mesh *mesh);

void host_draco_read_indices(const struct host_draco_mesh *mesh, float *indices);

/* Writes `component_count` values for each vertex. Integers are mapped to fractions if
 * `is_normalized`. Returns false if the mesh has no attribute `id` with that many components. */
bool host_draco_read_attribute(struct host_draco_mesh *mesh, size_t id, size_t component_count,
                               bool is_normalized, float *values);

#ifdef __cplusplus
}
#endif

#endif
