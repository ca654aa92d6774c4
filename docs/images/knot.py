"""Prints a trefoil knot as OBJ, for the picture in the README."""

from math import cos, dist, sin, tau

ALONG, AROUND, RADIUS = 400, 48, 0.56

Vector = tuple[float, ...]


def centre(angle: float) -> Vector:
    return (sin(angle) + 2 * sin(2 * angle), cos(angle) - 2 * cos(2 * angle), -sin(3 * angle))


def unit(a: Vector) -> Vector:
    return tuple(x / dist(a, (0, 0, 0)) for x in a)


def cross(a: Vector, b: Vector) -> Vector:
    return tuple(a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3))


for ring in range(ALONG):
    here, ahead = (centre(tau * (ring + step) / ALONG) for step in (0, 0.01))
    forward = unit(tuple(b - a for a, b in zip(here, ahead, strict=True)))
    side = unit(cross(forward, (0, 0, 1)))
    axes = list(zip(here, side, cross(forward, side), strict=True))
    for place in range(AROUND):
        turn = tau * place / AROUND
        print("v", *(c + RADIUS * (cos(turn) * s + sin(turn) * u) for c, s, u in axes))

for ring in range(ALONG):
    for place in range(AROUND):
        corners = ((0, 0), (0, 1), (1, 1), (1, 0))
        print("f", *((ring + i) % ALONG * AROUND + (place + j) % AROUND + 1 for i, j in corners))
