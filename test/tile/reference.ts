// Runs a tile kernel an element at a time, with no threads or layouts, to judge the lowering.
import { decodeFloat, roundToFormat } from '../../server/src/base/number-formats';
import { bitsOf, floatBits, formatOf, isInteger, isSmallFloat } from '../../server/src/tile/model/elements';
import { elementwiseOps, multiplyOps } from '../../server/src/tile/model/operations';
import { allOperands, operandsOf } from '../../server/src/tile/model/program';
import { countOf } from '../../server/src/tile/model/types';

/** Integers are signed bigints, floats numbers, and a pointer is `{ memory, offset }`. */
export function fromBits(bits, element) {
  if (isInteger(element)) return BigInt.asIntN(bitsOf(element), bits);
  if (element === 'f64') return new Float64Array(BigUint64Array.of(bits).buffer)[0];
  if (element === 'e8m0') return bits === 255n ? NaN : 2 ** (Number(bits) - 127);
  return decodeFloat(Number(element === 'tf32' ? bits >> 13n : bits), formatOf(element));
}

export const toBits = (value, element) =>
  isInteger(element) ? BigInt.asUintN(bitsOf(element), value) : floatBits(value, element);

export function rounded(value, element, rounding?) {
  if (element === 'ptr') return value;
  if (isInteger(element)) return BigInt.asIntN(bitsOf(element), BigInt(value));
  const format = formatOf(element);
  if (!format) return fromBits(floatBits(value, element), element);
  const kept = isSmallFloat(element) ? Math.max(-format.largest, Math.min(format.largest, value)) : value;
  return roundToFormat(kept, format, { zero: 'zero', negative_inf: 'down', positive_inf: 'up' }[rounding]);
}

const coordinatesOf = (index, shape) =>
  shape.map((size, axis) => Math.floor(index / countOf(shape.slice(axis + 1))) % size);
const indexOf = (coordinates, shape) =>
  coordinates.reduce((index, each, axis) => index * shape[axis] + each, 0);
const tabulate = (shape, compute) =>
  Array.from({ length: countOf(shape) }, (_, index) => compute(coordinatesOf(index, shape), index));
const larger = (a, b) => (a > b || Number.isNaN(b) ? a : b);
const smaller = (a, b) => (a < b || Number.isNaN(b) ? a : b);

function erf(x) {
  if (Math.abs(x) > 6) return Math.sign(x);
  let [term, sum] = [x, x];
  for (let n = 1; n < 200; n++) sum += term *= (2 * x * x) / (2 * n + 1);
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

// prettier-ignore
const scalarRules = {
  addf: (a, b) => a + b, subf: (a, b) => a - b, mulf: (a, b) => a * b, divf: (a, b) => a / b, remf: (a, b) => a % b,
  addi: (a, b) => a + b, subi: (a, b) => a - b, muli: (a, b) => a * b, remi: (a, b) => a % b, fma: (a, b, c) => a * b + c,
  negf: (a) => -a, negi: (a) => -a, absf: Math.abs, absi: (a) => (a < 0n ? -a : a), andi: (a, b) => a & b, ori: (a, b) => a | b,
  xori: (a, b) => a ^ b, shli: (a, b) => a << b, shri: (a, b) => a >> b, maxi: larger, mini: smaller, maxf: larger, minf: smaller,
  exp2: (a) => 2 ** a, rsqrt: (a) => 1 / Math.sqrt(a), erf, pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
  select: (c, a, b) => (c ? a : b), offset: (p, by) => ({ ...p, offset: p.offset + Number(by) }),
  itof: Number, ftoi: Math.trunc, ftof: (a) => a, exti: (a) => a, trunci: (a) => a, index_cast: (a) => a,
};
// prettier-ignore
const combiners = {
  sum: 'addf', add: 'addi', addf: 'addf', max: 'maxf', min: 'minf', and: 'andi', or: 'ori', xor: 'xori',
};

/** Of truth values, the greatest is true if any is. */
const combinerOf = (word, element) =>
  scalarRules[combiners[(element === 'i1' && { max: 'or', min: 'and' }[word]) || word]];

function elementResult(op, given, from, to) {
  const attribute = (name) => op.attributes.get(name);
  const isUnsigned = (attribute('signedness') === 'unsigned' && isInteger(from)) || op.name === 'mulhii';
  const [a, b, c] = isUnsigned ? given.map((value) => BigInt.asUintN(bitsOf(from), value)) : given;
  const rounding = attribute('rounding_mode');
  if (op.name.startsWith('cmp')) {
    const predicate = attribute('comparison_predicate');
    if (Number.isNaN(a) || Number.isNaN(b)) return attribute('comparison_ordering') === 'unordered';
    return predicate === 'not_equal'
      ? a !== b
      : predicate.includes(a === b ? 'equal' : a < b ? 'less' : 'greater');
  }
  if (op.name === 'divi') {
    const [quotient, isInexact, isPositive] = [a / b, a % b !== 0n, a < 0n === b < 0n];
    return (
      quotient +
      BigInt(rounding === 'positive_inf' && isInexact && isPositive) -
      BigInt(rounding === 'negative_inf' && isInexact && !isPositive)
    );
  }
  if (op.name === 'mulhii') return (a * b) >> BigInt(bitsOf(from));
  if (op.name === 'bitcast') return fromBits(toBits(a, from), to);
  if (op.name === 'tile.cast') {
    const value = from === 'i1' ? -a : a;
    if (!isInteger(to)) return Number(value);
    const size = 2n ** BigInt(bitsOf(to) - 1);
    const [least, most] = to === 'i1' ? [0n, 1n] : [-size, size - 1n];
    return value < least
      ? least
      : value > most
        ? most
        : typeof value === 'bigint'
          ? value
          : Math.trunc(value) || 0;
  }
  if (attribute('propagate_nan') && (Number.isNaN(a) || Number.isNaN(b))) return NaN;
  return (scalarRules[op.name] ?? Math[op.name])(a, b, c);
}

class Leaving {
  constructor(
    readonly name,
    readonly values,
  ) {}
}

class Block {
  readonly values = new Map();

  constructor(
    readonly fn,
    readonly id,
    readonly grid,
    readonly globals,
  ) {}

  region({ parameters, ops }, given) {
    parameters.forEach((parameter, index) => this.values.set(parameter, given[index]));
    for (const op of ops) {
      const results = this.step(op);
      if (results instanceof Leaving) return results;
      op.results.forEach((result, index) => this.values.set(result, results[index]));
    }
    return new Leaving('end', []);
  }

  /** For each element of the tile, its memory and offset, or undefined outside. */
  places(op, shape, role) {
    const get = (name) => operandsOf(op, name).map((value) => this.values.get(value));
    const [subject] = operandsOf(
      op,
      role ?? ['buffer', 'view', 'pointers'].find((name) => op.operands.has(name)),
    );
    const [value, { type }, indices] = [
      this.values.get(subject),
      subject,
      role === 'target' ? [] : get('index'),
    ];
    if (type.kind === 'tile')
      return value.map((pointer, index) => ((get('mask')[0]?.[index] ?? 1n) ? pointer : undefined));
    return tabulate(shape, (coordinates) => {
      let { offset } = value;
      for (const [axis, coordinate] of coordinates.entries()) {
        const dimension = type.dimensionMap?.[axis] ?? axis;
        const at =
          axis === type.sparseDimension
            ? Number(indices[axis][coordinate])
            : Number(indices[axis]?.[0] ?? 0) * (type.steps?.[axis] ?? 1) + coordinate;
        if (at < 0 || at >= value.sizes[dimension]) return undefined;
        offset += at * value.strides[dimension];
      }
      return { memory: value.memory, offset };
    });
  }

  multiply(op, get, type) {
    const dense = (role) => get(role)?.memory ?? get(role);
    const [[a, b], [sa, sb]] = [['lhs', 'rhs'].map(dense), ['lhs_scale', 'rhs_scale'].map(dense)];
    const [k, n] = operandsOf(op, 'rhs')[0].type.shape.slice(-2);
    const block = sa ? a.length / sa.length : 1;
    const number = (value, side) =>
      Number(op.attributes.get(`signedness_${side}`) === 'unsigned' ? BigInt.asUintN(8, value) : value);
    return tabulate(type.shape, (coordinates, index) => {
      const [row, batch] = [Math.floor(index / n), coordinates.at(-3) ?? 0];
      let sum = Number(get('acc')?.[index] ?? 0);
      for (let depth = 0; depth < k; depth++) {
        const scale = sa
          ? sa[Math.floor((row * k + depth) / block)] *
            sb[Math.floor((batch * k + depth) / block) * n + (index % n)]
          : 1;
        sum +=
          number(a[row * k + depth], 'lhs') * number(b[(batch * k + depth) * n + (index % n)], 'rhs') * scale;
      }
      return rounded(sum, type.element);
    });
  }

  combine(op, tiles) {
    const [{ shape, element }, axis] = [operandsOf(op, 'operands')[0].type, op.attributes.get('dim')];
    const fold = (sums, next) =>
      op.regions[0]
        ? this.region(
            op.regions[0],
            next.flatMap((value, index) => [[value], [sums[index]]]),
          ).values.flat()
        : [rounded(combinerOf(op.attributes.get('op'), element)(sums[0], next[0]), element)];
    const prefixes = [];
    const step = countOf(shape.slice(axis + 1)) * (op.attributes.get('reverse') ? -1 : 1);
    const order = tabulate(shape, (coordinates, index) => [coordinates[axis], index]);
    for (const [coordinate, index] of step < 0 ? order.toReversed() : order) {
      const next = tiles.map((tile) => tile[index]);
      prefixes[index] =
        coordinate === (step < 0 ? shape[axis] - 1 : 0) ? next : fold(prefixes[index - step], next);
    }
    const kept =
      op.name === 'scan' ? prefixes : prefixes.filter((_, index) => order[index][0] === shape[axis] - 1);
    return tiles.map((_, column) => kept.map((row) => row[column]));
  }

  loop(op, all, get) {
    let carried = all('initValues');
    for (let counter = get('lowerBound')?.[0]; op.name === 'loop' || counter < get('upperBound')[0];) {
      const left = this.region(op.regions[0], op.name === 'for' ? [[counter], ...carried] : carried);
      if (left.name === 'return') return left;
      if (left.name === 'break') return left.values;
      carried = left.values;
      if (op.name === 'for') counter += get('step')[0];
    }
    return carried;
  }

  step(op) {
    const all = (role) => operandsOf(op, role).map((value) => this.values.get(value));
    const get = (role) => all(role)[0];
    const attribute = (name) => op.attributes.get(name);
    const [type, source] = [op.results[0]?.type, allOperands(op)[0]?.type];
    const moved = (pick) => [
      tabulate(type.shape, (coordinates) => get('source')[indexOf(pick(coordinates), source.shape)]),
    ];
    const zero = (element) => fromBits(0n, element);
    if (multiplyOps.has(op.name)) return [this.multiply(op, get, type)];
    if (elementwiseOps.has(op.name)) {
      const columns = allOperands(op).map((value) => this.values.get(value));
      const compute = (_, index) =>
        elementResult(
          op,
          columns.map((column) => column[index % column.length]),
          source.element,
          type.element,
        );
      return [
        tabulate(type.shape, compute).map((value) =>
          rounded(value, type.element, attribute('rounding_mode')),
        ),
      ];
    }
    if (/load/.test(op.name)) {
      const padding = { neg_zero: -0, nan: NaN, pos_inf: Infinity, neg_inf: -Infinity }[source.padding];
      const pad = (index) =>
        get('paddingValue')?.[index] ?? padding ?? fromBits(attribute('pad')?.[0] ?? 0n, type.element);
      return [
        this.places(op, type.shape).map((place, index) => (place ? place.memory[place.offset] : pad(index))),
      ];
    }
    if (/store|atomic/.test(op.name)) {
      const { shape, element } = operandsOf(op, 'value')[0].type;
      const rule = scalarRules[combiners[attribute('op') ?? attribute('mode')]] ?? ((_, value) => value);
      return [
        this.places(op, shape).map((place, index) => {
          if (!place) return zero(element);
          const old = place.memory[place.offset];
          if (!get('cmp') || get('cmp')[index] === old)
            place.memory[place.offset] = rounded(rule(old, get('value')[index]), element);
          return old;
        }),
      ];
    }
    switch (op.name) {
      case 'constant':
        return [
          tabulate(type.shape, (_, index) =>
            fromBits(attribute('value')[index] ?? attribute('value')[0], type.element),
          ),
        ];
      case 'iota':
        return [
          tabulate(type.shape, (coordinates) => rounded(coordinates[attribute('axis') ?? 0], type.element)),
        ];
      case 'broadcast':
        return moved((coordinates) =>
          source.shape.map((size, axis) => coordinates.at(axis - source.shape.length) % size),
        );
      case 'permute':
        return moved((coordinates) =>
          coordinates.map((_, axis) => coordinates[attribute('permutation').indexOf(axis)]),
        );
      case 'extract':
        return moved((coordinates) =>
          coordinates.map((each, axis) => each + Number(all('index')[axis][0]) * type.shape[axis]),
        );
      case 'cat':
        return [
          tabulate(
            type.shape,
            (at) =>
              get(at[attribute('dim')] < source.shape[attribute('dim')] ? 'lhs' : 'rhs')[
                indexOf(
                  at.map((each, axis) => each % source.shape[axis]),
                  source.shape,
                )
              ],
          ),
        ];
      case 'pack':
      case 'unpack': {
        const whole = get('source').reduceRight(
          (bits, value) => (bits << BigInt(bitsOf(source.element))) | toBits(value, source.element),
          0n,
        );
        const width = bitsOf(type.element);
        return [
          tabulate(type.shape, (_, index) =>
            fromBits(BigInt.asUintN(width, whole >> BigInt(index * width)), type.element),
          ),
        ];
      }
      case 'reduce':
      case 'scan':
        return this.combine(op, all('operands'));
      case 'for':
      case 'loop':
        return this.loop(op, all, get);
      case 'if': {
        const region = op.regions[get('condition')[0] ? 0 : 1];
        const left = region ? this.region(region, []) : new Leaving('end', []);
        return left.name === 'yield' || left.name === 'end' ? left.values : left;
      }
      case 'yield':
      case 'continue':
      case 'break':
      case 'return':
        return new Leaving(op.name, all('operands'));
      case 'tile.block_id':
      case 'tile.grid_dim':
        return [
          [BigInt((op.name.endsWith('id') ? this.id : this.grid)['xyz'.indexOf(attribute('axis_name'))])],
        ];
      case 'get_tile_block_id':
      case 'get_num_tile_blocks':
        return (op.name.endsWith('id') ? this.id : this.grid).map((each) => [BigInt(each)]);
      case 'tile.alloc_shared':
        return [
          denseBuffer(
            tabulate(type.shape, () => zero(type.element)),
            type.shape,
          ),
        ];
      case 'alloca':
        return [[{ memory: [], offset: 0 }]];
      case 'get_global':
        return [[{ memory: this.globals.get(attribute('name')), offset: 0 }]];
      case 'tile.cp_async': {
        const places = get('source').memory && this.places(op, source.shape, 'source');
        const values =
          places?.map((place) => (place ? place.memory[place.offset] : zero(source.element))) ??
          get('source');
        get('target').memory.splice(0, Infinity, ...values);
        return [];
      }
      case 'make_tensor_view': {
        const fill = (sizes, values) => sizes.map((size) => size ?? Number(values.shift()[0]));
        return [
          {
            ...get('base')[0],
            sizes: fill(type.shape, all('dynamicShape')),
            strides: fill(type.strides, all('dynamicStrides')),
          },
        ];
      }
      case 'get_tensor_shape':
      case 'get_index_space_shape':
        return op.results.map((_, axis) => [
          BigInt(
            Math.ceil(get('source').sizes[source.dimensionMap?.[axis] ?? axis] / (source.steps?.[axis] ?? 1)),
          ),
        ]);
      default:
        return [this.values.get(allOperands(op)[0])];
    }
  }
}

export const denseBuffer = (memory, sizes) => ({
  memory,
  offset: 0,
  sizes,
  strides: sizes.map((_, axis) => countOf(sizes.slice(axis + 1))),
});

/** Changes the buffers among the arguments. */
export function interpret(fn, args, grid) {
  const initial = ({ type, attributes }) =>
    tabulate(type.shape, (_, index) =>
      fromBits(attributes.get('value')[index] ?? attributes.get('value')[0], type.element),
    );
  const globals = new Map([...fn.surroundings.globals].map(([name, global]) => [name, initial(global)]));
  for (const id of tabulate(grid, (coordinates) => coordinates))
    new Block(fn, id, grid, globals).region(fn.body, args);
}
