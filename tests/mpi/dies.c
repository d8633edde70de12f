/* dies SIGNAL FILE: the ranks work until the file is there. Then the last one raises the signal. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int number = (int)strtol(argv[1], NULL, 10);
    signal(number, SIG_DFL);
    for (;;) {
        if (rank == size - 1 && access(argv[2], F_OK) == 0)
            raise(number);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}
