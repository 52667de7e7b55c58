// Arguments and results cross as JSON: the binding cuts strings at NUL and refuses lone surrogates.
(source, flags) => {
  const pattern = new RegExp(JSON.parse(source), JSON.parse(flags));
  const operations = {
    describe: () => [pattern.source, pattern.flags],
    exec: (text) => pattern.exec(text),
    match: (text) => text.match(pattern),
    replace: (text, replacement) => text.replace(pattern, JSON.parse(replacement)),
    split: (text, limit) => text.split(pattern, limit),
  };
  return (operation, text, argument) => {
    pattern.lastIndex = 0;
    return JSON.stringify(operations[operation](JSON.parse(text), argument));
  };
}
