import assert from 'node:assert/strict';
import { assertFaults, output, run } from './harness';

const runtime = `.extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
  .extern .func (.param .b64 r) malloc(.param .b64 a);
  .extern .func free(.param .b64 a);
  .extern .func elsewhere();`;

const stringOf = (name: string, text: string): string =>
  `.global .b8 ${name}[] = {${[...Buffer.from(text), 0]}};`;

/** Each value is a PTX type and a constant, stored as a variadic call would store it. */
function printed(format: string, ...values: string[]): string {
  let offset = 0;
  const stores = values.map((value) => {
    const [type = '', constant] = value.split(' ');
    const size = type.endsWith('64') ? 8 : 4;
    offset = Math.ceil(offset / size) * size + size;
    return `mov.${type} %${size === 8 ? 'd' : 'r'}3, ${constant}; st.local.${type} [list+${offset - size}], %${size === 8 ? 'd' : 'r'}3;`;
  });
  const body = `.local .align 8 .b8 list[128]; ${stores.join(' ')}
    cvta.global.u64 %d1, format; cvta.local.u64 %d2, list; call (%r1), vprintf, (%d1, %d2);`;
  const answer = run(body, {
    threads: 1,
    before: runtime + stringOf('format', format) + stringOf('word', 'größe'),
  });
  assert.deepEqual(answer.diagnostics, []);
  return answer.stdout;
}

describe("the simulator's library", () => {
  const formats: readonly (readonly [format: string, text: string, ...values: string[]])[] = [
    ['%d %lld %u %hhd', '-1 -5000000000 4294967295 -1', 's32 -1', 's64 -5000000000', 's32 -1', 's32 255'],
    [
      '%5d|%-5d|%05d|%+.3d|%.0d|',
      '   42|42   |-0042|+007||',
      's32 42',
      's32 42',
      's32 -42',
      's32 7',
      's32 0',
    ],
    [
      '%#x %08X %#o %c %*d',
      '0xff 00000ABC 010 A   1',
      's32 255',
      's32 0xabc',
      's32 8',
      's32 65',
      's32 3',
      's32 1',
    ],
    [
      '%.0f %.0f %.2f %f',
      '0 2 0.12 1000000000000000019884624838656.000000',
      'f64 0.5',
      'f64 2.5',
      'f64 0.125',
      'f64 1e30',
    ],
    [
      '%e %.1E %8.3f %a',
      '1.234500e+03 1.0E+01   -0.000 0x1.8p+0',
      'f64 1234.5',
      'f64 9.96',
      'f64 -0.0001',
      'f64 1.5',
    ],
    [
      '%g %g %g %g %#.3g %g',
      '100000 1e+06 0.0001 1e-05 1.00 0',
      'f64 1e5',
      'f64 999999.5',
      'f64 1e-4',
      'f64 1e-5',
      'f64 1.0',
      'f64 0.0',
    ],
    ['%f %05F', '-inf   NAN', 'f64 0dFFF0000000000000', 'f64 0d7FF8000000000000'],
    ['%s %.2s %s %p 100%% %y', 'größe gr (null) 0x10 100% %y', 'u64 word', 'u64 word', 'u64 0', 'u64 16'],
  ];
  for (const [format, text, ...values] of formats)
    it(`prints ${format}`, () => assert.equal(printed(format, ...values), text));

  it('checks the use of the heap', () => {
    const start = 'mov.u64 %d2, 8; call (%d1), malloc, (%d2); st.u32 [%d1+4], 1;\n';
    const setting = { before: runtime };
    assertFaults(`${start}st.u32 [%d1+8], 1; // error out-of-bounds: which has 8 bytes`, setting);
    assertFaults(
      `${start}call free, (%d1); ld.u32 %r1, [%d1]; // error out-of-bounds: has been freed`,
      setting,
    );
    assertFaults('call free, (%out); // error out-of-bounds: did not come from malloc', setting);
  });

  it('faults on an unknown external function only if it is called', () => {
    assertFaults(
      'setp.eq.u32 %p0, %t, 99; @%p0 call elsewhere;\ncall elsewhere; // error undefined-symbol: elsewhere has no body',
      { before: runtime },
    );
  });

  /** The results are those of the C library, or of tables for what it lacks. */
  const functions: readonly (readonly [name: string, result: number, ...inputs: number[]])[] = [
    ['erf', 0.5204998778130465, 0.5],
    ['erfc', 1.5374597944280349e-12, 5],
    ['erfinv', 1.1630871536766743, 0.9],
    ['normcdfinv', -2.326347874040841, 0.01],
    ['tgamma', -3.544907701811032, -0.5],
    ['lgamma', 359.1342053695754, 100],
    ['j0', 0.7651976865579666, 1],
    ['j1', -0.11875106261662294, 30],
    ['y0', 0.08825696421567697, 1],
    ['y1', -0.7812128213002887, 1],
    ['cyl_bessel_i0', 1.2660658777520084, 1],
    ['cospi', -1, 1e15 + 1],
    ['pow', 1, -1, Infinity],
    ['remainder', -1, 7, 2],
    ['nextafter', 5e-324, 0, 1],
    ['round', -3, -2.5],
    ['dadd_ru', 1 + 2 ** -52, 1, 1e-30],
  ];
  for (const [name, result, ...inputs] of functions) {
    it(`computes __nv_${name}`, () => {
      const registers = inputs.map((_, index) => `%d${index + 2}`);
      const before = `.extern .func (.param .b64 r) __nv_${name}(${inputs.map((_, index) => `.param .b64 a${index}`)});`;
      const body = `ld.global.v2.f64 {%d2, %d3}, [%in]; call (%d1), __nv_${name}, (${registers}); st.global.f64 [%out], %d1;`;
      const data = [...inputs, 0].map((value) => (value === Infinity ? 'inf' : value));
      const [value] = output(body, {
        before,
        threads: 1,
        in: { type: 'f64', data },
        out: { type: 'f64', length: 1 },
      });
      const tolerance = inputs.length === 1 ? 1e-12 * Math.abs(result) : 0;
      assert.ok(Math.abs(Number(value) - result) <= tolerance, String(value));
    });
  }

  it('stores the further results of a function through its pointers', () => {
    const before = '.extern .func (.param .b32 r) __nv_frexpf(.param .b32 a, .param .b64 b);';
    const body = 'mov.f32 %r2, 24.0; call (%r1), __nv_frexpf, (%r2, %out); st.global.f32 [%out+4], %r1;';
    assert.deepEqual(output(body, { before, threads: 1 }).slice(0, 2), [5, 0x3f400000]);
  });
});
