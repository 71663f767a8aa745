const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** Of functions, parameters, results and variables, in any LLVM from 7 to 22. */
export const attributeNames = words(`
  align alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly builtin byref byval captures
  code_model cold comdat convergent coro_elide_safe coro_only_destroy_when_complete dead_on_return
  dead_on_unwind dereferenceable dereferenceable_or_null disable_sanitizer_instrumentation elementtype
  fn_ret_thunk_extern gc hot hybrid_patchable immarg inaccessiblemem_or_argmemonly inaccessiblememonly inalloca
  initializes inlinehint inreg jumptable memory minsize mustprogress naked nest no_sanitize_address
  no_sanitize_hwaddress noalias nobuiltin nocallback nocapture nocf_check nocreateundeforpoison
  nodivergencesource noduplicate noext nofpclass nofree noimplicitfloat noinline nomerge nonlazybind nonnull
  noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind
  null_pointer_is_valid optdebug optforfuzzing optnone optsize partition preallocated presplitcoroutine range
  readnone readonly returned returns_twice safestack sanitize_address sanitize_address_dyninit
  sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability
  sanitize_realtime sanitize_realtime_blocking sanitize_realtime_unsafe sanitize_thread sanitize_type section
  shadowcallstack signext skipprofile speculatable speculative_load_hardening sret ssp sspreq sspstrong strictfp
  swiftasync swifterror swiftself uwtable vscale_range willreturn writable writeonly zeroext`);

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
