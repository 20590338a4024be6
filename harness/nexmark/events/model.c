/* Makes people, auctions and bids with the fields, sizes, skew and prices of the official NEXMark generator.
 */
#include "harness/nexmark/events/model.h"

#include "harness/core/memory.h"
#include "harness/nexmark/events/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_ID = 1000,
    FIRST_CATEGORY = 10,
    CATEGORIES = 5,
    ACTIVE_PEOPLE = 1000,
    OPEN_AUCTIONS = 100,
    HOT_BLOCK = 100, /* one id in each block of this many is hot, until the next block begins */
    CHANNELS = 10000,
    QUADS = 10000,
    DELAYED_ONE_IN = 10,
    /* The mean size of a record's values, which `extra` pads it to. */
    PERSON_BYTES = 200,
    AUCTION_BYTES = 500,
    BID_BYTES = 100,
    POOL = 1 << 15, /* texts are cut from pools of this many letters, which stay in the cache */
    MAX_LINE = 4096,
};

static const char *const hot_channels[] = {"Google", "Facebook", "Baidu", "Apple"};
static const char *const states[] = {"AZ", "CA", "ID", "OR", "WA", "WY"};
static const char *const cities[] = {"Phoenix", "Los Angeles", "San Francisco", "Boise", "Portland",
                                     "Bend",    "Redmond",     "Seattle",       "Kent",  "Cheyenne"};
static const char *const first_names[] = {"Peter", "Paul",  "Luke",  "John",   "Saul",  "Vicky",
                                          "Kate",  "Julie", "Sarah", "Deiter", "Walter"};
static const char *const last_names[] = {"Shultz", "Abrams", "Spencer", "White", "Bartels",
                                         "Walton", "Smith",  "Jones",   "Noris"};

/* The JSON of a bid's channel and url. */
typedef struct {
    uint8_t length;
    char text[127];
} Channel;

struct Model {
    ModelSpec workload;
    int64_t cycle; /* events in one round of the mix */
    Channel channels[COUNT_OF(hot_channels) + CHANNELS];
    char quads[QUADS * 4 + 1];    /* "0000" to "9999" */
    char letters[POOL];           /* for words; one in 13 is a space */
    char filler[2 * POOL];        /* for `extra`, as JSON spells it */
    uint16_t filler_starts[POOL]; /* where each of its characters begins */
    char line[MAX_LINE];
};

/* An event being written. */
typedef struct {
    const Model *model;
    Random random;
    char *at;
    int64_t time_ms;
    int64_t newest[STREAM_COUNT]; /* the last person and auction so far, counted from 0 */
} Draft;

static int64_t below(Draft *draft, int64_t limit)
{
    return assay_random_below(&draft->random, limit);
}

static inline void put(Draft *draft, const char *text)
{
    draft->at = mempcpy(draft->at, text, strlen(text));
}

#define PUT_ONE_OF(draft, texts) put(draft, (texts)[below(draft, COUNT_OF(texts))])

/* Four digits at a time. What it writes past the number's end is overwritten. */
static void put_number(Draft *draft, uint64_t value)
{
    bool leads = value < QUADS;
    if (!leads)
        put_number(draft, value / QUADS);
    size_t zeros = leads * ((value < 10) + (value < 100) + (value < 1000));
    memcpy(draft->at, draft->model->quads + value % QUADS * 4 + zeros, 4);
    draft->at += 4 - zeros;
}

static void put_time(Draft *draft, int64_t time_ms)
{
    assay_timestamp_spell(time_ms, draft->at);
    draft->at += TIMESTAMP_LENGTH;
}

/* At least three letters and fewer than `limit`, with no space at either end. Returns how many. */
static int64_t put_word(Draft *draft, int limit)
{
    int64_t length = 3 + below(draft, limit - 3);
    char *first = draft->at;
    draft->at = mempcpy(first, draft->model->letters + below(draft, POOL - length), length);
    *first = *first == ' ' ? 'a' : *first;
    draft->at[-1] = draft->at[-1] == ' ' ? 'z' : draft->at[-1];
    return length;
}

/* Ends the record with an `extra` of `bytes` characters, give or take a fifth. */
static void put_extra(Draft *draft, int64_t bytes)
{
    int64_t spread = (bytes + 2) / 5, length = bytes - spread + below(draft, 2 * spread);
    const uint16_t *starts = draft->model->filler_starts + below(draft, POOL - length);
    put(draft, ",\"extra\":\"");
    draft->at = mempcpy(draft->at, draft->model->filler + starts[0], starts[length] - starts[0]);
    put(draft, "\"}");
}

/* In cents, log-uniform from one dollar to a million. */
static int64_t draw_price(Draft *draft)
{
    return llround(100 * exp((double)(assay_random_next(&draft->random) >> 11) * 0x1p-53 * 6 * M_LN10));
}

/* The id of the hot one, except once in `odds`; then that of any of the last `active`. It always exists. */
static int64_t draw_id(Draft *draft, Stream stream, int odds, int hot_offset, int64_t active)
{
    int64_t newest = draft->newest[stream], hot = newest / HOT_BLOCK * HOT_BLOCK + hot_offset;
    if (below(draft, odds) > 0)
        return FIRST_ID + (hot < newest ? hot : newest);
    return FIRST_ID + newest - below(draft, active <= newest ? active : newest + 1);
}

static void write_person(Draft *draft)
{
    put(draft, "{\"id\":");
    put_number(draft, FIRST_ID + draft->newest[PERSON]);
    const char *start = draft->at;
    put(draft, ",\"name\":\"");
    PUT_ONE_OF(draft, first_names);
    put(draft, " ");
    PUT_ONE_OF(draft, last_names);
    put(draft, "\",\"emailAddress\":\"");
    put_word(draft, 7);
    put(draft, "@");
    put_word(draft, 5);
    put(draft, ".com\",\"creditCard\":\"");
    for (int group = 0; group < 4; group++) {
        put(draft, group ? " " : "");
        draft->at = mempcpy(draft->at, draft->model->quads + below(draft, QUADS) * 4, 4);
    }
    put(draft, "\",\"city\":\"");
    PUT_ONE_OF(draft, cities);
    put(draft, "\",\"state\":\"");
    PUT_ONE_OF(draft, states);
    int64_t syntax = strlen(",'name':'','emailAddress':'','creditCard':'','city':'','state':'");
    int64_t size = (int64_t)sizeof(int64_t) + (draft->at - start) - syntax;
    put(draft, "\",\"dateTime\":\"");
    put_time(draft, draft->time_ms);
    put(draft, "\"");
    put_extra(draft, PERSON_BYTES - size);
}

/* Auctions last long enough for about OPEN_AUCTIONS of them to be open at once. */
static int64_t mean_auction_ms(const ModelSpec *workload)
{
    const int64_t *mix = workload->mix;
    return OPEN_AUCTIONS * (mix[PERSON] + mix[AUCTION] + mix[BID]) * 1000 / mix[AUCTION] / workload->rate;
}

int64_t assay_model_longest_auction_ms(const ModelSpec *workload)
{
    return 2 * mean_auction_ms(workload) + 1;
}

static void write_auction(Draft *draft)
{
    int64_t mean_ms = mean_auction_ms(&draft->model->workload);
    int64_t initial_bid = draw_price(draft), size = 6 * sizeof(int64_t);
    put(draft, "{\"id\":");
    put_number(draft, FIRST_ID + draft->newest[AUCTION]);
    put(draft, ",\"itemName\":\"");
    size += put_word(draft, 20);
    put(draft, "\",\"description\":\"");
    size += put_word(draft, 100);
    put(draft, "\",\"initialBid\":");
    put_number(draft, initial_bid);
    put(draft, ",\"reserve\":");
    put_number(draft, initial_bid + draw_price(draft));
    put(draft, ",\"dateTime\":\"");
    put_time(draft, draft->time_ms);
    put(draft, "\",\"expires\":\"");
    put_time(draft, draft->time_ms + 1 + below(draft, 2 * mean_ms));
    put(draft, "\",\"seller\":");
    put_number(draft, draw_id(draft, PERSON, 4, 0, ACTIVE_PEOPLE));
    put(draft, ",\"category\":");
    put_number(draft, FIRST_CATEGORY + below(draft, CATEGORIES));
    put_extra(draft, AUCTION_BYTES - size);
}

static void write_bid(Draft *draft)
{
    int64_t hot = COUNT_OF(hot_channels), draw = below(draft, 2 * CHANNELS);
    const Channel *channel = &draft->model->channels[draw < CHANNELS ? hot + draw : draw % hot];
    __builtin_prefetch(channel);
    __builtin_prefetch(channel->text + sizeof channel->text - 1);
    put(draft, "{\"auction\":");
    put_number(draft, draw_id(draft, AUCTION, 2, 0, OPEN_AUCTIONS + 1));
    put(draft, ",\"bidder\":");
    put_number(draft, draw_id(draft, PERSON, 4, 1, ACTIVE_PEOPLE));
    put(draft, ",\"price\":");
    put_number(draft, draw_price(draft));
    memcpy(draft->at, channel->text, sizeof channel->text);
    draft->at += channel->length;
    put(draft, ",\"dateTime\":\"");
    put_time(draft, draft->time_ms);
    put(draft, "\"");
    put_extra(draft, BID_BYTES - 4 * sizeof(int64_t));
}

static void write_channel(Draft *draft, int64_t index)
{
    int64_t hot = COUNT_OF(hot_channels);
    put(draft, ",\"channel\":\"");
    put(draft, index < hot ? hot_channels[index] : "channel-");
    if (index >= hot)
        put_number(draft, index - hot);
    put(draft, "\",\"url\":\"https://www.nexmark.com/");
    for (int folder = 0; folder < 3; folder++) {
        char *word = draft->at;
        for (put_word(draft, 5); word < draft->at; word++)
            *word = *word == ' ' ? '_' : *word;
        put(draft, "/");
    }
    put(draft, "item.htm?query=1");
    if (index >= hot && below(draft, 10) > 0) {
        put(draft, "&channel_id=");
        put_number(draft, below(draft, INT32_MAX));
    }
    put(draft, "\"");
}

static void fill_pools(Model *model, Draft *draft)
{
    for (size_t i = 0; i < QUADS; i++)
        snprintf(model->quads + i * 4, 5, "%04zu", i);
    for (size_t i = 0; i < POOL; i++)
        model->letters[i] = below(draft, 13) ? (char)('a' + below(draft, 26)) : ' ';
    /* The official filler runs both ways from 'a', six letters at a time. That takes in the backslash. */
    int direction = 1;
    for (size_t i = 0, at = 0; i < POOL; i++) {
        direction = i % 6 ? direction : below(draft, 2) ? 1 : -1;
        char letter = (char)('a' + direction * below(draft, 26));
        model->filler_starts[i] = (uint16_t)at;
        model->filler[at++] = letter;
        if (letter == '\\')
            model->filler[at++] = letter;
    }
}

Model *assay_model_new(const ModelSpec *workload)
{
    Model *model = assay_alloc(1, sizeof *model);
    model->workload = *workload;
    model->cycle = workload->mix[PERSON] + workload->mix[AUCTION] + workload->mix[BID];
    Draft draft = {.model = model, .random = assay_random_for(workload->seed, UINT64_MAX)};
    fill_pools(model, &draft);
    for (size_t i = 0; i < COUNT_OF(model->channels); i++) {
        Channel *channel = &model->channels[i];
        draft.at = model->line;
        write_channel(&draft, (int64_t)i);
        channel->length = (uint8_t)(draft.at - model->line);
        memcpy(channel->text, model->line, channel->length);
    }
    return model;
}

void assay_model_free(Model *model)
{
    free(model);
}

int64_t assay_model_time(const Model *model, int64_t number)
{
    return FIRST_EVENT_MS + number * 1000 / model->workload.rate;
}

int64_t assay_model_delay(const Model *model, int64_t number)
{
    /* Apart from the event's own sequence, so that the disorder changes the order and nothing else. */
    Random random = assay_random_for(~model->workload.seed, number);
    if (assay_random_below(&random, DELAYED_ONE_IN) > 0)
        return 0;
    return assay_random_below(&random, model->workload.disorder_ms + 1);
}

void assay_model_event(Model *model, int64_t number, Event *event)
{
    static void (*const writers[STREAM_COUNT])(Draft *) = {write_person, write_auction, write_bid};
    const int64_t *mix = model->workload.mix;
    Draft draft = {model,
                   assay_random_for(model->workload.seed, number),
                   model->line,
                   assay_model_time(model, number),
                   {0}};
    /* Each round of the mix has its people first, then its auctions, then its bids. */
    int64_t round = number / model->cycle, place = number % model->cycle;
    Stream stream = PERSON;
    for (; stream < BID && place >= mix[stream]; stream++) {
        draft.newest[stream] = (round + 1) * mix[stream] - 1;
        place -= mix[stream];
    }
    draft.newest[stream] = round * mix[stream] + place;
    writers[stream](&draft);
    *draft.at = '\0';
    *event = (Event){stream, draft.time_ms, model->line, draft.at - model->line};
}
