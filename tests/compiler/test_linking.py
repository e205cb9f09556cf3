"""LLVM calls on the system's libraries unasked, and each system has other ones."""

import ctypes

from ecs_game.core.compiler.llvm import machine_code

# A large frame needs Windows' stack probe, and a plain CPU has no instruction for the others.
PROGRAM = """
define void @own.run(ptr %numbers) nounwind {
  %room = alloca [4000 x double]
  %x = load double, ptr %numbers
  %far = fptosi double %x to i64
  %place = getelementptr double, ptr %room, i64 %far
  store volatile double %x, ptr %place
  %down = call double @llvm.floor.f64(double %x)
  %even = call double @llvm.rint.f64(double %x)
  %result = call double @llvm.fma.f64(double %down, double %even, double %x)
  store double %result, ptr %numbers
  ret void
}
declare double @llvm.floor.f64(double)
declare double @llvm.rint.f64(double)
declare double @llvm.fma.f64(double, double, double)
"""


def test_what_llvm_needs_on_the_plainest_cpu_is_found(monkeypatch):
    machine_code._cpu()
    monkeypatch.setattr(machine_code, "_cpu", lambda: ("generic", ""))
    number = ctypes.c_double(3.5)
    code = machine_code.machine_code(PROGRAM, "", "run")
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(code.address_of("run"))(ctypes.addressof(number))
    assert number.value == 3 * 4 + 3.5
