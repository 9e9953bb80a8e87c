/* Colliders are the host's shapes, which particles hit and plumes spread over. They are attached to
 * bodies, and only the host moves them. ew_collider_fields() gives each parameter's range and
 * meaning.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h). */
#ifndef EMBERWAKE_COLLIDER_H
#define EMBERWAKE_COLLIDER_H

#include <emberwake/assets.h>
#include <emberwake/body.h>
#include <emberwake/fields.h>

#define EW_MAX_COLLIDERS 65536
/* The total for a world's surfaces: about a million triangles, or 33 million heights. */
#define EW_MAX_SURFACE_BYTES (128 << 20)

typedef struct ew_collider {
    uint32_t index, generation;
} ew_collider;

/* A handle to a mesh or a heightfield that any number of colliders can share. It is solid from both
 * sides. */
typedef struct ew_surface {
    uint32_t index, generation;
} ew_surface;

/* A heightfield is centered on its origin. Each cell is two triangles, split along the diagonal
 * from its minimum corner to its maximum corner. */
typedef struct ew_heightfield_desc {
    const float *heights;   /* m along Y, in rows along X, from the minimum Z */
    uint32_t columns, rows; /* each at least 2 */
    double width, depth;    /* m along X and Z */
} ew_heightfield_desc;

/* Set one member, and zero the other. */
typedef struct ew_surface_desc {
    ew_mesh_desc mesh;
    ew_heightfield_desc heightfield;
} ew_surface_desc;

typedef enum ew_collider_shape {
    EW_COLLIDER_PLANE,   /* the half-space below its own Y = 0 */
    EW_COLLIDER_SPHERE,  /* of radius size.x */
    EW_COLLIDER_CAPSULE, /* of radius size.x, with centers size.y apart along Y */
    EW_COLLIDER_BOX,     /* of full sizes `size` */
    EW_COLLIDER_SURFACE,
} ew_collider_shape;

/* What a collider reports. With any value but EW_LISTEN_NONE the host must receive and acknowledge
 * exchanges (exchange.h), or the world stops stepping. */
typedef enum ew_listening {
    EW_LISTEN_NONE,
    EW_LISTEN_TOTALS, /* impulse, torque, mass and heat in each step */
    EW_LISTEN_HITS,   /* and each hit */
} ew_listening;

typedef struct ew_collider_desc {
    ew_body parent;   /* default none: the world */
    uint32_t epoch;   /* of the origin of `position` (see ew_ledger); 0 is the current one */
    ew_vec3 position; /* m, in the parent's axes */
    ew_quat rotation;
    ew_collider_shape shape;
    ew_vec3 size; /* m */
    ew_surface surface;

    double restitution, friction;
    double rest_speed;
    bool absorbs, stops_plumes;

    ew_listening listen;
    void *user; /* returned in its reactions and hits */
} ew_collider_desc;

/* The quantities that particles have transferred, in world axes. */
typedef struct ew_amounts {
    ew_vec3 impulse; /* N s */
    ew_vec3 torque;  /* N m s, about the body's origin as it moved; with no body, the collider's */
    double mass;     /* kg, of those that stuck or died */
    double heat;     /* J: kinetic energy lost in contact, plus the heat of that mass */
    uint64_t hits;   /* resting and sliding give impulse, but are not hits */
} ew_amounts;

typedef struct ew_collider_report {
    uint32_t epoch;
    uint64_t shape_version; /* 1, and one more for each ew_collider_set_desc */
    uint64_t pose_version;  /* the number of pose samples of its body */
    ew_vec3 least, most;    /* its swept bounds in the next step; infinite for a plane */
    size_t resident_bytes;  /* of its surface on the GPU */
    double error;           /* m: the maximum error in a contact's position, near its emitter */
    ew_amounts applied;     /* in all acknowledged exchanges */
} ew_collider_report;

/* A raycast for the surface that would support an object, such as the ground under a wheel. */
typedef struct ew_support_query {
    ew_ticks time;  /* not before the last step's end */
    uint32_t epoch; /* of the origin (see ew_ledger); 0 is the current one */
    ew_vec3 position, direction;
    double reach;     /* m */
    double footprint; /* m: the radius over which the surface's flatness is measured */
    ew_body ignored;  /* the ray ignores its colliders, and any that contain `position` */
} ew_support_query;

typedef struct ew_support {
    bool valid; /* false if nothing is within `reach`; the rest is then zero */
    ew_collider collider;
    void *user;
    ew_vec3 point, normal; /* the normal faces the query */
    ew_vec3 velocity;      /* of the surface there */
    double separation;     /* m along the ray */
    double footprint;      /* m: the query's, or 0 if its rim is off the collider */
    /* The maximum deviation of each value over the footprint, including rounding. */
    double point_error;    /* m, from the plane of `point` and `normal` */
    double normal_error;   /* rad */
    double velocity_error; /* m/s */
} ew_support;

/* Creates a surface from a copy of the arrays of `desc`. Returns EW_ERROR_INVALID for invalid data
 * or if both members are set, and EW_ERROR_LIMIT beyond EW_MAX_SURFACE_BYTES. */
EW_API ew_result ew_surface_create(ew_world *world, const ew_surface_desc *desc,
                                   ew_surface *surface);
/* Makes the handle stale. Colliders that use the surface keep it. */
EW_API ew_result ew_surface_destroy(ew_world *world, ew_surface surface);

/* Returns the table of the material's parameters, from `restitution` to `stops_plumes`. */
EW_API const ew_field_table *ew_collider_fields(void);

/* Returns a collider of `shape` at the origin, with a size of 1 on each axis. */
EW_API ew_collider_desc ew_collider_desc_default(ew_collider_shape shape);

/* Each copies `desc`, which applies from the next step. A new position in `desc` is a jump, so move
 * a collider through its body. Returns EW_ERROR_INVALID for a member that is out of range,
 * EW_ERROR_STALE for a stale parent, surface or epoch, and EW_ERROR_LIMIT beyond
 * EW_MAX_COLLIDERS. */
EW_API ew_result ew_collider_create(ew_world *world, const ew_collider_desc *desc,
                                    ew_collider *collider);
EW_API ew_result ew_collider_set_desc(ew_world *world, ew_collider collider,
                                      const ew_collider_desc *desc);
/* Destroys `collider`. Particles that are stuck to it fall, and its pending reactions are still
 * delivered. */
EW_API ew_result ew_collider_destroy(ew_world *world, ew_collider collider);

/* Fills `report` without waiting for the GPU. */
EW_API ew_result ew_collider_get_report(ew_world *world, ew_collider collider,
                                        ew_collider_report *report);

/* Returns a query that points straight down, with a `reach` of 1e9 m. */
EW_API ew_support_query ew_support_query_default(ew_ticks time, ew_vec3 position);
/* Casts the ray on the CPU, fills `support`, and changes no state. Returns EW_ERROR_INVALID if a
 * member is out of range or `query->time` is before the end of the last step, and EW_ERROR_STALE
 * for a stale `epoch` or `ignored`. */
EW_API ew_result ew_world_find_support(ew_world *world, const ew_support_query *query,
                                       ew_support *support);

#endif
