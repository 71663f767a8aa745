// The text form of LLVM 7 to 22, and the floats of 23.
//
// The tree is flat: a function is a header, then labels and instructions, then its closing brace, all
// children of the module. Any run of statements therefore parses alone, which is how edits are reparsed.
// Attributes, flags and predicates are plain words, so that the reader can say what is wrong with one.

module.exports = grammar({
  name: 'llvm',
  extras: ($) => [/[\s\ufeff]/, $.comment],
  word: ($) => $.word,
  inline: ($) => [$._result_type, $._typed_value, $._block],
  rules: {
    module: ($) => repeat(choice($._entity, $._body_statement)),
    ...require('./entities'),
    ...require('./instructions'),
    ...require('./types'),
    ...require('./values'),
    ...require('./metadata'),
    ...require('./tokens'),
  },
});
