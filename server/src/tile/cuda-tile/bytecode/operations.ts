// How each op is encoded. All but its number follows from the format that the reader uses.
import { at } from '../../../base/collections';
import { cudaTileOps } from '../../dialects/cuda-tile';
import { attributeForms, type FormatPart, type OpDefinition } from '../../dialects/format';
import { bitsOf, isInteger } from '../../model/elements';
import {
  bitsAttribute,
  hasFlag,
  numbersAttribute,
  operandsOf,
  resultOf,
  textAttribute,
  textsAttribute,
  tileTypeOf,
  type Op,
  type Region,
  type TileValue,
} from '../../model/program';
import { Bytes } from './bytes';
import { storedValue, type Tables } from './tables';

/** Runs of consecutive opcodes, each after its first number. */
// prettier-ignore
const opcodeRuns: readonly (readonly [number, string])[] = [
  [0x00, 'absf absi addf addi andi assert assume atomic_cas_tko atomic_rmw_tko bitcast break broadcast cat ceil cmpf cmpi'],
  [0x10, 'constant continue cos cosh divf divi entry exp exp2'],
  [0x25, 'exti extract floor fma for ftof ftoi get_global get_index_space_shape get_num_tile_blocks get_tensor_shape'],
  [0x30, 'get_tile_block_id global if int_to_ptr'],
  [0x3a, 'iota itof join_tokens load_ptr_tko load_view_tko log'],
  [0x40, 'log2 loop make_partition_view make_tensor_view make_token maxf maxi minf mini mmaf mmai module mulf mulhii muli negf'],
  [0x50, 'negi offset ori permute pow print_tko ptr_to_int ptr_to_ptr reduce remf remi reshape return rsqrt scan select'],
  [0x60, 'shli shri sin sinh sqrt store_ptr_tko store_view_tko subf subi tan tanh trunci xori yield atan2 pack'],
  [0x70, 'unpack alloca mmaf_scaled make_gather_scatter_view make_strided_view atomic_red_view_tko'],
];

const opcodes = new Map(
  opcodeRuns.flatMap(([first, names]) => names.split(' ').map((name, index) => [name, first + index])),
);
const lastOpcodeOf13_2 = 0x6e;

const usualRoundings: Readonly<Record<string, string>> = {
  exp: 'full',
  tanh: 'full',
  divi: 'zero',
  ftoi: 'nearest_int_to_zero',
};
const variadicResults = ['if', 'get_tensor_shape', 'get_index_space_shape'];
const attributeTags = { integer: 1, float: 2, div_by: 8, same_elements: 9, bounded: 12 };

export function needs13_3(op: Op): boolean {
  return (
    (opcodes.get(op.name) ?? 0) > lastOpcodeOf13_2 ||
    hasFlag(op, 'fast_acc') ||
    (op.name === 'exp' && textAttribute(op, 'rounding_mode') === 'approx') ||
    op.results.some(({ type }) => type.kind === 'tile' && type.element === 'i4')
  );
}

function optionalRoles({ format }: OpDefinition): string[] {
  const parts = format.flatMap((part) => (part.kind === 'optional' ? part.parts : []));
  return parts.flatMap((part) => (part.kind === 'operand' && !part.isList ? part.role : []));
}

/** Whether each optional part is there, lowest bit first. */
function flagsOf(op: Op, definition: OpDefinition, minor: number): boolean[] {
  const names = definition.format.flatMap((part) =>
    part.kind === 'attribute' && attributeForms[part.name]?.kind === 'flag' ? part.name : [],
  );
  // `propagate_nan` is declared before `flush_to_zero`, and written after it.
  const flags = names
    .reverse()
    .flatMap((name) => (name === 'fast_acc' && minor < 3 ? [] : hasFlag(op, name)));
  // A load or store has a scope, and then hints, which are never written.
  const access = /^(load|store)_/.test(op.name) ? [op.attributes.has('memory_scope'), false] : [];
  return [...flags, ...access, ...optionalRoles(definition).map((role) => operandsOf(op, role).length > 0)];
}

export class BodyWriter {
  readonly bytes = new Bytes();
  private readonly numbers = new Map<TileValue, number>();
  private count = 0;

  constructor(private readonly tables: Tables) {}

  /** The numbers of a region's values are free again after it. */
  ops({ parameters, ops }: Region): void {
    const { count } = this;
    for (const value of parameters) this.numbers.set(value, this.count++);
    for (const op of ops) {
      this.op(op);
      for (const value of op.results) this.numbers.set(value, this.count++);
    }
    this.count = count;
  }

  private typesOf(values: readonly TileValue[]): number[] {
    return values.map(({ type }) => this.tables.type(type));
  }

  private op(op: Op): void {
    const { bytes } = this;
    const [definition, opcode] = [cudaTileOps.get(op.name), opcodes.get(op.name)];
    if (!definition || opcode === undefined) throw new Error(`the bytecode has no op ${op.name}`);
    const hasList = definition.roles.some(({ isList }) => isList);
    bytes.numbers(opcode);
    if (hasList || variadicResults.includes(op.name)) bytes.counted(this.typesOf(op.results));
    else bytes.numbers(...this.typesOf(op.results));

    const flags = flagsOf(op, definition, this.tables.minor);
    if (flags.length > 0) bytes.numbers(flags.reduceRight((word, flag) => 2 * word + Number(flag), 0));
    for (const part of definition.format) this.attribute(op, part);

    const groups = definition.roles.map(({ role }) =>
      operandsOf(op, role).map((value) => this.numbers.get(value) ?? NaN),
    );
    if (op.name === 'make_tensor_view' || optionalRoles(definition).length > 0)
      definition.roles.forEach(({ isList }, index) =>
        isList ? bytes.counted(at(groups, index)) : bytes.numbers(...at(groups, index)),
      );
    else if (hasList) bytes.counted(groups.flat());
    else bytes.numbers(...groups.flat());

    if (op.regions.length > 0) bytes.numbers(op.name === 'if' ? 2 : 1);
    for (const region of op.regions) {
      bytes.numbers(1).counted(this.typesOf(region.parameters)).numbers(region.ops.length);
      this.ops(region);
    }
    // A missing `else` is a region without a block.
    if (op.name === 'if' && op.regions.length === 1) bytes.numbers(0);
  }

  private attribute(op: Op, part: FormatPart): void {
    const { bytes, tables } = this;
    if (part.kind === 'special') return this.special(op, part.text);
    if (part.kind !== 'attribute') return;
    const { name } = part;
    const form = attributeForms[part.name];
    if (!form || form.kind === 'flag' || (op.name === 'exp' && tables.minor < 3)) return;
    const value = op.attributes.get(name) ?? (name === 'rounding_mode' ? usualRoundings[op.name] : undefined);
    if (form.kind === 'choice') {
      if (value !== undefined) bytes.numbers(form.words.indexOf(String(value)));
      else if (name !== 'memory_scope') bytes.numbers(0);
    } else if (form.kind === 'integers') bytes.array(4, numbersAttribute(op, name) ?? []);
    else bytes.numbers(typeof value === 'string' ? tables.string(value) : Number(value));
  }

  private special(op: Op, form: string): void {
    const { bytes, tables } = this;
    if (form === 'literal')
      bytes.numbers(tables.constant(bitsAttribute(op, 'value') ?? [], tileTypeOf(resultOf(op))));
    if (form === 'predicate') this.predicate(op);
    if (form !== 'identities') return;
    bytes.numbers(op.results.length);
    bitsAttribute(op, 'identities')?.forEach((bits, index) => {
      const { element } = tileTypeOf(at(op.results, index));
      bytes.numbers(
        isInteger(element) ? attributeTags.integer : attributeTags.float,
        tables.element(element),
      );
      if (isInteger(element)) bytes.numbers(bits);
      else if (bitsOf(element) <= 8) bytes.fixed(1, [bits]);
      else bytes.signed(storedValue(bits, element));
    });
  }

  private predicate(op: Op): void {
    const name = textAttribute(op, 'predicate') as keyof typeof attributeTags;
    const words = (textsAttribute(op, 'arguments') ?? []).filter(
      (word) => word !== 'every' && word !== 'along',
    );
    const values = words.map((word) => (word === '?' ? undefined : BigInt(word)));
    const bytes = this.bytes.numbers(attributeTags[name]);
    if (name === 'same_elements') return void bytes.array(8, words.map(BigInt));
    if (name === 'div_by') bytes.numbers(values.shift() ?? 1);
    bytes.numbers(Number(values[0] !== undefined) + 2 * Number(values[1] !== undefined));
    for (const value of values) if (value !== undefined) bytes.signed(value);
  }
}
