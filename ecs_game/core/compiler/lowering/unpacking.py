"""Reading the arrays among a program's inputs. Python is slow to ask for a shape and an address.

So it leaves the array object's own address in the input's `last_slot`, and machine code reads the
object's fields, whose places NumPy keeps fixed for compiled extensions.
"""

from ecs_game.core.compiler.kinds import Array
from ecs_game.core.compiler.program import Program

_DATA, _SHAPE, _STRIDES, _FLAGS = (object.__basicsize__ + offset for offset in (0, 16, 24, 48))
_WRITEABLE_BIT = 10

_UNPACK_ONE = f"""
define private void @unpack_one(ptr %parts, i64 %dimensions) noinline nounwind {{
start:
  %shape = getelementptr i64, ptr %parts, i64 2
  %strides = getelementptr i64, ptr %shape, i64 %dimensions
  %last = getelementptr i64, ptr %strides, i64 %dimensions
  %array = load ptr, ptr %last
  %is_new = icmp ne ptr %array, null
  br i1 %is_new, label %unpack, label %done
unpack:
  store ptr null, ptr %last
  %data_at = getelementptr i8, ptr %array, i64 {_DATA}
  %data = load ptr, ptr %data_at
  store ptr %data, ptr %parts
  %flags_at = getelementptr i8, ptr %array, i64 {_FLAGS}
  %flags = load i32, ptr %flags_at
  %masked = and i32 %flags, {1 << _WRITEABLE_BIT}
  %writeable = zext i32 %masked to i64
  %writeable_at = getelementptr i64, ptr %parts, i64 1
  store i64 %writeable, ptr %writeable_at
  %size = mul i64 %dimensions, 8
  %shape_at = getelementptr i8, ptr %array, i64 {_SHAPE}
  %its_shape = load ptr, ptr %shape_at
  call void @llvm.memcpy.p0.p0.i64(ptr %shape, ptr %its_shape, i64 %size, i1 false)
  %strides_at = getelementptr i8, ptr %array, i64 {_STRIDES}
  %its_strides = load ptr, ptr %strides_at
  call void @llvm.memcpy.p0.p0.i64(ptr %strides, ptr %its_strides, i64 %size, i1 false)
  br label %done
done:
  ret void
}}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
"""


def unpacker(program: Program) -> str:
    """The text of the function that `Assembly.unpack` calls."""
    lines = ["", "define private void @unpack(ptr %frame) nounwind {"]
    for given in program.inputs.values():
        if isinstance(given.kind, Array):
            parts, dimensions = f"%parts{given.slot}", given.kind.dimensions
            lines.append(f"{parts} = getelementptr i64, ptr %frame, i64 {given.slot}")
            lines.append(f"call void @unpack_one(ptr {parts}, i64 {dimensions})")
    return "\n".join([*lines, "ret void", "}", _UNPACK_ONE])
