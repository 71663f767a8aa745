const { list, list1, oneOf } = require('./lists');

const signature = ($) => [repeat($._decoration), $._result_type, $.global_name, $.parameters];
const qualifiers = ($) => repeat(choice($.word, $.attribute, $.address_space));
const variableType = ($) => seq(alias(choice('global', 'constant'), $.opcode), $._type);

module.exports = {
  _entity: ($) =>
    choice(
      $.module_property,
      $.module_asm,
      $.type_definition,
      $.comdat_definition,
      $.variable,
      $.alias,
      $.declaration,
      $.function_header,
      $.attribute_group,
      $.metadata_definition,
      $.use_list_order,
      $.dependent_libraries,
      $.summary_entry,
    ),

  module_property: ($) =>
    seq(
      choice(alias('source_filename', $.word), seq('target', alias(oneOf('triple datalayout'), $.word))),
      '=',
      $.string,
    ),
  module_asm: ($) => seq('module', 'asm', $.string),
  dependent_libraries: ($) => seq('deplibs', '=', '[', list($.string), ']'),
  type_definition: ($) =>
    seq(alias($.local_name, $.result), '=', 'type', choice($._type, alias('opaque', $.word))),
  comdat_definition: ($) => seq($.comdat_name, '=', 'comdat', $.word),

  // Only its linkage tells whether a value follows a variable's type.
  variable: ($) =>
    seq(
      $.global_name,
      '=',
      choice(
        seq(alias(oneOf('external extern_weak'), $.word), qualifiers($), variableType($)),
        seq(qualifiers($), variableType($), $._value),
      ),
      repeat(seq(',', choice($.word, $.attribute, $.alignment, $.attachment))),
      repeat(choice($.group_name, $.string_attribute)),
    ),
  alias: ($) =>
    seq(
      $.global_name,
      '=',
      optional(alias(oneOf('external extern_weak'), $.word)),
      qualifiers($),
      alias(choice('alias', 'ifunc'), $.opcode),
      $._type,
      ',',
      choice($._typed_value, $.constant_expression),
      repeat(seq(',', choice($.attribute, $.attachment))),
    ),

  declaration: ($) => seq('declare', repeat($.attachment), ...signature($), repeat($._function_suffix)),
  function_header: ($) =>
    seq('define', ...signature($), repeat($._function_suffix), repeat($.attachment), '{'),
  parameters: ($) => seq('(', list($.parameter), ')'),
  parameter: ($) => seq($._parameter_type, repeat($._decoration), optional($.local_name)),
  _function_suffix: ($) => choice($._decoration, $.address_space, $.function_constant),
  function_constant: ($) => seq(alias(oneOf('personality prefix prologue'), $.word), $._element),

  attribute_group: ($) => seq('attributes', $.group_name, '=', '{', repeat($._decoration), '}'),
  metadata_definition: ($) => seq($.metadata_name, '=', choice($.metadata_tuple, $.specialized_node)),
  use_list_order: ($) =>
    seq(
      choice(
        seq('uselistorder', choice($._element, $._block)),
        seq('uselistorder_bb', $.global_name, ',', $.local_name),
      ),
      ',',
      '{',
      list1($.number),
      '}',
    ),
};
