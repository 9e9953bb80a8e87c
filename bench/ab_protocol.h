/* The C side of an interleaved A/B benchmark whose baseline is in JavaScript (ab_benchmark.mjs).
 * The program prints one line of JSON metadata. Then, for each line that it reads from stdin, it
 * takes one sample and prints the duration in ms. */
#ifndef BENCH_AB_PROTOCOL_H
#define BENCH_AB_PROTOCOL_H

#include <jansson.h>
#include <stdio.h>

/* Prints `json` on one line and releases it. */
static inline void print_json_line(json_t *json) {
    json_dumpf(json, stdout, JSON_REAL_PRECISION(5));
    putchar('\n');
    fflush(stdout);
    json_decref(json);
}

/* Runs the protocol until stdin closes. `take_sample` returns a duration in ms. */
static inline void serve_samples(json_t *metadata, double (*take_sample)(void *user), void *user) {
    char line[16];
    print_json_line(metadata);
    while (fgets(line, sizeof line, stdin)) {
        printf("%f\n", take_sample(user));
        fflush(stdout);
    }
}

#endif
