/* Characters from the bytes of a name. */
#include "code_pages.h"

#include <iconv.h>
#include <stdio.h>

void nrm_dxf_set_code_page(dxf_code_page *page, span value) {
    /* ANSI_1251 and DOS866 go by their numbers. iconv knows ISO8859-2, BIG5 and others as they are.
     */
    const size_t prefix = strncasecmp(value.begin, "ANSI_", 5) == 0 ? 5
                          : strncasecmp(value.begin, "DOS", 3) == 0 ? 3
                                                                    : 0;
    const span rest = {value.begin + prefix, value.end};
    /* Programs that write UTF-8 whatever the version declare the default. */
    if (!span_is(rest, "1252") && !memchr(rest.begin, '/', span_size(rest))) {
        (void)snprintf(page->name, sizeof page->name, "%s%.*s", prefix ? "CP" : "", QUOTED(rest));
    }
}

static bool convert(const char *encoding, span bytes, wchar_t *text) {
    iconv_t converter = iconv_open("WCHAR_T", encoding);
    if ((intptr_t)converter == -1) {
        return false;
    }
    char *from = (char *)bytes.begin;
    char *to = (char *)text;
    size_t left = span_size(bytes);
    size_t room = left * sizeof *text;
    /* The second call lets go of a letter that was waiting for an accent. */
    bool converted = iconv(converter, &from, &left, &to, &room) != (size_t)-1 &&
                     iconv(converter, NULL, NULL, &to, &room) != (size_t)-1;
    iconv_close(converter);
    *(wchar_t *)to = L'\0';
    for (; *text; text++) {
        converted = converted && *text <= 0x10ffff;
    }
    return converted;
}

static void widen(span bytes, wchar_t *text) {
    for (const char *at = bytes.begin; at < bytes.end; at++) {
        *text++ = (unsigned char)*at;
    }
    *text = L'\0';
}

void nrm_dxf_decode(const dxf_code_page *page, span bytes, wchar_t *text) {
    bool plain = true;
    for (const char *at = bytes.begin; at < bytes.end; at++) {
        plain = plain && (unsigned char)*at < 0x80;
    }
    const char *declared = page->name[0] ? page->name : "CP1252";
    const bool unicode_first = page->unicode || !page->name[0];
    if (plain || !(convert(unicode_first ? "UTF-8" : declared, bytes, text) ||
                   convert(unicode_first ? declared : "UTF-8", bytes, text))) {
        widen(bytes, text);
    }
}

/* The value of the four hexadecimal digits at `text`, or 0. */
static wchar_t four_digits(const wchar_t *text) {
    if (wcsspn(text, L"0123456789abcdefABCDEF") < 4) {
        return 0;
    }
    return (wchar_t)wcstol((wchar_t[]){text[0], text[1], text[2], text[3], L'\0'}, NULL, 16);
}

static wchar_t unicode_escape(const wchar_t *text) {
    return wcsncmp(text, L"\\U+", 3) == 0 ? four_digits(text + 3) : 0;
}

/* Before 2000, a character of an Asian code page was written with that page's number. */
static wchar_t multibyte_escape(const wchar_t *text) {
    static const char *const pages[] = {"CP932", "CP950", "CP949", "CP1361", "CP936"};
    if (wcsncmp(text, L"\\M+", 3) != 0 || text[3] < L'1' || text[3] > L'5') {
        return 0;
    }
    const wchar_t code = four_digits(text + 4);
    const char bytes[2] = {(char)(code >> 8), (char)code};
    wchar_t decoded[3];
    return convert(pages[text[3] - L'1'], (span){bytes, bytes + 2}, decoded) ? decoded[0] : 0;
}

/* Returns the length of the escape at `text`, or 0. */
static size_t take_escape(const wchar_t *text, wchar_t *character) {
    const wchar_t unit = unicode_escape(text);
    if (unit >> 11 != 0xd800 >> 11) {
        *character = unit ? unit : multibyte_escape(text);
        return unit ? 7 : *character ? 8 : 0;
    }
    const wchar_t low = unicode_escape(text + 7);
    *character = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
    return unit < 0xdc00 && low >> 10 == 0xdc00 >> 10 ? 14 : 0;
}

void nrm_dxf_unescape(wchar_t *text) {
    for (const wchar_t *at = text; (*text = *at); text++) {
        wchar_t character;
        const size_t length = *at == L'\\' ? take_escape(at, &character) : 0;
        *text = length ? character : *at;
        at += length ? length : 1;
    }
}
