"""The dialect of `hasten.grad`. src/autodiff differentiates what is made of it."""
