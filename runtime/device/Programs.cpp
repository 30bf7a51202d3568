#include "runtime/device/Programs.h"
#include "runtime/support/Messages.h"
#include <utility>

using namespace kfe::runtime;

Programs::Programs(Device &Target, const Settings &S)
    : Target(Target), Cache(S.CacheDirectory), Options("-cl-std=CL1.2 -w") {
  if (Target.info().RoundsDivideAndSqrt)
    Options += " -cl-fp32-correctly-rounded-divide-sqrt";
  if (Target.info().Faults.CannotOptimise)
    Options += " -cl-opt-disable";
}

const BuiltProgram &Programs::get(const kfe_variant &Variant, LoopRecord &For) {
  const BuiltProgram *&Known = ByAddress[&Variant];
  if (!Known) {
    auto Found = BySource.find(Variant.source);
    if (Found == BySource.end())
      Found = BySource.emplace(Variant.source, build(Variant, For)).first;
    Known = &Found->second;
  }
  if (!Known->Failure.empty())
    throw Refusal(Known->Failure);
  return *Known;
}

void Programs::forgetAddresses(const kfe_program &Program) {
  for (const kfe_variant &V :
       std::span(Program.variants, Program.variant_count))
    ByAddress.erase(&V);
}

BuiltProgram Programs::build(const kfe_variant &Variant, LoopRecord &For) {
  KeepSIGFPE Keep;
  HasNew = true;
  uint64_t Start = now();
  const DeviceInfo &Info = Target.info();
  std::string Source = Info.Faults.prelude() + Variant.source;
  std::string Key = Info.PlatformName + "\n" + Info.Name + "\n" +
                    Info.Versions + "\n" + Options + "\n" + Source;
  BuiltProgram Program;
  if (std::optional<std::string> Binary = Cache.load(Key))
    Program = fromBinary(*Binary, Variant);
  if (!Program.Handle) {
    Program = fromSource(Source.c_str(), Variant);
    if (Program.Failure.empty())
      ToSave.push_back({std::move(Key), Program.Handle.get(), &For});
  }
  profile().add({&For, Build, 0, {Start, now() - Start}});
  return Program;
}

/// Returns an empty program if the driver does not take the binary.
BuiltProgram Programs::fromBinary(const std::string &Binary,
                                  const kfe_variant &Variant) try {
  const auto *Bytes = reinterpret_cast<const unsigned char *>(Binary.data());
  size_t Size = Binary.size();
  BuiltProgram Program;
  Program.Handle = KFE_CL_CREATE(clCreateProgramWithBinary, Target.context(),
                                 1U, &Target.info().Id, &Size, &Bytes, nullptr);
  KFE_CL(clBuildProgram, Program.Handle.get(), 1, &Target.info().Id,
         Options.c_str(), nullptr, nullptr);
  createKernels(Program, Variant);
  return Program;
} catch (const DeviceError &) {
  return {};
}

static std::string firstError(const std::string &Log) {
  size_t At = Log.find("error");
  if (At == std::string::npos)
    At = 0;
  return Log.substr(At, Log.find('\n', At) - At);
}

BuiltProgram Programs::fromSource(const char *Source,
                                  const kfe_variant &Variant) {
  cl_device_id Id = Target.info().Id;
  BuiltProgram Program;
  Program.Handle = KFE_CL_CREATE(clCreateProgramWithSource, Target.context(),
                                 1U, &Source, nullptr);
  cl_int Status = clBuildProgram(Program.Handle.get(), 1, &Id, Options.c_str(),
                                 nullptr, nullptr);
  if (Status == CL_BUILD_PROGRAM_FAILURE) {
    auto Log = KFE_CL_INFO(std::string, clGetProgramBuildInfo,
                           Program.Handle.get(), Id, CL_PROGRAM_BUILD_LOG);
    Program.Failure = "the driver cannot build its kernel (" + firstError(Log) +
                      "); try another KFE_DEVICE or KFE_SCHEDULE";
    return Program;
  }
  check(Status, "clBuildProgram");
  profile().countBuildFromSource();
  createKernels(Program, Variant);
  return Program;
}

void Programs::createKernels(BuiltProgram &Program,
                             const kfe_variant &Variant) {
  const Quirks &Faults = Target.info().Faults;
  for (const kfe_kernel &K : std::span(Variant.kernels, Variant.kernel_count)) {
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

/// Empty if the driver has none to give, which only costs a later build.
static std::string binaryOf(cl_program Program) {
  size_t Size = 0;
  if (clGetProgramInfo(Program, CL_PROGRAM_BINARY_SIZES, sizeof Size, &Size,
                       nullptr) != CL_SUCCESS)
    return "";
  std::string Binary(Size, '\0');
  char *Bytes = Binary.data();
  if (clGetProgramInfo(Program, CL_PROGRAM_BINARIES, sizeof Bytes,
                       static_cast<void *>(&Bytes), nullptr) != CL_SUCCESS)
    return "";
  return Binary;
}

bool Programs::saveNew() {
  if (!ToSave.empty() && Cache.prepare()) {
    KeepSIGFPE Keep;
    for (const auto &[Key, Program, For] : ToSave) {
      uint64_t Start = now();
      if (std::string Binary = binaryOf(Program); !Binary.empty())
        Cache.store(Key, Binary);
      profile().add({For, Build, 0, {Start, now() - Start}});
    }
  }
  ToSave.clear();
  return std::exchange(HasNew, false);
}
