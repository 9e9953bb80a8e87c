/* Types that every other header uses. Units are SI, unless a world has a `meters_per_unit`; space
 * is right-handed with +Y up. */
#ifndef EMBERWAKE_BASE_H
#define EMBERWAKE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* On Windows, define EW_SHARED to link against the DLLs; CMake's shared targets do so. */
#ifdef _WIN32
#define EW_EXPORT __declspec(dllexport)
#ifdef EW_SHARED
#define EW_IMPORT __declspec(dllimport)
#else
#define EW_IMPORT
#endif
#elif defined(__GNUC__) || defined(__clang__)
#define EW_EXPORT __attribute__((visibility("default")))
#define EW_IMPORT EW_EXPORT
#else
#define EW_EXPORT
#define EW_IMPORT
#endif

#ifdef __cplusplus
#define EW_EXTERN_C extern "C"
#else
#define EW_EXTERN_C
#endif

#ifdef EW_BUILDING_CORE_DLL
#define EW_API EW_EXTERN_C EW_EXPORT
#else
#define EW_API EW_EXTERN_C EW_IMPORT
#endif

#ifdef EW_BUILDING_SCENE_DLL
#define EW_SCENE_API EW_EXTERN_C EW_EXPORT
#else
#define EW_SCENE_API EW_EXTERN_C EW_IMPORT
#endif

/* The version of these headers. ew_get_version returns that of the library. */
#define EW_VERSION "0.4.0"
#define EW_VERSION_MAJOR 0
#define EW_VERSION_MINOR 4
#define EW_VERSION_PATCH 0

/* The result of a call. A call that fails changes nothing, except that ew_world_advance keeps the
 * steps that it took. Any call may return EW_ERROR_INVALID for a required pointer that is NULL,
 * EW_ERROR_STALE for a stale handle, or EW_ERROR_MEMORY; each call's comment gives its other
 * errors. */
typedef enum ew_result {
    EW_OK = 0,
    EW_ERROR_INVALID, /* an argument is missing, out of range or not finite */
    EW_ERROR_STALE,   /* a handle is destroyed, released or of another world */
    EW_ERROR_LIMIT,   /* a documented limit would be exceeded */
    EW_ERROR_MEMORY,  /* the allocator returned NULL */
    EW_ERROR_DEVICE,  /* the device is missing, inadequate or rejected a shader */
    EW_ERROR_LOST,    /* the device was lost; see ew_ledger */
    EW_PENDING,       /* not a failure: there is nothing to receive yet */
} ew_result;

/* Receives the message of a failed call that has no world to store it. A pointer to it may always
 * be NULL. */
typedef struct ew_error {
    char message[1024];
} ew_error;

/* `resize` behaves as realloc, and as free when `size` is 0. NULL selects the C library's
 * allocator. It is called from both the simulation thread and the render thread, so it must be
 * thread-safe if those differ. It is not called after the objects that were given it are
 * destroyed. */
typedef struct ew_allocator {
    void *(*resize)(void *user, void *memory, size_t size);
    void *user;
} ew_allocator;

/* `write` receives the message of every failure, on the thread of the call that failed. `message`
 * is valid only during the call. If `write` is NULL, nothing is logged. */
typedef struct ew_log {
    void (*write)(void *user, const char *message);
    void *user;
} ew_log;

/* A time or a duration. A second divides exactly into 24, 25, 30, 50, 60, 90, 120, 144, 240 or 1000
 * parts. */
typedef int64_t ew_ticks;
#define EW_TICKS_PER_SECOND INT64_C(705600000)
#define EW_MAX_SECONDS 4e9

/* Returns the nearest tick, or -1, which every call rejects, if `seconds` is outside 0 to
 * EW_MAX_SECONDS. Both conversions are safe on any thread. */
EW_API ew_ticks ew_ticks_from_seconds(double seconds);
EW_API double ew_ticks_to_seconds(ew_ticks ticks);

/* A position, a direction, or a linear Rec. 709 color. */
typedef struct ew_vec3 {
    double x, y, z;
} ew_vec3;

/* A rotation. The identity is {0, 0, 0, 1}. */
typedef struct ew_quat {
    double x, y, z, w;
} ew_quat;

/* Owns bodies, effects and frames. world.h gives the rules for threads. */
typedef struct ew_world ew_world;

/* Owns pipelines and scratch memory; see renderer.h. */
typedef struct ew_renderer ew_renderer;

/* The optional post-processing chain; see post.h. */
typedef struct ew_post ew_post;

#endif
