// The page as a picture, with the boxes of its elements to point at.

import {call} from './api.js';
import {$, button, make, tint} from './dom.js';

const sheet = $('sheet');
let scene = null, layout = null, boxes = new Map(), marks = [];
let scrolls = new Map();  // of the panes inside the page, by position

function place(element, [left, top, width, height]) {
  const share = (length, whole) => `${100 * length / whole}%`;
  Object.assign(element.style, {
    left: share(left, layout.width), top: share(top, layout.height),
    width: share(width, layout.width), height: share(height, layout.height),
  });
  return element;
}

function pointOf({clientX, clientY}) {
  const frame = sheet.getBoundingClientRect(), scale = layout.width / frame.width;
  return {x: Math.floor((clientX - frame.left) * scale), y: Math.floor((clientY - frame.top) * scale)};
}

// Those under the pointer, the likeliest first. It only guides the eye: a click goes by the browser's hit test.
function boxesAt(event) {
  const {x, y} = pointOf(event);
  const area = box => box.rects.reduce((sum, rect) => sum + rect[2] * rect[3], 0);
  return layout.boxes
    .filter(box => box.rects.some(([left, top, width, height]) => x >= left && x < left + width && y >= top && y < top + height))
    .sort((a, b) => b.layer - a.layer || area(a) - area(b) || b.position - a.position);
}

async function load(key) {
  const next = await call('picture', {scene: key, scrolls: [...scrolls]});
  const hasImage = Boolean(next.name);
  if (hasImage) {
    const image = make('img', {id: 'picture', alt: 'The page', draggable: false, src: `images/${next.name}`});
    await image.decode();
    $('picture').replaceWith(image);
    sheet.style.setProperty('--width', `${next.width}px`);
  }
  [scene, layout] = [key, hasImage ? next : null];
  boxes = new Map(layout?.boxes.map(box => [box.position, box]));
  sheet.hidden = !hasImage;
  $('source').hidden = hasImage;
  $('source').textContent = next.source ?? '';
  $('remark').textContent = !hasImage ? 'No browser window shows this document, so there is nothing to click. This is its source.'
    : next.isCut ? 'The picture ends here. Selectors search the whole page.' : '';
  $('hover').replaceChildren();
  $('entry').hidden = true;
}

function drawMarks() {
  const drawn = document.createDocumentFragment();
  for (const {field, positions} of marks) {
    for (const rect of positions.flatMap(position => boxes.get(position)?.rects ?? [])) {
      const mark = place(make('div', {className: field ? 'mark' : 'mark step'}), rect);
      drawn.append(field ? tint(mark, field) : mark);
    }
  }
  $('marks').replaceChildren(drawn);
}

export async function show(key, nextMarks, isAnotherPage) {
  if (key !== scene) {
    scrolls = new Map();
    await load(key);
    if (isAnotherPage) $('viewport').scrollTo(0, 0);
  }
  marks = nextMarks;
  drawMarks();
}

export function sayIfEmpty(words) {
  if (!scene) $('remark').textContent = words;
}

// Asks for the value of a form field, right below it.
export function askValue({position, kind, options}, canPressKeys, entered) {
  const entry = $('entry'), isSelect = kind === 'select';
  const input = isSelect ? make('select', {}, ...options.map(label => make('option', {}, label)))
    : make('input', {type: kind, autocomplete: 'off'});
  const finish = key => {
    entry.hidden = true;
    entry.replaceChildren();
    entered({kind: 'enter', position, value: input.value, key});
  };
  input.setAttribute('aria-label', 'Value');
  input.onkeydown = event => {
    if (event.key === 'Enter') finish('');
    if (event.key === 'Escape') entry.hidden = true;
  };
  entry.replaceChildren(input, button(isSelect ? 'Choose' : 'Type', () => finish(''), {className: 'primary'}),
    ...canPressKeys && !isSelect ? [button('Type and submit', () => finish('Enter'))] : []);
  entry.hidden = false;
  const [left, top, , height] = boxes.get(position)?.rects[0] ?? [0, 0, 0, 0], scale = sheet.clientWidth / layout.width;
  entry.style.left = `${Math.max(0, Math.min(left * scale, sheet.clientWidth - entry.offsetWidth))}px`;
  entry.style.top = `${(top + height) * scale + 4}px`;
  input.focus();
}

// `enqueue` runs work after what is under way.
export function listen(clicked, enqueue) {
  const onPicture = handle => event => layout && event.target.id === 'picture' && handle(event, boxesAt(event));
  sheet.onmousemove = onPicture((event, [box]) => $('hover').replaceChildren(...(box?.rects ?? []).map(
    (rect, n) => place(make('div', {}, ...n ? [] : [make('span', {}, box.label)]), rect))));
  sheet.onmouseleave = () => $('hover').replaceChildren();
  sheet.onclick = onPicture(event => {
    $('entry').hidden = true;
    clicked({...pointOf(event), scene, picture: layout.name});
  });
  let isWaiting = false;
  sheet.addEventListener('wheel', onPicture((event, under) => {
    const topOf = box => scrolls.get(box.position) ?? box.scroll[0];
    const pane = under.find(box => box.scroll && (event.deltaY < 0 ? topOf(box) > 0 : topOf(box) < box.scroll[1]));
    if (!pane) return;
    event.preventDefault();
    scrolls.set(pane.position, Math.round(Math.max(0, Math.min(topOf(pane) + event.deltaY, pane.scroll[1]))));
    if (isWaiting) return;
    isWaiting = true;
    enqueue(async () => {
      isWaiting = false;
      await load(scene);
      drawMarks();
    });
  }), {passive: false});
}
