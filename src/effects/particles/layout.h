/* The records, constants and bindings that C shares with the particle shaders.
 *
 * A chunk is a set of consecutive spawns. It has its own frame of reference, which the CPU keeps in
 * double precision: an origin with constant velocity, and an epoch. Every position, velocity and
 * time below is relative to its chunk's frame, and so stays small. */
#ifndef EW_EFFECTS_PARTICLES_LAYOUT_H
#define EW_EFFECTS_PARTICLES_LAYOUT_H

#include "core/memory.h"
#include "effects/common/lifetime_curves.h"
#include "render/bindings.h"
#include "sim/air_field.h"

#define EW_NONE UINT32_MAX

/* Group 0 of every particle shader. The numbers follow those of the renderer and of physics. */
#define EW_PARTICLE_BINDINGS(X) \
    X(LAYER_PARAMS)             \
    X(TRIANGLES)                \
    X(BATCH_PARAMS)             \
    X(SPAWN_PARAMS)             \
    X(AIR_PROFILE)              \
    X(WORK_ITEMS)               \
    X(PARTICLE_WORDS)           \
    X(SIMULATION_PARAMS)        \
    X(INDEXED_ITEMS)            \
    X(FORCE_HOOK_INPUTS)        \
    X(READBACK_RECORDS)         \
    X(NEIGHBOR_LAYERS)          \
    X(NEIGHBOR_GROUP)           \
    X(ATOMIC_BUCKETS)           \
    X(BUCKETS)                  \
    X(NEIGHBORS)                \
    X(NEIGHBOR_STATUS)
enum {
    EW_BEFORE_PARTICLE_BINDINGS = EW_FIRST_EFFECT_BINDING - 1,
    EW_PARTICLE_BINDINGS(EW_BINDING_ENUMERATOR)
};

enum {
    EW_SLOTS_PER_PAGE = 64,      /* Also the size of a workgroup. */
    EW_PAGES_PER_BUFFER = 65536, /* This fills the default storage binding size. */
    EW_MAX_PAGE_BUFFERS = 16,
};

/* A compiled layer's parameters. Each vec2f is a range. */
#define EW_LAYER_PARAMS(F, S)                                                   \
    F(S, vec2f, life)                                                           \
    F(S, vec2f, speed)                                                          \
    F(S, vec2f, drag)                                                           \
    F(S, vec2f, gravity_factor)                                                 \
    F(S, vec2f, size)                                                           \
    F(S, vec2f, brightness)                                                     \
    F(S, vec2f, temperature)                                                    \
    F(S, vec2f, spin)                                                           \
    F(S, vec3f, shape_size)                                                     \
    F(S, u32, shape)                                                            \
    F(S, vec4f, atlas_cell) /* The first frame's origin and size, in texels. */ \
    F(S, u32, column_count)                                                     \
    F(S, u32, frame_count)                                                      \
    F(S, f32, frame_rate)                                                       \
    F(S, u32, sprite)                                                           \
    F(S, u32, first_shape_triangle)                                             \
    F(S, u32, shape_triangle_count)                                             \
    F(S, u32, first_mesh_triangle)                                              \
    F(S, u32, mesh_triangle_count)                                              \
    F(S, f32, spread) /* 1 - cos(half-angle) */                                 \
    F(S, f32, inherit_velocity)                                                 \
    F(S, u32, radial)                                                           \
    F(S, u32, recurrent)                                                        \
    F(S, f32, turbulence)                                                       \
    F(S, f32, noise_frequency)                                                  \
    F(S, f32, vortex)                                                           \
    F(S, f32, attraction)                                                       \
    F(S, f32, field_radius)                                                     \
    F(S, f32, cooling)                                                          \
    F(S, f32, flicker)                                                          \
    F(S, f32, streak)                                                           \
    F(S, f32, softness)                                                         \
    F(S, f32, meander)                                                          \
    F(S, f32, opacity_weight) /* 1 for alpha blending, 0 for additive */        \
    F(S, u32, lit)                                                              \
    F(S, u32, trigger)                                                          \
    F(S, u32, slots_per_parent)                                                 \
    F(S, f32, rate)                                                             \
    F(S, f32, delay)                                                            \
    F(S, f32, billows)                                                          \
    F(S, u32, knot_count) /* A ribbon's knots per parent, or else 0. */         \
    F(S, u32, ignores_density)                                                  \
    F(S, u32, burst)                                                            \
    F(S, vec2f, mass)                                                           \
    F(S, vec2f, bounce)                                                         \
    F(S, f32, diameter_factor)       /* Diameter / size. */                     \
    F(S, f32, contact_radius_factor) /* Collision radius / size. */             \
    F(S, f32, expansion)                                                        \
    F(S, f32, drag_coefficient)                                                 \
    F(S, f32, heating)                                                          \
    F(S, f32, heat_capacity)                                                    \
    F(S, f32, max_temperature) /* 0 if the layer cannot glow. */                \
    F(S, u32, collides)                                                         \
    F(S, u32, on_hit)                                                           \
    F(S, u32, has_extras)                                                       \
    F(S, u32, tumbles)                                                          \
    F(S, u32, hook)                                                             \
    F(S, vec3f, stretch) /* Of the shape. X is negative in a mirror. */         \
    F(S, u32, hook_force)                                                       \
    F(S, Curves, over_life)                                                     \
    F(S, KeyTable, blackbody_colors) /* From EW_MIN_GLOW_TEMPERATURE to `max_temperature`. */
EW_SHARED_STRUCT(ew_layer_params, EW_LAYER_PARAMS);

/* In K. A cooler particle emits no visible light. */
#define EW_MIN_GLOW_TEMPERATURE 600
/* In K: radiance is proportional to exp(-this / temperature). Wien's law for green light has
 * 26,000; scene-relative brightness spans half as many stops. */
#define EW_WIEN_TEMPERATURE 12000

/* Spawns that are evenly spaced in time, along one ew_motion_segment of the emitter. */
#define EW_SPAWN_PARAMS(F, S)                                                     \
    F(S, vec3f, path0) /* The emitter's position is a cubic in t, from 0 to 1. */ \
    F(S, f32, first_t)                                                            \
    F(S, vec3f, path1)                                                            \
    F(S, f32, t_step)                                                             \
    F(S, vec3f, path2)                                                            \
    F(S, f32, first_time)                                                         \
    F(S, vec3f, path3)                                                            \
    F(S, f32, time_step)                                                          \
    F(S, vec3f, velocity0) /* The inherited velocity at each end. */              \
    F(S, u32, first_key)   /* The low 32 bits of the first id. */                 \
    F(S, vec3f, velocity1)                                                        \
    F(S, u32, salt)                                                               \
    F(S, vec3f, spin0) /* Likewise, the inherited spin. */                        \
    F(S, u32, layer)   /* EW_NONE clears the slots, for children to fill. */      \
    F(S, vec3f, spin1)                                                            \
    F(S, u32, unused)                                                             \
    F(S, vec4f, rotation0)                                                        \
    F(S, vec4f, rotation1)
EW_SHARED_STRUCT(ew_spawn_params, EW_SPAWN_PARAMS);

/* Lift is proportional to the air's density, and so is the weight of a hot gas at ambient pressure.
 * This is the fraction of a particle's weight at sea level that is solid, and stays constant. */
#define EW_SOLID_WEIGHT_FRACTION 0.05
/* The factors on size between which an expanding puff fades out. */
#define EW_EXPANSION_FADE_START 1.5
#define EW_MAX_EXPANSION 7

enum {
    EW_DENSITY_INTERVAL_COUNT = 256
};
/* In m. Interval i of the density table starts this times (i / count) squared above its bottom. */
#define EW_DENSITY_TABLE_TOP 400e3

EW_SHARED_ARRAY(DensityTable, EW_DENSITY_INTERVAL_COUNT);
EW_SHARED_ARRAY(WindTable, EW_MAX_WIND_LEVELS);

/* The air as a function of altitude. */
#define EW_AIR_PROFILE(F, S)                                                                       \
    F(S, vec3f, spin)                                                                              \
    F(S, u32, unused)                                                                              \
    F(S, f32, curvature)    /* 1 / `radius`, or 0 without a planet. */                             \
    F(S, f32, min_altitude) /* The start of `intervals`. Lower air is the same. */                 \
    F(S, u32, wind_count)                                                                          \
    F(S, f32, radius)      /* Of the ground. */                                                    \
    F(S, WindTable, winds) /* A velocity, and its altitude in w. */                                \
    /* The log of the density ratio and the temperature, at the start and end of each interval. */ \
    F(S, DensityTable, intervals)
EW_SHARED_STRUCT(ew_air_profile, EW_AIR_PROFILE);

/* Where a batch's particles are, which gives the meaning of its `frame_pose` and `frame_velocity`.
 */
enum {
    EW_FRAME_UNIFORM, /* In uniform air. Neither is used. */
    /* In the air profile. They are the up vector and the altitude of the chunk's origin at its
     * epoch, and the velocity of the ground. */
    EW_FRAME_PROFILE,
    EW_FRAME_LOCAL, /* In the parent's axes. They are the parent's rotation and spin. */
};

/* One layer of a chunk. */
#define EW_BATCH_PARAMS(F, S)                                                    \
    F(S, vec3f, origin) /* Relative to the camera. */                            \
    F(S, f32, time)                                                              \
    F(S, vec3f, wind)                                                            \
    F(S, u32, layer)                                                             \
    F(S, vec3f, gravity)                                                         \
    F(S, f32, simulated_time)    /* The time of the state in its slots. */       \
    F(S, vec3f, origin_velocity) /* Relative to the camera. */                   \
    F(S, f32, brightness)                                                        \
    F(S, vec4f, rotation) /* The emitter's, at the first spawn. */               \
    F(S, u32, salt)                                                              \
    F(S, u32, is_stream)    /* 1 if it is part of a stream, and 0 for a burst */ \
    F(S, u32, spawn_index)  /* EW_NONE if the batch has slots. */                \
    F(S, u32, visibility)   /* By the view's quality: see appearance.wgsl. */    \
    F(S, u32, parent_layer) /* The rest is for ribbons. */                       \
    F(S, u32, parent_salt)                                                       \
    F(S, u32, first_parent_key)                                                  \
    F(S, u32, frame_type)                                                        \
    F(S, vec4f, frame_pose)                                                      \
    F(S, vec3f, frame_velocity)                                                  \
    F(S, f32, density_ratio) /* The air's density over that at sea level. */
EW_SHARED_STRUCT(ew_batch_params, EW_BATCH_PARAMS);
typedef ew_batch_params ew_BatchParams;
enum {
    EW_ALIGN_BatchParams = 16
};

/* The bits of `flags` in EW_SIMULATION_PARAMS. */
enum {
    EW_STEP_HAS_NEIGHBORS = 1, /* The display copies hold the neighbor accelerations. */
    /* Neighbor forces are unavailable, so particles that are at rest stay so, as a heap does. */
    EW_STEP_HOLDS_RESTING = 2,
    /* Turbulence is an impulse at the end of each stride. The path within a stride is then the
     * closed form that frames evaluate, so it is continuous. */
    EW_STEP_DEFERS_TURBULENCE = 4,
};

/* A batch, and the further parameters that simulating it needs. */
#define EW_SIMULATION_PARAMS(F, S)                                                            \
    F(S, BatchParams, batch)                                                                  \
    F(S, vec3f, rest_velocity) /* Of a child that inherits no velocity. */                    \
    F(S, u32, first_step)                                                                     \
    F(S, vec3f, planet_position) /* The planet's center at the epoch. */                      \
    F(S, f32, mu)                                                                             \
    F(S, vec3f, planet_velocity)                                                              \
    F(S, u32, end_step)                                                                       \
    F(S, vec3f, noise_origin) /* In periods of the noise. */                                  \
    F(S, u32, first_child)                                                                    \
    F(S, vec3f, noise_velocity)                                                               \
    F(S, u32, next_sibling)                                                                   \
    F(S, u32, first_item)                                                                     \
    F(S, f32, step_duration)                                                                  \
    F(S, u32, stride) /* The fixed steps that one iteration covers. */                        \
    F(S, u32, flags)                                                                          \
    F(S, f32, noise_phase) /* At the epoch. */                                                \
    F(S, u32, first_key)                                                                      \
    /* The rest is for physical layers. */                                                    \
    F(S, f32, density)                                                                        \
    F(S, f32, temperature)                                                                    \
    F(S, vec3f, scene_position) /* The origin in the collision scene, at the step's start. */ \
    F(S, u32, current_step)                                                                   \
    F(S, vec3f, scene_position_low)                                                           \
    F(S, u32, hit_source) /* EW_NONE if it exchanges nothing. */                              \
    F(S, vec3f, velocity)                                                                     \
    F(S, u32, packed_emitter) /* See ew_pack_handle. */                                       \
    F(S, vec2u, patch_rows)   /* The indexed items that have its collider patches. */         \
    /* For any layer: the first of the indexed items that have an EW_FIELD_SAMPLE for each    \
     * iteration, or EW_NONE. */                                                              \
    F(S, u32, first_field_row)                                                                \
    F(S, u32, unused)
EW_SHARED_STRUCT(ew_simulation_params, EW_SIMULATION_PARAMS);

/* What follows the emitter, at the middle of one iteration. It fills two indexed items. */
#define EW_FIELD_SAMPLE(F, S)                                                                   \
    F(S, vec3f, position)    /* The center of the vortex, the attraction and the force hook. */ \
    F(S, f32, density_ratio) /* In local space, that at the parent. */                          \
    F(S, vec3f, axis)                                                                           \
    F(S, u32, unused)
EW_SHARED_STRUCT(ew_field_sample, EW_FIELD_SAMPLE);

/* The eddies per period of the noise in forces.wgsl, and its rate of change in Hz. */
#define EW_EDDY_PERIOD 16
#define EW_NOISE_PHASE_RATE 0.0625

/* One workgroup's particles. */
#define EW_WORK_ITEM(F, S)                                                \
    F(S, u32, batch_index) /* Into the kernel's table of parameters. */   \
    F(S, u32, first)       /* The first particle's index in its batch. */ \
    F(S, u32, slot)                                                       \
    F(S, u32, count)
EW_SHARED_STRUCT(ew_work_item, EW_WORK_ITEM);
typedef EW_ARRAY(ew_work_item) ew_work_item_list;

/* The stored state of a particle. Its other attributes are hashed from its key. */
#define EW_PARTICLE_SLOT(F, S)                                      \
    F(S, vec3f, position)                                           \
    F(S, f32, spawn_time) /* EW_EMPTY_SLOT_TIME in an empty slot */ \
    F(S, vec3f, velocity)                                           \
    F(S, u32, key)
EW_SHARED_STRUCT(ew_particle_slot, EW_PARTICLE_SLOT);

#define EW_EMPTY_SLOT_TIME 1e30F

#endif
