// Compiles only if Hasten's declarations agree with the header that HEADER names: cuda.h, or with DLPACK
// defined, dlpack.h.
#include HEADER

#include "driver/cuda/api.h"
#include "driver/cuda/dlpack.h"

#include <string_view>
#include <type_traits>

#define SAME_VALUE(ours, theirs)                                                                             \
  static_assert(static_cast<unsigned long>(ours) == static_cast<unsigned long>(theirs))

#ifdef DLPACK

using namespace hasten::dlpack;

#define SAME_FIELD(Ours, ours, Theirs, theirs)                                                               \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) &&                                          \
                sizeof(Ours{}.ours) == sizeof(Theirs{}.theirs))

static_assert(sizeof(Tensor) == sizeof(DLTensor) && sizeof(Versioned) == sizeof(DLManagedTensorVersioned));
static_assert(offsetof(DLManagedTensor, dl_tensor) == 0);
SAME_FIELD(Tensor, data, DLTensor, data);
SAME_FIELD(Tensor, place, DLTensor, device.device_type);
SAME_FIELD(Tensor, ordinal, DLTensor, device.device_id);
SAME_FIELD(Tensor, axes, DLTensor, ndim);
SAME_FIELD(Tensor, kind, DLTensor, dtype.code);
SAME_FIELD(Tensor, bits, DLTensor, dtype.bits);
SAME_FIELD(Tensor, lanes, DLTensor, dtype.lanes);
SAME_FIELD(Tensor, shape, DLTensor, shape);
SAME_FIELD(Tensor, strides, DLTensor, strides);
SAME_FIELD(Tensor, byteOffset, DLTensor, byte_offset);
SAME_FIELD(Versioned, major, DLManagedTensorVersioned, version.major);
SAME_FIELD(Versioned, flags, DLManagedTensorVersioned, flags);
SAME_FIELD(Versioned, tensor, DLManagedTensorVersioned, dl_tensor);
SAME_VALUE(kMajorVersion, DLPACK_MAJOR_VERSION);
SAME_VALUE(kReadOnly, DLPACK_FLAG_BITMASK_READ_ONLY);
SAME_VALUE(kCopied, DLPACK_FLAG_BITMASK_IS_COPIED);
SAME_VALUE(Place::Cpu, kDLCPU);
SAME_VALUE(Place::Cuda, kDLCUDA);
SAME_VALUE(Place::CudaHost, kDLCUDAHost);
SAME_VALUE(Place::CudaManaged, kDLCUDAManaged);
SAME_VALUE(Kind::Int, kDLInt);
SAME_VALUE(Kind::Unsigned, kDLUInt);
SAME_VALUE(Kind::Float, kDLFloat);
SAME_VALUE(Kind::Bool, kDLBool);

#else

using namespace hasten::cuda;

/// What cuda.h calls one of our types.
template <class T>
struct Official {
  using Type = T;
};
template <class T>
struct Official<T*> {
  using Type = typename Official<T>::Type*;
};
template <class Returned, class... Parameters>
struct Official<Returned(Parameters...)> {
  using Type = typename Official<Returned>::Type(typename Official<Parameters>::Type...);
};

#define STANDS_FOR(Ours, Theirs)                                                                             \
  template <>                                                                                                \
  struct Official<Ours> {                                                                                    \
    using Type = Theirs;                                                                                     \
    static_assert(sizeof(Ours) == sizeof(Theirs));                                                           \
  }

STANDS_FOR(Result, CUresult);
STANDS_FOR(DeviceAttribute, CUdevice_attribute);
STANDS_FOR(FunctionAttribute, CUfunction_attribute);
STANDS_FOR(PointerAttribute, CUpointer_attribute);
STANDS_FOR(JitOption, CUjit_option);
STANDS_FOR(Context, CUcontext);
STANDS_FOR(Module, CUmodule);
STANDS_FOR(Function, CUfunction);
STANDS_FOR(Stream, CUstream);

#define SPELLED(name) std::string_view(#name)
#define FUNCTION(name, publicName, symbol, ...)                                                              \
  static_assert(std::is_same_v<Official<decltype(Api::name)>::Type, decltype(&publicName)>);                 \
  static_assert(SPELLED(publicName) == #symbol);
#include "driver/cuda/api.def"

SAME_VALUE(Result::Success, CUDA_SUCCESS);
SAME_VALUE(DeviceAttribute::MostBlockDepth, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
SAME_VALUE(DeviceAttribute::Major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_VALUE(DeviceAttribute::Minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME_VALUE(FunctionAttribute::MostThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME_VALUE(PointerAttribute::DeviceOrdinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME_VALUE(JitOption::ErrorLog, CU_JIT_ERROR_LOG_BUFFER);
SAME_VALUE(JitOption::ErrorLogSize, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);

// A cast to a pointer is no constant, so this one is compared as text.
#define EXPANDED(name) SPELLED(name)
static_assert(kLegacyStream == 1 && EXPANDED(CU_STREAM_LEGACY) == "((CUstream)0x1)");

#endif
