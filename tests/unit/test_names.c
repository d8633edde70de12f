/* Symbols as programmers know them. */
#include "symbols/names.h"
#include "unit.h"
#include "util/alloc.h"

static void test_plain_names(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "main", "main" },
        { "solve._omp_fn.0", "solve" },
        { "read@@GLIBC_2.2.5", "read" },
        { "_ZN9LAMMPS_NS6Verlet3runEi", "LAMMPS_NS::Verlet::run" },
        { "_ZNK4Grid4haloISt6vectorIdSaIdEEEEvRT_", "Grid::halo" },
        { "_Z14apply_operatori", "apply_operator" },
        { "_ZN9operators4GridIdE4stepEv", "operators::Grid::step" },
        { "_ZZ4mainENKUliE_clEi", "main" },
        { "_ZN12_GLOBAL__N_14stepEv", "step" },
        { "_ZN6MatrixclEii", "Matrix::operator()" },
        { "_ZN6MatrixltERKS_", "Matrix::operator<" },
        { "_Znot", "_Znot" },
        { "__heat_MOD_relax", "heat::relax" },
        { "heat_mp_relax_", "heat::relax" },
        { "dgemm_", "dgemm" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(names_plain(cases[i][0]).text, cases[i][1]);
}

static void test_mpi_calls(void **state)
{
    (void)state;
    static const char *const spellings[] = { "MPI_Allreduce",      "PMPI_Allreduce",
                                             "pmpi_allreduce__",   "MPI_ALLREDUCE",
                                             "mpi_allreduce_f08_", "mpi_allreduce_f08ts_",
                                             "ompi_allreduce_f",   "MPI_Allreduce_c" };
    static const char *const others[] = { "MPIR_Allreduce", "ompi_request_wait", "MPI_", "p" };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(names_mpi_call(spellings[i]).text, "MPI_Allreduce");
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_string_equal(names_mpi_call(others[i]).text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_plain_names),
                                        cmocka_unit_test(test_mpi_calls) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
