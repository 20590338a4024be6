/* Element sets, OMM, OEM and Earth-orientation files. The positions that they must give are from astropy 8.0.
 */
#include "harness/spatial/tests/outcomes.h"

#include "harness/spatial/ephemeris/survey.h"

#include <stdlib.h>

#define LINE_1 "1 25544U 98067A   24085.50000000  .00016717  00000-0  30306-3 0  9991\n"
#define LINE_2 "2 25544  51.6416 247.4627 0006703 130.5360 325.0288 15.49560532 44535\n"
#define NEXT_DAY "1 25544U 98067A   24086.50000000  .00016717  00000-0  30306-3 0  9992\n" LINE_2
#define FALLING                                                                                              \
    "1 90001U 24001A   24085.00000000  .20000000  00000-0  20000-2 0  9992\n"                                \
    "2 90001  51.6416 247.4627 0006703 130.5360 325.0288 16.40000000 44536\n"
#define COLUMNS                                                                                              \
    "OBJECT_NAME,EPOCH,MEAN_MOTION,ECCENTRICITY,INCLINATION,RA_OF_ASC_NODE,ARG_OF_PERICENTER,MEAN_ANOMALY,"  \
    "NORAD_CAT_ID,BSTAR"
#define CELLS                                                                                                \
    "\"ISS, "                                                                                                \
    "ZARYA\",2024-03-25T12:00:00.000000,15.49560532,.0006703,51.6416,247.4627,130.536,325.0288,25544,."      \
    "30306E-3"
#define MEMBERS                                                                                              \
    "\"EPOCH\":\"2024-03-25T12:00:00\",\"MEAN_MOTION\":15.49560532,\"ECCENTRICITY\":\"0.0006703\","          \
    "\"INCLINATION\":51.6416,"                                                                               \
    "\"RA_OF_ASC_NODE\":247.4627,\"ARG_OF_PERICENTER\":130.536,\"MEAN_ANOMALY\":325.0288,\"NORAD_CAT_ID\":"  \
    "25544,\"BSTAR\":3.0306e-4"
#define NOON (1711368000 * MICROS)
#define HOUR (3600 * MICROS)

#define OEM "CCSDS_OEM_VERS = 2.0\nCOMMENT time, x, y, z\nORIGINATOR = TEST\n"
#define SEGMENT(frame, scale, more)                                                                          \
    "META_START\nOBJECT_NAME = A\nOBJECT_ID = 2024-001A\nCENTER_NAME = Earth\nREF_FRAME = " frame            \
    "\nTIME_SYSTEM = " scale "\n" more "META_STOP\n"
#define STATE " 30000 -25000 1.5e4 1 2 3\n"
#define WHEN "2024-03-25T12:03:20"

static const EphemerisHints EVENING = {.grid = {NOON + 6 * HOUR, NOON + 6 * HOUR + 1, 0, true, true}};

/* The first row starts so, and lies within 3 cm of that place. */
static void expect_near(const EphemerisHints *hints, const char *text, const char *start,
                        const double place[3])
{
    OWNED char *outcome = read_bytes(text, strlen(text), hints);
    char *at = strncmp(outcome, start, strlen(start)) == 0 ? outcome + strlen(start) : NULL;
    double miss = at ? 0 : INFINITY;

    for (int axis = 0; at && axis < 3; axis++)
        miss = hypot(miss, strtod(at, &at) - place[axis]);
    if (!(miss < 0.03))
        fail_msg("%s\ngave: %s\nwhich is %g m off", text, outcome, miss);
}

TEST(an_element_set_gives_the_same_place_in_every_notation)
{
    const char *const texts[] = {
        LINE_1 LINE_2,
        "Stations, March\r\n\r\n0 ISS (ZARYA)\r\n  " LINE_1 "\n  " LINE_2 "# the end",
        "1 KUNS-PF\n" LINE_1 LINE_2,
        COLUMNS "\n" CELLS "\n",
        "Catalogue\n\nnorad_cat_id;epoch;mean_motion;eccentricity;inclination;ra_of_asc_node;arg_of_"
        "pericenter;mean_anomaly;bstar;ref_frame\n;;\n"
        "25544.0;25.03.2024 12:00;15,49560532;0,0006703;51,6416;247,4627;130,536;325,0288;3,0306E-04;teme\n",
        "[{" MEMBERS "}]",
        "\xEF\xBB\xBF{\"MEAN_ELEMENT_THEORY\":\"SGP4\",\"DECAY_DATE\":null,\n" MEMBERS "}\n",
        "CCSDS_OMM_VERS = 2.0\nEPOCH = 2024-085T12:00:00\nMEAN_MOTION = 15.49560532 [rev/day]\nECCENTRICITY "
        "= .0006703\nINCLINATION = 51.6416\n"
        "RA_OF_ASC_NODE = 247.4627\nARG_OF_PERICENTER = 130.536\nMEAN_ANOMALY = 325.0288\nNORAD_CAT_ID = "
        "25544\nBSTAR = .30306E-3\n",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_near(&EVENING, texts[i], "2024-03-25 18:00:00.000000 25544 LEO ",
                    (double[]){-5305047.256, -933167.868, 4134555.465});
}

TEST(alpha_5_numbers_skip_i_and_o)
{
    expect_with(EVENING,
                "1 T5544U 98067A   24085.50000000  .00016717  00000-0  30306-3 0  9999\n"
                "2 T5544  51.6416 247.4627 0006703 130.5360 325.0288 15.49560532 44533\n",
                " 275544 LEO -5305047.");
    expect("1 O5544U 98067A   24085.50000000  .00016717  00000-0  30306-3 0  9999\n",
           "f:1: expected a catalogue number");
}

TEST(the_usual_times_are_the_minutes_of_the_latest_epoch_s_day)
{
    OWNED char *rows = read_bytes(LINE_1 LINE_2, strlen(LINE_1 LINE_2), &(EphemerisHints){0});

    assert_true(strstr(rows, "2024-03-25 00:00:00.000000 25544") == rows &&
                strstr(rows, "\n2024-03-25 23:59:00.000000 ") && !strstr(rows, "2024-03-26"));
    expect_with((EphemerisHints){.grid = {.to = NOON, .step = 12 * HOUR, .has_to = true}}, LINE_1 LINE_2,
                "2024-03-24 12:00:00");
    expect_with((EphemerisHints){.grid = {NOON, NOON, 0, true, true}}, LINE_1 LINE_2,
                "--to must come after --from");
    expect_with((EphemerisHints){.grid = {NOON, NOON + 9000 * HOUR, 1000, true, true}}, LINE_1 LINE_2,
                "would give 32,400,000,000 rows");
    expect_with(EVENING, OEM SEGMENT("ITRF", "UTC", "") WHEN STATE, "are for element sets");
}

TEST(each_instant_takes_the_set_with_the_nearest_epoch)
{
    const EphemerisHints later = {.grid = {NOON + 18 * HOUR, NOON + 18 * HOUR + 1, 0, true, true}};
    const EphemerisHints both = {.grid = {NOON + 6 * HOUR, NOON + 19 * HOUR, 12 * HOUR, true, true}};
    OWNED char *first = read_bytes(LINE_1 LINE_2, strlen(LINE_1 LINE_2), &EVENING);
    OWNED char *second = read_bytes(NEXT_DAY, strlen(NEXT_DAY), &later);
    OWNED char *expected = assay_format("%s%s0 missing, 1 repeated", first, second);

    expect_with(both, NEXT_DAY LINE_1 LINE_2 NEXT_DAY, expected);
}

TEST(an_object_that_decays_keeps_its_rows_until_then_and_is_named)
{
    char text[] = LINE_1 LINE_2 "FALLING\n" FALLING;
    Ephemeris ephemeris = {0};
    Survey survey = {0};
    Error error;

    assert_true(assay_ephemeris_parse(
        &ephemeris, "f", &(Buffer){text, strlen(text), 0},
        &(EphemerisHints){.grid = {NOON - 12 * HOUR, NOON + 2388 * HOUR, HOUR, true, true}}, &error));
    assay_survey_take(&survey, &ephemeris);
    assert_int_equal(survey.rows, 2400 + 14);
    assert_null(survey.lapses[0].problem);
    assert_string_equal(survey.lapses[1].problem, "it has decayed");
    assert_true(survey.lapses[1].first == NOON + 2 * HOUR && survey.lapses[1].instants == 2386 &&
                ephemeris.catalogue.sets[1].line == 4);
    assay_survey_free(&survey);
    assay_ephemeris_free(&ephemeris);
}

TEST(a_damaged_element_set_is_refused_with_its_line)
{
    expect("ISS\n" LINE_1 "2 25544  51.6416 247.4627 0006703 130.5360 325.0288 15.49560533 44535\n",
           "f:3: bad checksum: the line of object 25544 ends in 5");
    expect(LINE_1 "2 25544 51.6416 247.4627 0006703 130.5360 325.0288 15.49560532 44535\n",
           "f:2: the line has 68 of its 69");
    expect(LINE_1 LINE_2 "1 25544U 980", "f:3: the line has 12 of");
    expect(LINE_1 LINE_1 LINE_2, "f:1: line 1 of object 25544 has no line 2");
    expect("X" LINE_1 LINE_2, "f:2: line 2 of object 25544 has no line 1");
    expect(LINE_1 "2 90001  51.6416 247.4627 0006703 130.5360 325.0288 16.40000000 44536\n",
           "f:2: line 2 is of object 90001");
    expect("1 25544U 98067A   24085.50000000  .00016717  00000-0  30306-3 4  9995\n" LINE_2,
           "f:1: its ephemeris type 4 is for SGP4-XP");
    expect(COLUMNS ",REF_FRAME\n" CELLS ",TEME\n" CELLS ",GCRF\n", "f:3: REF_FRAME is \"GCRF\"");
    expect(COLUMNS "\n" CELLS "\nA,2024-03-25,15.4\n", "f:3: the element set has no NORAD_CAT_ID");
    expect(COLUMNS "\n" CELLS ",1\n", "f:2: expected 10 fields, not 11");
    expect("[\n{" MEMBERS "},\n{" MEMBERS ",\"ECCENTRICITY\":1.2}]",
           "f:3: object 25544: the eccentricity 1.2");
    expect("[{" MEMBERS ",\"BSTAR\":\"low\"}]", "f:1: object 25544: BSTAR: expected a number");
    expect("[{" MEMBERS ",\"MEAN_ELEMENT_THEORY\":\"DSST\"}]", "MEAN_ELEMENT_THEORY is \"DSST\"");
    expect("[{" MEMBERS "},\n{\"EPOCH\":", "f:2: the JSON is cut short");
    expect("[{" MEMBERS "},\n", "its array is never closed");
    expect("<?xml version=\"1.0\"?><ndm/>", "f: it is XML");
    expect("\nCCSDS_CDM_VERS = 1.0\n", "f:2: it is a CCSDS CDM message");
}

TEST(oem_frames_become_earth_fixed)
{
    const struct {
        const char *name;
        double place[3];
    } frames[] = {
        {"GCRF", {28164335.750, -27012718.114, 15069281.731}},
        {"icrf3", {28164335.750, -27012718.114, 15069281.731}},
        {"EME2000", {28164332.594, -27012720.521, 15069283.314}},
        {"MOD", {28052850.437, -27167657.551, 14998532.113}},
        {"TOD", {28053353.356, -27166350.687, 14999958.529}},
        {"TEME", {28052753.041, -27166970.589, 14999958.528}},
        {"TDR", {29999999.209, -25000023.715, 14999962.056}},
        {"ITRF-93", {3e7, -2.5e7, 1.5e7}},
        {"ITRF2020", {3e7, -2.5e7, 1.5e7}},
    };

    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        OWNED char *text = assay_format(OEM SEGMENT("%s", "UTC", "") WHEN STATE, frames[i].name);

        expect_near(&(EphemerisHints){0}, text, "2024-03-25 12:03:20.000000 1 GEO ", frames[i].place);
    }
}

TEST(oem_time_systems_become_utc)
{
    const char *const times[][2] = {
        {"UTC", "2024-085T12:03:20Z"},         {"GPS", "2024-03-25T12:03:38"},
        {"TAI", "2024-03-25T12:03:57Z"},       {"TT", "2024-03-25T12:04:29.184"},
        {"TDB", "2024-03-25T12:04:29.185618"}, {"TCB", "2024-03-25T12:04:52.295304"},
        {"TCG", "2024-03-25T12:04:30.222733"}, {"UT1", "2024-03-25T12:03:19.987948"},
    };

    for (size_t i = 0; i < COUNT_OF(times); i++) {
        OWNED char *text = assay_format(OEM SEGMENT("ITRF", "%s", "") "%s" STATE, times[i][0], times[i][1]);

        expect(text, "2024-03-25 12:03:20.000000 1 GEO 30000000 -25000000 15000000\n");
    }
}

TEST(each_oem_segment_has_its_own_frame_and_time_system)
{
    const char *text = OEM SEGMENT(
        "ITRF", "GPS",
        "USEABLE_START_TIME = 2024-03-25T11:00:00\n") "2024-03-25T10:00:00" STATE
                                                      "COMMENT a burn\n2024-03-25T11:00:18 30000 -25000 "
                                                      "15000 1 2 3 0 0 0\nCOVARIANCE_START\nEPOCH = "
                                                      "2024-03-25T11:00:18\n3.3e-4\nCOVARIANCE_"
                                                      "STOP\n\n" SEGMENT("TEME", "UTC",
                                                                         "STOP_TIME = 2024-03-26T00:00:00\n")
                                                          WHEN STATE OEM SEGMENT("ITRF", "UTC",
                                                                                 "OBJECT_ID = 2024-001B\n")
                                                              WHEN STATE;

    expect(text, "2024-03-25 11:00:00.000000 1 GEO 30000000 -25000000 15000000\n2024-03-25 12:03:20.000000 1 "
                 "GEO 28052753.0");
    expect(text,
           "\n2024-03-25 12:03:20.000000 2 GEO 30000000 -25000000 15000000\n1 unuseable, 1 ending early");
}

TEST(a_damaged_oem_is_refused_with_its_line)
{
    expect(OEM SEGMENT("ITRF", "UTC", "") WHEN STATE SEGMENT("MCI", "UTC", ""),
           "f:16: unknown frame \"MCI\"");
    expect(OEM SEGMENT("ITRF", "MET", ""), "f:9: unknown time system \"MET\"");
    expect(OEM SEGMENT("ICRF", "UTC", "CENTER_NAME = MOON\n"), "f:10: the orbit is about MOON");
    expect(OEM SEGMENT("TOD", "UTC", "REF_FRAME_EPOCH = 2020-01-01\n"),
           "f:11: REF_FRAME_EPOCH holds TOD still");
    expect(OEM "META_START\nOBJECT_ID = 1\nCENTER_NAME = EARTH\nMETA_STOP\n",
           "f:7: the metadata has no REF_FRAME");
    expect(OEM "META_START\nOBJECT_ID = 1\n", "f:5: it is cut short");
    expect(OEM SEGMENT("ITRF", "UTC", ""), "f:10: it has no positions");
    expect(OEM SEGMENT("ITRF", "UTC", "") WHEN " 30000 -25000 150", "f:11: a state has 6 numbers");
    expect(OEM SEGMENT("ITRF", "UTC", "") WHEN " 30000 x 1 1 2 3", "f:11: expected a number, not \"x\"");
    expect(OEM SEGMENT("ITRF", "UTC", "") "2023-366T00:00:00" STATE, "f:11: expected a time");
    expect(OEM SEGMENT("ITRF", "UTC", "") WHEN " 3e7 -2.5e7 1.5e7 1 2 3", "f:11: read in km");
}

static char *eop_outcome(const char *text, int64_t micros)
{
    EopSeries series = {0};
    Error error;
    bool ok = assay_eop_parse(&series, "f", &(Buffer){(char *)text, strlen(text), 0}, &error);
    Eop eop = assay_eop_at(&series, micros);
    char *outcome = ok ? assay_format("%.4f %.4f %.4f %d", eop.dut1, eop.xp, eop.yp, series.unknown_mjd)
                       : assay_copy(error.text);

    assay_eop_free(&series);
    return outcome;
}

#define FINALS                                                                                               \
    "24 325 60394.00 P  0.100000 0.000022  0.300000 0.000043  P-0.4000000 0.0000088\n"                       \
    "24 326 60395.00 P  0.200000 0.000019  0.500000 0.000019  P 0.5800000 0.0000068\n24 327 60396.00\n"

TEST(an_earth_orientation_file_comes_before_the_series)
{
    const struct {
        const char *text;
        int64_t micros;
        const char *outcome;
    } cases[] = {
        {FINALS, NOON, "-0.4100 0.1500 0.4000 0"},
        {"DATE,MJD,X,Y,UT1-UTC\r\n2024-03-25,60394,0.1,0.3,-0.4\r\n2024-03-26,60395,0.2,0.5,0.58\r\n", NOON,
         "-0.4100 0.1500 0.4000 0"},
        {"MJD;x_pole;y_pole;UT1-UTC;UT1-UTC\n60394;0,1;0,3;-0,4;9\n60395;0,2;0,5;-0,42;9\n60396;;;;\n", NOON,
         "-0.4100 0.1500 0.4000 0"},
        {FINALS, 0, "0.0035 -0.1680 0.1201 0"},
        {"MJD,X,Y,DUT1\n80000,0.1,0.2,0.3\n", (80500 - UNIX_EPOCH_MJD) * DAY_MICROS,
         "0.3000 0.1000 0.2000 80500"},
        {"MJD,X,Y,DUT1\n80000,100,0.2,0.3\n", 0,
         "f:2: x_pole: 100 is out of range; days are whole, and values are in seconds and arcseconds"},
        {FINALS FINALS, 0, "f:4: its day does not come after that of the line before"},
        {"24 325 60394.00 P  0.100000 0.000022  0.300000 0.000043  P-0.40", 0, "f:1: the line is cut short"},
        {"\n", 0, "f: it has no Earth-orientation values"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OWNED char *outcome = eop_outcome(cases[i].text, cases[i].micros);

        assert_string_equal(outcome, cases[i].outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_element_set_gives_the_same_place_in_every_notation),
        cmocka_unit_test(alpha_5_numbers_skip_i_and_o),
        cmocka_unit_test(the_usual_times_are_the_minutes_of_the_latest_epoch_s_day),
        cmocka_unit_test(each_instant_takes_the_set_with_the_nearest_epoch),
        cmocka_unit_test(an_object_that_decays_keeps_its_rows_until_then_and_is_named),
        cmocka_unit_test(a_damaged_element_set_is_refused_with_its_line),
        cmocka_unit_test(oem_frames_become_earth_fixed),
        cmocka_unit_test(oem_time_systems_become_utc),
        cmocka_unit_test(each_oem_segment_has_its_own_frame_and_time_system),
        cmocka_unit_test(a_damaged_oem_is_refused_with_its_line),
        cmocka_unit_test(an_earth_orientation_file_comes_before_the_series),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
