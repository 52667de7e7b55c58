import '@vaadin/grid';
import {add, books, openBook} from './shared/site.js';

const grid = add('vaadin-grid', {innerHTML: '<vaadin-grid-column></vaadin-grid-column>', size: (await books()).length, pageSize: 10});
grid.firstChild.renderer = (cell, _, {item}) => cell.innerHTML = `<div class="title" style="height: 40px">${item.title}</div>`;
grid.dataProvider = async ({page, pageSize}, give) => give(await books(page * pageSize, pageSize));
grid.addEventListener('active-item-changed', () => grid.activeItem && openBook(grid.activeItem.id));
