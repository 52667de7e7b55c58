import PerfectScrollbar from 'perfect-scrollbar';
import 'perfect-scrollbar/css/perfect-scrollbar.css';
import {add, books} from './shared/site.js';

const pane = add('div', {style: 'height: 300px; position: relative', innerHTML: '<ul></ul>'});
const list = pane.firstChild, bar = new PerfectScrollbar(pane);
let asked = 0;
async function more() {
  if (asked > list.children.length) return;
  for (const book of await books((asked += 10) - 10, 10)) list.innerHTML += `<li class="title" style="height: 90px">${book.title}`;
  bar.update();
}
await more();
pane.addEventListener('ps-y-reach-end', more);
