// A textarea over a painted copy of its text, which has the colours, line numbers, counts and faults.

import {$, make, tint} from './dom.js';

const TOKENS = /(?<comment><!--.*?-->|(?<=^|\s)\/\/.*)|(?<key>"(?:[^"\\]|\\.)*"(?=\s*:)|<\/?[\w-]+|\/?>)|(?<string>"(?:[^"\\]|\\.)*")/g;
const area = /** @type {HTMLTextAreaElement} */ ($('text'));
let notes = {};

function paintLine(text, number) {
  const line = make('div', {className: 'line'});
  let done = 0;
  for (const token of text.matchAll(TOKENS)) {
    const className = Object.keys(token.groups).find(name => token.groups[name]);
    line.append(text.slice(done, token.index), make('span', {className}, token[0]));
    done = token.index + token[0].length;
  }
  line.append(text.slice(done));
  const {lines, problems = [], marks = []} = notes;
  line.classList.toggle('here', Boolean(lines) && number >= lines[0] && number <= lines[1]);
  line.classList.toggle('faulty', problems.some(([at]) => at === number));
  const mark = marks.find(mark => mark.line === number);
  if (mark?.positions.length || mark?.field) {
    const count = make('i', {className: mark.positions.length ? '' : 'none'}, mark.positions.length);
    line.append(mark.field ? tint(count, mark.field) : count);
  }
  return line;
}

const paint = () => $('painted').replaceChildren(...area.value.split('\n').map((text, n) => paintLine(text, n + 1)));

function goTo(number) {
  const start = area.value.split('\n').slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  area.focus({preventScroll: true});
  area.setSelectionRange(start, start);
  $('painted').children[number - 1]?.scrollIntoView({block: 'nearest'});
}

export function setText(text) {
  if (text === area.value) return;
  const before = area.value;
  area.value = text;
  paint();
  let changeEnd = text.length;
  while (changeEnd > 0 && text[changeEnd - 1] === before[before.length - text.length + changeEnd - 1]) changeEnd--;
  area.setSelectionRange(changeEnd, changeEnd);
  $('painted').children[text.slice(0, changeEnd).split('\n').length - 1]?.scrollIntoView({block: 'nearest'});
}

export function annotate(next) {
  notes = next;
  paint();
  $('problems').replaceChildren(...(notes.problems ?? []).map(([line, cause]) =>
    make('p', {onclick: () => line && goTo(line)}, ...line ? [make('b', {}, `Line ${line} `)] : [], cause)));
}

export function onEdit(edited) {
  area.oninput = () => {
    paint();
    area.scrollTo(0, 0);  // it has just grown to fit; only the box around it scrolls
    edited(area.value);
  };
  area.onkeydown = event => {
    if (event.key !== 'Enter' || event.ctrlKey || event.metaKey || event.isComposing) return;
    event.preventDefault();
    const indent = area.value.slice(0, area.selectionStart).split('\n').pop().match(/^\s*/)[0];
    area.setRangeText(`\n${indent}`, area.selectionStart, area.selectionEnd, 'end');
    area.dispatchEvent(new Event('input'));
  };
}
