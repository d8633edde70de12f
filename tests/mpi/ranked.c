/* An MPI program that binds itself late, as MVAPICH does, forks a child, and says "RANK PID CPU".
 */
#define _GNU_SOURCE 1
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, cpu = -1;
    cpu_set_t set;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sched_getaffinity(0, sizeof set, &set);
    for (int skip = rank % CPU_COUNT(&set); skip >= 0; skip -= CPU_ISSET(cpu, &set) != 0)
        cpu++;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
    if (fork() != 0)
        printf("%d %d %d\n", rank, (int)getpid(), cpu);
    fflush(stdout);
    sleep(120);
    _exit(0);
}
