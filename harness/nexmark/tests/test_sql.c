/* What the harness understands of a user's SQL: its tables, their columns, its parameters and its floats. */
#include "common/tests/unit.h"
#include "harness/nexmark/column_types.h"
#include "harness/nexmark/sql/create_table.h"

#include <string.h>

static void expect_tables(const char *sql, const char *expected)
{
    OWNED_STRINGS names = {0};
    OWNED_STRINGS versioned = {0};
    OWNED_BUFFER found = {0};
    assay_sql_tables(sql, &names, &versioned);
    for (size_t i = 0; i < names.count; i++)
        assay_buffer_print(&found, "%s%s%s", i ? " " : "", names.items[i],
                           assay_strings_has(&versioned, names.items[i]) ? "!" : "");
    assert_string_equal(found.bytes, expected);
}

TEST(only_names_in_a_tables_place_are_tables)
{
    expect_tables("SELECT auction, person FROM bid -- , auction\n ORDER BY price, auction", "bid");
    expect_tables("SELECT EXTRACT(DAY FROM a), x IS DISTINCT FROM b FROM `c d` t, e WHERE f(g, h)", "c d e");
    expect_tables("select * from (a join b on a.x = f(p, q)), (select i, j from c) left join d using (k, l)",
                  "a b c d");
    expect_tables("SELECT * FROM TABLE(HOP(TABLE a, DESCRIPTOR(t), x, y)) WHERE k IN (SELECT m FROM b)",
                  "HOP a b");
    expect_tables("SELECT 'FROM z' FROM a JOIN b FOR SYSTEM_TIME AS OF a.t ON k", "a b!");
}

static SourceTable *parse(const char *sql, json_object *options, Error *error)
{
    Script script = {0};
    return assay_script_read(&script, &(QueryFile){.path = "q.sql", .text = sql}, error)
               ? assay_table_parse(script.items, options, error)
               : NULL;
}

TEST(a_table_has_its_stored_columns_and_its_watermark)
{
    OWNED_JSON *options = json_object_new_object();
    const SourceTable *table = parse(
        "create temporary table if not exists `t 1` (a DECIMAL(10, 2) NOT NULL COMMENT 'x, y', m MAP<STRING, "
        "ROW<i INT, j INT>>,"
        " c AS a < 1, `at` TIMESTAMP(3), z TIMESTAMP WITH LOCAL TIME ZONE, PRIMARY KEY (a, z) NOT ENFORCED,"
        " WATERMARK FOR `at` AS `at` - INTERVAL '1.5' MINUTES) WITH ('path' = 'it''s', 'format' = 'csv');",
        options, &(Error){0});
    assert_string_equal(table->name, "t 1");
    assert_int_equal(table->count, 4);
    assert_string_equal(table->columns[0].type, "DECIMAL(10, 2)");
    assert_true(table->columns[1].kind == COLUMN_NESTED && table->columns[3].kind == COLUMN_ZONED_TIME);
    assert_true(table->time == &table->columns[2] && table->delay_ms == 90000);
    assert_string_equal(assay_json_text(options, "path"), "it's");
}

TEST(what_cannot_be_run_is_refused_with_its_line)
{
    const char *const cases[][2] = {
        {"CREATE TABLE t (a INT METADATA)", "q.sql:1: the column a is METADATA"},
        {"CREATE TABLE t (a INT", "has no end"},
        {"CREATE TABLE t (a INT) PARTITIONED BY (a)", "cannot have PARTITIONED"},
        {"SELECT 1;\n\nSELECT 2", "q.sql:3: this is a second query"},
        {"\nUSE other", "q.sql:2: expected a query"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_null(parse(cases[i][0], assay_json_lasting(), &error));
        assert_non_null(strstr(error.text, cases[i][1]));
    }
}

TEST(a_value_never_becomes_sql)
{
    OWNED_JSON *values = json_tokener_parse("{\"s\": \"a'b\", \"n\": \"-1.5\", \"d\": \"250ms\"}");
    OWNED_BUFFER sql = {0};
    assert_true(assay_sql_expand("`x\"` -${n} ${s} '<${s}${n}>' ${d} -- ${none}", values, DIALECT_STANDARD,
                                 &sql, &(Error){0}));
    assert_string_equal(sql.bytes, "\"x\"\"\" -(-1.5) 'a''b' '<a''b-1.5>' INTERVAL '0.25' SECOND -- ${none}");
    assert_false(assay_sql_expand("${none}", values, DIALECT_FLINK, &sql, &(Error){0}));
}

TEST(a_float_may_err_by_its_own_inputs_and_not_by_another_columns)
{
    Column columns[] = {{"bytes", "DOUBLE", COLUMN_FLOAT, true, 1e12},
                        {"ratio", "DOUBLE", COLUMN_FLOAT, true, 1}};
    Query query = {
        .base = {.fields = assay_json_lasting(), .rules.tolerance = 1e-10},
        .script.query =
            "SELECT AVG(b) AS big, AVG(ratio) AS small, k FROM (SELECT bytes / 2 AS b, ratio, k FROM t)",
        .tables = (SourceTable *[]){&(SourceTable){.columns = columns, .count = 2, .rows = 10000}},
        .table_count = 1};
    assay_column_declare(&query, "k", "DECIMAL(10, 2)");
    assert_false(query.needs_rows);
    assay_column_declare(&query, "big", "DOUBLE");
    assay_column_declare(&query, "small", "DOUBLE");
    assay_column_declare(&query, "single", "FLOAT");
    const CompareRules *rules = &query.base.rules;
    assert_true(query.needs_rows && !assay_rules_for(rules, "k").column);
    assert_true(assay_rules_for(rules, "big").scale > 1e9 && assay_rules_for(rules, "small").scale < 0.01);
    assert_true(assay_rules_for(rules, "single").tolerance >= 1e-5 &&
                assay_rules_for(rules, "small").tolerance == 1e-10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_names_in_a_tables_place_are_tables),
        cmocka_unit_test(a_table_has_its_stored_columns_and_its_watermark),
        cmocka_unit_test(what_cannot_be_run_is_refused_with_its_line),
        cmocka_unit_test(a_value_never_becomes_sql),
        cmocka_unit_test(a_float_may_err_by_its_own_inputs_and_not_by_another_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
