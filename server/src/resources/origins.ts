import type { PtxInstruction, PtxVariable } from '../assembly/model';
import { getOrCreate } from '../base/collections';
import { rangeOf, type Span } from '../base/span';
import type { Instruction } from '../ir/instructions';
import { definedFunctions, instructionsOf, type Module } from '../ir/module';
import { quoteName } from '../ir/names';

/** The statement of the user's file that a piece of PTX stands for. */
export interface Origin {
  readonly span: Span;
  /** From 0. */
  readonly line: number;
  /** Of the value or variable that it defines, with its sigil. */
  readonly name?: string;
  /** The same for all statements of one function. */
  readonly owner?: string;
  /** A phi that takes its value, and so may share its register. */
  phi?: Origin;
}

export interface Origins {
  /** Whether the user's file is the PTX, so that its registers have the names to show. */
  readonly isPtx: boolean;
  of(statement: PtxInstruction | PtxVariable): Origin | undefined;
}

export const lineOf = ({ anchor, start }: Span): number => anchor.positionAt(start).line;

export const ownOrigins: Origins = { isPtx: true, of: ({ span }) => ({ span, line: lineOf(span) }) };

function originsByLine(module: Module): Map<number, Origin> {
  const byLine = new Map<number, Origin>();
  const add = (span: Span, name: string | undefined, owner?: string): Origin =>
    getOrCreate(byLine, rangeOf(span).start.line, (line) => ({ span, line, name, owner }));
  for (const fn of definedFunctions(module)) {
    const own = new Map<Instruction, Origin>();
    for (const instruction of instructionsOf(fn)) {
      const { span, name, type } = instruction;
      own.set(
        instruction,
        add(span, name === undefined || type.kind === 'void' ? undefined : `%${quoteName(name)}`, fn.name),
      );
    }
    for (const [{ opcode, operands }, phi] of own) {
      for (const operand of opcode === 'phi' ? operands : []) {
        const origin = operand.kind === 'instruction' ? own.get(operand) : undefined;
        if (origin) origin.phi ??= phi;
      }
    }
    add(fn.span, undefined, fn.name);
  }
  for (const { kind, span, name } of module.globals.values())
    if (kind === 'variable') add(span, `@${quoteName(name)}`);
  return byLine;
}

/** Gives the origins for any PTX that was compiled from the module, by the line of IR of each of its lines. */
export function originsIn(module: Module): (sourceLines: readonly (number | null)[]) => Origins {
  const byLine = originsByLine(module);
  return (sourceLines) => ({ isPtx: false, of: ({ span }) => byLine.get(sourceLines[lineOf(span)] ?? -1) });
}
