import {createRoot} from 'react-dom/client';
import {List} from 'react-window';
import {books, openBook, widget} from './shared/site.js';

const Row = ({index, style, rows}) => <div style={style} className="title" onClick={() => openBook(index)}>{rows[index].title}</div>;
const rows = await books();
createRoot(widget).render(<List style={{height: 300}} rowComponent={Row} rowCount={rows.length} rowHeight={45} rowProps={{rows}} />);
