/* How init and the stager shut themselves in. They do it with the job's identity, before they have
 * read anything of the job's. Needs the C library alone. */
#ifndef WSAG_JOBS_ENCLOSURE_H
#define WSAG_JOBS_ENCLOSURE_H

/** Where a job finds its workspace. */
#define WSAG_ENCLOSURE_WORKSPACE "/job"

/* The words of a view, which mean what they do to bubblewrap. */
#define WSAG_ENCLOSURE_SIZE "--size" /* BYTES that /tmp and /dev/shm hold; first, if at all */
#define WSAG_ENCLOSURE_NETWORK "--share-net" /* next, if at all */
#define WSAG_ENCLOSURE_READ "--ro-bind"      /* SOURCE PATH */
#define WSAG_ENCLOSURE_WRITE "--bind"        /* SOURCE PATH */
#define WSAG_ENCLOSURE_LINK "--symlink"      /* TARGET PATH */
#define WSAG_ENCLOSURE_HIDE "--tmpfs"        /* PATH */

/** Make the effective uid the only one. Then, unless the view is empty, go on as the first process
 * of new namespaces, without capabilities, in a child of this process's parent. It sees the view,
 * whose words end with NULL, its own /proc, /dev and /tmp, and the present working directory as its
 * workspace. A failure is told on standard error, and ends the process. */
void wsag_enclose(char *const *view);

#endif
