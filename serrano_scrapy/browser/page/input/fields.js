// ONCHANGE: finds the control that an element stands for, and gives it a value.

import {childrenOf} from '../../../dom/dump.js';
import {move} from '../core/move.js';
import {Refusal} from '../tree/locate.js';
import {intercept} from './intercept.js';
import {isShown, point} from './pointer.js';
import {fire, focus, isEditor, typeInto} from './typing.js';

const FIELDS = 'textarea, select, input:not([type=hidden i], [type=button i], [type=submit i], [type=reset i], [type=image i])';
const isField = element => isEditor(element) || element.matches(FIELDS);
const fieldsIn = element => childrenOf(element).flatMap(child => isField(child) ? [child] : fieldsIn(child));

// A component is named by its outer element, and the field is somewhere inside.
export function fieldsOf(element) {
  if (element.localName === 'label' && element.control) return [element.control];
  if (isField(element) || element.matches('input, option')) return [element];
  const fields = fieldsIn(element).filter(field => !field.readOnly);
  return fields.length > 1 ? fields.filter(isShown) : fields;
}

function pick(select, values, options) {
  const all = [...select.options], squash = text => text.replace(/\s+/g, ' ').trim();
  options ??= values.map(value => all.find(option => option.value === value)
    ?? all.find(option => squash(option.label) === squash(value)));
  if (options.includes(undefined)) throw new Refusal(`the select has no option ${JSON.stringify(values[options.indexOf(undefined)])}`);
  const choose = () => {
    all.forEach(option => option.selected = options.includes(option));
    fire(select, 'input', 'change');
  };
  if (select.multiple || select.size > 1 || options.length !== 1 || !focus(select)) {
    choose();
    return {};
  }
  // Only a key gives a trusted change: stand on the option above, and step down.
  let changed = false;
  const stop = intercept(['input'], () => changed = true);
  select.selectedIndex = options[0].index - 1;
  move.afterInput = () => {
    stop();
    if (!changed) choose();
  };
  return getComputedStyle(options[0]).display === 'none' || /Mac/.test(navigator.platform) ? {} : {key: 'ArrowDown'};
}

function upload(input, file) {
  if (!file) throw new Refusal('a file is chosen by ONCHANGE on the <input type=file> itself, its label or an element around it');
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.fromBase64(file.body)], file.name, {type: file.type, lastModified: file.modified}));
  input.files = transfer.files;
  fire(input, 'input', 'change');
  return {};
}

export function change(named, event) {
  const fields = fieldsOf(named), [element] = fields, values = [event.value ?? []].flat();
  if (fields.length !== 1) {
    const cause = fields.length ? `${fields.length} fields; name one of them` : 'no field to type into; click it and then its option';
    throw new Refusal(`ONCHANGE cannot change a <${named.localName}> that holds ${cause}`);
  }
  if (element.localName === 'option') return pick(element.closest('select'), [], [element]);
  if (element.localName === 'select') return pick(element, values);
  if (element.type === 'file') return upload(element, event.file);
  if (element.matches('input[type=checkbox i], input[type=radio i]')) {
    const wanted = !/^(false|off|no|0)$/i.test(values[0]) || values[0] === element.value;
    return element.checked === wanted ? {} : point(element, 1, event);
  }
  return typeInto(element, values.join(), event.pause);
}
