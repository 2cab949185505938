/*
 * measure OUTPUT [NAME=VALUE]... PROGRAM [ARG]...
 * Runs the program with its standard output in a file. Prints its exit status, elapsed and
 * processor seconds, and peak memory in kilobytes.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
    int first = 2;
    for (; first < argc && strchr(argv[first], '=') != NULL; first++)
        putenv(argv[first]);
    if (first >= argc) {
        fputs("usage: measure OUTPUT [NAME=VALUE]... PROGRAM [ARG]...\n", stderr);
        return 2;
    }
    const int output = open(argv[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const double begin = now();
    const pid_t child = output >= 0 ? fork() : -1;
    if (child == 0) {
        dup2(output, STDOUT_FILENO);
        execvp(argv[first], argv + first);
        perror(argv[first]);
        _exit(127);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
        perror("measure");
        return 1;
    }
    printf("status %d seconds %f cpu %f memory %ld\n",
           WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), now() - begin,
           seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
    return 0;
}
