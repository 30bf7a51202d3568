// An Oclgrind plugin that counts the global memory transactions of a GPU. When
// the work-items of a warp run one instruction for the same time, each 32-byte
// sector that they touch is a transaction.
//
// As a launch begins and after each of its groups, it appends a line to the
// file TRANSACTIONS_LOG: the kernel, its work-items, the warps simulated so
// far, and their transactions. It ends the process after TRANSACTIONS_LAUNCHES
// launches.

#include <fstream>
#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkItem.h>

using namespace oclgrind;

constexpr size_t WarpSize = 32, SectorBytes = 32;

static size_t volume(Size3 Sides) { return Sides.x * Sides.y * Sides.z; }

namespace {

class Counter final : public Plugin {
public:
  using Plugin::memoryLoad;
  using Plugin::memoryStore;
  using Plugin::Plugin;

  bool isThreadSafe() const override { return false; }

  void kernelBegin(const KernelInvocation *Next) override {
    Launch = Next;
    Warps = Transactions = 0;
    report();
  }

  void memoryLoad(const Memory *In, const WorkItem *By, size_t Address,
                  size_t Bytes) override {
    touch(*In, *By, Address, Bytes);
  }
  void memoryStore(const Memory *In, const WorkItem *By, size_t Address,
                   size_t Bytes, const uint8_t *) override {
    touch(*In, *By, Address, Bytes);
  }
  void memoryAtomicStore(const Memory *In, const WorkItem *By, AtomicOp,
                         size_t Address, size_t Bytes) override {
    touch(*In, *By, Address, Bytes);
  }

  void workGroupComplete(const WorkGroup *) override {
    Warps += (volume(Launch->getLocalSize()) + WarpSize - 1) / WarpSize;
    Transactions += Sectors.size();
    Sectors.clear();
    Runs.clear();
    report();
  }

  void kernelEnd(const KernelInvocation *) override {
    if (const char *Limit = std::getenv("TRANSACTIONS_LAUNCHES");
        Limit && ++Launches == std::stoul(Limit))
      std::_Exit(EXIT_SUCCESS);
  }

private:
  void report() const {
    if (const char *Log = std::getenv("TRANSACTIONS_LOG"))
      std::ofstream(Log, std::ios::app)
          << Launch->getKernel()->getName() << ' '
          << volume(Launch->getGlobalSize()) << ' ' << Warps << ' '
          << Transactions << '\n';
  }

  void touch(const Memory &In, const WorkItem &By, size_t Address,
             size_t Bytes) {
    if (In.getAddressSpace() != AddrSpaceGlobal)
      return;
    const Size3 Id = By.getLocalID(), Group = Launch->getLocalSize();
    const size_t Item = (Id.z * Group.y + Id.y) * Group.x + Id.x;
    const void *Instruction = By.getCurrentInstruction();
    const size_t Run = Runs[{Item, Instruction}]++;
    for (size_t Sector = Address / SectorBytes;
         Sector * SectorBytes < Address + Bytes; ++Sector)
      Sectors.emplace(Item / WarpSize, Instruction, Run, Sector);
  }

  const KernelInvocation *Launch = nullptr;
  size_t Warps = 0, Transactions = 0, Launches = 0;
  std::map<std::pair<size_t, const void *>, size_t> Runs;
  std::set<std::tuple<size_t, const void *, size_t, size_t>> Sectors;
};

} // namespace

extern "C" void initializePlugins(Context *Simulator) {
  // It may be called from exit handlers.
  Simulator->registerPlugin(new Counter(Simulator));
}
