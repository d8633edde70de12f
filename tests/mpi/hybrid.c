/* An MPI+OpenMP program that keeps all its threads busy until it is killed.
 * With an argument, it forks so many busy workers instead. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void spin(pid_t parent)
{
    while (getppid() == parent)
        for (volatile int i = 0; i < 1000000; i++)
            continue;
}

int main(int argc, char **argv)
{
    int provided;
    const pid_t parent = getppid(), self = getpid();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Barrier(MPI_COMM_WORLD);
    const long workers = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long i = 0; i < workers; i++) {
        if (fork() == 0) {
            spin(self);
            _exit(0);
        }
    }
    puts("started");
    fflush(stdout);
    if (workers)
        pause();
#pragma omp parallel
    spin(parent);
    return 1;
}
