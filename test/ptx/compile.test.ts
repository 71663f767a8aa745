import assert from 'node:assert/strict';
import { toDiagnostics } from '../../server/src/base/diagnostic';
import { Cancelled } from '../../server/src/base/errors';
import { openDocument } from '../../server/src/engine';
import { compileModule } from '../../server/src/ptx/compile';
import { gpuNamed } from '../../server/src/target/gpus';
import { compile } from './harness';

const twoKernels = `@left.table = internal addrspace(1) global i32 1
@right.table = internal addrspace(1) global i32 2
define ptx_kernel void @left() {
  %value = load i32, ptr addrspace(1) @left.table
  call void @sink(i32 %value)
  ret void
}
define ptx_kernel void @right() {
  store i32 0, ptr addrspace(1) @right.table
  ret void
}
declare void @sink(i32)`;

describe('compiling a module', () => {
  it('gives one kernel only what it reaches', async () => {
    const ptx = await compile(twoKernels, 'sm_80', 'left');
    assert.deepEqual(
      [/left_\$_table/.test(ptx), /\.extern \.func sink/.test(ptx), /right/.test(ptx)],
      [true, true, false],
    );
  });

  it('maps each line to the IR that it came from', async () => {
    const { ptx = '', sourceLines } = (await openDocument(twoKernels)).ptx({ arch: 'sm_80', level: 0 });
    const lines = ptx.trimEnd().split('\n');
    const sourceOf = (text: string): unknown => sourceLines[lines.findIndex((line) => line.includes(text))];
    assert.equal(sourceLines.length, lines.length);
    const texts = ['.version', 'right_$_table = 2', '.entry left', 'ld.global', 'call.uni', 'st.global'];
    assert.deepEqual(texts.map(sourceOf), [null, 1, 2, 3, 4, 8]);
  });

  it('stops when it is cancelled', async () => {
    const document = await openDocument(twoKernels);
    assert.throws(() => document.ptx({ isCancelled: () => true }), Cancelled);
  });

  it('takes a chain of 5,000 blocks', async () => {
    const block = (index: number): string =>
      `b${index}:\n %v${index} = phi i32 [ %w${index - 1}, %b${index - 1} ]\n %w${index} = add i32 %v${index}, 1\n br label %b${index + 1}\n`;
    const chain = Array.from({ length: 5000 }, (_, index) => block(index + 1)).join('');
    const ptx = await compile(
      `define i32 @f(i32 %w0) {\nb0:\n br label %b1\n${chain}b5001:\n ret i32 %w5000\n}`,
    );
    assert.deepEqual([ptx.match(/add\.s32/g)?.length, /mov|bra/.test(ptx)], [5000, false]);
  });
});

describe('what cannot be translated', () => {
  const inFunction = (statement: string): string =>
    `define void @f(ptr %p, i32 %n) {\n${statement}\nret void\n}`;
  const kernelWith = (attributes: string): string =>
    `\ndefine ptx_kernel void @k() ${attributes} {\nret void\n}`;
  const [construct, target] = ['unsupported-construct', 'unsupported-on-target'];
  // The culprit is always on the second line.
  const cases: readonly (readonly [ir: string, code: string, message: RegExp, arch?: string])[] = [
    [
      inFunction('%r = call { i32, i1 } @llvm.nvvm.elect.sync(i32 -1)'),
      target,
      /needs sm_90 or later.*sm_80/,
    ],
    [inFunction('%r = call i32 @llvm.nvvm.shfl.up.i32(i32 1, i32 1, i32 0)'), target, /before sm_70/],
    [inFunction('%r = atomicrmw xchg ptr %p, i128 1 monotonic'), target, /128 bits needs sm_90/],
    [inFunction('call void @llvm.nvvm.barrier.n(i32 16)'), construct, /0 to 15/],
    [inFunction('call void @llvm.nvvm.imaginary()'), construct, /llvm\.nvvm\.imaginary/],
    [inFunction('%r = call i64 @llvm.nvvm.read.ptx.sreg.tid.x()'), construct, /result of type i64/],
    [inFunction('call void @llvm.nvvm.cp.async.wait.group(i32 %n)'), construct, /must be a constant/],
    [inFunction('%r = call float @llvm.sin.f32(float 1.0)'), construct, /__nv_sinf/],
    [inFunction('%r = call i64 @llvm.nvvm.atomic.inc.gen.i.cta(ptr %p, i64 1)'), construct, /no .* of i64/],
    [
      inFunction('%r = call bfloat @llvm.nvvm.atomic.add.gen.f.cta(ptr %p, bfloat 1.0)'),
      target,
      /noftz\.bf16 needs sm_90/,
    ],
    [inFunction('%r = fadd fp128 poison, poison'), construct, /fp128/],
    [inFunction('%r = load atomic i32, ptr %p acquire, align 2'), construct, /aligned to 4/],
    [inFunction('fence syncscope("agent") seq_cst'), construct, /"agent"/],
    [inFunction('store i32 1, ptr addrspace(101) null'), construct, /parameter memory/],
    [inFunction('call void asm "// $0", "{eax}"(i32 %n)'), construct, /constraint/],
    [inFunction('call void asm "// $1", "r"(i32 %n)'), construct, /\$1/],
    [inFunction('call void @k()') + '\ndefine ptx_kernel void @k() {\nret void\n}', construct, /is a kernel/],
    ['\ndefine ptx_kernel void @a.b() {\nret void\n}', construct, /no PTX name/],
    ['\ndefine ptx_kernel i32 @k() {\nret i32 1\n}', construct, /cannot return/],
    [kernelWith('"nvvm.maxntid"="32,0"'), construct, /size of 0/],
    [kernelWith('"nvvm.maxntid"="32" "nvvm.reqntid"="32"'), construct, /both reqntid and maxntid/],
    [kernelWith('"nvvm.cluster_dim"="2"'), target, /needs sm_90/],
    [kernelWith('"nvvm.cluster_dim"="2" "nvvm.maxclusterrank"="4"'), construct, /both cluster_dim/, 'sm_90'],
    ['\n@v = thread_local global i32 1', construct, /thread_local/],
    ['\n@v = addrspace(3) global i32 1', construct, /initial value/],
    [inFunction('store i32 1, ptr addrspace(4) null'), construct, /constant memory/],
    ['\n@v = global i8 0, align 4294967296', construct, /cannot align/],
    [inFunction('%r = alloca i8, align 4294967296'), construct, /cannot align/],
    ['\n@v = global ptr @v', construct, /cycle/],
    [`target datalayout = "e-p:32:32" ${inFunction('%r = ptrtoint ptr %p to i32')}`, construct, /32-bit/],
  ];
  for (const [ir, code, message, arch = 'sm_80'] of cases) {
    it(`is refused: ${ir.split('\n')[1]}`, async () => {
      const gpu = gpuNamed(arch);
      assert.ok(gpu);
      // Not through the engine, whose verifier would report some of these first.
      const { ptx, findings } = compileModule((await openDocument(ir)).module(), { gpu });
      const diagnostics = toDiagnostics(findings);
      assert.equal(ptx, undefined);
      assert.deepEqual(
        diagnostics.map((found) => [found.code, found.range.start.line]),
        [[code, 1]],
      );
      assert.match(diagnostics[0]?.message ?? '', message);
    });
  }
});
