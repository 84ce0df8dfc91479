// with_hasten.py, in CUDA C.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kBlock = 256, kTile = 16;

__global__ void saxpy(int n, double a, const double* x, double* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void reduction(int n, const double* x, double* sums) {
  __shared__ double partial[kBlock];
  const int thread = threadIdx.x, i = blockIdx.x * blockDim.x + thread;
  partial[thread] = i < n ? x[i] : 0.0;
  __syncthreads();
  for (int stride = kBlock / 2; stride > 0; stride /= 2) {
    if (thread < stride) partial[thread] += partial[thread + stride];
    __syncthreads();
  }
  if (thread == 0) sums[blockIdx.x] = partial[0];
}

__global__ void matmul(int n, const double* a, const double* b, double* c) {
  __shared__ double left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
  double total = 0.0;
  for (int start = 0; start < n; start += kTile) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) total += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = total;
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(1);
}

double* filled(int size, int period) {
  std::vector<double> items(size);
  for (int i = 0; i < size; ++i) items[i] = (i % period - 4) / 4.0;
  double* memory = nullptr;
  check(cudaMalloc(&memory, size * sizeof(double)));
  check(cudaMemcpy(memory, items.data(), size * sizeof(double), cudaMemcpyHostToDevice));
  return memory;
}

template <class Launch>
void measure(const char* name, const double* out, int size, int repeat, Launch launch) {
  launch();
  check(cudaGetLastError());
  std::vector<double> items(size), times;
  check(cudaMemcpy(items.data(), out, size * sizeof(double), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (int i = 0; i < size; ++i) checksum += (i % 7 + 1) * items[i];
  for (int turn = 0; turn <= repeat; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    launch();
    check(cudaDeviceSynchronize());
    if (turn > 0)
      times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  std::printf("%s %g %.17g\n", name, times[times.size() / 2], checksum);
}

int main(int, char** words) {
  const int count = std::atoi(words[1]), side = std::atoi(words[2]), repeat = std::atoi(words[3]);
  const int blocks = (count + kBlock - 1) / kBlock;
  double *x = filled(count, 13), *y = filled(count, 11), *sums = filled(blocks, 5);
  measure("saxpy", y, count, repeat, [&] { saxpy<<<blocks, kBlock>>>(count, 2.0, x, y); });
  measure("reduction", sums, blocks, repeat, [&] { reduction<<<blocks, kBlock>>>(count, x, sums); });
  double *a = filled(side * side, 13), *b = filled(side * side, 11), *c = filled(side * side, 5);
  const dim3 grid(side / kTile, side / kTile), block(kTile, kTile);
  measure("matmul", c, side * side, repeat, [&] { matmul<<<grid, block>>>(side, a, b, c); });
  x = filled(1, 13), y = filled(1, 11);
  measure("launch", y, 1, repeat, [&] { saxpy<<<1, 1>>>(1, 2.0, x, y); });
}
