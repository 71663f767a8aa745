const { list, list1, oneOf } = require('./lists');

/** Every instruction starts with its result and opcode, and ends with its alignment and metadata. */
const instruction = ($, opcodes, ...operands) =>
  seq(
    optional(seq(alias($.local_name, $.result), '=')),
    alias(oneOf(opcodes), $.opcode),
    ...operands,
    repeat(seq(',', $._trailer)),
  );
const flags = ($) => repeat($.word);
const callSite = ($) =>
  seq(
    repeat(choice($._decoration, $.address_space)),
    $._result_type,
    $._value,
    $.arguments,
    repeat($._decoration),
    optional(seq('[', list1($.bundle), ']')),
  );
const unwind = ($) => seq('unwind', choice(seq('to', 'caller'), $._block));
const pad = ($) => choice('none', alias($.local_name, $.pad_name));

module.exports = {
  _body_statement: ($) =>
    choice(
      $.label,
      $.debug_record,
      alias('}', $.function_end),
      $.binary,
      $.cast,
      $.plain_instruction,
      $.typed_instruction,
      $.alloca,
      $.phi,
      $.call,
      $.fence,
      $.return,
      $.branch,
      $.switch,
      $.foreign_instruction,
    ),
  _trailer: ($) => choice($.alignment, $.address_space, $.attachment),
  _block: ($) => seq('label', alias($.local_name, $.block_name)),
  _atomicity: ($) => seq(optional($.scope), repeat1($.ordering)),
  scope: ($) => seq('syncscope', '(', $.string, ')'),
  ordering: () => oneOf('unordered monotonic acquire release acq_rel seq_cst'),

  binary: ($) =>
    instruction(
      $,
      'add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem icmp fcmp',
      flags($),
      $._typed_value,
      ',',
      $._value,
    ),
  cast: ($) =>
    instruction(
      $,
      `trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast
       addrspacecast`,
      flags($),
      $._typed_value,
      'to',
      $._type,
    ),

  // Its operands are a list of typed values; the reader counts them.
  plain_instruction: ($) =>
    choice(
      instruction(
        $,
        `fneg freeze select extractelement insertelement shufflevector extractvalue insertvalue store
         atomicrmw cmpxchg`,
        flags($),
        $._typed_value,
        repeat(seq(',', choice($._element, $.number))),
        optional($._atomicity),
      ),
      instruction($, 'va_arg', $._typed_value, ',', $._type),
    ),
  // The same, after a type.
  typed_instruction: ($) =>
    instruction(
      $,
      'load getelementptr',
      flags($),
      $._type,
      repeat1(seq(',', $._element)),
      optional($._atomicity),
    ),
  alloca: ($) => instruction($, 'alloca', flags($), $._type, optional(seq(',', $._element))),
  fence: ($) => instruction($, 'fence', $._atomicity),

  phi: ($) =>
    instruction($, 'phi', flags($), $._type, optional(seq($._incoming, repeat(seq(',', $._incoming))))),
  _incoming: ($) => seq('[', $._value, ',', alias($.local_name, $.block_name), ']'),

  call: ($) =>
    choice(
      seq(
        optional(seq(alias($.local_name, $.result), '=')),
        optional(alias(oneOf('tail musttail notail'), $.tail_marker)),
        alias('call', $.opcode),
        callSite($),
        repeat(seq(',', $._trailer)),
      ),
      instruction($, 'invoke', callSite($), 'to', $._block, 'unwind', $._block),
      instruction($, 'callbr', callSite($), 'to', $._block, '[', list($._block), ']'),
    ),
  arguments: ($) => seq('(', list($._argument), ')'),
  _argument: ($) =>
    choice(
      seq($._type, repeat($._decoration), $._value),
      seq(alias('metadata', $.metadata_marker), $._metadata_operand),
      '...',
    ),
  bundle: ($) => seq($.string, $.arguments),

  return: ($) => choice(instruction($, 'ret', choice('void', $._typed_value)), instruction($, 'unreachable')),
  branch: ($) => instruction($, 'br', choice($._block, seq($._typed_value, ',', $._block, ',', $._block))),
  switch: ($) =>
    instruction($, 'switch', $._typed_value, ',', $._block, '[', repeat(seq($._element, ',', $._block)), ']'),

  foreign_instruction: ($) =>
    choice(
      instruction($, 'indirectbr', $._element, ',', '[', list($._block), ']'),
      instruction($, 'resume', $._element),
      instruction(
        $,
        'landingpad',
        $._type,
        optional('cleanup'),
        repeat(seq(oneOf('catch filter'), $._element)),
      ),
      instruction($, 'catchswitch', 'within', pad($), '[', list1($._block), ']', unwind($)),
      instruction($, 'catchpad cleanuppad', 'within', pad($), '[', list($._element), ']'),
      instruction($, 'catchret', 'from', pad($), 'to', $._block),
      instruction($, 'cleanupret', 'from', pad($), unwind($)),
    ),
};
