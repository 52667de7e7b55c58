export const widget = document.getElementById('widget');
export const say = text => document.getElementById('out').textContent = text;
const get = async url => (await fetch(url)).json();

export const books = (from = 0, count = 1000) => get(`/books?from=${from}&count=${count}`);
export const openBook = async id => say(await get(`/shelf?id=${id}`));
export const options = async () => (await books()).map(book => ({value: String(book.id), label: book.title}));
export const add = (tag, properties) => widget.appendChild(Object.assign(document.createElement(tag), properties));
