/* Sorting in place: by parting ranges until they are short enough for insertion, and through a
 * heap where the parts stay uneven. */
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

static void sort_by_insertion(nrm_entry entries[], size_t count) {
    for (size_t i = 1; i < count; i++) {
        nrm_entry entry = entries[i];
        size_t place = i;
        for (; place > 0 && precedes(entry, entries[place - 1]); place--) {
            entries[place] = entries[place - 1];
        }
        entries[place] = entry;
    }
}

static void sort_by_heap(nrm_entry entries[], size_t count) {
    for (size_t place = count / 2; place-- > 0;) {
        sink(entries, count, place, entries[place]);
    }
    while (--count > 0) {
        nrm_entry last = entries[count];
        entries[count] = entries[0];
        sink(entries, count, 0, last);
    }
}

/* Moves the entries that precede a middling one to the front, and returns how many they are. */
static size_t part(nrm_entry entries[], size_t count) {
    nrm_entry samples[3] = {entries[count / 4], entries[count / 2], entries[count / 4 * 3]};
    sort_by_insertion(samples, 3);
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        nrm_entry entry = entries[i];
        entries[i] = entries[front];
        entries[front] = entry;
        front += precedes(entry, samples[1]);
    }
    return front;
}

/* NOLINTNEXTLINE(misc-no-recursion): `levels` limits the depth */
static void sort_by_parts(nrm_entry entries[], size_t count, unsigned levels) {
    if (count <= SHORT) {
        sort_by_insertion(entries, count);
    } else if (levels == 0) {
        sort_by_heap(entries, count);
    } else {
        size_t front = part(entries, count);
        sort_by_parts(entries, front, levels - 1);
        sort_by_parts(entries + front, count - front, levels - 1);
    }
}

void nrm_sort(nrm_entry entries[], size_t count) {
    sort_by_parts(entries, count, 2 * (63 - (unsigned)__builtin_clzll(count | 1)));
}
