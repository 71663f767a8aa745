import assert from 'node:assert/strict';
import { needsTool } from '../tools';
import { assertAssembles, compile, run } from './harness';

/** A few instructions that compute `%r` from `%a`, `%b` and `%c`. Values are given as their bits. */
export interface Expression {
  readonly body: string;
  readonly operandTypes: readonly string[];
  readonly resultType: string;
  readonly inputs: readonly (readonly bigint[])[];
  /** Undefined where LLVM allows any result. */
  readonly expected: (...operands: bigint[]) => bigint | boolean | undefined;
  /** What the PTX must hold, and what it must not. */
  readonly emits?: RegExp;
  readonly avoids?: RegExp;
  /** Maps results that count as the same, such as all NaNs, to one. */
  readonly canonical?: (bits: bigint) => bigint;
}

const limbs = 4;
const carrier = `i${64 * limbs}`;
const floatBits: Record<string, number> = { half: 16, bfloat: 16, float: 32, double: 64 };

export function bitsOf(type: string): number {
  const [, length = 1, scalar = type] = /^<(\d+) x (\w+)>$/.exec(type) ?? [];
  return Number(length) * (floatBits[scalar] ?? Number(scalar.slice(1)));
}

export function pairsOf(values: readonly bigint[]): bigint[][] {
  return values.flatMap((left) => values.map((right) => [left, right]));
}

function kernelFor({ body, operandTypes, resultType }: Expression, name: string): string {
  const operands = operandTypes.map((type, index) => {
    const value = `%${'abc'[index]}`;
    return `
      ${value}.at = getelementptr [${operandTypes.length} x ${carrier}], ptr %in, i32 %thread, i32 ${index}
      ${value}.all = load ${carrier}, ptr ${value}.at, align 8
      ${value}.bits = trunc ${carrier} ${value}.all to i${bitsOf(type)}
      ${value} = bitcast i${bitsOf(type)} ${value}.bits to ${type}`;
  });
  return `
    define ptx_kernel void @${name}(ptr %out, ptr %in) {
      %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
      %first = mul i32 %block, 32
      %thread = add i32 %first, %lane
      ${operands.join('')}
      ${body}
      %r.bits = bitcast ${resultType} %r to i${bitsOf(resultType)}
      %r.all = zext i${bitsOf(resultType)} %r.bits to ${carrier}
      %r.at = getelementptr ${carrier}, ptr %out, i32 %thread
      store ${carrier} %r.all, ptr %r.at, align 8
      ret void
    }`;
}

/** The bits above each operand are noise, so that code which forgets to extend goes wrong. */
function limbsOf(value: bigint, bits: number, seed: number): string[] {
  const noise = BigInt(seed % 3) * 0x9e3779b97f4a7c15f39cc0605cedc835n ** 2n;
  const whole = (noise << BigInt(bits)) | BigInt.asUintN(bits, value);
  return Array.from({ length: limbs }, (_, index) => String(BigInt.asUintN(64, whole >> BigInt(64 * index))));
}

async function check(expression: Expression, arch: string): Promise<void> {
  const { body, operandTypes, resultType, expected, canonical = (bits) => bits } = expression;
  const widths = operandTypes.map(bitsOf);
  const cases = expression.inputs
    .map((operands) => operands.map((value, index) => BigInt.asUintN(widths[index] ?? 0, value)))
    .filter((operands) => expected(...operands) !== undefined);
  assert.ok(cases.length > 0, `no input is defined for ${body}`);
  const threads = Math.ceil(cases.length / 32) * 32;
  const data = Array.from({ length: threads }, (_, thread) =>
    (cases[thread % cases.length] ?? []).map((value, index) =>
      limbsOf(value, widths[index] ?? 0, thread + index),
    ),
  ).flat(2);
  const ptx = await compile(kernelFor(expression, 'test'), arch);
  if (expression.emits) assert.match(ptx, expression.emits);
  if (expression.avoids) assert.doesNotMatch(ptx, expression.avoids);
  const output = run(ptx, threads, [
    { type: 'u64', length: threads * limbs },
    { type: 'u64', data },
  ]);
  cases.forEach((operands, thread) => {
    const own = output.slice(thread * limbs, (thread + 1) * limbs);
    const got = own.reduceRight<bigint>((high, limb) => (high << 64n) | BigInt(limb), 0n);
    const want = BigInt.asUintN(bitsOf(resultType), BigInt(expected(...operands) ?? 0));
    const hex = (value: bigint): string => `0x${value.toString(16)}`;
    assert.equal(
      canonical(got),
      canonical(want),
      `${body}\nof ${operands.map(hex).join(', ')}: ${hex(got)}, not ${hex(want)}`,
    );
  });
}

/** Declares a test that runs the expressions, and one that has ptxas assemble them. */
export function describeExpressions(title: string, expressions: readonly Expression[], arch = 'sm_80'): void {
  describe(title, () => {
    it('computes what LLVM defines', async () => {
      for (const expression of expressions) await check(expression, arch);
    });
    it('assembles', async function () {
      const ptxas = needsTool(this, 'ptxas');
      const module = expressions.map((expression, index) => kernelFor(expression, `test${index}`)).join('\n');
      // ptxas no longer has the GPUs before sm_75, but takes their PTX.
      assertAssembles(ptxas, await compile(module, arch), Number(arch.slice(3)) < 75 ? 'sm_75' : arch);
    });
  });
}
