// The LLVM instructions and intrinsics that involve neither memory nor other lanes.
import assert from 'node:assert/strict';
import { bitsOfFloat, floatOfBits, joinBits, valueOfBits, widthOf } from './bits';

const skippingNan = (pick) => (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b));
const [least, most] = [(a, b) => (a < b ? a : b), (a, b) => (a > b ? a : b)];

/** The product is split in two, so that only the last addition rounds to speak of. */
function fma(a, b, c) {
  const split = (x) => [134217729 * x - (134217729 * x - x)].flatMap((high) => [high, x - high]);
  const [[ah, al], [bh, bl], product] = [split(a), split(b), a * b];
  const [lost, sum] = [al * bl - (product - ah * bh - al * bh - ah * bl), product + c];
  const rest = product - (sum - (sum - product)) + (c - (sum - product)) + lost;
  return Number.isFinite(rest) && rest !== 0 ? sum + rest : sum;
}

// prettier-ignore
const unsignedRules = {
  add: (a, b) => a + b, sub: (a, b) => a - b, mul: (a, b) => a * b, udiv: (a, b) => a / b, urem: (a, b) => a % b,
  and: (a, b) => a & b, or: (a, b) => a | b, xor: (a, b) => a ^ b, shl: (a, b) => a << (b & 127n), lshr: (a, b) => a >> b,
  umin: least, umax: most, xchg: (_, b) => b, trunc: (a) => a, zext: (a) => a, ptrtoint: (a) => a, inttoptr: (a) => a,
};
// prettier-ignore
const signedRules = {
  sdiv: (a, b) => a / b, srem: (a, b) => a % b, ashr: (a, b) => a >> (b & 127n), sext: (a) => a,
  smin: least, smax: most, min: least, max: most,
};
// prettier-ignore
const floatRules = {
  fadd: (a, b) => a + b, fsub: (a, b) => a - b, fmul: (a, b) => a * b, fdiv: (a, b) => a / b, frem: (a, b) => a % b,
  fneg: (a) => -a, fpext: (a) => a, fptrunc: (a) => a, fabs: Math.abs, sqrt: Math.sqrt, floor: Math.floor, ceil: Math.ceil,
  minimum: Math.min, maximum: Math.max, minnum: skippingNan(Math.min), maxnum: skippingNan(Math.max), exp2: (a) => 2 ** a, fma,
  rint: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
};
// prettier-ignore
const relations = {
  eq: (a, b) => a === b, ne: (a, b) => a !== b, lt: (a, b) => a < b, le: (a, b) => a <= b, gt: (a, b) => a > b, ge: (a, b) => a >= b,
};

function compareFloats(predicate, a, b) {
  if (predicate === 'true' || predicate === 'false') return predicate === 'true';
  if (Number.isNaN(a) || Number.isNaN(b)) return predicate.startsWith('u');
  return relations[predicate.slice(1)]?.(a, b) ?? predicate === 'ord';
}

/** `name` is an opcode, an atomic operation or an intrinsic's; `from` is the type of the first operand. */
export function compute(name, { type, predicate, indices }, from, values) {
  const [a, b, c] = values;
  const whole = (value) => BigInt.asUintN(widthOf(type), value);
  const signed = () => values.map((value) => BigInt.asIntN(widthOf(from), value));
  const floats = () => values.map((value) => floatOfBits(value, from.text));
  if (name in unsignedRules) return whole(unsignedRules[name](a, b));
  if (name in signedRules) return whole(signedRules[name](...signed()));
  if (name in floatRules) return bitsOfFloat(floatRules[name](...floats()), type.text);
  const [size, sign] = [2 ** widthOf(type), 1n << BigInt(Math.max(1, widthOf(type)) - 1)];
  switch (name) {
    case 'icmp':
      return BigInt(relations[predicate.slice(-2)](...(predicate.startsWith('s') ? signed() : values)));
    case 'fcmp':
      return BigInt(compareFloats(predicate, ...floats()));
    case 'copysign':
      return (a & ~sign) | (b & sign);
    case 'select':
      return a ? b : c;
    case 'freeze':
    case 'addrspacecast':
      return a;
    case 'bitcast':
      return valueOfBits(joinBits(a, from), type);
    case 'sitofp':
    case 'uitofp':
      return bitsOfFloat(Number(name === 'sitofp' ? signed()[0] : a), type.text);
    case 'fptosi':
    case 'fptoui':
      return Number.isFinite(floats()[0]) ? whole(BigInt(Math.trunc(floats()[0]))) : sign;
    case 'fptosi.sat':
    case 'fptoui.sat': {
      const [low, high] = name === 'fptosi.sat' ? [-size / 2, size / 2] : [0, size];
      return whole(
        floats()[0] >= high ? BigInt(high) - 1n : BigInt(Math.trunc(Math.max(low, floats()[0])) || 0),
      );
    }
    case 'extractelement':
      return a[b];
    case 'insertelement':
      return a.with(Number(c), b);
    case 'extractvalue':
      return a[indices[0]];
    default:
      assert.fail(`the executor does not know ${name}`);
  }
}
