"""Draws a ring and a ball as text, by marching rays through a distance field. Plain Python, no annotations."""

import math

WIDTH, HEIGHT = 78, 24
SAMPLES = 11  # Rays for each character, in each direction.
SHADES = " .,:;-=+*#%@"


def along(start, direction, t):
    return start[0] + direction[0] * t, start[1] + direction[1] * t, start[2] + direction[2] * t


def dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def unit(v):
    size = math.sqrt(dot(v, v))
    return v[0] / size, v[1] / size, v[2] / size


def distance(point):
    """How far the point is from the nearest surface."""
    x, y, z = point
    x, y = 0.96 * x + 0.28 * y, 0.96 * y - 0.28 * x
    y, z = 0.8 * y - 0.6 * z, 0.8 * z + 0.6 * y
    from_circle = math.sqrt(x * x + z * z) - 1.6
    ring = math.sqrt(from_circle * from_circle + y * y) - 0.4
    ball = math.sqrt(x * x + y * y + z * z) - 0.55
    return min(ring, ball)


def slope(point, axis):
    return distance(along(point, axis, 0.001)) - distance(along(point, axis, -0.001))


def march(start, direction):
    """How far the ray goes before it hits something, or -1.0 if it never does."""
    travelled = 0.0
    for _ in range(200):
        step = distance(along(start, direction, travelled))
        if step < 0.0001:
            return travelled
        travelled += step
        if travelled > 12.0:
            break
    return -1.0


def brightness(u, v, light):
    eye = (0.0, 0.0, -6.0)
    direction = unit((u, v, 2.5))
    travelled = march(eye, direction)
    if travelled < 0.0:
        return 0.0
    point = along(eye, direction, travelled)
    normal = unit((slope(point, (1.0, 0.0, 0.0)), slope(point, (0.0, 1.0, 0.0)), slope(point, (0.0, 0.0, 1.0))))
    in_shadow = march(along(point, normal, 0.01), light) >= 0.0
    return 0.12 if in_shadow else 0.12 + 0.87 * max(0.0, dot(normal, light))


def render():
    light = unit((-0.5, 0.6, -0.7))
    image = [[0.0] * WIDTH for _ in range(HEIGHT)]
    for row in range(HEIGHT * SAMPLES):
        for column in range(WIDTH * SAMPLES):
            u = 2.0 * column / (WIDTH * SAMPLES) - 1.0
            v = 0.56 - 1.32 * row / (HEIGHT * SAMPLES)
            image[row // SAMPLES][column // SAMPLES] += brightness(u, v, light) / (SAMPLES * SAMPLES)
    return image


for line in render():
    print("".join([SHADES[int(level * len(SHADES))] for level in line]).rstrip())
