/* The YAML tokenizer. Native builds use libyaml, and the web build uses a JavaScript parser. */
#ifndef EW_SCENE_YAML_TOKENS_H
#define EW_SCENE_YAML_TOKENS_H

#include "scene/arena.h"

typedef enum ew_token_kind {
    EW_TOKEN_END_OF_STREAM,
    EW_TOKEN_SCALAR,
    EW_TOKEN_ALIAS,
    EW_TOKEN_LIST,
    EW_TOKEN_MAP,
    EW_TOKEN_END_OF_COLLECTION, /* The end of a list or a map. */
} ew_token_kind;

/* A token's strings are valid until the next token is read. */
typedef struct ew_token {
    ew_token_kind kind;
    uint32_t line, column; /* Both are 1-based, or 0 if the token has no source location. */
    /* The anchor that the token defines or, for an alias, refers to; or nullptr. */
    const char *anchor;
    const char *text; /* A scalar's text. */
    size_t length;
} ew_token;

typedef struct ew_tokenizer ew_tokenizer;

/* If `has_line_numbers` is false, messages omit line numbers. On success, the caller must close
 * `*tokenizer`. */
ew_result ew_tokenizer_open(ew_arena *arena, const char *text, size_t size, bool has_line_numbers,
                            ew_tokenizer **tokenizer, ew_error *error);
void ew_tokenizer_close(ew_tokenizer *tokenizer);

/* Reads the next token. No token separates documents. On EW_ERROR_INVALID, `token` has the location
 * of the syntax error. */
ew_result ew_tokenizer_read_token(ew_tokenizer *tokenizer, ew_token *token, ew_error *error);

#endif
