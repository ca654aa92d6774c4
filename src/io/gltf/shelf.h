/* A document's JSON, with the elements of its long lists kept as text while they are not in use.
 * As Jansson's trees they would take over ten times the room, and a CAD export is mostly such
 * lists.
 *
 * An element that is open is in its place in the root. One that is shelved has an empty object
 * there, so the lists can be counted, and appended to, like any other. */
#ifndef NORMALIS_IO_GLTF_SHELF_H
#define NORMALIS_IO_GLTF_SHELF_H

#include "json.h"

typedef struct gltf_shelf {
    json_t *root;
    json_t *lists[GLTF_LISTS]; /* those that a file has, to spare looking them up */
    json_t *stand_in;          /* that empty object */
    array texts[GLTF_LISTS];   /* gltf_text; those that have just been appended have none yet */
    const char *start;         /* of the file's JSON */
    gltf_printout scratch;     /* failures go to its call */
} gltf_shelf;

static inline json_t *list_of(const gltf_shelf *shelf, gltf_list list) {
    return shelf->lists[list] ? shelf->lists[list] : json_object_get(shelf->root, list_key(list));
}

static inline size_t count_of(const gltf_shelf *shelf, gltf_list list) {
    return json_array_size(list_of(shelf, list));
}

/* A root that is empty. Release a shelf after a failure too. */
gltf_shelf nrm_gltf_empty_shelf(io_call *call);
void nrm_gltf_release_shelf(gltf_shelf *shelf);

/* Gives an empty shelf a file's JSON, which must last as long, but for its payloads. */
bool nrm_gltf_fill_shelf(gltf_shelf *shelf, span text, array *payloads);

/* Opens an element to be read, unless it is open. NULL if there is none, or after a failure. */
json_t *nrm_gltf_take(gltf_shelf *shelf, gltf_list list, size_t number);

/* Opens it to be changed. */
json_t *nrm_gltf_change(gltf_shelf *shelf, gltf_list list, size_t number);

bool nrm_gltf_is_changed(const gltf_shelf *shelf, gltf_list list, size_t number);

/* Whether it has been opened too often to be shelved again. */
bool nrm_gltf_stays_open(const gltf_shelf *shelf, gltf_list list, size_t number);

/* Ends the use of an element, if there is one, and of every value in it. */
void nrm_gltf_shelve(gltf_shelf *shelf, gltf_list list, size_t number);

/* An item of an array in an open element, which is unfolded if need be. NULL if there is none, or
 * after a failure. */
json_t *nrm_gltf_unfold(gltf_shelf *shelf, json_t *items, size_t number);

/* Ends the use of that item, and of every value in it. */
void nrm_gltf_fold(gltf_shelf *shelf, json_t *items, size_t number);

/* Refuses a file in which an element that has never been opened is not JSON. */
bool nrm_gltf_check_unopened(gltf_shelf *shelf);

/* Appends an element to the shelf's scratch text, byte for byte unless it has changed. */
void nrm_gltf_print_element(gltf_shelf *shelf, gltf_list list, size_t number);

#endif
