// The road from source to an artifact.
#pragma once

#include "backend/c/options.h"
#include "backend/common/input.h"
#include "lower/program.h"
#include "pipeline/packaging.h"
#include "support/build_services.h"
#include "support/report.h"

namespace hasten {

struct CompileRequest {
  enum class Product : uint8_t {
    Report,        ///< Analysis only.
    LoweredIr,     ///< Text of the generic IR.
    SpecializedIr, ///< Text of the typed IR, before any pass.
    CanonicalIr,   ///< The same after the first simplification.
    Ir,            ///< Text of a `.hir` file, which has all that a backend receives.
    IrView,        ///< The same as JSON, for an installed backend.
    LlvmIr,        ///< Text of the optimized LLVM IR.
    CSource,       ///< Text of a translation unit of C or C++.
    CHeader,       ///< Text of a library's header.
    Artifact,      ///< A shared library at `artifactPath`, or an executable if the program is standalone.
  };
  Product product = Product::Artifact;
  ProgramRequest program;
  struct Stored {
    /// What messages call it.
    std::string file;
    std::string text;
  };
  /// A `.hir` file, which takes the place of `program`.
  std::optional<Stored> stored;
  /// For the IR's text. Unless it has a name, stored IR keeps its own.
  Packaging packaging;
  std::string runtimeDirectory;
  std::string artifactPath;
  BuildServices services;
  int optLevel = 2;
  bool compileAll = false;
  /// Take every Nth exit to the general body; 0 for none.
  int stressExits = 0;
  /// The path of Z3's library, if it is to remove checks.
  std::string prover;
  /// Verify the IR after each pass, not only before the backend.
  bool verifyEachPass = false;
  /// Use every feature of this machine's processor rather than the portable baseline.
  bool hostCpu = true;
  /// The machine to build for. Empty for this one.
  std::string triple;
  /// The artifact is built by a C compiler.
  bool usesCBackend = false;
  backend::COptions c;
  /// For an extension module: its `PyInit_` symbols, and what runtime/cpython/extension.cpp reads from the
  /// end of the payload. It is written even if nothing is worth compiling.
  std::vector<std::string> extensionInits;
  std::string shipment;
};

struct CompileResult {
  /// False when CPython cannot compile the main module; nothing else is set then.
  bool valid = false;
  /// False when nothing was worth compiling, so the program runs as plain Python.
  bool wroteArtifact = false;
  std::string text;
  Report report;
  std::vector<Input> inputs;
  UnitCounts units;
  backend::Form form = backend::Form::Hosted;
  /// That of stored IR.
  Packaging packaging;
  /// Seconds spent in each phase, in order.
  std::vector<std::pair<std::string, double>> timings;
};

/// Needs the GIL. Throws InternalFault for a bug of ours, and std::system_error if writing fails.
CompileResult compile(const CompileRequest& request);
/// For a request with stored IR. Throws Refusal, with the line, if that is not valid.
CompileResult compileStored(const CompileRequest& request);

} // namespace hasten
