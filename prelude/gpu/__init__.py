"""The dialect of GPU kernels. src/backend/gpu/operations.cpp lists the operations that its models call."""
