// Ranks exchange a few cells, by a derived type, while a kernel runs.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 32000 };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Datatype pairs;
  MPI_Type_vector(2, 1, 3, MPI_UNSIGNED, &pairs);
  MPI_Type_commit(&pairs);
  unsigned *cells = calloc(N, sizeof *cells), total = 0;
  for (int step = 0; step < 10; step++) {
    MPI_Request requests[2];
    MPI_Irecv(cells + 100, 2, pairs, (rank + 1) % ranks, 0, MPI_COMM_WORLD,
              &requests[0]);
    // Its range covers the buffer of that message.
#pragma kfe parallel
    for (int i = 0; i < N; i++)
      if (i / 100 != 1)
        cells[i] = cells[i] * 3 + i + rank;
    MPI_Isend(cells + 500, 4, MPI_UNSIGNED, (rank + ranks - 1) % ranks, 0,
              MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
#pragma kfe parallel
    for (int i = 0; i < N; i++)
      total += cells[i] * i;
    MPI_Allreduce(MPI_IN_PLACE, cells + 900, 2, MPI_UNSIGNED, MPI_SUM,
                  MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (rank == 0)
    printf("total %u\n", total);
  MPI_Finalize();
}
