import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { openDocument } from '../../server/src/engine';
import { allIntrinsics, intrinsicNamed } from '../../server/src/target/intrinsics';
import type { Signature } from '../../server/src/target/intrinsics/intrinsic';
import { needsTool } from '../tools';
import { callerOf, declarationOf, sampleCall, type SampleCall, type SampleOperand } from './sample-calls';

const options = { encoding: 'utf8', maxBuffer: 1 << 26, timeout: 60_000 } as const;
const signatureCodes = ['intrinsic-signature', 'wmma-fragment', 'unknown-intrinsic'];

/** These need an `alloca`, a variadic caller or a scope. */
const needsContext = /^llvm\.(lifetime|va_start|experimental\.noalias)/;

interface Sample {
  readonly call: SampleCall;
  readonly signature: Signature;
  /** How many operands it took in earlier compilers. */
  readonly olderCounts: readonly number[];
}

const samples = (): Sample[] =>
  allIntrinsics().flatMap((intrinsic) => {
    const { name, signature, olderSignatures = [] } = intrinsic;
    const olderCounts = olderSignatures.map(({ parameters }) => parameters.length);
    return signature && !needsContext.test(name)
      ? { call: sampleCall(intrinsic, signature), signature, olderCounts }
      : [];
  });

const moduleOf = (calls: readonly SampleCall[]): string =>
  calls.map((call, index) => declarationOf(call) + callerOf(call, `caller${index}`)).join('');

async function refusedByWarplens(text: string): Promise<Set<string | undefined>> {
  const lines = text.split('\n');
  const found = (await openDocument(text)).diagnostics().filter(({ code }) => signatureCodes.includes(code));
  return new Set(found.map(({ range }) => /@([\w.]+)/.exec(lines[range.start.line] ?? '')?.[1]));
}

function refusedByOpt(opt: string, text: string): Set<string | undefined> {
  const { stderr } = spawnSync(opt, ['-passes=verify', '-disable-output'], { ...options, input: text });
  return new Set([...stderr.matchAll(/(llvm\.[\w.]+)/g)].map(([, name = '']) => intrinsicNamed(name)?.name));
}

function replaced(call: SampleCall, index: number, operand: SampleOperand): SampleCall | undefined {
  return index < 0 ? undefined : { ...call, operands: call.operands.with(index, operand) };
}

/** Which operand gets the slip moves from entry to entry, so that every position is tried in each family. */
function choose(candidates: readonly unknown[], turn: number): number {
  const indices = candidates.flatMap((candidate, index) => (candidate ? index : []));
  return indices[turn % indices.length] ?? -1;
}

const slips: Readonly<Record<string, (sample: Sample, turn: number) => SampleCall | undefined>> = {
  'an operand of another type': ({ call, signature }, turn) =>
    replaced(
      call,
      choose(
        signature.parameters.map((type) => type !== 'any'),
        turn,
      ),
      { type: '[1 x i8]' },
    ),
  // opt takes a call of these with any other result for the old form, and converts it.
  'a result of another type': ({ call }) =>
    call.result.includes('bfloat') ? undefined : { ...call, result: '[1 x i8]' },
  'an operand too many': ({ call, olderCounts }) =>
    olderCounts.includes(call.operands.length + 1)
      ? undefined
      : { ...call, operands: [...call.operands, { type: 'i7' }] },
  'a variable for a constant': ({ call, signature }, turn) => {
    const index = choose(
      signature.parameters.map((type) => type.includes('!')),
      turn,
    );
    return replaced(call, index, { type: call.operands[index]?.type ?? '' });
  },
  'a constant out of range': ({ call, signature: { ranges } }, turn) => {
    // Only ptxas limits the constants of these.
    if (/applypriority|discard|st\.bulk|replace.*(dim|stride)/.test(call.name)) return undefined;
    const index = choose(ranges, turn);
    return replaced(call, index, {
      type: call.operands[index]?.type ?? '',
      constant: `${(ranges[index]?.most ?? 0) + 1}`,
    });
  },
};

describe('the signatures of the intrinsic table', () => {
  it('cover every NVVM intrinsic of LLVM 22', function () {
    const folder = execFileSync(needsTool(this, 'llvm-config-22'), ['--includedir'], options).trim();
    const header = path.join(folder, 'llvm/IR/IntrinsicsNVPTX.h');
    // The header is packaged apart from the tools.
    if (!existsSync(header) && process.env.WARPLENS_NO_SKIP !== '1') this.skip();
    const names = readFileSync(header, 'utf8').match(/llvm\.nvvm\.[\w.]+/g) ?? [];
    assert.ok(names.length > 2500);
    assert.deepEqual(
      names.filter((name) => intrinsicNamed(name)?.name !== name || !intrinsicNamed(name)?.signature),
      [],
    );
  });

  it('accept a call of each entry', async () => {
    assert.deepEqual([...(await refusedByWarplens(moduleOf(samples().map(({ call }) => call))))], []);
  });

  it('accept the signatures of earlier compilers', async () => {
    const calls = allIntrinsics().flatMap((intrinsic) =>
      (intrinsic.olderSignatures ?? []).map((signature) => sampleCall(intrinsic, signature)),
    );
    assert.ok(calls.length > 10);
    const text = calls.map((call, index) => callerOf(call, `caller${index}`)).join('');
    assert.deepEqual([...(await refusedByWarplens(text))], []);
  });

  describe('against opt', () => {
    let opt: string;
    let current: Sample[];

    before(function () {
      opt = needsTool(this, 'opt-22');
      const input = moduleOf(samples().map(({ call }) => call));
      // This throws unless opt accepts every call. It gives attributes to the intrinsics that it knows.
      const printed = execFileSync(opt, ['-passes=verify', '-S'], { ...options, input });
      const known = new Set(
        [...printed.matchAll(/^declare .*@([\w.]+)\(.* #\d+$/gm)].map(
          ([, name = '']) => intrinsicNamed(name)?.name,
        ),
      );
      current = samples().filter(({ call }) => known.has(call.name));
    });

    it('are those that it knows', () => assert.ok(current.length > 2500, `${current.length}`));

    for (const [description, slip] of Object.entries(slips)) {
      it(`refuse ${description}`, async () => {
        const calls = current.flatMap((sample, turn) => slip(sample, turn) ?? []);
        const text = moduleOf(calls);
        const [ours, theirs] = [await refusedByWarplens(text), refusedByOpt(opt, text)];
        const missedBy = (refused: Set<string | undefined>): string[] =>
          calls.map(({ name }) => name).filter((name) => !refused.has(name));
        assert.ok(calls.length > 100);
        assert.deepEqual({ warplens: missedBy(ours), opt: missedBy(theirs) }, { warplens: [], opt: [] });
      });
    }
  });
});
