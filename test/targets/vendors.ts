// What AMD's and Intel's collective operations do, written from the vendors' own descriptions and sharing nothing
// with the compiler's tables. Each takes the operands of every lane, as bits, and gives every lane's result.
//
//   MFMA         AMD's Matrix Instruction Calculator (`--detail-instruction`, `--matrix-layout`)
//   scaled MFMA  the register tables in Composable Kernel's test/mx_mfma_op/mx_mfma_op.hpp
//   DPAS         SPV_INTEL_subgroup_matrix_multiply_accumulate, "Mapping Matrix Data to Invocations"
import assert from 'node:assert/strict';
import { bitsOfFloat, floatOfBits, joinBits, splitBits } from './bits';

const range = (count) => [...Array(count).keys()];

/** `kind` tells which encodings are no numbers. */
function smallFloat(exponentBits, fractionBits, bias, kind = 'finite') {
  const width = 1 + exponentBits + fractionBits;
  const decode = (given) => {
    const bits = Number(given);
    const [sign, magnitude] = [bits >> (width - 1) ? -1 : 1, bits % 2 ** (width - 1)];
    const [exponent, fraction] = [
      magnitude >> fractionBits,
      (magnitude % 2 ** fractionBits) / 2 ** fractionBits,
    ];
    if ((kind === 'fnuz' && bits === 0x80) || (kind === 'nan' && magnitude === 0x7f)) return NaN;
    if (kind === 'ieee' && exponent === 2 ** exponentBits - 1) return fraction ? NaN : sign * Infinity;
    return sign * (exponent ? (1 + fraction) * 2 ** (exponent - bias) : fraction * 2 ** (1 - bias));
  };
  return { width, decode };
}

const float = (width, type) => ({ width, decode: (bits) => floatOfBits(bits, type) });
const byte = (isSigned) => ({ width: 8, decode: (bits) => Number(isSigned ? BigInt.asIntN(8, bits) : bits) });
const [f16, bf16, f32, f64] = [
  float(16, 'half'),
  float(16, 'bfloat'),
  float(32, 'float'),
  float(64, 'double'),
];
const tf32 = { width: 32, decode: (bits) => floatOfBits(bits & ~0x1fffn, 'float') };
const ocp = [
  smallFloat(4, 3, 7, 'nan'),
  smallFloat(5, 2, 15, 'ieee'),
  smallFloat(2, 3, 1),
  smallFloat(3, 2, 3),
  smallFloat(2, 1, 1),
];
const fnuz = [smallFloat(4, 3, 8, 'fnuz'), smallFloat(5, 2, 16, 'fnuz')];

/** `place` gives the row and column of a lane's element. Every cell must be given once. */
function matrixOf(lanes, types, operand, { width, decode }, [rows, columns], place) {
  const matrix = range(rows).map(() => Array(columns));
  lanes.forEach((operands, lane) => {
    const elements = splitBits(joinBits(operands[operand], types[operand]), types[operand], width);
    assert.equal(elements.length * lanes.length, rows * columns, 'the operand has the wrong size');
    elements.forEach((bits, index) => {
      const [row, column] = place(lane, index);
      assert.equal(matrix[row][column], undefined);
      matrix[row][column] = decode(bits);
    });
  });
  return matrix;
}

function accumulated(bits, { text }, product) {
  return text === 'i32'
    ? BigInt.asUintN(32, bits + BigInt(product))
    : bitsOfFloat(floatOfBits(bits, text) + product, text);
}

function mfmaFormats(name, arch, [, , , cbsz, blgp]) {
  if (name.startsWith('scale')) return [ocp[cbsz], ocp[blgp]];
  const eights = name
    .match(/[fb][pf]8/g)
    ?.map((word) => (arch === 'gfx942' ? fnuz : ocp)[Number(word === 'bf8')]);
  const format = { bf16, f16, xf32: tf32, f32, f64, i8: byte(true) }[
    /x\d+\.?([a-z]+\d+)[.\dk]*$/.exec(name)?.[1]
  ];
  return eights ?? [format, format];
}

function mfma(name, arch, lanes, types) {
  const depth = Number(/16x16x(\d+)/.exec(name)[1]);
  const [left, right] = mfmaFormats(name, arch, lanes[0]);
  const kOf = ({ width }, lane, index) =>
    depth === 128 && width === 8
      ? 16 * Math.floor(lane / 16) + (index % 16) + 64 * Math.floor(index / 16)
      : (depth / 4) * Math.floor(lane / 16) + index;
  const a = matrixOf(lanes, types, 0, left, [16, depth], (lane, index) => [
    lane % 16,
    kOf(left, lane, index),
  ]);
  const b = matrixOf(lanes, types, 1, right, [depth, 16], (lane, index) => [
    kOf(right, lane, index),
    lane % 16,
  ]);
  const scaleOf = (operand, line, k) => {
    const bits = depth === 128 ? Number(lanes[line + 16 * Math.floor(k / 32)][operand] & 255n) : 127;
    return bits === 255 ? NaN : 2 ** (bits - 127);
  };
  return lanes.map(([, , c], lane) =>
    c.map((bits, index) => {
      const group = Math.floor(lane / 16);
      const [i, j] = [left === f64 ? 4 * index + group : 4 * group + index, lane % 16];
      const product = a[i].reduce(
        (sum, value, k) => sum + value * scaleOf(6, i, k) * b[k][j] * scaleOf(8, j, k),
        0,
      );
      return accumulated(bits, types[2].element, product);
    }),
  );
}

function dpas(lanes, types) {
  const [depth, flags, rows, size] = [
    Number(lanes[0][0]),
    Number(lanes[0][4]),
    types[3].length,
    lanes.length,
  ];
  // B's flag is always the bit above A's.
  const [left, right] = [flags, flags >> 1].map((own) =>
    own & 0x10 ? byte(own & 1) : own & 0x100 ? tf32 : own & 0x400 ? f16 : own & 0x1000 ? bf16 : undefined,
  );
  const a = matrixOf(lanes, types, 1, left, [rows, depth], (lane, index) => {
    if (size > depth) return [index * (size / depth) + Math.floor(lane / depth), lane % depth];
    const packed = depth / size;
    return [Math.floor(index / packed), lane * packed + (index % packed)];
  });
  const b = matrixOf(lanes, types, 2, right, [depth, size], (lane, index) => [index, lane]);
  return lanes.map(([, , , c], column) =>
    c.map((bits, row) =>
      accumulated(
        bits,
        types[3].element,
        a[row].reduce((sum, value, k) => sum + value * b[k][column], 0),
      ),
    ),
  );
}

export const waveSizeOf = (arch) => (arch === 'pvc' ? 16 : 64);
export const isBarrier = (name) => name === 'llvm.amdgcn.s.barrier' || name === '_Z7barrierj';

/** Undefined for a function that involves no other lane. */
export function waveOperation(name, arch) {
  if (name.startsWith('llvm.amdgcn.mfma.')) return (lanes, types) => mfma(name.slice(17), arch, lanes, types);
  if (name.includes('SubgroupMatrixMultiplyAccumulateINTEL')) return dpas;
  if (name === 'llvm.amdgcn.ds.bpermute')
    return (lanes) => lanes.map(([address]) => lanes[(address / 4n) % 64n][1]);
  if (name === '_Z21sub_group_shuffle_xorij')
    return (lanes) => lanes.map(([, mask], lane) => lanes[lane ^ Number(mask)][0]);
}

/** Undefined for a function that is no query. */
export function query(name, [axis], { thread, block, grid, hiddenArguments }) {
  return {
    'llvm.amdgcn.workitem.id.x': thread,
    'llvm.amdgcn.workgroup.id.x': block[0],
    'llvm.amdgcn.workgroup.id.y': block[1],
    'llvm.amdgcn.workgroup.id.z': block[2],
    'llvm.amdgcn.implicitarg.ptr': hiddenArguments,
    _Z16get_sub_group_idv: Math.floor(thread / 16),
    _Z22get_sub_group_local_idv: thread % 16,
    _Z12get_group_idj: block[axis],
    _Z14get_num_groupsj: grid[axis],
  }[name];
}
