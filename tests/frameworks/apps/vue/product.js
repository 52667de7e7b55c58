import { api } from "../shared.js";

export default {
  props: ["id"],
  data: () => ({ product: null, open: false, stock: null }),
  async created() {
    this.product = await api(`product/${this.id}`);
  },
  methods: {
    async opened() {
      this.stock = await api(`stock/${this.id}`);
    },
  },
  template: `<article><template v-if="product"><h1>{{ product.name }}</h1><p id="price">{{ product.price }}</p>
    <button id="open" @click="open = true">Stock</button>
    <div id="drawer" :class="{ open }" @transitionend="opened">{{ stock }}</div></template></article>`,
};
