// The rules `bank-conflict` and `uncoalesced-access`.
import { hasWholeControlFlow } from '../../analysis/control-flow';
import type { Program } from '../../analysis/program';
import { invocationWithLaunch, rootInvocationOf, type Invocation } from '../../analysis/threads/invocation';
import type { Lanes } from '../../analysis/threads/lanes';
import { launchOfShape } from '../../analysis/threads/launch';
import { isExact } from '../../analysis/threads/value';
import { warpSize } from '../../analysis/threads/variance';
import { getOrCreate } from '../../base/collections';
import { errorAt, type Finding } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import { isKernel, launchBound, type Dimensions, type IrFunction } from '../../ir/module';
import { AddressSpace } from '../../target/address-spaces';
import { isForNvidia } from '../../verify/verifier';
import { nameOf } from '../../verify/wording';
import {
  bankRowBytes,
  conflictDegree,
  paddingFor,
  sectorBytes,
  sectorCount,
  type WarpAddresses,
} from './traffic';
import { addressesOf, warpAccessesOf, type WarpAccess } from './warp-accesses';

/** How many accesses there are at each offset, among those that differ in nothing else. */
type Siblings = ReadonlyMap<number, number>;

const widestAccess = 16;
const leastWastedSectors = 8;
/** An unrolled loop repeats one fault. */
const mostRepeats = 4;

const known = new WeakMap<object, Map<string, number>>();

/** Kernels repeat a few patterns many times, and a cost does not depend on where the pattern starts. */
function costOf({ pointer: { lanes }, threads }: WarpAccess, kind: string, compute: () => number): number {
  return getOrCreate(
    getOrCreate(known, threads.mask ?? lanes, () => new Map<string, number>()),
    `${lanes.id} ${kind}`,
    compute,
  );
}

/** The size of the access once its neighbours are merged with it, as compilers do. */
function mergedSize({ pointer, size }: WarpAccess, siblings: Siblings): number {
  for (let width = widestAccess; width > size; width /= 2) {
    const start = Math.floor(pointer.offset / width) * width;
    const isAligned = pointer.lanes.factor % width === 0 && pointer.stride % width === 0;
    const parts = Array.from({ length: width / size }, (_, index) => start + index * size);
    if (isAligned && parts.every((offset) => siblings.has(offset))) return width;
  }
  return size;
}

function adviseOnPadding(
  { pointee: { object }, pointer }: WarpAccess,
  addresses: WarpAddresses,
  size: number,
  { module }: Program,
): string {
  const unit = Math.max(size, 4);
  let row = object.kind === 'variable' ? object.valueType : undefined;
  const hasRows = row?.kind === 'array' && row.element.kind === 'array';
  while (row?.kind === 'array' && row.element.kind === 'array') row = row.element;
  if (hasRows && row?.kind === 'array') {
    const [rowBytes, elementBytes] = [module.layout.sizeOf(row), module.layout.sizeOf(row.element)];
    const padding =
      rowBytes > 0 ? paddingFor(addresses, size, rowBytes, Math.max(unit, elementBytes)) : undefined;
    if (padding && padding % elementBytes === 0)
      return `; pad its rows from ${rowBytes / elementBytes} to ${(rowBytes + padding) / elementBytes} elements`;
  }
  for (const rowBytes of [pointer.lanes.factor, bankRowBytes]) {
    const padding = rowBytes >= bankRowBytes / 2 ? paddingFor(addresses, size, rowBytes, unit) : undefined;
    if (padding) return `; add ${padding} bytes of padding after every ${rowBytes}`;
  }
  return '';
}

function bankConflict(access: WarpAccess, siblings: Siblings, program: Program): string | undefined {
  const size = mergedSize(access, siblings);
  const addresses = (): WarpAddresses =>
    addressesOf(access).map((address) =>
      address === undefined || size === access.size ? address : Math.floor(address / size) * size,
    );
  const degree = costOf(access, `banks ${size}`, () => conflictDegree(addresses(), size));
  if (degree === 1) return undefined;
  const merged = size > access.size ? `, even as part of one of ${size} bytes` : '';
  return `this access to ${nameOf(access.pointee.object)} has ${[8, 11, 18].includes(degree) ? 'an' : 'a'} ${degree}-way bank conflict${merged}${adviseOnPadding(access, addresses(), size, program)}`;
}

function uncoalescedAccess(access: WarpAccess, siblings: Siblings): string | undefined {
  const { pointer, size, pointee } = access;
  const sectors = costOf(access, `sectors ${size}`, () => sectorCount(addressesOf(access), size));
  if (sectors < leastWastedSectors) return undefined;
  // What a neighbouring access reads of the same sector, such as another field of a struct, is not wasted.
  let together = 0;
  for (
    let offset = pointer.offset - sectorBytes + size;
    offset < pointer.offset + sectorBytes;
    offset += size
  )
    together += isExact(pointer) ? Number(siblings.has(offset)) : (siblings.get(offset) ?? 0);
  const bytes =
    size *
    costOf(
      access,
      'addresses',
      () => new Set(addressesOf(access).filter((address) => address !== undefined)).size,
    );
  if (2 * bytes * together > sectors * sectorBytes) return undefined;
  const needed = Math.ceil(bytes / sectorBytes);
  return `a warp touches ${sectors} sectors of ${nameOf(pointee.object)} for ${bytes} bytes, which would fit in ${needed}; give neighbouring threads neighbouring addresses`;
}

/** Each lane's address follows the last, so there is nothing to find. Most accesses end here. */
function isDense({ pointer: { lanes }, size }: WarpAccess): boolean {
  return (
    lanes.values[1] === size &&
    lanes.most === size * (lanes.values.length - 1) &&
    lanes.least === 0 &&
    lanes.values[31] === 31 * size
  );
}

function findIn(root: Invocation, program: Program): Map<Span, Finding> {
  const findings = new Map<Span, Finding>();
  const patterns = new Map<Lanes, string>();
  for (const accesses of warpAccessesOf(root, program)) {
    const groups = new Map<unknown, Map<string, { members: WarpAccess[]; siblings: Map<number, number> }>>();
    for (const access of accesses.filter((candidate) => !isDense(candidate))) {
      const { pointee, pointer, size, writes } = access;
      const key = `${getOrCreate(patterns, pointer.lanes, ({ values }) => values.subarray(0, warpSize).join())} ${pointer.stride} ${size} ${writes}`;
      const group = getOrCreate(
        getOrCreate(groups, pointee.object, () => new Map()),
        key,
        () => ({ members: [], siblings: new Map() }),
      );
      group.members.push(access);
      group.siblings.set(pointer.offset, (group.siblings.get(pointer.offset) ?? 0) + 1);
    }
    for (const { members, siblings } of [...groups.values()].flatMap((byKey) => [...byKey.values()])) {
      let repeats = 0;
      for (const access of members) {
        const { pointee, instruction } = access;
        const isShared = pointee.space === AddressSpace.Shared;
        if (!isShared && pointee.space !== AddressSpace.Global) continue;
        const message = isShared
          ? bankConflict(access, siblings, program)
          : uncoalescedAccess(access, siblings);
        if (!message) continue;
        findings.set(instruction.span, {
          code: isShared ? 'bank-conflict' : 'uncoalesced-access',
          severity: 'information',
          span: instruction.span,
          message,
        });
        if (++repeats === mostRepeats) break;
      }
    }
  }
  return findings;
}

const inBlockOf = (fn: IrFunction, shape: Dimensions, program: Program): Map<Span, Finding> =>
  findIn(invocationWithLaunch(fn, launchOfShape(shape), program), program);

/** Whether the lanes of a row stride through memory, before the other axes of the block are known. */
function hasStridedRows(root: Invocation, program: Program): boolean {
  return warpAccessesOf(root, program).some((accesses) =>
    accesses.some(({ pointer, size }) => Math.abs(pointer.lanes.values[1] ?? 0) > Math.max(size, 4)),
  );
}

function slowAccessesOf(fn: IrFunction, program: Program): Finding[] {
  if (!program.get(hasWholeControlFlow, fn)) return [];
  const root = program.get(rootInvocationOf, fn);
  if (root.launch.isOrdered) return [...findIn(root, program).values()];
  if (!hasStridedRows(root, program)) return [];
  const bound = launchBound(fn, 'nvvm.maxntid');
  if (bound && bound[1] * bound[2] > 1 && bound[0] * bound[1] * bound[2] === root.launch.threads)
    return [...inBlockOf(fn, bound, program).values()];
  // The block's shape is open, so a finding must hold for both of the usual widths.
  const wide = inBlockOf(fn, [32, 2, 1], program);
  const narrow = wide.size > 0 ? inBlockOf(fn, [16, 4, 1], program) : wide;
  return [...wide.values()].flatMap((finding) =>
    narrow.has(finding.span) ? { ...finding, message: `in a block 32 threads wide, ${finding.message}` } : [],
  );
}

/** With a block, the findings hold for that shape alone. */
export function slowAccessesOfKernel(fn: IrFunction, program: Program, block?: Dimensions): Finding[] {
  if (!block) return program.get(slowAccessesOf, fn);
  return program.get(hasWholeControlFlow, fn) ? [...inBlockOf(fn, block, program).values()] : [];
}

export function slowAccessesIn(program: Program): Finding[] {
  if (!isForNvidia(program.module)) return [];
  return program.functions.filter(isKernel).flatMap((fn) => {
    try {
      return slowAccessesOfKernel(fn, program);
    } catch (error) {
      return errorAt(fn.span, 'internal-error', `Warplens failed to check this function: ${String(error)}`);
    }
  });
}
