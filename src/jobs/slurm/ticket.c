#include "jobs/slurm/ticket.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define TICKET_FILE "ticket"

_Static_assert(sizeof(wsag_ticket_t) <= 512, "a ticket fits a sector, so it is never torn");

wsag_error_t *wsag_ticket_read(wsag_ticket_t *ticket, int jobs, const char *id)
{
    int file;
    *ticket = (wsag_ticket_t){0};
    WSAG_TRY(wsag_record_open_file(&file, jobs, id, TICKET_FILE));
    if (file < 0)
        return NULL;
    wsag_error_t *err = read(file, ticket, sizeof *ticket) < 0
                            ? wsag_error_system(errno, "cannot read jobs/%s/" TICKET_FILE, id)
                            : NULL;
    close(file);
    ticket->needs.booking[WSAG_SLURM_ID_SIZE - 1] = '\0';
    return err;
}

wsag_error_t *wsag_ticket_write(const wsag_ticket_t *ticket, const wsag_job_record_t *record)
{
    int file = openat(record->folder, TICKET_FILE, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
                      S_IRUSR | S_IWUSR | S_IRGRP);
    if (file >= 0)
        errno = ENOSPC; /* what a short write means */
    bool written = file >= 0 && write(file, ticket, sizeof *ticket) == sizeof *ticket &&
                   fdatasync(file) == 0 && fsync(record->folder) == 0 && fsync(record->jobs) == 0;
    wsag_error_t *err =
        written ? NULL : wsag_error_system(errno, "cannot write jobs/%s/" TICKET_FILE, record->id);
    close(file);
    return err;
}

void wsag_ticket_remove(const wsag_job_record_t *record)
{
    unlinkat(record->folder, TICKET_FILE, 0);
}
