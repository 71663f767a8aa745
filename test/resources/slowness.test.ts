import assert from 'node:assert/strict';
import { openDocument } from '../../server/src/engine';

const blockIndex = (axis) => `%row = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.${axis}()`;
const storeAt = (index) => `%slot = getelementptr float, ptr %out, i32 ${index}\nstore float 0.0, ptr %slot`;
const scaled = '%wide = fpext float %x to double\n%scaled = fmul double %wide, 0.1';
const narrowed = (value) => `%result = fptrunc double ${value} to float\nstore float %result, ptr %out`;
const loopOverArray = (bound) => `%array = alloca [4 x float]
store <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0>, ptr %array
br label %loop
loop:
%i = phi i32 [0, %0], [%next, %loop]
%slot = getelementptr float, ptr %array, i32 %i
%one = load float, ptr %slot
store volatile float %one, ptr %out
%next = add i32 %i, 1
%more = icmp slt i32 %next, ${bound}
br i1 %more, label %loop, label %end
end:`;

const cases = [
  ['a double literal', `${scaled}\n${narrowed('%scaled')}`, ['accidental-f64']],
  [
    'a double that is also kept',
    `${scaled}\nstore volatile double %scaled, ptr %out\n${narrowed('%scaled')}`,
    [],
  ],
  ['a double argument', `${scaled}\n%sum = fadd double %scaled, %d\n${narrowed('%sum')}`, []],
  ['a loop of unknown length', loopOverArray('%n'), ['local-array']],
  ['a loop that unrolls', loopOverArray('4'), []],
  ['a row times a width', `${blockIndex('y')}\n%at = mul i32 %row, %n\n${storeAt('%at')}`, ['narrow-offset']],
  ['a product that cannot overflow', `${blockIndex('y')}\n%at = mul i32 %row, 100\n${storeAt('%at')}`, []],
  [
    'an offset with a 32-bit bound',
    `${blockIndex('x')}\n%at = mul i32 %row, 100\n%in = icmp slt i32 %at, %n\nbr i1 %in, label %do, label %end\ndo:\n${storeAt('%at')}\nbr label %end\nend:`,
    [],
  ],
];

describe('everyday slowness', () => {
  for (const [what, body, expected] of cases)
    it(`${what} gives ${expected[0] ?? 'nothing'}`, async () => {
      const text = `define ptx_kernel void @k(ptr %out, float %x, double %d, i32 %n) {\n${body}\nret void\n}\n`;
      const found = (await openDocument(text, 'llvm')).diagnostics({ deep: true });
      assert.deepEqual(
        found.map(({ code }) => code),
        expected,
      );
    });
});
