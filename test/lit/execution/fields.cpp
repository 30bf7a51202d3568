// One array under two names: one field is gathered while another is written.
// RUN: clang++ %{expect}
// RUN: kfe-c++ -O1 %{flags} %s -o %t && %{check}

#include <cstdio>
#include <vector>

struct Particle {
  int Position, Pull;
  std::vector<int> Neighbours;
};

int main() {
  constexpr int Count = 50;
  std::vector<Particle> Particles;
  Particles.reserve(Count);
  for (int I = 0; I < Count; I++)
    Particles.push_back({I * I, 0, {(I + 1) % Count, I * 7 % Count}});
#pragma kfe parallel
  for (Particle &Each : Particles)
    for (int Other : Each.Neighbours)
      Each.Pull += Particles[Other].Position;
  for (const Particle &Each : Particles)
    std::printf("%d\n", Each.Pull);
}
