/* A library that waits as Intel MPI does: MPI_Recv only jumps to a function without a symbol. */
int MPI_Recv(void);

static __attribute__((noinline)) int spin(void)
{
    static volatile int has_come;
    while (!has_come)
        continue;
    return has_come;
}

int MPI_Recv(void)
{
    return spin();
}
