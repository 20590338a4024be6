/* SP3 and CSV files as people have them: the same positions, or a message that names the place and cause. */
#include "harness/spatial/tests/outcomes.h"

#define HEADER "time,id,x,y,z\n"
#define POINT ",7,7000000.5,-1000,250\n"
#define EXPECTED "2024-03-25 12:00:00.000000 7 LEO 7000000.5 -1000 250\n"

#define SP3(version, system, records)                                                                        \
    "#" version "P2024  3 25  0  0  0.00000000       1 ORBIT IGS20 FIT TEST\n"                               \
    "%c M  cc " system " ccc\n%c cc cc ccc ccc\n" records
#define EPOCH "*  2024  3 25 12  0  0.00000000\n"
#define RECORD "PG07   7000.000500     -1.000000      0.250000 999999.999999\n"

TEST(sp3_time_systems_become_utc)
{
    expect(SP3("d", "GPS", EPOCH RECORD "EOF\n"), "2024-03-25 11:59:42.000000 1 LEO 7000000.5 -1000 250\n");
    expect(SP3("c", "GAL", EPOCH RECORD), "11:59:42.000000");
    expect(SP3("d", "BDT", EPOCH RECORD), "11:59:56.000000");
    expect(SP3("c", "TAI", EPOCH RECORD), "11:59:23.000000");
    expect(SP3("c", "UTC", EPOCH RECORD), "12:00:00.000000");
    expect(SP3("c", "GLO", EPOCH RECORD), "12:00:00.000000");
    expect(SP3("a", "ccc", EPOCH "P  7   7000.000500     -1.000000      0.250000\n"), "11:59:42.000000 1 ");
    expect(SP3("c", "UTC", "*  2024  3 25 23 59 60.00000000\n" RECORD), "2024-03-26 00:00:00.000000");
}

#define AT(time) time " 7 LEO 7000000.5 -1000 250\n"

TEST(a_leap_second_moves_the_offset_and_keeps_its_rows_in_order)
{
    const char *const texts[] = {
        "time_gps,id,x,y,z\n2017-01-01 00:00:16" POINT "2017-01-01 00:00:17" POINT
        "2017-01-01 00:00:17.5" POINT "2017-01-01 00:00:18" POINT,
        HEADER "2016-12-31 23:59:59" POINT "2016-12-31 23:59:60" POINT "2016-12-31 23:59:60.5" POINT
               "2017-01-01 00:00" POINT,
        HEADER "2017-01-01T01:00+01" POINT "2017-01-01T00:59:60.999+01" POINT "2016-12-31T18:59:60-05" POINT
               "2016-12-31T23:59:59Z" POINT,
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect(texts[i], AT("2016-12-31 23:59:59.000000") AT("2016-12-31 23:59:59.999998")
                             AT("2016-12-31 23:59:59.999999") AT("2017-01-01 00:00:00.000000"));
    expect(HEADER "2016-12-31 23:59:59.999999" POINT "2016-12-31 23:59:60" POINT,
           AT("23:59:59.999998") AT("2016-12-31 23:59:59.999999"));
    expect(HEADER "2016-12-31 23:59:60" POINT "2016-12-31 23:59:60,8,7e6,0,0\n",
           AT("23:59:59.999999") "2016-12-31 23:59:59.999999 8 ");
    expect(SP3("c", "UTC",
               "*  2016 12 31 23 59 60.00000000\n" RECORD "*  2017  1  1  0  0  0.00000000\n" RECORD),
           "2016-12-31 23:59:59.999999 1 LEO 7000000.5 -1000 250\n2017-01-01 00:00:00.000000 1 ");
}

TEST(any_other_second_60_starts_the_next_minute)
{
    expect(HEADER "2024-03-25 11:59:60" POINT, EXPECTED);
    expect(HEADER "2016-12-31 23:59:60 GPS" POINT, AT("2016-12-31 23:59:43.000000"));
}

TEST(sp3_as_agencies_write_it)
{
    expect("#  2024  3 25 12  0  0.00000000       1 d     ITR91 FIT SIO \n## 2307\n%c cc cc ccc\n" EPOCH
           "P  7   7000.000500     -1.000000      0.250000\n",
           "11:59:42.000000 1 LEO");
    expect("#  2024 orbits\n" HEADER "2024-03-25 12:00" POINT, EXPECTED);
    expect(SP3("b", "GPS", "%/* a comment\n* 2024 03 25 11 60   .0000000\n" RECORD "EOF   \nSent by mail\n"),
           "11:59:42.000000 1 LEO");
    expect(SP3("c", "UTC", EPOCH "PL51    7000.0005001     -1.0000002      0.2500003\n"),
           "7000000.5001 -1000.0002 250.0003");
    expect(SP3("d", "UTC",
               EPOCH "PL011500000.000000      0.000000      0.000000\n"
                     "PL02**************      1.000000      1.000000\n"),
           "GEO 1500000000 0 0\n1 missing");
}

TEST(sp3_hour_24_and_day_0_follow_the_epoch_before_them)
{
    const char *const midnights[] = {"2024 12 30 24  0", "2024 12 31 24  0", "2024 12 30 23 60",
                                     "2025  1  0  0  0"};
    for (size_t i = 0; i < COUNT_OF(midnights); i++) {
        OWNED char *text = assay_format("%s*  %s  0.0\n" RECORD,
                                        SP3("c", "UTC", "*  2024 12 30 23 58  0.0\n" RECORD), midnights[i]);
        expect(text, "\n2024-12-31 00:00:00.000000 1 ");
    }
}

#define LATER "*  2024  3 25 12 15  0.00000000\n"
#define MOVED(x) "PG07   " x "     -1.000000      0.250000\n"

TEST(joined_sp3_files_keep_their_own_time_systems)
{
    const char *const endings[] = {"EOF\n", "EOF", ""};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        OWNED char *text =
            assay_format("%s%s%s", SP3("c", "GPS", EPOCH RECORD), endings[i], SP3("d", "UTC", LATER RECORD));
        expect(text, "11:59:42.000000 1 LEO 7000000.5 -1000 250\n2024-03-25 12:15:00.000000 1 ");
    }
    expect(SP3("c", "GPS", EPOCH RECORD "EOF\n") SP3("c", "GPS", RECORD), "f:10: a position comes before");
}

TEST(files_that_overlap_lose_no_position)
{
    expect(SP3("c", "UTC", EPOCH RECORD) SP3("c", "UTC", EPOCH RECORD), "250\n0 missing, 1 repeated");
    expect(
        SP3("c", "UTC", EPOCH MOVED("7000.000520")) SP3("c", "UTC", EPOCH RECORD),
        "12:00:00.000000 1 LEO 7000000.5 -1000 250\n2024-03-25 12:00:00.000000 1 LEO 7000000.52 -1000 250\n");
    expect(SP3("c", "UTC", EPOCH RECORD) SP3("c", "UTC", EPOCH MOVED("8000.000500")),
           "f:10: G07 is 1000 km from its position for the same time at f:5");
}

TEST(a_file_for_one_object_needs_no_ids)
{
    const char *const texts[] = {
        "time,x,y,z\n2024-03-25 12:00,7000000.5,-1000,250\n",
        "2024-03-25,,,\nEpoch (UTC);X (km);Y (km);Z (km);vx\n2024-03-25 12:00;7000,0005;-1;0,25;7,5\n",
        "2024-03-25 12:00;7000000,5;-1000;250\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect(texts[i], "2024-03-25 12:00:00.000000 1 LEO 7000000.5 -1000 250\n");
    expect("time,Nr,x,y,z\n2024-03-25,1,7000,0,0\n2024-03-25,2,0,7000,0\n",
           "name it with --columns object_id=");
}

TEST(sp3_has_touching_fields_gaps_and_other_records)
{
    expect(
        SP3("d", "UTC",
            EPOCH "PR01-100000.000001-100000.000002-100000.000003\nVR01  1.0\nEP  55\n"
                  "PG02      0.000000      0.000000      0.000000\n"
                  "PG03 999999.999999 999999.999999 999999.999999\n"
                  "PE01  29000.000000      0.000000      0.000000\nEOF"),
        " 1 MEO 29000000 0 0\n2024-03-25 12:00:00.000000 2 GEO -100000000.001 -100000000.002 -100000000.003\n"
        "2 missing");
}

TEST(a_damaged_sp3_file_is_refused)
{
    expect(SP3("c", "GPS", ""), "f: it is cut short: it has 0 of its 1 epochs");
    expect(SP3("c", "GPS", EPOCH "PG07   7000.000500     -1.000000      0.2"),
           "f:5: the position record is cut");
    expect(SP3("c", "GPS", RECORD), "f:4: a position comes before");
    expect(SP3("c", "GPS", "*  2024  2 30 12  0  0.0\n"), "f:4: expected an epoch");
    expect(SP3("c", "GPS", EPOCH "PG07   7000.000500     -1,000000      0.250000"),
           "f:5: y: expected kilometres");
    expect(SP3("c", "XYZ", ""), "f:2: unknown time system");
    expect(SP3("e", "GPS", ""), "f:1: this is SP3 version e");
    expect(SP3("c", "GPS", EPOCH RECORD "EOF\n" EPOCH), "f:7: there are records after EOF");
    expect(SP3("c", "GPS", EPOCH RECORD "PG08   7000.000500      1.000000      0.250000\n" LATER RECORD),
           "its last epoch has 1 of 2 positions");
    expect("#cP2024  3 25  0  0  0.00000000       1 ORBIT J2000 FIT TEST",
           "f:1: the coordinate system J2000");
}

TEST(layouts_of_a_csv_file)
{
    const char *const texts[] = {
        "2024-03-25 12:00" POINT,
        "\xEF\xBB\xBFtime,id,x,y,z\r\n\r\n,,,,\r\n2024-03-25 12:00,7,7000000.5,-1000,250",
        "Orbits; March, \"final\"\r\rtime;id;x;y;z\r2024-03-25 12:00;7;7000000,5;-1000;250;\r",
        "time;id;x;y;z\nGPS;;[km];[km];[km]\n2024-03-25 12:00:18;7;7000,0005;-1;0,25\n",
        "time;id;x;y;z\n2024-03-25 12:00;7;7 000 000,500;-1 000,000;250,000\n",
        "sep=;\nTime;ID;X;Y;Z\n2024-03-25 12:00;7.0;7.000.000,5;-1.000;250\n",
        HEADER "# a comment\n 2024-03-25 12:00 , 007 ,\"7,000,000.5\",\"\u22121,000\",2.5e2\n" HEADER,
        "z_km\tnote\tNORAD_CAT_ID\tECEF X "
        "(km)\tposY\tEpoch\n0,25\t\"a\nb\"\t7\t7\u00A0000,0005\t-1\t2024-03-25 12:00\n",
        "Date|Time|Satellite|x_eci|x|y|z|H\xF6he\n25.03.2024|12:00|7|1|7000.0005|-1|0.25|\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect(texts[i], EXPECTED);
}

TEST(utf16_is_text_and_other_bytes_are_not)
{
    OWNED_BUFFER wide = {0};
    assay_buffer_append(&wide, "\xFF\xFE", 2);
    for (const char *at = HEADER "2024-03-25 12:00" POINT; *at; at++)
        assay_buffer_append(&wide, (char[]){*at, 0}, 2);
    OWNED char *marked = read_bytes(wide.bytes, wide.length, &(EphemerisHints){0});
    OWNED char *unmarked = read_bytes(wide.bytes + 2, wide.length - 2, &(EphemerisHints){0});
    assert_string_equal(marked, EXPECTED);
    assert_non_null(strstr(unmarked, "not text"));
    expect("\x1F\x9D\x90", "unpack it with gunzip");
}

TEST(spellings_of_a_time)
{
    const char *const times[] = {
        "2024-03-25T12:00:00Z",
        "2024-03-25T17:30:00.000000000+05:30",
        "2024-03-25 04:00:00 -0800",
        "2024-03-25 12:00:00+00",
        "2024/3/25 12:00:00 UTC",
        "2024-03-25 12:00:18 GPS",
        "2024-03-25 12:01:09,184 TT",
        "25 Mar 2024 12:00:00.000",
        "March 25, 2024 12:00 PM",
        "25/03/2024 12:00",
        "3/25/2024 12:00:00 pm",
        "3/25/2024 12:00:00\u202FPM",
        "1711368000",
        "1711368000000",
        "20240325T120000Z",
    };
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        OWNED char *text = assay_format(HEADER "\"%s\"" POINT, times[i]);
        expect(text, EXPECTED);
    }
    expect(HEADER "2024-03-25 12:00:00.1234567" POINT, "12:00:00.123457");
}

TEST(a_later_row_settles_what_an_earlier_one_leaves_open)
{
    expect(HEADER "01/02/2024 00:00" POINT "13/02/2024 00:00" POINT, "2024-02-01 ");
    expect(HEADER "01/02/2024 00:00" POINT "01/13/2024 00:00" POINT, "2024-01-02 ");
    expect(HEADER "01/02/2024 00:00" POINT,
           "f:2: time: \"01/02/2024 00:00\" may have its day or its month first");
    expect("time;id;x;y;z\n2024-03-25;1;7000000;1.250;0\n2024-03-25;2;7.000.000;0;0\n",
           "1 LEO 7000000 1250 0\n");
    expect("time;id;x;y;z\n2024-03-25;1;7000000;1.250;0\n2024-03-25;2;7000000.5;0;0\n",
           "1 LEO 7000000 1.25 0\n");
}

TEST(gaps_and_repeats_are_counted)
{
    expect(HEADER "2024-03-25 12:00" POINT
                  "2024-03-25 13:00,7,,,\n2024-03-25 14:00,7,NaN,1,1\n2024-03-25 12:00" POINT,
           EXPECTED "2 missing, 1 repeated");
}

TEST(a_bad_csv_file_names_its_line_and_field)
{
    expect("", "f: it is not SP3, OEM, OMM, element sets, or a CSV");
    expect(HEADER, "f: it has no positions");
    expect("title\nwhen,id,x,y,z\n", "f:2: no heading names the time; choose one with --columns time=");
    expect("time,id,x,X,y,z\n", "f:1: \"x\" and \"X\" could both be the x");
    expect("time,id,x_teme,y_teme,z_teme\n", "f:1: \"x_teme\" is inertial");
    expect("time,id,x_m,y_km,z\n", "f:1: \"y_km\" has other units");
    expect(HEADER "2024-02-30 12:00" POINT, "f:2: time: expected a time");
    expect(HEADER "45376.5" POINT, "f:2: time: expected a time");
    expect(HEADER "2024-03-25,,7000,0,0\n", "f:2: object_id: it is empty");
    expect(HEADER "\n2024-03-25,7,7000,far,0\n", "f:3: y: expected a number");
    expect(HEADER "2024-03-25,7,7000,5,1,5,2,5\n", "f:2: expected 5 fields, not 8");
    expect(HEADER "2024-03-25,7,7000\n", "f:2: expected 5 fields, not 3");
    expect(HEADER "2024-03-25,\"7,7000,0,0\n", "f:2: a quote is never closed");
    expect(HEADER "2024-03-25" POINT "2024-03-26,7,7000,0,0\n", "f:3: read in m, a position is 7 km from");
    expect(HEADER "2024-03-25,7,7000,0,0\n2024-03-25,7,7001,0,0\n",
           "f:3: 7 has another position for the same time on line 2");
    expect(HEADER "2024-03-25 12:00Z" POINT "2024-03-25 13:00 GPS" POINT,
           "f:3: time: \"2024-03-25 13:00 GPS\" is in GPS");
}

TEST(options_fill_gaps_and_never_overrule_the_file)
{
    expect_with((EphemerisHints){.scale = SCALE_GPS}, HEADER "2024-03-25 12:00:18" POINT, EXPECTED);
    expect_with((EphemerisHints){.scale = SCALE_GPS}, HEADER "2024-03-25 12:00Z" POINT,
                "UTC time, against --time-scale");
    expect_with((EphemerisHints){.units = UNITS_M}, SP3("c", "GPS", EPOCH RECORD), "km, against --units");

    EphemerisHints hints = {0};
    Error error;
    assert_true(assay_columns_parse(&hints.columns, "time = Zeit, id=\"Nr, \"\"neu\"\"\"", &error));
    expect_with(hints, "zeit,\"Nr, \"\"neu\"\"\",x,y,z\n2024-03-25 12:00" POINT, EXPECTED);
    assay_columns_free(&hints.columns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sp3_time_systems_become_utc),
        cmocka_unit_test(a_leap_second_moves_the_offset_and_keeps_its_rows_in_order),
        cmocka_unit_test(any_other_second_60_starts_the_next_minute),
        cmocka_unit_test(sp3_as_agencies_write_it),
        cmocka_unit_test(sp3_hour_24_and_day_0_follow_the_epoch_before_them),
        cmocka_unit_test(joined_sp3_files_keep_their_own_time_systems),
        cmocka_unit_test(files_that_overlap_lose_no_position),
        cmocka_unit_test(a_file_for_one_object_needs_no_ids),
        cmocka_unit_test(sp3_has_touching_fields_gaps_and_other_records),
        cmocka_unit_test(a_damaged_sp3_file_is_refused),
        cmocka_unit_test(layouts_of_a_csv_file),
        cmocka_unit_test(utf16_is_text_and_other_bytes_are_not),
        cmocka_unit_test(spellings_of_a_time),
        cmocka_unit_test(a_later_row_settles_what_an_earlier_one_leaves_open),
        cmocka_unit_test(gaps_and_repeats_are_counted),
        cmocka_unit_test(a_bad_csv_file_names_its_line_and_field),
        cmocka_unit_test(options_fill_gaps_and_never_overrule_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
