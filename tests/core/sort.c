/* The sort that winding repair, creases and polygons share. */
#include "src/core/split/sort.h"
#include "checks.h"

enum { COUNT = 3000 };

/* Values only break ties, so they are left equal: then a key that most entries have parts nothing,
 * and the heap takes over. */
static void expect_sorted(size_t count, double share_of_least) {
    static nrm_entry entries[COUNT];
    int tallies[COUNT] = {0};
    uint64_t seed = count;
    for (size_t i = 0; i < count; i++) {
        bool is_least = random_between(&seed, 0, 1) < share_of_least;
        entries[i] = (nrm_entry){is_least ? 0 : (uint64_t)random_between(&seed, 0, COUNT - 1), 0};
        tallies[entries[i].key]++;
    }
    nrm_sort(entries, count);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(tallies[entries[i].key]-- > 0 && (i == 0 || entries[i - 1].key <= entries[i].key),
                "entry %zu of %zu", i, count);
    }
}

Test(sort, any_length_and_any_share_of_equal_entries) {
    for (size_t count = 0; count <= COUNT; count += 1 + count / 8) {
        expect_sorted(count, 0);
        expect_sorted(count, 0.9);
    }
}

Test(sort, values_break_ties) {
    static nrm_entry entries[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        size_t place = i * 1009 % COUNT;
        entries[i] = (nrm_entry){place / 100, place};
    }
    nrm_sort(entries, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE(entries[i].value == i, "entry %zu", i);
    }
}
