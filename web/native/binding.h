/* The functions that JavaScript calls in addition to the public API. tools/bindings.mjs parses this
 * header. */
#ifndef WEB_BINDING_H
#define WEB_BINDING_H

#include <emberwake/scene.h>

/* Every `tokens` string below is a document serialized by src/document.js. */

/* A file that a scene can refer to. Exactly one of `text`, `image` and `mesh` is set. */
typedef struct web_file {
    const char *path;
    const char *text; /* WGSL source, or the tokens of a preset file. */
    ew_image_desc image;
    ew_mesh_desc mesh;
    const uint8_t *colors; /* The linear RGB of each vertex of `mesh`, or nullptr for white. */
} web_file;

typedef struct web_source {
    const char *name, *tokens;
    const web_file *files;
    size_t file_count;
} web_source;

struct host_loaded_scene;

/* Defined in loaded_scene.c. */
ew_result web_scene_load(const web_source *source, struct host_loaded_scene **loaded_scene,
                         ew_error *error);
void web_scene_free(struct host_loaded_scene *loaded_scene);

/* Defined in world.c. */
ew_result web_world_create(WGPUDevice device, bool software, double meters_per_unit,
                           struct host_loaded_scene *loaded_scene, ew_world **world,
                           ew_error *error);
ew_result web_player_create(ew_world *world, struct host_loaded_scene *loaded_scene,
                            ew_player **player, ew_error *error);
/* Sets the world's air, gravity, lighting and particle budget from `loaded_scene`, and its winds if
 * `with_winds` is true. They are in SI units, whatever the world's unit. */
ew_result web_world_apply_environment(ew_world *world, struct host_loaded_scene *loaded_scene,
                                      bool with_winds, ew_error *error);
/* The public create calls are inline functions, which the module cannot export. */
ew_result web_post_create(WGPUDevice device, ew_post **post, ew_error *error);
ew_result web_timer_create(WGPUDevice device, ew_timer **timer, ew_error *error);
void web_asset_destroy(ew_world *world, ew_asset asset, bool is_mesh);
/* Fails with the file, line and cause of a browser's shader error `message`. `compilation` is the
 * first user pointer of the error scope, whose callback must not have run yet. */
ew_result web_translate_shader_error(const void *compilation, const char *message, ew_error *error);
ew_blast web_blast_default(void);
ew_result web_governor_update(const ew_governor *governor, double ms, ew_governor *next,
                              ew_error *error);

typedef struct web_lights {
    const ew_light *lights; /* Valid until the next call. */
    uint32_t light_count;
} web_lights;

ew_result web_frame_get_lights(ew_world *world, ew_frame frame, uint32_t capacity,
                               web_lights *result);

/* Returns true if any of the last `view_count` views of `frame` recorded commands. */
bool web_frame_has_drawn(ew_world *world, ew_frame frame, uint32_t view_count);
uint32_t web_frame_count_views(ew_world *world, ew_frame frame);

/* Returns the text of ew_medium_get_wgsl, or nullptr if there is no memory for it. */
const char *web_get_medium_wgsl(void);

/* An effect for the functions of effects.c. */
typedef struct web_effect {
    ew_effect handle;
    ew_emitter emitter; /* The same handle if the effect is particles, and otherwise zero. */
    ew_hull hull;
    ew_body body;
} web_effect;

/* Creates the effect that `tokens` describes if `previous` has no effect handle, and otherwise
 * updates it. `hull` is used for a new effect with EW_EFFECT_HAS_HULL, and may be nullptr. */
ew_result web_effect_apply(ew_world *world, const web_effect *previous, const char *tokens,
                           const ew_mesh_desc *hull, web_effect *updated, ew_error *error);
void web_effect_destroy(ew_world *world, const web_effect *effect);

typedef struct web_report {
    const char *names[EW_MAX_REPORT_VALUES]; /* Unused items are nullptr. */
    double values[EW_MAX_REPORT_VALUES];
} web_report;

ew_result web_effect_get_report(ew_world *world, ew_effect effect, web_report *report);
/* Returns nullptr if `index` is past the last type. */
const char *web_get_effect_type_name(uint32_t index);

/* A body whose pose is synchronized with a host matrix, by transform_sync.c. */
typedef struct web_synced_body {
    double matrix[16];  /* Column-major. */
    ew_vec3 unit_scale; /* The lengths of the matrix's axes at which the body's scale is 1. */
    ew_vec3 last_scale;
    ew_pose last_pose;
    ew_body body;
    uint32_t teleports; /* If nonzero, the next update is a teleport. */
} web_synced_body;

/* Returns the scale of a body with `matrix`, within the range of ew_body_set_scale. A reflection is
 * treated as one along X. */
ew_vec3 web_get_matrix_scale(const double *matrix, ew_vec3 unit_scale);

/* `address` points to an array of `count` web_synced_body structs. */
ew_result web_sync_bodies(ew_world *world, uintptr_t address, uint32_t count, ew_ticks time);
void web_shift_synced_bodies(uintptr_t address, uint32_t count, ew_vec3 position, ew_vec3 velocity);

/* Defined in stage.c. */
typedef struct web_stage web_stage;

typedef struct web_stage_desc {
    uint32_t width, height;
    ew_quality quality;
    ew_debug_view debug;
    bool timings, software;
} web_stage_desc;

/* `previous` may be nullptr. If this succeeds, `previous` can no longer be drawn. */
ew_result web_stage_open(WGPUDevice device, const web_source *source, const web_stage_desc *desc,
                         web_stage *previous, web_stage **stage, ew_error *error);
void web_stage_close(web_stage *stage);
/* `orbit` is the yaw and pitch about the camera's target in degrees, and a factor for its
 * distance. */
ew_result web_stage_draw(web_stage *stage, ew_ticks time, ew_vec3 orbit, ew_error *error);
double web_stage_get_time(web_stage *stage);
WGPUTexture web_stage_get_texture(web_stage *stage);
ew_result web_stage_read_timings(web_stage *stage, ew_timings *timings, ew_error *error);

#endif
