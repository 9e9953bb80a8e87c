#include "core/name_lookup.h"

#include "core/error.h"

#include <string.h>

enum {
    MAX_COMPARED_LENGTH = 48
};

static int to_lowercase(char character) {
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

bool ew_name_equal(const char *a, const char *b) {
    while (*a && to_lowercase(*a) == to_lowercase(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

static size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The Damerau-Levenshtein distance, in which a transposition of adjacent characters is one edit. */
static size_t get_edit_distance(const char *a, const char *b) {
    const size_t row_count = min_size(strlen(a), MAX_COMPARED_LENGTH);
    const size_t column_count = min_size(strlen(b), MAX_COMPARED_LENGTH);
    size_t cost[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1];
    for (size_t i = 0; i <= row_count; i++) {
        for (size_t j = 0; j <= column_count; j++) {
            size_t min_cost = i + j;
            if (i > 0 && j > 0) {
                min_cost = min_size(min_size(cost[i - 1][j], cost[i][j - 1]) + 1,
                                    cost[i - 1][j - 1] +
                                        (to_lowercase(a[i - 1]) != to_lowercase(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                min_cost = min_size(min_cost, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = min_cost;
        }
    }
    return cost[row_count][column_count];
}

void ew_suggestion_add_candidate(ew_suggestion *suggestion, const char *name) {
    size_t distance = get_edit_distance(suggestion->input, name);
    if (strlen(suggestion->input) > 3 && strstr(name, suggestion->input)) {
        distance = min_size(distance, 2); /* For example, "diameter" matches "exit_diameter". */
    }
    /* A trail's `width` corresponds to a particle's `size`. */
    if (strcmp(suggestion->input, "width") == 0
            ? strcmp(name, "size") == 0
            : strcmp(suggestion->input, "size") == 0 && strcmp(name, "width") == 0) {
        distance = 1;
    }
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}

static bool has_close_match(const ew_suggestion *suggestion) {
    return suggestion->nearest && suggestion->distance <= (strlen(suggestion->input) + 1) / 2;
}

void ew_suggestion_report(const ew_suggestion *suggestion, const char *noun, ew_error *error) {
    if (has_close_match(suggestion)) {
        ew_error_write(error, "unknown %s '%.100s'; did you mean '%s'?", noun, suggestion->input,
                       suggestion->nearest);
    } else {
        ew_error_write(error, "unknown %s '%.100s'", noun, suggestion->input);
    }
}

int ew_name_find(const char *const *names, const char *noun, const char *name, ew_error *error) {
    for (int i = 0; names[i]; i++) {
        if (ew_name_equal(names[i], name)) {
            return i;
        }
    }
    ew_suggestion suggestion = {.input = name};
    for (int i = 0; names[i]; i++) {
        ew_suggestion_add_candidate(&suggestion, names[i]);
    }
    ew_suggestion_report(&suggestion, noun, error);
    for (int i = 0; error && !has_close_match(&suggestion) && names[i]; i++) {
        ew_error_write(error, "%s%s%s", error->message, i == 0 ? "; choose from " : ", ", names[i]);
    }
    return -1;
}

int ew_get_directory_length(const char *file, const char *name) {
    const char *slash = name[0] != '/' ? strrchr(file, '/') : nullptr;
    return slash ? (int)(slash + 1 - file) : 0;
}
