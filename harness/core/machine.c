/* Describes the machine that a run is measured on. */
#include "harness/core/machine.h"

#include "common/memory_limit.h"
#include "harness/core/files.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

int assay_machine_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    Error absent;
    OWNED char *limit = assay_file_read("/sys/fs/cgroup/cpu.max", &absent);
    if (limit) {
        char *rest;
        long quota = strtol(limit, &rest, 10), period = strtol(rest, NULL, 10);
        if (quota > 0 && period > 0 && (quota + period - 1) / period < cores)
            cores = (quota + period - 1) / period;
    }
    return cores > 0 ? (int)cores : 1;
}

/* Copies the value of a `key: value` or `key="value"` line into the description. */
static void copy_entry(json_object *description, const char *name, const char *path, const char *key)
{
    Error absent;
    OWNED char *text = assay_file_read(path, &absent);
    char *value = text ? strstr(text, key) : NULL;
    if (value) {
        value += strlen(key);
        value += strspn(value, " \t:=\"");
        value[strcspn(value, "\"\n")] = '\0';
    }
    assay_json_set_text(description, name, value);
}

json_object *assay_machine_describe(void)
{
    json_object *description = json_object_new_object();
    char date[32];
    time_t now = time(NULL);
    strftime(date, sizeof date, "%FT%TZ", gmtime(&now));
    assay_json_set_text(description, "date", date);
    copy_entry(description, "cpu", "/proc/cpuinfo", "model name");
    assay_json_set_number(description, "cores", assay_machine_cores());
    assay_json_set_number(description, "memory_bytes",
                          (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
    if ((double)common_memory_limit() < assay_json_number(description, "memory_bytes"))
        assay_json_set_number(description, "memory_limit_bytes", (double)common_memory_limit());
    copy_entry(description, "os", "/etc/os-release", "PRETTY_NAME");
    struct utsname system;
    if (uname(&system) == 0) {
        assay_json_set_text(description, "kernel", system.release);
        assay_json_set_text(description, "architecture", system.machine);
    }
    assay_json_set_text(assay_json_child(description, "versions"), "assay", ASSAY_VERSION);
    return description;
}
