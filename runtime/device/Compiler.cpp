#include "runtime/device/Compiler.h"

using namespace kfe::runtime;

constexpr const char *NoExtensions = "KFE_NO_EXTENSIONS";

Owned<cl_context> kfe::runtime::createContext(const DeviceInfo &Device) {
  const cl_context_properties Properties[] = {
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(Device.Platform), 0};
  return KFE_CL_CREATE(clCreateContext, Properties, 1U, &Device.Id, nullptr,
                       nullptr);
}

/// On failure, \p Result is the last unit that was compiled.
static cl_int compileAndLink(cl_context Context, cl_device_id Device,
                             const Sources &Units, const char *Options,
                             Owned<cl_program> &Result) {
  std::vector<Owned<cl_program>> Earlier;
  std::vector<cl_program> Handles;
  for (const std::string &Unit : Units) {
    const char *Source = Unit.c_str();
    Earlier.push_back(std::move(Result));
    Result =
        KFE_CL_CREATE(clCreateProgramWithSource, Context, 1U, &Source, nullptr);
    if (Units.size() == 1)
      return clBuildProgram(Result.get(), 1, &Device, Options, nullptr,
                            nullptr);
    if (cl_int Status = clCompileProgram(Result.get(), 1, &Device, Options, 0,
                                         nullptr, nullptr, nullptr, nullptr))
      return Status;
    Handles.push_back(Result.get());
  }
  cl_int Status = CL_SUCCESS;
  Owned<cl_program> Linked(clLinkProgram(Context, 1, &Device, "",
                                         Handles.size(), Handles.data(),
                                         nullptr, nullptr, &Status));
  if (Status == CL_SUCCESS)
    Result = std::move(Linked);
  return Status;
}

static std::string firstError(cl_program Program, cl_device_id Device,
                              cl_int Status) {
  std::string Log;
  try {
    Log = KFE_CL_INFO(std::string, clGetProgramBuildInfo, Program, Device,
                      CL_PROGRAM_BUILD_LOG);
  } catch (const DeviceError &) {
    Log.clear();
  }
  size_t At = Log.find("error");
  if (At == std::string::npos)
    return "OpenCL error " + std::to_string(Status);
  return Log.substr(At, Log.find('\n', At) - At);
}

Compiled kfe::runtime::compile(cl_context Context, cl_device_id Device,
                               const Sources &Units,
                               const std::string &Options) {
  Compiled Result;
  cl_int Status =
      compileAndLink(Context, Device, Units, Options.c_str(), Result.Handle);
  // Older drivers report a failed build with codes outside the specification.
  if (Status != CL_SUCCESS)
    Result.Complaint = firstError(Result.Handle.get(), Device, Status);
  // A driver may lack an extension that it seems to have.
  if (Result.Complaint && !Options.ends_with(NoExtensions) &&
      Units.front().find(NoExtensions) != std::string::npos)
    return compile(Context, Device, Units, Options + " -D" + NoExtensions);
  return Result;
}

std::string kfe::runtime::binaryOf(cl_program Program) {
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
