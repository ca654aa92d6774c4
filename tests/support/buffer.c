/* Test memory: buffers that end or start at a page that may not be touched. */
#include "buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *resize_array(void *array, size_t count, size_t element_size) {
    size_t size = count * element_size;
    void *resized = realloc(array, size ? size : 1);
    if (!resized) {
        abort();
    }
    return resized;
}

size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static buffer map_between_guards(size_t size, placement placement) {
    size_t page = page_size();
    size_t usable = (size / page + 1) * page;
    char *mapping = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + page, usable, PROT_READ | PROT_WRITE) != 0) {
        abort();
    }
    size_t slack = placement == BEFORE_GUARD ? usable - size : 0;
    return (buffer){mapping + page + slack, size, mapping, usable + 2 * page};
}

buffer buffer_create(size_t size, placement placement) {
    buffer created = placement == ON_HEAP
                         ? (buffer){.bytes = resize_array(NULL, size, 1), .size = size}
                         : map_between_guards(size, placement);
    memset(created.bytes, 0xA5, size);
    for (size_t i = 3; i < size; i += 4) {
        created.bytes[i] = 0x7F;
    }
    return created;
}

void buffer_destroy(buffer *buffer) {
    if (buffer->mapping) {
        munmap(buffer->mapping, buffer->mapping_size);
    } else {
        free(buffer->bytes);
    }
}
