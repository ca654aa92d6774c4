/* Separating planes, after Teller and Sequin (1991). */
#include "beam.h"

/* Turns a plane about each edge of `hinged`, from lying on it, until it meets `other`, which lies
 * towards `up`. `facing` is 1 for planes that face `other`, and -1 for those that face away. */
static void add_planes(gate hinged, nrm_vector up, polygon other, double facing, beam *result) {
    for (size_t edge = 0; edge < hinged.shape.count; edge++) {
        const plane rim = nrm_edge_plane(hinged.shape, edge, hinged.normal);
        const nrm_vector corner = hinged.shape.points[edge];
        double across = 0;
        double above = -1; /* none yet */
        for (size_t i = 0; i < other.count; i++) {
            const nrm_vector step = nrm_sub(other.points[i], corner);
            const double u = nrm_dot(step, rim.normal);
            const double v = nrm_larger(nrm_dot(step, up), 0);
            const bool on_hinge = fabs(u) + v < 10 * GRAZING;
            const double sooner = u * above - v * across;
            if (!on_hinge && (above < 0 || sooner > 0 || (sooner == 0 && u > across))) {
                across = u;
                above = v;
            }
        }
        if (above > GRAZING && nrm_dot(rim.normal, rim.normal) > 0) {
            const double unit = facing / sqrt(across * across + above * above);
            const nrm_vector normal =
                nrm_add_scaled(nrm_scale(up, across * unit), rim.normal, -above * unit);
            result->sides[result->count++] = plane_through(normal, corner);
        }
    }
}

void nrm_find_beam(gate near, gate far, double onward, beam *result) {
    result->count = 0;
    add_planes(far, nrm_scale(far.normal, -onward), near.shape, -1, result);
    add_planes(near, nrm_scale(near.normal, onward), far.shape, 1, result);
}
