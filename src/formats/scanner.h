/* Reads text by lines and words, whatever its spacing, line ends and letter case. */
#ifndef IBIS_FORMATS_SCANNER_H
#define IBIS_FORMATS_SCANNER_H

#include "fabric/fabric.h"

/* What is left of a line. Each ibis_scan_* skips spaces, and moves on only if it succeeds. */
struct ibis_scanner {
    const char *at, *end;
};

struct ibis_lines {
    struct ibis_scanner rest;
    const char *start; /* of the latest line, with its margin */
    uint32_t number;
    unsigned margin; /* words to pass over at the start of each line */
    bool unfinished; /* the latest line has no line end */
};

bool ibis_next_line(struct ibis_lines *lines, struct ibis_scanner *line);
/* Fills in "line N: ..." and returns false. */
bool ibis_fail_at(struct ibis_error *error, uint32_t line, const char *format, ...) IBIS_PRINTF(3);

bool ibis_scan_end(struct ibis_scanner *scanner);
/* Anything up to the next space. */
bool ibis_scan_word(struct ibis_scanner *scanner);
/* A space in `text` stands for any spacing, or none. */
bool ibis_scan_text(struct ibis_scanner *scanner, const char *text);
bool ibis_scan_decimal(struct ibis_scanner *scanner, uint64_t max, uint64_t *value);
/* Up to 16 digits, with or without 0x. */
bool ibis_scan_hex(struct ibis_scanner *scanner, uint64_t *value);
/* The longest name that matches. */
bool ibis_scan_term(struct ibis_scanner *scanner, const struct ibis_term *terms, uint16_t *code);
/* From a quote to the line's last one, since names may hold quotes. */
bool ibis_scan_quoted(struct ibis_scanner *scanner, char quote, struct ibis_scanner *inside);
/* "4xQDR" or "4x QDR". Question marks give 0. */
bool ibis_scan_rate(struct ibis_scanner *scanner, uint16_t *width, uint16_t *speed);

/* The whole of what ibis_node_id writes. */
bool ibis_scan_node_id(const char *text, uint64_t *guid, uint32_t *instance);

#endif
