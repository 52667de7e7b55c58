// Everything is built from nodes and text, never from markup, since much of it comes from the target.

export const $ = id => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const button = (label, onclick, properties = {}) => make('button', {onclick, ...properties}, label);

export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export function press(group, value) {
  for (const each of group.children) each.setAttribute('aria-pressed', each.value === value);
}

export function onChoice(group, chosen) {
  for (const each of group.children) each.onclick = () => chosen(each.value);
}

// A field has one colour in the picture, the editor and the table.
const HUES = [212, 152, 28, 275, 340, 186, 52];
const hues = new Map();

export function tint(element, field) {
  if (!hues.has(field)) hues.set(field, HUES[hues.size % HUES.length]);
  element.style.setProperty('--hue', hues.get(field));
  return element;
}

export function keepTint(old, name) {
  if (hues.has(old)) hues.set(name, hues.get(old));
}
