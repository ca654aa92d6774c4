/* Finds which other ranks hold each vertex. A hash of its global number names a meeting place: a
 * rank that hears from all its holders, and tells them of each other. */
#include "rendezvous.h"

#include <normalis/solver.h>
#include <stdlib.h>

/* Numbers often come in runs and strides, which must spread evenly. The high half chooses the
 * meeting place, and the low half a slot there. */
static uint64_t scramble(uint64_t number) {
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    number = (number ^ (number >> 32)) * golden;
    number = (number ^ (number >> 29)) * golden;
    return number ^ (number >> 32);
}

static uint32_t scale_to(uint32_t hash, size_t range) {
    return (uint32_t)(((uint64_t)hash * range) >> 32);
}

/* For each letter, the last earlier one with the same number, counted from 1; 0 if none. */
static uint32_t *chain_equal_numbers(nrm_team *team, nrm_mail mail) {
    size_t size = 2 * mail.count;
    uint32_t *latest = nrm_team_allocate(team, size, sizeof *latest);
    uint32_t *earlier = nrm_team_allocate(team, mail.count, sizeof *earlier);
    for (size_t i = 0; earlier && i < mail.count; i++) {
        uint64_t number = mail.letters[i].number;
        size_t slot = scale_to((uint32_t)scramble(number), size);
        while (latest[slot] && mail.letters[latest[slot] - 1].number != number) {
            slot = slot + 1 < size ? slot + 1 : 0;
        }
        earlier[i] = latest[slot];
        latest[slot] = (uint32_t)i + 1;
    }
    nrm_team_release(team, latest);
    return earlier;
}

/* Before any is sent: an array of zeros would otherwise bury one meeting place. */
static void refuse_repeats(nrm_team *team, nrm_mail own) {
    uint32_t *earlier = chain_equal_numbers(team, own);
    for (size_t i = 0; earlier && i < own.count; i++) {
        if (earlier[i]) {
            nrm_team_fail(team, NRM_ERROR_ARGUMENT, "two vertices have the same global number");
            team->report.value = own.letters[i].number;
            break;
        }
    }
    nrm_team_release(team, earlier);
}

static void mark_used(nrm_team *team, const nrm_mesh *mesh, const nrm_options *options,
                      nrm_mail own) {
    uint32_t *used = nrm_team_allocate(team, own.count, sizeof *used);
    size_t count = 0;
    if (used) {
        nrm_report report;
        nrm_team_note(team, nrm_used_vertices(mesh, used, &count, options, &report), &report);
    }
    for (size_t i = 0; nrm_team_is_well(team) && i < count; i++) {
        own.letters[used[i] - mesh->index_base].has_faces = true;
    }
    nrm_team_release(team, used);
}

static nrm_mail announce(nrm_team *team, const uint64_t *numbers, size_t count) {
    nrm_mail mail = nrm_mail_create(team, count);
    for (uint32_t vertex = 0; vertex < mail.count; vertex++) {
        uint32_t place = scale_to(scramble(numbers[vertex]) >> 32, team->size);
        mail.letters[vertex] =
            (nrm_letter){numbers[vertex], (int32_t)place, team->rank, vertex, false};
    }
    refuse_repeats(team, mail);
    return mail;
}

static nrm_letter introduction(nrm_letter to, nrm_letter of) {
    return (nrm_letter){to.number, to.holder, of.holder, to.vertex, to.has_faces};
}

/* Returns how many replies there are, and writes them unless `replies` is NULL. */
static size_t pair_holders(nrm_mail heard, const uint32_t *earlier, nrm_letter *replies) {
    size_t count = 0;
    for (size_t i = 0; earlier && i < heard.count; i++) {
        for (uint32_t other = earlier[i]; other; other = earlier[other - 1]) {
            nrm_letter a = heard.letters[i];
            nrm_letter b = heard.letters[other - 1];
            if (!a.has_faces && !b.has_faces) {
                continue;
            }
            if (replies) {
                replies[count] = introduction(a, b);
                replies[count + 1] = introduction(b, a);
            }
            count += 2;
        }
    }
    return count;
}

static nrm_mail reply(nrm_team *team, nrm_mail heard) {
    uint32_t *earlier = chain_equal_numbers(team, heard);
    nrm_mail replies = nrm_mail_create(team, pair_holders(heard, earlier, NULL));
    pair_holders(heard, earlier, replies.letters);
    nrm_team_release(team, earlier);
    return replies;
}

static int by_holder_then_number(const void *first, const void *second) {
    const nrm_letter *a = first;
    const nrm_letter *b = second;
    if (a->holder != b->holder) {
        return a->holder < b->holder ? -1 : 1;
    }
    return (a->number > b->number) - (a->number < b->number);
}

bool nrm_find_links(nrm_team *team, const nrm_mesh *mesh, const uint64_t *numbers,
                    const nrm_options *options, nrm_mail *links) {
    nrm_mail heard = announce(team, numbers, mesh->vertex_count);
    mark_used(team, mesh, options, heard);
    bool well = nrm_route(team, &heard);
    *links = reply(team, heard);
    nrm_team_release(team, heard.letters);
    if (!well || !nrm_route(team, links)) {
        return false;
    }
    qsort(links->letters, links->count, sizeof *links->letters, by_holder_then_number);
    return true;
}
