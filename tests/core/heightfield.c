/* Heightfields: against an oracle, across tiles and wraps, in parts, and with bad input. */
#include "arrays.h"

#include <fenv.h>
#include <math.h>
#include <normalis/terrain.h>
#include <string.h>

#define EACH_HEIGHT_FORMAT(format)                                                                 \
    for (nrm_height_format format = 0; (format) <= NRM_HEIGHT_I16; (format)++)
#define EACH_METHOD(method)                                                                        \
    for (nrm_slope_method method = 0; (method) <= NRM_SLOPE_HORN; (method)++)

static const size_t height_sizes[] = {4, 8, 1, 2, 2};

/* Rough, and held exactly by every format; signed ones get heights below zero. */
static double ground(nrm_height_format format, size_t column, size_t row) {
    uint64_t seed = column * 7919 + row * 104729 + 1;
    double height = floor(random_between(&seed, 0, 256));
    return format == NRM_HEIGHT_U8    ? height
           : format == NRM_HEIGHT_U16 ? height + 32700
                                      : height - 99;
}

static void set_height(const nrm_heightfield *field, size_t column, size_t row, double height) {
    union {
        float f32;
        double f64;
        int32_t integer;
    } value = {.f64 = height};
    if (field->format == NRM_HEIGHT_F32) {
        value.f32 = (float)height;
    } else if (field->format != NRM_HEIGHT_F64) {
        value.integer = (int32_t)height;
    }
    size_t size = height_sizes[field->format];
    memcpy((char *)field->grid.heights + row * field->grid.row_stride + column * size, &value,
           size);
}

/* A rectangle of the ground, against a guard page, with rows that are padded and misaligned. */
typedef struct plot {
    buffer memory;
    nrm_heightfield field;
} plot;

static plot plot_of(nrm_height_format format, nrm_rectangle place) {
    size_t size = place.columns * height_sizes[format];
    plot made = {.memory = buffer_create(place.rows * (size + 3) - 3,
                                         place.columns % 2 ? BEFORE_GUARD : AFTER_GUARD)};
    made.field = nrm_heightfield_of(made.memory.bytes, format, place.columns, place.rows);
    made.field.grid.row_stride = size + 3;
    made.field.cell[0] = 70;
    made.field.cell[1] = -110;
    made.field.height_scale = 0.75;
    for (size_t i = 0; i < place.columns * place.rows; i++) {
        size_t column = i % place.columns;
        size_t row = i / place.columns;
        set_height(&made.field, column, row,
                   ground(format, (size_t)place.column + column, (size_t)place.row + row));
    }
    return made;
}

static size_t sample_count(const nrm_heightfield *field) {
    return field->grid.columns * field->grid.rows;
}

static array normals_as(const nrm_heightfield *field, nrm_format format, arrangement arrangement,
                        nrm_options options, size_t undefined) {
    array normals = array_create(format, arrangement, false, sample_count(field), BEFORE_GUARD);
    nrm_report report;
    REQUIRE(nrm_heightfield_normals(field, normals.to.directions, &options, &report) == NRM_OK,
            "%s", report.cause);
    REQUIRE(report.undefined == undefined, "%zu undefined, not %zu", report.undefined, undefined);
    return normals;
}

static array normals_of(const nrm_heightfield *field, nrm_isa isa) {
    return normals_as(field, NRM_FORMAT_F32, GAPLESS, (nrm_options){.isa = isa}, 0);
}

/* Destroys the second. */
static void expect_same_bits(const array *wanted, array got) {
    REQUIRE(memcmp(wanted->memory.bytes, got.memory.bytes, got.memory.size) == 0,
            "the bits of %zu normals differ", got.count);
    array_destroy(&got);
}

/* ---- The oracle, which continues the ground in a straight line past an open edge ---- */

/* NOLINTNEXTLINE(misc-no-recursion): once for each axis */
static long double continued(const nrm_heightfield *field, long column, long row) {
    const long place[2] = {column, row};
    const long size[2] = {(long)field->grid.columns, (long)field->grid.rows};
    for (int axis = 0; axis < 2; axis++) {
        long inward = (place[axis] < 0) - (place[axis] >= size[axis]);
        long step = field->wrap[axis] ? size[axis] - (field->shared_edges && size[axis] > 1) : 1;
        long x = axis ? 0 : inward * step;
        long y = axis ? inward * step : 0;
        if (inward) {
            long double next = continued(field, column + x, row + y);
            return field->wrap[axis] || size[axis] == 1
                       ? next
                       : 2 * next - continued(field, column + 2 * x, row + 2 * y);
        }
    }
    return ground(field->format, (size_t)column, (size_t)row);
}

static point oracle_normal(const nrm_heightfield *field, long column, long row) {
    long double x = 0;
    long double y = 0;
    for (long aside = -1; aside <= 1; aside++) {
        long double weight = field->method == NRM_SLOPE_HORN ? (aside ? 0.25L : 0.5L) : !aside;
        x += weight * (continued(field, column + 1, row + aside) -
                       continued(field, column - 1, row + aside));
        y += weight * (continued(field, column + aside, row + 1) -
                       continued(field, column + aside, row - 1));
    }
    x *= -field->height_scale / (2.0L * field->cell[0]);
    y *= -field->height_scale / (2.0L * field->cell[1]);
    long double length = sqrtl(x * x + y * y + 1);
    return (point){{(double)(x / length), (double)((field->y_up ? 1 : y) / length),
                    (double)((field->y_up ? y : 1) / length)}};
}

/* Every instruction set is right, and the vector ones agree to the bit. */
static void expect_oracle_normals(const nrm_heightfield *field, nrm_format format,
                                  arrangement arrangement) {
    double bound = format == NRM_FORMAT_F64 ? 1e-14 : 1e-6 + 2 * format_error(format);
    array usual = normals_as(field, format, arrangement, (nrm_options){0}, 0);
    array reference =
        normals_as(field, format, arrangement, (nrm_options){.isa = NRM_ISA_REFERENCE}, 0);
    for (size_t i = 0; i < usual.count; i++) {
        point wanted =
            oracle_normal(field, (long)(i % field->grid.columns), (long)(i / field->grid.columns));
        REQUIRE(point_distance(array_vector(&usual, i), wanted) < bound &&
                    point_distance(array_vector(&reference, i), wanted) < bound,
                "sample %zu of %zu x %zu, heights %d, method %d, output %d", i, field->grid.columns,
                field->grid.rows, field->format, field->method, format);
    }
    EACH_ISA(isa) {
        if (isa != NRM_ISA_REFERENCE) {
            expect_same_bits(&usual,
                             normals_as(field, format, arrangement, (nrm_options){.isa = isa}, 0));
        }
    }
    array_destroy(&usual);
    array_destroy(&reference);
}

Test(heightfield, every_size_format_method_and_edge_matches_the_oracle) {
    static const size_t widths[] = {1, 2, 3, 4, 5, 8, 15, 16, 17, 31, 33, 64, 67, 1088, 1089, 2177};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(widths) * 5; i++) {
        for (size_t turn = 0; turn < (widths[i / 5] < 100 ? 12 : 2); turn++) {
            size_t rows = (size_t)random_between(&seed, 1, turn < 8 ? 8 : 70);
            unsigned choices = (unsigned)random_between(&seed, 0, 32);
            plot land =
                plot_of((nrm_height_format)(i % 5), (nrm_rectangle){0, 0, widths[i / 5], rows});
            land.field.method = (nrm_slope_method)(turn % 2);
            land.field.wrap[0] = choices & 1;
            land.field.wrap[1] = choices & 2;
            land.field.shared_edges = choices & 4;
            land.field.y_up = choices & 8;
            expect_oracle_normals(&land.field, choices & 16 ? NRM_FORMAT_F64 : NRM_FORMAT_F32,
                                  GAPLESS);
            buffer_destroy(&land.memory);
        }
    }
}

Test(heightfield, writes_every_format_and_layout) {
    for (size_t i = 0; i < 4; i++) {
        plot land = plot_of((nrm_height_format)(i % 2), (nrm_rectangle){0, 0, i < 2 ? 3 : 37, 4});
        EACH_FORMAT(format) {
            for (arrangement arrangement = 0; arrangement < ARRANGEMENT_COUNT; arrangement++) {
                expect_oracle_normals(&land.field, format, arrangement);
            }
        }
        buffer_destroy(&land.memory);
    }
}

Test(heightfield, a_ramp_has_its_known_normal_and_level_ground_no_negative_zero) {
    const uint8_t heights[] = {0, 3, 6, 8, 11, 14};
    nrm_heightfield field = nrm_heightfield_of(heights, NRM_HEIGHT_U8, 3, 2);
    field.cell[0] = 12;
    field.cell[1] = -24;
    EACH_ISA(isa) {
        for (int scale = 0; scale <= 1; scale++) {
            field.height_scale = scale;
            array normals = normals_of(&field, isa);
            for (size_t i = 0; i < 6; i++) {
                point got = array_vector(&normals, i);
                point wanted =
                    scale ? (point){{-3.0 / 13, 4.0 / 13, 12.0 / 13}} : (point){{0, 0, 1}};
                cr_assert(point_distance(got, wanted) < 1e-6);
                cr_assert(scale || (!signbit(got.xyz[0]) && !signbit(got.xyz[1])));
            }
            array_destroy(&normals);
        }
    }
}

Test(heightfield, any_scale_and_steepness_is_right) {
    static const double scales[][2] = {{1e-15, 1e-15}, {1e15, 1e15}, {1e150, 1e150}, {1e-150, 1},
                                       {1, 1e-150},    {1e-17, 1},   {1e-30, 1},     {1e-300, 1}};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        plot land = plot_of(NRM_HEIGHT_F32, (nrm_rectangle){0, 0, 21, 4});
        land.field.cell[0] *= scales[i][0];
        land.field.cell[1] *= scales[i][0];
        land.field.height_scale *= scales[i][1];
        expect_oracle_normals(&land.field, NRM_FORMAT_F32, GAPLESS);
        expect_oracle_normals(&land.field, NRM_FORMAT_F64, GAPLESS);
        buffer_destroy(&land.memory);
    }
}

Test(heightfield, steep_ground_far_from_the_origin_raises_no_exception) {
    for (size_t width = 1; width < 36; width++) {
        plot land = plot_of(NRM_HEIGHT_F32, (nrm_rectangle){0, 0, width, 3});
        for (size_t i = 0; i < 3 * width; i++) {
            set_height(&land.field, i % width, i / width, 1e15 + 5e8 * (double)(i % 2));
        }
        land.field.cell[0] = land.field.cell[1] = 1e-9;
        land.field.method = (nrm_slope_method)(width % 2);
        EACH_ISA(isa) {
            feclearexcept(FE_ALL_EXCEPT);
            array normals = normals_of(&land.field, isa);
            REQUIRE(!fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), "width %zu", width);
            array_destroy(&normals);
        }
        buffer_destroy(&land.memory);
    }
}

static void expect_hole(nrm_height_format format, nrm_slope_method method, nrm_isa isa, long width,
                        size_t rows, long at, double height) {
    plot land = plot_of(format, (nrm_rectangle){0, 0, (size_t)width, rows});
    land.field.method = method;
    array whole = normals_of(&land.field, isa);
    set_height(&land.field, (size_t)at, 2, height);
    size_t columns = at == 0 || at == width - 1 ? 2 : 3;
    array holed = normals_as(&land.field, NRM_FORMAT_F32, GAPLESS,
                             (nrm_options){.isa = isa, .fallback = {4, 5, 6}},
                             method == NRM_SLOPE_HORN ? 3 * columns : 2 + columns);
    for (size_t i = 0; i < whole.count; i++) {
        long x = labs((long)i % width - at);
        long y = labs((long)i / width - 2);
        bool reads = method == NRM_SLOPE_HORN ? x <= 1 && y <= 1 : x + y <= 1;
        REQUIRE(points_equal(array_vector(&holed, i),
                             reads ? (point){{4, 5, 6}} : array_vector(&whole, i)),
                "sample %zu, for a hole in column %ld", i, at);
    }
    array_destroy(&whole);
    array_destroy(&holed);
    buffer_destroy(&land.memory);
}

Test(heightfield, a_height_that_is_not_finite_spoils_only_the_samples_that_read_it) {
    static const double heights[] = {NAN, INFINITY, -INFINITY};
    EACH_ISA(isa) {
        EACH_METHOD(method) {
            for (long at = 0; at < 19; at++) {
                nrm_height_format format = (nrm_height_format)(at % 2);
                expect_hole(format, method, isa, 19, 5, at, heights[at % 3]);
                expect_hole(format, method, isa, 33, 20, 32 - at, heights[at % 3]);
            }
        }
    }
}

static void run_backwards(void *context, size_t parts, nrm_task *task, void *task_context) {
    (void)context;
    while (parts--) {
        task(task_context, parts);
    }
}

Test(heightfield, threads_give_the_same_bits_and_nothing_is_allocated) {
    plot land = plot_of(NRM_HEIGHT_U16, (nrm_rectangle){0, 0, 1201, 143});
    land.field.method = NRM_SLOPE_HORN;
    array alone = normals_as(&land.field, NRM_FORMAT_F32, GAPLESS, (nrm_options){.threads = 1}, 0);
    for (int i = 0; i < 2; i++) {
        ledger ledger = {0};
        nrm_allocator allocator = ledger_allocator(&ledger);
        nrm_options options = {.threads = 3,
                               .allocator = &allocator,
                               .scheduler = {i ? run_backwards : NULL, NULL, 3}};
        array shared = array_create(NRM_FORMAT_F32, GAPLESS, false, alone.count, BEFORE_GUARD);
        nrm_report report;
        cr_assert(nrm_heightfield_normals(&land.field, shared.to.directions, &options, &report) ==
                  NRM_OK);
        cr_expect(report.threads == (i || THREADED ? 3 : 1) && ledger.requests == 0);
        expect_same_bits(&alone, shared);
    }
    array_destroy(&alone);
    buffer_destroy(&land.memory);
}

/* ---- Tiles, parts and updates ---- */

/* Destroys `part`. */
static void expect_part_of(const array *whole, size_t width, nrm_rectangle place, array part,
                           size_t row_length) {
    for (size_t row = 0; row < place.rows; row++) {
        size_t first = ((size_t)place.row + row) * width + (size_t)place.column;
        REQUIRE(!memcmp(part.memory.bytes + 12 * row * row_length, whole->memory.bytes + 12 * first,
                        12 * place.columns),
                "row %zu of the part at %td, %td", row, place.column, place.row);
    }
    array_destroy(&part);
}

static void expect_seamless(nrm_height_format format, nrm_slope_method method, bool shared,
                            bool wraps) {
    static const size_t columns[] = {0, 18, 19, 54};
    static const size_t rows[] = {0, 1, 5, 8};
    nrm_rectangle places[9];
    plot tiles[9];
    for (size_t i = 0; i < 9; i++) {
        places[i] = (nrm_rectangle){(ptrdiff_t)columns[i % 3], (ptrdiff_t)rows[i / 3],
                                    columns[i % 3 + 1] - columns[i % 3] + shared,
                                    rows[i / 3 + 1] - rows[i / 3] + shared};
        tiles[i] = plot_of(format, places[i]);
    }
    plot world = plot_of(format, (nrm_rectangle){0, 0, columns[3] + shared, rows[3] + shared});
    world.field.method = method;
    world.field.wrap[0] = wraps;
    world.field.shared_edges = shared;
    array whole = normals_of(&world.field, NRM_ISA_AUTO);
    for (size_t i = 0; i < 9; i++) {
        nrm_heightfield field = tiles[i].field;
        field.method = method;
        field.shared_edges = shared;
        for (size_t j = 0; j < 9; j++) {
            size_t row = i / 3 + j / 3 - 1;
            size_t column = wraps ? (i + j + 2) % 3 : i % 3 + j % 3 - 1;
            if (row < 3 && column < 3) {
                field.neighbours[j / 3][j % 3] = tiles[3 * row + column].field.grid;
            }
        }
        expect_part_of(&whole, world.field.grid.columns, places[i],
                       normals_of(&field, NRM_ISA_AUTO), places[i].columns);
    }
    for (size_t i = 0; i < 9; i++) {
        buffer_destroy(&tiles[i].memory);
    }
    buffer_destroy(&world.memory);
    array_destroy(&whole);
}

Test(heightfield, tiles_have_the_bits_of_one_large_grid) {
    EACH_HEIGHT_FORMAT(format) {
        for (unsigned choices = 0; choices < 8; choices++) {
            expect_seamless(format, (nrm_slope_method)(choices & 1), choices & 2, choices & 4);
        }
    }
}

Test(heightfield, a_plane_stays_flat_without_the_diagonal_tiles) {
    float plane[6][6];
    for (int i = 0; i < 36; i++) {
        int row = i / 6;
        plane[row][i % 6] = (float)(3 * (i % 6) + 4 * row);
    }
    nrm_heightfield field = nrm_heightfield_of(&plane[2][2], NRM_HEIGHT_F32, 2, 2);
    field.grid.row_stride = sizeof plane[0];
    field.cell[0] = field.cell[1] = 12;
    field.method = NRM_SLOPE_HORN;
    for (size_t i = 1; i < 9; i += 2) {
        field.neighbours[i / 3][i % 3] =
            (nrm_height_grid){&plane[i / 3 * 2][i % 3 * 2], 2, 2, sizeof plane[0]};
    }
    EACH_ISA(isa) {
        array normals = normals_of(&field, isa);
        for (size_t i = 0; i < 4; i++) {
            cr_expect(point_distance(array_vector(&normals, i),
                                     (point){{-3.0 / 13, -4.0 / 13, 12.0 / 13}}) < 1e-6);
        }
        array_destroy(&normals);
    }
}

static nrm_rectangle random_rectangle(uint64_t *seed, const nrm_height_grid *grid) {
    double column = floor(random_between(seed, 0, (double)grid->columns));
    double row = floor(random_between(seed, 0, (double)grid->rows));
    return (nrm_rectangle){(ptrdiff_t)column, (ptrdiff_t)row,
                           1 + (size_t)random_between(seed, 0, (double)grid->columns - column),
                           1 + (size_t)random_between(seed, 0, (double)grid->rows - row)};
}

Test(heightfield, parts_and_updates_have_the_bits_of_the_whole) {
    uint64_t seed = 2;
    for (unsigned turn = 0; turn < 640; turn++) {
        plot land = plot_of(NRM_HEIGHT_F32, (nrm_rectangle){0, 0, 1 + turn % 41, 1 + turn % 7});
        nrm_heightfield *field = &land.field;
        field->method = (nrm_slope_method)(turn & 1);
        field->wrap[0] = turn & 2;
        field->wrap[1] = turn & 4;
        field->shared_edges = turn & 8;
        array updated = normals_of(field, NRM_ISA_AUTO);
        nrm_rectangle changed = random_rectangle(&seed, &field->grid);
        for (size_t i = 0; i < changed.columns * changed.rows; i++) {
            set_height(field, (size_t)changed.column + i % changed.columns,
                       (size_t)changed.row + i / changed.columns, random_between(&seed, -99, 99));
        }
        REQUIRE(nrm_heightfield_update(field, changed, updated.to.directions, NULL, NULL, NULL) ==
                    NRM_OK,
                "refused");
        array whole = normals_of(field, NRM_ISA_AUTO);
        expect_same_bits(&whole, updated);

        size_t row_length = changed.columns + turn % 3;
        array part = array_create(NRM_FORMAT_F32, GAPLESS, false,
                                  changed.rows * row_length - turn % 3, BEFORE_GUARD);
        REQUIRE(nrm_heightfield_part(field, changed, part.to.directions, turn % 3 ? row_length : 0,
                                     NULL, NULL) == NRM_OK,
                "refused");
        expect_part_of(&whole, field->grid.columns, changed, part, row_length);
        array_destroy(&whole);
        buffer_destroy(&land.memory);
    }
}

Test(heightfield, an_update_writes_only_what_it_reports) {
    static const nrm_rectangle cases[][2] = {{{3, 2, 2, 1}, {2, 1, 4, 3}},
                                             {{0, 5, 1, 1}, {0, 4, 2, 2}},
                                             {{-9, 2, 9, 1}, {0, 1, 1, 3}},
                                             {{-9, 2, 8, 1}, {0}},
                                             {{3, 2, 0, 1}, {0}},
                                             {{PTRDIFF_MAX, 0, SIZE_MAX, 1}, {0}},
                                             {{PTRDIFF_MIN, -1, SIZE_MAX, SIZE_MAX}, {0, 0, 8, 6}}};
    const uint8_t heights[6][8] = {0};
    nrm_heightfield field = nrm_heightfield_of(heights, NRM_HEIGHT_U8, 8, 6);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float normals[48][3] = {0};
        nrm_rectangle written;
        cr_assert(nrm_heightfield_update(&field, cases[i][0], nrm_output_f32(normals[0]), &written,
                                         NULL, NULL) == NRM_OK);
        cr_assert(memcmp(&written, &cases[i][1], sizeof written) == 0, "case %zu", i);
        for (ptrdiff_t j = 0; j < 48; j++) {
            bool inside = (size_t)(j % 8 - written.column) < written.columns &&
                          (size_t)(j / 8 - written.row) < written.rows;
            REQUIRE(normals[j][2] == inside, "case %zu, sample %td", i, j);
        }
    }
}

/* Such a grid is written past the cache, unless its output is misaligned; its bands are not. */
Test(heightfield, a_large_grid_has_the_bits_of_its_bands) {
    enum { COLUMNS = 1301, ROWS = 1160, BAND = ROWS / 2, BAND_COUNT = BAND * COLUMNS };
    plot land = plot_of(NRM_HEIGHT_F32, (nrm_rectangle){0, 0, COLUMNS, ROWS});
    set_height(&land.field, 2, 2, NAN);
    set_height(&land.field, 300, 7, NAN);
    size_t turn = 0;
    EACH_ISA(isa) {
        for (nrm_format format = 0; format <= NRM_FORMAT_F64 && isa != NRM_ISA_REFERENCE;
             format++, turn++) {
            size_t size = BAND_COUNT * (format ? (size_t)24 : 12);
            buffer whole =
                buffer_create(2 * size + (turn == 3), turn == 3 ? BEFORE_GUARD : AFTER_GUARD);
            buffer band = buffer_create(size, BEFORE_GUARD);
            land.field.method = (nrm_slope_method)(turn / 2 % 2);
            land.field.y_up = turn % 3;
            nrm_options options = {.isa = isa};
            nrm_report report;
            cr_assert(nrm_heightfield_normals(&land.field,
                                              nrm_output_strided(whole.bytes, 0, format), &options,
                                              &report) == NRM_OK);
            cr_expect(report.undefined == (land.field.method == NRM_SLOPE_HORN ? 18 : 10));
            for (ptrdiff_t i = 0; i < 2; i++) {
                nrm_heightfield_part(&land.field, (nrm_rectangle){0, i * BAND, COLUMNS, BAND},
                                     nrm_output_strided(band.bytes, 0, format), 0, &options, NULL);
                cr_expect(memcmp(band.bytes, whole.bytes + (size_t)i * size, size) == 0, "turn %zu",
                          turn);
            }
            buffer_destroy(&whole);
            buffer_destroy(&band);
        }
    }
    buffer_destroy(&land.memory);
}

/* ---- Errors ---- */

static void expect_refused(const nrm_heightfield *field, nrm_rectangle part, size_t row_length,
                           nrm_options options, const char *cause) {
    float normals[12] = {0};
    nrm_report report;
    cr_expect(nrm_heightfield_part(field, part, nrm_output_f32(normals), row_length, &options,
                                   &report) != NRM_OK);
    cr_expect(report.cause && strstr(report.cause, cause), "not for '%s'", cause);
    cr_expect(normals[2] == 0);
}

Test(heightfield, bad_arguments_are_refused_by_name) {
    float heights[12] = {0};
    const nrm_heightfield good = nrm_heightfield_of(heights, NRM_HEIGHT_F32, 2, 2);
    const nrm_rectangle all = {0, 0, 2, 2};
    nrm_heightfield field;
#define REFUSED(change, cause)                                                                     \
    (field = good, (change), expect_refused(&field, all, 0, (nrm_options){0}, cause))
    REFUSED(field.grid.heights = NULL, "null");
    REFUSED(field.format = (nrm_height_format)5, "unknown");
    REFUSED(field.method = (nrm_slope_method)2, "unknown");
    REFUSED(field.cell[1] = 0, "cell size is zero");
    REFUSED(field.cell[0] = NAN, "cell size is zero or not finite");
    REFUSED(field.height_scale = INFINITY, "height scale");
    REFUSED(field.grid.row_stride = 7, "stride");
    REFUSED(field.grid.rows = (size_t)1 << 63, "NRM_MAX_COUNT");
    REFUSED(field.grid.rows = 1, "outside the grid");
    REFUSED((field.wrap[0] = true, field.neighbours[1][0] = good.grid), "both wraps");
    REFUSED((field.neighbours[1][2] = (nrm_height_grid){heights, 2, 1, 0}), "differs in length");
    REFUSED(
        (field.shared_edges = true, field.neighbours[0][1] = (nrm_height_grid){heights, 2, 1, 0}),
        "no samples beyond");
    expect_refused(NULL, all, 0, (nrm_options){0}, "null");
    expect_refused(&good, all, 1, (nrm_options){0}, "row length");
    expect_refused(&good, (nrm_rectangle){-1, 0, 2, 2}, 0, (nrm_options){0}, "outside the grid");
    expect_refused(&good, all, 0, (nrm_options){.unnormalized = true}, "unnormalized");
    cr_expect(nrm_heightfield_normals(&good, nrm_output_f32(heights), NULL, NULL) ==
              NRM_ERROR_ARGUMENT);
    cr_expect(nrm_heightfield_normals(&good, nrm_output_f32(NULL), NULL, NULL) ==
              NRM_ERROR_ARGUMENT);
    field = nrm_heightfield_of(NULL, NRM_HEIGHT_F32, 0, 5);
    cr_expect(nrm_heightfield_normals(&field, nrm_output_f32(NULL), NULL, NULL) == NRM_OK);
}
