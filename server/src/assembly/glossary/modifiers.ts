/** A row for some instructions holds before the general one. `$1` is the first group of the modifier's pattern. */
type Row = readonly [modifier: RegExp, note: string, instructions?: RegExp];

const comparing = /^setp?$/;
const updating = /^(atom|red|redux|multimem|cp|sured)$/;

// prettier-ignore
const rows: readonly Row[] = [
  [/^eq$/, 'equal', comparing], [/^ne$/, 'not equal', comparing],
  [/^l[to]$/, 'less', comparing], [/^l[es]$/, 'less or equal', comparing],
  [/^(gt|hi)$/, 'greater', comparing], [/^(ge|hs)$/, 'greater or equal', comparing],
  [/^(eq|ne|lt|le|gt|ge)u$/, 'as `.$1`, or either is NaN', comparing],
  [/^num$/, 'neither is NaN', comparing], [/^nan$/, 'either is NaN', comparing],
  [/^(and|or|xor)$/, 'combined with the last operand by `$1`', comparing],
  [/^(add|min|max|and|or|xor)$/, 'the operation is `$1`', updating],
  [/^exch$/, 'replaces the value'], [/^cas$/, 'replaces the value with `c` if it equals `b`'],
  [/^inc$/, 'adds 1, and wraps to 0 after `b`', updating], [/^dec$/, 'subtracts 1, and wraps from 0 to `b`', updating],
  [/^lo$/, 'the low half of the product', /^m/], [/^hi$/, 'the high half of the product', /^m/],
  [/^wide$/, 'the whole product, twice as wide as the factors'],
  [/^cc$/, 'sets the carry flag'],
  [/^wrap$/, 'the count is taken modulo 32', /^shf$/], [/^clamp$/, 'the count stops at 32', /^shf$/],
  [/^up$/, 'from the lane `b` below'], [/^down$/, 'from the lane `b` above'],
  [/^bfly$/, 'from the lane whose number differs in the bits of `b`'], [/^idx$/, 'from lane `b`', /^shfl$/],
  [/^all$/, 'true if it holds in every lane', /^vote$/], [/^any$/, 'true if it holds in some lane', /^vote$/],
  [/^ballot$/, 'one bit for each lane'],
  [/^uni$/, 'all active lanes agree'],
  [/^sync$/, 'waits for the other threads that take part'],
  [/^arrive$/, 'arrives without waiting'],
  [/^aligned$/, 'every thread of the warp must execute this same instruction'],

  [/^rn$/, 'rounds to nearest, ties to even'], [/^rna$/, 'rounds to nearest, ties away from zero'],
  [/^rz$/, 'rounds toward zero'], [/^rm$/, 'rounds down'], [/^rp$/, 'rounds up'],
  [/^rni$/, 'rounds to the nearest integer, ties to even'], [/^rzi$/, 'rounds to an integer toward zero'],
  [/^rmi$/, 'rounds down to an integer'], [/^rpi$/, 'rounds up to an integer'],
  [/^approx$/, 'a fast approximation'], [/^full$/, 'an approximation that holds over the whole range'],
  [/^ftz$/, 'flushes subnormal numbers to zero'], [/^noftz$/, 'keeps subnormal numbers'],
  [/^sat$/, 'clamps a float to between 0 and 1, and an integer to its range'],
  [/^satfinite$/, 'clamps to the finite range'],
  [/^relu$/, 'a negative result becomes 0'], [/^NaN$/, 'gives NaN if an operand is NaN'],

  [/^global$/, 'global memory'], [/^shared(::cta)?$/, "the block's shared memory"],
  [/^shared::cluster$/, 'the shared memory of any block in the cluster'],
  [/^local$/, "the thread's local memory"], [/^const$/, 'constant memory'], [/^param(::\w+)?$/, 'a parameter'],
  [/^nc$/, 'through the read-only cache; the data must not change during the launch'],
  [/^ca$/, 'cached at all levels'], [/^cg$/, 'cached in L2 only'], [/^cs$/, 'streamed: soon evicted'],
  [/^cv$/, 'fetched anew'], [/^lu$/, 'the last use of the line'],
  [/^volatile$/, 'never merged or dropped'],
  [/^relaxed$/, 'atomic, but orders no other access'],
  [/^acquire$/, 'later accesses stay after it'], [/^release$/, 'earlier accesses stay before it'],
  [/^acq_rel$/, 'earlier accesses stay before it, and later ones after it'],
  [/^sc$/, 'sequentially consistent, the strongest and slowest order'],
  [/^cta$/, 'among the threads of the block'], [/^cluster$/, 'among the threads of the cluster'],
  [/^(gpu|gl)$/, 'among the threads of the GPU'], [/^sys$/, 'among all GPUs and the host'],

  [/^m(\d+)n(\d+)k(\d+)$/, 'A is $1 × $3, B is $3 × $2, and C and D are $1 × $2'],
  [/^m(\d+)n(\d+)$/, 'each matrix is $1 × $2'], [/^x(\d)$/, 'the number of matrices is $1', /matrix$/],
  [/^row$/, 'row-major'], [/^col$/, 'column-major'], [/^trans$/, 'transposed'],
  [/^v(\d)$/, 'a vector of $1'],
  [/^pred$/, 'a predicate'], [/^b(\d+)$/, '$1 untyped bits'],
  [/^s(\d+)$/, 'a signed $1-bit integer'], [/^u(\d+)$/, 'an unsigned $1-bit integer'],
  [/^f(\d+)$/, 'a $1-bit float'], [/^f(\d+)x2$/, 'two $1-bit floats in one register'],
  [/^bf16$/, 'a bfloat16'], [/^bf16x2$/, 'two bfloat16 in one register'],
  [/^tf32$/, 'a float with 10 bits of mantissa'],
  [/^e(\d)m(\d)(x\d)?$/, 'floats with $1 bits of exponent and $2 of mantissa'],
];

export function noteOfModifier(instruction: string, modifier: string): string | undefined {
  const row = rows.find(([pattern, , only]) => pattern.test(modifier) && (only?.test(instruction) ?? true));
  return row && modifier.replace(row[0], row[1]);
}
