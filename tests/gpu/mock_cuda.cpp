// A libcuda with two devices, which runs a kernel's build for the CPU. mock_cuda.py controls it.
//
// It is stricter than the real one, and aborts on any misuse. A device's addresses fault on the host, the
// host's fault in a kernel, new memory is not zero, and work that may be asynchronous waits until something
// demands it.
#include "mock_cuda.h"

#include "runtime/grid/grid.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <string>
#include <unistd.h>
#include <vector>

#define EXPECT(condition)                                                                                    \
  ((condition) ? void()                                                                                      \
               : (std::fprintf(stderr, "mock libcuda: %s: not %s\n", __func__, #condition), std::abort()))

struct CUctx_st {
  bool isRetained = false;
};
struct CUfunc_st {
  CUcontext context;
  std::string name;
  /// For each parameter, whether the PTX declares it an address.
  std::vector<bool> isAddress;
  decltype(&hasten_grid_run) run;
};
struct CUmod_st {
  CUfunc_st function;
};

namespace {

constexpr CUdeviceptr kFirstAddress = CUdeviceptr{0x0D} << 56, kPoison = CUdeviceptr{0x0E} << 56;

struct Allocation {
  CUcontext context;
  char* bytes;
  size_t size;
};
struct Write {
  CUdeviceptr address;
  std::string content;
};
struct Launch {
  CUfunc_st function;
  std::vector<uint64_t> words;
  std::array<uint32_t, 6> sizes;
};

// Nothing here is destroyed, since a program may free memory while it exits.
auto& numbers = *new std::map<std::string, long>{{"capacity", 1L << 30}, {"threads", 1024}};
auto& libraries = *new std::map<std::string, std::string>;
auto& allocations = *new std::map<CUdeviceptr, Allocation>;
auto& pendingWrites = *new std::multimap<CUstream, Write>;
auto& pendingLaunches = *new std::vector<Launch>;
std::array<CUctx_st, 2> contexts;
thread_local std::array<CUcontext, 8> stack;
thread_local size_t depth = 0;
CUdeviceptr nextAddress = kFirstAddress;
pid_t initializer = 0;

CUcontext current() {
  EXPECT(initializer == getpid() && depth > 0);
  return stack[depth - 1];
}

const std::pair<const CUdeviceptr, Allocation>* around(CUdeviceptr address) {
  auto found = allocations.upper_bound(address);
  return found != allocations.begin() && address <= (--found)->first + found->second.size ? &*found : nullptr;
}

char* bytesAt(CUdeviceptr address, size_t size, CUcontext context = nullptr) {
  const auto* found = around(address);
  EXPECT(found && address + size <= found->first + found->second.size);
  EXPECT(!context || context == found->second.context);
  return found->second.bytes + (address - found->first);
}

void finishWrites(CUstream stream) {
  for (auto [at, end] = pendingWrites.equal_range(stream); at != end; ++at)
    at->second.content.copy(bytesAt(at->second.address, at->second.content.size()), std::string::npos);
  pendingWrites.erase(stream);
}

CUresult finishLegacyStream() {
  finishWrites(nullptr);
  for (const auto& [function, words, sizes] : pendingLaunches) {
    auto& status = *reinterpret_cast<uint64_t*>(words.back());
    EXPECT(status == 0);
    status = function.run(words.data(), sizes.data(), 0, uint64_t{sizes[0]} * sizes[1] * sizes[2]);
  }
  pendingLaunches.clear();
  return numbers["fault"] && numbers["launches"] ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

CUresult enqueue(CUdeviceptr to, std::string content) {
  bytesAt(to, content.size(), current());
  const CUresult result = finishLegacyStream();
  pendingWrites.emplace(nullptr, Write{to, std::move(content)});
  return result;
}

bool isDevice(CUdevice device) { return device >= 0 && device < int{contexts.size()}; }

} // namespace

extern "C" {

long* mockNumber(const char* name) { return &numbers[name]; }
long mockDepth() { return static_cast<long>(depth); }
void mockSupply(const char* ptx, const char* library) { libraries[ptx] = library; }
/// What a stream that waits for no other would see.
void mockPeek(void* to, CUdeviceptr from, size_t size) { std::memcpy(to, bytesAt(from, size), size); }
void mockWrite(CUstream stream, CUdeviceptr to, const char* from, size_t size) {
  pendingWrites.emplace(stream, Write{to, {from, size}});
}

CUresult cuInit(unsigned flags) {
  EXPECT(flags == 0);
  if (std::getenv("MOCK_HAS_NO_DEVICE")) return CUDA_ERROR_NO_DEVICE;
  initializer = getpid();
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) { return *version = 13010, CUDA_SUCCESS; }

CUresult cuGetErrorName(CUresult error, const char** name) {
#define NAMED(constant)                                                                                      \
  if (error == constant) return *name = #constant, CUDA_SUCCESS
  NAMED(CUDA_ERROR_INVALID_VALUE);
  NAMED(CUDA_ERROR_OUT_OF_MEMORY);
  NAMED(CUDA_ERROR_NO_DEVICE);
  NAMED(CUDA_ERROR_INVALID_DEVICE);
  NAMED(CUDA_ERROR_INVALID_PTX);
  NAMED(CUDA_ERROR_ILLEGAL_ADDRESS);
  return *name = nullptr, CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult, const char** text) { return *text = "mocked", CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int* count) {
  EXPECT(initializer == getpid());
  return *count = contexts.size(), CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  EXPECT(initializer == getpid());
  return *device = ordinal, isDevice(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  EXPECT(isDevice(device));
  return std::snprintf(name, size, "Mock %d", device), CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  EXPECT(isDevice(device));
  if (which == CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z) return *value = 64, CUDA_SUCCESS;
  if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return *value = 9 - device, CUDA_SUCCESS;
  EXPECT(which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return *value = 6 * device, CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* size, CUdevice device) {
  EXPECT(isDevice(device));
  return *size = size_t{1} << 30, CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  EXPECT(initializer == getpid() && isDevice(device));
  (*context = &contexts[device])->isRetained = true;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  EXPECT(initializer == getpid() && context->isRetained && depth < stack.size());
  return stack[depth++] = context, CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) { return *context = current(), --depth, CUDA_SUCCESS; }

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options,
                            void** values) {
  const std::string ptx = static_cast<const char*>(image);
  std::map<CUjit_option, void*> given;
  for (unsigned index = 0; index < count; ++index) given[options[index]] = values[index];
  if (numbers["rejects"]) {
    std::snprintf(static_cast<char*>(given.at(CU_JIT_ERROR_LOG_BUFFER)),
                  reinterpret_cast<uintptr_t>(given.at(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)),
                  "ptxas: not today\n");
    return CUDA_ERROR_INVALID_PTX;
  }
  EXPECT(libraries.contains(ptx) && ptx.find(".entry ") != std::string::npos);
  void* library = dlopen(libraries[ptx].c_str(), RTLD_NOW | RTLD_LOCAL);
  EXPECT(library);
  const size_t name = ptx.find(".entry ") + std::strlen(".entry "), open = ptx.find('(', name);
  CUfunc_st function{current(),
                     ptx.substr(name, open - name),
                     {},
                     reinterpret_cast<decltype(&hasten_grid_run)>(dlsym(library, "hasten_grid_run"))};
  for (size_t at = ptx.find(".param ", open); at < ptx.find(')', open); at = ptx.find(".param ", at + 1)) {
    const std::string line = ptx.substr(at, ptx.find('\n', at) - at);
    EXPECT(line.substr(std::strlen(".param .u"), 3) == "64 ");
    function.isAddress.push_back(line.find(".ptr") != std::string::npos);
  }
  ++numbers["modules"];
  return *module = new CUmod_st{function}, CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  EXPECT(module->function.context == current());
  --numbers["modules"];
  return delete module, CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  EXPECT(module->function.context == current() && module->function.name == name);
  return *function = &module->function, CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction function) {
  EXPECT(function->context == current() && which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  return *value = static_cast<int>(numbers["threads"]), CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  EXPECT(size > 0);
  if (size > static_cast<size_t>(std::max(numbers["capacity"] - numbers["allocated"], 0L)))
    return CUDA_ERROR_OUT_OF_MEMORY;
  numbers["allocated"] += static_cast<long>(size);
  ++numbers["allocations"];
  allocations[*address = nextAddress] = {
      current(), static_cast<char*>(std::memset(std::malloc(size), 0xA5, size)), size};
  nextAddress += (size / 256 + 2) * 256;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  EXPECT(allocations.contains(address) && allocations[address].context == current());
  const CUresult result = finishLegacyStream();
  numbers["allocated"] -= static_cast<long>(allocations[address].size);
  std::free(allocations[address].bytes);
  return allocations.erase(address), result;
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t size) {
  return enqueue(to, std::string(size, static_cast<char>(value)));
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  numbers["uploaded"] += static_cast<long>(size);
  return enqueue(to, {static_cast<const char*>(from), size});
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  // A status word is not counted.
  if (size != sizeof(uint64_t)) numbers["downloaded"] += static_cast<long>(size);
  const CUresult result = finishLegacyStream();
  return std::memcpy(to, bytesAt(from, size, current()), size), result;
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
  finishLegacyStream();
  numbers["copied"] += static_cast<long>(size);
  return enqueue(to, {bytesAt(from, size, current()), size});
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute which, CUdeviceptr address) {
  EXPECT(initializer == getpid() && which == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  if (!around(address)) return CUDA_ERROR_INVALID_VALUE;
  return *static_cast<int*>(value) = static_cast<int>(around(address)->second.context - contexts.data()),
         CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned width,
                        unsigned height, unsigned blockDepth, unsigned sharedBytes, CUstream stream,
                        void** parameters, void** extra) {
  EXPECT(function->context == current() && sharedBytes == 0 && !stream && parameters && !extra);
  EXPECT(x > 0 && x < 1U << 31 && y > 0 && y <= 65535 && z > 0 && z <= 65535);
  EXPECT(width * height * blockDepth > 0 && width * height * blockDepth <= numbers["threads"] &&
         blockDepth <= 64);
  finishLegacyStream();
  Launch launch{*function, {}, {x, y, z, width, height, blockDepth}};
  for (const bool isAddress : function->isAddress) {
    const uint64_t word = *static_cast<uint64_t*>(*parameters++);
    launch.words.push_back(around(word) ? reinterpret_cast<uint64_t>(bytesAt(word, 0, current()))
                           : isAddress  ? kPoison
                                        : word);
  }
  ++numbers["launches"];
  numbers["device"] = current() - contexts.data();
  return pendingLaunches.push_back(launch), CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  current();
  return stream ? (finishWrites(stream), CUDA_SUCCESS) : finishLegacyStream();
}

} // extern "C"
