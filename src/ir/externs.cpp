#include "ir/externs.h"

#include <llvm/ADT/STLExtras.h>

namespace hasten::ir {
namespace {

/// These only compute, or test or read an immutable object that the caller keeps alive.
constexpr std::string_view kExternsWithoutGil[] = {
    "hasten_bytes_at",        "hasten_bytes_length",    "hasten_dict_code",       "hasten_hash_tuple_end",
    "hasten_hash_tuple_item", "hasten_is_bool",         "hasten_is_float",        "hasten_is_function",
    "hasten_is_int",          "hasten_is_module",       "hasten_round_to_single", "hasten_set_code",
    "hasten_set_loose_code",  "hasten_set_loose_step",  "hasten_str_at",          "hasten_str_equal",
    "hasten_str_length",      "hasten_unbox_float",     "hasten_unbox_int",       "hasten_unit_scale",
    "hasten_half_to_float",   "hasten_float_to_half",   "hasten_int_to_single",   "hasten_numpy_apply",
    "hasten_prefetch",        "hasten_atomic",          "hasten_atomic_swap",     "hasten_atomic_fence",
    "hasten_give_way",        "hasten_team_member",     "hasten_team_next",       "hasten_team_first",
    "hasten_team_end",        "hasten_team_seat",       "hasten_team_add_term",   "hasten_fusion_cursor",
    "hasten_fusion_next",     "hasten_fusion_block",    "hasten_fusion_spare",    "hasten_fusion_output",
    "hasten_fusion_run_loop", "hasten_float_from_bits", "hasten_float_to_bits",
};

} // namespace

bool needsGil(const Extern& callee) {
  const bool isLibm = callee.effects == Extern::Effects::Pure && !callee.symbol.starts_with("hasten_") &&
                      llvm::none_of(callee.params, isCounted);
  return !isLibm && !llvm::is_contained(kExternsWithoutGil, callee.symbol);
}

} // namespace hasten::ir
