/* Reads a CSV file in any of the encodings in which spreadsheets save it. */
#ifndef HOST_CSV_TEXT_H
#define HOST_CSV_TEXT_H

#include <emberwake/base.h>

/* Sets `*text` to the file's contents in UTF-8, which the caller frees. The file is UTF-8, UTF-16
 * with a byte-order mark, or else Windows-1252. */
ew_result host_read_csv_text(const char *path, char **text, size_t *size, ew_error *error);

#endif
