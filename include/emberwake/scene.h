/* Scene files: a second library, emberwake_scene, so that the core needs no YAML. It reads text
 * that the host supplies, and opens no file. Use each scene from one thread at a time. */
#ifndef EMBERWAKE_SCENE_H
#define EMBERWAKE_SCENE_H

#include <emberwake/emberwake.h>

#define EW_SCENE_VERSION 1
#define EW_MAX_SCENE_BYTES (16 << 20)
#define EW_MAX_SCENE_NESTING 32
#define EW_MAX_SCENE_NODES 1500000 /* keys and values, counting all that each alias stands for */
#define EW_MAX_SCENE_BODIES 16384  /* copies included */
#define EW_MAX_SCENE_ASSETS 256
#define EW_MAX_SCENE_PRESETS 256 /* files */
#define EW_MAX_PRESET_BYTES (256 << 10)
#define EW_MAX_CSV_BYTES (256 << 20)
#define EW_MAX_CSV_ROWS 2000000      /* of one keyed input */
#define EW_MAX_SCENE_HEIGHTS 1100000 /* of one terrain */
#define EW_MAX_REPLAY 3600           /* s, of a scene that has neighbors or records totals */
#define EW_NO_BODY (-1)

typedef struct ew_scene ew_scene;
typedef struct ew_player ew_player;

typedef struct ew_scene_source {
    const char *name; /* begins each message, as in "name:line:column: cause" */
    const char *text; /* YAML or JSON, in UTF-8, or in UTF-16 with a byte-order mark */
    size_t size;
    const char *const *overrides; /* each "PATH=VALUE", applied in order */
    size_t override_count;
    ew_allocator allocator;
    /* Gives the text of a file of presets, hooks or CSV, which must last until the next call. CSV
     * is in UTF-8. `path` begins with the directory in `name`. With none, a scene that names such a
     * file is refused. */
    ew_result (*read)(void *user, const char *path, const char **text, size_t *size,
                      ew_error *error);
    void *user;
} ew_scene_source;

/* The members of the structs below are the keys of docs/scene-keys.md. */

typedef struct ew_scene_copies {
    uint32_t count;
    ew_vec3 around, step, scatter;
    double tilt;
} ew_scene_copies;

typedef enum ew_solid {
    EW_SOLID_NONE,
    EW_SOLID_SPHERE,
    EW_SOLID_BOX,
    EW_SOLID_PROFILE,
    EW_SOLID_PLATE,
    EW_SOLID_MESH,
    EW_SOLID_CAPSULE,
    EW_SOLID_TERRAIN,
} ew_solid;

typedef struct ew_scene_body {
    const char *name;
    int32_t parent; /* an index into the bodies, or EW_NO_BODY */
    ew_vec3 position, velocity, rotation, spin;
    ew_scene_copies copies;
    const ew_pose *poses; /* of each copy, in the world */

    ew_solid solid;
    const char *solid_place; /* "name:line:column" of the solid, for a mesh loader's messages */
    double sphere;
    ew_vec3 box;
    ew_vec3 capsule; /* its radius, and the length between its centers */
    ew_heightfield_desc terrain;
    const double *outline; /* the pairs of a profile or a plate */
    size_t outline_count;
    const char *mesh; /* as written: relative to the scene file */
    /* Of its solid, including what it inherits from its parents. It is negative in a mirror, which
     * reverses the winding of triangles. */
    ew_vec3 scale;
    ew_vec3 child_scale; /* of the positions of its children, effects and camera */
    double thickness;
    uint32_t facets;

    const ew_collider_desc *collider; /* NULL for none */
    double detach;
    bool is_hull; /* its solid is a part of some re-entry's hull */

    bool visible;
    ew_vec3 color, emission;
    double metal, roughness, panels;
    double opacity, softness;
} ew_scene_body;

typedef struct ew_scene_effect {
    const char *name;
    int32_t parent;
    ew_scene_copies copies;
    /* The one that matches `type`, if any, equals `parameters`. The others are NULL. */
    const ew_plume_desc *plume;
    const ew_emitter_desc *particles;
    const ew_trail_desc *trail;
    const ew_reentry_desc *reentry;
    const ew_effect_type *type;
    const void *parameters; /* The parameter struct of `type`. */
} ew_scene_effect;

/* A file that effects use, for the host to load. */
typedef struct ew_scene_asset {
    const char *path;  /* relative to the scene file */
    const char *place; /* "name:line:column" */
    bool is_mesh;      /* otherwise an image */
} ew_scene_asset;

typedef struct ew_scene_planet {
    ew_vec3 centre;
    double mu;
    double radius; /* 0 unless the air varies with position */
    ew_vec3 spin;
} ew_scene_planet;

typedef struct ew_scene_air {
    ew_atmosphere atmosphere;
    double altitude;
    double temperature, pressure, density;
    ew_vec3 wind;
    double relative_humidity;
    /* Without a planet's radius, the altitudes have been made relative to Y = 0. */
    ew_wind_profile wind_profile;
} ew_scene_air;

typedef struct ew_scene_fog {
    ew_vec3 color;
    double density, height_falloff;
} ew_scene_fog;

typedef struct ew_scene_camera {
    int32_t parent;
    ew_vec3 position, target;
    double fov;
    double roll;
} ew_scene_camera;

typedef struct ew_scene_sun {
    double elevation, azimuth, brightness;
} ew_scene_sun;

typedef struct ew_scene_ground {
    double height;
    ew_vec3 color;
    const ew_collider_desc *collider; /* NULL for none */
} ew_scene_ground;

/* Everything in a scene, with its keyed inputs evaluated at one time. */
typedef struct ew_scene_state {
    uint32_t seed;
    double time;
    uint32_t particle_budget, substeps;
    ew_vec3 gravity;
    ew_scene_planet planet;
    ew_vec3 background, ambient;
    bool has_sky, has_ground;
    ew_post_settings post;
    ew_scene_air air;
    ew_scene_camera camera;
    ew_scene_sun sun;
    ew_scene_ground ground;
    const ew_scene_body *bodies;
    size_t body_count;
    const ew_scene_effect *effects;
    size_t effect_count;
    const ew_scene_asset *assets;
    size_t asset_count;
    const ew_wind *winds;
    size_t wind_count;
    const ew_blast *blasts;
    size_t blast_count;
    ew_hooks_desc hooks; /* for the desc of the player's world */
    ew_scene_fog fog;
    /* The unit of `sun.brightness` and `post.exposure`: the radiance that 1 stands for in every
     * other color of the scene. The calls below are pre-exposed by it, so that a target of half
     * floats cannot overflow. */
    double emission_scale;
    ew_vec3 up; /* the vertical from which the sun's elevation is measured */
} ew_scene_state;

/* Returns the field that describes `inputs[index]`. Its desc is the whole `inputs` array. */
EW_SCENE_API ew_field ew_scene_input_field(const ew_hook_input *inputs, size_t index);

/* Returns the field tables of a file's sections. The list ends with NULL. */
EW_SCENE_API const ew_field_table *const *ew_scene_tables(void);

/* Needs no GPU. The scene keeps nothing of `source`. Returns EW_ERROR_INVALID for an error in the
 * text, or if the caller was compiled against other struct layouts (see version.h). */
static inline ew_result ew_scene_load(const ew_scene_source *source, ew_scene **scene,
                                      ew_error *error);
EW_SCENE_API void ew_scene_destroy(ew_scene *scene);

/* Evaluates the scene at `time`. It returns the same struct each time, which this call and
 * ew_player_play overwrite. */
EW_SCENE_API const ew_scene_state *ew_scene_at(ew_scene *scene, ew_ticks time);

/* Computes the scene's camera, with reversed depth and no far plane. */
EW_SCENE_API ew_result ew_scene_get_camera(const ew_scene_state *state, double aspect,
                                           ew_camera *camera, ew_error *error);

/* Returns the air of the whole scene or, with a planet's radius, that at the origin. If the origin
 * is deep inside the planet, it is the air at the surface. */
EW_SCENE_API ew_air ew_scene_get_air(const ew_scene_state *state);

/* Returns the planet whose air the scene has. Its `radius` is 0 if the air is uniform. */
EW_SCENE_API ew_planet ew_scene_get_planet(const ew_scene_state *state);

/* Returns the sun and the ambient light. With a sky or a planet's radius, its `sky` is set. */
EW_SCENE_API ew_lighting ew_scene_get_lighting(const ew_scene_state *state);

/* Returns the `fog` of a view of the scene. */
EW_SCENE_API ew_fog ew_scene_get_fog(const ew_scene_state *state);

/* Returns `state->post`, with the exposure that suits ew_scene_get_lighting. */
EW_SCENE_API ew_post_settings ew_scene_get_post_settings(const ew_scene_state *state);

/* Returns the start time in seconds of the first emitter that collides and exchanges, or infinity
 * if there is none. */
EW_SCENE_API double ew_scene_first_collision(const ew_scene_state *state);

/* The resources that the host has created for a scene. Each may be NULL if the scene needs none. */
typedef struct ew_scene_props {
    const ew_asset *assets; /* one for each of the scene's */
    const ew_hull *hulls;   /* one for each body; only those of bodies with `is_hull` are read */
    const ew_surface *surfaces; /* likewise, for those whose collider is a surface */
    /* Keeps what each collider receives. The player then replays from the first collision, and must
     * wait for the GPU: see ew_player_play. */
    bool totals;
} ew_scene_props;

/* Puts a scene's bodies and effects into a fresh world. The scene and the world must outlive the
 * player, and destroying the player takes them out again. */
EW_SCENE_API ew_result ew_player_create(ew_scene *scene, ew_world *world, ew_scene_props props,
                                        ew_player **player, ew_error *error);
EW_SCENE_API void ew_player_destroy(ew_player *player);

/* Feeds the scene's inputs on the world's step grid and advances to `time`, seeking if that is
 * behind or far ahead. The outcome depends on `time` alone, not on earlier calls. It gives
 * EW_PENDING when ew_world_replay does, and with `totals` until it has every
 * exchange: submit, call ew_world_submitted, poll the device, and call it again. */
EW_SCENE_API ew_result ew_player_play(ew_player *player, WGPUCommandEncoder encoder, ew_ticks time,
                                      ew_error *error);

/* Returns the amounts that all copies of `body` have received since time 0. EW_NO_BODY selects the
 * ground. */
EW_SCENE_API ew_amounts ew_player_received(const ew_player *player, int32_t body);

/* Returns one copy of the effect at index `effect` in the state, or all zeros if either index is
 * out of range. */
EW_SCENE_API ew_effect ew_player_get_effect(const ew_player *player, size_t effect, uint32_t copy);

/* Each returns the same effect as a typed handle, or all zeros if it is of another type. */
EW_SCENE_API ew_plume ew_player_plume(const ew_player *player, size_t effect, uint32_t copy);
EW_SCENE_API ew_emitter ew_player_emitter(const ew_player *player, size_t effect, uint32_t copy);
EW_SCENE_API ew_reentry ew_player_reentry(const ew_player *player, size_t effect, uint32_t copy);
EW_SCENE_API ew_trail ew_player_trail(const ew_player *player, size_t effect, uint32_t copy);

/* Every struct of the scene library that a caller may allocate or read. */
/* clang-format off */
#define EW_SCENE_ABI_STRUCTS(X) \
    X(ew_scene_air) X(ew_scene_asset) X(ew_scene_body) X(ew_scene_camera) X(ew_scene_copies) \
    X(ew_scene_effect) X(ew_scene_ground) X(ew_scene_planet) X(ew_scene_props) \
    X(ew_scene_source) X(ew_scene_state) X(ew_scene_sun) X(ew_scene_fog)
/* clang-format on */

/* `core_abi` is as in version.h. `scene_abi` lists the sizes of EW_SCENE_ABI_STRUCTS. */
EW_SCENE_API ew_result ew_scene_load_for_abi(const ew_abi *core_abi, const ew_abi *scene_abi,
                                             const ew_scene_source *source, ew_scene **scene,
                                             ew_error *error);

static inline ew_result ew_scene_load(const ew_scene_source *source, ew_scene **scene,
                                      ew_error *error) {
    static const uint16_t sizes[] = {EW_SCENE_ABI_STRUCTS(EW_ABI_SIZE)};
    static const ew_abi abi = {EW_ABI_VERSION, sizeof sizes / sizeof *sizes, sizes};
    return ew_scene_load_for_abi(ew_get_header_abi(), &abi, source, scene, error);
}

#endif
