"""Has LLVM optimise each kernel once, as a whole, which takes half as long as numba's own way.

numba optimises every function and makes machine code of it, and then does both again within each caller.
Here an inner function, which is one that Python cannot call, is only tidied and kept for its callers to link.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding, ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

# How numba's names for two kinds of symbol begin.
PYTHON_WRAPPER = "_ZN7cpython"
ENVIRONMENT = "_ZN08NumbaEnv"


@contextmanager
def as_wholes(context: Any) -> Iterator[None]:
    """Use `Library` for all that numba's `context` compiles or loads in this block. Other threads wait."""
    with global_compiler_lock:
        rtsys.initialize(context)  # numba's memory allocator is not linked in, and so needs machine code
        codegen = context.codegen()
        usual = codegen._library_class
        codegen._library_class = Library
        try:
            yield
        finally:
            codegen._library_class = usual


class Library(JITCodeLibrary):
    """The code of one function, together with that of all the functions that it calls."""

    has_machine_code = False

    def _is_called_from_python(self) -> bool:
        return any(
            function.name.startswith(PYTHON_WRAPPER) and function.linkage == binding.Linkage.external
            for function in self._final_module.functions
        )

    def _optimize_functions(self, module: Any) -> None:
        """Do the little that shrinks new code most, and that lets needless reference counts be found."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes = binding.create_new_function_pass_manager()
                passes.add_sroa_pass()
                passes.add_instruction_combine_pass()
                passes.add_simplify_cfg_pass()
                passes.add_refprune_pass()
                passes.run(function, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        """Optimise a whole kernel. numba's cheap first round would keep code so raw from being vectorised."""
        if self._is_called_from_python():
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        is_loaded_kernel = self._shared_module is not None
        self.has_machine_code = is_loaded_kernel or self._is_called_from_python()
        if self.has_machine_code:
            super()._finalize_final_module()
        else:
            self._load_environments()
            self._finalize_dynamic_globals()
            self._finalized = True

    def _load_environments(self) -> None:
        """Load only the variables in which numba stores a pointer for each function, its environment."""
        module = self._codegen._create_empty_module(self.name)
        for variable in self._final_module.global_variables:
            if variable.name.startswith(ENVIRONMENT):
                pointer = ir.GlobalVariable(module, ir.IntType(8).as_pointer(), variable.name)
                pointer.linkage = "common"
                pointer.initializer = pointer.value_type(None)
        self._codegen._add_module(binding.parse_assembly(str(module)))

    def serialize_using_object_code(self) -> Any:
        if self.has_machine_code:
            return super().serialize_using_object_code()
        return self.serialize_using_bitcode()
