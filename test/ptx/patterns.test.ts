import { describeExpressions, pairsOf, type Expression } from './expressions';

type Model = Expression['expected'];

const edges = [0n, 1n, 7n, -1n, -6n, 0x80000000n, 0x7fffffffn, 0x8badf00dn, 0x1234abcd5eed0fc0n];
const triples = pairsOf(edges).map((pair, index) => [...pair, edges[(index * 5) % edges.length] ?? 0n]);
const signed = (value: bigint, bits = 32): bigint => BigInt.asIntN(bits, value);
const view = new DataView(new ArrayBuffer(4));
const floatOf = (bits: bigint): number => (view.setUint32(0, Number(bits)), view.getFloat32(0));
const bitsOf = (value: number): bigint => (view.setFloat32(0, value), BigInt(view.getUint32(0)));

/** `types` is like `i32 -> i64`, and `;` separates the instructions. */
function example(types: string, body: string, emits: RegExp, expected: Model, inputs = triples): Expression {
  const [operand = '', resultType = operand] = types.split(' -> ');
  const operandTypes = [operand, operand, operand];
  return { body: body.replaceAll('; ', '\n'), operandTypes, resultType, inputs, expected, emits };
}

// prettier-ignore
describeExpressions('patterns of integers', [
  ...[16, 32, 64].flatMap((n) => [
    example(`i${n}`, `%m = mul i${n} %a, %b; %r = add i${n} %c, %m`, RegExp(`mad.lo.s${n} \\S+ %\\w+, %`), (a, b, c) => a * b + c),
    example(`i${n}`, `%m = shl i${n} %a, 5; %r = add i${n} %m, %c`, /mad\.lo\S+ \S+ \S+ 32, %\w+;\n(?!\tcvt\.s64)/, (a, _, c) => a * 32n + c),
    example(`i${n}`, `%m = mul i${n} %a, 9; %r = sub i${n} %c, %m`, /mad.*, -9,/, (a, _, c) => c - a * 9n),
    example(`i${n}`, `%m = add i${n} %a, 9; %r = add i${n} %m, -20`, /add.*, -11;/, (a) => a - 11n),
    example(`i${n}`, `%m = sub i${n} 0, %a; %r = add i${n} %m, %b`, /sub\./, (a, b) => b - a),
    example(`i${n}`, `%p = icmp slt i${n} %a, %b; %r = select i1 %p, i${n} %a, i${n} %b`, /min\.s/, (a, b) => (signed(a, n) < signed(b, n) ? a : b)),
    example(`i${n}`, `%p = icmp ule i${n} %a, %b; %r = select i1 %p, i${n} %b, i${n} %a`, /max\.u/, (a, b) => (a <= b ? b : a)),
    example(`i${n}`, `%p = icmp slt i${n} %a, 0; %m = sub i${n} 0, %a; %r = select i1 %p, i${n} %m, i${n} %a`, /abs\./, (a) => (signed(a, n) < 0n ? -a : a)),
  ]),
  example('i32 -> i64', '%x = sext i32 %a to i64; %y = sext i32 %b to i64; %r = mul i64 %x, %y', /mul\.wide\.s32 \S+ \S+ %/, (a, b) => signed(a) * signed(b)),
  example('i32 -> i64', '%x = sext i32 %a to i64; %y = zext i32 %b to i64; %r = mul i64 %x, %y', /mul\.lo\.s64/, (a, b) => signed(a) * b),
  example('i32 -> i64', '%x = zext i32 %a to i64; %r = mul i64 %x, 4000000000', /mul\.wide\.u32/, (a) => a * 4000000000n),
  example('i32 -> i64', '%x = zext i32 %a to i64; %r = mul i64 %x, -3', /mul\.lo\.s64/, (a) => a * -3n),
  example('i32 -> i64', '%x = sext i32 %a to i64; %r = mul i64 %x, 4000000000', /mul\.lo\.s64/, (a) => signed(a) * 4000000000n),
  example('i32 -> i64', '%x = sext i32 %a to i64; %r = shl i64 %x, 31', /shl\.b64/, (a) => signed(a) << 31n),
  example('i16 -> i32', '%x = zext i16 %a to i32; %y = zext i16 %b to i32; %r = mul i32 %x, %y', /mul\.wide\.u16/, (a, b) => a * b),
  example('i32', '%x = sext i32 %a to i64; %y = sext i32 %b to i64; %m = mul i64 %x, %y; %h = lshr i64 %m, 32; %r = trunc i64 %h to i32', /mul\.hi\.s32/, (a, b) => (signed(a) * signed(b)) >> 32n),

  example('i32', '%s = ashr i32 %a, 5; %r = and i32 %s, 127', /bfe\.u32/, (a) => (a >> 5n) & 127n),
  example('i32', '%s = ashr i32 %a, 28; %r = and i32 %s, 255', /shr\.s32/, (a) => (signed(a) >> 28n) & 255n),
  example('i32', '%m = and i32 %a, 4080; %r = lshr i32 %m, 4', /bfe\.u32/, (a) => (a >> 4n) & 255n),
  example('i32', '%s = shl i32 %a, 7; %r = ashr i32 %s, 20', /bfe\.s32/, (a) => signed(a << 7n) >> 20n),
  example('i32', '%x = shl i32 %a, 5; %y = lshr i32 %b, 27; %r = or i32 %y, %x', /shf\.l/, (a, b) => (a << 5n) | (b >> 27n)),
  example('i32', '%x = and i32 %a, 255; %y = shl i32 %b, 8; %r = or i32 %x, %y', /prmt/, (a, b) => (a & 255n) | (b << 8n)),
  example('i32', '%x = and i32 %a, -65536; %y = lshr i32 %b, 16; %r = or i32 %y, %x', /prmt/, (a, b) => (a & -65536n) | (b >> 16n)),
  example('i32', '%x = and i32 %a, 16711935; %y = and i32 %b, -16711936; %r = or i32 %x, %y', /prmt/, (a, b) => (a & 0xff00ffn) | (b & 0xff00ff00n)),
  example('i32', '%x = and i32 %a, 65535; %y = shl i32 %b, 8; %r = or i32 %x, %y', /\bor\.b32/, (a, b) => (a & 65535n) | (b << 8n)),
  example('i32', '%x = and i32 %a, %b; %n = xor i32 %a, -1; %y = and i32 %n, %c; %r = xor i32 %x, %y', /lop3.*, 202;/, (a, b, c) => (a & b) ^ (~a & c)),
  example('i32', '%x = and i32 %a, %b; %y = and i32 %a, %c; %z = and i32 %b, %c; %w = xor i32 %x, %y; %r = xor i32 %w, %z', /lop3.*, 232;/, (a, b, c) => (a & b) ^ (a & c) ^ (b & c)),

  example('i32 -> i1', '%p = icmp ult i32 %a, %b; %r = xor i1 %p, true', /setp\.ge\.u32/, (a, b) => a >= b),
  example('i32 -> i1', '%p = icmp ult i32 %a, %b; %q = icmp ne i32 %c, 7; %r = select i1 %p, i1 %q, i1 false', /setp\.\w+\.and\./, (a, b, c) => a < b && c !== 7n),
  { ...example('i32 -> i1', '%p = icmp ult i32 %a, %b; %x = zext i1 %p to i32; %r = icmp eq i32 %x, 0', /setp/, (a, b) => a >= b), avoids: /selp\.b32/ },
]);

const floats = [0, 1.5, -2, 0.375, 1024].map(bitsOf);
const floatTriples = pairsOf(floats).map((pair) => [...pair, bitsOf(0.25)]);
const withNan = pairsOf([...floats, bitsOf(NaN)]).map((pair) => [...pair, 0n]);
const onFloats =
  (model: (...values: number[]) => number): Model =>
  (...operands) =>
    bitsOf(model(...operands.map(floatOf)));

// prettier-ignore
describeExpressions('patterns of floats', [
  example('float', '%m = fmul contract float %a, %b; %r = fadd contract float %c, %m', /fma\.rn/, onFloats((a, b, c) => a * b + c), floatTriples),
  example('float', '%m = fmul contract float %a, %b; %r = fsub contract float %m, %c', /fma\.rn/, onFloats((a, b, c) => a * b - c), floatTriples),
  example('float', '%m = fmul contract float %a, %b; %r = fsub contract float %c, %m', /fma\.rn/, onFloats((a, b, c) => c - a * b), floatTriples),
  example('float', '%m = fmul float %a, %b; %r = fadd contract float %m, %c', /mul\.rn/, onFloats((a, b, c) => a * b + c), floatTriples),
  example('float', '%m = fmul contract float %a, %b; %r = fadd float %m, %c', /add\.rn/, onFloats((a, b, c) => a * b + c), floatTriples),
  example('float', '%r = fdiv float 1.0, %a', /rcp\.rn/, onFloats((a) => 1 / a), floatTriples),
  example('float -> i1', '%p = fcmp olt float %a, %b; %r = xor i1 %p, true', /setp\.geu/, (a, b) => !(floatOf(a) < floatOf(b)), withNan),
  example('float -> i1', '%p = fcmp une float %a, %b; %r = xor i1 %p, true', /setp\.eq\./, (a, b) => floatOf(a) === floatOf(b), withNan),
  example('float -> <2 x bfloat>', '%v = insertelement <2 x float> poison, float %a, i32 0; %w = insertelement <2 x float> %v, float %b, i32 1; %r = fptrunc <2 x float> %w to <2 x bfloat>', /cvt\.rn\.bf16x2/, (a, b) => (a >> 16n) | b, floatTriples),
]);

const clamped = '%m = call i32 @llvm.smin.i32(i32 %a, i32 %b); %r = call i32 @llvm.smax.i32(i32 %m, i32 0)';
const relu: Model = (a, b) => (signed(a) < 0n || signed(b) < 0n ? 0n : a < b ? a : b);
const greatest =
  '%m = call float @llvm.maxnum.f32(float %a, float %b); %r = call float @llvm.maxnum.f32(float %m, float %c)';

describeExpressions('patterns that sm_90 lacks', [example('i32', clamped, /max\.s32/, relu)], 'sm_90');
describeExpressions(
  'patterns of later GPUs',
  [
    example('i32', clamped, /min\.relu/, relu),
    example('float', greatest, /max\.f32( %r\d+,){3} %r/, onFloats(Math.max), floatTriples),
  ],
  'sm_103',
);

function divisionsAt(bits: number): Expression[] {
  const top = 1n << BigInt(bits - 1);
  const divisors = [1n, 2n, 3n, 7n, 14n, 16n, 100n, -1n, -7n, -8n, top, top - 1n, top + 1n];
  return divisors.flatMap((divisor) => {
    const [unsigned, withSign] = [BigInt.asUintN(bits, divisor), signed(divisor, bits)];
    const lastMultiples = [(2n * top - 1n) / unsigned, top / unsigned].map((count) => count * unsigned);
    const inputs = [...edges, top, divisor, ...lastMultiples].flatMap((a) => [[a - 1n], [a], [-a], [1n - a]]);
    const isDefined = (a: bigint): boolean => a !== top || withSign !== -1n;
    const models: Record<string, Model> = {
      udiv: (a) => a / unsigned,
      urem: (a) => a % unsigned,
      sdiv: (a) => (isDefined(a) ? signed(a, bits) / withSign : undefined),
      srem: (a) => (isDefined(a) ? signed(a, bits) % withSign : undefined),
    };
    return Object.entries(models).map(([opcode, expected]) => ({
      body: `%r = ${opcode} i${bits} %a, ${withSign}`,
      operandTypes: [`i${bits}`],
      resultType: `i${bits}`,
      inputs,
      expected,
      avoids: /\b(div|rem)\./,
    }));
  });
}

describeExpressions('division by constants', [8, 16, 32, 33, 64].flatMap(divisionsAt));
