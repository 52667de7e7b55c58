import { useState } from "react";
import { useParams } from "react-router";
import { useApi } from "./hooks.js";

export default function Product() {
  const { id } = useParams();
  const [opening, setOpening] = useState(false);
  const [opened, setOpened] = useState(false);
  const product = useApi(`product/${id}`);
  const stock = useApi(opened && `stock/${id}`);
  return product && (
    <article>
      <h1>{product.name}</h1>
      <p id="price">{product.price}</p>
      <button id="open" onClick={() => setOpening(true)}>Stock</button>
      <div id="drawer" className={opening ? "open" : ""} onTransitionEnd={() => setOpened(true)}>{stock}</div>
    </article>
  );
}
