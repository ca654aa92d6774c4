/* An allocator that counts, fails on request, and hands out dirty, barely aligned memory. */
#include "allocator.h"

#include "buffer.h"

#include <stdlib.h>
#include <string.h>

typedef struct header {
    _Alignas(max_align_t) size_t size;
} header;

static ledger *open_ledger(void *context) {
    ledger *ledger = context;
    if (!pthread_equal(ledger->owner, pthread_self())) {
        ledger->used_by_other_thread = true;
    }
    return ledger;
}

static void *allocate(void *context, size_t size) {
    ledger *ledger = open_ledger(context);
    ledger->requests++;
    if (ledger->requests == ledger->failing_request ||
        (ledger->keep_failing && ledger->requests > ledger->failing_request)) {
        return NULL;
    }
    header *block = resize_array(NULL, sizeof *block + size, 1);
    block->size = size;
    memset(block + 1, 0x7F, size);
    ledger->live_blocks++;
    ledger->live_bytes += size;
    if (ledger->live_bytes > ledger->peak_bytes) {
        ledger->peak_bytes = ledger->live_bytes;
    }
    return block + 1;
}

static void release(void *context, void *memory) {
    ledger *ledger = open_ledger(context);
    if (!memory) {
        return;
    }
    header *block = (header *)memory - 1;
    ledger->live_blocks--;
    ledger->live_bytes -= block->size;
    free(block);
}

nrm_allocator ledger_allocator(ledger *ledger) {
    ledger->owner = pthread_self();
    return (nrm_allocator){allocate, release, ledger};
}
