/* What each mode shows. This is decided here alone, so that every output agrees. */
#ifndef NORMALIS_VIEW_MODES_H
#define NORMALIS_VIEW_MODES_H

#include "lines.h"

enum { MODE_END = NRM_VIEW_LEAK + 1 };

typedef struct view_mode {
    const char *name, *label, *legend; /* the last two are for the page; none needs escaping */
    line_maker *make_lines;            /* or NULL */
    double line_width;
    scene_look look;
    needs needs;
} view_mode;

/* By nrm_view_mode, from NRM_VIEW_LIT. */
extern const view_mode nrm_view_modes[MODE_END];

/* What NRM_VIEW_AUTO stands for. Without a model, a mode that needs as much of one as any. */
nrm_view_mode nrm_default_mode(const nrm_model *model, const nrm_view_options *view,
                               bool lines_only);

/* Why the subject cannot be shown in this mode, or NULL. */
const char *nrm_mode_obstacle(const subject *shown, nrm_view_mode mode);

/* The caller frees the drawing's lines, after a failure too. */
bool nrm_make_drawing(io_call *call, subject *shown, nrm_view_mode mode, drawing *result);

#endif
