#include "common/job.h"

#include "common/message.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum {
    MOST_DIGITS = 9
};

/* Innermost launcher first: torchrun runs under mpirun or srun, and mpirun's daemons under srun,
 * which gives them PMIX_RANK or PMI_RANK too. RANK is too common a name to count by itself. */
static const struct {
    const char *variable, *witness;
} SOURCES[] = {
    {"RANK", "TORCHELASTIC_RUN_ID"},
    {"RANK", "LOCAL_RANK"},
    {"OMPI_COMM_WORLD_RANK", NULL},
    {"PMI_RANK", NULL},
    {"PMIX_RANK", NULL},
    {"RANK", "WORLD_SIZE"},
    {"SLURM_PROCID", NULL},
};

typedef struct {
    char digits[MOST_DIGITS + 1];
} Rank;

static Rank first_rank, first_for_names;

static const char *digits_in(const char *variable) {
    const char *value = secure_getenv(variable);
    size_t length = value ? strspn(value, "0123456789") : 0;
    return length && length <= MOST_DIGITS && !value[length] ? value : NULL;
}

static const char *rank_digits(void) {
    for (size_t i = 0; i < sizeof SOURCES / sizeof *SOURCES; i++) {
        const char *digits = digits_in(SOURCES[i].variable);
        if (digits && (!SOURCES[i].witness || secure_getenv(SOURCES[i].witness)))
            return digits;
    }
    return first_rank.digits[0] ? first_rank.digits : NULL;
}

int job_rank(void) {
    const char *digits = rank_digits();
    return digits ? (int)strtol(digits, NULL, 10) : NO_RANK;
}

const char *job_rank_for_names(void) {
    const char *digits = rank_digits();
    if (!digits)
        digits = digits_in("RANK");
    if (!digits)
        digits = first_for_names.digits;
    return digits[0] ? digits : "0";
}

static Rank rank_of(const char *digits) {
    Rank rank = {""};
    if (digits)
        memcpy(rank.digits, digits, strlen(digits));
    return rank;
}

void job_remember(void) {
    first_rank = rank_of(rank_digits());
    first_for_names = rank_of(digits_in("RANK"));
}

Phrase job_host(void) {
    struct utsname system;
    return phrase("%s", uname(&system) == 0 ? system.nodename : "unknown");
}

Phrase job_tag(void) {
    int rank = job_rank();
    if (rank == NO_RANK)
        return (Phrase){""};
    Message host = {0};
    message_add(&host, job_host().text);
    return phrase(" [rank %d on %s]", rank, host.text);
}

const char *job_command_end(void) {
    return job_rank() == NO_RANK ? "" : " #";
}
