/* The limits of control groups, read from a tree of files laid out as the kernel's. */
#include "common/memory_limit.h"
#include "common/tests/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[] = "/tmp/groups-XXXXXX";

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static size_t limit_for(const char *membership)
{
    put("membership", membership);
    return common_group_memory_limit("membership", ".");
}

TEST(a_group_is_bound_by_those_above_it)
{
    assert_true(mkdir("slice", 0700) == 0 && mkdir("slice/job", 0700) == 0);
    put("slice/job/memory.max", "max\n");
    assert_true(limit_for("0::/slice/job\n") == SIZE_MAX);
    put("slice/memory.max", "3000\n");
    assert_int_equal(limit_for("0::/slice/job\n"), 3000);
    put("slice/job/memory.high", "2000\n");
    assert_int_equal(limit_for("0::/slice/job\n"), 2000);
    assert_true(limit_for("0::/\n") == SIZE_MAX);
}

TEST(a_container_sees_its_own_group_at_the_top)
{
    assert_true(mkdir("memory", 0700) == 0 && mkdir("memory/inner", 0700) == 0);
    put("memory/memory.limit_in_bytes", "5000\n");
    put("memory/inner/memory.limit_in_bytes", "4000\n");
    assert_int_equal(limit_for("5:cpu:/inner\n4:memory:/docker/1234\n0::/\n"), 5000);
    assert_int_equal(limit_for("4:memory:/inner\n0::/\n"), 4000);
}

static int enter(void **state)
{
    (void)state;
    return mkdtemp(root) ? chdir(root) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

static int leave(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_is_bound_by_those_above_it),
        cmocka_unit_test(a_container_sees_its_own_group_at_the_top),
    };
    return cmocka_run_group_tests(tests, enter, leave);
}
