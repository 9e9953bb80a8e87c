/* The parsers of a scene's sections. Bodies are read first, because other sections refer to them by
 * name. */
#ifndef EW_SCENE_PARSE_SECTIONS_H
#define EW_SCENE_PARSE_SECTIONS_H

#include "scene/parse/values.h"

ew_result ew_read_bodies(ew_reader *reader, const ew_node *map);
ew_result ew_read_effects(ew_reader *reader, const ew_node *map);

/* Reads the shape of `body` from its keys in `map`. */
ew_result ew_read_solid(ew_reader *reader, const ew_node *map, ew_scene_body *body);

/* Applies `body->scale` to its terrain's heights and size, and then resets it to 1. */
void ew_apply_terrain_scale(ew_scene_body *body);

/* Reads the `collider` key of `map`. Sets `*collider` to a plane, which the caller may change to
 * another shape, or to nullptr if there is no collider. */
ew_result ew_read_collider(ew_reader *reader, const ew_node *map, bool enabled_by_default,
                           ew_collider_desc **collider);
ew_result ew_read_body_collider(ew_reader *reader, const ew_node *map, ew_scene_body *body);
/* `map` may be nullptr, for a scene without hooks. */
ew_result ew_read_hooks(ew_reader *reader, const ew_node *map);
ew_result ew_read_winds(ew_reader *reader, const ew_node *map);
ew_result ew_read_blasts(ew_reader *reader, const ew_node *map);

/* `list` may be nullptr. Precondition: the air and the planet have been read. */
ew_result ew_read_wind_profile(ew_reader *reader, const ew_node *list);

/* Each replaces the defaults that depend on other keys. `map` is nullptr for a scene without a
 * planet. Precondition: the sections with field tables have been read. */
ew_result ew_resolve_planet(ew_reader *reader, const ew_node *map);
ew_result ew_resolve_emission_scale(ew_reader *reader, const ew_node *root);

/* Collects the hull members of each re-entry. Precondition: the bodies and effects have been
 * read. */
ew_result ew_read_hulls(ew_reader *reader, const ew_node *effects);

/* Adds the file that `node` names to the scene's assets. `id->index` is its index in that list plus
 * 1, a placeholder that the player replaces with the world's handle. */
ew_result ew_read_asset(ew_reader *reader, const ew_node *node, bool is_mesh, ew_asset *id);
/* Precondition: `desc` holds the preset of the effect. */
ew_result ew_read_emitter(ew_reader *reader, const ew_node *map, ew_emitter_desc *desc);

/* Each function reads its key from `map`, or writes the default if the key is absent. */
ew_result ew_read_parent(ew_reader *reader, const ew_node *map, int32_t *parent);
ew_result ew_read_copies(ew_reader *reader, const ew_node *map, ew_scene_copies *copies);

/* Copies `text` into the scene's arena. */
ew_result ew_reader_copy_string(ew_reader *reader, const char *text, const char **copy);

/* Copies the source location of `node`, as "name:line:column", into the scene's arena. */
ew_result ew_reader_copy_location(ew_reader *reader, const ew_node *node, const char **copy);

#endif
