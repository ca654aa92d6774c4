/* A heightfield's normals, one at a time and in double. */
#include "kernels/heightfield.h"

#include "kernels/vector.h"

static double stored_height(const nrm_height_job *job, ptrdiff_t column, ptrdiff_t row) {
    size_t across = nrm_zone_of(job, 0, column);
    nrm_height_zone zone = job->zones[nrm_zone_of(job, 1, row)][across];
    return nrm_read_height(zone.first + (size_t)row * zone.row_stride,
                           across == 1 ? (size_t)column : 0, job->format);
}

double nrm_height_at(const nrm_height_job *job, ptrdiff_t column, ptrdiff_t row) {
    if (job->zones[nrm_zone_of(job, 1, row)][nrm_zone_of(job, 0, column)].first) {
        return stored_height(job, column, row);
    }
    /* A missing corner lies in the plane of the three samples beside it. */
    ptrdiff_t inner_column = column < 0 ? 0 : column - 1;
    ptrdiff_t inner_row = row < 0 ? 0 : row - 1;
    return stored_height(job, column, inner_row) +
           (stored_height(job, inner_column, row) - stored_height(job, inner_column, inner_row));
}

/* How far the ground falls along `axis`, on the line `aside` samples to the side of a place. */
static double fall(const nrm_height_job *job, const size_t place[2], size_t axis, ptrdiff_t aside) {
    ptrdiff_t column = (ptrdiff_t)place[0];
    ptrdiff_t row = (ptrdiff_t)place[1];
    return axis == 0 ? nrm_height_at(job, column - 1, row + aside) -
                           nrm_height_at(job, column + 1, row + aside)
                     : nrm_height_at(job, column + aside, row - 1) -
                           nrm_height_at(job, column + aside, row + 1);
}

static double downward_slope(const nrm_height_job *job, const size_t place[2], size_t axis) {
    double sum = fall(job, place, axis, 0);
    if (job->horn) {
        sum = nrm_is_one_sided(job, 1 - axis, place[1 - axis])
                  ? 4 * sum
                  : 2 * sum + (fall(job, place, axis, -1) + fall(job, place, axis, 1));
    }
    return sum * job->factors[axis] * (nrm_is_one_sided(job, axis, place[axis]) ? 2 : 1);
}

static bool write_normal(const nrm_height_job *job, size_t column, size_t row) {
    const size_t place[2] = {column, row};
    double x = downward_slope(job, place, 0) + 0.0; /* never -0 */
    double y = downward_slope(job, place, 1) + 0.0;
    nrm_vector normal = job->y_up ? (nrm_vector){x, 1, y} : (nrm_vector){x, y, 1};
    bool defined =
        nrm_is_finite(normal) && isfinite(nrm_height_at(job, (ptrdiff_t)column, (ptrdiff_t)row));
    if (defined) {
        normal = nrm_rescaled(normal);
        normal = nrm_divide(normal, nrm_length(normal));
    } else {
        normal = (nrm_vector){job->fallback[0], job->fallback[1], job->fallback[2]};
    }
    nrm_write_vector(&job->normals, row * job->row_length + column - job->origin, normal);
    return defined;
}

size_t nrm_heightfield_carefully(const nrm_height_job *job, nrm_range columns, nrm_range rows) {
    size_t undefined = 0;
    for (size_t row = rows.begin; row < rows.end; row++) {
        for (size_t column = columns.begin; column < columns.end; column++) {
            undefined += !write_normal(job, column, row);
        }
    }
    return undefined;
}
