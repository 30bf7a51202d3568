// Pragmas work in templates, members, lambdas and constexpr functions.
// RUN: %pragmas -std=c++17 -Wall -Wextra -Werror %s | %annotate > %t.ll
// RUN: FileCheck %s < %t.ll

template <typename T> struct Buffer {
  T *Elements;
  int Count;
  T &operator[](int Index) { return Elements[Index]; }
  T *begin() { return Elements; }
  T *end() { return Elements + Count; }

  template <int Width> void fill(T Value) {
#pragma kfe parallel out(Elements[0 : Count]) group(Width)
    for (T &Element : *this)
      Element = Value;
  }
};

// The body of an extern template is there at -O0.
template <typename T> struct Twice {
  static T of(T Value) { return Value + Value; }
};
extern template struct Twice<int>;

int Calls;
template <typename T> void count() {
#pragma kfe atomic
  Calls++;
}

constexpr int triangle(int N) {
  int Sum = 0, Steps = 0;
#pragma kfe data inout(Steps)
#pragma kfe parallel reduction(+ : Sum)
  for (int I = 1; I <= N; I++) {
    Sum += I;
#pragma kfe atomic
    Steps += 2;
  }
  return Sum + Steps;
}
static_assert(triangle(4) == 18);

int use(Buffer<float> &A, Buffer<int> &B) {
  A.fill<8>(1);
  B.fill<32>(2);
  count<char>();
  count<long>();
  auto Double = [&](auto Limit) {
#pragma kfe parallel inout(B[0 : Limit]) name(generic)
    for (int I = 0; I < Limit; I++)
      B[I] = Twice<int>::of(B[I]);
  };
  Double(B.Count);
  return triangle(B.Count);
}

// CHECK-LABEL: define {{.*}} @_ZN6BufferIfE4fillILi8EEEvf(
// CHECK: %Elements = getelementptr
// CHECK: call void @kfe.out(
// CHECK: call void @kfe.private(ptr %Element,
// CHECK-LABEL: define {{.*}} @_ZN6BufferIiE4fillILi32EEEvi(
// CHECK: call void @kfe.out(
// CHECK-LABEL: define {{.*}} @_Z5countIcEvv(
// CHECK: atomicrmw add
// CHECK-LABEL: define {{.*}} @_Z5countIlEvv(
// CHECK: atomicrmw add
// CHECK-LABEL: define internal {{.*}} @"_ZZ3use
// CHECK: %B = getelementptr
// CHECK: call void @kfe.inout(
// CHECK-LABEL: define {{.*}} @_Z8trianglei(
// CHECK: call void @kfe.enter(ptr %Steps
// CHECK: call void @kfe.reduction(ptr %Sum
// CHECK: call void @kfe.exit(ptr %Steps
// CHECK: define available_externally {{.*}} @_ZN5TwiceIiE2ofEi(
// CHECK-DAG: !{!"kfe.group", i64 8}
// CHECK-DAG: !{!"kfe.group", i64 32}
// CHECK-DAG: !{!"kfe.name", !"generic"}
