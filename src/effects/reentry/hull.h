/* A mesh, reduced to evenly spaced points of its surface. Points have no winding, adjacency or
 * interior, so the result depends on neither the mesh's defects nor its triangle count. */
#ifndef EW_EFFECTS_REENTRY_HULL_H
#define EW_EFFECTS_REENTRY_HULL_H

#include "core/memory.h"
#include "gpu/shared_types.h"

#include <emberwake/reentry.h>

enum {
    EW_HULL_LEVELS = 6, /* Each has cells twice as wide as the previous one. */
};

/* All zeros is empty. */
typedef struct ew_hull_state {
    ew_vec3 center; /* Of its bounding cube. */
    double side;
    double spacing; /* The width of a cell, which has at most one point. */
    double radius;  /* Of its bounding sphere about `center`. */
    double area;    /* An estimate. */
    /* Packed coordinates within the cube, from the finest level to the coarsest. */
    EW_ARRAY(uint32_t) points;
    uint32_t level_starts[EW_HULL_LEVELS + 1];
    EW_ARRAY(ew_vec3f) extremes; /* Vertices of the convex hull, relative to `center`. */
    uint32_t first_point;        /* In the hull pool's buffer. */
    uint32_t reference_count;    /* The parts that use it. */
} ew_hull_state;

/* Free `hull` even if this fails. */
ew_result ew_hull_sample(ew_hull_state *hull, const ew_allocator *allocator,
                         const ew_mesh_desc *mesh, ew_error *error);
void ew_hull_free(ew_hull_state *hull, const ew_allocator *allocator);

/* Returns the extent from the hull's center along the unit vector `direction`. */
double ew_hull_get_extent(const ew_hull_state *hull, ew_vec3 direction);

#endif
