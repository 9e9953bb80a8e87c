/* Lexical operations on the host's WGSL. */
#ifndef EW_EFFECTS_COMMON_HOOK_TEXT_H
#define EW_EFFECTS_COMMON_HOOK_TEXT_H

#include "core/memory.h"

#define EW_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define EW_WORD_CHARACTERS EW_LETTERS "0123456789_"

/* No name in the library's shaders begins with this, except to refer to a hook. */
#define EW_USER_PREFIX "user_"

/* Returns the line, from 1, of the first `token` outside comments, or 0. */
size_t ew_wgsl_find_line(const char *text, const char *token);

/* Compilers assume UTF-8, and a stray byte may swallow the end of a line. So this blanks the bytes
 * of comments that are not ASCII, and fails if the rest is not UTF-8. */
ew_result ew_wgsl_sanitize(char *text, const char *name, ew_error *error);

/* Sets `renamed`, which the caller frees, to a copy of `text` with EW_USER_PREFIX before each use
 * of a name that `text` declares at module scope. Lines keep their numbers. */
ew_result ew_wgsl_prefix_names(const char *text, const ew_allocator *allocator, char **renamed,
                               ew_error *error);

#endif
