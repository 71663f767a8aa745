// The shapes, types and register counts of the matrix instructions of PTX, as ptxas accepts them.
import {
  bitsOf,
  elementBits,
  isInput,
  registerCount,
  shapeName,
  wmmaFamilies,
  type Role,
} from './wmma-shapes';

/** The multiplies that share the types of A and B. */
interface Family {
  readonly inputs: RegExp;
  /** What follows `kind::`, for those that have one. */
  readonly kind?: RegExp;
  readonly dense: readonly string[];
  readonly sparse: readonly string[];
  /** The K of a dense `wgmma`. */
  readonly groupDepth?: number;
  readonly accumulators: readonly string[];
}

const tall = (...depths: number[]): string[] => depths.map((k) => `m16n8k${k}`);
const narrowFloats = /^e\dm\d$/;

// prettier-ignore
const families: readonly Family[] = [
  { inputs: /^f16$/, dense: ['m8n8k4', ...tall(8, 16)], sparse: tall(16, 32), groupDepth: 16, accumulators: ['f16', 'f32'] },
  { inputs: /^bf16$/, dense: tall(8, 16), sparse: tall(16, 32), groupDepth: 16, accumulators: ['f32'] },
  { inputs: /^tf32$/, dense: tall(4, 8), sparse: tall(8, 16), groupDepth: 8, accumulators: ['f32'] },
  { inputs: /^f64$/, dense: ['m8n8k4', ...tall(4, 8, 16)], sparse: [], accumulators: ['f64'] },
  { inputs: /^(e4m3|e5m2)$/, dense: tall(16, 32), sparse: tall(64), groupDepth: 32, accumulators: ['f16', 'f32'] },
  { inputs: /^[su]8$/, dense: ['m8n8k16', ...tall(16, 32)], sparse: tall(32, 64), groupDepth: 32, accumulators: ['s32'] },
  { inputs: /^[su]4$/, dense: ['m8n8k32', ...tall(32, 64)], sparse: tall(64, 128), accumulators: ['s32'] },
  { inputs: /^b1$/, dense: ['m8n8k128', ...tall(128, 256)], sparse: [], groupDepth: 256, accumulators: ['s32'] },
  { inputs: narrowFloats, kind: /^f8f6f4$/, dense: tall(32), sparse: tall(64), accumulators: ['f16', 'f32'] },
  { inputs: narrowFloats, kind: /^mxf8f6f4$/, dense: tall(32), sparse: tall(64), accumulators: ['f32'] },
  { inputs: /^e2m1$/, kind: /^mxf4(nvf4)?$/, dense: tall(64), sparse: tall(128), accumulators: ['f32'] },
];

/** How many registers each operand holds, in PTX's order; or why there is no such instruction. */
type MatrixOperands =
  | {
      readonly registers: readonly {
        readonly role: string;
        readonly count: number;
        readonly operand: number;
      }[];
    }
  | { readonly problem: string };

const registersFor = (elements: number, type: string, threads: number): number =>
  (elements * bitsOf(type)) / (threads * Math.max(32, bitsOf(type)));

const isShape = (part: string): boolean => /^m\d+n\d+k\d+$/.test(part);
const layoutsIn = (parts: readonly string[]): string =>
  parts.filter((part) => part === 'row' || part === 'col').join();

const sizesOf = (shape: string): number[] => shape.match(/\d+/g)?.map(Number) ?? [];

/** `depth` is the K that the type of A needs, or 0 if `wgmma` lacks that type. */
function warpgroupOperands(shape: string, a: string, d: string, depth: number): MatrixOperands {
  if (depth === 0) return { problem: `\`wgmma\` cannot multiply \`${a}\`` };
  const [m = 0, n = 0, k = 0] = sizesOf(shape);
  const step = d === 's32' && n > 32 ? 16 : 8;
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

function multiplyOperands(parts: readonly string[]): MatrixOperands | undefined {
  const shape = parts.find(isShape);
  const [m = 0, n = 0, k = 0] = sizesOf(shape ?? '');
  const [d = '', a = '', b = '', c = d] = parts.filter((part) => part in elementBits);
  const kind = parts.find((part) => part.startsWith('kind::'))?.slice('kind::'.length);
  const family = families.find((one) => one.inputs.test(a) && (kind ? one.kind?.test(kind) : !one.kind));
  if (!shape || !family) return undefined;
  if (!family.inputs.test(b)) return { problem: `A is \`${a}\`, which cannot be multiplied by \`${b}\`` };
  if (![c, d].every((type) => family.accumulators.includes(type))) {
    return { problem: `\`${a}\` is accumulated in ${family.accumulators.join(' or ')}` };
  }
  const sparsity = parts.some((part) => /^sp(::|$)/.test(part)) ? 2 : 1;

  if (parts[0] === 'wgmma') return warpgroupOperands(shape, a, d, (family.groupDepth ?? 0) * sparsity);

  const density = sparsity === 1 ? 'dense' : 'sparse';
  const shapes = family[density];
  if (shapes.length === 0) return { problem: `\`${a}\` has no sparse form` };
  if (!shapes.includes(shape))
    return { problem: `for \`${a}\` the ${density} shapes are ${shapes.join(', ')}; there is no ${shape}` };
  // These kinds give each element a byte.
  const [heldA, heldB] = kind?.endsWith('f8f6f4') ? ['u8', 'u8'] : [a, b];
  // Each quarter of the warp computes a product of its own.
  const isVolta = a === 'f16' && m === 8;
  if (!isVolta && layoutsIn(parts) !== 'row,col') {
    return { problem: `${shape} takes A row-major and B column-major only (\`.row.col\`)` };
  }
  const sizes = [
    ['D', m * n, d],
    ['A', (m * k) / sparsity, heldA],
    ['B', n * k, heldB],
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

function wmmaOperands(parts: readonly string[]): MatrixOperands | undefined {
  const written = parts.find(isShape);
  const types = parts.filter((part) => part in elementBits);
  const isMultiply = parts[1] === 'mma';
  const role = (['a', 'b', 'c', 'd'] as const).find((name) => parts.includes(name));
  // A multiply of halves names only the types of D and C.
  const [d = '', a = d, b = a, c = d] = types.length === 2 ? [types[0], 'f16', 'f16', types[1]] : types;
  if (!written || !(isMultiply ? [2, 4].includes(types.length) : role && types.length === 1))
    return undefined;
  const side = isMultiply || (role && isInput(role)) ? 'inputs' : 'accumulators';
  const shapes = wmmaFamilies.flatMap((family) =>
    family[side].some((type) => type === a) ? [...family.shapes] : [],
  );
  const shape = shapes.find((one) => shapeName(one) === written);
  // ptxas lets sums and doubles pass in shapes that the ISA does not list.
  if (shapes.length === 0 || (!shape && (side === 'accumulators' || a === 'f64'))) return undefined;
  if (!shape)
    return {
      problem: `for \`${a}\` the shapes are ${shapes.map(shapeName).join(', ')}; there is no ${written}`,
    };
  const fragments: (readonly [Role, string])[] = role
    ? [[role, a]]
    : [
        ['d', d],
        ['a', a],
        ['b', b],
        ['c', c],
      ];
  return {
    registers: fragments.map(([name, type], index) => ({
      role: name.toUpperCase(),
      count: registerCount(shape, name, type),
      operand: parts[1] === 'store' ? 1 : index,
    })),
  };
}

/** The ISA has none of these, but ptxas assembles them. */
const undocumented = /\.m8n8k4\..*\.(bf16|tf32)\.|\.m16n8k16\..*\.kind::f8f6f4\./;

/** For `mma`, `wmma`, `wgmma.mma_async`, `ldmatrix` and `stmatrix`, with all their modifiers. */
export function matrixOperandsOf(opcode: string): MatrixOperands | undefined {
  if (undocumented.test(opcode)) return undefined;
  const parts = opcode.split('.');
  if (/^(mma|wgmma\.mma_async)\./.test(opcode)) return multiplyOperands(parts);
  if (parts[0] === 'wmma') return wmmaOperands(parts);
  const matrices = /^(?:ld|st)matrix\..*\bx(\d+)\b/.exec(opcode)?.[1];
  if (!matrices) return undefined;
  if (!['1', '2', '4'].includes(matrices)) return { problem: 'it moves 1, 2 or 4 matrices' };
  const count = Number(matrices) * (parts.includes('m16n16') ? 2 : 1);
  return { registers: [{ role: 'the fragment', count, operand: parts[0] === 'ldmatrix' ? 0 : 1 }] };
}
