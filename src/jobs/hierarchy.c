#include "jobs/hierarchy.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/letters.h"
#include "jobs/knob.h"
#include "jobs/tree.h"

/* Version 2 lets a group have either processes or controllers for its children. */
#define DAEMON_LEAF "wsagd"

enum {
    CLAIM_ATTEMPTS = 5
};

static const struct {
    wsag_control_t control;
    const char *v1, *v2;
} controllers[] = {
    {WSAG_CONTROL_CPU, "cpu", "cpu"},
    {WSAG_CONTROL_MEMORY, "memory", "memory"},
    {WSAG_CONTROL_TASKS, "pids", "pids"},
    {WSAG_CONTROL_CPU_TIME, "cpuacct", NULL}, /* every group of version 2 counts it */
};

typedef struct mount_t {
    char root[PATH_MAX], point[PATH_MAX], type[16], options[256];
} mount_t;

static bool lists(const char *list, const char *word)
{
    for (size_t size; *list; list += size + !!list[size]) {
        size = strcspn(list, ", \n");
        if (size == strlen(word) && strncmp(list, word, size) == 0)
            return true;
    }
    return false;
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* Version 2 goes by a NULL controller. */
static bool find_mount(mount_t *mount, const char *observer, const char *controller)
{
    FILE *mounts = open_in(observer, "mountinfo");
    char *line = NULL;
    bool found = false;
    for (size_t room = 0; mounts && !found && getline(&line, &room, mounts) > 0;) {
        const char *rest = strstr(line, " - ");
        found = rest && sscanf(line, "%*s %*s %*s %4095s %4095s", mount->root, mount->point) == 2 &&
                sscanf(rest, " - %15s %*s %255s", mount->type, mount->options) == 2 &&
                wsag_same(mount->type, controller ? "cgroup" : "cgroup2") &&
                (!controller || lists(mount->options, controller));
    }
    free(line);
    if (mounts)
        fclose(mounts);
    return found;
}

static bool locate(wsag_cgroup_part_t *part, const char *observer, const char *process,
                   const char *controller)
{
    char text[8192], *rest = text;
    mount_t mount;
    *part = (wsag_cgroup_part_t){.unified = !controller};
    wsag_knob_read(text, sizeof text, process, "cgroup");
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *list = strsep(&line, ":");
        if (!line || !(controller ? lists(list, controller) : !*list))
            continue;
        if (!find_mount(&mount, observer, controller) || wsag_path_below(line, "/.."))
            return false;
        const char *below = wsag_path_below(line, mount.root);
        return below && (size_t)snprintf(part->path, sizeof part->path, "%s%s", mount.point,
                                         wsag_same(below, "/") ? "" : below) < sizeof part->path;
    }
    return false;
}

static bool offers(const wsag_cgroup_part_t *part, const char *controller)
{
    char list[256];
    return !controller || (wsag_knob_read(list, sizeof list, part->path, "cgroup.controllers") &&
                           lists(list, controller));
}

void wsag_hierarchy_find(wsag_cgroup_t *group, const char *observer, const char *process)
{
    *group = (wsag_cgroup_t){0};
    for (size_t i = 0; i < WSAG_COUNT(controllers); i++) {
        wsag_cgroup_part_t found, *part = group->parts;
        if (!locate(&found, observer, process, controllers[i].v1) &&
            !(locate(&found, observer, process, NULL) && offers(&found, controllers[i].v2)))
            continue;
        while (part->controls && !wsag_same(part->path, found.path))
            part++;
        found.controls = part->controls | controllers[i].control;
        *part = found;
    }
}

static bool delegate(const wsag_cgroup_part_t *part)
{
    char list[64] = "";
    for (size_t i = 0; i < WSAG_COUNT(controllers); i++) {
        size_t used = strlen(list);
        if (controllers[i].v2 && part->controls & controllers[i].control)
            snprintf(list + used, sizeof list - used, "+%s ", controllers[i].v2);
    }
    return !*list || wsag_knob_set(part->path, "cgroup.subtree_control", "%s", list);
}

static bool step_aside(const wsag_cgroup_part_t *own)
{
    wsag_cgroup_t leaf, parent = {{*own}};
    if (wsag_cgroup_make(&leaf, &parent, DAEMON_LEAF) &&
        wsag_knob_set(leaf.parts->path, "cgroup.procs", "0") && delegate(own))
        return true;
    wsag_knob_set(own->path, "cgroup.procs", "0");
    rmdir(leaf.parts->path);
    return false;
}

static bool prepare_unified(wsag_cgroup_part_t *own)
{
    char *name = strrchr(own->path, '/');
    if (name && wsag_same(name + 1, DAEMON_LEAF))
        *name = '\0';
    return delegate(own) || (errno == EBUSY && step_aside(own));
}

/* Another site that is tidying may remove the group before we hold it. */
static int hold(wsag_cgroup_part_t *jobs, const wsag_cgroup_part_t *own, const char *name)
{
    wsag_cgroup_t made, parent = {{*own}};
    for (int i = 0; i < CLAIM_ATTEMPTS && wsag_cgroup_make(&made, &parent, name); i++) {
        *jobs = made.parts[0];
        int folder = open(jobs->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (folder < 0)
            continue;
        if (flock(folder, LOCK_SH) == 0 && faccessat(folder, "cgroup.procs", W_OK, 0) == 0)
            return folder;
        close(folder);
    }
    return -1;
}

static bool furnish(const wsag_cgroup_part_t *jobs, int folder, uid_t keeper)
{
    wsag_cgroup_t group = {{*jobs}};
    wsag_cgroup_limits_t limits = {.weight = WSAG_CGROUP_WEIGHT * sysconf(_SC_NPROCESSORS_ONLN)};
    /* Jobs must not get past their memory by swapping. A kernel without swap lacks the knob. */
    if (jobs->controls & WSAG_CONTROL_MEMORY)
        wsag_knob_set(jobs->path, jobs->unified ? "memory.swap.max" : "memory.swappiness", "0");
    return fchown(folder, keeper, (gid_t)-1) == 0 && (!jobs->unified || delegate(jobs)) &&
           wsag_cgroup_limit(&group, &limits);
}

void wsag_hierarchy_claim(wsag_hierarchy_t *hierarchy, const wsag_cgroup_t *own, const char *site,
                          uid_t keeper)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, WSAG_HIERARCHY_PREFIX "%s", site);
    *hierarchy = (wsag_hierarchy_t){.own = *own};
    wsag_hierarchy_tidy(own);
    for (int i = 0; i < WSAG_CGROUP_PARTS; i++) {
        wsag_cgroup_part_t *parent = &hierarchy->own.parts[i], *jobs = &hierarchy->jobs.parts[i];
        bool ready = parent->controls && (!parent->unified || prepare_unified(parent));
        int folder = hierarchy->holds[i] = ready ? hold(jobs, parent, name) : -1;
        if (folder >= 0 && furnish(jobs, folder, keeper))
            continue;
        if (folder >= 0) {
            rmdir(jobs->path);
            close(folder);
        }
        hierarchy->holds[i] = -1;
        *parent = *jobs = (wsag_cgroup_part_t){0};
    }
}

void wsag_hierarchy_let_go(wsag_hierarchy_t *hierarchy)
{
    for (int i = 0; i < WSAG_CGROUP_PARTS; i++) {
        if (hierarchy->jobs.parts[i].controls && hierarchy->holds[i] >= 0)
            close(hierarchy->holds[i]);
        hierarchy->holds[i] = -1;
    }
}

static void remove_unless_held(int parent, const char *name)
{
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *children = folder < 0 ? NULL : fdopendir(folder);
    if (!children)
        return;
    if (flock(folder, LOCK_EX | LOCK_NB) == 0) {
        for (const struct dirent *child; (child = readdir(children));) {
            if (child->d_type == DT_DIR)
                unlinkat(folder, child->d_name, AT_REMOVEDIR);
        }
        unlinkat(parent, name, AT_REMOVEDIR);
    }
    closedir(children);
}

void wsag_hierarchy_tidy(const wsag_cgroup_t *own)
{
    WSAG_EACH_PART (part, own) {
        DIR *groups = opendir(part->path);
        if (!groups)
            continue;
        for (const struct dirent *group; (group = readdir(groups));) {
            if (wsag_starts_with(group->d_name, WSAG_HIERARCHY_PREFIX))
                remove_unless_held(dirfd(groups), group->d_name);
        }
        closedir(groups);
    }
}
