import {useState} from 'react';
import {createRoot} from 'react-dom/client';
import styled from 'styled-components';
import {run} from 'vanilla-cookieconsent';
import 'vanilla-cookieconsent/dist/cookieconsent.css';

const PAGE_SIZE = 6;
const goods = await (await fetch('/goods')).json();

const Grid = styled.div`display: grid; grid-template-columns: repeat(3, 1fr); gap: 12px;`;
const Card = styled.div`padding: 12px; border: 1px solid ${({$isNew}) => $isNew ? 'green' : 'grey'};`;
const Badge = styled.div`color: green;`;
const Name = styled.div`font-weight: bold;`;
const Price = styled.div`color: ${({$isReduced}) => $isReduced ? 'red' : 'black'};`;
const Note = styled.div`color: grey;`;
const Number = styled.button`font-weight: ${({$isPresent}) => $isPresent ? 'bold' : 'normal'};`;

function Shop() {
  const [page, setPage] = useState(0);
  const cards = goods.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(good => (
    <Card key={good.name} $isNew={good.isNew}>
      {good.isNew && <Badge>New</Badge>}
      <Name>{good.name}</Name>
      {good.price && <Price $isReduced={good.isReduced}>{good.price}</Price>}
      <Note>Ships in {good.days} days</Note>
    </Card>
  ));
  const numbers = Array.from({length: goods.length / PAGE_SIZE}, (_, n) => (
    <Number key={n} $isPresent={n === page} onClick={() => setPage(n)}>{n + 1}</Number>
  ));
  return <main><Grid>{cards}</Grid><div>{numbers}</div></main>;
}

createRoot(document.getElementById('shop')).render(<Shop/>);
run({
  disablePageInteraction: true,
  hideFromBots: false,
  categories: {necessary: {enabled: true, readOnly: true}, analytics: {}},
  language: {
    default: 'en',
    translations: {en: {consentModal: {title: 'Cookies', description: 'May we?', acceptAllBtn: 'Accept all'}}},
  },
});
