/* Expressions at their edges. differential/expressions.txt holds the same rules to real Flink. */
#include <string.h>

#include "common/tests/unit.h"
#include "expr/function.h"
#include "expr/program.h"

/* `expected` is a type and the value as CAST prints it, or a part of the error's message. */
typedef struct {
    const char *expression, *expected;
} Example;

static const Example numbers[] = {
    {"2147483647 + 1", "INT -2147483648"},
    {"9223372036854775807 + 1", "BIGINT -9223372036854775808"},
    {"-2147483648 / -1", "INT -2147483648"},
    {"7 / 2", "INT 3"},
    {"-7 % 3", "INT -1"},
    {"3000000000 % 7", "INT 4"},
    {"7.0 / 2", "DECIMAL(13, 12) 3.500000000000"},
    {"0.908 * CAST(15 AS BIGINT)", "DECIMAL(24, 3) 13.620"},
    {"CAST(2 AS DECIMAL(38, 10)) / CAST(3 AS DECIMAL(38, 10))", "DECIMAL(38, 6) 0.666667"},
    {"9999999999999999999999999999.9999999999 * 9999999999999999999999999999.9999999999",
     "DECIMAL(38, 6) null"},
    {"CAST(5505555555505500550000055005.9999999 AS DECIMAL(38, 10)) / CAST(19 AS BIGINT)",
     "DECIMAL(38, 10) 289766081868710555263160789.7894736790"},
    {"1.5E0 / 0", "DOUBLE Infinity"},
    {"ROUND(-0.125, 2)", "DECIMAL(4, 2) -0.13"},
    {"ROUND(2.675E0, 2)", "DOUBLE 2.68"},
    {"ROUND(150, -2)", "INT 200"},
    {"FLOOR(-1.5)", "DECIMAL(2, 0) -2"},
    {"TRUNCATE(-0.45, 1)", "DECIMAL(3, 1) -0.4"},
    {"CAST(2 AS DECIMAL(38, 0)) IN (1.5, 2.5, 3.5, 4.5)", "BOOLEAN FALSE"},
    {"CAST(2 AS DECIMAL(38, 0)) IN (1.5, 2.0, 3.5, 4.5)", "BOOLEAN TRUE"},
    {"CAST(2 AS DECIMAL(38, 0)) IS DISTINCT FROM 1.5", "BOOLEAN TRUE"},
    {"CAST(NULL AS DECIMAL(38, 0)) IS DISTINCT FROM 1.5", "BOOLEAN TRUE"},
    {"CAST(NULL AS DECIMAL(38, 0)) IS DISTINCT FROM NULLIF(1.5, 1.5)", "BOOLEAN FALSE"},
    {"ABS(-2147483648)", "INT -2147483648"},
};

static const Example casts[] = {
    {"CAST(3000000000 AS INT)", "INT -1294967296"},
    {"CAST(3E9 AS INT)", "INT 2147483647"},
    {"CAST(2.5 AS INT)", "INT 2"},
    {"CAST(1.005 AS DECIMAL(3, 2))", "DECIMAL(3, 2) 1.01"},
    {"CAST(2147483647 AS DECIMAL(10, 1))", "DECIMAL(10, 1) null"},
    {"CAST(1E7 AS STRING)", "STRING 1.0E7"},
    {"CAST(1E-3 AS STRING)", "STRING 0.001"},
    {"CAST(TRUE AS STRING)", "STRING TRUE"},
    {"CAST('abc' AS VARCHAR(2))", "STRING ab"},
    {"CAST(' 12.7 ' AS INT)", "INT 12"},
    {"CAST('\t4\n' AS DOUBLE)", "DOUBLE 4.0"},
    {"TRY_CAST('\t4\n' AS INT)", "INT null"},
    {"TRY_CAST('1e3' AS INT)", "INT null"},
    {"TRY_CAST('1234.5' AS DECIMAL(5, 2))", "DECIMAL(5, 2) null"},
    {"CAST('1.5d' AS DOUBLE) + CAST('0x1p3' AS DOUBLE)", "DOUBLE 9.5"},
    {"TRY_CAST(' true' AS BOOLEAN)", "BOOLEAN null"},
    {"CAST('2020-2-9 1:2:3' AS TIMESTAMP(3))", "TIMESTAMP(3) 2020-02-09 01:02:03.000"},
    {"CAST('2021-02-30 00:00:00' AS TIMESTAMP(3))", "TIMESTAMP(3) 2021-02-28 00:00:00.000"},
    {"TRY_CAST('2020-02-29T12:34:56' AS TIMESTAMP(3))", "TIMESTAMP(3) null"},
};

static const Example nulls[] = {
    {"NULL AND FALSE", "BOOLEAN FALSE"},
    {"NULL OR FALSE", "BOOLEAN null"},
    {"2 IN (1, 7, NULL)", "BOOLEAN null"},
    {"7 IN (0, 1, 2, 3, 7, NULL)", "BOOLEAN TRUE"},
    {"NULLIF(1, 1) IS NOT DISTINCT FROM NULLIF(2, 2)", "BOOLEAN TRUE"},
    {"GREATEST(1, NULLIF(1, 1))", "INT null"},
    {"COALESCE(NULLIF(1, 1), 0.5)", "DECIMAL(11, 1) 0.5"},
    {"CASE WHEN 0 <> 0 THEN 1 / 0 END", "INT null"},
    {"CONCAT('a', NULLIF('b', 'b'))", "STRING null"},
    {"CONCAT_WS('-', 'a', NULLIF('b', 'b'), 'c')", "STRING a-c"},
    {"CONCAT_WS(NULLIF('-', '-'), 'a', 'c')", "STRING null"},
};

static const Example strings[] = {
    {"SUBSTRING('abc' FROM 0 FOR 2)", "STRING ab"},
    {"SUBSTRING('abc', -2)", "STRING bc"},
    {"SUBSTRING('abc', 2, -1)", "STRING null"},
    {"CHAR_LENGTH('😀b😀')", "INT 3"},
    {"UPPER('ßﬁ')", "STRING SSFI"},
    {"LOWER('ΟΔΟΣ Σ')", "STRING οδος σ"},
    {"INITCAP('aXc a_c 12b')", "STRING Axc A_C 12b"},
    {"CHR(ASCII('a') + 256)", "STRING a"},
    {"LOCATE('', 'abc', 3)", "INT 1"},
    {"SPLIT_INDEX('a,b,,c', ',', 3)", "STRING c"},
    {"LPAD('abc', 2, '*')", "STRING ab"},
    {"'a\nc' LIKE 'a%'", "BOOLEAN TRUE"},
    {"'a%c' LIKE 'a!%c' ESCAPE '!'", "BOOLEAN TRUE"},
    {"'a%c' LIKE 'a\\%c'", "BOOLEAN FALSE"},
    {"'aXc' LIKE 'a\\_c'", "BOOLEAN FALSE"},
    {"'a_c' LIKE 'a\\_c'", "BOOLEAN TRUE"},
    {"REGEXP_EXTRACT('abc', '(a)(x)?', 2)", "STRING null"},
    {"REGEXP_REPLACE('abc', '[ab]', '$0')", "STRING $0$0c"},
    {"REGEXP_REPLACE('baac', 'a*', '-')", "STRING -b--c-"},
    {"REGEXP('abc', '')", "BOOLEAN FALSE"},
    {"REGEXP_EXTRACT('abc', 'x(y)', 1)", "STRING null"},
    {"REGEXP_EXTRACT('ab\r\n', '.*')", "STRING ab"},
    {"REGEXP_REPLACE('abcé', '[a-z&&[^b]]', '-')", "STRING -b-é"},
    {"REGEXP_REPLACE('aÉ', '(?i)A|\\u00e9', '-')", "STRING -É"},
    {"REGEXP_EXTRACT('été', '\\p{Alpha}+') || REGEXP_EXTRACT('été', '(?U)\\w+')", "STRING tété"},
    {"SPLIT_INDEX('a b\tc', '', 2)", "STRING c"},
    {"CHAR_LENGTH(REPLACE(REPEAT('a', 1000000) || 'xx', 'x', REPEAT('y', 300)))", "INT 1000600"},
    {"CHAR_LENGTH(REPLACE(REPEAT('ab', 50000), 'ab', 'c'))", "INT 50000"},
};

#define LEAP_DAY "TIMESTAMP '2020-02-29 12:34:56.789'"

static const Example times[] = {
    {"EXTRACT(MILLISECOND FROM " LEAP_DAY ")", "BIGINT 789"},
    {"DAYOFWEEK(" LEAP_DAY ")", "BIGINT 7"},
    {"WEEK(TIMESTAMP '2021-01-03 05:00:00')", "BIGINT 53"},
    {"FLOOR(" LEAP_DAY " TO WEEK)", "TIMESTAMP(3) 2020-02-23 00:00:00.000"},
    {"TIMESTAMPADD(YEAR, 1, " LEAP_DAY ")", "TIMESTAMP(3) 2021-02-28 12:34:56.789"},
    {"TIMESTAMPDIFF(MONTH, " LEAP_DAY ", TIMESTAMP '2020-03-29 12:34:56.788')", "INT 0"},
    {"DATE_FORMAT(" LEAP_DAY ", 'EEE, d MMMM yy hh''h''mm a S')", "STRING Sat, 29 February 20 12h34 PM 7"},
    {"TO_TIMESTAMP('290220 123456', 'ddMMyy HHmmss')", "TIMESTAMP(3) 2020-02-29 12:34:56.000"},
    {"TO_TIMESTAMP_LTZ(9007199254740993, 3)", "TIMESTAMP(3) null"},
    {"TO_TIMESTAMP_LTZ(4611686018427387904, 0)", "TIMESTAMP(3) null"},
    {"TO_TIMESTAMP_LTZ(1741944413.25E0, 0)", "TIMESTAMP(3) 2025-03-14 09:26:53.250"},
    {"HOUR(TIMESTAMP '1960-02-29 12:34:56')", "BIGINT 12"},
    {"EXTRACT(ISOYEAR FROM TIMESTAMP '2021-01-03 05:00:00')", "BIGINT 2020"},
    {"FROM_UNIXTIME(2147483647)", "STRING 2038-01-19 03:14:07"},
    {"UNIX_TIMESTAMP('2038-01-19 03:14:07')", "BIGINT 2147483647"},
    {"UNIX_TIMESTAMP('abc')", "BIGINT -9223372036854775808"},
};

#define BERLIN_TO_UTC(time) "CONVERT_TZ('" time "', 'Europe/Berlin', 'UTC')"

static const Example patterns[] = {
    {"DATE_FORMAT(TIMESTAMP '2024-12-29 00:00:00', 'YYYY-ww yyyy-DDD QQQ[ z]')",
     "STRING 2025-01 2024-364 Q4"},
    {"DATE_FORMAT('2025-02-30 09:26:53.25', 'MM-dd ss.SSS')", "STRING 03-02 53.000"},
    {"DATE_FORMAT('yesterday', 'MM-dd')", "STRING null"},
    {"TO_TIMESTAMP('2025-03-14', 'YYYY-MM-dd')", "TIMESTAMP(3) 1970-03-14 00:00:00.000"},
    {"TO_TIMESTAMP('14 Mar 2025 9:26 PM+02:00', 'd MMM yyyy h:mm aXXX')",
     "TIMESTAMP(3) 2025-03-14 21:26:00.000"},
    {"TO_TIMESTAMP('Mon 14.03.2025', 'EEE dd.MM.yyyy')", "TIMESTAMP(3) null"},
    {"TO_TIMESTAMP(' 2021-02-30 ', 'dd.MM.yyyy')", "TIMESTAMP(3) 2021-03-02 00:00:00.000"},
    {"UNIX_TIMESTAMP('202503014 9:26:53 and more', 'yyyyMMdd HH:mm:ss')", "BIGINT 1741944413"},
    {"UNIX_TIMESTAMP('2025-03-14')", "BIGINT -9223372036854775808"},
    {"UNIX_TIMESTAMP('2025-03-14T11:26:53+02:00', 'yyyy-MM-dd''T''HH:mm:ssXXX')", "BIGINT 1741944413"},
    {"UNIX_TIMESTAMP('fri mar 14 01:26:53 PST 2025', 'EEE MMM dd HH:mm:ss z yyyy')", "BIGINT 1741944413"},
    {"FROM_UNIXTIME(UNIX_TIMESTAMP('2025-03-14', 'YYYY-MM-dd'))", "STRING 2024-12-29 00:00:00"},
    /* The clock stands at 1970 here. */
    {"FROM_UNIXTIME(UNIX_TIMESTAMP('89-12', 'yy-MM'), 'yyyy')", "STRING 1989"},
    {"FROM_UNIXTIME(UNIX_TIMESTAMP('91-12', 'yy-MM'), 'yyyy')", "STRING 1891"},
    {"FROM_UNIXTIME(-12219292801)", "STRING 1582-10-04 23:59:59"},
    {"FROM_UNIXTIME(1741944413000)", "STRING 57170-01-08 16:03:20"},
    {BERLIN_TO_UTC("2025-03-30 02:30:00"), "STRING 2025-03-30 01:30:00"},
    {BERLIN_TO_UTC("2025-10-26 02:30:00"), "STRING 2025-10-26 01:30:00"},
    {BERLIN_TO_UTC("2090-07-01 12:00:00"), "STRING 2090-07-01 10:00:00"},
    {"CONVERT_TZ('2025-01-01 00:00:00', 'GMT+05:30', 'PST')", "STRING 2024-12-31 10:30:00"},
};

static const Example errors[] = {
    {"1 / 0", "division by zero"},
    {"1.5 % 0", "division by zero"},
    {"CAST('abc' AS INT)", "cannot cast 'abc' to INT"},
    {"'a' + 1", "+ does not take (STRING, INT)"},
    {"UPER('a')", "did you mean UPPER?"},
    {"REGEXP('a', '(')", "the pattern of REGEXP is wrong"},
    {"TO_TIMESTAMP('a', 'yyyy-MM-ddTHH')", "1 of T is no field"},
    {"FROM_UNIXTIME(1, 'yyyy QQ')", "2 of Q is no field"},
    {"DATE_FORMAT(" LEAP_DAY ", 'z')", "a timestamp has no zone"},
    {"DATE_FORMAT(" LEAP_DAY ", 'yyyy''')", "a quote is not closed"},
    {"DATE_FORMAT(" LEAP_DAY ", REPEAT('[', 21))", "up to 20 deep"},
    {"DATE_FORMAT(" LEAP_DAY ", REPEAT('y-', 501))", "longer than 1000 bytes"},
    {"CONVERT_TZ('2025-01-01 00:00:00', 'UTC', 'Europe/Berln')", "'Europe/Berln' is no time zone"},
    {"CONVERT_TZ('2025-01-01 00:00:00', 'UTC', 'Etc/../UTC')", "is no time zone"},
    {"CAST('1234.5' AS DECIMAL(5, 2))", "cannot cast '1234.5' to DECIMAL(5, 2)"},
    {"REGEXP('a', '[[:alpha:]]')", "write \\p{Alpha}"},
    {"REGEXP('a', REPEAT('[', 21))", "nest more than 20 deep"},
    {"1 == 1", "SQL compares with one ="},
    {"LENGTH('a')", "did you mean CHAR_LENGTH?"},
    {"*", "a select names each of its columns"},
    {"0 - 4s", "INTERVAL '4' SECOND"},
    {"INTERVAL '4 SECOND'", "as in INTERVAL '4' SECOND"},
    {"COUNT DISTINCT(a)", "write COUNT(DISTINCT x)"},
    {"CAST(1 AS BIGINT) FILTER (WHERE TRUE)", "CAST is not an aggregate"},
    {"`CASE`(FALSE, 1, FALSE, 2)", "unknown function `CASE`"},
    {"`FLOOR TO`(" LEAP_DAY ", LEFT('a', 0))", "unknown function `FLOOR TO`"},
};

typedef struct {
    const char *expression, *outcome;
} Evaluation;

static void evaluate(void *context)
{
    Evaluation *evaluation = context;
    Expr *expr = iso_expr_bind(iso_parse_expression(evaluation->expression), &(Scope){0});
    Expr *text = iso_expr_cast(expr, TYPE_OF(STRING), false);
    const Vector *result = iso_program_run(iso_program_new(&text, 1), &(Batch){.count = 1}, 0);
    Text value = result->nulls[0] ? (Text){"null", 4} : result->texts[0];
    evaluation->outcome = iso_format("%s %.*s", iso_type_name(expr->type), (int)value.length, value.bytes);
}

static void check(const Example *examples, size_t count, bool should_fail)
{
    Heap heap;
    iso_heap_init(&heap);
    int wrong = 0;
    for (const Example *example = examples; example < examples + count; example++) {
        Evaluation evaluation = {example->expression, NULL};
        IsoError error;
        bool failed = !iso_try(&heap, &error, evaluate, &evaluation);
        const char *outcome = failed ? error.message : evaluation.outcome;
        if (failed == should_fail &&
            (failed ? strstr(outcome, example->expected) != NULL : strcmp(outcome, example->expected) == 0))
            continue;
        print_error("%s\n    expected %s\n    got      %s\n", example->expression, example->expected,
                    outcome);
        wrong++;
    }
    iso_heap_destroy(&heap);
    assert_int_equal(wrong, 0);
}

#define TABLE_TEST(name, table, should_fail)                                                                 \
    TEST(name)                                                                                               \
    {                                                                                                        \
        check(table, ISO_LENGTH(table), should_fail);                                                        \
    }

TABLE_TEST(integers_wrap_and_decimals_round, numbers, false)
TABLE_TEST(casts_convert, casts, false)
TABLE_TEST(nulls_follow_three_valued_logic, nulls, false)
TABLE_TEST(strings_count_characters, strings, false)
TABLE_TEST(times_follow_the_calendar, times, false)
TABLE_TEST(patterns_and_zones_are_those_of_java, patterns, false)
TABLE_TEST(errors_name_their_cause, errors, true)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_wrap_and_decimals_round),
        cmocka_unit_test(casts_convert),
        cmocka_unit_test(nulls_follow_three_valued_logic),
        cmocka_unit_test(strings_count_characters),
        cmocka_unit_test(times_follow_the_calendar),
        cmocka_unit_test(errors_name_their_cause),
        cmocka_unit_test(patterns_and_zones_are_those_of_java),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
