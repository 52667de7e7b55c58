import {useState} from 'react';
import {createRoot} from 'react-dom/client';
import InfiniteScroll from 'react-infinite-scroll-component';
import {books, widget} from './shared/site.js';

const first = await books(0, 10), total = (await books()).length;
function App() {
  const [rows, setRows] = useState(first);
  const next = async () => setRows([...rows, ...await books(rows.length, 10)]);
  return <InfiniteScroll dataLength={rows.length} next={next} hasMore={rows.length < total} loader="Loading">
    {rows.map(book => <p key={book.id} className="title" style={{height: 150}}>{book.title}</p>)}
  </InfiniteScroll>;
}
createRoot(widget).render(<App />);
