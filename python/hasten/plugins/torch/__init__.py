"""Evaluates runs of tensor operations through ATen. See docs/pytorch.md."""
