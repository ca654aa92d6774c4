/* The short cuts between doubles and text must give just what the C library does. */
#include "src/io/decimal.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check_text(const char *text) {
    const double expected = strtod(text, NULL);
    double value;
    if (!nrm_parse_decimal((span){text, text + strlen(text)}, &value) || value != expected ||
        signbit(value) != signbit(expected)) {
        cr_assert_fail("%s was read as %a", text, value);
    }
}

static void check_value(double value, int digits) {
    char expected[DECIMAL_SIZE];
    char text[DECIMAL_SIZE];
    (void)snprintf(expected, sizeof expected, "%.*g", digits, value);
    *nrm_print_decimal(text, value, digits) = '\0';
    if (strcmp(text, expected) != 0) {
        cr_assert_fail("%s instead of %s", text, expected);
    }
    check_text(text);
}

static uint64_t random_bits(unsigned short seed[3]) {
    return (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);
}

Test(decimal, agrees_with_the_c_library_at_random) {
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 40000; i++) {
        /* Few bits make ties. */
        const double value = ldexp((double)(random_bits(seed) >> (11 + i % 53)), i % 151 - 110);
        check_value(i % 2 ? value : -value, 1 + i % 17);
        check_value(value, 17);
        char text[DECIMAL_SIZE];
        char own[DECIMAL_SIZE];
        const uint64_t integer = random_bits(seed) >> i % 64;
        const int size = snprintf(text, sizeof text, "%llu", (unsigned long long)integer);
        *nrm_print_integer(own, integer) = '\0';
        if (strcmp(own, text) != 0) {
            cr_assert_fail("%s instead of %s", own, text);
        }
        (void)snprintf(text + size, sizeof text - (size_t)size, "e%d", i % 61 - 30);
        check_text(text);
    }
}

Test(decimal, agrees_with_the_c_library_at_the_edges) {
    static const char *const texts[] = {"-0",
                                        "+.5",
                                        "5.",
                                        "1E+2",
                                        "0e999",
                                        "9007199254740993",
                                        "900719925474099300e-2",
                                        "900719925474099301e-2",
                                        "4503599627370497.5",
                                        "9999999999999999999",
                                        "18446744073709551616",
                                        "0.00000000000000000000123",
                                        "0000000000000000000000001.5",
                                        "0x1p-3",
                                        "4.9e-324"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        check_text(texts[i]);
    }
    for (int exponent = -30; exponent <= 30; exponent++) {
        for (int digits = 1; digits <= 17; digits++) {
            check_value(pow(10, exponent), digits);
            check_value(nextafter(pow(10, exponent), 0), digits);
            check_value(nextafter(pow(10, exponent), INFINITY), digits);
        }
    }
    check_value(-0.0, 9);
    check_value(INFINITY, 9);
    static const char *const bad[] = {"", "-", ".", "1e", "1e+", "e5", "1.2.3", "--1", "1e999"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        double value;
        cr_expect(!nrm_parse_decimal((span){bad[i], bad[i] + strlen(bad[i])}, &value), "%s",
                  bad[i]);
    }
}
