/* Reads the tokens that src/document.js serializes. Each token is one digit for its kind, followed
 * by its line, column, anchor and text. Each of those four fields ends with a unit separator
 * (0x1f). */
#include "scene/yaml/tokens.h"

#include <stdlib.h>
#include <string.h>

struct ew_tokenizer {
    char *cursor;
};

ew_result ew_tokenizer_open(ew_arena *arena, const char *text, size_t size, bool,
                            ew_tokenizer **tokenizer, ew_error *error) {
    EW_ARENA_ALLOCATE(arena, *tokenizer, 1, error);
    EW_ARENA_ALLOCATE(arena, (*tokenizer)->cursor, size + 1, error);
    memcpy((*tokenizer)->cursor, text, size);
    return EW_OK;
}

void ew_tokenizer_close(ew_tokenizer *) {
}

static const char *read_field(ew_tokenizer *tokenizer) {
    const char *field = tokenizer->cursor;
    tokenizer->cursor += strcspn(field, "\x1f");
    if (*tokenizer->cursor) {
        *tokenizer->cursor++ = '\0';
    }
    return field;
}

ew_result ew_tokenizer_read_token(ew_tokenizer *tokenizer, ew_token *token, ew_error *) {
    tokenizer->cursor += strspn(tokenizer->cursor, "\n");
    token->kind =
        *tokenizer->cursor ? (ew_token_kind)(*tokenizer->cursor++ - '0') : EW_TOKEN_END_OF_STREAM;
    token->line = strtoul(read_field(tokenizer), nullptr, 10);
    token->column = strtoul(read_field(tokenizer), nullptr, 10);
    token->anchor = read_field(tokenizer);
    token->anchor = *token->anchor ? token->anchor : nullptr;
    token->text = read_field(tokenizer);
    token->length = strlen(token->text);
    return EW_OK;
}
