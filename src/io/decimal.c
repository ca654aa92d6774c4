/* Doubles from decimal text, and back. */
#include "decimal.h"

#include <endian.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__extension__ typedef unsigned __int128 wide;

/* A power of ten is one of these and a shift. The last is the highest that 63 bits hold. */
enum { MOST_FIVES = 27 };
static const uint64_t fives[MOST_FIVES + 1] = {1,
                                               5,
                                               25,
                                               125,
                                               625,
                                               3125,
                                               15625,
                                               78125,
                                               390625,
                                               1953125,
                                               9765625,
                                               48828125,
                                               244140625,
                                               1220703125,
                                               6103515625,
                                               30517578125,
                                               152587890625,
                                               762939453125,
                                               3814697265625,
                                               19073486328125,
                                               95367431640625,
                                               476837158203125,
                                               2384185791015625,
                                               11920928955078125,
                                               59604644775390625,
                                               298023223876953125,
                                               1490116119384765625,
                                               7450580596923828125};

static uint64_t power_of_ten(int exponent) {
    return fives[exponent] << exponent;
}

static double power_of_two(int exponent) {
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* ---- Reading ---- */

/* Each way rounds once. */
static double scaled(uint64_t digits, int exponent) {
    const int count = abs(exponent);
    if (digits == 0 || (digits <= UINT64_C(1) << 53 && count <= 22)) {
        const double power = (double)(int64_t)fives[count] * power_of_two(count);
        return exponent < 0 ? (double)(int64_t)digits / power : (double)(int64_t)digits * power;
    }
    if (exponent >= 0) {
        return (double)((wide)digits * fives[count]) * power_of_two(count);
    }
    /* The quotient has 62 or 63 bits, and its last stands for any remainder. */
    const int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(fives[count]);
    const wide dividend = (wide)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / fives[count]);
    const bool inexact = (wide)quotient * fives[count] != dividend;
    return (double)(int64_t)(quotient | inexact) * power_of_two(-shift - count);
}

static inline const char *scan_digits(const char *at, uint64_t *digits) {
    for (; is_digit(*at); at++) {
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

const char *nrm_scan_decimal(const char *at, double *value, bool *point) {
    const bool negative = *at == '-';
    const char *first = at + (negative || *at == '+');
    uint64_t digits = 0;
    at = scan_digits(first, &digits);
    int64_t count = at - first;
    int64_t exponent = 0;
    if (*at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, &digits);
        exponent = fraction - at;
        count -= exponent;
        *point = true;
    }
    for (; count > 19 && (*first == '0' || *first == '.'); first++) {
        count -= *first == '0';
    }
    if (*at == 'e' || *at == 'E') {
        int64_t stated;
        const char *end = scan_integer(at + 1, &stated);
        exponent += stated;
        at = end == at + 1 ? at : end;
    }
    if (count == 0 || count > 19 || exponent < -MOST_FIVES || exponent > MOST_FIVES) {
        return NULL;
    }
    *value = scaled(digits, (int)exponent) * (1 - 2 * negative);
    return at;
}

static bool parse_whole(const char *begin, const char *end, double *value) {
    char *stop;
    errno = 0;
    *value = strtod(begin, &stop);
    return stop == end && begin != end && !(errno == ERANGE && isinf(*value));
}

bool nrm_parse_decimal(span word, double *value) {
    bool point;
    if (nrm_scan_decimal(word.begin, value, &point) == word.end ||
        parse_whole(word.begin, word.end, value)) {
        return true;
    }
    char copy[128];
    const char *comma = memchr(word.begin, ',', span_size(word));
    if (!comma || !is_digit(comma[1]) || span_size(word) >= sizeof copy) {
        return false;
    }
    memcpy(copy, word.begin, span_size(word));
    copy[span_size(word)] = '\0';
    copy[comma - word.begin] = '.';
    return parse_whole(copy, copy + span_size(word), value);
}

/* ---- Printing ---- */

/* The eight digits of a number below 10^8, one a byte with the first lowest. It halves them three
 * times, dividing each time in every lane of the word at once. */
static inline uint64_t eight_digits(uint64_t value) {
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x7F0000007F;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0xF000F000F000F;
    return tens | (twos - 10 * tens) << 8;
}

static inline void print_digits(char *text, uint64_t digits) {
    const uint64_t bytes = htole64(digits + 0x3030303030303030);
    memcpy(text, &bytes, sizeof bytes);
}

char *nrm_print_integer(char *text, uint64_t value) {
    uint64_t lower[2];
    size_t count = 0;
    for (; value >= 100000000; value /= 100000000) {
        lower[count++] = value % 100000000;
    }
    const uint64_t leading = eight_digits(value);
    const int zeros = __builtin_ctzll(leading | UINT64_C(1) << 56) / 8;
    print_digits(text, leading >> 8 * zeros);
    for (text += 8 - zeros; count; text += 8) {
        print_digits(text, eight_digits(lower[--count]));
    }
    return text;
}

/* Rounds a positive number to `count` digits, of which the first stands for 10^*exponent. Returns 0
 * for a number that is too large or too small for that to be done in 128 bits. */
static uint64_t round_to_digits(double magnitude, int count, int *exponent) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    const int twos = (int)(bits >> 52) - 1023;
    const uint64_t significand = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
    /* Times log10(2), which gives the exponent or one less. */
    for (*exponent = twos * 78913 >> 18;; ++*exponent) {
        const int tens = count - 1 - *exponent;
        const int shift = 52 - twos - tens;
        if (tens < 0 || tens > MOST_FIVES || shift < 1) {
            return 0;
        }
        const wide exact = (wide)significand * fives[tens];
        const wide below_half = ((wide)1 << (shift - 1)) - 1;
        const uint64_t rounded = (uint64_t)((exact + below_half + (exact >> shift & 1)) >> shift);
        if (rounded < power_of_ten(count)) {
            return rounded;
        }
    }
}

/* Prints a number of `count` digits, up to 17, and returns where its trailing zeros begin. */
static inline char *print_significant(char *text, uint64_t digits, int count) {
    const bool brief = count <= 9;
    digits *= power_of_ten((brief ? 9 : 17) - count);
    const uint64_t upper = brief ? digits : digits / 100000000;
    const uint64_t middle = eight_digits(upper % 100000000);
    const uint64_t last = brief ? 0 : eight_digits(digits % 100000000);
    *text = (char)('0' + upper / 100000000);
    print_digits(text + 1, middle);
    print_digits(text + 9, last);
    if (last) {
        return text + 17 - __builtin_clzll(last) / 8;
    }
    return middle ? text + 9 - __builtin_clzll(middle) / 8 : text + 1;
}

/* Likewise, with a point after the first `whole` digits if any more follow. */
static char *print_with_point(char *text, uint64_t digits, int count, int whole) {
    char *end = print_significant(text + 1, digits, count);
    for (int i = 0; i < whole; i++) {
        text[i] = text[i + 1];
    }
    text[whole] = '.';
    return end > text + whole + 1 ? end : text + whole;
}

char *nrm_print_decimal(char *text, double value, int digits) {
    int exponent;
    const uint64_t rounded = round_to_digits(fabs(value), digits, &exponent);
    if (!rounded && value != 0) {
        return text + snprintf(text, DECIMAL_SIZE, "%.*g", digits, value);
    }
    *text = '-';
    text += signbit(value) != 0;
    *text = '0';
    if (!rounded) {
        return text + 1;
    }
    if (exponent >= 0) {
        return print_with_point(text, rounded, digits, exponent + 1);
    }
    if (exponent < -4) {
        text = stpcpy(print_with_point(text, rounded, digits, 1), exponent > -10 ? "e-0" : "e-");
        return nrm_print_integer(text, (uint64_t)-exponent);
    }
    return print_significant(stpcpy(text, "0.000") - 4 - exponent, rounded, digits);
}
