/* Reads the keys of a keyed input from columns of a CSV file. */
#ifndef EW_SCENE_PARSE_CSV_TRACK_H
#define EW_SCENE_PARSE_CSV_TRACK_H

#include "scene/parse/values.h"

/* Sets the `keys` and `count` of `track`, whose `field` is set, from the file and the columns that
 * `map` names. */
ew_result ew_read_csv_keys(ew_reader *reader, const ew_node *map, ew_track *track);

#endif
