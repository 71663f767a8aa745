import { reachableFrom } from '../../base/collections';
import { calleeName } from '../../ir/instructions';
import type { IrFunction } from '../../ir/module';
import { hasWholeControlFlow } from '../control-flow';
import type { Program } from '../program';
import { rootInvocationOf, type Invocation } from './invocation';

/** Each way in which the module runs a function. */
export function invocationsOf(fn: IrFunction, program: Program): Invocation[] {
  if (!program.get(hasWholeControlFlow, fn)) return [];
  const callers = reachableFrom([fn], (callee) => program.callersOf(callee));
  const names = new Set([...callers].map(({ name }) => name));
  const roots = [...callers].filter(
    (caller) => program.isRoot(caller) && program.get(hasWholeControlFlow, caller),
  );
  const all = reachableFrom(
    roots.map((root) => program.get(rootInvocationOf, root)),
    (invocation) =>
      invocation.calls.flatMap(
        (call) => (names.has(calleeName(call) ?? '') && invocation.calleeAt(call, program)) || [],
      ),
  );
  return [...all].filter((invocation) => invocation.fn === fn);
}
