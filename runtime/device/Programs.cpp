#include "runtime/device/Programs.h"
#include "runtime/process/DriverThread.h"
#include "runtime/report/Progress.h"
#include "runtime/support/Errors.h"
#include "runtime/support/KernelSections.h"
#include "runtime/support/Messages.h"
#include <utility>

using namespace kfe::runtime;

LaunchShape::LaunchShape(const Geometry &G) : GroupSize(G.GroupSize) {
  constexpr size_t NarrowestLargeGrid = 65535;
  for (unsigned D = 0; D < 3; ++D)
    IsSmallGrid &= G.Groups[D] * G.GroupSize[D] < NarrowestLargeGrid;
}

/// As POCL_BINARY_SPECIALIZE_WG takes them.
static std::string spell(const std::set<LaunchShape> &Shapes) {
  std::string Text;
  for (const LaunchShape &Shape : Shapes) {
    Text += Text.empty() ? "" : ",";
    for (size_t Size : Shape.GroupSize)
      Text += std::to_string(Size) + "-";
    Text += Shape.IsSmallGrid ? "goffs0-smallgrid" : "goffs0";
  }
  return Text;
}

Programs::Programs(Device &Target, const Settings &S)
    : Target(Target), Cache(S.CacheDirectory),
      Hurrying(Target.info(), S.CacheDirectory, /*Yield=*/false),
      Yielding(Target.info(), S.CacheDirectory, /*Yield=*/true) {}

const BuiltProgram *Programs::get(const kfe_variant &Variant, const Usage &Use,
                                  Urgency Need, LoopRecord &For) {
  const Kernels Wanted(Variant.kernels, Variant.kernel_count);
  Entry *&Known = ByAddress[&Variant][Use];
  if (!Known)
    Known = &find({sourceOf(Variant)}, Wanted, Use, For);
  return advance(*Known, Wanted, Need, For);
}

const BuiltProgram *Programs::get(const Sources &Units, Kernels Wanted,
                                  const Usage &Use, Urgency Need,
                                  LoopRecord &For) {
  return advance(find(Units, Wanted, Use, For), Wanted, Need, For);
}

void Programs::forgetAddresses(const kfe_program &Program) {
  for (const kfe_variant &V :
       std::span(Program.variants, Program.variant_count))
    ByAddress.erase(&V);
}

BuildRequest Programs::requestFor(const Sources &Units,
                                  const Usage &Use) const {
  const DeviceInfo &Info = Target.info();
  BuildRequest What{"", "-cl-std=CL1.2 -w", spell(Use.Shapes), Units};
  if (Info.RoundsDivideAndSqrt)
    What.Options += " -cl-fp32-correctly-rounded-divide-sqrt";
  if (Info.HasIntelSubGroups)
    What.Options += " -DKFE_INTEL_SUB_GROUPS";
  if (Use.FlushesSubnormals)
    What.Options += " -cl-denorms-are-zero";
  if (Use.IsUnoptimised || Info.Faults.CannotOptimise)
    What.Options += " -cl-opt-disable";
  What.Key = Info.PlatformName + "\n" + Info.Name + "\n" + Info.Versions +
             "\n" + What.Options + "\n" + What.Shapes;
  for (std::string &Unit : What.Units) {
    Unit.insert(0, Info.Faults.prelude().append(Claims::prelude(Info)));
    What.Key += "\n" + Unit;
  }
  return What;
}

/// A new entry gets its program if the cache has it.
Programs::Entry &Programs::find(const Sources &Units, Kernels Wanted,
                                const Usage &Use, LoopRecord &For) {
  auto [Found, IsNew] = BySource[Units].try_emplace(Use);
  Entry &E = Found->second;
  if (!IsNew)
    return E;
  const uint64_t Start = now();
  E.Request = requestFor(Units, Use);
  if (std::optional<std::string> Binary = Cache.load(E.Request.Key)) {
    HasNew = true;
    onDriverThread([&] {
      if (BuiltProgram Loaded = fromBinary(*Binary, E.Request, Wanted);
          Loaded.Handle)
        E.Program = std::move(Loaded);
    });
    profile().add({&For, Build, 0, {Start, now() - Start}});
  }
  return E;
}

const BuiltProgram *Programs::advance(Entry &E, Kernels Wanted, Urgency Need,
                                      LoopRecord &For) {
  if (E.Program)
    return &*E.Program;
  const bool Waits = Need == Urgency::Now;
  if (!E.Pending.valid() && Need != Urgency::None &&
      (!Waits || Target.info().Faults.CompilesAtLaunch))
    E.Pending =
        (Need == Urgency::Background ? Yielding : Hurrying).submit(E.Request);
  if (!Waits && (!E.Pending.valid() || E.Pending.wait_for(std::chrono::seconds(
                                           0)) != std::future_status::ready))
    return nullptr;

  HasNew = true;
  const uint64_t Start = now();
  Progress Shown("building " + (For.Line ? "the kernel of " +
                                               place(For.File.c_str(), For.Line)
                                         : For.File));
  onDriverThread([&] { finishBuild(E, Wanted, For); });
  profile().add({&For, Build, 0, {Start, now() - Start}});
  return &*E.Program;
}

static BuiltProgram rejected(const std::string &Complaint) {
  return {nullptr,
          {},
          "the driver cannot build its kernel (" + Complaint +
              "); try another KFE_DEVICE or KFE_SCHEDULE"};
}

/// Builds it in this process unless kfe-build has.
void Programs::finishBuild(Entry &E, Kernels Wanted, LoopRecord &For) {
  const BuildReply Reply = E.Pending.valid() ? E.Pending.get() : BuildReply();
  BuiltProgram Program;
  if (Reply.Status == BuildReply::Rejected)
    Program = rejected(Reply.Text);
  else if (Reply.Status != BuildReply::Failed)
    Program = fromBinary(Reply.Text, E.Request, Wanted);
  if (Program.Handle && Reply.Status == BuildReply::Built)
    profile().countBuildFromSource();
  if (!Program.Handle && Program.Failure.empty()) {
    Program = fromSource(E.Request, Wanted);
    if (Program.Handle)
      ToSave.push_back({E.Request.Key, Program.Handle.get(), &For});
  }
  E.Program = std::move(Program);
}

/// Returns an empty program if the driver does not take the binary.
BuiltProgram Programs::fromBinary(const std::string &Binary,
                                  const BuildRequest &What,
                                  Kernels Wanted) try {
  const auto *Bytes = reinterpret_cast<const unsigned char *>(Binary.data());
  size_t Size = Binary.size();
  BuiltProgram Program;
  Program.Handle = KFE_CL_CREATE(clCreateProgramWithBinary, Target.context(),
                                 1U, &Target.info().Id, &Size, &Bytes, nullptr);
  KFE_CL(clBuildProgram, Program.Handle.get(), 1, &Target.info().Id,
         What.Options.c_str(), nullptr, nullptr);
  createKernels(Program, Wanted);
  return Program;
} catch (const DeviceError &) {
  return {};
}

BuiltProgram Programs::fromSource(const BuildRequest &What, Kernels Wanted) {
  Compiled Result =
      compile(Target.context(), Target.info().Id, What.Units, What.Options);
  if (Result.Complaint)
    return rejected(*Result.Complaint);
  profile().countBuildFromSource();
  BuiltProgram Program{std::move(Result.Handle), {}, ""};
  try {
    createKernels(Program, Wanted);
  } catch (const DeviceError &Error) {
    return rejected(Error.what());
  }
  return Program;
}

void Programs::createKernels(BuiltProgram &Program, Kernels Wanted) {
  const Quirks &Faults = Target.info().Faults;
  for (const kfe_kernel &K : Wanted) {
    Owned<cl_kernel> Handle = KFE_CL_CREATE(
        clCreateKernel, Program.Handle.get(), Faults.entryPoint(K).c_str());
    if (cl_mem Flag = Target.cutFlag())
      KFE_CL(clSetKernelArg, Handle.get(), K.parameter_count, sizeof(cl_mem),
             static_cast<const void *>(&Flag));
    auto Ask = [&, Id = Handle.get()](cl_kernel_work_group_info What) {
      return KFE_CL_INFO(uint64_t, clGetKernelWorkGroupInfo, Id,
                         Target.info().Id, What);
    };
    Program.Kernels.push_back(
        {std::move(Handle), Ask(CL_KERNEL_WORK_GROUP_SIZE),
         Ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
         Ask(CL_KERNEL_LOCAL_MEM_SIZE)});
  }
}

bool Programs::saveNew() {
  if (!ToSave.empty() && Cache.prepare())
    onDriverThread([&] {
      for (const auto &[Key, Program, For] : ToSave) {
        uint64_t Start = now();
        if (std::string Binary = binaryOf(Program); !Binary.empty())
          Cache.store(Key, Binary);
        profile().add({For, Build, 0, {Start, now() - Start}});
      }
    });
  ToSave.clear();
  return std::exchange(HasNew, false);
}
