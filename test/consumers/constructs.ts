// For each dated construct, a module that uses it and is otherwise plain LLVM 7.
import { attributeFacts } from '../../server/src/ir/attribute-facts';

const body = (lines: string) =>
  `define void @f(i32 %i, float %x, i32* %p, float* %q) {\n${lines}\nret void\n}`;
const onFunction = (attribute: string) => `declare i8* @f(i32) ${attribute}`;
const onParameter = (text: string) => `declare void @f(${text})`;
const address = 'ptrtoint (i32* @g to i32)';
const real = `bitcast (i32 ${address} to float)`;
const constant = (text: string) =>
  `@g = external global i32\n${body(`store volatile ${text}, ${text.split(' ')[0]}* undef`)}`;
const metadata = (node: string) => `!0 = ${node}\n!1 = !DIFile(filename: "a", directory: "b")\n!2 = !{}`;

const requiredFields = {
  DICompileUnit: 'language: DW_LANG_C99, file: !1',
  DICompositeType: 'tag: DW_TAG_structure_type',
  DIDerivedType: 'tag: DW_TAG_pointer_type, baseType: null',
  DIGlobalVariable: 'name: "a"',
  DILabel: 'scope: !1, name: "a", file: !1, line: 1',
  DILocalVariable: 'scope: !1',
  DILocation: 'scope: !1',
  DICommonBlock: 'scope: !1',
  DITemplateTypeParameter: 'type: null',
  DITemplateValueParameter: 'value: i32 1',
};
const fieldValues: [RegExp, string][] = [
  [/^(is|key|defaulted|gnu|ranges)/, 'true'],
  [/^(annotations|templateParams|specification)/, '!2'],
  [/^(sysroot|sdk|target)/, '"a"'],
  [/^nameTable/, 'None'],
  [/^spFlags/, 'DISPFlagOptimized'],
  [/^enumKind/, 'DW_APPLE_ENUM_KIND_Open'],
  [/./, '1'],
];
const node = (kind: string, ...fields: string[]) =>
  metadata(`distinct !${kind}(${[requiredFields[kind] ?? [], fields].flat().join(', ')})`);

const written = {
  fneg: body('%a = fneg float %x'),
  freeze: body('%a = freeze i32 %i'),
  poison: body('%a = add i32 %i, poison'),
  splat: body('%a = add <2 x i32> undef, splat (i32 1)'),
  callbr: body('callbr void asm "", ""() to label %next []\nnext:'),
  ptrtoaddr: body('%a = ptrtoaddr i32* %p to i64'),
  no_cfi: 'declare void @f()\n@g = global void ()* no_cfi @f',
  ptr: 'declare void @f(ptr)',
  bfloat: onParameter('bfloat'),
  vscale: onParameter('<vscale x 2 x i32>'),
  partition: '@g = global i32 0, partition "a"',
  code_model: '@g = global i32 0, code_model "small"',
  no_sanitize_address: '@g = global i32 0, no_sanitize_address',
  memory: onFunction('memory(none)'),
  allockind: onFunction('allockind("alloc")'),
  vscale_range: onFunction('vscale_range(1,2)'),
  'uwtable()': onFunction('uwtable(sync)'),
  range: onParameter('i32 range(i32 0, 4)'),
  nofpclass: onParameter('float nofpclass(nan)'),
  captures: onParameter('i32* captures(none)'),
  initializes: onParameter('i32* initializes((0, 4))'),
  denormal_fpenv: onFunction('denormal_fpenv(preservesign)'),
  prefalign: 'define void @f() prefalign(16) {\nret void\n}',
  target_mem: onFunction('memory(target_mem: read)'),
  'dead_on_return()': onParameter('i32* dead_on_return(8)'),
  'float-literal:': body('%a = fadd float %x, +inf'),
  'rounded-decimal:': body('%a = fadd float %x, 1.000000e-01'),
  'untyped-byval:': onParameter('i32* byval'),
  'untyped-sret:': onParameter('i32* sret'),
  'target-type:': onParameter('target("a")'),
  'numbered-parameter:': 'define void @f(i32 %0) {\nret void\n}',
  'atomic-align:': body('%a = atomicrmw add i32* %p, i32 1 monotonic, align 4'),
  'block-comment:': '/* a */',
  'fast-math-cast:': body('%a = fpext fast float %x to double'),
  'undeclared-intrinsic:': body('call void @llvm.trap()'),
  'debug-record:': `${body('#dbg_value(i32 %i, !0, !DIExpression(), !3)')}\n${node('DILocalVariable')}\n!3 = !DILocation(scope: !1)`,
  'or.disjoint': body('%a = or disjoint i32 %i, 1'),
  'zext.nneg': body('%a = zext nneg i32 %i to i64'),
  'uitofp.nneg': body('%a = uitofp nneg i32 %i to float'),
  'icmp.samesign': body('%a = icmp samesign ult i32 %i, 1'),
  '!DIArgList': `declare void @llvm.dbg.value(metadata, metadata, metadata)\n${body('call void @llvm.dbg.value(metadata !DIArgList(i32 %i), metadata !2, metadata !2)')}\n!2 = !{}`,
  DebugDirectivesOnly: node('DICompileUnit', 'emissionKind: DebugDirectivesOnly'),
  DW_OP_LLVM_arg: metadata('!DIExpression(DW_OP_LLVM_arg, 0)'),
  DW_OP_LLVM_convert: metadata('!DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed)'),
  'DICompileUnit.sourceLanguageName': metadata(
    'distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, file: !1)',
  ),
  'DICompileUnit.sourceLanguageVersion': metadata(
    'distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 1, file: !1)',
  ),
  'const.select': constant(`i32 select (i1 trunc (i32 ${address} to i1), i32 1, i32 2)`),
  'const.icmp': constant(`i1 icmp eq (i32 ${address}, i32 4)`),
  'const.fcmp': constant(`i1 fcmp oeq (float ${real}, float 1.0)`),
  'const.fneg': constant(`float fneg (float ${real})`),
  'const.fptrunc': constant(`half fptrunc (float ${real} to half)`),
  'const.fpext': constant(`double fpext (float ${real} to double)`),
  'const.extractvalue': constant('i32 extractvalue ({i32} {i32 1}, 0)'),
  'const.insertvalue': constant('{i32} insertvalue ({i32} {i32 1}, i32 2, 0)'),
};

function constantExpression(opcode: string): string {
  if (/ext$/.test(opcode)) return constant(`i64 ${opcode} (i32 ${address} to i64)`);
  if (/^fpto/.test(opcode)) return constant(`i32 ${opcode} (float ${real} to i32)`);
  if (/tofp$/.test(opcode)) return constant(`float ${opcode} (i32 ${address} to float)`);
  if (/^f/.test(opcode)) return constant(`float ${opcode} (float ${real}, float 3.0)`);
  return constant(`i32 ${opcode} (i32 ${address}, i32 3)`);
}

export function moduleUsing(key: string): string {
  if (written[key]) return written[key];
  const [owner, part] = key.split('.');
  if (owner === 'const') return constantExpression(part);
  if (owner === 'trunc') return body(`%a = trunc ${part} i32 %i to i8`);
  if (owner === 'getelementptr') return body(`%a = getelementptr ${part} i32, i32* %p, i32 1`);
  if (owner === 'atomicrmw')
    return body(
      `%a = atomicrmw ${part} ${part[0] === 'f' ? 'float* %q, float %x' : 'i32* %p, i32 1'} monotonic`,
    );
  if (part) return node(owner, `${part}: ${fieldValues.find(([names]) => names.test(part))[1]}`);
  if (key.startsWith('!')) return node(key.slice(1));
  if (/^(errnomem|target_mem)/.test(key)) return onFunction(`memory(${key}: read)`);
  if (/\(\)$|^(byref|elementtype|preallocated)$/.test(key))
    return onParameter(`i32* ${key.replace('()', '')}(i32)`);
  const { places, describes } = attributeFacts.get(key);
  if (places[0] === 'function') return onFunction(key);
  return onParameter(`${describes === 'pointer' ? 'i32*' : 'i32'} ${key}`);
}
