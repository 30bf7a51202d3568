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
  if (!Known)
    Known =
        &get({Variant.source}, {Variant.kernels, Variant.kernel_count}, For);
  if (!Known->Failure.empty())
    throw Refusal(Known->Failure);
  return *Known;
}

const BuiltProgram &Programs::get(const Sources &Units, Kernels Wanted,
                                  LoopRecord &For) {
  auto Found = BySource.find(Units);
  if (Found == BySource.end())
    Found = BySource.emplace(Units, build(Units, Wanted, For)).first;
  return Found->second;
}

void Programs::forgetAddresses(const kfe_program &Program) {
  for (const kfe_variant &V :
       std::span(Program.variants, Program.variant_count))
    ByAddress.erase(&V);
}

BuiltProgram Programs::build(Sources Units, Kernels Wanted, LoopRecord &For) {
  KeepSIGFPE Keep;
  HasNew = true;
  uint64_t Start = now();
  const DeviceInfo &Info = Target.info();

  std::string Key = Info.PlatformName + "\n" + Info.Name + "\n" +
                    Info.Versions + "\n" + Options;
  for (std::string &Unit : Units) {
    Unit.insert(0, Info.Faults.prelude());
    Key += "\n" + Unit;
  }
  BuiltProgram Program;
  if (std::optional<std::string> Binary = Cache.load(Key))
    Program = fromBinary(*Binary, Wanted);
  if (!Program.Handle) {
    Program = fromSource(Units, Wanted);
    if (Program.Failure.empty())
      ToSave.push_back({std::move(Key), Program.Handle.get(), &For});
  }
  profile().add({&For, Build, 0, {Start, now() - Start}});
  return Program;
}

/// Returns an empty program if the driver does not take the binary.
BuiltProgram Programs::fromBinary(const std::string &Binary,
                                  Kernels Wanted) try {
  const auto *Bytes = reinterpret_cast<const unsigned char *>(Binary.data());
  size_t Size = Binary.size();
  BuiltProgram Program;
  Program.Handle = KFE_CL_CREATE(clCreateProgramWithBinary, Target.context(),
                                 1U, &Target.info().Id, &Size, &Bytes, nullptr);
  KFE_CL(clBuildProgram, Program.Handle.get(), 1, &Target.info().Id,
         Options.c_str(), nullptr, nullptr);
  createKernels(Program, Wanted);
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

/// On failure, \p Result is the last unit that was compiled.
cl_int Programs::compile(const Sources &Units, Owned<cl_program> &Result) {
  const cl_device_id *Id = &Target.info().Id;
  std::vector<Owned<cl_program>> Earlier;
  std::vector<cl_program> Handles;
  for (const std::string &Unit : Units) {
    const char *Source = Unit.c_str();
    Earlier.push_back(std::move(Result));
    Result = KFE_CL_CREATE(clCreateProgramWithSource, Target.context(), 1U,
                           &Source, nullptr);
    if (Units.size() == 1)
      return clBuildProgram(Result.get(), 1, Id, Options.c_str(), nullptr,
                            nullptr);
    if (cl_int Status = clCompileProgram(Result.get(), 1, Id, Options.c_str(),
                                         0, nullptr, nullptr, nullptr, nullptr))
      return Status;
    Handles.push_back(Result.get());
  }
  cl_int Status = CL_SUCCESS;
  Owned<cl_program> Linked(clLinkProgram(Target.context(), 1, Id, "",
                                         Handles.size(), Handles.data(),
                                         nullptr, nullptr, &Status));
  if (Status == CL_SUCCESS)
    Result = std::move(Linked);
  return Status;
}

BuiltProgram Programs::fromSource(const Sources &Units, Kernels Wanted) {
  cl_device_id Id = Target.info().Id;
  BuiltProgram Program;
  cl_int Status = compile(Units, Program.Handle);
  if (Status == CL_BUILD_PROGRAM_FAILURE ||
      Status == CL_COMPILE_PROGRAM_FAILURE ||
      Status == CL_LINK_PROGRAM_FAILURE) {
    auto Log = KFE_CL_INFO(std::string, clGetProgramBuildInfo,
                           Program.Handle.get(), Id, CL_PROGRAM_BUILD_LOG);
    Program.Failure = "the driver cannot build its kernel (" + firstError(Log) +
                      "); try another KFE_DEVICE or KFE_SCHEDULE";
    return Program;
  }
  check(Status, "clBuildProgram");
  profile().countBuildFromSource();
  createKernels(Program, Wanted);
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
