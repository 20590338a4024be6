/* Reads a template's directives. */
#include "harness/spatial/query/template.h"

#include "harness/core/sql_tokens.h"

#include <string.h>
#include <xxhash.h>

static bool read_param(void *template, char *words, Error *error)
{
    if (words[assay_sql_name_length(words) + strspn(words + assay_sql_name_length(words), " \t")] == '=' &&
        assay_assignment_read(words, ((Template *)template)->defaults, error))
        return true;
    return assay_fail(error, "expected \"@param NAME = VALUE\"");
}

static bool read_scale(void *context, char *words, Error *error)
{
    Template *template = context;
    return assay_scale_read(words, &template->rules, template->scales, error);
}

static bool read_requires(void *template, char *name, Error *error)
{
    for (Extension extension = 0; extension < EXTENSIONS; extension++) {
        if (strcmp(name, assay_extension_name(extension)) == 0) {
            ((Template *)template)->needs[extension] = true;
            return true;
        }
    }
    if (strcmp(name, "community") != 0)
        return assay_fail(error, "@requires takes postgis, timescaledb, community or pg_ecef, not \"%s\"",
                          name);
    return ((Template *)template)->needs_community = true;
}

static bool read_uses(void *template, char *name, Error *error)
{
    return assay_companions_add(&((Template *)template)->companions, name, error);
}

static bool read_pairs(void *template, char *words, Error *error)
{
    ((Template *)template)->compares_pairs = true;
    return !*words || assay_fail(error, "@pairs takes nothing after it");
}

bool assay_template_parse(Template *template, const QueryFile *file, Error *error)
{
    static const Directive directives[] = {{"param", read_param},       {"scale", read_scale},
                                           {"requires", read_requires}, {"uses", read_uses},
                                           {"pairs", read_pairs},       {0}};
    *template =
        (Template){file->name, file->path, file->text, assay_json_lasting(), .scales = assay_json_lasting()};
    return assay_directives_read(file, directives, template, error);
}

char *assay_template_digest(const Template *template)
{
    uint64_t digest = 0;
    for (Token token = assay_sql_token(template->sql); token.length; token = assay_sql_token_after(token))
        digest = XXH64(token.start, token.length, digest);
    return assay_format("%016llx", (unsigned long long)digest);
}
