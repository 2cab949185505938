#include "mad/spelling.h"

#include <string.h>
#include <sys/param.h>

static bool same_letter(const char *a, const char *b)
{
    return *a != '\0' && strncasecmp(a, b, 1) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes `limit` deep. */
unsigned ibis_slips(const char *typed, const char *name, unsigned limit)
{
    for (; same_letter(typed, name); typed++)
        name++;
    if (*typed == '\0' || *name == '\0')
        return (unsigned)MIN(strnlen(typed, limit + 1) + strnlen(name, limit + 1), limit + 1);
    if (limit == 0)
        return 1;
    const bool swapped = same_letter(typed, name + 1) && same_letter(name, typed + 1);
    /* How far each kind of slip moves on in the two words. */
    static const uint8_t steps[][2] = {{1, 1}, {1, 0}, {0, 1}, {2, 2}};
    unsigned least = limit;
    for (size_t i = 0; i < (swapped ? 4 : 3) && least > 0; i++)
        least = ibis_slips(typed + steps[i][0], name + steps[i][1], least - 1);
    return least + 1;
}

void ibis_offer_name(struct ibis_error *error, const char *typed, const char *name,
                     unsigned *offered)
{
    enum { SHORTEST = 3, LONG = 7, MOST = 5 };
    const size_t length = strlen(typed);
    const unsigned limit = length < LONG ? 1 : 2;
    if (*offered < MOST && length >= SHORTEST &&
        (strcasestr(name, typed) != NULL || ibis_slips(typed, name, limit) <= limit))
        ibis_fail_more(error, "%s%s", (*offered)++ == 0 ? "; try " : " or ", name);
}
