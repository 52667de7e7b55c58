// Keeps the editor, the picture, the card and the table in step with the present state.

import {call, Refusal} from './api.js';
import {$, button, counted, keepTint, make, onChoice, press} from './dom.js';
import * as editor from './editor.js';
import * as history from './history.js';
import {leavePreview, preview} from './preview.js';
import {nameField, nameFor, save} from './saving.js';
import {nameInput, showRows} from './table.js';
import {tune} from './tuning.js';
import * as view from './view.js';

const TYPING_PAUSE_MS = 150;
const HINTS = {
  pick: 'Click a value to add it as a field. Click a second like it to get them all.',
  act: 'Click a link, a button or a form field. It is done on the real page, and becomes a step.',
};

const beginning = await call('begin');
const isOnWeb = /^https?:/i.test(beginning.url);
let mode = 'pick';
let shown = null;  // the latest answer that had a page

const asking = ({kind, route, texts}) => ({kind, route, text: texts[kind]});

let queue = Promise.resolve(), waiting = 0;

function enqueue(work) {
  waiting++;
  document.body.setAttribute('aria-busy', 'true');
  queue = queue.then(work).catch(error => {
    $('card').replaceChildren(make('p', {className: 'refusal'}, error.message));
    if (!(error instanceof Refusal)) console.error(error);
  }).finally(() => document.body.setAttribute('aria-busy', String(--waiting > 0)));
}

function showText() {
  const {kind, text} = asking(history.now());
  editor.setText(text);
  press($('kinds'), document.body.dataset.kind = kind);
  $('suffix').textContent = kind === 'script' ? '.xml' : '.json';
  $('scopes').lastElementChild.toggleAttribute('hidden', kind !== 'script');
}

async function present(answer) {
  $('unsent').hidden = !answer.needsRun;
  editor.annotate(answer);
  $('items').classList.toggle('stale', !answer.scene);
  if (!answer.scene) return view.sayIfEmpty(answer.problems[0]?.[1] ?? '');
  const isAnotherPage = `${shown?.url} ${shown?.route}` !== `${answer.url} ${answer.route}`;
  shown = answer;
  // A file of the wrappers folder is served on a port that means nothing to the user.
  $('url').textContent = isOnWeb ? answer.url : answer.url.replace(/^http:\/\/127\.0\.0\.1:\d+\//, '');
  $('crumbs').replaceChildren(...answer.crumbs.map(({label, service}, depth) =>
    button(label, () => enqueue(() => goTo({route: answer.route.slice(0, depth)})), {title: service})));
  $('crumbs').lastElementChild.scrollIntoView({block: 'nearest'});
  showOffers(answer);
  showPageItems();
  await view.show(answer.scene, answer.marks, isAnotherPage);
}

// Steps that have only been typed send the site no request.
async function refresh(remark = '') {
  showText();
  const state = history.now();
  const answer = await call('show', {...asking(state), sends: state.isTried});
  if (history.now() !== state) return;
  if (!state.isTried && answer.scene && !answer.needsRun) history.amend({...state, isTried: true});
  await present(answer);
  showHint(remark);
}

async function goTo(change) {
  history.amend({...history.now(), ...change, isTried: true});
  await refresh();
}

// Another choice on a card makes the same gesture again, from the state `before` it.
async function apply(gesture, before = null) {
  const state = history.now(), from = before ?? state;
  const answer = await call('show', {...asking(from), gesture, sends: true});
  if (history.now() !== state) throw new Refusal('You typed meanwhile, so the click was dropped.');
  if (answer.entry) return view.askValue(answer.entry, from.kind === 'script', entered => perform({...gesture, ...entered}));
  const next = {...history.withText(from, answer.text), route: answer.route ?? from.route, isTried: true};
  if (before) history.amend(next); else history.push(next);
  showText();
  await present(answer);
  if (answer.card) showCard(answer.card, gesture, from); else if (!gesture.keepsCard) showHint();
}

function perform(gesture) {
  if (gesture.kind === 'rename') keepTint(gesture.old_name, gesture.name);
  enqueue(() => apply(gesture));
}

function showHint(remark = '') {
  $('card').replaceChildren(make('p', {className: 'hint'}, remark || HINTS[mode]));
}

function showOffers({remark, offers, scene}) {
  const buttons = offers.map(([label, change]) =>
    button(label, () => perform({...change, scene}), {className: change.kind === 'drop' ? 'quiet' : 'primary'}));
  $('offers').replaceChildren(...remark ? [make('p', {}, remark)] : [], ...buttons);
}

// A rename leaves the card standing, since the click that ends the typing may be on one of its buttons.
function showCard(card, gesture, before) {
  let name = card.name;
  const rename = chosen => {
    perform({kind: 'rename', old_name: name, name: chosen, keepsCard: true});
    gesture = {...gesture, name: name = chosen};
  };
  const choice = ([label, change, isOn]) =>
    button(label, () => enqueue(() => apply({...gesture, ...change}, before)), {ariaPressed: isOn});
  const groups = card.choices.map(group => make('div', {className: 'switch'}, ...group.map(choice)));
  $('card').replaceChildren(
    make('p', {}, ...name ? [nameInput(name, rename)] : [], card.message), make('div', {className: 'choices'}, ...groups));
}

function showPageItems() {
  leavePreview();
  press($('scopes'), 'page');
  if (!shown) return;
  showRows(shown.rows, perform);
  const cut = shown.count > shown.rows.length ? `, the first ${shown.rows.length} shown` : '';
  const onward = shown.exits ? `; it leads on to ${counted(shown.exits, 'page')}` : '';
  const rounds = shown.isCut ? '; a crawl repeats further' : '';
  $('tally').textContent = !shown.count && shown.rows.length
    ? `No items yet: these values are passed on to ${counted(shown.exits, 'page')}`
    : `${counted(shown.count, 'item')} from this page${cut}${rounds}${onward}`;
}

function showCrawl() {
  press($('scopes'), 'crawl');
  void preview(asking(history.now()), rows => showRows(rows, perform), problems => editor.annotate({...shown, problems}));
}

let typing = null;  // ends the pause after the latest keystroke

editor.onEdit(text => {
  history.type(text);
  showHint();
  typing?.(false);
  const paused = new Promise(resolve => setTimeout(typing = resolve, TYPING_PAUSE_MS, true));
  enqueue(async () => await paused && refresh());
});

view.listen(spot => perform({kind: mode === 'pick' ? 'pick' : 'click', ...spot}), enqueue);

onChoice($('modes'), chosen => {
  document.body.dataset.mode = mode = chosen;
  press($('modes'), mode);
  enqueue(() => showHint());
});
onChoice($('kinds'), kind => enqueue(() => goTo({kind})));
onChoice($('scopes'), chosen => enqueue(chosen === 'crawl' ? showCrawl : showPageItems));
$('scroll').onclick = () => perform({kind: 'scroll'});
$('run').onclick = () => enqueue(() => goTo({}));
for (const [id, by] of Object.entries({undo: -1, redo: 1})) {
  $(id).onclick = () => enqueue(() => {
    history.step(by);
    return refresh();
  });
}
$('save').onclick = () => enqueue(() => save(asking(history.now())).then(history.keep));
$('tune').onclick = () => enqueue(() => tune(asking(history.now()), text => enqueue(() => {
  history.push({...history.withText(history.now(), text), isTried: true});
  return refresh();
})));
$('zoom').onclick = () => $('zoom').setAttribute('aria-pressed', String($('viewport').classList.toggle('real-size')));
onkeydown = event => {
  const field = event.target instanceof HTMLInputElement ? event.target : null;
  const stepping = field ? {} : {z: event.shiftKey ? 'redo' : 'undo', y: 'redo'};
  const target = (event.ctrlKey || event.metaKey) && {enter: 'run', s: 'save', ...stepping}[event.key.toLowerCase()];
  if (!target) return;
  event.preventDefault();
  field?.blur();  // a name that is being typed counts
  $(target).click();
};

nameField.value = beginning.name || nameFor(beginning.url);
nameField.onchange = history.keep;
history.begin(beginning.states);
enqueue(() => refresh(beginning.remark));
