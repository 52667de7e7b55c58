// Holds the text and the route through the site, and keeps the picture and the table in step with them.

import {call, Refusal, stream} from './api.js';
import {$, button, counted, keepTint, make, onChoice, press} from './dom.js';
import * as editor from './editor.js';
import {nameField, nameFor, save} from './saving.js';
import {nameInput, showRows} from './table.js';
import * as view from './view.js';

const TYPING_PAUSE_MS = 150;
const HINTS = {
  pick: 'Click a value to add it as a field. Click a second like it to get them all.',
  act: 'Click a link, a button or a form field. It is done on the real page, and becomes a step.',
};

const beginning = await call('begin');
const STORE = location.pathname;  // so that a reload loses nothing
const kept = JSON.parse(sessionStorage.getItem(STORE)) ?? {kind: 'script', texts: beginning.texts, route: []};
let {kind, route} = kept;
let mode = 'pick';
let shown = null;  // the latest answer that had a page
let crawl = null;  // the preview that the table shows, if any
const history = [];

const state = () => ({kind, route, text: editor.text()});

let queue = Promise.resolve(), waiting = 0;

function enqueue(work) {
  waiting++;
  document.body.setAttribute('aria-busy', 'true');
  queue = queue.then(work).catch(error => {
    $('card').replaceChildren(make('p', {className: 'refusal'}, error.message));
    if (!(error instanceof Refusal)) console.error(error);
  }).finally(() => document.body.setAttribute('aria-busy', String(--waiting > 0)));
}

function adopt(next) {
  ({kind, route} = next);
  editor.setText(next.text);
  kept.texts[kind] = next.text;
  sessionStorage.setItem(STORE, JSON.stringify({...kept, kind, route}));
  press($('kinds'), document.body.dataset.kind = kind);
  $('suffix').textContent = kind === 'script' ? '.xml' : '.json';
  $('scopes').lastElementChild.toggleAttribute('hidden', kind !== 'script');
  $('undo').toggleAttribute('disabled', !history.length);
}

async function present(answer) {
  $('unsent').hidden = !answer.needsRun;
  editor.annotate(answer);
  $('items').classList.toggle('stale', !answer.scene);
  if (!answer.scene) return view.sayIfEmpty(answer.problems[0]?.[1] ?? '');
  const isAnotherPage = `${shown?.url} ${shown?.route}` !== `${answer.url} ${answer.route}`;
  shown = answer;
  $('url').textContent = answer.route.length || /^https?:/i.test(beginning.url) ? shortened(answer.url) : beginning.url;
  $('crumbs').replaceChildren(...answer.crumbs.map(({label, service}, depth) =>
    button(label, () => enqueue(() => goTo({...state(), route: answer.route.slice(0, depth)})), {title: service})));
  $('crumbs').lastElementChild.scrollIntoView({block: 'nearest'});
  showPageItems();
  await view.show(answer.scene, answer.marks, isAnotherPage);
}

// A file of the wrappers folder is served on a port that means nothing to the user.
const shortened = url => url.replace(/^http:\/\/127\.0\.0\.1:\d+\//, origin => /^https?:/i.test(beginning.url) ? origin : '');

// Without `sends`, the site gets no request.
async function refresh(sends) {
  const asked = state();
  adopt(asked);
  const answer = await call('show', {...asked, sends});
  if (editor.text() === asked.text) await present(answer);
}

async function goTo(next) {
  adopt(next);
  showCard(null);
  await refresh(true);
}

// Another choice on the card makes the same gesture again, from the state before it.
async function apply(gesture, before = null) {
  const from = before ?? state();
  const answer = await call('show', {...from, gesture, sends: true});
  if (!before) history.push(from);
  adopt({kind: from.kind, text: answer.text, route: answer.route ?? from.route});
  showCard(answer.card, change => enqueue(() => apply({...gesture, ...change}, from)));
  await present(answer);
}

function perform(gesture) {
  if (gesture.kind === 'rename') keepTint(gesture.old_name, gesture.name);
  enqueue(() => apply(gesture));
}

function showCard(card, redo) {
  if (!card) return $('card').replaceChildren(make('p', {className: 'hint'}, HINTS[mode]));
  const renamed = name => {
    keepTint(card.name, name);
    redo({name});
  };
  const groups = card.choices.map(group => make('div', {className: 'switch'}, ...group.map(
    ({label, on, change}) => button(label, () => redo(change), {ariaPressed: on}))));
  $('card').replaceChildren(
    make('p', {}, ...card.name ? [nameInput(card.name, renamed)] : [], card.message), make('div', {className: 'choices'}, ...groups));
}

function showPageItems() {
  crawl?.abort();
  crawl = null;
  $('stop').hidden = true;
  press($('scopes'), 'page');
  if (!shown) return;
  showRows(shown.rows, perform);
  const cut = shown.count > shown.rows.length ? `, the first ${shown.rows.length} shown` : '';
  const onward = shown.exits ? `; it leads on to ${counted(shown.exits, 'page')}` : '';
  $('tally').textContent = !shown.count && shown.rows.length
    ? `No items yet: these values are passed on to ${counted(shown.exits, 'page')}`
    : `${counted(shown.count, 'item')} from this page${cut}${onward}`;
}

async function previewCrawl() {
  crawl?.abort();
  const own = crawl = new AbortController(), rows = [];
  let pages = 0;
  const tell = start => $('tally').textContent = `${start}: ${counted(rows.length, 'item')} from ${counted(pages, 'page')}`;
  press($('scopes'), 'crawl');
  $('stop').hidden = false;
  showRows(rows, perform);
  tell('Crawling');
  try {
    for await (const news of stream('preview', state(), own.signal)) {
      rows.push(...news.rows);
      pages = news.pages;
      if (news.rows.length) showRows(rows, perform);
      editor.annotate({...shown, problems: news.problems});
      tell(!news.ending ? 'Crawling' : news.ending === 'complete' ? 'The whole crawl' : `Cut short at ${news.ending}`);
    }
  } catch (error) {
    if (crawl === own && own.signal.aborted) tell('Stopped');
    else if (crawl === own) $('tally').textContent = error.message;
  }
  if (crawl === own) $('stop').hidden = true;
}

let typing = null;  // ends the pause after the latest keystroke

editor.onEdit(() => {
  showCard(null);
  typing?.(false);
  const paused = new Promise(resolve => setTimeout(typing = resolve, TYPING_PAUSE_MS, true));
  enqueue(async () => await paused && refresh(false));
});

view.listen(({position, ...box}, scene) => {
  if (waiting) return;  // the picture is about to change
  if (mode === 'pick' || !box.entry) return perform({kind: mode === 'pick' ? 'pick' : 'click', position, scene});
  view.askValue(box, kind === 'script', (value, key) => perform({kind: 'enter', position, scene, value, key}));
}, enqueue);

onChoice($('modes'), chosen => {
  document.body.dataset.mode = mode = chosen;
  press($('modes'), mode);
  showCard(null);
});
onChoice($('kinds'), chosen => enqueue(() => goTo({kind: chosen, route, text: chosen === kind ? editor.text() : kept.texts[chosen]})));
onChoice($('scopes'), chosen => chosen === 'crawl' ? enqueue(() => void previewCrawl()) : showPageItems());
$('scroll').onclick = () => perform({kind: 'scroll'});
$('stop').onclick = () => crawl.abort();
$('run').onclick = () => enqueue(() => refresh(true));
$('undo').onclick = () => enqueue(() => history.length && goTo(history.pop()));
$('save').onclick = () => enqueue(() => save(state()));
$('zoom').onclick = () => $('zoom').setAttribute('aria-pressed', String($('viewport').classList.toggle('real-size')));
onkeydown = event => {
  const isTyping = event.target instanceof Element && event.target.matches('input, textarea');
  const target = (event.ctrlKey || event.metaKey) && {Enter: 'run', s: 'save', z: isTyping ? null : 'undo'}[event.key];
  if (!target) return;
  event.preventDefault();
  $(target).click();
};

nameField.value = nameFor(beginning.url);
enqueue(() => goTo({kind, route, text: kept.texts[kind]}));
