import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { loadWASM, OnigScanner, OnigString } from 'vscode-oniguruma';
import { INITIAL, parseRawGrammar, Registry, type IGrammar } from 'vscode-textmate';
import { contributes } from '../../package.json';

const registry = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm'))).then(() => ({
    createOnigScanner: (patterns: string[]) => new OnigScanner(patterns),
    createOnigString: (text: string) => new OnigString(text),
  })),
  loadGrammar: async (scope: string) => {
    const entry = contributes.grammars.find(({ scopeName }) => scopeName === scope);
    assert.ok(entry, `the manifest has no grammar for ${scope}`);
    const file = path.join(__dirname, '../..', entry.path);
    return parseRawGrammar(readFileSync(file, 'utf8'), file);
  },
});

/** The innermost scope of each token on the last line, by the token's text. */
function scopesOf(grammar: IGrammar, text: string): Map<string, string> {
  let state = INITIAL;
  let scopes = new Map<string, string>();
  for (const line of text.split('\n')) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    scopes = new Map(
      tokens.map((token) => [line.slice(token.startIndex, token.endIndex), token.scopes.at(-1) ?? '']),
    );
  }
  return scopes;
}

function describeGrammar(language: string, cases: Record<string, Record<string, string>>): void {
  describe(`highlighting of ${language}`, () => {
    for (const [text, expected] of Object.entries(cases)) {
      it(text, async () => {
        const grammar = await registry.loadGrammar(`source.${language}`);
        assert.ok(grammar);
        const scopes = scopesOf(grammar, text);
        for (const [token, scope] of Object.entries(expected)) {
          assert.equal(scopes.get(token), `${scope}.${language}`, `the scope of ${token}`);
        }
      });
    }
  });
}

describeGrammar('llvm', {
  'define dso_local ptx_kernel void @scale(ptr addrspace(1) noundef %out) #0 {': {
    define: 'storage.type',
    ptx_kernel: 'storage.modifier',
    void: 'support.type.primitive',
    '@scale': 'entity.name.function',
    '1': 'constant.numeric',
    '%out': 'variable.other.local',
    '#0': 'entity.other.attribute-name.group',
  },
  '  %add.i32 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !12 ; a "note': {
    '%add.i32': 'variable.other.local',
    call: 'keyword.control',
    '@llvm.nvvm.read.ptx.sreg.tid.x': 'support.function.intrinsic',
    '!dbg': 'entity.name.tag.metadata',
    '; a "note': 'comment.line.semicolon',
  },
  'for.body:    ; preds = %entry': {
    'for.body': 'entity.name.label',
    '; preds = %entry': 'comment.line.semicolon',
  },
  '12:': { '12': 'entity.name.label' },
  '  br i1 %"a;b", label %if.then, label %7': {
    '%"a;b"': 'variable.other.local',
    '%if.then': 'entity.name.label',
    '%7': 'entity.name.label',
  },
  '  %c = fcmp olt <2 x half> %a, <half 0xH3C00, half -1.5e+00>': {
    fcmp: 'keyword.other.instruction',
    olt: 'keyword.operator.wordlike',
    '0xH3C00': 'constant.numeric',
    '-1.5e+00': 'constant.numeric',
  },
  '@.str = private constant [4 x i8] c"a;b\\00"': {
    '@.str': 'variable.other.constant.global',
    'a;b': 'string.quoted.double',
    '\\00': 'constant.character.escape',
  },
  '%Pair = type { %struct.Point, i8* }': { '%Pair': 'entity.name.type', '%struct.Point': 'entity.name.type' },
  '!3 = distinct !DISubprogram(type: !4, flags: DIFlagPrototyped)': {
    '!DISubprogram': 'support.class.metadata',
    type: 'variable.parameter.field',
    DIFlagPrototyped: 'constant.language.debug',
  },
  '    #dbg_value(i32 poison, !5, !DIExpression(), !6)': {
    '#dbg_value': 'support.function.debug-record',
    poison: 'constant.language',
  },
  '  call void asm "unfinished\n  ret void': { ret: 'keyword.control' },
});

describeGrammar('ptx', {
  '.target sm_90a // Hopper': {
    '.target': 'keyword.other.directive',
    sm_90a: 'constant.language',
    '// Hopper': 'comment.line.double-slash',
  },
  '.visible .entry scale(': { '.entry': 'storage.type.function', scale: 'entity.name.function' },
  '.func (.param .b32 result) twice(': { '.param': 'storage.type.space', twice: 'entity.name.function' },
  '\tld.global.nc.v4.f32 {%f1, %f2, %f3, %f4}, [table+16];': {
    ld: 'keyword.other.instruction',
    '.global': 'storage.type.space',
    '.nc': 'storage.modifier',
    '.f32': 'support.type.primitive',
    '%f1': 'variable.other.register',
    table: 'variable.other.symbol',
    '16': 'constant.numeric',
  },
  '\tcp.async.ca.shared::cta.global [%r1], [%rd1], 4;': {
    cp: 'keyword.other.instruction',
    '.shared::cta': 'storage.type.space',
  },
  '\tmov.u32 %r1, %tid.x;': { '%tid.x': 'variable.language.special-register' },
  '\tmul.rn.f32 %f2, %f1, 0f3F800000;': { '0f3F800000': 'constant.numeric' },
  '\t@!%p1 bra.uni $L__BB0_2;': {
    '@!%p1': 'keyword.control.guard',
    bra: 'keyword.control',
    $L__BB0_2: 'entity.name.label',
  },
  'loop: ret;': { loop: 'entity.name.label', ret: 'keyword.control' },
  '/* one\nret; */ exit;': { 'ret; ': 'comment.block', exit: 'keyword.control' },
});

describeGrammar('tile', {
  'func.func @gemm(%A: memref<64x?xfp8_e4m3 @accum(fp32)> {tile.shape = [16, 32]}) { // "note': {
    'func.func': 'storage.type',
    '@gemm': 'entity.name.function',
    memref: 'support.type',
    '64x?x': 'constant.numeric.shape',
    fp8_e4m3: 'support.type.primitive',
    '@accum': 'storage.modifier.policy',
    'tile.shape': 'entity.other.attribute-name',
    '// "note': 'comment.line.double-slash',
  },
  '  %r:2 = scf.for %k = %c0 to %n#1 step %c1 iter_args(%a = %x) {': {
    'scf.for': 'keyword.control',
    '%n#1': 'variable.other.local',
    iter_args: 'keyword.control',
  },
  '  %x, %t = load_ptr_tko weak %p token = %u : tile<4xptr<f4E2M1FN>> -> !alias': {
    load_ptr_tko: 'keyword.other.op',
    weak: 'storage.modifier',
    token: 'entity.other.attribute-name',
    ptr: 'support.type',
    f4E2M1FN: 'support.type.primitive',
    '!alias': 'entity.name.type',
  },
  '  %m = arith.constant dense<0xFF800000> : tensor<2xf32>': {
    'arith.constant': 'keyword.other.op',
    '0xFF800000': 'constant.numeric',
  },
});
