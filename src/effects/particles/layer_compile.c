/* Compiles a layer's desc to its GPU parameters and CPU info. */
#include "core/fields.h"
#include "core/math.h"
#include "effects/particles/render/proxy_lights.h"
#include "models/blackbody.h"
#include "sim/pose.h"

#include <string.h>

/* An upper bound on the length of curl_noise in forces.wgsl. */
static constexpr double MAX_CURL = 4.8;
static constexpr int MIN_DECIMATED_COUNT = 256;
/* In K: the top of the color scale of a layer that glows only when it is heated. */
static constexpr float MAX_HEATED_TEMPERATURE = 2500;
/* In s: the longest steps under a planet's gravity, in an air field and with a force hook. */
static constexpr double MAX_ORBITAL_STEP = 4;
static constexpr double MAX_AIR_FIELD_STEP = 0.3;
static constexpr double MAX_HOOK_STEP = 0.035;

static ew_vec2f scale_range(ew_range range, double factor) {
    return (ew_vec2f){(float)(range.least * factor), (float)(range.most * factor)};
}

static void compile_motion(ew_layer_params *params, const ew_layer_desc *layer, double scale) {
    params->life = scale_range(layer->life, 1);
    params->speed = scale_range(layer->speed, scale);
    params->drag = scale_range(layer->drag, 1);
    params->gravity_factor =
        scale_range((ew_range){1 - layer->buoyancy.least, 1 - layer->buoyancy.most}, 1);
    params->shape = layer->shape;
    params->shape_size = ew_to_vec3f(ew_vec3_scale(layer->shape_size, scale));
    params->spread = (float)(1 - cos(layer->spread * EW_DEGREE));
    params->inherit_velocity = (float)layer->inherit_velocity;
    params->radial = layer->radial;
    params->hook = layer->hook;
    params->hook_force = layer->hook_force;
    params->turbulence = (float)(layer->turbulence * scale);
    params->noise_frequency = (float)(1 / (EW_EDDY_PERIOD * 2 * layer->eddy_size * scale));
    params->vortex = (float)(layer->vortex * scale);
    params->attraction = (float)(layer->attraction * scale);
    params->field_radius = (float)(layer->field_radius * scale);
    params->trigger = layer->trigger;
    if (layer->trigger == EW_TRIGGER_PATH) {
        params->rate = (float)layer->rate;
        params->delay = (float)layer->delay;
    }
}

static void compile_appearance(ew_layer_params *params, const ew_layer_desc *layer, double scale) {
    params->sprite = layer->sprite;
    params->size = scale_range(layer->size, scale);
    params->brightness = scale_range(layer->brightness, 1);
    params->temperature = scale_range(layer->temperature, 1);
    params->spin = scale_range(layer->spin, 1);
    params->column_count = layer->columns;
    params->frame_count = layer->columns * layer->rows;
    params->frame_rate = (float)layer->frame_rate;
    params->expansion = (float)layer->expansion;
    params->cooling = (float)layer->cooling;
    params->flicker = (float)layer->flicker;
    params->streak = (float)layer->streak;
    params->softness = (float)(layer->softness * scale);
    params->meander = (float)layer->meander;
    params->billows = (float)layer->billows;
    params->over_life = ew_curves_compile(
        &(ew_curves_desc){layer->color, &layer->color_over_life, layer->opacity,
                          &layer->opacity_over_life, &layer->size_over_life, layer->dissolve});
    params->opacity_weight = layer->blend == EW_BLEND_ALPHA ? 1 : 0;
    const size_t last = EW_COUNT(params->blackbody_colors.at) - 1;
    params->max_temperature = layer->heating > 0 && params->temperature.y == 0
                                  ? MAX_HEATED_TEMPERATURE
                                  : params->temperature.y;
    for (size_t i = 0; params->max_temperature > 0 && i <= last; i++) {
        const double temperature = ew_mix(EW_MIN_GLOW_TEMPERATURE,
                                          ew_max(params->max_temperature, EW_MIN_GLOW_TEMPERATURE),
                                          (double)i / (double)last);
        params->blackbody_colors.at[i] = ew_to_vec4f(ew_blackbody_color(temperature), 0);
    }
}

/* Sets `extent` to the sprite's radius, as a multiple of `size`. */
static ew_result compile_sprite(ew_compiled_layer *compiled, const ew_layer_desc *layer,
                                ew_asset current, ew_assets *assets, double *extent,
                                ew_error *error) {
    ew_layer_params *params = &compiled->params;
    ew_asset_state asset = {};
    *extent = 0.75;
    if (layer->sprite == EW_SPRITE_RIBBON) {
        *extent = 1 + 2 * layer->meander;
        EW_TRY(layer->billows > 0 ? ew_assets_require_puffs(assets, error) : EW_OK);
        EW_TRY(layer->asset.generation != 0
                   ? ew_assets_find(assets, layer->asset, current, false, "asset", &asset, error)
                   : EW_OK);
    } else if (layer->sprite == EW_SPRITE_PUFF || layer->sprite == EW_SPRITE_FLAME) {
        EW_TRY(ew_assets_require_puffs(assets, error));
    } else if (layer->sprite == EW_SPRITE_SHARD) {
        EW_TRY(ew_assets_require_shard(assets, error));
        EW_TRY(ew_assets_find(assets, assets->shard, current, true, "shard", &asset, error));
    } else if (layer->sprite == EW_SPRITE_MESH || layer->sprite == EW_SPRITE_IMAGE) {
        EW_TRY(ew_assets_find(assets, layer->asset, current, layer->sprite == EW_SPRITE_MESH,
                              "asset", &asset, error));
        *extent = ew_max(*extent, asset.radius);
    }
    compiled->info.sprite_asset = asset.handle;
    params->diameter_factor = layer->sprite == EW_SPRITE_MESH ? (float)(2 * asset.radius) : 1;
    params->first_mesh_triangle = asset.triangles.first;
    params->mesh_triangle_count = asset.triangles.count;
    params->atlas_cell = (ew_vec4f){(float)asset.image.x, (float)asset.image.y,
                                    (float)asset.image.width / (float)layer->columns,
                                    (float)asset.image.height / (float)layer->rows};
    return EW_OK;
}

/* Sets `extent` to the greatest distance of a spawn from the emitter, before scaling. */
static ew_result compile_shape(ew_compiled_layer *compiled, const ew_layer_desc *layer,
                               ew_asset current, const ew_assets *assets, double *extent,
                               ew_error *error) {
    *extent = layer->shape == EW_SHAPE_POINT ? 0 : ew_length(layer->shape_size);
    if (layer->shape == EW_SHAPE_MESH) {
        ew_asset_state mesh;
        EW_TRY(
            ew_assets_find(assets, layer->shape_mesh, current, true, "shape_mesh", &mesh, error));
        compiled->info.shape_mesh = mesh.handle;
        compiled->params.first_shape_triangle = mesh.triangles.first;
        compiled->params.shape_triangle_count = mesh.triangles.count;
        *extent = mesh.radius * layer->shape_size.x;
    }
    return EW_OK;
}

/* Precondition: the sprite and the info are compiled. */
static void compile_physics(ew_compiled_layer *compiled, const ew_emitter_desc *desc,
                            uint32_t index) {
    const ew_layer_desc *layer = &desc->layers[index];
    ew_layer_params *params = &compiled->params;
    ew_layer_info *info = &compiled->info;
    params->burst = layer->burst;
    info->is_physical = ew_layer_is_physical(layer);
    if (!info->is_physical) {
        return;
    }
    params->mass = scale_range(layer->mass, desc->scale * desc->scale * desc->scale);
    params->bounce = scale_range(layer->bounce, 1);
    params->contact_radius_factor = (float)(params->diameter_factor * layer->contact_size / 2);
    params->drag_coefficient = (float)layer->drag_coefficient;
    params->heating = (float)layer->heating;
    params->heat_capacity = (float)layer->heat_capacity;
    params->collides = info->collides = layer->collide;
    params->on_hit = layer->on_hit;
    params->tumbles = info->is_mesh;
    info->has_extras = layer->on_hit == EW_RESPONSE_STICK || info->is_mesh || layer->heating > 0;
    for (uint32_t i = index + 1; i < desc->layer_count; i++) {
        info->has_extras |=
            desc->layers[i].trigger == EW_TRIGGER_HIT && desc->layers[i].source == index;
    }
    params->has_extras = info->has_extras;
    info->exchanges = layer->exchange;
    info->channels = ew_layer_get_channels(layer);
    if (layer->separation > 0 || layer->cohesion > 0) {
        const double max_diameter = 2.0 * params->contact_radius_factor * layer->size.most *
                                    (layer->cohesion > 0 ? 2.5 : 1);
        info->neighbor_params = (ew_neighbor_params){
            ew_resolve_auto(layer->neighbour_radius, ew_max(max_diameter, 1e-4)) * desc->scale,
            layer->separation, layer->cohesion * desc->scale, layer->damping, layer->stacking};
    }
}

static bool depends_on_air(const ew_emitter_desc *desc, uint32_t index) {
    const ew_layer_desc *layer = &desc->layers[index];
    bool is_found = layer->drag.most > 0 || layer->buoyancy.most > 0 || layer->expansion > 0;
    for (uint32_t i = index + 1; i < desc->layer_count; i++) {
        is_found |= desc->layers[i].sprite == EW_SPRITE_RIBBON && desc->layers[i].source == index;
    }
    return is_found;
}

/* Returns true if the world's forces on a particle change along its path. */
static bool has_varying_forces(const ew_layer_conditions *conditions, bool is_local,
                               bool is_affected_by_air) {
    return (conditions->has_central_gravity && !is_local) ||
           (conditions->has_air_field && is_affected_by_air);
}

static bool is_recurrent(const ew_emitter_desc *desc, uint32_t index,
                         const ew_layer_conditions *conditions) {
    const ew_layer_desc *layer = &desc->layers[index];
    const bool needs_steps = ew_layer_has_fields(layer) || ew_layer_is_physical(layer) ||
                             has_varying_forces(conditions, desc->space == EW_PARTICLE_SPACE_LOCAL,
                                                depends_on_air(desc, index));
    return layer->sprite != EW_SPRITE_RIBBON &&
           (layer->simulation == EW_SIMULATION_AUTO ? needs_steps
                                                    : layer->simulation == EW_SIMULATION_RECURRENT);
}

/* Returns a fraction of the time in which each force moves a particle across its own length scale.
 */
static double get_max_step_duration(const ew_layer_desc *layer) {
    const double field_acceleration = fabs(layer->vortex) + fabs(layer->attraction);
    const double duration = ew_min(0.5 * sqrt(layer->eddy_size / (layer->turbulence + 1e-30)),
                                   0.2 * sqrt(layer->field_radius / (field_acceleration + 1e-30)));
    return ew_min(duration, layer->hook_force ? MAX_HOOK_STEP : EW_MAX_SECONDS);
}

/* Precondition: `is_recurrent` is set. */
static void apply_conditions(ew_layer_info *info, const ew_layer_conditions *conditions) {
    if (conditions->has_central_gravity || conditions->has_air_field) {
        info->max_step_duration =
            ew_min(info->max_step_duration,
                   conditions->has_air_field ? MAX_AIR_FIELD_STEP : MAX_ORBITAL_STEP);
    }
    info->follows_emitter |= info->is_local && info->is_recurrent && conditions->has_air_field;
}

bool ew_layer_needs_conversion(const ew_layer_info *info, const ew_layer_conditions *conditions) {
    return info->is_auto && !info->is_recurrent && !info->is_ribbon &&
           has_varying_forces(conditions, info->is_local, info->depends_on_air);
}

void ew_layer_convert(ew_compiled_layer *compiled, const ew_layer_conditions *conditions) {
    ew_layer_info *info = &compiled->info;
    compiled->params.recurrent = info->is_recurrent = !info->is_ribbon;
    info->is_slotless = info->is_ground_burst = false;
    info->has_children |= info->has_ribbon;
    apply_conditions(info, conditions);
}

/* docs/speed.md has the measurements behind the rules. */
static void choose_classes(ew_layer_info *info, const ew_emitter_desc *desc,
                           const ew_layer_conditions *conditions) {
    const ew_layer_desc *layer = &desc->layers[info->layer];
    info->is_recurrent = is_recurrent(desc, info->layer, conditions);
    info->is_auto = layer->simulation == EW_SIMULATION_AUTO;
    info->max_step_duration = get_max_step_duration(layer);
    apply_conditions(info, conditions);
    info->is_slotless = info->is_ribbon && !is_recurrent(desc, layer->source, conditions);
    for (uint32_t i = info->layer + 1; i < desc->layer_count; i++) {
        const ew_layer_desc *other = &desc->layers[i];
        const bool is_child = other->trigger != EW_TRIGGER_NONE && other->source == info->layer;
        info->has_ribbon |= is_child && other->sprite == EW_SPRITE_RIBBON;
        info->has_children |= is_child && (info->is_recurrent || other->sprite != EW_SPRITE_RIBBON);
    }
    const bool has_varied_life = layer->life.least <= 0.5 * layer->life.most;
    info->is_dense = info->is_recurrent && (layer->compaction == EW_COMPACTION_AUTO
                                                ? has_varied_life
                                                : layer->compaction == EW_COMPACTION_DENSE);
}

static void compile_info(ew_layer_info *info, const ew_emitter_desc *desc, uint32_t index) {
    const ew_layer_desc *layer = &desc->layers[index];
    info->hierarchy = ew_get_layer_hierarchy(desc, index);
    info->layer = index;
    info->parent_layer = layer->trigger == EW_TRIGGER_NONE ? EW_NONE : layer->source;
    info->is_ground_burst = desc->ground_burst && layer->trigger == EW_TRIGGER_NONE;
    info->salt = ew_hash(desc->seed, index);
    info->min_quality = layer->least_quality;
    info->is_ribbon = layer->sprite == EW_SPRITE_RIBBON;
    info->has_billows = info->is_ribbon && layer->billows > 0;
    info->haze = layer->haze;
    info->min_radius = layer->size.least / 2;
    info->follows_emitter = layer->vortex != 0 || layer->attraction != 0 || layer->hook_force;
    info->hook_force = layer->hook_force;
    info->is_mesh = layer->sprite == EW_SPRITE_SHARD || layer->sprite == EW_SPRITE_MESH;
    info->is_splattable =
        layer->sprite <= EW_SPRITE_DISC && layer->blend == EW_BLEND_ADD && !layer->lit;
    info->is_lit = layer->lit || info->is_mesh;
    info->has_opacity = layer->blend == EW_BLEND_ALPHA;
    info->allows_decimation = !info->is_mesh && !info->is_ribbon &&
                              ew_layer_get_max_alive(&desc->layers[info->hierarchy.root]) *
                                      info->hierarchy.slots_per_root >=
                                  MIN_DECIMATED_COUNT;
    info->depends_on_air = depends_on_air(desc, index);
    info->ignores_density = desc->ignore_density;
    info->is_local = desc->space == EW_PARTICLE_SPACE_LOCAL;
    info->expands = layer->expansion > 0;
    info->drag = layer->drag;
    info->life = layer->life.most;
    info->speed = layer->speed.most * desc->scale;
    info->gravity_factor = ew_max(fabs(1 - layer->buoyancy.least), fabs(1 - layer->buoyancy.most));
    info->max_acceleration =
        (MAX_CURL * layer->turbulence + fabs(layer->vortex) + fabs(layer->attraction)) *
        desc->scale;
    info->streak = layer->streak;
    info->inherit_velocity = layer->inherit_velocity;
    info->eddy_size = 2 * layer->eddy_size * desc->scale;
    info->field_position = ew_vec3_scale(layer->field_position, desc->scale);
}

/* Applies the parent's scale to the shape and the force field. A child layer and the local gravity
 * are only mirrored. Returns the greatest factor on the shape's lengths. */
static double apply_parent_scale(ew_compiled_layer *compiled, const ew_emitter_desc *desc,
                                 ew_vec3 parent_scale) {
    const ew_pose pose = {.rotation = ew_quat_from_direction(ew_normalize(desc->direction))};
    ew_vec3 scale;
    ew_pose_scale(&pose, parent_scale, &scale);
    /* Rounding must not make the parameters depend on `direction` where the scale does not. */
    scale = ew_from_vec3f(ew_to_vec3f(scale));
    const double handedness = copysign(1, scale.x);
    const ew_vec3 stretch =
        compiled->info.parent_layer == EW_NONE ? scale : (ew_vec3){handedness, 1, 1};
    compiled->params.stretch = ew_to_vec3f(stretch);
    const ew_vec3 signs = {copysign(1, parent_scale.x), copysign(1, parent_scale.y),
                           copysign(1, parent_scale.z)};
    compiled->info.local_gravity = ew_vec3_mul(desc->local_gravity, signs);
    compiled->params.vortex *= (float)handedness;
    compiled->info.field_position = ew_vec3_mul(compiled->info.field_position, scale);
    return ew_max(fabs(stretch.x), ew_max(stretch.y, stretch.z));
}

ew_result ew_layer_compile(ew_compiled_layer *compiled, const ew_emitter_desc *desc, uint32_t index,
                           const ew_layer_info *current, const ew_layer_conditions *conditions,
                           ew_assets *assets, ew_error *error) {
    const ew_layer_desc *layer = &desc->layers[index];
    memset(
        compiled, 0,
        sizeof *compiled); /* This zeroes the padding too, because layers are compared as bytes. */
    double sprite_extent = 0;
    double shape_extent = 0;
    EW_TRY(compile_sprite(compiled, layer, current ? current->sprite_asset : (ew_asset){}, assets,
                          &sprite_extent, error));
    EW_TRY(compile_shape(compiled, layer, current ? current->shape_mesh : (ew_asset){}, assets,
                         &shape_extent, error));
    compile_motion(&compiled->params, layer, desc->scale);
    compile_appearance(&compiled->params, layer, desc->scale);
    compile_info(&compiled->info, desc, index);
    choose_classes(&compiled->info, desc, conditions);
    compile_physics(compiled, desc, index);
    shape_extent *= apply_parent_scale(compiled, desc, conditions->parent_scale);
    sprite_extent *= layer->size.most * ew_curves_get_max_size(&compiled->params.over_life);
    compiled->info.extent = (shape_extent + sprite_extent) * desc->scale;
    compiled->params.ignores_density = desc->ignore_density;
    compiled->params.lit = compiled->info.is_lit;
    compiled->params.recurrent = compiled->info.is_recurrent;
    compiled->params.slots_per_parent = (uint32_t)compiled->info.hierarchy.slots_per_parent;
    if (compiled->info.is_ribbon) {
        compiled->params.knot_count = compiled->params.slots_per_parent;
        compiled->params.slots_per_parent =
            (uint32_t)ew_min(ew_count_path_spawns(desc, index), UINT32_MAX);
    }
    ew_layer_compile_light(compiled);
    return EW_OK;
}
