const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const qualifierNames = words(`
  dso_local dso_preemptable default hidden protected dllimport dllexport thread_local unnamed_addr
  local_unnamed_addr externally_initialized`);

/** Each back end adds its own, so they are told by their form. */
export function isCallingConvention(word: string): boolean {
  return /^(ptx_(kernel|device)|spir_(kernel|func)|(amdgpu|aarch64)_\w+|\w*cc)$/.test(word);
}

export const impliedByFast = words('nnan ninf nsz arcp contract afn reassoc');
const fastMath = `fast ${[...impliedByFast].join(' ')}`;

const flagsOf = (opcodes: string, flags: string): [string, ReadonlySet<string>][] =>
  opcodes.split(' ').map((opcode) => [opcode, words(flags)]);

export const flagsByOpcode: ReadonlyMap<string, ReadonlySet<string>> = new Map([
  ...flagsOf('add sub mul shl trunc', 'nuw nsw'),
  ...flagsOf('udiv sdiv lshr ashr', 'exact'),
  ...flagsOf('or', 'disjoint'),
  ...flagsOf('zext uitofp', 'nneg'),
  ...flagsOf('icmp', 'samesign'),
  ...flagsOf('fneg fadd fsub fmul fdiv frem fcmp fptrunc fpext select phi call', fastMath),
  ...flagsOf('getelementptr', 'inbounds nusw nuw'),
  ...flagsOf('alloca', 'inalloca swifterror'),
  ...flagsOf('load store', 'atomic volatile'),
  ...flagsOf('atomicrmw', 'volatile'),
  ...flagsOf('cmpxchg', 'weak volatile'),
  ...flagsOf('asm', 'sideeffect alignstack inteldialect unwind'),
]);
