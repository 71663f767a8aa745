const family = (words: string, form: string): [string, string][] =>
  words.split(' ').map((word) => [word, `${word} ${form}`.trimEnd()]);

/** How each instruction is written, for messages. */
export const instructionForms: ReadonlyMap<string, string> = new Map([
  ...family('add sub mul udiv sdiv urem srem shl lshr ashr and or xor', 'TYPE LEFT, RIGHT'),
  ...family('fadd fsub fmul fdiv frem', 'TYPE LEFT, RIGHT'),
  ...family('icmp fcmp', 'PREDICATE TYPE LEFT, RIGHT'),
  ...family('trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp', 'TYPE VALUE to TYPE'),
  ...family('ptrtoint ptrtoaddr inttoptr bitcast addrspacecast', 'TYPE VALUE to TYPE'),
  ...family('fneg freeze resume', 'TYPE VALUE'),
  ...family('select', 'i1 CONDITION, TYPE VALUE, TYPE VALUE'),
  ...family('extractelement', 'TYPE VECTOR, i32 INDEX'),
  ...family('insertelement', 'TYPE VECTOR, TYPE ELEMENT, i32 INDEX'),
  ...family('shufflevector', 'TYPE VECTOR, TYPE VECTOR, <N x i32> MASK'),
  ...family('extractvalue', 'TYPE AGGREGATE, INDEX'),
  ...family('insertvalue', 'TYPE AGGREGATE, TYPE MEMBER, INDEX'),
  ...family('alloca', 'TYPE, align N'),
  ...family('load', 'TYPE, ptr POINTER'),
  ...family('store', 'TYPE VALUE, ptr POINTER'),
  ...family('getelementptr', 'TYPE, ptr POINTER, i64 INDEX'),
  ...family('atomicrmw', 'OPERATION ptr POINTER, TYPE VALUE ORDERING'),
  ...family('cmpxchg', 'ptr POINTER, TYPE EXPECTED, TYPE NEW ORDERING ORDERING'),
  ...family('fence', 'ORDERING'),
  ...family('phi', 'TYPE [ VALUE, %BLOCK ], …'),
  ...family('call', 'TYPE @FUNCTION(TYPE VALUE, …)'),
  ...family('invoke', 'TYPE @FUNCTION(…) to label %BLOCK unwind label %BLOCK'),
  ...family('callbr', 'TYPE asm "…", "…"(…) to label %BLOCK [label %BLOCK, …]'),
  ...family('va_arg', 'ptr LIST, TYPE'),
  ...family('ret', 'TYPE VALUE'),
  ...family('br', 'i1 CONDITION, label %BLOCK, label %BLOCK'),
  ...family('switch', 'TYPE VALUE, label %DEFAULT [ TYPE CASE, label %BLOCK … ]'),
  ...family('indirectbr', 'ptr ADDRESS, [label %BLOCK, …]'),
  ...family('landingpad', 'TYPE cleanup'),
  ...family('catchswitch', 'within PAD [label %BLOCK, …] unwind to caller'),
  ...family('catchpad cleanuppad', 'within PAD [TYPE VALUE, …]'),
  ...family('catchret', 'from PAD to label %BLOCK'),
  ...family('cleanupret', 'from PAD unwind to caller'),
  ...family('unreachable', ''),
]);

/** "; write `load TYPE, ptr POINTER`", to end a message about that instruction. */
export function formAdvice(opcode: string): string {
  const form = instructionForms.get(opcode);
  return form ? `; write \`${form}\`` : '';
}
