// The `with` blocks of a kernel. Nothing runs concurrently: a parallel block rewinds the cursor after each of
// its branches, and leaves it where the longest one ended.
#pragma once

#include "kernel/trees.h"
#include "lower/front_end.h"

#include <map>

namespace hasten::kernel {

class Blocks {
public:
  void lowerWith(Node statement, Lowering& lowering);
  /// For a call or a nested block, which may be a branch of a parallel one.
  void after(Node node, Lowering& lowering) const;

private:
  struct Branch {
    ir::LocalId start, end;
    /// Inside a sequential block it only counts toward the end.
    bool rewinds = true;
  };
  void markBranches(Node node, const Branch& branch);
  void lowerParallel(Node statement, bool byStatements, Lowering& lowering);
  static void finish(const Branch& branch, Lowering& lowering);

  std::map<Node, Branch> branches_;
};

} // namespace hasten::kernel
