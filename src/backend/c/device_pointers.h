// Device IR has one kind of address. This finds the C type that each one would have been written with.
#pragma once

#include "backend/gpu/kernel.h"

namespace hasten::backend::c {

struct DevicePointer {
  /// A bit for each element that the memory may have been made with.
  uint32_t elements = 0;
  /// Something may be stored through it, or through a pointer that it becomes.
  bool isWritten = false;
  bool mayBeGlobal = false;

  bool pointsTo(ir::Element element) const { return elements == 1U << llvm::to_underlying(element); }
  std::string type() const;
};

class DevicePointers {
public:
  explicit DevicePointers(const gpu::Kernel& kernel);

  const DevicePointer& of(ir::FunctionId function, ir::ValueId value) const {
    return pointers_[function][value.index];
  }
  const DevicePointer& ofResult(ir::FunctionId function, size_t index) const {
    return pointers_[function][pointers_[function].size() - 1 - index];
  }

private:
  /// Each function's values, and then its results, backwards.
  Table<ir::FunctionId, std::vector<DevicePointer>> pointers_;
};

std::string typeOfElement(ir::Element element);

} // namespace hasten::backend::c
