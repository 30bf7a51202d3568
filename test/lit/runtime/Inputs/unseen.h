#ifdef __cplusplus
extern "C" {
#endif

void idle(void);
void fill(unsigned *a, long n, unsigned value);
unsigned sum(const unsigned *a, long n);
void keep(unsigned *a);
unsigned peek(long at);
unsigned call(unsigned (*function)(void));

#ifdef __cplusplus
}
#endif
