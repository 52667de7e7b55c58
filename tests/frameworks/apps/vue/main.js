import { createApp, defineAsyncComponent, onMounted, onUnmounted, reactive, ref, watch, watchEffect } from "vue";
import { createRouter, createWebHistory, useRouter } from "vue-router";
import { api, DEBOUNCE, KINDS, whenSeen } from "../shared.js";
import "../style.css";

const token = ref();

const Products = {
  props: ["products"],
  template: `<ul><li v-for="{ id, name } in products" :key="id">
    <RouterLink class="product" :to="'/product/' + id">{{ name }}</RouterLink></li></ul>`,
};

const List = {
  props: ["page"],
  setup(props) {
    const data = ref();
    watchEffect(async () => (data.value = await api(`products?page=${props.page}`)));
    return { data };
  },
  template: `<section><template v-if="data"><Products :products="data.products" />
    <button id="next" :disabled="!data.more" @click="$router.push({ query: { page: data.page + 1 } })">Next</button>
    </template></section>`,
};

const Search = {
  setup() {
    const [text, kind, found] = [ref(""), ref(""), ref([])];
    watch([text, kind], ([q, kind], _, onCleanup) => {
      const search = async () => (found.value = await api(`search?q=${q.toLowerCase()}&kind=${kind}`));
      const timer = q && setTimeout(search, DEBOUNCE);
      onCleanup(() => clearTimeout(timer));
    });
    return { text, kind, found, KINDS };
  },
  template: `<section><input id="q" v-model="text">
    <select id="kind" v-model="kind"><option v-for="[value, label] in KINDS" :value="value">{{ label }}</option></select>
    <Products :products="found" /></section>`,
};

const Feed = {
  setup() {
    const [products, end] = [ref([]), ref()];
    let stop, page = 0;
    async function load() {
      const data = await api(`products?page=${++page}`);
      products.value.push(...data.products);
      if (!data.more) stop();
    }
    onMounted(() => (stop = whenSeen(end.value, load)));
    onUnmounted(() => stop());
    return { products, end };
  },
  template: `<section><Products :products="products" /><div id="end" ref="end" /></section>`,
};

const Login = {
  setup() {
    const [form, router] = [reactive({ user: "", password: "" }), useRouter()];
    async function submit() {
      token.value = (await api("login", { body: form })).token;
      router.push("/account");
    }
    return { form, submit };
  },
  template: `<form @submit.prevent="submit">
    <input id="user" v-model="form.user"><input id="password" type="password" v-model="form.password">
    <button id="enter" :disabled="!form.user || !form.password">Log in</button></form>`,
};

const Account = {
  components: { Orders: defineAsyncComponent(() => import("./orders.js")) },
  setup: () => ({ token }),
  template: `<section><Orders :token="token" /></section>`,
};

const routes = [
  { path: "/", component: List, props: ({ query }) => ({ page: query.page ?? 1 }) },
  { path: "/product/:id", component: () => import("./product.js"), props: true },
  { path: "/search", component: Search },
  { path: "/feed", component: Feed },
  { path: "/login", component: Login },
  { path: "/account", component: Account },
];

// With out-in, the next view is not even created until the last one has faded.
createApp({
  template: `<nav><RouterLink v-for="name in ['search', 'feed', 'login']" :to="'/' + name">{{ name }}</RouterLink></nav>
    <RouterView v-slot="{ Component }"><Transition mode="out-in"><component :is="Component" /></Transition></RouterView>`,
})
  .component("Products", Products)
  .use(createRouter({ history: createWebHistory(), routes }))
  .mount("#app");
