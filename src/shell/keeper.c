/*
 * Runs one program for the simulator, barred from real ports, and clears up after it.
 *
 *   keeper service PROGRAM ARG...
 *       Prints the name of a new directory. After one byte on standard input, runs the program
 *       there, with its standard error in the file "errors". When the other end of standard input
 *       closes, which even SIGKILL of its owner does, kills the program and removes the directory.
 *
 *   keeper tool PARENT PROGRAM ARG...
 *       Runs the program until it or the process PARENT ends, and passes on its status.
 */
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, OPEN_DIRECTORIES = 16, PARENT_GONE = SIGUSR1 };

/*
 * The loader only warns of a preload that it cannot use, and the twin of a cluster has that
 * cluster's GUIDs, so neither keeps a subnet manager off a real port. This does: a MAD needs an
 * agent, an agent needs an RDMA ioctl, and the kernel now refuses those. libumad2sim makes none.
 */
static bool forbid_real_ports(void)
{
    enum { LOW_WORD = BYTE_ORDER == BIG_ENDIAN ? 4 : 0 };
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1]) + LOW_WORD),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, _IOC_TYPEMASK << _IOC_TYPESHIFT),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, RDMA_IOCTL_MAGIC << _IOC_TYPESHIFT, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {sizeof filter / sizeof filter[0], filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void enter_new_directory(char path[PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    char name[PATH_MAX];
    if (parent == NULL || *parent == '\0')
        parent = P_tmpdir;
    snprintf(name, sizeof name, "%s/ibis-sim.XXXXXX", parent);
    if (mkdtemp(name) == NULL || realpath(name, path) == NULL || chdir(path) != 0)
        err(CANNOT_RUN, "cannot make a directory in %s (TMPDIR)", parent);
}

static pid_t spawn(char **command, const char *error_file)
{
    const pid_t keeper = getpid();
    const pid_t child = fork();
    if (child != 0)
        return child;

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != keeper)
        _exit(CANNOT_RUN);
    if (error_file != NULL && freopen(error_file, "a", stderr) == NULL)
        _exit(CANNOT_RUN);
    if (!forbid_real_ports())
        err(CANNOT_RUN, "cannot bar the simulator's programs from real ports (seccomp)");
    execvp(command[0], command);
    err(CANNOT_RUN, "%s", command[0]);
}

static int keep_service(char **command, const sigset_t *signals)
{
    /* Out of reach of the terminal's Ctrl-C, and of a kill of the owner's process group. */
    setsid();
    struct pollfd ends[] = {{signalfd(-1, signals, SFD_CLOEXEC), POLLIN, 0}, {STDIN_FILENO, 0, 0}};
    char directory[PATH_MAX];
    char go = 0;
    pid_t child = -1;
    enter_new_directory(directory);
    if (dprintf(STDOUT_FILENO, "%s\n", directory) > 0 && read(STDIN_FILENO, &go, 1) == 1)
        child = spawn(command, "errors");
    if (child > 0) {
        /* So that the owner reads end of file when the program dies. */
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        while (poll(ends, 2, -1) < 0 && errno == EINTR)
            continue;
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    remove_tree(directory);
    return EXIT_SUCCESS;
}

static int await_tool(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t received;
        const int number = sigwaitinfo(signals, &received);
        /* A terminal signals the program by itself. */
        if (number > 0 && number != SIGCHLD && received.si_code != SI_KERNEL)
            kill(child, number == PARENT_GONE ? SIGKILL : number);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int keep_tool(pid_t parent, char **command, const sigset_t *signals)
{
    if (prctl(PR_SET_PDEATHSIG, PARENT_GONE) != 0 || getppid() != parent)
        return CANNOT_RUN;

    /* libumad2sim makes ./sys-PID, and leaves it there after a signal. */
    char leftover[PATH_MAX] = "";
    if (access(".", W_OK) != 0)
        enter_new_directory(leftover);
    const pid_t child = spawn(command, NULL);
    if (child < 0)
        warn("%s", command[0]);
    const int status = child < 0 ? CANNOT_RUN : await_tool(child, signals);
    if (leftover[0] == '\0')
        snprintf(leftover, sizeof leftover, "sys-%d", child);
    remove_tree(leftover);
    return status;
}

int main(int argc, char **argv)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, PARENT_GONE};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof endings / sizeof endings[0]; i++)
        sigaddset(&signals, endings[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);

    if (argc > 2 && strcmp(argv[1], "service") == 0)
        return keep_service(argv + 2, &signals);
    if (argc > 3 && strcmp(argv[1], "tool") == 0) {
        sigaddset(&signals, SIGCHLD);
        sigprocmask(SIG_BLOCK, &signals, NULL);
        return keep_tool((pid_t)strtol(argv[2], NULL, 10), argv + 3, &signals);
    }
    errx(CANNOT_RUN, "this program is for `ibis sim` alone");
}
