/* An MPI program that does what its first argument says, until it is killed:
 *
 *   uneven FILE   rank 0 works three times as long as the others, who wait. Each rank keeps in
 *                 FILE.RANK its percent of CPU time in MPI and at the OpenMP barrier.
 *   even FILE     the same, but all work alike
 *   deadlock      rank 0 is in MPI_Recv, and the others in MPI_Barrier
 *   fifo FILE     the last rank reads FILE, and the others wait for it
 *   write FILE    likewise, but it keeps writing
 *   poll          likewise, but it sleeps briefly, again and again
 *   compute       likewise, but it computes
 *   pingpong      ranks 0 and 1 pass a message to and fro */
#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SEEN __attribute__((noinline, optimize("no-optimize-sibling-calls")))

static int rank, size;

static double cpu_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static SEEN double compute(double seconds)
{
    const double start = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    while (cpu_seconds(CLOCK_THREAD_CPUTIME_ID) < start + seconds)
        for (volatile int i = 0; i < 200000; i++)
            continue;
    return cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

static SEEN double exchange(void)
{
    const double start = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    int sum;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void save_shares(const char *stem, double mpi, double openmp)
{
    char path[4096], draft[4096];
    snprintf(path, sizeof path, "%s.%d", stem, rank);
    snprintf(draft, sizeof draft, "%s-draft.%d", stem, rank);
    FILE *file = fopen(draft, "w");
    fprintf(file, "%.1f %.1f\n", mpi, openmp);
    fclose(file);
    rename(draft, path);
}

static SEEN void solve(double seconds, const char *stem)
{
    for (;;) {
        const double start = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID);
        double own = 0, mpi = 0;
        for (int step = 0; step < 20; step++) {
#pragma omp parallel reduction(+ : own)
            own += compute(omp_get_thread_num() ? seconds / 2 : seconds);
            mpi += exchange();
        }
        const double all = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - start;
        save_shares(stem, 100 * mpi / all, 100 * (all - mpi - own) / all);
    }
}

static SEEN void read_input(const char *path)
{
    char secret[64] = "a secret on the stack";
    printf("%zd\n", read(open(path, O_RDWR), secret, sizeof secret));
}

static SEEN void write_output(const char *path)
{
    static char block[1 << 20];
    for (const int fd = open(path, O_WRONLY | O_CREAT, 0600);;)
        if (pwrite(fd, block, sizeof block, 0) < 0)
            abort();
}

static SEEN void receive(int from)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static SEEN void play(void)
{
    for (int turn = rank;; turn++) {
        if (turn % 2)
            receive(1 - rank);
        else
            MPI_Send(&turn, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("started %d\n", rank);
    fflush(stdout);
    const char *mode = argv[1];
    if (strstr(mode, "even"))
        solve(rank && strcmp(mode, "uneven") == 0 ? 0.007 : 0.021, argv[2]);
    if (strcmp(mode, "pingpong") == 0)
        play();
    if (strcmp(mode, "deadlock") == 0 && rank == 0)
        receive(1);
    if (rank == size - 1 && strcmp(mode, "fifo") == 0)
        read_input(argv[2]);
    if (rank == size - 1 && strcmp(mode, "write") == 0)
        write_output(argv[2]);
    if (rank == size - 1 && strcmp(mode, "compute") == 0)
        compute(1e9);
    while (rank == size - 1 && strcmp(mode, "poll") == 0)
        sleep(2);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
