#include "../wrong/bench.cpp"
