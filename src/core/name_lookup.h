/* Looks up names, and suggests the nearest one for a misspelling. */
#ifndef EW_CORE_NAME_LOOKUP_H
#define EW_CORE_NAME_LOOKUP_H

#include <emberwake/base.h>

/* Ignores ASCII letter case, independently of the locale. */
bool ew_name_equal(const char *a, const char *b);

typedef struct ew_suggestion {
    const char *input;
    const char *nearest; /* nullptr until a candidate is added. */
    size_t distance;
} ew_suggestion;

void ew_suggestion_add_candidate(ew_suggestion *suggestion, const char *name);

/* Writes "unknown NOUN 'INPUT'", and the nearest name if it is a close match. */
void ew_suggestion_report(const ew_suggestion *suggestion, const char *noun, ew_error *error);

/* Returns the index of `name` in the nullptr-terminated `names`. Otherwise it returns -1, with a
 * message that suggests a name or lists them all. */
int ew_name_find(const char *const *names, const char *noun, const char *name, ew_error *error);

/* Returns the length of the prefix of the path `file` that resolves the path `name`: its directory
 * with the slash, or 0 if `name` is absolute. */
int ew_get_directory_length(const char *file, const char *name);

#endif
