#include "scene/yaml/tokens.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

struct ew_tokenizer {
    yaml_parser_t yaml;
    yaml_event_t event;
    bool has_line_numbers;
};

/* Returns the code unit of an escape such as \ud83d at `cursor`, or 0 if there is none. */
static unsigned long parse_unicode_escape(const char *cursor, const char *end) {
    char digits[5] = {};
    if (end - cursor >= 6 && cursor[0] == '\\' && cursor[1] == 'u') {
        memcpy(digits, cursor + 2, 4);
    }
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtoul(digits, nullptr, 16) : 0;
}

/* JSON escapes a character above U+FFFF as a surrogate pair, but YAML requires a single escape. */
static ew_result join_surrogates(ew_arena *arena, const char **text, size_t *size,
                                 ew_error *error) {
    const char *end = *text + *size;
    char *joined = nullptr;
    size_t length = 0;
    EW_ARENA_ALLOCATE(arena, joined, *size + 1, error);
    for (const char *cursor = *text; cursor < end;) {
        const unsigned long high = parse_unicode_escape(cursor, end);
        const unsigned long low = high >> 10 == 0x36 ? parse_unicode_escape(cursor + 6, end) : 0;
        if (low >> 10 == 0x37) {
            length += snprintf(joined + length, 11, "\\U%08lx",
                               0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff));
            cursor += 12;
        } else {
            const size_t byte_count = *cursor == '\\' && cursor + 1 < end ? 2 : 1;
            memcpy(joined + length, cursor, byte_count);
            length += byte_count;
            cursor += byte_count;
        }
    }
    *text = joined;
    *size = length;
    return EW_OK;
}

ew_result ew_tokenizer_open(ew_arena *arena, const char *text, size_t size, bool has_line_numbers,
                            ew_tokenizer **tokenizer, ew_error *error) {
    if (size > 0 && *text == '{') {
        EW_TRY(join_surrogates(arena, &text, &size, error));
    }
    EW_ARENA_ALLOCATE(arena, *tokenizer, 1, error);
    if (!yaml_parser_initialize(&(*tokenizer)->yaml)) {
        return ew_out_of_memory(error);
    }
    yaml_parser_set_input_string(&(*tokenizer)->yaml, (const unsigned char *)text, size);
    (*tokenizer)->has_line_numbers = has_line_numbers;
    return EW_OK;
}

void ew_tokenizer_close(ew_tokenizer *tokenizer) {
    yaml_event_delete(&tokenizer->event);
    yaml_parser_delete(&tokenizer->yaml);
}

static ew_token make_token(yaml_mark_t mark) {
    return (ew_token){.line = (uint32_t)mark.line + 1, .column = (uint32_t)mark.column + 1};
}

static ew_result report_syntax_error(const ew_tokenizer *tokenizer, ew_token *location,
                                     ew_error *error) {
    const yaml_parser_t *yaml = &tokenizer->yaml;
    if (yaml->error == YAML_MEMORY_ERROR) {
        return ew_out_of_memory(error);
    }
    if (yaml->error == YAML_READER_ERROR) {
        yaml_mark_t mark = {};
        for (size_t i = 0; i < yaml->problem_offset; i++) {
            const bool is_newline = yaml->input.string.start[i] == '\n';
            mark.line += is_newline;
            mark.column = is_newline ? 0 : mark.column + 1;
        }
        *location = make_token(mark);
        return EW_FAIL(error, EW_ERROR_INVALID, "%s; save the file as UTF-8 text", yaml->problem);
    }
    *location = make_token(yaml->problem_mark);
    if (yaml->error == YAML_SCANNER_ERROR && *yaml->buffer.pointer == '\t') {
        return EW_FAIL(error, EW_ERROR_INVALID, "a tab cannot indent YAML; use spaces");
    }
    if (yaml->error == YAML_SCANNER_ERROR && *yaml->buffer.pointer == '`') {
        return EW_FAIL(error, EW_ERROR_INVALID,
                       "a backtick cannot start YAML; remove any ``` fence");
    }
    if (yaml->context && tokenizer->has_line_numbers) {
        return EW_FAIL(error, EW_ERROR_INVALID, "%s, %s from line %zu", yaml->problem,
                       yaml->context, yaml->context_mark.line + 1);
    }
    return EW_FAIL(error, EW_ERROR_INVALID, "%s", yaml->problem);
}

ew_result ew_tokenizer_read_token(ew_tokenizer *tokenizer, ew_token *token, ew_error *error) {
    const yaml_event_t *event = &tokenizer->event;
    yaml_event_delete(&tokenizer->event);
    if (!yaml_parser_parse(&tokenizer->yaml, &tokenizer->event)) {
        return report_syntax_error(tokenizer, token, error);
    }
    *token = make_token(event->start_mark);
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        token->kind = EW_TOKEN_SCALAR;
        token->text = (const char *)event->data.scalar.value;
        token->length = event->data.scalar.length;
        break;
    case YAML_ALIAS_EVENT:
        token->kind = EW_TOKEN_ALIAS;
        break;
    case YAML_SEQUENCE_START_EVENT:
        token->kind = EW_TOKEN_LIST;
        break;
    case YAML_MAPPING_START_EVENT:
        token->kind = EW_TOKEN_MAP;
        break;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        token->kind = EW_TOKEN_END_OF_COLLECTION;
        return EW_OK;
    case YAML_STREAM_END_EVENT:
        return EW_OK;
    default:
        return ew_tokenizer_read_token(tokenizer, token, error);
    }
    /* `anchor` is the first member of the data of all four event types. */
    token->anchor = (const char *)event->data.scalar.anchor;
    return EW_OK;
}
