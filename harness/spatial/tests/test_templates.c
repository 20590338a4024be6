/* Templates: their directives, and how parameters get into their text. */
#include "common/tests/unit.h"
#include "harness/core/files.h"
#include "harness/core/workdir.h"
#include "harness/spatial/data/dataset.h"
#include "harness/spatial/query/statement.h"

#include <string.h>

/* The statement, or the error. */
static char *bind_text(const char *text, const char *name, const char *value)
{
    Pair pair = {name, value};
    PairList given = {&pair, name ? 1 : 0};
    Dataset dataset = assay_dataset_of_fleet(assay_fleet_plan((FleetSpec){1000, ORBIT_LEO, 3600001, 1, 0}));
    Template template;
    Statement statement = {0};
    Error error;
    WorkDir work;
    assert_true(assay_workdir_open(&work, NULL, &error));
    OWNED char *path = assay_format("%s/q.sql", work.path);
    QueryFiles files = {0};
    assert_true(assay_file_write(path, text, &error) && assay_query_files_read(&files, path, true, &error));
    assay_workdir_close(&work);
    if (!files.items)
        return NULL;
    files.items->path = "dir/q.sql";
    bool ok = assay_template_parse(&template, files.items, &error) &&
              assay_statement_bind(&statement, &template, &given, dataset.facts, &error);
    char *outcome = assay_copy(ok ? statement.sql : error.text);

    assay_dataset_free(&dataset);
    return outcome;
}

static void expect(const char *text, const char *name, const char *value, const char *expected)
{
    OWNED char *outcome = bind_text(text, name, value);
    assert_string_equal(outcome, expected);
}

TEST(a_given_value_beats_the_default)
{
    expect("-- @param r = 5\r\nSELECT :r", NULL, NULL, "-- @param r = 5\r\nSELECT 5");
    expect("-- @param r = 5\nSELECT :r, :'r'", "r", "1e3", "-- @param r = 5\nSELECT 1e3, '1e3'");
}

TEST(facts_about_the_data_are_parameters)
{
    expect("SELECT :'start', :'end'", NULL, NULL,
           "SELECT '2025-01-01 00:00:00.000+00', '2025-01-01 01:00:00.001+00'");
    expect("SELECT :'t'", "t", ":middle", "SELECT '2025-01-01 00:30:00.000+00'");
}

TEST(a_value_never_becomes_sql)
{
    expect("SELECT :'s'", "s", "it's \\ :s", "SELECT 'it''s \\ :s'");
    expect("SELECT 1 -:n", "n", "-2", "SELECT 1 -(-2)");
    const char *const not_numbers[] = {"1 OR true", "", "nan", "0x10", "1e999", "1-1", " 1"};
    for (size_t i = 0; i < COUNT_OF(not_numbers); i++) {
        OWNED char *expected =
            assay_format("dir/q.sql:2: parameter n must be a number, not \"%s\"", not_numbers[i]);
        expect("SELECT\n:n", "n", not_numbers[i], expected);
    }
}

TEST(text_that_only_looks_like_a_parameter_is_left_alone)
{
    const char *const texts[] = {
        "SELECT x::n, a[1:n], ':n', 'it''s :n', \":n\" -- :n",
        "SELECT E'\\' :n', $$ :n $$, $tag$ $$ :n $tag$, /* /* */ :n */ 1",
        "SELECT 'assay.positions', assay.positions_2, my_assay.positions",
        "SELECT 'unclosed :n",
        "SELECT /* unclosed :n",
        "SELECT $ :",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect(texts[i], "n", "1", texts[i]);
    expect("SELECT '\\', :n", "n", "1", "SELECT '\\', 1");
}

TEST(the_kept_table_stands_for_the_runs_own)
{
    expect("\xEF\xBB\xBFTABLE Assay.Positions;", NULL, NULL, "TABLE Positions;");
}

TEST(a_template_without_a_statement_is_refused_as_empty)
{
    const char *const texts[] = {"", " \r\n", "\xEF\xBB\xBF", "-- @param r = 5\n/* SELECT 1 */ ;\n;"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect(texts[i], NULL, NULL, "dir/q.sql: the query is empty");
}

TEST(mistakes_name_their_line)
{
    expect("\n\nSELECT :r", NULL, NULL,
           "dir/q.sql:3: parameter r has no value; give one with --param r=VALUE");
    expect("\n-- @param r", NULL, NULL, "dir/q.sql:2: expected \"@param NAME = VALUE\"");
    expect("-- @scale x = -1", NULL, NULL,
           "dir/q.sql:1: expected \"@scale COLUMN = NUMBER\", with a number above zero");
    expect("-- @parm r = 1", NULL, NULL,
           "dir/q.sql:1: unknown directive @parm; expected @param, @scale, @requires, @uses or @pairs");
}

TEST(a_servers_position_counts_characters)
{
    Statement statement = {.sql = "'\xC3\xA9\xC3\xA9'\nx\ny"};
    assert_int_equal(assay_statement_line(&statement, 4), 1);
    assert_int_equal(assay_statement_line(&statement, 6), 2);
    assert_int_equal(assay_statement_line(&statement, 99), 3);
}

TEST(a_definition_joins_the_with_clause_and_keeps_the_lines)
{
    const char *const cases[][2] = {
        {"-- with\nTABLE t", "-- with\nWITH t AS (x)\nTABLE t"},
        {"with a AS (y)\nTABLE t", "with t AS (x),\na AS (y)\nTABLE t"},
        {"WITH /**/ Recursive a AS (y)\nTABLE t", "WITH /**/ Recursive t AS (x),\na AS (y)\nTABLE t"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Statement statement = {.sql = (char *)cases[i][0]};
        assay_statement_define(&statement, "t AS (x)");
        assert_string_equal(statement.sql, cases[i][1]);
        assert_int_equal(assay_statement_line(&statement, (long)strlen(statement.sql)), 2);
    }
}

TEST(a_digest_follows_the_sql_and_not_its_comments_or_layout)
{
    OWNED char *plain = assay_template_digest(&(Template){.sql = "SELECT 'a b', 1"});
    OWNED char *laid_out = assay_template_digest(&(Template){.sql = "-- why\r\nSELECT\t'a b' ,1\n"});
    OWNED char *changed = assay_template_digest(&(Template){.sql = "SELECT 'a  b', 1"});
    assert_string_equal(plain, laid_out);
    assert_string_not_equal(plain, changed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_given_value_beats_the_default),
        cmocka_unit_test(facts_about_the_data_are_parameters),
        cmocka_unit_test(a_value_never_becomes_sql),
        cmocka_unit_test(text_that_only_looks_like_a_parameter_is_left_alone),
        cmocka_unit_test(the_kept_table_stands_for_the_runs_own),
        cmocka_unit_test(a_template_without_a_statement_is_refused_as_empty),
        cmocka_unit_test(mistakes_name_their_line),
        cmocka_unit_test(a_servers_position_counts_characters),
        cmocka_unit_test(a_definition_joins_the_with_clause_and_keeps_the_lines),
        cmocka_unit_test(a_digest_follows_the_sql_and_not_its_comments_or_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
