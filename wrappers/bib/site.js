// One URL, no real links: each view is fetched, and drawn after a delay.

const PAGE_SIZE = 5;
const app = document.getElementById('app');

function add(parent, tag, className, text) {
  return parent.appendChild(Object.assign(document.createElement(tag), {className, textContent: text}));
}

async function show(heading, file, draw) {
  app.textContent = 'Loading…';
  const data = await (await fetch(`data/${file}.json`)).json();
  setTimeout(() => {
    app.textContent = '';
    add(app, 'h1', 'heading', heading);
    draw(data);
  }, 300);
}

function links(className, entries) {
  const list = add(app, 'ul', 'menu');
  for (const [text, open] of entries) add(add(list, 'li', ''), 'a', className, text).onclick = open;
}

const categories = () => show('Categories', 'categories', all =>
  links('category', Object.keys(all).map(name => [name, () => topics(name)])));

const topics = category => show(category, 'categories', all =>
  links('topic', all[category].map(topic => [topic.name, () => papers(topic, 0)])));

const papers = (topic, first) => show(topic.name, topic.id, all => {
  const table = add(app, 'table', 'papers');
  const head = add(add(table, 'thead', ''), 'tr', '');
  for (const label of ['Title', 'Venue', 'Year']) add(head, 'th', '', label);
  const body = add(table, 'tbody', '');
  for (const paper of all.slice(first, first + PAGE_SIZE)) {
    const row = add(body, 'tr', 'paper');
    for (const field of ['title', 'venue', 'year']) add(row, 'td', field, paper[field]);
  }
  if (first + PAGE_SIZE < all.length) add(app, 'a', 'next', 'Next page').onclick = () => papers(topic, first + PAGE_SIZE);
});

categories();
