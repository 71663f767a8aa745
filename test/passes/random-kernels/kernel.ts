// A seeded generator of kernels whose results are the same under every correct compiler and order of threads.
import { fill, openScope, withLocalArea, withVariables, writeCallee, type Setting } from './functions';
import { copyBytes, generic, totalOperations } from './memory';
import { Random } from './random';
import { areaBytes, recordBody, recordType, type Area, type Callee, type Scope } from './scope';
import { call, canCall, statements } from './statements';
import { literal, ModuleParts, typed, Writer, type Value } from './writer';

export interface RandomKernel {
  readonly ir: string;
  /** The text of a launch file. */
  readonly launch: string;
}

const variableCount = 4;
/** A thread's results are its variables, and then the areas that are not in a buffer anyway. */
const resultBytes = 8 * variableCount + 3 * areaBytes;

function writeResults(scope: Scope, results: Value, areas: readonly Area[]): void {
  const { out } = scope;
  const at = (offset: number): Value =>
    out.compute(results.type, `getelementptr inbounds i8, ${typed(results)}, i64 ${offset}`);
  scope.variables.forEach((variable, index) =>
    out.do(`store ${typed(out.read(variable))}, ${typed(at(8 * index))}, align 8`),
  );
  areas.forEach(({ pointer }, index) =>
    copyBytes(
      scope,
      'memcpy',
      at(8 * variableCount + index * areaBytes),
      pointer,
      literal('i64', areaBytes),
      16,
    ),
  );
  out.do('ret void');
}

function writeKernel(setting: Setting): string {
  const { random, threads } = setting;
  const out = new Writer(setting.module);
  const pointerType = random.pick(['ptr', 'ptr', 'ptr addrspace(1)']);
  const pointer = (text: string): Value => ({ type: pointerType, text });
  const integer = (text: string): Value => ({ type: 'i32', text });
  const special = (name: string): Value => out.intrinsic('i32', `nvvm.read.ptx.sreg.${name}.x`);
  const [thread, block] = [special('tid'), special('ctaid')];
  const index = out.binary('add nuw nsw', out.binary('mul nuw nsw', block, special('ntid')), thread);
  const partOf = (base: Value, part: Value, bytes = areaBytes): Value =>
    out.compute(base.type, `getelementptr inbounds [${bytes} x i8], ${typed(base)}, ${typed(part)}`);
  const results = partOf(pointer('%results'), index, resultBytes);
  const own = { isWritable: true, takesAtomics: true, root: 'data' };
  const areas: Area[] = [
    { ...own, pointer: partOf(pointer('%data'), index) },
    { pointer: partOf(pointer('%input'), random.pick([index, block])), isWritable: false, root: 'input' },
  ];
  // No compiler can know that this is the first area again.
  if (random.chance(0.5))
    areas.push({ ...own, pointer: partOf(pointer('%data'), out.binary('add', index, integer('%zero'))) });
  if (random.chance(0.3))
    areas.push({ pointer: { type: 'ptr', text: '%passed' }, isWritable: random.chance(0.4), root: 'record' });

  const exit = out.label('done');
  const leave = (): void => (random.chance(0.7) ? out.jump(exit) : out.do('ret void'));
  const uniforms = [integer('%n'), integer('%m'), block];
  const first = out.compute('i32', `load i32, ${typed(areas[0]?.pointer ?? results)}, align 4`);
  const values = [thread, index, first, first, integer('%n'), { type: 'i64', text: '%wide' }];
  const lines = random.between(80, 200);
  let scope = openScope(
    setting,
    { out, values, uniforms, areas, isConverged: true, leave, totals: pointer('%totals') },
    lines,
  );
  const given = scope.areas.length;
  if (random.chance(0.6)) {
    const shared = { type: 'ptr addrspace(3)', text: '@own' };
    const part = partOf(random.chance(0.6) ? generic(scope, shared) : shared, thread);
    fill(scope, part);
    scope = { ...scope, areas: [...scope.areas, { ...own, pointer: part, root: 'shared' }] };
  }
  for (const isPlain of [true, false]) if (random.chance(0.6)) scope = withLocalArea(scope, isPlain);
  scope = withVariables(scope, variableCount);

  const last = setting.callees.at(-1);
  while (out.length < 0.6 * lines) statements(scope, 1);
  if (last && canCall(scope, last)) call(scope, last);
  // No barrier or shuffle follows, so threads may now return alone.
  scope = { ...scope, isConverged: false, returnsTogether: false };
  do statements(scope, 1);
  while (out.length < lines);
  out.jump(exit);
  out.enter(exit);
  writeResults(
    scope,
    results,
    scope.areas.slice(given).filter(() => random.chance(0.8)),
  );

  const buffer = (name: string, more = ''): string =>
    `${pointerType} ${random.chance(0.5) ? `noalias ${more}` : ''}${random.chance(0.5) ? 'align 16 ' : ''}%${name}`;
  const parameters = [buffer('results'), buffer('data'), buffer('input', 'readonly '), buffer('totals')];
  const bound = random.pick(['', '', ` "nvvm.reqntid"="${threads}"`, ' "nvvm.maxntid"="128"']);
  const scalars = `ptr byval(${recordType}) align 16 %passed, i32 %n, i32 %m, i32 %zero, i64 %wide`;
  return `define ptx_kernel void @test(${parameters.join(', ')}, ${scalars}) convergent nounwind${bound} ${out.body()}`;
}

export function randomKernel(seed: number): RandomKernel {
  const random = new Random(seed);
  const [blocks, threads] = random.pick([
    [1, 32],
    [1, 64],
    [2, 32],
  ] as const);
  const callees: Callee[] = [];
  const setting = { random, module: new ModuleParts(), threads, inMemory: random.pick([0, 0.5, 1]), callees };
  const functions = Array.from({ length: random.below(3) }, () => {
    const { callee, text } = writeCallee(setting);
    callees.push(callee);
    return text;
  });
  functions.push(writeKernel(setting));

  const word = (): number =>
    random.chance(0.3) ? random.pick([0, 1, 2, 7, -1, 255, -(2 ** 31), 2 ** 31 - 1]) : random.word() | 0;
  const words = (length: number): number[] => Array.from({ length }, word);
  const globals = [
    'target triple = "nvptx64-nvidia-cuda"',
    `${recordType} = type ${recordBody}`,
    `@table = internal addrspace(4) constant [8 x i32] [${words(8)
      .map((each) => `i32 ${each}`)
      .join(', ')}], align 16`,
    `@own = internal addrspace(3) global [${threads} x ${recordType}] undef, align 16`,
    `@exchange = internal addrspace(3) global [${threads} x i32] undef, align 4`,
  ];
  const { declarations, metadata } = setting.module;
  const paragraphs = [globals.join('\n'), ...functions, [...declarations].join('\n'), metadata.join('\n')];
  const areaWords = (blocks * threads * areaBytes) / 4;
  const args = [
    { type: 'i32', length: (blocks * threads * resultBytes) / 4 },
    { type: 'i32', data: words(areaWords) },
    { type: 'i32', data: words(areaWords) },
    { type: 'i32', length: totalOperations.length },
    { bytes: words(areaBytes).map((each) => each & 255) },
    ...[random.below(9), word(), 0].map((value) => ({ type: 'i32', value })),
    { type: 'i64', value: String(BigInt(word()) * BigInt(word())) },
  ];
  return {
    ir: `; Random kernel ${seed}\n${paragraphs.join('\n\n').trimEnd()}\n`,
    launch: `${JSON.stringify({ kernel: 'test', grid: [blocks], block: [threads], args })}\n`,
  };
}
