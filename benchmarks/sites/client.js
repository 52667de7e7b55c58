/* exported archive, buttons, endless */

const get = async path => (await fetch(`/api/${path.join('/')}`)).json();

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// data-at says which view is shown, so that a hand-written crawler has something to wait for.
function startView(path, heading) {
  const main = document.querySelector('main');
  main.replaceChildren();
  add(main, 'h1', {textContent: heading}).dataset.at = path.join('-');
  return main;
}

async function archive(path, go, delay) {
  const {heading, links, papers, next} = await get(path);
  if (delay) await new Promise(resolve => setTimeout(resolve, delay));
  const main = startView(path, heading), table = add(main, 'table');
  const link = (parent, textContent, to) => add(parent, 'a', {textContent, href: 'javascript:;', onclick: () => go(to)});
  for (const [text, to] of links) link(add(table.rows[0] ?? table.insertRow(), 'td'), text, to);
  for (const paper of papers) {
    const row = table.insertRow();
    for (const textContent of paper) add(row, 'td', {textContent});
  }
  if (next) link(main, 'next', next).id = 'next';
}

async function buttons(page) {
  const {names, more} = await get([page]);
  const main = startView([page], `Page ${page}`), detail = add(main, 'aside'), list = add(main, 'ul');
  names.forEach((textContent, index) => add(add(list, 'li'), 'button', {textContent, async onclick() {
    const {name, note} = await get([page, index]);
    detail.replaceChildren();
    add(detail, 'h2', {textContent: name});
    add(detail, 'p', {textContent: note});
  }}));
  if (more) add(main, 'button', {id: 'next', textContent: 'next', onclick: () => buttons(page + 1)});
}

function endless(byScrolling) {
  const main = startView([], 'Rows'), list = add(main, 'ul');
  const end = add(main, byScrolling ? 'div' : 'button', {id: 'more', textContent: 'more'});
  let batch = 0;
  async function load() {
    const {rows, more} = await get([batch++]);
    for (const {name, note} of rows) {
      const row = add(list, 'li');
      add(row, 'b', {textContent: name});
      add(row, 'span', {textContent: note});
    }
    if (!more) end.remove();
  }
  if (byScrolling) return new IntersectionObserver(([entry]) => entry.isIntersecting && load()).observe(end);
  end.onclick = load;
  load();
}
