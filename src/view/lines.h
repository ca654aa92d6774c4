/* The lines of each mode that has some. */
#ifndef NORMALIS_VIEW_LINES_H
#define NORMALIS_VIEW_LINES_H

#include "subject.h"

/* Fills in a set's lines, which the caller frees after a failure too, and its two counts. The
 * subject must have been surveyed. */
typedef void line_maker(io_call *call, const subject *shown, line_set *set);

line_maker nrm_vertex_lines, nrm_mean_lines, nrm_face_lines, nrm_tangent_lines, nrm_fault_lines;

/* Sets what lines need to know of the subject, unless that has been done. */
bool nrm_survey_subject(io_call *call, subject *shown);

/* The options' length, or about the distance between lines; in the model's units. */
double nrm_line_length(const subject *shown);

#endif
