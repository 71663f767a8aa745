export type AttributePlace = 'function' | 'parameter' | 'result' | 'variable';

export interface AttributeFacts {
  readonly places: readonly AttributePlace[];
  /** The kind of value that it can describe, if not every kind. */
  readonly describes?: 'pointer' | 'integer' | 'float';
}

function group(
  names: string,
  places: readonly AttributePlace[],
  describes?: AttributeFacts['describes'],
): [string, AttributeFacts][] {
  return names
    .trim()
    .split(/\s+/)
    .map((name) => [name, { places, describes }]);
}

/** The keyword attributes of any LLVM from 7 to 23. */
export const attributeFacts: ReadonlyMap<string, AttributeFacts> = new Map([
  ...group(
    `allockind allocsize alwaysinline argmemonly builtin cold convergent coro_elide_safe
    coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern gc hot
    hybrid_patchable inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory minsize
    mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate
    noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize
    presplitcoroutine returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress
    sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking
    sanitize_realtime_unsafe sanitize_thread sanitize_type shadowcallstack skipprofile speculatable
    speculative_load_hardening ssp sspreq sspstrong strictfp uwtable vscale_range willreturn`,
    ['function'],
  ),
  ...group('denormal_fpenv flatten nooutline prefalign', ['function']),
  ...group('comdat section partition sanitize_memtag', ['function', 'variable']),
  ...group('code_model no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit', ['variable']),
  ...group('readnone readonly writeonly preallocated', ['function', 'parameter'], 'pointer'),
  ...group('nofree', ['function', 'parameter']),
  ...group('align', ['function', 'parameter', 'result', 'variable'], 'pointer'),
  ...group('alignstack', ['function', 'parameter', 'result']),
  ...group('immarg returned swiftasync swiftself', ['parameter']),
  ...group('allocalign', ['parameter'], 'integer'),
  ...group(
    `allocptr byref byval captures dead_on_return dead_on_unwind elementtype inalloca initializes nest
    nocapture sret swifterror writable`,
    ['parameter'],
    'pointer',
  ),
  ...group('inreg noext noundef', ['parameter', 'result']),
  ...group('dereferenceable dereferenceable_or_null noalias nonnull', ['parameter', 'result'], 'pointer'),
  ...group('range signext zeroext', ['parameter', 'result'], 'integer'),
  ...group('nofpclass', ['parameter', 'result'], 'float'),
]);

const listOf = (item: string): RegExp => new RegExp(`^${item}(\\s*,\\s*${item})*$`);
const access = '(none|read|write|readwrite)';
const captured = '(ret:\\s*)?(none|address|address_is_null|provenance|read_provenance)';
const denormalMode = '(ieee|preservesign|positivezero|dynamic)';
const wholeNumber = /^\d+$/;
const quoted = /^"[^]*"$/;

/** What follows each attribute that takes more than a type. One that matches '' may stand alone. */
export const attributeArguments: ReadonlyMap<string, RegExp> = new Map([
  ['alignstack', wholeNumber],
  ['allockind', quoted],
  ['allocsize', listOf('\\d+')],
  ['captures', listOf(captured)],
  ['code_model', quoted],
  ['comdat', /^(\$[^]+)?$/],
  ['dead_on_return', /^\d*$/],
  ['denormal_fpenv', listOf(`(float:\\s*)?${denormalMode}(\\s*\\|\\s*${denormalMode})?`)],
  ['dereferenceable', /^[1-9]\d*$/],
  ['dereferenceable_or_null', /^[1-9]\d*$/],
  ['gc', quoted],
  ['initializes', listOf('\\(\\s*-?\\d+\\s*,\\s*-?\\d+\\s*\\)')],
  ['memory', listOf(`((argmem|inaccessiblemem|errnomem|target_mem\\d?):\\s*)?${access}`)],
  ['nofpclass', /^(\d+|((all|[sq]?nan|[np]?(inf|zero|sub|norm))\b\s*)+)$/],
  ['partition', quoted],
  ['prefalign', wholeNumber],
  ['range', /^i\d+\s+-?\d+\s*,\s*-?\d+$/],
  ['section', quoted],
  ['uwtable', /^(a?sync)?$/],
  ['vscale_range', listOf('\\d+')],
]);

export const typedAttributes: ReadonlySet<string> = new Set([
  'byref',
  'byval',
  'elementtype',
  'inalloca',
  'preallocated',
  'sret',
]);

/** No function or parameter can have two from one list. */
export const exclusiveAttributes: readonly (readonly string[])[] = [
  ['alwaysinline', 'noinline'],
  ['optnone', 'optsize'],
  ['optnone', 'minsize'],
  ['signext', 'zeroext', 'noext'],
  ['byval', 'byref', 'inalloca', 'preallocated', 'nest', 'sret'],
];
