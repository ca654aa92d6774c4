/* Normalis: normals of a grid of heights, which needs no indices. docs/terrain.md has the formulas.
 *
 * Every call here writes any layout and format, allocates nothing, and gives the same bits on any
 * thread count and any vector instruction set. It computes in f64 if the heights or the output are
 * f64, and otherwise in f32. Of the options, `threads`, `scheduler`, `isa` and `fallback` apply,
 * and `unnormalized` is an error. The output may not overlap any heights. */
#ifndef NORMALIS_TERRAIN_H
#define NORMALIS_TERRAIN_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An integer's value is its height: nothing is divided by 255 or 65535. */
typedef enum nrm_height_format {
    NRM_HEIGHT_F32 = 0,
    NRM_HEIGHT_F64,
    NRM_HEIGHT_U8,
    NRM_HEIGHT_U16,
    NRM_HEIGHT_I16
} nrm_height_format;

typedef enum nrm_slope_method {
    NRM_SLOPE_CENTRAL = 0, /* central differences, from four neighbours */
    NRM_SLOPE_HORN         /* from all eight, which smooths noise: Berthold Horn, 1981 */
} nrm_slope_method;

typedef struct nrm_height_grid {
    const void *heights;
    size_t columns, rows;
    size_t row_stride; /* in bytes; 0 means that there are no gaps */
} nrm_height_grid;

/* Start from nrm_heightfield_of, then set any field that differs. */
typedef struct nrm_heightfield {
    nrm_height_grid grid;
    nrm_height_format format;
    /* A sample stands at (column * cell[0], row * cell[1], height * height_scale). Any of the three
     * may be negative: cell[1] is, for an image whose first row is its top. Normals face up. */
    double cell[2];
    double height_scale;
    bool y_up; /* y and z change places: rows advance along z, and heights along y */
    nrm_slope_method method;

    /* At an edge the difference is one-sided, unless one of these says what lies beyond it. */
    bool wrap[2]; /* the first column follows the last; the first row follows the last */
    /* The tiles round this one, in its format, absent while their `heights` is NULL. [0][1] ends
     * where this one's rows begin, and [1][0] where its columns begin. [1][1] is not read. */
    nrm_height_grid neighbours[3][3];
    /* Tiles that meet both hold the samples along their edge, as those of 257 x 257 usually do. So
     * do the two ends of a grid that wraps. */
    bool shared_edges;
} nrm_heightfield;

/* Without gaps, with cells and a height scale of 1. */
NRM_API nrm_heightfield nrm_heightfield_of(const void *heights, nrm_height_format format,
                                           size_t columns, size_t rows);

/* Writes a unit normal for each sample, row after row. A sample gets the fallback if its height,
 * or one that its slope is taken from, is not finite. After an error it has written none. */
NRM_API nrm_status nrm_heightfield_normals(const nrm_heightfield *field, nrm_output normals,
                                           const nrm_options *options, nrm_report *report);

/* `columns` x `rows` samples, from (column, row) on. */
typedef struct nrm_rectangle {
    ptrdiff_t column, row;
    size_t columns, rows;
} nrm_rectangle;

/* The same bits for a part of the grid alone. The part's first normal is the output's first, and
 * its rows begin `row_length` elements apart; 0 means that there are no gaps. */
NRM_API nrm_status nrm_heightfield_part(const nrm_heightfield *field, nrm_rectangle part,
                                        nrm_output normals, size_t row_length,
                                        const nrm_options *options, nrm_report *report);

/* Brings the whole grid's normals up to date after only the heights in `changed` have, to the bits
 * of nrm_heightfield_normals. It may reach past the grid, for a change in a neighbouring tile.
 * `written` is optional, and gets the least rectangle that holds every normal written. */
NRM_API nrm_status nrm_heightfield_update(const nrm_heightfield *field, nrm_rectangle changed,
                                          nrm_output normals, nrm_rectangle *written,
                                          const nrm_options *options, nrm_report *report);

#ifdef __cplusplus
}
#endif

#endif
