# Writes matmul.llir. It needs Triton 3, and no GPU.
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

@triton.jit
def matmul(a, b, c, n, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    cols = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for k in range(0, n, 32):
        ks = k + tl.arange(0, 32)
        total += tl.dot(tl.load(a + rows[:, None] * n + ks), tl.load(b + ks[:, None] * n + cols))
    tl.store(c + rows[:, None] * n + cols, total)

signature = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "n": "i32", "BLOCK": "constexpr"}
source = triton.compiler.ASTSource(matmul, signature, {"BLOCK": 64})
kernel = triton.compile(source, target=GPUTarget("cuda", 80, 32))
open("matmul.llir", "w").write(kernel.asm["llir"])
