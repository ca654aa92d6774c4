/* Turning the elements of a document's lists from text into trees, and back. */
#include "shelf.h"

#include <stdlib.h>

/* One that many others name then stays open, so that the time is linear however long it is. */
enum { MOST_OPENINGS = 16 };

static gltf_text *text_of(const gltf_shelf *shelf, gltf_list list, size_t number) {
    return number < shelf->texts[list].count ? (gltf_text *)shelf->texts[list].items + number
                                             : NULL;
}

static bool is_sound(const gltf_shelf *shelf) {
    return shelf->scratch.call->status == NRM_IO_OK;
}

gltf_shelf nrm_gltf_empty_shelf(io_call *call) {
    const gltf_shelf shelf = {json_object(), .stand_in = json_object(), .scratch.call = call};
    if (!shelf.root || !shelf.stand_in) {
        nrm_fail_memory(call);
    }
    return shelf;
}

void nrm_gltf_release_shelf(gltf_shelf *shelf) {
    for (gltf_list list = 0; list < GLTF_LISTS; list++) {
        const gltf_text *texts = shelf->texts[list].items;
        for (size_t i = 0; i < shelf->texts[list].count; i++) {
            free(texts[i].changed ? (void *)texts[i].begin : NULL);
        }
        free(shelf->texts[list].items);
    }
    free(shelf->scratch.text.items);
    json_decref(shelf->root);
    json_decref(shelf->stand_in);
    *shelf = (gltf_shelf){0};
}

bool nrm_gltf_fill_shelf(gltf_shelf *shelf, span text, array *payloads) {
    json_decref(shelf->root);
    shelf->start = text.begin;
    shelf->root =
        nrm_gltf_parse_root(&(reader){.call = shelf->scratch.call}, text, payloads, shelf->texts);
    for (gltf_list list = 0; list < GLTF_LISTS; list++) {
        json_t *elements = shelf->lists[list] = list_of(shelf, list);
        if (!json_is_array(elements) || json_array_size(elements)) {
            shelf->texts[list].count = 0; /* a later member of that name has won */
        }
        for (size_t i = 0; i < shelf->texts[list].count && is_sound(shelf); i++) {
            if (json_array_append(elements, shelf->stand_in) != 0) {
                nrm_fail_memory(shelf->scratch.call);
            } else if (*text_of(shelf, list, i)->begin != '{') {
                (void)nrm_gltf_take(shelf, list, i); /* for good, since it is no object */
            }
        }
    }
    return is_sound(shelf);
}

json_t *nrm_gltf_take(gltf_shelf *shelf, gltf_list list, size_t number) {
    json_t *elements = list_of(shelf, list);
    json_t *element = json_array_get(elements, number);
    if (!element || element != shelf->stand_in) {
        return element;
    }
    gltf_text *text = text_of(shelf, list, number);
    text->openings++;
    element = nrm_gltf_parse(&(reader){.call = shelf->scratch.call},
                             (span){text->begin, text->begin + text->size},
                             text->changed ? text->begin : shelf->start);
    return json_array_set_new(elements, number, element) == 0 ? element : NULL;
}

json_t *nrm_gltf_change(gltf_shelf *shelf, gltf_list list, size_t number) {
    json_t *element = nrm_gltf_take(shelf, list, number);
    gltf_text *text = text_of(shelf, list, number);
    if (element && text) {
        free(text->changed ? (void *)text->begin : NULL);
        *text = (gltf_text){.openings = text->openings, .changed = true};
    }
    return element;
}

bool nrm_gltf_is_changed(const gltf_shelf *shelf, gltf_list list, size_t number) {
    const gltf_text *text = text_of(shelf, list, number);
    return !text || text->changed;
}

bool nrm_gltf_stays_open(const gltf_shelf *shelf, gltf_list list, size_t number) {
    const gltf_text *text = text_of(shelf, list, number);
    return text && text->openings == MOST_OPENINGS;
}

/* It lasts until the scratch text is next used. */
static span print_alone(gltf_shelf *shelf, const json_t *value) {
    array *printed = &shelf->scratch.text;
    printed->count = 0;
    nrm_gltf_print(&shelf->scratch, value);
    return is_sound(shelf) ? (span){printed->items, (char *)printed->items + printed->count}
                           : (span){0};
}

static void print_anew(gltf_shelf *shelf, const json_t *element, gltf_text *text) {
    const span printed = print_alone(shelf, element);
    text->size = span_size(printed);
    text->begin = printed.begin ? strndup(printed.begin, text->size) : NULL;
    if (!text->begin) {
        nrm_fail_memory(shelf->scratch.call);
    }
}

void nrm_gltf_shelve(gltf_shelf *shelf, gltf_list list, size_t number) {
    json_t *elements = list_of(shelf, list);
    const json_t *element = json_array_get(elements, number);
    while (element && shelf->texts[list].count <= number && is_sound(shelf)) {
        (void)append(&(reader){.call = shelf->scratch.call}, &shelf->texts[list],
                     &(gltf_text){.changed = true}, sizeof(gltf_text));
    }
    gltf_text *text = text_of(shelf, list, number);
    if (!text || !json_is_object(element) || nrm_gltf_stays_open(shelf, list, number)) {
        return;
    }
    if (!text->begin) {
        print_anew(shelf, element, text);
    }
    if (text->begin) {
        json_array_set(elements, number, shelf->stand_in);
    }
}

json_t *nrm_gltf_unfold(gltf_shelf *shelf, json_t *items, size_t number) {
    json_t *item = json_array_get(items, number);
    const char *text = nrm_gltf_folded_text(item);
    if (!text) {
        return item;
    }
    item =
        nrm_gltf_parse(&(reader){.call = shelf->scratch.call}, (span){text, strchr(text, 0)}, text);
    return json_array_set_new(items, number, item) == 0 ? item : NULL;
}

void nrm_gltf_fold(gltf_shelf *shelf, json_t *items, size_t number) {
    const json_t *item = json_array_get(items, number);
    if (number < GLTF_FEW_ITEMS || !json_is_object(item)) {
        return;
    }
    const span text = print_alone(shelf, item);
    if (is_sound(shelf) && json_array_set_new(items, number, nrm_gltf_folded(text)) != 0) {
        nrm_fail_memory(shelf->scratch.call);
    }
}

bool nrm_gltf_check_unopened(gltf_shelf *shelf) {
    for (gltf_list list = 0; list < GLTF_LISTS; list++) {
        for (size_t i = 0; i < shelf->texts[list].count && is_sound(shelf); i++) {
            if (!text_of(shelf, list, i)->openings) {
                (void)nrm_gltf_take(shelf, list, i);
                nrm_gltf_shelve(shelf, list, i);
            }
        }
    }
    return is_sound(shelf);
}

void nrm_gltf_print_element(gltf_shelf *shelf, gltf_list list, size_t number) {
    const gltf_text *text = text_of(shelf, list, number);
    if (text && text->begin) {
        print_bytes(&shelf->scratch, text->begin, text->size);
    } else {
        nrm_gltf_print(&shelf->scratch, nrm_gltf_take(shelf, list, number));
    }
}
