const { list } = require('./lists');

module.exports = {
  _metadata: ($) => choice($.metadata_name, $.metadata_string, $.metadata_tuple, $.specialized_node),
  _metadata_operand: ($) => choice($._metadata, $._typed_value),
  _tuple_element: ($) => choice($._metadata_operand, alias('null', $.word)),

  metadata_tuple: ($) => seq(optional(alias('distinct', $.distinct)), '!', '{', list($._tuple_element), '}'),
  specialized_node: ($) =>
    seq(optional(alias('distinct', $.distinct)), $.metadata_name, '(', list($._node_field), ')'),
  _node_field: ($) =>
    seq(
      optional($.label),
      choice(
        $._metadata_operand,
        $.string,
        $.number,
        $.hex_integer,
        $.word,
        $.flag_set,
        alias($._operand_list, $.metadata_tuple),
      ),
    ),
  flag_set: ($) => seq(choice($.word, $.number), repeat1(seq('|', choice($.word, $.number)))),
  _operand_list: ($) => seq('{', list(choice($._metadata, alias('null', $.word))), '}'),

  attachment: ($) => seq($.metadata_name, $._metadata),
  debug_record: ($) => seq($.record_name, '(', list($._metadata_operand), ')'),
};
