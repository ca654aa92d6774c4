/* Running the command as a user does. */
#include "shell.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

outcome shell(const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    setenv("COMMAND_DIR", COMMAND_DIR, 1);
    setenv("LINE", line, 1);
    const int status = system("PATH=$COMMAND_DIR:$PATH; (eval \"$LINE\") >stdout 2>stderr");
    const outcome result = {WEXITSTATUS(status), contents_of("stdout").bytes,
                            contents_of("stderr").bytes};
    unlink("stdout");
    unlink("stderr");
    return result;
}

bool is_one_line(const char *text) {
    return *text && strchr(text, '\n') == text + strlen(text) - 1;
}

void expect_complaint(outcome result, int status, const char *cause) {
    cr_expect(result.status == status, "status %d: %s", result.status, result.err);
    cr_expect(is_one_line(result.err) && !*result.out, "%s%s", result.out, result.err);
    expect_part(result.err, cause);
}
