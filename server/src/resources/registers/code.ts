import type { NumberedBlock, Step } from '../../analysis/numbered-flow';
import {
  nameIn,
  type Operand,
  type PtxFunction,
  type PtxInstruction,
  type PtxScope,
  type PtxVariable,
} from '../../assembly/model';
import { elementBytes } from '../../assembly/types';
import { at, getOrCreate } from '../../base/collections';

/** A virtual register of PTX. */
export interface Variable {
  readonly name: string;
  /** How many 32-bit registers hold it; none for a predicate. */
  units: number;
  /** It may stand in one of the warp's uniform registers. */
  isUniform?: boolean;
  /** It comes from the thread's index and constants alone, so it can be computed again. */
  isIndex?: boolean;
}

export interface Operation extends Step {
  readonly instruction: PtxInstruction;
  uses: readonly number[];
  /** Those of the uses that stand in brackets. */
  addresses: readonly number[];
  /** Its one result is its one use, and can share that register. */
  isCopy?: boolean;
}

export interface CodeBlock extends NumberedBlock {
  steps: Operation[];
  successors: number[];
  /** It holds a `.pragma "nounroll"`. */
  staysRolled: boolean;
}

/** A function of PTX as a flow graph, with its blocks in the order of the text. */
export interface Code {
  readonly fn: PtxFunction;
  readonly variables: Variable[];
  readonly blocks: CodeBlock[];
}

// prettier-ignore
const withoutResult = new Set([
  'bra', 'brx', 'nanosleep', 'pmevent', 'setmaxnreg', 'stackrestore', 'bar', 'barrier', 'cp', 'tcgen05',
]);
const endsBlock = new Set(['bra', 'brx', 'ret', 'exit', 'trap']);

function hasResult({ opcode, modifiers, operands }: PtxInstruction): boolean {
  if (opcode === 'call') return operands[0]?.kind === 'list';
  if (!withoutResult.has(opcode)) return operands[0]?.kind !== 'address';
  return modifiers.includes(opcode === 'tcgen05' ? 'ld' : 'red');
}

interface Scope {
  readonly outer: Scope | undefined;
  readonly declared: Map<string, PtxVariable>;
  readonly variables: Map<string, number>;
  readonly labels: Map<string, { readonly block: number; readonly targets?: readonly string[] }>;
}

class CodeReader {
  readonly variables: Variable[] = [];
  readonly blocks: CodeBlock[] = [];
  private readonly jumps: { from: CodeBlock; label: string; scope: Scope }[] = [];
  private block = this.startBlock();

  private startBlock(): CodeBlock {
    this.blocks.push({ steps: [], successors: [], staysRolled: false });
    return (this.block = at(this.blocks, -1));
  }

  private variableNamed(name: string, innermost: Scope): number | undefined {
    const stem = name.replace(/\d+$/, '');
    for (let scope: Scope | undefined = innermost; scope; scope = scope.outer) {
      const declaration = scope.declared.get(name) ?? scope.declared.get(`${stem}<`);
      if (!declaration || Number(name.slice(stem.length)) >= (declaration.count ?? Infinity)) continue;
      const units = declaration.type === 'pred' ? 0 : Math.ceil(elementBytes(declaration) / 4);
      return getOrCreate(scope.variables, name, () => this.variables.push({ name, units }) - 1);
    }
    return undefined;
  }

  private collect(operand: Operand, scope: Scope, into: number[]): void {
    const name = nameIn(operand);
    const variable = name === undefined ? undefined : this.variableNamed(name, scope);
    if (variable !== undefined && !into.includes(variable)) into.push(variable);
    const inner =
      operand.kind === 'address' ? operand.coordinates : 'elements' in operand ? operand.elements : [];
    for (const element of inner) this.collect(element, scope, into);
  }

  private instruction(instruction: PtxInstruction, scope: Scope): void {
    const { opcode, guard, operands } = instruction;
    const [uses, defines, addresses]: [number[], number[], number[]] = [[], [], []];
    operands.forEach((operand, index) => {
      const isResult = index === 0 && hasResult(instruction);
      this.collect(operand, scope, isResult ? defines : uses);
      if (operand.kind === 'address') this.collect(operand, scope, addresses);
      const isPartial = operand.kind === 'name' && operand.component !== undefined;
      if (isResult && (isPartial || opcode === 'wgmma')) this.collect(operand, scope, uses);
    });
    if (guard) this.collect(guard, scope, uses);
    this.block.steps.push({ instruction, uses, defines, addresses });
    if (!endsBlock.has(opcode)) return;
    const label = operands.at(-1);
    if (label?.kind === 'name') this.jumps.push({ from: this.block, label: label.name, scope });
    if (guard) this.block.successors.push(this.blocks.length);
    this.startBlock();
  }

  /** The reader of PTX bounds the depth of scopes. */
  read({ statements, noUnroll }: PtxScope, outer: Scope | undefined): void {
    const scope: Scope = { outer, declared: new Map(), variables: new Map(), labels: new Map() };
    const pragmas = new Set(noUnroll);
    statements.forEach((statement, index) => {
      if (pragmas.has(index)) this.block.staysRolled = true;
      if (statement.kind === 'scope') this.read(statement, scope);
      else if (statement.kind === 'instruction') this.instruction(statement, scope);
      else if (statement.kind === 'variable') {
        if (statement.space === 'reg')
          scope.declared.set(statement.name + (statement.count === undefined ? '' : '<'), statement);
      } else {
        if (!statement.targets && (this.block.steps.length > 0 || this.blocks.length === 1)) {
          this.block.successors.push(this.blocks.length);
          this.startBlock();
        }
        scope.labels.set(statement.name, { block: this.blocks.length - 1, targets: statement.targets });
      }
    });
  }

  link(): void {
    for (const { from, label, scope } of this.jumps) {
      const find = (name: string): ReturnType<Scope['labels']['get']> => {
        let around: Scope | undefined = scope;
        while (around && !around.labels.has(name)) around = around.outer;
        return around?.labels.get(name);
      };
      const blocks = (find(label)?.targets ?? [label]).flatMap((name) => find(name)?.block ?? []);
      from.successors = [...new Set([...from.successors, ...blocks])];
    }
  }
}

export function readCode(fn: PtxFunction): Code {
  const reader = new CodeReader();
  const inRegisters = [...fn.parameters, ...fn.results].filter(({ space }) => space === 'reg');
  reader.read({ kind: 'scope', statements: [...inRegisters, ...(fn.body ? [fn.body] : [])] }, undefined);
  reader.link();
  return { fn, variables: reader.variables, blocks: reader.blocks };
}

export function operationsOf({ blocks }: Code): Operation[] {
  return blocks.flatMap((block) => block.steps);
}

/** For each variable, the operations that write it, or that read it. */
export function operationsBy(code: Code, role: 'defines' | 'uses'): Operation[][] {
  const table = code.variables.map((): Operation[] => []);
  for (const operation of operationsOf(code))
    for (const variable of operation[role]) at(table, variable).push(operation);
  return table;
}
