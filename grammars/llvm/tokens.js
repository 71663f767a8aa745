const quoted = /"[^"]*"/;
const name = choice(/[-a-zA-Z$._][-a-zA-Z$._0-9]*/, /\d+/, quoted);

// Keywords must stay plain strings that `word` matches. Otherwise the main lexer grows to thousands of
// states, and compiling it takes tens of gigabytes.
module.exports = {
  // If this could match `i32`, `u0x1F` or `f0x3C00`, tree-sitter would move most keywords into the main lexer.
  word: () => /([a-eghj-rtv-zA-Z_]|[isu][a-zA-Z_]|f[a-zA-Z_1-9])[a-zA-Z_0-9]*/,
  local_name: () => token(seq('%', name)),
  global_name: () => token(seq('@', name)),
  comdat_name: () => token(seq('$', name)),
  metadata_name: () => /![-a-zA-Z$._0-9\\]+/,
  metadata_string: () => token(seq('!', quoted)),
  group_name: () => /#\d+/,
  record_name: () => /#dbg_[a-z_]+/,
  label: () => token(seq(choice(/[-a-zA-Z$._0-9]+/, quoted), ':')),
  number: () =>
    token(
      choice(
        /[-+]?\d+(\.\d*([eE][-+]?\d+)?)?/,
        /0x[KLMHR]?[0-9a-fA-F]+/,
        /[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?\d+/,
        /[-+](inf|qnan|s?nan\(0x[0-9a-fA-F]+\))/,
      ),
    ),
  // With `f`, it is the bits of a float.
  hex_integer: () => /[usf]0x[0-9a-fA-F]+/,
  integer_type: () => /i\d+/,
  string: () => token(quoted),
  summary_entry: () => /\^\d+[ \t]*=[^\n]*/,
  comment: () => token(choice(/;[^\n\r]*/, /\/\*([^*]|\*+[^*/])*\*+\//)),
};
