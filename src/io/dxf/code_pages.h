/* Characters from the bytes of a name: UTF-8, code pages, and the escapes \U+XXXX and \M+nXXXX. */
#ifndef NORMALIS_IO_DXF_CODE_PAGES_H
#define NORMALIS_IO_DXF_CODE_PAGES_H

#include "../text.h"
#include "names.h"

/* Zeroed, it takes UTF-8 where that is valid, and otherwise Windows-1252. */
typedef struct dxf_code_page {
    char name[16]; /* for iconv */
    bool unicode;  /* the file is from 2007 or later, and its code page is only a memento */
} dxf_code_page;

/* Takes the value of $DWGCODEPAGE. */
void nrm_dxf_set_code_page(dxf_code_page *page, span value);

/* `text` has room for a character for each byte, and a NUL. What cannot be decoded is taken as
 * Latin-1, so that names that differ stay apart. */
void nrm_dxf_decode(const dxf_code_page *page, span bytes, wchar_t *text);

/* Replaces the escapes in decoded text by their characters. */
void nrm_dxf_unescape(wchar_t *text);

#endif
