#include "torch/operations.h"

#include "torch/recording.h"

namespace hasten::torch {
namespace {

using namespace parameter;
using enum Elementwise;

// The ends of mangled names that several signatures share.
constexpr std::string_view kOneTensor = "RKNS_6TensorE";
constexpr std::string_view kTwoTensors = "RKNS_6TensorES4_";
constexpr std::string_view kTensorAndScalar = "RKNS_6TensorERKN3c106ScalarE";
constexpr std::string_view kTensorAndTwoScalars = "RKNS_6TensorERKN3c106ScalarES8_";
constexpr std::string_view kTensorAndInts = "RKNS_6TensorEN3c108ArrayRefIlEE";
constexpr std::string_view kTensorAndSymInts = "RKNS_6TensorEN3c108ArrayRefINS5_6SymIntEEE";

Tensor* invokeReversedDivide(void* multiply, Arguments arguments) {
  static void* const reciprocal = findOperator("reciprocal", kOneTensor);
  Value inverse;
  if (!reciprocal || !isFloat32Or64(dtypeOf(*arguments[0]->tensor())) ||
      !inverse.adopt(invoke<Input>(reciprocal, arguments)))
    return nullptr;
  return invoke<Input, Operand>(multiply, std::array{&inverse, arguments[1]});
}

Tensor* invokeReversedPower(void* power, Arguments arguments) {
  return invoke<Number, Input>(power, std::array{arguments[1], arguments[0]});
}

constexpr Signature kUnary{kOneTensor, invoke<Input>};
constexpr Signature kBinary{kTwoTensors, invoke<Input, Input>};
constexpr Signature kWithNumber{kTensorAndScalar, invoke<Input, Number>};
constexpr Signature kSum{"RKNS_6TensorES4_RKN3c106ScalarE", invoke<Input, Operand, One>};
constexpr Signature kSumWithNumber{kTensorAndTwoScalars, invoke<UntrackedInput, Number, One>};
constexpr Signature kProduct{kTwoTensors, invoke<Input, Operand>};
constexpr Signature kProductWithNumber{kTensorAndScalar, invoke<UntrackedInput, Number>};
constexpr Signature kWithInt{"RKNS_6TensorEl", invoke<Input, Int>};
constexpr Signature kWithTwoInts{"RKNS_6TensorEll", invoke<Input, Int, Int>};
constexpr Signature kSoftmax{"RKNS_6TensorElSt8optionalIN3c1010ScalarTypeEE",
                             invoke<Input, Int, Unspecified>};
constexpr Signature kTotal{"RKNS_6TensorESt8optionalIN3c1010ScalarTypeEE", invoke<Input, Unspecified>};
constexpr Signature kTotalOver{"RKNS_6TensorEN3c1016OptionalArrayRefIlEEbSt8optionalINS5_10ScalarTypeEE",
                               invoke<Input, Dims, Bool, Unspecified>};
constexpr Signature kReduceOver{"RKNS_6TensorEN3c108ArrayRefIlEEb", invoke<Input, IntOrInts, Bool>};
constexpr Signature kVariance{"RKNS_6TensorEb", invoke<Input, Bool>};
constexpr Signature kVarianceOver{"RKNS_6TensorEN3c1016OptionalArrayRefIlEEbb",
                                  invoke<Input, Dims, Bool, Bool>};
constexpr Signature kPosition{"RKNS_6TensorESt8optionalIlEb", invoke<Input, OptionalInt, Bool>};
template <Dtype dtype>
constexpr Signature kConversion{"RKNS_6TensorEN3c1010ScalarTypeEbbSt8optionalINS5_12MemoryFormatEE",
                                invoke<Input, Always<dtype>, Always<false>, Always<false>, Unspecified>};

constexpr Signature kRecordUnary{kOneTensor, invoke<RecordingKeys, Input>};
constexpr Signature kRecordSum{"RKNS_6TensorES6_RKNS2_6ScalarE", invoke<RecordingKeys, Input, Operand, One>};
constexpr Signature kRecordReversed{"RKNS_6TensorERKNS2_6ScalarES9_",
                                    invoke<RecordingKeys, Input, Number, One>};
constexpr Signature kRecordProduct{"RKNS_6TensorES6_", invoke<RecordingKeys, Input, Operand>};
constexpr Signature kRecordPower{"RKNS_6TensorERKNS2_6ScalarE", invoke<RecordingKeys, Input, Number>};

constexpr std::string_view kOver = "input dim|axis keepdim|keepdims=False";
constexpr std::string_view kVarianceParameters = "input dim|axis unbiased=True keepdim|keepdims=False";

// clang-format off
#define HASTEN_COMPARISON(name) \
  {#name " .__" #name "__", "input other", #name "_Tensor", kBinary}, \
  {#name " .__" #name "__", "input other", #name "_Scalar", kWithNumber}

constexpr Operation kOperations[] = {
  // Arithmetic.
  {"add .__add__ .__radd__", "input other", "add_Tensor", kSum, Add, kRecordSum},
  {"add .__add__ .__radd__", "input other", "add_Scalar", kSumWithNumber},
  {"sub .__sub__", "input other", "sub_Tensor", kSum, Subtract, kRecordSum},
  {"sub .__sub__", "input other", "sub_Scalar", kSumWithNumber},
  {".__rsub__", "input other", "rsub_Scalar", {kTensorAndTwoScalars, invoke<Input, Number, One>},
   ReversedSubtract, kRecordReversed},
  {"mul .__mul__ .__rmul__", "input other", "mul_Tensor", kProduct, Multiply, kRecordProduct},
  {"mul .__mul__ .__rmul__", "input other", "mul_Scalar", kProductWithNumber},
  {"div .__truediv__", "input other", "div_Tensor", kProduct, Divide, kRecordProduct},
  {"div .__truediv__", "input other", "div_Scalar", kProductWithNumber},
  {".__rtruediv__>.reciprocal>.__mul__", "input other", "mul_Tensor", {kTwoTensors, invokeReversedDivide}, ReversedDivide},
  {"pow .__pow__", "input exponent", "pow_Tensor_Scalar", kWithNumber, Power, kRecordPower},
  {"pow .__pow__", "input exponent", "pow_Tensor_Tensor", kBinary},
  {".__rpow__>torch.pow", "input other", "pow_Scalar", {"RKN3c106ScalarERKNS_6TensorE", invokeReversedPower}},
  {"neg .__neg__", "input", "neg", kUnary, Negate, kRecordUnary},
  {"abs builtins.abs>.__abs__", "input", "abs", kUnary, Absolute, kRecordUnary},
  {"square", "input", "square", kUnary, Square},
  {"reciprocal", "input", "reciprocal", kUnary, Reciprocal, kRecordUnary},
  {"sqrt", "input", "sqrt", kUnary},
  {"rsqrt", "input", "rsqrt", kUnary},
  {"exp", "input", "exp", kUnary},
  {"log", "input", "log", kUnary},
  {"log1p", "input", "log1p", kUnary},
  {"sin", "input", "sin", kUnary},
  {"cos", "input", "cos", kUnary},
  {"erf", "input", "erf", kUnary},
  {"maximum", "input other", "maximum", kBinary},
  {"minimum", "input other", "minimum", kBinary},
  {"clamp", "input min=None max=None", "clamp",
   {"RKNS_6TensorERKSt8optionalIN3c106ScalarEESA_", invoke<Input, OptionalNumber, OptionalNumber>}},

  // Masks.
  HASTEN_COMPARISON(lt), HASTEN_COMPARISON(le), HASTEN_COMPARISON(gt),
  HASTEN_COMPARISON(ge), HASTEN_COMPARISON(eq), HASTEN_COMPARISON(ne),
  {".__and__", "input other", "bitwise_and_Tensor", kBinary},
  {".__or__", "input other", "bitwise_or_Tensor", kBinary},
  {".__invert__", "input", "bitwise_not", kUnary},
  {"torch.where", "condition input other", "where_self", {"RKNS_6TensorES4_S4_", invoke<Mask, Input, Input>}},
  {".masked_fill", "input mask value", "masked_fill_Scalar", {"RKNS_6TensorES4_RKN3c106ScalarE", invoke<Input, Mask, Number>}},

  // Products.
  {"matmul .__matmul__", "input other", "mm", {kTwoTensors, invoke<Matrix, Matrix>}},
  {"matmul .__matmul__", "input other", "matmul", kBinary},
  {"mm", "input mat2", "mm", kBinary},
  {"bmm", "input mat2", "bmm", kBinary},
  {"dot", "input tensor", "dot", kBinary},
  {"addmm", "input mat1 mat2", "addmm", {"RKNS_6TensorES4_S4_RKN3c106ScalarES8_", invoke<Input, Input, Input, One, One>}},
  {"F.linear", "input weight bias=None", "linear", {"RKNS_6TensorES4_RKSt8optionalIS2_E", invoke<Input, Input, OptionalInput>}},

  // Activations, norms and losses.
  {"relu", "input", "relu", kUnary, Relu, kRecordUnary},
  {"F.relu>torch.relu", "input inplace==False", "relu", kUnary, Relu, kRecordUnary},
  {"tanh F.tanh>.tanh", "input", "tanh", kUnary},
  {"sigmoid F.sigmoid>.sigmoid", "input", "sigmoid", kUnary},
  {"F.silu", "input inplace==False", "silu", kUnary},
  {"F.gelu", "input * approximate='none'", "gelu", {"RKNS_6TensorESt17basic_string_viewIcSt11char_traitsIcEE", invoke<Input, Text>}},
  {"F.leaky_relu", "input negative_slope=0.01 inplace==False", "leaky_relu", kWithNumber},
  {"F.elu", "input alpha=1.0 inplace==False", "elu", {"RKNS_6TensorERKN3c106ScalarES8_S8_", invoke<Input, Number, One, One>}},
  {"F.softplus", "input beta=1 threshold=20", "softplus", {kTensorAndTwoScalars, invoke<Input, Number, Number>}},
  {"softmax F.softmax>.softmax", "input dim", "softmax_int", kSoftmax},
  {"log_softmax F.log_softmax>.log_softmax", "input dim", "log_softmax_int", kSoftmax},
  // The last argument is for cuDNN.
  {"F.layer_norm>torch.layer_norm", "input normalized_shape weight=None bias=None eps=1e-5", "layer_norm",
   {"RKNS_6TensorEN3c108ArrayRefINS5_6SymIntEEERKSt8optionalIS2_ESC_db",
    invoke<Input, Ints, OptionalInput, OptionalInput, Float, Always<true>>}},
  {"F.mse_loss>torch.broadcast_tensors", "input target * reduction='mean'", "mse_loss",
   {"RKNS_6TensorES4_l", invoke<Input, Target, Reduction>}},
  {"F.cross_entropy", "input target weight=None * reduction='mean' ignore_index=-100 label_smoothing=0.0", "cross_entropy_loss",
   {"RKNS_6TensorES4_RKSt8optionalIS2_ElN3c106SymIntEd", invoke<Input, Input, OptionalInput, Reduction, SymInt, Float>}},

  // Reductions.
  {"sum", "input", "sum", kTotal},
  {"sum", kOver, "sum_dim_IntList", kTotalOver},
  {"mean", "input", "mean", kTotal},
  {"mean", kOver, "mean_dim", kTotalOver},
  {"var", "input unbiased=True", "var", kVariance},
  {"var", kVarianceParameters, "var_dim", kVarianceOver},
  {"std", "input unbiased=True", "std", kVariance},
  {"std", kVarianceParameters, "std_dim", kVarianceOver},
  {".max", "input", "max", kUnary},
  {".min", "input", "min", kUnary},
  {"amax", kOver, "amax", kReduceOver},
  {"amin", kOver, "amin", kReduceOver},
  {"logsumexp", kOver, "logsumexp", kReduceOver},
  {"argmax", "input dim|axis=None keepdim|keepdims=False", "argmax", kPosition},
  {"argmin", "input dim|axis=None keepdim|keepdims=False", "argmin", kPosition},

  // Views and conversions.
  {".view", "input size...", "view", {kTensorAndSymInts, invoke<Input, SpreadInts>}},
  {".reshape", "input shape...", "reshape", {kTensorAndSymInts, invoke<Input, SpreadInts>}},
  {".permute", "input dims...", "permute", {kTensorAndInts, invoke<Input, SpreadInts>}},
  {".expand", "input size...", "expand", {"RKNS_6TensorEN3c108ArrayRefINS5_6SymIntEEEb", invoke<Input, SpreadInts, Always<false>>}},
  {"torch.reshape", "input shape", "reshape", {kTensorAndSymInts, invoke<Input, Ints>}},
  {"transpose", "input dim0 dim1", "transpose_int", kWithTwoInts},
  {"flatten", "input start_dim=0 end_dim=-1", "flatten_using_ints", kWithTwoInts},
  {"unsqueeze", "input dim", "unsqueeze", kWithInt},
  {"squeeze", "input", "squeeze", kUnary},
  {"squeeze", "input dim", "squeeze_dim", kWithInt},
  {".t", "input", "t", kUnary},
  {"@T", "input", "numpy_T", {kOneTensor, invoke<Matrix>}},
  {"@mT", "input", "mT", {kOneTensor, invoke<Matrices>}},
  {".__getitem__", "input index", "select_int", {"RKNS_6TensorElN3c106SymIntE", invoke<Input, Always<int64_t{0}>, SymInt>}},
  {".detach", "input", "detach", kUnary},
  // The format is `torch.contiguous_format`.
  {".contiguous", "input", "contiguous", {"RKNS_6TensorEN3c1012MemoryFormatE", invoke<Input, Always<int8_t{0}>>}},
  {".float", "input", "to_dtype", kConversion<Dtype::Float32>},
  {".double", "input", "to_dtype", kConversion<Dtype::Float64>},

  // What sizes and factors are computed from.
  {"@shape @ndim @data .size .dim .numel", "input"},
  {".size", "input dim"},
  {"math.sqrt math.exp math.log math.sin math.cos math.tanh builtins.abs", "number"},
};
// clang-format on

#undef HASTEN_COMPARISON

} // namespace

std::span<const Operation> allOperations() { return kOperations; }

} // namespace hasten::torch
