/* Uses most of what a replay understands. Run it on 6 ranks; rank 0 prints what was sent. */
#include <mpi.h>
#include <stdio.h>

enum { RANKS = 6, LONG = 8000 };

static int rank;
static long totals[2];
static double out[RANKS * LONG], in[RANKS * LONG];

static void note(long bytes) {
    totals[0] += 1;
    totals[1] += bytes;
}

static void point_to_point(void) {
    const int next = (rank + 1) % RANKS, previous = (rank + RANKS - 1) % RANKS;
    MPI_Request requests[2];
    MPI_Status status, statuses[2];
    int flag = 0, index, indices[2], done = 0;

    MPI_Sendrecv(out, LONG, MPI_DOUBLE, next, 1, in, LONG, MPI_DOUBLE, previous, 1, MPI_COMM_WORLD,
                 &status);
    note(8 * LONG);

    MPI_Irecv(in, 10, MPI_INT, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &requests[0]);
    MPI_Ssend(out, 10, MPI_INT, next, 2, MPI_COMM_WORLD);
    note(40);
    while (!flag) MPI_Test(&requests[0], &flag, &status);

    MPI_Isend(out, 3, MPI_CHAR, previous, 3, MPI_COMM_WORLD, &requests[1]);
    note(3);
    MPI_Probe(next, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Irecv(in, 3, MPI_CHAR, next, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Waitany(2, requests, &index, &status);
    MPI_Waitsome(2, requests, &done, indices, statuses);

    MPI_Datatype column;
    MPI_Type_vector(5, 2, 7, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Recv_init(in, 2, column, previous, 4, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(out, 2, column, next, 4, MPI_COMM_WORLD, &requests[1]);
    for (int round = 0; round < 3; ++round) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        note(160);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Irecv(in, 1, MPI_INT, next, 99, MPI_COMM_WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], &status);
}

/* Each member sends to the next, if there is one. */
static void pass_along(MPI_Comm comm, int count) {
    int own, size;
    MPI_Status status;
    if (comm == MPI_COMM_NULL) return;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, count, MPI_CHAR, own + 1 < size ? own + 1 : MPI_PROC_NULL, 5, in, count,
                 MPI_CHAR, own > 0 ? own - 1 : MPI_PROC_NULL, 5, comm, &status);
    if (own + 1 < size) note(count);
    MPI_Barrier(comm);
}

static void communicators(void) {
    MPI_Comm halves, copy, chosen, grid, column;
    MPI_Group all, some;
    int picks[] = {4, 1, 2}, shape[] = {2, 3}, periods[] = {0, 0}, remains[] = {1, 0};

    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &halves);
    MPI_Comm_dup(halves, &copy);
    pass_along(copy, 1000);
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Group_incl(all, 3, picks, &some);
    MPI_Comm_create(MPI_COMM_WORLD, some, &chosen);
    pass_along(chosen, 2000);
    MPI_Cart_create(MPI_COMM_WORLD, 2, shape, periods, 0, &grid);
    MPI_Cart_sub(grid, remains, &column);
    pass_along(column, 4000);
}

static void collectives(void) {
    const MPI_Comm world = MPI_COMM_WORLD;
    int counts[RANKS], own[RANKS], places[RANKS];
    for (int member = 0; member < RANKS; ++member) {
        counts[member] = member;
        own[member] = rank;
        places[member] = member * RANKS;
    }
    MPI_Bcast(out, 4, MPI_DOUBLE, 2, world);
    MPI_Reduce(out, in, 4, MPI_DOUBLE, MPI_SUM, 1, world);
    MPI_Allreduce(out, in, LONG, MPI_DOUBLE, MPI_SUM, world);
    MPI_Gather(out, 4, MPI_DOUBLE, in, 4, MPI_DOUBLE, 3, world);
    MPI_Gatherv(out, rank, MPI_DOUBLE, in, counts, places, MPI_DOUBLE, 3, world);
    MPI_Scatter(out, 4, MPI_DOUBLE, in, 4, MPI_DOUBLE, 4, world);
    MPI_Scatterv(out, counts, places, MPI_DOUBLE, in, rank, MPI_DOUBLE, 4, world);
    MPI_Allgather(out, 4, MPI_DOUBLE, in, 4, MPI_DOUBLE, world);
    MPI_Allgatherv(out, rank, MPI_DOUBLE, in, counts, places, MPI_DOUBLE, world);
    MPI_Alltoall(out, 4, MPI_DOUBLE, in, 4, MPI_DOUBLE, world);
    MPI_Alltoallv(out, counts, places, MPI_DOUBLE, in, own, places, MPI_DOUBLE, world);
    MPI_Reduce_scatter(out, in, counts, MPI_DOUBLE, MPI_SUM, world);
    MPI_Scan(out, in, 4, MPI_DOUBLE, MPI_SUM, world);
}

int main(int argc, char** argv) {
    long sums[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    point_to_point();
    communicators();
    collectives();
    MPI_Reduce(totals, sums, 2, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("%ld messages, %ld bytes\n", sums[0], sums[1]);
    MPI_Finalize();
    return 0;
}
