void count(int n, float *out) { __builtin_trap(); }
