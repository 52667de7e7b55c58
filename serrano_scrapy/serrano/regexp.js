// Results cross as JSON, and so does a text with a NUL or a lone surrogate, which the binding would lose.
(operation, source, flags) => {
  const pattern = new RegExp(JSON.parse(source), JSON.parse(flags));
  const run = {
    describe: () => ({ source: pattern.source, flags: pattern.flags }),
    exec: (text) => pattern.exec(text),
    match: pattern.global ? (text) => text.match(pattern) : (text) => pattern.exec(text),
    replace: (text, replacement) => text.replace(pattern, JSON.parse(replacement)),
    split: (text, limit) => text.split(pattern, limit),
  }[operation];
  return (text, argument, quoted) => {
    pattern.lastIndex = 0;
    const found = run(quoted ? JSON.parse(text) : text, argument);
    // A text that is not quoted is ASCII, so its parts can be joined, which is quicker than JSON.
    const joins = !quoted && Array.isArray(found) && found.length && !found.includes(undefined);
    return joins ? "\xff" + found.join("\xff") : JSON.stringify(found);
  };
}
