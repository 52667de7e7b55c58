import {TabulatorFull} from 'tabulator-tables';
import 'tabulator-tables/dist/css/tabulator.css';
import {books, openBook, widget} from './shared/site.js';

const columns = [{field: 'title', title: 'Title', cssClass: 'title'}, {field: 'genre', title: 'Genre'}];
new TabulatorFull(widget, {height: 200, data: await books(), columns}).on('rowClick', (_, row) => openBook(row.getData().id));
