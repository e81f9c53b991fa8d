/* Allocation that cannot fail, and cleanup at the end of a scope. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* `AUTO(thing_free) Thing *thing = ...` frees the thing when its scope ends, once the header of
 * Thing has said `DEFINE_AUTO(Thing, thing_free)`. */
#define AUTO(destructor) __attribute__((cleanup(destructor##_at_exit)))
#define DEFINE_AUTO(type, destructor)                                                             \
    __attribute__((unused)) static inline void destructor##_at_exit(__typeof__(type) **pointer) { \
        if (*pointer)                                                                             \
            destructor(*pointer);                                                                 \
    }

static inline void free_at_exit(void *pointer) {
    free(*(void **)pointer);
}

/* Hands ownership on: yields the pointer and leaves NULL behind. */
#define TAKE(pointer)                           \
    __extension__({                             \
        __typeof__(pointer) taken_ = (pointer); \
        (pointer) = NULL;                       \
        taken_;                                 \
    })

/* Returns what a library has just allocated, or ends the process if that is NULL. */
__attribute__((returns_nonnull)) void *allocated(void *pointer);

/* A new object on the heap: `NEW(Timer, .fire = fire)`. */
#define NEW(type, ...) ((type *)memory_copy(&(type){__VA_ARGS__}, sizeof(type)))

__attribute__((returns_nonnull)) void *memory_copy(const void *source, size_t size);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *array, size_t count, size_t size);
