import { lazy, Suspense, useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes, useNavigate, useSearchParams } from "react-router";
import { api, DEBOUNCE, KINDS, whenSeen } from "../shared.js";
import "../style.css";
import { useApi } from "./hooks.js";

const Product = lazy(() => import("./product.jsx"));
const Account = lazy(() => import("./account.jsx"));

const Products = ({ products = [] }) => (
  <ul>
    {products.map(({ id, name }) => (
      <li key={id}><Link className="product" to={`/product/${id}`}>{name}</Link></li>
    ))}
  </ul>
);

function List() {
  const [query, setQuery] = useSearchParams();
  const data = useApi(`products?page=${query.get("page") ?? 1}`);
  return data && (
    <section data-page={data.page}>
      <Products products={data.products} />
      <button id="next" disabled={!data.more} onClick={() => setQuery({ page: data.page + 1 })}>Next</button>
    </section>
  );
}

function Search() {
  const [text, setText] = useState("");
  const [kind, setKind] = useState("");
  const [found, setFound] = useState([]);
  useEffect(() => {
    const timer = text && setTimeout(() => api(`search?q=${text}&kind=${kind}`).then(setFound), DEBOUNCE);
    return () => clearTimeout(timer);
  }, [text, kind]);
  return (
    <>
      <input id="q" value={text} onChange={(event) => setText(event.target.value.toLowerCase())} />
      <select id="kind" value={kind} onChange={(event) => setKind(event.target.value)}>
        {KINDS.map(([value, label]) => <option key={value} value={value}>{label}</option>)}
      </select>
      <Products products={found} />
    </>
  );
}

function Feed() {
  const [feed, setFeed] = useState({ page: 0, more: true, products: [] });
  const end = useRef();
  useEffect(() => {
    if (!feed.more) return;
    const stop = whenSeen(end.current, async () => {
      stop();
      const data = await api(`products?page=${feed.page + 1}`);
      setFeed({ ...data, products: [...feed.products, ...data.products] });
    });
    return stop;
  }, [feed]);
  return <><Products products={feed.products} /><div id="end" ref={end} /></>;
}

function Login({ onToken }) {
  const [form, setForm] = useState({ user: "", password: "" });
  const navigate = useNavigate();
  const field = (id) => ({ id, value: form[id], onChange: (event) => setForm({ ...form, [id]: event.target.value }) });
  async function submit(event) {
    event.preventDefault();
    onToken((await api("login", { body: form })).token);
    navigate("/account");
  }
  return (
    <form onSubmit={submit}>
      <input {...field("user")} />
      <input type="password" {...field("password")} />
      <button id="enter" disabled={!form.user || !form.password}>Log in</button>
    </form>
  );
}

function App() {
  const [token, setToken] = useState();
  return (
    <BrowserRouter>
      <nav>{["search", "feed", "login"].map((name) => <Link key={name} to={`/${name}`}>{name}</Link>)}</nav>
      <Suspense fallback={<p>Loading</p>}>
        <Routes>
          <Route path="/" element={<List />} />
          <Route path="/product/:id" element={<Product />} />
          <Route path="/search" element={<Search />} />
          <Route path="/feed" element={<Feed />} />
          <Route path="/login" element={<Login onToken={setToken} />} />
          <Route path="/account" element={<Account token={token} />} />
        </Routes>
      </Suspense>
    </BrowserRouter>
  );
}

createRoot(document.getElementById("app")).render(<App />);
