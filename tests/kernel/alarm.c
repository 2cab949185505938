/* Preloaded, it interrupts the program with a harmless signal every 20 ms. */
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static void ignore(int number)
{
    (void)number;
}

__attribute__((constructor)) static void start(void)
{
    const struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_RESTART};
    const struct itimerval timer = {{.tv_usec = 20000}, {.tv_usec = 20000}};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &timer, NULL);
}
