/* An allocator that counts, fails on request, and hands out dirty, barely aligned memory. */
#ifndef NORMALIS_TESTS_SUPPORT_ALLOCATOR_H
#define NORMALIS_TESTS_SUPPORT_ALLOCATOR_H

#include <normalis/normalis.h>
#include <pthread.h>

typedef struct ledger {
    size_t requests;
    size_t failing_request; /* counted from 1; 0 means that none fails */
    bool keep_failing;      /* whether every later request fails too */
    size_t live_blocks;
    size_t live_bytes;
    size_t peak_bytes;
    pthread_t owner;
    bool used_by_other_thread;
} ledger;

/* The calling thread becomes the ledger's owner. */
nrm_allocator ledger_allocator(ledger *ledger);

#endif
