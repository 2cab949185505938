/* Text that grows in memory. A dump writes hundreds of values for each MAD, too many for stdio. */
#ifndef IBIS_FORMATS_DUMP_PAGE_H
#define IBIS_FORMATS_DUMP_PAGE_H

#include <ibis/error.h>

enum { IBIS_MAX_PAGE = 256 << 20 };

/* All zero is empty. Once `failed`, for lack of memory or at its limit, it takes no more. */
struct ibis_page {
    char *bytes;
    size_t length, room;
    bool failed;
};

void ibis_page_add(struct ibis_page *page, const void *bytes, size_t size);
void ibis_page_put(struct ibis_page *page, const char *text);
void ibis_page_format(struct ibis_page *page, const char *format, ...) IBIS_PRINTF(2);
void ibis_page_decimal(struct ibis_page *page, uint64_t value);
/* 0x and at least that many digits, up to 16. */
void ibis_page_hex(struct ibis_page *page, uint64_t value, uint32_t digits);
void ibis_page_bytes(struct ibis_page *page, const uint8_t *bytes, size_t size);
/* Up to a NUL. A byte that is not UTF-8 is read as Latin-1. */
void ibis_page_text(struct ibis_page *page, const uint8_t *bytes, size_t size);
void ibis_page_pad(struct ibis_page *page, size_t length);
/* Ends the line, without the spaces at its end. */
void ibis_page_end_line(struct ibis_page *page);

/* These rewrite what has been added since the page had the length `start`. */
void ibis_page_enclose(struct ibis_page *page, size_t start, char opening, char closing);
void ibis_page_make_harmless(struct ibis_page *page, size_t start);
void ibis_page_quote_json(struct ibis_page *page, size_t start);
void ibis_page_quote_tcl(struct ibis_page *page, size_t start);

#endif
