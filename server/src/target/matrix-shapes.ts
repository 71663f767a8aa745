// The shapes, types and register counts of the matrix instructions of PTX, as ptxas accepts them.

// prettier-ignore
const elementBits: Readonly<Record<string, number>> = {
  b1: 1, s4: 4, u4: 4, e2m1: 4, e2m3: 8, e3m2: 8, s8: 8, u8: 8, e4m3: 8, e5m2: 8,
  f16: 16, bf16: 16, tf32: 32, f32: 32, s32: 32, f64: 64,
};

/** By the type of A and B: the dense shapes of `mma`, the K of `wgmma`, and the accumulators. */
// prettier-ignore
const families: readonly { inputs: RegExp; shapes: readonly string[]; groupDepth?: number; accumulators: readonly string[] }[] = [
  { inputs: /^f16$/, shapes: ['m8n8k4', 'm16n8k8', 'm16n8k16'], groupDepth: 16, accumulators: ['f16', 'f32'] },
  { inputs: /^bf16$/, shapes: ['m16n8k8', 'm16n8k16'], groupDepth: 16, accumulators: ['f32'] },
  { inputs: /^tf32$/, shapes: ['m16n8k4', 'm16n8k8'], groupDepth: 8, accumulators: ['f32'] },
  { inputs: /^f64$/, shapes: ['m8n8k4', 'm16n8k4', 'm16n8k8', 'm16n8k16'], accumulators: ['f64'] },
  { inputs: /^(e4m3|e5m2)$/, shapes: ['m16n8k16', 'm16n8k32'], groupDepth: 32, accumulators: ['f16', 'f32'] },
  { inputs: /^[su]8$/, shapes: ['m8n8k16', 'm16n8k16', 'm16n8k32'], groupDepth: 32, accumulators: ['s32'] },
  { inputs: /^[su]4$/, shapes: ['m8n8k32', 'm16n8k32', 'm16n8k64'], accumulators: ['s32'] },
  { inputs: /^b1$/, shapes: ['m8n8k128', 'm16n8k128', 'm16n8k256'], groupDepth: 256, accumulators: ['s32'] },
];

/** How many registers each operand holds, in PTX's order; or why there is no such instruction. */
export type MatrixOperands =
  | {
      readonly registers: readonly {
        readonly role: string;
        readonly count: number;
        readonly operand: number;
      }[];
    }
  | { readonly problem: string };

const bitsOf = (type: string): number => elementBits[type] ?? 32;
const registersFor = (elements: number, type: string, threads: number): number =>
  (elements * bitsOf(type)) / (threads * Math.max(32, bitsOf(type)));

function multiplyOperands(parts: readonly string[]): MatrixOperands | undefined {
  const shape = parts.find((part) => /^m\d+n\d+k\d+$/.test(part));
  const [m = 0, n = 0, k = 0] = shape?.match(/\d+/g)?.map(Number) ?? [];
  const [d = '', a = '', b = '', c = d] = parts.filter((part) => part in elementBits);
  const family = families.find(({ inputs }) => inputs.test(a));
  // Those with a `kind` hold narrow floats in wider containers, by rules of their own.
  if (!shape || !family || parts.some((part) => part.startsWith('kind::'))) return undefined;
  if (!family.inputs.test(b)) return { problem: `A is \`${a}\`, which cannot be multiplied by \`${b}\`` };
  if (![c, d].every((type) => family.accumulators.includes(type))) {
    return { problem: `\`${a}\` is accumulated in ${family.accumulators.join(' or ')}` };
  }
  const sparsity = parts.some((part) => /^sp(::|$)/.test(part)) ? 2 : 1;

  if (parts[0] === 'wgmma') {
    if (!family.groupDepth) return { problem: `\`wgmma\` cannot multiply \`${a}\`` };
    const step = d === 's32' && n > 32 ? 16 : 8;
    const depth = family.groupDepth * sparsity;
    if (m !== 64 || k !== depth || n < 8 || n > 256 || n % step !== 0) {
      return {
        problem: `for \`${a}\` the shape is m64nNk${depth}, with N a multiple of ${step} up to 256, not ${shape}`,
      };
    }
    return {
      registers: [
        { role: 'D', count: registersFor(m * n, d, 128), operand: 0 },
        { role: 'A', count: 4, operand: 1 },
      ],
    };
  }

  if (!family.shapes.includes(`m${m}n${n}k${k / sparsity}`)) {
    return { problem: `for \`${a}\` the dense shapes are ${family.shapes.join(', ')}; there is no ${shape}` };
  }
  // Each quarter of the warp computes a product of its own.
  const isVolta = a === 'f16' && m === 8;
  if (!isVolta && parts.filter((part) => part === 'row' || part === 'col').join() !== 'row,col') {
    return { problem: `${shape} takes A row-major and B column-major only (\`.row.col\`)` };
  }
  const sizes = [
    ['D', m * n, d],
    ['A', (m * k) / sparsity, a],
    ['B', n * k, b],
    ['C', m * n, c],
  ] as const;
  return {
    registers: sizes.map(([role, elements, type], operand) => ({
      role,
      operand,
      count: registersFor(elements, type, isVolta ? 8 : 32),
    })),
  };
}

/** For `mma`, `wgmma.mma_async`, `ldmatrix` and `stmatrix`, with all their modifiers. */
export function matrixOperandsOf(opcode: string): MatrixOperands | undefined {
  const parts = opcode.split('.');
  if (/^(mma|wgmma\.mma_async)\./.test(opcode)) return multiplyOperands(parts);
  const matrices = /^(?:ld|st)matrix\..*\bx(\d+)\b/.exec(opcode)?.[1];
  if (!matrices) return undefined;
  if (!['1', '2', '4'].includes(matrices)) return { problem: 'it moves 1, 2 or 4 matrices' };
  const count = Number(matrices) * (parts.includes('m16n16') ? 2 : 1);
  return { registers: [{ role: 'the fragment', count, operand: parts[0] === 'ldmatrix' ? 0 : 1 }] };
}
