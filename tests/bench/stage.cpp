// Verification rejects each kind of wrong result.
#include "entrants.h"

#include <criterion/criterion.h>
#include <stdexcept>

using namespace bench;

namespace {

bool passes(Stage &stage, const Job &job) {
    try {
        stage.verify(job);
        return true;
    } catch (const std::runtime_error &) {
        return false;
    }
}

} // namespace

Test(stage, one_wrong_normal_fails_in_every_layout) {
    const Library library;
    Stage stage(grid(20, Shape::triangles), true);
    for (const Layout layout : {Layout::xyz, Layout::soa, Layout::strided}) {
        const Job job{.output = layout};
        one_shot(library, stage, job).run();
        cr_assert(passes(stage, job));
        const auto [x, y, z] = load(stage.normals(job), 399);
        store(stage.normals(job), 399, {1.01 * x, 1.01 * y, 1.01 * z});
        cr_assert_not(passes(stage, job));
    }
}

Test(stage, another_weight_or_no_result_fails_even_on_a_users_mesh) {
    const Library library;
    Stage stage(grid(20, Shape::triangles), false);
    textbook(library, stage, {}).run();
    cr_assert(passes(stage, {}));
    cr_assert_not(passes(stage, {.weight = NRM_WEIGHT_ANGLE}));
    stage.spoil({});
    cr_assert_not(passes(stage, {}));
}
