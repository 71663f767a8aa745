// Writes one function's text, and keeps its variables in allocas or in SSA form.

export interface Value {
  readonly type: string;
  readonly text: string;
}

export const typed = ({ type, text }: Value): string => `${type} ${text}`;
export const literal = (type: string, value: number | bigint | boolean): Value => ({
  type,
  text: String(value),
});
export const bitsOf = (type: string): number => Number(type.slice(1));

export interface Variable {
  readonly type: string;
  /** Absent if it is in SSA form. */
  readonly slot: string | undefined;
}

/** A jump, with the values that the SSA variables have on it. */
export interface Edge {
  readonly from: string;
  readonly values: ReadonlyMap<Variable, string>;
}

/** A block that is not written yet, and the jumps to it. */
export interface Label {
  readonly name: string;
  readonly edges: Edge[];
}

/** What the functions of a module share. */
export class ModuleParts {
  readonly declarations = new Set<string>();
  readonly metadata: string[] = [];
}

export class Writer {
  private readonly allocas: string[] = [];
  /** A loop's phis are written last, when all its edges are known. */
  private readonly lines: (string | (() => string))[] = [];
  private values = new Map<Variable, string>();
  private block = 'entry';
  private count = 0;

  constructor(readonly module: ModuleParts) {}

  get length(): number {
    return this.lines.length;
  }

  do(instruction: string): void {
    this.lines.push(`  ${instruction}`);
  }

  compute(type: string, instruction: string): Value {
    const text = `%v${this.count++}`;
    this.do(`${text} = ${instruction}`);
    return { type, text };
  }

  binary(opcode: string, left: Value, right: Value | number | bigint): Value {
    return this.compute(
      left.type,
      `${opcode} ${typed(left)}, ${typeof right === 'object' ? right.text : right}`,
    );
  }

  compare(predicate: string, left: Value, right: Value | number): Value {
    return this.compute(
      'i1',
      `icmp ${predicate} ${typed(left)}, ${typeof right === 'object' ? right.text : right}`,
    );
  }

  cast(opcode: string, value: Value, type: string): Value {
    return this.compute(type, `${opcode} ${typed(value)} to ${type}`);
  }

  /** Truncates or extends an integer, as its width needs. */
  resize(value: Value, type: string, extension = 'zext'): Value {
    if (value.type === type) return value;
    return this.cast(bitsOf(value.type) > bitsOf(type) ? 'trunc' : extension, value, type);
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value): Value {
    return this.compute(ifTrue.type, `select ${typed(condition)}, ${typed(ifTrue)}, ${typed(ifFalse)}`);
  }

  intrinsic(type: string, name: string, ...operands: Value[]): Value {
    this.module.declarations.add(
      `declare ${type} @llvm.${name}(${operands.map((each) => each.type).join(', ')})`,
    );
    const call = `call ${type} @llvm.${name}(${operands.map(typed).join(', ')})`;
    if (type !== 'void') return this.compute(type, call);
    this.do(call);
    return { type, text: '' };
  }

  allocate(type: string, align: number): string {
    const name = `%slot${this.count++}`;
    this.allocas.push(`  ${name} = alloca ${type}, align ${align}`);
    return name;
  }

  declare(initial: Value, inMemory: boolean): Variable {
    const variable = { type: initial.type, slot: inMemory ? this.allocate(initial.type, 8) : undefined };
    this.assign(variable, initial);
    return variable;
  }

  assign(variable: Variable, value: Value): void {
    if (variable.slot) this.do(`store ${typed(value)}, ptr ${variable.slot}`);
    else this.values.set(variable, value.text);
  }

  read(variable: Variable): Value {
    const { type, slot } = variable;
    return slot
      ? this.compute(type, `load ${type}, ptr ${slot}`)
      : { type, text: this.values.get(variable) ?? '' };
  }

  forget(variable: Variable): void {
    this.values.delete(variable);
  }

  label(hint: string): Label {
    return { name: `${hint}${this.count++}`, edges: [] };
  }

  /** Records an edge from here, and gives its operand. */
  to(label: Label): string {
    label.edges.push({ from: this.block, values: new Map(this.values) });
    return `label %${label.name}`;
  }

  jump(label: Label, trailer = ''): void {
    this.do(`br ${this.to(label)}${trailer}`);
  }

  branch(condition: Value, ifTrue: Label, ifFalse: Label, trailer = ''): void {
    this.do(`br ${typed(condition)}, ${this.to(ifTrue)}, ${this.to(ifFalse)}${trailer}`);
  }

  /** Starts a block. Only a loop's header may get more edges after this. */
  enter({ name, edges }: Label, isHeader = false): void {
    this.lines.push(`${name}:`);
    this.block = name;
    this.values = new Map();
    for (const [variable, first] of edges[0]?.values ?? []) {
      if (edges.some(({ values }) => !values.has(variable))) continue;
      const isSame = !isHeader && edges.every(({ values }) => values.get(variable) === first);
      const text = isSame ? first : `%v${this.count++}`;
      this.values.set(variable, text);
      const incoming = (): string[] =>
        edges.map(({ from, values }) => `[ ${values.get(variable)}, %${from} ]`);
      if (!isSame) this.lines.push(() => `  ${text} = phi ${variable.type} ${incoming().join(', ')}`);
    }
  }

  body(): string {
    const lines = this.lines.map((line) => (typeof line === 'string' ? line : line()));
    return ['{', 'entry:', ...this.allocas, ...lines, '}'].join('\n');
  }
}
