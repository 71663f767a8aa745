import assert from 'node:assert/strict';
import { openDocument } from '../../server/src/engine';

const lines = [
  '@a.b = internal global i32 0',
  '@a_$_b = weak global i32 0',
  '@step.count = global i32 0',
  '@far.away = external global i32',
  'declare void @_Z5saxpyIfEviT_PKS0_PS0_(i32, float, ptr, ptr)',
  'declare void @_ZN4core3ptr13drop_in_place17h0123456789abcdefE()',
  'declare void @_Zbroken()',
];

describe('the names of globals', () => {
  it('are explained on hover, as PTX spells them and demangled', async () => {
    const document = await openDocument(lines.join('\n'));
    const hovers = lines.map(
      (text, line) => document.hover({ line, character: text.indexOf('@') + 1 })?.markdown ?? '',
    );
    const expected = [
      /In PTX: `a_\$_b\$1`, because/,
      /In PTX: `\.weak a_\$_b`\./,
      /In PTX: `\.visible step_\$_count`/,
      /cannot be changed/,
      /Demangled: `saxpy<float>\(int, float, float const\*, float\*\)`/,
      /Demangled: `core::ptr::drop_in_place/,
      /^(?!.*Demangled).*\.extern _Zbroken/s,
    ];
    expected.forEach((pattern, index) => assert.match(hovers[index] ?? '', pattern));
    assert.match(document.ptx({ level: 0 }).ptx ?? '', /\ba_\$_b\$1\b[^]*\bstep_\$_count\b/);
  });

  it('get a warning only where an exported one changes', async () => {
    const found = (await openDocument(lines.join('\n'))).diagnostics();
    assert.deepEqual(
      found.map(({ code, severity, range }) => [code, severity, range.start.line]),
      [['renamed-symbol', 'warning', 2]],
    );
  });
});
