/* The field tables of emitters and layers, and the constraints between fields. */
#include "core/fields.h"
#include "core/math.h"
#include "effects/particles/layer_hierarchy.h"
#include "render/quality.h"

#include <string.h>

#define NUMBER(member) EW_NUMBER(ew_layer_desc, member)
#define RANGE(member) EW_RANGE(ew_layer_desc, member)
#define INTEGER(member) EW_INTEGER(ew_layer_desc, member), ""
#define CHOICE(member, names, initial, help) \
    EW_CHOICE(ew_layer_desc, member, names), {initial}, help, EW_FIELD_FIXED, names

static const char *const triggers[] = {"none", "birth", "path", "death", "hit", nullptr};
static const char *const shapes[] = {"point", "sphere", "box", "cone", "disc", "mesh", nullptr};
static const char *const sprites[] = {"soft",   "disc",  "puff", "flame", "shard",
                                      "ribbon", "image", "mesh", nullptr};
static const char *const responses[] = {"bounce", "stick", "die", nullptr};
static const char *const simulations[] = {"auto", "analytic", "recurrent", nullptr};
static const char *const spaces[] = {"world", "local", nullptr};
static const char *const compactions[] = {"auto", "stable", "dense", nullptr};

/* clang-format off */
static const ew_field emitter_fields[] = {
    {EW_VECTOR(ew_emitter_desc, position), "m", -1e18, 1e18, {0, 0, 0},
     "In the parent's axes."},
    {EW_VECTOR(ew_emitter_desc, direction), "", -1e18, 1e18, {0, 1, 0},
     "The launch direction, in the parent's axes.", EW_FIELD_NONZERO},
    {EW_NUMBER(ew_emitter_desc, start), "s", 0, EW_MAX_SECONDS, {0},
     "The time at which the emitter starts.", EW_FIELD_FIXED},
    {EW_NUMBER(ew_emitter_desc, prewarm), "s", 0, 120, {0},
     "The emitter starts as if it had been running for this long.", EW_FIELD_FIXED},
    {EW_SWITCH(ew_emitter_desc, on_demand), {0},
     "The emitter spawns particles only when the host fires it.", EW_FIELD_FIXED},
    {EW_SWITCH(ew_emitter_desc, enabled), {1},
     "If false it spawns nothing, and the existing particles live on."},
    {EW_CHOICE(ew_emitter_desc, space, spaces), {EW_PARTICLE_SPACE_WORLD},
     "With `local`, particles and their air move and turn with the parent.", EW_FIELD_FIXED, spaces},
    {EW_VECTOR(ew_emitter_desc, local_gravity), "m/s2", -1e5, 1e5, {0, 0, 0},
     "In local space, this replaces the world's gravity. It is in the parent's axes."},
    {EW_SWITCH(ew_emitter_desc, ignore_density), {0},
     "Drag, buoyancy, turbulence and expansion are as at sea level, whatever the air's density.",
     EW_FIELD_FIXED},
    {EW_SWITCH(ew_emitter_desc, ground_burst), {0},
     "`spread` applies only near the ground, about the local vertical. In free space, particles are launched in all directions.",
     EW_FIELD_FIXED},
    {EW_NUMBER(ew_emitter_desc, scale), "", 0.001, 1000, {1},
     "A factor on every layer's lengths, speeds and forces, but not on gravity. Mass is scaled by its cube."},
    {EW_INTEGER(ew_emitter_desc, seed), "", 0, UINT32_MAX, {0},
     "The seed of the particles' random values.", EW_FIELD_FIXED},
    {EW_INTEGER(ew_emitter_desc, priority), "", 0, 255, {0},
     "Over budget, a higher priority evicts the particles of a lower one.", EW_FIELD_FIXED},
};

static const ew_field layer_fields[] = {
    {CHOICE(trigger, triggers, EW_TRIGGER_NONE,
            "With a `source`, the event at which each particle of that layer spawns this layer's.")},
    {NUMBER(rate), "1/s", 0, 1e9, {0},
     "Particles per second. Particle k, from 0, spawns k / rate after the layer begins."},
    {NUMBER(rate_per_metre), "1/m", 0, 1e6, {0},
     "Additional particles for each metre that the emitter travels."},
    {INTEGER(burst), 0, EW_MAX_PARTICLES, {0},
     "Particles spawned when the layer begins, and at each event.", EW_FIELD_FIXED},
    {INTEGER(hits), 1, 1024, {1},
     "With trigger `hit`, how many of each particle's hits make a burst.", EW_FIELD_FIXED},
    {NUMBER(delay), "s", 0, 3600, {0},
     "From the emitter's start or event, or from a path's start, until the layer begins.",
     EW_FIELD_FIXED},
    {NUMBER(duration), "s", 0, EW_MAX_SECONDS, {EW_AUTO},
     "How long `rate` and `rate_per_metre` apply. With `auto` they never end.", EW_FIELD_AUTO | EW_FIELD_FIXED},
    {CHOICE(shape, shapes, EW_SHAPE_POINT, "The region in which particles spawn.")},
    {EW_VECTOR(ew_layer_desc, shape_size), "m", 0, 1e5, {1, 1, 1},
     "A box's full sizes; or a radius, then a cone's length; or a factor on a mesh."},

    {RANGE(life), "s", 0.001, 3600, {1, 1},
     "A particle is alive while its age is less than this."},
    {RANGE(speed), "m/s", 0, 1e5, {0, 0},
     "The initial speed."},
    {NUMBER(spread), "degrees", 0, 180, {0},
     "The half-angle of the cone of launch directions."},
    {EW_SWITCH(ew_layer_desc, radial), {0},
     "Launches particles away from the shape's centre or surface, not along `direction`.", EW_FIELD_FIXED},
    {NUMBER(inherit_velocity), "", 0, 1, {0},
     "The fraction of the emitter's or parent's velocity that particles start with."},
    {RANGE(drag), "1/s", 0, 1000, {0, 0},
     "The rate at which particles approach the wind's velocity at sea level; proportional to the air's density."},
    {RANGE(buoyancy), "", 0, 100, {0, 0},
     "Lift divided by weight at sea level: at 1 particles float, and above it they rise. It vanishes in vacuum."},
    {NUMBER(turbulence), "m/s2", 0, 1e5, {0},
     "The acceleration from curl noise at sea level; proportional to the air's density."},
    {NUMBER(eddy_size), "m", 0.001, 1e5, {1},
     "The size of the smaller eddies of `turbulence`."},
    {NUMBER(vortex), "m/s2", -1e5, 1e5, {0},
     "The peak acceleration around the line along `direction` through `field_position`."},
    {NUMBER(attraction), "m/s2", -1e5, 1e5, {0},
     "The peak acceleration toward `field_position`."},
    {EW_VECTOR(ew_layer_desc, field_position), "m", -1e5, 1e5, {0, 0, 0},
     "From the emitter, with `direction` as Y."},
    {NUMBER(field_radius), "m", 0.001, 1e5, {1},
     "The distance at which the vortex and the attraction are greatest."},
    {EW_INTEGER(ew_layer_desc, hook), "", 0, 1e6, {0},
     "Unless it is 0, the hook `particle_color` is called with it.", EW_FIELD_FIXED},
    {EW_SWITCH(ew_layer_desc, hook_force), {0},
     "Calls the hook `particle_force` in each step.", EW_FIELD_FIXED},

    {EW_SWITCH(ew_layer_desc, collide), {0},
     "Each particle collides as a sphere of its initial `size`.", EW_FIELD_FIXED},
    {EW_SWITCH(ew_layer_desc, blown), {0},
     "Makes the layer physical, so that blasts move it, and plumes and wind fields do through its drag.",
     EW_FIELD_FIXED},
    {NUMBER(drag_coefficient), "", 0, 1000, {0},
     "Quadratic drag on its cross-section, by the air's density; 0.47 is a sphere's.", EW_FIELD_FIXED},
    {NUMBER(heating), "s", 0, 1e6, {0},
     "The time constant with which a particle approaches the gas temperature, and glows; 0 is off.",
     EW_FIELD_FIXED},
    {NUMBER(separation), "", 0, 1, {0},
     "The stiffness with which overlapping neighbours repel; 1 is the greatest that is stable.",
     EW_FIELD_FIXED},
    {NUMBER(cohesion), "m/s2", 0, 1e4, {0},
     "The peak attraction between neighbours that do not touch.", EW_FIELD_FIXED},
    {RANGE(mass), "kg", 1e-12, 1e6, {0.001, 0.001},
     "Within a range, the larger particles are the heavier."},
    {RANGE(bounce), "", 0, 1, {1, 1},
     "A factor on a collider's restitution."},
    {NUMBER(contact_size), "", 0, 100, {1},
     "A factor on the collision size: less for smoke, or for flat debris.",
     EW_FIELD_FIXED},
    {NUMBER(heat_capacity), "J/(kg K)", 1, 1e6, {450},
     "The specific heat, for heat from blasts and heat transferred to colliders."},
    {CHOICE(on_hit, responses, EW_RESPONSE_BOUNCE, "A particle's response to a hit.")},
    {EW_SWITCH(ew_layer_desc, exchange), {1},
     "Reports impulse, mass and heat to colliders. Turn it off for purely visual particles.",
     EW_FIELD_FIXED},
    {NUMBER(neighbour_radius), "m", 1e-4, 1e4, {EW_AUTO},
     "Also the grid's cell. `auto` is the largest contact size, or 2.5 times that with cohesion.",
     EW_FIELD_AUTO | EW_FIELD_FIXED},
    {NUMBER(damping), "", 0, 1, {1},
     "The damping of the relative velocity of neighbours that touch.", EW_FIELD_FIXED},
    {NUMBER(stacking), "", 0, 1, {0},
     "Approximates friction: contact forces are biased toward the vertical, so heaps are steeper.",
     EW_FIELD_FIXED},

    {CHOICE(sprite, sprites, EW_SPRITE_SOFT,
            "What is drawn. `puff` and `flame` are generated textures, and `shard` is generated debris. "
            "`ribbon` joins points along each parent's path into a trail.")},
    {INTEGER(columns), 1, 256, {1},
     "The columns of a flipbook image.", EW_FIELD_FIXED},
    {INTEGER(rows), 1, 256, {1},
     "The rows of a flipbook image. Frames run along each row, from the top.", EW_FIELD_FIXED},
    {NUMBER(frame_rate), "1/s", 0, 1000, {0},
     "Loops a flipbook at this rate. At 0 it plays once over each life."},
    {CHOICE(blend, ew_blend_choices, EW_BLEND_ADD, "`alpha` also hides what is behind.")},
    {EW_SWITCH(ew_layer_desc, lit), {0},
     "Makes the colour an albedo, lit by the sun, the sky and glowing effects. Debris always is.",
     EW_FIELD_FIXED},
    {RANGE(size), "m", 0, 1e5, {0.1, 0.1},
     "The diameter; for a mesh, a factor."},
    {EW_CURVE(ew_layer_desc, size_over_life), "", 0, 1000, {0},
     "A factor on `size`.", EW_FIELD_FIXED},
    {NUMBER(expansion), "1/s", 0, 1000, {0},
     "For a puff of gas: how fast it grows and thins in vacuum, in sizes per second. Air confines it."},
    {EW_COLOR(ew_layer_desc, color), "", 0, 1e4, {1, 1, 1},
     "Linear; a sunlit white surface is 1."},
    {EW_GRADIENT(ew_layer_desc, color_over_life), "", 0, 1e4, {0},
     "A factor on `color`.", EW_FIELD_FIXED},
    {NUMBER(opacity), "", 0, 1, {1},
     "The opacity at the centre. It also scales emission."},
    {EW_CURVE(ew_layer_desc, opacity_over_life), "", 0, 1, {0},
     "A factor on `opacity`.", EW_FIELD_FIXED},
    {RANGE(brightness), "", 0, 1e6, {1, 1},
     "A factor on emission."},
    {NUMBER(flicker), "", 0, 1, {0},
     "The amplitude of the flicker of emission."},
    {RANGE(temperature), "K", 0, 12000, {0, 0},
     "The initial temperature. Above 0 the emission is a blackbody's, and even a lit particle glows."},
    {NUMBER(cooling), "s", 0.0001, 1e6, {0.2},
     "A particle cools by radiation, to 79% of its temperature in this time and to half in seven times it."},
    {NUMBER(streak), "s", 0, 1, {0},
     "Stretches a soft sprite or a disc along this much of its motion, conserving its total emission."},
    {NUMBER(softness), "m", 0, 1e4, {0},
     "A sprite fades out within this depth of a surface. Puffs and flames always do."},
    {RANGE(spin), "rad/s", 0, 1000, {0, 0},
     "In either direction for a sprite; about a random axis for debris."},
    {NUMBER(dissolve), "", 0, 1, {1},
     "The fraction of life at which debris, a puff, a flame or a ribbon begins to dissolve."},
    {NUMBER(meander), "", 0, 4, {0},
     "How far eddies carry a ribbon from its path as it ages, in widths."},
    {NUMBER(billows), "", 0, 1, {0},
     "How much of a ribbon is puffs, which grow and merge as it spreads."},
    {NUMBER(haze), "", 0, 10, {0},
     "The heat haze above glowing particles; 1 is as strong as a jet's."},

    {CHOICE(least_quality, ew_quality_choices, EW_QUALITY_MINIMUM,
            "Views of a lower quality leave the layer out.")},
    {CHOICE(simulation, simulations, EW_SIMULATION_AUTO,
            "`auto` is analytic unless the forces vary along the path, or the layer is physical.")},
    {CHOICE(compaction, compactions, EW_COMPACTION_AUTO,
            "How recurrent particles are stored. It changes the cost and nothing else.")},
};
/* clang-format on */

const ew_field_table *ew_emitter_fields(void) {
    static const ew_field_table table = {"particles", emitter_fields, EW_COUNT(emitter_fields)};
    return &table;
}

const ew_field_table *ew_layer_fields(void) {
    static const ew_field_table table = {"layer", layer_fields, EW_COUNT(layer_fields)};
    return &table;
}

ew_layer_desc ew_layer_desc_default(void) {
    ew_layer_desc layer = {.name = "main"};
    ew_fields_reset(ew_layer_fields(), &layer);
    return layer;
}

ew_emitter_desc ew_emitter_desc_default(void) {
    ew_emitter_desc desc = {.layer_count = 1, .layers = {ew_layer_desc_default()}};
    ew_fields_reset(ew_emitter_fields(), &desc);
    return desc;
}

static ew_result check_ribbon(const ew_emitter_desc *desc, uint32_t index, ew_error *error) {
    const ew_layer_desc *layer = &desc->layers[index];
    if (layer->trigger != EW_TRIGGER_NONE &&
        desc->layers[layer->source].sprite == EW_SPRITE_RIBBON) {
        return EW_FAIL(error, EW_ERROR_INVALID, "a ribbon cannot be the source of another layer");
    }
    if (layer->sprite != EW_SPRITE_RIBBON) {
        return EW_OK;
    }
    if (layer->trigger != EW_TRIGGER_PATH) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "a ribbon follows particles, so it needs a source, trigger path and a rate");
    }
    if (ew_get_layer_hierarchy(desc, index).slots_per_parent > EW_MAX_RIBBON_KNOTS) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "a ribbon's rate times its life is %g; the limit is %d",
                       layer->rate * layer->life.most, EW_MAX_RIBBON_KNOTS - EW_SPARE_KNOTS);
    }
    return EW_OK;
}

static ew_result check_physics(const ew_emitter_desc *desc, const ew_layer_desc *layer,
                               ew_error *error) {
    if (ew_layer_is_physical(layer) &&
        (layer->simulation == EW_SIMULATION_ANALYTIC || layer->sprite == EW_SPRITE_RIBBON)) {
        return EW_FAIL(
            error, EW_ERROR_INVALID,
            "%s, so it cannot have collide, blown, drag_coefficient, heating, separation "
            "or cohesion",
            layer->sprite == EW_SPRITE_RIBBON ? "a ribbon follows its source"
                                              : "simulation is analytic");
    }
    if (ew_layer_is_physical(layer) && desc->space == EW_PARTICLE_SPACE_LOCAL) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "space is local, so a layer cannot have collide, blown, drag_coefficient, "
                       "heating, separation or cohesion; use space world");
    }
    if (layer->trigger == EW_TRIGGER_HIT && !desc->layers[layer->source].collide) {
        return EW_FAIL(error, EW_ERROR_INVALID, "trigger hit needs a source that has collide");
    }
    if (layer->on_hit != EW_RESPONSE_BOUNCE && !layer->collide) {
        return EW_FAIL(error, EW_ERROR_INVALID, "on_hit needs collide");
    }
    return EW_OK;
}

static ew_result check_layer(const ew_emitter_desc *desc, uint32_t index, ew_error *error) {
    const ew_layer_desc *layer = &desc->layers[index];
    EW_TRY(ew_fields_check(ew_layer_fields(), layer, error));
    if (layer->simulation == EW_SIMULATION_ANALYTIC && ew_layer_has_fields(layer)) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "simulation is analytic, but turbulence, vortex, attraction and hook_force "
                       "have no closed form");
    }
    if (layer->trigger != EW_TRIGGER_NONE && layer->source >= index) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "a layer with a trigger needs an earlier layer as its source");
    }
    const bool is_along_path = layer->trigger == EW_TRIGGER_PATH;
    if (layer->trigger != EW_TRIGGER_NONE &&
        (layer->rate_per_metre > 0 || (is_along_path ? layer->burst > 0 : layer->rate > 0))) {
        return EW_FAIL(error, EW_ERROR_INVALID, "with trigger %s, only %s may set the spawn count",
                       triggers[layer->trigger], is_along_path ? "rate" : "burst");
    }
    if (layer->trigger != EW_TRIGGER_NONE && !is_along_path && layer->delay > 0) {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "with trigger %s, particles spawn at once, so the layer can have no delay",
                       triggers[layer->trigger]);
    }
    EW_TRY(check_ribbon(desc, index, error));
    EW_TRY(check_physics(desc, layer, error));
    const ew_layer_hierarchy hierarchy = ew_get_layer_hierarchy(desc, index);
    if (hierarchy.generation >= EW_MAX_GENERATIONS) {
        return EW_FAIL(error, EW_ERROR_LIMIT, "there can be %d generations at most",
                       EW_MAX_GENERATIONS);
    }
    return EW_OK;
}

static ew_result check_root(const ew_emitter_desc *desc, uint32_t root, ew_error *error) {
    const double size = ew_count_slots_per_root(desc, root);
    if (size - 1 > EW_MAX_DESCENDANTS) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "by the burst and rate of its children each particle has %.0f descendants; "
                       "the limit is %d",
                       size - 1, EW_MAX_DESCENDANTS);
    }
    const double requested_count = ew_layer_get_max_alive(&desc->layers[root]) * size;
    if (requested_count > EW_MAX_PARTICLES) {
        return EW_FAIL(error, EW_ERROR_LIMIT,
                       "burst, rate and life ask for %.0f particles at once; the limit is %d",
                       requested_count, EW_MAX_PARTICLES);
    }
    return EW_OK;
}

ew_result ew_emitter_desc_check(const ew_emitter_desc *desc, ew_error *error) {
    EW_TRY(ew_fields_check(ew_emitter_fields(), desc, error));
    if (desc->layer_count < 1 || desc->layer_count > EW_MAX_LAYERS) {
        return EW_FAIL(error, EW_ERROR_INVALID, "layer_count is %u; it must be from 1 to %d",
                       desc->layer_count, EW_MAX_LAYERS);
    }
    /* The second round checks each root's descendant count, which needs every layer to be valid. */
    for (uint32_t i = 0; i < 2 * desc->layer_count; i++) {
        const uint32_t index = i % desc->layer_count;
        const ew_layer_desc *layer = &desc->layers[index];
        const ew_result result =
            i == index ? check_layer(desc, index, error) : check_root(desc, index, error);
        if (result != EW_OK && error && desc->layer_count > 1) {
            ew_error_write(error, "layer %u, '%.*s': %s", index, (int)sizeof layer->name,
                           layer->name, error->message);
        }
        EW_TRY(result);
    }
    return EW_OK;
}
