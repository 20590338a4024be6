/* Plain text for a terminal, without charts. */
#include "harness/report/formats/formats.h"

/* The last two cells of each row. */
static void write_pairs(const Table *table, const char *separator, FILE *out)
{
    for (size_t end = 2 * table->columns; end <= table->cells.count; end += table->columns)
        fprintf(out, "%s%s%s\n", table->cells.items[end - 2], separator, table->cells.items[end - 1]);
}

void assay_write_text(const Document *document, FILE *out)
{
    for (const Block *block = document->blocks; block < document->blocks + document->count; block++) {
        if (block->kind == BLOCK_CHART || block->kind == BLOCK_HEADING)
            continue;
        fputc('\n', out);
        if (block->text)
            fprintf(out, "%s\n", block->text);
        else if (block->kind == BLOCK_TILES)
            write_pairs(&block->table, " ", out);
        else
            assay_table_print(&block->table, out);
    }
}
