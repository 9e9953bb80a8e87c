/* A cube mesh with 2 m edges, centered on the origin. */
#ifndef SUPPORT_CUBE_H
#define SUPPORT_CUBE_H

#include <emberwake/assets.h>

static inline ew_mesh_desc get_cube_mesh(void) {
    static const float positions[][3] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                         {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                       2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    return (ew_mesh_desc){positions[0], 8, 0, indices, 12};
}

#endif
