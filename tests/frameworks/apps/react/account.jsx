import { useState } from "react";
import { useApi } from "./hooks.js";

export default function Account({ token }) {
  const [chosen, choose] = useState();
  const orders = useApi("orders", token) ?? [];
  const total = useApi(chosen && `order/${chosen}`, token);
  return (
    <>
      {orders.map((id) => <button key={id} className="order" onClick={() => choose(id)}>{id}</button>)}
      <p id="total">{total}</p>
    </>
  );
}
