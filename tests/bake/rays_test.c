/* Rays against a sphere, whose hits are known. */
#include "baking.h"
#include "src/bake/rays.h"
#include "support/mesh.h"

BAKING_SUITE(rays);

enum { RAY_COUNT = 1001 };
static const nrm_vector centre = {5e5, 5.4e6, -300};

static ray_scene *scene_of(const surface *of, const uint32_t *sets, size_t set_count,
                           nrm_triangulation *triangles) {
    cr_assert(nrm_model_triangulate(&of->model, triangles) == NRM_OK);
    const ray_geometry geometry = {of->positions,
                                   of->model.mesh.vertex_count,
                                   triangles->mesh.indices,
                                   triangles->mesh.face_count,
                                   sets,
                                   set_count};
    ray_scene *scene = nrm_ray_scene_create(&(io_call){0}, &geometry);
    cr_assert(scene);
    return scene;
}

static nrm_vector point_of(const nrm_triangulation *triangles, const ray_hit *hit) {
    const uint32_t *corners = (const uint32_t *)triangles->mesh.indices + 3 * (size_t)hit->triangle;
    nrm_vector sum = {0};
    for (size_t i = 0; i < 3; i++) {
        sum = nrm_add_scaled(sum, nrm_sub(nrm_get_xyz(high.positions, corners[i]), centre),
                             hit->weights[i]);
    }
    return sum;
}

Test(rays, hits_are_exact_at_survey_coordinates_and_from_afar) {
    add_ball(&high, centre, 1, 32);
    nrm_triangulation triangles;
    ray_scene *scene = scene_of(&high, NULL, 0, &triangles);
    static ray rays[RAY_COUNT];
    static ray_hit hits[RAY_COUNT];
    static bool blocked[RAY_COUNT];
    for (size_t i = 0; i < RAY_COUNT; i++) {
        /* At an edge, where a ray could slip through, or anywhere. */
        const point turned = point_rotate((point){{1, 0, 0}}, i + 1);
        const nrm_vector out =
            i % 2 ? nrm_direction(nrm_add(nrm_get_xyz(high.normals, high.indices[24 * i]),
                                          nrm_get_xyz(high.normals, high.indices[24 * i + 1])))
                  : nrm_get_xyz(turned.xyz, 0);
        const double away = i % 3 ? 3 : 1e6;
        rays[i] = (ray){nrm_add_scaled(centre, out, away), nrm_scale(out, -1), 0,
                        i % 5 ? INFINITY : away - 1.01};
    }
    for (int coherent = 0; coherent < 2; coherent++) {
        nrm_rays_nearest(scene, (ray_query){.coherent = coherent}, rays, RAY_COUNT, hits);
        nrm_rays_blocked(scene, (ray_query){.coherent = coherent}, rays, RAY_COUNT, blocked);
        for (size_t i = 0; i < RAY_COUNT; i++) {
            cr_assert(blocked[i] == (i % 5 != 0) &&
                      blocked[i] == (hits[i].triangle != NRM_NO_INDEX));
            if (blocked[i]) {
                const nrm_vector reached = nrm_add_scaled(nrm_sub(rays[i].origin, centre),
                                                          rays[i].direction, hits[i].distance);
                cr_assert(hits[i].front && fabs(nrm_length(reached) - 1) < 2e-3);
                cr_assert(nrm_length(nrm_sub(reached, point_of(&triangles, &hits[i]))) <
                          nrm_ray_clearance(scene));
            }
        }
    }
    nrm_ray_scene_destroy(scene);
    nrm_triangulation_release(&triangles);
}

Test(rays, a_query_sees_one_set_and_can_pass_through_backs) {
    add_patch(&high, sheet(NULL, 0, 1, 4));
    add_patch(&high, turned_over(sheet(NULL, 0, 1, 3)));
    add_patch(&high, sheet(NULL, 0, 1, 2));
    add_patch(&high, sheet(NULL, 0, 1, 1));
    nrm_triangulation triangles;
    ray_scene *scene = scene_of(&high, (uint32_t[]){9, 9, 2, 2, 0, 0, 2, 2}, 3, &triangles);
    const ray down = {{0.3, 0.4, 5}, {0, 0, -1}, 0, 3.5};
    const struct {
        ray_query query;
        double end;
        uint32_t sheet;
    } cases[] = {{{.set = 0}, 9, 2},
                 {{.set = 1}, 9, NRM_NO_INDEX / 2},
                 {{.set = 2}, 9, 1},
                 {{.set = 2, .fronts_only = true}, 9, 3},
                 {{.set = 2, .fronts_only = true}, 3, NRM_NO_INDEX / 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ray cast = down;
        cast.end = cases[i].end;
        ray_hit hit;
        bool blocked;
        nrm_rays_nearest(scene, cases[i].query, &cast, 1, &hit);
        nrm_rays_blocked(scene, cases[i].query, &cast, 1, &blocked);
        cr_expect(hit.triangle / 2 == cases[i].sheet && blocked == (cases[i].sheet < 4));
        cr_expect(!blocked || hit.front == (cases[i].sheet != 1));
    }
    const ray useless[] = {{{NAN, 0.4, 5}, {0, 0, -1}, 0, 9},
                           {{0.3, 0.4, 2}, {0, 0, 0}, 0, 9},
                           {{0.3, 0.4, 5}, {0, 0, -1}, 9, 0},
                           {{0.3, 0.4, 5}, {0, 0, -1}, 0, NAN},
                           {{0.3, 0.4, 5}, {0, 0, -1}, 3.1, 9}};
    bool blocked[COUNT_OF(useless)];
    nrm_rays_blocked(scene, (ray_query){0}, useless, COUNT_OF(useless), blocked);
    cr_expect(!memchr(blocked, true, sizeof blocked));
    nrm_ray_scene_destroy(scene);
    nrm_triangulation_release(&triangles);
}
