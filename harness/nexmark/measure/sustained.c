/* Bisects between a rate that held and one that cannot, and checks the answer of the best run. */
#include "harness/nexmark/measure/sustained.h"

#include <math.h>

#define PRECISION 1.25 /* the search ends when its bounds are this near */
#define MAX_TRIES 5
#define LEAST_TRIGGERS 20
#define SHORTEST_REPLAY_MS 2000

typedef struct {
    double rate;
    const char *set_by;
} Limit;

double assay_drain_rate(const Entry *entry)
{
    return (double)assay_origin_events(&assay_query_of(entry->trial)->origin) * 1000 /
           assay_samples_median(&entry->result->samples_ms);
}

int64_t assay_rate_round(double rate)
{
    double unit = fmax(1, pow(10, floor(log10(rate)) - 1));
    return (int64_t)fmax(1, floor(rate / unit) * unit);
}

static Limit lower(Limit limit, double rate, const char *set_by)
{
    return rate > 0 && rate < limit.rate ? (Limit){rate, set_by} : limit;
}

/* An engine that sheds rows under load keeps up with anything, so it must give what it gives when it drains
 * them. */
static bool confirm(Entry *entry, const Load *load, Turn *turn)
{
    Measurement drain;
    if (entry->trial->workload->varies || !assay_turn_read_answer(entry, turn) ||
        !assay_entry_run(entry, (Job){.kind = JOB_VERIFIED, &load->query}, "checking its fastest live run",
                         &drain))
        return false;
    OWNED_ANSWER *expected = drain.sample.answer;
    OWNED char *difference =
        assay_trial_compare(entry->trial, expected, "a drain", turn->sample.answer, "the live run");
    OWNED char *reason = difference ? assay_format("in the live run at %s events/s, %s",
                                                   assay_figure_count((double)load->rate).text, difference)
                                    : NULL;
    if (reason && !(drain.sample.late_rows > 0 || turn->sample.late_rows > 0))
        assay_result_judge(entry->result, STATUS_FAILED, reason);
    return !difference;
}

void assay_sustained_search(Entry *entry, int64_t held, int64_t missed, double *idle_ms)
{
    const Origin *origin = &assay_query_of(entry->trial)->origin;
    Limit limit =
        lower((Limit){assay_drain_rate(entry), "its rate in a drain"}, (double)missed, "falling behind");
    limit = lower(limit, assay_engine_of(entry)->bench->input.send_rate, "the sender and the broker");
    if (!origin->model)
        limit = lower(limit, (double)assay_origin_events(origin) * 1000 / SHORTEST_REPLAY_MS,
                      "the length of the input");
    Load *loads[2] = {NULL};
    Turn turns[2] = {0};
    size_t next = 0;
    for (int try = 0; try < MAX_TRIES && limit.rate > PRECISION * (double)held && assay_entry_stands(entry);
         try++) {
        int64_t rate = assay_rate_round(sqrt((double)held * limit.rate));
        Turn *turn = &turns[next];
        Load *load = loads[next] = assay_load_open(entry->trial, rate);
        if (load && assay_turn_take(entry, load, false, idle_ms, turn) && turn->sustained &&
            turn->latency.triggers >= LEAST_TRIGGERS) {
            held = rate;
            next = !next;
        } else {
            limit = (Limit){(double)rate, !turn->kept_pace  ? "the sender and the broker"
                                          : turn->sustained ? "too few results to judge by"
                                                            : "falling behind"};
        }
        assay_turn_close(&turns[next]);
        assay_load_close(loads[next]);
        loads[next] = NULL;
    }
    bool verified = loads[!next]
                        ? assay_entry_stands(entry) && confirm(entry, loads[!next], &turns[!next])
                        : assay_json_flag(assay_json_object(entry->result->fields, "live"), "verified");
    assay_turn_close(&turns[!next]);
    assay_load_close(loads[!next]);
    assay_metric_set(entry->result->fields, METRIC_SUSTAINED_RATE, (double)held);
    json_object *search = assay_json_child(entry->result->fields, "sustained");
    assay_json_set_number(search, "limit", round(fmax(limit.rate, (double)held)));
    assay_json_set_text(search, "set_by", limit.set_by);
    assay_json_set_bool(search, "verified", verified);
}
