/* A table of names. It is a balanced tree, so no choice of names can make it slow. */
#include "names.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

static int compare_keys(const void *a, const void *b) {
    return wcscmp(((const dxf_name *)a)->key, ((const dxf_name *)b)->key);
}

/* One allocation holds the name, its key and its text. */
static dxf_name *make_name(const dxf_names *names, const wchar_t *key, const wchar_t *text) {
    const size_t count = wcslen(key) + 1;
    dxf_name *name = calloc(1, sizeof *name + count * (sizeof *key + 4));
    if (name) {
        wchar_t *own_key = wmemcpy((wchar_t *)(name + 1), key, count);
        char *own_text = (char *)(own_key + count);
        locale_t previous = uselocale(names->unicode);
        (void)wcsrtombs(own_text, &text, 4 * count - 1, &(mbstate_t){0});
        uselocale(previous);
        *name = (dxf_name){.key = own_key, .text = own_text};
    }
    return name;
}

dxf_name *nrm_dxf_name(io_call *call, dxf_names *names, const wchar_t *text) {
    if (!names->unicode && !(names->unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0))) {
        nrm_fail_errno(call, "cannot use the locale C.UTF-8");
        return NULL;
    }
    wchar_t key[DXF_LONGEST_STRING + 1];
    size_t length = 0;
    for (; text[length]; length++) {
        key[length] = (wchar_t)towlower_l((wint_t)text[length], names->unicode);
    }
    key[length] = L'\0';
    dxf_name **found = tfind(&(dxf_name){.key = key}, &names->root, compare_keys);
    if (found) {
        return *found;
    }
    dxf_name *name = make_name(names, key, text);
    if (!name || !tsearch(name, &names->root, compare_keys)) {
        free(name);
        nrm_fail_memory(call);
        return NULL;
    }
    return name;
}

void nrm_dxf_free_names(dxf_names *names) {
    tdestroy(names->root, free);
    if (names->unicode) {
        freelocale(names->unicode);
    }
}
