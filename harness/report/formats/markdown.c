/* Markdown with GitHub's tables. It has every table of the page, and no charts. */
#include "harness/report/formats/formats.h"

#include <ctype.h>
#include <string.h>

static void write_text(const char *text, FILE *out)
{
    for (const char *at = text; *at; at++) {
        bool within_word = at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("<>&", *at))
            assay_write_escaped((char[]){*at, '\0'}, out);
        else if (strchr("\\`*[]|#~$", *at) || (*at == '_' && !within_word) || (*at == '=' && at == text))
            fprintf(out, "\\%c", *at);
        else
            fputc((unsigned char)*at < ' ' ? ' ' : *at, out);
    }
}

static void write_row(const Table *table, unsigned long long filled, char *const *cells, FILE *out)
{
    for (size_t column = 0; column < table->columns; column++) {
        if (!(filled >> column & 1))
            continue;
        if (cells) {
            fputs("| ", out);
            write_text(cells[column], out);
            fputc(' ', out);
        } else {
            fputs(table->right_aligned >> column & 1 ? "|--:" : "|---", out);
        }
    }
    fputs("|\n", out);
}

static void write_table(const Table *table, FILE *out)
{
    unsigned long long filled = assay_document_filled_columns(table);
    write_row(table, filled, table->cells.items, out);
    write_row(table, filled, NULL, out);
    for (size_t i = table->columns; i < table->cells.count; i += table->columns)
        write_row(table, filled, table->cells.items + i, out);
}

/* The last two cells of each row, as a term and its meaning. */
static void write_list(const Table *table, const char *separator, FILE *out)
{
    for (size_t end = 2 * table->columns; end <= table->cells.count; end += table->columns) {
        fputs("- **", out);
        write_text(table->cells.items[end - 2], out);
        fprintf(out, "**%s", separator);
        write_text(table->cells.items[end - 1], out);
        fputc('\n', out);
    }
}

static void write_code(const char *text, FILE *out)
{
    if (!strpbrk(text, "<`")) {
        fprintf(out, "```sh\n%s\n```\n", text);
        return;
    }
    fputs("<pre>", out);
    assay_write_escaped(text, out);
    fputs("</pre>\n", out);
}

void assay_write_markdown(const Document *document, FILE *out)
{
    fputs("# ", out);
    write_text(document->title, out);
    fputc('\n', out);
    for (const Block *block = document->blocks; block < document->blocks + document->count; block++) {
        if (block->kind == BLOCK_CHART)
            continue;
        fputc('\n', out);
        if (block->kind == BLOCK_CODE) {
            write_code(block->text, out);
        } else if (block->text) {
            fputs(block->kind == BLOCK_SECTION ? "## " : block->kind == BLOCK_HEADING ? "### " : "", out);
            write_text(block->text, out);
            fputc('\n', out);
        } else if (block->kind == BLOCK_TILES || block->kind == BLOCK_FACTS) {
            write_list(&block->table, block->kind == BLOCK_FACTS ? ": " : " ", out);
        } else {
            write_table(&block->table, out);
        }
    }
}
