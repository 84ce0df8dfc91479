#include "support/libdevice.h"

#include <sstream>
#include <vector>

namespace hasten {

std::string findLibdevice(std::span<const std::string> packageDirectories) {
  namespace fs = std::filesystem;
  const auto variable = [](const char* name) -> std::string {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  if (std::string chosen = variable("HASTEN_LIBDEVICE"); !chosen.empty()) return chosen;
  std::error_code ignored;
  std::vector<fs::path> roots{variable("CUDA_HOME"), variable("CUDA_PATH")};
  std::istringstream directories(variable("PATH"));
  for (std::string directory; std::getline(directories, directory, ':');)
    roots.push_back(fs::canonical(fs::path(directory) / "ptxas", ignored).parent_path().parent_path());
  roots.emplace_back(variable("CONDA_PREFIX"));
  for (const fs::path directory : packageDirectories)
    roots.insert(roots.end(), {directory / "nvidia/cu13", directory / "nvidia/cuda_nvcc"});
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"});
  for (const fs::path& root : roots)
    if (const fs::path file = root / "nvvm/libdevice/libdevice.10.bc";
        !root.empty() && fs::is_regular_file(file, ignored))
      return file;
  return "";
}

} // namespace hasten
