/* Ready-made effects, tuned by eye. Each layer gives the effect a silhouette, motion, light or
 * residue. */
#include "core/error.h"
#include "core/name_lookup.h"

#include <emberwake/particles.h>

#include <stdio.h>

static ew_layer_desc *add_layer(ew_emitter_desc *desc, const char *name, ew_layer_desc layer) {
    snprintf(layer.name, sizeof layer.name, "%s", name);
    desc->layers[desc->layer_count] = layer;
    return &desc->layers[desc->layer_count++];
}

static ew_layer_desc *add_child(ew_emitter_desc *desc, const char *name, ew_layer_desc layer,
                                const ew_layer_desc *source, ew_trigger trigger) {
    layer.source = (uint32_t)(source - desc->layers);
    layer.trigger = trigger;
    layer.least_quality = EW_QUALITY_BALANCED;
    return add_layer(desc, name, layer);
}

static void set_sphere_shape(ew_layer_desc *layer, double radius) {
    layer->shape = EW_SHAPE_SPHERE;
    layer->shape_size.x = radius;
}

static void set_disc_shape(ew_layer_desc *layer, double radius) {
    layer->shape = EW_SHAPE_DISC;
    layer->shape_size.x = radius;
}

/* A spark of burning steel. */
static ew_layer_desc make_spark_layer(void) {
    ew_layer_desc layer = ew_layer_desc_default();
    layer.life = (ew_range){0.35, 1.3};
    layer.speed = (ew_range){4, 14};
    layer.drag = (ew_range){1.2, 4};
    layer.inherit_velocity = 1;
    layer.size = (ew_range){0.002, 0.007};
    layer.size_over_life = (ew_curve){{{0, 1}, {0.8, 0.75}, {1, 0}}};
    layer.temperature = (ew_range){2100, 3100};
    layer.cooling = 0.4;
    layer.brightness = (ew_range){250, 1400};
    layer.flicker = 0.4;
    layer.streak = 1.0 / 45;
    return layer;
}

static ew_layer_desc make_ember_layer(void) {
    ew_layer_desc layer = ew_layer_desc_default();
    layer.life = (ew_range){1.5, 4.5};
    layer.speed = (ew_range){0.8, 3.5};
    layer.spread = 30;
    layer.inherit_velocity = 1;
    layer.drag = (ew_range){1.2, 2.6};
    layer.buoyancy = (ew_range){1.05, 1.4};
    layer.turbulence = 3.2;
    layer.eddy_size = 0.5;
    layer.size = (ew_range){0.003, 0.011};
    layer.opacity_over_life = (ew_curve){{{0, 0}, {0.04, 1}, {0.7, 0.9}, {1, 0}}};
    layer.temperature = (ew_range){1550, 2100};
    layer.cooling = 3;
    layer.brightness = (ew_range){40, 220};
    layer.flicker = 0.8;
    layer.streak = 1.0 / 30;
    return layer;
}

static ew_layer_desc make_puff_layer(double albedo) {
    ew_layer_desc layer = ew_layer_desc_default();
    layer.sprite = EW_SPRITE_PUFF;
    layer.blend = EW_BLEND_ALPHA;
    layer.lit = true;
    layer.color = (ew_vec3){albedo, 0.97 * albedo, 0.94 * albedo};
    layer.inherit_velocity = 1;
    layer.spin = (ew_range){0.05, 0.5};
    layer.size_over_life = (ew_curve){{{0, 0.22}, {0.15, 0.45}, {0.5, 0.75}, {1, 1}}};
    layer.opacity_over_life = (ew_curve){{{0, 0}, {0.03, 1}, {0.4, 0.6}, {0.75, 0.22}, {1, 0}}};
    layer.dissolve = 0.3;
    layer.expansion = 6;
    return layer;
}

static ew_layer_desc make_flame_layer(void) {
    ew_layer_desc layer = ew_layer_desc_default();
    layer.sprite = EW_SPRITE_FLAME;
    layer.inherit_velocity = 1;
    layer.spin = (ew_range){0.1, 1};
    layer.size_over_life = (ew_curve){{{0, 0.6}, {0.3, 1}, {1, 0.5}}};
    layer.opacity_over_life = (ew_curve){{{0, 0}, {0.15, 1}, {0.7, 0.8}, {1, 0}}};
    layer.temperature = (ew_range){1900, 2400};
    layer.cooling = 1;
    layer.dissolve = 0.25;
    layer.expansion = 6;
    return layer;
}

static ew_layer_desc make_shard_layer(void) {
    ew_layer_desc layer = ew_layer_desc_default();
    layer.sprite = EW_SPRITE_SHARD;
    layer.life = (ew_range){2, 4};
    layer.inherit_velocity = 1;
    layer.drag = (ew_range){0.1, 0.6};
    layer.color = (ew_vec3){0.3, 0.29, 0.28};
    layer.spin = (ew_range){1.5, 7};
    layer.dissolve = 0.55;
    layer.temperature = (ew_range){1700, 2100};
    layer.cooling = 8;
    layer.brightness = (ew_range){10, 18};
    return layer;
}

/* The smoke trail of a moving, burning particle. */
static ew_layer_desc make_smoke_ribbon_layer(double albedo, double life, double width) {
    ew_layer_desc layer = make_puff_layer(albedo);
    layer.sprite = EW_SPRITE_RIBBON;
    layer.rate = 12;
    layer.life = (ew_range){0.7 * life, life};
    layer.size = (ew_range){0.55 * width, width};
    layer.size_over_life = (ew_curve){{{0, 0.16}, {0.1, 0.36}, {0.4, 0.68}, {1, 1}}};
    layer.opacity = 0.85;
    layer.opacity_over_life = (ew_curve){{{0, 1}, {0.25, 0.75}, {0.65, 0.35}, {1, 0}}};
    layer.meander = 1.1;
    layer.billows = 0.7;
    layer.expansion = 60;
    layer.dissolve = 0.15;
    return layer;
}

static void make_sparks(ew_emitter_desc *desc) {
    ew_layer_desc *sparks = add_layer(desc, "sparks", make_spark_layer());
    sparks->rate = 1800;
    sparks->spread = 13;
    ew_layer_desc *strays = add_layer(desc, "strays", make_spark_layer());
    strays->rate = 130;
    strays->spread = 42;
    strays->life = (ew_range){0.15, 0.6};
    strays->least_quality = EW_QUALITY_BUDGETED;
    ew_layer_desc *splinters =
        add_child(desc, "splinters", make_spark_layer(), strays, EW_TRIGGER_DEATH);
    strays->size_over_life = (ew_curve){};
    splinters->burst = 6;
    splinters->life = (ew_range){0.04, 0.16};
    splinters->speed = (ew_range){2, 6};
    splinters->spread = 150;
    splinters->size = (ew_range){0.002, 0.004};
}

/* A buoyant effect takes its shape from gravity, so it keeps the Earth's in local space. */
static const ew_vec3 buoyant_gravity = {0, -9.80665, 0};

static void make_embers(ew_emitter_desc *desc) {
    desc->local_gravity = buoyant_gravity;
    ew_layer_desc *embers = add_layer(desc, "embers", make_ember_layer());
    embers->rate = 320;
    set_disc_shape(embers, 0.45);
}

static void make_smoke(ew_emitter_desc *desc) {
    desc->local_gravity = buoyant_gravity;
    ew_layer_desc *smoke = add_layer(desc, "smoke", make_puff_layer(0.62));
    smoke->rate = 42;
    smoke->life = (ew_range){6, 9};
    smoke->speed = (ew_range){1.8, 4};
    smoke->spread = 32;
    smoke->drag = (ew_range){0.6, 0.9};
    smoke->buoyancy = (ew_range){1.08, 1.13};
    smoke->turbulence = 0.55;
    smoke->eddy_size = 1.2;
    smoke->size = (ew_range){2.2, 4.4};
    smoke->opacity = 0.8;
    set_disc_shape(smoke, 0.25);
}

static void make_fire(ew_emitter_desc *desc) {
    desc->local_gravity = buoyant_gravity;
    ew_layer_desc *flames = add_layer(desc, "flames", make_flame_layer());
    flames->rate = 260;
    flames->life = (ew_range){0.45, 1.05};
    flames->speed = (ew_range){0.2, 0.9};
    flames->spread = 12;
    flames->drag = (ew_range){1.6, 2.4};
    flames->buoyancy = (ew_range){1.55, 1.8};
    flames->turbulence = 3;
    flames->eddy_size = 0.35;
    flames->attraction = 3;
    flames->field_position.y = 0.8;
    flames->field_radius = 0.7;
    flames->size = (ew_range){0.35, 0.8};
    flames->brightness = (ew_range){2, 4};
    flames->haze = 1;
    set_disc_shape(flames, 0.5);

    ew_layer_desc *smoke = add_layer(desc, "smoke", make_puff_layer(0.14));
    smoke->rate = 26;
    smoke->life = (ew_range){3, 4.5};
    smoke->speed = (ew_range){1.5, 2.5};
    smoke->spread = 12;
    smoke->drag = (ew_range){0.8, 1.1};
    smoke->buoyancy = (ew_range){1.12, 1.2};
    smoke->turbulence = 0.9;
    smoke->eddy_size = 0.8;
    smoke->size = (ew_range){1.5, 2.6};
    smoke->opacity = 0.5;
    smoke->opacity_over_life = (ew_curve){{{0.08, 0}, {0.28, 1}, {0.6, 0.5}, {1, 0}}};
    smoke->temperature = (ew_range){2000, 2200};
    smoke->cooling = 0.35;
    smoke->brightness = (ew_range){3, 5};
    smoke->least_quality = EW_QUALITY_BUDGETED;
    set_disc_shape(smoke, 0.25);

    ew_layer_desc *embers = add_layer(desc, "embers", make_ember_layer());
    embers->rate = 45;
    embers->least_quality = EW_QUALITY_BALANCED;
    set_disc_shape(embers, 0.45);
}

static void make_debris(ew_emitter_desc *desc) {
    ew_layer_desc *shards = add_layer(desc, "shards", make_shard_layer());
    shards->burst = 32;
    shards->speed = (ew_range){6, 15};
    shards->spread = 48;
    shards->size = (ew_range){0.35, 1.3};
    set_sphere_shape(shards, 0.4);
    ew_layer_desc *smoke =
        add_child(desc, "smoke", make_smoke_ribbon_layer(0.12, 1.8, 0.9), shards, EW_TRIGGER_PATH);
    smoke->least_quality = EW_QUALITY_MINIMUM;
    ew_layer_desc *sparks = add_child(desc, "sparks", make_spark_layer(), shards, EW_TRIGGER_PATH);
    sparks->rate = 22;
    sparks->speed = (ew_range){0.3, 2.5};
    sparks->spread = 180;
    set_sphere_shape(sparks, 0.12);
}

static void add_fireball(ew_emitter_desc *desc) {
    ew_layer_desc *ball = add_layer(desc, "fireball", make_puff_layer(0.045));
    ball->burst = 200;
    ball->life = (ew_range){2.6, 5.5};
    ball->speed = (ew_range){4, 21};
    ball->spread = 110;
    ball->drag = (ew_range){4, 5.5};
    ball->buoyancy = (ew_range){1.5, 2.4};
    ball->turbulence = 3.5;
    ball->eddy_size = 1.6;
    ball->size = (ew_range){3.2, 6.2};
    ball->size_over_life = (ew_curve){{{0, 0.15}, {0.03, 0.45}, {0.15, 0.68}, {1, 1}}};
    ball->opacity_over_life = (ew_curve){{{0, 1}, {0.35, 0.9}, {0.7, 0.4}, {1, 0}}};
    ball->temperature = (ew_range){2300, 3000};
    ball->cooling = 0.17;
    ball->brightness = (ew_range){50, 100};
    ball->dissolve = 0.45;
    ball->expansion = 12;
    set_sphere_shape(ball, 0.7);
}

static void make_explosion(ew_emitter_desc *desc) {
    desc->ground_burst = true;
    add_fireball(desc);
    ew_layer_desc *flash = add_layer(desc, "flash", make_flame_layer());
    flash->burst = 9;
    flash->life = (ew_range){0.05, 0.05};
    flash->speed = (ew_range){20, 60};
    flash->spread = 100;
    flash->size = (ew_range){7, 12};
    flash->size_over_life = (ew_curve){{{0, 0.6}, {1, 1}}};
    flash->temperature = (ew_range){3600, 4200};
    flash->brightness = (ew_range){25, 40};
    flash->opacity_over_life = (ew_curve){{{0, 1}, {0.4, 0.45}, {1, 0}}};

    ew_layer_desc *sparks = add_layer(desc, "sparks", make_spark_layer());
    sparks->burst = 900;
    sparks->life = (ew_range){0.5, 3.2};
    sparks->speed = (ew_range){8, 48};
    sparks->spread = 100;
    sparks->drag = (ew_range){1, 3};
    sparks->size = (ew_range){0.006, 0.028};
    sparks->cooling = 0.7;
    sparks->least_quality = EW_QUALITY_BUDGETED;

    ew_layer_desc *shards = add_layer(desc, "shards", make_shard_layer());
    shards->burst = 26;
    shards->speed = (ew_range){14, 27};
    shards->spread = 68;
    shards->drag = (ew_range){0.3, 0.9};
    shards->size = (ew_range){0.3, 1.1};
    shards->least_quality = EW_QUALITY_BUDGETED;
    add_child(desc, "trails", make_smoke_ribbon_layer(0.1, 1.8, 1.6), shards, EW_TRIGGER_PATH);
}

static void make_flares(ew_emitter_desc *desc) {
    ew_layer_desc *flares = add_layer(desc, "flares", ew_layer_desc_default());
    flares->rate = 5;
    flares->life = (ew_range){3.4, 4};
    flares->speed = (ew_range){24, 32};
    flares->spread = 65;
    flares->inherit_velocity = 1;
    flares->drag = (ew_range){0.5, 0.65};
    flares->sprite = EW_SPRITE_FLAME;
    flares->spin = (ew_range){4, 9};
    flares->size = (ew_range){2.1, 2.7};
    flares->size_over_life = (ew_curve){{{0, 0.2}, {0.04, 1}, {0.85, 0.85}, {1, 0}}};
    flares->temperature = (ew_range){2900, 3200};
    flares->cooling = 30;
    flares->brightness = (ew_range){70, 110};
    flares->flicker = 0.4;

    ew_layer_desc *smoke =
        add_child(desc, "smoke", make_smoke_ribbon_layer(0.8, 3.8, 9), flares, EW_TRIGGER_PATH);
    smoke->opacity = 0.72;
    smoke->billows = 0.75;
    smoke->temperature = (ew_range){2400, 2700};
    smoke->cooling = 0.04;
    smoke->brightness = (ew_range){14, 24};
    smoke->least_quality = EW_QUALITY_BUDGETED;

    ew_layer_desc *sparks = add_child(desc, "sparks", make_spark_layer(), flares, EW_TRIGGER_PATH);
    sparks->rate = 60;
    sparks->spread = 180;
    sparks->size = (ew_range){0.015, 0.04};
}

static const char *const names[] = {"sparks", "embers",    "smoke",  "fire",
                                    "debris", "explosion", "flares", nullptr};
static void (*const preset_builders[])(ew_emitter_desc *desc) = {
    make_sparks, make_embers, make_smoke, make_fire, make_debris, make_explosion, make_flares};
static_assert(EW_COUNT(preset_builders) + 1 == EW_COUNT(names), "every preset needs a name");

const char *const *ew_emitter_preset_names(void) {
    return names;
}

ew_result ew_emitter_desc_preset(ew_emitter_desc *desc, const char *name, ew_error *error) {
    if (!desc || !name) {
        return EW_FAIL(error, EW_ERROR_INVALID, "desc or name is NULL");
    }
    const int index = ew_name_find(names, "preset", name, error);
    if (index < 0) {
        return EW_ERROR_INVALID;
    }
    *desc = ew_emitter_desc_default();
    desc->layer_count = 0;
    preset_builders[index](desc);
    return EW_OK;
}
