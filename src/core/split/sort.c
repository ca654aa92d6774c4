/* Sorting in place: by insertion when short, and otherwise through a heap. */
#include "src/core/split/sort.h"

#include <stdbool.h>

#define SHORT 32

static bool precedes(nrm_entry a, nrm_entry b) {
    return a.key != b.key ? a.key < b.key : a.value < b.value;
}

static void sink(nrm_entry heap[], size_t count, size_t place, nrm_entry entry) {
    for (size_t child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && precedes(heap[child], heap[child + 1]);
        if (!precedes(entry, heap[child])) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = entry;
}

void nrm_sort(nrm_entry entries[], size_t count) {
    if (count <= SHORT) {
        for (size_t i = 1; i < count; i++) {
            nrm_entry entry = entries[i];
            size_t place = i;
            for (; place > 0 && precedes(entry, entries[place - 1]); place--) {
                entries[place] = entries[place - 1];
            }
            entries[place] = entry;
        }
        return;
    }
    for (size_t place = count / 2; place-- > 0;) {
        sink(entries, count, place, entries[place]);
    }
    while (--count > 0) {
        nrm_entry last = entries[count];
        entries[count] = entries[0];
        sink(entries, count, 0, last);
    }
}
