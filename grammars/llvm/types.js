const { list, oneOf } = require('./lists');

module.exports = {
  _type: ($) =>
    choice(
      $.integer_type,
      alias(oneOf('half bfloat float double x86_fp80 fp128 ppc_fp128 x86_mmx x86_amx token'), $.simple_type),
      alias($.local_name, $.named_type),
      $.pointer_type,
      $.typed_pointer_type,
      $.vector_type,
      $.array_type,
      $.struct_type,
      $.packed_struct_type,
      $.function_type,
      $.target_type,
    ),
  _result_type: ($) => choice($._type, alias('void', $.simple_type)),
  _parameter_type: ($) =>
    choice($._type, alias(choice('metadata', 'label'), $.simple_type), alias('...', $.ellipsis)),

  address_space: ($) => seq('addrspace', '(', choice($.number, $.string), ')'),
  pointer_type: ($) => prec.right(seq('ptr', optional($.address_space))),
  typed_pointer_type: ($) => seq($._type, optional($.address_space), '*'),
  vector_type: ($) => seq('<', optional(seq(alias('vscale', $.word), 'x')), $.number, 'x', $._type, '>'),
  array_type: ($) => seq('[', $.number, 'x', $._type, ']'),
  struct_type: ($) => seq('{', list($._type), '}'),
  packed_struct_type: ($) => seq('<', '{', list($._type), '}', '>'),
  function_type: ($) => seq($._result_type, '(', list($._parameter_type), ')'),
  target_type: ($) => seq('target', '(', $.string, repeat(seq(',', choice($._result_type, $.number))), ')'),
};
