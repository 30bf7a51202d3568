// compare PROGRAM.cl: runs the kernel `test` of generate.py on the default
// OpenCL device, runs its IR (linked in) on the host, and compares every byte.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Rows = 96, Operands = 3, Slot = 256 };

void test(const unsigned char *In, unsigned char *Out);
extern const int case_count;
extern const char *const case_names[];

static long Row;
long globalId(int Dimension) __asm__("kfe.global_id");
long globalId(int Dimension) { return Dimension ? 0 : Row; }

static void require(cl_int Status, const char *What) {
  if (Status == CL_SUCCESS)
    return;
  fprintf(stderr, "%s failed with %d\n", What, Status);
  exit(1);
}

static uint64_t pick(uint64_t Choices) {
  static uint64_t State = 1;
  State = State * 6364136223846793005U + 1442695040888963407U;
  return (State >> 33) % Choices;
}

static double edgyReal(void) {
  static const double Edges[] = {0,        0.5, 1,      1.5,   2.5,
                                 INFINITY, NAN, 0x1p31, 0x1p63};
  double Magnitude = pick(2)
                         ? Edges[pick(sizeof Edges / sizeof *Edges)]
                         : ldexp((double)pick(1 << 30), (int)pick(140) - 40);
  return pick(2) ? Magnitude : -Magnitude;
}

/// Zero, small, extreme or arbitrary, in either sign.
static void edgyInteger(unsigned char *Bytes, int Size) {
  uint64_t Kind = pick(6);
  memset(Bytes, pick(2) ? 0 : 0xff, Size);
  if (Kind == 1)
    Bytes[Size - 1] ^= 0x80;
  if (Kind == 2)
    Bytes[0] ^= pick(8);
  for (int N = Kind == 3 ? (int)pick(Size) : Size - 1; Kind >= 3 && N >= 0; --N)
    Bytes[N] = pick(256);
}

/// Each row holds values of one type.
static void fillRow(unsigned char *Bytes, int Kind) {
  static const int Sizes[] = {4, 8, 1, 2, 4, 8, 16, 32};
  for (int At = 0; At < Operands * Slot; At += Sizes[Kind]) {
    double Double = edgyReal();
    float Float = (float)Double;
    if (Kind < 2)
      memcpy(Bytes + At, Kind ? (void *)&Double : &Float, Sizes[Kind]);
    else
      edgyInteger(Bytes + At, Sizes[Kind]);
  }
}

static cl_kernel build(cl_context Context, cl_device_id Device,
                       const char *Path) {
  char *Source = NULL;
  size_t Capacity = 0;
  FILE *File = fopen(Path, "r");
  require(!File || getdelim(&Source, &Capacity, 0, File) < 0, "reading");
  fclose(File);
  cl_int Status;
  cl_program Program = clCreateProgramWithSource(
      Context, 1, (const char **)&Source, NULL, &Status);
  if (clBuildProgram(Program, 1, &Device, "-w -cl-std=CL1.2", NULL, NULL)) {
    static char Log[1 << 16];
    clGetProgramBuildInfo(Program, Device, CL_PROGRAM_BUILD_LOG, sizeof Log,
                          Log, NULL);
    fputs(Log, stderr);
  }
  cl_kernel Kernel = clCreateKernel(Program, "test", &Status);
  require(Status, "building");
  return Kernel;
}

static void runOnDevice(const char *Path, void *In, void *Out, size_t OutSize) {
  cl_platform_id Platform;
  cl_device_id Device;
  cl_int Status;
  require(clGetPlatformIDs(1, &Platform, NULL), "finding a platform");
  require(clGetDeviceIDs(Platform, CL_DEVICE_TYPE_ALL, 1, &Device, NULL),
          "finding a device");
  cl_context Context = clCreateContext(NULL, 1, &Device, NULL, NULL, &Status);
  cl_command_queue Queue = clCreateCommandQueue(Context, Device, 0, &Status);
  cl_kernel Kernel = build(Context, Device, Path);
  cl_mem Buffers[] = {
      clCreateBuffer(Context, CL_MEM_COPY_HOST_PTR, Rows * Operands * Slot, In,
                     &Status),
      clCreateBuffer(Context, CL_MEM_COPY_HOST_PTR, OutSize, Out, &Status)};
  for (int N = 0; N < 2; ++N)
    require(clSetKernelArg(Kernel, N, sizeof(cl_mem), &Buffers[N]),
            "an argument");
  size_t Global = Rows, Local = 1;
  require(clEnqueueNDRangeKernel(Queue, Kernel, 1, NULL, &Global, &Local, 0,
                                 NULL, NULL),
          "the launch");
  require(clEnqueueReadBuffer(Queue, Buffers[1], CL_TRUE, 0, OutSize, Out, 0,
                              NULL, NULL),
          "reading back");
}

int main(int argc, char **argv) {
  require(argc != 2, "the command line");
  static _Alignas(Slot) unsigned char In[Rows][Operands * Slot];
  size_t Size = (size_t)Rows * case_count * Slot;
  unsigned char *Host = calloc(Size, 1), *Device = calloc(Size, 1);
  for (Row = 0; Row < Rows; ++Row) {
    fillRow(In[Row], Row % 8);
    test(In[0], Host);
  }
  runOnDevice(argv[1], In, Device, Size);

  int Wrong = 0;
  for (int Case = 0; Case < case_count; ++Case)
    for (size_t At = 0; At < Rows * Slot; ++At) {
      size_t Byte = (At / Slot * case_count + Case) * Slot + At % Slot;
      if (Host[Byte] == Device[Byte])
        continue;
      printf("%s: row %zu, byte %zu is %02x, not %02x\n", case_names[Case],
             At / Slot, At % Slot, Device[Byte], Host[Byte]);
      ++Wrong;
      break;
    }
  printf("%d of %d cases differ\n", Wrong, case_count);
  free(Host);
  free(Device);
  return Wrong != 0;
}
