/* Test memory: buffers that end or start at a page that may not be touched. */
#ifndef NORMALIS_TESTS_SUPPORT_BUFFER_H
#define NORMALIS_TESTS_SUPPORT_BUFFER_H

#include <stddef.h>

/* realloc that aborts on failure. */
void *resize_array(void *array, size_t count, size_t element_size);

typedef enum placement { ON_HEAP, BEFORE_GUARD, AFTER_GUARD, PLACEMENT_COUNT } placement;

typedef struct buffer {
    char *bytes;
    size_t size;
    char *mapping; /* NULL on the heap */
    size_t mapping_size;
} buffer;

/* Filled with bytes that read as a signalling NaN in f32, and as nearly DBL_MAX in f64. */
buffer buffer_create(size_t size, placement placement);
void buffer_destroy(buffer *buffer);

size_t page_size(void);

#endif
