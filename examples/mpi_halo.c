// Relaxes a grid that is split by rows between MPI ranks. Each rank's rows stay
// on its device, and only the rows that it shares cross in each step.
//
//   kfe-cc -O2 mpi_halo.c $(pkgconf --cflags --libs mpi-c)
//   mpirun -np 2 ./a.out

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 512, HEIGHT = 512, STEPS = 40 };

// Rows 1 to `rows` are this rank's; rows 0 and `rows + 1` are its halo.
typedef float row[WIDTH];

static void exchange_halos(int rows, row *grid, int above, int below) {
#pragma kfe update host(grid[1 : 1], grid[rows : 1])
  MPI_Sendrecv(grid[1], WIDTH, MPI_FLOAT, above, 0, grid[rows + 1], WIDTH,
               MPI_FLOAT, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(grid[rows], WIDTH, MPI_FLOAT, below, 1, grid[0], WIDTH,
               MPI_FLOAT, above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma kfe update device(grid[0 : 1], grid[rows + 1 : 1])
}

// The grid wraps around at all four edges.
static void relax(int rows, row *now, row *next) {
#pragma kfe parallel collapse(2)
  for (int y = 1; y <= rows; y++)
    for (int x = 0; x < WIDTH; x++)
      next[y][x] =
          0.25f * (now[y - 1][x] + now[y + 1][x] +
                   now[y][(x + WIDTH - 1) % WIDTH] + now[y][(x + 1) % WIDTH]);
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int above = (rank + ranks - 1) % ranks, below = (rank + 1) % ranks;
  int first = HEIGHT * rank / ranks, rows = HEIGHT * (rank + 1) / ranks - first;

  row *grid = calloc(rows + 2, sizeof *grid);
  row *spare = calloc(rows + 2, sizeof *spare);
  for (int y = 1; y <= rows; y++)
    for (int x = 0; x < WIDTH; x++)
      grid[y][x] = (first + y) * x % 101;

#pragma kfe data inout(grid[0 : rows + 2]) scratch(spare[0 : rows + 2])
  for (int step = 0; step < STEPS; step += 2) {
    exchange_halos(rows, grid, above, below);
    relax(rows, grid, spare);
    exchange_halos(rows, spare, above, below);
    relax(rows, spare, grid);
  }

  // An integer sum does not depend on how the rows are split.
  long mine = 0, checksum = 0;
  for (int y = 1; y <= rows; y++)
    for (int x = 0; x < WIDTH; x++)
      mine += (long)(grid[y][x] * 65536) * (first + y + 3 * x);
  MPI_Reduce(&mine, &checksum, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("checksum %ld\n", checksum);
  free(grid);
  free(spare);
  MPI_Finalize();
}
