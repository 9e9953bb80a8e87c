/* Particle statistics of a world, and a log of its bursts. No call waits for the GPU.
 *
 * Threads: the calls that take a world belong to the simulation thread (see world.h). */
#ifndef EMBERWAKE_COUNTERS_H
#define EMBERWAKE_COUNTERS_H

#include <emberwake/particles.h>

#define EW_MAX_ENVELOPES 256

typedef enum ew_motion_class {
    EW_CLASS_ANALYTIC,
    EW_CLASS_RECURRENT,
    EW_CLASS_PHYSICAL,
    EW_CLASSES,
} ew_motion_class;

/* Returns the names in the order of the enum. The list ends with NULL. */
EW_API const char *const *ew_motion_class_names(void);

/* The counts at the end of the last whole step. A particle counts as held until the last particle
 * that was spawned with it dies. */
typedef struct ew_counters {
    uint64_t budget, held; /* the occupancy is held / budget */
    uint64_t held_by_class[EW_CLASSES];
    uint64_t held_dense;                /* of those, the ones that are compacted */
    uint64_t slot_bytes;                /* the size of their slots */
    uint64_t spawned, dropped, evicted; /* first generations, since the last seek */
    uint64_t compacted;                 /* slots that compaction has scanned since then */
    uint64_t events;                    /* bursts since then, one for each layer */
    uint64_t gpu_bytes;                 /* of all the world's buffers and textures */
    /* The most that can be held while the emitters keep their rates and speeds. If it exceeds
     * `budget`, which spawns are dropped depends on the whole history. */
    uint64_t demand;
} ew_counters;

/* Returns the counters of `world`. */
EW_API ew_counters ew_world_counters(const ew_world *world);

/* An envelope is the summary of one layer's burst. */
typedef struct ew_envelope {
    ew_emitter emitter;
    uint32_t layer;
    ew_motion_class motion;
    ew_ticks first_birth, last_birth;
    double lifetime;  /* s from a spawn to the death of its last descendant */
    ew_vec3 position; /* at the first spawn, relative to the current origin */
    ew_quat rotation;
    ew_vec3 flow; /* the direction of emission */
    ew_vec3 velocity;
    double brightness; /* a factor on the layer's own */
    uint64_t count, dropped;
} ew_envelope;

/* Copies up to `capacity` of the latest envelopes to `envelopes`, oldest first, and returns their
 * count. The world keeps the last EW_MAX_ENVELOPES. */
EW_API size_t ew_world_envelopes(const ew_world *world, ew_envelope *envelopes, size_t capacity);

#endif
