"""Drawing a frame with OpenGL. Import it only after `display.prepare_pyglet`."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from ecs_game.drawing import Grids, Images, Texts
from ecs_game.drawing.canvas import Area
from ecs_game.drawing.marks import Marks
from ecs_game.view.rendering import lettering, textures
from ecs_game.view.rendering.camera import Camera
from ecs_game.view.rendering.frame import Frame
from ecs_game.view.rendering.packing import anchor_near, pack, pixel_box, words_needed
from ecs_game.view.rendering.shaders import SOURCES, Source
from ecs_game.view.rendering.textures import new_name

_UNITS = {"table": textures.TABLE, "tiles": textures.TILES}


class _Program:
    def __init__(self, source: Source) -> None:
        linked = ShaderProgram(Shader(source.vertex, "vertex"), Shader(source.fragment, "fragment"))
        self._linked, self.id = linked, linked.id
        # Built-in inputs, such as gl_VertexID, have no location.
        self.inputs = {k: v["location"] for k, v in linked.attributes.items() if v["location"] >= 0}
        self.uniforms = {name: found["location"] for name, found in linked.uniforms.items()}
        gl.glUseProgram(self.id)
        for name in _UNITS.keys() & self.uniforms.keys():
            gl.glUniform1i(self.uniforms[name], _UNITS[name])


@dataclass
class _Slot:
    """A buffer and what is in it, so that marks kept from the last frame are not sent again."""

    vertex_array: int
    buffer: int
    nbytes: int = 0
    marks: Marks | None = None
    anchor: tuple[float, float] = (0, 0)


class Gpu:
    """Draws frames in the context that was current when it was made, and goes with that context.

    It draws into a framebuffer of its own: EGL's has 16-bit colour and cannot be resized.
    """

    def __init__(self) -> None:
        self._programs = {kind: _Program(source) for kind, source in SOURCES.items()}
        self._slots: dict[tuple[str, int, type], _Slot] = {}
        self._no_inputs = new_name(gl.glGenVertexArrays)
        self._framebuffer, self._pixels = (
            new_name(gl.glGenFramebuffers),
            new_name(gl.glGenRenderbuffers),
        )
        self._corner = self._size = (0, 0)
        self._textures = textures.Textures()

    def draw(self, frame: Frame, size: tuple[int, int]) -> None:
        """`size` is in real pixels, of which a dense screen has more than the camera."""
        self._use_framebuffer(size)
        self._draw(frame, (0, 0), size, backdrop=True)

    def draw_within(
        self, frame: Frame, corner: tuple[int, int], size: tuple[int, int], backdrop: bool
    ) -> None:
        """Draw in part of somebody else's framebuffer, and leave their settings as they were."""
        with _borrowed_state():
            self._draw(frame, corner, size, backdrop)

    def free(self) -> None:
        """For a context that goes on without it."""
        self._textures.clear()
        while self._slots:
            _, slot = self._slots.popitem()
            gl.glDeleteVertexArrays(1, gl.GLuint(slot.vertex_array))
            gl.glDeleteBuffers(1, gl.GLuint(slot.buffer))

    def _draw(
        self, frame: Frame, corner: tuple[int, int], size: tuple[int, int], backdrop: bool
    ) -> None:
        if size != self._size:
            for program in self._programs.values():
                gl.glUseProgram(program.id)
                gl.glUniform2f(program.uniforms["picture"], *size)
        self._corner, self._size = corner, size
        gl.glViewport(*corner, *size)
        self._textures.begin_frame()
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ZERO, gl.GL_ONE)
        camera = frame.camera
        screen = Camera(camera.width / 2, camera.height / 2, 1.0, camera.width, camera.height)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        for area, (red, green, blue) in frame.ground.fills if backdrop else ():
            self._clip(area, camera)
            gl.glClearColor(red, green, blue, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        self._draw_all("ground", frame.ground.grid if backdrop else (), screen)
        self._clip(frame.clip or (0, 0, camera.width, camera.height), camera)
        self._draw_all("world", frame.canvas.marks, camera, frame.shifts)
        gl.glDisable(gl.GL_SCISSOR_TEST)
        self._draw_all("screen", frame.canvas.screen.marks, screen)
        # Once a frame, in place of pyglet's check after every call, which triples their cost.
        if error := gl.glGetError():
            raise RuntimeError(f"OpenGL error {error:#x} while drawing {size[0]} x {size[1]}")

    def present(self) -> None:
        """Copy the picture to the window."""
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0)
        whole = (0, 0, *self._size)
        gl.glBlitFramebuffer(*whole, *whole, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)

    def picture(self) -> Image.Image:
        """The last frame drawn, without alpha."""
        width, height = self._size
        pixels = np.empty((height, width, 4), np.uint8)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._framebuffer)
        gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return Image.frombytes("RGB", self._size, pixels.data, "raw", "RGBX", 0, -1)

    def _use_framebuffer(self, size: tuple[int, int]) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._framebuffer)
        if size != self._size:
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, self._pixels)
            gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_RGBA8, *size)
            gl.glFramebufferRenderbuffer(
                gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, self._pixels
            )

    def _clip(self, area: Area, camera: Camera) -> None:
        left, bottom, width, height = pixel_box(area, (camera.width, camera.height), self._size)
        gl.glScissor(self._corner[0] + left, self._corner[1] + bottom, width, height)

    def _draw_all(
        self,
        layer: str,
        all_marks: Sequence[Marks],
        camera: Camera,
        shifts: Sequence[tuple[float, float]] = ((0, 0),),
    ) -> None:
        width, height = self._size
        real = Camera(camera.x, camera.y, camera.scale * width / camera.width, width, height)
        anchor = anchor_near(real)
        origins = [real.to_screen(anchor[0] + x, anchor[1] + y) for x, y in shifts]
        for index, marks in enumerate(all_marks):
            program = self._programs[type(marks)]
            gl.glUseProgram(program.id)
            if isinstance(marks, Texts):
                self._write(marks, real, program)
                continue
            if (key := (layer, index, type(marks))) not in self._slots:
                self._slots[key] = _Slot(new_name(gl.glGenVertexArrays), new_name(gl.glGenBuffers))
            slot = self._slots[key]
            gl.glBindVertexArray(slot.vertex_array)
            if slot.marks is not marks or slot.anchor != anchor:
                slot.marks, slot.anchor = marks, anchor
                self._upload(marks, slot, program)
            self._bind_images(marks, program)
            gl.glUniform1f(program.uniforms["scale"], real.scale)
            for origin in origins:
                gl.glUniform2f(program.uniforms["origin"], *origin)
                gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(marks))

    def _bind_images(self, marks: Marks, program: _Program) -> None:
        if isinstance(marks, Images):
            self._textures.bind_pictures(marks.pictures[0])
        elif isinstance(marks, Grids):
            if picture := marks.picture[0]:
                self._textures.bind_pictures([picture])
            self._textures.bind_cells(marks.cells[0])
            gl.glUniform1i(program.uniforms["tiled"], bool(picture))

    def _upload(self, marks: Marks, slot: _Slot, program: _Program) -> None:
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, slot.buffer)
        if (needed := 4 * words_needed(marks)) > slot.nbytes:
            slot.nbytes = 2 * needed
            gl.glBufferData(gl.GL_ARRAY_BUFFER, slot.nbytes, None, gl.GL_STREAM_DRAW)
        # Straight into the driver's memory, which is at a new address each time: a view of it that
        # was kept from an earlier frame would silently stop uploading.
        access = gl.GL_MAP_WRITE_BIT | gl.GL_MAP_INVALIDATE_BUFFER_BIT
        address: Any = gl.glMapBufferRange(gl.GL_ARRAY_BUFFER, 0, needed, access)
        if not address:
            raise MemoryError(f"OpenGL has no room for {len(marks):,} {type(marks).__name__}")
        memory = (ctypes.c_byte * slot.nbytes).from_address(address)
        try:
            words = np.frombuffer(memoryview(memory), np.float32, needed // 4)
            places = pack(marks, program.inputs, slot.anchor, words)
        finally:
            gl.glUnmapBuffer(gl.GL_ARRAY_BUFFER)
        for location, (offset, is_colour, every) in zip(
            program.inputs.values(), places, strict=True
        ):
            count, kind = (4, gl.GL_UNSIGNED_BYTE) if is_colour else (1, gl.GL_FLOAT)
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, count, kind, is_colour, 0, offset)
            gl.glVertexAttribDivisor(location, every)

    def _write(self, texts: Texts, camera: Camera, program: _Program) -> None:
        gl.glBindVertexArray(self._no_inputs)
        for inscription, box, colour in lettering.placed(texts, camera):
            self._textures.bind_text(inscription)
            gl.glUniform4f(program.uniforms["box"], *box)
            gl.glUniform4f(program.uniforms["colour"], *colour)
            gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, 1)


@contextmanager
def _borrowed_state() -> Iterator[None]:
    """Put back the settings that pyglet's own drawing takes to be as it left them."""
    switches = (gl.GL_BLEND, gl.GL_SCISSOR_TEST, gl.GL_DEPTH_TEST, gl.GL_CULL_FACE)
    enabled = [switch for switch in switches if gl.glIsEnabled(switch)]
    viewport, scissor, colour = (gl.GLint * 4)(), (gl.GLint * 4)(), (gl.GLfloat * 4)()
    gl.glGetIntegerv(gl.GL_VIEWPORT, viewport)
    gl.glGetIntegerv(gl.GL_SCISSOR_BOX, scissor)
    gl.glGetFloatv(gl.GL_COLOR_CLEAR_VALUE, colour)
    blending = (
        gl.GL_BLEND_SRC_RGB,
        gl.GL_BLEND_DST_RGB,
        gl.GL_BLEND_SRC_ALPHA,
        gl.GL_BLEND_DST_ALPHA,
    )
    factors, program = list(map(_setting, blending)), _setting(gl.GL_CURRENT_PROGRAM)
    alignment = _setting(gl.GL_UNPACK_ALIGNMENT)
    for switch in switches:
        gl.glDisable(switch)
    try:
        yield
    finally:
        for switch in switches:
            (gl.glEnable if switch in enabled else gl.glDisable)(switch)
        gl.glViewport(*viewport)
        gl.glScissor(*scissor)
        gl.glClearColor(*colour)
        gl.glBlendFuncSeparate(*factors)
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, alignment)
        gl.glUseProgram(program)
        gl.glBindVertexArray(0)
        gl.glActiveTexture(gl.GL_TEXTURE0)


def _setting(name: int) -> int:
    gl.glGetIntegerv(name, value := gl.GLint())
    return value.value
