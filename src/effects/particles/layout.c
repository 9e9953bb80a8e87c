/* Exports layout.h, and the public enums that it uses, to WGSL. */
#include "effects/particles/layout.h"

#include "physics/layout.h"

#include <emberwake/exchange.h>
#include <emberwake/particles.h>

static_assert(EW_FIRST_EFFECT_BINDING - EW_PHYSICS_BINDING_COUNT >= 0,
              "particle bindings must follow those of physics");

EW_SHADER_HEADER(ew_effects_particles_layout_h, EW_WGSL_STRUCT(LayerParams, EW_LAYER_PARAMS),
                 EW_WGSL_STRUCT(SpawnParams, EW_SPAWN_PARAMS), EW_WGSL_ARRAY(WindTable),
                 EW_WGSL_ARRAY(DensityTable), EW_WGSL_STRUCT(AirProfile, EW_AIR_PROFILE),
                 EW_WGSL_U32(DENSITY_INTERVAL_COUNT), EW_WGSL_FLOAT(DENSITY_TABLE_TOP),
                 EW_WGSL_U32(FRAME_PROFILE), EW_WGSL_U32(FRAME_LOCAL),
                 EW_WGSL_U32(STEP_HAS_NEIGHBORS), EW_WGSL_U32(STEP_HOLDS_RESTING),
                 EW_WGSL_U32(STEP_DEFERS_TURBULENCE), EW_WGSL_FLOAT(SOLID_WEIGHT_FRACTION),
                 EW_WGSL_FLOAT(EXPANSION_FADE_START), EW_WGSL_FLOAT(MAX_EXPANSION),
                 EW_WGSL_FLOAT(REFERENCE_DENSITY), EW_WGSL_STRUCT(BatchParams, EW_BATCH_PARAMS),
                 EW_WGSL_STRUCT(SimulationParams, EW_SIMULATION_PARAMS),
                 EW_WGSL_STRUCT(FieldSample, EW_FIELD_SAMPLE),
                 EW_WGSL_STRUCT(WorkItem, EW_WORK_ITEM),
                 EW_WGSL_STRUCT(ParticleSlot, EW_PARTICLE_SLOT), EW_WGSL_U32(NONE),
                 EW_WGSL_U32(SLOTS_PER_PAGE), EW_WGSL_U32(PAGES_PER_BUFFER),
                 EW_WGSL_U32_AS(WORDS_PER_SLOT, (int)(sizeof(ew_particle_slot) / sizeof(uint32_t))),
                 EW_WGSL_U32(MAX_LAYERS), EW_WGSL_U32_AS(BLACKBODY_COLOR_COUNT, EW_MAX_KEYS),
                 EW_WGSL_U32(MAX_DESCENDANTS), EW_WGSL_U32_AS(MAX_HITS_PER_STEP, EW_MAX_HITS),
                 EW_WGSL_U32(SHAPE_POINT), EW_WGSL_U32(SHAPE_SPHERE), EW_WGSL_U32(SHAPE_BOX),
                 EW_WGSL_U32(SHAPE_CONE), EW_WGSL_U32(SHAPE_DISC), EW_WGSL_U32(TRIGGER_NONE),
                 EW_WGSL_U32(TRIGGER_PATH), EW_WGSL_U32(TRIGGER_DEATH), EW_WGSL_U32(TRIGGER_HIT),
                 EW_WGSL_U32(RESPONSE_BOUNCE), EW_WGSL_U32(RESPONSE_DIE),
                 EW_WGSL_FLOAT(EMPTY_SLOT_TIME), EW_WGSL_FLOAT(MIN_GLOW_TEMPERATURE),
                 EW_WGSL_FLOAT(WIEN_TEMPERATURE), EW_WGSL_FLOAT(NOISE_PHASE_RATE),
                 EW_PARTICLE_BINDINGS(EW_WGSL_BINDING));
