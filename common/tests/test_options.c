/* Parsing, validation and help from an option table. */
#include "common/count.h"
#include "common/options.h"
#include "common/tests/unit.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    bool keep;
    const char *out;
    int64_t runs, timeout;
    double tolerance;
    int orbit;
    TextList queries, files;
    CountList sizes;
    PairList params;
} Settings;

static const char *const orbits[] = {"LEO", "GEO", "mixed", NULL};
static const Option table[] = {
    {OPTION("keep", FLAG, Settings, keep), NULL, "Keep it"},
    {OPTION("out-dir", TEXT, Settings, out), "DIR", "Where to"},
    {OPTION("runs", COUNT, Settings, runs), "N", "Samples", .preset = "3", .min = 1, .max = 1000},
    {OPTION("timeout", DURATION, Settings, timeout), "TIME", "Limit", .preset = "10min"},
    {OPTION("tolerance", NUMBER, Settings, tolerance), "X", "Error"},
    {OPTION("orbit", CHOICE, Settings, orbit), NULL, "Class", .preset = "mixed", .choices = orbits},
    {OPTION("queries", LIST, Settings, queries), "NAMES", "Which", .preset = "a,b,c"},
    {OPTION("size", COUNTS, Settings, sizes), "N,...", "Rows", .preset = "1,2,3"},
    {OPTION("param", PAIRS, Settings, params), "NAME=VALUE", "Set"},
    {OPTION("files", FILES, Settings, files), "FILE...", "Read"},
    {0},
};

static Settings settings;
static OptionParser parser;

static bool parse(char *const *argv)
{
    common_options_free(&parser);
    settings = (Settings){0};
    parser = (OptionParser){"try [FILE]", "Tries.", .groups = {{table, &settings, 0}}, .max_operands = 1};
    int argc = 0;
    while (argv[argc])
        argc++;
    return common_options_parse(&parser, argc, argv);
}

#define PARSE(...) parse((char *[]){__VA_ARGS__, NULL})
#define REFUSED(message, ...) assert_true(!PARSE(__VA_ARGS__) && strstr(parser.error, message))

TEST(presets_hold_until_replaced)
{
    assert_true(PARSE("--size", "100K, 1e6", "--size=7", "--", "--file"));
    assert_int_equal(settings.runs, 3);
    assert_int_equal(settings.timeout, 600000);
    assert_int_equal(settings.queries.count, 3);
    assert_int_equal(settings.sizes.count, 3);
    assert_int_equal(settings.sizes.items[1], 1000000);
    assert_string_equal(parser.operands.items[0], "--file");
    assert_true(common_options_given(&parser, "size"));
    assert_false(common_options_given(&parser, "runs"));
}

TEST(reads_every_kind)
{
    assert_true(PARSE("--keep", "--out_dir=a b", "--orbit", "leo", "--tolerance", "1e-9", "--timeout",
                      "90 min", "--queries", "x,y,x", "--param", "a=1", "--param", "b=c=d", "--param",
                      "a=2"));
    assert_true(settings.keep && settings.orbit == 0 && settings.tolerance == 1e-9);
    assert_string_equal(settings.out, "a b");
    assert_int_equal(settings.timeout, 5400000);
    assert_int_equal(settings.queries.count, 2);
    assert_string_equal(common_pairs_get(&settings.params, "a"), "2");
    assert_string_equal(common_pairs_get(&settings.params, "b"), "c=d");
}

TEST(errors_name_the_cause)
{
    REFUSED("did you mean --runs?", "--rnus", "2");
    REFUSED("did you mean mixed?", "--orbit", "mixde");
    REFUSED("--runs must be at least 1", "--runs", "0");
    REFUSED("--runs must be at most 1000", "--runs", "2K");
    REFUSED("--runs needs a value", "--runs", "--keep");
    REFUSED("--timeout takes a duration", "--timeout", "5");
    REFUSED("--tolerance takes a number", "--tolerance", "nan");
    REFUSED("NAME=VALUE", "--param", "a");
    REFUSED("commas", "--queries", "a,,b");
    REFUSED("unexpected argument \"two\"", "one", "two");
}

TEST(help_comes_from_the_table)
{
    assert_true(PARSE("--nonsense", "-h") && parser.help);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    common_options_help(&parser, out);
    fclose(out);
    assert_non_null(strstr(text, "  --orbit LEO|GEO|mixed     Class (default: mixed)\n"));
    free(text);
}

TEST(counts_are_exact)
{
    const char *const millions[] = {"1500000", "1_500_000", "1.5M", "1500k", "1.5e6", "15E+5"};
    const char *const refused[] = {
        "", "-1", "1.5", "1e", "1e30", "_1", "1__0", "1,000", "9223372036854775808"};
    int64_t count;
    for (size_t i = 0; i < sizeof millions / sizeof *millions; i++)
        assert_true(common_count_parse(millions[i], &count) && count == 1500000);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(common_count_parse(refused[i], &count));
    assert_true(common_count_parse("64KiB", &count) && count == 65536);
}

TEST(files_take_each_word_up_to_the_next_option)
{
    assert_true(PARSE("--files", "a,b", "c", "--keep", "--files=d", "e", "f"));
    const char *const expected[] = {"a,b", "c", "d", "e", "f"};
    assert_int_equal(settings.files.count, 5);
    for (int i = 0; i < settings.files.count; i++)
        assert_string_equal(settings.files.items[i], expected[i]);
    assert_true(settings.keep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(presets_hold_until_replaced),
        cmocka_unit_test(reads_every_kind),
        cmocka_unit_test(errors_name_the_cause),
        cmocka_unit_test(help_comes_from_the_table),
        cmocka_unit_test(counts_are_exact),
        cmocka_unit_test(files_take_each_word_up_to_the_next_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
