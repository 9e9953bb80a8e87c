/* Particles: sparks, smoke, fire and debris. An emitter has up to eight layers, which share its
 * pose and its events. ew_emitter_fields() and ew_layer_fields() give the unit, range, default and
 * meaning of every parameter. A particle keeps the parameters that it was spawned with.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h), except for
 * the ew_frame_ calls, which may run on a render thread. The others are safe on any thread.
 *
 * Errors: every call that takes an ew_emitter returns EW_ERROR_STALE if the emitter was destroyed
 * or belongs to another world. Every call that returns an ew_result returns EW_ERROR_INVALID if a
 * required pointer is NULL, and EW_ERROR_MEMORY if an allocation fails. */
#ifndef EMBERWAKE_PARTICLES_H
#define EMBERWAKE_PARTICLES_H

#include <emberwake/assets.h>
#include <emberwake/body.h>
#include <emberwake/effect.h>
#include <emberwake/fields.h>
#include <emberwake/frame.h>

#define EW_MAX_EMITTERS 65536
#define EW_MAX_LAYERS 8
#define EW_MAX_WORLD_LAYERS 190000 /* Old parameters count while their particles live. */
#define EW_MAX_PARTICLES 33554432  /* In one world at once. */
#define EW_MAX_DESCENDANTS 16384   /* Of one root particle. */
#define EW_MAX_GENERATIONS 3
#define EW_MAX_PENDING_EVENTS 65536

typedef struct ew_emitter {
    uint32_t index, generation;
} ew_emitter;

typedef enum ew_trigger {
    EW_TRIGGER_NONE,  /* The emitter spawns this layer's particles. */
    EW_TRIGGER_BIRTH, /* Each particle of the source layer spawns `burst` when it is spawned, */
    EW_TRIGGER_PATH,  /* or `rate` a second while it lives, */
    EW_TRIGGER_DEATH, /* or `burst` when it dies, */
    EW_TRIGGER_HIT,   /* or `burst` at each of its first `hits` hits, along the normal */
} ew_trigger;

/* The region in which particles spawn, in the emitter's axes with `direction` as Y. */
typedef enum ew_shape {
    EW_SHAPE_POINT,
    EW_SHAPE_SPHERE, /* The radius is shape_size.x. */
    EW_SHAPE_BOX,    /* The edge lengths are shape_size. */
    EW_SHAPE_CONE,   /* From its apex to radius shape_size.x at distance shape_size.y. */
    EW_SHAPE_DISC,   /* The radius is shape_size.x. */
    EW_SHAPE_MESH,   /* The surface of shape_mesh. */
} ew_shape;

typedef enum ew_sprite {
    EW_SPRITE_SOFT,
    EW_SPRITE_DISC,
    EW_SPRITE_PUFF,
    EW_SPRITE_FLAME,
    EW_SPRITE_SHARD,  /* Opaque debris; see ew_frame_draw_opaque. */
    EW_SPRITE_RIBBON, /* A trail along each parent's path. `asset` is an image or none. */
    EW_SPRITE_IMAGE,  /* `asset` is an image. */
    EW_SPRITE_MESH,   /* `asset` is a mesh, which is drawn opaque and scaled by `size`. */
} ew_sprite;

typedef enum ew_response {
    EW_RESPONSE_BOUNCE,
    EW_RESPONSE_STICK,
    EW_RESPONSE_DIE,
} ew_response;

typedef enum ew_simulation {
    EW_SIMULATION_AUTO,
    EW_SIMULATION_ANALYTIC,  /* Closed-form motion, with the air and gravity at the spawn. */
    EW_SIMULATION_RECURRENT, /* Integrated step by step, which force fields and physics require. */
} ew_simulation;

typedef enum ew_compaction {
    EW_COMPACTION_AUTO,
    EW_COMPACTION_STABLE, /* A particle keeps its slot. */
    EW_COMPACTION_DENSE,  /* Live particles are periodically compacted, in order. */
} ew_compaction;

/* The frame of reference in which particles are simulated. */
typedef enum ew_particle_space {
    EW_PARTICLE_SPACE_WORLD,
    /* The parent's axes. Particles move and turn with the parent, and so does their air. Their
     * gravity is `local_gravity`, not the world's. No layer can be physical. */
    EW_PARTICLE_SPACE_LOCAL,
} ew_particle_space;

typedef struct ew_layer_desc {
    char name[24];

    /* Spawning. */
    ew_trigger trigger;
    uint32_t source; /* With a trigger, the index of an earlier layer. */
    double rate, rate_per_metre;
    uint32_t burst, hits;
    double delay, duration;
    ew_shape shape;
    ew_vec3 shape_size;
    ew_asset shape_mesh;

    /* Motion. */
    ew_range life, speed;
    double spread;
    bool radial;
    double inherit_velocity;
    ew_range drag, buoyancy;
    double turbulence, eddy_size;
    double vortex, attraction;
    ew_vec3 field_position;
    double field_radius;
    uint32_t hook;
    bool hook_force;

    /* Physics. A layer is physical if any member of the next two lines is nonzero. */
    bool collide, blown;
    double drag_coefficient, heating, separation, cohesion;
    ew_range mass, bounce;
    double contact_size, heat_capacity;
    ew_response on_hit;
    bool exchange;
    double neighbour_radius, damping, stacking;

    /* Appearance. */
    ew_sprite sprite;
    ew_asset asset;
    uint32_t columns, rows;
    double frame_rate;
    ew_blend blend;
    bool lit;
    ew_range size;
    ew_curve size_over_life;
    double expansion;
    ew_vec3 color;
    ew_gradient color_over_life;
    double opacity;
    ew_curve opacity_over_life;
    ew_range brightness;
    double flicker;
    ew_range temperature;
    double cooling;
    double streak, softness;
    ew_range spin;
    double dissolve;
    double meander, billows;
    double haze;

    /* Cost. */
    ew_quality least_quality;
    ew_simulation simulation;
    ew_compaction compaction;
} ew_layer_desc;

typedef struct ew_emitter_desc {
    ew_body parent; /* All zeros, the default, is the world. */
    ew_vec3 position, direction;
    double start;   /* In s. An emitter that is created after this time starts at once. */
    double prewarm; /* In s. */
    bool on_demand; /* It spawns particles only through ew_emitter_fire. */
    bool enabled;   /* If false, it spawns no root particles, and its events are discarded. */
    /* If true, drag, buoyancy, turbulence and expansion are as at sea level in any air. */
    bool ignore_density;
    /* If true, `spread` applies only near the ground, and about the local vertical unless
     * `direction` is set. In free space, root particles are launched in all directions. */
    bool ground_burst;
    ew_particle_space space;
    ew_vec3 local_gravity; /* In m/s2, in the parent's axes. Only local space uses it. */
    double scale;
    uint32_t seed;
    uint32_t priority;
    uint32_t layer_count;
    ew_layer_desc layers[EW_MAX_LAYERS];
} ew_emitter_desc;

/* One burst of every root layer, at any position in the world. For an emitter in local space, its
 * vectors are in the parent's axes instead. Its position and velocity are in the host's unit. */
typedef struct ew_event {
    ew_ticks time; /* It may be in the past or the future. */
    ew_vec3 position, direction, velocity;
    uint32_t seed;
    double count, brightness; /* Factors, from 0 to 1,000. */
} ew_event;

/* Counts of root particles, over all layers. Spawns before a seek count as spawned. */
typedef struct ew_emitter_report {
    uint64_t spawned;
    uint64_t dropped; /* Not spawned, because the budget was full. */
    uint64_t evicted; /* Spawned, and then removed early in favor of a higher priority. */
} ew_emitter_report;

EW_API const ew_field_table *ew_emitter_fields(void);
EW_API const ew_field_table *ew_layer_fields(void);
/* Returns the names of the presets. The list ends with NULL. */
EW_API const char *const *ew_emitter_preset_names(void);

/* Returns a layer of white particles that only gravity affects, with no rate and no burst. */
EW_API ew_layer_desc ew_layer_desc_default(void);
/* Returns an emitter with one default layer. */
EW_API ew_emitter_desc ew_emitter_desc_default(void);
/* Replaces all of `desc` with the preset `name`, in any letter case. Returns EW_ERROR_INVALID for
 * an unknown name. `error` may be NULL. */
EW_API ew_result ew_emitter_desc_preset(ew_emitter_desc *desc, const char *name, ew_error *error);
/* Validates `desc` as ew_emitter_create does, except for its handles and hooks. Returns
 * EW_ERROR_INVALID for a parameter that is out of range or conflicts with another, and
 * EW_ERROR_LIMIT for too many particles, descendants, generations or ribbon knots. `error` may be
 * NULL. */
EW_API ew_result ew_emitter_desc_check(const ew_emitter_desc *desc, ew_error *error);

/* Creates an emitter from a copy of `desc`. Besides the errors of ew_emitter_desc_check, it returns
 * EW_ERROR_STALE for a destroyed parent or asset, EW_ERROR_INVALID for a missing hook, and
 * EW_ERROR_LIMIT beyond EW_MAX_EMITTERS or EW_MAX_WORLD_LAYERS. */
EW_API ew_result ew_emitter_create(ew_world *world, const ew_emitter_desc *desc,
                                   ew_emitter *emitter);
/* Makes `emitter` stale, and discards its pending events. Its particles live out their lives. */
EW_API ew_result ew_emitter_destroy(ew_world *world, ew_emitter emitter);

/* Each copies `desc` up to its last layer. New parameters apply to the spawns of every step that is
 * not yet taken. ew_emitter_set_desc has the errors of ew_emitter_create, and returns
 * EW_ERROR_INVALID if `layer_count` differs. After a failure the emitter is unchanged. */
EW_API ew_result ew_emitter_get_desc(ew_world *world, ew_emitter emitter, ew_emitter_desc *desc);
EW_API ew_result ew_emitter_set_desc(ew_world *world, ew_emitter emitter,
                                     const ew_emitter_desc *desc);

/* A seek assumes that a layer always had its current rate and speed. If it did not, pass the true
 * integral of its rate since its start, without the times when it was disabled, as `births`, and
 * its particles get the same ids as in continuous playback. Returns EW_ERROR_INVALID unless `layer`
 * is below `layer_count` and `births` is from 0 to 2^48. */
EW_API ew_result ew_emitter_set_births(ew_world *world, ew_emitter emitter, uint32_t layer,
                                       double births);

/* A seek also assumes that an emitter was enabled at its bursts if it has spawned anything. Pass
 * whether it was enabled at that of `layer`, to correct the report's `spawned`. Returns
 * EW_ERROR_INVALID unless `layer` is below `layer_count`. */
EW_API ew_result ew_emitter_set_burst_spawned(ew_world *world, ew_emitter emitter, uint32_t layer,
                                              bool was_spawned);

/* Returns an event at `time` and `position` that points along +Y, with both factors 1. */
EW_API ew_event ew_event_default(ew_ticks time, ew_vec3 position);
/* Queues `event`, which needs no release. A seek discards queued events. Returns EW_ERROR_INVALID
 * for a member that is out of range, and EW_ERROR_LIMIT beyond EW_MAX_PENDING_EVENTS queued bursts.
 */
EW_API ew_result ew_emitter_fire(ew_world *world, ew_emitter emitter, const ew_event *event);

/* Gives the counts up to the time of the last advance. */
EW_API ew_result ew_emitter_get_report(ew_world *world, ew_emitter emitter,
                                       ew_emitter_report *report);

/* Sets the greatest number of particles that the world holds. A root particle counts with all its
 * descendants, until the longest life of its batch has passed. Beyond `budget`, the oldest
 * particles of lower priorities are evicted, and then spawns are dropped. The next advance
 * allocates `reserve` slots of GPU memory, so that the pool need not grow later. Returns
 * EW_ERROR_LIMIT if either exceeds EW_MAX_PARTICLES, which is the default budget. */
EW_API ew_result ew_world_set_particle_budget(ew_world *world, uint32_t budget, uint32_t reserve);

/* The calls below read a frame's particles back, for tools and tests. For each part, call
 * ew_frame_record_census, submit, copy `target` to a buffer that can be mapped, and pass its bytes
 * to ew_frame_read_census. Both return EW_ERROR_STALE for a released frame, and EW_ERROR_INVALID
 * unless `part` is below ew_frame_census_parts. */
#define EW_CENSUS_PART_SIZE (32 << 20)

typedef struct ew_particle {
    ew_emitter emitter;
    uint32_t layer;
    uint64_t id; /* Its spawn number or, for a child, derived from its parent's. Never reused. */
    double age;
    ew_vec3 position, velocity; /* In the world, and in the host's unit. */
} ew_particle;

/* Returns the number of parts, or 0 for a stale frame. */
EW_API uint32_t ew_frame_census_parts(ew_world *world, ew_frame frame);
/* Records commands that write `part` to the first `*size` bytes of `target`. Returns
 * EW_ERROR_INVALID unless `target` has Storage usage and at least EW_CENSUS_PART_SIZE bytes. */
EW_API ew_result ew_frame_record_census(ew_world *world, ew_frame frame, uint32_t part,
                                        WGPUCommandEncoder encoder, WGPUBuffer target,
                                        size_t *size);
/* Calls `visit` with `user` for each live particle of `part`. `bytes` is the data that was written
 * to `target`. `particle` is valid only during the call. */
EW_API ew_result ew_frame_read_census(ew_world *world, ew_frame frame, uint32_t part,
                                      const void *bytes,
                                      void (*visit)(void *user, const ew_particle *particle),
                                      void *user);

/* Each converts a handle for the calls of effect.h, or back, on any thread. An effect of another
 * type converts to all zeros. */
EW_API ew_effect ew_emitter_as_effect(ew_emitter emitter);
EW_API ew_emitter ew_effect_as_emitter(ew_effect effect);

#endif
