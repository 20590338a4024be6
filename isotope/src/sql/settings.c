/* Checks each of a script's settings, and applies those that mean something here. */
#include "sql/settings.h"

#include "common/suggest.h"
#include "sql/grammar.h"
#include "value/timestamp.h"

#define MEMBER(name) offsetof(ScriptSettings, name)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

enum {
    MODE_STREAMING,
    MODE_BATCH
};

static const OptionSpec specs[] = {
    {"execution.checkpointing.interval", OPTION_DURATION, .offset = MEMBER(checkpoint_ms)},
    {"execution.runtime-mode", OPTION_CHOICE, MEMBER(mode), CHOICES("streaming", "batch")},
    {"parallelism.default", OPTION_COUNT, .offset = MEMBER(parallelism)},
    {"pipeline.name", OPTION_TEXT, .offset = MEMBER(name)},
    {"table.dml-sync", OPTION_FLAG, .offset = MEMBER(waits)},
    {"table.exec.legacy-cast-behaviour", OPTION_CHOICE, MEMBER(legacy_casts), CHOICES("disabled")},
    {"table.exec.sink.type-length-enforcer", OPTION_CHOICE, MEMBER(lengths), CHOICES("ignore", "trim_pad")},
    {"table.exec.state.ttl", OPTION_DURATION, .offset = MEMBER(state_ttl)},
    {"table.local-time-zone", OPTION_TEXT, .offset = MEMBER(zone)},
    {"table.sql-dialect", OPTION_CHOICE, MEMBER(dialect), CHOICES("default")},
    {0},
};

/* What reads these asks the session. */
static const char *const read_elsewhere[] = {
    "pipeline.auto-watermark-interval", "table.exec.sink.not-null-enforcer", "table.exec.source.idle-timeout",
    "table.exec.source.cdc-events-duplicate"};

/* These would change an answer. */
static const char *const refused[] = {
    "execution.savepoint.path", "execution.state-recovery.path",       "table.column-expansion-strategy",
    "table.exec.emit.",         "table.legacy-nested-row-nullability", "table.builtin-"};

/* These tune Flink's cluster, planner or client. One that ends in a dot or a dash stands for many. */
static const char *const idle[] = {"akka.",
                                   "blob.",
                                   "classloader.",
                                   "cluster.",
                                   "containerized.",
                                   "env.",
                                   "execution.attached",
                                   "execution.batch.",
                                   "execution.batch-",
                                   "execution.buffer-timeout",
                                   "execution.buffer-timeout.",
                                   "execution.checkpointing.",
                                   "execution.savepoint.",
                                   "execution.sorted-inputs.",
                                   "execution.state-recovery.",
                                   "execution.target",
                                   "heartbeat.",
                                   "high-availability.",
                                   "io.",
                                   "jobmanager.",
                                   "kubernetes.",
                                   "metrics.",
                                   "pekko.",
                                   "pipeline.auto-generate-uids",
                                   "pipeline.classpaths",
                                   "pipeline.generic-types",
                                   "pipeline.jars",
                                   "pipeline.max-parallelism",
                                   "pipeline.object-reuse",
                                   "pipeline.operator-chaining",
                                   "pipeline.operator-chaining.",
                                   "pipeline.vertex-",
                                   "pipeline.watermark-alignment.",
                                   "rest.",
                                   "restart-strategy",
                                   "restart-strategy.",
                                   "security.",
                                   "sql-client.",
                                   "sql-gateway.",
                                   "state.",
                                   "table.display.",
                                   "table.dynamic-table-options.enabled",
                                   "table.exec.async-",
                                   "table.exec.deduplicate.",
                                   "table.exec.disabled-operators",
                                   "table.exec.interval-join.",
                                   "table.exec.local-hash-agg.",
                                   "table.exec.mini-batch.",
                                   "table.exec.operator-fusion-",
                                   "table.exec.rank.",
                                   "table.exec.resource.",
                                   "table.exec.simplify-operator-name-enabled",
                                   "table.exec.sink.keyed-shuffle",
                                   "table.exec.sink.rowtime-inserter",
                                   "table.exec.sink.upsert-materialize",
                                   "table.exec.sink.upsert-materialize-",
                                   "table.exec.sort.",
                                   "table.exec.spill-",

                                   "table.exec.uid.",
                                   "table.exec.window-agg.",
                                   "table.generated-code.",
                                   "table.optimizer.",
                                   "table.plan.",
                                   "table.resources.",
                                   "table.rtas-ctas.",
                                   "taskmanager.",
                                   "web.",
                                   "yarn."};

static bool is_listed(const char *const *keys, size_t count, Suggestion *suggestion)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(keys[i]);
        bool is_prefix = strchr(".-", keys[i][length - 1]);

        if (strncmp(suggestion->typed, keys[i], length + !is_prefix) == 0)
            return true;
        if (!is_prefix)
            common_suggest_offer(suggestion, keys[i]);
    }
    return false;
}

static void check_key(const Token *token, const char *key)
{
    Suggestion suggestion = {.typed = key};

    for (const OptionSpec *spec = specs; spec->key; spec++)
        if (is_listed(&spec->key, 1, &suggestion))
            return;
    if (is_listed(read_elsewhere, ISO_LENGTH(read_elsewhere), &suggestion))
        return;
    if (is_listed(refused, ISO_LENGTH(refused), &suggestion))
        iso_token_fail(token, "the setting '%s' is not supported", key);
    if (!is_listed(idle, ISO_LENGTH(idle), &suggestion))
        iso_token_fail(token, "unknown setting '%s'%s", key,
                       suggestion.best ? iso_format("; did you mean '%s'?", suggestion.best) : "");
    iso_session_warn("%s: the setting '%s' has no effect", iso_token_place(token), key);
}

/* In quotes; or, as Flink's client also takes it, without them up to the next `end`. */
static const char *parse_word(Parser *parser, const char *end, const char *what)
{
    Buffer word = {0};

    if (parser->token->kind == TOKEN_STRING)
        return iso_parser_text(parser, what);
    for (const Token *first = parser->token, *token = first;
         token->kind != TOKEN_END && !iso_parser_sees(token, ";") && !iso_parser_sees(token, end);
         token = ++parser->token) {
        bool spaced = token > first && token->position > token[-1].position + (int)strlen(token[-1].text);

        iso_buffer_printf(&word, "%s%s", spaced ? " " : "", token->text);
    }
    if (!word.bytes)
        iso_parser_fail(parser, what);
    return word.bytes;
}

static void apply(const Token *token, Session *session, ScriptSettings *settings)
{
    OptionList given = {0};

    for (const OptionSpec *spec = specs; spec->key; spec++)
        if (iso_session_setting(spec->key))
            ISO_APPEND(given,
                       (TableOption){spec->key, iso_session_setting(spec->key), iso_token_place(token)});
    *settings = (ScriptSettings){.zone = "UTC"};
    iso_options_read(iso_options_open(given), "", specs, settings);
    session->batch = settings->mode == MODE_BATCH;
    session->state_ttl = session->batch || settings->state_ttl > TIMESTAMP_MAX ? 0 : settings->state_ttl;
    iso_token_point(token);
    if (strcmp(settings->zone, session->zone_name) != 0)
        iso_session_set_zone(session, settings->zone);
}

bool iso_settings_statement(Parser *parser, Session *session, ScriptSettings *settings)
{
    const size_t most_settings = 1000;
    bool resets = iso_parser_accept(parser, "RESET");

    if (!resets && !iso_parser_accept(parser, "SET"))
        return false;

    const Token *token = parser->token;
    if (session->settings.count > most_settings)
        iso_token_fail(token, "the script has more than %zu settings", most_settings);
    if (resets && (token->kind == TOKEN_END || iso_parser_sees(token, ";"))) {
        for (size_t i = session->settings.count; i-- > 0;) {
            Setting cleared = {.key = session->settings.items[i].key};

            if (iso_session_setting(cleared.key))
                ISO_APPEND(session->settings, cleared);
        }
    } else {
        Setting setting = {.key = parse_word(parser, "=", "a setting's name")};

        check_key(token, setting.key);
        if (!resets) {
            iso_parser_expect(parser, "=");
            setting.value = parse_word(parser, ";", "the setting's value");
        }
        ISO_APPEND(session->settings, setting);
    }
    apply(token, session, settings);
    return true;
}
