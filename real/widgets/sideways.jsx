import {createRoot} from 'react-dom/client';
import {Grid} from 'react-window';
import {books, openBook, widget} from './shared/site.js';

const Cell = ({columnIndex, style, cells}) =>
  <div style={style} className="title" onClick={() => openBook(columnIndex)}>{cells[columnIndex].title}</div>;
const cells = await books(), sizes = {columnCount: cells.length, columnWidth: 150, rowCount: 1, rowHeight: 50};
createRoot(widget).render(<Grid style={{height: 80, width: 600}} cellComponent={Cell} cellProps={{cells}} {...sizes} />);
