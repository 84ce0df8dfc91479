// The forms of a kernel's arguments, and the 8-byte words that each is passed as. D is the name of a dtype:
// bool, int8 to int64, uint8 to uint64, float32 or float64. A form has no spaces.
//
//   Form          Stands for                              Words
//   none          None                                    none
//   bool, float   Python's                                the value
//   int32         Python's int, within that range         the value. Any int dtype may be named.
//   scalar[D]     a NumPy scalar                          the value; a float32 is passed as a double
//   tuple[F,...]  a tuple                                 those of its items
//   ptr[D]        a native.ptr to its memory's start      address, count of elements
//   ptr[D,offset] one to anywhere                         address of the start, count, index
//   buffer[D]     an array.array or a Buffer[T]           address, length
//   view[D]       a memoryview of one axis, contiguous    the same
//   bytes[uint8]  a bytearray, or with `const` a bytes    the same
//   array[D,N]    a C-contiguous NumPy array of N axes    address, N extents
//   array[D,N,strided]  any other, aligned                address of the first element, N extents, N strides
//   in
//                                                         elements, which may be negative
//
// Memory that cannot be written has a last argument `const`, as in ptr[float64,const]. Addresses are aligned
// for D, or to 8 bytes for a ptr that the kernel casts. Two arguments may overlap. Counts are below 2**48.
// The three sequences give Python's numbers and differ only in their errors; an array gives NumPy's scalars.
#pragma once

#include "ir/ir.h"

namespace hasten::gpu {

struct Word {
  /// What follows the argument's name in this word's, as in "", "_size" or "_shape0".
  std::string suffix;
  /// Bool, I64, F64, or Native for an address.
  ir::Rep rep = ir::Rep::I64;
  /// For an address.
  ir::Element element = ir::Element::U8;
  /// For an I64. A uint64 has the range of its bits.
  ir::Range range = ir::Range::i64();
};

/// Throws Refusal for what is not one of the forms above.
std::vector<Word> wordsOf(std::string_view form);

/// The form for an annotation's canonical text, as in "hasten.native.ptr[float]". Empty if it has none.
std::string formOfAnnotation(std::string_view annotation);

std::optional<ir::Element> elementNamed(std::string_view dtype);
std::string_view nameOf(ir::Element element);
unsigned sizeOf(ir::Element element);

} // namespace hasten::gpu
