/* The records and constants that C shares with the physics shaders. collision_scene.c exports them.
 *
 * The buffers are arrays of 16-byte rows. A step's collision scene is in one frame of reference,
 * which moves with the majority of the colliders. A position in it is the sum of a high and a low
 * float, so that sites that are far apart keep their precision. */
#ifndef EW_PHYSICS_LAYOUT_H
#define EW_PHYSICS_LAYOUT_H

#include "core/math.h"
#include "gpu/shared_types.h"

/* Group 0. A kernel that imports the physics shaders numbers its own bindings from
 * EW_PHYSICS_BINDING_COUNT. */
#define EW_PHYSICS_BINDINGS(X) X(STEP_UNIFORMS) X(COLLISION_SCENE) X(SURFACES) X(CONTACT_TOTALS)
enum {
    EW_PHYSICS_BINDINGS(EW_BINDING_ENUMERATOR) EW_PHYSICS_BINDING_COUNT
};

/* One row of a BVH, a surface or a collision scene. */
typedef union ew_word4 {
    uint32_t words[4];
    float floats[4];
} ew_word4;

#define EW_WORD4_COUNT(type) (sizeof(type) / sizeof(ew_word4))

/* The error of a contact, relative to the magnitude of its coordinates. */
#define EW_CONTACT_ERROR 1e-6

/* The parameters of a step, and the rows at which the parts of its collision scene begin. */
#define EW_STEP_UNIFORMS(F, S)                                                    \
    F(S, f32, duration) /* In seconds. */                                         \
    F(S, u32, substep_count)                                                      \
    F(S, u32, collider_slot_count) /* The collider records begin at row 0. */     \
    F(S, u32, collider_bvh)        /* 0 if there is none. */                      \
    F(S, u32, first_plane)         /* Each row has one plane's collider slot. */  \
    F(S, u32, plane_count)                                                        \
    F(S, u32, first_force_field)                                                  \
    F(S, u32, force_field_bvh) /* 0 if there is none. */                          \
    F(S, u32, first_hit)       /* A word of the contact totals. */                \
    F(S, f32, min_hit_speed)                                                      \
    F(S, u32, is_fixed_step) /* 0 for a partial step that is only for display. */ \
    F(S, u32, first_item)    /* The dispatch's first work item. */                \
    F(S, vec3u, unused)                                                           \
    F(S, u32, is_static) /* 1 if no collider moves in the scene's frame of reference. */
EW_SHARED_STRUCT(ew_step_uniforms, EW_STEP_UNIFORMS);

typedef enum ew_shape_type {
    EW_SHAPE_TYPE_NONE,
    EW_SHAPE_TYPE_PLANE,
    EW_SHAPE_TYPE_ROUNDED_BOX, /* Includes spheres and capsules. */
    EW_SHAPE_TYPE_MESH,
    EW_SHAPE_TYPE_HEIGHTFIELD,
} ew_shape_type;

/* One collider during one step. Its pivot has a constant velocity, and it rotates about the pivot
 * at a constant rate. */
typedef struct ew_collider_record {
    ew_vec3f pivot;
    uint32_t shape_type;
    ew_vec3f pivot_low;
    uint32_t surface; /* The row of its ew_surface_header. */
    ew_vec4f rotation;
    ew_vec3f velocity;
    float rounding; /* The corner radius. */
    ew_vec3f spin;
    uint32_t packed_handle; /* Identifies the collider to the particles that are stuck to it. */
    ew_vec3f center;        /* The offset from the pivot, in local space. */
    uint32_t totals_offset; /* The first word of its total, or 0. May have EW_LISTS_HITS_BIT. */
    ew_vec3f half_size;
    uint32_t absorbs;
    float restitution, friction, rest_speed, unused;
} ew_collider_record;

/* Replaces the pivot, velocity and shape of a large collider, for the particles of one frame of
 * reference. See collider_patch.h. */
typedef struct ew_collider_patch {
    ew_vec3f pivot; /* The anchor's position relative to the particles' origin. */
    uint32_t slot;
    ew_vec3f velocity;
    uint32_t unused;
    ew_vec3f anchor; /* In the collider's local space. */
    /* The anchor's squared distance from the box, minus the squared corner radius. */
    float power;
    ew_vec3f min; /* The box without its rounding, relative to the anchor. */
    uint32_t unused_min;
    ew_vec3f max;
    uint32_t unused_max;
} ew_collider_patch;

typedef enum ew_force_field_type {
    EW_FORCE_FIELD_WIND,
    EW_FORCE_FIELD_JET,
    EW_FORCE_FIELD_BLAST,
} ew_force_field_type;

/* The components of `strengths` depend on `type`:
 *
 *     wind   axial speed, swirl, outflow
 *     jet    slope of the edge, dilution per meter, mass per meter, temperature
 *     blast  radial impulse, heat; `velocity` is the directional impulse */
typedef struct ew_force_field {
    ew_vec3f position;
    uint32_t type;
    ew_vec3f position_low;
    uint32_t packed_emitter; /* The only emitter that a blast affects, or 0 for all. */
    ew_vec3f axis;
    float length;
    ew_vec3f velocity;
    float radius;
    ew_vec4f strengths;
    ew_vec3f wall_normal;
    float wall_distance;
    float speed, core_length, unused[2];
} ew_force_field;

/* A mesh is this header, a BVH, and three rows of vertices per triangle. A heightfield is this
 * header and its heights. */
typedef struct ew_surface_header {
    ew_vec3f min;
    uint32_t column_count; /* For a mesh, the row of the first vertex. */
    ew_vec3f max;
    uint32_t row_count;
} ew_surface_header;

enum {
    EW_MAX_HEIGHTFIELD_SIZE = 65536, /* In columns, or in rows. */
};

/* bvh.h describes the layout of a BVH. */
typedef struct ew_bvh_node {
    float min[3];
    uint32_t end; /* The row after the node's subtree. */
    float max[3];
    uint32_t leaf; /* The first item times EW_BVH_LEAF_STRIDE plus the item count, or 0. */
} ew_bvh_node;

/* A grid cell lists every subtree that is within this many cells of it. */
#define EW_BVH_CELL_MARGIN 0.25

enum {
    EW_BVH_LEAF_STRIDE = 8,
    EW_BVH_NODE_ROW_COUNT = EW_WORD4_COUNT(ew_bvh_node),
    EW_BVH_FIRST_LEVEL_ROW = EW_BVH_NODE_ROW_COUNT,
    /* A cell's entry is quantized bounds, then a leaf or a row times EW_BVH_LEAF_STRIDE. */
    EW_BVH_ENTRY_WORD_COUNT = 2,
    /* Quantized bounds are six bit fields, each with a value and a guard bit above it. */
    EW_BVH_FIELD_BITS = 5,
    EW_BVH_FIELD_RANGE = 1 << (EW_BVH_FIELD_BITS - 1),
};

/* The index of each amount in a total. */
enum {
    EW_AMOUNT_IMPULSE = 0,
    EW_AMOUNT_TORQUE = 3,
    EW_AMOUNT_MASS = 6,
    EW_AMOUNT_HEAT = 7,
    EW_AMOUNTS_PER_TOTAL = 8,
};

/* The contact totals buffer has the count of listed hits, the total that particles took from
 * blasts, a total for each listener, and the hit records. A total is a hit count and then its
 * fixed-point amounts. */
enum {
    EW_FIRST_TOTAL_WORD = 2,
    EW_FIRST_AMOUNT_WORD = 2,
    EW_WORDS_PER_AMOUNT = 4,
    EW_WORDS_PER_TOTAL = EW_FIRST_AMOUNT_WORD + EW_AMOUNTS_PER_TOTAL * EW_WORDS_PER_AMOUNT,
    /* Set in the offset of a total, which is even, if the collider listens for hits. */
    EW_LISTS_HITS_BIT = 1,
};

#define EW_HIT_RECORD(F, S)                                            \
    F(S, vec3f, position) /* In its source's frame of reference. */    \
    F(S, f32, time)       /* In seconds from the start of the step. */ \
    F(S, vec3f, normal)                                                \
    F(S, f32, speed)                                                   \
    F(S, u32, key)                                                     \
    F(S, u32, source) /* An index in ew_step_readback's sources. */    \
    F(S, u32, totals_offset)                                           \
    F(S, f32, impulse)
EW_SHARED_STRUCT(ew_hit_record, EW_HIT_RECORD);

/* The rows that shaders load or store whole: the name of the row's offset in WGSL, the record, the
 * member at x, and the member at w. */
#define EW_RECORD_ROWS(X)                                                         \
    X(COLLIDER_PIVOT_ROW, ew_collider_record, pivot, shape_type)                  \
    X(COLLIDER_PIVOT_LOW_ROW, ew_collider_record, pivot_low, surface)             \
    X(COLLIDER_ROTATION_ROW, ew_collider_record, rotation, rotation.w)            \
    X(COLLIDER_VELOCITY_ROW, ew_collider_record, velocity, rounding)              \
    X(COLLIDER_SPIN_ROW, ew_collider_record, spin, packed_handle)                 \
    X(COLLIDER_CENTER_ROW, ew_collider_record, center, totals_offset)             \
    X(COLLIDER_SIZE_ROW, ew_collider_record, half_size, absorbs)                  \
    X(COLLIDER_MATERIAL_ROW, ew_collider_record, restitution, unused)             \
    X(PATCH_PIVOT_ROW, ew_collider_patch, pivot, slot)                            \
    X(PATCH_VELOCITY_ROW, ew_collider_patch, velocity, unused)                    \
    X(PATCH_ANCHOR_ROW, ew_collider_patch, anchor, power)                         \
    X(PATCH_MIN_ROW, ew_collider_patch, min, unused_min)                          \
    X(PATCH_MAX_ROW, ew_collider_patch, max, unused_max)                          \
    X(FORCE_FIELD_POSITION_ROW, ew_force_field, position, type)                   \
    X(FORCE_FIELD_POSITION_LOW_ROW, ew_force_field, position_low, packed_emitter) \
    X(FORCE_FIELD_AXIS_ROW, ew_force_field, axis, length)                         \
    X(FORCE_FIELD_VELOCITY_ROW, ew_force_field, velocity, radius)                 \
    X(FORCE_FIELD_STRENGTHS_ROW, ew_force_field, strengths, strengths.w)          \
    X(FORCE_FIELD_WALL_ROW, ew_force_field, wall_normal, wall_distance)           \
    X(FORCE_FIELD_JET_ROW, ew_force_field, speed, unused[1])                      \
    X(SURFACE_MIN_ROW, ew_surface_header, min, column_count)                      \
    X(SURFACE_MAX_ROW, ew_surface_header, max, row_count)                         \
    X(BVH_MIN_ROW, ew_bvh_node, min, end)                                         \
    X(BVH_MAX_ROW, ew_bvh_node, max, leaf)                                        \
    X(HIT_POSITION_ROW, ew_hit_record, position, time)                            \
    X(HIT_NORMAL_ROW, ew_hit_record, normal, speed)                               \
    X(HIT_KEY_ROW, ew_hit_record, key, impulse)

#define EW_CHECK_ROW(name, record, first, last)                                              \
    static_assert(offsetof(record, first) % sizeof(ew_word4) == 0 &&                         \
                      offsetof(record, last) == offsetof(record, first) + 3 * sizeof(float), \
                  #first " and " #last " must be x and w of one row of " #record);
EW_RECORD_ROWS(EW_CHECK_ROW)

/* Keeps the low 16 bits of `generation`. */
static inline uint32_t ew_pack_handle(uint32_t index, uint32_t generation) {
    return generation << 16 | index;
}

static inline void ew_split_position(ew_vec3 position, ew_vec3f *high, ew_vec3f *low) {
    *high = ew_to_vec3f(position);
    *low = ew_to_vec3f(ew_vec3_sub(position, ew_from_vec3f(*high)));
}

#endif
