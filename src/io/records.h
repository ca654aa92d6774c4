/* A short cut through the vertices and faces of OFF and PLY: tables in which every record has the
 * same plain numbers, as nearly all do. Each call takes records up to the first that is anything
 * else, adds them to the source, and returns how many they are. Whatever is left, right or wrong,
 * is for the format's own reader. A record in text is one line. */
#ifndef NORMALIS_IO_RECORDS_H
#define NORMALIS_IO_RECORDS_H

#include "ply.h"

/* The element describes a record, whatever the format. Colours come from 0 to 1. */
size_t nrm_take_plain_vertices(reader *in, const char **cursor, ply_element *vertices);

/* Faces of the first one's size, that have nothing but the list `corners`. */
size_t nrm_take_plain_faces(reader *in, const char **cursor, size_t count,
                            const ply_property *corners, size_t vertex_count);

#endif
