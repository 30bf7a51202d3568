"""OpenMP programs that are race-free, and that OpenMP 5.2 allows one output for a given team."""
