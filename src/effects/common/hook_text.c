#include "effects/common/hook_text.h"

#include <stdlib.h>
#include <string.h>

typedef struct token {
    const char *text;
    size_t length;
} token;

static bool is_comment(const char *at) {
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

/* Identifiers may have any letter of Unicode. */
static bool is_word_byte(char byte) {
    return (unsigned char)byte >= 0x80 || (byte && strchr(EW_WORD_CHARACTERS, byte));
}

/* Returns the end of the comment, word or single character at `at`. Block comments nest. */
static const char *skip_token(const char *at) {
    if (!is_comment(at)) {
        const char *end = at + 1;
        while (is_word_byte(*at) && is_word_byte(*end)) {
            end++;
        }
        return end;
    }
    if (at[1] == '/') {
        return at + strcspn(at, "\r\n");
    }
    at += 2;
    for (int depth = 1; *at && depth > 0;) {
        const int change = (strncmp(at, "/*", 2) == 0) - (strncmp(at, "*/", 2) == 0);
        depth += change;
        at += change ? 2 : 1;
    }
    return at;
}

/* Returns the token after `previous`, skipping blanks and comments. It is empty at the end. */
static token get_next_token(token previous) {
    const char *at = previous.text + previous.length;
    while (*at && (is_comment(at) || (unsigned char)*at <= ' ')) {
        at = skip_token(at);
    }
    return (token){at, *at ? (size_t)(skip_token(at) - at) : 0};
}

static bool is_token(token candidate, const char *text) {
    return candidate.length == strlen(text) && strncmp(candidate.text, text, candidate.length) == 0;
}

size_t ew_wgsl_find_line(const char *text, const char *token_text) {
    token next = get_next_token((token){text});
    while (next.length > 0 && !is_token(next, token_text)) {
        next = get_next_token(next);
    }
    size_t line = 1;
    for (const char *at = text; at < next.text; at++) {
        line += *at == '\n';
    }
    return next.length > 0 ? line : 0;
}

/* Returns the bytes of the UTF-8 character at `at`, or 0 if there is none. */
static size_t get_character_size(const unsigned char *at) {
    const size_t size = 1 + (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
    bool is_valid = *at < 0x80 || (*at >= 0xc2 && *at <= 0xf4);
    for (size_t i = 1; is_valid && i < size; i++) {
        is_valid = (at[i] & 0xc0) == 0x80;
    }
    return is_valid ? size : 0;
}

ew_result ew_wgsl_sanitize(char *text, const char *name, ew_error *error) {
    size_t line = 1;
    for (char *at = text; *at;) {
        const bool in_comment = is_comment(at);
        const char *end =
            in_comment ? skip_token(at) : at + get_character_size((unsigned char *)at);
        if (end == at) {
            return EW_FAIL(error, EW_ERROR_INVALID, "%s:%zu: hooks must be UTF-8", name, line);
        }
        for (; at < end; at++) {
            line += *at == '\n';
            if (in_comment && (unsigned char)*at >= 0x80) {
                *at = ' ';
            }
        }
    }
    return EW_OK;
}

typedef EW_ARRAY(token) token_list;

static int compare_tokens(const void *first, const void *second) {
    const token *a = first;
    const token *b = second;
    if (a->length != b->length) {
        return a->length < b->length ? -1 : 1;
    }
    return strncmp(a->text, b->text, a->length);
}

/* Lists, in sorted order, the names declared outside any braces. */
static ew_result find_declared_names(const char *text, const ew_allocator *allocator,
                                     token_list *names, ew_error *error) {
    int depth = 0;
    for (token next = get_next_token((token){text}); next.length > 0; next = get_next_token(next)) {
        depth += is_token(next, "{") - is_token(next, "}");
        if (depth != 0 ||
            !(is_token(next, "fn") || is_token(next, "struct") || is_token(next, "const") ||
              is_token(next, "alias") || is_token(next, "var"))) {
            continue;
        }
        next = get_next_token(next);
        if (is_token(next, "<")) { /* This is the address space of a variable. */
            while (next.length > 0 && !is_token(next, ">")) {
                next = get_next_token(next);
            }
            next = get_next_token(next);
        }
        EW_TRY(EW_RESERVE(allocator, names, names->count + 1, error));
        names->items[names->count++] = next;
    }
    if (names->count > 0) {
        qsort(names->items, names->count, sizeof *names->items, compare_tokens);
    }
    return EW_OK;
}

/* Writes the renamed text to `output`, unless that is nullptr, and returns its length. Struct
 * members keep their names. A local that shadows a global is renamed with it, which is harmless,
 * and so is one that begins with the prefix already, so that it cannot capture a renamed name. */
static size_t write_prefixed(const char *text, const token_list *names, char *output) {
    const size_t prefix_length = strlen(EW_USER_PREFIX);
    size_t length = 0;
    bool in_struct = false;
    token previous = {text};
    for (token next = get_next_token(previous);; previous = next, next = get_next_token(next)) {
        in_struct = is_token(next, "struct") || (in_struct && !is_token(next, "}"));
        const bool is_member =
            is_token(previous, ".") || (in_struct && is_token(get_next_token(next), ":"));
        const bool is_renamed =
            !is_member && (strncmp(next.text, EW_USER_PREFIX, prefix_length) == 0 ||
                           (names->count > 0 && bsearch(&next, names->items, names->count,
                                                        sizeof next, compare_tokens)));
        const char *gap = previous.text + previous.length;
        const token parts[] = {{gap, (size_t)(next.text - gap)},
                               {EW_USER_PREFIX, is_renamed ? prefix_length : 0},
                               next};
        for (size_t i = 0; i < EW_COUNT(parts); i++) {
            if (output) {
                memcpy(output + length, parts[i].text, parts[i].length);
            }
            length += parts[i].length;
        }
        if (next.length == 0) {
            return length;
        }
    }
}

ew_result ew_wgsl_prefix_names(const char *text, const ew_allocator *allocator, char **renamed,
                               ew_error *error) {
    token_list names = {};
    ew_result result = find_declared_names(text, allocator, &names, error);
    if (result == EW_OK) {
        *renamed = ew_allocate(allocator, write_prefixed(text, &names, nullptr) + 1);
        result = *renamed ? EW_OK : ew_out_of_memory(error);
    }
    if (result == EW_OK) {
        write_prefixed(text, &names, *renamed);
    }
    ew_free(allocator, names.items);
    return result;
}
