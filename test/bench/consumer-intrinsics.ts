// Rewrites server/src/verify/consumers/intrinsic-facts.ts by asking libNVVM and each LLVM.
// Usage: node -r tsx/cjs test/bench/consumer-intrinsics.ts FILE…
// Each FILE is a libLLVM or a static llvm-as, with its release in its path, as in llvm-14. The oldest is LLVM 7.
import fs from 'node:fs';
import path from 'node:path';
import { gpus, satisfies } from '../../server/src/target/gpus';
import { allIntrinsics } from '../../server/src/target/intrinsics';
import type { Intrinsic, Signature } from '../../server/src/target/intrinsics/intrinsic';
import { findLibnvvm } from '../../server/src/toolchain/libnvvm';
import { askLibnvvm, header, isAccepted, leftAsCalls, version } from '../consumers/libnvvm';

const libnvvm = findLibnvvm();
if (!libnvvm) throw new Error('libNVVM is not installed');
const intrinsics = allIntrinsics();
const samples = { any: 'i32', int: 'i32', evenBytes: 'i32', float: 'f32', p: 'p0', address: 'p0' };
const vectorSamples = { vector: 'v4i32', ints: 'v4i32', floats: 'v4f32' };
const floats = { f16: 'half', bf16: 'bfloat', f32: 'float', f64: 'double' };

/** A type of the kind that a word of a signature stands for, spelled as in overload suffixes. */
function sampleOf(word: string, parameters: readonly string[], pick: number): string {
  const choice = word.replace(/[!?]/g, '').split('|').at(pick) ?? '';
  const [, name, tie, index] = /^(\w*)([=[^])(\d+)/.exec(choice) ?? [];
  if (!tie) return samples[choice] ?? vectorSamples[choice] ?? choice.replace(/^b(?=\d)/, 'i');
  const other = sampleOf(parameters[Number(index)], parameters, pick);
  const length = /^v\d+/.exec(other)?.[0] ?? '';
  return tie === '=' ? other : tie === '[' ? other.slice(length.length) : length + sampleOf(name, [], pick);
}

function typeText(name: string): string {
  const [, length, scalar] = /^(?:v(\d+))?(.*)$/.exec(name) ?? [];
  const text = floats[scalar] ?? scalar.replace(/^p(\d+)$/, 'i8 addrspace($1)*');
  return length ? `<${length} x ${text}>` : text;
}

interface Round {
  /** Which signature, newest first. */
  readonly age: number;
  /** Which of the types that an operand may have. */
  readonly pick: number;
  /** Every integer operand is a constant. */
  readonly isConstant?: boolean;
}

/** An intrinsic that one round finds lacking goes on to the next. */
const rounds: readonly Round[] = [
  { age: 0, pick: 0 },
  { age: 0, pick: -1 },
  { age: 0, pick: 0, isConstant: true },
  { age: 1, pick: 0, isConstant: true },
  { age: 2, pick: 0, isConstant: true },
];

/** A function that calls the intrinsic, and keeps its result. */
function caller({ name, overloaded }: Intrinsic, signature: Signature, { pick, isConstant }: Round): string {
  const { parameters, ranges, results } = signature;
  const typeOf = (word: string) => typeText(sampleOf(word, parameters, pick));
  const types = parameters.map(typeOf);
  const result =
    results.length > 1 ? `{${results.map(typeOf)}}` : results.length ? typeOf(results[0]) : 'void';
  // The reader corrects the suffix.
  const callee = `@${name}${!overloaded ? '' : /\*/.test(`${types}`) ? '.p0i8' : '.i32'}`;
  const operands = types.map((type, i) =>
    parameters[i].includes('!') || (isConstant && /^i\d+$/.test(type))
      ? `${type} ${ranges[i]?.least ?? 'zeroinitializer'}`
      : `${type} %a${i}`,
  );
  const call = `call ${result} ${callee}(${operands})`;
  const body = result === 'void' ? `${call}\nret void` : `%r = ${call}\nret ${result} %r`;
  const defined = `@f_${name.replaceAll('.', '_')}(${types.map((type, i) => `${type} %a${i}`)})`;
  return `declare ${result} ${callee}(${types})\ndefine ${result} ${defined} {\n${body}\n}\n`;
}

type Verdict = 'has' | 'lacks' | 'unknown';
interface Probe {
  readonly intrinsic: Intrinsic;
  readonly arch: string;
  readonly ir: string;
  verdict?: Verdict;
  /** Why it was refused. */
  log?: string;
}

/** Probes share a module until it fails. */
function judge(probes: readonly Probe[]): void {
  const groups = new Map<string, Probe[]>();
  probes.forEach((probe, index) => {
    const key = `${probe.arch} ${Math.floor(index / 32)}`;
    groups.set(key, [...(groups.get(key) ?? []), probe]);
  });
  for (let batches = [...groups.values()]; batches.length > 0;) {
    const jobs = batches.map((batch) => ({
      arch: batch[0].arch,
      ir: header + version + batch.map(({ ir }) => ir).join(''),
    }));
    const answers = askLibnvvm(libnvvm, jobs);
    batches = batches.flatMap((batch, index) => {
      const { ptx, log } = answers[index];
      const isCompiled = ptx !== null && !/^error: /m.test(log);
      if (!isCompiled && batch.length > 1) return batch.map((probe) => [probe]);
      const calls = leftAsCalls(ptx ?? '');
      for (const probe of batch) {
        const { name } = probe.intrinsic;
        // Any other failure of an NVVM intrinsic may come from the probe's constants, or from its GPU.
        const isRefused =
          /Callsite was not|Intrinsic has incorrect|incompatible signature|immarg operand|type does not match/.test(
            log,
          ) ||
          (!name.startsWith('llvm.nvvm.') && /unsupported operation|no libcall|^crashed/.test(log));
        // With typed pointers it may want another type than `i8*`.
        const mayBePointee = /incorrect \w+ type[^]*i8[^,]*\*/.test(log);
        const isKnown =
          isAccepted(answers[index]) ||
          !['', '.i32', '.p0i8'].some((suffix) => calls.includes(name + suffix));
        probe.verdict = isCompiled
          ? isKnown
            ? 'has'
            : 'lacks'
          : isRefused && !mayBePointee
            ? 'lacks'
            : 'unknown';
        if (probe.verdict === 'lacks' && !isCompiled) probe.log = log;
      }
      return [];
    });
  }
}

/** 0 if it has the intrinsic, 1 if it lacks it, and 2 if it has only an older signature. */
function supportIn(isDialect: (sm: number) => boolean): Map<string, number> {
  const found = new Map<string, number>();
  const logs = new Map<string, string | undefined>();
  for (const round of rounds) {
    const { age } = round;
    const probes = intrinsics.flatMap((intrinsic): Probe[] => {
      const signature = [intrinsic.signature, ...(intrinsic.olderSignatures ?? [])][age];
      const fitting = gpus.filter((gpu) => isDialect(gpu.sm) && satisfies(gpu, intrinsic.requires ?? {}));
      const gpu = fitting.find(({ name }) => /^sm_(90|100)a/.test(name)) ?? fitting.at(-1);
      const isWanted =
        round === rounds[0] ||
        (found.get(intrinsic.name) === 1 &&
          (age > 0 ||
            (round.isConstant
              ? /immarg/.test(logs.get(intrinsic.name) ?? '')
              : /\|/.test(`${signature?.parameters}${signature?.results}`))));
      if (!signature || !gpu || !isWanted || signature.parameters.includes('metadata')) return [];
      const written = caller(intrinsic, signature, round);
      const ir = intrinsic.name.includes('.hmma.') ? written.replaceAll('<2 x half>', 'i32') : written;
      // The older dialect has no `bfloat`, and takes integers in its place.
      const spelled = gpu.sm < 100 ? ir.replaceAll('<2 x bfloat>', 'i32').replaceAll('bfloat', 'i16') : ir;
      return [{ intrinsic, arch: gpu.name, ir: spelled }];
    });
    judge(probes);
    for (const {
      intrinsic: { name },
      verdict,
      log,
    } of probes) {
      found.set(name, verdict === 'lacks' ? 1 : age > 0 ? 2 : 0);
      logs.set(name, log);
      if (log) console.log(`${name}: ${log.replace(/\s+/g, ' ').slice(0, 140)}`);
    }
  }
  return found;
}

/** The first LLVM whose library holds each name. */
function firstReleases(libraries: readonly string[]): Map<string, number> {
  const found = new Map<string, number>();
  const releaseOf = (file: string) => Number(/llvm-?(\d+)/i.exec(file)?.[1]);
  for (const file of [...libraries].sort((a, b) => releaseOf(a) - releaseOf(b))) {
    const names = new Set(fs.readFileSync(file, 'latin1').match(/llvm\.[\w.]+(?=\0)/g));
    for (const { name } of intrinsics)
      if (names.has(name) && !found.has(name)) found.set(name, releaseOf(file));
  }
  return new Map(intrinsics.map(({ name }) => [name, found.get(name) ?? 7]));
}

/** The fewest prefixes such that the longest one that fits a name gives its value. */
function compress(values: ReadonlyMap<string, number>, usual: number): Record<number, string[]> {
  type Rules = [string, number][];
  const solve = (prefix: string, names: readonly string[]): ((inherited: number) => Rules) => {
    const groups = new Map<string, string[]>();
    for (const name of names.filter((name) => name !== prefix)) {
      const key = name.slice(0, `${name}.`.indexOf('.', prefix.length + 1));
      groups.set(key, [...(groups.get(key) ?? []), name]);
    }
    const children = [...groups].map(([key, members]) => solve(key, members));
    const below = new Map<number, Rules>();
    const under = (value: number): Rules =>
      below.get(value) ??
      below
        .set(
          value,
          children.flatMap((child) => child(value)),
        )
        .get(value);
    const own = values.get(prefix);
    const choices = own === undefined ? [...new Set(names.map((name) => values.get(name)))] : [own];
    return (inherited) =>
      (own === undefined ? [inherited, ...choices] : choices)
        .map((value): Rules => (value === inherited ? under(value) : [[prefix, value], ...under(value)]))
        .reduce((best, rules) => (rules.length < best.length ? rules : best));
  };
  const byValue: Record<number, string[]> = {};
  for (const [prefix, value] of solve('llvm', [...values.keys()].sort())(usual))
    (byValue[value] ??= []).push(prefix.slice('llvm.'.length));
  return byValue;
}

function table(name: string, comment: string, values: Map<string, number>, usual: number): string {
  const all = new Map(intrinsics.map(({ name }) => [name, values.get(name) ?? usual]));
  const rows = Object.entries(compress(all, usual)).map(
    ([value, prefixes]) => `  ${value}: \`${prefixes.join(' ').replace(/(.{70,100}) /g, '$1\n    ')}\`,\n`,
  );
  return `\n/** ${comment} */\nexport const ${name}: PrefixesByValue = {\n${rows.join('')}};\n`;
}

const meaning = '0 or none if it has the intrinsic, 1 if it lacks it, 2 if it has an older signature.';
fs.writeFileSync(
  path.join(__dirname, '../../server/src/verify/consumers/intrinsic-facts.ts'),
  `// Generated by test/bench/consumer-intrinsics.ts. The longest prefix that fits a name, after \`llvm.\`, gives its value.

export type PrefixesByValue = Readonly<Record<number, string>>;
` +
    table(
      'firstLlvm',
      'The first LLVM that has it; with none, LLVM 7.',
      firstReleases(process.argv.slice(2)),
      7,
    ) +
    table(
      'inOlderLibnvvm',
      `Before sm_100: ${meaning}`,
      supportIn((sm) => sm >= 75 && sm < 100),
      0,
    ) +
    table(
      'inNewerLibnvvm',
      `From sm_100: ${meaning}`,
      supportIn((sm) => sm >= 100),
      0,
    ),
);
