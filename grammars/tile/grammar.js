// Tile IR, as MLIR's tokens in balanced brackets. Each op spells its operands in its own way, and foreign
// ops in ways that no grammar can know, so the reader gives the tokens their meaning.
const items = ($, open, close) => seq(open, repeat($._item), close);

module.exports = grammar({
  name: 'tile',
  extras: ($) => [/[\s\uFEFF]/, $.comment],
  rules: {
    source: ($) => repeat($._item),

    _item: ($) =>
      choice(
        $.value,
        $.symbol,
        $.label,
        $.string,
        $.number,
        $.shape,
        $.punctuation,
        $._name,
        $.parametric,
        $.round,
        $.square,
        $.angle,
        $.braces,
      ),
    _name: ($) => choice($.word, $.type_name, $.attribute_name),

    // The bracket outranks `<-`, as in `dense<-1.0>`.
    parametric: ($) => seq($._name, items($, token.immediate(prec(1, '<')), '>')),
    round: ($) => items($, '(', ')'),
    square: ($) => items($, '[', ']'),
    angle: ($) => items($, '<', '>'),
    braces: ($) => items($, '{', '}'),

    value: () => /%[-\w$.]+(#\d+)?/,
    symbol: () => /@([\w$.]+|"([^"\\\r\n]|\\.)*")/,
    label: () => /\^[-\w$.]+/,
    type_name: () => /![\w$.]+/,
    attribute_name: () => /#[\w$.]+/,
    word: () => /[a-zA-Z_][\w$.]*/,
    string: () => /"([^"\\\r\n]|\\.)*"/,
    number: () => /-?(0x[0-9a-fA-F]+|\d+(\.\d*)?([eE][-+]?\d+)?)/,
    // The sizes before an element type. None starts with 0, so `0xf16` stays a number and `2xf4E2M1FN` does not.
    shape: () => /([1-9]\d*|\?)x((\d+|\?)x)*/,
    punctuation: () => choice('->', '<-', '>=', '<=', /[-+*=:,?|]/),
    comment: () => /\/\/[^\r\n]*/,
  },
});
