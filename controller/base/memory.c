#include "base/memory.h"

#include <stdio.h>
#include <string.h>

void *allocated(void *pointer) {
    if (!pointer) {
        (void)fputs("out of memory\n", stderr);
        abort();
    }
    return pointer;
}

void *memory_copy(const void *source, size_t size) {
    return memcpy(allocated(malloc(size)), source, size);
}

void *memory_zeroed(size_t count, size_t size) {
    return allocated(calloc(count ? count : 1, size));
}

void *memory_resize(void *array, size_t count, size_t size) {
    return allocated(reallocarray(array, count ? count : 1, size));
}
