import {useWindowVirtualizer} from '@tanstack/react-virtual';
import {createRoot} from 'react-dom/client';
import {books, openBook, widget} from './shared/site.js';

const rows = await books();
function App() {
  const list = useWindowVirtualizer({count: rows.length, estimateSize: () => 50});
  return <div style={{height: list.getTotalSize(), position: 'relative'}}>{list.getVirtualItems().map(({index, start}) =>
    <div key={index} data-index={index} ref={list.measureElement} style={{position: 'absolute', top: start, height: 60 + index % 5 * 40}}>
      <b className="title">{rows[index].title}</b> <button onClick={() => openBook(index)}>Open</button>
    </div>)}</div>;
}
createRoot(widget).render(<App />);
