import type { Requirement } from '../gpus';
import { sm100Only, tensorMemory, tensorMemoryChips } from '../requirements';
import { writing, type Group, type Row } from './table';

/** An operand of a multiply: its type, and its part of the PTX given its number. */
interface Part {
  readonly type: string;
  readonly modifier?: (index: number) => string;
  readonly operand?: (index: number) => string;
}

const plain = (type: string): Part => ({ type, operand: (index) => `$${index}` });
const address = (): Part => ({ type: 'p6', operand: (index) => `[$${index}]` });

/** A constant that picks one of the modifiers; its values start at `least`. */
function flag(prefix: string, choices: readonly string[], least = 0): Part {
  return {
    type: `i32!(${least}..${least + choices.length - 1})`,
    modifier: (index) => `${prefix}<${index}:${'!/'.repeat(least)}${choices.join('/')}>`,
  };
}

const kinds = ['f16', 'tf32', 'f8f6f4', 'i8'];
const usages = ['discard', 'lastuse', 'fill', 'use'];
const blockGroup = flag('.cta_group::', ['1', '2'], 1);

/** `order` lists the parts that PTX has as operands, where it differs from the order of the call. */
function multiply(
  requires: Requirement,
  name: string,
  opcode: string,
  parts: readonly Part[],
  order = parts,
): Row {
  const modifiers = parts.map((part, index) => part.modifier?.(index) ?? '');
  const operands = order.flatMap((part) => part.operand?.(parts.indexOf(part)) ?? []);
  return [
    `tcgen05.mma${name}`,
    `${parts.map(({ type }) => type).join(' ')} ->`,
    `tcgen05.mma${opcode}${modifiers.join('')} ${operands.join(', ')}`,
    requires,
  ];
}

function multiplies(sparse: '' | '.sp', source: 'shared' | 'tensor'): Row[] {
  const matrices = [address(), source === 'tensor' ? address() : plain('i64'), plain('i64')];
  const [descriptor, accumulates] = [plain('b32'), plain('i1')];
  const metadata = sparse ? [address()] : [];
  const called = [...matrices, descriptor, accumulates, ...metadata];
  const written = [...matrices, ...metadata, descriptor];
  const name = `${sparse}.${source}`;

  const ordinary = (scale: readonly Part[], blocks: number | undefined, shift: string): Row => {
    const lanes: Part[] = blocks ? [{ type: `v${4 * blocks}i32`, operand: (index) => `{$${index}}` }] : [];
    const flags = [
      flag('.kind::', kinds.slice(0, scale.length > 0 ? 2 : 4)),
      ...(blocks ? [] : [blockGroup]),
      flag('.collector::a::', usages.slice(0, shift ? 2 : 4)),
    ];
    return multiply(
      scale.length > 0 ? sm100Only : tensorMemory,
      `${name}${scale.length > 0 ? '.scale_d' : ''}${blocks ? `.disable_output_lane.cg${blocks}` : ''}${shift}`,
      `${sparse}${blocks ? `.cta_group::${blocks}` : ''}${shift}`,
      [...called, ...scale, ...lanes, ...flags],
      [...written, ...lanes, accumulates, ...scale],
    );
  };
  const scales = [address(), address()];
  const blockScaled = (kind: string, block: string): Row =>
    multiply(
      sparse && kind !== 'mxf8f6f4' ? { ...tensorMemoryChips, ptx: 88 } : { ...tensorMemory, ptx: 88 },
      `${name}.${kind}.block_scale${block}`,
      `${sparse}.kind::${kind}.block_scale${block}`,
      [...called, ...scales, blockGroup, flag('.collector::a::', usages)],
      [...written, ...scales, accumulates],
    );
  const stationary = (mask: readonly Part[]): Row =>
    multiply(
      tensorMemory,
      `.ws${name}${mask.length > 0 ? '.zero_col_mask' : ''}`,
      `.ws${sparse}.cta_group::1`,
      [
        ...called,
        ...mask,
        flag('.kind::', kinds),
        flag('.collector::b', ['0', '1', '2', '3']),
        flag('::', usages),
      ],
      [...written, accumulates, ...mask],
    );
  return [
    ...[[], [plain('i64!(0..15)')]].flatMap((scale) =>
      [undefined, 1, 2].flatMap((blocks) =>
        (source === 'tensor' ? ['', '.ashift'] : ['']).map((shift) => ordinary(scale, blocks, shift)),
      ),
    ),
    ...['mxf8f6f4', 'mxf4'].flatMap((kind) => [blockScaled(kind, ''), blockScaled(kind, '.block32')]),
    ...['.block16', '.block32'].map((block) => blockScaled('mxf4nvf4', block)),
    ...[[], [plain('i64')]].map(stationary),
  ];
}

export function tensorMemoryMultiplies(): Group[] {
  return [
    {
      ...writing,
      summary: 'One thread starts a matrix multiply that accumulates in tensor memory.',
      rows: (['', '.sp'] as const).flatMap((sparse) => [
        ...multiplies(sparse, 'shared'),
        ...multiplies(sparse, 'tensor'),
      ]),
    },
  ];
}
