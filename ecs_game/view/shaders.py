"""GLSL. Every mark is an instanced quad, whose pixels are shaded by distance from its outline.

Point sprites would be simpler, but they vanish as soon as their centre leaves the screen. The
inputs of a vertex shader are named after the fields in `drawing.marks`.
"""

from typing import NamedTuple

from ecs_game.drawing import Lines, Rectangles, Shapes, Texts
from ecs_game.drawing.marks import SHAPES


class Source(NamedTuple):
    vertex: str
    fragment: str


_VERTEX = """#version 330 core
uniform vec2 picture, origin;  // In pixels.
uniform float scale;
flat out vec4 fill;

vec2 corner() { return vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0; }
vec2 pixel(float across, float up) { return origin + vec2(across, up) * scale; }
vec2 turned(vec2 v, vec2 by) { return vec2(v.x * by.x - v.y * by.y, v.x * by.y + v.y * by.x); }
void place(vec2 at, vec4 colour) {
    gl_Position = colour.a > 0.0 ? vec4(at / picture * 2.0 - 1.0, 0.0, 1.0) : vec4(2, 2, 0, 1);
    fill = colour;
}
"""

_FRAGMENT = """#version 330 core
flat in vec4 fill;
in vec2 local;
out vec4 result;

float outside_box(vec2 p, vec2 half_size) {
    vec2 d = abs(p) - half_size;
    return length(max(d, 0.0)) + min(max(d.x, d.y), 0.0);
}
void cover(vec4 colour, float outside) {
    result = vec4(colour.rgb, colour.a * clamp(0.5 - outside, 0.0, 1.0));
}
"""

_SHAPE_NAMES = "".join(f"const int {shape.name} = {index};\n" for index, shape in enumerate(SHAPES))

_SHAPES = Source(
    """
in float x, y, radius, angle, rim, shape_index;
in vec4 colour, second_colour;
out vec2 local;
flat out vec4 second_fill;
flat out float r, darkening;
flat out int shape;
void main() {
    r = radius * scale;
    shape = int(shape_index);
    second_fill = second_colour;
    darkening = rim * clamp(r - 2.0, 0.0, 1.0);  // A dot would be all rim.
    local = r > 0.0 ? corner() * (1.3 * r + 0.5) : vec2(0.0);
    place(pixel(x, y) + turned(local, vec2(cos(angle), sin(angle))), colour);
}
""",
    _SHAPE_NAMES
    + """
flat in vec4 second_fill;
flat in float r, darkening;
flat in int shape;
void main() {
    vec2 p = local, q = abs(local);
    float outside = length(p) - r;
    if (shape == SQUARE) outside = outside_box(p, vec2(0.7 * r)) - 0.15 * r;
    if (shape == TRIANGLE)  // Notched at the back, to show which way it points.
        outside = max(dot(vec2(p.x - 1.3 * r, q.y), vec2(0.41, 0.912)),
                      dot(vec2(p.x + 0.6 * r, q.y), vec2(-0.93, -0.368)));
    if (shape == DIAMOND) outside = (q.x + q.y - 1.15 * r) * 0.7071;
    if (shape == CROSS)
        outside = min(outside_box(p, vec2(1.1, 0.38) * r), outside_box(p, vec2(0.38, 1.1) * r));
    if (shape == RING) outside = abs(outside + 0.1 * r) - 0.1 * r;
    vec4 colour = mix(second_fill, fill, clamp(p.y + 0.5, 0.0, 1.0));
    colour.rgb *= 1.0 - darkening * clamp(outside + 0.5 + clamp(0.14 * r, 0.6, 3.0), 0.0, 1.0);
    cover(colour, outside);
}
""",
)

_RECTANGLES = Source(
    """
in float x, y, width, height, rounding;
in vec4 colour;
out vec2 local;
flat out vec2 half_size;
flat out float r;
void main() {
    half_size = abs(vec2(width, height)) * scale / 2.0;
    r = clamp(rounding * scale, 0.0, min(half_size.x, half_size.y));
    local = corner() * (half_size + 0.5);
    place(pixel(x + width / 2.0, y + height / 2.0) + local, colour);
    fill.a *= min(2.0 * min(half_size.x, half_size.y), 1.0);
}
""",
    """
flat in vec2 half_size;
flat in float r;
void main() { cover(fill, outside_box(local, half_size - r) - r); }
""",
)

_LINES = Source(
    """
in float x, y, to_x, to_y, width;
in vec4 colour;
out vec2 local;
flat out float half_length, r;
void main() {
    vec2 start = pixel(x, y), along = pixel(to_x, to_y) - start;
    half_length = length(along) / 2.0;
    r = max(width * scale, 1.0) / 2.0;
    local = corner() * (vec2(half_length, 0.0) + r + 0.5);
    vec2 direction = half_length > 0.0 ? normalize(along) : vec2(1, 0);
    place(start + along / 2.0 + turned(local, direction), colour);
}
""",
    """
flat in float half_length, r;
void main() { cover(fill, outside_box(local, vec2(half_length, 0.0)) - r); }
""",
)

_TEXTS = Source(
    """
uniform vec4 box, colour;
out vec2 local;
void main() {
    local = corner() * 0.5 + 0.5;
    place(box.xy + local * box.zw, colour);
}
""",
    """
uniform sampler2D letters;
void main() { result = vec4(fill.rgb, fill.a * texture(letters, vec2(local.x, 1.0 - local.y)).r); }
""",
)

SOURCES = {
    kind: Source(_VERTEX + source.vertex, _FRAGMENT + source.fragment)
    for kind, source in {
        Shapes: _SHAPES,
        Rectangles: _RECTANGLES,
        Lines: _LINES,
        Texts: _TEXTS,
    }.items()
}
