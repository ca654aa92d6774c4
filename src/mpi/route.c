/* Delivers letters between any ranks. In round k a letter moves 2^k ranks on if that bit of its
 * remaining distance is set, so no rank has a message or a table entry for every other. */
#include "route.h"

#include <limits.h>

enum { WORDS = sizeof(nrm_letter) / sizeof(uint64_t) };

nrm_mail nrm_mail_create(nrm_team *team, size_t count) {
    if (count > INT_MAX / WORDS) {
        nrm_team_fail(team, NRM_ERROR_LIMIT, "a rank has more vertices than a message can hold");
    }
    nrm_letter *letters = nrm_team_allocate(team, count, sizeof *letters);
    return (nrm_mail){letters, letters ? count : 0};
}

/* Moves to the front the letters that leave in this round, and counts them. */
static size_t sort_out(const nrm_team *team, nrm_mail mail, int64_t step) {
    size_t leaving = 0;
    for (size_t i = 0; i < mail.count; i++) {
        nrm_letter letter = mail.letters[i];
        int distance = letter.destination - team->rank;
        if ((distance < 0 ? distance + team->size : distance) & step) {
            mail.letters[i] = mail.letters[leaving];
            mail.letters[leaving++] = letter;
        }
    }
    return leaving;
}

static bool run_round(nrm_team *team, nrm_mail *mail, int64_t step) {
    int to = (int)((team->rank + step) % team->size);
    int from = (int)((team->rank - step + team->size) % team->size);
    uint64_t leaving = sort_out(team, *mail, step);
    uint64_t arriving = 0;
    MPI_Sendrecv(&leaving, 1, MPI_UINT64_T, to, 0, &arriving, 1, MPI_UINT64_T, from, 0,
                 team->communicator, MPI_STATUS_IGNORE);

    nrm_mail next = nrm_mail_create(team, arriving + mail->count - leaving);
    bool well = nrm_team_agrees(team);
    if (well) {
        MPI_Sendrecv(mail->letters, (int)(leaving * WORDS), MPI_UINT64_T, to, 0, next.letters,
                     (int)(arriving * WORDS), MPI_UINT64_T, from, 0, team->communicator,
                     MPI_STATUS_IGNORE);
        for (size_t i = arriving; i < next.count; i++) {
            next.letters[i] = mail->letters[leaving + i - arriving];
        }
    }
    nrm_team_release(team, mail->letters);
    *mail = next;
    return well;
}

bool nrm_route(nrm_team *team, nrm_mail *mail) {
    bool well = team->size > 1 || nrm_team_agrees(team);
    for (int64_t step = 1; well && step < team->size; step *= 2) {
        well = run_round(team, mail, step);
    }
    return well;
}
