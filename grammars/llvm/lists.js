const list1 = (item) => seq(item, repeat(seq(',', item)));
const list = (item) => optional(list1(item));
function oneOf(words) {
  const options = words.trim().split(/\s+/);
  return options.length > 1 ? choice(...options) : options[0];
}

module.exports = { list, list1, oneOf };
