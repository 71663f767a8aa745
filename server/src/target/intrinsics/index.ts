import { arithmetic } from './arithmetic';
import { asynchronous } from './asynchronous';
import { conversions } from './conversions';
import { genericIntrinsics } from './generic';
import { imageIntrinsics } from './images';
import type { Intrinsic } from './intrinsic';
import { libnvvmIntrinsics } from './libnvvm';
import { memoryIntrinsics } from './memory';
import { mmaIntrinsics } from './mma';
import { mmaVariants } from './mma-variants';
import { specialRegisters } from './special-registers';
import { synchronization } from './synchronization';
import { expand, type Group } from './table';
import { tensorMapIntrinsics } from './tensor-maps';
import { tensorMemoryIntrinsics } from './tensor-memory';
import { tensorMemoryMultiplies } from './tensor-memory-multiplies';
import { wmmaIntrinsics } from './wmma';

/** A family is expanded when a name that it claims is first looked up, or one that is not where it was claimed. */
interface Family {
  readonly prefix: string;
  readonly claims: RegExp;
  readonly groups: () => readonly Group[];
  byName?: ReadonlyMap<string, Intrinsic>;
}

const nvvm = (claims: RegExp, groups: Family['groups']): Family => ({ prefix: 'llvm.nvvm.', claims, groups });

/** The first family that claims a name, without its prefix, is asked first. A claim only saves time. */
const families: readonly Family[] = [
  nvvm(/^read\./, () => specialRegisters),
  nvvm(/^[whib]mma\./, wmmaIntrinsics),
  nvvm(/^mma\.(sp|block)\./, mmaVariants),
  nvvm(/^(mma|ldmatrix|stmatrix)\./, mmaIntrinsics),
  nvvm(/^tcgen05\.mma\./, tensorMemoryMultiplies),
  nvvm(/^tcgen05\./, tensorMemoryIntrinsics),
  nvvm(/^(tex|tld4|txq|suld|sust|suq|istypep)/, imageIntrinsics),
  nvvm(/^(cp\.async\.bulk\.tensor|tensormap)\./, tensorMapIntrinsics),
  nvvm(/^(cp|mbarrier|clusterlaunchcontrol)\./, () => asynchronous),
  nvvm(
    /^(bar|cluster\.|shfl|vote|match|redux|activemask|elect|membar|fence|wgmma|setmaxnreg|griddep|nanosleep|pm\.|exit)/,
    () => synchronization,
  ),
  nvvm(/^/, () => [...arithmetic, ...conversions, ...memoryIntrinsics, ...libnvvmIntrinsics]),
  { prefix: 'llvm.', claims: /^/, groups: () => genericIntrinsics },
];

function entriesOf(family: Family): ReadonlyMap<string, Intrinsic> {
  family.byName ??= new Map(
    family
      .groups()
      .flatMap((group) => expand(family.prefix, group))
      .map((intrinsic) => [intrinsic.name, intrinsic]),
  );
  return family.byName;
}

const typeSuffix = /^\.([pvaif]\d|bf16|nxv|sl?_|ppcf128)/;

function findIn(family: Family, calledName: string): Intrinsic | undefined {
  const entries = entriesOf(family);
  for (let end = calledName.length; end > 0; end = calledName.lastIndexOf('.', end - 1)) {
    const entry = entries.get(calledName.slice(0, end));
    if (entry && end === calledName.length) return entry;
    if (entry?.overloaded && typeSuffix.test(calledName.slice(end))) return entry;
  }
  return undefined;
}

function find(calledName: string): Intrinsic | undefined {
  const candidates = families.filter(({ prefix }) => calledName.startsWith(prefix));
  const claimants = candidates.filter(({ prefix, claims }) => claims.test(calledName.slice(prefix.length)));
  for (const family of [...claimants.slice(0, 1), ...candidates]) {
    const intrinsic = findIn(family, calledName);
    if (intrinsic) return intrinsic;
  }
  return undefined;
}

/** Only hits are kept, so that half-typed names do not pile up. */
const found = new Map<string, Intrinsic>();

/** The intrinsic that a call names, with `llvm.` and any suffixes of overloaded types. */
export function intrinsicNamed(calledName: string): Intrinsic | undefined {
  const known = found.get(calledName);
  if (known || !calledName.startsWith('llvm.')) return known;
  const intrinsic = find(calledName);
  if (intrinsic) found.set(calledName, intrinsic);
  return intrinsic;
}

export function allIntrinsics(): Intrinsic[] {
  return families.flatMap((family) => [...entriesOf(family).values()]);
}
