// Which releases of LLVM read each construct. test/bench/consumer-syntax.ts holds this against the tools.
import type { Consumer } from './consumer';

export interface Releases {
  readonly first: number;
  readonly last: number;
}

/**
 * A key is a keyword, or `opcode.keyword` where the place matters; `const.opcode` for a constant expression;
 * `!Node` or `Node.field` in metadata; or one of the forms that `syntax.ts` names, which end in a colon.
 */
const addedIn: Readonly<Record<number, string>> = {
  8: 'fneg const.fneg speculative_load_hardening DISubprogram.spFlags DICompileUnit.nameTableKind DebugDirectivesOnly DILocation.isImplicitCode DIGlobalVariable.templateParams',
  9: `immarg nofree nosync willreturn sanitize_memtag partition callbr atomicrmw.fadd atomicrmw.fsub byval() vscale
    !DICommonBlock DW_OP_LLVM_convert`,
  10: 'freeze numbered-parameter:',
  11: `bfloat noundef nomerge null_pointer_is_valid preallocated DITemplateTypeParameter.defaulted
    DITemplateValueParameter.defaulted DICompileUnit.sysroot DICompileUnit.sdk DICompileUnit.rangesBaseAddress`,
  12: 'poison mustprogress nocallback hot noprofile byref sret() !DIStringType !DIGenericSubrange',
  13: `vscale_range nosanitize_coverage elementtype inalloca() swiftasync !DIArgList DW_OP_LLVM_arg atomic-align:`,
  14: `disable_sanitizer_instrumentation no_cfi DISubprogram.annotations DIDerivedType.annotations
    DICompositeType.annotations DILocalVariable.annotations DIGlobalVariable.annotations`,
  15: `ptr allockind allocalign allocptr nosanitize_bounds presplitcoroutine fn_ret_thunk_extern uwtable()
    atomicrmw.fmax atomicrmw.fmin no_sanitize_address DISubprogram.targetFuncName`,
  16: 'memory skipprofile atomicrmw.uinc_wrap atomicrmw.udec_wrap !DIAssignID target-type:',
  17: 'nofpclass',
  18: 'or.disjoint zext.nneg writable dead_on_unwind optdebug splat code_model undeclared-intrinsic:',
  19: `range initializes trunc.nuw trunc.nsw uitofp.nneg getelementptr.nuw getelementptr.nusw debug-record:
    sanitize_numerical_stability`,
  20: `captures block-comment: icmp.samesign atomicrmw.usub_cond atomicrmw.usub_sat noext nodivergencesource sanitize_realtime sanitize_type
    fast-math-cast: DIBasicType.num_extra_inhabitants DICompositeType.num_extra_inhabitants
    DICompositeType.specification`,
  21: `errnomem dead_on_return atomicrmw.fmaximum atomicrmw.fminimum !DISubrangeType !DIFixedPointType
    DILocation.atomGroup DILocation.atomRank DISubprogram.keyInstructions DILabel.column DILabel.isArtificial
    DICompositeType.enumKind`,
  22: `nocreateundeforpoison target_mem0 target_mem1 ptrtoaddr sanitize_alloc_token DIBasicType.dataSize
    DICompileUnit.sourceLanguageName DICompileUnit.sourceLanguageVersion`,
  23: `denormal_fpenv flatten nooutline prefalign dead_on_return() target_mem float-literal: rounded-decimal:`,
};

const constants = (opcodes: string): string => opcodes.replace(/\w+/g, 'const.$&');

const removedIn: Readonly<Record<number, string>> = {
  8: 'DICompileUnit.gnuPubnames',
  12: 'untyped-byval: untyped-sret:',
  15: constants('udiv sdiv urem srem fadd fsub fmul fdiv frem extractvalue insertvalue'),
  16: constants('fneg'),
  17: constants('select'),
  18: constants('and or lshr ashr zext sext fptrunc fpext fptoui fptosi uitofp sitofp'),
  19: constants('icmp fcmp shl'),
  21: constants('mul'),
};

const releases = new Map<string, Releases>();
for (const [release, keys] of Object.entries(addedIn))
  for (const key of keys.split(/\s+/)) releases.set(key, { first: Number(release), last: Infinity });
for (const [release, keys] of Object.entries(removedIn))
  for (const key of keys.split(/\s+/))
    releases.set(key, { first: releases.get(key)?.first ?? 0, last: Number(release) - 1 });

/** Where libNVVM 13.0 departs from the LLVM that it is built on. */
const exceptions = {
  older: new Set<string>(['DebugDirectivesOnly', '!DICommonBlock', '!DIStringType']),
  newer: new Set<string>(
    `dead_on_return atomicrmw.fmaximum atomicrmw.fminimum !DIFixedPointType DILocation.atomGroup DILocation.atomRank
    DILabel.column DILabel.isArtificial DISubprogram.keyInstructions`.split(/\s+/),
  ),
};

export const datedConstructs: ReadonlyMap<string, Releases> = releases;

export function reads({ release, libnvvm }: Consumer, key: string): boolean {
  const { first = 0, last = Infinity } = releases.get(key) ?? {};
  const isInRelease = first <= release && release <= last;
  return libnvvm && exceptions[libnvvm].has(key) ? !isInRelease : isInRelease;
}
