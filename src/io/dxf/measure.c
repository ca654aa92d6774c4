/* What a drawing's INSERTs would make, found in one visit to each block and before any is made. */
#include "drawing.h"

static bool measure_block(dxf_drawing *drawing, dxf_block *block, int depth, expansion *inserted);

static bool count_one(dxf_drawing *drawing, const wchar_t *kind) {
    dxf_name *name = nrm_dxf_name(drawing->in->call, &drawing->kinds, kind);
    return name && nrm_dxf_count_skipped(drawing, (dxf_tally){name, 1});
}

/* Adds what an INSERT in `parent` makes to `sum`. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool measure_insert(dxf_drawing *drawing, dxf_block *parent, const dxf_insert *insert,
                           int depth, expansion *sum) {
    reader *in = drawing->in;
    const char *name = insert->block->text;
    if (!insert->block->number) {
        /* An export of selected entities leaves their blocks behind. */
        return drawing->has_blocks_section
                   ? nrm_fail_at(in, insert->place, "the block '%.80s' is not defined", name)
                   : count_one(drawing, L"INSERT of an absent block");
    }
    dxf_block *block = block_at(drawing, insert->block->number - 1);
    if (block->state == DXF_MEASURING) {
        return nrm_fail_at(in, insert->place, "the block '%.80s' contains itself", name);
    }
    if (depth + 1 + block->depth > DEEPEST_NESTING) {
        return nrm_fail_at(in, insert->place, "blocks are nested more than %d deep",
                           DEEPEST_NESTING);
    }
    expansion inner = {0};
    if (block->state == DXF_UNSEEN && !measure_block(drawing, block, depth + 1, &inner)) {
        return false;
    }
    add_expansion(&block->size, inner, 1);
    parent->depth = block->depth < parent->depth ? parent->depth : block->depth + 1;
    if (block->size.corners == 0) {
        return !block->external || count_one(drawing, L"external reference");
    }
    const double times = (double)insert->counts[0] * (double)insert->counts[1];
    add_expansion(sum, block->size, times);
    sum->copies += times;
    const char *limit = passed_limit(*sum);
    return !limit || nrm_fail_at(in, insert->place,
                                 "inserting the block '%.80s' passes the limit of %s", name, limit);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool measure_block(dxf_drawing *drawing, dxf_block *block, int depth, expansion *inserted) {
    block->state = DXF_MEASURING;
    for (size_t i = block->tallies.first; i < block->tallies.end; i++) {
        if (!nrm_dxf_count_skipped(drawing, ((dxf_tally *)drawing->tallies.items)[i])) {
            return false;
        }
    }
    dxf_item *items = drawing->items.items;
    size_t kept = block->items.first;
    for (size_t i = block->items.first; i < block->items.end; i++) {
        const dxf_insert *insert = insert_of(drawing, &items[i]);
        const double before = inserted->copies;
        if (insert && !measure_insert(drawing, block, insert, depth, inserted)) {
            return false;
        }
        if (!insert || inserted->copies > before) {
            items[kept++] = items[i];
        }
    }
    block->items.end = kept;
    block->state = DXF_MEASURED;
    return true;
}

bool nrm_dxf_measure(dxf_drawing *drawing, expansion *size) {
    for (size_t i = 0; i < drawing->blocks.count; i++) {
        dxf_block *block = block_at(drawing, i);
        if (block->model_space && !measure_block(drawing, block, 0, size)) {
            return false;
        }
    }
    return true;
}
