#include "runtime/device/Programs.h"
#include "runtime/process/DriverThread.h"
#include "runtime/process/HiddenChild.h"
#include "runtime/support/Errors.h"
#include <climits>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <sys/wait.h>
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
    : Target(Target), Cache(S.CacheDirectory), Options("-cl-std=CL1.2 -w") {
  if (Target.info().RoundsDivideAndSqrt)
    Options += " -cl-fp32-correctly-rounded-divide-sqrt";
}

const BuiltProgram &Programs::get(const kfe_variant &Variant, const Usage &Use,
                                  LoopRecord &For) {
  const BuiltProgram *&Known = ByAddress[&Variant][Use];
  if (!Known)
    Known = &get({Variant.source}, {Variant.kernels, Variant.kernel_count}, Use,
                 For);
  if (!Known->Failure.empty())
    throw Refusal(Known->Failure);
  return *Known;
}

const BuiltProgram &Programs::get(const Sources &Units, Kernels Wanted,
                                  const Usage &Use, LoopRecord &For) {
  std::map<Usage, BuiltProgram> &Builds = BySource[Units];
  if (!Builds.contains(Use)) {
    Request What{Units, Wanted, Options, spell(Use.Shapes)};
    if (Use.FlushesSubnormals)
      What.Options += " -cl-denorms-are-zero";
    if (Use.IsUnoptimised || Target.info().Faults.CannotOptimise)
      What.Options += " -cl-opt-disable";
    onDriverThread([&] { Builds.emplace(Use, build(What, For)); });
  }
  return Builds.at(Use);
}

void Programs::forgetAddresses(const kfe_program &Program) {
  for (const kfe_variant &V :
       std::span(Program.variants, Program.variant_count))
    ByAddress.erase(&V);
}

BuiltProgram Programs::build(Request &What, LoopRecord &For) {
  HasNew = true;
  uint64_t Start = now();
  const DeviceInfo &Info = Target.info();

  std::string Key = Info.PlatformName + "\n" + Info.Name + "\n" +
                    Info.Versions + "\n" + What.Options + "\n" + What.Shapes;
  for (std::string &Unit : What.Units) {
    Unit.insert(0, Info.Faults.prelude());
    Key += "\n" + Unit;
  }
  BuiltProgram Program;
  if (std::optional<std::string> Binary = Cache.load(Key))
    Program = fromBinary(*Binary, What);
  if (!Program.Handle && Info.Faults.CompilesAtLaunch)
    Program = fromBuilder(What, Key);
  if (!Program.Handle && Program.Failure.empty()) {
    Program = fromSource(What);
    if (Program.Handle)
      ToSave.push_back({std::move(Key), Program.Handle.get(), &For});
  }
  profile().add({&For, Build, 0, {Start, now() - Start}});
  return Program;
}

/// Returns an empty program if the driver does not take the binary.
BuiltProgram Programs::fromBinary(const std::string &Binary,
                                  const Request &What) try {
  const auto *Bytes = reinterpret_cast<const unsigned char *>(Binary.data());
  size_t Size = Binary.size();
  BuiltProgram Program;
  Program.Handle = KFE_CL_CREATE(clCreateProgramWithBinary, Target.context(),
                                 1U, &Target.info().Id, &Size, &Bytes, nullptr);
  KFE_CL(clBuildProgram, Program.Handle.get(), 1, &Target.info().Id,
         What.Options.c_str(), nullptr, nullptr);
  createKernels(Program, What.Wanted);
  return Program;
} catch (const DeviceError &) {
  return {};
}

static BuiltProgram rejected(const std::string &Complaint) {
  return {nullptr,
          {},
          "the driver cannot build its kernel (" + Complaint +
              "); try another KFE_DEVICE or KFE_SCHEDULE"};
}

/// It is installed in a folder beside libkfe.
static std::string builderPath() {
  Dl_info Symbol;
  void *Library;
  char Folder[PATH_MAX] = "";
  if (dladdr1(reinterpret_cast<void *>(builderPath), &Symbol, &Library,
              RTLD_DL_LINKMAP) &&
      static_cast<link_map *>(Library)->l_prev)
    dlinfo(Library, RTLD_DI_ORIGIN, Folder);
  return Folder + ("/kfe-" + std::to_string(KFE_ABI_VERSION)) + "/kfe-build";
}

/// Returns an empty program if kfe-build cannot be run, or cannot help.
BuiltProgram Programs::fromBuilder(const Request &What,
                                   const std::string &Key) {
  std::string Input;
  for (const std::string &Unit : What.Units)
    Input += Unit + '\0';
  const DeviceInfo &Info = Target.info();
  std::optional<ChildResult> Result = runHidden(
      {builderPath(), Info.PlatformName, Info.Name, What.Options, What.Shapes},
      Input);
  if (!Result)
    return {};
  if (WIFSIGNALED(Result->WaitStatus))
    return rejected(std::string("its compiler ended with SIG") +
                    sigabbrev_np(WTERMSIG(Result->WaitStatus)));
  if (WEXITSTATUS(Result->WaitStatus) == BuilderRejectedSource)
    return rejected(Result->Output);
  if (WEXITSTATUS(Result->WaitStatus) != BuilderSucceeded)
    return {};
  BuiltProgram Program = fromBinary(Result->Output, What);
  if (Program.Handle) {
    profile().countBuildFromSource();
    Cache.store(Key, Result->Output);
  }
  return Program;
}

BuiltProgram Programs::fromSource(const Request &What) {
  Compiled Result =
      compile(Target.context(), Target.info().Id, What.Units, What.Options);
  if (Result.Complaint)
    return rejected(*Result.Complaint);
  profile().countBuildFromSource();
  BuiltProgram Program{std::move(Result.Handle), {}, ""};
  createKernels(Program, What.Wanted);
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
