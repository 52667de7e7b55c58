import Handsontable from 'handsontable';
import {books, openBook, widget} from './shared/site.js';

new Handsontable(widget, {
  data: await books(), columns: [{data: 'title', className: 'title'}, {data: 'genre'}], colHeaders: true, height: 200,
  afterOnCellMouseDown: (_, {row}) => openBook(row), licenseKey: 'non-commercial-and-evaluation',
});
