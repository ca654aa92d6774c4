// The calls that are timed, taken from the linked library or from another build of it.
#pragma once

#include <normalis/derivatives.h>
#include <normalis/normalis.h>
#include <normalis/solver.h>
#include <normalis/split.h>
#include <normalis/tangents.h>
#include <normalis/terrain.h>
#include <normalis/transform.h>

#include <string>

// Rows reach these only through a Library, so that they run on any revision.
#define NORMALIS_TIMED_CALLS(X)                                                                    \
    X(normals)                                                                                     \
    X(face_normals)                                                                                \
    X(normals_jvp)                                                                                 \
    X(normals_vjp)                                                                                 \
    X(face_normals_jvp)                                                                            \
    X(face_normals_vjp)                                                                            \
    X(accumulate)                                                                                  \
    X(plan_accumulate)                                                                             \
    X(finish)                                                                                      \
    X(nodal_areas)                                                                                 \
    X(heightfield_normals)                                                                         \
    X(convert)                                                                                     \
    X(transform_normals)                                                                           \
    X(transform_tangents)                                                                          \
    X(split_create)                                                                                \
    X(split_tangents)                                                                              \
    X(tangents)                                                                                    \
    X(plan_update)                                                                                 \
    X(split_destroy)                                                                               \
    X(workspace_create)                                                                            \
    X(workspace_destroy)                                                                           \
    X(plan_update_moved)                                                                           \
    X(batch)                                                                                       \
    X(plan_create)                                                                                 \
    X(plan_normals)                                                                                \
    X(plan_size)                                                                                   \
    X(plan_destroy)

namespace bench {

// Thrown for work that cannot be timed here, through no fault: the case is left out.
struct Unavailable {
    std::string reason;
};

// A function that an older revision may lack.
template <class Function> struct Call {
    const char *name;
    Function *function;

    template <class... Arguments> auto operator()(Arguments... arguments) const {
        if (function == nullptr) {
            throw Unavailable{std::string("the library has no ") + name};
        }
        return function(arguments...);
    }
};

struct Library {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define LINKED(call) Call<decltype(nrm_##call)> call{"nrm_" #call, nrm_##call};
    NORMALIS_TIMED_CALLS(LINKED)
#undef LINKED
};

// The shared library at `path`, which stays loaded.
Library load_library(const std::string &path);

} // namespace bench
