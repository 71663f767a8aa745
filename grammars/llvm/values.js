const { list, list1, oneOf } = require('./lists');

// Most of these left LLVM between versions 15 and 21.
const expressionOpcodes = `getelementptr trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint
  ptrtoaddr inttoptr bitcast addrspacecast add sub mul udiv sdiv urem srem shl lshr ashr and or xor fneg fadd
  fsub fmul fdiv frem icmp fcmp select extractelement insertelement shufflevector extractvalue insertvalue`;

module.exports = {
  _value: ($) =>
    choice(
      $.local_name,
      $.global_name,
      $.number,
      $.hex_integer,
      alias(oneOf('true false null none undef poison zeroinitializer'), $.simple_constant),
      $._compound_value,
    ),
  _compound_value: ($) =>
    choice(
      $.bytes_constant,
      $.array_constant,
      $.vector_constant,
      $.struct_constant,
      $.packed_struct_constant,
      $.splat_constant,
      $.constant_expression,
      $.foreign_constant,
      $.inline_asm,
    ),
  _typed_value: ($) => seq($._type, $._value),
  _element: ($) => $._typed_value,

  bytes_constant: ($) => seq('c', $.string),
  array_constant: ($) => seq('[', list($._element), ']'),
  vector_constant: ($) => seq('<', list1($._element), '>'),
  struct_constant: ($) => seq('{', list($._element), '}'),
  packed_struct_constant: ($) => seq('<', '{', list($._element), '}', '>'),
  splat_constant: ($) => seq('splat', '(', $._element, ')'),
  constant_expression: ($) =>
    seq(
      alias(oneOf(expressionOpcodes), $.opcode),
      repeat($.word),
      optional(seq('inrange', '(', $.number, ',', $.number, ')')),
      '(',
      $._type,
      optional($._value),
      repeat(seq(',', choice(seq(optional('inrange'), $._element), $.number))),
      optional(seq('to', $._type)),
      ')',
    ),
  foreign_constant: ($) =>
    choice(
      seq('blockaddress', '(', $.global_name, ',', alias($.local_name, $.block_name), ')'),
      seq(choice('dso_local_equivalent', 'no_cfi'), $.global_name),
      seq('ptrauth', '(', list1($._element), ')'),
    ),
  inline_asm: ($) => seq('asm', repeat($.word), $.string, ',', $.string),

  _decoration: ($) => choice($.word, $.attribute, $.string_attribute, $.alignment, $.group_name),
  attribute: ($) =>
    choice(
      seq($.word, '(', optional($._attribute_arguments), ')'),
      seq($.word, '=', $.number),
      seq(alias('cc', $.word), $.number),
      seq(alias(oneOf('section partition gc code_model'), $.word), $.string),
    ),
  _attribute_arguments: ($) =>
    choice(
      seq($._type, optional(seq($._attribute_atom, ',', $._attribute_atom))),
      repeat1(choice($._attribute_atom, ',', '|', seq('(', list($.number), ')'))),
    ),
  _attribute_atom: ($) => choice($.word, $.number, $.string, $.label, $.comdat_name),
  string_attribute: ($) => seq($.string, optional(seq('=', $.string))),
  alignment: ($) => seq('align', choice(seq(optional('='), $.number), seq('(', $.number, ')'))),
};
