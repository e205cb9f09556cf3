"""GLSL. Every mark is an instanced quad, whose pixels are shaded by distance from its outline.

Point sprites would be simpler, but they vanish as soon as their centre leaves the screen. The
inputs of a vertex shader are named after the fields in `drawing.marks`.
"""

from typing import NamedTuple

from ecs_game.drawing import Grids, Images, Lines, Rectangles, Shapes, Texts
from ecs_game.drawing.marks import SHAPES
from ecs_game.view.rendering.atlas import TABLE_WIDTH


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

_TABLE = f"""
uniform sampler2D table;  // See atlas.frame_table.
vec4 entry(int row) {{
    return texelFetch(table, ivec2(row % {TABLE_WIDTH}, row / {TABLE_WIDTH}), 0);
}}
"""

_SAMPLING = """
uniform sampler2D pixels;
// `share` is the way across `box`, which is `drawn` pixels large on the screen.
vec4 sampled(vec2 share, vec4 box, vec2 drawn, float crisp) {
    vec2 size = box.zw - box.xy, texel = box.xy + share * size, density = size / drawn;
    float level = clamp(log2(max(density.x, density.y)), 0.0, floor(log2(min(size.x, size.y))));
    if (crisp > 0.0 && level < 0.5) { texel = floor(texel) + 0.5; level = 0.0; }
    vec2 inset = min(vec2(exp2(ceil(level))), size) / 2.0;  // Keeps clear of the next frame.
    texel = clamp(texel, box.xy + inset, box.zw - inset);
    vec4 colour = textureLod(pixels, texel / vec2(textureSize(pixels, 0)), level);
    return vec4(colour.rgb / max(colour.a, 0.001), colour.a) * fill;
}
"""

_IMAGES = Source(
    _TABLE
    + """
in float x, y, width, height, angle, frame, flip_x, flip_y, picture_index;
in vec4 colour;
out vec2 local;
flat out vec4 box;
flat out vec2 drawn;
flat out float crisp;
void main() {
    vec4 head = entry(int(picture_index));
    int row = int(head.x) + 3 * int(frame);
    vec4 sides = entry(row + 1);
    vec2 size = vec2(width, height == 0.0 ? width * entry(row + 2).x : height) * scale;
    vec2 share = corner() * 0.5 + 0.5;
    box = entry(row);
    crisp = head.y;
    drawn = abs((sides.zw - sides.xy) * size);
    local = vec2(share.x, 1.0 - share.y);
    vec2 offset = mix(sides.xy, sides.zw, share) * size * (1.0 - 2.0 * vec2(flip_x, flip_y));
    place(pixel(x, y) + turned(offset, vec2(cos(angle), sin(angle))), colour);
}
""",
    _SAMPLING
    + """
flat in vec4 box;
flat in vec2 drawn;
flat in float crisp;
void main() { result = sampled(local, box, drawn, crisp); }
""",
)

_GRIDS = Source(
    """
in float x, y, width, height;
in vec4 colour;
out vec2 local;
flat out vec2 drawn;
void main() {
    // Cut to the picture, since the GPU's floats cannot place a far corner exactly.
    vec2 start = pixel(x, y), size = vec2(width, height) * scale;
    vec2 at = clamp(start + (corner() * 0.5 + 0.5) * size, vec2(0.0), picture);
    local = (at - start) / size;
    drawn = abs(size);
    place(at, colour);
}
""",
    _TABLE
    + _SAMPLING
    + """
uniform isampler2D tiles;
uniform bool tiled;
flat in vec2 drawn;
void main() {
    if (!tiled) {
        result = sampled(local, vec4(0, 0, textureSize(pixels, 0)), drawn, 1.0);
        return;
    }
    vec2 count = vec2(textureSize(tiles, 0));
    vec2 cell = clamp(floor(local * count), vec2(0), count - 1.0);
    int tile = texelFetch(tiles, ivec2(cell), 0).r;
    if (tile < 0) discard;
    vec2 share = local * count - cell;
    share.y = 1.0 - share.y;
    if ((tile & 4) != 0) share.x = 1.0 - share.x;
    if ((tile & 2) != 0) share.y = 1.0 - share.y;
    if ((tile & 1) != 0) share = share.yx;
    vec4 head = entry(0);
    result = sampled(share, entry(int(head.x) + 3 * (tile >> 3)), drawn / count, head.y);
}
""",
)

SOURCES = {
    kind: Source(_VERTEX + source.vertex, _FRAGMENT + source.fragment)
    for kind, source in {
        Shapes: _SHAPES,
        Rectangles: _RECTANGLES,
        Lines: _LINES,
        Texts: _TEXTS,
        Images: _IMAGES,
        Grids: _GRIDS,
    }.items()
}
