/* The public parallel loop. */
#include <criterion/criterion.h>
#include <normalis/parallel.h>
#include <stdatomic.h>

enum { ITEMS = 5000, MOST_WORKERS = 7 };

typedef struct tally {
    atomic_int visits[ITEMS], inside[MOST_WORKERS], faults;
    size_t workers;
} tally;

static void visit(void *context, size_t item, size_t worker) {
    tally *seen = context;
    if (worker >= seen->workers || atomic_fetch_add(&seen->inside[worker], 1) != 0) {
        seen->faults++;
        return;
    }
    seen->visits[item]++;
    seen->inside[worker]--;
}

Test(for_each, visits_each_item_once_and_lends_no_worker_twice) {
    static const size_t counts[] = {0, 1, 3, ITEMS};
    for (int threads = 1; threads <= MOST_WORKERS; threads += 3) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            const nrm_options options = {.threads = threads};
            tally seen = {.workers = nrm_worker_count(&options, counts[i])};
            cr_assert(1 <= seen.workers && seen.workers <= (size_t)threads);
            nrm_for_each(&options, counts[i], visit, &seen);
            for (size_t item = 0; item < ITEMS; item++) {
                seen.faults += seen.visits[item] != (item < counts[i]);
            }
            cr_expect(seen.faults == 0, "%d threads, %zu items", threads, counts[i]);
        }
    }
}
