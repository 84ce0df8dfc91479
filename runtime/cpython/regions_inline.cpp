#include "runtime/cpython/regions.h"

#include "runtime/region_constants.h"

#include <bit>

using namespace hasten::runtime;

namespace {

void keepMapped(int64_t values, int64_t kinds, int64_t index, hasten::region::Mapped kind, int64_t bits) {
  std::bit_cast<int64_t*>(values)[index] = bits;
  std::bit_cast<hasten::region::Mapped*>(kinds)[index] = kind;
}

} // namespace

bool hasten_region_is_due(PyObject* region) { return isDue(*as<RegionObject>(region)); }

int64_t hasten_mapped_int(int64_t values, int64_t index) { return std::bit_cast<int64_t*>(values)[index]; }

double hasten_mapped_float(int64_t values, int64_t index) {
  return std::bit_cast<double>(hasten_mapped_int(values, index));
}

void hasten_keep_mapped_float(int64_t values, int64_t kinds, int64_t index, double result) {
  keepMapped(values, kinds, index, hasten::region::Mapped::Float, std::bit_cast<int64_t>(result));
}

void hasten_keep_mapped_int(int64_t values, int64_t kinds, int64_t index, int64_t result) {
  keepMapped(values, kinds, index, hasten::region::Mapped::Int, result);
}

void hasten_keep_mapped_bool(int64_t values, int64_t kinds, int64_t index, bool result) {
  keepMapped(values, kinds, index, hasten::region::Mapped::Bool, result);
}

int32_t hasten_keep_mapped_object(int64_t values, int64_t kinds, int64_t index, PyObject* result,
                                  PyObject* others) {
  keepMapped(values, kinds, index, hasten::region::Mapped::Other, PyList_GET_SIZE(others));
  return PyList_Append(others, result);
}
