/* Jacobi's method for the heat in a plate, which is cut into strips of rows. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 4, COLUMNS = 512, STEPS = 20 };

static double heat[ROWS + 2][COLUMNS], next[ROWS + 2][COLUMNS];

static void swap_edges(int rank, int size) {
    MPI_Request requests[4];
    MPI_Status statuses[4];
    int count = 0;
    if (rank > 0) {
        MPI_Irecv(heat[0], COLUMNS, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, &requests[count++]);
        MPI_Isend(heat[1], COLUMNS, MPI_DOUBLE, rank - 1, 1, MPI_COMM_WORLD, &requests[count++]);
    }
    if (rank + 1 < size) {
        MPI_Irecv(heat[ROWS + 1], COLUMNS, MPI_DOUBLE, rank + 1, 1, MPI_COMM_WORLD,
                  &requests[count++]);
        MPI_Isend(heat[ROWS], COLUMNS, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD, &requests[count++]);
    }
    MPI_Waitall(count, requests, statuses);
}

static double relax(void) {
    double change = 0;
    for (int row = 1; row <= ROWS; ++row) {
        for (int column = 1; column + 1 < COLUMNS; ++column) {
            next[row][column] = (heat[row - 1][column] + heat[row + 1][column] +
                                 heat[row][column - 1] + heat[row][column + 1]) /
                                4;
            change += fabs(next[row][column] - heat[row][column]);
        }
    }
    memcpy(heat[1], next[1], sizeof heat[0] * ROWS);
    return change;
}

int main(int argc, char** argv) {
    int rank, size;
    double total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int column = 0; rank == 0 && column < COLUMNS; ++column) heat[0][column] = 100;
    for (int step = 0; step < STEPS; ++step) {
        swap_edges(rank, size);
        double change = relax();
        MPI_Allreduce(&change, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("last change %g\n", total);
    MPI_Finalize();
    return 0;
}
