/* Results that hand the caller lists of faces or vertices. */
#include "src/core/split/lists.h"

#include <string.h>

#include "src/core/memory.h"

void *nrm_publish(const nrm_allocator *allocator, const void *result, size_t size,
                  const nrm_selection selections[], size_t selection_count) {
    const nrm_selection *end = selections + selection_count;
    size_t total = 0;
    for (const nrm_selection *selection = selections; selection < end; selection++) {
        for (size_t i = 0; i < selection->count; i++) {
            total += (selection->marks[i] & selection->bit) != 0;
        }
    }
    nrm_allocator *block =
        nrm_allocate(allocator, sizeof *block + size + total * sizeof(uint32_t), 1);
    if (!block) {
        return NULL;
    }
    *block = *allocator;
    uint32_t *numbers = (uint32_t *)((char *)(block + 1) + size);
    for (const nrm_selection *selection = selections; selection < end; selection++) {
        size_t count = 0;
        for (size_t i = 0; i < selection->count; i++) {
            if (selection->marks[i] & selection->bit) {
                numbers[count++] = (uint32_t)i;
            }
        }
        *selection->list = (nrm_list){numbers, count, 0};
        numbers += count;
    }
    return memcpy(block + 1, result, size);
}

void nrm_withdraw(void *result) {
    if (result) {
        nrm_allocator *block = (nrm_allocator *)result - 1;
        nrm_allocator allocator = *block;
        nrm_release(&allocator, block);
    }
}
