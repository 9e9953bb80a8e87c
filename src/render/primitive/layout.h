/* The records and constants of the primitive list that C and WGSL share. */
#ifndef EW_RENDER_PRIMITIVE_LAYOUT_H
#define EW_RENDER_PRIMITIVE_LAYOUT_H

#include "render/volume/binning.h"

/* WGSL's Counter is atomic in the kernels that write it, and a u32 elsewhere. */
typedef uint32_t ew_Counter;
enum {
    EW_ALIGN_Counter = 4
};

enum {
    EW_BIN_SIZE = 2 * EW_TILE_SIZE, /* In pixels. */
    EW_MAX_SPLAT_TILES = 32768,
    EW_PRIMITIVES_PER_MASK = 128,
};

/* Positions and lengths are in pixels. Each vec2u is four half floats, and colors are premultiplied
 * and exposed. primitive.wgsl gives the meaning of the members for each kind. */
#define EW_PRIMITIVE(F, S)                                                              \
    F(S, vec2f, center)                                                                 \
    F(S, vec2f, axis) /* Half of a streak or a segment, or else the sprite's x axis. */ \
    F(S, f32, radius)                                                                   \
    F(S, f32, depth)                                                                    \
    F(S, u32, kind)                                                                     \
    F(S, u32, seed)                                                                     \
    F(S, vec2u, base)                                                                   \
    F(S, vec2u, secondary)                                                              \
    F(S, vec2u, emission)                                                               \
    F(S, vec2u, point_light_color)                                                      \
    F(S, vec3u, extra)                                                                  \
    F(S, u32, motion) /* Two half floats. */
EW_SHARED_STRUCT(ew_primitive, EW_PRIMITIVE);

/* The list is this header, a bit for each tile that holds splats, the origins of those tiles, and
 * then the primitives. */
#define EW_PRIMITIVE_LIST_HEADER(F, S)                                                      \
    /* An indirect dispatch with an invocation for each primitive. */                       \
    F(S, Counter, primitive_groups_x)                                                       \
    F(S, Counter, primitive_groups_y)                                                       \
    F(S, Counter, primitive_groups_z)                                                       \
    /* An indirect dispatch with a workgroup for each bin, or none if the list is empty. */ \
    F(S, Counter, bin_groups_x)                                                             \
    F(S, Counter, bin_groups_y)                                                             \
    F(S, Counter, bin_groups_z)                                                             \
    /* An indirect draw with an instance for each primitive. */                             \
    F(S, Counter, mesh_vertex_count)                                                        \
    F(S, Counter, count)                                                                    \
    F(S, vec2u, mesh_draw_offsets)                                                          \
    /* An indirect draw with an instance for each tile that holds splats. */                \
    F(S, Counter, splat_vertex_count)                                                       \
    F(S, Counter, splat_tile_count)                                                         \
    F(S, vec4u, splat_draw_offsets)
EW_SHARED_STRUCT(ew_primitive_list_header, EW_PRIMITIVE_LIST_HEADER);

#define EW_SORT_KEY(F, S) \
    F(S, u32, depth)      \
    F(S, u32, seed)       \
    F(S, u32, primitive)
EW_SHARED_STRUCT(ew_sort_key, EW_SORT_KEY);

/* The bins are this header, and then their items. */
#define EW_BINS_HEADER(F, S)                                                                    \
    /* An indirect dispatch over the tiles that hold primitives but no volume. */               \
    F(S, Counter, tile_groups_x)                                                                \
    F(S, Counter, tile_groups_y)                                                                \
    F(S, Counter, tile_groups_z)                                                                \
    F(S, Counter, item_count)                                                                   \
    /* An indirect draw of those tiles. */                                                      \
    F(S, Counter, vertex_count)                                                                 \
    F(S, Counter, instance_count)                                                               \
    F(S, vec2u, draw_offsets)                                                                   \
    /* The list's two dispatches, for kernels that write the list and so cannot use its own. */ \
    F(S, vec4u, primitive_groups)                                                               \
    F(S, vec4u, bin_groups)
EW_SHARED_STRUCT(ew_bins_header, EW_BINS_HEADER);

#define EW_BIN_ITEM(F, S) \
    F(S, u32, primitive)  \
    F(S, u32, cell_mask) /* Bit x + 4 y is set if the primitive touches that cell of the bin. */
EW_SHARED_STRUCT(ew_bin_item, EW_BIN_ITEM);

/* A primitive that stands for others too, when its lengths are multiplied by `growth`. */
#define EW_OCCLUDER(F, S) \
    F(S, u32, primitive)  \
    F(S, f32, growth)
EW_SHARED_STRUCT(ew_occluder, EW_OCCLUDER);

/* One pixel of the splat accumulation buffer, in fixed point. */
#define EW_SPLAT_PIXEL(F, S) \
    F(S, Counter, red)       \
    F(S, Counter, green)     \
    F(S, Counter, blue)      \
    F(S, Counter, overflow_mask)
EW_SHARED_STRUCT(ew_splat_pixel, EW_SPLAT_PIXEL);

#endif
