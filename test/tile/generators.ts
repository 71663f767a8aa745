// Kernels made from parameters, and at random.
import { seeded } from './harness';

const tensor = (shape, element) => `tensor<${shape.join('x')}x${element}>`;

const scaleValues = [1, 0.5, 2, 2, 1, 0.5, 0.5];

export interface Gemm {
  input?: string;
  /** B's type, where it differs. */
  right?: string;
  sum?: string;
  tile: [m: number, n: number, k: number];
  /** By default, one tile and two steps. */
  whole?: [m: number, n: number, k: number];
  /** `tma` and `copy` go through the author's own shared buffers; `read` loads tiles from those. */
  route?: 'load' | 'transposed' | 'copy' | 'tma' | 'read';
  family?: string;
  scale?: string;
  schedule?: string;
  isDynamic?: boolean;
}

export function gemm({
  input = 'f16',
  right = input,
  sum = 'f32',
  tile,
  whole,
  route = 'load',
  family,
  scale,
  schedule = '',
  isDynamic,
}: Gemm) {
  const [[m, n, k], [rows, columns, depth]] = [tile, whole ?? [tile[0], tile[1], 2 * tile[2]]];
  const sizes = { m: rows, n: columns, k: depth };
  const buffer = (name, [first, second], element) =>
    isDynamic
      ? `%${name}: memref<?x?x${element}> {tile.dims = ["${first}", "${second}"]}`
      : `%${name}: memref<${sizes[first]}x${sizes[second]}x${element}>`;
  const block = scale === 'e8m0' ? 32 : 16;
  const [aType, bType, cType] = [tensor([m, k], input), tensor([k, n], right), tensor([m, n], sum)];
  const copies = (more) =>
    `tile.cp_async %sa <- %A[%i, %p] ${more}\ntile.cp_async %sb <- %B[%p, %j] ${more}\ntile.barrier`;
  const operands = {
    load: `%a = tile.load %A[%i, %p] : ${aType}\n%b = tile.load %B[%p, %j] : ${bType}`,
    transposed: `%at = tile.load %A[%p, %i] : ${tensor([k, m], input)}\n%a = tile.transpose %at : ${tensor([k, m], input)} -> ${aType}
      %bt = tile.load %B[%j, %p] : ${tensor([n, k], right)}\n%b = tile.transpose %bt : ${tensor([n, k], right)} -> ${bType}`,
    copy: copies(''),
    tma: copies('{family = "tma"}'),
    read: `${copies('')}\n%a = tile.load %sa[%c0, %c0]\n%b = tile.load %sb[%c0, %c0]`,
  }[route];
  const [isShared, isTransposed] = [['copy', 'tma', 'read'].includes(route), route === 'transposed'];
  const scales = `%q = arith.divsi %p, %block : index
    %x = tile.load %X[%i, %q] : ${tensor([m, k / block], scale)}\n%y = tile.load %Y[%q, %j] : ${tensor([k / block, n], scale)}`;
  const text = `func.func @gemm(${buffer('A', isTransposed ? 'km' : 'mk', input)}, ${buffer('B', isTransposed ? 'nk' : 'kn', right)}, ${buffer('C', 'mn', sum)},
      ${scale ? `%X: memref<${rows}x${depth / block}x${scale}>, %Y: memref<${depth / block}x${columns}x${scale}>,` : ''}
      %m: i32, %n: i32, %k: i32) attributes {${schedule}} {
    %bx = tile.block_id x\n%by = tile.block_id y
    ${Object.entries({ c0: 0, tm: m, tn: n, tk: k, block })
      .map(([name, value]) => `%${name} = arith.constant ${value} : index`)
      .join('\n')}
    %i = arith.muli %bx, %tm : index\n%j = arith.muli %by, %tn : index
    %end = ${isDynamic ? 'arith.index_cast %k : i32 to index' : `arith.constant ${depth} : index`}
    ${isShared ? `%sa = tile.alloc_shared : memref<${m}x${k}x${input}, 3>\n%sb = tile.alloc_shared : memref<${k}x${n}x${right}, 3>` : ''}
    %first = tile.load %C[%i, %j] : ${cType}
    %c = scf.for %p = %c0 to %end step %tk iter_args(%acc = %first) -> (${cType}) {
      ${operands}
      ${scale ? scales : ''}
      %next = tile.mma ${isShared && route !== 'read' ? '%sa, %sb' : '%a, %b'}, %acc ${scale ? 'scales(%x, %y)' : ''} ${family ? `{family = "${family}"}` : ''} : ${input.replace(/_.*/, '')} -> ${sum}
      ${isShared ? 'tile.barrier' : ''}
      scf.yield %next : ${cType}
    }
    tile.store %C[%i, %j], %c
    return
  }`;
  return {
    text,
    grid: [Math.ceil(rows / m), Math.ceil(columns / n)],
    given: { ...sizes, X: scaleValues, Y: scaleValues },
  };
}

/** A random chain of loads, moves, reductions, multiplies, branches and loops over integers, whose results are exact. */
export function randomKernel(seed) {
  const below = seeded(seed);
  const pick = (choices) => choices[below(choices.length)];
  const [lines, parameters] = [[], ['%n: i32']];
  let [count, tiles] = [0, []];
  const define = (text, shape, element = 'i32') => {
    lines.push(`%v${++count} = ${text}`);
    return { name: `%v${count}`, shape, element, type: shape.length > 0 ? tensor(shape, element) : element };
  };
  const index = (value) =>
    (below(3) === 0
      ? define(`arith.addi %dynamic, ${define(`arith.constant ${value - 5} : index`, []).name} : index`, [])
      : define(`arith.constant ${value} : index`, [])
    ).name;
  const origin = (shape) => shape.map(() => index(pick([0, 0, 0, 8, 1, -3]))).join(', ');
  const convert = (op, from, shape, element = from.element, more = '') =>
    define(`tile.${op} ${from.name} ${more} : ${from.type} -> ${tensor(shape, element)}`, shape, element);
  const buffer = (shape, element) => {
    parameters.push(
      `%B${parameters.length}: memref<${shape.map((size) => Math.max(1, size + pick([0, 0, 8, -1, 3]))).join('x')}x${element}>`,
    );
    return `%B${parameters.length - 1}`;
  };
  const load = (shape, element = pick(['i32', 'i8', 'i16', 'i64', 'f16'])) => {
    const tile = define(
      `tile.load ${buffer(shape, element)}[${origin(shape)}] {pad = ${below(2)}} : ${tensor(shape, element)}`,
      shape,
      element,
    );
    return convert('cast', tile, shape, 'i32');
  };
  const like = (shape) =>
    pick([...tiles.filter((tile) => tile.shape.join() === shape.join()), undefined]) ?? load(shape);
  const randomShape = () =>
    pick(
      [
        [1, 10],
        [2, 6],
        [2, 6],
        [3, 4],
      ].map(([rank, most]) => Array.from({ length: rank }, () => 2 ** below(most + 1))),
    );
  const region = (extra, result, depth) => {
    const outer = tiles;
    tiles = [...outer, ...extra];
    for (let step = below(3); step >= 0; step--) tiles.push(operate(pick(tiles.slice(-3)), depth + 1));
    lines.push(
      `scf.yield ${define(`arith.addi ${like(result.shape).name}, ${(extra[0] ?? result).name} : ${result.type}`, result.shape).name} : ${result.type}`,
    );
    tiles = outer;
  };

  function operate(tile, depth) {
    const { shape, name, type } = tile;
    const axis = below(shape.length);
    const combination = `{op = "${pick(['sum', 'max', 'xor'])}", axis = ${axis}}`;
    switch (below(depth < 2 ? 12 : 10)) {
      case 0:
        return shape.length > 1
          ? convert('transpose', tile, [...shape.slice(0, -2), shape.at(-1), shape.at(-2)])
          : load(randomShape());
      case 1: {
        const total = shape.reduce((all, size) => all * size);
        const first = 2 ** below(Math.log2(total) + 1);
        return convert('reshape', tile, [first, total / first]);
      }
      case 2:
        return convert(
          'reduce',
          tile,
          shape.length > 1 && below(2) ? shape.toSpliced(axis, 1) : shape.with(axis, 1),
          'i32',
          combination,
        );
      case 3:
        return define(`tile.scan ${name} ${combination} : ${type}`, shape);
      case 4: {
        const spread = convert(
          'broadcast',
          convert('reduce', tile, shape.with(axis, 1), 'i32', combination),
          shape,
        );
        return define(`arith.subi ${name}, ${spread.name} : ${type}`, shape);
      }
      case 5:
        return define(
          `arith.addi ${name}, ${define(`tile.iota {axis = ${axis}} : ${type}`, shape).name} : ${type}`,
          shape,
        );
      case 6: {
        if (shape.length !== 2 || Math.max(...shape) > 64) return load(randomShape());
        const right = like([shape[1], 2 ** below(7)]);
        const [input, sum] = pick([
          ['i8', 'i32'],
          ['f16', 'f32'],
          ['tf32', 'f32'],
          ['f32', 'f32'],
          ['f64', 'f64'],
        ]);
        const [a, b] = [tile, right].map((each) =>
          convert('cast', convert('cast', each, each.shape, 'i8'), each.shape, input),
        );
        const product = define(
          `tile.mma ${a.name}, ${b.name} : ${input} -> ${sum}`,
          [shape[0], right.shape[1]],
          sum,
        );
        return convert('cast', product, product.shape, 'i32');
      }
      case 7: {
        const sizes = shape.map((size) => pick([size, size, 2 * size, size + 1]));
        const shared = define(`tile.alloc_shared : memref<${sizes.join('x')}xi32, 3>`, []).name;
        lines.push(
          `tile.barrier`,
          `tile.cp_async ${shared} <- ${buffer(sizes, 'i32')}[${origin(shape)}]`,
          'tile.barrier',
          `tile.store ${shared}[${origin(shape)}], ${name}`,
        );
        return define(`tile.load ${shared}[${origin(shape)}] : ${type}`, shape);
      }
      case 8: {
        const own = buffer(shape, 'i32');
        const access = `${own}[${origin(shape)}], ${name}`;
        lines.push(pick([`tile.store ${access}`, `tile.atomic ${access} {op = "sum"}`]));
        return define(`tile.load ${own}[${origin(shape)}] : ${type}`, shape);
      }
      case 9:
        return define(
          `arith.${pick(['addi', 'muli', 'maxsi', 'xori'])} ${name}, ${like(shape).name} : ${type}`,
          shape,
        );
      case 10: {
        const carried = { ...tile, name: `%carried${++count}` };
        const result = define(
          `scf.for %counter${count} = ${index(0)} to ${index(below(4))} step ${index(1)} iter_args(${carried.name} = ${name}) -> (${type}) {`,
          shape,
        );
        region([carried], tile, depth);
        lines.push('}');
        return result;
      }
      default: {
        const result = define(
          `scf.if ${define(`arith.cmpi slt, %dynamic, ${index(below(10))} : index`, []).name} -> (${type}) {`,
          shape,
        );
        for (const end of ['} else {', '}']) {
          region([], tile, depth);
          lines.push(end);
        }
        return result;
      }
    }
  }

  tiles.push(load(randomShape()));
  for (let step = 2 + below(4); step > 0; step--) tiles.push(operate(tiles.at(-1), 0));
  const last = tiles.at(-1);
  lines.push(`tile.store ${buffer(last.shape, 'i32')}[${origin(last.shape)}], ${last.name}`);
  const schedule = pick([
    '',
    '',
    'vector = 2',
    'block = [64, 64], warp = [32, 16]',
    'block = [16, 16], warp = [16, 16]',
  ]);
  const text = `func.func @random(${parameters.join(', ')}) attributes {${schedule}} {\n%dynamic = arith.index_cast %n : i32 to index\n${lines.join('\n')}\nreturn\n}`;
  return { text, given: { n: 5 } };
}
