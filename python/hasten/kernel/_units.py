"""Multipliers that give SI base units."""

s = 1.0
ms = 1e-3
us = 1e-6
ns = 1e-9
ps = 1e-12

mHz = 1e-3
Hz = 1.0
kHz = 1e3
MHz = 1e6
GHz = 1e9

uV = 1e-6
mV = 1e-3
V = 1.0
kV = 1e3

dB = 1.0
