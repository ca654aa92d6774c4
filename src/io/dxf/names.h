/* The names of layers and blocks, which DXF compares without regard to case. */
#ifndef NORMALIS_IO_DXF_NAMES_H
#define NORMALIS_IO_DXF_NAMES_H

#include "../call.h"

#include <locale.h>
#include <wchar.h>

/* The longest string that DXF allows, in bytes. Decoding one never gives more characters. */
enum { DXF_LONGEST_STRING = 2049 };

typedef struct dxf_name {
    const wchar_t *key;
    const char *text;     /* UTF-8, as it was first spelt */
    size_t number, stamp; /* these and the rest are for the table's user, and start as 0 */
    const char *kept;
    uint32_t color;
    bool is_hidden;
} dxf_name;

/* Zeroed, it is empty. */
typedef struct dxf_names {
    void *root;
    locale_t unicode;
} dxf_names;

/* Finds or adds a name of up to DXF_LONGEST_STRING characters. NULL after a failure. */
dxf_name *nrm_dxf_name(io_call *call, dxf_names *names, const wchar_t *text);
void nrm_dxf_free_names(dxf_names *names);

#endif
