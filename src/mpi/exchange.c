/* Adds up, across ranks, a few reals for each shared vertex: one message to each neighbour. */
#include "exchange.h"

#include <limits.h>
#include <normalis/solver.h>
#include <string.h>

/* Every link has room for the largest terms, so that a neighbour which sends other terms than this
 * rank expects is an error of ours to report, and not a truncation that MPI aborts on. */
#define LINK_ROOM (NRM_SUM_REALS * sizeof(double))

static bool starts_neighbour(nrm_mail links, size_t link) {
    return link == 0 || links.letters[link].holder != links.letters[link - 1].holder;
}

nrm_exchange nrm_exchange_create(nrm_team *team, const nrm_border *border, nrm_mail links) {
    if (links.count > INT_MAX / LINK_ROOM) {
        nrm_team_fail(team, NRM_ERROR_LIMIT, "a rank shares more vertices than a message can hold");
    }
    size_t count = 0;
    for (size_t link = 0; link < links.count; link++) {
        count += starts_neighbour(links, link);
    }
    nrm_exchange exchange = {.link_count = links.count};
    exchange.outgoing = nrm_team_allocate(team, links.count, LINK_ROOM);
    exchange.incoming = nrm_team_allocate(team, links.count, LINK_ROOM);
    exchange.totals = nrm_team_allocate(team, border->shared_count, LINK_ROOM);
    exchange.requests = nrm_team_allocate(team, 2 * count, sizeof(MPI_Request));
    exchange.statuses = nrm_team_allocate(team, 2 * count, sizeof(MPI_Status));
    exchange.neighbours = nrm_team_allocate(team, count, sizeof(nrm_neighbour));
    for (size_t link = 0; exchange.neighbours && link < links.count; link++) {
        if (starts_neighbour(links, link)) {
            exchange.neighbours[exchange.neighbour_count++] =
                (nrm_neighbour){links.letters[link].holder, link, 0};
        }
        exchange.neighbours[exchange.neighbour_count - 1].count++;
    }
    return exchange;
}

void nrm_exchange_release(const nrm_team *team, nrm_exchange *exchange) {
    nrm_team_release(team, exchange->outgoing);
    nrm_team_release(team, exchange->incoming);
    nrm_team_release(team, exchange->totals);
    nrm_team_release(team, exchange->requests);
    nrm_team_release(team, exchange->statuses);
    nrm_team_release(team, exchange->neighbours);
}

/* The bytes for one vertex. Each kind of terms has another size, so it serves as their tag too. */
static size_t size_of(nrm_terms terms) {
    return terms.reals * nrm_real_size(terms.format);
}

void nrm_exchange_start(const nrm_team *team, nrm_exchange *exchange, const nrm_border *border,
                        nrm_terms own) {
    size_t size = nrm_team_is_well(team) ? size_of(own) : 0;
    for (size_t link = 0; link < exchange->link_count; link++) {
        memcpy(exchange->outgoing + link * size,
               (const char *)own.values + border->slots[link] * size, size);
    }
    MPI_Request *sends = exchange->requests + exchange->neighbour_count;
    for (size_t i = 0; i < exchange->neighbour_count; i++) {
        nrm_neighbour other = exchange->neighbours[i];
        MPI_Irecv(exchange->incoming + other.first * LINK_ROOM, (int)(other.count * LINK_ROOM),
                  MPI_BYTE, other.rank, MPI_ANY_TAG, team->communicator, &exchange->requests[i]);
        MPI_Isend(exchange->outgoing + other.first * size, (int)(other.count * size), MPI_BYTE,
                  other.rank, (int)size, team->communicator, &sends[i]);
    }
    /* MPI starts the transfer of a long message only from inside a call. */
    int sent;
    MPI_Testall((int)exchange->neighbour_count, sends, &sent, MPI_STATUSES_IGNORE);
}

/* Without `slots`, the terms are those of the first `count` shared vertices. */
static void add_terms(void *totals, nrm_terms terms, const uint32_t *slots, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t total = (slots ? slots[i] : i) * terms.reals;
        for (size_t real = 0; real < terms.reals; real++) {
            double sum = nrm_real_at(totals, terms.format, total + real) +
                         nrm_real_at(terms.values, terms.format, i * terms.reals + real);
            nrm_set_real(totals, terms.format, total + real, sum);
        }
    }
}

static void add_neighbour(nrm_exchange *exchange, const nrm_border *border, nrm_terms terms,
                          size_t index) {
    nrm_neighbour other = exchange->neighbours[index];
    terms.values = exchange->incoming + other.first * LINK_ROOM;
    add_terms(exchange->totals, terms, border->slots + other.first, other.count);
}

/* Each holder adds the same terms, by rising rank and its own in their turn: hence the same bits.
 */
static void add_in_rank_order(const nrm_team *team, nrm_exchange *exchange,
                              const nrm_border *border, nrm_terms own) {
    memset(exchange->totals, 0, border->shared_count * size_of(own));
    size_t next = 0;
    while (next < exchange->neighbour_count && exchange->neighbours[next].rank < team->rank) {
        add_neighbour(exchange, border, own, next++);
    }
    add_terms(exchange->totals, own, NULL, border->shared_count);
    while (next < exchange->neighbour_count) {
        add_neighbour(exchange, border, own, next++);
    }
}

bool nrm_exchange_finish(nrm_team *team, nrm_exchange *exchange, const nrm_border *border,
                         nrm_terms own) {
    MPI_Waitall((int)(2 * exchange->neighbour_count), exchange->requests, exchange->statuses);
    bool whole = true;
    for (size_t i = 0; i < exchange->neighbour_count; i++) {
        size_t size = exchange->statuses[i].MPI_TAG;
        whole &= size != 0; /* that neighbour has failed, and will say why itself */
        if (size != 0 && size != size_of(own)) {
            nrm_team_fail(team, NRM_ERROR_ARGUMENT,
                          "a neighbour computes in another precision, or made another call");
        }
    }
    if (!whole || !nrm_team_is_well(team)) {
        return false;
    }
    add_in_rank_order(team, exchange, border, own);
    return true;
}
