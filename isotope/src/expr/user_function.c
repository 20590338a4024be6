/* Finds, loads and calls a user's function. A script names a library, but never a folder, so it can load only
 * what has been installed for that. */
#include "expr/user_function.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "expr/draft.h"
#include "expr/session.h"
#include "isotope_function.h"
#include "value/escape.h"

#define MOST_ARGUMENTS 64

typedef struct {
    IsoCall base;
    Arena *arena;
} Caller;

static char *allocate(IsoCall *caller, size_t length)
{
    return iso_arena_alloc(((Caller *)caller)->arena, length);
}

static IsoValue to_user(Type type, Cell cell, bool is_null)
{
    if (iso_type_has_text(type))
        return (IsoValue){is_null, .bytes = cell.text.bytes, .length = cell.text.length};
    return iso_type_is_real(type) ? (IsoValue){is_null, .real = cell.real}
                                  : (IsoValue){is_null, .integer = cell.integer};
}

static bool compute(const Call *call, const Cell *args, Cell *result)
{
    const IsoFunction *function = call->expr->data;
    Type type = call->expr->type;
    IsoValue arguments[MOST_ARGUMENTS], value = {0};
    Caller caller = {{allocate}, call->arena};

    for (int i = 0; i < call->expr->arg_count; i++)
        arguments[i] = to_user(iso_call_type(call, i), args[i], iso_call_is_null(call, i));

    const char *problem = function->compute(&caller.base, arguments, &value);
    Text text = {value.bytes, value.length};
    if (!problem && !value.is_null && type.kind == TYPE_STRING && iso_utf8_valid_prefix(text) < text.length)
        problem = "its result is not UTF-8 text";
    if (problem)
        return iso_call_fail(call, call->row, "%s failed: %s", call->expr->name, problem);
    if (value.is_null)
        return false;
    if (iso_type_has_text(type))
        return iso_call_return_text(call, iso_text_copy(call->arena, text), result);
    if (iso_type_is_real(type))
        result->real = type.kind == TYPE_FLOAT ? (float)value.real : value.real;
    else
        result->integer =
            type.kind == TYPE_BOOLEAN ? value.integer != 0 : iso_integer_wrap(type.kind, value.integer);
    return true;
}

/* $ISOTOPE_FUNCTIONS, and then the folder beside the program, with colons between them. */
static const char *list_folders(void)
{
    const char *chosen = secure_getenv("ISOTOPE_FUNCTIONS");
    char program[PATH_MAX] = "";
    const char *name =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;

    return iso_format("%s%s%.*s/../lib/isotope/functions", chosen ? chosen : "", chosen && *chosen ? ":" : "",
                      name ? (int)(name - program) : 0, program);
}

static const char *find_library(const UserFunction *user)
{
    const char *folders = list_folders();

    for (const char *at = folders; *(at += strspn(at, ":")); at += strcspn(at, ":")) {
        const char *path = iso_format("%.*s/%s.so", (int)strcspn(at, ":"), at, user->identifier);

        if (access(path, F_OK) == 0)
            return path;
    }
    iso_raise(
        ISO_ERROR_PLAN,
        "the function %s needs the C library %s.so, since Isotope runs no Java or Python; name its folder in "
        "ISOTOPE_FUNCTIONS",
        user->function.name, user->identifier);
}

static void unload(void *library)
{
    dlclose(library);
}

static const IsoFunction *load(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    if (!library)
        iso_raise(ISO_ERROR_PLAN, "cannot load a function: %s", dlerror());
    iso_heap_defer(unload, library);

    const IsoFunction *function = dlsym(library, "isotope_function");
    if (!function || function->version != ISO_FUNCTION_VERSION || !function->arguments || !function->result ||
        !function->compute)
        iso_raise(ISO_ERROR_PLAN, "%s does not define a whole isotope_function of version %d", path,
                  ISO_FUNCTION_VERSION);
    return function;
}

/* The result's type, and then the arguments'. */
static const TypeChildren *read_types(const char *path, const IsoFunction *function)
{
    Buffer row = {0};
    int count = 0, depth = 0;

    iso_buffer_printf(&row, "ROW<r %s", function->result);
    for (const char *at = function->arguments; *at; at++) {
        if (at == function->arguments || (*at == ',' && depth == 0))
            iso_buffer_printf(&row, ", a%d ", count++);
        if (*at != ',' || depth > 0)
            iso_buffer_printf(&row, "%c", *at);
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
    }

    const char *outer = iso_error_place(path);
    const TypeChildren *types = iso_parse_type(iso_format("%s>", row.bytes)).children;
    if (count > MOST_ARGUMENTS)
        iso_raise(ISO_ERROR_PLAN, "a function has at most %d arguments", MOST_ARGUMENTS);
    for (int i = 0; i < types->count; i++)
        if (iso_type_is_nested(types->items[i].type) || iso_type_form(types->items[i].type) == CELL_DECIMAL)
            iso_raise(ISO_ERROR_PLAN, "a function in C cannot take or give %s",
                      iso_type_name(types->items[i].type));
    iso_error_place(outer);
    return types;
}

static Expr *bind(Expr *call)
{
    const UserFunction *user = iso_user_function_find(call->name);
    const char *path = find_library(user);
    const IsoFunction *function = load(path);
    const TypeChildren *types = read_types(path, function);

    for (int i = 0; i < call->arg_count || i < types->count - 1; i++) {
        Expr *value = call->arg_count == types->count - 1
                          ? iso_expr_assign(call->args[i], types->items[1 + i].type)
                          : NULL;

        if (!value)
            iso_raise(ISO_ERROR_PLAN, "%s takes (%s)", call->name, function->arguments);
        call->args[i] = value;
    }
    call->type = types->items[0].type;
    call->data = function;
    call->sees_nulls = function->sees_nulls;
    call->detail = iso_digest_text(call->detail, user->identifier);
    return call;
}

const UserFunction *iso_user_function_find(const char *name)
{
    const UserFunction *user = iso_session()->functions;

    while (user && strcmp(user->function.name, name) != 0)
        user = user->earlier;
    return user && user->identifier ? user : NULL;
}

const UserFunction *iso_user_function_new(const char *name, const char *identifier)
{
    UserFunction *user = ISO_NEW(UserFunction);

    if (identifier && (!*identifier || *identifier == '.' || strchr(identifier, '/')))
        iso_raise(ISO_ERROR_PLAN,
                  "a function is known by a name such as 'com.example.Parse', and not by a path");
    *user =
        (UserFunction){{name, "|?+", .scalar = compute, .bind = bind}, identifier, iso_session()->functions};
    return user;
}
