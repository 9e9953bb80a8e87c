/* Reads a cell as a spreadsheet formats a number, in any locale. */
#ifndef EW_SCENE_CSV_NUMBER_H
#define EW_SCENE_CSV_NUMBER_H

#include "scene/csv/table.h"

enum {
    EW_CSV_NUMBER_SIZE = 96
};

/* Writes `cell` to `plain` in the notation of scene files, if it is a number whose decimal mark is
 * `decimal_mark`: '.' or ','. Its digits may be grouped in threes by the other mark, by spaces or
 * by apostrophes, and it may be a percentage. Returns false if it is no such number. */
bool ew_csv_normalize_number(ew_csv_cell cell, char decimal_mark, char plain[EW_CSV_NUMBER_SIZE]);

#endif
